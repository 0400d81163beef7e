/* Logarithms and the inverse hyperbolic functions. */

#define LEAST BY_TYPE(0.6666667f, ROOT_OF_HALF)

/* (ln(1 + f) - f) / f^2, where 1 + f is from LEAST to twice that. That leaves the logarithm within
 * 2^-24.9 and 2^-59.5. */
static T log_tail(T f) {
#if T_BITS == 32
    return TERMS_8(f, 0.140263215f, -0.153885454f, 0.139958143f, -0.164159596f, 0.200111687f, -0.250078201f,
                   0.333331972f, -0.499999374f);
#else
    /* The logarithm is a series in s that starts with 2s, and 2s is f - s f. */
    T inverse = ONE / (TWO + f), s = f * inverse, square = s * s;
    T series = TERMS_7(square, 0.1479673024529367, 0.15313968634258285, 0.18183567727800976, 0.2222219850251608,
                       0.2857142874314877, 0.39999999999410757, 0.6666666666666735);
    return mad(series, s * inverse, -ONE) * inverse;
#endif
}

/* Any x splits into a finite f, so this can go on the power, which is ready first. */
static T with_edges(T logarithm, T x) {
    T of_positive = x < ENDLESS ? logarithm : x, of_others = x == ZERO ? -ENDLESS : NO_NUMBER;
    return x > ZERO ? of_positive : of_others;
}

T yoke_log(T x) {
    pieces p = split(x, LEAST);
    return mad(log_tail(p.f), p.f * p.f, mad(with_edges(p.power, x), NAMED(M_LN2), p.f));
}

/* What ln(1 + f) (high + low) has beyond f high. */
#define SCALED_TAIL(f, high, low) mad(log_tail(f), (f) * (f) * (high), (f) * (low))

T yoke_log2(T x) {
    pieces p = split(x, LEAST);
    T low = SCALED_TAIL(p.f, NAMED(M_LOG2E), BY_TYPE(0x1.4ae0cp-26f, 0x1.777d0ffda0d24p-56));
    return with_edges(p.power, x) + mad(p.f, NAMED(M_LOG2E), low);
}

T yoke_log10(T x) {
    pieces p = split(x, LEAST);
    T low = SCALED_TAIL(p.f, NAMED(M_LOG10E), BY_TYPE(-0x1.5b235ep-27f, 0x1.95355baaafad3p-57));
    return mad(with_edges(p.power, x), LG2_HIGH, mad(p.f, NAMED(M_LOG10E), mad(p.power, LG2_LOW, low)));
}

/* What the sum loses is put back. */
T yoke_log1p(T x) {
    T sum = ONE + x;
    pieces p = split(sum, LEAST);
    T low = mad(log_tail(p.f), p.f * p.f, mad(p.power, LN2_LOW, (x - (sum - ONE)) / sum));
    T logarithm = with_edges(mad(p.power, LN2_HIGH, p.f + low), sum);
    return x == ZERO ? x : logarithm;
}

/* ln(1 + near), or ln(2x) where x is so large that its square could overflow. */
static T area(T x, T near) {
    int is_far = x > REAL(0x1p28);
    return yoke_log1p(is_far ? x - ONE : near) + (is_far ? NAMED(M_LN2) : ZERO);
}

T yoke_acosh(T x) {
    T above = x - ONE, size = area(x, above + sqrt(mad(above, above, above + above)));
    return x < ONE ? NO_NUMBER : size;
}

T yoke_asinh(T x) { return TIMES_SIGN(area(fabs(x), fabs(x) + x * x / (ONE + sqrt(mad(x, x, ONE)))), x); }
T yoke_atanh(T x) { return yoke_log1p(TWO * fabs(x) / (ONE - fabs(x))) * TIMES_SIGN(HALF, x); }
