/* The pure operations: on scalars, or once for each register. What is known to be small takes the cheaper way. */
#include "lang/x86/lower/lowering.h"

static inst *operand(lowering *g, const node *n, int i, int reg) {
    if (!n->args[i]) return NULL;
    facts known = facts_of(g->l, n);
    inst *x = known.varies ? in_lanes_of(g, n->args[i], reg) : held_in(g, n->args[i], 0);
    if (!(known.factors >> i & 1)) return x;
    word_source from[16];
    for (int k = 0; k < g->l->width; k++) from[k] = (word_source){x, owner_of_lane(g->l, known, k)};
    return m_shuffle(g->b, from);
}

/* Of one that may follow a pattern, lane 0's value is within the limit too. */
static bool are_small(const lowering *g, const node *n) {
    return is_whole_number(n->args[0]->type) && limit_of(g->l, n->args[0]) && limit_of(g->l, n->args[1]);
}

static inst *comparison(lowering *g, const node *n, int part) {
    const node *x = n->args[0], *y = n->args[1];
    mode m = x->type | (mode_of(g, n) & LANES);
    if (m & LANES && are_small(g, n)) {
        inst *first = as_words(g, x, part);
        return m_compare(g->b, n->code >= N_ULT ? n->code - (N_ULT - N_LT) : n->code, WORDS, first,
                         as_words(g, y, part));
    }
    inst *tests[2];
    int halves = m & LANES ? halves_of(x) : 1;
    for (int h = 0; h < halves; h++) {
        inst *first = operand(g, n, 0, part * halves + h);
        tests[h] = m_compare(g->b, n->code, m, first, operand(g, n, 1, part * halves + h));
    }
    return halves == 1 ? tests[0] : m_join_masks(g->b, tests[0], tests[1]);
}

static inst *conversion(lowering *g, const node *n, int reg) {
    const node *x = n->args[0];
    bool is_small = is_whole_number(x->type) && limit_of(g->l, x);
    bool by_sign = is_small ? has_reals(n->type) : n->code == N_CONVERT;
    if (!facts_of(g->l, n).varies) {
        bool restores =
            is_extension(n) && x->code == N_CONVERT && x->args[0]->code == N_INDEX && limit_of(g->l, x->args[0]);
        return restores ? held_in(g, x->args[0], 0) : m_convert(g->b, by_sign, n->type, x->type, held_in(g, x, 0));
    }
    if (x->type == F_U64 && n->type == F_U32) return as_words(g, x, reg);
    int part = reg / halves_of(n), halves = is_small ? 1 : halves_of(x);
    inst *in[2] = {is_small ? as_words(g, x, part) : NULL};
    for (int h = 0; !is_small && h < halves; h++) in[h] = in_lanes_of(g, x, part * halves + h);
    bool widens = halves < halves_of(n);
    return m_convert_lanes(g->b, by_sign, n->type, is_small ? F_U32 : x->type, in + (widens ? 0 : reg % halves_of(n)),
                           widens ? reg % 2 : 0);
}

static inst *product(lowering *g, const node *n, inst *x, inst *y, bool are_short) {
    uint64_t bits;
    mode m = mode_of(g, n);
    bool shifts = m_is_number(g->b, y, m, &bits) && !(bits & (bits - 1));
    if (!shifts && m == WORDS && are_short) return m_apply(g->b, I_pmaddwd, m, x, y, 0);
    return !shifts && m == PAIRS && are_small(g, n) ? m_low_product(g->b, x, y) : m_operate(g->b, N_MUL, m, x, y);
}

static inst *division(lowering *g, const node *n, inst *x, inst *y) {
    m_builder *b = g->b;
    const node *divisor = n->args[1];
    mode m = mode_of(g, n);
    bool by_sign = (n->code == N_DIV || n->code == N_REM) && !are_small(g, n);
    uint64_t bits;
    bool is_known = m_is_number(b, y, m, &bits) && bits;
    if (n->code >= N_REM && !by_sign && is_known && !(bits & (bits - 1))) return m_with(b, N_AND, m, x, bits - 1);
    if (m == WORDS && !is_known && is_uniform(g->l, divisor))
        return m_divide_by_scalar(b, (n->code < N_REM ? N_UDIV : N_UREM) - by_sign, x, held_in(g, divisor, 0));
    inst *q = m_quotient(b, by_sign, m, x, y, limit_of(g->l, n->args[0]));
    return n->code < N_REM ? q
                           : m_operate(b, N_SUB, m, x, product(g, n, q, y, is_known && has_short_operands(g->l, n)));
}

