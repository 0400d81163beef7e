/* The line-up of a launch on kept arrays. Trying line-ups in turn would move whole arrays, so it follows their
 * partition (sched/partition.h), and this file gives that its forecasts. */
#include "base/os.h"
#include "device/selector.h"
#include "plan/layout.h"

store *leading_store(const plan *p) {
    const launch *l = p->launch;
    const region_hull *hulls = l->analysis->hulls;
    int64_t kept = 0, host = 0, most = -1;
    bool writes = false;
    store *leader = NULL;
    for (size_t r = 0; l->has_kept && r < l->region_count; r++) {
        store *s = l->regions[r].store;
        *(s ? &kept : &host) += length_of(hulls[r].touched);
        writes |= s && length_of(hulls[r].written);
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
        if (commits_gaps(f)) bytes += 3LL * p->launch->device_count * length_of(f->reach);
        if (commits_gaps(f) || !counts_halos) continue;
        const chunk parts[] = {{0, units / 2, false}, {units / 2, units, false}, all_units(p)};
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            spans_to_upload(f, parts[i].first, parts[i].end, &spans);
            bytes += i < 2 ? bytes_in(&spans) : -bytes_in(&spans);
        }
    }
    return (double)MAX(bytes, 0);
}

static void describe_launch(const plan *p, bool counts_halos, forecast *f) {
    f->splits = plan_splits(p);
    f->bytes = 0;
    for (size_t r = 0; r < p->launch->region_count; r++)
        f->bytes += p->launch->regions[r].store ? (double)length_of(analysis_of(p)->hulls[r].touched) : 0;
    f->crossing_bytes = f->splits ? crossing_bytes(p, counts_halos) : 0;
}

static bool any_overflows(const plan *p, int64_t other_bytes) {
    for (uint32_t i = 0; i < p->launch->device_count; i++)
        if (keeps_mirrors(p->launch->program->context, i) && preference(p, i) > 0 &&
            room_for(p->launch, p->footprints, i, other_bytes) < 1)
            return true;
    return false;
}

/* Extents follow the footprints, so a launch that overflows is worth its own. */
static void weigh_memory(plan *p, device_forecast *devices, forecast *f) {
    lock(monitor_of(p->leader));
    partition *own = gather(p);
    int64_t other_bytes = own ? note_uses(p, own) : 0;
    unlock(monitor_of(p->leader));
    if (!(f->is_tight = any_overflows(p, other_bytes))) return;
    tighten_plan(p);
    describe_launch(p, true, f);
    forecast_room(p, other_bytes, f->bytes, devices);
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
    int64_t kept_bytes = l->program->context->residency->bytes;
    bool may_overflow = false;
    for (uint32_t i = 0; i < l->device_count; i++) {
        const device *d = device_at(p, i);
        able += devices[i].is_able = preference(p, i) > 0 && l->memory->builds[i].is_ready;
        devices[i].link_rate = link_rate_of(d);
        devices[i].family = d->has_started ? d->driver->family : NULL;
        devices[i].wait_seconds = works_in_place(d) ? 0 : around.awaited * d->spec.launch_seconds / 2;
        may_overflow |= devices[i].link_rate && might_fill(d, kept_bytes);
    }
    if (able > 1) recall_study(p);
    *f = (forecast){devices, .ahead = around.ahead, .period = around.period};
    describe_launch(p, fastest > 4 * PEER_SECONDS, f);
    if (may_overflow) weigh_memory(p, devices, f);
}

/* If a write has spread the arrays, a launch that can be cut finds them there. */
static void set_first_weights(const plan *p, outlook around, const forecast *f, partition *own, double *weights) {
    bool usable[MOST_DEVICES];
    uint32_t home = first_home(p, around);
    for (uint32_t i = 0; i < p->launch->device_count; i++) usable[i] = preference(p, i) > 0;
    bool is_spread = false;
    for (size_t i = 0; i < p->launch->store_count; i++) is_spread |= p->launch->stores[i]->is_spread;
    if (is_spread && f->splits && f->crossing_bytes < f->bytes && spread_unplaced(p->leader, home, usable, weights))
        partition_set(own, weights);
    else
        partition_set_one(own, home);
}

/* A member builds the kernel if it must. Returns whether all are able. */
static bool enlist(const plan *p, const partition *own, device_forecast *devices) {
    bool are_able = true;
    for (uint32_t i = 0; i < p->launch->device_count; i++)
        if (own->weights[i]) are_able &= devices[i].is_able = i == own->leader || preference(p, i) > 0;
    return are_able;
}

