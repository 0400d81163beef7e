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
    store **mirrored;

    memory_need memory;
    int64_t capacity; /* that it is made for */
    chunk_limits limits;
    uint64_t most_staged; /* units that fit a slot and a window */
    unsigned depth, most_workers;
    bool moves_windows;
    bool defers;        /* its chunks commit together when it leaves */
    bool commits_early; /* but part of each is final at once, so they cannot be redone */
} layout;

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
bool suits_mirror(const plan *p, size_t region, uint32_t device, bool is_alone);

/* Slices of one array are several regions, but one mirror. Returns the bytes that this one adds. */
int64_t add_mirror(layout *s, size_t region);

/* The part of a launch's units whose kept arrays a discrete device has room for, beside its part of `other_bytes`. */
double room_for(const launch *l, const footprints *f, uint32_t device, int64_t other_bytes);

/* Whether its kept arrays can stay on the discrete devices that it may use, on one or spread, and need not stream. */
bool kept_arrays_fit(const launch *l);

static inline bool lies_inside(byte_range reach, int64_t size) { return reach.start >= 0 && reach.end <= size; }

static inline bool needs_print_buffer(const layout *s) {
    return launch_prints(s->plan->launch) && !s->device->backend->take_prints;
}
