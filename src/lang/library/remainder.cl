/* Remainders. While the quotient is small it is at most one too large, and its product with all the bits leaves the
 * remainder exact. The other cases get the C library's fmod(). */

/* Without fma(), the quotient must fit the high part that excess() takes. */
#define SMALL (HAS_FMA ? BY_TYPE(0x1p22f, 0x1p51) : BY_TYPE(0x1p12f, 0x1p26))

T yoke_fmod(T x, T y) {
    T a = fabs(x), b = fabs(y), quotient = trunc(a / b), first = excess(-quotient, b, -a);
    T size = first < ZERO ? excess(ONE - quotient, b, -a) : first, rest = TIMES_SIGN(size, x);
    if (!((quotient < SMALL) & (size < b))) rest = fmod(x, y);
    return rest;
}

/* Taking out multiples of 2 b keeps the way that ties go. glibc's remainder() gets some of them wrong. */
static T any_remainder(T a, T b) {
    T rest = yoke_fmod(a, TWO * b), less = rest - b;
    return TWO * rest > b ? (TWO * less >= b ? less - b : less) : rest;
}

T yoke_remainder(T x, T y) {
    T a = fabs(x), b = fabs(y), quotient = rint(a / b), rest = excess(-quotient, b, -a);
    if (!((quotient < SMALL) & (TWO * fabs(rest) < b))) rest = any_remainder(a, b);
    return TIMES_SIGN(rest, x);
}
