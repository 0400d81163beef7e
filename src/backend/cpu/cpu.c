/* The back end's table. A buffer is host memory, a queue is its driver, and each command is done when it returns. */
#include "backend/cpu/cpu.h"

#include "base/os.h"

static yoke_status start(const device_spec *spec, driver **out) {
    cpu_driver *d = NEW(cpu_driver, 1);
    if (!d) return YOKE_ERROR_MEMORY;
    *d = (cpu_driver){{.works_in_place = true, .rebases = true, .blocks = true, .family = &cpu_backend},
                      *(const cpu_means *)spec->native,
                      spec->info.units};
    *out = &d->base;
    return YOKE_OK;
}

static void stop(driver *d) { mem_free(d); }

static yoke_status compile(driver *d, const build_input *input, lazy_kernel *base) {
    cpu_kernel *k = (cpu_kernel *)base;
    const native_kernel *carried = cpu_adopt(input, k);
    k->driver = (cpu_driver *)d;
    k->input = carried ? NULL : input;
    if (!carried) return cpu_make_first_code(k);
    cpu_code *code = NEW(cpu_code, 1);
    if (!code) return YOKE_ERROR_MEMORY;
    *code = (cpu_code){NULL, any_launch(0), .gang.shape.items = {(uint8_t)carried->gang_items, 1, 1},
                       .local_bytes = base->local_bytes, .native = carried};
    k->codes = code;
    return YOKE_OK;
}

static void release_kernel(driver *d, lazy_kernel *k) {
    (void)d;
    cpu_release_codes((cpu_kernel *)k);
}

static yoke_status build(driver *d, const build_input *input, module **out) {
    static const lazy_kind kind = {sizeof(cpu_kernel), compile, release_kernel};
    return lazy_build(&kind, d, input, out);
}

static yoke_status query_limits(module *m, const char *kernel, kernel_limits *out) {
    lazy_kernel *k;
    TRY(lazy_find(m, kernel, &k));
    const cpu_kernel *own = (cpu_kernel *)k;
    *out = (kernel_limits){NATIVE_GROUP_ITEMS,
                           own->input ? cpu_lanes(own->driver->means) : own->codes->native->gang_items, k->local_bytes};
    return YOKE_OK;
}

static yoke_status allocate(driver *d, uint64_t bytes, buffer **out) {
    (void)d;
    return (*out = mem_aligned(bytes)) ? YOKE_OK : YOKE_ERROR_MEMORY;
}

static void release_buffer(driver *d, buffer *b) {
    (void)d;
    mem_free(b);
}

static yoke_status allocate_locked(driver *d, uint64_t bytes, char **memory, void **handle) {
    *handle = NULL;
    return allocate(d, bytes, (buffer **)memory);
}

static void release_locked(driver *d, char *memory, void *handle) {
    (void)handle;
    release_buffer(d, (buffer *)memory);
}

static yoke_status open_queue(driver *d, queue **out) {
    *out = (queue *)d;
    return YOKE_OK;
}

static void close_queue(queue *q) { (void)q; }

static yoke_status upload(queue *q, const transfer *t) { return (void)q, transfer_in_host((char *)t->buffer, t, true); }
static yoke_status download(queue *q, const transfer *t) {
    return (void)q, transfer_in_host((char *)t->buffer, t, false);
}

static yoke_status fill(queue *q, buffer *b, int64_t offset, int64_t bytes, const void *pattern, size_t pattern_bytes) {
    (void)q;
    fill_with((char *)b + offset, (size_t)bytes, pattern, pattern_bytes);
    return YOKE_OK;
}

static yoke_status copy(queue *q, const buffer_copy *c) {
    return upload(q, &(transfer){c->to, c->to_offset, c->to_pitch, (char *)c->from + c->from_offset, c->from_pitch,
                                 c->length, c->rows});
}

static yoke_status follow(queue *q, queue *peer) { return (void)q, (void)peer, YOKE_OK; }

static yoke_status run(queue *q, const dispatch *d) {
    lazy_kernel *k;
    (void)q;
    TRY(lazy_find(d->module, d->kernel, &k));
    return cpu_run((cpu_kernel *)k, d);
}

static yoke_status nothing_left(queue *q) { return (void)q, YOKE_OK; }

static yoke_status prepare(queue *q, const dispatch *d) {
    (void)q;
    lazy_kernel *k;
    return lazy_find(d->module, d->kernel, &k);
}

const backend cpu_backend = {
    .name = "cpu",
    .discover = cpu_discover,
    .start = start,
    .stop = stop,
    .build = build,
    .release_module = lazy_release,
    .query_limits = query_limits,
    .allocate = allocate,
    .release_buffer = release_buffer,
    .allocate_locked = allocate_locked,
    .release_locked = release_locked,
    .open_queue = open_queue,
    .close_queue = close_queue,
    .upload = upload,
    .download = download,
    .fill = fill,
    .copy = copy,
    .follow = follow,
    .run = run,
    .flush = nothing_left,
    .finish = nothing_left,
    .prepare = prepare,
};
