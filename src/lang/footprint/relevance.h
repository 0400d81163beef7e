/* Which values can affect an address or a branch. Footprints skip all others, and a launch that changes only
 * irrelevant arguments reuses its predecessor's. */
#pragma once

#include "lang/ir.h"

typedef struct function_relevance {
    const bool *matters;  /* by value index */
    const bool *steers;   /* of those, the ones that reach an address or a loop's bound */
    const uint32_t *cell; /* where a mutable value that matters is kept in a state */
    const uint8_t *cell_lanes;
    uint32_t cell_count; /* the last holds the function's result */
} function_relevance;

typedef struct relevance {
    function_relevance *functions;
} relevance;

const relevance *find_relevance(arena *a, const ir_program *program);

/* Integers, and pointers to anything but local memory. */
static inline bool is_tracked(const type *t) {
    return is_integer(lane_type(t)) || (is_pointer(t) && t->pointee.space != SPACE_LOCAL);
}
