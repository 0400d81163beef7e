/* What holds at the start of any round of a loop. */
#include "lang/footprint/loop.h"

static void add_fact(machine *m, const form *f) { extend_path(m, &m->now.path, at_least_zero(m->algebra, f), true); }

static const atom *probe_of(const carried *c) { return c->probe.form->terms[0].atom; }

static bool sums_steps(const carried *c) { return c->moved && !c->most_rise; }

/* The sum of its steps so far, or NULL if those have no useful bound. It is a multiple of what divides them all. */
static const form *distance_moved(machine *m, const loop *l, const carried *c, const form *counter) {
    algebra *g = m->algebra;
    wide unit = c->step->constant;
    for (uint32_t i = 0; i < c->step->count; i++) unit = common_divisor(unit, c->step->terms[i].factor);
    interval all = range_of(c->probe.form), step = bounds(g, guards_of(l->again), c->step);
    if (c->most_rise) step = (interval){0, c->most_rise}, unit = 1;
    step = (interval){-floor_quotient(-step.low, unit), floor_quotient(step.high, unit)};
    interval drift = {saturating_product(MIN(step.low, 0), l->limit), saturating_product(MAX(step.high, 0), l->limit)};
    if (saturating_product(drift.high - drift.low, unit) >= (all.high - all.low) / 2) return NULL;
    const form *moved = unknown_from(g, drift, l->origin);
    if (moved->count) ((atom *)moved->terms[0].atom)->sums_steps = true;
    add_fact(m, linear(g, step.high, counter, -1, moved, 0));
    add_fact(m, linear(g, -step.low, counter, 1, moved, 0));
    return linear(g, unit, moved, 0, NULL, 0);
}

/* With no limit on the rounds, a value that only rises or only falls still stays on one side of its start. */
static const form *distance_one_way(machine *m, const loop *l, const carried *c) {
    algebra *g = m->algebra;
    const guard *guards = guards_of(l->again);
    interval all = range_of(c->probe.form), step = bounds(g, guards, c->step), start = bounds_here(m, c->start.form);
    interval next = bounds(g, guards, linear(g, 1, c->probe.form, 1, c->step, 0));
    interval seen = {MIN(start.low, next.low), MAX(start.high, next.high)};
    if ((step.low < 0 && step.high > 0) || seen.low < all.low || seen.high > all.high) return NULL;
    int sign = step.low < 0 ? -1 : 1;
    wide end = sign > 0 ? seen.high : seen.low;
    const form *far = unknown_from(g, (interval){0, sign > 0 ? end - start.low : start.high - end}, l->origin);
    add_fact(m, linear(g, -sign, c->start.form, -1, far, sign * end));
    return linear(g, sign, far, 0, NULL, 0);
}

/* Values that step under one guard, or under its two sides as in a merge, move together. */
static const form *distance_in_step(machine *m, const carried *c, const carried *lead, const form *counter) {
    if (!sums_steps(lead) || !lead->step->count || c->step->count != lead->step->count) return NULL;
    wide ratio = c->step->terms[0].factor / lead->step->terms[0].factor;
    form rest, moved;
    if (!combine(&rest, 1, c->step, -ratio, lead->step) || rest.count) return NULL;
    return combine(&moved, ratio, lead->moved, rest.constant, counter) ? keep_form(m->algebra, &moved) : NULL;
}

static const form *distance_of(machine *m, const loop *l, const carried *c, const form *counter) {
    if (is_linear(c)) return linear(m->algebra, c->step->constant, counter, 0, NULL, 0);
    if (c->base || !only_adds(c)) return NULL;
    if (c->most_rise) return distance_moved(m, l, c, counter);
    const form *moved = NULL;
    for (const carried *lead = l->carried.items; lead < c && !moved; lead++)
        moved = distance_in_step(m, c, lead, counter);
    if (!moved) moved = distance_moved(m, l, c, counter);
    return moved ? moved : distance_one_way(m, l, c);
}

