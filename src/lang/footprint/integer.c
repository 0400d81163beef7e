/* C's integer operations on forms. */
#include "lang/footprint/derivation.h"
#include "lang/footprint/machine.h"

static wide modulus(const type *t) { return (wide)1 << (8 * t->size); }

static const form *unknown_of(machine *m, const type *t) { return unknown_form(m->algebra, range_of_type(t)); }
static bool within(interval inner, interval outer) { return inner.low >= outer.low && inner.high <= outer.high; }

/* Whether the data that an atom stands for may drop out of this multiple of it, modulo 2^bits. */
static bool may_vanish(const atom *a, int64_t factor, const type *t) {
    return a->origin.twos && factor && a->origin.twos + __builtin_ctzll((uint64_t)factor) >= 8 * t->size;
}

/* The same value modulo 2^bits, with the smallest factors. */
static const form *wrapped(machine *m, const form *f, const type *t) {
    const type *twin = integer_type(t->size, true);
    form made = {.constant = wrap_integer(twin, (int64_t)f->constant)};
    for (uint32_t i = 0; i < f->count; i++) {
        int64_t factor = wrap_integer(twin, f->terms[i].factor);
        if (factor == INT64_MIN || may_vanish(f->terms[i].atom, factor, t)) return unknown_of(m, t);
        if (factor) made.terms[made.count++] = (term){f->terms[i].atom, factor};
    }
    if (is_vast(range_of(&made))) return unknown_of(m, t);
    return same_form(&made, f) ? f : keep_form(m->algebra, &made);
}

/* The true value, if it differs from the form by one constant here; else NULL. */
static const form *unwrapped(machine *m, const form *f, const type *t) {
    interval allowed = range_of_type(t), found = range_of(f);
    if (within(found, allowed)) return f;
    found = bounds_here(m, f);
    if (found.low > found.high) return f;
    if (found.low <= -UNBOUNDED || found.high >= UNBOUNDED) return NULL;
    wide shift = floor_quotient(found.low - allowed.low, modulus(t)) * modulus(t);
    if (found.high - shift > allowed.high) return NULL;
    return shift ? linear(m->algebra, 1, f, 0, NULL, -shift) : f;
}

/* A unit's id inside a quotient hides how the footprint moves. Larger units would let the division come out even. */
static void suggest_granule(machine *m, const form *dividend, int64_t divisor) {
    survey *s = m->survey;
    for (int d = 0; d < 3; d++) {
        int64_t factor = factor_of(dividend, s->unit_id[d]);
        if (!factor) continue;
        wide needed = divisor / common_divisor(divisor, factor), old = s->better_granule[d];
        wide joint = needed / common_divisor(needed, old) * old;
        wide most = (s->unit_id[d]->range.high + 1) / 2;
        if (joint <= most) s->better_granule[d] = (uint64_t)joint;
        if (needed <= most && (s->least_granule[d] == 1 || needed < s->least_granule[d]))
            s->least_granule[d] = (uint64_t)needed;
    }
}

static const form *floor_divide(machine *m, const form *f, int64_t divisor) {
    form whole = {.constant = floor_quotient(f->constant, divisor)},
         rest = {.constant = f->constant - whole.constant * divisor};
    for (uint32_t i = 0; i < f->count; i++) {
        term t = f->terms[i];
        if (t.factor % divisor)
            rest.terms[rest.count++] = t;
        else
            whole.terms[whole.count++] = (term){t.atom, t.factor / divisor};
    }
    interval range = bounds_here(m, &rest);
    wide low = floor_quotient(range.low, divisor);
    if (low == floor_quotient(range.high, divisor)) return linear(m->algebra, 1, &whole, 0, NULL, low);
    suggest_granule(m, &rest, divisor);
    return linear(m->algebra, 1, &whole, 1, quotient(m->algebra, keep_form(m->algebra, &rest), divisor), 0);
}

static const form *floor_remainder(machine *m, const form *f, int64_t divisor) {
    return linear(m->algebra, 1, f, -divisor, floor_divide(m, f, divisor), 0);
}

const form *exact(machine *m, const form *f, const type *t) {
    const form *plain = t->kind == T_BOOL ? f : unwrapped(m, f, t);
    if (plain) return plain;
    interval allowed = range_of_type(t), found = range_of(f);
    /* One launch of a range has the form itself here, or an unknown too. */
    if (t->size == 8) return unknown_from(m->algebra, allowed, origin_of(f));
    /* Overflowing an int is undefined: a compiler may wrap it or work in 64 bits, so allow for both. */
    if (t->kind == T_INT)
        return unknown_from(
            m->algebra,
            (interval){CLAMP(found.low, INT64_MIN, allowed.low), CLAMP(found.high, allowed.high, INT64_MAX)},
            origin_of(f));
    const form *raised = linear(m->algebra, 1, f, 0, NULL, -allowed.low);
    return linear(m->algebra, 1, floor_remainder(m, raised, (int64_t)modulus(t)), 0, NULL, allowed.low);
}

