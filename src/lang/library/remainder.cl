/* Remainders. While the quotient is small it is at most one too large, and a fused product leaves the remainder exact.
 * The other cases, near ties of remainder(), and processors without fma() get the C library's. */

#if HAS_FMA
#define SMALL BY_TYPE(0x1p22f, 0x1p51)

T yoke_fmod(T x, T y) {
    T a = fabs(x), b = fabs(y), quotient = trunc(a / b), first = fma(-quotient, b, a);
    T size = first < ZERO ? fma(ONE - quotient, b, a) : first, rest = TIMES_SIGN(size, x);
    if (!((quotient < SMALL) & (size < b))) rest = fmod(x, y);
    return rest;
}

T yoke_remainder(T x, T y) {
    T a = fabs(x), b = fabs(y), quotient = rint(a / b), rest = TIMES_SIGN(fma(-quotient, b, a), x);
    if (!((quotient < SMALL) & (TWO * fabs(rest) < b))) rest = remainder(x, y);
    return rest;
}
#endif
