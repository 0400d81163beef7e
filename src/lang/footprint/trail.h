/* What a family's latest misses were, and so when to search for a range and for which. None of it bears on soundness,
 * which is why a hash is enough to name the family.
 *
 * A search that fails, or whose range serves fewer launches than it took analyses, is a strike. Each strike makes the
 * wait for the next search four times as long, so that searches are a shrinking part of all analyses. */
#pragma once

#include "lang/footprint/table.h"
#include "lang/footprint/widen.h"

enum {
    SAMPLES = 2,     /* a scalar that has had two values may just alternate */
    MOST_TRAILS = 16 /* families that take turns, such as the levels of a multigrid */
};

typedef struct trail {
    uint64_t family_hash;
    kernel_analysis *samples[SAMPLES]; /* exact, oldest first, each with a reference; NULL where there are fewer */
    uint64_t values[SAMPLES][MOST_SCALARS];
    uint64_t range_id; /* of the latest search, or 0 if it failed */
    uint64_t misses;   /* since that */
    unsigned tries, strikes;
} trail;

typedef struct trail_set {
    size_t next; /* to be given to a new family */
    trail items[MOST_TRAILS];
} trail_set;

/* Takes a reference to an exact analysis. Gives back those that the caller must release. */
void note_miss(trail_set *set, const launch_key *key, kernel_analysis *a, kernel_analysis *dropped[SAMPLES]);

/* If it is time for a search, sets what to look for and gives a reference to each sample. */
bool begin_search(trail_set *set, const analysis_table *table, const launch_key *key, range_search *search,
                  kernel_analysis *samples[SAMPLES]);
void end_search(trail_set *set, const launch_key *key, unsigned tries, const kernel_analysis *found);
