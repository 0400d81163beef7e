#include "sched/schedule.h"

#include "sched/tuning.h"

schedule schedule_start(uint64_t units, pace *devices, size_t device_count) {
    return (schedule){.units = units, .open = {0, units, false}, .devices = devices, .device_count = device_count};
}

void schedule_release(schedule *s) { mem_free(s->returned.items); }

void schedule_fix_shares(schedule *s, const double *weights) {
    double total = 0, so_far = 0;
    for (size_t i = 0; i < s->device_count; i++) total += weights[i];
    for (size_t i = 0; i < s->device_count; i++) {
        so_far += weights[i];
        s->devices[i].own = (chunk){s->open.first, share_boundary(s->units, so_far, total), false};
        s->open.first = s->devices[i].own.end;
    }
    s->is_fixed = true;
}

void schedule_deal(schedule *s, uint64_t chunks, const double *weights) {
    s->deals = MIN(chunks, s->units);
    for (size_t i = 0; i < s->device_count; i++) s->devices[i].next_deal = weights[i] > 0 ? s->dealt_to++ : s->deals;
    s->open.first = s->units;
    s->is_fixed = true;
}

static chunk next_dealt(schedule *s, pace *p) {
    __extension__ unsigned __int128 units = s->units;
    uint64_t index = p->next_deal;
    p->next_deal += s->dealt_to;
    return (chunk){(uint64_t)(units * index / s->deals), (uint64_t)(units * (index + 1) / s->deals), false};
}

void schedule_join(schedule *s, size_t device, chunk_limits a) {
    pace *p = &s->devices[device];
    if (p->samples)
        a.rate = p->limits.rate;
    else
        p->largest_done = (a.rate *= 1 - p->lent) > 0 ? a.most : 0;
    p->limits = a;
    p->is_present = true;
}

void schedule_lend(schedule *s, size_t device, double part) {
    pace *p = &s->devices[device];
    double change = (1 - part) / (1 - p->lent);
    p->limits.rate *= change;
    p->recent_units *= change;
    p->lent = part;
}

uint64_t schedule_unclaimed(const schedule *s) {
    uint64_t units = chunk_units(s->open);
    for (size_t i = 0; i < s->returned.count; i++) units += chunk_units(s->returned.items[i]);
    return units;
}

uint64_t schedule_left_for(const schedule *s, size_t device) {
    const pace *p = &s->devices[device];
    uint64_t deals_left = p->next_deal < s->deals ? divide_up(s->deals - p->next_deal, s->dealt_to) : 0;
    return schedule_unclaimed(s) + chunk_units(p->own) + (deals_left ? deals_left * (s->units / s->deals) : 0);
}

void schedule_restart(schedule *s) {
    s->open = (chunk){0, s->units, false};
    s->returned.count = 0;
}

static double backlog(const pace *p, double now) {
    return MAX((double)p->outstanding - p->limits.rate * (now - p->last_event), 0.0);
}

/* A device that has not been timed gets enough to keep it busy, but no more than its portion of a shared launch. */
static double first_size(const schedule *s, const pace *p) {
    double size = (double)MAX(p->limits.enough / 2, p->limits.least); /* two are in flight */
    double portion = p->limits.portion ? p->limits.portion : 1 / (double)s->device_count;
    if (s->is_shared) size = MIN(size, MAX((double)s->units * portion / 2, (double)p->limits.step));
    return (double)p->outstanding > size ? 0 : size;
}

/* All devices should finish together. Each takes half of what is left of its share, so that errors in the rates, and
 * uneven work, are corrected by ever smaller chunks. */
static double shared_size(const schedule *s, const pace *p, double now) {
    double left = (double)schedule_unclaimed(s), rate = p->limits.rate, own_backlog = backlog(p, now);
    double others_rate = 0, others_backlog = 0, others_overhead = 0;
    for (const pace *other = s->devices; other < s->devices + s->device_count; other++) {
        if (other == p || !other->is_present || !other->limits.rate) continue;
        others_rate += other->limits.rate;
        others_backlog += backlog(other, now);
        others_overhead = MAX(others_overhead, other->limits.overhead);
    }
    double finish = (left + own_backlog + others_backlog) / (rate + others_rate), share = rate * finish - own_backlog;
    double step = MIN((double)p->limits.step, left);
    if (others_rate &&
        (own_backlog + step) / rate + p->limits.overhead > (left + others_backlog) / others_rate + others_overhead)
        return 0;
    if ((share < step && p->outstanding) || (p->outstanding_chunks > 1 && own_backlog > rate * LONGEST_BACKLOG))
        return 0;

    /* Cheap items may be followed by dear ones, so no chunk is a large part of all that the device will do. */
    double efficient = MAX((double)p->limits.enough, 8 * rate * p->limits.overhead);
    double portion = rate / (rate + others_rate);
    double size = MIN(share / (portion < MINOR_PORTION ? 4 : 2), (double)s->units / 32 * portion);
    return MAX(MAX(size, MIN(efficient, share)), step);
}

