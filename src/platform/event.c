/* Events, as programs see them. */
#include "platform/command.h"

static void destroy(void *self) {
    cl_event e = self;
    for (event_callback *c; (c = e->callbacks); free(c)) e->callbacks = c->next;
    while (e->held_count) drop(e->held[--e->held_count]);
    if (e->dependencies != e->few) free(e->dependencies);
    drop(e->queue);
    drop(e->context);
}

static cl_event new_event(cl_context c, cl_command_type type, size_t request_bytes, size_t objects) {
    cl_event e = object_create(EVENT, sizeof *e + objects * sizeof(void *) + request_bytes, destroy);
    if (!e) return NULL;
    e->context = hold(c);
    e->type = type;
    e->held = (void **)(e + 1);
    e->request = e->held + objects;
    e->unfinished = 1;
    return e;
}

cl_event new_command(const enqueuing *how, cl_command_type type, start_fn start, size_t request_bytes, size_t objects) {
    cl_event e = new_event(how->queue->context, type, request_bytes, objects);
    if (!e) return NULL;
    e->queue = hold(how->queue);
    e->start = start;
    e->status = CL_QUEUED;
    e->is_serial = how->queue->properties & CL_QUEUE_PROFILING_ENABLE || start_summary();
    return e;
}

cl_event clCreateUserEvent(cl_context c, cl_int *errcode) {
    if (!is_a(c, CONTEXT)) return made(NULL, CL_INVALID_CONTEXT, errcode);
    cl_event e = new_event(c, CL_COMMAND_USER, 0, 0);
    if (e) ((cl_event)hold(e))->status = CL_SUBMITTED;
    return made(e, CL_SUCCESS, errcode);
}

cl_int clSetUserEventStatus(cl_event e, cl_int status) {
    if (!is_a(e, EVENT) || e->queue) return CL_INVALID_EVENT;
    return status > CL_COMPLETE ? CL_INVALID_VALUE : end_user_event(e, status);
}

cl_int clRetainEvent(cl_event e) { return retain(e, EVENT, CL_INVALID_EVENT); }
cl_int clReleaseEvent(cl_event e) { return release(e, EVENT, CL_INVALID_EVENT); }

/* The earliest status goes first. */
void call_back(cl_event e) {
    for (;;) {
        lock_all();
        cl_int status = e->status;
        event_callback *c = e->callbacks && e->callbacks->status >= status ? e->callbacks : NULL;
        if (c) e->callbacks = c->next;
        unlock_all();
        if (!c) return;
        c->function(e, status < 0 ? status : c->status, c->user);
        free(c);
    }
}

cl_int clSetEventCallback(cl_event e, cl_int status, void(CL_CALLBACK *function)(cl_event, cl_int, void *),
                          void *user) {
    if (!is_a(e, EVENT)) return CL_INVALID_EVENT;
    if (!function || status < CL_COMPLETE || status > CL_SUBMITTED) return CL_INVALID_VALUE;
    event_callback *c = malloc(sizeof *c), **link = &e->callbacks;
    if (!c) return CL_OUT_OF_HOST_MEMORY;
    hold(e); /* the callback may release it */
    lock_all();
    while (*link && (*link)->status >= status) link = &(*link)->next;
    *c = (event_callback){*link, status, function, user};
    *link = c;
    if (e->queue && e->status > status) watch_commands();
    unlock_all();
    call_back(e);
    drop(e);
    return CL_SUCCESS;
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    if (!count || !events) return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++) {
        if (!is_a(events[i], EVENT)) return CL_INVALID_EVENT;
        if (events[i]->context != events[0]->context) return CL_INVALID_CONTEXT;
    }
    cl_int code = CL_SUCCESS;
    for (cl_uint i = count; i-- > 0;) {
        cl_event e = hold(events[i]);
        cl_int status = settle(e, true), earlier = e->queue ? take_failure(e->queue) : CL_SUCCESS;
        if (status || earlier) code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        drop(e);
    }
    return code;
}

cl_int clGetEventInfo(cl_event e, cl_event_info what, size_t room, void *value, size_t *size) {
    query q = query_of(room, value, size);
    if (!is_a(e, EVENT)) return CL_INVALID_EVENT;
    switch (what) {
    case CL_EVENT_COMMAND_QUEUE: return ANSWER(q, cl_command_queue, e->queue);
    case CL_EVENT_CONTEXT: return ANSWER(q, cl_context, e->context);
    case CL_EVENT_COMMAND_TYPE: return ANSWER(q, cl_command_type, e->type);
    case CL_EVENT_REFERENCE_COUNT: return ANSWER(q, cl_uint, e->base.users);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return ANSWER(q, cl_int, settle(e, false));
    default: return CL_INVALID_VALUE;
    }
}

static cl_int answer_time(query q, double seconds) { return ANSWER(q, cl_ulong, (cl_ulong)(seconds * 1e9)); }

cl_int clGetEventProfilingInfo(cl_event e, cl_profiling_info what, size_t room, void *value, size_t *size) {
    query q = query_of(room, value, size);
    if (!is_a(e, EVENT)) return CL_INVALID_EVENT;
    if (!e->queue || !(e->queue->properties & CL_QUEUE_PROFILING_ENABLE) || settle(e, false))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    switch (what) {
    case CL_PROFILING_COMMAND_QUEUED: return answer_time(q, e->queued);
    case CL_PROFILING_COMMAND_SUBMIT: return answer_time(q, e->submitted);
    case CL_PROFILING_COMMAND_START: return answer_time(q, e->started);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return answer_time(q, e->ended);
    default: return CL_INVALID_VALUE;
    }
}
