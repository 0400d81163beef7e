/* Moves between lanes, and between lanes and scalars. */
#include "lang/x86/machine/ir.h"

enum { QUAD = 16, EVEN_WORDS = 0x88, ODD_WORDS = 0xdd, ZERO_BYTE = 0x80 };

inst *m_splat(m_builder *b, flat_type t, inst *x) {
    uint64_t bits;
    if (m_is_number(b, x, t, &bits)) return m_number(b, t | LANES, t == F_BOOL ? -bits : bits);
    if (t == F_BOOL) x = m_negate(b, F_U32, x);
    if (t == F_BOOL && b->has_masks) return m_pure(b, m_key(I_COPY, MASK, 2, 4, x, NULL, 0));
    t = type_in(bits_mode(t));
    inst key = m_key(opcode_for(I_pbroadcastd, t), VECTOR, b->vector_bytes, bytes_of(t), NULL, NULL, 0);
    inst *loaded = m_load_again(b, x, key);
    if (loaded) return loaded;
    key.in[IN_A] = x->bank == GENERAL && !b->has_masks ? m_bitcast(b, t == F_U32 ? F_F32 : F_F64, t, x) : x;
    return m_pure(b, key);
}

/* Only the lanes in `mask` count. */
static inst *permuted(m_builder *b, inst *x, const int64_t *from, unsigned mask) {
    bool moves = false, repeats_first = true;
    for (int k = 0; k < b->lanes; k++)
        if (mask >> k & 1) moves |= from[k] != k, repeats_first &= !from[k];
    if (!moves) return x;
    if (repeats_first) return m_splat(b, F_F32, x);
    return m_apply(b, I_permd, WORDS, m_numbers(b, F_U32, from), x, 0);
}

inst *m_permute_two(m_builder *b, inst *x, inst *y, inst *indices) {
    inst key = m_key(I_permt2d, VECTOR, b->vector_bytes, b->vector_bytes, x, indices, 0);
    key.in[IN_C] = y;
    return m_pure(b, key);
}

/* The result so far has lane k's word at held[k]. */
inst *m_shuffle(m_builder *b, const word_source *from) {
    int64_t held[16] = {0};
    inst *result = NULL;
    unsigned done = 0;
    for (int first = 0; first < b->lanes; first++) {
        inst *own = from[first].vector;
        if (!own || done >> first & 1) continue;
        int64_t words[16] = {0};
        unsigned mask = 0;
        for (int k = first; k < b->lanes; k++)
            if (from[k].vector == own)
                mask |= 1U << k, words[k] = from[k].word, held[k] = words[k] + (result ? b->lanes : 0);
        if (result && b->has_masks)
            result = m_permute_two(b, result, own, m_numbers(b, F_U32, held));
        else if (result)
            result = m_apply(b, I_pblendd, WORDS, permuted(b, result, held, done), permuted(b, own, words, mask), mask);
        for (int k = 0; result && k < b->lanes; k++) held[k] = k;
        result = result ? result : own;
        done |= mask;
    }
    return result ? permuted(b, result, held, done) : NULL;
}

inst *m_part(m_builder *b, inst *x, int bytes, int which) {
    x86_opcode op = bytes > QUAD ? I_extracti64x4 : b->has_masks ? I_extracti32x4 : I_extracti128;
    return which ? m_pure(b, m_key(op, VECTOR, bytes, b->vector_bytes, x, NULL, which)) : x;
}

inst *m_concatenate(m_builder *b, inst *x, inst *y, int bytes) {
    x86_opcode op = bytes > QUAD ? I_inserti64x4 : b->has_masks ? I_inserti32x4 : I_inserti128;
    return m_pure(b, m_key(op, VECTOR, 2 * bytes, bytes, x, y, 1));
}

inst *m_from_quads(m_builder *b, inst *const *quads) {
    inst *low = m_concatenate(b, quads[0], quads[1], QUAD);
    return b->lanes == 8 ? low : m_concatenate(b, low, m_concatenate(b, quads[2], quads[3], QUAD), 2 * QUAD);
}

inst m_insert_key(inst *quad, inst *x, int bytes, int at_byte) {
    return m_key(I_pinsrb + __builtin_ctz((unsigned)bytes), VECTOR, QUAD, bytes, quad, x, at_byte / bytes);
}

inst *m_lane(m_builder *b, flat_type t, inst *x, int lane) {
    int bytes = bytes_of(t), at = lane * bytes;
    inst *quad = m_part(b, x, QUAD, at / QUAD);
    if (!(at % QUAD)) return m_bitcast(b, t, bytes == 8 ? F_F64 : F_F32, quad);
    inst key = m_key(opcode_for(I_pextrd, bits_mode(t)), GENERAL, bytes, QUAD, quad, NULL, at % QUAD / bytes);
    return m_bitcast(b, t, bits_mode(t), m_pure(b, key));
}

inst *m_from_lanes(m_builder *b, flat_type t, inst *const *each) {
    inst *quads[4] = {0};
    for (int at = 0, bytes = bytes_of(t); at < b->vector_bytes; at += bytes, each++) {
        inst **quad = &quads[at / QUAD];
        *quad = *quad ? m_pure(b, m_insert_key(*quad, m_bitcast(b, bits_mode(t), t, *each), bytes, at % QUAD))
                      : m_bitcast(b, bytes == 8 ? F_F64 : F_F32, t, *each);
    }
    return m_from_quads(b, quads);
}

inst *m_words_of(m_builder *b, inst *x, inst *y, int half) {
    word_source from[16];
    if (!b->has_masks) return m_apply(b, I_JOIN, WORDS, x, y, half ? ODD_WORDS : EVEN_WORDS);
    for (int k = 0; k < 16; k++) from[k] = (word_source){k < 8 ? x : y, k % 8 * 2 + half};
    return m_shuffle(b, from);
}

inst *m_pair_words(m_builder *b, inst *low, inst *high, int half) {
    word_source from[16];
    for (int k = 0; k < 16; k++) from[k] = (word_source){k % 2 ? high : low, (half * b->lanes + k) / 2};
    return m_shuffle(b, from);
}

inst *m_low_bytes(m_builder *b, inst *x, int bytes) {
    if (b->has_masks && bytes < 3)
        return m_pure(b, m_key(bytes == 1 ? I_pmovdb : I_pmovdw, VECTOR, 16 * bytes, b->vector_bytes, x, NULL, 0));
    uint8_t order[64];
    word_source from[16] = {0};
    for (int i = 0; i < 64; i++) order[i] = i % QUAD < 4 * bytes ? i % QUAD / bytes * 4 + i % QUAD % bytes : ZERO_BYTE;
    x = m_apply(b, I_pshufb, WORDS, x, m_literal(b, order), 0);
    for (int k = 0; k < b->lanes * bytes / 4; k++) from[k] = (word_source){x, k / bytes * 4 + k % bytes};
    return m_shuffle(b, from);
}

void m_transpose_quads(m_builder *b, inst **w) {
    inst *pairs[4];
    for (int i = 0; i < 4; i++)
        pairs[i] = m_apply(b, I_punpckldq + i / 2, WORDS, w[i % 2 ? 2 : 0], w[i % 2 ? 3 : 1], 0);
    for (int i = 0; i < 4; i++) w[i] = m_apply(b, I_punpcklqdq + i % 2, WORDS, pairs[i & 2], pairs[i | 1], 0);
}
