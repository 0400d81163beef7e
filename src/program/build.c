/* Building a program on its devices, and asking what they allow. */
#include "program/program.h"

#include "base/os.h"
#include "lang/built/built.h"
#include "program/lower.h"

yoke_status check_takes(const yoke_program *p, const variant *v, const device_spec *spec) {
    yoke_format format = p->settings.format;
    bool is_cudas = format == YOKE_FORMAT_OPENCL_C || format == YOKE_FORMAT_CUDA_C;
    if (!(spec->formats >> format & 1))
        return fail(YOKE_ERROR_COMPILE, "%s does not take %s%s", spec->info.id, format_name(format),
                    is_cudas && spec->formats >> YOKE_FORMAT_PTX & 1 ? " without NVRTC" : "");
    if (v->unit->launches_kernels && !spec->launches_kernels)
        return fail(YOKE_ERROR_COMPILE, "%s has no enqueue_kernel", spec->info.id);
    return YOKE_OK;
}

static yoke_status build_now(yoke_program *p, device *d, build *b) {
    const unit *u = b->variant->unit;
    const settings *s = &p->settings;
    TRY(check_takes(p, b->variant, &d->spec));
    TRY(device_start(d));
    build_input input = {.format = s->format,
                         .text = u->code,
                         .name = s->name,
                         .size = u->code_bytes ? u->code_bytes : strlen(u->code),
                         .is_patched = u->followed,
                         .needs_signatures = !u->followed && !u->outline,
                         .prints = u->print_sites.count > 0,
                         .launches_kernels = u->launches_kernels,
                         .math = s->math,
                         .options = b->options,
                         .defines = s->defines.items,
                         .include_dirs = s->include_dirs.items,
                         .embedded = p->embedded,
                         .lower = lower_kernel,
                         .expect = expect_launch,
                         .source = b->variant};
    return d->backend->build(d->driver, &input, &b->module);
}

/* Where to build after this outcome on a device: on its stand-in if it refused the code, else still there. */
static uint32_t builder_after(const yoke_program *p, uint32_t index, yoke_status outcome) {
    bool gives_way = outcome == YOKE_ERROR_COMPILE && p->context->devices[index].spec.stand_in;
    return gives_way ? stand_in_for(p->context, index) : index;
}

const build *build_in_use(const yoke_program *p, uint32_t index) {
    const build *own = &p->builds[index];
    return &p->builds[builder_after(p, index, own->has_failed ? own->failure.status : YOKE_OK)];
}

bool program_may_build(const yoke_program *p, uint32_t index) {
    const device_spec *own = &p->context->devices[index].spec;
    const build *b = build_in_use(p, index);
    if (b->is_ready || b->has_failed) return b->is_ready;
    return !check_takes(p, b->variant, own) || (own->stand_in && !check_takes(p, b->variant, own->stand_in));
}

yoke_status program_build_on(yoke_program *p, uint32_t index) {
    build *b = &p->builds[index];
    if (b->is_ready) return YOKE_OK;
    lock(&b->monitor);
    yoke_status status = b->has_failed ? failure_raise(&b->failure)
                         : b->is_ready ? YOKE_OK
                                       : build_now(p, &p->context->devices[index], b);
    if (status && status != YOKE_ERROR_MEMORY) { /* that one may pass */
        failure_keep(&b->failure);
        b->has_failed = true;
    }
    b->is_ready = !status;
    unlock(&b->monitor);
    return status;
}

/* An OpenCL driver for the CPU keeps private memory on its threads' stacks, and does not check that it fits. A GPU has
 * far less for an item, and its driver would say only that memory ran out. */
static yoke_status check_stack(const yoke_program *p, const char *name, uint32_t index) {
    const device_spec *spec = &p->context->devices[index].spec;
    const unit_kernel *kernel = name ? unit_find_kernel(p->builds[index].variant->unit, name) : NULL;
    if (!kernel || !kernel->function || spec->needs_lowering || spec->is_remote) return YOKE_OK;
    if ((size_t)kernel->function->traits.private_bytes < default_stack_bytes()) return YOKE_OK;
    return fail(YOKE_ERROR_COMPILE,
                "a private variable of %" PRId64
                " bytes is past the limit of %zu for an OpenCL driver. Pass a global array.",
                kernel->function->traits.private_bytes, default_stack_bytes());
}

static yoke_status build_kernel_on(yoke_program *p, const char *kernel, uint32_t index, kernel_limits *limits) {
    TRY(check_stack(p, kernel, index));
    TRY(program_build_on(p, index));
    if (!kernel) return YOKE_OK;
    return p->context->devices[index].backend->query_limits(p->builds[index].module, kernel, limits);
}

