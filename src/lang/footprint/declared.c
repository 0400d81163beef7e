#include "lang/footprint/declared.h"

/* A callback is asked once for each unit, before the launch starts, so that it is never called from another thread. */
enum { MOST_UNITS_ASKED = 2048 };

#define FAR ((int64_t)1 << 58)

int cut_for_declarations(const survey *s, uint64_t granule[3]) {
    int outermost = 2, cut = -1;
    while (outermost && s->shape->global[outermost] == 1) outermost--;
    for (uint32_t i = 0; i < s->kernel->info.param_count; i++) {
        const yoke_declaration *d = s->args[i].declared;
        if (d && (d->per_item || d->range)) cut = outermost;
        if (d && d->range) granule[cut] = divide_up(s->shape->global[cut] / s->shape->local[cut], MOST_UNITS_ASKED);
    }
    return cut;
}

typedef struct declared {
    survey *survey;
    const yoke_declaration *facts;
    const yoke_param_info *param;
    int64_t element_size, units;
    uint64_t items, unit_items;
} declared;

static _Noreturn void reject_range(const declared *d, uint64_t first, uint64_t end, const uint64_t range[2],
                                   const char *why) {
    fail(YOKE_ERROR_ARGUMENT,
         "the range declared for '%s' is [%" PRIu64 ", %" PRIu64 ") for items [%" PRIu64 ", %" PRIu64 "), which %s",
         d->param->name, range[0], range[1], first, end, why);
    arena_escape(d->survey->algebra.arena);
}

/* Sets *has_gaps if some elements between the ranges belong to no unit. */
static const byte_range *ask_ranges(const declared *d, const region_footprint *r, bool *has_gaps) {
    byte_range *table = ARENA_NEW(d->survey->algebra.arena, byte_range, d->units);
    int64_t reached = -1;
    for (int64_t u = 0; u < d->units; u++) {
        uint64_t first = (uint64_t)u * d->unit_items, end = MIN(first + d->unit_items, d->items), range[] = {0, 0};
        d->facts->range(d->facts->user, first, end, range);
        if (range[0] > range[1] || range[1] > (uint64_t)(r->size / d->element_size))
            reject_range(d, first, end, range, "is not within the array");
        table[u] = (byte_range){(int64_t)range[0] * d->element_size, (int64_t)range[1] * d->element_size};
        if (range[0] == range[1]) continue;
        if (r->writes.count && table[u].start < reached)
            reject_range(d, first, end, range, "is written, but does not lie beyond that of earlier items");
        *has_gaps |= reached >= 0 && table[u].start != reached;
        reached = table[u].end;
    }
    return table;
}

static void replace_bands(const declared *d, band_list *bands, band b) {
    bool had_any = bands->count;
    *bands = (band_list){0};
    if (had_any) ARENA_PUSH(d->survey->algebra.arena, *bands, b);
}

static int64_t in_bytes(const declared *d, wide elements) {
    return (int64_t)MIN(saturating_product(elements, d->element_size), FAR / d->units);
}

static void declare_windows(const declared *d, region_footprint *r, bool *has_gaps) {
    byte_range all = {0, r->size};
    band own = {.planes = 1, .plane = all, .hull = all, .units = {0, d->units}};
    if (d->facts->range) {
        own.table = ask_ranges(d, r, has_gaps);
        own.block = 1;
    } else {
        own.near.end = own.slope = in_bytes(d, saturating_product(d->facts->per_item, d->unit_items));
        own.hull.end = (int64_t)MIN(
            saturating_product(saturating_product(d->facts->per_item, d->items), d->element_size), r->size);
    }
    replace_bands(d, &r->writes, own);
    int64_t halo = (int64_t)MIN(saturating_product(d->facts->halo, d->element_size), r->size);
    own.near = (byte_range){own.near.start - halo, own.near.end + halo};
    own.hull.end = MIN(own.hull.end + halo, r->size);
    replace_bands(d, &r->reads, own);
    r->class = r->is_constant ? CLASS_SHARED : CLASS_WINDOW;
    r->reads_others = halo || own.table;
    r->why = NULL;
}

static void declare_reduction(const declared *d, region_footprint *r) {
    byte_range all = {0, r->size};
    band everything = {.planes = 1, .near = all, .plane = all, .hull = all, .units = {0, d->units}};
    replace_bands(d, &r->reads, everything);
    replace_bands(d, &r->writes, everything);
    r->class = CLASS_REDUCED;
    r->reduction = (reduction_op)d->facts->reduction;
    r->reduced_type = scalar_type((type_kind)(T_CHAR + d->param->type - YOKE_I8));
    r->alignment = MAX(r->alignment, r->reduced_type->size);
    r->why = NULL;
}

void apply_declaration(survey *s, int64_t region, uint32_t dimension, region_footprint *r) {
    uint32_t i = 0;
    while (s->args[i].region != region) i++;
    const uint64_t *global = s->shape->global;
    declared d = {s, s->args[i].declared, s->kernel->info.params[i], .items = global[0] * global[1] * global[2]};
    if (!d.facts) return;
    d.element_size = (int64_t)MAX(d.param->element_size, 1);
    d.units = (int64_t)s->unit_id[dimension]->range.high + 1;
    d.unit_items = d.items / global[dimension] * s->granule[dimension] * s->shape->local[dimension];
    bool has_gaps = false;
    if (d.facts->reduction && r->writes.count)
        declare_reduction(&d, r);
    else if (d.facts->per_item || d.facts->range)
        declare_windows(&d, r, &has_gaps);
    /* A merge must know what the device held, and a gap comes back with its chunk, so those are still uploaded. */
    r->is_output = d.facts->output_only && r->writes.count && r->class == CLASS_WINDOW && !has_gaps;
    r->reach = reach_of(r, 0, (uint64_t)d.units);
}
