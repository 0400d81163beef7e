/* Exponentials, logarithms and powers. glibc's are slower, some miss OpenCL's bounds, and a call spills every register.
 * A lane's result never depends on the other lanes. */
// clang-format off

/* reduce() gives x - n (high + low), where n times high is exact. scale() gives x 2^n for a whole n; without the
 * instruction it takes two steps, to reach the subnormals. */
#if LANES == 16
#define SCALE(t, bits, kind, fraction_bits, bias) MM(scalef_##kind)(a, b)
#else
#define SCALE(t, bits, kind, fraction_bits, bias) ({ \
    const t units = 3ul << fraction_bits - 1; v##t half = b * (t)0.5 + units; \
    a * (v##t)((v##bits)half + bias << fraction_bits) * (v##t)((v##bits)(b - (half - units) + units) + bias << fraction_bits); })
#endif
#define STEPS(t, bits, kind, fraction_bits, bias) BINARY(scale, v##t, SCALE(t, bits, kind, fraction_bits, bias)) \
    UNARY(nearest, v##t, LANES > 4 ? rint_v##t(a) : a + (t)(3ul << fraction_bits - 1) - (t)(3ul << fraction_bits - 1)) \
    INLINE v##t within_##t(v##t x, t low, t high) { return greater_v##t(lesser_v##t(x, splat_v##t(high)), splat_v##t(low)); } \
    INLINE v##t reduce_##t(v##t x, v##t n, t high, t low) { return mad_v##t(n, splat_v##t(-low), mad_v##t(n, splat_v##t(-high), x)); }
STEPS(f32, u32, ps, 23, 127)
STEPS(f64, u64, pd, 52, 1023)

/* ---- Exponentials ---- */

/* (e^r - 1 - r) / r^2, for |r| up to half of ln 2. */
UNARY(exp_tail, vf32, POLYNOMIAL(f32, a, 0.00138144323f, 0.00836879667f, 0.0416683964f, 0.166665196f, 0.49999994f))
UNARY(exp_tail, vf64, POLYNOMIAL(f64, a, 2.510038549551032e-08, 2.7620088445409746e-07, 2.7557268459997064e-06,
    2.4801521295954376e-05, 0.00019841269863053618, 0.0013888888917213717, 0.008333333333330062, 0.04166666666662413,
    0.16666666666666669, 0.5000000000000001))

#define LN2_HIGH_f32 0.693145751953125f
#define LN2_LOW_f32 1.42860682e-6f
#define LN2_HIGH_f64 0x1.62e42feep-1
#define LN2_LOW_f64 1.9082149292705877e-10
#define LG2_HIGH_f32 0.301025390625f
#define LG2_LOW_f32 4.60503898e-6f
#define LG2_HIGH_f64 0x1.34413508p-2
#define LG2_LOW_f64 1.1451100898021838e-10
#define LN2 0.69314718055994531

/* Past these powers of two, all results are zero or infinite. */
#define EXPONENTIALS(t, least, most) \
    INLINE v##t scaled_exp_##t(v##t r, v##t n) { return scale_v##t(mad_v##t(exp_tail_v##t(r), r * r, r) + 1, n); } \
    INLINE v##t exp_v##t(v##t x) { \
        x = within_##t(x, least * 0.7, most * 0.7); \
        v##t n = nearest_v##t(x * (t)(1 / LN2)); \
        return scaled_exp_##t(reduce_##t(x, n, LN2_HIGH_##t, LN2_LOW_##t), n); } \
    INLINE v##t exp2_v##t(v##t x) { \
        x = within_##t(x, least, most); \
        return scaled_exp_##t((x - nearest_v##t(x)) * (t)LN2, nearest_v##t(x)); } \
    INLINE v##t exp10_v##t(v##t x) { \
        x = within_##t(x, least * 0.31, most * 0.31); \
        v##t n = nearest_v##t(x * (t)3.3219280948873623); \
        return scaled_exp_##t(reduce_##t(x, n, LG2_HIGH_##t, LG2_LOW_##t) * (t)2.3025850929940457, n); }
EXPONENTIALS(f32, -152, 130)
EXPONENTIALS(f64, -1077, 1026)

/* ---- Logarithms of floats ---- */

/* A positive normal x is a power of two times 1 + f, from 2/3 to 4/3. `of_two` and `of_e` are the logarithms of 2 and
 * e in the base that is wanted. */
INLINE vf32 log_of_normal(vf32 x, vf32 shift, f64 of_two, f64 of_e) {
    vs32 power = (vs32)((vu32)x - 0x3f2aaaab) >> 23;
    vf32 f = (vf32)((vu32)x - ((vu32)power << 23)) - 1, n = __builtin_convertvector(power, vf32) + shift;
    vf32 p = POLYNOMIAL(f32, f, 0.140263215f, -0.153885454f, 0.139958143f, -0.164159596f, 0.200111687f, -0.250078201f,
                        0.333331972f, -0.499999374f);
    if (of_e == 1) return mad_vf32(n, splat_vf32(of_two), mad_vf32(p, f * f, f));
    const f32 two_high = (f32)(s32)(of_two * 0x1p14) * 0x1p-14f, e_high = of_e;
    vf32 low = mad_vf32(p * f, splat_vf32(e_high), splat_vf32(of_e - e_high)) * f;
    if (of_two != 1) low = mad_vf32(n, splat_vf32(of_two - two_high), low);
    return mad_vf32(n, splat_vf32(two_high), mad_vf32(f, splat_vf32(e_high), low));
}

INLINE vf32 logarithm(vf32 x, f64 of_e) {
    const vf32 zero = {0}, infinity = splat_vf32(__builtin_inff());
    const f64 of_two = of_e == 1 / LN2 ? 1 : of_e * LN2;
    vbit is_normal = lt_vu32((vu32)x - 0x00800000, splat_vu32(0x7f000000));
    if (LIKELY(all(is_normal))) return log_of_normal(x, -zero, of_two, of_e);
    vf32 result = log_of_normal(pick_vf32(is_normal, x, x * 0x1p23f), pick_vf32(is_normal, zero, splat_vf32(-23)), of_two, of_e);
    result = pick_vf32(lt_vf32(x, infinity), result, x);
    return pick_vf32(eq_vf32(x, zero), -infinity, pick_vf32(lt_vf32(x, zero), splat_vf32(__builtin_nanf("")), result));
}
UNARY(log, vf32, logarithm(a, 1)) UNARY(log2, vf32, logarithm(a, 1 / LN2)) UNARY(log10, vf32, logarithm(a, 0.43429448190325183))

/* ln(1 + w), with what the sum loses put back. Far from 1, that is ln(2x). */
#define ACOSH(t) INLINE v##t acosh_v##t(v##t x) { \
    vbit is_far = lt_v##t(splat_v##t(0x1p28), x); \
    v##t above = x - 1, w = above + sqrt_v##t(mad_v##t(above, above, above + above)), sum = 1 + w; \
    v##t r = log_v##t(pick_v##t(is_far, x, sum)) + pick_v##t(is_far, splat_v##t(LN2), (w - (sum - 1)) / sum); \
    return pick_v##t(lt_v##t(x, splat_v##t(1)), splat_v##t(__builtin_nan("")), r); }
ACOSH(f32) ACOSH(f64)

/* ---- Powers ---- */

/* split() gives a positive x as 2^power times 1 + f, which is within a factor of the root of 2 from 1. excess() gives
 * a b - c with all the product's bits, where c is near that product. */
#define PIECES(t, bits, fraction_bits, bias, least_normal) \
    INLINE v##t split_##t(v##t x, v##t *power) { \
        const bits least = as_##bits(0.70710678118654752), one = (bits)1 << fraction_bits; \
        vbit is_tiny = lt_v##t(x, splat_v##t(least_normal)); \
        v##bits moved = (v##bits)pick_v##t(is_tiny, x * (t)one, x) + (as_##bits(1) - least); \
        *power = (v##t)(moved >> fraction_bits | as_##bits(one)) - \
                 pick_v##t(is_tiny, splat_v##t(one + bias + fraction_bits), splat_v##t(one + bias)); \
        return (v##t)((moved & one - 1) + least) - 1; } \
    INLINE v##t excess_##t(v##t a, v##t b, v##t c) { \
        if (HAS_FMA) return fma_v##t(a, b, -c); \
        const bits kept = ~(bits)0 << fraction_bits / 2 + 1; \
        v##t a_high = (v##t)((v##bits)a & kept), b_high = (v##t)((v##bits)b & kept); \
        return a_high * b_high - c + a_high * (b - b_high) + (a - a_high) * b_high + (a - a_high) * (b - b_high); }
PIECES(f32, u32, 23, 127, 0x1p-126f)
PIECES(f64, u64, 52, 1023, 0x1p-1022)

/* ln(1 + f) is 2s and a tail of s^3 (2/3 + ...), where s is f / (2 + f). These give the tail, as the result and *low. */
INLINE vf32 log_tail_f32(vf32 s, vf32 s_low, vf32 *low) {
    *low = 2 * s_low * (s * s);
    return s * s * s * POLYNOMIAL(f32, s * s, 0.233329128f, 0.285507308f, 0.400001226f, 0.666666666f);
}
INLINE vf64 log_tail_f64(vf64 s, vf64 s_low, vf64 *low) {
    vf64 square = s * s, cube = square * s;
    vf64 cube_low = mad_vf64(excess_f64(s, s, square), s, mad_vf64(3 * square, s_low, excess_f64(square, s, cube)));
    vf64 rest = POLYNOMIAL(f64, square, 0.11725771221811145, 0.11705988156500907, 0.13334813971292003, 0.15384594791762352,
        0.1818181833699257, 0.2222222222164882, 0.2857142857142938, 0.4, 0x1.5555555555555p-55);
    vf64 factor = 2.0 / 3 + rest, factor_low = mad_vf64(s * s_low, splat_vf64(0.8), rest - (factor - 2.0 / 3));
    *low = mad_vf64(cube_low, factor, mad_vf64(cube, factor_low, excess_f64(cube, factor, cube * factor)));
    return cube * factor;
}

/* y magnifies the logarithm's error, so that is kept as two reals. The last sum rounds only once, so that a whole power
 * which the type can hold comes out exact. */
#define POSITIVE_POWER(t, most) INLINE v##t positive_power_v##t(v##t x, v##t y) { \
    v##t power, low, f = split_##t(x, &power), inverse = 1 / (2 + f), s = f * inverse; \
    v##t s_low = excess_##t(-s, f, 2 * s - f) * inverse, tail = log_tail_##t(s, s_low, &low); \
    v##t own = 2 * s + tail, whole = power * LN2_HIGH_##t, high = whole + own; \
    low = own - (high - whole) + (tail - (own - 2 * s) + mad_v##t(power, splat_v##t(LN2_LOW_##t), low + 2 * s_low)); \
    v##t z = within_##t(y * high, -most, most), n = nearest_v##t(z * (t)(1 / LN2)); \
    low = pick_v##t(eq_v##t(z, y * high), mad_v##t(y, low, excess_##t(y, high, z)), (v##t){0}); \
    high = mad_v##t(n, splat_v##t(-LN2_HIGH_##t), z), low = mad_v##t(n, splat_v##t(-LN2_LOW_##t), low); \
    v##t r = high + low, first = 1 + r; \
    return scale_v##t(first + mad_v##t(exp_tail_v##t(r), r * r, mad_v##t(low - (r - high), first, r - (first - 1))), n); }
POSITIVE_POWER(f32, 106) POSITIVE_POWER(f64, 760)

#define POWER(t) INLINE v##t pow_v##t(v##t x, v##t y) { \
    const v##t zero = {0}, one = splat_v##t(1), infinity = splat_v##t(__builtin_inf()), size = fabs_v##t(x); \
    v##t r = positive_power_v##t(size, y); \
    vbit are_finite = lt_v##t(size, infinity) & lt_v##t(fabs_v##t(y), infinity); \
    if (LIKELY(!is_any_hard_##t(are_finite & lt_v##t(zero, x)))) return r; \
    v##t limit = pick_v##t(lt_v##t(one, size) ^ lt_v##t(y, zero), infinity, zero), half = y * (t)0.5; \
    vbit is_whole = eq_v##t(trunc_v##t(y), y); \
    r = pick_v##t(are_finite & lt_v##t(zero, size), r, limit); \
    r = pick_v##t(eq_v##t(size, one) | eq_v##t(y, zero), one, r); \
    r = pick_v##t(is_whole & ne_v##t(trunc_v##t(half), half), with_sign_##t(r, x), r); \
    vbit has_none = (are_finite & lt_v##t(x, zero) & ~is_whole) | (ne_v##t(x, x) & ne_v##t(y, zero)) | (ne_v##t(y, y) & ne_v##t(x, one)); \
    return pick_v##t(has_none, splat_v##t(__builtin_nan("")), r); }
POWER(f32) POWER(f64)

/* Stirling's series, six further on. It has a float's bits and some more. */
INLINE vf64 rough_gamma(vf64 x) {
    vf64 z = x + 6, pair = x * (x + 5), inverse = 1 / z;
    vf64 series = inverse * POLYNOMIAL(f64, inverse * inverse, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12);
    return exp_vf64((z - 0.5) * log_vf64(z) + (series - z + 0.91893853320467274)) / (pair * (pair + 4) * (pair + 6));
}
INLINE vf32 tgamma_vf32(vf32 x) {
    vbit is_easy = lt_vf32((vf32){0}, x) & lt_vf32(x, splat_vf32(36));
    vf32 r = HALVES(vf64_to_vf32, rough_gamma(vf32_to_vf64(x, h)));
    return all(is_easy) ? r : pick_vf32(is_easy, r, EACH_LANE(vf32, tgamma_f32(x[i])));
}

NATIVES(vf32)

/* glibc's is just past OpenCL's bound with this instruction set. */
#if LANES == 4
#define log1p_vf32(x) HALVES(vf64_to_vf32, log1p_vf64(vf32_to_vf64(x, h)))
#endif
// clang-format on
