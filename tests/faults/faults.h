/* Makes allocations and back-end calls fail. The allocator is replaced at link time, and a context's back ends in
 * place. */
#pragma once

#include "../support/support.h"

#include <stdatomic.h>

enum { MOST_RIGGED = 4 };

typedef struct fault_plan {
    atomic_long allocation, call;       /* the Nth from now fails; 0: none */
    atomic_long last_call[MOST_RIGGED]; /* a device is lost at its Nth call from now */
    atomic_long fault[MOST_RIGGED];     /* its Nth kernel from now faults, and takes the device with it */
    atomic_long memory[MOST_RIGGED];    /* bytes that it can really allocate; 0: all that it claims */
    atomic_long kernels[MOST_RIGGED];   /* that it has run */
    atomic_int status;                  /* of the call that fails */
    atomic_bool has_struck;
    atomic_bool cannot_rebase; /* for the devices that start from now on */
    atomic_long offset;        /* of the latest kernel's first argument, within its buffer */
} fault_plan;

extern fault_plan faults;

/* One at a time. The plan starts empty. */
yoke_context *open_rigged(const char *selector);
void limit_buffers(uint64_t largest); /* on all its devices, before they are used */
void close_rigged(yoke_context *c);
