/* What nearly every file needs. */
#pragma once

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "libc.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(x, low, high) MAX(low, MIN(x, high))
#define PRINTF_LIKE(format_index) __attribute__((format(PRINTF_STYLE, format_index, (format_index) + 1)))

#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)

/* The alignment of OpenCL's widest type. */
#define WIDEST_ALIGNMENT 128

static inline uint64_t divide_up(uint64_t n, uint64_t unit) {
    if (!unit) __builtin_unreachable();
    return n / unit + (n % unit != 0);
}

static inline uint64_t round_up(uint64_t n, uint64_t unit) { return divide_up(n, unit) * unit; }
static inline bool same_text(const char *a, const char *b) { return *a == *b && strcmp(a, b) == 0; }
static inline bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }
