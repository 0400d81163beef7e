/* What a launch learns for the next of its kernel and size: which line-up is fastest, each device's rate, and a good
 * local size. */
#include "run/launch.h"

/* Below this, the cost of launching hides what a local size is worth. */
#define SHORTEST_FOR_GROUPS 50e-6

/* A launch for one device goes where it would end first, behind the launches that are there. An untried device counts
 * as equal to the chosen one. */
static size_t least_busy(const launch *l, const history *h, const bool *usable) {
    size_t best = l->lineup;
    double usual = h->lineups[best].typical, least = 1 + l->shares[best].device->launches;
    for (uint32_t i = 0; l->shares[l->lineup].device->launches && i < l->device_count; i++) {
        double slowness = usual && h->lineups[i].count ? h->lineups[i].typical / usual : 1;
        double turns = slowness * (1 + l->shares[i].device->launches);
        if (usable[i] && turns < least) best = i, least = turns;
    }
    return best;
}

/* Earlier rates are trusted only for the same scalars, or when a wrong guess costs little: a scalar may set the work.
 */
static void trust_rate(share *s, const history *h, bool has_same_values) {
    const launch *l = s->launch;
    double rate = l->has_kept ? h->lineups[s->index].kept_rate : h->lineups[s->index].rate;
    if (has_same_values || (double)l->items < rate * 1e-3)
        s->appetite.rate = rate * (double)l->footprints->units / (double)l->items;
}

/* Takes the memory's monitor. */
static history *open_history(const launch *l) {
    lock(&l->memory->monitor);
    return history_for(l->memory, l->items, l->device_count);
}

static bool repeats_values(const launch *l) {
    digest before = l->memory->latest_values;
    l->memory->latest_values = digest_add((digest){0}, l->values, l->value_bytes);
    return digest_equal(before, l->memory->latest_values);
}

void choose_by_history(launch *l, const bool *usable) {
    history *h = open_history(l);
    bool has_same_values = repeats_values(l);
    if (h) l->lineup = history_choose(h, usable, l->lineup, (double)l->items);
    if (h && l->lineup < l->device_count) l->lineup = least_busy(l, h, usable);
    for (uint32_t i = 0; h && i < l->device_count; i++) trust_rate(&l->shares[i], h, has_same_values);
    unlock(&l->memory->monitor);
}

void recall_rate(launch *l, share *s) {
    const history *h = open_history(l);
    bool has_same_values = repeats_values(l);
    if (h) trust_rate(s, h, has_same_values);
    unlock(&l->memory->monitor);
}

static bool has_free_groups(const share *s) {
    return s->device->spec.info.kind == YOKE_GPU && !s->launch->has_groups && s->launch->can_cut;
}

/* Only launches of one line-up can be compared, and those of a device alone are the steadiest. */
static bool can_try_groups(const share *s, const history *h) {
    const launch *l = s->launch;
    if (l->is_in_convoy || l->first_choice || l->narrowed) return false;
    if (l->has_kept || l->schedule.is_fixed) return true;
    return history_needs_others(h, s->index) ? l->schedule.is_shared : l->lineup == s->index;
}

unsigned choose_group_shape(share *s) {
    const launch *l = s->launch;
    if (!has_free_groups(s)) return 0;
    const history *h = open_history(l);
    const group_search *g = h ? &h->lineups[s->index].groups : NULL;
    unsigned shape = !g ? 0 : can_try_groups(s, h) ? groups_choose(g) : g->best;
    unlock(&l->memory->monitor);
    return shape;
}

/* Returns whether the device was trying out a local size. */
static bool learn_of_device(const share *s, history *h) {
    const launch *l = s->launch;
    trials *own = &h->lineups[s->index];
    const pace *p = &l->schedule.devices[s->index];
    double busy = p->busy_seconds - p->lent_seconds, *rate = l->has_kept ? &own->kept_rate : &own->rate;
    busy = MAX(busy - 1e-9 * (double)s->fetching_nanoseconds, busy / 100);
    bool is_trial = has_free_groups(s) && s->group_shape != own->groups.best;
    bool shows_kernel = busy > SHORTEST_FOR_GROUPS && s->staging_seconds < busy;
    if (has_free_groups(s) && can_try_groups(s, h) && (shows_kernel || groups_are_open(&own->groups)))
        history_record_groups(h, s->index, s->group_shape, busy / (double)s->items);
    double latest = (double)s->items / busy;
    /* Shares of kept arrays should follow the devices, not the noise; but a first launch runs cold. */
    if (!is_trial) *rate = l->has_kept && latest < 1.25 * *rate && latest > 0.8 * *rate ? (*rate + latest) / 2 : latest;
    own->was_held_back = !s->device->driver->works_in_place &&
                         (s->staging_seconds > l->seconds / 10 || p->busy_seconds < 100 * s->appetite.overhead);
    l->plan->devices[s->index].stagers[l->schedule.is_shared] = s->usual_workers;
    return is_trial;
}

void learn_from(launch *l) {
    history *h = open_history(l);
    bool is_trial = false;
    for (const share *s = l->shares; h && s < l->shares + l->device_count; s++)
        if (s->items && !s->failure.status) is_trial |= learn_of_device(s, h);
    if (h && !l->is_cold && !is_trial) history_record(h, l->lineup, (double)l->items, l->seconds);
    unlock(&l->memory->monitor);
}
