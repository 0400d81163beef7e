#include "lang/footprint/form.h"

#include "base/hash.h"

wide saturating_product(wide a, wide b) {
    const wide small = (wide)1 << 59;
    if (magnitude(a) < small && magnitude(b) < small) return a * b;
    if (!a || !b) return 0;
    if (magnitude(a) >= UNBOUNDED / magnitude(b)) return (a < 0) == (b < 0) ? UNBOUNDED : -UNBOUNDED;
    return a * b;
}

wide floor_quotient(wide a, wide b) {
    if (b == 1 || magnitude(a) >= UNBOUNDED) return a;
    return a / b - (a % b < 0);
}

wide common_divisor(wide a, wide b) {
    uint64_t x = (uint64_t)magnitude(a), y = (uint64_t)magnitude(b); /* both fit: they are factors */
    while (y) {
        uint64_t rest = x % y;
        x = y;
        y = rest;
    }
    return x;
}

bool combine(form *sum, wide a, const form *x, wide b, const form *y) {
    form made;
    uint32_t i = 0, j = 0, y_count = y ? y->count : 0;
    wide left = saturating_product(a, x->constant), right = y ? saturating_product(b, y->constant) : 0;
    if (magnitude(left) >= UNBOUNDED / 4 || magnitude(right) >= UNBOUNDED / 4) return false;
    if (magnitude(a) > INT64_MAX || magnitude(b) > INT64_MAX) return false;
    made.constant = left + right;
    made.count = 0;
    while (i < x->count || j < y_count) {
        const atom *next = j == y_count || (i < x->count && x->terms[i].atom->age < y->terms[j].atom->age)
                               ? x->terms[i].atom
                               : y->terms[j].atom;
        wide factor = 0;
        if (i < x->count && x->terms[i].atom == next) factor += a * x->terms[i++].factor;
        if (j < y_count && y->terms[j].atom == next) factor += b * y->terms[j++].factor;
        if (!factor) continue;
        if (made.count == MOST_TERMS || magnitude(factor) > INT64_MAX) return false;
        made.terms[made.count++] = (term){next, (int64_t)factor};
    }
    copy_form(sum, &made);
    return true;
}

static size_t form_size(const form *f) { return offsetof(form, terms) + f->count * sizeof(term); }
void copy_form(form *to, const form *from) { memcpy(to, from, form_size(from)); }
const form *keep_form(algebra *g, const form *f) { return arena_copy(g->arena, f, form_size(f)); }

int64_t factor_of(const form *f, const atom *a) {
    for (uint32_t i = 0; i < f->count; i++)
        if (f->terms[i].atom == a) return f->terms[i].factor;
    return 0;
}

void remove_term(form *f, const atom *a) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < f->count; i++)
        if (f->terms[i].atom != a) f->terms[kept++] = f->terms[i];
    f->count = kept;
}

bool same_terms(const form *a, const form *b) {
    return a->count == b->count && !memcmp(a->terms, b->terms, a->count * sizeof(term));
}

void tighten(form *f) {
    wide divisor = 0;
    for (uint32_t i = 0; i < f->count && divisor != 1; i++) divisor = common_divisor(divisor, f->terms[i].factor);
    if (divisor <= 1) return;
    for (uint32_t i = 0; i < f->count; i++) f->terms[i].factor /= (int64_t)divisor;
    f->constant = floor_quotient(f->constant, divisor);
}

uint64_t roots_of(const form *f) {
    uint64_t roots = 0;
    for (uint32_t i = 0; i < f->count; i++) roots |= f->terms[i].atom->roots;
    return roots;
}

