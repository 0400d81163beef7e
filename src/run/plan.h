/* What a kernel's launches remember: footprints for the shapes seen lately, and timings for each size. */
#pragma once

#include "lang/footprint/footprint.h"
#include "run/program.h"
#include "sched/history.h"

typedef struct plan_device {
    atomic_bool refused; /* it cannot hold or run this */
    atomic_bool is_warm;
    atomic_uint stagers[2]; /* how many threads kept it fed last time: alone, and beside others */
} plan_device;

typedef struct plan {
    atomic_uint references;
    digest key;
    footprints *footprints;
    plan_device devices[];
} plan;

enum { PLANS_KEPT = 16, SIZE_CLASSES = 128 };

typedef struct kernel_memory {
    monitor monitor;
    plan *plans[PLANS_KEPT];          /* latest first */
    history *histories[SIZE_CLASSES]; /* two for each doubling */
    digest latest_values;
} kernel_memory;

struct yoke_event;

/* Sets the launch's plan. */
yoke_status find_plan(struct yoke_event *l);
void plan_release(plan *p);

/* The caller holds the monitor. NULL if there is no memory, which costs only the learning. */
history *history_for(kernel_memory *k, uint64_t items, size_t device_count);
void kernel_memory_release(kernel_memory *k);
