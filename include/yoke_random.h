/* Random numbers for kernels, in OpenCL C or C, and for the host. They depend on the seed and the stream alone, so they
 * are the same on every device and however a launch is split. They are not for cryptography.
 *
 *     yoke_random r = yoke_random_start(seed, get_global_id(0));
 *     float x = yoke_random_uniform(&r), z = yoke_random_normal(&r);
 *
 * Some GPUs have no double. So in OpenCL C, define YOKE_RANDOM_DOUBLE first for the functions that need it.
 *
 * Devices round log, sin and a*b+c differently. The code here has none of them, and every sum of reals is an fma. */
#ifndef YOKE_RANDOM_H
#define YOKE_RANDOM_H

#ifdef __OPENCL_VERSION__
typedef uint yoke_u32_;
typedef ulong yoke_u64_;
#define YOKE_FMA_ fma
#define YOKE_HIGH_ mul_hi
#else
#include <math.h>
#include <stdint.h>
typedef uint32_t yoke_u32_;
typedef uint64_t yoke_u64_;
#define YOKE_FMA_ fmaf
#define YOKE_HIGH_(a, b) (yoke_u32_)((yoke_u64_)(a) * (b) >> 32)
#endif

typedef struct yoke_words {
    yoke_u32_ x, y, z, w;
} yoke_words;

/* Philox4x32-10, of Salmon, Moraes, Dror and Shaw. The key's low half is its first word. */
static inline yoke_words yoke_philox(yoke_words counter, yoke_u64_ key) {
    yoke_u32_ low = (yoke_u32_)key, high = (yoke_u32_)(key >> 32);
    for (int i = 0; i < 10; i++, low += 0x9E3779B9U, high += 0xBB67AE85U) {
        yoke_words next = {YOKE_HIGH_(0xCD9E8D57U, counter.z) ^ counter.y ^ low, 0xCD9E8D57U * counter.z,
                           YOKE_HIGH_(0xD2511F53U, counter.x) ^ counter.w ^ high, 0xD2511F53U * counter.x};
        counter = next;
    }
    return counter;
}

/* The seed is Philox's key. Its counter is the number of the block of four words, and then the stream. */
typedef struct yoke_random {
    yoke_u64_ seed, stream, block;
    yoke_words words;
    yoke_u32_ words_left, has_normal;
    float normal;
    yoke_u32_ reserved;
} yoke_random;

/* Each stream of each seed is a sequence of its own. Give every work-item another stream. */
static inline yoke_random yoke_random_start(yoke_u64_ seed, yoke_u64_ stream) {
    yoke_random r = {seed, stream, 0, {0, 0, 0, 0}, 0, 0, 0.0F, 0};
    return r;
}

static inline yoke_u32_ yoke_random_bits(yoke_random *r) {
    if (!r->words_left) {
        yoke_words counter = {(yoke_u32_)r->block, (yoke_u32_)(r->block >> 32), (yoke_u32_)r->stream,
                              (yoke_u32_)(r->stream >> 32)};
        r->words = yoke_philox(counter, r->seed);
        r->words_left = 4;
        r->block++;
    }
    yoke_u32_ bits = r->words.x;
    r->words.x = r->words.y;
    r->words.y = r->words.z;
    r->words.z = r->words.w;
    r->words_left--;
    return bits;
}

/* From 0 up to but not including 1, in steps of 2^-24. */
static inline float yoke_random_uniform(yoke_random *r) {
    return (float)(int)(yoke_random_bits(r) >> 8) * (1.0F / 16777216.0F);
}

typedef union yoke_float_bits_ {
    float real;
    yoke_u32_ bits;
} yoke_float_bits_;

