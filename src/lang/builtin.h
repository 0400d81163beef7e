/* OpenCL C 1.2's built-in functions and named constants. */
#pragma once

#include "lang/type.h"

typedef enum builtin_kind {
    B_PURE, /* no effects but those its signature shows, and no meaning for footprints */
    B_GLOBAL_ID,
    B_GLOBAL_SIZE,
    B_GLOBAL_OFFSET,
    B_WORK_DIM,
    B_GROUP_ID, /* from here to B_WAIT, a kernel can observe groups */
    B_NUM_GROUPS,
    B_LOCAL_ID,
    B_LOCAL_SIZE,
    B_BARRIER,
    B_ASYNC_COPY,
    B_WAIT,
    B_FENCE,
    B_PREFETCH,
    B_MIN,
    B_MAX,
    B_CLAMP,
    B_ABS,
    B_MUL24,
    B_MAD24,
    B_SELECT,
    B_ANY,
    B_ALL,
    B_SHUFFLE,
    B_CONVERT,
    B_AS,
    B_VLOAD,
    B_VSTORE,
    B_ATOMIC,
    B_PRINTF,
    B_IMAGE
} builtin_kind;

/* A signature is the result's letter, then each parameter's:
 *
 *   G  the generic type        B  its lane type           I  int, with its lanes      U  its unsigned twin
 *   R  its comparison result   F  the real of its width   W  twice its width          X  anything, unconverted
 *   P  pointer to G, written   Q  pointer to I, written   v i u z f  void, int, uint, size_t, float
 *   a  float4   b  int4   c  uint4   d  int2   h  half4
 *
 * The domain says what the generic type's lanes may be:
 *
 *   n  any number   f  reals   F  float   i  integers   s  signed ones   w  those of 32 bits   l  those below 64
 *   u  unsigned ones that are as wide as a real */
typedef struct builtin {
    const char *name;
    builtin_kind kind;
    char domain;
    const char *signature;
    const type *target; /* of convert_ and as_ */
    int lanes;          /* of vload and vstore */
    bool saturates, half, aligned;
    char rounding;     /* 'e', 'z', 'p', 'n', or 0 */
    size_t print_site; /* which of the source's calls of printf this is */
} builtin;

bool builtin_named(const char *name, builtin *found);
bool in_domain(const builtin *b, const type *lane);

static inline bool observes_groups(builtin_kind kind) { return kind >= B_GROUP_ID && kind <= B_WAIT; }

/* "add" for atomic_add and atom_add. */
static inline const char *atomic_operation(const builtin *b) { return strchr(b->name, '_') + 1; }

typedef struct named_constant {
    const char *name;
    type_kind type;
    double value;
} named_constant;

extern const named_constant named_constants[]; /* ends with a NULL name */

/* Yoke gives these their values, and writes them as numbers for drivers. */
static inline bool is_image_constant(const char *name) { return starts_with(name, "CLK_") && !strstr(name, "_FENCE"); }
