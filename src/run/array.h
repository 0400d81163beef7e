/* Arrays that Yoke keeps. */
#pragma once

#include "memory/store.h"
#include "run/context.h"
#include "sched/homes.h"

/* What an array and its slices share. Each of them holds a reference, and so does each launch that uses one. */
typedef struct kept {
    atomic_uint references;
    yoke_context *context;
    struct kept *next, **link; /* in the context's list, under its `evicting` */
    store store;
    bool is_adopted;
    atomic_bool is_named;
    uint32_t handles; /* under the context's monitor */
    homes homes;      /* under the store's monitor */
} kept;

struct yoke_array {
    yoke_array *next, **link; /* in the context's list */
    kept *kept;
    uint64_t first, count, element_size;
    uint32_t type;
};

static inline char *address_of_array(const yoke_array *a) { return a->kept->store.host + a->first * a->element_size; }

void name_kept(kept *k, const char *param, const char *kernel);
void kept_release(kept *k);

/* Evicts mirrors that no launch uses, oldest first, until they fit beside what launches have reserved. */
yoke_status make_room(yoke_context *c, uint32_t device);
