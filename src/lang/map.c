#include "lang/map.h"

#include "base/hash.h"

static map_entry *entry_for(const map *m, uintptr_t key) {
    size_t mask = m->capacity - 1, at = hash_bytes(&key, sizeof key) & mask;
    while (m->entries[at].key && m->entries[at].key != key) at = (at + 1) & mask;
    return &m->entries[at];
}

void *map_find(const map *m, uintptr_t key) { return m->capacity ? entry_for(m, key)->value : NULL; }

static void grow(arena *a, map *m) {
    map old = *m;
    size_t capacity = MAX(2 * old.capacity, 8);
    *m = (map){ARENA_NEW(a, map_entry, capacity), old.count, capacity};
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key) *entry_for(m, old.entries[i].key) = old.entries[i];
}

void **map_place(arena *a, map *m, uintptr_t key) {
    if (2 * m->count >= m->capacity) grow(a, m);
    map_entry *entry = entry_for(m, key);
    m->count += !entry->key;
    entry->key = key;
    return &entry->value;
}
