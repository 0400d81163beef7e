/* What printed C calls on vectors, built on the instruction set's own file. */
// clang-format off
INLINE vbit pick_vbit(vbit m, vbit a, vbit b) { return (m & a) | (~m & b); }
PLAIN_LOAD(1, u8) PLAIN_LOAD(2, u16) PLAIN_GATHER(1, u8) PLAIN_GATHER(2, u16) PLAIN_SCATTER(1, u8) PLAIN_SCATTER(2, u16)
PLAIN_WIDEN(f32, s64) PLAIN_WIDEN(f32, u64) PLAIN_NARROW(s64, f32) PLAIN_NARROW(u64, f32)

/* Each lane's word `index` of the private memory that starts at `words`. */
#define OWN_WORD(words, index, h) ((u64)(words) + vu32_to_vu64(((index) * (PARTS * LANES) + count_vu32(0)), h) * 4)
#define OWN_WORDS(words, index) OWN_WORD(words, index, 0), OWN_WORD(words, index, 1)

/* Neighbouring items use one word of records that are `size` words long. */
#if LANES > 4
INLINE vu32 load_spaced(u64 at, vbit m, u32 size) {
    if (!LIKELY(all(m))) return gather_4(at + count_vu64(0) * 4 * size, at + count_vu64(1) * 4 * size, m);
    vu32 words = count_vu32(0) * size, r = {0};
    UNROLLED for (u32 k = 0; k < size; k++) {
        u32 start = k + 1 < size ? k * LANES : size * (LANES - 1) + 1 - LANES; /* not past the last lane's word */
        r = pick_vu32(le_vu32(splat_vu32(start), words), permute(AT(vu32, at + 4 * start), words - start), r);
    }
    return r;
}

/* The first `count` words of each. */
INLINE void store_spaced(u64 at, vbit m, u32 size, u32 count, const vu32 *fields) {
    UNROLLED for (u32 k = 0; k < size; k++) {
        vu32 item = count_vu32(k) / size, field = count_vu32(k) % size, r = permute(fields[0], item);
        UNROLLED for (u32 i = 1; i < count; i++) r = pick_vu32(eq_vu32(field, splat_vu32(i)), permute(fields[i], item), r);
        vbit stored = count == size ? splat_vbit(1) : lt_vu32(field, splat_vu32(count));
        if (!LIKELY(all(m))) stored &= ne_vu32(permute(pick_vu32(m, splat_vu32(1), (vu32){0}), item), (vu32){0});
        store_4(at + 4 * LANES * k, stored, r);
    }
}
#else
INLINE vu32 load_spaced(u64 at, vbit m, u32 size) { return EACH_LANE(vu32, m[i] ? AT(u32, at + 4 * size * i) : 0); }
INLINE void store_spaced(u64 at, vbit m, u32 size, u32 count, const vu32 *fields) {
    EACH_RUNNING(m) UNROLLED for (u32 i = 0; i < count; i++) AT(u32, at + 4 * (size * lane + i)) = fields[i][lane];
}
#endif

/* Whether an index gets through the lanes without wrapping. */
INLINE bit stays_u32(u32 first, s64 stride) {
    s64 reach = stride * (LANES - 1);
    return reach > 0 ? first <= 0xffffffffl - reach : first >= -reach;
}
INLINE bit stays_s32(u32 first, s64 stride) {
    s64 reach = stride * (LANES - 1);
    return reach > 0 ? (s32)first <= 0x7fffffffl - reach : (s32)first >= -0x80000000l - reach;
}
INLINE bit counts_up_vu32(vu32 x) { return !any(ne_vu32(x, x[0] + count_vu32(0))); }
INLINE bit counts_up_vu64(vu64 low, vu64 high) {
    return !any(ne_vu64(low, low[0] + count_vu64(0)) | ne_vu64(high, low[0] + count_vu64(1)));
}

/* Doubles divide 32-bit integers exactly. With a reciprocal, half a unit keeps its rounding from reaching an integer. */
#define HALVES(to, result) to(({ const int h = 0; result; }), ({ const int h = 1; result; }))
BINARY(udiv, vu32, HALVES(vf64_to_vu32, vu32_to_vf64(a, h) / vu32_to_vf64(b, h)))
BINARY(sdiv, vu32, (vu32)HALVES(vf64_to_vs32, vs32_to_vf64((vs32)a, h) / vs32_to_vf64((vs32)b, h)))
INLINE vu32 udiv_by(vu32 a, u32 b) { return HALVES(low_words, whole_product(vu32_to_vf64(a, h) + 0.5, 1.0 / b)); }
INLINE vu32 sdiv_by(vu32 a, u32 b) {
    vu32 sign = (vu32)((vs32)a >> 31), flip = sign ^ (u32)((s32)b >> 31);
    return (udiv_by((a ^ sign) - sign, (s32)b < 0 ? -b : b) ^ flip) - flip;
}
INLINE vu32 urem_by(vu32 a, u32 b) { return a - udiv_by(a, b) * b; }
INLINE vu32 srem_by(vu32 a, u32 b) { return a - sdiv_by(a, b) * b; }
BINARY(urem, vu32, a - udiv_vu32(a, b) * b) BINARY(srem, vu32, a - sdiv_vu32(a, b) * b)

