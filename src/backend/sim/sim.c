/* A stand-in for a discrete GPU. Commands run at once on a real device, in private, poisoned, guarded memory. They are
 * also booked on a timeline of three engines (up, kernel, down), and finish() sleeps until that says they are done. */
#include "backend/backend.h"

#include "base/alloc.h"
#include "base/os.h"
#include "base/thread.h"

enum { GUARD_BYTES = 4096, UP = 0, KERNEL, DOWN };

static const unsigned char poison = 0xFB; /* a huge float, a huge index, and never a likely result */

typedef struct sim_driver {
    driver base;
    const backend *backend;
    driver *real;
    sim_options options;
    uint64_t memory;
    monitor monitor;
    uint64_t allocated, chunks;
    double busy_until[3];
    atomic_bool lost;
} sim_driver;

typedef struct sim_buffer {
    const sim_driver *driver;
    buffer *real;
    int64_t bytes;
    _Atomic int64_t in_use; /* a guard follows this many bytes; negative before the first discard() */
} sim_buffer;

typedef struct sim_queue {
    sim_driver *driver;
    queue *real;
    double done_at, booked_from; /* the latest command that was booked */
} sim_queue;

static sim_driver *own(driver *d) { return (sim_driver *)d; }
static sim_queue *own_queue(queue *q) { return (sim_queue *)q; }
static sim_buffer *own_buffer(buffer *b) { return (sim_buffer *)b; }

/* The real device's modules serve as they are; this remembers whose they are. */
typedef struct sim_module {
    const backend *backend;
    module *real;
} sim_module;

static sim_module *own_module(module *m) { return (sim_module *)m; }

static yoke_status start(const device_spec *spec, driver **out) {
    sim_driver *d = NEW(sim_driver, 1);
    if (!d) return YOKE_ERROR_MEMORY;
    *d = (sim_driver){.backend = spec->real->backend, .options = spec->sim, .memory = spec->info.memory};
    yoke_status status = d->backend->start(spec->real, &d->real);
    if (status) {
        mem_free(d);
        return status;
    }
    d->base = (driver){.rebases = d->real->rebases, .family = d->real->family};
    *out = &d->base;
    return YOKE_OK;
}

static void stop(driver *d) {
    own(d)->backend->stop(own(d)->real);
    mem_free(d);
}

static yoke_status build(driver *d, const build_input *input, module **out) {
    sim_module *m = NEW(sim_module, 1);
    if (!m) return YOKE_ERROR_MEMORY;
    m->backend = own(d)->backend;
    yoke_status status = m->backend->build(own(d)->real, input, &m->real);
    if (status)
        mem_free(m);
    else
        *out = (module *)m;
    return status;
}

static void release_module(module *m) {
    own_module(m)->backend->release_module(own_module(m)->real);
    mem_free(m);
}

static yoke_status list_kernels(module *m, arena *a, kernel_list *out) {
    return own_module(m)->backend->list_kernels(own_module(m)->real, a, out);
}

static yoke_status query_limits(module *m, const char *kernel, kernel_limits *out) {
    return own_module(m)->backend->query_limits(own_module(m)->real, kernel, out);
}

static bool account(sim_driver *d, int64_t bytes) {
    lock(&d->monitor);
    bool fits = d->allocated + (uint64_t)bytes <= d->memory;
    if (fits) d->allocated += (uint64_t)bytes;
    unlock(&d->monitor);
    return fits;
}

static yoke_status allocate(driver *base, uint64_t bytes, buffer **out) {
    sim_driver *d = own(base);
    if (!account(d, (int64_t)bytes))
        return fail(YOKE_ERROR_MEMORY, "the device has no room for %" PRIu64 " more bytes", bytes);
    sim_buffer *b = NEW(sim_buffer, 1);
    yoke_status status = b ? d->backend->allocate(d->real, bytes + 2ULL * GUARD_BYTES, &b->real) : YOKE_ERROR_MEMORY;
    if (status) {
        account(d, -(int64_t)bytes);
        mem_free(b);
        return status;
    }
    b->driver = d;
    b->bytes = (int64_t)bytes;
    b->in_use = -1;
    *out = (buffer *)b;
    return YOKE_OK;
}

static void release_buffer(driver *d, buffer *b) {
    account(own(d), -own_buffer(b)->bytes);
    own(d)->backend->release_buffer(own(d)->real, own_buffer(b)->real);
    mem_free(b);
}

static yoke_status allocate_locked(driver *d, uint64_t bytes, char **memory, void **handle) {
    return own(d)->backend->allocate_locked(own(d)->real, bytes, memory, handle);
}

static void release_locked(driver *d, char *memory, void *handle) {
    own(d)->backend->release_locked(own(d)->real, memory, handle);
}

