/* A launch, and each device's share of it. Unless a field says otherwise, the launch's monitor guards what changes. */
#pragma once

#include "lang/print.h"
#include "memory/move.h"
#include "run/array.h"
#include "run/plan.h"
#include "sched/schedule.h"

typedef struct yoke_event launch;

typedef struct address_range {
    uintptr_t start, end;
} address_range;

/* Arrays whose bytes overlap. */
typedef struct region {
    char *host;
    int64_t size;
    size_t param; /* the first that lies in it */
    const device *locked_for;
    bool is_on_device; /* `host` is an address on a card */
    kept *kept;
    address_range touched, written;
} region;

typedef enum placement_kind {
    PLACE_IN_PLACE, /* the kernel gets the caller's own memory */
    PLACE_MIRROR,   /* the device's own copy of a kept array */
    PLACE_WINDOW,   /* a buffer for each chunk in flight */
    PLACE_COMMON,   /* one buffer, which each chunk moves its own ranges into and out of */
    PLACE_RESIDENT  /* uploaded when the device joins, and brought back when it leaves */
} placement_kind;

/* Where a device keeps a region. */
typedef struct placement {
    placement_kind kind;
    int64_t base, bytes; /* the buffer's start in the region, and its size; a window has only a size */
    block block, baseline;
    buffer *mirror;
} placement;

typedef enum share_state { SHARE_IDLE, SHARE_PREPARING, SHARE_WORKING, SHARE_OUT } share_state;

typedef struct share {
    launch *launch;
    device *device; /* or its stand-in, once it turns out to be needed */
    failure why_stand_in;
    uint32_t index;
    share_state state;
    double weight; /* with fixed shares */
    const char *why_idle;
    failure failure;
    unsigned rejoins;
    failure shortage; /* that made it rejoin */
    bool is_in_doubt; /* a chunk of it has run and not landed */
    atomic_bool has_run;
    bool is_lost, was_cold, is_chosen, is_in_lineup, is_dozing;

    /* Fixed while it works: */
    const ordered_queue *convoy; /* that it leaves its work in; else NULL */
    module *module;
    uint64_t local[3];
    unsigned group_shape; /* where Yoke chooses; see sched/groups.h */
    placement *placements;
    appetite appetite;
    uint64_t most_staged; /* units that fit a slot and a window */
    unsigned depth, most_workers;
    int64_t reserved, capacity; /* that it planned for */
    bool moves_windows;
    bool defers;        /* its chunks commit together when it leaves */
    bool commits_early; /* but part of each is final at once, so they cannot be redone */

    unsigned workers, retiring;
    unsigned usual_workers; /* the most; or, where devices vie for cores, the latest */
    bool waits_for_staging; /* rather than its workers for it, in the latest chunk */
    LIST(chunk) uncommitted;
    printed_text unprinted;
    double staging_seconds, staging_cost; /* in all; lately, for one unit */
    uint64_t items, chunks;
    _Atomic int64_t bytes_up, bytes_down, bytes_held, peak_bytes, fetching_nanoseconds;
} share;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): its fields are grouped by what guards them
struct yoke_event {
    atomic_uint references;
    launch *next, **link;     /* among those in flight */
    LIST(launch *) followers; /* that wait for it; order.c guards these while it is in flight */
    bool has_left;
    atomic_uint blockers;
    atomic_bool is_unheard; /* the caller has an event for it, and has not waited */

    /* Fixed once it has started: */
    yoke_program *program;
    variant *variant;
    const unit_kernel *kernel;
    kernel_memory *memory;
    yoke_launch options; /* only its callbacks and counts; the rest points to the caller's memory */
    launch_shape shape;
    uint64_t items;
    bool can_cut; /* into chunks, even if they must all run on one device */
    bool has_images, has_device_arrays, has_kept, has_range_callback;
    bool is_in_convoy;
    bool writes_through; /* results in kept arrays reach the host before they count, so they outlive their device */
    bool may_wake;       /* a dozing device may yet join */
    bool is_alone;       /* on one device */
    bool has_groups;     /* else each device picks its own local size */
    binding *bindings;
    argument_view *views;
    yoke_declaration *declarations; /* one for each parameter */
    char *values;
    size_t value_bytes;
    region *regions;
    size_t region_count, touch_count; /* images follow the regions, only to be ordered */
    plan *plan;
    const footprints *footprints;
    chunk units;          /* that it runs: all, unless it is a rank's part of a cluster's launch */
    footprints *narrowed; /* and then these are its footprints */
    bool is_collective;   /* other ranks are there to serve it */
    uint32_t device_count;
    share *shares;
    share *first_choice; /* if set, it runs there alone, unless that device drops out */

    monitor monitor;
    schedule schedule;
    size_t lineup;
    unsigned preparing, working; /* shares */
    unsigned copying[2];         /* shares that load their residents, and that return them */
    atomic_uint cores_taken;     /* by staging */
    uint64_t items_run, items_committed, dropped_prints;
    double submitted_at, started_at, seconds;
    bool is_cold; /* its time says little about later launches */
    atomic_bool is_stopping, has_claimed;
    bool is_waiting, has_inherited; /* for earlier launches; the failure of one */
    bool has_ended;
    failure failure;

    const yoke_device_report *far; /* the devices of other ranks, for the report */
    uint32_t far_count;

    monitor callbacks;
    uint64_t items_reported;
};

/* arguments.c */
size_t bytes_for_values(const yoke_kernel_info *kernel, const yoke_launch *options);
yoke_status bind_arguments(launch *l);
yoke_status check_reach(const launch *l, const device *d); /* of the arrays that are in device memory */

