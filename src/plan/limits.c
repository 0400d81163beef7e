/* The chunks that keep a device busy, whatever memory they take. */
#include "plan/layout.h"
#include "plan/tiles.h"

/* A core takes a group at a time. */
static uint64_t items_to_fill(const device_spec *spec, uint64_t group) {
    return spec->items_at_once * (spec->items_at_once == spec->info.units ? group : 1);
}

static double portion_of(const layout *s) {
    const device *all = s->plan->launch->program->context->devices;
    double total = 0;
    for (uint32_t i = 0; i < s->plan->launch->device_count; i++)
        total += s->plan->launch->chosen[i] ? (double)items_to_fill(&all[i].spec, USUAL_GROUP) : 0;
    return (double)items_to_fill(&all[s->index].spec, USUAL_GROUP) / total;
}

static void set_chain_limits(layout *s) {
    const launch *l = s->plan->launch;
    uint64_t cell_items = MAX(l->items / l->chain->cells / steps_in(l), 1);
    s->limits.step = 1;
    s->limits.least = divide_up(l->chain->least_cells, 4);
    s->limits.enough =
        MAX(divide_up(items_to_fill(&s->device->spec, USUAL_GROUP), cell_items), 2 * l->chain->good_cells);
}

static void set_kernel_limits(layout *s) {
    const launch *l = s->plan->launch;
    const footprints *f = s->plan->footprints;
    const device_spec *spec = &s->device->spec;
    uint64_t unit_items = l->items / l->shape.global[f->dimension] * f->unit_items,
             group = s->grid.local[0] * s->grid.local[1] * s->grid.local[2];
    chunk_limits *a = &s->limits;
    a->step = l->can_cut ? divide_up(s->grid.local[f->dimension], f->unit_items) : f->units;
    a->enough = round_up(divide_up(items_to_fill(spec, group), unit_items), a->step);
    /* A GPU runs many groups on each unit, and two chunks of half of them fill it. With a quarter each runs faster,
     * which a watchdog may need. A whole launch keeps them all together, in case they wait for each other. */
    bool can_shrink = spec->items_at_once > spec->info.units && !f->why_whole;
    /* A part has few units, so a chunk should give each as many groups as the others. */
    if (can_shrink && spec->is_part) a->step = round_up(divide_up(spec->info.units * group, unit_items), a->step);
    a->least = can_shrink ? round_up(divide_up(a->enough, spec->has_no_watchdog ? 2 : 4), a->step) : a->enough;
}

void set_limits(layout *s) {
    const launch *l = s->plan->launch;
    const footprints *f = s->plan->footprints;
    const device_spec *spec = &s->device->spec;
    chunk_limits *a = &s->limits;
    (l->chain ? set_chain_limits : set_kernel_limits)(s);
    a->overhead = spec->launch_seconds * (double)(l->chain ? steps_in(l) : 1);
    a->rate = s->plan->devices[s->index].rate * (double)f->units / (double)l->items;
    a->portion = a->rate || is_alone(s->plan) ? 0 : portion_of(s);
}
