/* Kernels in C. Each `*_at` helper is what the host computes too. */
#include "kernels.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <yoke_kernel.h>

YOKE_KERNEL void saxpy(float a, const float *restrict x, float *restrict y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}

YOKE_KERNEL void move(settings s, bool twice, int n, float3 points[static n], struct packet *packets) {
    size_t i = get_global_id(0);
    twice |= 4 * (s.how == SCALE);
    if (s.is_on) points[i].x += dot(points[i], s.by[twice]) + (float)s.step;
    packets[i].half += packets[i].kernel;
}

static const int primes[] = {2, 3, 5, 7};
typedef const int *numbers;

static int sum(const int *p, const int *end) {
    int total = 0;
    while (p != end) total += *p++;
    return total;
}

static const int *larger(const int *a, const int *b) { return *a > *b ? a : b; }
static void advance(const int **p) { ++*p; }

static const char *digits(void) {
    static const char local[] = "0123456789";
    return local;
}

/* Shares a name with a variable below, and cannot run on a device. */
char *rows(void) { return malloc(1); }

int pointers_at(const int *in, int i) {
    int own[] = {i, 2 * i}, *mine = own, count = 2;
    const int *theirs = in + i, *table = primes, *none = NULL, *rows[] = {in, (const int *)(const void *)theirs};
    const int(*pairs)[2] = (const int(*)[2])in;
    numbers named = in;
    advance(&theirs);
    advance(&table);
    for (const int *p = in, *end = p + 2; p < end; p++) count += *p;
    return sum(mine, own + 2) + sum(theirs, theirs + 2) + sum(table, primes + 4) + *larger(own, own + 1) +
           *larger(rows[0], rows[1]) + pairs[1][1] + named[2] + (none ? *none : count) + digits()[i % 10];
}

YOKE_KERNEL void pointers(const int *in, int *out) { out[get_global_id(0)] = pointers_at(in, (int)get_global_id(0)); }

static int min(int a, int b) { return a > b ? a : b; } /* not OpenCL's */

void meanings_at(int i, double *out) {
    int exponent;
    float x = (float)i + 0.5F, whole;
    long long wide = 1LL << 40;
    out[0] = sqrt(x); // NOLINT: in C, this is in double
    out[1] = sqrtf(x) + (double)lroundf(x) + abs(-i) - 1;
    out[2] = (abs(-i) - 200 < 0) + min(i, 9) + (double)(wide * i) + (char)(200 + i) + '\377';
    out[3] = frexpf(x, &exponent) + modff(x, &whole);
    out[4] =
        exponent + (double)whole + (isnan(NAN) != 0) + (isinf(INFINITY) != 0) + (isfinite(x) != 0) + (signbit(-x) != 0);
    out[5] = fmin(DBL_MAX, M_PI) + FLT_EPSILON + (INT64_MAX > UINT_MAX) + (double)sizeof(long long) + (bool)(i + 256);
}

YOKE_KERNEL void meanings(double (*out)[MEANINGS]) { meanings_at((int)get_global_id(0), out[get_global_id(0)]); }

static void fold(int *tile, size_t own) {
    for (size_t apart = get_local_size(0) / 2; apart; apart /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < apart) tile[own] += tile[own + apart];
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): it misses the atomic's store
YOKE_KERNEL void reduce(const int *in, int *sums, uint64_t *total, int *most) {
    YOKE_LOCAL int tile[GROUP];
    size_t own = get_local_id(0), i = get_global_id(0);
    tile[own] = i < yoke_length(in) ? in[i] : 0;
    atomic_max(most, tile[own]);
    fold(tile, own);
    if (own) return;
    sums[get_group_id(0)] = tile[0];
    atomic_add(total, (uint64_t)tile[0] << 20);
}

YOKE_KERNEL void places(uint32_t *out) {
    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
    out[y * get_global_size(0) + x] = (uint32_t)(get_global_id(1) * 10000 + get_group_id(1) * 1000 +
                                                 get_local_id(0) * 100 + get_num_groups(0) * 10 + get_work_dim());
}

YOKE_KERNEL void step(const int *now, int *next) {
    size_t i = get_global_id(0);
    next[i] = now[i] + (i + 1 < yoke_length(now) ? now[i + 1] : 0);
}

YOKE_KERNEL void twice(const float *x, float *y) {
    saxpy(1, x, y);
    saxpy(1, x, y);
}

YOKE_KERNEL void greet(void) { printf("%s %zu %lld\n", "item", get_global_id(0), 1LL << 40); }
