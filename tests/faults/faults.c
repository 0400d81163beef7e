#include "faults.h"

#undef fail
#include "device/context.h"

fault_plan faults;

static bool is_due(atomic_long *countdown) {
    if (*countdown <= 0 || --*countdown) return false;
    faults.has_struck = true;
    return true;
}

#define FAILING(result, name, failed, params, ...)                                                                     \
    result __real_##name params;                                                                                       \
    result __wrap_##name params { return is_due(&faults.allocation) ? (failed) : __real_##name(__VA_ARGS__); }
// NOLINTBEGIN
FAILING(void *, calloc, NULL, (size_t count, size_t size), count, size)
FAILING(void *, aligned_alloc, NULL, (size_t alignment, size_t size), alignment, size)
FAILING(void *, reallocarray, NULL, (void *old, size_t count, size_t size), old, count, size)
FAILING(int, vasprintf, -1, (char **out, const char *format, va_list args), out, format, args)
FAILING(void *, mmap, (void *)-1, (void *at, size_t size, int a, int b, int file, long offset), at, size, a, b, file,
        offset)
FAILING(int, pthread_create, 11, (pthread_t * out, void *how, void *(*body)(void *), void *user), out, how, body, user)
// NOLINTEND

static yoke_context *context;
static const backend *real;
static atomic_int gone[MOST_RIGGED]; /* the status that each call gives from then on */
static atomic_long held[MOST_RIGGED];

/* Which device each driver, queue and buffer belongs to. */
static monitor guard;
static struct owned {
    const void *handle;
    int device;
    long bytes;
} owned[4096];
static size_t owned_count;

static void own(const void *handle, int device, long bytes) {
    lock(&guard);
    if (owned_count == COUNT(owned)) abort();
    owned[owned_count++] = (struct owned){handle, device, bytes};
    held[device] += bytes;
    unlock(&guard);
}

static int owner(const void *handle, bool forgets) {
    lock(&guard);
    struct owned *o = owned;
    while (o->handle != handle) o++;
    int device = o->device;
    if (forgets) {
        held[device] -= o->bytes;
        *o = owned[--owned_count];
    }
    unlock(&guard);
    return device;
}

static yoke_status strike(int device) {
    if (is_due(&faults.last_call[device])) gone[device] = YOKE_ERROR_DEVICE;
    if (gone[device]) return fail((yoke_status)gone[device], "the rig has lost the device");
    return is_due(&faults.call) ? fail((yoke_status)faults.status, "the rig has failed a call") : YOKE_OK;
}

#define STRIKE(handle) TRY(strike(owner(handle, false)))

static yoke_status start(const device_spec *spec, driver **out) {
    int index = (int)((const device *)spec - context->devices) % (int)context->device_count;
    TRY(strike(index));
    TRY(real->start(spec, out));
    (*out)->rebases &= !faults.cannot_rebase;
    own(*out, index, 0);
    return YOKE_OK;
}

static yoke_status allocate(driver *d, uint64_t bytes, buffer **out) {
    int index = owner(d, false);
    TRY(strike(index));
    if (faults.memory[index] && held[index] + (long)bytes > faults.memory[index])
        return fail(YOKE_ERROR_MEMORY, "another process has the memory");
    TRY(real->allocate(d, bytes, out));
    own(*out, index, (long)bytes);
    return YOKE_OK;
}

static yoke_status open_queue(driver *d, queue **out) {
    STRIKE(d);
    TRY(real->open_queue(d, out));
    own(*out, owner(d, false), 0);
    return YOKE_OK;
}

static void stop(driver *d) {
    owner(d, true);
    real->stop(d);
}
static void release_buffer(driver *d, buffer *b) {
    owner(b, true);
    real->release_buffer(d, b);
}
static void close_queue(queue *q) {
    owner(q, true);
    real->close_queue(q);
}

#define CALL(name, handle, params, ...)                                                                                \
    static yoke_status name params {                                                                                   \
        STRIKE(handle);                                                                                                \
        return real->name(__VA_ARGS__);                                                                                \
    }
CALL(build, d, (driver * d, const build_input *input, module **out), d, input, out)
CALL(allocate_locked, d, (driver * d, uint64_t bytes, char **memory, void **handle), d, bytes, memory, handle)
CALL(upload, q, (queue * q, const transfer *t), q, t)
CALL(download, q, (queue * q, const transfer *t), q, t)
CALL(fill, q, (queue * q, buffer *b, int64_t at, int64_t bytes, const void *pattern, size_t size), q, b, at, bytes,
     pattern, size)
CALL(follow, q, (queue * q, queue *peer), q, peer)
CALL(discard, q, (queue * q, buffer *b, int64_t bytes), q, b, bytes)
CALL(begin_timing, q, (queue * q, fence **out), q, out)
CALL(place_fence, q, (queue * q, fence **f), q, f)
CALL(poll_fence, q, (queue * q, fence *f, bool *is_passed), q, f, is_passed)
CALL(flush, q, (queue * q), q)
CALL(prepare, q, (queue * q, const dispatch *d), q, d)

static yoke_status copy(queue *q, const buffer_copy *c) {
    STRIKE(q);
    STRIKE(c->from);
    return real->copy(q, c);
}

static yoke_status run(queue *q, const dispatch *d) {
    int index = owner(q, false);
    TRY(strike(index));
    faults.kernels[index]++;
    if (d->arg_count) faults.offset = d->args->offset;
    if (is_due(&faults.fault[index])) gone[index] = YOKE_ERROR_KERNEL;
    return real->run(q, d);
}

static yoke_status finish(queue *q) {
    TRY(real->finish(q));
    return strike(owner(q, false));
}

yoke_context *open_rigged(const char *selector) {
    static backend rigged;
    memset(&faults, 0, sizeof faults);
    memset(gone, 0, sizeof gone);
    context = open_or_fail(selector);
    rigged = *(real = context->devices->backend);
#define RIG(name) rigged.name = name
    RIG(start), RIG(stop), RIG(build), RIG(allocate), RIG(release_buffer), RIG(allocate_locked), RIG(open_queue),
        RIG(close_queue);
    RIG(upload), RIG(download), RIG(fill), RIG(copy), RIG(follow), RIG(discard), RIG(run), RIG(flush), RIG(finish),
        RIG(prepare), RIG(begin_timing), RIG(place_fence);
    if (!context->devices->spec.sim.rate) RIG(poll_fence); /* a slow device is polled thousands of times */
    for (uint32_t i = 0; i < context->device_count; i++)
        if (context->devices[i].backend == real) context->devices[i].backend = &rigged;
    return context;
}

void limit_buffers(uint64_t largest) {
    for (uint32_t i = 0; i < context->device_count; i++) context->devices[i].spec.info.largest_buffer = largest;
}

/* Once nothing runs, every driver, queue and buffer must be gone. */
void close_rigged(yoke_context *c) {
    faults.allocation = faults.call = 0;
    yoke_close(c);
    pool_drain(60);
    assert_int_equal(owned_count, 0);
}