static yoke_status lock_pages(driver *d, char *memory, uint64_t bytes) {
    return own(d)->backend->lock_pages ? own(d)->backend->lock_pages(own(d)->real, memory, bytes) : YOKE_OK;
}

static void unlock_pages(driver *d, char *memory) {
    if (own(d)->backend->unlock_pages) own(d)->backend->unlock_pages(own(d)->real, memory);
}

static yoke_status open_queue(driver *d, queue **out) {
    sim_queue *q = NEW(sim_queue, 1);
    if (!q) return YOKE_ERROR_MEMORY;
    q->driver = own(d);
    yoke_status status = own(d)->backend->open_queue(own(d)->real, &q->real);
    if (status)
        mem_free(q);
    else
        *out = (queue *)q;
    return status;
}

static void close_queue(queue *q) {
    own_queue(q)->driver->backend->close_queue(own_queue(q)->real);
    mem_free(q);
}

static yoke_status check_alive(const sim_driver *d) {
    return d->lost ? fail(YOKE_ERROR_DEVICE, "the device was lost") : YOKE_OK;
}

static void book(sim_queue *q, int engine, double amount, double rate) {
    if (!rate) return;
    sim_driver *d = q->driver;
    double now = os_now();
    lock(&d->monitor);
    q->booked_from = MAX(MAX(now, q->done_at), d->busy_until[engine]);
    q->done_at = d->busy_until[engine] = q->booked_from + amount / rate;
    unlock(&d->monitor);
}

static yoke_status move_bytes(queue *base, const transfer *t, int engine) {
    sim_queue *q = own_queue(base);
    const backend *real = q->driver->backend;
    TRY(check_alive(q->driver));
    if (t->offset < 0 || t->offset + t->pitch * (t->rows - 1) + t->length > own_buffer(t->buffer)->bytes)
        return fail(YOKE_ERROR_DEVICE, "a transfer falls outside its buffer");
    transfer inner = *t;
    inner.buffer = own_buffer(t->buffer)->real;
    inner.offset += GUARD_BYTES;
    book(q, engine, (double)(t->length * t->rows), q->driver->options.link);
    return (engine == UP ? real->upload : real->download)(q->real, &inner);
}

static yoke_status upload(queue *q, const transfer *t) { return move_bytes(q, t, UP); }
static yoke_status download(queue *q, const transfer *t) { return move_bytes(q, t, DOWN); }

static yoke_status fill(queue *base, buffer *b, int64_t offset, int64_t bytes, const void *pattern,
                        size_t pattern_bytes) {
    sim_queue *q = own_queue(base);
    TRY(check_alive(q->driver));
    return q->driver->backend->fill(q->real, own_buffer(b)->real, offset + GUARD_BYTES, bytes, pattern, pattern_bytes);
}

static yoke_status copy(queue *base, const buffer_copy *c) {
    sim_queue *q = own_queue(base);
    const sim_buffer *from = own_buffer(c->from), *to = own_buffer(c->to);
    TRY(check_alive(q->driver));
    TRY(check_alive(from->driver));
    if (from->driver != q->driver) book(q, UP, (double)(c->length * c->rows), q->driver->options.link);
    return q->driver->backend->copy(q->real,
                                    &(buffer_copy){from->real, to->real, c->from_offset + GUARD_BYTES, c->from_pitch,
                                                   c->to_offset + GUARD_BYTES, c->to_pitch, c->length, c->rows});
}

static yoke_status follow(queue *base, queue *peer) {
    sim_queue *q = own_queue(base);
    q->done_at = MAX(q->done_at, own_queue(peer)->done_at);
    return q->driver->backend->follow(q->real, own_queue(peer)->real);
}

static yoke_status discard(queue *q, buffer *b, int64_t bytes) {
    own_buffer(b)->in_use = bytes;
    return fill(q, b, -GUARD_BYTES, bytes + 2LL * GUARD_BYTES, &poison, 1);
}

static yoke_status check_guards(sim_queue *q, const sim_buffer *b, uint32_t argument) {
    unsigned char guards[2 * GUARD_BYTES];
    if (b->in_use < 0) return YOKE_OK;
    transfer both = {b->real, 0, GUARD_BYTES + b->in_use, (char *)guards, GUARD_BYTES, GUARD_BYTES, 2};
    yoke_status status = q->driver->backend->download(q->real, &both), finished = q->driver->backend->finish(q->real);
    if (status || finished) return status ? status : finished;
    if (guards[0] == poison && !memcmp(guards, guards + 1, sizeof guards - 1)) return YOKE_OK;
    return fail(YOKE_ERROR_BOUNDS, "the kernel wrote outside the array of its argument %u", argument + 1);
}

