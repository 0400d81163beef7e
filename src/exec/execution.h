/* A launch that the host runs: each device has a share, whose workers draw chunks from one schedule. It is complete
 * when no share works, and either all items are committed or it is stopping. A device that is still starting or
 * compiling holds nothing up: it finds the launch ended, and leaves.
 *
 * Unless a field says otherwise, the execution's monitor guards what changes. */
#pragma once

#include "exec/job.h"
#include "lang/print.h"
#include "plan/layout.h"

typedef struct execution execution;

typedef enum share_state { SHARE_IDLE, SHARE_STANDBY, SHARE_PREPARING, SHARE_WORKING, SHARE_OUT } share_state;

/* The device memory of a region that stays there throughout. */
typedef struct held_region {
    block block, baseline;
} held_region;

/* Results of a chain that wait aside (seams.c). */
typedef struct held_edge {
    size_t region;
    byte_range range;
    char *bytes;
} held_edge;

typedef LIST(held_edge) held_edges;

typedef struct seams {
    held_edges edges;
    bool *is_done; /* for each cell */
    uint64_t done; /* cells before the first that is not */
} seams;

typedef struct share {
    execution *execution;
    uint32_t index;
    share_state state;
    queued_task task;
    bool is_prepared, is_building, is_parked; /* parked: it waits, with no thread, for other devices to build */
    bool is_in_lineup, is_led_by_caller, was_cold;
    layout layout; /* fixed while it works */
    held_region *held;
    grid *step_grids; /* of a chain */

    unsigned replans;
    failure shortage; /* that made it plan again */
    bool is_in_doubt; /* a chunk of it has run and not come back */
    atomic_bool has_run;

    unsigned workers, retiring;
    bool waits_for_staging; /* rather than its workers for it, in the latest chunk */
    double staging_cost;    /* lately, for one unit */
    LIST(chunk) uncommitted;
    printed_text unprinted;
    _Atomic int64_t bytes_held, peak_bytes, fetching_nanoseconds;
    device_outcome did; /* the job's, once the launch has ended */
} share;

/* A chunk that the caller has not been told of. */
typedef struct notice {
    uint32_t device;
    chunk chunk;
} notice;

struct execution {
    job *job;
    const launch *launch;
    const plan *plan;
    share *shares;

    monitor monitor;
    schedule schedule;
    unsigned preparing, building, working; /* shares */
    unsigned copying[2];                   /* shares that load their residents, and that return them */
    atomic_uint cores_taken;               /* by staging */
    uint64_t items_run, items_committed, dropped_prints;
    LIST(chunk) half_done; /* a failed device may have stored some of their results */
    uint64_t half_done_units;
    seams seams;
    double started_at;
    bool is_cold, has_ended;
    atomic_bool is_stopping, has_claimed, has_begun;
    failure failure;

    LIST(notice) notices;
    printed_text unprinted;
    uint64_t items_reported;
    bool is_calling_back;
};

static inline const launch *launch_of(const share *s) { return s->execution->launch; }
static inline const region_footprint *footprint_of(const share *s, size_t r) {
    return &s->layout.plan->footprints->regions[r];
}
static inline traffic *traffic_of(const share *s) { return &s->execution->job->outcome.moved[s->index]; }

/* Its workers are the CPU's threads, and each runs a chain's tiles by itself. */
static inline bool has_tile_threads(const share *s) {
    return launch_of(s)->chain && works_in_place(s->layout.device) && s->layout.most_workers > 1;
}

/* ---- execution.c; the caller holds the monitor ---- */

void execution_fail(execution *x); /* for this thread's latest failure */
void start_share(share *s);
void commit_chunk(share *s, chunk c);
void note_half_done(share *s, chunk c);
void join_standbys(execution *x, double now);

/* Lets go of the monitor, and completes the job if nothing is left to do. */
void unlock_and_settle(execution *x);

/* ---- share.c ---- */

void lead_share(void *s); /* a task: prepares the device, joins, works, and releases a reference to the job */
void share_fail(share *s, bool is_fatal); /* for this thread's latest failure; fatal if work cannot be redone */
void share_leave(share *s);
yoke_status build_for(const launch *l, uint32_t *device, module **m, kernel_limits *limits); /* or for its stand-in */
yoke_status warm_up(const plan *p, device *d, const grid *g);

/* ---- tile.c and seams.c ---- */

yoke_status prepare_steps(share *s);
void drop_edges(held_edges *edges);

/* ---- worker.c: the last worker to stop makes the share leave ---- */

void start_work(share *s, double loading_seconds);

/* ---- notices.c ---- */

bool append_text(printed_text *to, printed_text *from); /* and empties `from` */
void add_notice(share *s, chunk c);                     /* the caller holds the monitor */

/* Makes the callbacks that are due, unless another thread is at it. False if one of them blocked: then `rest` has gone
 * to another thread as a task, which releases a reference to the job, and this one must leave that work alone. */
bool call_back(execution *x, task_fn rest, void *user);

/* ---- resident.c ---- */

yoke_status share_take_block(share *s, int64_t bytes, block *out);
void share_give_block(share *s, block *b);
move move_in(const share *s, size_t region, buffer *b, int64_t base, span part);
yoke_status load_residents(share *s);
yoke_status return_residents(share *s, bool *spoiled);
void release_residents(share *s);

/* ---- mirrors.c ---- */

yoke_status open_mirrors(share *s);
yoke_status fetch_kept(share *s, chunk c);
yoke_status claim_kept(share *s, chunk c, bool late_ones_too);
void disclaim_kept(const share *s, chunk c); /* which has run, and will not commit */
yoke_status spans_to_write_through(const share *s, size_t region, chunk c, span_list *out);
void spoil_kept(const execution *x);
void note_windows_staged(const share *s);
