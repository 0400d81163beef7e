/* Functions that take turns on one thread, each on a stack of its own. */
#pragma once

#include <ucontext.h>

#include "base/common.h"

typedef ucontext_t fiber;

/* When `body` returns, `home` goes on. */
static inline void fiber_prepare(fiber *f, void (*body)(void), void *stack, size_t bytes, fiber *home) {
    getcontext(f);
    f->uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
    f->uc_link = home;
    makecontext(f, body, 0);
}

static inline void fiber_switch(fiber *from, fiber *to) { swapcontext(from, to); }
