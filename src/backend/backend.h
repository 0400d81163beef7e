/* The one table that each kind of device fills. Back ends hold no policy, and trust their arguments. */
#pragma once

#include "base/alloc.h"
#include "base/arena.h"
#include "base/file.h"
#include "base/gang.h"
#include "base/hash.h"
#include "base/status.h"

typedef struct backend backend;
typedef struct module module; /* a program, built for one device */
typedef struct queue queue;   /* runs its commands in order, beside other queues; one thread at a time */
typedef struct buffer buffer;
typedef struct fence fence;         /* a point in a queue */
typedef struct recording recording; /* dispatches that the driver can run again as one */

typedef struct sim_options {
    double rate, link; /* 0: no limit */
    uint64_t lose;
} sim_options;

/* What is known of a device without starting it. The strings live as long as the process. */
typedef struct device_spec {
    yoke_device_info info;
    const backend *backend;
    void *native;
    const char *hardware;   /* equal when two drivers offer one piece of hardware */
    const char *bus;        /* its PCI address, for drivers whose UUIDs differ or are missing; or NULL */
    const char *library;    /* the path of its OpenCL driver; or NULL */
    const char *macros;     /* that its compiler predefines */
    uint64_t items_at_once; /* that it takes to keep it busy */
    double launch_seconds;  /* a first guess at the cost of one small chunk */
    double start_seconds;   /* a guess at the cost of starting it, where that is large */
    uint32_t formats;       /* a bit for each yoke_format that it takes */
    uint32_t vendor_id;     /* as on PCI; or 0 */
    uint32_t unit_step;     /* its parts are multiples of this many units; 0 if it has no parts */
    uint32_t rank;          /* of a remote one */
    uint32_t first_unit;    /* of a part */
    bool is_part, has_images, launches_kernels;
    bool has_no_watchdog;
    bool is_second_choice;              /* where another driver offers the same hardware */
    bool is_recalled;                   /* `native` is not the back end's: see native_of() */
    bool is_remote;                     /* another rank of a cluster, with all its devices */
    bool lacks_compiler;                /* it runs only kernels that were built ahead of time */
    bool needs_lowering;                /* it takes OpenCL C only through Yoke's emitters */
    const struct device_spec *stand_in; /* the same hardware through OpenCL, for kernels that it cannot build */
    bool is_capped;                     /* the user has set how much of its memory to use */
    const struct device_spec *real;     /* what a sim runs on */
    sim_options sim;
} device_spec;

typedef LIST(device_spec) spec_list;

/* Its units are the host's cores, which take a group at a time. */
static inline bool runs_on_cores(const device_spec *spec) {
    return (spec->real ? spec->real : spec)->info.kind == YOKE_CPU;
}

static inline const char *uuid_text(arena *a, const uint64_t uuid[2]) {
    return arena_format(a, "%016" PRIx64 "%016" PRIx64, uuid[0], uuid[1]);
}

static inline const char *bus_text(arena *a, int domain, int bus, int slot) {
    return arena_format(a, "%x:%x:%x", domain, bus, slot);
}

/* The macros of a device that needs the lowering. */
#define LOWERING_MACROS                                                                                                \
    "__OPENCL_VERSION__=120 cl_khr_fp64 cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "               \
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics "        \
    "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"

/* A started device. Each back end extends it. */
typedef struct driver {
    bool works_in_place;       /* kernels can be given host addresses */
    bool needs_reach;          /* but only within each binding's `reach` */
    bool rebases;              /* a kernel's pointer may start before its buffer */
    bool only_enqueues;        /* its copies and launches never wait for the device */
    bool blocks;               /* each command is done when its call returns */
    bool shares_locked_memory; /* with the back end's other devices */
    const void *family;        /* those that have the same one are peers, and copy from each other; or NULL */
} driver;

typedef struct lowered_kernel {
    char *text; /* the caller frees it */
    uint64_t local_bytes;
    gang_code gang;
    machine_code machine; /* in place of the text, if the request has a target; the caller frees its image */
} lowered_kernel;

typedef struct expected_launch {
    uint64_t global[3], local[3], offset[3]; /* zeros if there has been none */
    bool has_groups, has_aliases;
} expected_launch;

