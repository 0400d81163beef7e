/* What a loop carries from round to round, how that changes, and how many rounds there can be. */

#include "lang/footprint/loop.h"

enum { WIDEST_GUARDED_STEP = 1 << 16 };

static const type *number_type(const carried *c) { return is_pointer(c->type) ? scalar_type(T_LONG) : c->type; }
static uint32_t cell_of(const machine *m, const ir_value *v) { return m->frame.relevance->cell[v->index]; }

/* A real is given no start, so it is unknown in any round but one that is unrolled. */
static void carry_cell(machine *m, loop *l, const ir_value *v) {
    const value *start = l->entry.cells[cell_of(m, v)];
    for (int lane = 0; lane < lanes_of(v->type); lane++) {
        carried c = {v, lane, .type = lane_type(v->type), .start = start ? start[lane] : (value){0}};
        if (is_real(c.type)) c.start = (value){0};
        ARENA_PUSH(m->arena, l->carried, c);
    }
}

static void find_assigned(machine *m, loop *l, const ir_op *op, bool *seen) {
    for (; op; op = op->next) {
        const ir_value *v = op->result;
        if (matters(m, v) && v->is_mutable && v->index < l->op->first_value && !seen[cell_of(m, v)]) {
            seen[cell_of(m, v)] = true;
            carry_cell(m, l, v);
        }
        find_assigned(m, l, op->body, seen);
        find_assigned(m, l, op->otherwise, seen);
    }
}

void set_carried(machine *m, const carried *c, value v) {
    if (c->slot) return set_slot(m, c->slot->variable, c->slot->offset, c->type, v);
    const value **cell = &m->now.cells[cell_of(m, c->cell)];
    value *lanes = ARENA_NEW(m->arena, value, lanes_of(c->cell->type));
    if (*cell) memcpy(lanes, *cell, (size_t)lanes_of(c->cell->type) * sizeof *lanes);
    lanes[c->lane] = v;
    *cell = lanes;
}

value get_carried(machine *m, const carried *c) {
    if (!c->slot) return m->now.cells[cell_of(m, c->cell)] ? m->now.cells[cell_of(m, c->cell)][c->lane] : c->probe;
    const slot *s = find_slot(m->now.slots, c->slot->variable, c->slot->offset);
    return s && same_type(s->type, c->type) ? s->value : unknown_value(m, c->type);
}

static bool carries(const loop *l, const slot *s) {
    for (size_t i = 0; i < l->carried.count; i++)
        if (l->carried.items[i].slot == s) return true;
    return false;
}

/* The probe assumed that other slots keep their values, and pointers their targets. Returns whether that was wrong. */
static bool widen(machine *m, loop *l) {
    bool widened = false;
    for (size_t i = 0; i < l->carried.count; i++) {
        carried *c = &l->carried.items[i];
        c->after = get_carried(m, c);
        if (!c->probe.targets) continue;
        const targets *all = join_targets(m, c->probe.targets, c->after.targets);
        widened |= all != c->probe.targets;
        c->probe.targets = all;
    }
    for (const slot *s = l->entry.slots; s && m->now.slots != l->entry.slots; s = s->next) {
        const slot *now = find_slot(m->now.slots, s->variable, s->offset);
        if ((now && same_type(now->type, s->type) && same_value(now->value, s->value)) || carries(l, s)) continue;
        ARENA_PUSH(m->arena, l->carried, (carried){.slot = s, .type = s->type, .start = s->value});
        widened = true;
    }
    return widened;
}

/* Runs one round and records nothing. */
static void rehearse(machine *m, const loop *l) {
    scope inner = {m->scope, l->op, m->scope->depth + 1, {0}};
    uint32_t outer_probe = m->probe_depth, outer_left = m->farthest_left;
    m->scope = &inner;
    m->probe_depth = inner.depth + 1; /* what leaves the loop is of no interest either */
    run_ops(m, l->op->body);
    m->scope = inner.outer;
    m->probe_depth = outer_probe;
    m->farthest_left = outer_left;
}

/* It has no origin of its own. The loop's takes in all that a carried value starts as, or becomes in a round. */
static const form *placeholder(machine *m, const type *t) {
    m->algebra->operands = 0;
    const form *f = unknown_value(m, t).form;
    m->algebra->operands = BY_ANYTHING;
    return f;
}

static void find_origin(loop *l) {
    for (const carried *c = l->carried.items; c < l->carried.items + l->carried.count; c++) {
        if (c->start.form) l->origin.maybe |= origin_of(c->start.form).maybe;
        if (c->after.form && !is_real(c->type)) l->origin.maybe |= origin_of(c->after.form).maybe;
    }
}

static void probe(machine *m, loop *l) {
    static const targets nothing;
    do {
        m->now = copy_state(m, l->entry);
        l->oldest_inner_atom = m->algebra->atom_count + 1;
        for (size_t i = 0; i < l->carried.count; i++) {
            carried *c = &l->carried.items[i];
            const targets *so_far = c->probe.targets   ? c->probe.targets
                                    : c->start.targets ? c->start.targets
                                                       : &nothing;
            c->probe = (value){placeholder(m, c->type), is_pointer(c->type) ? so_far : NULL};
            set_carried(m, c, c->probe);
        }
        rehearse(m, l);
    } while (m->now.cells && widen(m, l));
    l->repeats = m->now.cells;
    l->again = m->now.path;
    m->now = l->entry;
}

