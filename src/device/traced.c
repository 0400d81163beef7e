/* A layer around a device's back end that puts each call on the timeline. Buffers pass through as they are. */
#include "device/device.h"

/* Asking about a kernel happens at every launch, and takes this long only when it compiles. */
#define COMPILING_SECONDS 200e-6

typedef struct traced_driver {
    driver base;
    const backend *backend;
    driver *real;
    track_group *tracks;
} traced_driver;

typedef struct traced_module {
    const traced_driver *driver;
    module *real;
} traced_module;

typedef struct traced_command {
    slice slice;
    fence *timer; /* NULL: the host's clock serves */
} traced_command;

typedef struct traced_queue {
    const traced_driver *driver;
    queue *real;
    LIST(traced_command) unfinished;
    size_t finished;
} traced_queue;

typedef struct traced_fence {
    fence *real;
    size_t commands; /* before it, finished ones too */
} traced_fence;

static traced_driver *own(driver *d) { return (traced_driver *)d; }
static traced_module *own_module(module *m) { return (traced_module *)m; }
static traced_queue *own_queue(queue *q) { return (traced_queue *)q; }

#define ON_DRIVER(d, call, ...) own(d)->backend->call(own(d)->real, ##__VA_ARGS__)
#define ON_MODULE(m, call, ...) own_module(m)->driver->backend->call(own_module(m)->real, ##__VA_ARGS__)
#define ON_QUEUE(q, call, ...) own_queue(q)->driver->backend->call(own_queue(q)->real, ##__VA_ARGS__)

#define SETTING_UP(d, name, bytes, call)                                                                               \
    __extension__({                                                                                                    \
        double start_ = os_now();                                                                                      \
        yoke_status status_ = (call);                                                                                  \
        timeline_end((d)->tracks, SLICE_SETUP, name, bytes, start_);                                                   \
        status_;                                                                                                       \
    })

static yoke_status start(const device_spec *spec, driver **out) {
    traced_driver *d = NEW(traced_driver, 1);
    if (!d) return YOKE_ERROR_MEMORY;
    *d = (traced_driver){.backend = spec->backend, .tracks = ((const device *)spec)->tracks};
    yoke_status status = SETTING_UP(d, "start", 0, d->backend->start(spec, &d->real));
    if (status) return mem_free(d), status;
    d->base = *d->real;
    *out = &d->base;
    return YOKE_OK;
}

static void stop(driver *d) {
    ON_DRIVER(d, stop);
    mem_free(d);
}

static void give_handles(driver *d, yoke_handles *out) { ON_DRIVER(d, give_handles, out); }
static yoke_status await_caller(driver *d) { return ON_DRIVER(d, await_caller); }
static yoke_status time_queueing(driver *d, double budget, double *mean) {
    return ON_DRIVER(d, time_queueing, budget, mean);
}

static yoke_status note_compiling(const traced_driver *d, const char *what, double start, yoke_status status) {
    char name[96];
    if (os_now() - start < COMPILING_SECONDS) return status;
    os_format(name, sizeof name, "compile %s", what ? what : "the program");
    timeline_end(d->tracks, SLICE_SETUP, name, 0, start);
    return status;
}

static yoke_status build(driver *d, const build_input *input, module **out) {
    traced_module *m = NEW(traced_module, 1);
    if (!m) return YOKE_ERROR_MEMORY;
    m->driver = own(d);
    double start = os_now();
    yoke_status status = note_compiling(own(d), NULL, start, ON_DRIVER(d, build, input, &m->real));
    if (status) return mem_free(m), status;
    *out = (module *)m;
    return YOKE_OK;
}

static void release_module(module *m) {
    ON_MODULE(m, release_module);
    mem_free(m);
}

static yoke_status list_kernels(module *m, arena *a, kernel_list *out) { return ON_MODULE(m, list_kernels, a, out); }

static yoke_status query_limits(module *m, const char *kernel, kernel_limits *out) {
    double start = os_now();
    return note_compiling(own_module(m)->driver, kernel, start, ON_MODULE(m, query_limits, kernel, out));
}

static yoke_status allocate(driver *d, uint64_t bytes, buffer **out) {
    return SETTING_UP(own(d), "allocate", bytes, ON_DRIVER(d, allocate, bytes, out));
}

static yoke_status allocate_locked(driver *d, uint64_t bytes, char **memory, void **handle) {
    return SETTING_UP(own(d), "allocate page-locked", bytes, ON_DRIVER(d, allocate_locked, bytes, memory, handle));
}

