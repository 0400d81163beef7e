/* Windows' long has 32 bits in a kernel too, and its <math.h> has macros of its own. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <yoke_kernel.h>

#include "longs.yoke.h"

enum { RESULTS = 9 };

typedef struct {
    long first;
    unsigned long int second;
    long long wide;
} mixed;

static void work(long n, mixed m, const unsigned long *in, double *out) {
    float zero = (float)(n + 9);
    *out++ = (double)(sizeof n + 10 * sizeof 1L + 100 * sizeof(long long int) + 1000 * sizeof(long unsigned));
    *out++ = in[1] + m.second;
    *out++ = (double)(-1L + 0U) + (double)(m.wide << 33);
    *out++ = ULONG_MAX + (unsigned long)m.first;
    *out++ = __builtin_clzl(in[0]) + 100 * __builtin_clzll(in[0]);
    *out++ = (double)labs(n) + (double)sizeof lroundf(zero) + (double)sizeof llroundf(zero);
    *out++ = !!isnan(zero / zero) + 2 * !!isinf(1 / zero) + 4 * !!isfinite(zero) + 8 * !!signbit(-1.0) +
             16 * !!isnormal(zero);
    *out++ = 0x80000000L > 0 && sizeof 0x80000000L == 4;
    *out = 3000000000L;
}

YOKE_KERNEL void longs(long n, mixed m, const unsigned long *in, double *out) { work(n, m, in, out); }

int main(void) {
    const unsigned long in[] = {1, ULONG_MAX};
    mixed m = {5, 7, 3};
    double expected[RESULTS], found[RESULTS] = {0};
    work(-9, m, in, expected);
    int failed = (int)longs_run(yoke_open("cpu"), 1, -9, m, yoke_span(in, 2), yoke_span(found, RESULTS));
    if (failed) puts(yoke_error());
    for (int i = 0; i < RESULTS; i++)
        if (found[i] != expected[i]) failed = printf("result %d is %g, not %g\n", i, found[i], expected[i]);
    return failed;
}
