/* A worker feeds one device with two chunks in flight: it stages one while the device has the other. A device gains
 * workers while it is waiting for them, and loses them while they are waiting for it. */
#include "base/os.h"
#include "run/flight.h"

/* Items in the first chunk of a kernel that prints. Later chunks are sized by how much it printed. */
enum { FIRST_PRINTING_ITEMS = 1024 };

typedef struct worker {
    share *share;
    flight flights[2];
    chunk rest; /* taken from the schedule, not yet in flight */
    unsigned idle_landings;
    bool is_retiring;
} worker;

static void help(void *user);

/* A lone worker may mostly sleep. Several are there because they are busy. The caller holds the monitor. */
static void count_cores(launch *l) {
    unsigned cores = 0;
    for (const share *s = l->shares; s < l->shares + l->device_count; s++)
        cores += (s->workers > 1 || s->waits_for_staging) && !s->device->spec.real ? s->workers : 0;
    if (cores == l->cores_taken) return;
    l->cores_taken = cores;
    for (uint32_t i = 0; i < l->device_count; i++) {
        const device_spec *spec = &l->program->context->devices[i].spec;
        if (spec->info.shares_host_memory && spec->needs_lowering)
            schedule_lend(&l->schedule, i, (double)MIN(cores, spec->info.units - 1) / spec->info.units);
    }
}

/* The caller holds the monitor. */
static void recruit(share *s) {
    s->launch->references++;
    if (pool_run(help, s))
        s->launch->references--;
    else
        s->workers++;
    s->usual_workers = MAX(s->usual_workers, s->workers);
    count_cores(s->launch);
}

/* Host cores are one budget: a core should stage an item only if that is clearly cheaper than computing it. */
static bool staging_pays(const share *own) {
    const launch *l = own->launch;
    for (const share *s = l->shares; s < l->shares + l->device_count; s++) {
        const pace *p = &l->schedule.devices[s->index];
        if (s == own || !p->is_present || !s->device->driver->works_in_place || !p->appetite.rate) continue;
        double computing = s->device->spec.info.units * (1 - p->lent) / p->appetite.rate;
        if (own->staging_cost > 0.5 * computing) return false;
    }
    return true;
}

static void adjust_workers(worker *w, const flight *f) {
    share *s = w->share;
    launch *l = s->launch;
    if (s->most_workers == 1 || w->is_retiring) return;
    /* Judged by single chunks, each lucky one would add a worker. */
    double cost = f->host_seconds / (double)chunk_units(f->chunk);
    s->staging_cost += (cost - s->staging_cost) / (s->chunks > 4 ? 4 : 1);
    s->waits_for_staging = f->waited_seconds < f->host_seconds;
    count_cores(l);
    bool pays = staging_pays(s);
    if (l->schedule.is_shared && schedule_unclaimed(&l->schedule)) s->usual_workers = s->workers - s->retiring;
    w->idle_landings = !pays || f->waited_seconds > 3 * f->host_seconds ? w->idle_landings + 1 : 0;
    if (w->idle_landings >= 3 && s->workers - s->retiring > 1) {
        w->is_retiring = true;
        s->retiring++;
    } else if (pays && s->waits_for_staging && s->workers < s->most_workers &&
               schedule_left_for(&l->schedule, s->index) > 2 * s->appetite.most) {
        recruit(s);
    }
}

static void limit_printing(share *s, const flight *f) {
    s->launch->dropped_prints += f->print_head.dropped;
    uint64_t units = chunk_units(f->chunk),
             fitting = f->print_head.dropped ? units / 8 : units * (PRINT_WORDS / 4) / MAX(f->print_head.words, units);
    s->launch->schedule.devices[s->index].appetite.most = CLAMP(MIN(fitting, 8 * units), 1, s->appetite.most);
}

static bool defer(share *s, flight *f) {
    chunk *last = s->uncommitted.count ? &s->uncommitted.items[s->uncommitted.count - 1] : NULL;
    if (!mem_reserve(&s->unprinted.items, &s->unprinted.capacity, s->unprinted.count + f->printed.count, 1))
        return false;
    if (f->printed.count) memcpy(s->unprinted.items + s->unprinted.count, f->printed.items, f->printed.count);
    s->unprinted.count += f->printed.count;
    f->printed.count = 0;
    /* Joined, their spans could take in gaps that no chunk has fetched of a kept array. */
    if (!last || last->end != f->chunk.first || s->launch->has_kept) return LIST_PUSH(s->uncommitted, f->chunk);
    last->end = f->chunk.end;
    return true;
}

static void give_back(share *s, chunk *c) {
    lock(&s->launch->monitor);
    if (!schedule_return(&s->launch->schedule, *c)) launch_fail(s->launch);
    unlock(&s->launch->monitor);
    *c = (chunk){0};
}

static bool writes_in_place(const share *s) {
    for (size_t r = 0; r < s->launch->region_count; r++)
        if (s->placements[r].kind <= PLACE_MIRROR && !claims_late(s, r) &&
            s->launch->footprints->regions[r].writes.count)
            return true;
    return false;
}

/* The chunk goes back to the schedule. */
static void crash(share *s, chunk *c, bool has_run, bool spoiled) {
    share_fail(s, spoiled || (has_run && writes_in_place(s)));
    if (has_run) disclaim_kept(s, *c);
    lock(&s->launch->monitor);
    s->is_in_doubt |= has_run;
    unlock(&s->launch->monitor);
    give_back(s, c);
}