static uint64_t next_size(const schedule *s, const pace *p, double now) {
    const chunk_limits *a = &p->limits;
    double size = a->rate ? (double)a->most : first_size(s, p);
    if (a->rate) {
        if (s->is_shared) size = shared_size(s, p, now);
        double growth = (double)p->largest_done * (s->is_shared ? GROWTH : 4 * GROWTH);
        double limit = MAX(MIN(MAX(growth, (double)a->enough), a->rate * LONGEST_CHUNK), (double)a->least);
        size = MIN(size, limit);
    }
    if (size <= 0) return 0;
    uint64_t steps = (uint64_t)(MIN(size, 0x1p62) / (double)a->step + 0.5);
    return MIN(MAX(steps, 1) * a->step, a->most);
}

static chunk cut(chunk *from, uint64_t size) {
    chunk taken = {from->first, from->first + MIN(size, chunk_units(*from)), from->continues};
    from->first = taken.end;
    return taken;
}

/* A share is still run in pieces, so that none outlasts the watchdog. A dealt chunk is cut only to fit the device. */
static chunk take_own(schedule *s, pace *p) {
    if (!chunk_units(p->own) && p->next_deal < s->deals) p->own = next_dealt(s, p);
    chunk taken = cut(&p->own, s->deals ? p->limits.most : next_size(s, p, 0));
    p->own.continues = s->deals;
    return taken;
}

chunk schedule_take(schedule *s, size_t device, double now) {
    pace *p = &s->devices[device];
    chunk taken = s->is_fixed ? take_own(s, p) : (chunk){0};
    if (!chunk_units(taken) && !p->limits.keeps_to_share && schedule_unclaimed(s)) {
        chunk *from = s->returned.count ? &s->returned.items[s->returned.count - 1] : &s->open;
        uint64_t size = next_size(s, p, now);
        if (size && chunk_units(*from) < size + size / 4 && chunk_units(*from) <= p->limits.most)
            size = chunk_units(*from); /* no crumbs */
        taken = cut(from, size);
        if (s->returned.count && !chunk_units(*from)) s->returned.count--;
    }
    if (!p->outstanding) p->last_event = now;
    p->lent_at_take = p->lent;
    p->outstanding += chunk_units(taken);
    p->outstanding_chunks += chunk_units(taken) > 0;
    return taken;
}

/* A device serves its chunks like a pipeline, so the time since its last event is the cost of this one. */
void schedule_done(schedule *s, size_t device, chunk c, double now) {
    pace *p = &s->devices[device];
    double seconds = MAX(now - p->last_event, 1e-9), units = (double)chunk_units(c);
    p->busy_seconds += seconds;
    p->lent_seconds += seconds * p->lent_at_take;
    units *= (1 - p->lent) / (1 - p->lent_at_take); /* what it would do in that time now */
    p->last_event = now;
    p->outstanding -= chunk_units(c);
    p->outstanding_chunks -= p->outstanding_chunks > 0;
    p->largest_done = MAX(p->largest_done, chunk_units(c));

    /* One slow chunk may be a stall. Until the next says otherwise, the rate stands, but chunks shrink. */
    bool is_slow = seconds > MEMORY_SECONDS && units * STALL < p->limits.rate * seconds;
    bool is_doubted = is_slow && !p->was_slow;
    p->was_slow = is_slow;
    if (is_doubted) {
        p->largest_done = chunk_units(c) / (4ULL * GROWTH);
        return;
    }
    /* The first chunk pays for cold caches and fresh buffers, so the second replaces it unless it overlapped it. */
    bool is_second = ++p->samples == 2 && seconds > p->limits.overhead;
    double kept = is_second && p->recent_seconds > STALL * seconds ? 0 : MEMORY_SECONDS / (MEMORY_SECONDS + seconds);
    /* A chunk that ran by itself is timed exactly, so dearer work shows at once. */
    bool is_dearer = !p->outstanding && seconds > 50 * p->limits.overhead && 2 * units < p->limits.rate * seconds;
    if (is_dearer) kept = MIN(kept, seconds / (4 * p->recent_seconds + seconds));
    p->recent_units = p->recent_units * kept + units;
    p->recent_seconds = p->recent_seconds * kept + seconds;
    p->limits.rate = p->recent_units / p->recent_seconds;
}

bool schedule_return(schedule *s, chunk c) {
    c.continues = false;
    return !chunk_units(c) || LIST_PUSH(s->returned, c);
}

bool schedule_leave(schedule *s, size_t device) {
    pace *p = &s->devices[device];
    bool kept = schedule_return(s, cut(&p->own, UINT64_MAX));
    while (p->next_deal < s->deals) kept &= schedule_return(s, next_dealt(s, p));
    p->is_present = false;
    p->outstanding = p->outstanding_chunks = 0;
    return kept;
}