interval range_of(const form *f) {
    interval sum = {f->constant, f->constant};
    bool no_low = false, no_high = false;
    for (uint32_t i = 0; i < f->count; i++) {
        const term *t = &f->terms[i];
        wide low = saturating_product(t->factor, t->factor > 0 ? t->atom->range.low : t->atom->range.high);
        wide high = saturating_product(t->factor, t->factor > 0 ? t->atom->range.high : t->atom->range.low);
        no_low |= low <= -UNBOUNDED;
        no_high |= high >= UNBOUNDED;
        sum.low += low;
        sum.high += high;
    }
    return (interval){no_low ? -UNBOUNDED : CLAMP(sum.low, -UNBOUNDED, UNBOUNDED - 1),
                      no_high ? UNBOUNDED : CLAMP(sum.high, 1 - UNBOUNDED, UNBOUNDED)};
}

const form *constant_form(algebra *g, wide value) {
    form *f = arena_alloc(g->arena, offsetof(form, terms));
    f->constant = value;
    return f;
}

const form *atom_form(algebra *g, const atom *a) {
    if (a->range.low == a->range.high) return constant_form(g, a->range.low);
    return keep_form(g, &(form){.count = 1, .terms = {{a, 1}}});
}

static uint32_t depth_of(const form *f) {
    uint32_t depth = 0;
    for (uint32_t i = 0; f && i < f->count; i++) depth = MAX(depth, f->terms[i].atom->depth);
    return depth;
}

static atom *make_atom(algebra *g, atom model) {
    enum { ID_BITS = 9 }; /* of the roots, which no other atom shares */
    model.age = ++g->atom_count;
    if (model.yes) {
        model.depth = 1 + MAX(depth_of(model.yes), depth_of(model.no));
        model.roots = roots_of(model.yes) | (model.no ? roots_of(model.no) | model.test->roots : 0);
    } else {
        uint32_t number = g->root_count++;
        model.roots = (uint64_t)1 << (model.kind == ATOM_ID ? number % ID_BITS : ID_BITS + number % (64 - ID_BITS));
    }
    if (g->has_ranges && model.yes) model.origin = origin_of_definition(&model);
    return arena_copy(g->arena, &model, sizeof model);
}

atom *new_atom(algebra *g, atom_kind kind, interval range) {
    return make_atom(g, (atom){.kind = kind, .range = range});
}

/* An empty range comes only from a path that is never taken, where any value will do. */
const form *unknown_from(algebra *g, interval range, origin from) {
    atom *a = new_atom(g, ATOM_UNKNOWN, range.low <= range.high ? range : (interval){0, 0});
    if (g->has_ranges) a->origin = from;
    return atom_form(g, a);
}

const form *unknown_form(algebra *g, interval range) { return unknown_from(g, range, (origin){.maybe = g->operands}); }
const form *datum_form(algebra *g, interval range) { return unknown_from(g, range, datum_origin(g->data_count++)); }

static void take_ids(const form *f, form *ids, form *rest) {
    ids->constant = ids->count = rest->count = 0;
    rest->constant = f->constant;
    for (uint32_t i = 0; i < f->count; i++) {
        form *part = f->terms[i].atom->kind == ATOM_ID ? ids : rest;
        part->terms[part->count++] = f->terms[i];
    }
}

const form *linear(algebra *g, wide a, const form *x, wide b, const form *y, wide constant) {
    form sum;
    if (combine(&sum, a, x, b, y)) {
        sum.constant += constant;
        return keep_form(g, &sum);
    }
    if (magnitude(a) > INT64_MAX || magnitude(b) > INT64_MAX) return unknown_form(g, (interval){-UNBOUNDED, UNBOUNDED});
    /* The ids stay, if they can, so that a footprint still follows the unit. */
    form x_ids, y_ids, x_rest, y_rest;
    take_ids(x, &x_ids, &x_rest);
    take_ids(y ? y : &(form){0}, &y_ids, &y_rest);
    bool keeps_ids = combine(&sum, a, &x_ids, b, &y_ids);
    atom left = {.range = range_of(keeps_ids ? &x_rest : x)},
         right = {.range = range_of(keeps_ids || !y ? &y_rest : y)};
    const form *rest = unknown_form(g, range_of(&(form){constant, 2, {{&left, (int64_t)a}, {&right, (int64_t)b}}}));
    if (!keeps_ids) return rest;
    return combine(&sum, 1, &sum, 1, rest) ? keep_form(g, &sum) : unknown_form(g, (interval){-UNBOUNDED, UNBOUNDED});
}

