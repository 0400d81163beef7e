#define FOUR(step) step step step step

/* A chain of 128 multiply-adds on 16 lanes. The test at the end never holds, but no compiler can know that. */
#define ARITHMETIC(name, real)                                                                                         \
    kernel void name(global float *y, real a, real b) {                                                                \
        real##16 x = (real##16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + (real)(int)get_local_id(0);    \
        for (int i = 0; i < 8; i++) {                                                                                  \
            FOUR(FOUR(x = mad(x, (real##16)a, (real##16)b);))                                                          \
        }                                                                                                              \
        real##8 half_sum = x.lo + x.hi;                                                                                \
        real##4 sum = half_sum.lo + half_sum.hi;                                                                       \
        if (sum.x + sum.y + sum.z + sum.w < 0) y[0] = 1;                                                               \
    }

ARITHMETIC(singles, float)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
ARITHMETIC(doubles, double)
#endif

kernel void store(global float16 *x) {
    x[get_global_id(0)] = (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + (float)get_global_id(0);
}

static float sum1(float x) { return x; }
static float sum4(float4 x) { return x.x + x.y + x.z + x.w; }
static float sum16(float16 x) { return sum4(x.lo.lo + x.lo.hi + x.hi.lo + x.hi.hi); }

/* Each item reads 16 elements, and neighbours read neighbours. */
#define READ(lanes, element)                                                                                           \
    kernel void read##lanes(global const element *x, global float *y) {                                                \
        size_t step = get_local_size(0), at = get_group_id(0) * step * 16 + get_local_id(0);                           \
        element sum = 0;                                                                                               \
        FOUR(FOUR(sum += x[at]; at += step;))                                                                          \
        y[get_global_id(0)] = sum##lanes(sum);                                                                         \
    }

READ(1, float)
READ(4, float4)
READ(16, float16)

kernel void nothing(void) {}
