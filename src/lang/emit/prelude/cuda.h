/* What printed CUDA calls. Build it with --fmad=false: the contractions that the source allows are spelled out. */
typedef bool bit;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef int s32;
typedef long long s64;
typedef float f32;
typedef double f64;

#define INLINE static __device__ __forceinline__ __attribute__((unused))
#pragma nv_diag_suppress 177, 550 /* unused variables and labels */

extern __shared__ __align__(128) u8 local_memory[];

template <typename unit, int count, int alignment> struct alignas(alignment) by_value { unit start[count]; };

/* An access that says how well it is aligned, so that neighbours can become one. */
#define AT(type, alignment, pointer) (*(type *)__builtin_assume_aligned(pointer, alignment))

template <typename T> INLINE T load_unaligned(const u8 *at) {
    T value;
    memcpy(&value, at, sizeof value);
    return value;
}
template <typename T> INLINE void store_unaligned(u8 *at, T value) { memcpy(at, &value, sizeof value); }

// clang-format off
/* Each tells the compiler a pointer's space. __builtin_assume(__isShared(p)) would too, but NVRTC applies that beyond its
 * branch, and drops all that follows a branch which assumes another space. */
#define WINDOW(name, own) \
    INLINE u8 *in_##name(u64 address) { \
        asm("cvta.to." #own ".u64 %0, %0;" : "+l"(address)); \
        return (u8 *)__cvta_##own##_to_generic(address); \
    }
WINDOW(local, shared) WINDOW(private, local)
INLINE u8 *in_global(u64 address) { return (u8 *)__cvta_global_to_generic(address); }
INLINE u8 *in_constant(u64 address) { return (u8 *)address; }

INLINE f32 as_f32(u32 x) { return __uint_as_float(x); }
INLINE u32 as_u32(f32 x) { return __float_as_uint(x); }
INLINE f64 as_f64(u64 x) { return __longlong_as_double(x); }
INLINE u64 as_u64(f64 x) { return __double_as_longlong(x); }
INLINE void fence() { __threadfence(); }
INLINE void full_fence() { __threadfence(); }
INLINE void group_fence() { __threadfence_block(); }

/* The bits of (float)byte * scale in two instructions, not four: the byte becomes the float 2^23 + byte. */
INLINE f32 scaled_byte(u32 word, int byte, f32 scale) {
    return fmaf(as_f32(__byte_perm(word, 0x4B000000, 0x7440 + byte)), scale, -8388608.0f * scale);
}

/* First in every kernel. No pointer may be __restrict__, or the compiler could move its loads before this. */
INLINE void await_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

#define UNARY(name, t, result) INLINE t name##_##t(t a) { return result; }
#define BINARY(name, t, result) INLINE t name##_##t(t a, t b) { return result; }
#define TERNARY(name, t, result) INLINE t name##_##t(t a, t b, t c) { return result; }
#define ATOMIC(name, t, as, builtin) INLINE t atomic_##name##_##t(u8 *at, t b) { return builtin((as *)at, (as)b); }

