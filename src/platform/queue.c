/* Queues, and the commands that only order others. */
#include "platform/command.h"

/* Timing costs time, so it is on only while a queue asks for it. */
static void count_profiling(cl_command_queue q, int change) {
    static int queues;
    if (!(q->properties & CL_QUEUE_PROFILING_ENABLE) || start_summary()) return;
    lock_all();
    yoke_time_commands(open_machine()->context, queues += change);
    unlock_all();
}

static void destroy(void *self) {
    count_profiling(self, -1);
    drop(((cl_command_queue)self)->context);
}

static cl_int check_properties(cl_command_queue_properties properties) {
    bool is_unordered = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    if (properties >= 2ULL * CL_QUEUE_ON_DEVICE_DEFAULT) return CL_INVALID_VALUE;
    if (properties & CL_QUEUE_ON_DEVICE) return is_unordered ? CL_INVALID_QUEUE_PROPERTIES : CL_INVALID_VALUE;
    return properties & CL_QUEUE_ON_DEVICE_DEFAULT ? CL_INVALID_VALUE : CL_SUCCESS;
}

cl_command_queue clCreateCommandQueue(cl_context c, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int *errcode) {
    cl_int code = is_a(c, CONTEXT) ? check_devices(1, &device) : CL_INVALID_CONTEXT;
    if (!code) code = check_properties(properties);
    cl_command_queue q = code ? NULL : object_create(QUEUE, sizeof *q, destroy);
    if (!q) return made(NULL, code, errcode);
    q->context = hold(c);
    q->properties = properties;
    count_profiling(q, 1);
    return made(q, CL_SUCCESS, errcode);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context c, cl_device_id device, const cl_queue_properties *given,
                                                    cl_int *errcode) {
    cl_command_queue_properties properties = 0;
    size_t count = 0;
    for (; given && given[count]; count += 2)
        if (given[count] == CL_QUEUE_PROPERTIES) properties = given[count + 1];
    cl_command_queue q = clCreateCommandQueue(c, device, properties, errcode);
    if (!q || !given) return q;
    if (count > 2 || (count && *given != CL_QUEUE_PROPERTIES)) return made(q, CL_INVALID_VALUE, errcode);
    memcpy(q->given, given, (q->given_count = count + 1) * sizeof *given);
    return q;
}

cl_int clRetainCommandQueue(cl_command_queue q) { return retain(q, QUEUE, CL_INVALID_COMMAND_QUEUE); }

/* Nobody will ask about its commands again, and they hold buffers. */
cl_int clReleaseCommandQueue(cl_command_queue q) {
    if (!is_a(q, QUEUE)) return CL_INVALID_COMMAND_QUEUE;
    lock_all();
    if (q->base.users == 1 && q->pending_count) watch_commands();
    unlock_all();
    return release(q, QUEUE, CL_INVALID_COMMAND_QUEUE);
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info what, size_t room, void *value,
                             size_t *size) {
    query q = query_of(room, value, size);
    if (!is_a(queue, QUEUE)) return CL_INVALID_COMMAND_QUEUE;
    switch (what) {
    case CL_QUEUE_CONTEXT: return ANSWER(q, cl_context, queue->context);
    case CL_QUEUE_DEVICE: return ANSWER(q, cl_device_id, &the_device);
    case CL_QUEUE_REFERENCE_COUNT: return ANSWER(q, cl_uint, queue->base.users);
    case CL_QUEUE_PROPERTIES: return ANSWER(q, cl_command_queue_properties, queue->properties);
    case CL_QUEUE_PROPERTIES_ARRAY: return answer_bytes(q, queue->given, queue->given_count * sizeof *queue->given);
    case CL_QUEUE_DEVICE_DEFAULT: return ANSWER(q, cl_command_queue, NULL);
    case CL_QUEUE_SIZE: return CL_INVALID_COMMAND_QUEUE;
    default: return CL_INVALID_VALUE;
    }
}

cl_int check_enqueuing(const enqueuing *how) {
    if (!is_a(how->queue, QUEUE)) return CL_INVALID_COMMAND_QUEUE;
    if (!how->wait_count != !how->wait_list) return CL_INVALID_EVENT_WAIT_LIST;
    for (cl_uint i = 0; i < how->wait_count; i++) {
        if (!is_a(how->wait_list[i], EVENT)) return CL_INVALID_EVENT_WAIT_LIST;
        if (how->wait_list[i]->context != how->queue->context) return CL_INVALID_CONTEXT;
    }
    return CL_SUCCESS;
}

cl_int take_failure(cl_command_queue q) {
    lock_all();
    cl_int code = q->failure;
    q->failure = CL_SUCCESS;
    unlock_all();
    return code;
}

/* Whatever can start has started already. */
cl_int clFlush(cl_command_queue q) { return is_a(q, QUEUE) ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE; }

cl_int clFinish(cl_command_queue q) {
    if (!is_a(q, QUEUE)) return CL_INVALID_COMMAND_QUEUE;
    lock_all();
    cl_event e = ITEM(q->pending.last, struct _cl_event, in_queue);
    for (uint64_t last = e ? e->number : 0; e && e->number <= last;
         e = ITEM(q->pending.first, struct _cl_event, in_queue)) {
        hold(e);
        unlock_all();
        settle(e, true);
        drop(e);
        lock_all();
    }
    unlock_all();
    return take_failure(q);
}

static cl_int enqueue_nothing(enqueuing how, cl_command_type type) {
    CHECK(check_enqueuing(&how));
    return submit(new_command(&how, type, NULL, 0, 0), &how);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue q, cl_uint count, const cl_event *list, cl_event *event) {
    return enqueue_nothing((enqueuing){q, count, list, event, false}, CL_COMMAND_MARKER);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue q, cl_uint count, const cl_event *list, cl_event *event) {
    return enqueue_nothing((enqueuing){q, count, list, event, false}, CL_COMMAND_BARRIER);
}

cl_int clEnqueueMarker(cl_command_queue q, cl_event *event) {
    return is_a(q, QUEUE) && !event ? CL_INVALID_VALUE : clEnqueueMarkerWithWaitList(q, 0, NULL, event);
}

cl_int clEnqueueBarrier(cl_command_queue q) { return clEnqueueBarrierWithWaitList(q, 0, NULL, NULL); }

cl_int clEnqueueWaitForEvents(cl_command_queue q, cl_uint count, const cl_event *list) {
    if (is_a(q, QUEUE) && (!count || !list)) return CL_INVALID_VALUE;
    cl_int code = clEnqueueBarrierWithWaitList(q, count, list, NULL);
    return code == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : code;
}
