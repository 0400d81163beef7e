/* Who holds each byte of an array: a row of runs, each with a bit for the host and for each device. */
#pragma once

#include "base/alloc.h"

typedef uint64_t holder_set;

/* A holder is a device's index, or the host. ALL_ZEROS marks bytes that were never written, which need cross no link.
 */
enum { MOST_HOLDERS = 62, ALL_ZEROS = MOST_HOLDERS, THE_HOST };

static inline holder_set bit_of(unsigned holder) { return (holder_set)1 << holder; }
static inline unsigned first_holder(holder_set holders) { return (unsigned)__builtin_ctzll(holders); }

#define ON_HOST bit_of(THE_HOST)
#define ON_DEVICES (bit_of(MOST_HOLDERS) - 1)
#define EACH_HOLDER(i, set)                                                                                            \
    for (holder_set left_##i = (set), (i); left_##i && ((i) = first_holder(left_##i), true); left_##i &= left_##i - 1)

typedef struct held_run {
    int64_t start; /* it ends where the next starts, or never */
    holder_set holders;
} held_run;

/* The free room lies at the latest change, so that changing row after row is cheap. The first run starts at 0. */
typedef struct holder_map {
    held_run *items;
    size_t count, capacity, before_gap;
} holder_map;

bool start_holders(holder_map *m, holder_set all); /* false without memory */
void keep_holders(holder_map *m, holder_set kept); /* everywhere */

/* The holders at `start`. Lowers *end to where they change. *guess is of the run, and a walk passes it on. */
holder_set holders_at(const holder_map *m, int64_t start, int64_t *end, size_t *guess);

/* Those that hold all of the range. Sets *some to those that hold any of it. */
holder_set holders_of(const holder_map *m, int64_t start, int64_t end, holder_set *some);

/* Gives each byte in the range the holders (old & kept) | added. False, with nothing changed, without memory. */
bool change_holders(holder_map *m, int64_t start, int64_t end, holder_set kept, holder_set added, size_t *guess);
