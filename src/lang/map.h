/* Pointers by key, in an arena. All zeros is an empty map. */
#pragma once

#include "base/arena.h"

typedef struct map_entry {
    uintptr_t key; /* 0 in an entry that is not in use */
    void *value;
} map_entry;

typedef struct map {
    map_entry *entries;
    size_t count, capacity;
} map;

void *map_find(const map *m, uintptr_t key); /* NULL if it is not there */

/* The key's value, which starts as NULL. Valid until the next call. */
void **map_place(arena *a, map *m, uintptr_t key);
