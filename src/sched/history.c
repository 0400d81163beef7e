#include "sched/history.h"

#include "sched/tuning.h"

static double cost_of(const history *h, size_t lineup) {
    bool is_fresh = lineup == h->best || lineup == h->latest;
    return h->lineups[lineup].typical * (lineup == h->device_count ? TEAM_HANDICAP : 1) *
           (is_fresh ? 1 : STALE_HANDICAP);
}

/* A line-up is tried in several launches running, because a device that has idled is slow for a launch or two. */
static bool trial_goes_on(const history *h, double items) {
    double own = h->lineups[h->latest].typical * items, best = h->lineups[h->best].typical * items;
    if (!h->streak || h->streak >= LONGEST_TRIAL) return false;
    if (h->streak == 1) return own < WITHIN_REACH * best + COLD_SECONDS;
    if (h->is_improving) return own < 3 * best;
    return h->streak < TRIALS_KEPT && own < (h->streak < 3 ? WITHIN_REACH : CLOSE_BEHIND) * best && best < COLD_SECONDS;
}

/* For a device alone, by its rate beside the others. */
static bool looks_promising(const trials *t, double best_seconds, double items, bool has_team) {
    if (!t->rate) return best_seconds < (has_team ? SHORT_LAUNCH : COLD_SECONDS);
    double predicted = items / t->rate, slack = !t->was_held_back ? 1.6 : predicted < 1 ? 12 : 3;
    return predicted < slack * best_seconds + SHORT_LAUNCH;
}

static bool is_due(const history *h, size_t lineup, double items, bool has_team) {
    const trials *t = &h->lineups[lineup];
    double best = h->lineups[h->best].typical, idle = (double)(h->launches - t->tried_at);
    if (!t->count) {
        if (lineup == h->device_count || looks_promising(t, best * items, items, has_team)) return true;
        return t->rate && idle > PATIENCE / (t->rate * best);
    }
    if (t->is_searching && t->typical < WITHIN_REACH * best) return true;
    /* A few launches are easily misled, so the first retries come sooner. */
    if (t->typical < 2 * best && idle >= (double)(FIRST_RETRY << 2 * MIN(t->losses, 8))) return true;
    return idle >= PATIENCE * (1 + t->excess);
}

size_t history_choose(history *h, const bool *usable, size_t favourite, double items) {
    size_t team = h->device_count, best = usable[team] ? team : favourite;
    h->launches++;
    if (!h->lineups[best].count) return h->lineups[h->best].count ? best : (h->best = best);
    if (usable[h->latest] && trial_goes_on(h, items)) return h->latest;
    for (size_t i = 0; i <= team; i++)
        if (usable[i] && h->lineups[i].count && cost_of(h, i) < cost_of(h, best)) best = i;
    h->lineups[h->best = best].losses = 0;
    for (size_t i = 0; i <= team; i++) {
        if (i == best || !usable[i] || !is_due(h, i, items, usable[team])) continue;
        h->lineups[i].tried_at = h->launches;
        h->lineups[i].is_searching = false;
        return i;
    }
    return best;
}

static double lower_median(const trials *t) {
    uint32_t count = MIN(t->count, TRIALS_KEPT);
    double median = t->seconds_per_item[0];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t below = 0, same = 0;
        for (uint32_t j = 0; j < count; j++) {
            below += t->seconds_per_item[j] < t->seconds_per_item[i];
            same += t->seconds_per_item[j] == t->seconds_per_item[i];
        }
        if (below <= (count - 1) / 2 && (count - 1) / 2 < below + same) median = t->seconds_per_item[i];
    }
    return median;
}

void history_record(history *h, size_t lineup, double items, double seconds) {
    trials *t = &h->lineups[lineup];
    double each = seconds / items;
    bool surprises = lineup == h->best && t->count > 1 && (each > 3 * t->typical || each < t->typical / 3);
    h->surprises = surprises ? h->surprises + 1 : 0;
    if (h->surprises == 3) { /* the work itself has changed */
        memset(h->lineups, 0, (h->device_count + 1) * sizeof *h->lineups);
        h->surprises = 0;
    }
    if (lineup != h->latest || !t->count) {
        h->streak = 0;
        t->excess = 0;
        t->losses += lineup != h->best;
        if (lineup != h->best) t->count = 0; /* a new trial */
    }
    h->latest = lineup;
    h->streak = MIN(h->streak + 1, LONGEST_TRIAL);
    double *last = &t->seconds_per_item[(t->count + TRIALS_KEPT - 1) % TRIALS_KEPT], best = h->lineups[h->best].typical;
    h->is_improving = h->streak > 1 && each < 0.85 * *last;
    if (h->streak == 2)
        *last = MIN(*last, each); /* the first ran cold */
    else
        t->seconds_per_item[t->count++ % TRIALS_KEPT] = each;
    if (t->count == 2 * TRIALS_KEPT) t->count = TRIALS_KEPT;
    if (lineup != h->best && best) t->excess += MAX(each / best - 1, 0);
    t->tried_at = h->launches;
    t->typical = lower_median(t);
}

bool history_needs_others(const history *h, size_t device) {
    const trials *team = &h->lineups[h->device_count], *own = &h->lineups[device];
    double alone = own->count ? own->typical : own->rate ? 1 / own->rate : 0;
    return h->best == h->device_count && team->count && alone >= WITHIN_REACH * team->typical;
}

void history_record_groups(history *h, size_t device, unsigned shape, double seconds_per_item) {
    trials *t = &h->lineups[device];
    unsigned before = t->groups.best;
    groups_record(&t->groups, shape, seconds_per_item);
    t->is_searching = groups_are_open(&t->groups);
    if (t->groups.best != before) t->count = h->lineups[h->device_count].count = 0; /* both are faster now */
}
