/* A device joins a launch, and leaves it. */
#include "base/os.h"
#include "run/launch.h"

/* A wait this long was compiling, which later launches will not repeat. */
#define COLD_SECONDS 5e-3

_Thread_local bool in_callback;

static yoke_status check_kernel_limits(const share *s, const kernel_limits *limits) {
    const launch *l = s->launch;
    uint64_t bytes = limits->local_bytes_used + l->options.shared_bytes,
             group = l->shape.local[0] * l->shape.local[1] * l->shape.local[2];
    /* OpenCL drivers take larger groups than they say. */
    if (s->device->spec.needs_lowering && group > limits->group_items)
        return fail(YOKE_ERROR_ARGUMENT, "its registers allow groups of %" PRIu64 " items, not %" PRIu64,
                    limits->group_items, group);
    for (uint32_t i = 0; i < l->kernel->info.param_count; i++)
        bytes += l->bindings[i].kind == BIND_LOCAL ? l->bindings[i].bytes : 0;
    if (bytes <= s->device->spec.local_bytes) return YOKE_OK;
    return fail(YOKE_ERROR_ARGUMENT, "it needs %" PRIu64 " bytes of local memory, but the device has %" PRIu64, bytes,
                s->device->spec.local_bytes);
}

/* The launch may end meanwhile, so nothing here may touch the caller's arrays. */
static yoke_status warm_up(share *s) {
    const launch *l = s->launch;
    channel *c;
    binding *bindings = NEW(binding, l->kernel->info.param_count);
    yoke_status status = bindings ? channel_take(s->device, &c) : YOKE_ERROR_MEMORY;
    for (uint32_t i = 0; !status && i < l->kernel->info.param_count; i++)
        bindings[i] = l->bindings[i].kind == BIND_MEMORY ? (binding){.kind = BIND_MEMORY} : l->bindings[i];
    if (!status) {
        dispatch d = dispatch_for(s, (chunk){0}, bindings);
        status = s->device->backend->prepare(c->queue, &d);
        channel_give(s->device, c);
    }
    mem_free(bindings);
    return status;
}

static yoke_status build_kernel(share *s, kernel_limits *limits) {
    launch *l = s->launch;
    uint32_t index = s->index;
    TRY(program_build_kernel(l->program, l->kernel->info.name, &index, limits));
    s->module = l->program->builds[index].module;
    if (index == s->index) return YOKE_OK;
    lock(&l->monitor);
    bool has_ended = l->has_ended; /* and then its report may be being read */
    if (!has_ended) {
        s->device = &l->program->context->devices[index];
        failure_keep(&s->why_stand_in);
    }
    unlock(&l->monitor);
    if (has_ended) return fail(YOKE_ERROR_CANCELLED, "the launch has ended");
    TRY(check_reach(l, s->device));
    return check_group(l, &s->device->spec);
}

yoke_status share_prepare(share *s) {
    launch *l = s->launch;
    plan_device *known = &l->plan->devices[s->index];
    kernel_limits limits;
    TRY(build_kernel(s, &limits));
    TRY(check_kernel_limits(s, &limits));
    choose_local_size(s, &limits);
    if (l->has_device_arrays) TRY(s->device->backend->await_caller(s->device->driver));
    device_reconsider(s->device);
    yoke_status status = place_regions(s);
    known->refused = status && !s->device->ceiling;
    if (status && s->rejoins) fail(status, "it keeps running out of memory: %s", failure_text(&s->shortage));
    if (!status && s->most_workers > 1 && l->footprints->units / s->appetite.most > 8) device_stock(s->device);
    if (!status && !known->is_warm) status = warm_up(s);
    known->is_warm = !status;
    return status;
}