/* The caller holds the monitor. Returns how long the partition's launches have taken. */
static double choose_weights(const plan *p, outlook around, device_forecast *devices, const forecast *f,
                             double *weights) {
    uint32_t count = p->launch->device_count;
    partition *own = gather(p);
    if (own && (!own->is_set || preference(p, (uint32_t)own->leader) <= 0))
        set_first_weights(p, around, f, own, weights);
    for (uint32_t i = 0; own && i < count; i++)
        if (works_in_place(device_at(p, i))) devices[i].wait_seconds = partition_host_delay(own);
    bool are_able = own && enlist(p, own, devices);
    if (own && f->is_tight && partition_make_room(own, f, weights)) are_able = enlist(p, own, devices);
    size_t leader = own ? own->leader : strongest_device(p);
    bool is_cut = are_able && own->is_team && f->splits && f->crossing_bytes < f->bytes;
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

static double seconds_before_building(const plan *p, uint32_t index, const device_forecast *devices) {
    const device_forecast *idle = &devices[index], *used = &devices[p->lineup];
    if (is_stronger(device_at(p, index), device_at(p, p->lineup))) return 0;
    bool saves_waits =
        used->wait_seconds > used->seconds && idle->seconds && idle->seconds + idle->wait_seconds < used->wait_seconds;
    return saves_waits ? BUILD_FASTER_AFTER_SECONDS : BUILD_AFTER_SECONDS;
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
        if (!devices[i].is_able && so_far > seconds_before_building(p, i, devices))
            program_build_later(l->program, l->kernel, i);
    }
}

void charge_overrun(const plan *p, double seconds) {
    if (!p->leader) return;
    lock(monitor_of(p->leader));
    partition *own = p->leader->partition;
    double unexpected = own ? partition_charge(own, seconds) : 0;
    if (own && own->weights[p->lineup] == 1 && !p->split && works_in_place(device_at(p, (uint32_t)p->lineup)) &&
        p->seconds < SHORT_LAUNCH)
        partition_note_delay(own, MIN(unexpected, LONGEST_DELAY));
    unlock(monitor_of(p->leader));
}

/* A GPU that would take long to start is not started for a write alone. */
static bool takes_writes(const yoke_context *c, const device *d) {
    if (d->is_broken || d->spec.is_remote) return false;
    for (const device *cpu = c->devices; !d->has_started && d->spec.start_seconds && cpu < c->devices + c->device_count;
         cpu++)
        if (works_in_place(cpu) && !cpu->is_broken) return false;
    return true;
}

/* Where a launch would most likely run. */
static uint32_t likely_home(const store *s) {
    const yoke_context *c = s->context;
    const device *best = NULL;
    for (const device *d = c->devices; d < c->devices + c->device_count; d++)
        if (takes_writes(c, d) && is_stronger(d, best)) best = d;
    return best ? (uint32_t)(best - c->devices) : 0;
}

/* Whether that would be a team instead, for want of memory. */
static bool likely_team(const store *s, uint32_t likely, double *weights) {
    const yoke_context *c = s->context;
    bool usable[MOST_DEVICES];
    if (c->device_count == 1 || !might_fill(&c->devices[likely], c->residency->bytes)) return false;
    for (uint32_t i = 0; i < c->device_count; i++) usable[i] = takes_writes(c, &c->devices[i]);
    return spread_unplaced(s, likely, usable, weights);
}

static const partition *partition_of(store *s, const store *source) {
    if (!s->partition && source) store_join(s, source->partition);
    return s->partition && s->partition->is_set ? s->partition : NULL;
}

uint32_t only_home_of(store *s, store *source) {
    const partition *own = partition_of(s, source);
    if (own) return own->is_team ? NO_DEVICE : (uint32_t)own->leader;
    double weights[MOST_DEVICES];
    uint32_t likely = likely_home(s);
    return likely_team(s, likely, weights) ? NO_DEVICE : likely;
}

void homes_of(store *s, store *source, double *weights) {
    yoke_context *c = s->context;
    lock(monitor_of(s));
    const partition *own = partition_of(s, source);
    uint32_t likely = own ? NO_DEVICE : likely_home(s);
    bool is_spread = !own && likely_team(s, likely, weights);
    for (uint32_t i = 0; i < c->device_count && !is_spread; i++) weights[i] = own ? own->weights[i] : i == likely;
    s->is_spread |= is_spread;
    unlock(monitor_of(s));
    for (uint32_t i = 0; i < c->device_count && !own; i++)
        if (weights[i] && !works_in_place(&c->devices[i]))
            device_start(&c->devices[i]); /* if it fails, the host serves */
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
