/* Launches that follow each other, as one launch whose units are cells (tiles.h). Workers stage, share and redo its
 * chunks like any other's. */
#pragma once

#include "plan/launch.h"

typedef struct scratch_state {
    bool starts_as_zeros, is_dead; /* before the first step; after the last */
} scratch_state;

typedef struct chain_request {
    launch *const *steps; /* that could be chained, in order */
    size_t count;
    scratch_state (*ask)(const void *user, const store *s, size_t steps); /* about a chain of so many; may be NULL */
    const void *user;
    bool are_started; /* other commands wait only for the steps, so it may touch no bytes between theirs */
} chain_request;

enum { MOST_CHAINED = 64 };

typedef struct chain_note {
    char text[256];
} chain_note;

/* Whether it touches so much that a chain from it is worth weighing. This costs next to nothing. */
bool may_start_chain(const launch *l);

/* Whether they have only kept arrays, which a discrete device holds with ease. Then no chain of them saves a byte, and
 * weighing each would take as long as launching it. */
bool all_fit_gpu(launch *const *steps, size_t count);

/* The best chain from the first step on, which shares the steps that it takes; or NULL. Says why it takes no more,
 * unless there were none. */
launch *chain_launch(const chain_request *request, chain_note *why_no_more);
size_t steps_in(const launch *chain);
const launch *last_step_of(const launch *l); /* itself, if it is no chain */

/* The device that should do most of it: the strongest that has started, or starts at no cost. NULL if there is none. */
const device *main_device(const launch *l);

void chain_release(struct chain *c); /* NULL is fine */
