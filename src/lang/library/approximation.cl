/* Comes before each topic of maths that the CPU inlines. HAS_FMA says whether fma() is an instruction; mad() may be
 * fused either way.
 *
 * Where a comment gives two errors, they are relative, for floats and for doubles.
 *
 * The flattener does no arithmetic on reals, so constants are written out. Tests of rare arguments come after the usual
 * result, so that a sine and a cosine, say, share their work. */

#if T_BITS == 32
#define BY_TYPE(single, wide) single
#else
#define BY_TYPE(single, wide) wide
#endif

#define ZERO REAL(0.0)
#define HALF REAL(0.5)
#define ONE REAL(1.0)
#define TWO REAL(2.0)
#define ENDLESS FROM_BITS((U)(2 * BIAS + 1) << FRACTION_BITS)
#define NO_NUMBER FROM_BITS((U)(4 * BIAS + 3) << (FRACTION_BITS - 1))

/* The natural and the decimal logarithm of 2. A product of a high part with any exponent is exact. */
#define LN2_HIGH BY_TYPE(0.693145751953125f, 0x1.62e42feep-1)
#define LN2_LOW BY_TYPE(1.42860682e-6f, 1.9082149292705877e-10)
#define LG2_HIGH BY_TYPE(0.301025390625f, 0x1.34413508p-2)
#define LG2_LOW BY_TYPE(4.60503898e-6f, 1.1451100898021838e-10)

/* A sum with this is rounded to a whole number, which its low bits then hold. Those start at twice the bias. */
#define ROUNDER BY_TYPE(0x1.8001fcp23f, 0x1.80000000007fep52)

#define TIMES_SIGN(x, sign) FROM_BITS(TO_BITS(x) ^ (TO_BITS(sign) & SIGN_BIT))

/* These keep a NaN. */
#define AT_MOST(x, high) ((high) < (x) ? (high) : (x))
#define AT_LEAST(x, low) ((x) < (low) ? (low) : (x))

/* Polynomials, with the highest power's coefficient first. Each step waits for the last, so it takes two terms. */
#define TWO_MORE(x, sum, a, b) mad(sum, (x) * (x), mad(a, x, b))
#define TERMS_3(x, a, b, c) TWO_MORE(x, a, b, c)
#define TERMS_4(x, a, b, ...) TERMS_3(x, mad(a, x, b), __VA_ARGS__)
#define TERMS_5(x, a, b, c, ...) TERMS_3(x, TWO_MORE(x, a, b, c), __VA_ARGS__)
#define TERMS_6(x, a, b, ...) TERMS_5(x, mad(a, x, b), __VA_ARGS__)
#define TERMS_7(x, a, b, c, ...) TERMS_5(x, TWO_MORE(x, a, b, c), __VA_ARGS__)
#define TERMS_8(x, a, b, ...) TERMS_7(x, mad(a, x, b), __VA_ARGS__)
#define TERMS_9(x, a, b, c, ...) TERMS_7(x, TWO_MORE(x, a, b, c), __VA_ARGS__)
#define TERMS_10(x, a, b, ...) TERMS_9(x, mad(a, x, b), __VA_ARGS__)
#define TERMS_11(x, a, b, c, ...) TERMS_9(x, TWO_MORE(x, a, b, c), __VA_ARGS__)
#define TERMS_12(x, a, b, ...) TERMS_11(x, mad(a, x, b), __VA_ARGS__)

/* a b - c with all the product's bits, where c is near that product. */
static T excess(T a, T b, T c) {
#if HAS_FMA
    return fma(a, b, -c);
#else
    U kept = ~(U)0 << (FRACTION_BITS / 2 + 1);
    T a_high = FROM_BITS(TO_BITS(a) & kept), b_high = FROM_BITS(TO_BITS(b) & kept);
    return a_high * b_high - c + a_high * (b - b_high) + (a - a_high) * b_high + (a - a_high) * (b - b_high);
#endif
}

/* A positive x is 2^power times 1 + f, which is from `least` to twice that. */
typedef struct pieces {
    T power, f;
} pieces;

#define ROOT_OF_HALF REAL(0.70710678118654752)

static pieces split(T x, T least) {
    U raised = TO_BITS(x * TWO_TO(FRACTION_BITS)) - ((U)FRACTION_BITS << FRACTION_BITS);
    U moved = x < LEAST_NORMAL ? raised - TO_BITS(least) : TO_BITS(x) - TO_BITS(least);
    T f = FROM_BITS((moved & (((U)1 << FRACTION_BITS) - 1)) + TO_BITS(least)) - ONE;
#if T_BITS == 32
    return (pieces){(int)moved >> FRACTION_BITS, f};
#else
    /* Only AVX-512 converts longs, or shifts them with their sign. */
    return (pieces){FROM_BITS((moved >> FRACTION_BITS) ^ TO_BITS(0x1.00000000008p52)) - 0x1.00000000008p52, f};
#endif
}

/* Two factors of 2^n, for n + ROUNDER. One could not reach the subnormals. */
#define FIRST_FACTOR(rounded) FROM_BITS(TO_BITS(rounded) >> 1 << FRACTION_BITS)
#define SECOND_FACTOR(rounded) FROM_BITS((TO_BITS(rounded) << FRACTION_BITS) - TO_BITS(FIRST_FACTOR(rounded)))

/* (e^r - 1 - r) / r^2, for |r| up to half of ln 2. That leaves e^r within 2^-27.8 and 2^-55.8. */
static T exp_tail(T r) {
#if T_BITS == 32
    return TERMS_5(r, 0.00138144323f, 0.00836879667f, 0.0416683964f, 0.166665196f, 0.49999994f);
#else
    return TERMS_10(r, 2.510038549551032e-08, 2.7620088445409746e-07, 2.7557268459997064e-06, 2.4801521295954376e-05,
                    0.00019841269863053618, 0.0013888888917213717, 0.008333333333330062, 0.04166666666662413,
                    0.16666666666666669, 0.5000000000000001);
#endif
}
