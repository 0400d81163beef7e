/* What printed C calls on scalars. */
typedef _Bool bit;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
typedef int s32;
typedef long s64;
typedef float f32;
typedef double f64;

#define INLINE static inline __attribute__((always_inline))
/* gcc allocates registers loop by loop, so a long kernel with many loops in or around it would take minutes. */
#ifdef IS_LONG
#define BULKY static __attribute__((noinline))
#else
#define BULKY INLINE
#endif
#define LIKELY(test) __builtin_expect(test, 1)
#define AT(type, address) (((struct __attribute__((packed, may_alias)) { type value; } *)(address))->value)
#define FINISHED 0xffffffffu

/* Where a gang is: the ids of its first item, and in each dimension which of its items exist. */
typedef struct gang {
    u64 local_memory, global[3], local[3], group[3];
    s64 start[3], end[3];
    bit is_full;
} gang;

/* Global ids, from `first` to just before `end`. */
typedef struct box {
    u64 first[3], end[3];
} box;

/* Leaves the ids for which rest + per_id * id >= 0. */
INLINE void keep_bound(box *b, int d, s64 per_id, s64 rest) {
    if (per_id <= 0 && rest < 0) b->end[d] = 0;
    if (per_id < 0 && rest >= 0 && b->end[d] > (u64)rest / -per_id) b->end[d] = (u64)rest / -per_id + 1;
    if (per_id > 0 && rest < 0 && b->first[d] <= ~(u64)rest / per_id) b->first[d] = ~(u64)rest / per_id + 1;
}

#define REINTERPRET(to, from)                                                                                          \
    INLINE to as_##to(from x) {                                                                                        \
        to y;                                                                                                          \
        __builtin_memcpy(&y, &x, sizeof y);                                                                            \
        return y;                                                                                                      \
    }
REINTERPRET(f32, u32)
REINTERPRET(u32, f32)
REINTERPRET(f64, u64)
REINTERPRET(u64, f64)

// clang-format off
#define UNARY(name, t, result) INLINE t name##_##t(t a) { return result; }
#define BINARY(name, t, result) INLINE t name##_##t(t a, t b) { return result; }
#define TERNARY(name, t, result) INLINE t name##_##t(t a, t b, t c) { return result; }

/* One thread runs a whole group, so local memory needs no locked instruction. */
#define ATOMIC(name, t, result) \
    INLINE t local_##name##_##t(u64 at, t b) { t a = *(t *)at; *(t *)at = result; return a; }
/* The asm keeps gcc 12 from joining the atomic with a later `b += old`, which it gets wrong. */
#define NATIVE_ATOMIC(name, t, result, builtin) ATOMIC(name, t, result) \
    INLINE t global_##name##_##t(u64 at, t b) { t old = builtin((t *)at, b, __ATOMIC_ACQ_REL); __asm__("" : "+r"(old)); return old; }
#define LOOPED_ATOMIC(name, t, result) ATOMIC(name, t, result) \
    INLINE t global_##name##_##t(u64 at, t b) { \
        t a = __atomic_load_n((t *)at, __ATOMIC_ACQUIRE), next; \
        while ((next = result) != a && \
               !__atomic_compare_exchange_n((t *)at, &a, next, 1, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) continue; \
        return a; \
    }
#define PICKING_ATOMIC(name, t) LOOPED_ATOMIC(name, t, name##_##t(a, b))

