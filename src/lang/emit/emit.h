/* Prints a kernel for a compiler. Each function leaves through the arena if the kernel is beyond the lowering. */
#pragma once

#include "lang/unit.h"

typedef struct emitted {
    const char *text;
    const char *why_scalar; /* NULL if work-items run in vector lanes */
    uint64_t local_bytes;   /* of the kernel's own variables */
} emitted;

/* C for gcc or clang on any 64-bit processor. It exports `yoke_native`, a native_kernel of base/native.h. */
emitted emit_c(arena *a, const unit *u, const ir_function *kernel, yoke_math math);