/* Equal quotients are one atom, which is what ties i / w to i % w. */
const form *quotient(algebra *g, const form *dividend, int64_t divisor) {
    uint64_t key =
        hash_bytes(dividend->terms, dividend->count * sizeof(term)) + (uint64_t)dividend->constant + (uint64_t)divisor;
    atom **alike = &g->quotients[key % COUNT_OF(g->quotients)];
    for (const atom *a = *alike; a; a = a->next_alike)
        if (a->divisor == divisor && same_form(a->yes, dividend)) return atom_form(g, a);
    interval range = range_of(dividend);
    *alike = make_atom(g, (atom){.kind = ATOM_QUOTIENT,
                                 .yes = dividend,
                                 .divisor = divisor,
                                 .next_alike = *alike,
                                 .range = {floor_quotient(range.low, divisor), floor_quotient(range.high, divisor)}});
    return atom_form(g, *alike);
}

/* Whether the test is a >= b or a > b. */
static bool orders(const condition *test, const form *a, const form *b) {
    form difference;
    for (int strict = 0; strict < 2 && test->kind == C_AT_LEAST_ZERO && combine(&difference, 1, a, -1, b); strict++) {
        difference.constant -= strict;
        tighten(&difference);
        if (same_form(&difference, test->form)) return true;
    }
    return false;
}

bool as_minimum(const form *f, form arms[2]) {
    for (uint32_t i = f->count; i-- > 0;) {
        term t = f->terms[i];
        if (t.atom->extreme != (t.factor > 0 ? -1 : 1)) continue;
        form rest;
        copy_form(&rest, f);
        remove_term(&rest, t.atom);
        return combine(&arms[0], 1, &rest, t.factor, t.atom->yes) && combine(&arms[1], 1, &rest, t.factor, t.atom->no);
    }
    return false;
}

static const form *choice_atom(algebra *g, const condition *test, const form *yes, const form *no) {
    interval a = range_of(yes), b = range_of(no);
    int extreme = orders(test, yes, no) ? 1 : -orders(test, no, yes);
    interval range = {extreme > 0 ? MAX(a.low, b.low) : MIN(a.low, b.low),
                      extreme < 0 ? MIN(a.high, b.high) : MAX(a.high, b.high)};
    return atom_form(
        g, make_atom(
               g, (atom){.kind = ATOM_CHOICE, .test = test, .extreme = extreme, .yes = yes, .no = no, .range = range}));
}

/* One atom for each test, which is what ties together the values that one branch changes. */
static const form *indicator(algebra *g, const condition *test) {
    if (!test->indicator)
        ((condition *)test)->indicator = choice_atom(g, test, constant_form(g, 1), constant_form(g, 0));
    return test->indicator;
}

const condition *as_condition(const form *f) {
    if (!f->count) return f->constant == 0 || f->constant == 1 ? truth(f->constant) : NULL;
    const atom *a = f->terms[0].atom;
    if (f->count > 1 || a->kind != ATOM_CHOICE || a->yes->count || a->no->count) return NULL; /* so it is 1 or 0 */
    if (f->constant == 0 && f->terms[0].factor == 1) return a->test;
    return f->constant == 1 && f->terms[0].factor == -1 ? a->test->opposite : NULL;
}

static const condition *choose_condition(algebra *g, const condition *test, const condition *yes, const condition *no) {
    if (yes == test || yes == test->opposite) yes = truth(yes == test);
    if (no == test || no == test->opposite) no = truth(no != test);
    if (yes->kind == C_TRUE) return either(g, test, no);
    if (no->kind == C_TRUE) return either(g, test->opposite, yes);
    return either(g, both(g, test, yes), both(g, test->opposite, no));
}

