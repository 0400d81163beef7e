/* Integer division: by a constant (Granlund and Montgomery) or a scalar as a product, and else by way of doubles. */
#include "lang/x86/machine/ir.h"

enum { SHORT_BITS = 15 };

static inst *high_word(m_builder *b, inst *x) { return m_with(b, N_USHR, PAIRS, x, 32); }
static inst *add_pairs(m_builder *b, inst *x, inst *y) { return m_operate(b, N_ADD, PAIRS, x, y); }

static inst *high_words(m_builder *b, inst *x, inst *y, bool is_y_uniform) {
    inst *even = m_low_product(b, x, y), *odd = m_low_product(b, high_word(b, x), is_y_uniform ? y : high_word(b, y));
    word_source from[16];
    for (int k = 0; k < 16; k++) from[k] = (word_source){k % 2 ? odd : even, k | 1};
    return m_shuffle(b, from);
}

inst *m_high_product(m_builder *b, mode m, inst *x, inst *y) {
    if (m == F_U64) return m_apply(b, I_HIGH_PRODUCT, m, x, y, 0);
    if (m == F_U32) {
        x = m_convert(b, false, F_U64, F_U32, x), y = m_convert(b, false, F_U64, F_U32, y);
        return m_with(b, N_USHR, F_U64, m_operate(b, N_MUL, F_U64, x, y), 32);
    }
    if (m == WORDS) return high_words(b, x, y, false);
    inst *low = m_low_product(b, x, y), *high = m_low_product(b, high_word(b, x), high_word(b, y));
    inst *middle = add_pairs(b, m_low_product(b, high_word(b, x), y), high_word(b, low));
    inst *other = add_pairs(b, m_low_product(b, x, high_word(b, y)), m_with(b, N_AND, PAIRS, middle, UINT32_MAX));
    return add_pairs(b, add_pairs(b, high, high_word(b, middle)), high_word(b, other));
}

static inst *sign_of(m_builder *b, mode m, inst *x) { return m_with(b, N_SHR, m, x, 8U * element_bytes(m) - 1); }

static inst *with_sign(m_builder *b, mode m, inst *x, inst *sign) {
    return m_operate(b, N_SUB, m, m_operate(b, N_XOR, m, x, sign), sign);
}

/* `x` is at most 2^bits. */
static inst *by_constant(m_builder *b, mode m, inst *x, uint64_t y, unsigned bits) {
    if (!(y & (y - 1))) return m_with(b, N_USHR, m, x, (uint64_t)__builtin_ctzll(y));
    unsigned width = 8U * element_bytes(m), log = 64 - (unsigned)__builtin_clzll(y);
    const unsigned __int128 one = 1;
    if (bits == SHORT_BITS && log <= SHORT_BITS)
        return m_with(b, N_USHR, m, m_with(b, N_MUL, m, x, (uint64_t)((one << (bits + log)) / y + 1)), bits + log);
    uint64_t factor = (uint64_t)((bits < width ? one << (width - 1 + log) : ((one << log) - y) << width) / y + 1);
    inst *q = m_high_product(b, m, x, m_number(b, m, factor));
    if (bits == width) q = m_operate(b, N_ADD, m, m_with(b, N_USHR, m, m_operate(b, N_SUB, m, x, q), 1), q);
    return m_with(b, N_USHR, m, q, log - 1);
}

static inst *by_signed_constant(m_builder *b, mode m, inst *x, uint64_t y) {
    unsigned width = 8U * element_bytes(m);
    if (y & sign_bit(m) && y != sign_bit(m)) return m_negate(b, m, by_signed_constant(b, m, x, -y & m_all_ones(b, m)));
    inst *sign = sign_of(b, m, x);
    if (y & (y - 1)) return with_sign(b, m, by_constant(b, m, with_sign(b, m, x, sign), y, width - 1), sign);
    x = m_operate(b, N_ADD, m, x, m_with(b, N_AND, m, sign, y - 1));
    x = m_with(b, N_SHR, m, x, (uint64_t)__builtin_ctzll(y));
    return y == sign_bit(m) ? m_negate(b, m, x) : x;
}

/* Those that would trap, by 0 and by -1, are products instead. */
static inst *of_scalars(m_builder *b, bool by_sign, mode m, inst *x, inst *y) {
    inst *is_plain = m_compare(b, N_ULT, m, m_number(b, m, by_sign), m_with(b, N_ADD, m, y, by_sign));
    inst *q = m_apply(b, I_QUOTIENT, m, x, m_pick(b, m, is_plain, y, m_number(b, m, 1)), by_sign);
    return m_pick(b, m, is_plain, q, by_sign ? m_operate(b, N_MUL, m, x, y) : y);
}

