/* Some of kernels/library as plain loops, for openmp.py. Each takes the number of items, and then the kernel's
 * arguments. */
#include <stddef.h>
#include <stdint.h>

static int clamp(int x, int least, int most) { return x < least ? least : x > most ? most : x; }

void grey(size_t n, const uint8_t *rgb, uint8_t *out) {
#pragma omp parallel for
    for (size_t i = 0; i < n; i++) out[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

void tone_curve(size_t n, const uint8_t *from, uint8_t *to, const uint8_t *curve) {
#pragma omp parallel for
    for (size_t i = 0; i < n; i++) to[i] = curve[from[i]];
}

void blur_bytes(size_t n, const uint8_t *from, uint8_t *to, int w, int h) {
    (void)n;
#pragma omp parallel for
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            int sum = 0;
            for (int dy = -2; dy <= 2; dy++)
                for (int dx = -2; dx <= 2; dx++) sum += from[clamp(y + dy, 0, h - 1) * w + clamp(x + dx, 0, w - 1)];
            to[y * w + x] = sum / 25;
        }
}

void sharpen_rgb(size_t n, const uint8_t *from, uint8_t *to, int w, int h) {
    (void)n;
#pragma omp parallel for
    for (int y = 1; y < h - 1; y++)
        for (int at = (y * w + 1) * 3; at < (y * w + w - 1) * 3; at++)
            to[at] = clamp(5 * from[at] - from[at - 3] - from[at + 3] - from[at - 3 * w] - from[at + 3 * w], 0, 255);
}

void histogram(size_t n, const uint8_t *x, uint32_t *bins) {
#pragma omp parallel for reduction(+ : bins[:256])
    for (size_t i = 0; i < n; i++) bins[x[i]]++;
}

void sparse_rows(size_t n, const int *start, const int *column, const double *value, const double *x, double *y) {
#pragma omp parallel for
    for (size_t row = 0; row < n; row++) {
        double sum = 0;
        for (int at = start[row]; at < start[row + 1]; at++) sum += value[at] * x[column[at]];
        y[row] = sum;
    }
}

void dot_in_groups(size_t n, const double *x, const double *y, double *sums) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (size_t i = 0; i < n; i++) sum += x[i] * y[i];
    *sums = sum;
}

void axpy_by_sixteen(size_t n, const float *x, float *y, float a) {
#pragma omp parallel for
    for (size_t i = 0; i < 16 * n; i++) y[i] += a * x[i];
}
