/* From an access to a band: how its bytes move with the unit. */
#include <math.h>

#include "lang/footprint/survey.h"

/* Beyond this no array reaches, and sums of such numbers cannot overflow. */
#define FAR ((wide)1 << 58)

enum { MOST_FORKS = 2 };

/* A guess: whatever it is, the band is sound, because the rest of the offset is bounded against it. */
static double guess_slope(const form *f, const atom *unit_id, bool through_quotients, int depth) {
    double slope = 0;
    for (uint32_t i = 0; i < f->count && depth < 6; i++) {
        const atom *a = f->terms[i].atom;
        double own = a == unit_id;
        if (a->kind == ATOM_CHOICE && (own = guess_slope(a->yes, unit_id, through_quotients, depth + 1)) == 0)
            own = guess_slope(a->no, unit_id, through_quotients, depth + 1);
        if (a->kind == ATOM_QUOTIENT && through_quotients)
            own = guess_slope(a->yes, unit_id, true, depth + 1) / (double)a->divisor;
        slope += own * (double)f->terms[i].factor;
    }
    return fabs(slope) < (double)FAR ? slope : 0;
}

static wide slope_of(const form *f, const atom *unit_id) { return llround(guess_slope(f, unit_id, false, 0)); }

/* Ways to read an offset whose quotients move with the unit. */
typedef enum reading {
    QUOTIENTS_STAY,
    QUOTIENTS_MOVE,  /* as in a resize */
    REMAINDERS_STAY, /* so a unit that is part of one may pick a plane */
} reading;

static bool moves(const term *t, const atom *unit_id, reading how) {
    if (how == REMAINDERS_STAY && t->atom->kind != ATOM_CHOICE) return false;
    return guess_slope(&(form){.count = 1, .terms = {*t}}, unit_id, how != QUOTIENTS_STAY, 0) != 0;
}

/* The common divisor of the largest factors, as long as it stays above `least`; or 0. */
static wide common_jump(const form *f, wide least) {
    wide jump = 0;
    for (wide below = (wide)INT64_MAX + 1;;) {
        wide largest = 0;
        for (uint32_t i = 0; i < f->count; i++)
            if (magnitude(f->terms[i].factor) < below) largest = MAX(largest, magnitude(f->terms[i].factor));
        if (!largest || common_divisor(jump, largest) <= least) return jump;
        jump = common_divisor(jump, below = largest);
    }
}

static form multiples_of(const form *f, wide jump) {
    form multiples = {0};
    for (uint32_t i = 0; jump && i < f->count; i++)
        if (f->terms[i].factor % jump == 0) multiples.terms[multiples.count++] = f->terms[i];
    return multiples;
}

static bool is_near(interval range) { return range.low > -FAR && range.high < FAR; }
static byte_range bytes_of(interval range, wide shift, int64_t size) {
    return (byte_range){(int64_t)(range.low + shift), (int64_t)(range.high + shift + size)};
}

/* Terms that jump further than the slope, and do not follow the unit, pick a plane. */
static bool fit_slope(survey *s, const access *a, const atom *unit_id, reading how, band *out) {
    algebra *g = &s->algebra;
    const guard *guards = guards_of(a->path);
    wide slope = llround(guess_slope(a->offset, unit_id, how != QUOTIENTS_STAY, 0));
    if (!slope || saturating_product(magnitude(slope), unit_id->range.high) >= FAR) return false;
    form rest, still = {0}, inner, near;
    if (!combine(&rest, 1, a->offset, -slope, atom_form(g, unit_id))) return false;
    for (uint32_t i = 0; i < rest.count; i++)
        if (!moves(&rest.terms[i], unit_id, how)) still.terms[still.count++] = rest.terms[i];
    wide period = common_jump(&still, magnitude(slope));
    form outer = multiples_of(&still, period);
    if (!combine(&inner, 1, a->offset, -1, &outer) || !combine(&near, 1, &rest, -1, &outer)) return false;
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

static double bytes_for_a_unit(const band *b) {
    return (double)(MIN(b->near.end - b->near.start, b->plane.end - b->plane.start)) * (double)b->planes;
}

/* Large terms pick a row. What is left of the unit's own term moves along it, as on a diagonal. */
static columns find_columns(const access *a, const atom *unit_id) {
    form rest, within;
    copy_form(&rest, a->offset);
    remove_term(&rest, unit_id);
    wide step = factor_of(a->offset, unit_id), pitch = common_jump(&rest, (wide)2 * BYTES_FOR_A_ROW);
    if (!pitch) pitch = magnitude(step);
    if (pitch <= (wide)2 * BYTES_FOR_A_ROW || pitch >= FAR) return (columns){0};
    form rows = multiples_of(&rest, pitch);
    wide drift = step - floor_quotient(step + pitch / 2, pitch) * pitch;
    if (!combine(&within, 1, &rest, -1, &rows)) return (columns){0};
    interval at = range_of(&within);
    if (!is_near(at) || !is_sparse((int64_t)(at.high - at.low) + a->size, (int64_t)pitch) ||
        saturating_product(magnitude(drift), unit_id->range.high) >= FAR)
        return (columns){0};
    return (columns){(int64_t)pitch, (int64_t)drift, bytes_of(at, 0, a->size)};
}

static bool band_of(survey *s, const access *a, uint32_t dimension, byte_range hull, band *out) {
    const atom *unit_id = s->unit_id[dimension];
    interval units = bounds(&s->algebra, guards_of(a->path), atom_form(&s->algebra, unit_id));
    if (units.low > units.high || hull.start >= hull.end) return false;
    band still = still_band(hull, bytes_of(units, 0, 1), a->at), other;
    still.columns = find_columns(a, unit_id);
    *out = still;
    if (!fit_slope(s, a, unit_id, QUOTIENTS_STAY, out)) *out = still;
    bool has_quotients = guess_slope(a->offset, unit_id, true, 0) != guess_slope(a->offset, unit_id, false, 0);
    for (reading how = QUOTIENTS_MOVE; has_quotients && how <= REMAINDERS_STAY; how++) {
        other = still;
        if (fit_slope(s, a, unit_id, how, &other) && bytes_for_a_unit(&other) < bytes_for_a_unit(out) / 2) *out = other;
    }
    return true;
}

/* A choice whose arms move differently, as at a periodic or mirrored edge. A clamp has one arm that stays put, and one
 * band follows it well. */
static const term *forking_term(const form *f, const atom *unit_id) {
    for (uint32_t i = f->count; i-- > 0;) {
        const term *t = &f->terms[i];
        if (t->atom->kind != ATOM_CHOICE) continue;
        wide yes = slope_of(t->atom->yes, unit_id), no = slope_of(t->atom->no, unit_id);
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
