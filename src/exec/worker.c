/* A worker feeds one device with two chunks in flight: it stages one while the device has the other. A device gains
 * workers while it is waiting for them, and loses them while they are waiting for it. */
#include "base/os.h"
#include "exec/chunk.h"

typedef struct worker {
    share *share;
    active_chunk chunks[2];
    chunk rest; /* taken from the schedule, not yet in flight */
    unsigned turn, idle_chunks;
    bool is_retiring;
} worker;

static void go_on(void *user);

/* A lone worker may mostly sleep. Several are there because they are busy. The caller holds the monitor. */
static void count_cores(execution *x) {
    unsigned cores = 0;
    for (const share *s = x->shares; s < x->shares + x->launch->device_count; s++)
        if (s->workers && !s->layout.device->spec.real && !has_tile_threads(s))
            cores += s->workers > 1 || s->waits_for_staging ? s->workers : 0;
    if (cores == x->cores_taken) return;
    x->cores_taken = cores;
    for (uint32_t i = 0; i < x->launch->device_count; i++) {
        const device_spec *spec = &x->launch->program->context->devices[i].spec;
        if (spec->info.kind == YOKE_CPU && spec->needs_lowering)
            schedule_lend(&x->schedule, i, (double)MIN(cores, spec->info.units - 1) / spec->info.units);
    }
}

/* The caller holds the monitor. */
static void recruit(share *s) {
    job *j = s->execution->job;
    worker *w = NEW(worker, 1);
    if (!w) return;
    w->share = w->chunks[0].share = w->chunks[1].share = s;
    j->references++;
    if (!pool_help(go_on, w, s->layout.most_workers)) {
        j->references--; /* this worker has another */
        return mem_free(w);
    }
    s->workers++;
    s->did.stagers = MAX(s->did.stagers, s->workers);
    count_cores(s->execution);
}

/* Host cores are one budget: a core should stage an item only if that is clearly cheaper than computing it. */
static bool staging_pays(const share *own) {
    const execution *x = own->execution;
    for (const share *s = x->shares; s < x->shares + x->launch->device_count; s++) {
        const pace *p = &x->schedule.devices[s->index];
        if (s == own || !p->is_present || s->layout.device->spec.info.kind != YOKE_CPU || !p->limits.rate) continue;
        double computing = s->layout.device->spec.info.units * (1 - p->lent) / p->limits.rate;
        if (own->staging_cost > STAGING_PAYS_BELOW * computing) return false;
    }
    return true;
}

/* As many as there are cores that do not stage. */
static void adjust_tile_threads(worker *w) {
    share *s = w->share;
    unsigned wanted = s->layout.most_workers - MIN(s->execution->cores_taken, s->layout.most_workers - 1);
    if (s->workers - s->retiring > wanted)
        w->is_retiring = true, s->retiring++;
    else if (s->workers < wanted &&
             schedule_left_for(&s->execution->schedule, s->index) > s->workers * s->layout.limits.most)
        recruit(s);
}

static void adjust_workers(worker *w, const active_chunk *a) {
    share *s = w->share;
    execution *x = s->execution;
    if (s->layout.most_workers == 1 || w->is_retiring) return;
    if (has_tile_threads(s)) return adjust_tile_threads(w);
    /* Judged by single chunks, each lucky one would add a worker. */
    double cost = a->host_seconds / (double)chunk_units(a->chunk);
    s->staging_cost += (cost - s->staging_cost) / (s->did.chunks > 4 ? 4 : 1);
    s->waits_for_staging = a->waited_seconds < a->host_seconds;
    count_cores(x);
    bool pays = staging_pays(s);
    if (x->schedule.is_shared && schedule_unclaimed(&x->schedule)) s->did.stagers = s->workers - s->retiring;
    w->idle_chunks = !pays || a->waited_seconds > IDLE_FACTOR * a->host_seconds ? w->idle_chunks + 1 : 0;
    if (w->idle_chunks >= IDLE_CHUNKS && s->workers - s->retiring > 1) {
        w->is_retiring = true;
        s->retiring++;
    } else if (pays && s->waits_for_staging && s->workers < s->layout.most_workers &&
               schedule_left_for(&x->schedule, s->index) > 2 * s->layout.limits.most) {
        recruit(s);
    }
}