/* What it points to outlives the module. */
typedef struct build_input {
    yoke_format format;
    const char *text, *name; /* followed by a zero byte, in every format */
    size_t size;
    bool is_patched;               /* it takes the hidden arguments of lang/opencl_text.h */
    bool needs_signatures;         /* list_kernels() may be called */
    bool prints, launches_kernels; /* some kernel does */
    yoke_math math;
    const char *options;                              /* further flags for an OpenCL driver */
    const char *const *defines, *const *include_dirs; /* for CUDA C; each ends with NULL */

    const struct yoke_embedded *embedded; /* kernels that are built for the CPU already; or NULL */

    /* Makes one kernel into C or machine code, or with no request CUDA. It is a compile error if that is beyond the
     * lowering. */
    yoke_status (*lower)(const struct build_input *input, const char *kernel, const gang_request *request,
                         lowered_kernel *out);

    /* Describes the kernel's first launch, so that its first code can suit that. */
    void (*expect)(const struct build_input *input, const char *kernel, expected_launch *out);
    const void *source;
} build_input;

typedef struct kernel_limits {
    uint64_t group_items, multiple, local_bytes_used;
} kernel_limits;

typedef struct kernel_list {
    yoke_kernel_info *items;
    size_t count;
} kernel_list;

/* `rows` runs of `length` bytes between a buffer and the host. */
typedef struct transfer {
    buffer *buffer;
    int64_t offset, pitch;
    char *host;
    int64_t host_pitch, length, rows;
} transfer;

/* For a buffer that is host memory, from `start`. */
static inline yoke_status transfer_in_host(char *start, const transfer *t, bool up) {
    for (int64_t row = 0; row < t->rows; row++) {
        char *own = start + t->offset + row * t->pitch, *host = t->host + row * t->host_pitch;
        memcpy(up ? own : host, up ? host : own, (size_t)t->length);
    }
    return YOKE_OK;
}

/* `rows` runs of `length` bytes between two buffers. */
typedef struct buffer_copy {
    buffer *from, *to; /* `from` may be a peer's */
    int64_t from_offset, from_pitch, to_offset, to_pitch, length, rows;
} buffer_copy;

typedef enum binding_kind { BIND_VALUE, BIND_LOCAL, BIND_MEMORY, BIND_SAMPLER } binding_kind;

typedef struct binding {
    binding_kind kind;
    const void *data; /* a value; without a buffer, an address that the device reaches, or NULL */
    buffer *buffer;
    int64_t offset; /* of the pointer within the buffer; may lie outside it */
    uint64_t bytes; /* or a sampler's yoke_sampling */
    char *reach;    /* the host's bytes that the chunk may touch through `data`, for a driver that needs_reach */
    uint64_t reach_bytes : 63, is_read_only : 1;
    const yoke_image *image; /* how the memory is laid out, if the driver is to make an image of it; else NULL */
} binding;

/* On a back end whose buffers are their addresses. */
static inline uint64_t address_of_binding(const binding *b) {
    return b->buffer ? (uintptr_t)b->buffer + (uint64_t)b->offset : (uintptr_t)b->data;
}

/* One chunk: `count` items from id `first`, within the launch that the other fields describe. */
typedef struct dispatch {
    module *module;
    const char *kernel;
    const binding *args;
    uint32_t arg_count, dimensions;
    uint64_t first[3], count[3], local[3];
    uint64_t global[3], offset[3];
    binding print;
    uint64_t shared_bytes; /* for a CUDA kernel's extern __shared__ array */
    bool may_pad;          /* the kernel ignores items beyond `count` */
    unsigned cores_taken;  /* by threads that stage for other devices */
} dispatch;

typedef struct period {
    double start, end; /* by os_now() */
} period;

/* device/traced.c wraps each slot that takes a driver, a module or a queue. */
struct backend {
    const char *name;

    /* Appends its devices, and a line for each thing that is amiss. NULL: a selector or a cluster makes them. */
    void (*discover)(arena *a, spec_list *found, writer *notes);
    bool loads_driver; /* which is slow, so what it discovers is remembered for later processes */

    yoke_status (*start)(const device_spec *spec, driver **out);
    void (*stop)(driver *d);
    void (*give_handles)(driver *d, yoke_handles *out); /* NULL: it has none */

    /* For device memory that the caller owns: whether it is this device's, and a wait for the caller's own work on it.
     * NULL: there is no such memory. */
    bool (*reaches)(const device_spec *spec, const void *memory, uint64_t bytes);
    yoke_status (*await_caller)(driver *d);

