/* Corners of C whose meaning OpenCL C would change, or that its drivers refuse. */
#include "kernels.h"

#include <stddef.h>
#include <tgmath.h>
#include <yoke_kernel.h>

#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wmultichar"

static const int weight = 5, table[] = {1, 2, 3};
enum { FIRST = 1, ENTRIES = sizeof table / sizeof *table };

static int statics_keep_their_scope(int i) {
    int sum = weight + i;
    {
        static const int weight = 70, i = 600;
        sum += weight + i;
    }
    {
        enum { FIRST = 8000 };
        typedef struct {
            int weight;
        } entry;
        static const entry weight[] = {{FIRST}};
        sum += weight->weight;
    }
    return sum + 10000 * (weight + i + FIRST);
}

#define LARGER(a, b)                                                                                                   \
    __extension__({                                                                                                    \
        __typeof__(a) left = (a), right = (b);                                                                         \
        left > right ? left : right;                                                                                   \
    })
#define ROOT(x) _Generic((x), float : sqrtf, long double : sqrtl, default : sqrt)(x)

static int of_int(int x) { return x + 1; }
static int of_float(float x) { return (int)x + 2; }
static __attribute__((nonnull, no_sanitize("undefined"))) int second(const int *p) { return p[1]; }
static int fract(void) { return sizeof __func__; }

static void corners_at(const int *in, int i, double *out) {
    float x = (float)i, cl_khr_fp64 = 2;
    *out++ = statics_keep_their_scope(i);
    *out++ = LARGER(in[i], in[0]) + table[ENTRIES - 1];
    *out++ = ROOT(x * x) + (double)sizeof ROOT(x) + _Generic(i, int : of_int(i), float : of_float(x));
    *out++ = (double)(sizeof sqrt(x) + 10 * sizeof sqrt(i) + 100 * sizeof pow(x, 2)) + fmax(x, cl_khr_fp64);
    *out++ = "ab\377"[i] + '\376' + 'ab' + (char)(i + 200);
    *out++ = x / 4 ? 1 : 2;
    *out++ = second((int[]){1, i}) + second(((const int[]){3, 40})) + fract();
    *out++ = isless(x, 2.5) + 10 * __builtin_isinf_sign(-INFINITY * x) + 100 * (ilogb(NAN * x) == FP_ILOGBNAN);
    *out = __builtin_bswap32((unsigned)i) + (double)(__builtin_bswap64((unsigned)i) >> 56) + __builtin_ffs(4 * i);
}

#define INPUT in

YOKE_KERNEL void flag(bool const is_on, double *out) { *out = is_on; }

YOKE_KERNEL void corners(const int *in, range r, double *out) {
    corners_at(in, r.first, out);
    flag(r.first + 254, out + CORNERS - 2);
    out[CORNERS - 1] = (double)yoke_length(INPUT);
}
