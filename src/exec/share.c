/* A device joins a launch, and leaves it. */
#include "base/os.h"
#include "exec/execution.h"

/* The launch may end meanwhile, so nothing here may touch the caller's arrays. */
yoke_status warm_up(const plan *p, device *d, const grid *g) {
    const launch *l = p->launch;
    if (d->driver->blocks) return YOKE_OK; /* it is done with a kernel once it knows its limits */
    channel *c;
    binding *bindings = NEW(binding, l->kernel->info.param_count);
    yoke_status status = bindings ? channel_take(d, &c) : YOKE_ERROR_MEMORY;
    for (uint32_t i = 0; !status && i < l->kernel->info.param_count; i++)
        bindings[i] = l->bindings[i].kind == BIND_MEMORY ? (binding){.kind = BIND_MEMORY} : l->bindings[i];
    if (!status) {
        dispatch empty;
        describe_dispatch(p, g, (chunk){0}, bindings, &empty);
        status = d->backend->prepare(c->queue, &empty);
        channel_give(d, c);
    }
    mem_free(bindings);
    return status;
}

yoke_status build_for(const launch *l, uint32_t *index, module **m, kernel_limits *limits) {
    const kernel_build *built = &l->memory->builds[*index];
    if (built->is_ready && built->module) return *m = built->module, *limits = built->limits, YOKE_OK;
    TRY(program_build_kernel(l->program, l->kernel->info.name, index, limits));
    *m = l->program->builds[*index].module;
    return YOKE_OK;
}

static yoke_status prepare_kernel(share *s) {
    execution *x = s->execution;
    const launch *l = x->launch;
    layout *own = &s->layout;
    uint32_t index = s->index;
    module *m;
    kernel_limits limits;
    TRY(build_for(l, &index, &m, &limits));
    if (index != s->index) {
        lock(&x->monitor);
        s->did.device = own->device = device_at(x->plan, index);
        failure_keep(&s->did.why_stand_in);
        unlock(&x->monitor);
        TRY(check_group_and_reach(l, own->device));
    }
    TRY(check_kernel_limits(l, own->device, &limits));
    own->group_shape = choose_group_shape(own->plan, s->index, own->device);
    own->grid = make_grid(l, own->device, m, &limits, own->group_shape);
    return YOKE_OK;
}

static yoke_status prepare(share *s) {
    const launch *l = launch_of(s);
    layout *own = &s->layout;
    TRY((l->chain ? prepare_steps : prepare_kernel)(s));
    device *d = own->device;
    if (d->is_broken) return failure_raise(&d->broken);
    if (l->has_device_arrays) TRY(d->backend->await_caller(d->driver));
    device_reconsider(d);
    yoke_status status = place_regions(own);
    l->memory->builds[s->index].refused = status && !d->ceiling ? analysis_of(own->plan)->id : 0;
    if (status && s->replans) {
        lock(&s->execution->monitor); /* the others may finish meanwhile, and hand the shortage to the report */
        fail(status, "it keeps running out of memory: %s", failure_text(&s->shortage));
        unlock(&s->execution->monitor);
    }
    TRY(status);
    if (own->most_workers > 1 && !has_tile_threads(s) &&
        own->plan->footprints->units / own->limits.most > CHUNKS_TO_STOCK)
        device_stock(d);
    return l->chain ? YOKE_OK : warm_up(own->plan, d, &own->grid);
}