void share_fail(share *s, bool is_fatal) {
    launch *l = s->launch;
    yoke_status status = yoke_error_status();
    bool is_lost = device_is_lost(s->device), is_fault = status == YOKE_ERROR_KERNEL && s->has_run;
    if (status == YOKE_ERROR_MEMORY && !s->device->driver->works_in_place && device_capacity(s->device) >= s->capacity)
        device_run_short(s->device);
    /* Before it has run anything, a fault is another launch's. */
    if (status == YOKE_ERROR_KERNEL && !is_fault) fail(YOKE_ERROR_DEVICE, "%s", yoke_error());
    lock(&l->monitor);
    failure_keep(&s->failure);
    s->is_lost |= is_lost;
    l->is_cold = true;
    if (is_fault)
        fail(status,
             "kernel '%s' faulted on %s: %s\nNo other device has tried it. Run it in verify mode to find a wrong "
             "access.",
             l->kernel->info.name, s->device->spec.info.name, yoke_error());
    else if (is_fatal || status == YOKE_ERROR_BOUNDS)
        fail(yoke_error_status(), "kernel '%s' failed on %s: %s", l->kernel->info.name, s->device->spec.info.name,
             yoke_error());
    if (is_fault || is_fatal || status == YOKE_ERROR_BOUNDS) launch_fail(l);
    unlock(&l->monitor);
}

static void deliver_prints(launch *l, printed_text *text) {
    if (!text->count) return;
    if (l->options.print)
        l->options.print(l->options.user, text->items, text->count);
    else
        os_print(text->items, text->count);
    text->count = 0;
}

void tell_caller(share *s, const chunk *committed, size_t count, printed_text *text, uint64_t items_run) {
    launch *l = s->launch;
    if (!l->options.progress && !l->options.chunk_done && !text->count) return;
    lock(&l->callbacks);
    bool was_in_callback = in_callback;
    in_callback = true;
    calling_back = l;
    deliver_prints(l, text);
    for (size_t i = 0; l->options.chunk_done && i < count; i++) {
        dispatch d = dispatch_for(s, committed[i], NULL);
        for (int k = 0; k < 3; k++) d.first[k] -= d.offset[k];
        l->options.chunk_done(l->options.user, s->index, d.first, d.count);
    }
    if (l->options.progress && items_run > l->items_reported)
        l->options.progress(l->options.user, l->items_reported = items_run, l->items);
    calling_back = NULL;
    in_callback = was_in_callback;
    unlock(&l->callbacks);
}

static void set_aside(share *s, share_state state) {
    launch *l = s->launch;
    s->state = state;
    if (!schedule_leave(&l->schedule, s->index)) launch_fail(l);
}

/* One device may be merging into the bytes that a late one loads, so the two take turns. */
static yoke_status copy_residents(share *s, bool *spoiled) {
    launch *l = s->launch;
    bool returns = spoiled;
    if (l->is_alone || !s->defers) return returns ? return_residents(s, spoiled) : load_residents(s);
    lock(&l->monitor);
    while (l->copying[!returns]) await_change(&l->monitor);
    l->copying[returns]++;
    unlock(&l->monitor);
    yoke_status status = returns ? return_residents(s, spoiled) : load_residents(s);
    lock(&l->monitor);
    if (!--l->copying[returns]) announce(&l->monitor);
    unlock(&l->monitor);
    return status;
}

