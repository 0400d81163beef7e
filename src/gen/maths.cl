// C's library on a device. A function that the user calls as NAME or __builtin_NAME is libc_NAME here.
#define BOTH(define, name, own) define(float, name##f, own) define(double, name, own)
#define ONE(T, name, own) T libc_##name(T x) { return own(x); }
#define TWO(T, name, own) T libc_##name(T x, T y) { return own(x, y); }
#define THREE(T, name, own) T libc_##name(T x, T y, T z) { return own(x, y, z); }
#define SCALED(T, name, own) T libc_##name(T x, int n) { return own(x, n); }
#define ILOGB(T, name, own) int libc_##name(T x) { return isnan(x) ? ILOGB_OF_NAN : x == 0 ? ILOGB_OF_0 : own(x); }
#define TO_LONG(T, name, own) C_LONG libc_##name(T x) { return (C_LONG)own(x); }
#define TO_LONG_LONG(T, name, own) long libc_##name(T x) { return (long)own(x); }
#define UNARY(name) BOTH(ONE, name, name)
#define BINARY(name) BOTH(TWO, name, name)

UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(ceil) UNARY(cos) UNARY(cosh)
UNARY(erf) UNARY(erfc) UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(fabs) UNARY(floor) UNARY(lgamma) UNARY(log)
UNARY(log10) UNARY(log1p) UNARY(log2) UNARY(logb) UNARY(rint) UNARY(round) UNARY(sin) UNARY(sinh) UNARY(sqrt) UNARY(tan)
UNARY(tanh) UNARY(tgamma) UNARY(trunc) BOTH(ONE, nearbyint, rint)
BINARY(atan2) BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(hypot) BINARY(nextafter)
BINARY(pow) BINARY(remainder) BOTH(THREE, fma, fma) BOTH(SCALED, ldexp, ldexp) BOTH(SCALED, scalbn, ldexp)
BOTH(ILOGB, ilogb, ilogb) BOTH(TO_LONG, lrint, rint) BOTH(TO_LONG_LONG, llrint, rint) BOTH(TO_LONG, lround, round)
BOTH(TO_LONG_LONG, llround, round)

// C's macros take a float with a double, which the built-ins do not.
#define COMPARE(name) int libc_##name(double x, double y) { return name(x, y); }
COMPARE(isgreater) COMPARE(isgreaterequal) COMPARE(isless) COMPARE(islessequal) COMPARE(islessgreater) COMPARE(isunordered)

// What glibc's isinf is.
int libc_isinf_sign(double x) { return !isinf(x) ? 0 : x < 0 ? -1 : 1; }

#define FREXP(T, name, own) T libc_##name(T x, int *out) { int n; x = own(x, &n); *out = n; return x; }
#define MODF(T, name, own) T libc_##name(T x, T *out) { T whole; x = own(x, &whole); *out = whole; return x; }
#define REMQUO(T, name, own) T libc_##name(T x, T y, int *out) { int n; x = own(x, y, &n); *out = n; return x; }
#define SINCOS(T, name, own) void libc_##name(T x, T *s, T *c) { *s = sin(x); *c = cos(x); }
BOTH(FREXP, frexp, frexp) BOTH(MODF, modf, modf) BOTH(REMQUO, remquo, remquo) BOTH(SINCOS, sincos, )

#define WHOLE(T, U, prefix, suffix)                                                                                     \
    T libc_##prefix##abs(T x) { return (T)abs(x); }                                                                     \
    int libc_clz##suffix(U x) { return (int)clz(x); }                                                                   \
    int libc_ctz##suffix(U x) { return (int)popcount(~x & (x - 1)); }                                                   \
    int libc_ffs##suffix(T x) { return x ? (int)popcount((U)x ^ ((U)x - 1)) : 0; }                                      \
    int libc_parity##suffix(U x) { return (int)popcount(x) & 1; }                                                       \
    int libc_popcount##suffix(U x) { return (int)popcount(x); }
WHOLE(int, uint, , ) WHOLE(C_LONG, C_ULONG, l, l) WHOLE(long, ulong, ll, ll)
long libc_imaxabs(long x) { return (long)abs(x); }
ushort libc_bswap16(ushort x) { return rotate(x, (ushort)8); }
uint libc_bswap32(uint x) { return rotate(x & 0xFF00FFU, 24U) | rotate(x & 0xFF00FF00U, 8U); }
ulong libc_bswap64(ulong x) {
    x = (x & 0xFF00FF00FF00FFUL) << 8 | (x >> 8 & 0xFF00FF00FF00FFUL);
    return rotate((x & 0xFFFF0000FFFFUL) << 16 | (x >> 16 & 0xFFFF0000FFFFUL), 32UL);
}
C_LONG libc_expect(C_LONG value, C_LONG likely) { return value; }
void libc_unreachable(void) {}
