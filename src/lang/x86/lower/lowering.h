/* What the files that lower a kernel to machine instructions share. Each has a namesake in emit/, which prints C. */
#pragma once

#include "lang/lanes/lanes.h"
#include "lang/map.h"
#include "lang/x86/machine/ir.h"

#define FINISHED UINT32_MAX /* in place of a barrier's number */

enum { MOST_PARTS = 2, MOST_REGISTERS = 2 * MOST_PARTS };

/* A gang's frame starts with the number of the barrier that it waits at. */
typedef struct frame_layout {
    int32_t *at; /* by id: a barrier's number; a saved value's offset, negative if it is shared; else 0 */
    uint32_t barriers;
    int32_t variables_at, words_at, bytes;
} frame_layout;

/* Where a gang is, as the loops around it have it. */
typedef struct gang_place {
    m_builder *b;
    const frame_layout *layout;
    map *constants; /* their offsets, by variable */
    inst *range, *args, *local_memory, *frame;
    inst *global[3], *local[3], *group[3];
    inst *masks[MOST_PARTS];
    block *before_phase; /* what is loaded there, no gang of this phase has changed; NULL without phases */
} gang_place;

/* Of the masks, and of what lanes that have left a block early keep for its end. */
typedef struct variable_info {
    mode mode;
    const node *owner;
    bool is_fixed; /* no leave adds to it */
} variable_info;

/* One copy of the kernel's code. */
typedef struct lowering {
    m_builder *b;
    const lanes_kernel *l;
    const gang_place *place;
    inst *(*values)[MOST_REGISTERS]; /* by id */
    bool *is_needed;                 /* likewise: not only as part of a run's address, which is made from its terms */
    block *before_loops;             /* ahead of the outermost open loop that has no barrier */

    /* For control.c: */
    LIST(inst *) variables, passed; /* the masks come first; the second is room for a jump's values */
    LIST(variable_info) infos;
    block **ends, **resumes, *stop, *dispatch; /* the first by id, the second by barrier */
    const node *waiting, *loop;
} lowering;

static inline inst *running(const lowering *g, int part) { return g->variables.items[part]; }
static inline mode mode_of(const lowering *g, const node *n) {
    return n->type | (facts_of(g->l, n).varies ? LANES : 0);
}
static inline inst *wide(m_builder *b, int64_t value) { return m_number(b, F_U64, (uint64_t)value); }
static inline inst *wide_sum(m_builder *b, inst *x, inst *y) { return m_operate(b, N_ADD, F_U64, x, y); }

/* ---- values.c ---- */

frame_layout lay_out_frame(m_builder *b, const lanes_kernel *l);
lowering start_lowering(const gang_place *place, const lanes_kernel *l);
inst *read_fixed(m_builder *b, mode m, int bytes, inst *base, int64_t offset); /* that no kernel changes */
inst *held_in(lowering *g, const node *n, int reg);
void define_value(lowering *g, const node *n, int reg, inst *value);
inst *in_lanes_of(lowering *g, const node *n, int reg);   /* as a vector, whether or not it varies */
inst *as_words(lowering *g, const node *n, int part);     /* likewise, the low 32 bits */
inst *in_lane(lowering *g, const node *n, int lane);      /* counted through the gang */
inst *mask_of(const lowering *g, const node *n, int reg); /* the running lanes, as they lie in that register */

/* ---- operations.c ---- */

void lower_operation(lowering *g, const node *n);
inst *fold_lanes(m_builder *b, const char *name, flat_type t, inst *const *registers);

/* ---- accesses.c ---- */

void lower_access(lowering *g, const node *n);

/* Puts a part's lanes in a row of the work area. */
memory lay_out_lanes(lowering *g, const node *n, int part, int row);
memory lane_in(m_builder *b, memory row, inst *lane, int bytes);

/* ---- runs.c and spread.c ---- */

/* One part of a run. */
typedef struct mover {
    lowering *g;
    const run *r;
    int part;
    inst **loaded; /* two for each member */
} mover;

void lower_run(lowering *g, const run *r);
inst *address_in(lowering *g, const address *a, int lane, bool only_uniform);
inst *word_to_store(const mover *v, int64_t offset); /* what the stores put in the four bytes from there */
void give_words(const mover *v, const run_member *m, inst *low, inst *high);
void move_spread(const mover *v);

/* Each lane's element of `scale` bytes. No lane may be idle. */
inst *gather_words(m_builder *b, memory first, inst *indices);
void scatter_words(m_builder *b, memory first, inst *indices, inst *words);

/* ---- atomics.c ---- */

void lower_atomic(lowering *g, const node *n);
void lower_own_copies(m_builder *b, const lanes_kernel *l, inst *args, inst *is_end);

/* ---- control.c ---- */

/* Runs a gang from the barrier with that number, or from 0 its start. Returns the number of the next, or FINISHED. */
inst *lower_gang(const gang_place *place, const lanes_kernel *l, inst *resume);
