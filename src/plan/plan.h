/* Which devices a launch uses, and how they divide it. Only plan/ writes a plan, and only before the launch runs. */
#pragma once

#include "plan/launch.h"
#include "plan/outcome.h"

typedef enum device_role {
    ROLE_IDLE,    /* it could take over */
    ROLE_WORKS,   /* from the start */
    ROLE_STANDBY, /* it joins if the launch turns out to be long */
    ROLE_OUT
} device_role;

typedef struct device_plan {
    device_role role;
    bool is_asleep; /* it has not been worth starting */
    bool is_cold;   /* it has not built the program */
    const char *why_idle;
    failure failure;     /* that rules it out */
    double weight;       /* of a fixed share */
    double rate;         /* items a second, where earlier launches can be trusted; else 0 */
    double join_seconds; /* on standby: how much work must be left */
} device_plan;

typedef enum split_kind {
    SPLIT_NONE,    /* one device */
    SPLIT_DYNAMIC, /* devices draw chunks */
    SPLIT_FIXED,   /* by their weights */
    SPLIT_DEALT    /* equal chunks in turn */
} split_kind;

/* What the queue knows of the work around a launch. */
typedef struct outlook {
    uint64_t ahead, period; /* launches in sight, and after how many they repeat; 0 if that is not known */
    double awaited;         /* how likely the caller is to wait for it before it starts another */
} outlook;

/* Of the arrays that hold the launch's indices (indices.c). */
typedef struct plan_study {
    digest name;
    bool is_named, lasts; /* the second: those arrays are all kept */
    bool is_done, is_due; /* by an earlier launch; or before this one runs */
    bool is_used;         /* the footprints hold only while the arrays are unchanged */
    double forgone_seconds;
} plan_study;

typedef struct plan {
    const launch *launch;
    kernel_analysis *tight;       /* found in place of the launch's loose one; or NULL */
    const footprints *footprints; /* NULL until the plan is made */
    chunk units;
    double analysis_seconds;
    plan_study study;
    split_kind split;
    size_t lineup; /* as in sched/history.h */
    uint32_t workers;
    bool has_standby;
    bool has_new_values; /* so earlier rates may not hold */
    bool is_compared;    /* with other line-ups, by its time */
    store *leader;       /* whose partition it follows; else NULL */
    double seconds;      /* that it should take; 0 if there is no telling */
    device_plan *devices;
} plan;

/* `p->devices` is zeroed storage. The launch has items. If no device can run it, none has a role but ROLE_OUT. */
void make_plan(plan *p, const launch *l, outlook around);
void plan_release(plan *p);

/* For a launch that will not go on a stream: finds its own footprints if that should save more than it takes. */
void prepare_to_move(plan *p);

/* For a study that is due, once the commands before the launch are complete. Blocks. */
void study_indices(plan *p, traffic *moved);

/* Fails if it needs parts of kept arrays that nobody holds. */
yoke_status check_kept(plan *p);
yoke_status fail_gone_param(const launch *l, size_t region);

/* What a chunk needs of a region, or else what it writes. */
void spans_of_chunk(const plan *p, size_t region, chunk c, bool needed, span_list *out);

static inline bool plan_splits(const plan *p) { return !p->footprints->why_whole && p->footprints->units > 1; }
static inline bool is_alone(const plan *p) { return p->workers == 1 && !p->has_standby; }
static inline device *device_at(const plan *p, uint32_t index) { return &p->launch->program->context->devices[index]; }
static inline chunk all_units(const plan *p) { return (chunk){0, p->footprints->units, false}; }
static inline bool commits_gaps(const region_footprint *f) {
    return f->class == CLASS_MERGED || f->class == CLASS_REDUCED;
}

/* To tell its own stores from the old bytes. A device that works alone brings back all that it may write. */
static inline bool needs_baseline(const plan *p, const region_footprint *f) {
    return f->class == CLASS_MERGED && !is_alone(p);
}

static inline const kernel_analysis *analysis_of(const plan *p) { return p->tight ? p->tight : p->launch->analysis; }

/* Whether it is so short, on a device that needs nothing moved, that no other thread is worth waking for it. */
bool is_short_in_place(const plan *p);

uint64_t items_in(const plan *p, chunk c);
double preference(const plan *p, uint32_t device); /* above 0 if it can take part; below -0.5 if it never can */

/* ---- Within plan/ ---- */

void list_takers(const launch *l, bool *takers); /* for each device, whether it could run the launch */

extern const char refused_before[]; /* why a device is idle whose preference is 0 */

bool adopt_analysis(plan *p, kernel_analysis *a); /* if it suits. Takes over the reference */
void tighten_plan(plan *p);
void recall_study(plan *p); /* for a launch that could be shared */
void weigh_study(plan *p);  /* once the line-up is chosen */
bool is_on_host(const region *kept, byte_range hull);
void pick_one(plan *p, uint32_t device);
uint32_t strongest_device(const plan *p); /* or NO_DEVICE */
void put_sleepers_aside(plan *p, double seconds_in_sight);
store *leading_store(const plan *p); /* NULL if host arrays matter more */
void plan_on_partition(plan *p, outlook around);
void follow_plan(const plan *p, const double *weights); /* the kept arrays now live by these */

/* ---- standby.c, for a launch that runs ---- */

bool should_join(const plan *p, uint32_t device, double seconds_so_far, double seconds_left);
void count_sleep(const plan *p, double seconds);

/* ---- kept.c, for transfers and streams ---- */

/* The part of the array that each device should hold. A new one goes with the `source` of a copy, which may be NULL.
 * Blocks if a device must start. */
void homes_of(store *s, store *source, double *weights);
uint32_t only_home_of(store *s, store *source); /* or NO_DEVICE. The caller holds the residency's monitor */
void book_transfer(store *s, int64_t bytes, bool is_awaited);
void charge_overrun(const plan *p, double seconds);

/* ---- learning.c ---- */

/* Also recalls the rates, and says why the others are idle if it chooses one device. */
size_t choose_by_history(plan *p, const bool *usable, size_t favourite, const char **why_alone);
double expected_seconds(const launch *l); /* on its best device; infinite if there is no telling */
void recall_rates(plan *p);
void recall_rate(plan *p, uint32_t device);           /* alone, on kept arrays */
void forecast_devices(plan *p, device_forecast *out); /* their times, or 0 if none has been timed; and the rates */
unsigned choose_group_shape(const plan *p, uint32_t index, const device *d);
unsigned usual_stagers(const plan *p, uint32_t index, bool is_shared);
void learn_from(const plan *p, const outcome *o);

/* For a launch on a stream: whether to time it, and with which local size. A sample must end, with 0 if it failed. */
bool begin_sample(const plan *p, uint32_t index, unsigned *group_shape);
void end_sample(const plan *p, uint32_t index, unsigned group_shape, uint64_t items, double seconds);
unsigned best_group_shape(const plan *p, uint32_t index);
