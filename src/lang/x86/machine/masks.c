/* Tests and choices. A scalar truth is 0 or 1. With AVX-512 a mask has a bit for each lane, and anything above those;
 * with AVX2 it is all ones in each lane that runs. */
#include "lang/x86/machine/ir.h"

enum { EQUAL = 0, LESS = 1, AT_MOST = 2, UNORDERED = 3, UNEQUAL = 4, NOT_LESS = 5, NOT_AT_MOST = 6, ORDERED = 7 };
enum { AT_LEAST = 13, GREATER = 14, EVEN_WORDS = 0x88 };

static inst *truth_of(m_builder *b, x86_opcode op, int bytes, inst *x, inst *y, x86_condition condition) {
    inst *flags = m_pure(b, m_key(op, FLAGS, bytes, bytes, x, y, 0));
    return m_pure(b, (inst){.in[IN_C] = flags, .number = condition, .op = I_set, GENERAL, 4});
}

static inst *compare_integers(m_builder *b, node_code code, mode m, inst *x, inst *y) {
    static const x86_condition conditions[][2] = {{IF_e, IF_e},   {IF_ne, IF_ne}, {IF_l, IF_g},
                                                  {IF_le, IF_ge}, {IF_b, IF_a},   {IF_be, IF_ae}};
    uint64_t first, second, bias = code == N_LT || code == N_LE ? sign_bit(m) : 0;
    bool swaps = m_is_number(b, x, m, &first);
    if (!swaps || !m_is_number(b, y, m, &second))
        return truth_of(b, I_cmp, element_bytes(m), swaps ? y : x, swaps ? x : y, conditions[code - N_EQ][swaps]);
    if (first == second) return m_number(b, F_BOOL, code == N_EQ || code == N_LE || code == N_ULE);
    return m_number(b, F_BOOL, code <= N_NE ? code == N_NE : (first ^ bias) < (second ^ bias));
}

/* Unordered operands set the flags of "below" and of "equal", and parity. */
static inst *compare_reals(m_builder *b, node_code code, mode m, inst *x, inst *y) {
    x86_opcode op = opcode_for(I_ucomiss, m);
    int bytes = element_bytes(m);
    if (code == N_NE) return m_not(b, F_BOOL, compare_reals(b, N_EQ, m, x, y));
    if (code != N_EQ) return truth_of(b, op, bytes, y, x, code == N_LT ? IF_a : IF_ae);
    inst *is_ordered = truth_of(b, op, bytes, x, y, IF_np);
    return x == y ? is_ordered : m_operate(b, N_AND, F_BOOL, truth_of(b, op, bytes, x, y, IF_e), is_ordered);
}

static inst *mask_by(m_builder *b, x86_opcode op, mode m, inst *x, inst *y, int predicate) {
    return m_pure(b,
                  m_key(op, bank_for(b, BOOLS), b->has_masks ? 2 : bytes_for(b, m), bytes_for(b, m), x, y, predicate));
}

/* AVX2 has only "equal" and "greater", with a sign. */
static inst *compare_by_greater(m_builder *b, node_code code, mode m, inst *x, inst *y) {
    if (code == N_EQ) return m_apply(b, opcode_for(I_pcmpeqd, m), m, x, y, 0);
    if (code == N_LT) return m_apply(b, opcode_for(I_pcmpgtd, m), m, y, x, 0);
    if (code == N_ULT)
        return m_compare(b, N_LT, m, m_with(b, N_XOR, m, x, sign_bit(m)), m_with(b, N_XOR, m, y, sign_bit(m)));
    return m_not(b, BOOLS, m_compare(b, code - 1, m, y, x));
}

inst *m_compare(m_builder *b, node_code code, mode m, inst *x, inst *y) {
    if (!(m & LANES)) return (has_reals(m) ? compare_reals : compare_integers)(b, code, m, x, y);
    if (!has_reals(m) && !b->has_masks) return compare_by_greater(b, code, m, x, y);
    bool swaps = x->op == I_CONSTANT, is_strict = code == N_LT || code == N_ULT;
    int mirrored = has_reals(m) ? (is_strict ? GREATER : AT_LEAST) : is_strict ? NOT_AT_MOST : NOT_LESS;
    int predicate = code == N_EQ ? EQUAL : code == N_NE ? UNEQUAL : swaps ? mirrored : is_strict ? LESS : AT_MOST;
    x86_opcode op = has_reals(m) ? I_cmpss : code >= N_ULT ? I_pcmpud : I_pcmpd;
    return mask_by(b, opcode_for(op, m), m, swaps ? y : x, swaps ? x : y, predicate);
}

inst *m_flags(m_builder *b, inst *test, x86_condition *condition) {
    *condition = test->op == I_set ? (x86_condition)test->number : IF_ne;
    return test->op == I_set ? test->in[IN_C] : m_pure(b, m_key(I_cmp, FLAGS, 4, 4, test, m_number(b, F_U32, 0), 0));
}

/* A truth as the mask of one real. */
static inst *mask_of_scalar(m_builder *b, mode m, inst *test) {
    static const int predicates[16] = {[IF_a] = LESS,        [IF_ae] = AT_MOST,  [IF_be] = NOT_LESS,
                                       [IF_b] = NOT_AT_MOST, [IF_p] = UNORDERED, [IF_np] = ORDERED};
    const inst *flags = test->op == I_set ? test->in[IN_C] : NULL;
    if (flags && flags->op == opcode_for(I_ucomiss, m) && predicates[test->number])
        return mask_by(b, opcode_for(I_cmpss, m), m, flags->in[IN_B], flags->in[IN_A], predicates[test->number]);
    if (b->has_masks) return m_pure(b, m_key(I_COPY, MASK, 2, 4, test, NULL, 0));
    return m_bitcast(b, F_F64, F_U64, m_negate(b, F_U64, m_convert(b, false, F_U64, F_U32, test)));
}