/* What is rounded freely takes its form for vectors, so that a result's bits do not depend on the gang. */
static inst *call_of(lowering *g, const node *n, inst *x, inst *y, inst *z) {
    mode m = mode_of(g, n);
    if (!(m & LANES) && g->l->width > 1 && n->primitive->is_rounded_freely) x = m_splat(g->b, n->type, x), m |= LANES;
    return m_primitive(g->b, n->primitive->name, m, x, y, z);
}

/* A choice of the lesser or the greater of two reals is one instruction, which gives its second operand otherwise. */
static inst *selection(lowering *g, const node *n, int reg) {
    const node *by = n->args[0];
    bool is_least = by->args[0] == n->args[1] && by->args[1] == n->args[2];
    if (by->code == N_LT && has_reals(n->type) &&
        (is_least || (by->args[0] == n->args[2] && by->args[1] == n->args[1]))) {
        inst *yes = operand(g, n, 1, reg), *no = operand(g, n, 2, reg);
        return m_apply(g->b, opcode_for(is_least ? I_minss : I_maxss, mode_of(g, n)), mode_of(g, n), yes, no, 0);
    }
    bool splits = facts_of(g->l, n->args[0]).varies && halves_of(n) == 2;
    inst *test = operand(g, n, 0, reg / halves_of(n)), *yes = operand(g, n, 1, reg), *no = operand(g, n, 2, reg);
    return m_pick(g->b, mode_of(g, n), splits ? m_half_mask(g->b, test, reg % 2) : test, yes, no);
}

static inst *operation_in(lowering *g, const node *n, int reg) {
    if (n->code >= N_EQ && n->code <= N_ULE) return comparison(g, n, reg);
    if (n->code == N_CONVERT || n->code == N_UCONVERT) return conversion(g, n, reg);
    if (n->code == N_SELECT) return selection(g, n, reg);
    mode m = mode_of(g, n);
    inst *x = operand(g, n, 0, reg), *y = operand(g, n, 1, reg);
    if (n->code >= N_DIV && n->code <= N_UREM && !has_reals(m)) return division(g, n, x, y);
    switch (n->code) {
    case N_MUL: return product(g, n, x, y, has_short_operands(g->l, n));
    case N_NEGATE: return m_negate(g->b, m, x);
    case N_NOT: return m_not(g->b, m, x);
    case N_BITCAST: return m_bitcast(g->b, m, n->args[0]->type, x);
    case N_CALL: return call_of(g, n, x, y, operand(g, n, 2, reg));
    default: return m_operate(g->b, n->code, m, x, y);
    }
}

inst *fold_lanes(m_builder *b, const char *name, flat_type t, inst *const *registers) {
    inst *x = t == F_U64 ? m_primitive(b, name, PAIRS, registers[0], registers[1], NULL) : *registers;
    for (int apart = b->lanes / 2; apart >= bytes_of(t) / 4; apart /= 2) {
        word_source from[16];
        for (int k = 0; k < b->lanes; k++) from[k] = (word_source){x, k ^ apart};
        x = m_primitive(b, name, t | LANES, x, m_shuffle(b, from), NULL);
    }
    return m_lane(b, t, x, 0);
}

void lower_operation(lowering *g, const node *n) {
    if (n->code == N_FOLD) {
        inst *all[] = {in_lanes_of(g, n->args[0], 0), in_lanes_of(g, n->args[0], halves_of(n) - 1)};
        return define_value(g, n, 0, fold_lanes(g->b, n->name, n->type, all));
    }
    for (int reg = 0; reg < registers_of(g->l, n); reg++) define_value(g, n, reg, operation_in(g, n, reg));
}
