/* The cube root and the hypotenuse. */

/* The fits are within 2^-10.6 and 2^-19.6 of the root of 1 + f. Halley's step cubes that error, and takes the cube with
 * all its bits, so that a whole root is exact. */
T yoke_cbrt(T x) {
    pieces p = split(fabs(x), ROOT_OF_HALF);
    T rounded = mad(p.power, REAL(0.33333333), ROUNDER), rest = mad(rounded - ROUNDER, -REAL(3.0), p.power);
#if T_BITS == 32
    T fit = TERMS_3(p.f, -0.106245f, 0.33857816f, 0.9998168f);
#else
    T fit = TERMS_6(p.f, 0.026518734989501573, -0.044658741161797376, 0.062341971734931605, -0.11097463688156846,
                    0.33331877588686243, 0.9999991147693981);
#endif
    /* `rest` is -1, 0 or 1, where these parabolas give 2^rest and its cube root. */
    T cube = (ONE + p.f) * TERMS_3(rest, REAL(0.25), REAL(0.75), ONE);
    T guess = fit * TERMS_3(rest, REAL(0.026810787939), REAL(0.233110261955), ONE), square = guess * guess;
    T error = mad(excess(guess, guess, square), guess, excess(square, guess, cube));
    T root = mad(-guess, error / mad(error, TWO, REAL(3.0) * cube), guess);
    root *= FROM_BITS((TO_BITS(rounded) - BIAS) << FRACTION_BITS);
    return (x != ZERO) & (fabs(x) < ENDLESS) ? TIMES_SIGN(root, x) : x;
}

/* Sides whose squares would overflow or lose bits are scaled first. */
T yoke_hypot(T x, T y) {
    T size = fabs(x) + fabs(y), up = BY_TYPE(0x1p100f, 0x1p700), down = BY_TYPE(0x1p-100f, 0x1p-700);
    int is_large = size > BY_TYPE(0x1p60f, 0x1p500), is_small = size < BY_TYPE(0x1p-45f, 0x1p-450);
    T scale = is_large ? down : is_small ? up : ONE, a = x * scale, b = y * scale;
    T length = sqrt(mad(a, a, b * b)) * FROM_BITS(2 * TO_BITS(ONE) - TO_BITS(scale));
    return (fabs(x) == ENDLESS) | (fabs(y) == ENDLESS) ? ENDLESS : length;
}