/* For a loop that goes round only while `distance` != 0: the rounds it takes to get there, if it surely does. */
static const form *rounds_to_zero(machine *m, const loop *l, const carried *c, const form *distance) {
    const atom *current = c->probe.form->terms[0].atom;
    int64_t factor = factor_of(distance, current);
    wide change = factor * c->step->constant;
    form rest, first;
    copy_form(&rest, distance);
    remove_term(&rest, current);
    if (!change || (rest.count && youngest(&rest)->atom->age >= l->oldest_inner_atom)) return NULL;
    const form *start = exact(m, c->start.form, number_type(c));
    if (!combine(&first, 1, &rest, factor, start) || first.constant % change) return NULL;
    first.constant /= -change;
    for (uint32_t i = 0; i < first.count; i++) {
        if (first.terms[i].factor % change) return NULL;
        first.terms[i].factor = (int64_t)(first.terms[i].factor / -change);
    }
    /* A value that wraps on the way never meets a bound beyond its type. */
    interval last = bounds_here(m, linear(m->algebra, 1, start, c->step->constant, &first, 0));
    if (last.low < current->range.low || last.high > current->range.high) return NULL;
    interval rounds = bounds_here(m, &first);
    if (rounds.high < 0 && magnitude(change) == 1 && !is_pointer(c->type) && !is_signed(c->type))
        first.constant += current->range.high + 1; /* it gets there the other way round */
    else if (rounds.low < 0)
        return NULL;
    return keep_form(m->algebra, &first);
}

/* x != y is (x - y - 1 >= 0) or (y - x - 1 >= 0), of which only one is left where y is an end of x's range. */
static const form *side_of_inequality(const condition *test) {
    form sum;
    if (test->kind == C_AT_LEAST_ZERO) return range_of(test->form).low == -1 ? test->form : NULL;
    if (test->kind != C_OR || test->left->kind != C_AT_LEAST_ZERO || test->right->kind != C_AT_LEAST_ZERO) return NULL;
    bool is_pair = combine(&sum, 1, test->left->form, 1, test->right->form) && !sum.count && sum.constant == -2;
    return is_pair ? test->left->form : NULL;
}

static const form *rounds_until_equal(machine *m, const loop *l, const carried *c) {
    for (const path *p = l->again; p != l->entry.path; p = p->before) {
        const condition *test = p->condition;
        const form *side = side_of_inequality(test);
        const form *rounds = side ? rounds_to_zero(m, l, c, linear(m->algebra, 1, side, 0, NULL, 1)) : NULL;
        if (rounds) return rounds;
    }
    return NULL;
}

/* If the guards that let the loop go round keep a stepping value inside its type, it never wraps, and it limits the
 * counter. */
static wide limit_from(machine *m, const loop *l, carried *c) {
    algebra *g = m->algebra;
    wide step = c->step->constant;
    if (!step) return NO_LIMIT;
    interval allowed = range_of(c->probe.form),
             next = bounds(g, guards_of(l->again), linear(g, 1, c->probe.form, 0, NULL, step));
    if (next.low > next.high) return 0;
    if (next.low < allowed.low || next.high > allowed.high) return NO_LIMIT;
    c->start.form = exact(m, c->start.form, number_type(c));
    interval start = bounds_here(m, c->start.form);
    if (start.low < allowed.low || start.high > allowed.high || start.low > start.high) return NO_LIMIT;
    c->last = step > 0 ? MAX(start.high, next.high) : MIN(start.low, next.low);
    c->never_wraps = true;
    return MAX(step > 0 ? next.high - start.low : start.high - next.low, 0) / magnitude(step);
}

const form *rehearse_with_counter(machine *m, const loop *l) {
    const form *counter = atom_form(m->algebra, new_atom(m->algebra, ATOM_COUNTER, (interval){0, l->limit}));
    m->now = copy_state(m, l->entry);
    enter_round(m, l, counter);
    rehearse(m, l);
    return counter;
}

/* For all the probe knows, k + 4 <= n overflows. So suppose a limit: if the loop cannot go round from that round, it is
 * one. */
static void try_limit(machine *m, loop *l, wide supposed) {
    l->limit = supposed;
    const form *counter = rehearse_with_counter(m, l);
    wide last = m->now.cells ? bounds_here(m, counter).high : -1;
    l->limit = last < supposed ? MAX(last + 1, 0) : NO_LIMIT;
    m->now = l->entry;
}

void study_loop(machine *m, loop *l) {
    *l = (loop){.op = l->op, .entry = m->now, .limit = NO_LIMIT};
    find_assigned(m, l, l->op->body, ARENA_NEW(m->arena, bool, m->frame.relevance->cell_count));
    probe(m, l);
    find_origin(l);
    if (!l->repeats) l->limit = 0;
    wide widest_step = 0;
    for (size_t i = 0; l->repeats && i < l->carried.count; i++) {
        carried *c = &l->carried.items[i];
        if (!c->start.form || c->type->kind == T_BOOL) continue;
        c->step = operate(m, OP_SUB, number_type(c), c->after.form, c->probe.form);
        interval steps = range_of(c->step);
        if (only_adds(c) && steps.high - steps.low <= WIDEST_GUARDED_STEP)
            widest_step = MAX(widest_step, steps.high - steps.low);
        if (!is_linear(c) || !c->step->constant) continue;
        widest_step = MAX(widest_step, magnitude(c->step->constant));
        wide limit = limit_from(m, l, c);
        if (limit == NO_LIMIT && !l->rounds && (l->rounds = rounds_until_equal(m, l, c)))
            limit = bounds_here(m, l->rounds).high;
        l->limit = CLAMP(limit, 0, l->limit);
    }
    /* The second try leaves room for a test that scales the value. */
    for (int bits = 30; bits >= 18 && widest_step && l->limit == NO_LIMIT; bits -= 12)
        try_limit(m, l, ((wide)1 << bits) / widest_step);
}
