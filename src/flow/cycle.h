/* A sequence's steps, checked ahead: those of one round, or of two where arrays swap. Chains, scratch arrays and copies
 * of host arrays are all decided from it. */
#pragma once

#include "api/array.h"
#include "plan/chain.h"

typedef struct cycle {
    launch **steps; /* NULL while the sequence has no use for it */
    size_t count;
    size_t next;   /* to run */
    uint64_t left; /* steps until the sequence ends or calls back */
} cycle;

static inline launch *step_ahead(const cycle *c, size_t ahead) { return c->steps[(c->next + ahead) % c->count]; }

/* ---- cycle.c ---- */

/* Of the first step at least that far ahead that touches some bytes. */
typedef struct next_use {
    size_t ahead;
    bool needs_them; /* it may look at what they hold by then. False if there is no such step */
} next_use;

next_use find_next_use(const cycle *c, size_t ahead, const char *start, const char *end);
bool has_callbacks(const cycle *c);

/* ---- scratch.c ---- */

typedef struct scratch_array {
    yoke_array *array;
    bool counts_as_zeros; /* whatever its store holds */
} scratch_array;

typedef struct scratch {
    scratch_array *items;
    size_t count;
    const cycle *cycle;
} scratch;

yoke_status scratch_start(scratch *all, const yoke_sequence *s, const yoke_context *context, const cycle *c);
void scratch_clear(scratch *all);
bool is_scratch(const scratch *all, const store *s);
bool is_scratch_clear(const scratch *all);
scratch_state ask_scratch(const void *all, const store *s, size_t steps);

/* Before a launch or chain runs: puts zeros in those that it stores. Blocks. */
yoke_status scratch_prepare(scratch *all, const launch *l);
void scratch_note_chain(scratch *all, size_t steps); /* from the cycle's next, which has run */

/* ---- host_copies.c ---- */

/* A kept array that stands for some of the caller's memory, which stays as it was until the copy is returned. */
typedef struct host_copy {
    char *host;
    int64_t size;
    byte_range touched, written; /* from `host` */
    bool is_needed;              /* what it holds at first */
    size_t first_user;           /* steps ahead, when it was made. If it is not needed, that one fills it */
    yoke_array *array;
} host_copy;

typedef struct host_copies {
    LIST(host_copy) list;
    bool can_redo; /* the steps, from the caller's arrays, if a device takes the copies with it */
} host_copies;

/* The steps may yet succeed on the caller's own memory. */
static inline bool is_no_fault_of_steps(yoke_status s) { return s == YOKE_ERROR_DEVICE || s == YOKE_ERROR_MEMORY; }

/* Makes them if that pays, and else leaves the list empty. Blocks. */
yoke_status copy_host_arrays(host_copies *out, const cycle *c, const scratch *own);
void use_host_copies(const host_copies *all, launch *l);
yoke_status return_host_copies(host_copies *all, uint64_t steps_done); /* blocks. It may clear `can_redo` */
void release_host_copies(host_copies *all);