static void limit_printing(share *s, const active_chunk *a) {
    s->execution->dropped_prints += a->print_head.dropped;
    uint64_t units = chunk_units(a->chunk),
             fitting = a->print_head.dropped ? units / 8 : units * (PRINT_WORDS / 4) / MAX(a->print_head.words, units);
    s->execution->schedule.devices[s->index].limits.most = CLAMP(MIN(fitting, 8 * units), 1, s->layout.limits.most);
}

static bool defer(share *s, active_chunk *a) {
    chunk *last = s->uncommitted.count ? &s->uncommitted.items[s->uncommitted.count - 1] : NULL;
    if (!append_text(&s->unprinted, &a->printed)) return false;
    /* Joined, their spans could take in gaps that no chunk has fetched of a kept array. */
    if (!last || last->end != a->chunk.first || launch_of(s)->has_kept) return LIST_PUSH(s->uncommitted, a->chunk);
    last->end = a->chunk.end;
    return true;
}

static void give_back(share *s, chunk *c) {
    lock(&s->execution->monitor);
    if (!schedule_return(&s->execution->schedule, *c)) execution_fail(s->execution);
    unlock(&s->execution->monitor);
    *c = (chunk){0};
}

static bool writes_in_place(const share *s) {
    if (launch_of(s)->chain && works_in_place(s->layout.device)) return true;
    for (size_t r = 0; r < launch_of(s)->region_count; r++)
        if (s->layout.placements[r].kind <= PLACE_MIRROR && !claims_late(&s->layout, r) &&
            footprint_of(s, r)->writes.count)
            return true;
    return false;
}

/* The chunk goes back to the schedule. */
static void fail_chunk(share *s, chunk *c, bool has_run, bool spoiled) {
    share_fail(s, spoiled || (has_run && writes_in_place(s)));
    if (has_run) disclaim_kept(s, *c);
    lock(&s->execution->monitor);
    s->is_in_doubt |= has_run;
    if (has_run) note_half_done(s, *c);
    unlock(&s->execution->monitor);
    give_back(s, c);
}

static void complete(worker *w, active_chunk *a) {
    share *s = w->share;
    execution *x = s->execution;
    bool spoiled = false;
    if (chunk_complete(a, &spoiled)) return fail_chunk(s, &a->chunk, true, spoiled);
    lock(&x->monitor);
    schedule_done(&x->schedule, s->index, a->chunk, os_now());
    s->did.chunks += !a->chunk.continues;
    s->did.staging_seconds += a->host_seconds;
    x->items_run += items_in(x->plan, a->chunk);
    if (a->print_block.buffer) limit_printing(s, a);
    if (!s->layout.defers) commit_chunk(s, a->chunk);
    bool is_dropped = s->layout.defers ? !defer(s, a) : !append_text(&x->unprinted, &a->printed);
    if (is_dropped) execution_fail(x);
    adjust_workers(w, a);
    unlock(&x->monitor);
    if (is_dropped) disclaim_kept(s, a->chunk);
    a->chunk = (chunk){0};
}

static bool any_strays(const share *s, chunk c) {
    for (size_t r = 0; r < launch_of(s)->region_count; r++)
        if (s->layout.placements[r].kind == PLACE_IN_PLACE && strays(&s->layout, r, c)) return true;
    return false;
}

/* In place, the few units that stray past an array's end are cut off, so that only they need private memory. */
static uint64_t end_of_piece(const share *s, chunk c) {
    if (!any_strays(s, c)) return c.end;
    bool starts_astray = any_strays(s, (chunk){c.first, c.first + 1, false});
    uint64_t good = c.first + 1, bad = starts_astray ? MIN(c.end, c.first + s->layout.most_staged) + 1 : c.end;
    while (bad - good > 1) {
        uint64_t middle = good + (bad - good) / 2;
        *(any_strays(s, (chunk){starts_astray ? middle - 1 : c.first, middle, false}) == starts_astray ? &good : &bad) =
            middle;
    }
    return good;
}

