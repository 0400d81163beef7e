/* Conversions from T to R that saturate or round. One that a cast would do is left out. */

#define R_MAX ((R)((R_UNSIGNED)~0UL >> R_IS_SIGNED))
#define R_MIN ((R)~R_MAX)
#define T_DIGITS (T_BITS - T_IS_SIGNED)
#define R_DIGITS (R_BITS - R_IS_SIGNED)

#if !T_IS_REAL && !R_IS_REAL && (T_DIGITS > R_DIGITS || T_IS_SIGNED > R_IS_SIGNED)
R yoke_convert_sat(T x) {
#if T_IS_SIGNED
    x = max(x, (T)R_MIN);
#endif
#if T_DIGITS > R_DIGITS
    x = min(x, (T)R_MAX);
#endif
    return x;
}

R yoke_convert_sat_rte(T x) { return yoke_convert_sat(x); }
R yoke_convert_sat_rtz(T x) { return yoke_convert_sat(x); }
R yoke_convert_sat_rtp(T x) { return yoke_convert_sat(x); }
R yoke_convert_sat_rtn(T x) { return yoke_convert_sat(x); }

#elif T_IS_REAL && !R_IS_REAL
R yoke_convert_rte(T x) { return rint(x); }
R yoke_convert_rtp(T x) { return ceil(x); }
R yoke_convert_rtn(T x) { return floor(x); }

R yoke_convert_sat(T x) {
#if R_IS_SIGNED
    x = x == x ? x : 0;
#endif
    x = x > (T)R_MIN ? x : (T)R_MIN;
#if R_DIGITS <= FRACTION_BITS
    return x < (T)R_MAX ? x : (T)R_MAX;
#else
    /* Here R_MAX rounds up, to the first real that is out of range. */
    return x < (T)R_MAX ? (R)x : R_MAX;
#endif
}

R yoke_convert_sat_rte(T x) { return yoke_convert_sat(rint(x)); }
R yoke_convert_sat_rtz(T x) { return yoke_convert_sat(x); }
R yoke_convert_sat_rtp(T x) { return yoke_convert_sat(ceil(x)); }
R yoke_convert_sat_rtn(T x) { return yoke_convert_sat(floor(x)); }

#elif R_IS_REAL && T_BITS >= R_BITS + T_IS_REAL
/* A cast rounds to the nearest. Where that went the wrong way, the answer is its neighbour. */
#if T_IS_REAL
static int rounds_up(T x) { return (R)x > x; }
static int rounds_down(T x) { return (R)x < x; }
#else
static int stays_in_range(T x) { return (R)x < (R)T_MAX; }
static int rounds_up(T x) { return stays_in_range(x) ? (T)(R)x > x : 1; }
static int rounds_down(T x) { return stays_in_range(x) ? (T)(R)x < x : 0; }
#endif

static R moved_outwards(R x, int steps) { return JOIN(as_, R)(JOIN(as_, R_UNSIGNED)(x) + steps); }

R yoke_convert_rtz(T x) { return moved_outwards(x, x < 0 ? -rounds_down(x) : -rounds_up(x)); }
R yoke_convert_rtp(T x) { return moved_outwards(x, x < 0 ? -rounds_down(x) : rounds_down(x)); }
R yoke_convert_rtn(T x) { return moved_outwards(x, x < 0 ? rounds_up(x) : -rounds_up(x)); }
#endif
