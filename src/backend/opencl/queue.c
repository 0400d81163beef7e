/* Queues and copies. */
#include "backend/opencl/api.h"

#include "base/os.h"
#include "base/timeline.h"

yoke_status opencl_open_queue(driver *base, queue **out) {
    opencl_driver *d = (opencl_driver *)base;
    queue *q = NEW(queue, 1);
    if (!q) return YOKE_ERROR_MEMORY;
    cl_int code;
    q->driver = d;
    q->handle = cl.CreateCommandQueue(d->context, d->id, timeline_is_on() ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    if (!code && base->works_in_place) {
        q->anchor_address = mem_aligned(1);
        if (q->anchor_address)
            q->anchor = cl.CreateBuffer(d->context, CL_MEM_USE_HOST_PTR, WIDEST_ALIGNMENT, q->anchor_address, &code);
        else
            code = CL_OUT_OF_HOST_MEMORY;
    }
    if (code)
        opencl_close_queue(q);
    else
        *out = q;
    return checked(code, "making a queue");
}

void release_made(made m) {
    if (m.memory) cl.ReleaseMemObject(m.memory);
    if (m.sampler) cl.ReleaseSampler(m.sampler);
}

/* Returns the first failure among the commands. */
static cl_int forget_commands(queue *q) {
    cl_int failed = CL_SUCCESS;
    for (size_t i = 0; i < q->events.count; i++) {
        cl_event event = q->events.items[i];
        cl_int state = CL_COMPLETE;
        if (!event) continue;
        if (!failed) failed = cl.GetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (!failed) failed = MIN(state, CL_COMPLETE);
        cl.ReleaseEvent(event);
    }
    q->events.count = q->untimed_events = 0;
    while (q->made.count) release_made(q->made.items[--q->made.count]);
    return failed;
}

void opencl_close_queue(queue *q) {
    forget_commands(q);
    opencl_stop_timing(q);
    if (q->has_kernels) q->driver->queues_with_kernels--;
    mem_free(q->made.items);
    mem_free(q->events.items);
    if (q->anchor) cl.ReleaseMemObject(q->anchor);
    if (q->handle) cl.ReleaseCommandQueue(q->handle);
    mem_free(q->anchor_address);
    mem_free(q);
}

/* Where the command about to be enqueued leaves its event; NULL if there is no room. */
cl_event *next_event(queue *q) {
    q->is_busy = true;
    if (LIST_PUSH(q->events, NULL)) return &q->events.items[q->events.count - 1];
    q->lacks_events = true;
    return NULL;
}

yoke_status opencl_flush(queue *q) {
    return q->is_busy ? checked_on(q, cl.Flush(q->handle), true, "submitting work") : YOKE_OK;
}

/* GPU drivers spin in clFinish. */
static cl_int poll_for(queue *q, cl_event last) {
    cl_int code = cl.Flush(q->handle), state = CL_QUEUED;
    for (double start = os_now(); !code;) {
        code = cl.GetEventInfo(last, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (state <= CL_COMPLETE) {
            q->waited = os_now() - start;
            return code ? code : state;
        }
        os_pause_polling(start, q->waited);
    }
    return code;
}

yoke_status opencl_finish(queue *q) {
    if (!q->is_busy) return YOKE_OK;
    cl_event last = q->driver->is_cpu || q->lacks_events ? NULL : q->events.items[q->events.count - 1];
    cl_int polled = last ? poll_for(q, last) : CL_SUCCESS,
           finished = last && !polled ? CL_SUCCESS : cl.Finish(q->handle);
    cl_int failed = forget_commands(q);
    yoke_status status = checked_on(q, failed ? failed : polled ? polled : finished, true, "waiting for the device");
    if (q->may_compile) os_signals_restore();
    if (q->has_kernels) q->driver->queues_with_kernels--;
    q->is_busy = q->may_compile = q->has_kernels = q->lacks_events = false;
    return status;
}

static yoke_status copy(queue *q, const transfer *t, bool up) {
    if (t->buffer->host) {
        TRY(opencl_finish(q));
        return transfer_in_host(t->buffer->host, t, up);
    }
    cl_mem memory = t->buffer->memory;
    size_t offset = (size_t)t->offset, length = (size_t)t->length, pitch = (size_t)t->pitch,
           host_pitch = (size_t)t->host_pitch;
    cl_int code;
    if (t->rows == 1) {
        code = up ? cl.EnqueueWriteBuffer(q->handle, memory, CL_FALSE, offset, length, t->host, 0, NULL, next_event(q))
                  : cl.EnqueueReadBuffer(q->handle, memory, CL_FALSE, offset, length, t->host, 0, NULL, next_event(q));
    } else {
        size_t origin[] = {offset, 0, 0}, zero[] = {0, 0, 0}, region[] = {length, (size_t)t->rows, 1};
        code = up ? cl.EnqueueWriteBufferRect(q->handle, memory, CL_FALSE, origin, zero, region, pitch, 0, host_pitch,
                                              0, t->host, 0, NULL, next_event(q))
                  : cl.EnqueueReadBufferRect(q->handle, memory, CL_FALSE, origin, zero, region, pitch, 0, host_pitch, 0,
                                             t->host, 0, NULL, next_event(q));
    }
    return checked_on(q, code, false, up ? "uploading" : "downloading");
}

/* OpenCL refuses an empty copy. Some drivers check a rectangle's last row as if it were a whole pitch long, so that row
 * goes by itself. */
static yoke_status copy_rows(queue *q, const transfer *t, bool up) {
    if (!t->rows || !t->length) return YOKE_OK;
    if (t->rows == 1 || t->buffer->host) return copy(q, t, up);
    transfer most = *t, last = *t;
    most.rows--;
    last.rows = 1;
    last.offset += most.rows * t->pitch;
    last.host += most.rows * t->host_pitch;
    TRY(copy(q, &most, up));
    return copy(q, &last, up);
}

yoke_status opencl_upload(queue *q, const transfer *t) { return copy_rows(q, t, true); }
yoke_status opencl_download(queue *q, const transfer *t) { return copy_rows(q, t, false); }

yoke_status opencl_fill(queue *q, buffer *b, int64_t offset, int64_t bytes, const void *pattern, size_t pattern_bytes) {
    if (!bytes) return YOKE_OK;
    if (!b->host)
        return checked_on(q,
                          cl.EnqueueFillBuffer(q->handle, b->memory, pattern, pattern_bytes, (size_t)offset,
                                               (size_t)bytes, 0, NULL, next_event(q)),
                          false, "filling a buffer");
    TRY(opencl_finish(q));
    fill_with(b->host + offset, (size_t)bytes, pattern, pattern_bytes);
    return YOKE_OK;
}

yoke_status opencl_copy(queue *q, const buffer_copy *c) {
    if (c->from->host)
        return opencl_upload(q, &(transfer){c->to, c->to_offset, c->pitch, c->from->host + c->from_offset, c->pitch,
                                            c->length, c->rows});
    cl_int code = CL_SUCCESS;
    for (int64_t row = 0; row < c->rows && c->length && !code; row++)
        code =
            cl.EnqueueCopyBuffer(q->handle, c->from->memory, c->to->memory, (size_t)(c->from_offset + row * c->pitch),
                                 (size_t)(c->to_offset + row * c->pitch), (size_t)c->length, 0, NULL, next_event(q));
    return checked_on(q, code, false, "copying a buffer");
}
