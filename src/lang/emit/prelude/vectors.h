/* Vector types, of LANES words. A file for each instruction set follows. */
#if LANES > 4 && defined __clang__
#include <immintrin.h>
#elif LANES > 4
/* All of immintrin.h would take gcc four times as long as a small kernel does. */
#define _IMMINTRIN_H_INCLUDED
#include <smmintrin.h>

#include <avxintrin.h>

#include <avx2intrin.h>
#include <fmaintrin.h>
#if LANES == 16
#include <avx512fintrin.h>
#endif
#endif

// clang-format off
#define VECTOR(t) \
    typedef t v##t __attribute__((vector_size(4 * LANES))); \
    typedef t h##t __attribute__((vector_size(2 * LANES))); \
    INLINE v##t splat_v##t(t x) { return x - (v##t){0}; }
VECTOR(u32) VECTOR(s32) VECTOR(f32) VECTOR(u64) VECTOR(s64) VECTOR(f64)
typedef u32 quad __attribute__((vector_size(16)));
typedef u8 vu8 __attribute__((vector_size(LANES)));
typedef u16 vu16 __attribute__((vector_size(2 * LANES)));

#define EACH_LANE(t, result) ({ t r_; for (u32 i = 0; i < sizeof r_ / sizeof r_[0]; i++) r_[i] = result; r_; })
#define EACH_RUNNING(m) for (u32 left = bits_of(m), lane; left && (lane = __builtin_ctz(left), 1); left &= left - 1)
#define LAST_RUNNING(m) for (u32 left = bits_of(m), lane; left && (lane = 31 - __builtin_clz(left), 1); left = 0)

/* The lanes' numbers in a gang's nth register. */
INLINE vu32 count_vu32(u32 n) {
    static const u32 numbers[] __attribute__((aligned(64))) = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return *(const vu32 *)numbers + n * LANES;
}
INLINE vu64 count_vu64(u64 n) {
    static const u64 numbers[] __attribute__((aligned(64))) = {0, 1, 2, 3, 4, 5, 6, 7};
    return *(const vu64 *)numbers + n * LANES / 2;
}

/* A 64-bit value's two registers hold the low and the high half of the lanes. */
#define WIDEN(from, to, result) INLINE v##to v##from##_to_v##to(v##from whole, int h) { \
    h##from a = (h##from)half_of((vu32)whole, h); return (v##to)(result); }
#define NARROW(from, to, result) INLINE h##to narrow_##from##_##to(v##from a) { return (h##to)(result); } \
    INLINE v##to v##from##_to_v##to(v##from low, v##from high) { \
        return (v##to)join((hu32)narrow_##from##_##to(low), (hu32)narrow_##from##_##to(high)); }
#define PLAIN_WIDEN(from, to) WIDEN(from, to, __builtin_convertvector(a, v##to))
#define PLAIN_NARROW(from, to) NARROW(from, to, __builtin_convertvector(a, h##to))

#define COMPARE(name, t, result) INLINE vbit name##_##t(t a, t b) { return (vbit)(result); }
#define PICK(t, result) INLINE t pick_##t(vbit m, t a, t b) { return (t)(result); }
#define PLAIN_COMPARISONS(t) COMPARE(eq, t, a == b) COMPARE(ne, t, a != b) COMPARE(lt, t, a < b) COMPARE(le, t, a <= b)
#define LANEWISE_1(name, t, f) UNARY(name, v##t, EACH_LANE(v##t, name##_##t(a[i])))
#define LANEWISE_2(name, t, f) BINARY(name, v##t, EACH_LANE(v##t, name##_##t(a[i], b[i])))

/* An idle lane neither reads nor writes. */
#define NARROW_LOAD(bytes, t, whole) INLINE vu32 load_##bytes(u64 at, vbit m) { \
    v##t x = {0}; \
    if (LIKELY(all(m))) x = AT(v##t, at); \
    else x = ({ v##t some = {0}; EACH_RUNNING(m) some[lane] = AT(t, at + bytes * lane); some; }); \
    return whole; }
#define NARROW_STORE(bytes, t, whole) INLINE void store_##bytes(u64 at, vbit m, vu32 x) { \
    if (LIKELY(all(m))) AT(v##t, at) = whole; \
    else EACH_RUNNING(m) AT(t, at + bytes * lane) = x[lane]; }
#define PLAIN_LOAD(bytes, t) NARROW_LOAD(bytes, t, __builtin_convertvector(x, vu32))
#define PLAIN_STORE(bytes, t) NARROW_STORE(bytes, t, __builtin_convertvector(x, v##t))
// clang-format on
