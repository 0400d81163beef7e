/* A buffer is a kept array of bytes, and a sub-buffer a slice of it. */
#pragma once

#include "platform/platform.h"

typedef struct mapping {
    struct mapping *next;
    void *start;
    size_t offset, bytes;
    bool writes;
} mapping;

struct _cl_mem { // NOLINT(bugprone-reserved-identifier)
    object base;
    cl_context context;
    cl_mem_flags flags;
    size_t size, origin;
    cl_mem parent; /* of a sub-buffer */
    cl_mem owner;  /* an earlier buffer over the same memory of the program's, whose array it shares */
    char *host;    /* with CL_MEM_USE_HOST_PTR */
    bool has_properties;
    yoke_array *array;

    list_link adopted;
    mapping *mappings;
    destructor *destructors;
};

/* That the queue's commands may use it, and that the host may too, for the yoke_access in `by_host`. */
cl_int check_buffer(cl_command_queue q, cl_mem m, unsigned by_host);

static inline bool lies_in(cl_mem m, size_t offset, size_t bytes) {
    return offset <= m->size && bytes <= m->size - offset;
}

/* Without reading it: a kernel does not keep its arguments alive, so they may be gone. The caller holds the lock. */
bool is_live_buffer(cl_mem m);
