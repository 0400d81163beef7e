/* Yoke's own CPU device: kernels printed as C, built by the system's compiler, and run in place on the pool's threads.
 */
#pragma once

#include "backend/lazy.h"
#include "base/native.h"
#include "yoke_embedded.h"

/* Adds the device, and a note if there is no C compiler. */
void cpu_discover(arena *a, spec_list *found, writer *notes);

/* What printed C is always compiled with. */
#define NATIVE_FLAGS                                                                                                   \
    "-O2", "-fPIC", "-pipe", "-w", "-fno-math-errno", "-fno-trapping-math", "-fno-strict-aliasing",                    \
        "-ffp-contract=off", "-fno-stack-protector"

/* The rest is for this folder. */

typedef struct cpu_compiler {
    LIST(const char *) command; /* ends with NULL */
    digest identity;            /* of all but the text that shapes the code */
} cpu_compiler;

typedef struct cpu_driver {
    driver base;
    const cpu_compiler *compiler; /* or NULL */
    unsigned threads;
} cpu_driver;

typedef struct cpu_library cpu_library;

typedef struct cpu_kernel {
    lazy_kernel base;
    cpu_library *library;
    const native_kernel *code;
    const yoke_embedded_kernel *function; /* in a debug build; then `code` is `shape`, which does not run */
    native_kernel shape;
    _Atomic double seconds_per_item; /* on one thread, lately; 0 before the first run */
} cpu_kernel;

extern const backend cpu_backend;

/* libraries.c: builds the C, unless the process or the cache has it already */
yoke_status cpu_library_take(const cpu_compiler *compiler, const char *text, cpu_library **out,
                             const native_kernel **code);
void cpu_library_give(cpu_library *library);

/* embedded.c */
bool cpu_adopt(const build_input *input, lazy_kernel *k);

/* items.c: what native_kernel's `run` does, for the user's own C function */
uint64_t item_frame_bytes(const yoke_embedded_kernel *k);
void run_items(const yoke_embedded_kernel *k, const native_range *range, void *const *args, uint64_t step, uint64_t end,
               char *frames);

/* run.c: blocks until the chunk is done */
yoke_status cpu_run(const cpu_driver *device, cpu_kernel *kernel, const dispatch *d);
