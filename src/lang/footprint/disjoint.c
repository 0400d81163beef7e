/* Whether two different units can touch the same byte. A proof here holds for every way of cutting the launch. */
#include "lang/footprint/survey.h"

static bool apart(byte_range a, byte_range b) { return a.end <= b.start || b.end <= a.start; }
static int64_t joint_width(byte_range a, byte_range b) { return MAX(a.end, b.end) - MIN(a.start, b.start); }
static bool is_one_unit(const band *b) { return b->units.end - b->units.start == 1; }

/* What a single unit touches can be written with any slope. */
static void adopt_slope(band *b, int64_t slope) {
    b->near = shifted(b->near, (b->slope - slope) * b->units.start);
    b->slope = slope;
}

/* Each unit owns one stride of each plane: the same stride for both bands. */
static bool share_owners(const band *a, const band *b, int64_t period) {
    if (a->slope != b->slope) return false;
    int64_t shift = period ? (int64_t)floor_quotient(a->near.start - b->near.start + period / 2, period) * period : 0;
    return joint_width(a->near, shifted(b->near, shift)) <= magnitude(a->slope) &&
           (!period || joint_width(a->plane, shifted(b->plane, shift)) <= period);
}

static bool planes_interleave(const band *a, const band *b, int64_t period) {
    if (!period) return false;
    byte_range next = shifted(b->plane, (int64_t)-floor_quotient(b->plane.start - a->plane.end, period) * period);
    return next.end <= a->plane.start + period;
}

static bool never_meet(band a, band b) {
    if (apart(a.hull, b.hull)) return true;
    if (is_one_unit(&a) && is_one_unit(&b) && a.units.start == b.units.start) return true;
    if (a.table || b.table) return false;
    int64_t period = (int64_t)common_divisor(a.period, b.period);
    if (is_one_unit(&a))
        adopt_slope(&a, b.slope);
    else if (is_one_unit(&b))
        adopt_slope(&b, a.slope);
    return share_owners(&a, &b, period) || planes_interleave(&a, &b, period);
}

const band *find_conflict(const band_list *writes, const band_list *others) {
    for (size_t j = 0; j < others->count; j++)
        for (size_t i = 0; i < writes->count; i++)
            if (!never_meet(writes->items[i], others->items[j])) return &others->items[j];
    return NULL;
}