static yoke_status forward(sim_queue *q, const dispatch *d, yoke_status (*call)(queue *, const dispatch *)) {
    binding *args = NEW(binding, d->arg_count);
    if (!args) return YOKE_ERROR_MEMORY;
    for (uint32_t i = 0; i < d->arg_count; i++) {
        args[i] = d->args[i];
        if (!args[i].buffer) continue;
        args[i].buffer = own_buffer(args[i].buffer)->real;
        args[i].offset += GUARD_BYTES;
    }
    dispatch inner = *d;
    inner.module = own_module(d->module)->real;
    inner.args = args;
    if (d->print.buffer)
        inner.print =
            (binding){BIND_MEMORY, NULL, own_buffer(d->print.buffer)->real, GUARD_BYTES, .bytes = d->print.bytes};
    yoke_status status = call(q->real, &inner);
    mem_free(args);
    return status;
}

static yoke_status run(queue *base, const dispatch *d) {
    sim_queue *q = own_queue(base);
    sim_driver *device = q->driver;
    TRY(check_alive(device));
    book(q, KERNEL, (double)d->count[0] * (double)d->count[1] * (double)d->count[2], device->options.rate);
    TRY(forward(q, d, device->backend->run));
    for (uint32_t i = 0; i < d->arg_count; i++)
        if (d->args[i].buffer) TRY(check_guards(q, own_buffer(d->args[i].buffer), i));
    lock(&device->monitor);
    if (++device->chunks == device->options.lose) device->lost = true;
    unlock(&device->monitor);
    return check_alive(device);
}

static yoke_status prepare(queue *q, const dispatch *d) {
    return forward(own_queue(q), d, own_queue(q)->driver->backend->prepare);
}
static yoke_status flush(queue *q) { return own_queue(q)->driver->backend->flush(own_queue(q)->real); }

/* What was done before the device was lost stays done, as on a real one. */
static yoke_status finish(queue *base) {
    sim_queue *q = own_queue(base);
    TRY(q->driver->backend->finish(q->real));
    if (q->done_at) os_sleep(q->done_at - os_now());
    q->done_at = 0;
    return YOKE_OK;
}

/* A fence is the period that it times. */
static yoke_status begin_timing(queue *q, fence **out) {
    period *ran = NEW(period, 1);
    if (!ran) return YOKE_ERROR_MEMORY;
    double now = os_now();
    ran->start = MAX(now, own_queue(q)->done_at);
    *out = (fence *)ran;
    return YOKE_OK;
}

static yoke_status place_fence(queue *base, fence **f) {
    sim_queue *q = own_queue(base);
    TRY(q->driver->backend->finish(q->real));
    if (!*f) TRY(begin_timing(base, f));
    period *ran = (period *)*f;
    double now = os_now();
    *ran = (period){MAX(ran->start, q->booked_from), MAX(now, q->done_at)};
    return YOKE_OK;
}

static yoke_status poll_fence(queue *q, fence *f, bool *is_passed) {
    *is_passed = os_now() >= ((period *)f)->end;
    return (void)q, YOKE_OK;
}

static bool read_times(queue *q, fence *f, period *ran) { return (void)q, *ran = *(period *)f, true; }
static void release_fence(queue *q, fence *f) { (void)q, mem_free(f); }

const backend sim_backend = {
    .name = "sim",
    .start = start,
    .stop = stop,
    .build = build,
    .release_module = release_module,
    .list_kernels = list_kernels,
    .query_limits = query_limits,
    .allocate = allocate,
    .release_buffer = release_buffer,
    .allocate_locked = allocate_locked,
    .release_locked = release_locked,
    .lock_pages = lock_pages,
    .unlock_pages = unlock_pages,
    .open_queue = open_queue,
    .close_queue = close_queue,
    .upload = upload,
    .download = download,
    .fill = fill,
    .copy = copy,
    .follow = follow,
    .discard = discard,
    .run = run,
    .flush = flush,
    .finish = finish,
    .prepare = prepare,
    .begin_timing = begin_timing,
    .place_fence = place_fence,
    .poll_fence = poll_fence,
    .release_fence = release_fence,
    .read_times = read_times,
};

device_spec sim_device(const device_spec *real, sim_options options, uint64_t memory) {
    device_spec spec = *real;
    spec.backend = &sim_backend;
    spec.real = real;
    spec.sim = options;
    spec.hardware = NULL;
    spec.unit_step = 0;
    spec.info.vendor = "Yoke";
    spec.info.kind = YOKE_SIM;
    spec.info.shares_host_memory = false;
    if (memory) spec.info.memory = memory;
    spec.info.largest_buffer = real->info.shares_host_memory
                                   ? spec.info.memory
                                   : MIN(spec.info.memory, real->info.largest_buffer - 2ULL * GUARD_BYTES);
    return spec;
}
