/* Who holds each byte of an array: a row of runs, each with a bit for the host and for each device. */
#pragma once

#include "base/alloc.h"

typedef uint64_t holder_set;

#define ON_HOST ((holder_set)1 << 63)
enum { MOST_HOLDERS = 63 };

typedef struct held_run {
    int64_t start; /* it ends where the next starts, or never */
    holder_set holders;
} held_run;

/* The free room lies at the latest change, so that changing row after row is cheap. The first run starts at 0. */
typedef struct holder_map {
    held_run *items;
    size_t count, capacity, before_gap;
} holder_map;

bool start_holders(holder_map *m);                 /* the host holds all. False without memory */
void keep_holders(holder_map *m, holder_set kept); /* everywhere */

/* The holders at `start`. Lowers *end to where they change. */
holder_set holders_at(const holder_map *m, int64_t start, int64_t *end);

/* Gives each byte in the range the holders (old & kept) | added. False, with nothing changed, without memory. */
bool change_holders(holder_map *m, int64_t start, int64_t end, holder_set kept, holder_set added);
