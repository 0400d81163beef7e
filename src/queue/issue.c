/* From submitting a command to completing it. Whichever thread makes a command ready issues it, unless the one that
 * submitted it waits to do so. Issuing waits for no device and runs none of the user's code. */
#include "base/callback.h"
#include "base/os.h"
#include "queue/command.h"

/* Pools and pipelines would go on starting launches, on arrays that may have gone with main(). */
static atomic_bool is_exiting;

/* Commands that this thread has made ready. It issues them in a loop, so that a chain needs no deep stack. */
static _Thread_local linked_list ready;
static _Thread_local bool is_issuing;

static command_queue *queue_of(const command *c) { return c->job.context->queue; }

static void begin_issue(command *c) {
    c->state = COMMAND_ISSUING;
    queue_of(c)->waiting--;
}

static void offer(command *c) {
    if (!is_ready_to_issue(c)) return;
    if (c->has_helper) return announce(&queue_monitor);
    begin_issue(c);
    c->is_deferred = true;
    queue_of(c)->deferred++;
    c->job.references++;
    list_append(&ready, &c->ready);
}

static void end_issue(command *c, command_state state) {
    command_queue *q = queue_of(c);
    c->state = state;
    q->waiting += state == COMMAND_WAITING;
    if (c->is_deferred && !--q->deferred && q->throttled) announce(&queue_monitor);
    c->is_deferred = false;
}

/* Takes over the text. A command that is being issued may yet go on a stream, and then it stands. */
static void refuse(command *c, yoke_status status, char *text, end_callback **due) {
    failure *why = c->state == COMMAND_ISSUING ? &c->late_refusal : &c->refusal;
    if (c->refusal.status || why->status) return mem_free(text);
    *why = (failure){status, text};
    if (why == &c->refusal) drop_hold(c, due);
}

/* Also when it is issued: a cancelled command may have stood between it and one that has failed since. */
static void inherit_unheard(command *c) {
    const command *failed = c->must_run || c->refusal.status ? NULL : failure_before(c);
    if (failed) refuse(c, failure_of_command(failed)->status, inherited_text(c, failed), &(end_callback *){NULL});
}

static void note_enqueued(command *c) {
    bool hurries = c->is_watched || c->joined_by;
    if (c->state != COMMAND_ISSUING) return; /* another thread has seen it complete already */
    for (follower *f = c->followers.items; f < c->followers.items + c->followers.count; f++) {
        hurries |= !f->may_share_stream;
        if (!f->may_share_stream) continue;
        f->is_released = true;
        f->command->behind |= c->job.entry.on;
        f->command->unissued--;
        offer(f->command);
    }
    end_issue(c, COMMAND_ENQUEUED);
    if (!queue_of(c)->enqueued++ && sleeping_waiters) announce(&queue_monitor); /* they now have to poll */
    if (hurries) streams_hurry(c->job.context);
}

static void plan_once(command *c, outlook around) {
    if (!c->job.plan.launch) make_plan(&c->job.plan, c->job.launch, around);
}

static enqueue_result try_stream(command *c, holder_set behind, outlook around) {
    job *j = &c->job;
    if (!j->launch) return (j->batch ? enqueue_batch : enqueue_transfer)(j, behind);
    plan_once(c, around);
    return enqueue_launch(j, behind);
}

static void run_transfer(void *user) {
    command *c = user;
    execute_transfer(&c->job);
    if (!c->has_helper) task_is_ending(queue_of(c)->transfers);
    complete_command(&c->job);
}

static void study_and_launch(void *user) {
    command *c = user;
    study_indices(&c->job.plan, c->job.outcome.moved);
    execute_launch(&c->job, c->has_helper);
}

static void run_launch(command *c, outlook around, bool may_inline) {
    job *j = &c->job;
    plan_once(c, around);
    c->task = (queued_task){.run = study_and_launch, .user = c};
    if (j->plan.study.is_due && c->has_helper) return study_and_launch(c);
    if (j->plan.study.is_due && !task_post(queue_of(c)->transfers, &c->task)) return;
    execute_launch(j, c->has_helper || (may_inline && is_short_in_place(&j->plan)));
}

void run_launch_alone(command *c) { run_launch(c, c->outlook, false); }

static void run_on_host(command *c, outlook around, bool may_inline) {
    job *j = &c->job;
    if (j->launch && j->launch->items)
        return !c->has_helper && around.ahead && run_in_chain(c) ? (void)0 : run_launch(c, around, may_inline);
    if (!j->transfer) return complete_command(j); /* a batch that finds no stream does nothing */
    if (c->has_helper || (may_inline && is_short_on_host(j->transfer))) return run_transfer(c);
    c->task = (queued_task){.run = run_transfer, .user = c};
    if (!task_post(queue_of(c)->transfers, &c->task)) return;
    failure_keep(&j->outcome.failure);
    complete_command(j);
}

