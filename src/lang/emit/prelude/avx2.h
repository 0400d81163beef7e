/* AVX2. A mask is all ones in each running lane of a register. */
#if LANES == 8
// clang-format off
typedef vs32 vbit;
INLINE u32 bits_of(vbit m) { return (u32)MM(movemask_ps)((vf32)m); }
#define EVERY_LANE(m) (m[0] & m[1] & m[2] & m[3] & m[4] & m[5] & m[6] & m[7])
#define IS_KNOWN_FULL(m) (__builtin_constant_p(EVERY_LANE(m)) && EVERY_LANE(m))
INLINE vbit half_mask(vbit m, int h) { return IS_KNOWN_FULL(m) ? m : (vbit)vs32_to_vs64(m, h); }

INLINE vs32 vs64_to_vs32(vs64 low, vs64 high) {
    return (vs32)MM(permute4x64_pd)((vf64)MM(shuffle_ps)((vf32)low, (vf32)high, 0x88), 0xd8);
}
INLINE vf64 vu32_to_vf64(vu32 x, int h) { return vs32_to_vf64((vs32)(x ^ 0x80000000u), h) + 0x1p31; }
INLINE vu32 vf64_to_vu32(vf64 low, vf64 high) {
    return (vu32)vf64_to_vs32(trunc_vf64(low) - 0x1p31, trunc_vf64(high) - 0x1p31) ^ 0x80000000u;
}

INLINE vu32 permute(vu32 x, vu32 from) { return (vu32)MM(permutevar8x32_epi32)((raw)x, (raw)from); }
INLINE vu32 multiply_shorts(vu32 a, vu32 b) { return (vu32)MM(madd_epi16)((raw)a, (raw)b); }
INLINE vu32 from_quads(const quad *q) { return join(q[0], q[1]); }
#define quad_of half_of

/* a times b, rounded down, in the low word of a double. It must not be a whole number. */
INLINE vf64 whole_product(vf64 a, f64 b) {
    return greater_vf64(fma_vf64(a, splat_vf64(b), splat_vf64(0x1p52 - 0.5)), splat_vf64(0x1p52));
}
INLINE vu32 low_words(vf64 a, vf64 b) { return (vu32)vs64_to_vs32((vs64)a, (vs64)b); }

#define BLEND(t) PICK(t, MM(blendv_ps)((vf32)b, (vf32)a, (vf32)m))
BLEND(vu32) BLEND(vf32) BLEND(vu64) BLEND(vf64)

/* A second-order step on 12 bits. The estimate is no good for zero, infinity and subnormals. */
INLINE vf32 rsqrt_vf32(vf32 x) {
    vf32 r = MM(rsqrt_ps)(x), error = fma_vf32(-x * r, r, splat_vf32(1));
    vf32 refined = fma_vf32(r * error, fma_vf32(error, splat_vf32(0.375f), splat_vf32(0.5f)), r);
    vbit is_good = r * error > -__builtin_inff();
    return LIKELY(bits_of(is_good) == 0xff) ? refined : pick_vf32(is_good, refined, 1 / sqrt_vf32(x));
}

INLINE vu32 load_4(u64 at, vbit m) {
    if (IS_KNOWN_FULL(m)) return AT(vu32, at);
    return (vu32)MM(maskload_epi32)((int *)at, (raw)m);
}
INLINE vu64 load_8(u64 at, vbit m) { return (vu64)load_4(at, m); }

INLINE bit all(vbit m);
INLINE raw_half to_shorts(vu32 x) { return _mm_packus_epi32((raw_half)half_of(x, 0), (raw_half)half_of(x, 1)); }
NARROW_LOAD(1, u8, (vu32)MM(cvtepu8_epi32)((raw_half){(s64)x})) NARROW_LOAD(2, u16, (vu32)MM(cvtepu16_epi32)((raw_half)x))
NARROW_STORE(1, u8, (vu8)_mm_packus_epi16(to_shorts(x & 255), (raw_half){0})[0]) NARROW_STORE(2, u16, (vu16)to_shorts(x & 65535))

/* Masked stores are slow on AMD's processors. */
INLINE void store_4(u64 at, vbit m, vu32 x) {
    if (IS_KNOWN_FULL(m) || LIKELY(bits_of(m) == 0xff)) AT(vu32, at) = x;
    else MM(maskstore_epi32)((int *)at, (raw)m, (raw)x);
}
INLINE void store_8(u64 at, vbit m, vu64 x) { store_4(at, m, (vu32)x); }

INLINE hu32 gather_words(vu64 at) { return (hu32)MM(i64gather_epi32)(0, (raw)at, 1); }
INLINE vu32 gather_pairs(vu64 at) { return (vu32)MM(i64gather_epi64)(0, (raw)at, 1); }
// clang-format on
#endif
