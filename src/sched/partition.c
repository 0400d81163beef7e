#include "sched/partition.h"

#include <math.h>

#include "sched/tuning.h"

partition *partition_create(size_t count) {
    partition *p = mem_zeroed(1, sizeof *p + 2 * count * sizeof(double) + (count + 1) * sizeof(account));
    if (p) *p = (partition){.device_count = count, .weights = (double *)(p + 1), .patience = 1};
    if (p) p->trial_weights = p->weights + count, p->accounts = (account *)(p->weights + 2 * count);
    return p;
}

static void weights_of_one(size_t count, size_t device, double *out) {
    for (size_t i = 0; i < count; i++) out[i] = i == device;
}

static void settle(partition *p) {
    for (size_t i = 0; i < p->device_count; i++)
        if (p->weights[i] > p->weights[p->leader]) p->leader = i;
    p->is_set = true;
    p->is_team = p->weights[p->leader] < 1;
    p->stay_seconds = p->spilled_seconds = 0;
    for (size_t i = 0; i <= p->device_count; i++) p->accounts[i] = (account){0, p->launches};
}

void partition_set(partition *p, const double *weights) {
    double total = 0;
    for (size_t i = 0; i < p->device_count; i++) total += weights[i];
    for (size_t i = 0; i < p->device_count; i++) p->weights[i] = weights[i] / total;
    settle(p);
}

void partition_set_one(partition *p, size_t device) {
    weights_of_one(p->device_count, device, p->weights);
    settle(p);
}

void partition_begin_uses(partition *p) {
    if (++p->uses % EPOCH_LAUNCHES) return;
    p->used_bytes[1] = p->used_bytes[0];
    p->used_bytes[0] = 0;
}

/* What is used only once crosses the link once wherever it goes, so it should not move the others. */
int64_t partition_use(partition *p, use_record *array, int64_t bytes) {
    uint64_t epoch = p->uses / EPOCH_LAUNCHES;
    if (!array->was_used) return array->was_used = true, 0;
    int64_t before = array->epoch == epoch ? array->bytes : 0;
    *array = (use_record){epoch, MAX(before, bytes), true};
    p->used_bytes[0] += array->bytes - before;
    return array->bytes;
}

int64_t partition_working_bytes(const partition *p) { return MIN(MAX(p->used_bytes[0], p->used_bytes[1]), p->bytes); }

static double room_of(const device_forecast *d) { return 1 - d->overflow; }
static bool overflows(const device_forecast *d, double weight) { return weight > room_of(d) + 1e-9; }

/* Scales weights to a sum of 1, and gives what a device has no room for to the others. False, with nothing changed, if
 * they cannot hold it all. */
static bool bound_weights(const device_forecast *devices, size_t count, double *weights) {
    double rooms = 0, scale = 0;
    for (size_t i = 0; i < count; i++) rooms += weights[i] ? room_of(&devices[i]) : 0;
    if (rooms < 1) return false;
    for (size_t round = 0; round < count; round++) { /* each fills one more device, or changes nothing */
        double left = 1, open = 0;
        for (size_t i = 0; i < count; i++)
            if (scale * weights[i] > room_of(&devices[i]))
                left -= room_of(&devices[i]);
            else
                open += weights[i];
        if (open) scale = left / open;
    }
    for (size_t i = 0; i < count; i++) weights[i] = MIN(scale * weights[i], room_of(&devices[i]));
    return true;
}

bool spread_weights(const device_forecast *devices, size_t count, double *weights) {
    for (size_t i = 0; i < count; i++) weights[i] = devices[i].strength;
    return bound_weights(devices, count, weights);
}

static double seconds_alone(const device_forecast *d) {
    return d->is_able ? d->seconds + d->spill_seconds + d->wait_seconds : INFINITY;
}

static bool are_able(const partition *p, const forecast *f) {
    for (size_t i = 0; i < p->device_count; i++)
        if (p->weights[i] && !f->devices[i].is_able) return false;
    return true;
}

