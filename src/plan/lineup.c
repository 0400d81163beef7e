/* Which devices a launch starts with. */
#include "device/selector.h"
#include "plan/plan.h"

static const char *why_not_remote(const plan *p) {
    const launch *l = p->launch;
    if (p->footprints->why_whole || l->has_device_arrays) return "a launch that runs whole stays on the root";
    if (l->has_range_callback) return "a declared range is a function, which other ranks cannot call";
    return l->is_collective ? NULL : "only a collective launch reaches other ranks";
}

/* A device without fp64 takes a constant such as 0.1 for a float, so it runs such a kernel only among its like. */
static bool would_round_otherwise(const plan *p, uint32_t index) {
    const launch *l = p->launch;
    if (device_at(p, index)->spec.info.fp64 || !l->kernel->function || !l->kernel->function->traits.computes_doubles)
        return false;
    for (uint32_t i = 0; i < l->device_count; i++)
        if (launch_may_use(l, i) && device_at(p, i)->spec.info.fp64 && !check_device(l, i)) return true;
    return false;
}

static void rule_out(plan *p, uint32_t index) {
    const launch *l = p->launch;
    const variant *v = l->program->builds[index].variant;
    device_plan *own = &p->devices[index];
    if (!l->chosen[index])
        own->why_idle = "the launch did not ask for it";
    else if (device_at(p, index)->spec.is_remote && why_not_remote(p))
        own->why_idle = why_not_remote(p);
    else if (v->failure.status)
        own->why_idle = failure_text(&v->failure);
    else if (v != l->variant)
        own->why_idle = "its macros make the source another program";
    else if (would_round_otherwise(p, index))
        own->why_idle = "the kernel computes in double, which it lacks. For a float constant, write 0.1f and not 0.1";
    else if (check_device(l, index))
        failure_keep(&own->failure);
    else
        return;
    own->role = ROLE_OUT;
}

void list_takers(const launch *l, bool *takers) {
    device_plan devices[MOST_DEVICES];
    plan p = {l, .footprints = l->analysis->footprints,
              .devices = memset(devices, 0, l->device_count * sizeof *devices)};
    for (uint32_t i = 0; i < l->device_count; i++) {
        rule_out(&p, i);
        takers[i] = devices[i].role != ROLE_OUT;
    }
    plan_release(&p);
}

const char refused_before[] = "it could not hold or run an earlier launch like this one";

double preference(const plan *p, uint32_t index) {
    const launch *l = p->launch;
    if (p->devices[index].role == ROLE_OUT) return -1;
    if (l->memory->builds[index].refused == analysis_of(p)->id) return 0;
    if (p->devices[index].is_asleep) return -0.5; /* the last resort */
    return l->weights ? l->weights[index] : nominal_strength(device_at(p, index));
}

uint32_t strongest_device(const plan *p) {
    uint32_t best = NO_DEVICE;
    double most = -1;
    for (uint32_t i = 0; i < p->launch->device_count; i++) {
        double own = preference(p, i);
        if (own > most) best = i, most = own;
    }
    return best;
}

void pick_one(plan *p, uint32_t index) {
    p->lineup = index;
    p->devices[index].role = ROLE_WORKS;
    p->devices[index].weight = 1;
}

static void pick_as_told(plan *p, uint32_t favourite) {
    const launch *l = p->launch;
    double weights[MOST_DEVICES];
    if (p->footprints->why_whole) return pick_one(p, favourite);
    p->split = l->options.chunks ? SPLIT_DEALT : SPLIT_FIXED;
    for (uint32_t i = 0; i < l->device_count; i++) {
        device_plan *own = &p->devices[i];
        weights[i] = own->weight = own->role == ROLE_OUT ? 0 : l->weights ? l->weights[i] : 1;
        if (own->weight) own->role = ROLE_WORKS;
    }
    if (l->weights && (p->leader = leading_store(p))) follow_plan(p, weights);
}

/* Sharing would bring each merged array down twice more, which a kernel with no loop cannot make up for. */
static bool is_mostly_merging(const plan *p) {
    int64_t merged = 0, all = 0;
    for (const region_footprint *f = p->footprints->regions; f < p->footprints->regions + p->launch->region_count;
         f++) {
        all += length_of(f->reach);
        merged += f->class == CLASS_MERGED ? length_of(f->reach) : 0;
    }
    return merged > MAX(all / MERGED_PART, SLOT_BYTES) && !p->launch->kernel->function->traits.repeats;
}

