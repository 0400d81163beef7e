/* What a launch learns for the next of its kernel and size: which line-up is fastest, each device's rate, and a good
 * local size. */
#include <math.h>

#include "base/os.h"
#include "device/selector.h"
#include "plan/plan.h"

static size_t size_class(uint64_t items) {
    int doublings = 63 - __builtin_clzll(items);
    return 2 * (size_t)doublings + (doublings && items >> (doublings - 1) & 1);
}

/* Takes the memory's monitor. NULL if there is no memory, which costs only the learning. */
static history *open_history(const launch *l) {
    history **h = &l->memory->histories[size_class(l->items)];
    lock(&l->memory->monitor);
    if (!*h && (*h = mem_zeroed(1, history_size(l->device_count)))) (*h)->device_count = l->device_count;
    return *h;
}

static void close_history(const launch *l) { unlock(&l->memory->monitor); }

/* Whether the work is as it was, as far as the arguments tell. */
static bool repeats_work(plan *p) {
    const launch *l = p->launch;
    if (l->kernel->function && !l->kernel->function->traits.repeats) return true;
    if (p->has_new_values) return false;
    digest before = l->memory->latest_values;
    l->memory->latest_values = digest_add((digest){0}, l->values, l->value_bytes);
    return !(p->has_new_values = !digest_equal(before, l->memory->latest_values));
}

/* A new size borrows from one nearby, so that a range that shrinks step by step stays on its stream. */
static const trials *kept_trials(const launch *l, uint32_t index) {
    enum { NEARBY = 4 };
    size_t own = size_class(l->items);
    for (size_t step = 0; step <= 2ULL * NEARBY; step++) {
        size_t at = step % 2 ? own + (step + 1) / 2 : own - step / 2;
        const history *h = at < SIZE_CLASSES ? l->memory->histories[at] : NULL;
        if (h && h->lineups[index].kept_samples) return &h->lineups[index];
    }
    return NULL;
}

static double kept_rate(const trials *t, bool is_team) {
    return !t ? 0 : t->kept_rates[is_team] ? t->kept_rates[is_team] : t->kept_rates[!is_team];
}

static void trust_rate(plan *p, uint32_t index, double rate, bool is_same_work) {
    if (is_same_work || (double)p->launch->items < rate * LONGEST_GUESS) p->devices[index].rate = rate;
}

static void recall_from(plan *p, const history *h) {
    const launch *l = p->launch;
    bool is_same_work = repeats_work(p);
    for (uint32_t i = 0; h && i < l->device_count; i++)
        trust_rate(p, i, p->leader ? kept_rate(kept_trials(l, i), p->split) : h->lineups[i].rate, is_same_work);
}

void recall_rates(plan *p) {
    recall_from(p, open_history(p->launch));
    close_history(p->launch);
}

void recall_rate(plan *p, uint32_t index) {
    open_history(p->launch);
    trust_rate(p, index, kept_rate(kept_trials(p->launch, index), false), repeats_work(p));
    close_history(p->launch);
}

double expected_seconds(const launch *l) {
    device_plan devices[MOST_DEVICES];
    plan p = {l, .devices = memset(devices, 0, l->device_count * sizeof *devices)};
    double rate = l->can_cut && !l->kernel->function->traits.repeats ? LOOPLESS_RATE * os_cores() : 0, timed = 0;
    p.leader = leading_store(&p);
    recall_rates(&p);
    for (uint32_t i = 0; i < l->device_count; i++) timed = MAX(timed, devices[i].rate);
    return timed || rate ? (double)l->items / (timed ? timed : rate) : INFINITY;
}

/* A launch for one device goes where it would end first, behind the launches that are there. An untried device counts
 * as equal to the chosen one. */
static size_t least_busy(const plan *p, const history *h, const bool *usable, size_t chosen) {
    size_t best = chosen;
    unsigned there = device_at(p, (uint32_t)chosen)->launches;
    double usual = h->lineups[best].typical, least = 1 + there;
    for (uint32_t i = 0; there && i < h->device_count; i++) {
        double slowness = usual && h->lineups[i].count ? h->lineups[i].typical / usual : 1;
        double turns = slowness * (1 + device_at(p, i)->launches);
        if (usable[i] && turns < least) best = i, least = turns;
    }
    return best;
}