static double seconds_to_send(const device_forecast *a, const device_forecast *b, double bytes) {
    if (a == b) return 0;
    if (a->family && a->family == b->family && a->link_rate && b->link_rate) return bytes / PEER_RATE;
    return (a->link_rate ? bytes / a->link_rate : 0) + (b->link_rate ? bytes / b->link_rate : 0);
}

/* What crosses within a team that stands is charged as it happens, so it is left out here. */
static double seconds_as_team(const partition *p, const forecast *f, const double *weights) {
    const device_forecast *leader = &f->devices[p->leader];
    double longest = 0, calls = 0, crossing = 0;
    bool are_peers = true;
    for (size_t i = 0; i < p->device_count; i++) {
        const device_forecast *d = &f->devices[i];
        if (!weights[i]) continue;
        double whole = d->team_seconds + (f->is_tight && overflows(d, weights[i]) ? d->spill_seconds : 0);
        longest = MAX(longest, weights[i] * whole + d->wait_seconds);
        are_peers &= d->link_rate && d->family && d->family == leader->family;
        calls += PEER_SECONDS;
        crossing = MAX(crossing, seconds_to_send(leader, d, f->crossing_bytes));
    }
    return longest + (are_peers ? calls : TEAM_SECONDS) + (p->is_team ? 0 : crossing);
}

/* Of those that have been timed, and would do enough to matter, if only by holding a share. False if that is only one.
 */
static bool find_best_team(const partition *p, const forecast *f, double *weights) {
    double fastest = INFINITY, total = 0;
    size_t members = 0;
    for (const device_forecast *d = f->devices; d < f->devices + p->device_count; d++)
        if (d->is_able && d->is_timed) fastest = MIN(fastest, d->team_seconds);
    for (size_t i = 0; i < p->device_count; i++) {
        const device_forecast *d = &f->devices[i];
        bool joins = d->is_able && d->is_timed && (f->is_tight || fastest / d->team_seconds > MOVE_HANDICAP - 1);
        total += weights[i] = joins ? 1 / d->team_seconds : 0;
        members += joins;
    }
    for (size_t i = 0; members > 1 && i < p->device_count; i++) weights[i] /= total;
    if (members > 1 && f->is_tight) bound_weights(f->devices, p->device_count, weights);
    return members > 1;
}

/* A launch that is not cut gathers the arrays, and the next one that is scatters them again. */
static double seconds_to_gather(const partition *p, const forecast *f) {
    double worst = 0;
    for (size_t i = 0; i < p->device_count; i++)
        if (f->devices[i].is_able)
            worst = MAX(worst, seconds_to_send(&f->devices[p->leader], &f->devices[i], f->bytes));
    return worst;
}

/* A device that is short of memory has no room for two buffers, so a share that leaves its slack goes through the host.
 */
static double seconds_to_reload(const partition *p, const forecast *f, const double *weights) {
    double worst = 0, start = 0, new_start = 0;
    for (size_t i = 0; f->is_tight && i < p->device_count; start += p->weights[i], new_start += weights[i++]) {
        const device_forecast *d = &f->devices[i];
        double own = p->weights[i], slack = CLAMP((room_of(d) - own) / 2, 0, SHIFT_IN_SLACK * own);
        bool leaves = new_start < start - slack || new_start + weights[i] > start + own + slack;
        if (d->overflow && weights[i] && leaves && !overflows(d, own))
            worst = MAX(worst, 2 * own * (double)p->bytes / d->link_rate);
    }
    return worst;
}

static double seconds_to_move(const partition *p, const forecast *f, const double *weights) {
    double seconds = MOVE_SECONDS + seconds_to_reload(p, f, weights);
    for (size_t to = 0; to < p->device_count; to++) {
        size_t from = to;
        for (size_t i = 0; weights[to] > p->weights[to] && i < p->device_count; i++)
            if (p->weights[i] - weights[i] > p->weights[from] - weights[from]) from = i;
        seconds +=
            seconds_to_send(&f->devices[from], &f->devices[to], (weights[to] - p->weights[to]) * (double)p->bytes);
    }
    return seconds;
}

static void credit(partition *p, size_t index, double seconds) {
    account *a = &p->accounts[index];
    a->gain += seconds;
    if (!(a->gain > 0 && isfinite(a->gain))) *a = (account){0, p->launches};
}

