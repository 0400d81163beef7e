/* A GPU takes longer to start than a small job takes to run, and a process cannot end while a driver is starting. So
 * where the CPU can do the work, a GPU dozes until the work so far and in sight has cost as much as starting it. */
#include "run/launch.h"

/* The first chunks run cold, and say little about the rest. */
#define SETTLING_SECONDS 0.01

/* A launch that runs whole cannot be joined later, so it must be sure to be short. */
enum { FEW_ITEMS = 1 << 22 };

static bool is_worth_starting(const share *s, double seconds_in_sight) {
    const yoke_context *c = s->launch->program->context;
    const device *d = s->device;
    if (d->is_awake || c->devices[stand_in_for(c, s->index)].is_awake) return true;
    return 1e-9 * (double)d->dozed_nanoseconds + seconds_in_sight >= d->spec.start_seconds;
}

static bool can_do_without(const launch *l) {
    const ir_function *f = l->kernel->function;
    if (!l->can_cut || !(launch_splits(l) || (!f->traits.repeats && l->items <= FEW_ITEMS))) return false;
    for (const share *s = l->shares; s < l->shares + l->device_count; s++)
        if (preference(l, s) > 0 && s->device->spec.info.shares_host_memory) return true;
    return false;
}

bool let_doze(launch *l) {
    bool any = false;
    for (share *s = l->shares; s < l->shares + l->device_count; s++) {
        if (is_worth_starting(s, 0) || preference(l, s) <= 0 || !can_do_without(l)) continue;
        any = s->is_dozing = true;
    }
    l->may_wake = any && launch_splits(l);
    return any;
}

void wake_if_due(launch *l, double now) {
    double rate = 0, seconds = now - l->started_at;
    if (seconds < SETTLING_SECONDS || l->is_stopping) return;
    for (const pace *p = l->schedule.devices; p < l->schedule.devices + l->device_count; p++)
        rate += p->is_present ? p->appetite.rate : 0;
    uint64_t left = schedule_unclaimed(&l->schedule);
    if (rate) seconds += (double)left / rate;
    for (share *s = l->shares; left && s < l->shares + l->device_count; s++) {
        if (!s->is_dozing || !is_worth_starting(s, seconds)) continue;
        s->device->is_awake = true;
        l->schedule.is_shared = l->is_cold = s->was_cold = true;
        start_leader(s);
    }
}

void count_dozing(const launch *l) {
    for (const share *s = l->shares; s < l->shares + l->device_count; s++)
        if (s->is_dozing) s->device->dozed_nanoseconds += (int64_t)(1e9 * l->seconds);
}