size_t choose_by_history(plan *p, const bool *usable, size_t favourite, const char **why_alone) {
    history *h = open_history(p->launch);
    size_t chosen = h ? history_choose(h, usable, favourite, (double)p->launch->items) : favourite;
    size_t lineup = h && chosen < h->device_count ? least_busy(p, h, usable, chosen) : chosen;
    *why_alone = lineup != chosen         ? "one device was best for the launch, and another was less busy"
                 : h && chosen != h->best ? "another device was being timed alone"
                                          : "earlier launches of this size were faster without it";
    recall_from(p, h);
    close_history(p->launch);
    return lineup;
}

/* Only for comparing devices of which one has not been timed. A GPU has sixteen items in flight for each lane, and a
 * core about sixteen lanes' worth. With few items, a core is far quicker over each. */
static double guessed_speed(const device *d, double items) {
    if (d->spec.sim.rate) return nominal_strength(d) * 16;
    if (runs_on_cores(&d->spec)) return MIN(nominal_strength(d) * 16, items * 8);
    return MIN(nominal_strength(d) / 16, items / 4);
}

/* What a time says of the work, where much of it may be what any launch costs. */
static double less_overhead(double seconds, double overhead) {
    return MAX(seconds - overhead, seconds * LEAST_WORK_PART);
}

void forecast_devices(plan *p, device_forecast *out) {
    const launch *l = p->launch;
    double items = (double)l->items, work = 0;
    open_history(l);
    bool is_same_work = repeats_work(p);
    for (uint32_t i = 0; i < l->device_count; i++) {
        const trials *t = kept_trials(l, i);
        out[i] = (device_forecast){.is_timed = t && t->kept_samples >= SAMPLES_TO_TRUST};
        if (!t) continue;
        out[i].seconds = items / kept_rate(t, false);
        out[i].team_seconds = items / kept_rate(t, true);
        trust_rate(p, i, kept_rate(t, false), is_same_work);
        const device *d = device_at(p, i);
        double own =
            less_overhead(out[i].seconds, EMPTY_KERNEL_PART * d->spec.launch_seconds) * guessed_speed(d, items);
        if (out[i].is_timed && (!work || own < work)) work = own;
    }
    close_history(l);
    for (uint32_t i = 0; i < l->device_count; i++) {
        double guess = work / guessed_speed(device_at(p, i), items);
        if (!out[i].is_timed) out[i].seconds = out[i].team_seconds = guess;
        if (work) out[i].seconds = MAX(out[i].seconds, ENQUEUE_SECONDS);
    }
}

static bool has_free_groups(const launch *l, const device *d) {
    return d->spec.info.kind == YOKE_GPU && !l->has_groups && l->can_cut;
}

/* Only launches of one line-up can be compared, and those of a device alone are the steadiest. Short launches on kept
 * arrays are compared on their stream. */
static bool can_try_groups(const plan *p, uint32_t index, const history *h) {
    if (p->launch->first_choice != NO_DEVICE || p->launch->narrowed) return false;
    if (p->leader && !p->launch->has_host_arrays && p->seconds <= LONGEST_CHUNK) return false;
    if (p->leader || p->split == SPLIT_FIXED || p->split == SPLIT_DEALT) return true;
    return history_needs_others(h, index) ? p->split == SPLIT_DYNAMIC : p->lineup == index;
}

unsigned choose_group_shape(const plan *p, uint32_t index, const device *d) {
    if (!has_free_groups(p->launch, d)) return 0;
    const history *h = open_history(p->launch);
    const group_search *g = h ? &h->lineups[index].groups : NULL;
    unsigned shape = !g ? 0 : can_try_groups(p, index, h) ? groups_choose(g) : g->best;
    close_history(p->launch);
    return shape;
}

unsigned best_group_shape(const plan *p, uint32_t index) {
    const history *h = open_history(p->launch);
    unsigned shape = h ? h->lineups[index].groups.best : 0;
    close_history(p->launch);
    return shape;
}

unsigned usual_stagers(const plan *p, uint32_t index, bool is_shared) {
    const history *h = open_history(p->launch);
    unsigned stagers = h ? h->lineups[index].stagers[is_shared] : 0;
    close_history(p->launch);
    return stagers;
}

/* Partitions should follow the devices, not the noise, so after a great change the next launch is timed too. Stalls
 * only ever slow a launch, so a slow one counts half; and a short one, which a stall would swamp, only if it repeats.
 */
