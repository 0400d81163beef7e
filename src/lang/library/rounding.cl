/* Whole parts and what is left of them. */

/* Adding a full half would carry the real just below 0.5 up to 1. */
T yoke_round(T x) { return trunc(x + copysign(BELOW_ONE / 2, x)); }

T yoke_fract(T x, T *whole) {
    T below = floor(x), rest = x - below;
    *whole = below;
    return (x == 0) | (fabs(x) > T_MAX) ? copysign((T)0, x) : rest > BELOW_ONE ? BELOW_ONE : rest;
}

T yoke_modf(T x, T *whole) {
    T inner = trunc(x);
    *whole = inner;
    return copysign(x == inner ? 0 : x - inner, x);
}

/* OpenCL asks for seven bits of the quotient. Taking out multiples of 128 y keeps them, and the way that ties go. */
T yoke_remquo(T x, T y, int *quotient) {
    T divisor = fabs(y), reduced = fmod(fabs(x), 128 * divisor), rest = remainder(reduced, divisor);
    int count = (int)(rest == rest ? rint(reduced / divisor - rest / divisor) : 0) & 127;
    *quotient = (x < 0) != (y < 0) ? -count : count;
    return FROM_BITS(TO_BITS(rest) ^ (TO_BITS(x) & SIGN_BIT));
}
