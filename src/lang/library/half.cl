/* Halves in memory, as their bits. */

#if T_BITS == 16 && !T_IS_SIGNED
float yoke_load_half(T bits) {
    int size = bits & 0x7fff;
    int normal = (size << 13) + (size < 0x7c00 ? (127 - 15) << 23 : (255 - 31) << 23);
    int wide = size < 0x400 ? as_int(size * 0x1p-24f) : normal;
    return as_float(wide | (uint)(bits & 0x8000) << 16);
}

#elif T_IS_REAL
/* 65535 lies between the largest half and infinity, and every mode rounds it as it does all that is larger. */
static T in_range(T x) { return clamp(x, (T)-65535, (T)65535); }
static int half_exponent(T x) { return max((int)(TO_BITS(fabs(in_range(x))) >> FRACTION_BITS) - BIAS, -14); }

/* In units of the half's last place, so that rounding to a whole number rounds to a half. */
static T in_units(T x) { return in_range(x) * TWO_TO(10 - half_exponent(x)); }

/* The units' leading bit adds to the exponent, and so does a carry. */
static ushort packed(T x, T units) {
    int finite = ((half_exponent(x) + 14) << 10) + (int)fabs(units);
    int sign = TO_BITS(x) >> (T_BITS - 16) & 0x8000;
    return sign | (fabs(x) <= T_MAX ? finite : x == x ? 0x7c00 : 0x7e00);
}

ushort yoke_store_half_rte(T x) { return packed(x, rint(in_units(x))); }
ushort yoke_store_half_rtz(T x) { return packed(x, trunc(in_units(x))); }
ushort yoke_store_half_rtp(T x) { return packed(x, ceil(in_units(x))); }
ushort yoke_store_half_rtn(T x) { return packed(x, floor(in_units(x))); }
#endif
