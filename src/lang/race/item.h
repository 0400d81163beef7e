/* One work-item on its way through the IR. It knows its ids and the scalars, and no data. Where a branch is unknown it
 * is in doubt: it takes both ways, what it assigns is joined with what was there, and no access is certain. */
#pragma once

#include "lang/race/race.h"

/* What a pointer points into: a kernel's parameter, or a variable. */
typedef struct object {
    const variable *variable;
    address_space space;
    int64_t memory;     /* the same for arrays that overlap */
    int64_t start, end; /* of its bytes in that */
    bool is_watched;    /* items share it, and may write it */
    uint64_t blind;     /* the latest `stretch` in which it was written at an unknown place */
} object;

typedef enum knowledge { UNSET, UNKNOWN, KNOWN } knowledge;

/* A number or a pointer: one lane of a value. */
typedef struct datum {
    uint64_t bits; /* an integer, an offset, or a real as a double. Of an unknown one, a hash of how it was computed */
    object *object;
    uint32_t read; /* from 1: the access whose value it may still be */
    uint8_t knowledge;
    bool is_copy;     /* it certainly is that value */
    bool is_vague;    /* it has been where the item could not follow it, so it may be any value that was read */
    bool is_supposed; /* it comes from an argument that has no real value */
    bool is_by_id;
} datum;

/* Of one number, at a known place. */
typedef struct touch {
    const object *object;
    int64_t offset;
    const type *type;
    const ir_op *op;
    uint64_t epoch; /* a hash of the barriers before it */
    uint32_t item;
    bool is_write, is_certain;
    bool is_used;        /* a read whose value is certainly used: a whole struct may be loaded for one member */
    bool may_follow_own; /* a read after the item has written the object at an unknown place */
    datum value;         /* of a write */
} touch;

typedef struct stored {
    const object *object;
    int64_t offset;
    const type *type;
    datum value;
} stored;

enum { MOST_STORED = 96, NO_DOUBT = INT32_MAX };

typedef struct item {
    arena *arena;
    const race_request *request;
    map objects;
    datum ***values; /* by function and value. OpenCL C has no recursion */
    LIST(touch) touches;
    bool may_wait; /* some item had a loop that could order it after another group */

    /* The rest is of the item that runs. */
    uint32_t number;
    uint64_t id[3]; /* without the launch's offset */
    uint64_t epoch, stretch, awaited_epoch;
    bool has_arrived; /* at the awaited epoch */
    int steps, depth;
    int doubt; /* it lasts until the construct at this depth ends */
    int open_loops;
    uint32_t changes; /* of private memory while in doubt */
    const ir_function *function;
    datum *result;
    struct construct *construct;
    size_t stored_count;
    stored stored[MOST_STORED]; /* private memory */
    jmp_buf stop;
} item;

static inline bool is_certain(const item *it) { return it->doubt == NO_DOUBT; }
static inline bool is_known(datum d) { return d.knowledge == KNOWN; }
static inline bool is_sure(datum d) { return is_known(d) && !d.is_supposed; }
static inline datum known(uint64_t bits) { return (datum){bits, .knowledge = KNOWN}; }
static inline datum unknown(uint64_t hash) { return (datum){hash, .knowledge = UNKNOWN}; }
static inline uint64_t mixed(uint64_t a, uint64_t b) { return ((a << 23 | a >> 41) ^ b) * 0x9E3779B97F4A7C15 + 1; }

/* item.c */
item *new_item(arena *a, const race_request *request);
void run_item(item *it, uint32_t number, const uint64_t id[3]); /* adds its touches */
datum *lanes_at(item *it, const ir_value *v);
datum joined(datum a, datum b);
datum use(item *it, datum d); /* gives it back as an operand, which is no longer what was read */
void take_step(item *it);
void note_listening(item *it); /* to another item, through an atomic or a volatile read */

/* compute.c: one lane of an operation without effects */
datum compute(item *it, const ir_op *op, int lane);

/* memory.c */
object *object_of(item *it, const variable *v);
void pass_parameters(item *it);
void run_access(item *it, const ir_op *op, datum *result);
bool run_builtin_access(item *it, const ir_op *op, datum *result); /* whether that gave the result */
