/* How the CPU device asks for a kernel's code, and what it is told of that code. A gang is the work-items that run
 * together, in the lanes of vectors. */
#pragma once

#include "base/x86.h"

/* What code may count on. Code that counts on nothing runs any launch. */
typedef enum premise {
    HAS_SMALL_IDS = 1,    /* no offset, and each global size is below SMALL_SIZE */
    HAS_SMALL_ARRAYS = 2, /* each is below SMALL_ARRAY_BYTES, so an index of 32 bits is never near wrapping */
    HAS_NO_ALIASES = 4,   /* an array that is written overlaps no other */
    USUAL_PREMISES = 7
} premise;

enum { SMALL_SIZE = 1 << 29, SMALL_ARRAY_BYTES = 15 << 27, MOST_GANG = 32, MOST_OWN_COPIES = 8 };

/* An argument that counts a record's fields, if it is as small as a pixel's channels or a point's coordinates. */
enum { MOST_KNOWN_COUNT = 4 };
typedef struct known_count {
    uint16_t param, value; /* the first from 1; zeros if there is none */
} known_count;

/* All that decides which code suits a launch. Launches differ in it seldom. */
typedef struct launch_class {
    uint32_t local[3];      /* zeros: any */
    uint8_t extent[3];      /* the global size, rounded up to a power of two; at most MOST_GANG */
    uint8_t items_a_thread; /* rounded down, likewise */
    uint32_t premises;
    known_count count;
} launch_class;

/* Its items in each dimension. They are powers of two. */
typedef struct gang_shape {
    uint8_t items[3];
    uint8_t along; /* the dimension in which one gang follows another, where there are no groups */
} gang_shape;

typedef struct gang_choice {
    gang_shape shape;
    float cycles; /* for an item; only its ratio to another's means much */
} gang_choice;

typedef struct gang_request {
    launch_class launch;
    unsigned lanes;           /* of 32 bits in a vector: 4, 8 or 16; or 1 for no vectors */
    const gang_shape *shape;  /* NULL: the one that looks best */
    bool keeps_to_rows;       /* its gangs lie along dimension 0 */
    bool only_weighs;         /* no code is wanted */
    const x86_target *target; /* for machine code; NULL for C */
} gang_request;

typedef struct gang_code {
    gang_shape shape;
    gang_choice choices[6]; /* the best first */
    unsigned choice_count;
    uint16_t count_param; /* from 1: one that it would pay to know */
    bool is_light;        /* short, and with no loop */

    /* Parameters that only take atomics which commute. A thread may give the code room of its own for each. */
    struct own_copy {
        uint32_t param, element_bytes;
        uint32_t reach; /* if not 0, the code counts on a copy of this many bytes, whatever the array has */
    } own_copies[MOST_OWN_COPIES];
    unsigned own_copy_count;
} gang_code;

static inline unsigned items_in_gang(gang_shape g) { return (unsigned)g.items[0] * g.items[1] * g.items[2]; }
static inline bool same_items(gang_shape a, gang_shape b) { return !memcmp(a.items, b.items, sizeof a.items); }

/* For code that is made before any launch. */
static inline launch_class any_launch(uint32_t premises) {
    return (launch_class){{0}, {MOST_GANG, MOST_GANG, MOST_GANG}, MOST_GANG, premises, {0}};
}