void share_fail(share *s, bool is_fatal) {
    execution *x = s->execution;
    device *d = s->layout.device;
    const char *kernel = x->launch->kernel->info.name;
    yoke_status status = yoke_error_status();
    bool is_lost = device_is_lost(d), is_fault = status == YOKE_ERROR_KERNEL && s->has_run;
    if (status == YOKE_ERROR_MEMORY && !works_in_place(d) && device_capacity(d) >= s->layout.capacity)
        device_run_short(d);
    /* Before it has run anything, a fault is another launch's. */
    if (status == YOKE_ERROR_KERNEL && !is_fault) fail(YOKE_ERROR_DEVICE, "%s", yoke_error());
    lock(&x->monitor);
    failure_keep(&s->did.failure);
    s->did.is_lost |= is_lost;
    x->is_cold = true;
    if (is_fault)
        fail(status,
             "kernel '%s' faulted on %s: %s\nNo other device has tried it. Run it in verify mode to find a wrong "
             "access.",
             kernel, d->spec.info.name, yoke_error());
    else if (is_fatal || status == YOKE_ERROR_BOUNDS)
        fail(yoke_error_status(), "kernel '%s' failed on %s: %s", kernel, d->spec.info.name, yoke_error());
    if (is_fault || is_fatal || status == YOKE_ERROR_BOUNDS) {
        /* This outranks a stop, after which the caller would trust the arrays. */
        if (x->failure.status == YOKE_ERROR_CANCELLED || x->failure.status == YOKE_ERROR_TIME)
            failure_clear(&x->failure);
        execution_fail(x);
    }
    unlock(&x->monitor);
}

static void set_aside(share *s, share_state state) {
    s->state = state;
    if (!schedule_leave(&s->execution->schedule, s->index)) execution_fail(s->execution);
}

/* One device may be merging into the bytes that a late one loads, so the two take turns. */
static yoke_status copy_residents(share *s, bool *spoiled) {
    execution *x = s->execution;
    bool returns = spoiled;
    if (is_alone(x->plan) || !s->layout.defers) return returns ? return_residents(s, spoiled) : load_residents(s);
    lock(&x->monitor);
    while (x->copying[!returns]) await_change(&x->monitor);
    x->copying[returns]++;
    unlock(&x->monitor);
    yoke_status status = returns ? return_residents(s, spoiled) : load_residents(s);
    lock(&x->monitor);
    if (!--x->copying[returns]) announce(&x->monitor);
    unlock(&x->monitor);
    return status;
}

static void return_uncommitted(share *s, uint64_t items) {
    execution *x = s->execution;
    x->items_run -= items;
    s->did.chunks = 0;
    if (x->plan->footprints->why_whole) return schedule_restart(&x->schedule); /* its chunks must run in order */
    for (size_t i = 0; i < s->uncommitted.count; i++) {
        note_half_done(s, s->uncommitted.items[i]);
        if (!schedule_return(&x->schedule, s->uncommitted.items[i])) execution_fail(x);
    }
}

/* Brings back what the device has kept, or gives its chunks to others. */
static void settle_uncommitted(share *s) {
    execution *x = s->execution;
    uint64_t items = 0;
    for (size_t i = 0; i < s->uncommitted.count; i++) items += items_in(x->plan, s->uncommitted.items[i]);
    /* A whole launch that has not finished has gaps where its uploads were skipped, so nothing of it comes back. */
    bool is_unfinished = x->plan->footprints->why_whole && items < x->launch->items, spoiled = s->layout.commits_early;
    bool may_commit = !is_unfinished && !s->is_in_doubt && !s->did.is_lost,
         commits = may_commit && !copy_residents(s, &spoiled);
    if (may_commit && !commits)
        share_fail(s, spoiled);
    else if (!commits && s->did.failure.status && spoiled)
        share_fail(s, failure_raise(&s->did.failure));
    for (size_t i = 0; !commits && i < s->uncommitted.count; i++) disclaim_kept(s, s->uncommitted.items[i]);
    lock(&x->monitor);
    for (size_t i = 0; commits && i < s->uncommitted.count; i++) commit_chunk(s, s->uncommitted.items[i]);
    if (commits && !append_text(&x->unprinted, &s->unprinted)) execution_fail(x);
    if (!commits) return_uncommitted(s, items);
    s->uncommitted.count = s->unprinted.count = 0;
    unlock(&x->monitor);
}

/* A device that has run short of memory plans again with less: it evicts, then takes smaller chunks, and at last drops
 * out. */
static bool may_replan(const share *s) {
    const device *d = s->layout.device;
    return s->did.failure.status == YOKE_ERROR_MEMORY && !s->execution->is_stopping && !works_in_place(d) &&
           device_capacity(d) < s->layout.capacity && s->replans < MOST_REPLANS;
}