/* sqrt(-2 ln u), for u = bits / 2^32 */
static inline float yoke_radius_(yoke_u32_ bits) {
    yoke_float_bits_ u = {(float)(bits | 1)};
    yoke_u32_ exponent = (u.bits - 0x3f3504f3U) >> 23; /* which leaves a factor within sqrt(2) of 1 */
    u.bits -= exponent << 23;
    float x = YOKE_FMA_(u.real, 1.0F, -1.0F), p = YOKE_FMA_(-0.170666263F, x, 0.285385162F);
    p = YOKE_FMA_(YOKE_FMA_(YOKE_FMA_(p, x, -0.29954803F), x, 0.331559867F), x, -0.399118662F);
    p = YOKE_FMA_(YOKE_FMA_(YOKE_FMA_(p, x, 0.500027061F), x, -0.666683853F), x, 0.99999994F);
    float square = YOKE_FMA_(YOKE_FMA_(p, x, -2.0F), x, (float)(32 - (int)exponent) * 1.38629436F);
    yoke_float_bits_ inverse = {square};
    inverse.bits = 0x5f375a86U - (inverse.bits >> 1);
    for (int i = 0; i < 3; i++) inverse.real *= YOKE_FMA_(-0.5F * square * inverse.real, inverse.real, 1.5F);
    return square * inverse.real;
}

/* With mean 0 and variance 1, by Box and Muller's method. None lies beyond 6.7. */
static inline float yoke_random_normal(yoke_random *r) {
    if (!(r->has_normal ^= 1)) return r->normal;
    float radius = yoke_radius_(yoke_random_bits(r));
    yoke_u32_ bits = yoke_random_bits(r);
    float a = YOKE_FMA_((float)(int)(bits >> 8), 1.0F / 16777216.0F, -0.5F), t = a * a; /* in right angles */
    float sine =
        a * YOKE_FMA_(YOKE_FMA_(YOKE_FMA_(-0.00460214913F, t, 0.0796802193F), t, -0.64596349F), t, 1.57079637F);
    float cosine = YOKE_FMA_(YOKE_FMA_(0.000903628068F, t, -0.0208600704F), t, 0.253669202F);
    cosine = YOKE_FMA_(YOKE_FMA_(cosine, t, -1.23370051F), t, 1.0F);
    if (bits & 2) radius = -radius;
    r->normal = YOKE_FMA_(radius, bits & 1 ? cosine : sine, 0.0F);
    return YOKE_FMA_(radius, bits & 1 ? sine : cosine, 0.0F);
}

#if defined YOKE_RANDOM_DOUBLE || !defined __OPENCL_VERSION__

static inline yoke_u64_ yoke_long_bits_(yoke_random *r) {
    yoke_u64_ high = yoke_random_bits(r);
    return high << 32 | yoke_random_bits(r);
}

/* In steps of 2^-53. */
static inline double yoke_random_uniform_double(yoke_random *r) {
    return (double)(yoke_long_bits_(r) >> 11) * (1.0 / 9007199254740992.0);
}

/* None lies beyond 9.5. Division and sqrt of doubles are exact everywhere, so the series are the plain ones. */
static inline double yoke_random_normal_double(yoke_random *r) {
    union {
        double real;
        yoke_u64_ bits;
    } u = {(double)(yoke_long_bits_(r) | 1)};
    yoke_u64_ exponent = (u.bits - ((yoke_u64_)0x3fe6a09eU << 32)) >> 52, bits = yoke_long_bits_(r);
    u.bits -= exponent << 52;
    double s = fma(u.real, 1.0, -1.0) / fma(u.real, 1.0, 1.0), series = 0, wave = 1;
    for (int k = 21; k > 0; k -= 2) series = fma(series, s * s, 1.0 / k);
    double radius = sqrt(fma(-4 * s, series, (double)(64 - (int)exponent) * 1.3862943611198906));
    double a = fma((double)(bits >> 11), 1.0 / 9007199254740992.0, -0.5) * 1.5707963267948966;
    for (int k = 16; k > 0; k -= 2)
        wave = fma(wave * a, a * (bits & 1 ? -1.0 / (k * (k + 1)) : -1.0 / (k * (k - 1))), 1.0);
    return fma(bits & 2 ? -radius : radius, bits & 1 ? a * wave : wave, 0.0);
}

#endif
#endif
