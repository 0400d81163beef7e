/* Keeps a region's list of bands short, by joining those that lose little by it. */
#include "lang/footprint/survey.h"

static byte_range around(byte_range a, byte_range b) { return (byte_range){MIN(a.start, b.start), MAX(a.end, b.end)}; }
static int64_t gap_between(byte_range a, byte_range b) { return MAX(a.start, b.start) - MIN(a.end, b.end); }

static int64_t length_of(byte_range r) { return r.end - r.start; }

/* How many periods `b` lies beyond `a`, to the nearest. */
static int64_t periods_between(byte_range a, byte_range b, int64_t period) {
    return (int64_t)floor_quotient(b.start - a.start + period / 2, period);
}

static columns joined_columns(columns a, columns b) {
    if (!a.pitch || a.pitch != b.pitch || a.drift != b.drift) return (columns){0};
    a.bytes = around(a.bytes, shifted(b.bytes, -a.pitch * periods_between(a.bytes, b.bytes, a.pitch)));
    return a;
}

static void merge(band *into, const band *b) {
    into->columns = joined_columns(into->columns, b->columns);
    into->near = around(into->near, b->near);
    into->plane = around(into->plane, b->plane);
    into->hull = around(into->hull, b->hull);
    into->units = around(into->units, b->units);
    into->planes = MAX(into->planes, b->planes);
}

/* Writes merge only while they stay within one unit's stride, or the merged band would overlap itself. */
static bool should_merge(const band *a, const band *b, bool is_write) {
    if (a->slope != b->slope || a->period != b->period) return false;
    columns joint = joined_columns(a->columns, b->columns);
    if ((a->columns.pitch || b->columns.pitch) && !is_write && !is_sparse(length_of(joint.bytes), joint.pitch))
        return false;
    byte_range near = around(a->near, b->near);
    if (a->slope && near.end - near.start <= magnitude(a->slope))
        return gap_between(a->hull, b->hull) <= magnitude(a->slope);
    if (is_write)
        return !a->slope && !memcmp(&a->units, &b->units, sizeof a->units) && gap_between(a->near, b->near) <= 0;
    return gap_between(a->near, b->near) <= 256 && gap_between(a->hull, b->hull) <= 256;
}

/* One band with this period that holds both, if its planes stay apart. The period divides any that they have. */
static bool stack(const band *a, const band *b, int64_t period, band *out) {
    if (a->slope != b->slope || !a->slope || period <= 0) return false;
    int64_t ahead = periods_between(a->near, b->near, period), first = MIN(ahead, 0);
    int64_t last = MAX(a->period / period * (a->planes - 1), ahead + b->period / period * (b->planes - 1));
    band moved = *b;
    moved.near = shifted(b->near, -ahead * period);
    moved.plane = shifted(b->plane, -ahead * period);
    *out = *a;
    merge(out, &moved);
    out->near = shifted(out->near, first * period);
    out->plane = shifted(out->plane, first * period);
    out->planes = last - first + 1;
    out->period = period;
    return out->planes > 1 && length_of(out->plane) <= period;
}

/* Bands at even distances, such as the planes of an unrolled loop, become one band with a period. So do those whose
 * planes overlap. Neither may gain a plane by it. */
static bool stacks_evenly(const band *a, const band *b, bool is_write, band *out) {
    bool has_period = a->period || b->period;
    int64_t period = has_period ? MAX(a->period, b->period) : (int64_t)magnitude(b->near.start - a->near.start);
    if ((a->period && b->period && a->period != b->period) || !stack(a, b, period, out)) return false;
    int64_t gained = length_of(out->near) - MIN(length_of(a->near), length_of(b->near));
    if (out->planes > a->planes + b->planes) return false;
    if (a->period && b->period && !is_write) return gained <= 2 * magnitude(a->slope) + BYTES_FOR_A_ROW;
    return !gained && length_of(out->plane) == MAX(length_of(a->plane), length_of(b->plane));
}

/* With no room left, a band takes in the planes between it and the new one. */
static bool stack_with_gaps(band_list *bands, const band *b) {
    band *best = NULL, joint, least = {0};
    for (band *old = bands->items; old < bands->items + bands->count; old++) {
        wide period = common_divisor(common_divisor(old->period, b->period), b->near.start - old->near.start);
        if (!stack(old, b, (int64_t)period, &joint)) continue;
        if (best && joint.planes - old->planes >= least.planes - best->planes) continue;
        best = old;
        least = joint;
    }
    if (best) *best = least;
    return best;
}

static band flattened(band b) {
    b.near.end += b.period * (b.planes - 1);
    b.plane = b.hull;
    b.period = 0;
    b.planes = 1;
    return b;
}

/* With no room left, the nearest band of the same slope grows; or the first one loses its slope. */
static void squeeze_in(band_list *bands, band b) {
    band *best = NULL;
    for (band *old = bands->items; old < bands->items + bands->count; old++)
        if (old->slope == b.slope && (!best || gap_between(old->near, b.near) < gap_between(best->near, b.near)))
            best = old;
    b = flattened(b);
    if (!best) {
        best = bands->items;
        *best = flattened(*best);
        best->slope = 0;
        best->near = best->hull;
        b.near = b.hull;
    }
    *best = flattened(*best);
    merge(best, &b);
}

void add_band(arena *a, band_list *bands, band b, bool is_write) {
    for (size_t i = 0; i < bands->count; i++)
        if (should_merge(&bands->items[i], &b, is_write)) return merge(&bands->items[i], &b);
    band joint;
    for (band *old = bands->items; old < bands->items + bands->count; old++) {
        if (!stacks_evenly(old, &b, is_write, &joint)) continue;
        *old = bands->items[--bands->count];
        return add_band(a, bands, joint, is_write);
    }
    if (bands->count < MOST_BANDS)
        ARENA_PUSH(a, *bands, b);
    else if (!stack_with_gaps(bands, &b))
        squeeze_in(bands, b);
}