/* Brings back what the device has kept, or gives its chunks to others. */
static void settle_uncommitted(share *s) {
    launch *l = s->launch;
    uint64_t items = 0;
    for (size_t i = 0; i < s->uncommitted.count; i++) items += items_in(l, s->uncommitted.items[i]);
    /* A whole launch that has not finished has gaps where its uploads were skipped, so nothing of it comes back. */
    bool is_unfinished = l->footprints->why_whole && items < l->items, spoiled = s->commits_early;
    bool may_commit = !is_unfinished && !s->is_in_doubt && !s->is_lost,
         commits = may_commit && !copy_residents(s, &spoiled);
    if (commits)
        tell_caller(s, s->uncommitted.items, s->uncommitted.count, &s->unprinted, 0);
    else if (may_commit)
        share_fail(s, spoiled);
    else if (s->failure.status && spoiled)
        share_fail(s, failure_raise(&s->failure));
    for (size_t i = 0; !commits && i < s->uncommitted.count; i++) disclaim_kept(s, s->uncommitted.items[i]);
    lock(&l->monitor);
    if (commits) {
        l->items_committed += items;
        s->items += items;
    } else {
        l->items_run -= items;
        s->chunks = 0;
        if (l->footprints->why_whole) /* its chunks must run in order */
            schedule_restart(&l->schedule);
        else
            for (size_t i = 0; i < s->uncommitted.count; i++)
                if (!schedule_return(&l->schedule, s->uncommitted.items[i])) launch_fail(l);
    }
    s->uncommitted.count = s->unprinted.count = 0;
    unlock(&l->monitor);
}

/* A device that has run short of memory plans again with less: it evicts, then takes smaller chunks, and at last drops
 * out. */
static bool may_rejoin(const share *s) {
    enum { MOST_REJOINS = 64 };
    return s->failure.status == YOKE_ERROR_MEMORY && !s->launch->is_stopping && !s->device->driver->works_in_place &&
           device_capacity(s->device) < s->capacity && s->rejoins < MOST_REJOINS;
}

void share_leave(share *s) {
    launch *l = s->launch;
    double start = os_now();
    if (s->uncommitted.count) settle_uncommitted(s);
    release_residents(s);
    device_unreserve(s->device, s->reserved);
    tell_of_losses(l->program->context, YOKE_OK);
    lock(&l->monitor);
    l->schedule.devices[s->index].busy_seconds += s->defers ? os_now() - start : 0;
    set_aside(s, s->failure.status ? SHARE_OUT : SHARE_IDLE);
    if (may_rejoin(s)) {
        failure_clear(&s->shortage);
        s->shortage = s->failure;
        s->failure = (failure){0};
        s->is_in_doubt = false;
        s->rejoins++;
        start_leader(s);
    }
    l->working--;
    launch_settle(l);
    unlock(&l->monitor);
}

/* Returns whether the device has joined. With fixed shares, all wait for the last, so that the clock is fair. */
static bool join(share *s, yoke_status prepared, bool is_lost, double seconds) {
    launch *l = s->launch;
    lock(&l->monitor);
    l->preparing--;
    if (!l->has_ended) l->is_cold |= prepared || seconds > COLD_SECONDS;
    if (prepared && !l->has_ended) {
        failure_keep(&s->failure);
        s->is_lost = is_lost;
        set_aside(s, SHARE_OUT);
    }
    bool joins =
        !prepared && !l->has_ended && !l->is_stopping && (l->schedule.is_fixed || schedule_unclaimed(&l->schedule));
    if (!prepared && !l->has_ended) s->state = joins ? SHARE_WORKING : SHARE_IDLE;
    l->working += joins;
    if (l->schedule.is_fixed) announce(&l->monitor);
    while (joins && l->schedule.is_fixed && l->preparing && !l->is_stopping) await_change(&l->monitor);
    if (joins && !l->started_at) l->started_at = os_now();
    launch_settle(l);
    unlock(&l->monitor);
    return joins;
}

void lead_share(void *user) {
    share *s = user;
    launch *l = s->launch;
    double start = os_now();
    yoke_status prepared = share_prepare(s);
    l->program->builds[s->index].waiting--;
    bool is_lost = prepared && device_is_lost(s->device);
    if (prepared == YOKE_ERROR_KERNEL) prepared = fail(YOKE_ERROR_DEVICE, "%s", yoke_error());
    if (is_lost) tell_of_losses(l->program->context, prepared);
    if (join(s, prepared, is_lost, os_now() - start)) {
        device_reserve(s->device, s->reserved);
        start = os_now();
        if (copy_residents(s, NULL)) share_fail(s, false);
        start_work(s, os_now() - start);
    }
    launch_release(l);
}
