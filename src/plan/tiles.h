/* How the steps of a chain fall into tiles. The chain is a row of cells, and a tile is a run of them. Each cell owns a
 * range of each step's units, and a range of the bytes of each array that is written: its results.
 *
 * A cell also runs every unit that may write a byte which its later steps touch, or which is among its results. So it
 * needs only what the arrays held before the chain, and tiles may run in any order, on any device, or twice. A unit
 * that two cells run makes the arrays that it writes private: each tile then works on a copy, so nothing can tell. */
#pragma once

#include "plan/chain.h"

/* Regions of several steps whose bytes overlap. Its ranges count from `host`. */
typedef struct chain_array {
    char *host;
    int64_t size;
    store *store;
    const char *name;
    byte_range touched, written;
    int64_t alignment, anchor;
    const struct step_region *last_write; /* or NULL */
    const region_footprint *reduced;      /* by the one step that touches it; or NULL */
    bool is_read, is_constant;
    bool starts_as_zeros, is_dead; /* scratch: nothing has written it yet; nothing reads it after the chain */

    /* Found from the cells: */
    atomic_bool is_loaded; /* what it held before matters */
    atomic_bool is_private;
    bool is_table;                 /* each device holds all of it */
    byte_range *windows, *results; /* of each cell. With seams, both ends of a window rise with the cells */
} chain_array;

typedef struct step_region {
    const struct chain_step *step;
    size_t array;
    int64_t offset; /* in that */
    const region_footprint *all;
    region_footprint writes;
} step_region;

typedef struct chain_step {
    launch *launch;
    kernel_analysis *analysis;
    uint64_t units;
    step_region *regions;
    const step_region *feeds, *fed; /* one of its regions, and a later step's in the same array; or NULL */
} chain_step;

typedef struct unit_range {
    uint64_t first, end;
} unit_range;

typedef struct chain {
    arena arena;
    chain_step *steps;
    size_t step_count;
    LIST(chain_array) arrays;
    uint64_t cells, fewest_units;     /* of any step */
    unit_range *runs;                 /* for each cell, of each step */
    uint64_t least_cells, good_cells; /* in a tile whose halos cost little, and next to nothing */
    int64_t cell_bytes;               /* that one more cell adds to a tile */
} chain;

enum { MOST_CHAINED_ARRAYS = 64 };

#define EACH_ARRAY(a, c) for (chain_array * (a) = (c)->arrays.items; (a) < (c)->arrays.items + (c)->arrays.count; (a)++)

static inline bool is_empty(byte_range r) { return r.start >= r.end; }

/* Tiles read old bytes of it that their neighbours replace. */
static inline bool has_seams(const chain_array *a) {
    return a->is_private && a->is_loaded && a->is_read && !a->starts_as_zeros && !a->is_dead && a->last_write;
}

/* Each of its threads takes tiles of its own. */
static inline bool runs_tiles_in_cache(const device *d) {
    return d->spec.info.kind == YOKE_CPU && d->spec.needs_lowering;
}

/* chain_launch.c: takes over the chain, unless it fails. */
launch *launch_of_chain(chain *c, const bool *devices);
const void *order_of(const chain *c); /* the `in_order` of those steps that have one */

/* chain_arrays.c: finds the arrays of the steps so far. Returns why they cannot be one chain, or NULL. */
const char *join_arrays(chain *c, bool forbids_gaps);

/* tiles.c */
typedef struct cell {
    unit_range own[MOST_CHAINED], runs[MOST_CHAINED];
    byte_range windows[MOST_CHAINED_ARRAYS], results[MOST_CHAINED_ARRAYS];
} cell;

/* Both set what the cells show of each array. */
void sample_cell(chain *c, uint64_t index, cell *out);
void tabulate_cells(chain *c);

unit_range run_of_tile(const chain *c, size_t step, chunk tile);
