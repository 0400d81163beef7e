/* One chunk on its way through a device: staged and submitted by take-off, waited for and committed by landing. */
#pragma once

#include "run/launch.h"

typedef struct window {
    block block;
    buffer *buffer; /* where this chunk has the region; NULL in place */
    int64_t base;
} window;

typedef struct cargo {
    move_list direct, staged, streamed;
} cargo;

typedef struct flight {
    share *share;
    channel *channel;
    window *windows;
    binding *bindings;
    chunk chunk; /* empty while on the ground */
    cargo inputs, outputs;
    bool has_run; /* its kernel was enqueued */
    block print_block;
    print_head print_head;
    printed_text printed;
    double host_seconds, waited_seconds;
} flight;

/* After a failure the device is quiet and nothing has changed, unless landing sets *spoiled. */
yoke_status flight_take_off(flight *f, chunk c);
yoke_status flight_land(flight *f, bool *spoiled);
void flight_release(flight *f);
