/* From a launch's range to what one device is asked to run. */
#include "plan/layout.h"

/* A CPU runtime compiles anew for each local size, so there are few; the small ones keep all cores busy on few items.
 */
grid make_grid(const launch *l, const device *on, module *m, const kernel_limits *limits, unsigned shape_index) {
    const device_spec *spec = on->spec.real ? on->spec.real : &on->spec;
    grid g = {m, {l->shape.local[0], l->shape.local[1], l->shape.local[2]}};
    if (l->has_groups) return g;
    bool is_cpu = runs_on_cores(spec);
    group_shape shape = group_shapes[shape_index];
    uint64_t each = is_cpu ? l->items / MAX(spec->info.units, 1) : 0;
    uint64_t left = !is_cpu ? shape.items : each >= 4096 ? USUAL_GROUP : each >= 32 ? 16 : 1;
    if (is_cpu && spec->needs_lowering) left = MAX(left, limits->multiple);
    while (left > MAX(limits->group_items, 1)) left /= 2;
    uint64_t padded = l->kernel->function ? MAX(l->kernel->function->traits.dimensions, 1) : 3;
    for (uint64_t d = 0; d < MIN(padded, 3); d++) {
        bool more_follow = d + 1 < l->shape.dimensions && l->shape.global[d + 1] >= 8;
        uint64_t most = MIN(MIN(left, spec->info.group_extent[d]), more_follow && !is_cpu ? shape.width : left),
                 global = l->shape.global[d];
        while (g.local[d] * 2 <= most && g.local[d] < global &&
               ((global - 1) | (g.local[d] * 2 - 1)) + 1 <= global + global / 4 + (is_cpu ? 15 : 31))
            g.local[d] *= 2;
        left /= g.local[d];
    }
    return g;
}

void describe_use(const plan *p, const device *d, uint32_t param, chunk c, binding *b) {
    int64_t r = p->launch->views[param].region;
    const region_footprint *f = &p->footprints->regions[r];
    b->is_read_only = !f->writes.count;
    b->image = p->launch->bindings[param].image;
    if (b->buffer || !d->driver->needs_reach) return;
    byte_range reach = f->is_constant ? (byte_range){0, f->size} : reach_of(f, c.first, c.end);
    if (reach.start >= reach.end) reach = (byte_range){0, 0};
    b->reach = p->launch->regions[r].host + (d->driver->rebases ? reach.start : 0);
    b->reach_bytes = (uint64_t)(reach.end - (d->driver->rebases ? reach.start : 0));
}

void describe_dispatch(const plan *p, const grid *g, chunk c, const binding *bindings, dispatch *out) {
    const launch *l = p->launch;
    *out = (dispatch){g->module,
                      l->kernel->info.name,
                      bindings,
                      l->kernel->info.param_count,
                      (uint32_t)l->shape.dimensions,
                      .may_pad = l->can_cut && !l->kernel->function->traits.has_barrier,
                      .shared_bytes = l->options.shared_bytes};
    for (uint32_t i = 0; i < 3; i++) {
        out->first[i] = out->offset[i] = l->shape.offset[i];
        out->count[i] = out->global[i] = l->shape.global[i];
        out->local[i] = g->local[i];
    }
    uint64_t along = p->footprints->dimension, unit = p->footprints->unit_items;
    out->first[along] += c.first * unit;
    out->count[along] = MIN(c.end * unit, out->global[along]) - c.first * unit;
}
