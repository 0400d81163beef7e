/* What AVX2 and AVX-512 spell alike. */
#if LANES > 4
// clang-format off
#if LANES == 16
#define MM(name) _mm512_##name
typedef __m512i raw;
typedef __m256i raw_half;
INLINE hu32 half_of(vu32 x, int h) { return (hu32)(h ? MM(extracti64x4_epi64)((raw)x, 1) : MM(castsi512_si256)((raw)x)); }
INLINE vu32 join(hu32 a, hu32 b) { return (vu32)MM(inserti64x4)(MM(castsi256_si512)((raw_half)a), (raw_half)b, 1); }
#define ROUND(kind, mode) MM(roundscale_##kind)(a, mode | 8)
#else
#define MM(name) _mm256_##name
typedef __m256i raw;
typedef __m128i raw_half;
INLINE hu32 half_of(vu32 x, int h) { return (hu32)(h ? MM(extracti128_si256)((raw)x, 1) : MM(castsi256_si128)((raw)x)); }
INLINE vu32 join(hu32 a, hu32 b) { return (vu32)MM(inserti128_si256)(MM(castsi128_si256)((raw_half)a), (raw_half)b, 1); }
#define ROUND(kind, mode) MM(round_##kind)(a, mode | 8)
#endif

WIDEN(s32, s64, MM(cvtepi32_epi64)((raw_half)a)) WIDEN(u32, u64, MM(cvtepu32_epi64)((raw_half)a))
WIDEN(s32, f64, MM(cvtepi32_pd)((raw_half)a)) WIDEN(f32, f64, MM(cvtps_pd)(a))
NARROW(f64, f32, MM(cvtpd_ps)(a)) NARROW(f64, s32, MM(cvttpd_epi32)(a))

#define INSTRUCTIONS(t, kind) \
    UNARY(sqrt, t, MM(sqrt_##kind)(a)) TERNARY(fma, t, MM(fmadd_##kind)(a, b, c)) UNARY(rint, t, ROUND(kind, 0)) \
    UNARY(floor, t, ROUND(kind, 1)) UNARY(ceil, t, ROUND(kind, 2)) UNARY(trunc, t, ROUND(kind, 3)) \
    BINARY(lesser, t, MM(min_##kind)(b, a)) BINARY(greater, t, MM(max_##kind)(b, a))
INSTRUCTIONS(vf32, ps)
INSTRUCTIONS(vf64, pd)

INLINE void transpose_quads(vu32 *w) {
    raw a = MM(unpacklo_epi32)((raw)w[0], (raw)w[1]), b = MM(unpacklo_epi32)((raw)w[2], (raw)w[3]);
    raw c = MM(unpackhi_epi32)((raw)w[0], (raw)w[1]), d = MM(unpackhi_epi32)((raw)w[2], (raw)w[3]);
    w[0] = (vu32)MM(unpacklo_epi64)(a, b), w[1] = (vu32)MM(unpackhi_epi64)(a, b);
    w[2] = (vu32)MM(unpacklo_epi64)(c, d), w[3] = (vu32)MM(unpackhi_epi64)(c, d);
}
INLINE vu64 multiply_low_words(vu64 a, vu64 b) { return (vu64)MM(mul_epu32)((raw)a, (raw)b); }

BINARY(smin, vu32, (vu32)MM(min_epi32)((raw)a, (raw)b)) BINARY(umin, vu32, (vu32)MM(min_epu32)((raw)a, (raw)b))
BINARY(smax, vu32, (vu32)MM(max_epi32)((raw)a, (raw)b)) BINARY(umax, vu32, (vu32)MM(max_epu32)((raw)a, (raw)b))
// clang-format on
#endif
