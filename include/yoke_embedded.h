/* What code from `yoke gen` and yoke_kernel.h has of the library. Programs need none of it by name. */
#ifndef YOKE_EMBEDDED_H
#define YOKE_EMBEDDED_H

#include "yoke.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { YOKE_FOR_ANY_CPU, YOKE_FOR_AVX2, YOKE_FOR_AVX512, YOKE_CPU_KINDS };

typedef struct yoke_embedded_kernel {
    const char *name;
    uint64_t local_bytes, private_bytes;
    uint32_t has_groups, has_barriers;
    const void *built[YOKE_CPU_KINDS]; /* or NULL */

    /* In a debug build, calls the C function itself. An argument is a pointer, or the address of a value. */
    void (*call)(void *const *args);
    const char *const *lengths; /* the parameters whose lengths follow the other arguments; ends with NULL */
    uint64_t first_length;
} yoke_embedded_kernel;

typedef struct yoke_embedded {
    uint32_t format; /* of the kernels. A library with another builds them anew from the source */
    uint32_t math;
    const char *name;
    const char *source; /* OpenCL C */
    const yoke_embedded_kernel *kernels;
    uint64_t kernel_count;
} yoke_embedded;

/* Compiled at the first call for a context, which keeps it. */
YOKE_EXPORT yoke_program *yoke_embedded_program(yoke_context *context, const yoke_embedded *embedded);

/* The work-item that this thread runs as a C function. Each array's last element answers for all further dimensions. */
typedef struct yoke_item {
    uint64_t global_id[4], global_size[4], global_offset[4], local_id[4], local_size[4], group_id[4], num_groups[4];
    uint32_t dimensions;
} yoke_item;

YOKE_EXPORT const yoke_item *yoke_item_(void);
YOKE_EXPORT uint64_t yoke_item_length_(const char *param);
YOKE_EXPORT void yoke_item_barrier_(void);

#ifdef __cplusplus
}
#endif

#endif
