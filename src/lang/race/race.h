/* Races that Yoke can see: a few work-items run through the IR, and the accesses that they certainly make are compared.
 * No result depends on this, so it may miss a race. It must not report one that is not there (docs/races.md). */
#pragma once

#include "lang/footprint/footprint.h"

typedef struct race_request {
    const unit *unit;
    const unit_kernel *kernel;
    const launch_shape *shape;
    const argument_view *args;    /* a scalar with no `value` may have any */
    const footprints *footprints; /* NULL if the launch is only supposed */
} race_request;

typedef struct race {
    const char *warning, *why_whole; /* both NULL if none was found */
} race;

/* Adds only the texts to the arena. Fails if there is no memory. */
yoke_status find_race(const race_request *request, arena *texts, race *found);

/* One that any launch with enough work-items would have. Leaves through the arena if there is no memory. */
race find_race_without_launch(arena *a, const unit *u, const unit_kernel *kernel);
