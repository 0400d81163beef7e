/* The built-in functions and named constants: OpenCL C 1.2's, and those of later versions that Yoke supplies. */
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
    B_COLLECTIVE, /* a reduction, scan or broadcast over the group */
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
    B_IMAGE,
    B_ADDRESS_SPACE,    /* generic/ answers these */
    B_GLOBAL_LINEAR_ID, /* lowering writes these two in terms of the other ids */
    B_LOCAL_LINEAR_ID
} builtin_kind;

/* What an atomic, a fence or a barrier asks of the accesses around it. Those of OpenCL C 1.2 leave this empty. */
typedef struct ordering {
    bool acquires, releases, is_sequential;
    bool is_in_group; /* no other group needs to see the order */
} ordering;

enum { MEMORY_RELAXED, MEMORY_ACQUIRE = 2, MEMORY_RELEASE, MEMORY_ACQ_REL, MEMORY_SEQ_CST };
enum { SCOPE_ITEM, SCOPE_GROUP, SCOPE_DEVICE, SCOPE_ALL_DEVICES };

/* A signature is the result's letter, then each parameter's:
 *
 *   G  the generic type        B  its lane type           I  int, with its lanes      U  its unsigned twin
 *   R  its comparison result   F  the real of its width   W  twice its width          X  anything, unconverted
 *   P  pointer to G, written   Q  pointer to I, written   v i u z f  void, int, uint, size_t, float
 *   a  float4   b  int4   c  uint4   d  int2   h  half4   y  bool
 *
 * The domain says what the generic type's lanes may be:
 *
 *   n  any number   f  reals   F  float   i  integers   s  signed ones   w  those of 32 bits   l  those below 64
 *   u  unsigned ones that are as wide as a real   g  reals, and integers of 32 bits or more */
typedef struct builtin {
    const char *name;
    builtin_kind kind;
    char domain;
    const char *signature;
    size_t optional;       /* of its last parameters */
    const char *operation; /* of an atomic */
    ordering ordering;
    bool is_supplied;   /* OpenCL C 1.2 lacks it */
    const type *target; /* of convert_ and as_ */
    int lanes;          /* of vload and vstore */
    bool saturates, half, aligned;
    char rounding;     /* 'e', 'z', 'p', 'n', or 0 */
    size_t print_site; /* which of the source's calls of printf this is */
} builtin;

bool builtin_named(const char *name, builtin *found);
bool in_domain(const builtin *b, const type *lane);
bool takes_whole_vectors(const builtin *b); /* else it works lane by lane */

static inline bool observes_groups(builtin_kind kind) { return kind >= B_GROUP_ID && kind <= B_WAIT; }

/* "add" for atomic_add, atom_add and atomic_fetch_add. The IR has add, sub, inc, dec, min, max, and, or, xor, xchg,
 * cmpxchg and load, each with a result. */
static inline const char *atomic_operation(const builtin *b) { return b->operation; }

typedef struct named_constant {
    const char *name;
    type_kind type;
    double value;
} named_constant;

extern const named_constant named_constants[]; /* ends with a NULL name */

/* Drivers may lack the others, or give them other values, so those get numbers. */
static inline bool is_drivers_constant(const char *name) {
    return same_text(name, "CLK_LOCAL_MEM_FENCE") || same_text(name, "CLK_GLOBAL_MEM_FENCE") ||
           !(starts_with(name, "CLK_") || starts_with(name, "memory_"));
}
