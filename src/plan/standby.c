/* A GPU takes longer to start than a small job takes to run, and a process cannot end while a driver is starting. So
 * where the CPU can do the work, a GPU sleeps until the work so far and in sight has cost as much as starting it. */
#include "plan/plan.h"

static bool is_worth_starting(const plan *p, uint32_t index, double seconds_in_sight) {
    const device *d = device_at(p, index);
    if (d->is_awake || device_at(p, stand_in_for(p->launch->program->context, index))->is_awake) return true;
    return 1e-9 * (double)d->asleep_nanoseconds + seconds_in_sight >= d->spec.start_seconds;
}

static bool can_do_without(const plan *p) {
    const launch *l = p->launch;
    if (!l->can_cut || !(plan_splits(p) || (!l->kernel->function->traits.repeats && l->items <= FEW_ITEMS)))
        return false;
    for (uint32_t i = 0; i < l->device_count; i++)
        if (preference(p, i) > 0 && device_at(p, i)->spec.info.kind == YOKE_CPU) return true;
    return false;
}

void put_sleepers_aside(plan *p, double seconds_in_sight) {
    for (uint32_t i = 0; i < p->launch->device_count; i++) {
        if (is_worth_starting(p, i, seconds_in_sight) || preference(p, i) <= 0 || !can_do_without(p)) continue;
        p->devices[i].is_asleep = true;
        p->devices[i].role = ROLE_STANDBY;
    }
}

bool should_join(const plan *p, uint32_t index, double seconds_so_far, double seconds_left) {
    return seconds_so_far >= SETTLING_SECONDS && seconds_left >= p->devices[index].join_seconds &&
           is_worth_starting(p, index, seconds_so_far + seconds_left);
}

void count_sleep(const plan *p, double seconds) {
    for (uint32_t i = 0; i < p->launch->device_count; i++)
        if (p->devices[i].is_asleep) device_at(p, i)->asleep_nanoseconds += (int64_t)(1e9 * seconds);
}
