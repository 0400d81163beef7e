/* From an access to a band: how its bytes move with the unit. */
#include "lang/footprint/survey.h"

/* Beyond this no array reaches, and sums of such numbers cannot overflow. */
#define FAR ((wide)1 << 58)

enum { MOST_FORKS = 2 };

/* A guess: whatever it is, the band is sound, because the rest of the offset is bounded against it. */
static wide slope_of(const form *f, const atom *unit_id, int depth) {
    wide slope = 0;
    for (uint32_t i = 0; i < f->count && depth < 6; i++) {
        const atom *a = f->terms[i].atom;
        wide own = a == unit_id;
        if (a->kind == ATOM_CHOICE && !(own = slope_of(a->yes, unit_id, depth + 1)))
            own = slope_of(a->no, unit_id, depth + 1);
        slope += saturating_product(own, f->terms[i].factor);
    }
    return magnitude(slope) < FAR ? slope : 0;
}

static bool moves(const term *t, const atom *unit_id) {
    return slope_of(&(form){.count = 1, .terms = {*t}}, unit_id, 0);
}

/* Terms that jump further than the slope, and do not follow the unit, pick a plane. */
static wide period_of(const form *f, const atom *unit_id, wide slope) {
    wide period = 0;
    for (wide below = (wide)INT64_MAX + 1;;) {
        wide largest = 0;
        for (uint32_t i = 0; i < f->count; i++)
            if (magnitude(f->terms[i].factor) < below && !moves(&f->terms[i], unit_id))
                largest = MAX(largest, magnitude(f->terms[i].factor));
        if (!largest || common_divisor(period, largest) <= magnitude(slope)) return period;
        period = common_divisor(period, below = largest);
    }
}

static bool is_near(interval range) { return range.low > -FAR && range.high < FAR; }
static byte_range bytes_of(interval range, wide shift, int64_t size) {
    return (byte_range){(int64_t)(range.low + shift), (int64_t)(range.high + shift + size)};
}

static bool fit_slope(survey *s, const access *a, const atom *unit_id, band *out) {
    algebra *g = &s->algebra;
    const guard *guards = guards_of(a->path);
    wide slope = slope_of(a->offset, unit_id, 0), period = period_of(a->offset, unit_id, slope);
    if (!slope || saturating_product(magnitude(slope), unit_id->range.high) >= FAR) return false;
    form inner = {.constant = a->offset->constant}, outer = {0}, near;
    for (uint32_t i = 0; i < a->offset->count; i++) {
        term t = a->offset->terms[i];
        if (period && t.factor % period == 0 && !moves(&t, unit_id))
            outer.terms[outer.count++] = t;
        else
            inner.terms[inner.count++] = t;
    }
    if (!combine(&near, 1, &inner, -slope, atom_form(g, unit_id))) return false;
    interval planes = bounds(g, guards, &outer), nearby = bounds(g, guards, &near);
    interval plane = outer.count ? bounds(g, guards, &inner) : (interval){out->hull.start, out->hull.end - a->size};
    if (!is_near(nearby) || !is_near(plane) || nearby.low > nearby.high || plane.low > plane.high) return false;
    if (period) { /* planes outside the hull are of no interest, however many there are */
        planes.low = MAX(planes.low, floor_quotient(out->hull.start - plane.high - a->size, period) * period);
        planes.high = MIN(planes.high, floor_quotient(out->hull.end - plane.low, period) * period);
        planes.low = -floor_quotient(-planes.low, period) * period;
        if (!is_near(planes) || planes.low > planes.high) return false;
        out->planes = (int64_t)((planes.high - planes.low) / period + 1);
        out->period = out->planes > 1 ? (int64_t)period : 0;
    }
    out->slope = (int64_t)slope;
    out->near = bytes_of(nearby, planes.low, a->size);
    if (period) out->plane = bytes_of(plane, planes.low, a->size);
    return true;
}

static bool band_of(survey *s, const access *a, uint32_t dimension, byte_range hull, band *out) {
    const atom *unit_id = s->unit_id[dimension];
    interval units = bounds(&s->algebra, guards_of(a->path), atom_form(&s->algebra, unit_id));
    if (units.low > units.high || hull.start >= hull.end) return false;
    band still = {.planes = 1, .near = hull, .plane = hull, .hull = hull, .units = bytes_of(units, 0, 1), .at = a->at};
    *out = still;
    if (!fit_slope(s, a, unit_id, out)) *out = still;
    return true;
}