/* Moving to the best device once it has gained as much as the move costs is never more than twice as dear as knowing
 * the future. A team is another matter: one device would have kept the promise, so the move must be paid for by the
 * work in sight, or be lost in the time so far. */
static bool has_earned(const partition *p, const forecast *f, size_t index, double move) {
    const account *a = &p->accounts[index];
    uint64_t launches = p->launches - a->since;
    bool is_trusted = launches >= MAX(f->period, LAUNCHES_TO_TRUST);
    double in_sight = is_trusted ? a->gain / (double)launches * (double)f->ahead : 0, price = p->patience * move;
    if (in_sight > 2 * price) return true;
    return a->gain > price && (index < p->device_count || price < TRIAL_BUDGET * (p->stay_seconds + in_sight));
}

static void move_to(partition *p, const double *weights, double move) {
    p->patience = p->stay_seconds < SHORT_STAY * p->move_seconds ? 2 * p->patience : MAX(p->patience / 2, 1);
    p->move_seconds = move;
    p->settled_at = p->launches + SETTLING_LAUNCHES;
    p->prepaid_seconds = 2 * move;
    partition_set(p, weights);
}

static void move_if_earned(partition *p, const forecast *f, size_t index, const double *weights) {
    double move = seconds_to_move(p, f, weights);
    if (has_earned(p, f, index, move)) move_to(p, weights, move);
}

static double seconds_now(const partition *p, const forecast *f, bool *is_cut) {
    double alone = seconds_alone(&f->devices[p->leader]);
    double team = p->is_team && f->splits && are_able(p, f) ? seconds_as_team(p, f, p->weights) : INFINITY;
    *is_cut = isfinite(team) && (f->crossing_bytes < f->bytes || team + 2 * seconds_to_gather(p, f) < alone);
    return *is_cut ? team : alone;
}

static bool can_cut(const forecast *f) { return f->splits && f->crossing_bytes < f->bytes; }

/* Staying would move the arrays too, at every launch, so the move has no price until the partition has proved fickle.
 */
bool partition_make_room(partition *p, const forecast *f, double *scratch) {
    if (!f->is_tight || !can_cut(f)) return false;
    bool is_cut, spills = false;
    double now = seconds_now(p, f, &is_cut);
    for (size_t i = 0; i < p->device_count; i++)
        spills |= overflows(&f->devices[i], is_cut ? p->weights[i] : i == p->leader);
    if (!spills || !spread_weights(f->devices, p->device_count, scratch)) return false;
    double move = seconds_to_move(p, f, scratch);
    if (f->devices[p->leader].seconds) {
        p->spilled_seconds = MAX(p->spilled_seconds + now - MOVE_HANDICAP * seconds_as_team(p, f, scratch), 0);
        if (p->spilled_seconds <= (p->patience - 1) * move) return false;
    }
    move_to(p, scratch, move);
    return true;
}

/* The first launches after a move to the host start its threads, and say little of later ones. */
static bool is_settling(const partition *p, const forecast *f) {
    return p->launches < p->settled_at && p->stay_seconds < SETTLING_SECONDS && !p->is_team &&
           !f->devices[p->leader].link_rate;
}

/* That the host would be quicker over short launches is too rough a guess for a move that costs more than a trial. */
static bool is_rash(const partition *p, const forecast *f, const device_forecast *to, double now,
                    const double *weights) {
    return !to->is_timed && !to->link_rate && now < LONGEST_UNWEIGHED &&
           seconds_to_move(p, f, weights) > TRIAL_BUDGET * p->stay_seconds;
}

