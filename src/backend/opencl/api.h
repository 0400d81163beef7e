/* OpenCL's functions, loaded at run time, and what this back end's files share. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 210
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "opencl_headers.h"

#include "backend/opencl/opencl.h"
#include "base/thread.h"

// clang-format off
#define OPENCL_FUNCTIONS(X) \
    X(GetPlatformIDs) X(GetPlatformInfo) X(GetDeviceIDs) X(GetDeviceInfo) X(CreateContext) X(ReleaseContext) \
    X(CreateCommandQueue) X(ReleaseCommandQueue) X(CreateBuffer) X(CreateSubBuffer) X(ReleaseMemObject) \
    X(CreateProgramWithSource) X(CreateProgramWithBinary) X(BuildProgram) X(GetProgramInfo) X(GetProgramBuildInfo) \
    X(ReleaseProgram) X(CreateKernel) X(ReleaseKernel) X(SetKernelArg) X(GetKernelInfo) X(GetKernelArgInfo) \
    X(GetKernelWorkGroupInfo) X(EnqueueNDRangeKernel) X(EnqueueReadBuffer) X(EnqueueWriteBuffer) \
    X(EnqueueReadBufferRect) X(EnqueueWriteBufferRect) X(EnqueueFillBuffer) X(EnqueueCopyBuffer) X(EnqueueMapBuffer) \
    X(EnqueueUnmapMemObject) X(GetEventInfo) X(RetainEvent) X(ReleaseEvent) X(Flush) X(Finish) X(CreateImage) \
    X(EnqueueCopyImageToBuffer) X(EnqueueCopyBufferToImage) \
    X(CreateSampler) X(ReleaseSampler) X(CreateSubDevices) X(ReleaseDevice) \
    X(GetEventProfilingInfo) X(EnqueueCopyBufferRect) X(EnqueueBarrierWithWaitList) X(WaitForEvents)

/* NULL with a loader for OpenCL 1.2. */
#define NEWER_OPENCL_FUNCTIONS(X) X(CreateCommandQueueWithProperties) X(CreateProgramWithIL)

extern struct opencl_api {
#define X(name) __typeof__(cl##name) *(name);
    OPENCL_FUNCTIONS(X)
    NEWER_OPENCL_FUNCTIONS(X)
#undef X
    bool is_direct; /* there is no loader, and none of these is set */
} cl;
// clang-format on

/* Every object of a driver starts with that driver's table. */
#define CL_OF(object, name) (cl.is_direct ? (*(const cl_icd_dispatch *const *)(object))->cl##name : cl.name)
#define CL(name, object, ...) CL_OF(object, name)(object, ##__VA_ARGS__)

/* Returns how many there are. */
size_t opencl_platforms(cl_platform_id *platforms, size_t most, writer *notes);

/* The same for one driver's library. Negative if it is no driver. */
int platforms_in(void *library, cl_platform_id *platforms, size_t most);

/* YOKE_OK for CL_SUCCESS; else records what failed. */
yoke_status checked(cl_int code, const char *doing);

/* The same for a call on a queue, where an unfinished kernel may be to blame. */
yoke_status checked_on(const queue *q, cl_int code, bool was_waiting, const char *doing);

/* One for each device in the process, shared by all who start it. Each part of a device has its own. */
typedef struct opencl_driver {
    driver base;
    cl_device_id id;
    const char *identity; /* for the cache */
    bool is_cpu, rounds_correctly, is_part, is_integrated, spins_in_wait;
    monitor starting, building;
    unsigned users;
    atomic_uint queues_with_kernels; /* that have not finished */
    atomic_bool has_faulted;
    cl_context context;
    cl_command_queue housekeeping, on_device;
    module *modules;
} opencl_driver;

/* On a device that works in place, a buffer is plain host memory. */
struct buffer {
    cl_mem memory;
    char *host;
    uint64_t bytes;
};

enum { PAGE_BYTES = 4096 }; /* an integrated GPU takes host memory as it is only in whole pages */