const form *convert_integer(machine *m, const form *f, const type *from, const type *to) {
    if (to->kind == T_BOOL) return from_condition(m, compare(m, OP_NE, from, f, constant_form(m->algebra, 0)), 1);
    return wrapped(m, to->size > from->size ? exact(m, f, from) : f, to);
}

const form *least(machine *m, const form *a, const form *b) {
    return choice(m->algebra, less_than(m->algebra, b, a), b, a);
}

const form *greatest(machine *m, const form *a, const form *b) {
    return choice(m->algebra, less_than(m->algebra, a, b), b, a);
}

const form *saturated(machine *m, const form *f, const type *t) {
    interval allowed = range_of_type(t);
    return least(m, greatest(m, f, constant_form(m->algebra, allowed.low)), constant_form(m->algebra, allowed.high));
}

const form *from_condition(machine *m, const condition *c, int true_value) {
    return choice(m->algebra, c, constant_form(m->algebra, true_value), constant_form(m->algebra, 0));
}

static const condition *is_less(machine *m, const type *t, const form *a, const form *b) {
    algebra *g = m->algebra;
    const form *x = unwrapped(m, a, t), *y = unwrapped(m, b, t), *zero = constant_form(g, 0);
    if (x && y) return less_than(g, x, y);
    /* i - 1 < n on unsigned numbers is a test of both ends. */
    const type *twin = integer_type(t->size, true);
    if (is_signed(t) || !(x = unwrapped(m, a, twin)) || !(y = unwrapped(m, b, twin)))
        return less_than(g, exact(m, a, t), exact(m, b, t));
    const condition *x_high = less_than(g, x, zero), *y_high = less_than(g, y, zero), *less = less_than(g, x, y);
    return either(g, both(g, x_high->opposite, either(g, y_high, less)), both(g, both(g, x_high, y_high), less));
}

const condition *compare(machine *m, operation op, const type *t, const form *a, const form *b) {
    if (op == OP_LT || op == OP_GT) return op == OP_LT ? is_less(m, t, a, b) : is_less(m, t, b, a);
    if (op == OP_LE || op == OP_GE) return (op == OP_GE ? is_less(m, t, a, b) : is_less(m, t, b, a))->opposite;
    const form *difference = wrapped(m, linear(m->algebra, 1, a, -1, b, 0), t);
    const condition *equal = within(range_of(difference), (interval){1 - modulus(t), modulus(t) - 1})
                                 ? equal_to(m->algebra, difference, constant_form(m->algebra, 0))
                                 : equal_to(m->algebra, exact(m, a, t), exact(m, b, t));
    return op == OP_EQ ? equal : equal->opposite;
}

static const form *multiply(machine *m, const form *a, const form *b) {
    algebra *g = m->algebra;
    if (!a->count || !b->count)
        return a->count ? linear(g, b->constant, a, 0, NULL, 0) : linear(g, a->constant, b, 0, NULL, 0);
    if (as_condition(b)) return choice(g, as_condition(b), a, constant_form(g, 0));
    if (as_condition(a)) return multiply(m, b, a);
    derivation product = {m->now.path, a, .right = b};
    return derived_form(g, derived_range(g, guards_of(product.path), &product), product);
}

/* C rounds towards zero. */
static const form *divide(machine *m, const form *f, int64_t divisor) {
    algebra *g = m->algebra;
    if (divisor < 0) return linear(g, -1, divide(m, f, -divisor), 0, NULL, 0);
    interval range = bounds_here(m, f);
    if (range.low >= 0) return floor_divide(m, f, divisor);
    const form *upwards = floor_divide(m, linear(g, 1, f, 0, NULL, divisor - 1), divisor);
    return range.high <= 0 ? upwards : choice(g, at_least_zero(g, f), floor_divide(m, f, divisor), upwards);
}

static const form *divide_or_remainder(machine *m, operation op, const type *t, const form *a, const form *b) {
    a = exact(m, a, t);
    b = exact(m, b, t);
    if (!b->count && b->constant && magnitude(b->constant) <= INT64_MAX) {
        const form *q = divide(m, a, (int64_t)b->constant);
        return op == OP_DIV ? q : linear(m->algebra, 1, a, -b->constant, q, 0);
    }
    interval x = bounds_here(m, a), y = bounds_here(m, b);
    if (y.low <= 0 || y.high < y.low) return unknown_of(m, t); /* dividing by zero gives any value */
    if (op == OP_DIV)
        return unknown_form(m->algebra,
                            (interval){x.low / (x.low < 0 ? y.low : y.high), x.high / (x.high < 0 ? y.high : y.low)});
    return unknown_form(m->algebra,
                        (interval){x.low < 0 ? MAX(x.low, 1 - y.high) : 0, x.high > 0 ? MIN(x.high, y.high - 1) : 0});
}

