/* An execution's life: started from a plan, settled whenever a share comes or goes, and summed up in the outcome. */
#include "exec/execution.h"

#include "base/os.h"
#include "device/selector.h"

static share *end_of_shares(const execution *x) { return x->shares + x->launch->device_count; }

/* One allocation holds everything, because small launches notice each one. */
static execution *new_execution(job *j) {
    size_t devices = j->launch->device_count, regions = j->launch->region_count;
    size_t each = sizeof(placement) + sizeof(held_region) + sizeof *(layout){0}.mirrored;
    execution *x = mem_zeroed(1, sizeof *x + devices * (sizeof(share) + sizeof(pace) + regions * each));
    if (!x) return NULL;
    x->job = j;
    x->launch = j->launch;
    x->plan = &j->plan;
    x->monitor.rank = RANK_EXECUTION;
    x->shares = (share *)(x + 1);
    x->schedule = schedule_start(j->plan.footprints->units, (pace *)(x->shares + devices), devices);
    char *next = (char *)(x->schedule.devices + devices);
    for (uint32_t i = 0; i < devices; i++) {
        share *s = &x->shares[i];
        s->execution = x;
        s->held = (held_region *)next;
        s->layout =
            (layout){x->plan, device_at(x->plan, i), s->index = i, .placements = (placement *)(s->held + regions)};
        s->layout.mirrored = (void *)(s->layout.placements + regions);
        next = (char *)(s->layout.mirrored + regions);
    }
    return x;
}

void execution_release(execution *x) {
    if (!x) return;
    for (share *s = x->shares; s < end_of_shares(x); s++) {
        failure_clear(&s->did.failure);
        failure_clear(&s->did.why_stand_in);
        failure_clear(&s->shortage);
        mem_free(s->step_grids);
        mem_free(s->uncommitted.items);
        mem_free(s->unprinted.items);
    }
    schedule_release(&x->schedule);
    drop_edges(&x->seams.edges);
    mem_free(x->seams.edges.items);
    mem_free(x->seams.is_done);
    mem_free(x->half_done.items);
    mem_free(x->notices.items);
    mem_free(x->unprinted.items);
    mem_free(x);
}

void execution_fail(execution *x) {
    assert(holds_lock(&x->monitor));
    if (!x->has_ended) failure_keep(&x->failure);
    x->is_stopping = true;
}

static void count_in(share *s) {
    execution *x = s->execution;
    s->state = SHARE_PREPARING;
    s->is_prepared = false;
    s->is_building = !x->launch->memory->builds[s->index].is_ready;
    s->task = (queued_task){.run = lead_share, .user = s};
    x->preparing++;
    x->building += s->is_building;
    x->launch->program->builds[s->index].waiting += s->is_building;
    x->job->references++;
}

/* Compiling has its own threads, so that it holds up no launch that is ready. */
void start_share(share *s) {
    execution *x = s->execution;
    const device *d = device_at(x->plan, s->index);
    count_in(s);
    if (!task_post(s->is_building ? d->builders : d->workers, &s->task)) return;
    x->preparing--;
    x->building -= s->is_building;
    x->launch->program->builds[s->index].waiting -= s->is_building;
    x->job->references--;
    s->state = SHARE_OUT;
    execution_fail(x);
}

void join_standbys(execution *x, double now) {
    double rate = 0;
    for (const pace *p = x->schedule.devices; p < x->schedule.devices + x->launch->device_count; p++)
        rate += p->is_present ? p->limits.rate : 0;
    uint64_t left = schedule_unclaimed(&x->schedule);
    for (share *s = x->shares; left && !x->is_stopping && s < end_of_shares(x); s++) {
        if (s->state != SHARE_STANDBY ||
            !should_join(x->plan, s->index, now - x->started_at, rate ? (double)left / rate : 0))
            continue;
        s->was_cold = !x->launch->memory->builds[s->index].is_ready;
        s->layout.device->is_awake = x->schedule.is_shared = x->is_cold = true;
        start_share(s);
    }
}

void commit_chunk(share *s, chunk c) {
    execution *x = s->execution;
    uint64_t items = items_in(x->plan, c);
    s->did.items += items;
    x->items_committed += items;
    for (const chunk *h = x->half_done.items; h < x->half_done.items + x->half_done.count; h++)
        if (h->first < c.end && c.first < h->end) x->half_done_units -= MIN(h->end, c.end) - MAX(h->first, c.first);
    add_notice(s, c);
}

