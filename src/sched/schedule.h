/* Who gets the next chunk of a launch, and how large it is. Timings come in and decisions go out: no clock, no lock. */
#pragma once

#include "base/alloc.h"

/* Units first .. end - 1. */
typedef struct chunk {
    uint64_t first, end;
    bool continues; /* a further piece of a chunk that was dealt whole */
} chunk;

static inline uint64_t chunk_units(chunk c) { return c.end - c.first; }

/* What a device can take, in units. */
typedef struct chunk_limits {
    uint64_t step;   /* chunks are multiples of this */
    uint64_t enough; /* to keep all of it busy */
    uint64_t least;  /* below which a smaller chunk takes just as long */
    uint64_t most;
    double overhead;     /* seconds for a chunk of any size */
    double rate;         /* units a second, from earlier launches; else 0 */
    double portion;      /* of a shared launch, as a guess from the devices' sizes; 0: an equal one */
    bool keeps_to_share; /* it has room only for its fixed share, so it takes nothing that others give back */
} chunk_limits;

typedef struct pace {
    chunk_limits limits; /* its `rate` follows the measurements */
    bool is_present, was_slow;
    uint64_t outstanding, outstanding_chunks, largest_done, samples;
    double recent_units, recent_seconds;
    double last_event; /* since when it has worked on what is outstanding */
    double busy_seconds;
    double lent, lent_at_take; /* the part of the device that does other work */
    double lent_seconds;       /* what that has added to `busy_seconds` */
    chunk own;                 /* what is left of its fixed share, or of the chunk dealt to it */
    uint64_t next_deal;
} pace;

typedef struct schedule {
    uint64_t units;
    chunk open;
    LIST(chunk) returned;
    uint64_t deals; /* chunks dealt in turn; else 0 */
    size_t dealt_to;
    bool is_fixed, is_shared; /* shared: other devices may turn up */
    size_t device_count;
    pace *devices;
} schedule;

/* `devices` is zeroed storage that the caller owns. */
schedule schedule_start(uint64_t units, pace *devices, size_t device_count);
void schedule_release(schedule *s);

/* Where the shares before some device end, given their weights and those of all. */
static inline uint64_t share_boundary(uint64_t units, double before, double total) {
    return before >= total ? units : MIN((uint64_t)((double)units * (before / total) + 0.5), units);
}

/* Instead of timing: contiguous shares by weight, or equal chunks in turn to the devices whose weight is not zero. */
void schedule_fix_shares(schedule *s, const double *weights);
void schedule_deal(schedule *s, uint64_t chunks, const double *weights);

void schedule_join(schedule *s, size_t device, chunk_limits a);

/* From its next chunk on, this part of the device does other work, and its rate changes to match. Less than 1. */
void schedule_lend(schedule *s, size_t device, double part);

/* Empty if the device should do no more, at least until its outstanding chunks are done. */
chunk schedule_take(schedule *s, size_t device, double now);
void schedule_done(schedule *s, size_t device, chunk c, double now);

/* For a device that leaves or fails. Others will take the chunk, and whatever was set aside for the device. */
bool schedule_return(schedule *s, chunk c);
bool schedule_leave(schedule *s, size_t device);

/* Makes all the units open again. */
void schedule_restart(schedule *s);

uint64_t schedule_unclaimed(const schedule *s);
uint64_t schedule_left_for(const schedule *s, size_t device); /* about how many it may yet take */
