/* The abstract machine that the survey runs on. */
#pragma once

#include "lang/footprint/relevance.h"
#include "lang/footprint/survey.h"

/* What a pointer may point into: kernel parameters, or variables. A NULL entry is the null pointer. */
typedef struct targets {
    bool anything;
    uint32_t count;
    const variable *items[8];
} targets;

/* One lane. An integer's form equals it only modulo 2^bits: sums and products need no overflow check, and exact() makes
 * the check where the true value is needed, under the guards that hold there. A pointer's form is a byte offset. */
typedef struct value {
    const form *form;
    const targets *targets;
} value;

/* An integer or pointer known to be in private memory. */
typedef struct slot {
    const struct slot *next;
    const variable *variable;
    int64_t offset;
    const type *type;
    value value;
} slot;

typedef struct state {
    const value **cells; /* the function's mutable values; NULL where undefined. No cells: this point is not reached. */
    const slot *slots;
    const path *path;
} state;

/* A block, loop or function that can be left. */
typedef struct scope {
    struct scope *outer;
    const ir_op *op; /* NULL for a function */
    uint32_t depth;
    state left; /* the join of all that left it */
} scope;

typedef struct frame {
    const function_relevance *relevance;
    const value **values; /* the immutable ones */
} frame;

typedef struct machine {
    survey *survey;
    algebra *algebra;
    arena *arena;
    frame frame;
    state now;
    scope *scope;
    uint32_t farthest_left; /* depth of the outermost scope that was left, since the current construct began */
    uint32_t probe_depth;   /* while a loop is only probed, its depth: nothing is recorded, and nothing escapes it */
    uint32_t unrolled;      /* copies being made of the current point */
    uint32_t nesting;
    const loop_round *round;
    const form *group_id[3], *local_id[3];
    int64_t least_effort; /* below which the survey gives up */
    jmp_buf give_up;
} machine;

/* machine.c */
void run_ops(machine *m, const ir_op *op);
const value *value_in(machine *m, const ir_value *v); /* lanes; never NULL for one that matters */
value unknown_value(machine *m, const type *t);
void keep_whole(machine *m, place at, const char *why);
_Noreturn void lose_track(machine *m, place at, const char *why);
static inline bool matters(const machine *m, const ir_value *v) { return v && m->frame.relevance->matters[v->index]; }
static inline bool steers(const machine *m, const ir_value *v) { return v && m->frame.relevance->steers[v->index]; }

static inline bool is_spent(machine *m) {
    return --m->algebra->effort < m->least_effort || m->arena->bytes > MOST_ANALYSIS_BYTES;
}

/* arguments.c */
void make_scalars(machine *m);
const form *groups_in_range(machine *m, uint32_t dimension); /* NULL unless that moves with the scalars */
const value *pass_argument(machine *m, uint32_t param);

/* state.c */
state copy_state(machine *m, state s);
state join_states(machine *m, state a, state b);
const targets *join_targets(machine *m, const targets *a, const targets *b);
const targets *single_target(machine *m, const variable *v);
bool same_value(value a, value b);
bool extend_path(machine *m, const path **p, const condition *c, bool is_fact);
const slot *find_slot(const slot *slots, const variable *v, int64_t offset);
void forget_slots(machine *m, const variable *v, byte_range bytes); /* of every variable, if v is NULL */
void set_slot(machine *m, const variable *v, int64_t offset, const type *t, value content);

/* loop.c */
void run_loop(machine *m, const ir_op *loop);

/* memory.c */
void run_memory_op(machine *m, const ir_op *op, value *result);
void run_builtin_accesses(machine *m, const ir_op *op);

/* integer.c */
const form *exact(machine *m, const form *f, const type *t);
const form *operate(machine *m, operation op, const type *t, const form *a, const form *b);
const condition *compare(machine *m, operation op, const type *t, const form *a, const form *b);
const form *convert_integer(machine *m, const form *f, const type *from, const type *to);
const form *least(machine *m, const form *a, const form *b); /* these three take exact forms */
const form *greatest(machine *m, const form *a, const form *b);
const form *saturated(machine *m, const form *f, const type *t);
const form *from_condition(machine *m, const condition *c, int true_value);
static inline interval bounds_here(machine *m, const form *f) { return bounds(m->algebra, guards_of(m->now.path), f); }

/* evaluate.c: one lane of an operation without effects */
value evaluate(machine *m, const ir_op *op, int lane);
