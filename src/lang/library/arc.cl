/* The inverses of the sine, cosine and tangent. */

/* (atan(x) / x - 1) / x^2 up to tan(pi / 8), from x^2. That leaves the angle within 2^-28.4 and 2^-57.0. */
static T atan_tail(T square) {
#if T_BITS == 32
    return TERMS_5(square, -0.0644983522f, 0.107430997f, -0.142638971f, 0.199995388f, -0.333333318f);
#else
    return TERMS_11(square, -0.019162068915902577, 0.03921955253255129, -0.05085030492810941, 0.058580687568615106,
                    -0.06664502215671447, 0.07692182535116648, -0.09090904549884611, 0.11111111014561013,
                    -0.14285714284657894, 0.1999999999999548, -0.3333333333333333);
#endif
}

/* It starts from the nearest multiple of pi / 4. */
static T positive_atan(T x) {
    int is_low = x < REAL(0.41421356), is_high = x > REAL(2.41421356);
    T start = is_low ? ZERO : is_high ? NAMED(M_PI_2) : NAMED(M_PI_4);
    T r = (is_low ? x : is_high ? -ONE : x - ONE) / (is_low ? ONE : is_high ? x : x + ONE);
    return start + mad(r * r * r, atan_tail(r * r), r);
}

T yoke_atan(T x) { return TIMES_SIGN(positive_atan(fabs(x)), x); }

/* Two zeros and two infinities have no quotient. */
T yoke_atan2(T y, T x) {
    T slope = fabs(y) / fabs(x), angle = positive_atan(fabs(y) != fabs(x) ? slope : y == ZERO ? ZERO : ONE);
    return TIMES_SIGN(TO_BITS(x) & SIGN_BIT ? NAMED(M_PI) - angle : angle, y);
}

/* (asin(x) / x - 1) / x^2 up to a half, from x^2. That leaves the angle within 2^-25.8 and 2^-54.0. */
static T asin_tail(T square) {
#if T_BITS == 32
    return TERMS_5(square, 0.0380850236f, 0.0265545422f, 0.0450013801f, 0.0749885507f, 0.166666724f);
#else
    return TERMS_12(square, 0.028169218060881414, -0.010749050339697808, 0.01603551434914882, 0.0078029494773533175,
                    0.011875494382636922, 0.013929652902326633, 0.017355259955786323, 0.02237204763174451,
                    0.03038194736709848, 0.044642857103423646, 0.07500000000020764, 0.1666666666666665);
#endif
}

/* The arc sine up to a half. Past that, half the angle that is left to pi / 2. */
static T small_arc(T x) {
    T square = x <= HALF ? x * x : mad(x, -HALF, HALF), root = sqrt(square), sine = x <= HALF ? x : root;
    return mad(sine, square * asin_tail(square), sine);
}

T yoke_asin(T x) {
    T r = small_arc(fabs(x));
    return TIMES_SIGN(fabs(x) <= HALF ? r : mad(r, -TWO, NAMED(M_PI_2)), x);
}

T yoke_acos(T x) {
    T r = TIMES_SIGN(small_arc(fabs(x)), x);
    return fabs(x) <= HALF ? NAMED(M_PI_2) - r : mad(r, TWO, x < ZERO ? NAMED(M_PI) : ZERO);
}
