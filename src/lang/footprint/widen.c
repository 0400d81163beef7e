/* Every guess here is sound, because each box is proved. A proof that fails only on an access that is affine in a
 * scalar finds that scalar's limit by itself. The guesses are for the rest: overflows, masks and loop bounds. */
#include "lang/footprint/widen.h"

/* Bisecting this many takes at most seven analyses. Most kernels give about fifteen. */
enum { MOST_MARKS = 127 };

/* Where the scalars' ends might lie, ascending. For lower ends all numbers are negated, so that further is greater. */
typedef struct ladder {
    int sign;
    wide nearest, farthest; /* marks beyond these change no end */
    size_t count;
    wide marks[MOST_MARKS];
} ladder;

typedef enum outcome { NOT_PROVED, PROVED, PROVED_TO_ITS_LIMIT } outcome;

static wide end_of(interval side, int sign) { return sign > 0 ? side.high : -side.low; }

static bool moves(const range_search *s, size_t i, int sign) {
    return end_of(s->needed.sides[i], sign) > end_of(s->origin.sides[i], sign);
}

static wide type_end(const range_search *s, size_t i, int sign) {
    return end_of(range_of_type(type_of_values(&s->scalars->items[i])), sign);
}

static void move_end(const range_search *s, box *b, size_t i, int sign, wide mark) {
    wide end = CLAMP(mark, end_of(s->needed.sides[i], sign), type_end(s, i, sign));
    *(sign > 0 ? &b->sides[i].high : &b->sides[i].low) = sign * end;
}

static footprints *prove(range_search *s, const box *needed, box *allowed) {
    const analysis_request *r = s->request;
    s->tries++;
    return find_ranged_footprints(r->unit, r->kernel, r->shape, r->args, r->region_count,
                                  &(range_proof){s->scalars, needed, allowed, s->most_steps});
}

/* The caller tries only boxes that hold all that is proved so far. */
static outcome attempt(range_search *s, const box *wanted) {
    box allowed = *wanted;
    footprints *f = prove(s, &s->needed, &allowed);
    if (!f) return NOT_PROVED;
    footprints_release(s->found);
    s->found = f;
    s->range = allowed;
    return memcmp(&allowed, wanted, s->scalars->count * sizeof(interval)) ? PROVED_TO_ITS_LIMIT : PROVED;
}

static void add_mark(ladder *l, wide mark) {
    size_t at = 0;
    while (at < l->count && l->marks[at] < mark) at++;
    if (mark < l->nearest || mark >= l->farthest || l->count == MOST_MARKS) return;
    if (at < l->count && l->marks[at] == mark) return;
    memmove(l->marks + at + 1, l->marks + at, (l->count++ - at) * sizeof mark);
    l->marks[at] = mark;
}

/* An index ends below a size, and a count or a stride at it. */
static void add_size(ladder *l, wide size) {
    add_mark(l, size - 1);
    add_mark(l, size);
}

static void add_sizes(const range_search *s, ladder *l) {
    const analysis_request *r = s->request;
    for (uint64_t d = 0; d < r->shape->dimensions; d++) add_size(l, r->shape->global[d]);
    for (size_t i = 0; i < s->scalars->count; i++)
        if (s->needed.sides[i].low == s->needed.sides[i].high) add_size(l, s->needed.sides[i].low);
    for (uint32_t i = 0; i < r->kernel->info.param_count; i++) {
        if (r->args[i].region < 0) continue;
        uint64_t length = (uint64_t)r->args[i].bytes / MAX(r->kernel->info.params[i]->element_size, 1);
        add_size(l, length);
        add_size(l, length / r->shape->global[0]);
    }
}

/* The lowest rung is the needed box itself. Multiples of the way so far make a range grow geometrically. */
static void make_ladder(const range_search *s, ladder *l) {
    wide way = 0;
    for (size_t i = 0; i < s->scalars->count; i++) {
        interval needed = s->needed.sides[i];
        if (!moves(s, i, l->sign)) continue;
        if (end_of(needed, l->sign) < l->nearest) way = needed.high - needed.low;
        l->nearest = MIN(l->nearest, end_of(needed, l->sign));
        l->farthest = MAX(l->farthest, type_end(s, i, l->sign) + 1);
    }
    if (!s->found) add_mark(l, l->nearest);
    l->nearest++;
    if (l->sign > 0)
        add_sizes(s, l);
    else
        add_size(l, 0); /* a falling index ends at 0, and a stride at 1 */
    add_mark(l, l->nearest + way);
    add_mark(l, l->nearest + 256 * way);
}

static void climb(range_search *s, int sign) {
    ladder l = {sign, UNBOUNDED, -UNBOUNDED, .count = 0};
    make_ladder(s, &l);
    for (size_t low = 0, high = l.count; low < high;) {
        size_t middle = (low + high) / 2;
        box wanted = s->found ? s->range : s->needed;
        for (size_t i = 0; i < s->scalars->count; i++)
            if (moves(s, i, sign)) move_end(s, &wanted, i, sign, l.marks[middle]);
        outcome result = attempt(s, &wanted);
        if (result == PROVED_TO_ITS_LIMIT) return;
        if (result == PROVED)
            low = middle + 1;
        else
            high = middle;
    }
}

/* A seed or a count may be anything, which takes one analysis to show. */
void widen_range(range_search *s) {
    box all = s->needed;
    for (size_t i = 0; i < s->scalars->count; i++)
        if (moves(s, i, 1) || moves(s, i, -1)) all.sides[i] = range_of_type(type_of_values(&s->scalars->items[i]));
    if (attempt(s, &all)) return;
    climb(s, 1);
    if (s->found || s->tries == 1) climb(s, -1); /* else even the needed box has failed */
}

footprints *analyse_far_end(range_search *s) {
    box end = s->needed;
    for (size_t i = 0; i < s->scalars->count; i++)
        end.sides[i].low = end.sides[i].high = moves(s, i, -1)  ? s->range.sides[i].low
                                               : moves(s, i, 1) ? s->range.sides[i].high
                                                                : s->needed.sides[i].high;
    box allowed = end;
    return prove(s, &end, &allowed);
}
