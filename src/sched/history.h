/* Which devices a launch should use, learnt from earlier launches of one kernel at about one size. Sharing a launch has
 * costs that no chunk's timing shows (waking threads, fighting for memory), so the line-ups are compared whole. */
#pragma once

#include "sched/groups.h"

enum { TRIALS_KEPT = 5 };

typedef struct trials {
    double seconds_per_item[TRIALS_KEPT];
    uint32_t count, losses; /* losses: trials since it was last the best */
    uint64_t tried_at;      /* in launches */
    double typical;
    double excess;        /* what its last trial cost, in launches of the best */
    bool was_held_back;   /* its rate says little, because it lacked cores to stage with, or its chunks were tiny */
    double rate;          /* items a second, of a device's chunks when it last worked */
    double kept_rates[2]; /* the same on kept arrays, without the time to fetch them: alone, and beside others */
    uint32_t kept_samples;
    uint32_t untimed;    /* launches on its stream since one was timed */
    bool is_being_timed; /* one such launch has not ended yet */
    bool was_slower;     /* the latest that was timed, than its kept rate */
    unsigned stagers[2]; /* how many threads kept it fed last time: alone, and beside others */
    group_search groups;
    bool is_searching; /* its last launch took that search further, and there is more to try */
} trials;

/* A line-up is a device's index, for that device alone, or `device_count` for all of them together. */
typedef struct history {
    size_t device_count, best, latest;
    uint64_t launches;
    uint32_t surprises;
    uint32_t streak;   /* launches running that have had the latest line-up */
    bool is_improving; /* the last of them was clearly faster than the one before */
    trials lineups[];
} history;

static inline size_t history_size(size_t device_count) { return sizeof(history) + (device_count + 1) * sizeof(trials); }

/* `usable` has a flag for each line-up. With nothing learnt the choice is all together, or else `favourite`. */
size_t history_choose(history *h, const bool *usable, size_t favourite, double items);
void history_record(history *h, size_t lineup, double items, double seconds);
void history_record_groups(history *h, size_t device, unsigned shape, double seconds_per_item);

/* All together are the best, and this device alone is nowhere near. */
bool history_needs_others(const history *h, size_t device);
