#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/common.h"

/* The code that $MOCK_FAIL gives as "name=code", or 0. */
static inline int outcome(const char *name) {
    const char *wanted = getenv("MOCK_FAIL");
    return wanted && starts_with(wanted, name) && wanted[strlen(name)] == '='
               ? (int)strtol(strchr(wanted, '=') + 1, NULL, 10)
               : 0;
}

static inline uint64_t setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 0) : otherwise;
}

static inline double seconds_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* With $MOCK_POLLS, the first wait lasts half a second, and that file then holds how often Yoke asked. */
static inline bool is_still_running(void) {
    static double start;
    static long polls;
    const char *path = getenv("MOCK_POLLS");
    if (!path || polls < 0) return false;
    double now = seconds_now();
    if (!polls++) start = now;
    if (now - start < 0.5) return true;
    FILE *file = fopen(path, "w");
    if (file) fprintf(file, "%ld", polls);
    if (file) fclose(file);
    polls = -1;
    return false;
}
