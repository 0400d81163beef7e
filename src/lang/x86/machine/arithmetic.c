/* Sums, products, shifts and logic in every mode, with the identities that are exact. */
#include "lang/x86/machine/ir.h"

static int width_of(mode m) { return 8 * element_bytes(m); }
static bool is_shift(node_code code) { return code >= N_SHL && code <= N_USHR; }

inst *m_with(m_builder *b, node_code code, mode m, inst *x, uint64_t bits) {
    return m_operate(b, code, m, x, m_number(b, m, bits));
}

inst *m_not(m_builder *b, mode m, inst *x) { return m_with(b, N_XOR, m, x, UINT64_MAX); }

/* What `x` is an exclusive or of, with these bits; or NULL. */
static inst *flipped(const m_builder *b, mode m, const inst *x, uint64_t bits) {
    uint64_t own;
    bool flips = x->op == I_pxor || x->op == I_pxorq || (x->op == I_xor_ && x->size >= element_bytes(m));
    return flips && m_is_number(b, x->in[IN_B], m, &own) && own == bits ? x->in[IN_A] : NULL;
}

inst *m_inverted(const m_builder *b, mode m, const inst *x) {
    return x->op == I_knotw ? x->in[IN_A] : flipped(b, m, x, m_all_ones(b, m));
}

inst *m_negate(m_builder *b, mode m, inst *x) {
    if (!has_reals(m)) return m_operate(b, N_SUB, m, m_number(b, m, 0), x);
    return flipped(b, m, x, sign_bit(m)) ? x->in[IN_A] : m_with(b, N_XOR, m, x, sign_bit(m));
}

static bool drop_negation(const m_builder *b, mode m, inst **x) {
    inst *plain = flipped(b, m, *x, sign_bit(m));
    if (plain) *x = plain;
    return plain;
}

inst *m_fused(m_builder *b, mode m, inst *x, inst *y, inst *z) {
    int signs = 2 * (drop_negation(b, m, &x) != drop_negation(b, m, &y)) + drop_negation(b, m, &z);
    x86_opcode op = opcode_for(I_fmadd132ss + signs * (I_fmsub132ss - I_fmadd132ss), m);
    inst key = m_key(op, VECTOR, bytes_for(b, m), bytes_for(b, m), x, y, 0);
    key.in[IN_C] = z;
    return m_pure(b, key);
}

inst *m_low_product(m_builder *b, inst *x, inst *y) { return m_apply(b, I_pmuludq, PAIRS, x, y, 0); }

/* A power of two has an exact reciprocal, short of the ends of the range. */
static inst *on_reals(m_builder *b, node_code code, mode m, inst *x, inst *y) {
    static const x86_opcode ops[] = {[N_ADD] = I_addss, [N_MUL] = I_mulss, [N_SUB] = I_subss, [N_DIV] = I_divss};
    uint64_t bits, unit = (uint64_t)1 << (element_bytes(m) == 8 ? 52 : 23), most = sign_bit(m) - 2 * unit;
    if (code == N_DIV && m_is_number(b, y, m, &bits) && !(bits % unit) && bits && bits < most)
        return m_with(b, N_MUL, m, x, most - bits);
    return m_apply(b, opcode_for(ops[code], m), m, x, y, 0);
}

static uint64_t folded(node_code code, mode m, uint64_t x, uint64_t y) {
    switch (code) {
    case N_ADD: return x + y;
    case N_SUB: return x - y;
    case N_MUL: return x * y;
    case N_AND: return x & y;
    case N_OR: return x | y;
    case N_XOR: return x ^ y;
    case N_SHL: return x << y % 64;
    case N_USHR: return x >> y % 64;
    default: return (uint64_t)((int64_t)((x ^ sign_bit(m)) - sign_bit(m)) >> y % 64);
    }
}

static bool is_general(const inst *n, x86_opcode op, mode m) { return n->op == op && n->size >= element_bytes(m); }

static inst *inverse_of(m_builder *b, mode m, inst *x) {
    if (m_inverted(b, m, x)) return m_inverted(b, m, x);
    if (x->bank == MASK) return m_apply(b, I_knotw, m, x, NULL, 0);
    if (m != F_BOOL || x->op != I_set) return NULL;
    return m_pure(b, (inst){.in[IN_C] = x->in[IN_C], .number = x->number ^ 1, .op = I_set, GENERAL, 4});
}

static inst *product_with(m_builder *b, mode m, inst *x, uint64_t y) {
    if (y < 2) return y ? x : m_number(b, m, 0);
    if (!(y & (y - 1))) return m_with(b, N_SHL, m, x, (uint64_t)__builtin_ctzll(y));
    return m & LANES && !((y - 1) & (y - 2)) ? m_operate(b, N_ADD, m, product_with(b, m, x, y - 1), x) : NULL;
}

static inst *simpler_with(m_builder *b, node_code code, mode m, inst *x, uint64_t y) {
    uint64_t more, all = m_all_ones(b, m);
    switch (code) {
    case N_SUB: return m_with(b, N_ADD, m, x, -y);
    case N_MUL: return product_with(b, m, x, y);
    case N_AND: return y == all ? x : y ? NULL : m_number(b, m, 0);
    case N_OR: return y == all ? m_number(b, m, all) : y ? NULL : x;
    case N_XOR: return y == all ? inverse_of(b, m, x) : y ? NULL : x;
    case N_ADD:
        if (is_general(x, I_add, m) && m_is_number(b, x->in[IN_B], m, &more))
            return m_with(b, N_ADD, m, x->in[IN_A], y + more);
        return y ? NULL : x;
    default: return y ? NULL : x;
    }
}

