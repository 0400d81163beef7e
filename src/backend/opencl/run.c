/* Sets a kernel's arguments and enqueues it. */
#include "backend/opencl/api.h"

#include "base/os.h"

/* Objects made for one launch. The driver keeps them alive while it needs them. */
typedef struct call {
    queue *queue;
    const dispatch *dispatch;
    cl_kernel kernel;
    LIST(cl_mem) made;
    cl_uint hidden; /* the next hidden argument */
} call;

static cl_int keep(call *c, cl_mem memory, cl_int code) {
    if (code || LIST_PUSH(c->made, memory)) return code;
    cl.ReleaseMemObject(memory);
    return CL_OUT_OF_HOST_MEMORY;
}

static char *host_address(const binding *b) {
    return b->buffer ? (b->buffer->host ? b->buffer->host + b->offset : NULL) : (char *)b->data;
}

/* Without a hidden shift, the pointer must be the start of a memory object. */
static cl_int exact_memory(call *c, const binding *b, cl_mem *memory) {
    cl_int code = CL_SUCCESS;
    size_t bytes = MAX(b->bytes, 1);
    *memory = b->buffer ? b->buffer->memory : NULL;
    if (host_address(b))
        *memory = cl.CreateBuffer(c->queue->driver->context, CL_MEM_USE_HOST_PTR, bytes, host_address(b), &code);
    else if (b->offset)
        *memory = cl.CreateSubBuffer(*memory, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                     &(cl_buffer_region){(size_t)b->offset, bytes}, &code);
    else
        return code;
    return keep(c, *memory, code);
}

static cl_int set_memory(call *c, cl_uint index, const binding *b, bool has_shift) {
    cl_mem memory = b->buffer ? b->buffer->memory : NULL;
    cl_long shift = b->offset;
    cl_int code = has_shift ? CL_SUCCESS : exact_memory(c, b, &memory);
    if (has_shift && host_address(b)) {
        memory = c->queue->anchor;
        shift = (cl_long)((uintptr_t)host_address(b) - (uintptr_t)c->queue->anchor_address);
    }
    if (!code) code = cl.SetKernelArg(c->kernel, index, sizeof(cl_mem), &memory);
    return code || !has_shift ? code : cl.SetKernelArg(c->kernel, c->hidden++, sizeof shift, &shift);
}

static cl_int set_hidden(call *c) {
    const dispatch *d = c->dispatch;
    cl_ulong range[16] = {0}, groups[4] = {0};
    for (int i = 0; i < 3; i++) {
        range[i] = d->first[i];
        range[3 + i] = (d->first[i] - d->offset[i]) / d->local[i];
        range[6 + i] = d->global[i];
        range[9 + i] = d->offset[i];
        range[12 + i] = d->count[i];
        groups[i] = d->global[i] / d->local[i];
    }
    cl_int code = cl.SetKernelArg(c->kernel, c->hidden++, sizeof range, range);
    if (!code) code = cl.SetKernelArg(c->kernel, c->hidden++, sizeof groups, groups);
    if (code || !d->module->prints) return code;
    return set_memory(c, c->hidden, &d->print, false);
}

static cl_int set_arguments(call *c) {
    const dispatch *d = c->dispatch;
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; i < d->arg_count && !code; i++) {
        const binding *b = &d->args[i];
        code = b->kind == BIND_MEMORY ? set_memory(c, i, b, d->module->is_patched)
                                      : cl.SetKernelArg(c->kernel, i, b->bytes, b->kind == BIND_LOCAL ? NULL : b->data);
    }
    return code || !d->module->is_patched ? code : set_hidden(c);
}

static uint64_t local_size_key(const dispatch *d) { return d->local[0] | d->local[1] << 20 | d->local[2] << 40; }

static bool is_prepared(const opencl_kernel *k, const dispatch *d) {
    for (size_t i = 0; i < k->prepared.count; i++)
        if (k->prepared.items[i] == local_size_key(d)) return true;
    return false;
}

/* The caller holds the kernel's monitor. */
static yoke_status enqueue(queue *q, opencl_kernel *k, const dispatch *d, const uint64_t count[3]) {
    size_t global[3], local[3], offset[3];
    bool has_offset = false;
    for (int i = 0; i < 3; i++) {
        global[i] = round_up(count[i], d->local[i]);
        local[i] = d->local[i];
        offset[i] = d->first[i];
        has_offset |= offset[i] && !d->module->is_patched;
    }
    if (q->driver->is_cpu && !is_prepared(k, d) && LIST_PUSH(k->prepared, local_size_key(d))) {
        os_signals_guard();
        q->may_compile = true;
    }
    call c = {q, d, k->handle, .hidden = d->arg_count};
    cl_int code = set_arguments(&c);
    /* PoCL miscounts its references to a kernel's code, and aborts, if two grids of one kernel run at once. So on a
     * CPU, which one grid fills anyway, each waits for the last. */
    cl_event previous = k->latest_run, *event = next_event(q);
    if (!code)
        code = cl.EnqueueNDRangeKernel(q->handle, k->handle, d->dimensions, has_offset ? offset : NULL, global, local,
                                       previous != NULL, previous ? &previous : NULL, event ? event : &k->latest_run);
    if (previous && previous != k->latest_run) cl.ReleaseEvent(previous);
    for (size_t i = 0; i < c.made.count; i++) cl.ReleaseMemObject(c.made.items[i]);
    mem_free(c.made.items);
    return checked(code, "launching the kernel");
}

yoke_status opencl_run(queue *q, const dispatch *d) {
    opencl_kernel *k;
    TRY(find_kernel(d->module, d->kernel, &k));
    lock(&k->monitor);
    yoke_status status = enqueue(q, k, d, d->count);
    unlock(&k->monitor);
    return status;
}

/* PoCL compiles a kernel again for each local size, and once more for a large grid, whose code then serves all grids.
 * A large grid with no items to run gets that done. */
yoke_status opencl_prepare(queue *q, const dispatch *d) {
    if (!q->driver->is_cpu || !d->may_pad) return YOKE_OK;
    opencl_kernel *k;
    TRY(find_kernel(d->module, d->kernel, &k));
    dispatch empty = *d;
    memset(empty.count, 0, sizeof empty.count);
    lock(&k->monitor);
    yoke_status status = is_prepared(k, d) ? YOKE_OK : enqueue(q, k, &empty, (uint64_t[]){1 << 16, 1, 1});
    if (!status) status = opencl_finish(q);
    unlock(&k->monitor);
    return status;
}
