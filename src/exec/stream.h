/* Each device's stream, and the jobs that are on them.
 *
 * Jobs are numbered as they are enqueued, and a stream's progress is the number behind its latest fence that has
 * passed. A job is complete once its own streams are that far, and all earlier jobs on those or on the ones that it
 * follows are complete. A stream's failure takes every job that lies past its progress, and all that follow those.
 *
 * Whoever waits polls. While any job is enqueued a watcher does too, so a thread may wait for what a job holds without
 * knowing of streams. */
#pragma once

#include "array/store.h"

typedef struct job job;

/* What a kind of job does. The first and third are called with the residency's monitor held. */
typedef struct stream_kind {
    bool (*is_ready)(job *j, store_moves *copies); /* but for copies from peers, which it lists */
    yoke_status (*issue)(job *j, uint32_t device, queue *q, unsigned group_shape);
    yoke_status (*claim)(job *j);
    void (*spoil)(job *j, holder_set trusted); /* what it writes */
    void (*deliver)(job *j);                   /* on success; may be NULL */
} stream_kind;

typedef struct stream_entry {
    /* Given: */
    const stream_kind *kind;
    holder_set on;
    store *const *stores; /* whose mirrors on those devices it uses */
    size_t store_count;
    double seconds;     /* that it should take */
    int64_t ring_bytes; /* of page-locked memory that it needs */

    char *ring;
    uint64_t position, ring_end;
    holder_set linked; /* the streams whose failure would take it */
    bool has_failed;   /* to be enqueued, so it is not tried again */
    store_moves copies;
    holder_set overlapped; /* those whose copies and edges go on the side queue */
    double enqueued_at;
    list_link link;
} stream_entry;

typedef struct placed_fence {
    fence *fence;
    uint64_t position;
    job *timed; /* or NULL */
    bool is_sample;
    unsigned group_shape;
} placed_fence;

typedef struct stream {
    channel *channel;
    channel *side; /* for halos, or NULL. Within each job, it follows the stream and then the stream follows it */
    uint64_t enqueued, fenced, passed; /* positions */
    LIST(placed_fence) fences;         /* oldest first */
    unsigned unfenced;
    double unfenced_seconds, backlog_seconds;
    double seen_busy_at, latest_end; /* when a fence had last not passed; when its latest job ended */
    holder_set linked;               /* that of its latest job, until it runs dry */
    char *ring;
    void *ring_handle;
    uint64_t ring_taken, ring_freed; /* bytes, ever */
} stream;

typedef struct streams {
    monitor monitor;
    linked_list jobs;                             /* by position */
    _Atomic uint64_t position, completed, wanted; /* `completed` is before the oldest job */
    _Atomic double polled_at;
    bool has_watcher;
    monitor alarm; /* the watcher sleeps on it */
    stream devices[];
} streams;

streams *streams_create(uint32_t device_count);
void streams_prepare(yoke_context *c); /* makes now what the first job on each started device would */
void streams_close(yoke_context *c);   /* no job is on them, and the context is closed */

bool has_stream(const yoke_context *c, uint32_t device);

/* Completes the jobs that are done. With `up_to_now`, first puts fences behind all that have none. */
void streams_poll(yoke_context *c, bool up_to_now);

/* Something waits for the jobs so far, and does not poll. Any lock above a leaf may be held. */
void streams_hurry(yoke_context *c);

/* ---- Within exec/; the caller holds the monitor ---- */

yoke_status open_stream(yoke_context *c, uint32_t device, bool with_ring);
yoke_status place_fence(yoke_context *c, uint32_t device, placed_fence f); /* takes over its fence */
yoke_status start_watcher(yoke_context *c);
void let_go(job *j); /* of its pins and copies; the residency's monitor is held too */
void distrust(job *j, holder_set trusted);

/* After a call on that device's stream has failed, for this thread's latest failure: waits for the linked streams, and
 * fails the jobs that cannot be trusted. Those go to `ended`. Returns whether the device is lost. */
bool recover_streams(yoke_context *c, uint32_t device, holder_set linked, bool is_after_jobs, linked_list *ended);
void fail_on_stream(job *j, uint32_t device, const failure *why, bool is_alone);
void complete_jobs(linked_list *ended); /* with no lock held */
