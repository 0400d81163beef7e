/* Starting commands in their turn, and completing them. */
#include "platform/command.h"

/* Yoke has half as many in flight at most, so the oldest has ended, and asking about it costs nothing. */
enum { MOST_PENDING = 512 };

static linked_list unwatched;

/* What is left to do once the lock is let go. */
typedef struct agenda {
    linked_list starting, completed;
} agenda;

static cl_event take_due(linked_list *list) {
    cl_event e = ITEM(list->first, struct _cl_event, due);
    if (e) list_remove(list, &e->due);
    return e;
}

static cl_event oldest_in(cl_command_queue q) { return ITEM(q->pending.first, struct _cl_event, in_queue); }

static void open_gate(dependency *d, agenda *a) {
    d->is_gate = false;
    if (--d->later->gates) return;
    if (d->later->failure) d->later->start = NULL;
    list_append(&a->starting, &d->later->due);
}

/* The clocks of the host and of devices may disagree a little, but never about order. */
static void mark_complete(cl_event e) {
    e->status = e->failure ? e->failure : CL_COMPLETE;
    e->started = MAX(e->started, MAX(e->submitted, e->not_before));
    e->ended = MAX(e->ended, e->started);
    if (list_holds(&unwatched, &e->unwatched)) list_remove(&unwatched, &e->unwatched);
    if (!e->queue) return;
    list_remove(&e->queue->pending, &e->in_queue);
    e->queue->pending_count--;
    if (e->queue->barrier == e) e->queue->barrier = NULL;
}

static void end_work(cl_event e, agenda *a) {
    linked_list due = {0};
    if (!--e->unfinished) list_append(&due, &e->due);
    while ((e = take_due(&due))) {
        mark_complete(e);
        for (list_link *link = e->followers.first; link; link = link->next) {
            dependency *d = ITEM(link, dependency, link);
            cl_event later = d->later;
            d->earlier = NULL;
            later->not_before = MAX(later->not_before, e->ended);
            if (d->is_listed && e->failure && !later->failure)
                later->failure = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
            if (d->is_gate) open_gate(d, a);
            if (!--later->unfinished) list_append(&due, &later->due);
        }
        e->followers = (linked_list){0};
        list_append(&a->completed, &e->due);
    }
    announce_change();
}

static void note_failure(cl_event e, cl_int code, bool is_told) {
    if (!code) return;
    e->failure = code;
    if (!is_told && !e->queue->failure) e->queue->failure = code;
}

static void on_end(void *user, yoke_status status);

static void watch_work(cl_event e) {
    if (e->is_running && yoke_event_on_end(e->work, on_end, hold(e))) e->base.references--; /* it has its own */
}

void watch_commands(void) {
    for (cl_event e; (e = ITEM(unwatched.first, struct _cl_event, unwatched));) {
        list_remove(&unwatched, &e->unwatched);
        e->is_watched = true;
        watch_work(e);
    }
}

/* The caller has a reference. It `is_told` if it is in the call that enqueues the command. */
static cl_int start(cl_event e, bool is_told, agenda *a) {
    yoke_event *work = e->start ? e->start(e) : NULL;
    cl_int code = e->start && !work ? report_failure(e->context) : CL_SUCCESS;
    lock_all();
    note_failure(e, code, is_told);
    e->work = work;
    e->is_running = work;
    e->status = CL_SUBMITTED;
    if (e->is_watched) watch_work(e);
    for (list_link *link = e->followers.first; link; link = link->next) {
        dependency *d = ITEM(link, dependency, link);
        if (d->is_gate && !d->needs_end && !(d->is_listed && e->failure)) open_gate(d, a);
    }
    bool has_callbacks = e->callbacks;
    if (work)
        announce_change();
    else
        end_work(e, a);
    unlock_all();
    if (has_callbacks) call_back(e);
    return code;
}

/* Starting comes first, so that no device idles during a callback. */
static void carry_out(agenda *a) {
    for (cl_event e; (e = take_due(&a->starting)); drop(e)) {
        e->submitted = yoke_now();
        start(hold(e), false, a);
    }
    for (cl_event e; (e = take_due(&a->completed)); drop(e)) {
        call_back(e);
        while (e->held_count) drop(e->held[--e->held_count]);
    }
}

/* The caller holds the lock, before and after. Returns whether the work is over. */
static bool collect(cl_event e, bool blocks) {
    agenda a = {0};
    yoke_event *work = e->work;
    yoke_times times = {.size = sizeof times};
    hold(e);
    e->collectors++;
    unlock_all();
    bool is_over = blocks || yoke_event_done(work);
    cl_int code = is_over && yoke_event_wait(work) ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
    if (is_over && !atomic_exchange(&e->is_reported, true)) {
        if (code)
            report_failure(e->context);
        else
            add_to_summary(e->name, e->type == CL_COMMAND_NDRANGE_KERNEL || e->type == CL_COMMAND_TASK);
    }
    if (is_over) yoke_event_times(work, &times);
    lock_all();
    if (is_over && e->is_running) {
        e->is_running = false;
        e->started = times.started;
        e->ended = times.ended;
        note_failure(e, code, false);
        end_work(e, &a);
    }
    bool is_last = !--e->collectors && !e->is_running;
    unlock_all();
    if (is_last) yoke_event_release(work);
    carry_out(&a);
    drop(e);
    lock_all();
    return is_over;
}