static byte_range around(byte_range a, byte_range b) { return (byte_range){MIN(a.start, b.start), MAX(a.end, b.end)}; }
static int64_t gap_between(byte_range a, byte_range b) { return MAX(a.start, b.start) - MIN(a.end, b.end); }

static void merge(band *into, const band *b) {
    into->near = around(into->near, b->near);
    into->plane = around(into->plane, b->plane);
    into->hull = around(into->hull, b->hull);
    into->units = around(into->units, b->units);
    into->planes = MAX(into->planes, b->planes);
}

/* Writes merge only while they stay within one unit's stride, or the merged band would overlap itself. */
static bool should_merge(const band *a, const band *b, bool is_write) {
    if (a->slope != b->slope || a->period != b->period) return false;
    byte_range near = around(a->near, b->near);
    if (a->slope && near.end - near.start <= magnitude(a->slope))
        return gap_between(a->hull, b->hull) <= magnitude(a->slope);
    if (is_write)
        return !a->slope && !memcmp(&a->units, &b->units, sizeof a->units) && gap_between(a->near, b->near) <= 0;
    return gap_between(a->near, b->near) <= 256 && gap_between(a->hull, b->hull) <= 256;
}

/* Bands at even distances, such as the planes of an unrolled loop, become one band with a period. */
static bool stack(band *into, const band *b) {
    int64_t distance = b->near.start - into->near.start, period = into->period ? into->period : distance;
    if (into->slope != b->slope || !b->slope || b->period || period <= 0 || distance != period * into->planes)
        return false;
    if (b->near.end - into->near.end != distance || b->plane.start - into->plane.start != distance ||
        b->plane.end - into->plane.end != distance)
        return false;
    if (period < into->plane.end - into->plane.start) return false;
    into->period = period;
    into->planes++;
    into->hull = around(into->hull, b->hull);
    into->units = around(into->units, b->units);
    return true;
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
    for (size_t i = 0; i < bands->count; i++)
        if (stack(&bands->items[i], &b)) return;
    if (bands->count == MOST_BANDS)
        squeeze_in(bands, b);
    else
        ARENA_PUSH(a, *bands, b);
}

/* A choice whose arms move differently, as at a periodic or mirrored edge. A clamp has one arm that stays put, and one
 * band follows it well. */
static const term *forking_term(const form *f, const atom *unit_id) {
    for (uint32_t i = f->count; i-- > 0;) {
        const term *t = &f->terms[i];
        if (t->atom->kind != ATOM_CHOICE) continue;
        wide yes = slope_of(t->atom->yes, unit_id, 0), no = slope_of(t->atom->no, unit_id, 0);
        if (yes != no && (!t->atom->extreme || (yes && no))) return t;
    }
    return NULL;
}

static bool add_arms(survey *s, const access *a, uint32_t dimension, byte_range hull, region_footprint *r, int forks) {
    algebra *g = &s->algebra;
    const term *fork = forks ? forking_term(a->offset, s->unit_id[dimension]) : NULL;
    bool happens = false;
    band b;
    for (int side = 0; fork && side < 2; side++) {
        path taken = {.guards = guards_of(a->path)};
        if (!assume(g, &taken.guards, side ? fork->atom->test : fork->atom->test->opposite)) continue;
        access arm = *a;
        arm.path = &taken;
        arm.offset = linear(g, 1, linear(g, 1, a->offset, -fork->factor, atom_form(g, fork->atom), 0), fork->factor,
                            side ? fork->atom->yes : fork->atom->no, 0);
        interval at = bounds(g, taken.guards, arm.offset);
        byte_range own = {(int64_t)CLAMP(at.low, hull.start, hull.end),
                          (int64_t)CLAMP(at.high + a->size, hull.start, hull.end)};
        happens |= add_arms(s, &arm, dimension, own, r, forks - 1);
    }
    if (fork || !band_of(s, a, dimension, hull, &b)) return happens;
    if (a->kind != ACCESS_WRITE) add_band(g->arena, &r->reads, b, false);
    if (a->kind != ACCESS_READ) add_band(g->arena, &r->writes, b, true);
    return true;
}

bool add_access(survey *s, const access *a, uint32_t dimension, byte_range hull, region_footprint *r) {
    return add_arms(s, a, dimension, hull, r, MOST_FORKS);
}
