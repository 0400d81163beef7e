/* Copies a flat kernel back into slots, for a pass that changes loops on the way, and rebuilds its values. */
#pragma once

#include "lang/flat/builder.h"

typedef struct copier {
    builder b;
    const flat_kernel *from;
    node **copies; /* by id */
    slot **slots;  /* of phis, by id */

    /* May deal with a node itself, and then returns true. */
    bool (*takes)(struct copier *c, const node *n);
} copier;

/* Fills in all of *c but for `takes`. */
flat_kernel copy_kernel(arena *a, const flat_kernel *k, copier *c);

/* Unrolling has made more indices constant. The result has its private memory in words, and `k` is spent. */
flat_kernel promote_again(arena *a, const flat_kernel *k);

/* From slots to a finished kernel. */
void finish_kernel(arena *a, node *body, flat_kernel *k, bool private_words);

node *copy_of_value(copier *c, const node *n); /* NULL stays NULL */
void copy_node(copier *c, const node *n);      /* without asking `takes` about this one */
void copy_list(copier *c, const node *first);

/* A loop, in steps. */
void start_phis(copier *c, const node *construct);
void read_phis(copier *c, const node *construct);
void repeat_loop(copier *c, const node *loop);

/* Whether a value could be worked out before the loop: for every round, or for the first. */
bool is_invariant(const node *loop, const node *n);
bool is_known_at_start(const node *loop, const node *n);
node *hoist(copier *c, const node *loop, const node *n);

bool is_exit(const node *loop, const node *n); /* an `if` that can only leave the loop */
bool is_innermost(const flat_kernel *k, const node *loop);
