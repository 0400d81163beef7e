/* The line-up of a launch on kept arrays. Trying line-ups in turn would move whole arrays, so it follows their
 * partition (sched/partition.h), and this file gives that its forecasts. */
#include "base/os.h"
#include "device/selector.h"
#include "plan/plan.h"

static int64_t bytes_of(byte_range r) { return r.end - r.start; }

store *leading_store(const plan *p) {
    const launch *l = p->launch;
    const region_hull *hulls = l->analysis->hulls;
    int64_t kept = 0, host = 0, most = -1;
    bool writes = false;
    store *leader = NULL;
    for (size_t r = 0; l->has_kept && r < l->region_count; r++) {
        store *s = l->regions[r].store;
        *(s ? &kept : &host) += bytes_of(hulls[r].touched);
        writes |= s && bytes_of(hulls[r].written);
        if (s && s->bytes > most) leader = s, most = s->bytes;
    }
    return writes || kept >= host ? leader : NULL; /* a table that is only read can be everywhere */
}

/* The launch's arrays join the largest partition among them. NULL without memory, which costs only the choice. */
static partition *gather(const plan *p) {
    const launch *l = p->launch;
    partition *largest = NULL;
    for (const region *r = l->regions; r < l->regions + l->region_count; r++)
        if (r->store && r->store->partition && (!largest || r->store->partition->bytes > largest->bytes))
            largest = r->store->partition;
    if (!largest && !(largest = partition_create(l->device_count))) return NULL;
    for (const region *r = l->regions; r < l->regions + l->region_count; r++)
        if (r->store) store_join(r->store, largest);
    return largest;
}

void follow_plan(const plan *p, const double *weights) {
    lock(monitor_of(p->leader));
    partition *own = gather(p);
    if (own) partition_set(own, weights);
    unlock(monitor_of(p->leader));
}

/* Between equals, the one that needs nothing moved. */
static bool is_stronger(const device *a, const device *b) {
    return !b || nominal_strength(a) > nominal_strength(b) ||
           (nominal_strength(a) == nominal_strength(b) && works_in_place(a) && !works_in_place(b));
}

/* Before any timing: where the data is, unless that is the host and the work looks worth a move. */
static uint32_t first_home(const plan *p, outlook around) {
    const launch *l = p->launch;
    holder_set some, all = holders_of(&p->leader->map, 0, p->leader->bytes, &some);
    bool is_light = !(some & (ON_DEVICES | bit_of(ALL_ZEROS))) && !around.ahead && l->kernel->function &&
                    !l->kernel->function->traits.repeats;
    const device *best = NULL;
    for (uint32_t i = 0; i < l->device_count; i++) {
        if (preference(p, i) <= 0) continue;
        if (works_in_place(device_at(p, i)) ? is_light : i < MOST_HOLDERS && all & bit_of(i)) return i;
        if (is_stronger(device_at(p, i), best)) best = device_at(p, i);
    }
    return best ? (uint32_t)(best - device_at(p, 0)) : strongest_device(p);
}

/* Halos, tables that the program may be rewriting, and three trips for what is merged: up, and down with a baseline. */
static double crossing_bytes(const plan *p, bool counts_halos) {
    uint64_t units = p->footprints->units;
    int64_t bytes = 0;
    span_list spans;
    for (size_t r = 0; r < p->launch->region_count; r++) {
        const region_footprint *f = &p->footprints->regions[r];
        if (!p->launch->regions[r].store) continue;
        if (commits_gaps(f)) bytes += 3L * p->launch->device_count * bytes_of(f->reach);
        if (commits_gaps(f) || !counts_halos) continue;
        const chunk parts[] = {{0, units / 2, false}, {units / 2, units, false}, all_units(p)};
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            spans_to_upload(f, parts[i].first, parts[i].end, &spans);
            bytes += i < 2 ? bytes_in(&spans) : -bytes_in(&spans);
        }
    }
    return (double)MAX(bytes, 0);
}