/* Division does not trap on a GPU. */
#define INTEGERS(t, s, suffix) \
    BINARY(udiv, t, a / b) BINARY(sdiv, t, (s)a / (s)b) BINARY(urem, t, a % b) BINARY(srem, t, (s)a % (s)b) \
    BINARY(umin, t, min(a, b)) BINARY(smin, t, min((s)a, (s)b)) BINARY(umax, t, max(a, b)) BINARY(smax, t, max((s)a, (s)b)) \
    UNARY(clz, t, __clz##suffix(a)) UNARY(popcount, t, __popc##suffix(a)) \
    ATOMIC(add, t, t, atomicAdd) ATOMIC(and, t, t, atomicAnd) ATOMIC(or, t, t, atomicOr) ATOMIC(xor, t, t, atomicXor) \
    ATOMIC(xchg, t, t, atomicExch) ATOMIC(umin, t, t, atomicMin) ATOMIC(umax, t, t, atomicMax) \
    ATOMIC(smin, t, s, atomicMin) ATOMIC(smax, t, s, atomicMax) \
    INLINE t atomic_load_##t(u8 *at) { return *(volatile t *)at; } \
    INLINE t atomic_cmpxchg_##t(u8 *at, t a, t b) { return atomicCAS((t *)at, a, b); }
INTEGERS(u32, s32, )
INTEGERS(u64, s64, ll)
BINARY(mul_hi, u64, __umul64hi(a, b))

/* Reals come and go as their bits. */
#define LOOPED(name, t, real, result) \
    INLINE t name##_##t(u8 *at, t bits) { \
        for (t old = *(volatile t *)at, seen;; old = seen) { \
            real a = as_##real(old), b = as_##real(bits); \
            t next = as_##t(result); \
            if (next == old || (seen = atomicCAS((t *)at, old, next)) == old) return old; \
        } \
    }
#define REAL_ATOMICS(t, real) LOOPED(looped_fadd, t, real, a + b) \
    LOOPED(atomic_fmin, t, real, b < a || a != a ? b : a) LOOPED(atomic_fmax, t, real, b > a || a != a ? b : a)
REAL_ATOMICS(u32, f32)
REAL_ATOMICS(u64, f64)

/* The instruction flushes subnormal floats, which cannot change a sum whose other term is this large. */
INLINE u32 atomic_fadd_u32(u8 *at, u32 b) {
    return fabsf(as_f32(b)) >= 1e-30f ? as_u32(atomicAdd((f32 *)at, as_f32(b))) : looped_fadd_u32(at, b);
}
INLINE u64 atomic_fadd_u64(u8 *at, u64 b) {
#if __CUDA_ARCH__ >= 600
    return as_u64(atomicAdd((f64 *)at, as_f64(b)));
#else
    return looped_fadd_u64(at, b);
#endif
}

#define ONE(name) UNARY(name, f32, name##f(a)) UNARY(name, f64, name(a))
#define TWO(name) BINARY(name, f32, name##f(a, b)) BINARY(name, f64, name(a, b))
ONE(sqrt) ONE(rsqrt) ONE(fabs) ONE(floor) ONE(ceil) ONE(trunc) ONE(rint) ONE(acos) ONE(acosh) ONE(asin) ONE(asinh)
ONE(atan) ONE(atanh) ONE(cbrt) ONE(cos) ONE(cosh) ONE(erf) ONE(erfc) ONE(exp) ONE(exp2) ONE(exp10) ONE(expm1) ONE(log)
ONE(log10) ONE(log1p) ONE(log2) ONE(sin) ONE(sinh) ONE(tan) ONE(tanh) ONE(tgamma) ONE(lgamma)
TWO(fmin) TWO(fmax) TWO(atan2) TWO(hypot) TWO(pow) TWO(fmod) TWO(remainder)
TERNARY(fma, f32, fmaf(a, b, c)) TERNARY(mad, f32, fmaf(a, b, c)) TERNARY(fma, f64, fma(a, b, c)) TERNARY(mad, f64, fma(a, b, c))

#define NATIVE(name) UNARY(native_##name, f32, __##name##f(a))
#define APPROXIMATE(name, instruction) \
    INLINE f32 native_##name##_f32(f32 a) { asm(#instruction ".approx.ftz.f32 %0, %0;" : "+f"(a)); return a; }
NATIVE(cos) NATIVE(exp) NATIVE(exp10) NATIVE(log) NATIVE(log2) NATIVE(log10) NATIVE(sin) NATIVE(tan)
APPROXIMATE(sqrt, sqrt) APPROXIMATE(rsqrt, rsqrt) APPROXIMATE(exp2, ex2)
BINARY(native_powr, f32, __powf(a, b)) BINARY(native_divide, f32, __fdividef(a, b))
    // clang-format on
