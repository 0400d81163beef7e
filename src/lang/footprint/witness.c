/* Looks for a work-item that certainly makes an access. The solver only proposes one; plain evaluation confirms it. */
#include "lang/footprint/survey.h"

enum { MOST_FREE_ATOMS = 24, MOST_EVALUATIONS = 10000 };

typedef struct assignment {
    const atom *atoms[MOST_FREE_ATOMS];
    wide values[MOST_FREE_ATOMS];
    size_t count;
    int evaluations;
    bool depends_on_data;
} assignment;

static bool never_grows(const form *f, const atom *counter, int depth) {
    form arms[2];
    if (!f->count || youngest(f)->atom->age <= counter->age) return factor_of(f, counter) <= 0;
    return depth < 4 && as_minimum(f, arms) && never_grows(&arms[0], counter, depth + 1) &&
           never_grows(&arms[1], counter, depth + 1);
}

bool shrinks_with(const condition *c, const atom *counter) {
    if (c->kind == C_AND) return shrinks_with(c->left, counter) && shrinks_with(c->right, counter);
    return c->kind == C_AT_LEAST_ZERO && never_grows(c->form, counter, 0);
}

/* True if a round whose path holds is also reached: the access comes after every test that lets its loops go round,
 * and a test that holds in one round held in all before it. */
static bool runs_every_round(const access *a) {
    for (const loop_round *r = a->round; r; r = r->outer) {
        const path *again = r->again, *p = a->path;
        while (again != r->entry && again && again->is_fact) again = again->before;
        while (p && p != again) p = p->before;
        if (!r->repeats || p != again) return false;
        for (; p != r->entry && p; p = p->before)
            if (!p->is_fact && !shrinks_with(p->condition, r->counter)) return false;
    }
    return true;
}

static bool holds(assignment *s, const condition *c);

static wide value_of(assignment *s, const form *f) {
    wide sum = f->constant;
    s->depends_on_data |= ++s->evaluations > MOST_EVALUATIONS;
    for (uint32_t i = 0; i < f->count && !s->depends_on_data; i++) {
        const atom *a = f->terms[i].atom;
        size_t at = 0;
        while (at < s->count && s->atoms[at] != a) at++;
        wide v = 0;
        if (at < s->count)
            v = s->values[at];
        else if (a->kind == ATOM_QUOTIENT)
            v = floor_quotient(value_of(s, a->yes), a->divisor);
        else if (a->kind == ATOM_CHOICE)
            v = value_of(s, holds(s, a->test) ? a->yes : a->no);
        else
            s->depends_on_data = true;
        sum += saturating_product(v, f->terms[i].factor);
    }
    return sum;
}

static bool holds(assignment *s, const condition *c) {
    if (c->kind == C_AND) return holds(s, c->left) && holds(s, c->right);
    if (c->kind == C_OR) return holds(s, c->left) || holds(s, c->right);
    return c->kind == C_AT_LEAST_ZERO ? value_of(s, c->form) >= 0 : c->kind == C_TRUE;
}

static void add_free(assignment *s, const atom *a) {
    if (s->count == MOST_FREE_ATOMS) return;
    size_t at = s->count++;
    for (; at && s->atoms[at - 1]->age > a->age; at--) s->atoms[at] = s->atoms[at - 1];
    s->atoms[at] = a;
}

/* Fixes each free atom in turn at an end of what the guards leave it: the lower one where its bit of `low_ends` is set.
 */
static bool propose(algebra *g, const guard *guards, assignment *s, unsigned low_ends) {
    for (size_t i = 0; i < s->count; i++) {
        const form *f = atom_form(g, s->atoms[i]);
        interval range = bounds(g, guards, f);
        s->values[i] = low_ends >> i & 1 ? range.low : range.high;
        if (range.low > range.high || !assume(g, &guards, equal_to(g, f, constant_form(g, s->values[i])))) return false;
    }
    return true;
}

static bool confirm(assignment *s, const access *a, const condition *wanted) {
    s->evaluations = 0;
    s->depends_on_data = false;
    for (const path *p = a->path; p; p = p->before)
        if (!p->is_fact && !holds(s, p->condition)) return false;
    return holds(s, wanted) && !s->depends_on_data;
}

bool find_witness(survey *s, const access *a, const condition *wanted, witness *found) {
    algebra *g = &s->algebra;
    const guard *guards = guards_of(a->path);
    assignment chosen = {0};
    for (int d = 0; d < 3; d++)
        for (uint32_t i = 0; i < s->global_id[d]->count; i++) add_free(&chosen, s->global_id[d]->terms[i].atom);
    bool any_round = runs_every_round(a);
    for (const loop_round *r = a->round; r; r = r->outer) {
        add_free(&chosen, r->counter);
        if (!any_round) /* only a loop's first round is sure to run */
            wanted = both(g, wanted, less_than(g, atom_form(g, r->counter), constant_form(g, 1)));
    }
    if (!a->is_certain || !assume(g, &guards, wanted)) return false;
    unsigned tries = 1U << MIN(chosen.count, 4);
    for (unsigned attempt = 0; attempt < tries; attempt++) {
        if (!propose(g, guards, &chosen, attempt & 1 ? attempt / 2 : ~(attempt / 2)) || !confirm(&chosen, a, wanted))
            continue;
        for (int d = 0; d < 3; d++) found->item[d] = (uint64_t)value_of(&chosen, s->global_id[d]);
        found->offset = (int64_t)value_of(&chosen, a->offset);
        return !chosen.depends_on_data;
    }
    return false;
}
