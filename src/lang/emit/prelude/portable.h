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
INLINE vbit first_lanes(s64 count) { return (vs32)count_vu32(0) < (s32)(count < LANES ? count : LANES); }
INLINE vbit join_masks(vbit low, vbit high) { return vs64_to_vs32((vs64)low, (vs64)high); }
PLAIN_COMPARISONS(vu32) PLAIN_COMPARISONS(vs32) PLAIN_COMPARISONS(vf32)
PLAIN_COMPARISONS(vu64) PLAIN_COMPARISONS(vs64) PLAIN_COMPARISONS(vf64)
PLAIN_STORE(1, u8) PLAIN_STORE(2, u16) PLAIN_SCATTER(4, u32)
BULKY void scatter_8(vu64 at, vbit m, vu64 x) { EACH_RUNNING(m) if (lane % 2) AT(u64, at[lane / 2]) = x[lane / 2]; }
#endif

#if LANES == 4
PLAIN_LOAD(4, u32) PLAIN_STORE(4, u32) PLAIN_GATHER(4, u32)
INLINE vu64 load_8(u64 at, vbit m) { return (vu64)load_4(at, m); }
INLINE void store_8(u64 at, vbit m, vu64 x) { store_4(at, m, (vu32)x); }
INLINE vu64 gather_8(vu64 at, vbit m) { return EACH_LANE(vu64, m[2 * i] ? AT(u64, at[i]) : 0); }
#endif
// clang-format on