/* What both arms have stays outside, so a value that an if-else chain steps is still itself plus a step. */
static const form *choice_of_differences(algebra *g, const condition *test, const form *yes, const form *no) {
    form common = {0};
    for (uint32_t i = 0; i < yes->count; i++)
        if (factor_of(no, yes->terms[i].atom) == yes->terms[i].factor) common.terms[common.count++] = yes->terms[i];
    if (!common.count || common.count == MOST_TERMS) return choice_atom(g, test, yes, no);
    const form *rest = choice(g, test, linear(g, 1, yes, -1, &common, 0), linear(g, 1, no, -1, &common, 0));
    return linear(g, 1, &common, 1, rest, 0);
}

/* Arms that differ by a constant become that constant times a 0 or 1, so flags stay conditions and counts stay affine.
 */
const form *choice(algebra *g, const condition *test, const form *yes, const form *no) {
    if (test->kind == C_TRUE || same_form(yes, no)) return yes;
    if (test->kind == C_FALSE) return no;
    const condition *a = as_condition(yes), *b = as_condition(no);
    if (a && b) {
        test = choose_condition(g, test, a, b);
        return test->kind <= C_TRUE ? constant_form(g, test->kind == C_TRUE) : indicator(g, test);
    }
    if (!same_terms(yes, no)) return choice_of_differences(g, test, yes, no);
    return linear(g, 1, no, yes->constant - no->constant, indicator(g, test), 0);
}

const condition *truth(bool value) {
    static const condition constants[2] = {{C_FALSE, .opposite = &constants[1]}, {C_TRUE, .opposite = &constants[0]}};
    return &constants[value];
}

static const condition *with_opposite(algebra *g, condition made, condition opposite) {
    condition *pair = ARENA_NEW(g->arena, condition, 2);
    opposite.roots = made.roots;
    pair[0] = made;
    pair[1] = opposite;
    pair[0].opposite = &pair[1];
    pair[1].opposite = &pair[0];
    return pair;
}

const condition *unknown_condition(algebra *g) { return at_least_zero(g, unknown_form(g, (interval){-1, 0})); }

const condition *at_least_zero(algebra *g, const form *f) {
    interval range = range_of(f);
    if (range.low >= 0 || range.high < 0) return truth(range.low >= 0);
    const atom *a = f->terms[0].atom;
    if (f->count == 1 && a->kind == ATOM_CHOICE && !a->yes->count && !a->no->count)
        return f->constant >= 0 ? a->test->opposite : a->test;
    form tight, opposite;
    copy_form(&tight, f);
    tighten(&tight);
    if (!combine(&opposite, -1, &tight, 0, NULL)) return unknown_condition(g);
    opposite.constant--;
    return with_opposite(g, (condition){C_AT_LEAST_ZERO, 1, roots_of(f), .form = keep_form(g, &tight)},
                         (condition){C_AT_LEAST_ZERO, 1, .form = keep_form(g, &opposite)});
}

const condition *less_than(algebra *g, const form *a, const form *b) {
    return at_least_zero(g, linear(g, 1, b, -1, a, -1));
}

const condition *equal_to(algebra *g, const form *a, const form *b) {
    return either(g, less_than(g, a, b), less_than(g, b, a))->opposite;
}

const condition *both(algebra *g, const condition *a, const condition *b) {
    enum { LARGEST = 64 };
    if (a->kind == C_TRUE || b->kind == C_FALSE || a == b) return b;
    if (b->kind == C_TRUE || a->kind == C_FALSE) return a;
    if (a == b->opposite) return truth(false);
    if (a->size + b->size > LARGEST) { /* forget the larger half's meaning */
        if (a->size > b->size)
            a = unknown_condition(g);
        else
            b = unknown_condition(g);
    }
    uint32_t size = a->size + b->size;
    return with_opposite(g, (condition){C_AND, size, a->roots | b->roots, .left = a, .right = b},
                         (condition){C_OR, size, .left = a->opposite, .right = b->opposite});
}

const condition *either(algebra *g, const condition *a, const condition *b) {
    return both(g, a->opposite, b->opposite)->opposite;
}