/* By how much `n` shifts its first operand, if it is such a shift by a constant; else 0. */
static int shift_of(const inst *n, mode m, x86_opcode general, x86_opcode in_lanes) {
    if (n->op == opcode_for(in_lanes, m)) return (int)n->number;
    bool is_plain = n->op == general && n->size == element_bytes(m) && n->in[IN_B]->op == I_CONSTANT;
    return is_plain ? (int)(n->in[IN_B]->number % 64) : 0;
}

static inst *rotation(m_builder *b, mode m, inst *x, const inst *y) {
    int left = shift_of(x, m, I_shl, I_pslld), right = shift_of(y, m, I_shr, I_psrld);
    if (!is_whole_number(type_in(m)) || !left || left + right != width_of(m) || x->in[IN_A] != y->in[IN_A]) return NULL;
    if (!(m & LANES)) return m_apply(b, I_rol, m, x->in[IN_A], x->in[IN_B], 0);
    return b->has_masks ? m_apply(b, opcode_for(I_prold, m), m, x->in[IN_A], NULL, left) : NULL;
}

static bool is_joined(const m_builder *b, const inst *mask) {
    return (m_inverted(b, BOOLS, mask) ? mask->in[IN_A] : mask)->op == I_JOIN;
}

static inst *logic_in_lanes(m_builder *b, node_code code, mode m, inst *x, inst *y) {
    if (m == BOOLS && is_joined(b, x) && is_joined(b, y)) {
        inst *low = m_operate(b, code, m, m_half_mask(b, x, 0), m_half_mask(b, y, 0));
        return m_join_masks(b, low, m_operate(b, code, m, m_half_mask(b, x, 1), m_half_mask(b, y, 1)));
    }
    x86_opcode op = x->bank == MASK ? I_kandw : b->has_masks ? I_pandq : I_pand;
    int which = (int)code - N_AND, bytes = x->bank == MASK ? 2 : MAX(bytes_for(b, m), 16);
    inst *cleared = code != N_AND ? NULL : m_inverted(b, m, y) ? y : m_inverted(b, m, x) ? x : NULL;
    if (cleared) y = cleared == y ? x : y, x = cleared->in[IN_A], which = I_pandn - I_pand;
    return m_pure(b, m_key(op + which, x->bank, bytes, bytes, x, y, 0));
}

static inst *shift_in_lanes(m_builder *b, node_code code, mode m, inst *x, inst *y) {
    uint64_t count;
    int family = 2 * ((int)code - N_SHL);
    if (code == N_SHR && m == PAIRS && !b->has_masks) {
        inst *sign = m_operate(b, N_USHR, m, m_number(b, m, sign_bit(m)), y);
        return m_operate(b, N_SUB, m, m_operate(b, N_XOR, m, m_operate(b, N_USHR, m, x, y), sign), sign);
    }
    if (m_is_number(b, y, m, &count)) return m_apply(b, opcode_for(I_pslld + family, m), m, x, NULL, (uint8_t)count);
    return m_apply(b, opcode_for(I_psllvd + family, m), m, x, y, 0);
}

static inst *wide_product(m_builder *b, inst *x, inst *y) {
    uint64_t known;
    inst *high = m_low_product(b, m_with(b, N_USHR, PAIRS, x, 32), y);
    if (!m_is_number(b, y, PAIRS, &known) || known >> 32)
        high = m_operate(b, N_ADD, PAIRS, high, m_low_product(b, x, m_with(b, N_USHR, PAIRS, y, 32)));
    return m_operate(b, N_ADD, PAIRS, m_low_product(b, x, y), m_with(b, N_SHL, PAIRS, high, 32));
}

/* The processor takes a count modulo the width. */
static inst *on_scalars(m_builder *b, node_code code, mode m, inst *x, inst *y) {
    static const x86_opcode ops[] = {
        [N_ADD] = I_add, [N_MUL] = I_imul, [N_AND] = I_and_, [N_OR] = I_or_,  [N_XOR] = I_xor_,
        [N_SUB] = I_sub, [N_SHL] = I_shl,  [N_SHR] = I_sar,  [N_USHR] = I_shr};
    uint64_t bits;
    if (is_shift(code) && y->op == I_and_ && m_is_number(b, y->in[IN_B], m, &bits) && bits == width_of(m) - 1U)
        y = y->in[IN_A];
    if (code == N_SUB && is_general(x, I_add, m) && x->in[IN_A] == y) return x->in[IN_B];
    return m_apply(b, ops[code], m, x, y, 0);
}

inst *m_operate(m_builder *b, node_code code, mode m, inst *x, inst *y) {
    uint64_t first, second;
    bool is_logic = code >= N_AND && code <= N_XOR, knows_y = m_is_number(b, y, m, &second);
    if (code <= N_XOR && x->op == I_CONSTANT && y->op != I_CONSTANT) return m_operate(b, code, m, y, x);
    if (has_reals(m) && !is_logic) return on_reals(b, code, m, x, y);
    if (knows_y && m_is_number(b, x, m, &first)) return m_number(b, m, folded(code, m, first, second));
    inst *simpler = knows_y ? simpler_with(b, code, m, x, second) : NULL;
    if (!simpler && code == N_OR && !(simpler = rotation(b, m, x, y))) simpler = rotation(b, m, y, x);
    if (simpler) return simpler;
    if (x->bank == GENERAL) return on_scalars(b, code, m, x, y);
    if (is_logic) return logic_in_lanes(b, code, m, x, y);
    if (is_shift(code)) return shift_in_lanes(b, code, m, x, y);
    if (code == N_MUL && m == PAIRS && !b->has_masks) return wide_product(b, x, y);
    return m_apply(b, opcode_for(code == N_ADD ? I_paddd : code == N_SUB ? I_psubd : I_pmulld, m), m, x, y, 0);
}
