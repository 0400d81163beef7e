/* A device of a context: its state, its memory, and the channels that move data to it. */
#pragma once

#include "backend/backend.h"
#include "base/alloc.h"
#include "base/pool.h"
#include "base/timeline.h"
#include "sched/tuning.h"

/* A queue with a page-locked slot to stage through. One thread uses it at a time. */
typedef struct channel {
    struct channel *next;
    queue *queue;
    char *slot; /* NULL until it is needed */
    void *slot_handle;
    bool owns_slot; /* else it is from the device's stock */
} channel;

typedef struct block {
    buffer *buffer;
    int64_t bytes;
} block;

/* Bytes that have crossed a device's link. Those from a peer count once, as the receiver's. */
typedef struct traffic {
    _Atomic int64_t up, down;
} traffic;

typedef struct device {
    device_spec spec;
    const backend *backend;         /* the spec's, or `traced` */
    track_group *tracks;            /* NULL without a trace */
    unsigned most_stagers;          /* threads that may stage for it at once */
    unsigned shared_stagers;        /* its part of the cores, for a launch's windows */
    char id[24], name[96];          /* a sim's */
    task_queue *workers, *builders; /* for its part in launches; a stand-in has none */

    atomic_bool is_awake, has_started;  /* it has been asked to start; and that went well */
    _Atomic int64_t asleep_nanoseconds; /* that launches ran without it before that */
    monitor starting;
    driver *driver; /* set once, by device_start() */

    monitor monitor;
    spin_lock calls;
    char *stock; /* page-locked memory that slots are cut from */
    void *stock_handle;
    unsigned stock_left;
    failure broken;
    atomic_bool is_broken, is_newly_lost; /* until the user has been told */
    _Atomic int64_t ceiling;              /* on its capacity, for a while after it ran out of memory; else 0 */
    double ceiling_set_at;
    int64_t refused; /* the latest allocation that failed */
    channel *idle_channels;
    LIST(block) idle_blocks; /* oldest first */
    int64_t idle_bytes, allocated;
    atomic_uint launches;     /* that have it in their line-up */
    _Atomic double link_rate; /* bytes a second when it last staged much; else 0 */
    traffic totals;
    backend traced;
} device;

/* From now on its work goes on the timeline. Before it starts. */
yoke_status device_trace(device *d, uint32_t index);

/* Blocks while the device starts. A failure is remembered. */
yoke_status device_start(device *d);
void device_stop(device *d);

/* Marks the device unusable, for this thread's latest failure. */
void device_break(device *d);

/* After a failure, which stays the thread's latest: tries the device, and breaks it if it no longer answers. */
bool device_is_lost(device *d);

/* Makes the slots and queues for all stagers in one go, at a fraction of their cost in mid-launch. Blocks. */
void device_stock(device *d);

/* Around a run of calls that only enqueue. */
void device_begin_calls(device *d);
void device_end_calls(device *d);

/* Both have started. */
static inline bool are_peers(const device *a, const device *b) {
    return a->spec.backend == b->spec.backend && a->driver->family && a->driver->family == b->driver->family;
}

static inline bool works_in_place(const device *d) {
    return d->has_started ? d->driver->works_in_place : d->spec.info.shares_host_memory;
}
static inline double link_rate_of(const device *d) {
    return works_in_place(d) ? 0 : d->link_rate ? d->link_rate : LINK_RATE;
}

/* Whether it reads and writes directly what is page-locked for `owner`, which may be NULL. It has started. */
bool reaches_locked(const device *d, const device *owner);

/* A rough order of strength, for choices that come before any timing. */
double nominal_strength(const device *d);

int64_t device_capacity(const device *d);

/* Others have taken some of its memory. The capacity shrinks below what has just failed, until that is long ago. */
void device_run_short(device *d);
void device_reconsider(device *d);

/* Sizes are rounded up, so that blocks can be reused. */
int64_t block_size(const device *d, int64_t bytes);
yoke_status block_take(device *d, int64_t bytes, block *out);
void block_give(device *d, block *b); /* an empty one is fine */

yoke_status channel_take(device *d, channel **out);
yoke_status channel_need_slot(device *d, channel *c);

/* After a failure: waits until the queue is quiet, and keeps that failure as the thread's latest. */
void abandon(device *d, channel *c);
void channel_give(device *d, channel *c); /* its queue is idle */

/* Waits for what was enqueued with that status, and gives the channel back. */
yoke_status channel_finish(device *d, channel *c, yoke_status status);
