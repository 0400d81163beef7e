/* Halves. In memory they are their bits, and elsewhere floats. Drivers without cl_khr_fp16 get this text too. */

float yoke_load_half(ushort bits) {
    int size = bits & 0x7fff;
    int normal = (size << 13) + (size < 0x7c00 ? (127 - 15) << 23 : (255 - 31) << 23);
    int wide = size < 0x400 ? as_int(size * 0x1p-24f) : normal;
    return as_float(wide | (uint)(bits & 0x8000) << 16);
}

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

#if T_BITS == 32
/* The last place of `large` is that of a half of this size, so the sum rounds there. */
T yoke_nearest_half(T x) {
    T large = as_float(clamp(as_int(x) & 0x7f800000, (BIAS - 14) << 23, (BIAS + 16) << 23) + (13 << 23));
    T size = fabs(x) + large - large;
    return copysign(size > 65504 ? INFINITY : size, x);
}

/* Of a float that is a half already. A NaN keeps its payload. */
ushort yoke_bits_of_half(T x) {
    int size = as_int(x) & 0x7fffffff, normal = (size >> 13) - (size < 0x7f800000 ? (127 - 15) << 10 : (255 - 31) << 10);
    return (as_uint(x) >> 16 & 0x8000) | (size < (BIAS - 14) << 23 ? as_int(fabs(x) + 0.5f) & 0x3ff : normal);
}

/* Any other function of halves is that of floats, rounded. These are rounded afterwards too. */
int yoke_isnormal_half(T x) { return (fabs(x) >= 0x1p-14f) & (fabs(x) <= T_MAX); }

T yoke_fract_half(T x, T *whole) {
    T rest = fract(x, whole);
    return rest > 0x1.ffcp-1f ? 0x1.ffcp-1f : rest;
}

T yoke_bitselect_half(T x, T y, T mask) {
    return yoke_load_half(bitselect(yoke_bits_of_half(x), yoke_bits_of_half(y), yoke_bits_of_half(mask)));
}

T yoke_nextafter_half(T x, T y) {
    T next = x == 0 ? copysign(0x1p-24f, y) : yoke_load_half(yoke_bits_of_half(x) + ((x < y) == (x > 0) ? 1 : -1));
    return (x != x) | (y != y) ? x + y : x == y ? y : next;
}

/* The product is exact. A sum that is not is made odd, so that it cannot pass for a tie. */
T yoke_fma_half(T x, T y, T z) {
    T product = x * y, sum = product + z, taken = sum - product, lost = (product - (sum - taken)) + (z - taken);
    return as_float(as_int(sum) + ((fabs(lost) > 0) & ~as_int(sum) & 1 ? (lost > 0) == (sum > 0) ? 1 : -1 : 0));
}
#endif
