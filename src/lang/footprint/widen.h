/* The search for a wide range of scalars, in few analyses. */
#pragma once

#include "lang/footprint/cache.h"
#include "lang/footprint/scalars.h"

typedef struct range_search {
    const analysis_request *request;
    const scalar_list *scalars;
    box origin,
        needed; /* where the scalars were, and that with where they have gone: it grows in the same directions */
    int64_t most_steps;

    footprints *found; /* or NULL; the caller's to release */
    box range;         /* that it holds for */
    unsigned tries;
} range_search;

void widen_range(range_search *s);

/* The footprints of the launch at the end of the range that the scalars are heading for, or NULL. */
footprints *analyse_far_end(range_search *s);