static inst *pick_integer(m_builder *b, mode m, inst *test, inst *yes, inst *no) {
    uint64_t one, zero;
    if (m_is_number(b, no, m, &zero) && !zero && m_is_number(b, yes, m, &one) && one == 1)
        return m_convert(b, false, type_in(m), F_U32, test);
    x86_condition condition;
    inst *flags = m_flags(b, test, &condition);
    inst key = m_key(I_cmov, GENERAL, element_bytes(m), element_bytes(m), no, yes, condition);
    key.in[IN_C] = flags;
    return m_pure(b, key);
}

static inst *blend(m_builder *b, mode m, inst *mask, inst *yes, inst *no) {
    uint64_t bits;
    int bytes = MAX(bytes_for(b, m), 16);
    bool has_zero = (m_is_number(b, no, m, &bits) && !bits) || (m_is_number(b, yes, m, &bits) && !bits);
    if (b->target->level == X86_SSE2 || (has_zero && !b->has_masks)) {
        inst *some = m_operate(b, N_AND, m, mask, yes);
        return m_operate(b, N_OR, m, some, m_operate(b, N_AND, m, no, m_not(b, m, mask)));
    }
    inst key =
        m_key(b->has_masks ? opcode_for(I_pblendmd, bits_mode(m)) : I_blendvps, VECTOR, bytes, bytes, no, yes, 0);
    key.in[b->has_masks ? IN_MASK : IN_C] = mask;
    return m_pure(b, key);
}

inst *m_pick(m_builder *b, mode m, inst *test, inst *yes, inst *no) {
    uint64_t bits;
    mode truth = truth_mode(m);
    if (yes == no) return yes;
    if (m_is_number(b, test, truth, &bits) && (!bits || bits == m_all_ones(b, truth))) return bits ? yes : no;
    if (m_inverted(b, truth, test)) return m_pick(b, m, test->in[IN_A], no, yes);
    if (yes->bank == GENERAL) return pick_integer(b, m, test, yes, no);
    return blend(b, m, m & LANES ? test : mask_of_scalar(b, m, test), yes, no);
}

inst *m_lanes_in(m_builder *b, unsigned bits) {
    int64_t lanes[16];
    for (int k = 0; k < 16; k++) lanes[k] = -(int64_t)(bits >> k & 1);
    return b->has_masks ? m_number(b, BOOLS, bits) : m_numbers(b, F_U32, lanes);
}

bool m_is_full(const m_builder *b, const inst *mask) {
    uint64_t bits;
    return m_is_number(b, mask, BOOLS, &bits) && bits == m_all_ones(b, BOOLS);
}

inst *m_bits_of(m_builder *b, inst *mask) {
    uint64_t bits;
    if (m_is_number(b, mask, BOOLS, &bits)) return m_number(b, F_U32, bits & ((1U << b->lanes) - 1));
    return m_pure(b, m_key(b->has_masks ? I_COPY : I_movmskps, GENERAL, 4, bytes_for(b, BOOLS), mask, NULL, 0));
}

inst *m_any(m_builder *b, inst *mask) {
    if (m_inverted(b, BOOLS, mask)) return m_not(b, F_BOOL, m_all(b, WORDS, mask->in[IN_A]));
    if (!b->has_masks || mask->op == I_CONSTANT)
        return m_compare(b, N_NE, F_U32, m_bits_of(b, mask), m_number(b, F_U32, 0));
    bool is_union = mask->op == I_korw;
    return truth_of(b, I_kortestw, 2, is_union ? mask->in[IN_A] : mask, is_union ? mask->in[IN_B] : mask, IF_ne);
}

inst *m_all(m_builder *b, mode of, inst *mask) {
    bool is_half = b->has_masks && element_bytes(of) == 8;
    if (!is_half && m_inverted(b, BOOLS, mask)) return m_not(b, F_BOOL, m_any(b, mask->in[IN_A]));
    if (b->has_masks && !is_half && mask->op != I_CONSTANT) return truth_of(b, I_kortestw, 2, mask, mask, IF_b);
    inst *all = m_number(b, F_U32, (1U << b->lanes / (1 + is_half)) - 1), *bits = m_bits_of(b, mask);
    return m_compare(b, N_EQ, F_U32, is_half ? m_operate(b, N_AND, F_U32, bits, all) : bits, all);
}

inst *m_half_mask(m_builder *b, inst *mask, int half) {
    uint64_t bits;
    if (m_is_number(b, mask, BOOLS, &bits) && (!bits || m_is_full(b, mask))) return mask;
    if (mask->op == I_JOIN) return mask->in[half];
    if (m_inverted(b, BOOLS, mask)) return m_not(b, BOOLS, m_half_mask(b, mask->in[IN_A], half));
    if (!b->has_masks) return m_convert_lanes(b, true, F_U64, F_U32, &mask, half);
    return half ? m_apply(b, I_kshiftrw, BOOLS, mask, NULL, 8) : mask;
}

inst *m_join_masks(m_builder *b, inst *low, inst *high) { return m_apply(b, I_JOIN, BOOLS, low, high, EVEN_WORDS); }
