/* Programs and kernels. Source is preprocessed into a unit when it is compiled, and a binary holds that unit. */
#pragma once

#include "platform/platform.h"

#define ARG_INFO "-cl-kernel-arg-info"

/* What a binary holds. */
typedef struct compiled {
    cl_program_binary_type type;
    char *options, *unit;
} compiled;

struct _cl_program { // NOLINT(bugprone-reserved-identifier)
    object base;
    cl_context context;
    char *source; /* NULL if it is from a binary, or linked */

    /* While the status is CL_BUILD_IN_PROGRESS, the builder works on copies. */
    cl_build_status status;
    char *options, *log; /* each may be NULL */
    compiled compiled;
    yoke_program *executable;
    unsigned kernels;
};

typedef struct argument {
    bool is_set;
    cl_mem buffer;
    size_t bytes; /* of local memory, or of the value */
    void *value;
    uint32_t sampling;
} argument;

struct _cl_kernel { // NOLINT(bugprone-reserved-identifier)
    object base;
    cl_program program;
    const yoke_kernel_info *info;
    argument args[];
};

/* program.c */
cl_program new_program(cl_context c);

/* binary.c */
void compiled_release(compiled *c);
size_t write_binary(const compiled *c, unsigned char *out); /* returns its size; `out` may be NULL */
cl_int read_binary(const unsigned char *bytes, size_t size, compiled *out);
