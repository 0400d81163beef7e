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
    bool has_run; /* its kernel was enqueued */
    block print_block;
    print_head print_head;
    printed_text printed;
    double host_seconds, waited_seconds;
} active_chunk;

/* After a failure the device is quiet and nothing has changed, unless completing sets *spoiled. */
yoke_status chunk_submit(active_chunk *a, chunk c);
yoke_status chunk_complete(active_chunk *a, bool *spoiled);
void chunk_release(active_chunk *a);