/* Of a value that is set: near its base if that was proved, else anything that a round can leave. */
static const form *irregular_value(machine *m, const loop *l, const carried *c) {
    algebra *g = m->algebra;
    if (c->base) return linear(g, 1, c->base, 1, unknown_from(g, c->around, l->origin), 0);
    interval all = range_of(c->probe.form), after = bounds(g, guards_of(l->again), c->after.form);
    interval start = c->start.form ? bounds_here(m, c->start.form) : after;
    interval seen = {MIN(start.low, after.low), MAX(start.high, after.high)};
    return unknown_from(g, seen.low >= all.low && seen.high <= all.high ? seen : all, l->origin);
}

/* The value whose placeholder this is, if its form is its true value in every round. */
static const carried *stepping_value(machine *m, const loop *l, const atom *placeholder) {
    for (const carried *c = l->carried.items; c < l->carried.items + l->carried.count; c++) {
        if (probe_of(c) != placeholder || !sums_steps(c)) continue;
        interval now = bounds_here(m, get_carried(m, c).form);
        return now.low >= placeholder->range.low && now.high <= placeholder->range.high ? c : NULL;
    }
    return NULL;
}

/* A test that let the last round go on can since have failed by one step at most. If it is no further off at the start,
 * that holds in every round, and so tells where the loop ends. */
static void carry_test(machine *m, const loop *l, const form *test) {
    algebra *g = m->algebra;
    form start = {.constant = test->constant}, now = start, step = {0};
    if (test->count < 2 || youngest(test)->atom->age < l->oldest_inner_atom) return; /* `last` covers a lone value */
    for (const term *t = test->terms; t < test->terms + test->count; t++) {
        const form own = {.count = 1, .terms = {{t->atom, 1}}};
        const carried *c = t->atom->age < l->oldest_inner_atom ? NULL : stepping_value(m, l, t->atom);
        if (!c && t->atom->age >= l->oldest_inner_atom) return;
        if (!combine(&start, 1, &start, t->factor, c ? c->start.form : &own) ||
            !combine(&now, 1, &now, t->factor, c ? get_carried(m, c).form : &own) ||
            (c && !combine(&step, 1, &step, t->factor, c->step)))
            return;
    }
    wide fall = -bounds(g, guards_of(l->again), &step).low;
    if (fall > 0 && fall < INT64_MAX && bounds_here(m, &start).low + fall >= 0)
        add_fact(m, linear(g, 1, &now, 0, NULL, fall));
}

/* Where at least one of two values steps in each round, their sum or their difference limits the rounds. */
static void tie_steps(machine *m, const loop *l, const carried *a, const carried *b, const form *counter) {
    algebra *g = m->algebra;
    for (int sign = -1; sign <= 1; sign += 2) {
        interval step = bounds(g, guards_of(l->again), linear(g, 1, a->step, sign, b->step, 0));
        const form *moved = linear(g, 1, a->moved, sign, b->moved, 0);
        if (step.low > step.high || is_vast(step)) continue;
        if (step.low > 0) add_fact(m, linear(g, 1, moved, -step.low, counter, 0));
        if (step.high < 0) add_fact(m, linear(g, -1, moved, step.high, counter, 0));
    }
}

void enter_round(machine *m, const loop *l, const form *counter) {
    algebra *g = m->algebra;
    const carried *uneven = NULL; /* the latest that steps so */
    if (l->rounds) add_fact(m, linear(g, 1, l->rounds, -1, counter, 0));
    for (carried *c = l->carried.items; c < l->carried.items + l->carried.count; c++) {
        c->moved = distance_of(m, l, c, counter);
        if (sums_steps(c) && !is_linear(c)) {
            if (uneven) tie_steps(m, l, uneven, c, counter);
            uneven = c;
        }
        const form *now = c->moved ? linear(g, 1, c->start.form, 1, c->moved, 0) : irregular_value(m, l, c);
        set_carried(m, c, (value){now, c->probe.targets});
        int sign = c->never_wraps ? (c->step->constant > 0 ? 1 : -1) : 0;
        if (sign) add_fact(m, linear(g, -sign, now, 0, NULL, sign * c->last));
    }
    for (const guard *test = guards_of(l->again); test && (uneven || !m->probe_depth); test = test->next)
        carry_test(m, l, test->form);
}
