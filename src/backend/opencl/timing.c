/* When commands ran, from the profiles of their events. */
#include "backend/opencl/api.h"

#include <math.h>

#include "base/os.h"

static void forget_from(queue *q, size_t index) {
    while (q->timed.count > index) {
        const timed_command *c = &q->timed.items[--q->timed.count];
        if (c->first) cl.ReleaseEvent(c->first);
        if (c->last) cl.ReleaseEvent(c->last);
    }
}

yoke_status opencl_begin_timing(queue *q, size_t index) {
    forget_from(q, index);
    q->untimed_events = q->events.count;
    return LIST_PUSH(q->timed, (timed_command){0}) ? YOKE_OK : YOKE_ERROR_MEMORY;
}

/* A command with no event was done on the host. */
yoke_status opencl_end_timing(queue *q, size_t index) {
    if (q->events.count == q->untimed_events) return YOKE_OK;
    timed_command *c = &q->timed.items[index];
    cl.RetainEvent(c->first = q->events.items[q->untimed_events]);
    cl.RetainEvent(c->last = q->events.items[q->events.count - 1]);
    return YOKE_OK;
}

/* In seconds from *zero, which the first call sets: the device's clock may be too large for a double. */
static bool profile(cl_event event, cl_profiling_info moment, cl_ulong *zero, double *out) {
    cl_ulong time = 0;
    if (cl.GetEventProfilingInfo(event, moment, sizeof time, &time, NULL)) return false;
    if (!*zero) *zero = time;
    *out = 1e-9 * (double)(int64_t)(time - *zero);
    return true;
}

/* Each command was queued after its call began, and ended before now. That bounds the distance between the clocks. */
static bool read_times(const queue *q, period *times, size_t count) {
    cl_ulong zero = 0;
    double least = -INFINITY, most = INFINITY, now = os_now(), queued;
    for (size_t i = 0; i < count; i++) {
        const timed_command *c = &q->timed.items[i];
        double called = times[i].start;
        if (!c->first) continue;
        if (!profile(c->first, CL_PROFILING_COMMAND_QUEUED, &zero, &queued) ||
            !profile(c->first, CL_PROFILING_COMMAND_START, &zero, &times[i].start) ||
            !profile(c->last, CL_PROFILING_COMMAND_END, &zero, &times[i].end))
            return false;
        least = MAX(least, called - MIN(queued, times[i].start));
        most = MIN(most, now - times[i].end);
    }
    double shift = MIN(least, most);
    for (size_t i = 0; i < count; i++)
        if (q->timed.items[i].first) times[i] = (period){times[i].start + shift, times[i].end + shift};
    return true;
}

bool opencl_read_times(queue *q, period *times, size_t count) {
    bool are_known = read_times(q, times, count);
    forget_from(q, 0);
    return are_known;
}

void opencl_stop_timing(queue *q) {
    forget_from(q, 0);
    mem_free(q->timed.items);
}