/* declarations.c */
yoke_status read_declarations(launch *l);

/* verify.c: runs a checked copy of the launch, which is bound but not planned */
yoke_status verify_launch(launch *l);

/* range.c */
enum { USUAL_GROUP = 256 }; /* every OpenCL device that is in use takes groups this large */
yoke_status check_range(launch *l);
yoke_status check_group(const launch *l, const device_spec *spec);
void choose_local_size(share *s, const kernel_limits *limits);
dispatch dispatch_for(const share *s, chunk c, const binding *bindings);
uint64_t items_in(const launch *l, chunk c);

/* lineup.c */
yoke_status chosen_devices(const yoke_program *p, const yoke_launch *options, bool *chosen);
variant *variant_among(const yoke_program *p, const bool *chosen, const bool *allowed);
yoke_status check_device(const share *s);           /* as far as is known without building */
void choose_lineup(launch *l);                      /* marks its shares SHARE_PREPARING */
share *strongest_share(launch *l);                  /* that is not out */
double preference(const launch *l, const share *s); /* above 0 if the device can take part */

static inline bool launch_splits(const launch *l) { return !l->footprints->why_whole && l->footprints->units > 1; }

/* learning.c */
void choose_by_history(launch *l, const bool *usable); /* may change l->lineup; recalls the rates too */
void recall_rate(launch *l, share *s);
unsigned choose_group_shape(share *s);
void learn_from(launch *l);

/* dozing.c; the caller holds the monitor */
bool let_doze(launch *l); /* whether any device does */
void wake_if_due(launch *l, double now);
void count_dozing(const launch *l);

/* kept_lineup.c */
void pick_near_data(launch *l, share *favourite);

/* convoy.c: runs checked launches in order, again and again, and waits only once. Lowers *repeats to how often it did:
 * to 0 if the launches do not suit. Either way they are used up. `seconds` is about how long one repeat takes. */
yoke_status convoy_run(launch *const *launches, size_t count, double seconds, uint64_t *repeats);

/* launch.c; the caller holds the monitor */
void launch_fail(launch *l);
void launch_settle(launch *l);
void start_leader(share *s);

/* For those who check a launch and run it later. It must not be one that verifies. Where macros make several
 * programs of the source, it is one that an `allowed` device has; NULL allows all. */
yoke_status launch_check_plain(yoke_program *p, const yoke_launch *options, const bool *allowed, launch **out);
bool launch_may_use(const launch *l, uint32_t device);
yoke_status launch_narrow(launch *l, chunk units, char *const *arrays); /* which stand for its arguments' addresses */
void launch_start(launch *l);
yoke_status launch_run(launch *l); /* helps, and waits */

void launch_release(launch *l);

/* event.c */
void await_end(launch *l);

/* order.c */
yoke_status order_enter(launch *l); /* counts its blockers, and one more. It enters even if it fails */
bool order_enter_together(launch *const *launches, size_t count); /* false, and none has, if any would have to wait */
void order_leave(launch *l);
void order_forget(launch *l); /* its failure, if it has one, reaches no further launch */
yoke_status inherit_failure(launch *later, const launch *earlier); /* `later` may be NULL */
bool uses_results_of(const launch *later, const launch *earlier);
void await_launches(uintptr_t start, uintptr_t end, bool readers_too); /* that write those bytes */
yoke_status check_results(uintptr_t start, uintptr_t end);

/* Cancels the context's launches, or everyone's, and waits for them. */
void stop_launches(const yoke_context *c);

/* share.c */
void lead_share(void *s); /* a task: prepares the device, joins, works, and releases a reference to the launch */
yoke_status share_prepare(share *s);
void share_fail(share *s, bool is_fatal); /* for this thread's latest failure; fatal if work cannot be redone */
void share_leave(share *s);
void tell_caller(share *s, const chunk *committed, size_t count, printed_text *text, uint64_t items_run);
extern _Thread_local bool in_callback;

/* worker.c: the last worker to stop makes the share leave */
void start_work(share *s, double loading_seconds);

/* placement.c */
yoke_status place_regions(share *s);
int64_t window_base(const share *s, size_t region, byte_range reach);
bool strays(const share *s, size_t region, chunk c);

static inline bool needs_print_buffer(const share *s) {
    return s->launch->variant->unit->print_sites.count && !s->device->backend->take_prints;
}

/* resident.c */
yoke_status share_take_block(share *s, int64_t bytes, block *out);
void share_give_block(share *s, block *b);
bool is_locked_for(const share *s, size_t region);
move move_in(const share *s, size_t region, buffer *b, int64_t base, span part);
yoke_status load_residents(share *s);
yoke_status return_residents(share *s, bool *spoiled);
void release_residents(share *s);

/* mirrors.c */
bool can_mirror(const share *s, size_t region);
yoke_status check_kept(const launch *l);
void pin_mirrors(share *s, int change);
yoke_status open_mirrors(share *s);
yoke_status fetch_kept(share *s, chunk c);
bool claims_late(const share *s, size_t region);
yoke_status claim_kept(share *s, chunk c, bool late_ones_too);
void disclaim_kept(const share *s, chunk c); /* which has run, and will not commit */
yoke_status spans_to_write_through(const share *s, size_t region, chunk c, span_list *out);
void spoil_kept(const launch *l);

/* progress.c */
extern _Thread_local launch *calling_back; /* while its callbacks run on this thread */

/* report.c */
yoke_device_report report_of(const share *s); /* it points into the launch */
void publish_report(const launch *l);
void clear_report(void);
