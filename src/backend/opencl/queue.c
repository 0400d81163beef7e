/* Queues and copies. */
#include "backend/opencl/api.h"

#include "base/os.h"

yoke_status opencl_open_queue(driver *base, queue **out) {
    opencl_driver *d = (opencl_driver *)base;
    queue *q = NEW(queue, 1);
    if (!q) return YOKE_ERROR_MEMORY;
    cl_int code;
    q->driver = d;
    q->handle = CL(CreateCommandQueue, d->context, d->id, 0, &code);
    if (!code && base->works_in_place) {
        q->anchor_address = mem_aligned(1);
        if (q->anchor_address)
            q->anchor = CL(CreateBuffer, d->context, CL_MEM_USE_HOST_PTR, WIDEST_ALIGNMENT, q->anchor_address, &code);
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
    if (m.memory) CL(ReleaseMemObject, m.memory);
    if (m.sampler) CL(ReleaseSampler, m.sampler);
}

#define DROP_FIRST(list, n)                                                                                            \
    ((n) ? (void)memmove((list).items, (list).items + (n), ((list).count -= (n)) * sizeof *(list).items) : (void)0)

/* Returns the first failure among the commands. */
static cl_int release_commands(queue *q, size_t events, size_t objects) {
    cl_int failed = CL_SUCCESS;
    for (size_t i = 0; i < events; i++) {
        cl_event event = q->events.items[i];
        cl_int state = CL_COMPLETE;
        if (!event) continue;
        if (!failed) failed = CL(GetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (!failed) failed = MIN(state, CL_COMPLETE);
        CL(ReleaseEvent, event);
    }
    for (size_t i = 0; i < objects; i++) release_made(q->made.items[i]);
    DROP_FIRST(q->events, events);
    DROP_FIRST(q->made, objects);
    q->events_forgotten += events;
    q->made_forgotten += objects;
    return failed;
}

yoke_status forget_commands(queue *q, size_t events, size_t objects, cl_int waited) {
    cl_int failed = release_commands(q, events, objects);
    yoke_status status = checked_on(q, failed ? failed : waited, true, "waiting for the device");
    if (q->may_compile) os_signals_restore();
    if (q->events.count) return status;
    if (q->has_kernels) q->driver->queues_with_kernels--;
    q->is_busy = q->may_compile = q->has_kernels = false;
    return status;
}

void opencl_close_queue(queue *q) {
    release_commands(q, q->events.count, q->made.count);
    if (q->has_kernels) q->driver->queues_with_kernels--;
    mem_free(q->made.items);
    mem_free(q->events.items);
    if (q->anchor) CL(ReleaseMemObject, q->anchor);
    if (q->other) CL(ReleaseCommandQueue, q->other);
    if (q->handle) CL(ReleaseCommandQueue, q->handle);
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

yoke_status choose_handle(queue *q) {
    if (q->is_profiling == q->is_timing) return YOKE_OK;
    cl_int code = CL_SUCCESS;
    if (!q->other)
        q->other = CL(CreateCommandQueue, q->driver->context, q->driver->id, CL_QUEUE_PROFILING_ENABLE, &code);
    TRY(checked(code, "making a queue"));
    cl_event last = q->events.count && !q->lacks_events ? q->events.items[q->events.count - 1] : NULL;
    if (!last) TRY(opencl_finish(q));
    if (last) code = CL(Flush, q->handle);
    if (last && !code) code = CL(EnqueueBarrierWithWaitList, q->other, 1, &last, NULL);
    TRY(checked_on(q, code, true, "ordering two queues"));
    cl_command_queue before = q->handle;
    q->handle = q->other;
    q->other = before;
    q->is_profiling = q->is_timing;
    return YOKE_OK;
}

yoke_status opencl_flush(queue *q) {
    return q->is_busy ? checked_on(q, CL(Flush, q->handle), true, "submitting work") : YOKE_OK;
}

/* After a flush, the clFinish of Mesa 22's rusticl returns at once. */
cl_int block_until(queue *q, cl_event last) {
    cl_int code = CL(Finish, q->handle);
    return code || !last ? code : CL_OF(last, WaitForEvents)(1, &last);
}

/* Some GPU drivers spin in clFinish. */
static cl_int poll_for(queue *q, cl_event last) {
    cl_int code = CL(Flush, q->handle), state = CL_QUEUED;
    for (double start = os_now(); !code;) {
        code = CL(GetEventInfo, last, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (state <= CL_COMPLETE) {
            q->waited = os_now() - start;
            return code ? code : state;
        }
        if (should_block(q->driver, os_now() - start)) return block_until(q, last);
        os_pause_polling(start, q->waited);
    }
    return code;
}

yoke_status opencl_finish(queue *q) {
    if (!q->is_busy) return YOKE_OK;
    cl_event last = NULL; /* a command that was refused has none */
    for (size_t i = q->events.count; i-- && !last;) last = q->events.items[i];
    bool polls = last && !q->driver->is_cpu && !q->lacks_events;
    cl_int polled = polls ? poll_for(q, last) : CL_SUCCESS,
           finished = polls && !polled ? CL_SUCCESS : block_until(q, last);
    q->lacks_events = false;
    return forget_commands(q, q->events.count, q->made.count, polled ? polled : finished);
}

static yoke_status copy(queue *q, const transfer *t, bool up) {
    if (t->buffer->host) {
        TRY(opencl_finish(q));
        return transfer_in_host(t->buffer->host, t, up);
    }
    TRY(choose_handle(q));
    cl_mem memory = t->buffer->memory;
    size_t offset = (size_t)t->offset, length = (size_t)t->length, pitch = (size_t)t->pitch,
           host_pitch = (size_t)t->host_pitch;
    cl_int code;
    if (t->rows == 1) {
        code = up ? CL(EnqueueWriteBuffer, q->handle, memory, CL_FALSE, offset, length, t->host, 0, NULL, next_event(q))
                  : CL(EnqueueReadBuffer, q->handle, memory, CL_FALSE, offset, length, t->host, 0, NULL, next_event(q));
    } else {
        size_t origin[] = {offset, 0, 0}, zero[] = {0, 0, 0}, region[] = {length, (size_t)t->rows, 1};
        code = up ? CL(EnqueueWriteBufferRect, q->handle, memory, CL_FALSE, origin, zero, region, pitch, 0, host_pitch,
                       0, t->host, 0, NULL, next_event(q))
                  : CL(EnqueueReadBufferRect, q->handle, memory, CL_FALSE, origin, zero, region, pitch, 0, host_pitch,
                       0, t->host, 0, NULL, next_event(q));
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

/* NVIDIA's driver hangs on a fill of 2 GiB or more. */
static cl_int fill_memory(queue *q, cl_mem memory, size_t offset, size_t bytes, const void *pattern,
                          size_t pattern_bytes) {
    const size_t most = 1024 * MIB;
    cl_int code = CL_SUCCESS;
    for (size_t done = 0; done < bytes && !code; done += most)
        code = CL(EnqueueFillBuffer, q->handle, memory, pattern, pattern_bytes, offset + done, MIN(bytes - done, most),
                  0, NULL, next_event(q));
    return code;
}

yoke_status opencl_fill(queue *q, buffer *b, int64_t offset, int64_t bytes, const void *pattern, size_t pattern_bytes) {
    if (!bytes) return YOKE_OK;
    TRY(choose_handle(q));
    if (!b->host)
        return checked_on(q, fill_memory(q, b->memory, (size_t)offset, (size_t)bytes, pattern, pattern_bytes), false,
                          "filling a buffer");
    TRY(opencl_finish(q));
    fill_with(b->host + offset, (size_t)bytes, pattern, pattern_bytes);
    return YOKE_OK;
}

yoke_status opencl_copy(queue *q, const buffer_copy *c) {
    if (c->from->host)
        return opencl_upload(q, &(transfer){c->to, c->to_offset, c->to_pitch, c->from->host + c->from_offset,
                                            c->from_pitch, c->length, c->rows});
    if (!c->rows || !c->length) return YOKE_OK;
    TRY(choose_handle(q));
    size_t from = (size_t)c->from_offset, from_pitch = (size_t)c->from_pitch, to = (size_t)c->to_offset,
           to_pitch = (size_t)c->to_pitch, length = (size_t)c->length, rows = (size_t)c->rows;
    /* Within one buffer, a rectangle must keep its pitch. The last row goes by itself, as above. */
    size_t together = c->from != c->to || from_pitch == to_pitch ? rows - 1 : 0;
    cl_int code = !together ? CL_SUCCESS
                            : CL(EnqueueCopyBufferRect, q->handle, c->from->memory, c->to->memory,
                                 (size_t[]){from, 0, 0}, (size_t[]){to, 0, 0}, (size_t[]){length, together, 1},
                                 from_pitch, 0, to_pitch, 0, 0, NULL, next_event(q));
    for (size_t row = together; row < rows && !code; row++)
        code = CL(EnqueueCopyBuffer, q->handle, c->from->memory, c->to->memory, from + row * from_pitch,
                  to + row * to_pitch, length, 0, NULL, next_event(q));
    return checked_on(q, code, false, "copying a buffer");
}