static void pick_by_history(plan *p) {
    const launch *l = p->launch;
    bool usable[MOST_DEVICES + 1], any_ready = false;
    uint32_t able = 0;
    put_sleepers_aside(p, 0);
    prepare_to_move(p);
    bool may_share = plan_splits(p) && !is_mostly_merging(p);
    for (uint32_t i = 0; i < l->device_count; i++) {
        bool is_able = preference(p, i) > 0, is_ready = build_in_use(l->program, i)->is_ready;
        usable[i] = is_able && (is_ready || !may_share);
        any_ready |= is_able && is_ready;
        able += is_able;
    }
    usable[l->device_count] = may_share && able > 1;
    const char *why_alone;
    p->lineup = choose_by_history(p, usable, strongest_device(p), &why_alone);
    p->split = p->lineup == l->device_count ? SPLIT_DYNAMIC : SPLIT_NONE;
    p->is_compared = true;
    for (uint32_t i = 0; i < l->device_count; i++) {
        device_plan *own = &p->devices[i];
        if (own->role != ROLE_OUT && !preference(p, i))
            own->why_idle = refused_before;
        else if (own->role != ROLE_OUT && !p->split)
            own->why_idle = why_alone;
        if (p->split ? preference(p, i) <= 0 : i != p->lineup) continue;
        own->is_cold = !build_in_use(l->program, i)->is_ready;
        p->is_compared &= !own->is_cold;
        if (!own->is_cold || !any_ready || !p->split || l->program->builds[i].waiting < MOST_WAITING_FOR_BUILD)
            own->role = ROLE_WORKS;
    }
}

/* A rank's parts vary in size, so no line-up can be compared with another. The rates are those of the parts before. */
static void pick_all(plan *p) {
    for (uint32_t i = 0; i < p->launch->device_count; i++)
        if (p->devices[i].role != ROLE_OUT) p->devices[i].role = ROLE_WORKS;
    p->split = SPLIT_DYNAMIC;
}

static void pick(plan *p, uint32_t favourite, outlook around) {
    const launch *l = p->launch;
    if (l->first_choice != NO_DEVICE) {
        pick_one(p, p->devices[l->first_choice].role == ROLE_OUT ? favourite : l->first_choice);
        p->leader = leading_store(p);
        for (device_plan *own = p->devices; own < p->devices + l->device_count; own++)
            if (own->role == ROLE_IDLE) own->why_idle = "a pool or a pipeline gives each launch to one device";
    } else if (l->narrowed) {
        pick_all(p);
    } else if (l->options.chunks || l->weights) {
        pick_as_told(p, favourite);
    } else {
        return !l->chain && (p->leader = leading_store(p)) ? plan_on_partition(p, around) : pick_by_history(p);
    }
    if (p->leader || (p->split != SPLIT_FIXED && p->split != SPLIT_DEALT)) recall_rates(p);
}

static void sum_up(plan *p) {
    double total = 0, longest = 0;
    bool is_known = true;
    for (const device_plan *own = p->devices; own < p->devices + p->launch->device_count; own++) {
        p->has_standby |= own->role == ROLE_STANDBY && plan_splits(p);
        if (own->role != ROLE_WORKS) continue;
        p->workers++;
        total += own->weight;
        is_known &= own->rate > 0;
        if (own->rate) longest = MAX(longest, (own->weight ? own->weight : 1) / own->rate);
    }
    if (p->workers == 1 && p->split == SPLIT_DYNAMIC && !p->is_compared && p->launch->narrowed) p->split = SPLIT_NONE;
    p->seconds = is_known ? (double)p->launch->items * longest / (total ? total : 1) : 0;
}

void make_plan(plan *p, const launch *l, outlook around) {
    p->launch = l;
    p->footprints = l->narrowed ? l->narrowed : l->analysis->footprints;
    p->units = l->narrowed ? l->units : all_units(p);
    for (uint32_t i = 0; i < l->device_count; i++) rule_out(p, i);
    uint32_t favourite = strongest_device(p);
    if (favourite != NO_DEVICE) pick(p, favourite, around);
    sum_up(p);
    weigh_study(p);
}

bool is_on_host(const region *r, byte_range hull) {
    lock(monitor_of(r->store));
    bool is = !r->store->transits.first &&
              holders_of(&r->store->map, base_in_store(r) + hull.start, base_in_store(r) + hull.end, &(holder_set){0}) &
                  ON_HOST;
    unlock(monitor_of(r->store));
    return is;
}

bool is_short_in_place(const plan *p) {
    const launch *l = p->launch;
    if (p->split || p->workers != 1 || !p->seconds || p->seconds > LONGEST_INLINE || l->options.progress ||
        l->options.chunk_done || launch_prints(l) || !works_in_place(device_at(p, (uint32_t)p->lineup)))
        return false;
    for (size_t r = 0; r < l->region_count && l->device_count > 1; r++)
        if (l->regions[r].store && !is_on_host(&l->regions[r], l->analysis->hulls[r].touched)) return false;
    return true;
}

void plan_release(plan *p) {
    for (uint32_t i = 0; p->launch && i < p->launch->device_count; i++)
        if (p->devices[i].failure.status) failure_clear(&p->devices[i].failure);
    analysis_release(p->tight);
}