    yoke_status (*build)(driver *d, const build_input *input, module **out);
    void (*release_module)(module *m);
    yoke_status (*list_kernels)(
        module *m, arena *a,
        kernel_list *out); /* with only each parameter's name, kind and type name, or size; not on the CPU */
    yoke_status (*query_limits)(module *m, const char *kernel, kernel_limits *out);

    yoke_status (*allocate)(driver *d, uint64_t bytes, buffer **out);
    void (*release_buffer)(driver *d, buffer *b);
    yoke_status (*allocate_locked)(driver *d, uint64_t bytes, char **memory, void **handle);
    void (*release_locked)(driver *d, char *memory, void *handle);
    yoke_status (*lock_pages)(driver *d, char *memory, uint64_t bytes); /* that exist already; may be NULL */
    void (*unlock_pages)(driver *d, char *memory);

    yoke_status (*open_queue)(driver *d, queue **out);
    void (*close_queue)(queue *q);

    /* These may return before the work is done. Host memory must stay valid until finish(). */
    yoke_status (*upload)(queue *q, const transfer *t);
    yoke_status (*download)(queue *q, const transfer *t);
    yoke_status (*fill)(queue *q, buffer *b, int64_t offset, int64_t bytes, const void *pattern, size_t pattern_bytes);
    yoke_status (*copy)(queue *q, const buffer_copy *c);
    yoke_status (*follow)(queue *q, queue *peer); /* what comes next waits for the peer's work so far; only for peers */
    yoke_status (*discard)(queue *q, buffer *b, int64_t bytes); /* its contents are no longer needed; may be NULL */
    yoke_status (*run)(queue *q, const dispatch *d);
    yoke_status (*flush)(queue *q);

    /* Blocks without burning a core. Even when it fails, nothing of the queue's touches host memory afterwards.
     * Here and above, YOKE_ERROR_KERNEL means that a kernel may be to blame, and YOKE_ERROR_DEVICE that none is. */
    yoke_status (*finish)(queue *q);

    /* What the finished kernel printed, if the device formats that itself. NULL: it writes records to `print`. */
    yoke_status (*take_prints)(queue *q, blob *text);

    /* Does whatever compiling is left for this kernel and local size, and runs no work-item. Blocks. */
    yoke_status (*prepare)(queue *q, const dispatch *d);

    /* NULL: the host must wait for each command, and its clock times them. place_fence() puts one behind the work so
     * far: a new one if *f is NULL, or else the one from begin_timing(), which then times the commands between. Even
     * after a failure, *f is the caller's to release. */
    yoke_status (*begin_timing)(queue *q, fence **out);
    yoke_status (*place_fence)(queue *q, fence **f);
    yoke_status (*poll_fence)(queue *q, fence *f, bool *is_passed);
    bool (*read_times)(queue *q, fence *f, period *ran); /* of a passed one; false if the device cannot tell */
    void (*release_fence)(queue *q, fence *f);

    /* NULL: there is nothing faster than running the dispatches one by one. */
    yoke_status (*record)(driver *d, const dispatch *all, size_t count, recording **out);
    yoke_status (*replay)(queue *q, recording *r);
    void (*release_recording)(driver *d, recording *r);

    /* The mean time from queueing a kernel to its start, over `budget` seconds of tries. NULL: the driver does not say.
     */
    yoke_status (*time_queueing)(driver *d, double budget, double *mean);
};

/* The one list of back ends, in the order of discovery. It ends with NULL. */
extern const backend *const all_backends[];

typedef struct device_catalog {
    const device_spec *devices;
    size_t count;
    const char *notes; /* why others are missing */
    bool is_recalled;
} device_catalog;

/* Every real device of the machine. Looks once; the result lives as long as the process. */
const device_catalog *find_devices(void);

/* The same without loading a driver, as an earlier process found them; or NULL. It has no notes. */
const device_catalog *recall_catalog(void);

/* What the back end's discovery left in the spec. For a recalled one this loads the drivers, and may fail. */
void *native_of(const device_spec *spec);

extern const backend sim_backend;

/* A stand-in for a discrete GPU, running on `real`. The caller names it. */
device_spec sim_device(const device_spec *real, sim_options options, uint64_t memory);
