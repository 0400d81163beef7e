/* Integer arithmetic. What may wrap is done unsigned. */

#if T_BITS == 8
#define WIDER short
#elif T_BITS == 16
#define WIDER int
#else
#define WIDER long
#endif
#if T_IS_SIGNED
#define W WIDER
#else
#define W JOIN(u, WIDER)
#endif

#if T_BITS < 32
T yoke_min(T x, T y) { return min((int)x, (int)y); }
T yoke_max(T x, T y) { return max((int)x, (int)y); }
#endif
T yoke_clamp(T x, T low, T high) { return min(max(x, low), high); }

U yoke_abs_diff(T x, T y) { return (U)max(x, y) - (U)min(x, y); }
T yoke_hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }
T yoke_rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }

#if T_IS_SIGNED
U yoke_abs(T x) { return x < 0 ? -(U)x : (U)x; }

static T limit_towards(T x) { return (x >> (T_BITS - 1)) ^ T_MAX; }

T yoke_add_sat(T x, T y) {
    T sum = (U)x + (U)y;
    return ((x ^ sum) & (y ^ sum)) < 0 ? limit_towards(x) : sum;
}

T yoke_sub_sat(T x, T y) {
    T difference = (U)x - (U)y;
    return ((x ^ y) & (x ^ difference)) < 0 ? limit_towards(x) : difference;
}
#else
U yoke_abs(T x) { return x; }
T yoke_add_sat(T x, T y) { return x + min(y, (T)~x); }
T yoke_sub_sat(T x, T y) { return max(x, y) - y; }
#endif

#if T_BITS == 32
T yoke_mul24(T x, T y) { return (U)x * (U)y; }
T yoke_mad24(T x, T y, T z) { return (U)x * (U)y + (U)z; }
#endif

T yoke_mad_hi(T x, T y, T z) { return (U)mul_hi(x, y) + (U)z; }

#if T_BITS < 64
W yoke_upsample(T high, U low) { return (W)high * ((W)1 << T_BITS) + low; }
T yoke_mul_hi(T x, T y) { return (W)x * y >> T_BITS; }
T yoke_mad_sat(T x, T y, T z) { return clamp((W)((W)x * y + z), (W)T_MIN, (W)T_MAX); }
#elif T_IS_SIGNED
/* Read as unsigned, a negative factor is 2^64 too large, which adds the other factor to the high half. */
T yoke_mul_hi(T x, T y) { return mul_hi((U)x, (U)y) - (U)((x >> 63) & y) - (U)((y >> 63) & x); }

T yoke_mad_sat(T x, T y, T z) {
    U low = (U)x * (U)y + (U)z;
    T high = mul_hi(x, y) + (z >> 63) + (low < (U)z);
    return high == (T)low >> 63 ? (T)low : limit_towards(high);
}
#else
T yoke_mad_sat(T x, T y, T z) { return mul_hi(x, y) ? T_MAX : yoke_add_sat(x * y, z); }
#endif
