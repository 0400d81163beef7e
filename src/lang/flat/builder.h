/* Appends nodes, simplifying them and reusing equal ones on the way. */
#pragma once

#include "lang/flat/flat.h"

/* A variable before it has been turned into values. */
typedef struct slot {
    flat_type type;
    bool is_truth;   /* it takes the int 0 or 1, and keeps it as an F_BOOL */
    node *home;      /* the construct that declares it */
    uint32_t set_at; /* the id of its latest assignment */
    node *value;
} slot;

typedef struct builder {
    arena *arena;
    node *scope, **tail;
    place at;
    node **table;
    size_t buckets, shared;
    size_t entries; /* see count_entries() */
    uint32_t count, depth;
    bool is_unreachable; /* the last thing appended does not fall through */
} builder;

builder start_builder(arena *a, place at);

/* Lists of values grow as the product of variables and branches, so they count towards the limit on nodes. */
void count_entries(builder *b, size_t entries);

node *append(builder *b, node n);
node *share_node(builder *b, node n); /* appends a pure node, unless an equal one is in sight */
bool is_in_sight(const node *n);

node *enter(builder *b, node_code code, node *test);
void close_construct(builder *b);
node *leave_to(builder *b, node *target);
void end_block(builder *b); /* leaves the innermost block if control gets here, and closes it */

node *number(builder *b, flat_type t, uint64_t bits);
node *call(builder *b, const char *name, node *x, node *y, node *z);
const primitive *find_primitive(const char *name);

slot *new_slot(builder *b, node *first_value);
node *get(builder *b, slot *s);
void set(builder *b, slot *s, node *value);

/* simplify.c */
node *make(builder *b, node_code code, flat_type t, node *x, node *y, node *z);

static inline node *binary(builder *b, node_code code, node *x, node *y) {
    return make(b, code, code >= N_EQ && code <= N_ULE ? F_BOOL : x->type, x, y, NULL);
}
static inline node *with_number(builder *b, node_code code, node *x, uint64_t y) {
    return binary(b, code, x, number(b, x->type, y));
}
static inline node *cast(builder *b, node_code code, flat_type t, node *x) { return make(b, code, t, x, NULL, NULL); }
static inline node *invert(builder *b, node *test) { return cast(b, N_NOT, F_BOOL, test); }
static inline node *choose(builder *b, node *test, node *yes, node *no) {
    return make(b, N_SELECT, yes->type, test, yes, no);
}

/* The passes, in order, after the kernel has been inlined: */
void promote_variables(builder *b, node *body);
node *rebuild_as_values(builder *b, node *body, flat_kernel *k, flat_options options);
void prune(arena *a, flat_kernel *k);

/* trips.c: counting the one that leaves; 0 if they are not known, or are more than `most` */
unsigned count_trips(builder *b, const node *loop, unsigned most);

/* address.c */
node *normalise_address(builder *b, node *address, bool has_small_arrays);

/* forward.c. Empty the list on entering a loop, whose later stores come before its loads. */
typedef struct recent_accesses {
    node *items[32];
    size_t count;
} recent_accesses;

void note_effect(recent_accesses *recent, node *n);
node *value_just_moved(const recent_accesses *recent, const node *load, const node *at); /* or NULL */

/* storage.c */
node *place_storage(builder *b, flat_kernel *k, const storage *s, bool private_words);
access with_words(const flat_kernel *k, const node *n); /* once its variable has been placed */
node *load_words(builder *b, access how, flat_type t, node *address);
void store_words(builder *b, access how, node *address, node *value);