static void release_buffer(driver *d, buffer *b) {
    (void)SETTING_UP(own(d), "free", 0, (ON_DRIVER(d, release_buffer, b), YOKE_OK));
}

static void release_locked(driver *d, char *memory, void *handle) { ON_DRIVER(d, release_locked, memory, handle); }

static yoke_status lock_pages(driver *d, char *memory, uint64_t bytes) {
    return SETTING_UP(own(d), "page-lock", bytes, ON_DRIVER(d, lock_pages, memory, bytes));
}

static void unlock_pages(driver *d, char *memory) { ON_DRIVER(d, unlock_pages, memory); }

static yoke_status open_queue(driver *d, queue **out) {
    traced_queue *q = NEW(traced_queue, 1);
    if (!q) return YOKE_ERROR_MEMORY;
    q->driver = own(d);
    yoke_status status = SETTING_UP(own(d), "open a queue", 0, ON_DRIVER(d, open_queue, &q->real));
    if (status) return mem_free(q), status;
    *out = (queue *)q;
    return YOKE_OK;
}

static void drop_commands(traced_queue *q, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (q->unfinished.items[i].timer) q->driver->backend->release_fence(q->real, q->unfinished.items[i].timer);
    q->unfinished.count -= count;
    q->finished += count;
    if (count) memmove(q->unfinished.items, q->unfinished.items + count, q->unfinished.count * sizeof(traced_command));
}

static void close_queue(queue *q) {
    drop_commands(own_queue(q), own_queue(q)->unfinished.count);
    ON_QUEUE(q, close_queue);
    mem_free(own_queue(q)->unfinished.items);
    mem_free(q);
}

static yoke_status begin_command(traced_queue *q, slice_kind kind, const char *name, uint64_t amount) {
    const backend *b = q->driver->backend;
    traced_command c = {slice_of(q->driver->tracks, kind, name, amount, os_now()), NULL};
    if (!LIST_PUSH(q->unfinished, c)) return YOKE_ERROR_MEMORY;
    fence **timer = &q->unfinished.items[q->unfinished.count - 1].timer;
    yoke_status status = b->begin_timing ? b->begin_timing(q->real, timer) : YOKE_OK;
    q->unfinished.count -= status != YOKE_OK;
    return status;
}

static yoke_status end_command(traced_queue *q, yoke_status status) {
    traced_command *c = &q->unfinished.items[q->unfinished.count - 1];
    if (!status && c->timer) status = q->driver->backend->place_fence(q->real, &c->timer);
    if (status && c->timer) q->driver->backend->release_fence(q->real, c->timer);
    c->slice.end = os_now();
    q->unfinished.count -= status != YOKE_OK;
    return status;
}

static yoke_status upload(queue *q, const transfer *t) {
    TRY(begin_command(own_queue(q), SLICE_UPLOAD, "upload", (uint64_t)(t->length * t->rows)));
    return end_command(own_queue(q), ON_QUEUE(q, upload, t));
}

static yoke_status download(queue *q, const transfer *t) {
    TRY(begin_command(own_queue(q), SLICE_DOWNLOAD, "download", (uint64_t)(t->length * t->rows)));
    return end_command(own_queue(q), ON_QUEUE(q, download, t));
}

static yoke_status fill(queue *q, buffer *b, int64_t offset, int64_t bytes, const void *pattern, size_t pattern_bytes) {
    TRY(begin_command(own_queue(q), SLICE_COPY, "fill", (uint64_t)bytes));
    return end_command(own_queue(q), ON_QUEUE(q, fill, b, offset, bytes, pattern, pattern_bytes));
}

static yoke_status copy(queue *q, const buffer_copy *c) {
    TRY(begin_command(own_queue(q), SLICE_COPY, "copy", (uint64_t)(c->length * c->rows)));
    return end_command(own_queue(q), ON_QUEUE(q, copy, c));
}

static dispatch inner(const dispatch *d) {
    dispatch real = *d;
    real.module = own_module(d->module)->real;
    return real;
}

static yoke_status run(queue *q, const dispatch *d) {
    dispatch real = inner(d);
    TRY(begin_command(own_queue(q), SLICE_KERNEL, d->kernel, d->count[0] * d->count[1] * d->count[2]));
    return end_command(own_queue(q), ON_QUEUE(q, run, &real));
}

