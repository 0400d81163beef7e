/* Conversions. Each rounds once; one that is out of range gives whatever the instruction does. */
#include "lang/x86/machine/ir.h"

static inst *reshape(m_builder *b, x86_opcode op, mode to, int size, int source, inst *x, inst *y) {
    return m_pure(b, m_key(op, bank_for(b, to), size, source, x, y, 0));
}

inst *m_bitcast(m_builder *b, mode to, mode from, inst *x) {
    uint64_t bits;
    int bytes = element_bytes(to);
    if (bank_for(b, to) == x->bank) return x;
    if (m_is_number(b, x, from, &bits)) return m_number(b, to, bits);
    inst *loaded = m_load_again(b, x, m_load_key(bank_for(b, to), bytes));
    return loaded ? loaded : reshape(b, I_COPY, to, bytes, bytes, x, NULL);
}

static inst *between_integers(m_builder *b, bool by_sign, flat_type to, inst *x) {
    uint64_t bits;
    if (m_is_number(b, x, F_U32, &bits)) return m_number(b, to, by_sign ? (uint64_t)(int32_t)bits : bits);
    if (to == F_U32 || (!by_sign && x->size == 4)) return x;
    return reshape(b, by_sign ? I_movsxd : I_COPY, to, by_sign ? 8 : 4, 4, x, NULL);
}

/* Half of a large number rounds alike, if it keeps its last bit. */
static inst *to_real(m_builder *b, bool by_sign, flat_type to, flat_type from, inst *x) {
    uint64_t bits;
    if (m_is_number(b, x, from, &bits) && bits < 1 << 24) return m_real(b, to, (double)bits);
    if (by_sign) return reshape(b, opcode_for(I_cvtsi2ss, to), to, 16, bytes_of(from), m_number(b, to, 0), x);
    if (from == F_U32) return to_real(b, true, to, F_U64, between_integers(b, false, F_U64, x));
    inst *half = m_operate(b, N_OR, from, m_with(b, N_USHR, from, x, 1), m_with(b, N_AND, from, x, 1));
    inst *is_large = m_compare(b, N_LT, from, x, m_number(b, from, 0));
    inst *real = to_real(b, true, to, from, m_pick(b, from, is_large, half, x));
    return m_pick(b, to, is_large, m_operate(b, N_ADD, to, real, real), real);
}

/* Without a sign, by way of the conversion with one. */
static inst *beyond_sign(m_builder *b, mode to, mode from, inst *x) {
    inst *edge = m_real(b, from, (double)sign_bit(to)), *is_large = m_compare(b, N_LE, from, edge, x);
    x = m_pick(b, from, is_large, m_operate(b, N_SUB, from, x, edge), x);
    x = to & LANES ? m_convert_lanes(b, true, type_in(to), type_in(from), &x, 0) : m_convert(b, true, to, from, x);
    return m_pick(b, to, is_large, m_with(b, N_XOR, to, x, sign_bit(to)), x);
}

inst *m_convert(m_builder *b, bool by_sign, flat_type to, flat_type from, inst *x) {
    if (to == from) return x;
    if (!has_reals(from)) return has_reals(to) ? to_real(b, by_sign, to, from, x) : between_integers(b, by_sign, to, x);
    if (has_reals(to)) return reshape(b, opcode_for(I_cvtss2sd, from), to, 16, bytes_of(from), x, x);
    if (!by_sign && !b->has_masks)
        return to == F_U32 ? m_convert(b, true, F_U64, from, x) : beyond_sign(b, to, from, x);
    return reshape(b, opcode_for(by_sign ? I_cvttss2si : I_cvttss2usi, from), to, bytes_of(to), 16, x, NULL);
}

static inst *lane_by_lane(m_builder *b, bool by_sign, flat_type to, flat_type from, inst *const *x, int half) {
    inst *each[16];
    int count = b->vector_bytes / bytes_of(to), in_source = b->vector_bytes / bytes_of(from);
    for (int k = 0; k < count; k++) {
        int lane = half * count + k;
        each[k] = m_convert(b, by_sign, to, from, m_lane(b, from, x[lane / in_source], lane % in_source));
    }
    return m_from_lanes(b, to, each);
}

