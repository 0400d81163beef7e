/* Prints a kernel for a compiler. Each function leaves through the arena if the kernel is beyond the lowering. */
#pragma once

#include "base/gang.h"
#include "lang/unit.h"

typedef struct emitted {
    const char *prelude, *text;          /* to be joined */
    const char *why_scalar;              /* it may use no vectors; else NULL */
    uint64_t local_bytes, private_bytes; /* of the kernel's own variables */
    gang_code code;
    machine_code machine; /* in place of the text, if the request has a target */
} emitted;

/* C for gcc or clang on any 64-bit processor. It exports `yoke_native`, a native_kernel of base/native.h. With
 * own copies, the address and the size of each follow the arguments and printf's buffer, and it also exports
 * `void yoke_own_copies(const u64 *args, int is_end, void *frames)`, which starts them or folds them in. */
emitted emit_c(arena *a, const unit *u, const ir_function *kernel, yoke_math math, const gang_request *request);

/* CUDA for NVRTC or nvcc. Its parameters are the kernel's own, with a byte offset in dynamic shared memory for each
 * `local` pointer; printf's buffer; and a grid_range of base/grid.h. Several kernels may follow one prelude. */
emitted emit_cuda(arena *a, const unit *u, const ir_function *kernel, yoke_math math);