static void stop_working(share *s) {
    execution *x = s->execution;
    task_is_ending(device_at(x->plan, s->index)->workers);
    lock(&x->monitor);
    set_aside(s, s->did.failure.status ? SHARE_OUT : SHARE_IDLE);
    if (may_replan(s)) {
        failure_clear(&s->shortage);
        s->shortage = s->did.failure;
        s->did.failure = (failure){0};
        s->is_in_doubt = s->is_led_by_caller = false;
        s->replans++;
        start_share(s);
    }
    x->working--;
    unlock_and_settle(x);
}

static void stop_working_later(void *s) {
    job *j = ((share *)s)->execution->job;
    stop_working(s);
    job_release(j);
}

void share_leave(share *s) {
    execution *x = s->execution;
    double start = s->layout.defers ? os_now() : 0;
    if (s->uncommitted.count) settle_uncommitted(s);
    release_residents(s);
    if (x->launch->has_kept && !s->did.failure.status) note_windows_staged(s);
    if (s->layout.defers) {
        lock(&x->monitor);
        x->schedule.devices[s->index].busy_seconds += os_now() - start;
        unlock(&x->monitor);
    }
    if (call_back(x, stop_working_later, s)) stop_working(s);
}

static bool post_to_workers(share *s) {
    execution *x = s->execution;
    s->is_parked = false;
    x->job->references++;
    if (!task_post(device_at(x->plan, s->index)->workers, &s->task)) return true;
    x->job->references--;
    x->preparing--;
    execution_fail(x);
    return false;
}

static void note_prepared(share *s, yoke_status status, bool is_lost, double seconds) {
    execution *x = s->execution;
    s->is_prepared = true;
    s->did.group_shape = s->layout.group_shape;
    x->is_cold |= status || seconds > COMPILE_SECONDS;
    if (status) {
        failure_keep(&s->did.failure);
        s->did.is_lost = is_lost;
        set_aside(s, SHARE_OUT);
    }
    if (!s->is_building) return;
    x->launch->program->builds[s->index].waiting--;
    if (--x->building) return;
    for (share *other = x->shares; other < x->shares + x->launch->device_count; other++)
        if (other->is_parked) post_to_workers(other);
}

/* Returns whether the device works, on this thread. With fixed shares, all wait for the last to build, so that the
 * clock is fair. */
static bool join(share *s) {
    execution *x = s->execution;
    bool is_wanted =
        s->state == SHARE_PREPARING && !x->is_stopping && (x->schedule.is_fixed || schedule_unclaimed(&x->schedule));
    bool is_on_builder = s->is_building && !s->is_led_by_caller;
    s->is_building = false;
    if (is_wanted && x->schedule.is_fixed && x->building) return s->is_parked = true, false;
    if (is_wanted && is_on_builder) return post_to_workers(s), false;
    x->preparing--;
    if (s->state == SHARE_PREPARING) s->state = is_wanted ? SHARE_WORKING : SHARE_IDLE;
    x->working += is_wanted;
    if (is_wanted && !x->started_at) x->started_at = os_now();
    return is_wanted;
}

void lead_share(void *user) {
    share *s = user;
    execution *x = s->execution;
    job *j = x->job;
    bool prepares = !s->is_prepared, is_late = x->is_stopping && (!s->is_building || j->context->is_closed);
    double start = os_now();
    yoke_status status = prepares && !is_late ? prepare(s) : YOKE_OK;
    bool is_lost = status && device_is_lost(s->layout.device);
    if (status == YOKE_ERROR_KERNEL) status = fail(YOKE_ERROR_DEVICE, "%s", yoke_error());
    double prepared_at = os_now();
    lock(&x->monitor);
    if (prepares) note_prepared(s, status, is_lost, prepared_at - start);
    bool works = join(s);
    unlock_and_settle(x);
    if (works) {
        if (take_memory(j->context, s->layout.memory, j->outcome.moved) || copy_residents(s, NULL))
            share_fail(s, false);
        start_work(s, os_now() - prepared_at);
    }
    job_release(j);
}