static yoke_status prepare(queue *q, const dispatch *d) {
    dispatch real = inner(d);
    double start = os_now();
    return note_compiling(own_queue(q)->driver, d->kernel, start, ON_QUEUE(q, prepare, &real));
}

static yoke_status follow(queue *q, queue *peer) { return ON_QUEUE(q, follow, own_queue(peer)->real); }
static yoke_status discard(queue *q, buffer *b, int64_t bytes) { return ON_QUEUE(q, discard, b, bytes); }
static yoke_status flush(queue *q) { return ON_QUEUE(q, flush); }
static yoke_status take_prints(queue *q, blob *text) { return ON_QUEUE(q, take_prints, text); }

/* However the clocks are aligned, no command starts before its call or ends after it was seen to be done. */
static void record_commands(traced_queue *q, size_t count) {
    double now = os_now();
    for (size_t i = 0; i < count; i++) {
        traced_command *c = &q->unfinished.items[i];
        period ran = {c->slice.start, i + 1 < count || q->driver->base.blocks ? c->slice.end : now};
        if (c->timer && !q->driver->backend->read_times(q->real, c->timer, &ran)) {
            os_format(c->slice.name, sizeof c->slice.name, "enqueue (the device gave no times)");
        } else {
            c->slice.start = CLAMP(ran.start, c->slice.start, now);
            c->slice.end = CLAMP(ran.end, c->slice.start, now);
        }
        timeline_add(&c->slice);
    }
    drop_commands(q, count);
}

static yoke_status finish(queue *q) {
    yoke_status status = ON_QUEUE(q, finish);
    (status ? drop_commands : record_commands)(own_queue(q), own_queue(q)->unfinished.count);
    return status;
}

static traced_fence *own_fence(fence *f) { return (traced_fence *)f; }

static yoke_status begin_timing(queue *q, fence **out) {
    traced_fence *f = NEW(traced_fence, 1);
    yoke_status status = f ? ON_QUEUE(q, begin_timing, &f->real) : YOKE_ERROR_MEMORY;
    if (status) return mem_free(f), status;
    *out = (fence *)f;
    return YOKE_OK;
}

static yoke_status place_fence(queue *q, fence **f) {
    if (!*f && !(*f = (fence *)NEW(traced_fence, 1))) return YOKE_ERROR_MEMORY;
    own_fence(*f)->commands = own_queue(q)->finished + own_queue(q)->unfinished.count;
    return ON_QUEUE(q, place_fence, &own_fence(*f)->real);
}

static yoke_status poll_fence(queue *q, fence *f, bool *is_passed) {
    TRY(ON_QUEUE(q, poll_fence, own_fence(f)->real, is_passed));
    if (*is_passed && own_fence(f)->commands > own_queue(q)->finished)
        record_commands(own_queue(q), own_fence(f)->commands - own_queue(q)->finished);
    return YOKE_OK;
}

static bool read_times(queue *q, fence *f, period *ran) { return ON_QUEUE(q, read_times, own_fence(f)->real, ran); }

static void release_fence(queue *q, fence *f) {
    if (own_fence(f)->real) ON_QUEUE(q, release_fence, own_fence(f)->real);
    mem_free(f);
}

yoke_status device_trace(device *d, uint32_t index) {
    char name[192];
    backend *b = &d->traced;
    os_format(name, sizeof name, "device %u: %s (%s)", index, d->spec.info.name, d->spec.info.id);
    if (!(d->tracks = timeline_group(name))) return YOKE_ERROR_MEMORY;
    *b = *d->backend;
#define WRAP(slot) (b->slot = b->slot ? (slot) : NULL)
    WRAP(start), WRAP(stop), WRAP(give_handles), WRAP(await_caller), WRAP(time_queueing);
    WRAP(build), WRAP(release_module), WRAP(list_kernels), WRAP(query_limits);
    WRAP(allocate), WRAP(release_buffer), WRAP(allocate_locked), WRAP(release_locked);
    WRAP(open_queue), WRAP(close_queue), WRAP(upload), WRAP(download), WRAP(fill), WRAP(copy), WRAP(follow);
    WRAP(discard), WRAP(run), WRAP(flush), WRAP(finish), WRAP(take_prints), WRAP(prepare);
    WRAP(lock_pages), WRAP(unlock_pages);
    WRAP(begin_timing), WRAP(place_fence), WRAP(poll_fence), WRAP(read_times), WRAP(release_fence);
    b->record = NULL; /* a recording would hide its kernels */
    d->backend = b;
    return YOKE_OK;
}
