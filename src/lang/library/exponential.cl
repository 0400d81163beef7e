/* Exponentials and the hyperbolic functions. */

/* x - n (high + low), for n + ROUNDER, where n times high is exact. */
#define REDUCED(x, rounded, high, low) mad((rounded)-ROUNDER, -(low), mad((rounded)-ROUNDER, -(high), x))

static T scaled_exp(T r, T rounded) {
    T first = FIRST_FACTOR(rounded);
    return mad(mad(exp_tail(r), r * r, r), first, first) * SECOND_FACTOR(rounded);
}

/* Past these limits, all results are zero or infinite. */
T yoke_exp(T x) {
    T raised = AT_LEAST(x, -BY_TYPE(105.0f, 750.0)), near = AT_MOST(raised, BY_TYPE(90.0f, 711.0));
    T rounded = mad(near, NAMED(M_LOG2E), ROUNDER);
    return scaled_exp(REDUCED(near, rounded, LN2_HIGH, LN2_LOW), rounded);
}

T yoke_exp2(T x) {
    T raised = AT_LEAST(x, -BY_TYPE(152.0f, 1077.0)), near = AT_MOST(raised, BY_TYPE(130.0f, 1026.0));
    T rounded = near + ROUNDER;
    return scaled_exp((near - (rounded - ROUNDER)) * NAMED(M_LN2), rounded);
}

T yoke_exp10(T x) {
    T raised = AT_LEAST(x, -BY_TYPE(47.0f, 330.0)), near = AT_MOST(raised, BY_TYPE(40.0f, 310.0));
    T rounded = mad(near, REAL(3.3219280948873623), ROUNDER);
    return scaled_exp(REDUCED(near, rounded, LG2_HIGH, LG2_LOW) * NAMED(M_LN10), rounded);
}

/* (e^x - 1) / 8, for x from -40. An eighth is finite wherever sinh and cosh are, but loses a subnormal's bits. */
static T eighth_of_expm1(T x) {
    T near = AT_MOST(x, BY_TYPE(90.0f, 711.0)), rounded = mad(near, NAMED(M_LOG2E), ROUNDER);
    T r = REDUCED(near, rounded, LN2_HIGH, LN2_LOW);
    T eighth = FROM_BITS((TO_BITS(rounded) - (BIAS + 3)) << FRACTION_BITS);
    return mad(eighth, mad(exp_tail(r), r * r, r), eighth - REAL(0.125));
}

#define IS_TINY(x) (fabs(x) < REAL(0x1p-60))

T yoke_expm1(T x) {
    T eighth = eighth_of_expm1(AT_LEAST(x, -REAL(40.0)));
    return IS_TINY(x) ? x : REAL(8.0) * eighth;
}

T yoke_sinh(T x) {
    T eighth = eighth_of_expm1(fabs(x));
    T size = mad(eighth, REAL(4.0), HALF * eighth / (eighth + REAL(0.125)));
    return IS_TINY(x) ? x : TIMES_SIGN(size, x);
}

T yoke_cosh(T x) {
    T half_of_exp = mad(eighth_of_expm1(fabs(x)), REAL(4.0), HALF);
    return half_of_exp + REAL(0.25) / half_of_exp;
}

T yoke_tanh(T x) {
    T twice = TWO * fabs(x), eighth = eighth_of_expm1(AT_MOST(twice, REAL(40.0)));
    T size = eighth / (eighth + REAL(0.25));
    return IS_TINY(x) ? x : TIMES_SIGN(size, x);
}