static const form *shift(machine *m, operation op, const type *t, const form *a, const form *b) {
    int64_t bits = 8 * t->size;
    interval count = b->count ? bounds_here(m, b) : (interval){b->constant & (bits - 1), b->constant & (bits - 1)};
    if (count.low < 0 || count.high >= bits || count.low > count.high) count = (interval){0, bits - 1};
    if (count.low == 63)
        return op == OP_SHL ? unknown_of(m, t) : floor_divide(m, floor_divide(m, exact(m, a, t), 2), (int64_t)1 << 62);
    if (op == OP_SHL)
        return multiply(m, a, unknown_form(m->algebra, (interval){(wide)1 << count.low, (wide)1 << count.high}));
    a = exact(m, a, t);
    if (count.low == count.high) return floor_divide(m, a, (int64_t)1 << count.low);
    interval x = bounds_here(m, a);
    return unknown_form(m->algebra, (interval){x.low >> (x.low < 0 ? count.low : count.high),
                                               x.high >> (x.high < 0 ? count.high : count.low)});
}

/* The power of two above a range of non-negative numbers, or 0. */
static int64_t power_above(interval range) {
    if (range.low < 0 || range.high < range.low || range.high >= (wide)1 << 62) return 0;
    return range.high ? (int64_t)2 << (63 - __builtin_clzll((uint64_t)range.high)) : 1;
}

/* `small` lies in [0, power), so only a's low bits are affected. */
static const form *with_small_operand(machine *m, operation op, const form *a, const form *small, interval range,
                                      int64_t power) {
    algebra *g = m->algebra;
    if (op == OP_AND && !small->count && small->constant == power - 1) return floor_remainder(m, a, power);
    if (op == OP_AND) return unknown_form(g, (interval){0, range.high});
    const form *low = floor_remainder(m, a, power);
    bool is_clear = !low->count && !low->constant;
    return linear(g, 1, linear(g, 1, a, -1, low, 0), 1, is_clear ? small : unknown_form(g, (interval){0, power - 1}),
                  0);
}

/* With a mask that is one of a range, an interval says too little of a & b. It is at most either, and a + b less it is
 * a | b, which is below `power` as they are. */
static const form *common_bits(machine *m, const form *a, const form *b, wide most, int64_t power) {
    algebra *g = m->algebra;
    const form *common = unknown_form(g, (interval){0, most});
    const form *only_a = linear(g, 1, a, -1, common, 0), *only_b = linear(g, 1, b, -1, common, 0);
    const form *facts[] = {only_a, only_b, linear(g, -1, only_a, -1, b, power - 1)};
    for (size_t i = 0; i < COUNT_OF(facts); i++) extend_path(m, &m->now.path, at_least_zero(g, facts[i]), true);
    return common;
}

static const form *bitwise(machine *m, operation op, const type *t, const form *a, const form *b) {
    algebra *g = m->algebra;
    const condition *p = as_condition(a), *q = as_condition(b);
    if (p && q)
        return from_condition(m,
                              op == OP_AND  ? both(g, p, q)
                              : op == OP_OR ? either(g, p, q)
                                            : both(g, either(g, p, q), both(g, p, q)->opposite),
                              1);
    if (!a->count) return bitwise(m, op, t, b, a);
    if (op == OP_AND && !b->count && b->constant < 0) /* clears what the mask's complement keeps */
        return linear(g, 1, a, -1, bitwise(m, op, t, a, constant_form(g, -b->constant - 1)), 0);
    interval x = bounds_here(m, a), y = bounds_here(m, b);
    int64_t x_power = power_above(x), y_power = power_above(y);
    if (op == OP_AND && x_power && y_power && b->count && g->has_ranges && g->operands & BY_SCALAR)
        return common_bits(m, a, b, MIN(x.high, y.high), MAX(x_power, y_power));
    if (y_power && (!x_power || y_power <= x_power || !b->count)) return with_small_operand(m, op, a, b, y, y_power);
    return x_power ? with_small_operand(m, op, b, a, x, x_power) : unknown_of(m, t);
}

static const form *apply(machine *m, operation op, const type *t, const form *a, const form *b) {
    switch (op) {
    case OP_NEGATE: return linear(m->algebra, -1, a, 0, NULL, 0);
    case OP_COMPLEMENT: return linear(m->algebra, -1, a, 0, NULL, -1);
    case OP_ADD: return linear(m->algebra, 1, a, 1, b, 0);
    case OP_SUB: return linear(m->algebra, 1, a, -1, b, 0);
    case OP_MUL: return multiply(m, a, b);
    case OP_DIV:
    case OP_REM: return divide_or_remainder(m, op, t, a, b);
    case OP_SHL:
    case OP_SHR: return shift(m, op, t, a, b);
    default: return bitwise(m, op, t, a, b);
    }
}

/* A unary operation passes its operand twice. */
const form *operate(machine *m, operation op, const type *t, const form *a, const form *b) {
    int64_t folded;
    a = wrapped(m, a, t); /* may leave a constant */
    b = wrapped(m, b, t);
    if (a->count || b->count) return wrapped(m, apply(m, op, t, a, b), t);
    if (!fold_integers(op, t, wrap_integer(t, (int64_t)a->constant), wrap_integer(t, (int64_t)b->constant), &folded))
        return unknown_of(m, t);
    return constant_form(m->algebra, wrap_integer(integer_type(t->size, true), folded));
}
