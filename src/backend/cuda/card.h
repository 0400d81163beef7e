/* What this back end's files share. A buffer is its device address. */
#pragma once

#include "backend/cuda/api.h"
#include "backend/cuda/cuda.h"
#include "backend/lazy.h"
#include "base/file.h"

typedef struct card {
    int ordinal, device;
    int architecture; /* 90 for sm_90 */
    int shared_bytes; /* for one block, at most */
    cuda_target target;
} card;

typedef struct cuda_driver {
    driver base;
    const card *card;
    void *context, *green; /* the primary context, or a part's own */
    void *stream;          /* for the user */
} cuda_driver;

typedef struct cuda_queue {
    cuda_driver *driver;
    void *stream, *mark; /* an event for peers to wait for, once one has */
    bool is_busy;
    double waited;                      /* in the latest finish() */
    struct cuda_fence *spare_fences[2]; /* plain and timed */
    void *clock, *anchor;               /* an idle stream, and an event in it that happened at a known time */
    double anchored_at;
} cuda_queue;

/* Makes a call in the driver's context, and leaves the thread's current one as it was. */
#define IN_CONTEXT(d, call)                                                                                            \
    __extension__({                                                                                                    \
        int code_ = cu.CtxPushCurrent((d)->context);                                                                   \
        if (!code_) {                                                                                                  \
            code_ = (call);                                                                                            \
            cu.CtxPopCurrent(&(void *){0});                                                                            \
        }                                                                                                              \
        code_;                                                                                                         \
    })

/* driver.c */
int create_stream(const cuda_driver *d, void **stream);

/* queue.c */
yoke_status cuda_open_queue(driver *d, queue **out);
void cuda_close_queue(queue *q);
yoke_status cuda_upload(queue *q, const transfer *t);
yoke_status cuda_download(queue *q, const transfer *t);
yoke_status cuda_fill(queue *q, buffer *b, int64_t offset, int64_t bytes, const void *pattern, size_t pattern_bytes);
yoke_status cuda_copy(queue *q, const buffer_copy *c);
yoke_status cuda_follow(queue *q, queue *peer);
yoke_status cuda_flush(queue *q);
yoke_status cuda_finish(queue *q);

/* fence.c */
yoke_status cuda_begin_timing(queue *q, fence **out);
yoke_status cuda_place_fence(queue *q, fence **f);
yoke_status cuda_poll_fence(queue *q, fence *f, bool *is_passed);
bool cuda_read_times(queue *q, fence *f, period *ran);
void cuda_release_fence(queue *q, fence *f);
void cuda_close_fences(cuda_queue *q);

/* compile.c: CUDA C to a CUBIN, or to PTX for a card that NVRTC does not know. `user` is NULL for text that Yoke has
 * printed. */
yoke_status compile_cubin(const cuda_driver *d, const char *text, const build_input *user, blob *cubin);

/* module.c */
typedef struct cuda_kernel {
    lazy_kernel base;
    void *module, *function;
    kernel_limits limits;
    bool is_lowered; /* it takes the hidden arguments of lang/emit/cuda.c */
} cuda_kernel;

yoke_status cuda_build(driver *d, const build_input *input, module **out);
void cuda_release_module(module *m);
yoke_status cuda_find_kernel(module *m, const char *name, const cuda_kernel **out);
yoke_status cuda_list_kernels(module *m, arena *a, kernel_list *out);
yoke_status cuda_query_limits(module *m, const char *kernel, kernel_limits *out);

/* run.c */
yoke_status cuda_run(queue *q, const dispatch *d);
yoke_status cuda_prepare(queue *q, const dispatch *d);
yoke_status cuda_record(driver *d, const dispatch *all, size_t count, recording **out);
yoke_status cuda_replay(queue *q, recording *r);
void cuda_release_recording(driver *d, recording *r);
