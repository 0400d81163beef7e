/* What the command cannot ask of a device. Usage: awkward SELECTOR WHAT. Prints what came of it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yoke.h>

enum { N = 1 << 22 };

static const char unread[] = "kernel void k(global const int *x, global int *y) {"
                             "    y[get_global_id(0)] = x[get_global_id(0)] + __builtin_popcount(3);"
                             "}",
                  plain[] = "kernel void k(global int *y) { y[get_global_id(0)] += 2; }";

static yoke_status slices(yoke_context *c, int *result) {
    yoke_array *all = yoke_array_create(c, 256, YOKE_I32, sizeof(int));
    yoke_array_fill(all, 0, 256, &(int){5});
    yoke_status status =
        YOKE_RUN(yoke_compile(c, unread, NULL), "k", 32, yoke_array_slice(all, 32, 32), yoke_array_slice(all, 96, 32));
    return status ? status : yoke_array_read(all, 127, 1, result);
}

static yoke_status overlap(yoke_context *c, int *result) {
    static int x[64] = {[32] = 5};
    yoke_status status = YOKE_RUN(yoke_compile(c, unread, NULL), "k", 1, yoke_host(x + 32, 32), yoke_host(x, 64));
    return *result = *x, status;
}

static yoke_status locked(yoke_context *c, int *result) {
    int *y = yoke_locked_alloc(c, N * sizeof *y);
    if (!y) return yoke_error_status();
    for (int i = 0; i < N; i++) y[i] = 5;
    yoke_status status = YOKE_RUN(yoke_compile(c, plain, NULL), "k", N, yoke_host(y, N));
    return *result = y[N - 1], status;
}

static yoke_status huge(yoke_context *c, int *result) {
    const uint64_t count = (1 << 29) + 1024;
    yoke_array *y = yoke_array_create(c, count, YOKE_I32, sizeof(int));
    yoke_array_fill(y, 0, count, &(int){5});
    yoke_status status = YOKE_RUN(yoke_compile(c, plain, NULL), "k", 1024, yoke_array_slice(y, count - 1024, 1024));
    return status ? status : yoke_array_read(y, count - 1, 1, result);
}

/* Later launches go on the stream. The layer is reset by the first after its variable is set. */
static yoke_status steps(yoke_context *c, int *result, int resets) {
    yoke_program *p = yoke_compile(c, plain, NULL);
    yoke_array *y = yoke_array_create(c, 100, YOKE_I32, sizeof(int));
    yoke_status status = YOKE_OK;
    for (int step = 0; step < 50 && !status; step++) {
        if (resets && step == 40) setenv("MOCK_RESET", "1", 1);
        status = YOKE_RUN(p, "k", 100, y);
    }
    return status ? status : yoke_array_read(y, 99, 1, result);
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    yoke_context *c = yoke_open(argv[1]);
    int result = 0;
    yoke_status status = !strcmp(argv[2], "slices")    ? slices(c, &result)
                         : !strcmp(argv[2], "overlap") ? overlap(c, &result)
                         : !strcmp(argv[2], "huge")    ? huge(c, &result)
                         : !strcmp(argv[2], "locked")  ? locked(c, &result)
                                                       : steps(c, &result, !strcmp(argv[2], "reset"));
    status ? printf("%s", yoke_error()) : printf("%d", result);
    yoke_close(c);
}