void note_half_done(share *s, chunk c) {
    execution *x = s->execution;
    for (size_t r = 0; r < x->launch->region_count; r++) {
        placement_kind kind = s->layout.placements[r].kind;
        if (!footprint_of(s, r)->writes.count || kind == PLACE_RESIDENT || kind == PLACE_MIRROR) continue;
        x->half_done_units += chunk_units(c);
        (void)LIST_PUSH(x->half_done, c); /* without it, they never count as redone */
        return;
    }
}

static const failure *failure_of(const share *s) {
    const failure *planned = &s->execution->plan->devices[s->index].failure;
    return planned->status ? planned : &s->did.failure;
}

/* A device that could not even build the kernel says least about what is wrong with this launch. */
static int weight_of_failure(const share *s) {
    return s->did.is_lost ? 2 : failure_of(s)->status != YOKE_ERROR_COMPILE;
}

static void fail_for_want_of_devices(execution *x) {
    const char *kernel = x->launch->kernel->info.name;
    const share *first = NULL;
    uint32_t failed = 0;
    for (const share *s = x->shares; s < end_of_shares(x); s++) {
        if (!failure_of(s)->status) continue;
        if (!first || weight_of_failure(s) > weight_of_failure(first)) first = s;
        failed++;
    }
    const failure *why = first ? failure_of(first) : NULL;
    if (!why)
        fail(YOKE_ERROR_NO_DEVICE, "no device can run kernel '%s'", kernel);
    else if (why->status == YOKE_ERROR_COMPILE)
        fail(YOKE_ERROR_COMPILE, "%s\n(on %s)", failure_text(why), first->layout.device->spec.info.name);
    else
        fail(why->status, "kernel '%s' cannot run on %s: %s%s", kernel, first->layout.device->spec.info.name,
             failure_text(why), failed > 1 ? "\nThe other devices cannot run it either." : "");
    execution_fail(x);
}

static void take_over(execution *x) {
    share *best = NULL;
    for (share *s = x->shares; s < end_of_shares(x); s++)
        if (s->state != SHARE_OUT && (!best || preference(x->plan, s->index) > preference(x->plan, best->index)))
            best = s;
    x->is_cold = true;
    if (best)
        start_share(best);
    else
        fail_for_want_of_devices(x);
}

/* A launch that was stopped promises that each item has all its results or none. If that is not so, it has failed. */
static void judge_stop(execution *x) {
    const share *failed = NULL;
    for (const share *s = x->shares; s < end_of_shares(x); s++)
        if (s->did.failure.status || s->replans) failed = s;
    bool was_stopped = x->failure.status == YOKE_ERROR_CANCELLED || x->failure.status == YOKE_ERROR_TIME;
    if (was_stopped && (x->items_committed == x->launch->items || (failed && x->half_done_units)))
        failure_clear(&x->failure);
    if (was_stopped && failed && !x->failure.status && x->items_committed < x->launch->items) {
        const failure *why = failed->did.failure.status ? &failed->did.failure : &failed->shortage;
        fail(why->status, "kernel '%s' was stopped before others had redone the chunks of %s, which failed: %s",
             x->launch->kernel->info.name, failed->layout.device->spec.info.name, failure_text(why));
        failure_keep(&x->failure);
    }
    if (x->has_claimed && x->failure.status &&
        (!was_stopped || failed || x->plan->footprints->why_whole || x->launch->chain))
        spoil_kept(x);
}

static void sum_up_share(share *s, device_outcome *out) {
    const pace *p = &s->execution->schedule.devices[s->index];
    double busy = p->busy_seconds - p->lent_seconds;
    if (!s->did.items && !s->did.failure.status && s->shortage.status) /* the others finished while it planned again */
        s->did.failure = s->shortage, s->shortage = (failure){0};
    s->did.is_lost |= out->is_lost;
    *out = s->did;
    s->did.failure = s->did.why_stand_in = (failure){0};
    out->peak_bytes = s->peak_bytes;
    out->busy_seconds = p->busy_seconds;
    out->kernel_seconds = MAX(busy - 1e-9 * (double)s->fetching_nanoseconds, busy / 100);
    if (s->was_cold && !out->items) out->why_idle = "it was still starting";
    device_at(s->execution->plan, s->index)->launches -= s->is_in_lineup;
}

