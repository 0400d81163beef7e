/* The primitives of flat/builder.c. Each gives the bits that its namesake in the C prelude does. */
#include "lang/x86/machine/ir.h"

#include <math.h>

enum { KEEPS_QUIET = 8 }; /* with a rounding mode */

static inst *unary(m_builder *b, x86_opcode first, mode m, inst *x, int byte) {
    return m_apply(b, opcode_for(first, m), m, x, m & LANES ? NULL : x, byte);
}

static inst *times(m_builder *b, mode m, inst *x, inst *y) { return m_operate(b, N_MUL, m, x, y); }

static inst *exact_rsqrt(m_builder *b, mode m, inst *x) {
    return m_operate(b, N_DIV, m, m_real(b, m, 1), unary(b, I_sqrtss, m, x, 0));
}

static inst *linear(m_builder *b, mode m, inst *x, double slope, double start) {
    return m_fused(b, m, x, m_real(b, m, slope), m_real(b, m, start));
}

/* An estimate, and a step of Newton's method or of a higher order. At zero and infinity that makes a NaN. There
 * AVX-512's estimate is exact; AVX2's is no good for subnormals either. */
static inst *reciprocal_root(m_builder *b, mode m, inst *x) {
    if (!(m & LANES) || (m == DOUBLES && !b->has_masks)) return exact_rsqrt(b, m, x);
    inst *r = m_apply(b, !b->has_masks ? I_rsqrtps : m == FLOATS ? I_rsqrt14ps : I_rsqrt14pd, m, x, NULL, 0);
    inst *error = m_fused(b, m, m_negate(b, m, times(b, m, x, r)), r, m_real(b, m, 1));
    inst *series = linear(b, m, error, 0.375, 0.5), *part = times(b, m, r, error);
    if (m == DOUBLES)
        series = m_fused(b, m, times(b, m, error, error), linear(b, m, error, 35.0 / 128, 5.0 / 16), series);
    inst *refined = m == FLOATS && b->has_masks ? m_fused(b, m, error, times(b, m, r, m_real(b, m, 0.5)), r)
                                                : m_fused(b, m, part, series, r);
    if (b->has_masks) return m_pick(b, m, m_compare(b, N_EQ, m, error, error), refined, r);
    inst *is_good = m_compare(b, N_LT, m, m_real(b, m, -INFINITY), part);
    detour d = m_detour(b, RARE, 1);
    m_jump_if(b, m_all(b, m, is_good), false, d.other, NULL);
    if (m_begin_other(b, &d)) m_end_other(b, &d, &(inst *){m_pick(b, m, is_good, refined, exact_rsqrt(b, m, x))});
    m_rejoin(b, &d, &refined);
    return refined;
}

static bool is_plain_number(const m_builder *b, mode m, const inst *x) {
    uint64_t bits, infinity = element_bytes(m) == 8 ? UINT64_C(0x7ff) << 52 : 0xff << 23;
    return m_is_number(b, x, m, &bits) && (bits & ~sign_bit(m)) - 1 < infinity;
}

/* The instruction gives its second operand if they are equal or either is a NaN. */
static inst *real_extreme(m_builder *b, x86_opcode first, mode m, inst *x, inst *y) {
    if (is_plain_number(b, m, y)) return m_apply(b, opcode_for(first, m), m, x, y, 0);
    inst *found = m_apply(b, opcode_for(first, m), m, y, x, 0);
    return is_plain_number(b, m, x) ? found : m_pick(b, m, m_compare(b, N_EQ, m, x, x), found, y);
}

static inst *on_reals(m_builder *b, const char *name, mode m, inst *x, inst *y, inst *z) {
    static const char *const roundings[] = {"rint", "floor", "ceil", "trunc"};
    bool is_old = b->target->level == X86_SSE2;
    if (same_text(name, "mad") && is_old) return m_operate(b, N_ADD, m, times(b, m, x, y), z);
    if (!is_old && (same_text(name, "mad") || same_text(name, "fma"))) return m_fused(b, m, x, y, z);
    for (int i = 0; i < 4 && !is_old; i++)
        if (same_text(name, roundings[i]))
            return unary(b, b->has_masks ? I_rndscaless : I_roundss, m, x, i | KEEPS_QUIET);
    if (same_text(name, "sqrt")) return unary(b, I_sqrtss, m, x, 0);
    if (same_text(name, "rsqrt")) return reciprocal_root(b, m, x);
    if (same_text(name, "fabs")) return m_with(b, N_AND, m, x, ~sign_bit(m));
    if (same_text(name, "divide")) return m_operate(b, N_DIV, m, x, y);
    if (same_text(name, "fmin")) return real_extreme(b, I_minss, m, x, y);
    if (same_text(name, "fmax")) return real_extreme(b, I_maxss, m, x, y);
    return m_call_library(b, name, m, x, y, z);
}

