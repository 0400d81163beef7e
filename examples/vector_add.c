/* A kernel in plain C. Each work-item strides over the arrays, so any number of items adds all of them. */
#include <stdio.h>
#include <stdlib.h>
#include <yoke_kernel.h>

#include "vector_add.yoke.h"

YOKE_KERNEL void add(const float *a, const float *b, float *sum) {
    for (size_t i = get_global_id(0); i < yoke_length(sum); i += get_global_size(0)) sum[i] = a[i] + b[i];
}

int main(void) {
    enum { N = 1000003 };
    static float a[N], b[N], sum[N];
    for (int i = 0; i < N; i++) a[i] = (float)i, b[i] = (float)(N - i);
    yoke_context *devices = yoke_open(NULL);
    if (add_run(devices, 65536, yoke_span(a, N), yoke_span(b, N), yoke_span(sum, N)))
        fprintf(stderr, "%s\n", yoke_error());
    yoke_close(devices);
    int right = 0;
    for (int i = 0; i < N; i++) right += sum[i] == N;
    printf("%d of %d sums are right.\n", right, N);
    return right == N ? EXIT_SUCCESS : EXIT_FAILURE;
}