/* Most 64-bit divisions are of small numbers. Below 2^52 an integer is a double's low bits, and divides exactly. */
#define WIDE_DIVISION(name) INLINE vu64 name##_vu64(vu64 a, vu64 b) { \
    if (any(ne_vu64((a | (b - 1)) >> 51, (vu64){0}))) return EACH_LANE(vu64, name##_u64(a[i], b[i])); \
    const u64 bias = as_u64(0x1p52); \
    return (vu64)(trunc_vf64(((vf64)(a | bias) - 0x1p52) / ((vf64)(b | bias) - 0x1p52)) + 0x1p52) ^ bias; }
WIDE_DIVISION(udiv) WIDE_DIVISION(sdiv)
BINARY(urem, vu64, a - udiv_vu64(a, b) * b) BINARY(srem, vu64, a - sdiv_vu64(a, b) * b)

BINARY(umin, vu64, pick_vu64(lt_vu64(a, b), a, b)) BINARY(smin, vu64, pick_vu64(lt_vs64((vs64)a, (vs64)b), a, b))
BINARY(umax, vu64, pick_vu64(lt_vu64(a, b), b, a)) BINARY(smax, vu64, pick_vu64(lt_vs64((vs64)a, (vs64)b), b, a))
LANEWISE_1(clz, u32, ) LANEWISE_1(clz, u64, ) LANEWISE_1(popcount, u32, ) LANEWISE_1(popcount, u64, )
LANEWISE_2(mul_hi, u64, )

/* glibc has all these on vectors since 2.35, and on AArch64 since 2.41. */
#include <features.h>
#if defined __x86_64__ && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235
#if LANES == 16
#define ABI_f32 "_ZGVeN16"
#define ABI_f64 "_ZGVeN8"
#elif LANES == 8
#define ABI_f32 "_ZGVdN8"
#define ABI_f64 "_ZGVdN4"
#else
#define ABI_f32 "_ZGVbN4"
#define ABI_f64 "_ZGVbN2"
#endif
#elif defined __aarch64__ && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 241
#define ABI_f32 "_ZGVnN4"
#define ABI_f64 "_ZGVnN2"
#endif

#ifdef ABI_f32
#define MATHS_1(name, t, f) v##t name##_v##t(v##t) __asm__(ABI_##t "v_" #name #f) __attribute__((const));
#define MATHS_2(name, t, f) v##t name##_v##t(v##t, v##t) __asm__(ABI_##t "vv_" #name #f) __attribute__((const));
#else
#define MATHS_1 LANEWISE_1
#define MATHS_2 LANEWISE_2
#endif

#define VECTOR_REALS(t, bits, f) UNARY_MATHS(MATHS_1, t, f) BINARY_MATHS(MATHS_2, t, f) \
    LANEWISE_1(tgamma, t, ) LANEWISE_1(lgamma, t, ) LANEWISE_2(fmod, t, ) LANEWISE_2(remainder, t, ) \
    TERNARY(mad, v##t, MAD(v##t)) UNARY(fabs, v##t, (v##t)((v##bits)a & ~(bits)0 >> 1)) \
    BINARY(fmin, v##t, pick_v##t(eq_v##t(a, a), lesser_v##t(a, b), b)) \
    BINARY(fmax, v##t, pick_v##t(eq_v##t(a, a), greater_v##t(a, b), b))
VECTOR_REALS(f32, u32, f)
VECTOR_REALS(f64, u64, )
EXPONENTIALS(MATHS_1, f64, )
UNARY(rsqrt, vf64, 1 / sqrt_vf64(a))

/* glibc's is past OpenCL's 2 ulp with AVX2, so a step of Newton's method follows. At zero and infinity that is a NaN. */
INLINE vf32 closer_cbrt(vf32 x) {
    vf32 r = cbrt_vf32(x), closer = r + (x / (r * r) - r) * (1.0f / 3);
    return pick_vf32(eq_vf32(closer, closer), closer, r);
}
#define cbrt_vf32 closer_cbrt
// clang-format on