static inst *of_words(m_builder *b, bool by_sign, inst *x, inst *y) {
    inst *halves[2];
    for (int h = 0; h < 2; h++) {
        inst *dividend = m_convert_lanes(b, by_sign, F_F64, F_U32, &x, h);
        halves[h] = m_operate(b, N_DIV, DOUBLES, dividend, m_convert_lanes(b, by_sign, F_F64, F_U32, &y, h));
    }
    return m_convert_lanes(b, by_sign, F_U32, F_F64, halves, 0);
}

/* Most are small. Below 2^52 an integer is a double's low bits, and divides exactly. */
static inst *of_pairs(m_builder *b, bool by_sign, inst *x, inst *y) {
    inst *all = m_operate(b, N_OR, PAIRS, x, m_with(b, N_SUB, PAIRS, y, 1)), *bias = m_real(b, DOUBLES, 0x1p52), *q;
    inst *is_small = m_compare(b, N_EQ, PAIRS, m_with(b, N_USHR, PAIRS, all, 51), m_number(b, PAIRS, 0));
    detour d = m_detour(b, RARE, 1);
    m_jump_if(b, m_all(b, PAIRS, is_small), false, d.other, NULL);
    if (m_begin_other(b, &d)) {
        inst *each[8];
        for (int k = 0; k < b->lanes / 2; k++)
            each[k] = of_scalars(b, by_sign, F_U64, m_lane(b, F_U64, x, k), m_lane(b, F_U64, y, k));
        q = m_from_lanes(b, F_U64, each);
        m_end_other(b, &d, &q);
    }
    x = m_operate(b, N_SUB, DOUBLES, m_operate(b, N_OR, PAIRS, x, bias), bias);
    y = m_operate(b, N_SUB, DOUBLES, m_operate(b, N_OR, PAIRS, y, bias), bias);
    q = m_primitive(b, "trunc", DOUBLES, m_operate(b, N_DIV, DOUBLES, x, y), NULL, NULL);
    q = m_operate(b, N_XOR, PAIRS, m_operate(b, N_ADD, DOUBLES, q, bias), bias);
    m_rejoin(b, &d, &q);
    return q;
}

inst *m_quotient(m_builder *b, bool by_sign, mode m, inst *x, inst *y, uint32_t limit_of_x) {
    uint64_t known;
    if (!m_is_number(b, y, m, &known) || !known)
        return m == WORDS   ? of_words(b, by_sign, x, y)
               : m == PAIRS ? of_pairs(b, by_sign, x, y)
                            : of_scalars(b, by_sign, m, x, y);
    if (by_sign && (!limit_of_x || known & sign_bit(m))) return by_signed_constant(b, m, x, known);
    return by_constant(b, m, x, known,
                       !limit_of_x                     ? 8U * element_bytes(m)
                       : limit_of_x <= 1 << SHORT_BITS ? SHORT_BITS
                                                       : 31);
}

/* A product with the reciprocal, rounded down to 32 bits, is the quotient or one less. */
inst *m_divide_by_scalar(m_builder *b, node_code code, inst *words, inst *y) {
    if (code == N_DIV || code == N_REM) {
        inst *sign = sign_of(b, WORDS, words), *own = sign_of(b, F_U32, y);
        inst *x = m_divide_by_scalar(b, code + 1, with_sign(b, WORDS, words, sign), with_sign(b, F_U32, y, own));
        return with_sign(b, WORDS, x, code == N_REM ? sign : m_operate(b, N_XOR, WORDS, sign, m_splat(b, F_U32, own)));
    }
    inst *reciprocal = of_scalars(b, false, F_U32, m_number(b, F_U32, UINT32_MAX), y), *all = m_splat(b, F_U32, y);
    inst *q = high_words(b, words, m_splat(b, F_U32, reciprocal), true);
    inst *left = m_operate(b, N_SUB, WORDS, words, m_operate(b, N_MUL, WORDS, q, all));
    if (code == N_UREM) return m_primitive(b, "umin", WORDS, left, m_operate(b, N_SUB, WORDS, left, all), NULL);
    inst *is_short = m_compare(b, N_ULT, WORDS, m_splat(b, F_U32, m_with(b, N_SUB, F_U32, y, 1)), left);
    return m_pick(b, WORDS, is_short, m_with(b, N_ADD, WORDS, q, 1), q);
}
