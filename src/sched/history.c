#include "sched/history.h"

/* Below this, fixed costs decide, and trying a device is cheap. */
#define SHORT_LAUNCH 3e-3

/* All together must win by this much: one device alone is steadier, and leaves the others free. */
#define TEAM_HANDICAP 1.03

/* A line-up that takes less than this many times as long as the best is worth another try. */
#define WITHIN_REACH 1.5

enum { RETRY_EVERY = 32, RARE_RETRY_EVERY = 256, BURST = 3 };

/* Often at first, and then rarely. A device that has idled is slow for a launch or two, so short ones come in bursts.
 */
static bool is_rare_retry(const history *h, double best_seconds) {
    uint64_t round = h->launches / RETRY_EVERY;
    if (best_seconds >= SHORT_LAUNCH) return h->launches % RARE_RETRY_EVERY == 0;
    bool is_due = round % (RARE_RETRY_EVERY / RETRY_EVERY) == 0 || (round & (round - 1)) == 0;
    return round && is_due && h->launches % RETRY_EVERY < BURST * h->device_count;
}

static double cost_of(const history *h, size_t lineup) {
    return h->lineups[lineup].typical * (lineup == h->device_count ? TEAM_HANDICAP : 1);
}

static bool may_win(const history *h, size_t lineup, double best_seconds, double items, bool has_team) {
    const trials *t = &h->lineups[lineup];
    if (t->count > 1) return t->typical * items < (is_rare_retry(h, best_seconds) ? 4 : WITHIN_REACH) * best_seconds;
    if (t->count) return t->typical * items < 3 * best_seconds + 10 * SHORT_LAUNCH; /* a first trial runs cold */
    if (lineup == h->device_count) return true;
    if (!t->rate) return best_seconds < (has_team ? SHORT_LAUNCH : 10 * SHORT_LAUNCH);
    /* Its rate was measured beside the others. If they fought over the host's cores, it may be far better alone. */
    double predicted = items / t->rate;
    double slack = best_seconds < SHORT_LAUNCH ? 20 : !h->fights_for_host ? 1.1 : predicted < 1 ? 12 : 3;
    return predicted < slack * best_seconds;
}

size_t history_choose(history *h, const bool *usable, size_t favourite, double items) {
    size_t team = h->device_count, best = usable[team] ? team : favourite;
    if (!h->lineups[best].count) return best;
    for (size_t i = 0; i <= team; i++)
        if (usable[i] && h->lineups[i].count && cost_of(h, i) < cost_of(h, best)) best = i;

    h->best = best;
    double best_seconds = h->lineups[best].typical * items;
    uint32_t wanted = best_seconds < 10 * SHORT_LAUNCH ? TRIALS_KEPT : 2;
    bool retries = ++h->launches % RETRY_EVERY == 0 || is_rare_retry(h, best_seconds);
    size_t first = team + h->launches / RETRY_EVERY + h->launches % RETRY_EVERY / BURST;
    for (size_t turn = 0; turn <= team; turn++) {
        size_t i = (retries ? first + turn : team + turn + h->launches / RETRY_EVERY) % (team + 1);
        bool is_tuning = groups_are_open(&h->lineups[i].groups) && !history_needs_others(h, i);
        bool is_due = h->lineups[i].count < wanted || is_tuning || (retries && i != best);
        if (usable[i] && is_due && may_win(h, i, best_seconds, items, usable[team])) return i;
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
    bool surprises = t->count > 1 && (each > 3 * t->typical || each < t->typical / 3);
    h->surprises = surprises ? h->surprises + 1 : 0;
    if (h->surprises == 3) { /* the work itself has changed */
        memset(h->lineups, 0, (h->device_count + 1) * sizeof *h->lineups);
        h->surprises = 0;
    }
    if (lineup != h->best && each < h->lineups[h->best].typical && t->typical > h->lineups[h->best].typical &&
        t->count >= TRIALS_KEPT)
        t->count = 0; /* a retry has won, so its old trials are in doubt */
    t->seconds_per_item[t->count++ % TRIALS_KEPT] = each;
    if (t->count == 2 * TRIALS_KEPT) t->count = TRIALS_KEPT;
    t->typical = lower_median(t);
}

bool history_needs_others(const history *h, size_t device) {
    const trials *team = &h->lineups[h->device_count], *own = &h->lineups[device];
    double alone = own->count ? own->typical : own->rate ? 1 / own->rate : 0;
    return h->best == h->device_count && team->count > 1 && alone >= WITHIN_REACH * team->typical;
}

void history_record_groups(history *h, size_t device, unsigned shape, double seconds_per_item) {
    trials *t = &h->lineups[device];
    unsigned before = t->groups.best;
    groups_record(&t->groups, shape, seconds_per_item);
    if (t->groups.best != before) t->count = h->lineups[h->device_count].count = 0; /* both are faster now */
}
