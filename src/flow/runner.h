/* A sequence while it runs. sequence.c issues its steps, and lookahead.c decides which go as chains. */
#pragma once

#include "algorithms/algorithm.h"
#include "api/event.h"
#include "flow/cycle.h"

typedef struct lookahead {
    cycle cycle;
    bool *starts_no_chain; /* for each step of that */
    const device *made_for;
    launch *planned; /* a chain from the next step; or NULL */
    host_copies copies;
    uint64_t copied_at; /* the round */
    bool has_looked, has_lost_copies, fits_gpu;
    char *notes; /* for the report; or NULL */
} lookahead;

typedef struct runner {
    yoke_program *program;
    yoke_sequence sequence;
    algorithm *algorithms;       /* two for each of the caller's steps, if any is one: for even and odd rounds */
    uint32_t step_count;         /* of a round, with each launch of an algorithm as a step */
    uint64_t round, rounds_done; /* that have been issued, and that have ended well */
    uint64_t end;                /* the round before which it ends or calls back */
    uint32_t step;               /* of this round, the next to issue */
    uint32_t steps_done;         /* of the round after those that have ended well */
    launch **checked;            /* a round's steps */
    scratch scratch;
    lookahead ahead;

    /* A ring of what is in flight, how many rounds each ends, and which step follows it. */
    struct issued {
        command *command;
        uint64_t rounds;
        uint32_t step;
    } issued[STEPS_IN_FLIGHT];
    uint64_t oldest, next;

    uint64_t period;     /* rounds, after which the same arrays come again */
    job **recent;        /* the steps of the latest period, by their place in it */
    batch *batch;        /* the latest, which may be in flight */
    uint64_t next_batch; /* the earliest round for one */
    failure failure;     /* the first */
} runner;

/* ---- rounds.c ---- */

/* Counts a round's steps, after listing the launches of its algorithms anew. Nothing may be in flight. */
yoke_status read_round(runner *r, uint32_t *step_count);
void release_algorithms(runner *r);

yoke_status check_round(const runner *r, uint64_t round, launch **out); /* all of its steps, or else none */
void release_steps(launch **steps, uint32_t count);

/* ---- lookahead.c ---- */

bool should_look_ahead(runner *r); /* at the start of a round, whose steps are checked */
yoke_status look_ahead(runner *r); /* with nothing in flight. Blocks */
launch *next_chain(runner *r);     /* or NULL */
void refuse_chain(runner *r, const launch *chain, const char *why);
void note_chain(runner *r, const launch *chain); /* that has run from the next step */
void end_lookahead(runner *r);
const char *notes_of(const runner *r);