static void make_forecast(plan *p, outlook around, device_forecast *devices, forecast *f) {
    const launch *l = p->launch;
    double fastest = 0;
    forecast_devices(p, devices);
    for (const device_forecast *d = devices; d < devices + l->device_count; d++)
        if (d->is_timed && (!fastest || d->seconds < fastest)) fastest = d->seconds;
    put_sleepers_aside(p, fastest * (double)around.ahead);
    if (fastest > ANALYSIS_FACTOR * l->analysis->seconds) tighten_plan(p);
    uint32_t able = 0;
    for (uint32_t i = 0; i < l->device_count; i++) {
        const device *d = device_at(p, i);
        able += devices[i].is_able = preference(p, i) > 0 && l->memory->builds[i].is_ready;
        devices[i].link_rate = link_rate_of(d);
        devices[i].family = d->has_started ? d->driver->family : NULL;
        devices[i].wait_seconds = around.is_awaited && !works_in_place(d) ? d->spec.launch_seconds / 2 : 0;
    }
    if (able > 1) recall_study(p);
    *f = (forecast){devices, plan_splits(p), .ahead = around.ahead, .period = around.period};
    for (size_t r = 0; r < l->region_count; r++)
        f->bytes += l->regions[r].store ? (double)bytes_of(analysis_of(p)->hulls[r].touched) : 0;
    if (f->splits) f->crossing_bytes = crossing_bytes(p, fastest > 4 * PEER_SECONDS);
}

/* The caller holds the monitor. Returns how long the partition's launches have taken. */
static double choose_weights(const plan *p, outlook around, device_forecast *devices, const forecast *f,
                             double *weights) {
    uint32_t count = p->launch->device_count;
    partition *own = gather(p);
    if (own && (!own->is_set || preference(p, (uint32_t)own->leader) <= 0))
        partition_set_one(own, first_home(p, around));
    size_t leader = own ? own->leader : strongest_device(p);
    bool is_cut = own && own->is_team && f->splits && f->crossing_bytes < f->bytes;
    for (uint32_t i = 0; own && i < count; i++) {
        if (!own->weights[i]) continue;
        devices[i].is_able = i == leader || preference(p, i) > 0; /* it builds the kernel if it must */
        is_cut &= devices[i].is_able;
    }
    if (own && devices[leader].seconds) return partition_choose(own, f, weights), own->seconds;
    for (uint32_t i = 0; i < count; i++) weights[i] = is_cut ? own->weights[i] : i == leader;
    return 0;
}

/* A launch that turns out to be long is worth sharing at once. What is merged would leave its mirror for that. */
static void stand_by(plan *p, uint32_t index, const forecast *f, const device_forecast *devices) {
    double link = devices[index].link_rate, own_link = devices[p->lineup].link_rate;
    double moving = f->bytes * ((link ? 1 / link : 0) + (own_link ? 1 / own_link : 0));
    if (p->split || !f->splits || f->crossing_bytes >= f->bytes) return;
    p->devices[index].role = ROLE_STANDBY;
    p->devices[index].join_seconds = MAX(LEAST_JOINED_SECONDS, JOIN_FACTOR * moving);
}

/* The device that all its kept arrays live on, or NO_DEVICE. */
static uint32_t common_home(const plan *p) {
    const launch *l = p->launch;
    lock(monitor_of(p->leader));
    const partition *own = p->leader->partition;
    uint32_t home = own && own->is_set && !own->is_team ? (uint32_t)own->leader : NO_DEVICE;
    for (size_t i = 0; i < l->store_count; i++) home = l->stores[i]->partition == own ? home : NO_DEVICE;
    unlock(monitor_of(p->leader));
    return home;
}

static const char not_worth_moving[] = "moving the kept arrays to it would not pay";

/* Most short launches just go where their arrays are. */
static bool stay_at_home(plan *p) {
    const launch *l = p->launch;
    uint32_t home = l->device_count == 1 ? 0 : l->memory->unweighed < WEIGHED_EVERY ? common_home(p) : NO_DEVICE;
    if (home == NO_DEVICE) return false;
    recall_rate(p, home);
    if (l->device_count > 1) {
        if (preference(p, home) <= 0 || (double)l->items > p->devices[home].rate * LONGEST_UNWEIGHED) return false;
        l->memory->unweighed++;
    }
    pick_one(p, home);
    for (uint32_t i = 0; i < l->device_count; i++) {
        if (p->devices[i].role != ROLE_IDLE) continue;
        p->devices[i].why_idle = not_worth_moving;
        p->devices[i].is_asleep = !device_at(p, i)->is_awake && device_at(p, i)->spec.start_seconds;
    }
    return true;
}

