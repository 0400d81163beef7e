/* From a command's being complete to its end: the callback for lost devices, and then those that wait for the end. */
#include "base/callback.h"
#include "base/os.h"
#include "queue/command.h"

/* Nothing waits for the first kind, so they may block for as long as they like. A command waits for the second. */
static task_queue end_callbacks = {.monitor.rank = RANK_TASKS, .references = 1, .width = CALLBACK_THREADS};
static task_queue loss_callbacks = {.monitor.rank = RANK_TASKS, .references = 1, .width = CALLBACK_THREADS};

static void call(void *user) {
    end_callback *own = user;
    command *c = own->command;
    own->call(c, own);
    command_release(c);
}

/* With no thread to be had, late is better than never. */
void call_ended(end_callback *due) {
    for (end_callback *next; due; due = next) {
        next = due->next;
        if (task_post(&end_callbacks, &due->task)) call(due);
    }
}

yoke_status command_on_end(command *c, end_callback *callback) {
    callback->task = (queued_task){.run = call, .user = callback};
    callback->command = c;
    c->job.references++;
    lock(&queue_monitor);
    yoke_status status = c->has_ended ? task_post(&end_callbacks, &callback->task) : YOKE_OK;
    if (!c->has_ended) callback->next = c->callbacks, c->callbacks = callback;
    if (!c->is_watched && c->state == COMMAND_ENQUEUED) streams_hurry(c->job.context);
    c->is_watched = true;
    unlock(&queue_monitor);
    if (status) c->job.references--; /* the caller has another */
    return status;
}

void drop_hold(command *c, end_callback **due) {
    assert(holds_lock(&queue_monitor));
    if (--c->holds) return;
    c->has_ended = true;
    if (c->waiters) announce(&queue_monitor);
    for (end_callback *next; c->callbacks; c->callbacks = next) { /* which puts them back in their order */
        next = c->callbacks->next;
        c->callbacks->next = *due;
        *due = c->callbacks;
    }
}

bool retire(command *c) {
    if (!c->has_ended || c->state != COMMAND_COMPLETE) return false;
    list_remove(&live_commands, &c->live);
    return true;
}

void hold_command(job *j, int change) {
    command *c = (command *)j;
    end_callback *due = NULL;
    lock(&queue_monitor);
    if (change > 0)
        c->holds++;
    else
        drop_hold(c, &due);
    bool leaves = retire(c);
    unlock(&queue_monitor);
    call_ended(due);
    if (leaves) command_release(c);
}

/* Whoever cancels knows of it. */
void note_unclaimed(command *c) {
    const failure *why = failure_of_command(c);
    failure *first = &c->job.context->queue->unclaimed;
    if (why->status && why->status != YOKE_ERROR_CANCELLED && !first->status && !c->job.context->is_closed)
        *first = (failure){why->status, mem_format("%s", failure_text(why))};
}

void command_forget(command *c, bool was_told) {
    lock(&queue_monitor);
    command_queue *q = c->job.context->queue;
    q->awaited |= was_told && c->number == q->latest_started;
    c->is_released = c->is_unheard && !was_told && !c->is_watched;
    if (c->is_released && c->state == COMMAND_COMPLETE) note_unclaimed(c);
    mark_heard(c);
    for (size_t i = 0; c->join && i < c->join->count; i++) mark_heard(c->join->parts[i]);
    unlock(&queue_monitor);
}

/* Each device's bytes and time are those of all the parts. */
void sum_up_parts(command *c) {
    outcome *all = &c->job.outcome;
    all->is_timed = true;
    for (command **part = c->join->parts; part < c->join->parts + c->join->count; part++) {
        const outcome *own = &(*part)->job.outcome;
        const failure *why = failure_of_command(*part);
        if (why->status && !all->failure.status)
            all->failure = (failure){why->status, mem_format("%s", failure_text(why))};
        for (uint32_t i = 0; i < c->job.context->device_count; i++) {
            all->moved[i].up += own->moved[i].up;
            all->moved[i].down += own->moved[i].down;
            all->devices[i].busy_seconds += own->devices[i].busy_seconds;
            all->devices[i].peak_bytes = MAX(all->devices[i].peak_bytes, own->devices[i].peak_bytes);
            all->devices[i].is_lost |= own->devices[i].is_lost;
        }
        if (!own->ran.start) continue;
        all->ran = (period){all->ran.start ? MIN(all->ran.start, own->ran.start) : own->ran.start,
                            MAX(all->ran.end, own->ran.end)};
        all->is_timed &= own->is_timed;
    }
    /* The event may be kept for long. A failure must keep its addresses, so that it reaches no stranger. */
    for (size_t i = 0;
         !all->failure.status && !c->late_refusal.status && i < MOST_TEMPORARIES && c->join->temporaries[i]; i++)
        store_empty(c->join->temporaries[i]);
}

bool has_untold_losses(const yoke_context *c) {
    for (const device *d = c->devices; d < c->devices + 2ULL * c->device_count; d++)
        if (d->is_newly_lost) return true;
    return false;
}

static void tell_now(void *user) {
    command *c = user;
    yoke_context *context = c->job.context;
    for (device *d = context->devices; d < context->devices + 2ULL * context->device_count; d++) {
        if (!atomic_exchange(&d->is_newly_lost, false)) continue;
        lock(&context->monitor);
        yoke_lost_fn callback = context->on_lost;
        void *its_user = context->on_lost_user;
        unlock(&context->monitor);
        callback_scope scope = {.command = c};
        callback_enter(&scope);
        if (callback)
            callback(its_user, (uint32_t)(d - context->devices) % context->device_count, failure_text(&d->broken));
        callback_leave(&scope);
    }
    hold_command(&c->job, -1);
}

/* With no thread to be had, a later command tells. */
void tell_of_losses(command *c) {
    c->task = (queued_task){.run = tell_now, .user = c};
    if (task_post(&loss_callbacks, &c->task)) hold_command(&c->job, -1);
}
