/* One chunk on its way through a device: staged and submitted, then waited for and committed. */
#pragma once

#include "exec/execution.h"

typedef struct window {
    block block;
    buffer *buffer; /* where this chunk has the region; NULL in place */
    int64_t base;
} window;

/* Moves go directly, through the channel's slot, or in pieces because that is full. */
typedef struct sorted_moves {
    move_list direct, staged, oversized;
} sorted_moves;

typedef struct active_chunk {
    share *share;
    channel *channel;
    window *windows;
    binding *bindings;
    chunk chunk; /* empty unless it has been submitted */
    sorted_moves inputs, outputs;
    held_edges edges; /* among those */
    bool has_run;     /* its kernel was enqueued */
    block print_block;
    print_head print_head;
    printed_text printed;
    double host_seconds, waited_seconds;
} active_chunk;

/* After a failure the device is quiet and nothing has changed, unless completing sets *spoiled. */
yoke_status chunk_submit(active_chunk *a, chunk c);
yoke_status chunk_complete(active_chunk *a, bool *spoiled);
void chunk_release(active_chunk *a);

/* Points a binding, which has an array in place, at where the chunk has it. `offset` is from the region's start. */
void bind_window(const active_chunk *a, size_t region, int64_t offset, chunk c, binding *b);

/* ---- tile.c ---- */

size_t most_params(const launch *l);
yoke_status run_tile(active_chunk *a, chunk tile);

/* ---- seams.c; these do nothing where there are none ---- */

enum { MOST_SEAM_PARTS = 3 };

/* Cuts parts[0], a download, so that its edges go aside. */
yoke_status part_seams(active_chunk *a, size_t region, chunk tile, move *parts, size_t *count);
yoke_status close_seams(active_chunk *a); /* once all else of the chunk has come back */