/* Each word becomes the low bits of a double, and the two are added. */
static inst *pairs_to_doubles(m_builder *b, bool by_sign, inst *x) {
    inst *low = m_operate(b, N_OR, PAIRS, m_with(b, N_AND, PAIRS, x, UINT32_MAX), m_real(b, DOUBLES, 0x1p52));
    double bias = 0x1p84 + (by_sign ? 0x1p63 : 0);
    inst *high = m_operate(b, N_XOR, PAIRS, m_with(b, N_USHR, PAIRS, x, 32), m_real(b, DOUBLES, bias));
    return m_operate(b, N_ADD, DOUBLES, m_operate(b, N_SUB, DOUBLES, high, m_real(b, DOUBLES, bias + 0x1p52)), low);
}

/* What AVX2 has no instruction for. */
static inst *by_steps(m_builder *b, bool by_sign, flat_type to, flat_type from, inst *const *x, int half) {
    inst *own[2], *edge = m_real(b, DOUBLES, 0x1p31);
    if (from == F_U64 && to == F_F64) return pairs_to_doubles(b, by_sign, *x);
    if (from == F_U64 || to == F_U64) return lane_by_lane(b, by_sign, to, from, x, half);
    if (from == F_F32) return beyond_sign(b, WORDS, FLOATS, *x);
    if (from == F_F64) {
        for (int h = 0; h < 2; h++)
            own[h] = m_operate(b, N_SUB, DOUBLES, m_primitive(b, "trunc", DOUBLES, x[h], NULL, NULL), edge);
        return m_with(b, N_XOR, WORDS, m_convert_lanes(b, true, to, from, own, 0), sign_bit(WORDS));
    }
    if (to == F_F64) {
        own[0] = m_with(b, N_XOR, WORDS, *x, sign_bit(WORDS));
        return m_operate(b, N_ADD, DOUBLES, m_convert_lanes(b, true, to, from, own, half), edge);
    }
    inst *high = m_apply(b, I_cvtdq2ps, WORDS, m_with(b, N_USHR, WORDS, *x, 16), NULL, 0);
    inst *low = m_apply(b, I_cvtdq2ps, WORDS, m_with(b, N_AND, WORDS, *x, UINT16_MAX), NULL, 0);
    return m_fused(b, FLOATS, high, m_real(b, FLOATS, 0x1p16), low);
}

inst *m_convert_lanes(m_builder *b, bool by_sign, flat_type to, flat_type from, inst *const *x, int half) {
    static const x86_opcode with_sign[][F_F64 + 1] = {
        [F_U32] = {[F_U64] = I_pmovsxdq, I_cvtdq2ps, I_cvtdq2pd},
        [F_U64] = {[F_F32] = I_cvtqq2ps, I_cvtqq2pd},
        [F_F32] = {[F_U32] = I_cvttps2dq, I_cvttps2qq, [F_F64] = I_cvtps2pd},
        [F_F64] = {[F_U32] = I_cvttpd2dq, I_cvttpd2qq, I_cvtpd2ps}};
    bool is_mixed = has_reals(to) != has_reals(from);
    if (from == F_U64 && to == F_U32) return m_words_of(b, x[0], x[1], 0);
    if (is_mixed && !b->has_masks && (!by_sign || from == F_U64 || to == F_U64))
        return by_steps(b, by_sign, to, from, x, half);
    x86_opcode op = with_sign[from][to] + (!by_sign && !(has_reals(to) && has_reals(from)));
    int whole = b->vector_bytes;
    if (bytes_of(to) == bytes_of(from)) return m_apply(b, op, WORDS, *x, NULL, 0);
    if (bytes_of(to) == 8) return reshape(b, op, WORDS, whole, whole / 2, m_part(b, *x, whole / 2, half), NULL);
    inst *low = reshape(b, op, WORDS, whole / 2, whole, x[0], NULL);
    return m_concatenate(b, low, reshape(b, op, WORDS, whole / 2, whole, x[1], NULL), whole / 2);
}
