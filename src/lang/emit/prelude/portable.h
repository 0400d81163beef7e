/* Any processor with 16-byte vectors, such as AArch64. A mask is all ones in each running lane of a register. */
// clang-format off
#if LANES == 4
typedef vs32 vbit;
INLINE u32 bits_of(vbit m) { return (m[0] & 1) | (m[1] & 2) | (m[2] & 4) | (m[3] & 8); }
INLINE vbit half_mask(vbit m, int h) { return (vbit){m[2 * h], m[2 * h], m[2 * h + 1], m[2 * h + 1]}; }
INLINE hu32 half_of(vu32 x, int h) { return (hu32){x[2 * h], x[2 * h + 1]}; }
INLINE vu32 join(hu32 a, hu32 b) { return (vu32){a[0], a[1], b[0], b[1]}; }

PLAIN_WIDEN(s32, s64) PLAIN_WIDEN(u32, u64) PLAIN_WIDEN(s32, f64) PLAIN_WIDEN(u32, f64) PLAIN_WIDEN(f32, f64)
PLAIN_NARROW(f64, f32) PLAIN_NARROW(f64, s32) PLAIN_NARROW(f64, u32) PLAIN_NARROW(s64, s32)

INLINE vu32 permute(vu32 x, vu32 from) { return EACH_LANE(vu32, x[from[i] % LANES]); }
INLINE vu32 multiply_shorts(vu32 a, vu32 b) { return a * b; }
INLINE vu32 from_quads(const quad *q) { return q[0]; }
INLINE quad quad_of(vu32 x, int q) { return x; }
INLINE void transpose_quads(vu32 *w) {
    const vu32 a = w[0], b = w[1], c = w[2], d = w[3];
    _Pragma("GCC unroll 4") for (int i = 0; i < 4; i++) w[i] = (vu32){a[i], b[i], c[i], d[i]};
}
INLINE vu64 multiply_low_words(vu64 a, vu64 b) { return (a & 0xffffffff) * (b & 0xffffffff); }

INLINE vf64 whole_product(vf64 a, f64 b) { return a * b; }
#define low_words vf64_to_vu32

#define BLEND(t) PICK(t, (m & (vbit)a) | (~m & (vbit)b))
BLEND(vu32) BLEND(vf32) BLEND(vu64) BLEND(vf64)

#define INSTRUCTIONS(t) ROUNDINGS(LANEWISE_1, t, ) LANEWISE_1(sqrt, t, ) \
    TERNARY(fma, v##t, EACH_LANE(v##t, fma_##t(a[i], b[i], c[i]))) \
    BINARY(lesser, v##t, pick_v##t((vbit)(b < a), b, a)) BINARY(greater, v##t, pick_v##t((vbit)(b > a), b, a))
INSTRUCTIONS(f32)
INSTRUCTIONS(f64)
UNARY(rsqrt, vf32, 1 / sqrt_vf32(a))
LANEWISE_2(smin, u32, ) LANEWISE_2(smax, u32, ) LANEWISE_2(umin, u32, ) LANEWISE_2(umax, u32, )
#endif

#if LANES < 16
INLINE bit any(vbit m) { return bits_of(m); }
INLINE bit all(vbit m) { return bits_of(m) == (1 << LANES) - 1; }
INLINE vbit splat_vbit(bit x) { return splat_vs32(-x); }
INLINE vbit lanes_in(u32 bits) { return (splat_vu32(bits) >> count_vu32(0) & 1) != 0; }
INLINE vbit join_masks(vbit low, vbit high) { return vs64_to_vs32((vs64)low, (vs64)high); }
PLAIN_COMPARISONS(vu32) PLAIN_COMPARISONS(vs32) PLAIN_COMPARISONS(vf32)
PLAIN_COMPARISONS(vu64) PLAIN_COMPARISONS(vs64) PLAIN_COMPARISONS(vf64)
#endif

#if LANES == 4
PLAIN_LOAD(1, u8) PLAIN_LOAD(2, u16) PLAIN_LOAD(4, u32) PLAIN_STORE(1, u8) PLAIN_STORE(2, u16) PLAIN_STORE(4, u32)
INLINE vu64 load_8(u64 at, vbit m) { return (vu64)load_4(at, m); }
INLINE void store_8(u64 at, vbit m, vu64 x) { store_4(at, m, (vu32)x); }
#endif
// clang-format on