static void on_end(void *user, yoke_status status) {
    (void)status;
    cl_event e = user;
    lock_all();
    if (e->is_running) collect(e, true);
    unlock_all();
    drop(e);
}

/* Its own work comes first: by the end of that, most of the rest is over too. NULL if it waits for another thread. */
static cl_event work_before(cl_event e) {
    while (e && !e->is_running) {
        cl_event next = e->queue && is_in_order(e->queue) && oldest_in(e->queue) != e ? oldest_in(e->queue) : NULL;
        for (size_t i = 0; !next && i < e->dependency_count; i++) next = e->dependencies[i].earlier;
        e = next;
    }
    return e;
}

cl_int settle(cl_event e, bool blocks) {
    lock_all();
    while (e->status > CL_COMPLETE) {
        cl_event running = work_before(e);
        if (running ? !collect(running, blocks) : !blocks) break;
        if (!running) await_change();
    }
    cl_int status = e->status;
    unlock_all();
    return status;
}

/* Returns whether the earlier one must be watched. */
static bool depend(cl_event e, cl_event earlier, bool is_listed) {
    if (!earlier) return false;
    if (earlier->status <= CL_COMPLETE) {
        if (earlier->status) e->failure = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        return false;
    }
    dependency *d = &e->dependencies[e->dependency_count++];
    bool is_in_line = earlier->queue == e->queue && is_in_order(e->queue) && !earlier->follows_others;
    bool needs_end = !earlier->queue || (e->is_serial && !is_in_line);
    e->follows_others |= !needs_end && !is_in_line;
    *d = (dependency){{0}, earlier, e, needs_end || earlier->status == CL_QUEUED, needs_end, is_listed};
    list_append(&earlier->followers, &d->link);
    e->gates += d->is_gate;
    e->unfinished++;
    return needs_end && earlier->queue;
}

/* The caller holds the lock. False without memory. */
static bool enter(cl_event e, const enqueuing *how) {
    static uint64_t numbers;
    cl_command_queue q = e->queue;
    bool is_barrier = e->type == CL_COMMAND_BARRIER, watches = false;
    bool follows_all = !is_in_order(q) && !how->wait_count && (is_barrier || e->type == CL_COMMAND_MARKER);
    size_t count = follows_all ? q->pending_count : how->wait_count + 1ULL;
    if (!(e->dependencies = count <= COUNT_OF(e->few) ? e->few : calloc(count, sizeof(dependency)))) return false;
    for (list_link *link = follows_all ? q->pending.first : NULL; link; link = link->next)
        watches |= depend(e, ITEM(link, struct _cl_event, in_queue), false);
    if (!follows_all)
        watches |= depend(e, is_in_order(q) ? ITEM(q->pending.last, struct _cl_event, in_queue) : q->barrier, false);
    for (cl_uint i = 0; i < how->wait_count; i++) watches |= depend(e, how->wait_list[i], true);
    if (watches) watch_commands();
    if (e->failure) e->start = NULL;
    if (is_barrier) q->barrier = e;
    e->number = ++numbers;
    list_append(&q->pending, &((cl_event)hold(e))->in_queue);
    list_append(&unwatched, &e->unwatched);
    q->pending_count++;
    return true;
}

static cl_int await_command(cl_event e) {
    cl_int status = settle(e, true), earlier = take_failure(e->queue);
    return status ? status : earlier;
}

cl_int submit(cl_event e, const enqueuing *how) {
    if (!e) return CL_OUT_OF_HOST_MEMORY;
    agenda a = {0};
    e->queued = e->submitted = yoke_now();
    lock_all();
    cl_int code = enter(e, how) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    bool starts = !code && !e->gates;
    cl_event oldest = e->queue->pending_count > MOST_PENDING ? oldest_in(e->queue) : NULL;
    if (oldest) hold(oldest);
    unlock_all();
    if (starts) code = start(e, true, &a);
    carry_out(&a);
    if (oldest) settle(oldest, false), drop(oldest);
    if (!code && how->blocks) code = await_command(e);
    if (!code && how->event)
        *how->event = e;
    else
        drop(e);
    return code;
}

cl_int end_user_event(cl_event e, cl_int status) {
    agenda a = {0};
    lock_all();
    bool is_open = e->status > CL_COMPLETE;
    if (is_open) {
        e->failure = status;
        e->ended = yoke_now();
        end_work(e, &a);
    }
    unlock_all();
    carry_out(&a);
    return is_open ? CL_SUCCESS : CL_INVALID_OPERATION;
}
