/* Runs a loop: unrolled, or once with a counter. */
#include "lang/footprint/loop.h"

enum { SHORT_LOOP = 16, LONGER_LOOP = 256, MOST_ROUNDS_UNROLLED = 64, MOST_COPIES = 256 };

/* Where data steers what a loop carries, each round piles choices on the last one's, until the solver runs out of steps
 * on them. A round that costs this much more than the first shows that. */
enum { TANGLED_FACTOR = 8, TANGLED_STEPS = 1000 };

/* After a loop whose length is fixed, what it carried is known exactly. */
static void settle(machine *m, const loop *l, const atom *counter) {
    interval rounds = bounds_here(m, atom_form(m->algebra, counter));
    for (size_t i = 0; rounds.low == rounds.high && i < l->carried.count; i++) {
        value v = get_carried(m, &l->carried.items[i]);
        form rest;
        copy_form(&rest, v.form);
        remove_term(&rest, counter);
        v.form = linear(m->algebra, 1, &rest, factor_of(v.form, counter), constant_form(m->algebra, rounds.low), 0);
        set_carried(m, &l->carried.items[i], v);
    }
}

static state run_with_counter(machine *m, const loop *l) {
    scope inner = {m->scope, l->op, m->scope->depth + 1, {0}};
    loop_round *r = ARENA_NEW(m->arena, loop_round, 1);
    *r = (loop_round){.outer = m->round,
                      .counter = new_atom(m->algebra, ATOM_COUNTER, (interval){0, l->limit}),
                      .entry = m->now.path};
    if (l->repeats) enter_round(m, l, atom_form(m->algebra, r->counter));
    m->scope = &inner;
    m->round = r;
    run_ops(m, l->op->body);
    r->repeats = m->now.cells;
    r->again = m->now.path;
    m->round = r->outer;
    m->scope = inner.outer;
    m->now = inner.left;
    if (m->now.cells && l->repeats) settle(m, l, r->counter);
    return m->now;
}

/* Such as a stride that halves. It may yet end the loop, after a known number of rounds. */
static bool knows_irregular_value(machine *m, const loop *l) {
    for (const carried *c = l->carried.items; c < l->carried.items + l->carried.count; c++)
        if (c->start.form && !is_linear(c) && !get_carried(m, c).form->count) return true;
    return false;
}

static bool is_flag(const form *f) { return f && f->count && as_condition(f); }

static bool is_short(const machine *m, const loop *l) {
    return l->limit <= (m->survey->is_informed && m->unrolled == 1 ? LONGER_LOOP : SHORT_LOOP);
}

/* What has no value at the start is mostly scratch, such as an inner loop's variable. A flag is not. */
static bool worth_unrolling(machine *m, const loop *l) {
    bool irregular = false;
    for (const carried *c = l->carried.items; c < l->carried.items + l->carried.count; c++)
        irregular |=
            is_real(c->type) ? m->survey->is_informed : (c->start.form || is_flag(c->after.form)) && !is_linear(c);
    if (!irregular || !l->repeats || m->unrolled * SHORT_LOOP > MOST_COPIES) return false;
    m->survey->has_longer_loop |= l->limit > SHORT_LOOP && l->limit <= LONGER_LOOP;
    return is_short(m, l) || (l->limit == NO_LIMIT && knows_irregular_value(m, l));
}

/* Runs rounds one by one: all of a short loop's, else those whose tests are decided. Returns the join of what left. */
static state unroll(machine *m, const loop *l) {
    scope inner = {m->scope, l->op, m->scope->depth + 1, {0}};
    bool is_whole = is_short(m, l);
    uint32_t outer_copies = m->unrolled;
    m->unrolled *= is_whole ? (uint32_t)l->limit + 1 : SHORT_LOOP;
    m->scope = &inner;
    int64_t most_cost = 0;
    for (wide done = 0;
         m->now.cells && (is_whole ? done <= l->limit : done < MOST_ROUNDS_UNROLLED && !inner.left.cells); done++) {
        int64_t before = m->algebra->effort;
        run_ops(m, l->op->body);
        int64_t cost = before - m->algebra->effort;
        if (!done) most_cost = TANGLED_FACTOR * cost + TANGLED_STEPS;
        if (!is_whole && cost > most_cost && m->now.cells && !knows_irregular_value(m, l)) break;
    }
    if (is_whole) m->now = (state){0};
    m->scope = inner.outer;
    m->unrolled = outer_copies;
    return inner.left;
}

/* Every item that enters comes out, so the way out is a fact. It is kept only while it says something of a value. */
static void rejoin_path(machine *m, const loop *l, const path *before) {
    const guard *known = guards_of(m->now.path);
    bool informs = false;
    for (const carried *c = l->carried.items; c < l->carried.items + l->carried.count; c++) {
        const form *f = get_carried(m, c).form;
        informs |= (c->moved && f->count) || is_flag(f);
    }
    m->now.path = before;
    if (informs)
        m->now.path = arena_copy(m->arena, &(path){before, truth(true), true, before ? before->length + 1 : 1, known},
                                 sizeof(path));
}

void run_loop(machine *m, const ir_op *op) {
    const path *before = m->now.path;
    uint32_t outer_left = m->farthest_left, depth = m->scope->depth + 1;
    m->farthest_left = UINT32_MAX;
    loop l = {.op = op};
    state left = {0};
    study_loop(m, &l);
    if (worth_unrolling(m, &l)) {
        left = unroll(m, &l);
        if (m->now.cells) study_loop(m, &l);
    }
    if (m->now.cells) find_ranges(m, &l);
    m->now = join_states(m, left, m->now.cells ? run_with_counter(m, &l) : m->now);
    if (m->now.cells && m->farthest_left >= depth) rejoin_path(m, &l, before);
    m->farthest_left = m->farthest_left >= depth ? outer_left : MIN(m->farthest_left, outer_left);
}
