#include "run/plan.h"

#include "run/launch.h"

/* All that the footprints depend on. Addresses are no part of it: only how arrays overlap. */
static digest key_of(const launch *l) {
    const unit *u = l->variant->unit;
    digest key = digest_add((digest){0}, &l->shape, sizeof l->shape);
    for (uint32_t i = 0; i < l->kernel->info.param_count; i++) {
        const argument_view *arg = &l->views[i];
        const yoke_declaration *d = arg->declared;
        if (d)
            key = digest_add(key, (uint64_t[]){d->output_only, d->per_item, d->halo, d->reduction, (uintptr_t)d->range},
                             5 * sizeof(uint64_t));
        if (!arg->value)
            key =
                digest_add(key, (int64_t[]){arg->region, arg->offset, arg->bytes, arg->read_only}, 4 * sizeof(int64_t));
        else if (u->followed && value_matters(u, l->kernel, i))
            key = digest_add(key, arg->value, (size_t)arg->bytes);
    }
    return key;
}

void plan_release(plan *p) {
    if (!p || --p->references) return;
    footprints_release(p->footprints);
    mem_free(p);
}

/* Returns the plan that falls off the end, if `at` is the last place. */
static plan *put_first(kernel_memory *k, plan *p, size_t at) {
    plan *displaced = k->plans[at];
    memmove(&k->plans[1], &k->plans[0], at * sizeof(plan *));
    k->plans[0] = p;
    p->references++;
    return displaced;
}

yoke_status find_plan(launch *l) {
    kernel_memory *k = l->memory;
    digest key = key_of(l);
    lock(&k->monitor);
    for (size_t i = 0; i < PLANS_KEPT && k->plans[i] && !l->plan; i++)
        if (digest_equal(k->plans[i]->key, key)) l->plan = put_first(k, k->plans[i], i);
    unlock(&k->monitor);
    if (l->plan) return YOKE_OK;

    l->plan = mem_zeroed(1, sizeof(plan) + l->device_count * sizeof(plan_device));
    if (!l->plan) return YOKE_ERROR_MEMORY;
    l->plan->references = 1;
    l->plan->key = key;
    l->plan->footprints = find_footprints(l->variant->unit, l->kernel, &l->shape, l->views, l->region_count);
    if (!l->plan->footprints) return yoke_error_status();
    if (l->has_range_callback) return YOKE_OK; /* its answers may differ next time */
    lock(&k->monitor);
    plan *oldest = put_first(k, l->plan, PLANS_KEPT - 1);
    unlock(&k->monitor);
    plan_release(oldest);
    return YOKE_OK;
}

history *history_for(kernel_memory *k, uint64_t items, size_t device_count) {
    int doublings = 63 - __builtin_clzll(items);
    history **h = &k->histories[2 * doublings + (doublings && items >> (doublings - 1) & 1)];
    if (!*h && (*h = mem_zeroed(1, history_size(device_count)))) (*h)->device_count = device_count;
    return *h;
}

void kernel_memory_release(kernel_memory *k) {
    for (size_t i = 0; i < PLANS_KEPT; i++) plan_release(k->plans[i]);
    for (size_t i = 0; i < SIZE_CLASSES; i++) mem_free(k->histories[i]);
}
