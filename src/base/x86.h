/* Which x86-64 processor the code generator works for, and what it hands back. */
#pragma once

#include "base/common.h"

/* AVX2 comes with FMA, BMI, BMI2, LZCNT and POPCNT; AVX-512 is those and its F, CD, BW, DQ and VL. */
typedef enum x86_level { X86_SSE2, X86_AVX2, X86_AVX512 } x86_level;

typedef enum x86_convention { X86_SYSTEM_V, X86_WINDOWS } x86_convention;

typedef struct x86_target {
    const char *name; /* of a model, as gcc's -march has it */
    x86_level level;
    bool has_fast_gathers;      /* they and scatters beat single moves on Intel's processors since 2021 */
    bool has_slow_masked_loads; /* AMD's processors do not prefetch for them */
    x86_convention convention;
} x86_target;

enum { CODE_PAGE_BYTES = 4096 };

/* What a prologue does to the stack, in order. Windows needs it to unwind. */
typedef struct frame_step {
    enum { PUSHES, DROPS, STORES_VECTOR } what;
    uint8_t end, reg; /* of the instruction, from the function's start; the register as it is encoded */
    uint16_t bytes;   /* of the drop, or from the stack pointer to the store */
} frame_step;

typedef struct machine_function {
    uint32_t start, end; /* from the start of the code */
    uint32_t step_count;
    frame_step steps[20];
} machine_function;

/* Whole pages of constants, and then code that may lie anywhere in this process. That starts with a native_kernel's
 * `run`. It keeps its own values just below `frames`, so that no kernel needs more of the stack than another. */
typedef struct machine_code {
    char *image;
    size_t data_bytes, bytes;
    size_t own_copies_at; /* within the image; 0 if it has none */
    uint64_t frame_bytes, bytes_below_frames;
    bool has_groups, has_barriers;
    uint32_t function_count;
    machine_function functions[2];
} machine_code;

static inline unsigned lanes_of_level(x86_level level) { return level == X86_AVX512 ? 16 : level == X86_AVX2 ? 8 : 1; }