/* What has been learnt from a kept array's contents holds no longer (plan/indices.c). */
static void count_writes(const command *c) {
    for (const access *a = c->accesses; a < c->accesses + c->access_count; a++)
        if (a->written) a->written->writes++;
}

void take_into_chain(command *c) {
    begin_issue(c);
    count_writes(c);
    end_issue(c, COMMAND_RUNNING);
}

void give_back_from_chain(command *c) { end_issue(c, COMMAND_WAITING); }

static bool is_doomed(const command *c) {
    return c->refusal.status || c->late_refusal.status || c->job.outcome.failure.status;
}

/* The caller holds the monitor, and this lets go of it. A command that cannot go behind those that it follows tries
 * again once they are complete. */
static void issue(command *c, bool may_inline) {
    outlook around = c->outlook;
    if (!around.period) around.ahead = queue_of(c)->waiting;
    inherit_unheard(c);
    count_writes(c);
    for (bool tries = c->may_stream; tries && !is_doomed(c);) {
        holder_set behind = c->incomplete ? c->behind : 0;
        unlock(&queue_monitor);
        enqueue_result result = try_stream(c, behind, around);
        lock(&queue_monitor);
        if (result == ENQUEUED) return note_enqueued(c), unlock(&queue_monitor);
        tries = behind && !c->incomplete;
    }
    c->needs_complete = true;
    end_issue(c, c->incomplete ? COMMAND_WAITING : COMMAND_RUNNING);
    if (c->incomplete && !c->has_helper) streams_hurry(c->job.context);
    bool waits = c->incomplete, ends = is_doomed(c);
    if (!waits && !c->job.outcome.failure.status)
        c->job.outcome.failure = c->late_refusal, c->late_refusal = (failure){0};
    unlock(&queue_monitor);
    if (waits) return;
    if (ends)
        complete_command(&c->job);
    else
        run_on_host(c, around, may_inline);
}

static void issue_ready(void) {
    if (is_issuing || !ready.first) return;
    is_issuing = true;
    for (command *c; (c = ITEM(ready.first, command, ready)); command_release(c)) {
        list_remove(&ready, &c->ready);
        lock(&queue_monitor);
        issue(c, false);
    }
    is_issuing = false;
}

static void count_traffic(const job *j) {
    for (uint32_t i = 0; i < j->context->device_count; i++) {
        traffic *totals = &j->context->devices[i].totals;
        if (j->outcome.moved[i].up) totals->up += j->outcome.moved[i].up;
        if (j->outcome.moved[i].down) totals->down += j->outcome.moved[i].down;
    }
}

void trace_command(const command *c) {
    static const char *const transfers[] = {"write", "read", "fill", "copy", "view"};
    const job *j = &c->job;
    if (!j->context->tracks || c->join || (j->batch && !went_on_stream(c))) return;
    if (j->launch)
        timeline_end(j->context->tracks, SLICE_LAUNCH, j->launch->kernel->info.name, j->launch->items, c->submitted_at);
    else
        timeline_end(j->context->tracks, j->batch ? SLICE_LAUNCH : SLICE_TRANSFER,
                     j->batch ? "steps of a sequence" : transfers[j->transfer->kind], 0, c->submitted_at);
}

static void release_followers(command *c, end_callback **due) {
    for (const follower *f = c->followers.items; f < c->followers.items + c->followers.count; f++) {
        command *later = f->command;
        bool is_let_go = later->job.transfer && !later->has_event && c->has_event && !c->is_unheard;
        if (f->uses_results && failure_of_command(c)->status && !is_let_go && !later->must_run &&
            later->state < COMMAND_ENQUEUED && !later->refusal.status)
            refuse(later, failure_of_command(c)->status, inherited_text(later, c), due);
        later->incomplete--;
        later->unissued -= !f->is_released;
        offer(later);
    }
    if (c->joined_by) c->joined_by->incomplete--, offer(c->joined_by);
}

