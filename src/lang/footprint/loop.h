/* Loops. A probe runs the body once with an unknown for each value that the loop carries, to see how each changes in a
 * round. The real pass then writes them in terms of a counter. Short loops that carry anything else are unrolled. */
#pragma once

#include "lang/footprint/machine.h"

#define NO_LIMIT ((wide)1 << 64)

/* One lane of a cell, or a slot. */
typedef struct carried {
    const ir_value *cell;
    int lane;
    const slot *slot;
    const type *type;
    value start, probe, after; /* `start` and `after` have no form when undefined */
    const form *step;          /* after - probe */
    const form *moved;         /* from its start to the round that was last entered; or NULL */
    wide most_rise;            /* if not 0, it never gets below its start, and rises by this much in a round at most */
    bool never_wraps;
    wide last;        /* then, the farthest that it gets */
    const form *base; /* if not NULL, it stays within `around` of this */
    interval around;
} carried;

typedef struct loop {
    const ir_op *op;
    state entry;
    LIST(carried) carried;
    const path *again; /* the probe's path at the end of a round */
    bool repeats;
    uint32_t oldest_inner_atom;
    wide limit;         /* on the counter */
    const form *rounds; /* a limit for each work-item, or NULL */
    origin origin;      /* of each carried value that does not step evenly */
} loop;

static inline bool is_linear(const carried *c) { return c->step && !c->step->count; }

static inline bool only_adds(const carried *c) { return c->step && !factor_of(c->step, c->probe.form->terms[0].atom); }

/* loop_study.c */
void study_loop(machine *m, loop *l);
value get_carried(machine *m, const carried *c);
void set_carried(machine *m, const carried *c, value v);

/* Runs any one round on what is known or supposed so far, and records nothing. Returns its counter. */
const form *rehearse_with_counter(machine *m, const loop *l);

/* loop_round.c */
void enter_round(machine *m, const loop *l, const form *counter);

/* loop_ranges.c */
void find_ranges(machine *m, loop *l);
