/* A module whose kernels are lowered and compiled one at a time, when each is first needed. */
#pragma once

#include "backend/backend.h"
#include "base/thread.h"

/* Each back end extends it. */
typedef struct lazy_kernel {
    struct lazy_kernel *next;
    char *name;
    uint64_t local_bytes;
    monitor monitor; /* held while compiling */
    atomic_bool is_ready;
    failure failure;
} lazy_kernel;

typedef struct lazy_kind {
    size_t kernel_bytes;
    yoke_status (*compile)(driver *d, const build_input *input, lazy_kernel *k);
    void (*release)(driver *d, lazy_kernel *k); /* also if it was never compiled */
} lazy_kind;

yoke_status lazy_build(const lazy_kind *kind, driver *d, const build_input *input, module **out);
void lazy_release(module *m);

/* Blocks while it compiles. A failure is remembered. */
yoke_status lazy_find(module *m, const char *name, lazy_kernel **out);