static void note_built(const yoke_program *p, const char *name, uint32_t index, module *own,
                       const kernel_limits *limits) {
    const variant *v = p->builds[index].variant;
    const unit_kernel *kernel = name ? unit_find_kernel(v->unit, name) : NULL;
    if (!kernel) return;
    kernel_memory *k = memory_of(v, kernel);
    lock(&k->monitor);
    if (!k->builds[index].is_ready) k->builds[index].module = own, k->builds[index].limits = *limits;
    k->builds[index].is_ready = true;
    unlock(&k->monitor);
}

yoke_status program_build_kernel(yoke_program *p, const char *kernel, uint32_t *index, kernel_limits *limits) {
    yoke_status status = build_kernel_on(p, kernel, *index, limits);
    uint32_t own = *index, next = builder_after(p, own, status);
    if (!status) note_built(p, kernel, own, p->builds[own].module, limits);
    if (next == own) return status;
    failure why = {0};
    failure_keep(&why);
    status = build_kernel_on(p, kernel, *index = next, limits);
    if (!status) note_built(p, kernel, own, NULL, limits), failure_raise(&why);
    if (status == YOKE_ERROR_COMPILE && kernel && !p->builds[own].variant->why_not_followed)
        fail(status, "%s\nIts stand-in cannot build it either: %s", failure_text(&why), yoke_error());
    failure_clear(&why);
    return status;
}

typedef struct later_build {
    queued_task task;
    yoke_program *program;
    const char *kernel;
    uint32_t device;
} later_build;

static void build_in_background(void *user) {
    later_build *b = user;
    yoke_context *c = b->program->context;
    if (!c->is_closed && !program_build_kernel(b->program, b->kernel, &b->device, &(kernel_limits){0}))
        device_stock(&c->devices[b->device]);
    program_release(b->program);
    mem_free(b);
}

void program_build_later(yoke_program *p, const unit_kernel *kernel, uint32_t index) {
    const variant *v = p->builds[index].variant;
    atomic_bool *is_requested = &memory_of(v, kernel)->builds[index].is_requested;
    later_build *b = *is_requested || atomic_exchange(is_requested, true) ? NULL : NEW(later_build, 1);
    if (!b) return;
    *b = (later_build){{.run = build_in_background, .user = b}, p, kernel->info.name, index};
    p->references++;
    if (!task_post(p->context->devices[index].builders, &b->task)) return;
    p->references--; /* the caller has another */
    mem_free(b);
}

typedef struct building {
    yoke_program *program;
    uint32_t kernels; /* tasks for each device; one if they are not built singly */
    bool kernels_too;
    atomic_uint next, built;
    monitor monitor;
    failure failure;
} building;

static void build_some(void *user) {
    building *all = user;
    yoke_program *p = all->program;
    for (uint32_t task; (task = all->next++) < p->context->device_count * all->kernels;) {
        uint32_t i = task % p->context->device_count, kernel = task / p->context->device_count;
        const variant *v = p->builds[i].variant;
        kernel_limits limits;
        if (v->failure.status || p->context->devices[i].spec.is_remote) continue;
        bool is_single = all->kernels_too && kernel < v->unit->kernels.count && !v->kernels[kernel].is_rewritten;
        if (!program_build_kernel(p, is_single ? v->unit->kernels.items[kernel].info.name : NULL, &i, &limits)) {
            device_stock(&p->context->devices[i]);
            all->built++;
            continue;
        }
        lock(&all->monitor);
        failure_keep(&all->failure);
        unlock(&all->monitor);
    }
}

yoke_status program_build_all(yoke_program *p, bool kernels_too) {
    if (!p) return fail_null("program");
    TRY(os_enter());
    building all = {p, kernels_too ? MAX((uint32_t)p->main->unit->kernels.count, 1) : 1, .kernels_too = kernels_too};
    pool_fan_out(build_some, &all, MAX(p->context->device_count, MIN(all.kernels, os_cores())));
    yoke_status status = all.built ? YOKE_OK : failure_raise(&all.failure);
    failure_clear(&all.failure);
    return status;
}

yoke_status narrow_limits(yoke_program *p, const char *kernel, uint32_t index, yoke_group_limits *all) {
    kernel_limits own = {0};
    TRY(failure_raise(&p->builds[index].variant->failure));
    TRY(program_build_kernel(p, kernel, &index, &own));
    const device *d = &p->context->devices[index];
    all->items = MIN(all->items, own.group_items);
    all->multiple = MAX(all->multiple, (uint32_t)own.multiple);
    all->local_free =
        MIN(all->local_free, d->spec.info.local_bytes - MIN(own.local_bytes_used, d->spec.info.local_bytes));
    all->local_used = MAX(all->local_used, own.local_bytes_used);
    for (int i = 0; i < 3; i++) all->extent[i] = MIN(MIN(all->extent[i], d->spec.info.group_extent[i]), all->items);
    return YOKE_OK;
}
