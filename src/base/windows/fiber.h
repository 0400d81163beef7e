/* Functions that take turns on one thread, each on a stack of its own. Windows' fibers cannot be given their stacks,
 * and would have the host's thread converted. */
#pragma once

#include "base/common.h"

typedef struct fiber {
    void *stack_pointer;
} fiber;

/* When `body` returns, `home` goes on. */
void fiber_prepare(fiber *f, void (*body)(void), void *stack, size_t bytes, fiber *home);
void fiber_switch(fiber *from, fiber *to);
