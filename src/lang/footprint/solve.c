/* Fourier-Motzkin elimination on demand. To bound a form, its youngest atom is replaced by each thing that bounds that
 * atom in turn: its range, its definition, and the guards in which it is youngest. The least result wins. */
#include "lang/footprint/solve.h"

enum { STEPS_FOR_A_QUERY = 1500, DEEPEST = 48, MOST_GUARDS_PASSED = 64, DEEPEST_TESTED = 2 };

typedef struct solver {
    algebra *algebra;
    int steps, depth;
} solver;

static wide maximum(solver *s, const guard *guards, const form *f);
static bool add_condition(solver *s, const guard **guards, const condition *c);

static uint32_t age_of(const form *f) { return youngest(f)->atom->age; }

/* Replaces a quotient by what bounds it from the side that makes the form greater. The result is `*scale` times as
 * large. */
static bool expand_quotient(form *out, const form *f, wide *scale) {
    term top = *youngest(f);
    wide shared = common_divisor(top.factor, top.atom->divisor);
    form rest, dividend;
    copy_form(&rest, f);
    rest.count--;
    copy_form(&dividend, top.atom->yes);
    if (top.factor < 0) dividend.constant -= top.atom->divisor - 1;
    *scale = top.atom->divisor / shared;
    return combine(out, *scale, &rest, top.factor / shared, &dividend);
}

static bool substitute_youngest(form *out, const form *f, const form *value) {
    form rest;
    copy_form(&rest, f);
    rest.count--;
    return combine(out, 1, &rest, youngest(f)->factor, value);
}

static bool at_extreme(form *out, const form *f) {
    const term *top = youngest(f);
    return substitute_youngest(out, f,
                               &(form){.constant = top->factor > 0 ? top->atom->range.high : top->atom->range.low});
}

/* Returns false if the guard says nothing new. */
static bool insert(algebra *g, const guard **list, const form *f) {
    size_t passed = 0;
    const guard *place = *list;
    for (; place && age_of(place->form) > age_of(f); place = place->next)
        if (++passed > MOST_GUARDS_PASSED) return false;
    for (const guard *old = place; old && age_of(old->form) == age_of(f); old = old->next)
        if (same_terms(old->form, f) && old->form->constant <= f->constant) return false;
    guard *copies = ARENA_NEW(g->arena, guard, passed + 1);
    const guard *old = *list;
    for (size_t i = 0; i < passed; i++, old = old->next) copies[i] = (guard){old->form, &copies[i + 1]};
    if (place && same_terms(place->form, f)) place = place->next; /* weaker */
    copies[passed] = (guard){keep_form(g, f), place};
    *list = copies;
    return true;
}

static bool add_guard(solver *s, const guard **guards, const form *given);

/* A guard on a choice that only one arm can meet says which arm it is. */
static bool add_guard_on_arms(solver *s, const guard **guards, const form *f) {
    const atom *a = youngest(f)->atom;
    const guard *sides[] = {*guards, *guards};
    bool is_possible[2];
    s->depth++;
    for (int side = 0; side < 2; side++) {
        form replaced;
        is_possible[side] =
            add_condition(s, &sides[side], side ? a->test : a->test->opposite) &&
            (!substitute_youngest(&replaced, f, side ? a->yes : a->no) || add_guard(s, &sides[side], &replaced));
    }
    s->depth--;
    if (is_possible[0] != is_possible[1]) *guards = sides[is_possible[1]];
    return is_possible[0] || is_possible[1];
}

static bool ties_guards(const atom *a) { return a->kind == ATOM_COUNTER || a->sums_steps; }

/* Adds what is left when `f` and each guard on the other side of its youngest atom cancel that atom. */
static bool add_sums(solver *s, const guard **guards, const form *f) {
    const term *top = youngest(f);
    bool is_possible = true;
    s->depth++;
    for (const guard *old = *guards; old && age_of(old->form) >= age_of(f) && is_possible; old = old->next) {
        const term *other = youngest(old->form);
        form sum;
        if (other->atom == top->atom && (other->factor > 0) != (top->factor > 0) && s->steps-- > 0 &&
            combine(&sum, magnitude(other->factor), f, magnitude(top->factor), old->form))
            is_possible = add_guard(s, guards, &sum);
    }
    s->depth--;
    return is_possible;
}

