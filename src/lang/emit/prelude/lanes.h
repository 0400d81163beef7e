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

/* glibc has all these on vectors since 2.35, and on AArch64 since 2.41. */
#include <features.h>
#if defined __x86_64__ && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235
#if LANES == 16
#define ABI_f32 "_ZGVeN16"
#define ABI_f64 "_ZGVeN8"
#elif LANES == 8
#define ABI_f32 "_ZGVdN8"
#define ABI_f64 "_ZGVdN4"
#else
#define ABI_f32 "_ZGVbN4"
#define ABI_f64 "_ZGVbN2"
#endif
#elif defined __aarch64__ && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 241
#define ABI_f32 "_ZGVnN4"
#define ABI_f64 "_ZGVnN2"
#endif

#ifdef ABI_f32
#define MATHS_1(name, t, f) v##t name##_v##t(v##t) __asm__(ABI_##t "v_" #name #f) __attribute__((const));
#define MATHS_2(name, t, f) v##t name##_v##t(v##t, v##t) __asm__(ABI_##t "vv_" #name #f) __attribute__((const));
#else
#define MATHS_1 LANEWISE_1
#define MATHS_2 LANEWISE_2
#endif

#define VECTOR_REALS(t, bits, f) UNARY_MATHS(MATHS_1, t, f) BINARY_MATHS(MATHS_2, t, f) \
    LANEWISE_1(lgamma, t, ) \
    TERNARY(mad, v##t, MAD(v##t)) UNARY(fabs, v##t, (v##t)((v##bits)a & ~(bits)0 >> 1)) \
    BINARY(fmin, v##t, pick_v##t(eq_v##t(a, a), lesser_v##t(a, b), b)) \
    BINARY(fmax, v##t, pick_v##t(eq_v##t(a, a), greater_v##t(a, b), b))
VECTOR_REALS(f32, u32, f)
VECTOR_REALS(f64, u64, )
LOGARITHMS(MATHS_1, f64, ) LANEWISE_1(tgamma, f64, )

/* The highest power's coefficient comes first. All are fits at Chebyshev's nodes, or minimax. Doubles take two terms
 * at a step, because each step waits for the last. */
#define POLYNOMIAL(t, x, ...) ({ const t c_[] = {__VA_ARGS__}; const u32 n_ = sizeof c_ / sizeof *c_; \
    v##t x_ = x, p_ = splat_v##t(c_[0]); \
    _Pragma("GCC unroll 16") for (u32 i_ = 1; i_ < n_; i_++) \
        if (sizeof(t) == 4 || (i_ == 1 && n_ % 2 == 0)) p_ = mad_v##t(p_, x_, splat_v##t(c_[i_])); \
        else if ((n_ - i_) % 2) p_ = mad_v##t(p_, x_ * x_, mad_v##t(splat_v##t(c_[i_ - 1]), x_, splat_v##t(c_[i_]))); \
    p_; })

/* While the quotient is small it is at most one too large, and a fused product leaves the remainder exact. Other lanes,
 * and near ties of remainder(), go to C's function. */
#define REMAINDERS(t, bits, small) \
    INLINE v##t with_sign_##t(v##t size, v##t sign) { return (v##t)((v##bits)size ^ ((v##bits)sign & ~(~(bits)0 >> 1))); } \
    INLINE bit is_any_hard_##t(vbit is_easy) { return (bits_of(is_easy) ^ bits_of(eq_v##t((v##t){0}, (v##t){0}))) != 0; } \
    INLINE v##t fmod_v##t(v##t a, v##t b) { \
        v##t x = fabs_v##t(a), y = fabs_v##t(b), q = trunc_v##t(x / y), r = fma_v##t(-q, y, x); \
        r = pick_v##t(lt_v##t(r, (v##t){0}), fma_v##t(1 - q, y, x), r); \
        vbit is_easy = lt_v##t(q, splat_v##t(small)) & lt_v##t(r, y); \
        return is_any_hard_##t(is_easy) ? EACH_LANE(v##t, fmod_##t(a[i], b[i])) : with_sign_##t(r, a); } \
    INLINE v##t remainder_v##t(v##t a, v##t b) { \
        v##t x = fabs_v##t(a), y = fabs_v##t(b), q = rint_v##t(x / y), r = fma_v##t(-q, y, x); \
        vbit is_easy = lt_v##t(q, splat_v##t(small)) & lt_v##t(2 * fabs_v##t(r), y); \
        return is_any_hard_##t(is_easy) ? EACH_LANE(v##t, remainder_##t(a[i], b[i])) : with_sign_##t(r, a); }
REMAINDERS(f32, u32, 0x1p22f)
REMAINDERS(f64, u64, 0x1p51)
#if LANES < 16
UNARY(rsqrt, vf64, 1 / sqrt_vf64(a))
#endif

/* The sine of x and so many quarter turns, for x that is not negative. A sine and a cosine share all but its end. */
#if HAS_FMA
INLINE vf32 turned_sine(vf32 x, u32 quarters) {
    vf32 biased = fma_vf32(x, splat_vf32(0.636619772f), splat_vf32(0x1.8p23f)), n = biased - 0x1.8p23f;
    vf32 r = fma_vf32(n, splat_vf32(0x1.ee59dap-50f), fma_vf32(n, splat_vf32(0x1.777a5cp-25f), fma_vf32(n, splat_vf32(-0x1.921fb6p0f), x)));
    vf32 sine = fma_vf32(r * r * r, POLYNOMIAL(f32, r * r, -0.00019570286f, 0.00833266393f, -0.166666642f), r);
    vf32 cosine = POLYNOMIAL(f32, r * r, 2.44403208e-05f, -0.00138874018f, 0.0416666471f, -0.5f, 1);
    vu32 turns = (vu32)biased + quarters;
    return with_sign_f32(pick_vf32(ne_vu32(turns & 1, (vu32){0}), cosine, sine), (vf32)(turns << 30));
}
#define UNLESS_FAR(name, near) UNARY(near_##name, vf32, ({ vbit is_near = lt_vf32(fabs_vf32(a), splat_vf32(0x1p17f)); \
    vf32 r = near; LIKELY(all(is_near)) ? r : pick_vf32(is_near, r, name##_vf32(a)); }))
UNLESS_FAR(sin, with_sign_f32(turned_sine(fabs_vf32(a), 0), a)) UNLESS_FAR(cos, turned_sine(fabs_vf32(a), 1))
#define sin_vf32 near_sin_vf32
#define cos_vf32 near_cos_vf32
#endif

/* (atan(x) / x - 1) / x^2 up to tan(pi / 8), and the same of asin up to a half; from x^2. */
UNARY(atan_tail, vf32, POLYNOMIAL(f32, a, -0.0644983522f, 0.107430997f, -0.142638971f, 0.199995388f, -0.333333318f))
UNARY(atan_tail, vf64, POLYNOMIAL(f64, a, -0.019162068915902577, 0.03921955253255129, -0.05085030492810941,
    0.058580687568615106, -0.06664502215671447, 0.07692182535116648, -0.09090904549884611, 0.11111111014561013,
    -0.14285714284657894, 0.1999999999999548, -0.3333333333333333))
UNARY(asin_tail, vf32, POLYNOMIAL(f32, a, 0.0380850236f, 0.0265545422f, 0.0450013801f, 0.0749885507f, 0.166666724f))
UNARY(asin_tail, vf64, POLYNOMIAL(f64, a, 0.028169218060881414, -0.010749050339697808, 0.01603551434914882,
    0.0078029494773533175, 0.011875494382636922, 0.013929652902326633, 0.017355259955786323, 0.02237204763174451,
    0.03038194736709848, 0.044642857103423646, 0.07500000000020764, 0.1666666666666665))

/* atan starts from the nearest multiple of pi / 4. Past a half, small_arc() gives half the angle that is left to pi / 2. */
#define PI 3.14159265358979324
#define ARCS(t) INLINE v##t atan_v##t(v##t x) { \
        const v##t a = fabs_v##t(x), one = splat_v##t(1); \
        vbit is_low = lt_v##t(a, splat_v##t(0.41421356)), is_high = lt_v##t(splat_v##t(2.41421356), a); \
        v##t start = pick_v##t(is_low, (v##t){0}, pick_v##t(is_high, splat_v##t(PI / 2), splat_v##t(PI / 4))); \
        v##t r = pick_v##t(is_low, a, pick_v##t(is_high, -one, a - 1)) / pick_v##t(is_low, one, pick_v##t(is_high, a, a + 1)); \
        return with_sign_##t(start + mad_v##t(r * r * r, atan_tail_v##t(r * r), r), x); } \
    INLINE v##t small_arc_##t(v##t a, vbit is_low) { \
        v##t square = pick_v##t(is_low, a * a, mad_v##t(a, splat_v##t(-0.5), splat_v##t(0.5))); \
        v##t sine = pick_v##t(is_low, a, sqrt_v##t(square)); \
        return mad_v##t(sine, square * asin_tail_v##t(square), sine); } \
    INLINE v##t asin_v##t(v##t x) { \
        vbit is_low = le_v##t(fabs_v##t(x), splat_v##t(0.5)); \
        v##t r = small_arc_##t(fabs_v##t(x), is_low); \
        return with_sign_##t(pick_v##t(is_low, r, mad_v##t(r, splat_v##t(-2), splat_v##t(PI / 2))), x); } \
    INLINE v##t acos_v##t(v##t x) { \
        vbit is_low = le_v##t(fabs_v##t(x), splat_v##t(0.5)); \
        v##t r = with_sign_##t(small_arc_##t(fabs_v##t(x), is_low), x); \
        return pick_v##t(is_low, (t)(PI / 2) - r, pick_v##t(lt_v##t(x, (v##t){0}), (t)PI + 2 * r, 2 * r)); }
ARCS(f32) ARCS(f64)

/* glibc's is past OpenCL's 2 ulp with AVX2, so a step of Newton's method follows. At zero and infinity that is a NaN. */
INLINE vf32 closer_cbrt(vf32 x) {
    vf32 r = cbrt_vf32(x), closer = r + (x / (r * r) - r) * (1.0f / 3);
    return pick_vf32(eq_vf32(closer, closer), closer, r);
}
#define cbrt_vf32 closer_cbrt
// clang-format on