/* `scratch` has room for weights. */
static void book(partition *p, const forecast *f, double now, double *scratch) {
    size_t team = p->device_count, best = team;
    double times = 1 + f->unweighed;
    p->launches += 1 + f->unweighed;
    p->seconds += times * now;
    p->stay_seconds += times * now;
    if (f->devices[p->leader].link_rate) p->delayed_launches += times * DELAY_FADING;
    if (is_settling(p, f)) return;
    for (size_t i = 0; i < team; i++) {
        credit(p, i, times * (now - (p->is_team ? 1 : MOVE_HANDICAP) * seconds_alone(&f->devices[i])));
        account *a = &p->accounts[i];
        if (p->is_team && f->devices[i].overflow && p->launches - a->since < LAUNCHES_TO_SPILL)
            a->gain = MIN(a->gain, MOVE_SECONDS);
        else if (a->gain > (best < team ? p->accounts[best].gain : 0))
            best = i;
    }
    bool has_team = f->splits && find_best_team(p, f, scratch);
    if (has_team)
        credit(p, team, times * (now - MOVE_HANDICAP * seconds_as_team(p, f, scratch)));
    else if (p->accounts[team].gain)
        credit(p, team, -seconds_to_gather(p, f));
    if (has_team && p->accounts[team].gain) move_if_earned(p, f, team, scratch);
    if (best == team || !p->accounts[best].gain) return;
    weights_of_one(team, best, scratch);
    if (is_rash(p, f, &f->devices[best], now, scratch)) return;
    move_if_earned(p, f, best, scratch);
}

/* A device that would be far slower is timed on the part that it could do in the others' time. */
static bool try_device(partition *p, const forecast *f, size_t index, double now, double *weights) {
    const device_forecast *d = &f->devices[index];
    double budget = TRIAL_BUDGET * p->seconds - p->trial_seconds, seconds = seconds_alone(d);
    double moves = 2 * seconds_to_send(&f->devices[p->leader], d, f->bytes), portion = 1;
    double *trial = p->trial_weights;
    if (can_cut(f) && (seconds > WHOLE_TRIAL_FACTOR * now || moves + seconds > budget || d->overflow))
        portion = MAX(MIN(MIN(now / (now + seconds), budget / (2 * moves)), MIN(room_of(d), 0.5)), LEAST_TRIAL_PORTION);
    double cost = TRIAL_SECONDS + portion * moves + MAX(portion * seconds - now, 0) + (portion < 1 ? 0 : now);
    if (!(cost <= budget)) return false;
    for (size_t i = 0; i < p->device_count; i++) trial[i] = weights[i] * (1 - portion) + (i == index ? portion : 0);
    cost += 2 * seconds_to_reload(p, f, trial);
    if (!(cost <= budget)) return false;
    p->trial_seconds += cost;
    memcpy(weights, trial, p->device_count * sizeof *weights);
    return true;
}

double partition_choose(partition *p, const forecast *f, double *weights) {
    bool is_cut;
    book(p, f, seconds_now(p, f, &is_cut), weights);
    double now = seconds_now(p, f, &is_cut);
    if (is_cut)
        memcpy(weights, p->weights, p->device_count * sizeof *weights);
    else
        weights_of_one(p->device_count, p->leader, weights);
    for (size_t i = 0; i < p->device_count; i++)
        if (f->devices[i].is_able && !f->devices[i].is_timed && !weights[i] && try_device(p, f, i, now, weights)) break;
    return now;
}

double partition_charge(partition *p, double seconds) {
    double prepaid = CLAMP(seconds, 0, p->prepaid_seconds);
    p->prepaid_seconds -= prepaid;
    for (size_t i = 0; p->is_team && i < p->device_count; i++) credit(p, i, seconds - prepaid);
    return seconds - prepaid;
}

void partition_note_delay(partition *p, double seconds) {
    double kept = p->delayed_launches < DELAYS_REMEMBERED ? 1 : 0.5;
    p->delay_seconds = MAX(kept * p->delay_seconds + seconds, 0);
    p->delayed_launches = kept * p->delayed_launches + 1;
}

double partition_host_delay(const partition *p) {
    return MAX(p->delay_seconds - FORGIVEN_DELAY, 0) / MAX(p->delayed_launches, SETTLING_LAUNCHES);
}

void partition_book_transfer(partition *p, const double *seconds) {
    double now = 0;
    for (size_t i = 0; i < p->device_count; i++) now += p->weights[i] * seconds[i];
    p->seconds += now;
    p->stay_seconds += now;
    for (size_t i = 0; i < p->device_count; i++) credit(p, i, now - seconds[i]);
}
