/* What a checked launch asks of a device. */
#include "plan/launch.h"

#include "base/recycle.h"
#include "plan/chain.h"

void launch_release(launch *l) {
    if (!l || (l->borrowers && l->borrowers--)) return;
    for (size_t i = 0; i < l->store_count; i++) store_release(l->stores[i]);
    footprints_release(l->narrowed);
    analysis_release(l->analysis);
    chain_release(l->chain);
    program_release(l->program);
    recycled_give(l, l->bytes);
}

analysis_request request_for(const launch *l, bool wants_tight) {
    return (analysis_request){l->variant->unit, l->kernel, &l->shape, l->views, l->region_count, wants_tight};
}

yoke_status check_group_and_reach(const launch *l, const device *d) {
    for (const region *r = l->regions; l->has_device_arrays && r < l->regions + l->region_count; r++)
        if (r->is_on_device && !(d->backend->reaches && d->backend->reaches(&d->spec, r->host, (uint64_t)r->size)))
            return fail(YOKE_ERROR_ARGUMENT,
                        "'%s' is given as device memory, but its %" PRId64 " bytes are not in this device's",
                        l->kernel->info.params[r->param]->name, r->size);
    const uint64_t *local = l->shape.local;
    if (local[0] * local[1] * local[2] > d->spec.info.group_items)
        return fail(YOKE_ERROR_ARGUMENT,
                    "the local size makes groups of %" PRIu64 " items, but at most %" PRIu64 " fit",
                    local[0] * local[1] * local[2], d->spec.info.group_items);
    for (int i = 0; i < 3; i++)
        if (local[i] > d->spec.info.group_extent[i])
            return fail(YOKE_ERROR_ARGUMENT,
                        "the local size in dimension %d is %" PRIu64 ", but at most %" PRIu64 " fits", i, local[i],
                        d->spec.info.group_extent[i]);
    return YOKE_OK;
}

yoke_status check_device(const launch *l, uint32_t index) {
    const device *d = &l->program->context->devices[index];
    const build *b = build_in_use(l->program, index);
    if (d->is_broken) return failure_raise(&d->broken);
    if (b->has_failed) return failure_raise(&b->failure);
    if (l->has_images && !d->spec.has_images && !(d->spec.stand_in && d->spec.stand_in->has_images))
        return fail(YOKE_ERROR_NO_DEVICE,
                    "it takes an image in code that Yoke cannot read, which needs an OpenCL driver that has images");
    return check_group_and_reach(l, d);
}

yoke_status check_kernel_limits(const launch *l, const device *d, const kernel_limits *limits) {
    uint64_t bytes = limits->local_bytes_used + l->options.shared_bytes,
             group = l->shape.local[0] * l->shape.local[1] * l->shape.local[2];
    /* OpenCL drivers take larger groups than they say. */
    if (d->spec.needs_lowering && group > limits->group_items)
        return fail(YOKE_ERROR_ARGUMENT, "its registers allow groups of %" PRIu64 " items, not %" PRIu64,
                    limits->group_items, group);
    for (uint32_t i = 0; i < l->kernel->info.param_count; i++)
        bytes += l->bindings[i].kind == BIND_LOCAL ? l->bindings[i].bytes : 0;
    if (bytes <= d->spec.info.local_bytes) return YOKE_OK;
    return fail(YOKE_ERROR_ARGUMENT, "it needs %" PRIu64 " bytes of local memory, but the device has %" PRIu64, bytes,
                d->spec.info.local_bytes);
}
