/* The bytes that a launch certainly stores, which need no upload. A store counts only if its offset and every condition
 * on its path are affine in ids and counters, and together they cover a range with no gap. */
#include <stdlib.h>

#include "lang/footprint/survey.h"

enum { MOST_DIGITS = 2 * MOST_TERMS, MOST_LIMITS = 32, MOST_STORES = 1024 };

/* A number that takes every value in its range, whatever the other digits are: an atom, or a sum of earlier digits. */
typedef struct digit_system {
    atom digits[MOST_DIGITS];
    const atom *originals[MOST_DIGITS];
    size_t digit_count;
    const atom *rotated; /* an id that a remainder stands in for, so that nothing else may depend on it; or NULL */
    form offset, limits[MOST_LIMITS]; /* over the digits; each limit is >= 0 */
    size_t limit_count;
} digit_system;

/* Bytes start + i * strides[0] + j * strides[1] ... + [0, length). */
typedef struct lattice {
    wide start, length;
    size_t levels;
    wide strides[MOST_TERMS], counts[MOST_TERMS];
} lattice;

static atom *new_digit(digit_system *s, const atom *original, interval range) {
    if (s->digit_count == MOST_DIGITS) return NULL;
    s->originals[s->digit_count] = original;
    s->digits[s->digit_count] = (atom){.age = (uint32_t)s->digit_count, .range = range};
    return &s->digits[s->digit_count++];
}

static bool is_free(const access *a, const atom *x) {
    for (const loop_round *r = a->round; r; r = r->outer)
        if (r->counter == x) return r->repeats;
    return x->kind == ATOM_ID;
}

/* Such as id in (id + other ids) % count, where it takes `count` values or more and is not in `rest`; or NULL. */
static const atom *rotated_id(const atom *quotient, const form *rest) {
    const atom *found = NULL;
    for (const term *t = quotient->yes->terms; t < quotient->yes->terms + quotient->yes->count; t++) {
        interval range = t->atom->range;
        if (t->atom->kind != ATOM_ID) return NULL;
        if (magnitude(t->factor) == 1 && range.high - range.low + 1 >= quotient->divisor && !factor_of(rest, t->atom))
            found = t->atom;
    }
    return found;
}

/* The remainder of a rotated id takes every value, whatever the shift is. So it is a digit, in the id's place. */
static bool take_remainder(digit_system *s, form *offset, form *remainder) {
    *remainder = (form){0};
    if (!offset->count || youngest(offset)->atom->kind != ATOM_QUOTIENT) return true;
    term t = offset->terms[--offset->count];
    int64_t times = -t.factor / t.atom->divisor;
    *remainder = (form){.count = 1, .terms = {{new_digit(s, NULL, (interval){0, t.atom->divisor - 1}), times}}};
    if (t.factor % t.atom->divisor || !combine(offset, 1, offset, -times, t.atom->yes)) return false;
    return (s->rotated = rotated_id(t.atom, offset));
}

static bool translate(digit_system *s, const access *a, const form *f, form *out) {
    *out = (form){.constant = f->constant};
    for (uint32_t i = 0; i < f->count; i++) {
        const atom *x = f->terms[i].atom;
        size_t at = 0;
        while (at < s->digit_count && s->originals[at] != x) at++;
        if (!is_free(a, x) || x == s->rotated || (at == s->digit_count && !new_digit(s, x, x->range))) return false;
        if (!combine(out, 1, out, f->terms[i].factor, &(form){.count = 1, .terms = {{&s->digits[at], 1}}}))
            return false;
    }
    return true;
}

/* With a counter, the form is taken one round earlier. */
static bool add_limit(digit_system *s, const access *a, const form *f, const atom *counter, int depth) {
    form arms[2];
    if (depth < 4 && as_minimum(f, arms))
        return add_limit(s, a, &arms[0], counter, depth + 1) && add_limit(s, a, &arms[1], counter, depth + 1);
    if (s->limit_count == MOST_LIMITS || !translate(s, a, f, &s->limits[s->limit_count])) return false;
    s->limits[s->limit_count++].constant -= factor_of(f, counter);
    return true;
}