/* Also adds what the guard implies about its older atoms, since only a guard's youngest atom looks it up. */
static bool add_guard(solver *s, const guard **guards, const form *given) {
    if (maximum(s, *guards, given) < 0) return false;
    form f, arms[2];
    wide scale;
    if (s->steps > 0 && s->depth < DEEPEST && as_minimum(given, arms)) {
        s->steps--;
        s->depth++;
        bool is_possible = add_guard(s, guards, &arms[0]) && add_guard(s, guards, &arms[1]);
        s->depth--;
        if (!is_possible) return false;
    }
    copy_form(&f, given);
    for (int round = 0; round < MOST_TERMS && f.count && range_of(&f).low < 0; round++) {
        tighten(&f);
        if (!insert(s->algebra, guards, &f)) break;
        bool can_split = youngest(&f)->atom->kind == ATOM_CHOICE && s->steps > 0 && s->depth < DEEPEST;
        if (can_split && !add_guard_on_arms(s, guards, &f)) return false;
        if (ties_guards(youngest(&f)->atom) && s->depth < DEEPEST && !add_sums(s, guards, &f)) return false;
        if (youngest(&f)->atom->kind == ATOM_QUOTIENT ? !expand_quotient(&f, &f, &scale) : !at_extreme(&f, &f)) break;
    }
    return true;
}

static bool add_condition(solver *s, const guard **guards, const condition *c) {
    if (c->kind == C_AT_LEAST_ZERO) return add_guard(s, guards, c->form);
    if (c->kind == C_AND) return add_condition(s, guards, c->left) && add_condition(s, guards, c->right);
    if (c->kind != C_OR) return c->kind == C_TRUE;
    const guard *left = *guards, *right = *guards;
    bool may_be_left = add_condition(s, &left, c->left), may_be_right = add_condition(s, &right, c->right);
    if (may_be_left != may_be_right) *guards = may_be_left ? left : right;
    return may_be_left || may_be_right;
}

/* `own` starts at the guards on the choice itself, which hold for whichever arm it takes. */
static wide maximum_of_arm(solver *s, const guard *own, const form *f, const condition *test, const form *arm) {
    const guard *older = own;
    while (older && age_of(older->form) == age_of(f)) older = older->next;
    if (!add_condition(s, &older, test)) return -UNBOUNDED;
    form replaced;
    for (; own && age_of(own->form) == age_of(f); own = own->next)
        if (substitute_youngest(&replaced, own->form, arm) && !add_guard(s, &older, &replaced)) return -UNBOUNDED;
    return substitute_youngest(&replaced, f, arm) ? maximum(s, older, &replaced) : UNBOUNDED;
}

/* The greater of two arms needs no test: the maximum is that of either. The lesser is at most either, which is nearly
 * as good where one is a constant, and spares the many cases of a test on nested definitions. */
static wide maximum_of_choice(solver *s, const guard *guards, const form *f) {
    const atom *a = youngest(f)->atom;
    bool is_guarded = guards && age_of(guards->form) == a->age;
    int side = is_guarded ? 0 : youngest(f)->factor > 0 ? a->extreme : -a->extreme;
    if (side < 0 && (a->depth <= DEEPEST_TESTED || (a->yes->count && a->no->count))) side = 0;
    wide yes = maximum_of_arm(s, guards, f, side ? truth(true) : a->test, a->yes),
         no = maximum_of_arm(s, guards, f, side ? truth(true) : a->test->opposite, a->no);
    return side < 0 ? MIN(yes, no) : MAX(yes, no);
}

static wide scaled_maximum(solver *s, const guard *guards, const form *f, wide scale) {
    return floor_quotient(maximum(s, guards, f), scale);
}

/* A quotient's definition lets it take fractions, and its range knows no guards. Bounded by itself, it is whole. */
static bool at_guarded_extreme(solver *s, const guard *guards, form *out, const form *f) {
    const term *top = youngest(f);
    int64_t sign = top->factor > 0 ? 1 : -1;
    if (top->atom->kind != ATOM_QUOTIENT || !guards || f->count == 1) return at_extreme(out, f);
    wide most = maximum(s, guards, &(form){.count = 1, .terms = {{top->atom, sign}}});
    return magnitude(most) < UNBOUNDED / 4 ? substitute_youngest(out, f, &(form){.constant = sign * most})
                                           : at_extreme(out, f);
}

