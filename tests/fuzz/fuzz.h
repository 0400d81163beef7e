#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/arena.h"
#include "base/status.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                                             \
    do {                                                                                                               \
        if (condition) break;                                                                                          \
        fprintf(stderr, "%s:%d: not so: %s\nThe latest error: %s\n", __FILE__, __LINE__, #condition, yoke_error());    \
        abort();                                                                                                       \
    } while (0)

/* Any input may be refused, but with a reason, and never for want of memory. */
static inline void check_refusal(void) {
    REQUIRE(yoke_error_status() != YOKE_OK && yoke_error_status() != YOKE_ERROR_MEMORY && *yoke_error());
}

/* Runs a pass that may leave through its arena. */
static inline void attempt(arena *a, void (*pass)(arena *a, void *user), void *user) {
    jmp_buf escape;
    a->escape = &escape;
    if (setjmp(escape))
        check_refusal();
    else
        pass(a, user);
}

static inline void attempt_in_scratch(void (*pass)(arena *a, void *user), void *user) {
    arena scratch = {0};
    attempt(&scratch, pass, user);
    arena_release(&scratch);
}