/* Intel's driver notices that its GPU has been reset only in a call that blocks, so polling must end. */
static inline bool should_block(const opencl_driver *d, double polled_seconds) {
    return !d->spins_in_wait && polled_seconds > 1;
}

/* An object made for one launch, and released once that is known to be done. */
typedef struct made {
    cl_mem memory;
    cl_sampler sampler;
    yoke_image image;     /* if `memory` is one */
    size_t offset, bytes; /* that the kernel may write: of `memory`, to be mapped, or else of `original` */
    cl_mem original;      /* that `memory` is a copy of */
    const char *reach;    /* that it wraps */
} made;

void release_made(made m);

struct queue {
    LIST(made) made;
    opencl_driver *driver;
    cl_command_queue handle, other; /* one of them profiles, which makes each command several times dearer */
    bool is_profiling, is_timing;   /* `handle` does; between begin_timing() and its fence */
    LIST(cl_event) events;          /* a command can fail although later ones complete, so finish() asks each */
    bool is_busy, may_compile, has_kernels, lacks_events;
    double waited; /* in the latest finish() */
    cl_mem anchor; /* in place, a host address is passed as a distance from this buffer */
    char *anchor_address;
    size_t events_forgotten, made_forgotten; /* from the front of each list, so far */
    cl_ulong clock_zero;                     /* the device's clock may be too large for a double */
    double clock_shift;                      /* from that to the host's */
};

/* queue.c */
yoke_status opencl_open_queue(driver *d, queue **out);
void opencl_close_queue(queue *q);
cl_event *next_event(queue *q);
cl_int block_until(queue *q, cl_event last); /* which may be NULL */
yoke_status choose_handle(queue *q);         /* before each command */

/* For the first so many of each list, which are done. Fails if one of those commands did. */
yoke_status forget_commands(queue *q, size_t events, size_t objects, cl_int waited);
yoke_status opencl_upload(queue *q, const transfer *t);
yoke_status opencl_download(queue *q, const transfer *t);
yoke_status opencl_fill(queue *q, buffer *b, int64_t offset, int64_t bytes, const void *pattern, size_t pattern_bytes);
yoke_status opencl_copy(queue *q, const buffer_copy *c);
yoke_status opencl_flush(queue *q);
yoke_status opencl_finish(queue *q);

/* fence.c */
yoke_status opencl_begin_timing(queue *q, fence **out);
yoke_status opencl_place_fence(queue *q, fence **f);
yoke_status opencl_poll_fence(queue *q, fence *f, bool *is_passed);
bool opencl_read_times(queue *q, fence *f, period *ran);
void opencl_release_fence(queue *q, fence *f);

/* queueing.c */
yoke_status opencl_time_queueing(driver *d, double budget, double *mean);

/* module.c */
typedef struct opencl_kernel {
    struct opencl_kernel *next;
    char *name;
    cl_kernel handle;
    kernel_limits limits;
    monitor monitor; /* arguments are state of the handle */
    cl_event latest_run;
    LIST(uint64_t) prepared;
} opencl_kernel;

struct module {
    module *next;
    opencl_driver *driver;
    digest key;
    unsigned users;
    bool is_patched, prints;
    cl_program program;
    monitor monitor;
    opencl_kernel *kernels;
};

yoke_status opencl_build(driver *d, const build_input *input, module **out);
void opencl_release_module(module *m);
yoke_status find_kernel(module *m, const char *name, opencl_kernel **out);
yoke_status opencl_list_kernels(module *m, arena *a, kernel_list *out);
yoke_status opencl_query_limits(module *m, const char *kernel, kernel_limits *out);

/* arguments.c: what it makes for them is added to the queue's list, and needs return_results() after the kernel */
yoke_status set_arguments(queue *q, cl_kernel kernel, const dispatch *d);
cl_int return_results(queue *q, const made *m);

/* run.c */
yoke_status opencl_run(queue *q, const dispatch *d);
yoke_status opencl_prepare(queue *q, const dispatch *d);