void complete_command(job *j) {
    command *c = (command *)j;
    command_queue *q = queue_of(c);
    end_callback *due = NULL;
    count_traffic(j);
    trace_command(c);
    if (c->join) sum_up_parts(c);
    lock(&queue_monitor);
    q->enqueued -= c->state == COMMAND_ENQUEUED;
    end_issue(c, COMMAND_COMPLETE);
    leave_order(c);
    release_followers(c, &due);
    if (c->is_released) note_unclaimed(c);
    if ((--q->in_flight <= MOST_IN_FLIGHT / 2 && q->throttled) || c->waiters) announce(&queue_monitor);
    bool has_losses = !c->has_ended && has_untold_losses(j->context);
    if (!c->refusal.status && !has_losses) drop_hold(c, &due);
    bool leaves = retire(c);
    unlock(&queue_monitor);
    for (size_t i = 0; i < c->followers.count; i++) command_release(c->followers.items[i].command);
    if (c->joined_by) command_release(c->joined_by);
    if (c->followers.capacity) mem_free(c->followers.items);
    if (has_losses) tell_of_losses(c);
    call_ended(due);
    if (leaves) command_release(c);
    issue_ready();
}

static void quiesce(void) {
    is_exiting = true;
    queue_drain(NULL, true);
    pool_drain(10);
    is_exiting = false;
}

/* A wait for a later transfer is one for the launch too. */
static void expect_wait(command *c) {
    command_queue *q = queue_of(c);
    q->latest_started = c->number;
    if (!c->job.launch) return;
    c->outlook.awaited = __builtin_popcount(q->awaited) / 32.0;
    q->awaited <<= 1;
}

/* Holds the monitor afterwards, unless it fails. */
static yoke_status submit(command *c) {
    static uint64_t numbers;
    yoke_context *context = c->job.context;
    end_callback *none = NULL;
    os_on_exit(quiesce);
    c->submitted_at = os_now();
    lock(&queue_monitor);
    yoke_status status = context->queue->in_flight >= MOST_IN_FLIGHT && !c->must_run ? await_room(context) : YOKE_OK;
    if (status) return unlock(&queue_monitor), status;
    c->number = ++numbers;
    if (c->has_event) expect_wait(c);
    c->holds = 1;
    c->is_unheard = c->has_event;
    c->job.references++;
    list_append(&live_commands, &c->live);
    context->queue->in_flight++;
    context->queue->waiting++;
    if (enter_order(c)) refuse(c, YOKE_ERROR_MEMORY, NULL, &none);
    inherit_unheard(c);
    if (!c->must_run && (context->is_closed || (is_exiting && c->job.launch)))
        refuse(c, YOKE_ERROR_CANCELLED, mem_format(is_exiting ? "the process is exiting" : "the context is closing"),
               &none);
    return YOKE_OK;
}

yoke_status command_start(command *c) {
    TRY(submit(c));
    if (!is_ready_to_issue(c)) return unlock(&queue_monitor), YOKE_OK;
    bool collects = queue_of(c)->enqueued % COLLECT_EVERY == COLLECT_EVERY - 1;
    begin_issue(c);
    issue(c, !current_callback());
    issue_ready();
    if (collects) streams_poll(c->job.context, false);
    return YOKE_OK;
}

bool went_on_stream(const command *c) { return c->job.entry.position && !c->job.entry.has_failed; }

yoke_status command_issue(command *c) {
    TRY(before_blocking(c->must_run));
    c->has_helper = true;
    TRY(submit(c));
    command *caller = current_callback() ? current_callback()->command : NULL;
    if (caller) caller->callback_awaits = c;
    while (c->state == COMMAND_WAITING) {
        await_turn(c);
        begin_issue(c);
        issue(c, true);
        issue_ready();
        lock(&queue_monitor);
    }
    if (!went_on_stream(c)) await_complete(c);
    if (caller) caller->callback_awaits = NULL;
    unlock(&queue_monitor);
    return YOKE_OK;
}

yoke_status command_run(command *c) {
    c->outlook.awaited = 1;
    TRY(command_issue(c));
    TRY(command_wait(c));
    return failure_raise(failure_of_command(c));
}

/* What is on a stream is short, and runs to its end. */
void command_cancel(command *c) {
    end_callback *due = NULL;
    for (size_t i = c->join ? c->join->cancellable : 0; i--;) command_cancel(c->join->parts[i]);
    lock(&queue_monitor);
    bool stops = c->state == COMMAND_RUNNING && c->job.launch;
    if (c->state < COMMAND_ENQUEUED && !c->must_run) {
        refuse(c, YOKE_ERROR_CANCELLED, mem_format("the %s was cancelled", c->job.transfer ? "transfer" : "launch"),
               &due);
        if (c->incomplete) streams_hurry(c->job.context);
    }
    unlock(&queue_monitor);
    call_ended(due);
    if (stops) cancel_execution(&c->job);
}