static void land(worker *w, flight *f) {
    share *s = w->share;
    launch *l = s->launch;
    bool spoiled = false;
    if (flight_land(f, &spoiled)) return crash(s, &f->chunk, true, spoiled);
    uint64_t items = items_in(l, f->chunk);
    lock(&l->monitor);
    schedule_done(&l->schedule, s->index, f->chunk, os_now());
    s->chunks += !f->chunk.continues;
    s->staging_seconds += f->host_seconds;
    uint64_t items_run = l->items_run += items;
    if (f->print_block.buffer) limit_printing(s, f);
    bool is_dropped = s->defers && !defer(s, f);
    if (is_dropped) launch_fail(l);
    if (!s->defers) {
        s->items += items;
        l->items_committed += items;
    }
    adjust_workers(w, f);
    unlock(&l->monitor);
    if (is_dropped) disclaim_kept(s, f->chunk);
    tell_caller(s, &f->chunk, !s->defers, &f->printed, items_run);
    f->chunk = (chunk){0};
}

static bool any_strays(const share *s, chunk c) {
    for (size_t r = 0; r < s->launch->region_count; r++)
        if (s->placements[r].kind == PLACE_IN_PLACE && strays(s, r, c)) return true;
    return false;
}

/* In place, the few units that stray past an array's end are cut off, so that only they need private memory. */
static uint64_t end_of_piece(const share *s, chunk c) {
    if (!any_strays(s, c)) return c.end;
    bool starts_astray = any_strays(s, (chunk){c.first, c.first + 1, false});
    uint64_t good = c.first + 1, bad = starts_astray ? MIN(c.end, c.first + s->most_staged) + 1 : c.end;
    while (bad - good > 1) {
        uint64_t middle = good + (bad - good) / 2;
        *(any_strays(s, (chunk){starts_astray ? middle - 1 : c.first, middle, false}) == starts_astray ? &good : &bad) =
            middle;
    }
    return good;
}

static chunk next_piece(worker *w) {
    share *s = w->share;
    launch *l = s->launch;
    double now = os_now(), limit = l->options.time_limit;
    lock(&l->monitor);
    if (limit && now - l->started_at > limit && !l->is_stopping) {
        fail(YOKE_ERROR_TIME, "kernel '%s' was stopped at its time limit of %g s", l->kernel->info.name, limit);
        launch_fail(l);
    }
    if (l->may_wake) wake_if_due(l, now);
    bool goes_on = !l->is_stopping && !s->failure.status;
    if (goes_on && !chunk_units(w->rest) && !w->is_retiring) w->rest = schedule_take(&l->schedule, s->index, now);
    unlock(&l->monitor);
    if (!goes_on || !chunk_units(w->rest)) return (chunk){0};
    chunk piece = {w->rest.first, end_of_piece(s, w->rest), w->rest.continues};
    w->rest = (chunk){piece.end, w->rest.end, true};
    return piece;
}

static void work(share *s) {
    launch *l = s->launch;
    worker w = {s, {{.share = s}, {.share = s}}, .is_retiring = false};
    for (unsigned turn = 0;; turn++) {
        flight *next = &w.flights[turn % s->depth], *older = &w.flights[(turn + 1) % s->depth];
        chunk piece = next_piece(&w);
        if (!chunk_units(piece) && !chunk_units(older->chunk)) break;
        if (chunk_units(piece) && flight_take_off(next, piece)) crash(s, &piece, next->has_run, false);
        if (chunk_units(older->chunk)) land(&w, older);
    }
    if (chunk_units(w.rest)) give_back(s, &w.rest);
    flight_release(&w.flights[0]);
    flight_release(&w.flights[1]);
    lock(&l->monitor);
    s->retiring -= w.is_retiring;
    bool is_last = !--s->workers;
    count_cores(l);
    unlock(&l->monitor);
    if (is_last) share_leave(s);
}

static void help(void *user) {
    launch *l = ((share *)user)->launch;
    work(user);
    launch_release(l);
}

void start_work(share *s, double loading_seconds) {
    launch *l = s->launch;
    appetite a = s->appetite;
    if (needs_print_buffer(s)) a.most = CLAMP(FIRST_PRINTING_ITEMS / items_in(l, (chunk){0, 1, false}), 1, a.most);
    lock(&l->monitor);
    schedule_join(&l->schedule, s->index, a);
    l->schedule.devices[s->index].busy_seconds += loading_seconds;
    if (l->has_kept) s->fetching_nanoseconds += (int64_t)(1e9 * loading_seconds);
    s->usual_workers = s->workers = 1;
    unsigned wanted = a.rate ? MIN(l->plan->devices[s->index].stagers[l->schedule.is_shared], s->most_workers) : 1;
    /* In a launch of few chunks there is no time to find out. */
    uint64_t chunks = schedule_left_for(&l->schedule, s->index) / a.most;
    if (a.rate && !l->schedule.is_shared && chunks <= 4UL * s->most_workers) wanted = s->most_workers;
    for (unsigned i = 1; i < MIN(wanted, chunks); i++) recruit(s);
    unlock(&l->monitor);
    work(s);
}