static void note_kept_rate(trials *t, bool is_team, uint64_t items, double seconds) {
    double *rate = &t->kept_rates[is_team], latest = (double)items / seconds;
    bool is_slower = latest < 0.8 * *rate, is_faster = latest >= 1.25 * *rate;
    bool is_doubted = is_slower && !t->was_slower && (double)items < *rate * LONGEST_UNWEIGHED;
    t->untimed = is_slower || (is_faster && *rate) ? TIMED_EVERY : 0;
    t->was_slower = is_slower;
    if (!is_doubted) *rate = is_slower ? sqrt(*rate * latest) : is_faster ? latest : (*rate + latest) / 2;
    t->kept_samples += t->kept_samples < SAMPLES_TO_TRUST;
}

bool begin_sample(const plan *p, uint32_t index, unsigned *group_shape) {
    history *h = open_history(p->launch);
    trials *t = h ? &h->lineups[index] : NULL;
    bool tries = t && has_free_groups(p->launch, device_at(p, index)) && p->seconds > SHORTEST_FOR_GROUPS &&
                 t->groups.tried + 1 < GROUP_SHAPES;
    bool is_due = t && !t->is_being_timed &&
                  (++t->untimed > TIMED_EVERY || tries || p->seconds > ALWAYS_TIMED_SECONDS ||
                   t->kept_samples < SAMPLES_TO_TRUST || !t->kept_rates[p->workers > 1]);
    *group_shape = !t ? 0 : is_due && tries ? groups_choose(&t->groups) : t->groups.best;
    if (is_due) t->is_being_timed = true;
    close_history(p->launch);
    return is_due;
}

void end_sample(const plan *p, uint32_t index, unsigned group_shape, uint64_t items, double seconds) {
    history *h = open_history(p->launch);
    trials *t = &h->lineups[index];
    t->is_being_timed = false;
    if (seconds > 0 && group_shape == t->groups.best) note_kept_rate(t, p->workers > 1, items, seconds);
    if (seconds > 0 && has_free_groups(p->launch, device_at(p, index)) && p->seconds > SHORTEST_FOR_GROUPS)
        history_record_groups(h, index, group_shape, seconds / (double)items);
    close_history(p->launch);
}

/* Returns whether the device was trying out a local size. */
static bool learn_of_device(const plan *p, const outcome *o, uint32_t index, history *h) {
    const device_outcome *did = &o->devices[index];
    const device *d = did->device ? did->device : device_at(p, index);
    trials *own = &h->lineups[index];
    double busy = did->kernel_seconds, latest = (double)did->items / busy;
    bool is_free = has_free_groups(p->launch, d), is_trial = is_free && did->group_shape != own->groups.best;
    bool shows_kernel = busy > SHORTEST_FOR_GROUPS && did->staging_seconds < busy;
    if (is_free && can_try_groups(p, index, h) && (shows_kernel || groups_are_open(&own->groups)))
        history_record_groups(h, index, did->group_shape, busy / (double)did->items);
    bool is_team = did->items < p->launch->items;
    bool ran_cold = !is_team && own->kept_samples < SAMPLES_TO_TRUST && runs_on_cores(&d->spec) && works_in_place(d);
    if (!is_trial && p->leader)
        note_kept_rate(own, is_team, did->items, less_overhead(busy, ran_cold ? COLD_CORES_SECONDS : 0));
    if (!is_trial && !p->leader) own->rate = latest;
    own->was_held_back = !works_in_place(d) && (did->staging_seconds > (o->ran.end - o->ran.start) / 10 ||
                                                did->busy_seconds < 100 * d->spec.launch_seconds);
    own->stagers[o->is_shared] = did->stagers;
    return is_trial;
}

void learn_from(const plan *p, const outcome *o) {
    history *h = open_history(p->launch);
    double seconds = o->ran.end - o->ran.start;
    bool is_trial = false;
    for (uint32_t i = 0; h && i < p->launch->device_count; i++)
        if (o->devices[i].items && !o->devices[i].failure.status) is_trial |= learn_of_device(p, o, i, h);
    if (h && p->is_compared && !o->is_cold && !is_trial)
        history_record(h, p->lineup, (double)p->launch->items, seconds);
    close_history(p->launch);
    if (p->seconds && !o->is_cold) charge_overrun(p, seconds - p->seconds - (p->split ? TEAM_SECONDS : 0));
}
