/* A launch that has been checked: all that the caller gave, in Yoke's own memory. Only api/ writes it, or
 * else chain_launch.c. */
#pragma once

#include "array/store.h"
#include "program/program.h"
#include "sched/schedule.h"

/* Arrays whose bytes overlap. */
typedef struct region {
    char *host;
    int64_t size;
    size_t param; /* the first that lies in it */
    const device *locked_for;
    bool is_on_device; /* `host` is an address on a card */
    store *store;      /* of a kept array */
} region;

static inline int64_t base_in_store(const region *r) { return r->host - r->store->host; }

#define NO_DEVICE UINT32_MAX

typedef struct launch {
    size_t bytes;
    atomic_uint borrowers; /* each releases it too */
    struct chain *chain;   /* the launches that it stands for (chain.h); or NULL */
    yoke_program *program;
    variant *variant;
    const unit_kernel *kernel;
    kernel_memory *memory;
    yoke_launch options; /* only its callbacks and counts; the rest points to the caller's memory */
    launch_shape shape;
    uint64_t items;
    bool can_cut;    /* into chunks, even if they must all run on one device */
    bool has_images; /* that a driver must make */
    bool has_device_arrays, has_host_arrays, has_kept, has_range_callback;
    uint32_t odd_param; /* from 1: one whose array's elements are neither its own size nor one number's; or 0 */
    uint64_t odd_bytes;
    bool has_groups; /* else each device picks its own local size */

    binding *bindings;
    argument_view *views;
    yoke_declaration *declarations; /* one for each parameter, or NULL if it has none */
    char *values;
    size_t value_bytes;
    region *regions;
    size_t region_count;
    store **stores; /* of the regions, each once */
    size_t store_count;

    kernel_analysis *analysis; /* NULL with no items */
    double analysis_seconds;
    chunk units;          /* of a rank's part of a cluster's launch */
    footprints *narrowed; /* to those; else NULL */

    uint32_t device_count;
    bool *chosen;
    double *weights;       /* with fixed shares; else NULL */
    const void *series;    /* it follows the earlier launches that have this address, and fails with them; or NULL */
    uint32_t first_choice; /* it runs there alone, unless that device drops out; or NO_DEVICE */
    bool writes_through;   /* results in kept arrays reach the host before they count, so they outlive their device */
    bool is_collective;    /* other ranks are there to serve it */
} launch;

void launch_release(launch *l); /* NULL is fine */
analysis_request request_for(const launch *l, bool wants_tight);

static inline bool launch_may_use(const launch *l, uint32_t device) {
    return l->chosen[device] && l->program->builds[device].variant == l->variant;
}

static inline bool launch_prints(const launch *l) { return l->kernel->function && l->kernel->function->traits.prints; }

/* Whether the device could run it, as far as is known without building. */
yoke_status check_device(const launch *l, uint32_t index);

/* The parts of that which a stand-in must pass again, and what only building tells. */
yoke_status check_group_and_reach(const launch *l, const device *d);
yoke_status check_kernel_limits(const launch *l, const device *d, const kernel_limits *limits);

enum { USUAL_GROUP = 256 }; /* every OpenCL device that is in use takes groups this large */
