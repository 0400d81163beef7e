/* Times kernels in C beside the same ones in OpenCL C, on kept arrays. docs/benchmarks.md gives the method.
 * Usage: bench_c_kernels KERNEL_FOLDER SELECTOR... */
#include "measure.h"

#include <yoke_kernel.h>

#include "c_kernels.yoke.h"

enum { SIDE = 8192, N = SIDE * SIDE, GROUP = 256, RUNS = 15 };

YOKE_KERNEL void axpy(const float *x, const float *y, float *z, float a) {
    size_t i = get_global_id(0);
    z[i] = a * x[i] + y[i];
}

static float cumulative(float d) {
    float k = 1.0F / (1.0F + 0.2316419F * fabsf(d));
    float series =
        k * (0.31938153F + k * (-0.356563782F + k * (1.781477937F + k * (-1.821255978F + k * 1.330274429F))));
    float tail = 0.39894228F * expf(-0.5F * d * d) * series;
    return d > 0 ? 1.0F - tail : tail;
}

YOKE_KERNEL void black_scholes(const float *spot, const float *years, float *call, float rate, float volatility) {
    size_t i = get_global_id(0);
    float spread = volatility * sqrtf(years[i]);
    float d = (logf(spot[i]) + (rate + 0.5F * volatility * volatility) * years[i]) / spread;
    call[i] = spot[i] * cumulative(d) - expf(-rate * years[i]) * cumulative(d - spread);
}

YOKE_KERNEL void mandelbrot(int *steps, int w, int h, int most) {
    int x = (int)get_global_id(0), y = (int)get_global_id(1), n = 0;
    float cx = 3.0F * (float)x / (float)w - 2.1F, cy = 2.4F * (float)y / (float)h - 1.2F, zx = 0, zy = 0;
    for (; n < most && zx * zx + zy * zy < 4; n++) {
        float next = zx * zx - zy * zy + cx;
        zy = 2 * zx * zy + cy;
        zx = next;
    }
    steps[y * w + x] = n;
}

YOKE_KERNEL void reduction(const float *x, float *sums) {
    YOKE_LOCAL float partial[GROUP];
    unsigned own = get_local_id(0);
    partial[own] = x[get_global_id(0)];
    for (unsigned apart = get_local_size(0) / 2; apart > 0; apart /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < apart) partial[own] += partial[own + apart];
    }
    if (own == 0) sums[get_group_id(0)] = partial[0];
}

static yoke_context *devices;
static yoke_array *results[2]; /* from C, and from OpenCL C */
static const char *folder;

/* `output` is the argument that differs between the two. */
static void compare(const yoke_launch *in_c, uint32_t output) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.cl", folder, in_c->kernel);
    yoke_program *programs[] = {axpy_program(devices), yoke_compile_file(devices, path, NULL)};
    const yoke_kernel_info *theirs = yoke_kernel_find(programs[1], in_c->kernel);
    check(!theirs);
    yoke_launch launches[] = {*in_c, *in_c};
    yoke_arg args[8];
    for (uint32_t i = 0; i < theirs->param_count; i++)
        args[i] = i == output ? yoke_kept(results[1]) : i < in_c->arg_count ? in_c->args[i] : yoke_local(GROUP);
    launches[1].args = args;
    launches[1].arg_count = theirs->param_count;
    double best[] = {INFINITY, INFINITY};
    for (int run = 0; run < 2 * RUNS; run++) {
        double start = now();
        check(yoke_run(programs[run % 2], &launches[run % 2]));
        best[run % 2] = fmin(best[run % 2], now() - start);
    }
    const void *ours = yoke_array_view(results[0], 0, N, YOKE_READ),
               *other = yoke_array_view(results[1], 0, N, YOKE_READ);
    check(!ours || !other || memcmp(ours, other, N * sizeof(float)) != 0);
    printf("%-10s %-14s C %8.3f ms, OpenCL C %8.3f: %.3f of its speed\n", yoke_device_at(devices, 0)->id, in_c->kernel,
           best[0] * 1e3, best[1] * 1e3, best[1] / best[0]);
}

static void compare_all(void) {
    yoke_array *x = yoke_array_create(devices, N, YOKE_F32, sizeof(float));
    float *values = yoke_array_view(x, 0, N, YOKE_WRITE);
    check(!values);
    for (size_t i = 0; i < N; i++) values[i] = 0.5F + (float)(i % 1000) / 1000;
    for (int i = 0; i < 2; i++) results[i] = yoke_array_create(devices, N, YOKE_BYTES, sizeof(float));
    __auto_type in = yoke_span_of(float, yoke_kept(x));
    __auto_type out = yoke_span_of(float, yoke_kept(results[0]));
    compare(axpy_launch(N, in, in, out, 2), 2);
    compare(black_scholes_launch(N, in, in, out, 0.02, 0.3), 2);
    compare(mandelbrot_launch(YOKE_LAUNCH(.global = {SIDE, SIDE}), yoke_span_of(int, out.arg), SIDE, SIDE, 200), 0);
    compare(reduction_launch(YOKE_LAUNCH(.global = {N}, .local = {GROUP}), in, out), 1);
}

int main(int argc, char **argv) {
    if (argc < 3) return fputs("Usage: bench_c_kernels KERNEL_FOLDER SELECTOR...\n", stderr), 2;
    folder = argv[1];
    for (int i = 2; i < argc; i++) {
        devices = yoke_open(argv[i]);
        compare_all();
        yoke_close(devices);
    }
    return EXIT_SUCCESS;
}
