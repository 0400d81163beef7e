/* How one device does its part of a launch: its local size, where it keeps each region, and how large its chunks are.
 */
#pragma once

#include "plan/plan.h"

typedef struct grid {
    module *module;
    uint64_t local[3];
} grid;

/* grid.c */
grid make_grid(const launch *l, const device *d, module *m, const kernel_limits *limits, unsigned group_shape);
void describe_use(const plan *p, const device *d, uint32_t param, chunk c, binding *b); /* of an array */
void describe_dispatch(const plan *p, const grid *g, chunk c, const binding *bindings, dispatch *out);

typedef enum placement_kind {
    PLACE_IN_PLACE, /* the kernel gets the caller's own memory */
    PLACE_MIRROR,   /* the device's own copy of a kept array */
    PLACE_WINDOW,   /* a buffer for each chunk in flight */
    PLACE_COMMON,   /* one buffer, which each chunk moves its own ranges into and out of */
    PLACE_RESIDENT  /* uploaded when the device joins, and brought back when it leaves */
} placement_kind;

typedef struct placement {
    placement_kind kind;
    int64_t base, bytes; /* the buffer's start in the region, and its size; a window has only a size */
} placement;

typedef struct layout {
    /* Given: */
    const plan *plan;
    device *device; /* or its stand-in */
    uint32_t index;
    grid grid;
    unsigned group_shape;
    placement *placements; /* room for one of each for each region */
    mirror_need *mirrored;
    bool has_had_share; /* so it is now laid out for any chunk that is left */

    memory_need memory;
    int64_t capacity; /* that it is made for */
    chunk_limits limits;
    uint64_t most_staged; /* units that fit a slot and a window */
    unsigned depth, most_workers;
    bool moves_windows;
    bool defers;        /* its chunks commit together when it leaves */
    bool commits_early; /* but part of each is final at once, so they cannot be redone */
} layout;

/* limits.c */
void set_limits(layout *s);

/* placement.c */
yoke_status place_regions(layout *s);
int64_t window_base(const layout *s, size_t region, byte_range reach);
bool strays(const layout *s, size_t region, chunk c);
bool is_locked_for(const layout *s, size_t region);

/* Until a mirror claims its results, others still hold what a redone chunk would need. */
bool claims_late(const layout *s, size_t region);

/* Whether a kernel can be given the host's memory as it is. */
bool suits_host(const plan *p, size_t region, const device *d);

/* extents.c */

/* The units that a device takes in a launch that is not cut, or has fixed shares. */
static inline chunk share_of(const plan *p, uint32_t device) {
    if (p->workers == 1) return all_units(p);
    double total = 0, before = 0;
    for (uint32_t i = 0; i < p->launch->device_count; i++) {
        if (i == device) before = total;
        total += p->devices[i].weight;
    }
    uint64_t units = p->footprints->units;
    return (chunk){share_boundary(units, before, total),
                   share_boundary(units, before + p->devices[device].weight, total), false};
}

/* Whether the device's mirror of the region's array, which is pinned, covers what those units need. */
bool mirror_serves(const plan *p, size_t region, uint32_t device, chunk c);

bool suits_mirror(const plan *p, size_t region, uint32_t device, bool is_alone);

/* Slices of one array are several regions, but one mirror. Returns the bytes that this one adds. */
int64_t add_mirror(layout *s, size_t region);

/* The part of a launch's units whose kept arrays a discrete device has room for, beside its part of `other_bytes`. */
double room_for(const launch *l, const footprints *f, uint32_t device, int64_t other_bytes);

/* Whether its kept arrays can stay on the discrete devices that it may use, on one or spread, and need not stream. */
bool kept_arrays_fit(const launch *l);

/* room.c. For note_uses() and spread_unplaced(), the caller holds the residency's monitor. */

/* False if so many bytes of arrays surely fit, which is the usual case and quick to tell. */
static inline bool might_fill(const device *d, int64_t bytes) {
    return d->ceiling || (uint64_t)bytes > MIN(d->spec.info.memory / 4, d->spec.info.largest_buffer);
}

/* Returns the bytes of the partition's other arrays that are in use along with the launch's. */
int64_t note_uses(const plan *p, partition *own);

/* Fills in what the devices have no room for, and what that costs a launch that touches `bytes`. */
void forecast_room(const plan *p, int64_t other_bytes, double bytes, device_forecast *devices);

/* For an array that no launch has placed: if it and its like are too much for the `likely` device and fit the usable
 * ones together, gives their weights. */
bool spread_unplaced(const store *s, uint32_t likely, const bool *usable, double *weights);

static inline bool lies_inside(byte_range reach, int64_t size) { return reach.start >= 0 && reach.end <= size; }

static inline bool needs_print_buffer(const layout *s) {
    return launch_prints(s->plan->launch) && !s->device->backend->take_prints;
}
