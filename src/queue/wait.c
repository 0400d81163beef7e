/* Waiting for commands. A thread that waits polls the context's streams while they have work, and else sleeps. */
#include <math.h>

#include "base/callback.h"
#include "base/os.h"
#include "queue/command.h"

unsigned sleeping_waiters;

bool is_ready_to_issue(const command *c) {
    return c->state == COMMAND_WAITING &&
           !(c->may_stream && !c->needs_complete && !c->refusal.status ? c->unissued : c->incomplete);
}

static bool is_complete(const command *c) { return c->state == COMMAND_COMPLETE; }
static bool has_ended(const command *c) { return c->has_ended; }

static void sleep_for(double seconds) {
    sleeping_waiters++;
    if (seconds)
        await_change_for(&queue_monitor, seconds);
    else
        await_change(&queue_monitor);
    sleeping_waiters--;
}

static void poll_unlocked(yoke_context *c) {
    unlock(&queue_monitor);
    streams_poll(c, true);
    lock(&queue_monitor);
}

static void await(command *c, bool (*is_over)(const command *), double most_seconds) {
    assert(holds_lock(&queue_monitor));
    if (is_over(c)) return;
    yoke_context *context = c->job.context;
    double start = os_now();
    c->waiters++;
    for (bool has_spun = false; !is_over(c) && (most_seconds == INFINITY || os_now() - start < most_seconds);) {
        if (context->queue->enqueued && c->state < COMMAND_RUNNING) {
            poll_unlocked(context);
            double waited = os_now() - start;
            if (!is_over(c) && (waited > CALLERS_SPIN_SECONDS || os_cores() == 1)) sleep_for(pause_after(waited));
        } else if (!has_spun && c->state >= COMMAND_ISSUING) {
            unlock(&queue_monitor);
            spin_for_flag(&c->has_ended);
            lock(&queue_monitor);
            has_spun = true;
        } else {
            sleep_for(most_seconds == INFINITY ? 0 : CLAMP(start + most_seconds - os_now(), 1e-6, 1e3));
        }
    }
    c->waiters--;
}

void await_turn(command *c) { await(c, is_ready_to_issue, INFINITY); }
void await_complete(command *c) { await(c, is_complete, INFINITY); }

/* It also lets another thread finish issuing what has piled up, or that one would stay between this and the device. */
yoke_status await_room(yoke_context *c) {
    command_queue *q = c->queue;
    unlock(&queue_monitor);
    yoke_status status = before_blocking(false);
    lock(&queue_monitor);
    q->throttled++;
    for (double start = os_now(); !status;) {
        if (q->enqueued) poll_unlocked(c);
        if (q->in_flight <= MOST_IN_FLIGHT / 2 && !q->deferred) break;
        sleep_for(q->enqueued ? pause_after(os_now() - start) : 0);
    }
    q->throttled--;
    return status;
}

/* A command cannot end while its callback runs, nor while that waits for another that cannot. */
static bool would_wait_for_itself(const command *c) {
    for (; c; c = c->callback_awaits)
        for (const callback_scope *s = current_callback(); s; s = s->outer)
            if (s->command == c) return true;
    return false;
}

/* False if it never could end. */
static bool await_end(command *c, double most_seconds) {
    command *caller = current_callback() ? current_callback()->command : NULL;
    if (would_wait_for_itself(c)) return false;
    if (caller) caller->callback_awaits = c;
    await(c, has_ended, most_seconds);
    if (caller) caller->callback_awaits = NULL;
    return true;
}

yoke_status command_wait(command *c) {
    if (c->has_ended) return YOKE_OK;
    TRY(before_blocking(false));
    lock(&queue_monitor);
    bool has = await_end(c, INFINITY);
    unlock(&queue_monitor);
    return has ? YOKE_OK
               : fail(YOKE_ERROR_ARGUMENT,
                      "a callback cannot wait for a launch that waits for that callback to return. "
                      "Use yoke_event_on_end.");
}

bool command_has_ended(command *c) {
    if (c->has_ended) return true;
    lock(&queue_monitor);
    if (c->job.context->queue->enqueued && c->state < COMMAND_RUNNING) poll_unlocked(c->job.context);
    unlock(&queue_monitor);
    return c->has_ended;
}

bool command_ends_within(command *c, double seconds) {
    if (c->has_ended || before_blocking(false)) return true;
    lock(&queue_monitor);
    bool can_end = await_end(c, seconds);
    unlock(&queue_monitor);
    return !can_end || command_has_ended(c);
}

/* The latest live one before that number, with a reference. NULL stands for every context. */
static command *latest_before(const yoke_context *context, uint64_t number) {
    command *c = ITEM(live_commands.last, command, live);
    while (c && (c->number >= number || (context && c->job.context != context)))
        c = ITEM(c->live.previous, command, live);
    if (c) c->job.references++;
    return c;
}

/* The latest go first, so that cancelling starts no other. */
static void visit_commands(yoke_context *context, bool cancels) {
    lock(&queue_monitor);
    for (command *c = latest_before(context, UINT64_MAX), *next; c; c = next) {
        if (!cancels) await_complete(c), await_end(c, INFINITY);
        next = latest_before(context, c->number);
        unlock(&queue_monitor);
        if (cancels) command_cancel(c);
        command_release(c);
        lock(&queue_monitor);
    }
    unlock(&queue_monitor);
}

void queue_drain(yoke_context *c, bool cancels) {
    if (cancels) visit_commands(c, true);
    /* With no thread to take over from a callback, waiting could be for ever. */
    if (!before_blocking(true)) visit_commands(c, false);
}

yoke_status queue_finish(yoke_context *context) {
    TRY(before_blocking(false));
    visit_commands(context, false);
    lock(&queue_monitor);
    context->queue->awaited |= 1;
    for (command *c; (c = first_unheard(context)); mark_heard(c)) note_unclaimed(c);
    yoke_status status = failure_raise(&context->queue->unclaimed);
    failure_clear(&context->queue->unclaimed);
    unlock(&queue_monitor);
    return status;
}

void queue_close(yoke_context *c) {
    lock(&queue_monitor);
    for (command *failed; (failed = first_unheard(c));) mark_heard(failed);
    failure_clear(&c->queue->unclaimed);
    unlock(&queue_monitor);
    task_queue_release(c->queue->transfers);
}
