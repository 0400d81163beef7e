/* Building a program on its devices, and asking what they allow. */
#include "run/program.h"

#include "base/os.h"

static yoke_status build_now(yoke_program *p, device *d, build *b) {
    const unit *u = b->variant->unit;
    TRY(device_start(d));
    build_input input = {u->opencl_text, u->followed, u->print_sites.count > 0, p->settings.math,
                         p->settings.driver_options};
    return d->backend->build(d->driver, &input, &b->module);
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

typedef struct building {
    yoke_program *program;
    atomic_uint next, built;
    monitor monitor;
    failure failure;
} building;

static void build_some(void *user) {
    building *all = user;
    for (uint32_t i; (i = all->next++) < all->program->context->device_count;) {
        if (all->program->builds[i].variant->failure.status) continue;
        if (!program_build_on(all->program, i)) {
            device_stock(&all->program->context->devices[i]);
            all->built++;
            continue;
        }
        lock(&all->monitor);
        failure_keep(&all->failure);
        unlock(&all->monitor);
    }
}

yoke_status yoke_program_build(yoke_program *p) {
    if (!p) return fail_null("program");
    TRY(os_enter());
    building all = {.program = p};
    pool_fan_out(build_some, &all, p->context->device_count);
    yoke_status status = all.built ? YOKE_OK : failure_raise(&all.failure);
    failure_clear(&all.failure);
    return status;
}

static yoke_status narrow_limits(yoke_program *p, const char *kernel, uint32_t index, yoke_group_limits *all) {
    const device *d = &p->context->devices[index];
    kernel_limits own;
    TRY(failure_raise(&p->builds[index].variant->failure));
    TRY(program_build_on(p, index));
    TRY(d->backend->query_limits(p->builds[index].module, kernel, &own));
    all->items = MIN(all->items, own.group_items);
    all->multiple = MAX(all->multiple, (uint32_t)own.multiple);
    all->local_free = MIN(all->local_free, d->spec.local_bytes - MIN(own.local_bytes_used, d->spec.local_bytes));
    for (int i = 0; i < 3; i++) all->extent[i] = MIN(MIN(all->extent[i], d->spec.group_extent[i]), all->items);
    return YOKE_OK;
}

yoke_status yoke_kernel_limits(yoke_program *p, const char *kernel, uint32_t index, yoke_group_limits *out) {
    if (!yoke_kernel_find(p, kernel) || os_enter()) return yoke_error_status();
    if (!out || out->size < 2 * sizeof(uint64_t))
        return fail(YOKE_ERROR_ARGUMENT, "set yoke_group_limits.size to sizeof(yoke_group_limits)");
    if (index != YOKE_ALL_DEVICES && !yoke_device(p->context, index)) return YOKE_ERROR_ARGUMENT;
    if (index == YOKE_ALL_DEVICES) TRY(yoke_program_build(p));
    yoke_group_limits all = {out->size, 1, UINT64_MAX, {UINT64_MAX, UINT64_MAX, UINT64_MAX}, UINT64_MAX};
    for (uint32_t i = 0; i < p->context->device_count; i++)
        if (i == index || (index == YOKE_ALL_DEVICES && p->builds[i].is_ready && p->builds[i].variant == p->main))
            TRY(narrow_limits(p, kernel, i, &all));
    memcpy(out, &all, MIN(out->size, sizeof all));
    return YOKE_OK;
}
