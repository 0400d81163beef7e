/* y += a * x on ordinary arrays, and a look at who did what. */
#include <stdio.h>
#include <stdlib.h>
#include <yoke.h>

static const char source[] = "kernel void saxpy(float a, global const float *x, global float *y) {\n"
                             "    size_t i = get_global_id(0);\n"
                             "    y[i] += a * x[i];\n"
                             "}\n";

int main(void) {
    size_t n = 1 << 24, wrong = 0;
    float *x = malloc(2 * n * sizeof *x);
    if (!x) return 1;
    float *y = x + n;
    for (size_t i = 0; i < n; i++) {
        x[i] = (float)(i % 1000);
        y[i] = 1;
    }

    yoke_context *devices = yoke_open(NULL);
    yoke_program *program = yoke_compile(devices, source, NULL);
    yoke_status status = YOKE_RUN(program, "saxpy", n, 2.0f, yoke_host(x, n), yoke_host(y, n));
    if (status) {
        fprintf(stderr, "%s\n", yoke_error());
    } else {
        const yoke_report *report = yoke_last_report();
        for (uint32_t d = 0; d < report->device_count; d++)
            printf("%5.1f%% on %s\n", 100.0 * (double)report->devices[d]->items / (double)n, report->devices[d]->name);
        for (size_t i = 0; i < n; i++) wrong += y[i] != 2 * x[i] + 1;
        printf("%zu items in %.1f ms, %zu wrong\n", n, report->seconds * 1e3, wrong);
    }
    yoke_close(devices);
    free(x);
    return status || wrong;
}