static chunk next_piece(worker *w) {
    share *s = w->share;
    execution *x = s->execution;
    double now = os_now(), limit = x->launch->options.time_limit;
    lock(&x->monitor);
    if (limit && now - x->started_at > limit && !x->is_stopping) {
        fail(YOKE_ERROR_TIME, "kernel '%s' was stopped at its time limit of %g s", x->launch->kernel->info.name, limit);
        execution_fail(x);
    }
    if (x->plan->has_standby) join_standbys(x, now);
    bool goes_on = !x->is_stopping && !s->did.failure.status;
    if (goes_on && !chunk_units(w->rest) && !w->is_retiring) w->rest = schedule_take(&x->schedule, s->index, now);
    unlock(&x->monitor);
    if (!goes_on || !chunk_units(w->rest)) return (chunk){0};
    chunk piece = {w->rest.first, end_of_piece(s, w->rest), w->rest.continues};
    w->rest = (chunk){piece.end, w->rest.end, true};
    return piece;
}

static void stop_worker(share *s, bool was_retiring) {
    execution *x = s->execution;
    lock(&x->monitor);
    s->retiring -= was_retiring;
    bool is_last = !--s->workers;
    count_cores(x);
    unlock(&x->monitor);
    if (is_last) share_leave(s);
}

static void work(worker *w) {
    share *s = w->share;
    for (;;) {
        active_chunk *next = &w->chunks[w->turn % s->layout.depth];
        active_chunk *older = &w->chunks[++w->turn % s->layout.depth];
        chunk piece = next_piece(w);
        if (!chunk_units(piece) && !chunk_units(older->chunk)) break;
        if (chunk_units(piece) && chunk_submit(next, piece)) fail_chunk(s, &piece, next->has_run, false);
        if (!chunk_units(older->chunk)) continue;
        complete(w, older);
        if (!call_back(s->execution, go_on, w)) return;
    }
    if (chunk_units(w->rest)) give_back(s, &w->rest);
    chunk_release(&w->chunks[0]);
    chunk_release(&w->chunks[1]);
    bool was_retiring = w->is_retiring;
    mem_free(w);
    stop_worker(s, was_retiring);
}

static void go_on(void *user) {
    job *j = ((worker *)user)->share->execution->job;
    work(user);
    job_release(j);
}

/* The caller holds the monitor. More may be recruited once chunks have been timed. */
static unsigned first_workers(const share *s, chunk_limits limits) {
    const execution *x = s->execution;
    unsigned most = s->layout.most_workers;
    if (has_tile_threads(s) || (s->layout.depth == 1 && !x->schedule.is_shared)) return most;
    if (!limits.rate || most == 1) return 1;
    uint64_t chunks = schedule_left_for(&x->schedule, s->index) / limits.most;
    /* In a launch of few chunks there is no time to find out. */
    bool takes_all = !x->schedule.is_shared && chunks <= 4ULL * most;
    unsigned wanted = takes_all ? most : usual_stagers(x->plan, s->index, x->schedule.is_shared);
    return (unsigned)MIN(MIN(wanted, most), chunks);
}

void start_work(share *s, double loading_seconds) {
    execution *x = s->execution;
    const layout *own = &s->layout;
    chunk_limits limits = own->limits;
    worker *w = NEW(worker, 1);
    if (needs_print_buffer(own))
        limits.most = CLAMP(FIRST_PRINTING_ITEMS / items_in(x->plan, (chunk){0, 1, false}), 1, limits.most);
    lock(&x->monitor);
    if (!w) execution_fail(x);
    schedule_join(&x->schedule, s->index, limits);
    x->schedule.devices[s->index].busy_seconds += loading_seconds;
    if (x->launch->has_kept) s->fetching_nanoseconds += (int64_t)(1e9 * loading_seconds);
    s->did.stagers = s->workers = 1;
    for (unsigned i = 1, wanted = first_workers(s, limits); i < wanted; i++) recruit(s);
    unlock(&x->monitor);
    if (!w) return stop_worker(s, false);
    w->share = w->chunks[0].share = w->chunks[1].share = s;
    work(w);
}