static wide eliminate(solver *s, const guard *guards, const form *f) {
    const term *top = youngest(f);
    const atom *a = top->atom;
    while (guards && age_of(guards->form) > a->age) guards = guards->next;
    form next;
    wide best = UNBOUNDED, scale, found;
    for (const guard *own = guards; own && age_of(own->form) == a->age; own = own->next) {
        wide factor = youngest(own->form)->factor, shared = common_divisor(factor, top->factor);
        scale = magnitude(factor) / shared;
        if ((factor > 0) == (top->factor > 0) || !combine(&next, scale, f, magnitude(top->factor) / shared, own->form))
            continue;
        found = scaled_maximum(s, guards, &next, scale);
        best = MIN(best, found);
    }
    if (a->kind == ATOM_QUOTIENT && expand_quotient(&next, f, &scale)) {
        found = scaled_maximum(s, guards, &next, scale);
        best = MIN(best, found);
    }
    if (a->kind == ATOM_CHOICE) {
        found = maximum_of_choice(s, guards, f);
        best = MIN(best, found);
    } else if (at_guarded_extreme(s, guards, &next, f)) {
        found = maximum(s, guards, &next);
        best = MIN(best, found);
    }
    return best;
}

static wide maximum(solver *s, const guard *guards, const form *f) {
    wide plain = range_of(f).high;
    if (!f->count || s->steps <= 0 || s->depth >= DEEPEST) return plain;
    s->steps--;
    s->algebra->effort--;
    /* Working on the terms alone, in lowest terms, rounds the answer down to a value that they can take. */
    form terms;
    copy_form(&terms, f);
    terms.constant = 0;
    tighten(&terms);
    s->depth++;
    wide found = eliminate(s, guards, &terms);
    s->depth--;
    if (found <= -UNBOUNDED) return found; /* the guards cannot hold; a bound that is merely very low stays above it */
    found = saturating_product(found, f->terms[0].factor / terms.terms[0].factor);
    return found >= UNBOUNDED ? plain : CLAMP(found + f->constant, 1 - UNBOUNDED, plain);
}

static solver start(algebra *g) { return (solver){g, g->effort > 0 ? STEPS_FOR_A_QUERY : 0, 0}; }

bool assume(algebra *g, const guard **guards, const condition *c) {
    solver s = start(g);
    return add_condition(&s, guards, c);
}

bool restate(algebra *g, const guard **guards) {
    solver s = start(g);
    form rest;
    for (const guard *old = *guards; old; old = old->next) {
        if (range_of(old->form).high < 0) return false;
        if (youngest(old->form)->atom->derivation && at_extreme(&rest, old->form) && !add_guard(&s, guards, &rest))
            return false;
    }
    return true;
}

/* The roots that are tied to these, by the form's terms or by guards. */
static uint64_t tied_roots(const guard *guards, const form *f, uint64_t roots) {
    for (uint64_t before = 0; roots != before;) {
        before = roots;
        for (uint32_t i = 0; i < f->count; i++)
            if (f->terms[i].atom->roots & roots) roots |= f->terms[i].atom->roots;
        size_t passed = 0;
        for (const guard *g = guards; g && passed++ < MOST_GUARDS_PASSED; g = g->next)
            if (roots_of(g->form) & roots) roots |= roots_of(g->form);
    }
    return roots;
}

/* Choices multiply each other's cases. Those that have nothing in common, as in a row and a column, need not. */
static bool take_apart(const guard *guards, const form *f, form parts[2]) {
    uint64_t first = 0, all = 0;
    for (uint32_t i = 0; i < f->count; i++) {
        const atom *a = f->terms[i].atom;
        if (a->yes && !first) first = a->roots;
        if (a->yes) all |= a->roots;
    }
    if (all == first || !(all & ~(first = tied_roots(guards, f, first)))) return false;
    parts[0].constant = f->constant;
    parts[1].constant = parts[0].count = parts[1].count = 0;
    for (uint32_t i = 0; i < f->count; i++) {
        form *part = &parts[!(f->terms[i].atom->roots & first)];
        part->terms[part->count++] = f->terms[i];
    }
    return true;
}

interval bounds(algebra *g, const guard *guards, const form *f) {
    solver up = start(g), down = start(g);
    form negated, parts[2];
    if (take_apart(guards, f, parts)) {
        interval a = bounds(g, guards, &parts[0]), b = bounds(g, guards, &parts[1]);
        if (a.low > a.high || b.low > b.high) return (interval){UNBOUNDED, -UNBOUNDED};
        if (!is_vast(a) && !is_vast(b)) return (interval){a.low + b.low, a.high + b.high};
    }
    if (!combine(&negated, -1, f, 0, NULL)) return range_of(f);
    return (interval){-maximum(&down, guards, &negated), maximum(&up, guards, f)};
}
