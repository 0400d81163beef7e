/* A fence is the event of the command before it, and times come from the events' profiles. */
#include "backend/opencl/api.h"

#include "base/os.h"

struct fence {
    cl_event first, last; /* no first: the commands that it times were done on the host */
    size_t events, made;  /* that the queue had had by then */
    period called;        /* the start is 0 unless it is timed */
    double polled_since;
};

static size_t events_so_far(const queue *q) { return q->events_forgotten + q->events.count; }

yoke_status opencl_begin_timing(queue *q, fence **out) {
    if (!(*out = NEW(fence, 1))) return YOKE_ERROR_MEMORY;
    **out = (fence){.events = events_so_far(q), .called.start = os_now()};
    q->is_timing = true;
    return YOKE_OK;
}

static cl_event retained(cl_event event) {
    if (event) CL(RetainEvent, event);
    return event;
}

yoke_status opencl_place_fence(queue *q, fence **own) {
    if (!*own && !(*own = NEW(fence, 1))) return YOKE_ERROR_MEMORY;
    fence *f = *own;
    q->is_timing = false;
    cl_event last = q->events.count ? q->events.items[q->events.count - 1] : NULL;
    if (q->lacks_events || (q->events.count && !last)) TRY(opencl_finish(q)); /* there is no event to ask later */
    if (q->events.count) f->last = retained(last);
    if (f->called.start && f->last && f->events < events_so_far(q))
        f->first = retained(q->events.items[MAX(f->events, q->events_forgotten) - q->events_forgotten]);
    f->events = events_so_far(q);
    f->made = q->made_forgotten + q->made.count;
    f->called.end = os_now();
    return YOKE_OK;
}

yoke_status opencl_poll_fence(queue *q, fence *f, bool *is_passed) {
    cl_int state = CL_COMPLETE, code = CL_SUCCESS;
    if (f->last) code = CL(GetEventInfo, f->last, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (code) return checked_on(q, code, true, "waiting for the device");
    if (state > CL_COMPLETE && !f->polled_since) f->polled_since = os_now();
    if (state > CL_COMPLETE && should_block(q->driver, os_now() - f->polled_since)) state = block_until(q, f->last);
    *is_passed = state <= CL_COMPLETE;
    if (!*is_passed) return YOKE_OK;
    return forget_commands(q, f->events - MIN(f->events, q->events_forgotten),
                           f->made - MIN(f->made, q->made_forgotten), state);
}

static bool profile(queue *q, cl_event event, cl_profiling_info moment, double *out) {
    cl_ulong time = 0;
    if (CL(GetEventProfilingInfo, event, moment, sizeof time, &time, NULL)) return false;
    if (!q->clock_zero) q->clock_zero = time;
    *out = 1e-9 * (double)(int64_t)(time - q->clock_zero);
    return true;
}

/* The first command was queued during its call, and the last ended before now. That bounds the distance between the
 * clocks, and the earlier estimate stands as far as it can, so that one command's times agree with the next one's. */
bool opencl_read_times(queue *q, fence *f, period *ran) {
    double queued;
    *ran = f->called;
    if (!f->first) return true;
    if (!profile(q, f->first, CL_PROFILING_COMMAND_QUEUED, &queued) ||
        !profile(q, f->first, CL_PROFILING_COMMAND_START, &ran->start) ||
        !profile(q, f->last, CL_PROFILING_COMMAND_END, &ran->end))
        return false;
    double least = f->called.start - MIN(queued, ran->start), most = os_now() - ran->end;
    q->clock_shift = MIN(q->clock_shift ? MAX(q->clock_shift, least) : least, most);
    *ran = (period){ran->start + q->clock_shift, ran->end + q->clock_shift};
    return true;
}

void opencl_release_fence(queue *q, fence *f) {
    (void)q;
    if (f->first) CL(ReleaseEvent, f->first);
    if (f->last) CL(ReleaseEvent, f->last);
    mem_free(f);
}