static void sum_up(execution *x) {
    outcome *o = &x->job->outcome;
    judge_stop(x);
    for (share *s = x->shares; s < end_of_shares(x); s++) sum_up_share(s, &o->devices[s->index]);
    o->failure = x->failure;
    if (x->started_at) o->ran = (period){x->started_at, os_now()};
    o->is_timed = true;
    o->has_begun = x->has_begun || x->has_claimed;
    o->is_cold = x->is_cold;
    o->is_shared = x->schedule.is_shared;
    o->dropped_prints = x->dropped_prints;
    x->has_ended = true;
    x->is_stopping = true;
}

void unlock_and_settle(execution *x) {
    bool is_quiet = !x->working && !x->has_ended;
    if (is_quiet && !x->is_stopping && x->items_committed < x->launch->items && !x->preparing) take_over(x);
    bool ends = is_quiet && (x->is_stopping || x->items_committed == x->launch->items);
    if (ends) sum_up(x);
    unlock(&x->monitor);
    if (!ends) return;
    job *j = x->job;
    if (!j->outcome.failure.status) learn_from(x->plan, &j->outcome);
    count_sleep(x->plan, j->outcome.ran.end - j->outcome.ran.start);
    j->owner->complete(j);
}

static void stop_for_cancel(execution *x) {
    if (!x->has_ended && !x->failure.status)
        x->failure = (failure){YOKE_ERROR_CANCELLED, mem_format("the launch was cancelled")};
    x->is_stopping = true;
}

/* Either this sees the execution, or execute_launch() sees the flag. */
void cancel_execution(job *j) {
    j->is_cancelled = true;
    execution *x = j->execution;
    if (!x) return;
    lock(&x->monitor);
    stop_for_cancel(x);
    unlock_and_settle(x);
}

static void set_schedule(execution *x) {
    const plan *p = x->plan;
    double weights[MOST_DEVICES];
    for (uint32_t i = 0; i < x->launch->device_count; i++) weights[i] = p->devices[i].weight;
    x->schedule.open = p->units;
    x->schedule.units = chunk_units(p->units);
    x->items_committed = x->launch->items - items_in(p, p->units);
    x->schedule.is_shared = p->split == SPLIT_DYNAMIC;
    if (p->split == SPLIT_FIXED) schedule_fix_shares(&x->schedule, weights);
    if (p->split == SPLIT_DEALT) schedule_deal(&x->schedule, x->launch->options.chunks, weights);
}

/* A caller that helps takes the CPU's share if it can, but none that it would have to compile for while others work. */
static share *start_shares(execution *x, bool helps) {
    share *own = NULL;
    for (share *s = x->shares; s < end_of_shares(x); s++) {
        const device_plan *planned = &x->plan->devices[s->index];
        s->state = planned->role == ROLE_OUT ? SHARE_OUT : planned->role == ROLE_STANDBY ? SHARE_STANDBY : SHARE_IDLE;
        s->was_cold = planned->is_cold;
        s->is_in_lineup = planned->role == ROLE_WORKS && !x->is_stopping;
        s->layout.device->launches += s->is_in_lineup;
        if (helps && s->is_in_lineup && (x->plan->workers == 1 || x->launch->memory->builds[s->index].is_ready) &&
            (!own || s->layout.device->spec.info.kind == YOKE_CPU))
            own = s;
    }
    for (share *s = x->shares; s < end_of_shares(x); s++)
        if (s->is_in_lineup) (s == own ? count_in : start_share)(s);
    return own;
}

void execute_launch(job *j, bool helps) {
    prepare_to_move(&j->plan);
    yoke_status status = j->launch->has_kept ? check_kept(&j->plan) : YOKE_OK;
    execution *x = status ? NULL : new_execution(j);
    if (!x) {
        failure_keep(&j->outcome.failure);
        return j->owner->complete(j);
    }
    set_schedule(x);
    lock(&x->monitor);
    j->execution = x;
    if (j->is_cancelled) stop_for_cancel(x);
    share *own = start_shares(x, helps);
    unlock_and_settle(x);
    if (!own) return;
    own->is_led_by_caller = true;
    lead_share(own);
}