/* Division by zero, and of the least number by -1, would trap. */
#define INTEGERS(t, s, bits, suffix) \
    BINARY(udiv, t, b ? a / b : 0) BINARY(sdiv, t, b + 1 > 1 ? (t)((s)a / (s)b) : a * b) \
    BINARY(urem, t, b ? a % b : a) BINARY(srem, t, b + 1 > 1 ? (t)((s)a % (s)b) : b ? 0 : a) \
    BINARY(umin, t, a < b ? a : b) BINARY(smin, t, (s)a < (s)b ? a : b) \
    BINARY(umax, t, a > b ? a : b) BINARY(smax, t, (s)a > (s)b ? a : b) \
    UNARY(clz, t, a ? __builtin_clz##suffix(a) : bits) UNARY(popcount, t, __builtin_popcount##suffix(a)) \
    NATIVE_ATOMIC(add, t, a + b, __atomic_fetch_add) NATIVE_ATOMIC(and, t, a & b, __atomic_fetch_and) \
    NATIVE_ATOMIC(or, t, a | b, __atomic_fetch_or) NATIVE_ATOMIC(xor, t, a ^ b, __atomic_fetch_xor) \
    NATIVE_ATOMIC(xchg, t, b, __atomic_exchange_n) \
    PICKING_ATOMIC(umin, t) PICKING_ATOMIC(umax, t) PICKING_ATOMIC(smin, t) PICKING_ATOMIC(smax, t) \
    INLINE t global_load_##t(u64 at) { return __atomic_load_n((t *)at, __ATOMIC_ACQUIRE); } \
    INLINE t local_load_##t(u64 at) { return *(t *)at; } \
    INLINE t global_cmpxchg_##t(u64 at, t a, t b) { return __sync_val_compare_and_swap((t *)at, a, b); } \
    INLINE t local_cmpxchg_##t(u64 at, t a, t b) { t old = *(t *)at; if (old == a) *(t *)at = b; return old; }
INTEGERS(u32, s32, 32, )
INTEGERS(u64, s64, 64, l)
BINARY(mul_hi, u64, (u64)((unsigned __int128)a * b >> 64))

/* A thread's own copy of an array that only takes atomics. It has no bytes if it would not pay. */
typedef struct own_copy {
    u64 array, copy, bytes;
} own_copy;
#define OWN_ATOMIC(operation, own, is_within, at, value) ({ u64 at_ = (at), offset_ = at_ - (own).array; \
    is_within || offset_ < (own).bytes ? local_##operation((own).copy + offset_, value) : global_##operation(at_, value); })
#define START_OR_END(name, t, identity, own, is_end) for (u64 i = 0; i < (own).bytes; i += sizeof(t)) \
    if (!is_end) AT(t, (own).copy + i) = identity; \
    else if (AT(t, (own).copy + i) != identity) global_##name##_##t((own).array + i, AT(t, (own).copy + i))

INLINE void fence(void) { __atomic_thread_fence(__ATOMIC_ACQ_REL); }
INLINE void full_fence(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
INLINE void group_fence(void) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

#if defined __FMA__ || defined __aarch64__
#define MAD(t) fma_##t(a, b, c)
#else
#define MAD(t) a * b + c
#endif

/* X(name, type, C's suffix), for what the library in OpenCL C leaves to C's. */
#define UNARY_MATHS(X, t, f) X(cos, t, f) X(sin, t, f) X(tan, t, f) X(tgamma, t, f)
#define BINARY_MATHS(X, t, f) X(fmod, t, f)
#define ROUNDINGS(X, t, f) X(floor, t, f) X(ceil, t, f) X(trunc, t, f) X(rint, t, f)

#define FROM_C_1(name, t, f) t name##f(t) __attribute__((const)); UNARY(name, t, name##f(a))
#define FROM_C_2(name, t, f) t name##f(t, t) __attribute__((const)); BINARY(name, t, name##f(a, b))
/* Under its own name, the compiler would work out a constant's result, and might round it otherwise. */
#define ALWAYS_CALLED(name, t, f) t name##_##t(t) __asm__(#name #f) __attribute__((const));

#define REALS(t, f) \
    UNARY_MATHS(ALWAYS_CALLED, t, f) BINARY_MATHS(FROM_C_2, t, f) \
    ROUNDINGS(FROM_C_1, t, f) FROM_C_1(sqrt, t, f) FROM_C_1(fabs, t, f) \
    t signed_lgamma_##t(t, int *) __asm__("lgamma" #f "_r"); UNARY(lgamma, t, signed_lgamma_##t(a, &(int){0})) \
    TERNARY(fma, t, __builtin_fma##f(a, b, c)) TERNARY(mad, t, MAD(t)) UNARY(rsqrt, t, 1 / sqrt##f(a)) \
    BINARY(fmin, t, b < a || a != a ? b : a) BINARY(fmax, t, b > a || a != a ? b : a)
REALS(f32, f)
REALS(f64, )

/* Reals come and go as their bits. */
#define REAL_ATOMICS(t, real) LOOPED_ATOMIC(fadd, t, as_##t(as_##real(a) + as_##real(b))) \
    LOOPED_ATOMIC(fmin, t, as_##t(fmin_##real(as_##real(a), as_##real(b)))) \
    LOOPED_ATOMIC(fmax, t, as_##t(fmax_##real(as_##real(a), as_##real(b))))
REAL_ATOMICS(u32, f32)
REAL_ATOMICS(u64, f64)

#define NATIVES(t) UNARY(native_sqrt, t, sqrt_##t(a)) UNARY(native_rsqrt, t, rsqrt_##t(a)) BINARY(native_divide, t, a / b)
NATIVES(f32)
// clang-format on
