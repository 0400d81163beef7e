/* Reading and changing a real's exponent. */

static int has_exponent(T x) { return (x != 0) & (fabs(x) <= T_MAX); }
static T made_normal(T x) { return fabs(x) < LEAST_NORMAL ? x * TWO_TO(FRACTION_BITS) : x; }

static int exponent_of(T x) {
    int field = (TO_BITS(made_normal(x)) & ~SIGN_BIT) >> FRACTION_BITS;
    return field - (fabs(x) < LEAST_NORMAL ? BIAS + FRACTION_BITS : BIAS);
}

/* From 0.5 to just below 1, with the sign. */
static T fraction_of(T x) {
    U kept = SIGN_BIT | (((U)1 << FRACTION_BITS) - 1);
    T fraction = FROM_BITS((TO_BITS(made_normal(x)) & kept) | TO_BITS(REAL(0.5)));
    return has_exponent(x) ? fraction : x;
}

int yoke_ilogb(T x) { return has_exponent(x) ? exponent_of(x) : x == 0 ? FP_ILOGB0 : FP_ILOGBNAN; }
T yoke_logb(T x) { return has_exponent(x) ? exponent_of(x) : x == 0 ? -INFINITY : fabs(x); }

T yoke_frexp(T x, int *exponent) {
    *exponent = has_exponent(x) ? exponent_of(x) + 1 : 0;
    return fraction_of(x);
}

/* The first product is exact, so a subnormal result is rounded only once. */
T yoke_ldexp(T x, int n) {
    int power = exponent_of(x) + 1 + min(max(n, -4 * BIAS), 4 * BIAS);
    power = min(max(power, -BIAS - FRACTION_BITS - 2), BIAS + 2);
    return fraction_of(x) * TWO_TO(power >> 1) * TWO_TO(power - (power >> 1));
}