static bool add_limits(digit_system *s, const access *a, const condition *c, const atom *counter) {
    if (c->kind == C_AND) return add_limits(s, a, c->left, counter) && add_limits(s, a, c->right, counter);
    return c->kind == C_AT_LEAST_ZERO && add_limit(s, a, c->form, counter, 0);
}

/* A round is reached if the tests that let its loop go round held in the round before, and so in all before that. */
static bool add_limits_of_rounds(digit_system *s, const access *a) {
    for (const loop_round *r = a->round; r; r = r->outer)
        for (const path *p = r->again; r->repeats && p && p != r->entry; p = p->before)
            if (!p->is_fact && !(shrinks_with(p->condition, r->counter) && add_limits(s, a, p->condition, r->counter)))
                return false;
    return true;
}

static int by_stride(const void *a, const void *b) {
    wide x = magnitude(((const term *)a)->factor), y = magnitude(((const term *)b)->factor);
    return (x > y) - (x < y);
}

static lattice lattice_of(const form *f, wide length) {
    form sorted = *f;
    qsort(sorted.terms, sorted.count, sizeof(term), by_stride);
    lattice l = {.start = range_of(f).low, .length = length};
    for (uint32_t i = 0; i < sorted.count; i++) {
        const interval *range = &sorted.terms[i].atom->range;
        if (range->low == range->high) continue;
        l.strides[l.levels] = magnitude(sorted.terms[i].factor);
        l.counts[l.levels++] = range->high - range->low + 1;
    }
    return l;
}

/* Folds in the levels that leave no gap. */
static void collapse(lattice *l) {
    while (l->levels && l->strides[0] <= l->length && l->length < UNBOUNDED) {
        l->length += saturating_product(l->strides[0], l->counts[0] - 1);
        l->levels--;
        memmove(l->strides, l->strides + 1, l->levels * sizeof(wide));
        memmove(l->counts, l->counts + 1, l->levels * sizeof(wide));
    }
}

/* Rewrites a form that holds the sum's digits only as a multiple of the sum. */
static bool replace_sum(form *f, const form *sum, const atom *digit) {
    wide times = factor_of(f, sum->terms[0].atom) / sum->terms[0].factor;
    if (!combine(f, 1, f, -times, sum)) return false;
    for (uint32_t i = 0; i < sum->count; i++)
        if (factor_of(f, sum->terms[i].atom)) return false;
    return combine(f, 1, f, times, &(form){.count = 1, .terms = {{digit, 1}}});
}

/* Turns the limit with the fewest digits into the range of one digit. */
static bool absorb_limit(digit_system *s) {
    size_t pick = 0;
    for (size_t i = 1; i < s->limit_count; i++)
        if (s->limits[i].count < s->limits[pick].count) pick = i;
    form sum = s->limits[pick];
    s->limits[pick] = s->limits[--s->limit_count];
    interval range = range_of(&sum);
    if (range.low >= 0 || range.high < 0) return range.low >= 0;
    tighten(&sum);
    wide least = -sum.constant;
    sum.constant = 0;
    lattice values = lattice_of(&sum, 1);
    collapse(&values);
    const atom *digit = values.levels ? NULL : new_digit(s, NULL, (interval){least, range_of(&sum).high});
    if (!digit || !replace_sum(&s->offset, &sum, digit)) return false;
    for (size_t i = 0; i < s->limit_count; i++)
        if (!replace_sum(&s->limits[i], &sum, digit)) return false;
    return true;
}