static inst *shifted(m_builder *b, mode m, inst *x, uint64_t count) { return m_with(b, N_USHR, m, x, count); }

static inst *count_ones(m_builder *b, mode m, inst *x) {
    if (!(m & LANES) && b->target->level > X86_SSE2) return m_apply(b, I_popcnt, m, x, NULL, 0);
    const uint64_t ones = UINT64_MAX, pairs = ones / 5;
    x = m_operate(b, N_SUB, m, x, m_with(b, N_AND, m, shifted(b, m, x, 1), ones / 3));
    inst *low = m_with(b, N_AND, m, x, pairs);
    x = m_operate(b, N_ADD, m, low, m_with(b, N_AND, m, shifted(b, m, x, 2), pairs));
    x = m_with(b, N_AND, m, m_operate(b, N_ADD, m, x, shifted(b, m, x, 4)), ones / 17);
    if (element_bytes(m) == 8) x = m_operate(b, N_ADD, m, x, shifted(b, m, x, 32));
    x = m_with(b, N_MUL, m & LANES ? WORDS : F_U32, x, ones / 255);
    return element_bytes(m) == 8 ? m_with(b, N_AND, m, shifted(b, m, x, 24), 127) : shifted(b, m, x, 24);
}

/* With AVX2 a float's exponent tells the top bit. With the bit below that cleared, rounding cannot reach the next. */
static inst *leading_zeros(m_builder *b, mode m, inst *x) {
    if (b->target->level == X86_SSE2) {
        for (unsigned by = 1; by < 8U * element_bytes(m); by *= 2) x = m_operate(b, N_OR, m, x, shifted(b, m, x, by));
        return count_ones(b, m, m_not(b, m, x));
    }
    if (!(m & LANES) || b->has_masks) return m_apply(b, m & LANES ? opcode_for(I_plzcntd, m) : I_lzcnt, m, x, NULL, 0);
    if (m == PAIRS) {
        inst *both = leading_zeros(b, WORDS, x), *high = shifted(b, m, both, 32);
        inst *is_low = m_negate(b, m, shifted(b, m, high, 5));
        return m_operate(b, N_ADD, m, high, m_operate(b, N_AND, m, m_with(b, N_AND, m, both, 63), is_low));
    }
    inst *top = m_apply(b, I_cvtdq2ps, m, m_operate(b, N_AND, m, x, m_not(b, m, shifted(b, m, x, 1))), NULL, 0);
    inst *count = m_operate(b, N_SUB, m, m_number(b, m, 158), shifted(b, m, top, 23));
    count = m_apply(b, I_pminud, m, count, m_number(b, m, 32), 0);
    return m_operate(b, N_AND, m, count, m_not(b, m, m_with(b, N_SHR, m, x, 31)));
}

static inst *on_integers(m_builder *b, const char *name, mode m, inst *x, inst *y) {
    static const char *const folds[] = {[N_ADD] = "add", [N_AND] = "and", [N_OR] = "or", [N_XOR] = "xor"};
    for (node_code code = N_ADD; code <= N_XOR; code++)
        if (folds[code] && same_text(name, folds[code])) return m_operate(b, code, m, x, y);
    if (same_text(name, "popcount")) return count_ones(b, m, x);
    if (same_text(name, "clz")) return leading_zeros(b, m, x);
    if (same_text(name, "mul_hi")) return m_high_product(b, m, x, y);
    bool by_sign = *name == 's', is_most = same_text(name + 1, "max");
    if (!is_most && !same_text(name + 1, "min")) return m_call_library(b, name, m, x, y, NULL);
    if (m == WORDS || (m == PAIRS && b->has_masks))
        return m_apply(b, opcode_for(I_pminsd + 2 * !by_sign + 4 * is_most, m), m, x, y, 0);
    return m_pick(b, m, m_compare(b, by_sign ? N_LT : N_ULT, m, x, y), is_most ? y : x, is_most ? x : y);
}

/* It also takes the names of atomics and folds, such as "add". */
inst *m_primitive(m_builder *b, const char *name, mode m, inst *x, inst *y, inst *z) {
    if (starts_with(name, "native_")) name += strlen("native_");
    return has_reals(m) ? on_reals(b, name, m, x, y, z) : on_integers(b, name, m, x, y);
}