void plan_on_partition(plan *p, outlook around) {
    const launch *l = p->launch;
    device_forecast devices[MOST_DEVICES];
    double weights[MOST_DEVICES];
    forecast f;
    if (stay_at_home(p)) return;
    make_forecast(p, around, devices, &f);
    f.unweighed = atomic_exchange(&l->memory->unweighed, 0);
    lock(monitor_of(p->leader));
    double so_far = choose_weights(p, around, devices, &f, weights);
    unlock(monitor_of(p->leader));
    for (uint32_t i = 0; i < l->device_count; i++) {
        if (!(p->devices[i].weight = weights[i])) continue;
        p->devices[i].role = ROLE_WORKS;
        if (weights[i] > weights[p->lineup]) p->lineup = i;
        if (weights[i] < 1) p->split = SPLIT_FIXED;
    }
    for (uint32_t i = 0; i < l->device_count; i++) {
        if (p->devices[i].role != ROLE_IDLE) continue;
        p->devices[i].why_idle = preference(p, i) ? not_worth_moving : refused_before;
        if (preference(p, i) <= 0) continue;
        stand_by(p, i, &f, devices);
        if (!devices[i].is_able &&
            (so_far > BUILD_AFTER_SECONDS || (so_far && is_stronger(device_at(p, i), device_at(p, p->lineup)))))
            program_build_later(l->program, l->kernel, i);
    }
}

void charge_team(const plan *p, double seconds) {
    if (!p->leader) return;
    lock(monitor_of(p->leader));
    if (p->leader->partition) partition_charge(p->leader->partition, seconds);
    unlock(monitor_of(p->leader));
}

/* Where a launch would most likely run. A GPU that would take long to start is not started for a write alone. */
static uint32_t likely_home(const store *s) {
    const yoke_context *c = s->context;
    const device *best = NULL, *end = c->devices + c->device_count;
    bool has_cpu = false;
    for (const device *d = c->devices; d < end; d++) has_cpu |= works_in_place(d) && !d->is_broken;
    for (const device *d = c->devices; d < end; d++)
        if (!d->is_broken && !d->spec.is_remote && (d->has_started || !d->spec.start_seconds || !has_cpu) &&
            is_stronger(d, best))
            best = d;
    return best ? (uint32_t)(best - c->devices) : 0;
}

static const partition *partition_of(store *s, const store *source) {
    if (!s->partition && source) store_join(s, source->partition);
    return s->partition && s->partition->is_set ? s->partition : NULL;
}

uint32_t only_home_of(store *s, store *source) {
    const partition *own = partition_of(s, source);
    return !own ? likely_home(s) : own->is_team ? NO_DEVICE : (uint32_t)own->leader;
}

void homes_of(store *s, store *source, double *weights) {
    yoke_context *c = s->context;
    lock(monitor_of(s));
    const partition *own = partition_of(s, source);
    uint32_t likely = own ? NO_DEVICE : likely_home(s);
    for (uint32_t i = 0; i < c->device_count; i++) weights[i] = own ? own->weights[i] : i == likely;
    unlock(monitor_of(s));
    if (!own && !works_in_place(&c->devices[likely]))
        device_start(&c->devices[likely]); /* if it fails, the host serves */
}

void book_transfer(store *s, int64_t bytes, bool is_awaited) {
    const yoke_context *c = s->context;
    double seconds[MOST_DEVICES], copy_rate = MIN(CORE_COPY_RATE * os_cores(), HOST_COPY_RATE);
    if (c->device_count == 1) return;
    for (uint32_t i = 0; i < c->device_count; i++) {
        const device *d = &c->devices[i];
        double rate = d->link_rate && !works_in_place(d) ? MIN(d->link_rate, copy_rate) : copy_rate;
        seconds[i] = (double)bytes / rate + (works_in_place(d) ? 0
                                             : is_awaited      ? d->spec.launch_seconds / 2
                                                               : ENQUEUE_SECONDS);
    }
    lock(monitor_of(s));
    if (s->partition && s->partition->is_set) partition_book_transfer(s->partition, seconds);
    unlock(monitor_of(s));
}
