/* What printed C calls on vectors, built on the instruction set's own file. */
// clang-format off
INLINE vbit pick_vbit(vbit m, vbit a, vbit b) { return (m & a) | (~m & b); }
PLAIN_WIDEN(f32, s64) PLAIN_WIDEN(f32, u64) PLAIN_NARROW(s64, f32) PLAIN_NARROW(u64, f32)

INLINE vbit lanes_between(vu32 places, s64 start, s64 end) {
    return le_vs32(splat_vs32(start > 0 ? start : 0), (vs32)places) & lt_vs32((vs32)places, splat_vs32(end < 64 ? end : 64));
}

/* Doubles divide 32-bit integers exactly. With a reciprocal, half a unit keeps its rounding from reaching an integer. */
#define HALVES(to, result) to(({ const int h = 0; result; }), ({ const int h = 1; result; }))
BINARY(udiv, vu32, HALVES(vf64_to_vu32, vu32_to_vf64(a, h) / vu32_to_vf64(b, h)))
BINARY(sdiv, vu32, (vu32)HALVES(vf64_to_vs32, vs32_to_vf64((vs32)a, h) / vs32_to_vf64((vs32)b, h)))
INLINE vu32 udiv_by(vu32 a, u32 b) { return HALVES(low_words, whole_product(vu32_to_vf64(a, h) + 0.5, 1.0 / b)); }
INLINE vu32 sdiv_by(vu32 a, u32 b) {
    vu32 sign = (vu32)((vs32)a >> 31), flip = sign ^ (u32)((s32)b >> 31);
    return (udiv_by((a ^ sign) - sign, (s32)b < 0 ? -b : b) ^ flip) - flip;
}
INLINE vu32 urem_by(vu32 a, u32 b) { return a - udiv_by(a, b) * b; }
INLINE vu32 srem_by(vu32 a, u32 b) { return a - sdiv_by(a, b) * b; }
BINARY(urem, vu32, a - udiv_vu32(a, b) * b) BINARY(srem, vu32, a - sdiv_vu32(a, b) * b)

/* Below 2^15, a product with the rounded reciprocal fits a word, and is exact. `b` is a constant. */
INLINE vu32 divide_shorts(vu32 a, u32 b) {
    const u32 shift = 15 + (b > 1 ? 32 - __builtin_clz(b - 1) : 0);
    vu32 reciprocal = splat_vu32(((1u << shift) + b - 1) / b);
    __asm__("" : "+m"(reciprocal)); /* or gcc makes a long chain of shifts */
    return a * reciprocal >> shift;
}

/* Most 64-bit divisions are of small numbers. Below 2^52 an integer is a double's low bits, and divides exactly. */
#define WIDE_DIVISION(name) INLINE vu64 name##_vu64(vu64 a, vu64 b) { \
    if (any(ne_vu64((a | (b - 1)) >> 51, (vu64){0}))) return EACH_LANE(vu64, name##_u64(a[i], b[i])); \
    const u64 bias = as_u64(0x1p52); \
    return (vu64)(trunc_vf64(((vf64)(a | bias) - 0x1p52) / ((vf64)(b | bias) - 0x1p52)) + 0x1p52) ^ bias; }
WIDE_DIVISION(udiv) WIDE_DIVISION(sdiv)
BINARY(urem, vu64, a - udiv_vu64(a, b) * b) BINARY(srem, vu64, a - sdiv_vu64(a, b) * b)

BINARY(umin, vu64, pick_vu64(lt_vu64(a, b), a, b)) BINARY(smin, vu64, pick_vu64(lt_vs64((vs64)a, (vs64)b), a, b))
BINARY(umax, vu64, pick_vu64(lt_vu64(a, b), b, a)) BINARY(smax, vu64, pick_vu64(lt_vs64((vs64)a, (vs64)b), b, a))

INLINE vu32 popcount_vu32(vu32 x) {
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    return (x + (x >> 4) & 0x0f0f0f0f) * 0x01010101 >> 24;
}
INLINE vu64 popcount_vu64(vu64 x) { return x = (vu64)popcount_vu32((vu32)x), (x + (x >> 32)) & 127; }

/* A float's exponent tells the top bit. With the bit below that cleared, rounding cannot reach the next. */
INLINE vu32 clz_vu32(vu32 x) {
    vu32 top = (vu32)__builtin_convertvector((vs32)(x & ~(x >> 1)), vf32) >> 23;
    return umin_vu32(158 - top, splat_vu32(32)) & ~(vu32)((vs32)x >> 31);
}
INLINE vu64 clz_vu64(vu64 x) {
    vu64 both = (vu64)clz_vu32((vu32)x), high = both >> 32;
    return high + (both & 63 & -(high >> 5));
}
INLINE vu64 mul_hi_vu64(vu64 a, vu64 b) {
    vu64 middle = multiply_low_words(a >> 32, b) + (multiply_low_words(a, b) >> 32);
    return multiply_low_words(a >> 32, b >> 32) + (middle >> 32) + (multiply_low_words(a, b >> 32) + (middle & 0xffffffff) >> 32);
}

#define FOLD(name) INLINE u32 fold_##name##_vu32(vu32 x) { \
        _Pragma("GCC unroll 4") for (u32 apart = LANES / 2; apart; apart /= 2) x = name##_vu32(x, permute(x, count_vu32(0) ^ apart)); \
        return x[0]; } \
    INLINE u64 fold_##name##_vu64(vu64 x) { \
        _Pragma("GCC unroll 4") for (u32 apart = LANES / 2; apart > 1; apart /= 2) x = name##_vu64(x, (vu64)permute((vu32)x, count_vu32(0) ^ apart)); \
        return x[0]; }
#define FOLD_BY(name, op) BINARY(name, vu32, a op b) BINARY(name, vu64, a op b) FOLD(name)
FOLD_BY(add, +) FOLD_BY(and, &) FOLD_BY(or, |) FOLD_BY(xor, ^) FOLD(umin) FOLD(umax) FOLD(smin) FOLD(smax)

/* These are rare or slow, and a loop at each use would make a kernel slow to build. */
#define APART static __attribute__((noinline, const, unused))
#define APART_1(name, t, f) APART v##t name##_v##t(v##t a) { return EACH_LANE(v##t, name##_##t(a[i])); }
#define APART_2(name, t, f) APART v##t name##_v##t(v##t a, v##t b) { return EACH_LANE(v##t, name##_##t(a[i], b[i])); }
#define VECTOR_REALS(t, bits) UNARY_MATHS(APART_1, t, ) BINARY_MATHS(APART_2, t, ) APART_1(lgamma, t, ) \
    TERNARY(mad, v##t, MAD(v##t)) UNARY(fabs, v##t, (v##t)((v##bits)a & ~(bits)0 >> 1)) \
    BINARY(fmin, v##t, pick_v##t(eq_v##t(a, a), lesser_v##t(a, b), b)) \
    BINARY(fmax, v##t, pick_v##t(eq_v##t(a, a), greater_v##t(a, b), b))
VECTOR_REALS(f32, u32)
VECTOR_REALS(f64, u64)
#if LANES < 16
UNARY(rsqrt, vf64, 1 / sqrt_vf64(a))
#endif
NATIVES(vf32)
    // clang-format on