static bool lattice_of_store(digit_system *s, const access *a, lattice *out) {
    s->digit_count = s->limit_count = 0;
    s->rotated = NULL;
    form rest, remainder;
    copy_form(&rest, a->offset);
    if (!take_remainder(s, &rest, &remainder) || !add_limits_of_rounds(s, a) || !translate(s, a, &rest, &s->offset) ||
        !combine(&s->offset, 1, &s->offset, 1, &remainder))
        return false;
    for (const path *p = a->path; p; p = p->before)
        if (!p->is_fact && !add_limits(s, a, p->condition, NULL)) return false;
    while (s->limit_count)
        if (!absorb_limit(s)) return false;
    *out = lattice_of(&s->offset, a->stored);
    collapse(out);
    return magnitude(out->start) < (wide)1 << 60 && out->length < (wide)1 << 60;
}

static const path *last_branch(const path *p) {
    while (p && p->is_fact) p = p->before;
    return p;
}

/* The same store on both sides of a branch is one store before it. */
static size_t hoist_stores(access *stores, size_t count) {
    for (size_t i = count; i-- > 0;)
        for (size_t j = i + 1; j < count; j++) {
            const path *p = last_branch(stores[i].path), *q = last_branch(stores[j].path);
            if (!p || !q || p->before != q->before || p->condition != q->condition->opposite) continue;
            if (stores[i].round != stores[j].round || !same_form(stores[i].offset, stores[j].offset)) continue;
            stores[i].path = p->before;
            stores[i].stored = MIN(stores[i].stored, stores[j].stored);
            memmove(&stores[j], &stores[j + 1], (--count - j) * sizeof *stores);
            j = i;
        }
    return count;
}

static int by_shape_then_start(const void *left, const void *right) {
    const lattice *a = left, *b = right;
    int order = (a->levels > b->levels) - (a->levels < b->levels);
    if (!order) order = memcmp(a->strides, b->strides, a->levels * sizeof(wide));
    if (!order) order = memcmp(a->counts, b->counts, a->levels * sizeof(wide));
    return order ? order : (a->start > b->start) - (a->start < b->start);
}

/* Joins neighbours of one shape, such as the members of a struct, until nothing more joins. */
static size_t join_lattices(lattice *all, size_t count) {
    for (size_t before = SIZE_MAX; count && count < before;) {
        before = count;
        qsort(all, count, sizeof *all, by_shape_then_start);
        count = 1;
        for (size_t i = 1; i < before; i++) {
            lattice *last = &all[count - 1], moved = all[i];
            moved.start = last->start;
            if (by_shape_then_start(last, &moved) || all[i].start > last->start + last->length)
                all[count++] = all[i];
            else
                last->length = MAX(last->length, all[i].start + all[i].length - last->start);
        }
        for (size_t i = 0; i < count; i++) collapse(&all[i]);
    }
    return count;
}

void find_stored(survey *s, int64_t region, region_footprint *r) {
    arena *a = s->algebra.arena;
    LIST(access) stores = {0};
    for (size_t i = 0; i < s->accesses.count && stores.count < MOST_STORES; i++) {
        const access *x = &s->accesses.items[i];
        if (s->args[x->param].region == region && x->kind == ACCESS_WRITE && x->is_certain && x->stored)
            ARENA_PUSH(a, stores, *x);
    }
    stores.count = hoist_stores(stores.items, stores.count);
    lattice *all = ARENA_NEW(a, lattice, stores.count);
    digit_system *scratch = ARENA_NEW(a, digit_system, stores.count > 0);
    size_t count = 0;
    for (size_t i = 0; i < stores.count; i++) count += lattice_of_store(scratch, &stores.items[i], &all[count]);
    count = join_lattices(all, count);
    for (size_t i = 0; i < count && r->stored.count < MOST_BANDS; i++)
        if (!all[i].levels && all[i].length < (wide)1 << 60)
            ARENA_PUSH(a, r->stored, (byte_range){(int64_t)all[i].start, (int64_t)(all[i].start + all[i].length)});
}
