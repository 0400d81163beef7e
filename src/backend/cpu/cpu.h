/* Yoke's own CPU device: kernels printed as C, built by the system's compiler, and run in place on the pool's threads.
 */
#pragma once

#include "backend/lazy.h"
#include "base/native.h"

/* Adds the device if there is a C compiler, and else a note. */
void cpu_discover(arena *a, spec_list *found, writer *notes);

/* The rest is for this folder. */

typedef struct cpu_compiler {
    LIST(const char *) command; /* ends with NULL */
    digest identity;            /* of all but the text that shapes the code */
} cpu_compiler;

typedef struct cpu_driver {
    driver base;
    const cpu_compiler *compiler;
    unsigned threads;
} cpu_driver;

typedef struct cpu_library cpu_library;

typedef struct cpu_kernel {
    lazy_kernel base;
    cpu_library *library;
    const native_kernel *code;
    _Atomic double seconds_per_item; /* on one thread, lately; 0 before the first run */
} cpu_kernel;

extern const backend cpu_backend;

/* libraries.c: builds the C, unless the process or the cache has it already */
yoke_status cpu_library_take(const cpu_compiler *compiler, const char *text, cpu_library **out,
                             const native_kernel **code);
void cpu_library_give(cpu_library *library);

/* run.c: blocks until the chunk is done */
yoke_status cpu_run(const cpu_driver *device, cpu_kernel *kernel, const dispatch *d);
