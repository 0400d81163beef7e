/* Ranges for values that a loop sets rather than steps: the best index so far, a place in a ring, a toggle. Each is
 * guessed and widened until one round keeps all of them, which proves them for every round. */
#include "lang/footprint/loop.h"

#include "lang/source_limits.h"

enum { MOST_GUESSES = 6, WIDEST_RANGE = 1 << 24, LEAST_STEPS_LEFT = MOST_ANALYSIS_STEPS / 4 * 3 };

static interval hull_of(interval a, interval b) { return (interval){MIN(a.low, b.low), MAX(a.high, b.high)}; }
static bool is_useful(interval r) { return r.low <= r.high && r.high - r.low < WIDEST_RANGE; }

static interval distance_from_base(machine *m, const carried *c, const guard *guards, const form *f) {
    return bounds(m->algebra, guards, linear(m->algebra, 1, f, -1, c->base, 0));
}

/* The part of a form that follows the work-item, so that a footprint can follow it too. Any answer is sound. */
static const form *part_in_ids(algebra *g, const form *f, int depth) {
    const form *part = constant_form(g, 0);
    for (const term *t = f->terms; t < f->terms + f->count; t++) {
        if (t->atom->kind == ATOM_ID) part = linear(g, 1, part, t->factor, atom_form(g, t->atom), 0);
        if (t->atom->kind == ATOM_CHOICE && depth < 4)
            part = linear(g, 1, part, t->factor, part_in_ids(g, t->atom->yes, depth + 1), 0);
    }
    return part;
}

static void guess_from_start(machine *m, carried *c) {
    c->base = part_in_ids(m->algebra, c->start.form, 0);
    c->around = distance_from_base(m, c, guards_of(m->now.path), c->start.form);
    if (!is_useful(c->around)) c->base = NULL;
}

/* An end that failed moves to what was seen; then to where any value starts; then to what the probe allows. */
static bool keeps_range(machine *m, const loop *l, carried *c, int attempt, interval all_starts) {
    interval seen = distance_from_base(m, c, guards_of(m->now.path), get_carried(m, c).form), next = seen;
    if (seen.low >= c->around.low && seen.high <= c->around.high) return true;
    if (attempt == 1) next = hull_of(seen, all_starts);
    if (attempt > 1) next = hull_of(seen, distance_from_base(m, c, guards_of(l->again), c->after.form));
    if (seen.low < c->around.low) c->around.low = next.low;
    if (seen.high > c->around.high) c->around.high = next.high;
    if (!is_useful(c->around)) c->base = NULL;
    return false;
}

static bool has_guesses(const loop *l) {
    for (size_t i = 0; i < l->carried.count; i++)
        if (l->carried.items[i].base) return true;
    return false;
}

/* A value that may fall by any amount, but that a guard keeps from passing its start, like a stack's top. Supposing so
 * proves it, if one round keeps it so. */
static void find_floor(machine *m, const loop *l, carried *c) {
    if (!only_adds(c) || is_linear(c) || l->limit == NO_LIMIT) return;
    interval step = bounds(m->algebra, guards_of(l->again), c->step);
    if (step.low > -WIDEST_RANGE || step.high <= 0 || step.high >= WIDEST_RANGE) return;
    c->most_rise = step.high;
    const form *counter = rehearse_with_counter(m, l);
    const form *risen = m->now.cells ? linear(m->algebra, 1, get_carried(m, c).form, -1, c->start.form, 0) : NULL;
    if (!risen || bounds_here(m, risen).low < 0 ||
        bounds_here(m, linear(m->algebra, 1, risen, -step.high, counter, 0)).high > step.high)
        c->most_rise = 0;
    m->now = l->entry;
}

void find_ranges(machine *m, loop *l) {
    /* Within a probe, the cost would multiply with each level of nesting. */
    if (m->probe_depth || !l->repeats || m->algebra->effort < LEAST_STEPS_LEFT) return;
    carried *const values = l->carried.items;
    interval all_starts = {UNBOUNDED, -UNBOUNDED};
    for (size_t i = 0; i < l->carried.count; i++) find_floor(m, l, &values[i]);
    for (size_t i = 0; i < l->carried.count; i++) {
        if (values[i].start.form && !only_adds(&values[i])) guess_from_start(m, &values[i]);
        if (values[i].base) all_starts = hull_of(all_starts, values[i].around);
    }
    for (int attempt = 0; attempt < MOST_GUESSES && has_guesses(l); attempt++) {
        bool is_proven = true;
        rehearse_with_counter(m, l);
        for (size_t i = 0; m->now.cells && i < l->carried.count; i++)
            if (values[i].base) is_proven &= keeps_range(m, l, &values[i], attempt, all_starts);
        m->now = l->entry;
        if (is_proven) return;
    }
    for (size_t i = 0; i < l->carried.count; i++) values[i].base = NULL;
}
