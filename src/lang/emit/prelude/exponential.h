/* Exponentials and the logarithm of floats, within 2 ulp. glibc's miss OpenCL's bounds, and a call spills every
 * register. The polynomials are minimax fits. */
#define HORNER(p, x, next) p = mad_vf32(p, x, splat_vf32(next))

INLINE vf32 within(vf32 x, f32 low, f32 high) {
    return greater_vf32(lesser_vf32(x, splat_vf32(high)), splat_vf32(low));
}

/* e^r 2^n, for a whole n and |r| up to half of ln 2. */
INLINE vf32 scaled_exp(vf32 r, vf32 n) {
    vf32 p = splat_vf32(0.00138144323f);
    HORNER(p, r, 0.00836879667f);
    HORNER(p, r, 0.0416683964f);
    HORNER(p, r, 0.166665196f);
    HORNER(p, r, 0.49999994f);
    p = mad_vf32(p, r * r, r) + 1;
#if LANES == 16
    return MM(scalef_ps)(p, n);
#else
    vs32 whole = __builtin_convertvector(n, vs32), half = whole >> 1; /* in two steps, to reach the subnormals */
    return p * (vf32)((vu32)(half + 127) << 23) * (vf32)((vu32)(whole - half + 127) << 23);
#endif
}

/* x - n (high + low), where n times high is exact. */
INLINE vf32 reduce(vf32 x, vf32 n, f32 high, f32 low) {
    return mad_vf32(n, splat_vf32(-low), mad_vf32(n, splat_vf32(-high), x));
}

INLINE vf32 exp_vf32(vf32 x) {
    x = within(x, -105, 90);
    vf32 n = rint_vf32(x * 1.44269504f);
    return scaled_exp(reduce(x, n, 0.693145751953125f, 1.42860682e-6f), n);
}

INLINE vf32 exp2_vf32(vf32 x) {
    x = within(x, -152, 130);
    return scaled_exp((x - rint_vf32(x)) * 0.693147181f, rint_vf32(x));
}

INLINE vf32 exp10_vf32(vf32 x) {
    x = within(x, -46, 39);
    vf32 n = rint_vf32(x * 3.32192809f);
    return scaled_exp(reduce(x, n, 0.301025390625f, 4.60503898e-6f) * 2.30258509f, n);
}

/* ln(x 2^shift), for a positive normal x, which is split into a power of two and a factor from 2/3 to 4/3. */
INLINE vf32 log_of_normal(vf32 x, vf32 shift) {
    vs32 power = (vs32)((vu32)x - 0x3f2aaaab) >> 23;
    vf32 f = (vf32)((vu32)x - ((vu32)power << 23)) - 1, p = splat_vf32(0.140263215f);
    HORNER(p, f, -0.153885454f);
    HORNER(p, f, 0.139958143f);
    HORNER(p, f, -0.164159596f);
    HORNER(p, f, 0.200111687f);
    HORNER(p, f, -0.250078201f);
    HORNER(p, f, 0.333331972f);
    HORNER(p, f, -0.499999374f);
    return mad_vf32(__builtin_convertvector(power, vf32) + shift, splat_vf32(0.693147181f), mad_vf32(p, f * f, f));
}

INLINE vf32 log_vf32(vf32 x) {
    const vf32 zero = {0}, infinity = splat_vf32(__builtin_inff());
    vbit is_normal = lt_vu32((vu32)x - 0x00800000, splat_vu32(0x7f000000));
    if (LIKELY(all(is_normal))) return log_of_normal(x, -zero);
    vf32 result = log_of_normal(pick_vf32(is_normal, x, x * 0x1p23f), pick_vf32(is_normal, zero, splat_vf32(-23)));
    result = pick_vf32(lt_vf32(x, infinity), result, x);
    return pick_vf32(eq_vf32(x, zero), -infinity, pick_vf32(lt_vf32(x, zero), splat_vf32(__builtin_nanf("")), result));
}

NATIVES(vf32)

/* These two of glibc's are just past OpenCL's bounds, each with one instruction set. */
#define IN_DOUBLES(name, x) HALVES(vf64_to_vf32, name##_vf64(vf32_to_vf64(x, h)))
#if LANES == 16
#define log10_vf32(x) IN_DOUBLES(log10, x)
#elif LANES == 4
#define log1p_vf32(x) IN_DOUBLES(log1p, x)
#endif
