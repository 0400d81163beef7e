/* AVX-512. A mask has a bit for each lane of a register. */
#if LANES == 16
// clang-format off
typedef u16 vbit;
INLINE u32 bits_of(vbit m) { return m; }
INLINE bit any(vbit m) { return m; }
INLINE bit all(vbit m) { return m == 0xffff; }
INLINE vbit splat_vbit(bit x) { return -x; }
INLINE vbit lanes_in(u32 bits) { return bits; }
INLINE vbit half_mask(vbit m, int h) { return (u8)(m >> 8 * h); }
INLINE vbit join_masks(vbit low, vbit high) { return MM(kunpackb)(high, low); }

#define INTEGER_TEST(name, t, kind) COMPARE(name, t, MM(cmp##name##_##kind##_mask)((raw)a, (raw)b))
#define INTEGER_TESTS(t, kind) INTEGER_TEST(eq, t, kind) INTEGER_TEST(lt, t, kind) INTEGER_TEST(le, t, kind) \
    COMPARE(ne, t, MM(cmpneq_##kind##_mask)((raw)a, (raw)b))
#define REAL_TEST(name, t, kind, code) COMPARE(name, t, MM(cmp_##kind##_mask)(a, b, code))
#define REAL_TESTS(t, kind) REAL_TEST(eq, t, kind, _CMP_EQ_OQ) REAL_TEST(ne, t, kind, _CMP_NEQ_UQ) \
    REAL_TEST(lt, t, kind, _CMP_LT_OQ) REAL_TEST(le, t, kind, _CMP_LE_OQ) PICK(t, MM(mask_mov_##kind)(b, m, a))
INTEGER_TESTS(vu32, epu32) INTEGER_TESTS(vs32, epi32) INTEGER_TESTS(vu64, epu64) INTEGER_TESTS(vs64, epi64)
REAL_TESTS(vf32, ps) REAL_TESTS(vf64, pd)
PICK(vu32, MM(mask_mov_epi32)((raw)b, m, (raw)a)) PICK(vu64, MM(mask_mov_epi64)((raw)b, m, (raw)a))

WIDEN(u32, f64, MM(cvtepu32_pd)((raw_half)a)) NARROW(f64, u32, MM(cvttpd_epu32)(a))
NARROW(s64, s32, MM(cvtepi64_epi32)((raw)a))

INLINE vu32 permute(vu32 x, vu32 from) { return (vu32)MM(permutexvar_epi32)((raw)from, (raw)x); }
INLINE vu32 permute2(vu32 a, vu32 b, vu32 from) { return (vu32)MM(permutex2var_epi32)((raw)a, (raw)from, (raw)b); }
/* The headers for these would take gcc longer than a small kernel does. */
#ifdef __AVX512VBMI__
INLINE vu32 permute_bytes(vu32 x, vu32 from, u64 kept) {
    __asm__("vpermb %1, %2, %0%{%3%}%{z%}" : "=v"(x) : "v"(x), "v"(from), "Yk"(kept));
    return x;
}
#endif
#ifdef __AVX512BW__
INLINE vu32 multiply_shorts(vu32 a, vu32 b) { __asm__("vpmaddwd %1, %2, %0" : "=v"(a) : "v"(a), "v"(b)); return a; }
#else
INLINE vu32 multiply_shorts(vu32 a, vu32 b) { return a * b; }
#endif
INLINE vu32 from_quads(const quad *q) {
    raw r = MM(inserti32x4)(MM(castsi128_si512)((__m128i)q[0]), (__m128i)q[1], 1);
    return (vu32)MM(inserti32x4)(MM(inserti32x4)(r, (__m128i)q[2], 2), (__m128i)q[3], 3);
}
#define QUAD(n) (quad)MM(extracti32x4_epi32)((raw)x, n)
INLINE quad quad_of(vu32 x, int q) { return !q ? (quad)MM(castsi512_si128)((raw)x) : q == 1 ? QUAD(1) : q == 2 ? QUAD(2) : QUAD(3); }

/* a times b, rounded down, in the low word of a double. */
INLINE vf64 whole_product(vf64 a, f64 b) { return MM(fmadd_round_pd)(a, splat_vf64(b), splat_vf64(0x1p52), 3 | 8); }
INLINE vu32 low_words(vf64 a, vf64 b) { return permute2((vu32)a, (vu32)b, count_vu32(0) * 2); }

/* One step of Newton's method on 14 bits. At zero and infinity that makes a NaN, and the estimate is exact. */
INLINE vf32 rsqrt_vf32(vf32 x) {
    vf32 r = MM(rsqrt14_ps)(x), error = fma_vf32(-x * r, r, splat_vf32(1));
    return MM(mask3_fmadd_ps)(error, r * 0.5f, r, eq_vf32(error, error));
}

INLINE vf64 rsqrt_vf64(vf64 x) {
    vf64 r = MM(rsqrt14_pd)(x), e = fma_vf64(-x * r, r, splat_vf64(1));
    vf64 series = fma_vf64(e * e, fma_vf64(e, splat_vf64(35.0 / 128), splat_vf64(5.0 / 16)), fma_vf64(e, splat_vf64(0.375), splat_vf64(0.5)));
    return MM(mask3_fmadd_pd)(r * e, series, r, eq_vf64(e, e));
}

/* AMD's processors do not prefetch for masked loads. */
#ifdef __SSE4A__
#define UNLESS_FULL(m, full, t, masked) (LIKELY(m == full) ? AT(t, at) : (t)masked)
#else
#define UNLESS_FULL(m, full, t, masked) (t)masked
#endif
INLINE vu32 load_4(u64 at, vbit m) { return UNLESS_FULL(m, 0xffff, vu32, MM(maskz_loadu_epi32)(m, (void *)at)); }
INLINE vu64 load_8(u64 at, vbit m) { return UNLESS_FULL(m, 0xff, vu64, MM(maskz_loadu_epi64)(m, (void *)at)); }
#if defined __AVX512BW__ && defined __AVX512VL__
#define MASKED_LOAD(bytes, t, bits, whole) INLINE vu32 load_##bytes(u64 at, vbit m) { \
    v##t x; \
    if (LIKELY(all(m))) x = AT(v##t, at); \
    else __asm__ volatile("vmovdqu" #bits " (%1), %0%{%2%}%{z%}" : "=v"(x) : "r"(at), "Yk"(m) : "memory"); \
    return whole; }
#else
#define MASKED_LOAD(bytes, t, bits, whole) NARROW_LOAD(bytes, t, whole)
#endif
MASKED_LOAD(1, u8, 8, (vu32)MM(cvtepu8_epi32)((__m128i)x)) MASKED_LOAD(2, u16, 16, (vu32)MM(cvtepu16_epi32)((raw_half)x))
#define MASKED_STORE(bytes, t, bits) INLINE void store_##bytes(u64 at, vbit m, vu32 x) { \
    if (LIKELY(all(m))) AT(v##t, at) = (v##t)MM(cvtepi32_epi##bits)((raw)x); \
    else MM(mask_cvtepi32_storeu_epi##bits)((void *)at, m, (raw)x); }
MASKED_STORE(1, u8, 8) MASKED_STORE(2, u16, 16)
INLINE void store_4(u64 at, vbit m, vu32 x) { MM(mask_storeu_epi32)((void *)at, m, (raw)x); }
INLINE void store_8(u64 at, vbit m, vu64 x) { MM(mask_storeu_epi64)((void *)at, m, (raw)x); }

INLINE hu32 gather_words(vu64 at) { return (hu32)MM(mask_i64gather_epi32)((raw_half){0}, -1, (raw)at, 0, 1); }
INLINE vu32 gather_pairs(vu64 at) { return (vu32)MM(mask_i64gather_epi64)((raw){0}, -1, (raw)at, 0, 1); }
// clang-format on
#endif
