/* What the benchmarks in C share. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <yoke.h>

static inline void check(bool failed) {
    if (!failed) return;
    fprintf(stderr, "%s\n", yoke_error_status() ? yoke_error() : "a result is wrong");
    exit(EXIT_FAILURE);
}

static inline double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}
