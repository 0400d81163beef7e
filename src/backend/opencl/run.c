/* Sets a kernel's arguments and enqueues it. */
#include "backend/opencl/api.h"

#include "base/os.h"

typedef struct call {
    queue *queue;
    const dispatch *dispatch;
    cl_kernel kernel;
    cl_uint hidden; /* the next hidden argument */
} call;

static cl_int keep(call *c, made m, cl_int code) {
    if (code || LIST_PUSH(c->queue->made, m)) return code;
    release_made(m);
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
        *memory = CL(CreateBuffer, c->queue->driver->context, CL_MEM_USE_HOST_PTR, bytes, host_address(b), &code);
    else if (b->offset)
        *memory = CL(CreateSubBuffer, *memory, 0, CL_BUFFER_CREATE_TYPE_REGION,
                     &(cl_buffer_region){(size_t)b->offset, bytes}, &code);
    else
        return code;
    return keep(c, (made){.memory = *memory}, code);
}

static cl_int set_memory(call *c, cl_uint index, const binding *b, bool has_shift) {
    cl_mem memory = b->buffer ? b->buffer->memory : NULL;
    cl_long shift = b->offset;
    cl_int code = has_shift ? CL_SUCCESS : exact_memory(c, b, &memory);
    if (has_shift && host_address(b)) {
        memory = c->queue->anchor;
        shift = (cl_long)((uintptr_t)host_address(b) - (uintptr_t)c->queue->anchor_address);
    }
    if (!code) code = CL(SetKernelArg, c->kernel, index, sizeof(cl_mem), &memory);
    return code || !has_shift ? code : CL(SetKernelArg, c->kernel, c->hidden++, sizeof shift, &shift);
}

static cl_int set_image(call *c, cl_uint index, const binding *b) {
    static const cl_channel_type plain[] = {
        [YOKE_I8] = CL_SIGNED_INT8,     [YOKE_U8] = CL_UNSIGNED_INT8, [YOKE_I16] = CL_SIGNED_INT16,
        [YOKE_U16] = CL_UNSIGNED_INT16, [YOKE_I32] = CL_SIGNED_INT32, [YOKE_U32] = CL_UNSIGNED_INT32,
        [YOKE_F16] = CL_HALF_FLOAT,     [YOKE_F32] = CL_FLOAT};
    static const cl_channel_type normalized[] = {
        [YOKE_I8] = CL_SNORM_INT8, [YOKE_U8] = CL_UNORM_INT8, [YOKE_I16] = CL_SNORM_INT16, [YOKE_U16] = CL_UNORM_INT16};
    const yoke_image *image = b->data;
    cl_image_format format = {image->channels == 1   ? CL_R
                              : image->channels == 2 ? CL_RG
                                                     : CL_RGBA,
                              (image->normalized ? normalized : plain)[image->type]};
    cl_image_desc shape = {.image_type = image->depth ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
                           .image_width = image->width,
                           .image_height = image->height,
                           .image_depth = image->depth};
    cl_mem_flags use = b->kind == BIND_IMAGE ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
    cl_int code;
    cl_mem memory =
        CL(CreateImage, c->queue->driver->context, use | CL_MEM_COPY_HOST_PTR, &format, &shape, image->pixels, &code);
    code = keep(c, (made){.memory = memory, .written = b->kind == BIND_IMAGE ? NULL : image}, code);
    return code ? code : CL(SetKernelArg, c->kernel, index, sizeof(cl_mem), &memory);
}

static cl_int set_sampler(call *c, cl_uint index, uint64_t sampling) {
    cl_int code;
    cl_sampler sampler =
        CL(CreateSampler, c->queue->driver->context, (sampling & YOKE_NORMALIZED_COORDINATES) != 0,
           CL_ADDRESS_NONE + sampling % 8, sampling & YOKE_FILTER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &code);
    code = keep(c, (made){.sampler = sampler}, code);
    return code ? code : CL(SetKernelArg, c->kernel, index, sizeof(cl_sampler), &sampler);
}

static cl_int read_back(queue *q, const made *m) {
    size_t origin[] = {0, 0, 0}, extent[] = {m->written->width, m->written->height, MAX(m->written->depth, 1)};
    return CL(EnqueueReadImage, q->handle, m->memory, CL_FALSE, origin, extent, 0, 0, m->written->pixels, 0, NULL,
              next_event(q));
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
    cl_int code = CL(SetKernelArg, c->kernel, c->hidden++, sizeof range, range);
    if (!code) code = CL(SetKernelArg, c->kernel, c->hidden++, sizeof groups, groups);
    if (code || !d->module->prints) return code;
    return set_memory(c, c->hidden, &d->print, false);
}

static cl_int set_arguments(call *c) {
    const dispatch *d = c->dispatch;
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; i < d->arg_count && !code; i++) {
        const binding *b = &d->args[i];
        if (b->kind == BIND_MEMORY)
            code = set_memory(c, i, b, d->module->is_patched);
        else if (b->kind == BIND_SAMPLER)
            code = set_sampler(c, i, b->bytes);
        else if (b->kind == BIND_IMAGE || b->kind == BIND_WRITTEN_IMAGE)
            code = set_image(c, i, b);
        else
            code = CL(SetKernelArg, c->kernel, i, b->bytes, b->kind == BIND_LOCAL ? NULL : b->data);
    }
    return code || !d->module->is_patched ? code : set_hidden(c);
}

static uint64_t local_size_key(const dispatch *d) { return d->local[0] | d->local[1] << 20 | d->local[2] << 40; }

static bool is_prepared(const opencl_kernel *k, const dispatch *d) {
    for (size_t i = 0; i < k->prepared.count; i++)
        if (k->prepared.items[i] == local_size_key(d)) return true;
    return false;
}

static void note_run(queue *q, opencl_kernel *k, cl_event run) {
    if (!q->has_kernels) q->driver->queues_with_kernels++;
    q->has_kernels = true;
    /* PoCL miscounts its references to a kernel's code, and aborts, if two grids of one kernel run at once. So on a
     * CPU, which one grid fills anyway, each waits for the last. */
    if (!q->driver->is_cpu) return;
    if (k->latest_run) CL(ReleaseEvent, k->latest_run);
    CL(RetainEvent, run);
    k->latest_run = run;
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
    TRY(choose_handle(q));
    size_t first_made = q->made.count;
    call c = {q, d, k->handle, .hidden = d->arg_count};
    cl_int code = set_arguments(&c);
    cl_event *event = next_event(q), previous = k->latest_run;
    if (!code && !event) code = CL_OUT_OF_HOST_MEMORY;
    if (!code)
        code = CL(EnqueueNDRangeKernel, q->handle, k->handle, d->dimensions, has_offset ? offset : NULL, global, local,
                  previous != NULL, previous ? &previous : NULL, event);
    if (!code) note_run(q, k, *event);
    for (size_t i = first_made; i < q->made.count && !code; i++)
        if (q->made.items[i].written) code = read_back(q, &q->made.items[i]);
    return checked_on(q, code, false, "launching the kernel");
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
