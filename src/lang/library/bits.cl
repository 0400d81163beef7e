/* Functions of a value's bits. */

T yoke_bitselect(T x, T y, T mask) { return FROM_BITS((U)(TO_BITS(x) ^ ((TO_BITS(x) ^ TO_BITS(y)) & TO_BITS(mask)))); }

#if T_IS_REAL
T yoke_copysign(T x, T y) { return FROM_BITS((TO_BITS(x) & ~SIGN_BIT) | (TO_BITS(y) & SIGN_BIT)); }

T yoke_nextafter(T x, T y) {
    U outwards = (x < y) == (x > 0) ? (U)1 : ~(U)0;
    T next = FROM_BITS(x == 0 ? (TO_BITS(y) & SIGN_BIT) + 1 : TO_BITS(x) + outwards);
    return (x != x) | (y != y) ? x + y : x == y ? y : next;
}
#else
T yoke_rotate(T x, T count) { return (U)x << (count & (T_BITS - 1)) | (U)x >> (-(U)count & (T_BITS - 1)); }
T yoke_ctz(T x) { return popcount((U)(~(U)x & ((U)x - 1))); }

#if T_BITS < 32
T yoke_clz(T x) { return clz((uint)(U)x) - (32 - T_BITS); }
T yoke_popcount(T x) { return popcount((uint)(U)x); }
float yoke_nan(T code) { return NAN; }
#elif !T_IS_SIGNED && T_BITS == 32
float yoke_nan(T code) { return as_float(code | 0x7fc00000); }
#elif !T_IS_SIGNED
double yoke_nan(T code) { return as_double(code | 0x7ff8000000000000); }
#endif
#endif
