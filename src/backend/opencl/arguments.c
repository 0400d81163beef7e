/* Sets a kernel's arguments, with the objects that they need for this one launch. */
#include "backend/opencl/api.h"
#include "base/pixel.h"

typedef struct call {
    queue *queue;
    const dispatch *dispatch;
    cl_kernel kernel;
    cl_uint hidden; /* the next hidden argument */
    size_t first_made;
} call;

static cl_int keep(call *c, made m, cl_int code) {
    if (code || LIST_PUSH(c->queue->made, m)) return code;
    release_made(m);
    return CL_OUT_OF_HOST_MEMORY;
}

static char *host_address(const binding *b) {
    return b->buffer ? (b->buffer->host ? b->buffer->host + b->offset : NULL) : (char *)b->data;
}

static cl_int wrap(call *c, const binding *b, char *start, size_t bytes, made written, cl_mem *memory) {
    cl_int code;
    const opencl_driver *d = c->queue->driver;
    cl_mem_flags use = CL_MEM_USE_HOST_PTR | (b->is_read_only && !d->is_cpu ? CL_MEM_READ_ONLY : 0);
    written.memory = *memory = CL(CreateBuffer, d->context, use, bytes, start, &code);
    if (b->is_read_only || d->is_cpu) written.bytes = 0;
    return keep(c, written, code);
}

/* For an integrated GPU. Arrays that overlap have one reach, and share its object. */
static cl_int wrap_pages(call *c, const binding *b, cl_mem *memory, cl_long *shift) {
    char *reach = b->buffer ? b->buffer->host : b->reach;
    size_t bytes = b->buffer ? b->buffer->bytes : b->reach_bytes, before = (uintptr_t)reach % PAGE_BYTES;
    *shift = host_address(b) - (reach - before);
    if (!bytes) return *memory = c->queue->anchor, CL_SUCCESS; /* it touches nothing, but may test for NULL */
    for (size_t i = c->first_made; i < c->queue->made.count; i++)
        if (c->queue->made.items[i].reach == reach) return *memory = c->queue->made.items[i].memory, CL_SUCCESS;
    return wrap(c, b, reach - before, round_up(before + bytes, PAGE_BYTES),
                (made){.offset = before, .bytes = bytes, .reach = reach}, memory);
}

static bool may_alias(const dispatch *d, const binding *b) {
    for (const binding *other = d->args; other < d->args + d->arg_count && !b->is_read_only; other++)
        if (other != b && other->buffer == b->buffer && other->offset < b->offset + (int64_t)b->bytes &&
            b->offset < other->offset + (int64_t)other->bytes)
            return true;
    return false;
}

/* A sub-buffer must start as the device aligns its buffers. Elsewhere a copy serves, unless the kernel could tell. */
static cl_int part_of_buffer(call *c, const binding *b, size_t bytes, cl_mem *memory) {
    queue *q = c->queue;
    cl_mem whole = b->buffer->memory;
    size_t offset = (size_t)b->offset;
    cl_int code;
    *memory = CL(CreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){offset, bytes}, &code);
    if (code != CL_MISALIGNED_SUB_BUFFER_OFFSET || may_alias(c->dispatch, b))
        return keep(c, (made){.memory = *memory}, code);
    *memory = CL(CreateBuffer, q->driver->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    code =
        keep(c, (made){.memory = *memory, .offset = offset, .bytes = b->is_read_only ? 0 : b->bytes, .original = whole},
             code);
    return code || !b->bytes
               ? code
               : CL(EnqueueCopyBuffer, q->handle, whole, *memory, offset, 0, bytes, 0, NULL, next_event(q));
}

/* Without a hidden shift, the pointer must be the start of a memory object. */
static cl_int set_memory(call *c, cl_uint index, const binding *b, bool has_shift) {
    cl_mem memory = b->buffer ? b->buffer->memory : NULL;
    cl_long shift = b->offset;
    cl_int code = CL_SUCCESS;
    char *host = host_address(b);
    if (host && !has_shift) {
        code = wrap(c, b, host, MAX(b->bytes, 1), (made){.bytes = b->bytes}, &memory);
    } else if (host && c->queue->driver->base.needs_reach) {
        code = wrap_pages(c, b, &memory, &shift);
    } else if (host) {
        memory = c->queue->anchor;
        shift = (cl_long)((uintptr_t)host - (uintptr_t)c->queue->anchor_address);
    } else if (memory && shift && !has_shift) {
        code = part_of_buffer(c, b, MAX(b->bytes, 1), &memory);
    }
    if (!code) code = CL(SetKernelArg, c->kernel, index, sizeof(cl_mem), &memory);
    return code || !has_shift ? code : CL(SetKernelArg, c->kernel, c->hidden++, sizeof shift, &shift);
}

/* Between a driver's image and the buffer that has its pixels. Rows with gaps go one by one. */
static cl_int copy_image(queue *q, const made *m, bool is_back) {
    const yoke_image *image = &m->image;
    size_t depth = MAX(image->depth, 1), row = image->width * pixel_bytes(format_of(image));
    bool is_tight = image->row_pitch == row && image->slice_pitch == row * image->height;
    size_t extent[] = {image->width, is_tight ? image->height : 1, is_tight ? depth : 1};
    cl_int code = CL_SUCCESS;
    for (size_t i = 0; i < (is_tight ? 1 : image->height * depth) && !code; i++) {
        size_t origin[] = {0, i % image->height, i / image->height};
        size_t at = m->offset + origin[1] * image->row_pitch + origin[2] * image->slice_pitch;
        code = is_back ? CL(EnqueueCopyImageToBuffer, q->handle, m->memory, m->original, origin, extent, at, 0, NULL,
                            next_event(q))
                       : CL(EnqueueCopyBufferToImage, q->handle, m->original, m->memory, at, origin, extent, 0, NULL,
                            next_event(q));
    }
    return code;
}

static cl_int set_image(call *c, cl_uint index, const binding *b) {
    const yoke_image *image = b->image;
    cl_image_format format = {find_order(image->order, image->channels)->opencl, opencl_channel_type(format_of(image))};
    cl_image_desc shape = {image->depth ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D, image->width, image->height,
                           .image_depth = image->depth};
    made m = {.image = *image, .bytes = b->is_read_only ? 0 : b->bytes};
    cl_int code =
        host_address(b) ? wrap(c, b, host_address(b), b->bytes, (made){.bytes = b->bytes}, &m.original) : CL_SUCCESS;
    if (!host_address(b)) m.original = b->buffer->memory, m.offset = (size_t)b->offset;
    if (!code)
        m.memory = CL(CreateImage, c->queue->driver->context, b->is_read_only ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE,
                      &format, &shape, NULL, &code);
    if (!(code = keep(c, m, code))) code = copy_image(c->queue, &m, false);
    return code ? code : CL(SetKernelArg, c->kernel, index, sizeof(cl_mem), &m.memory);
}

static cl_int set_sampler(call *c, cl_uint index, uint64_t sampling) {
    cl_int code;
    cl_sampler sampler =
        CL(CreateSampler, c->queue->driver->context, (sampling & YOKE_NORMALIZED_COORDINATES) != 0,
           CL_ADDRESS_NONE + sampling % 8, sampling & YOKE_FILTER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &code);
    code = keep(c, (made){.sampler = sampler}, code);
    return code ? code : CL(SetKernelArg, c->kernel, index, sizeof(cl_sampler), &sampler);
}

/* Only a map makes a driver promise that the host sees what a kernel wrote. Where it made no copy, that moves nothing.
 */
cl_int return_results(queue *q, const made *m) {
    if (!m->bytes) return CL_SUCCESS;
    if (m->image.width) return copy_image(q, m, true);
    if (m->original)
        return CL(EnqueueCopyBuffer, q->handle, m->memory, m->original, 0, m->offset, m->bytes, 0, NULL, next_event(q));
    cl_int code;
    void *mapped = CL(EnqueueMapBuffer, q->handle, m->memory, CL_FALSE, CL_MAP_READ, m->offset, m->bytes, 0, NULL,
                      next_event(q), &code);
    return code ? code : CL(EnqueueUnmapMemObject, q->handle, m->memory, mapped, 0, NULL, next_event(q));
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

yoke_status set_arguments(queue *q, cl_kernel kernel, const dispatch *d) {
    call *c = &(call){q, d, kernel, d->arg_count, q->made.count};
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; i < d->arg_count && !code; i++) {
        const binding *b = &d->args[i];
        if (b->image)
            code = set_image(c, i, b);
        else if (b->kind == BIND_MEMORY)
            code = set_memory(c, i, b, d->module->is_patched);
        else if (b->kind == BIND_SAMPLER)
            code = set_sampler(c, i, b->bytes);
        else
            code = CL(SetKernelArg, c->kernel, i, b->bytes, b->kind == BIND_LOCAL ? NULL : b->data);
    }
    if (code == CL_MISALIGNED_SUB_BUFFER_OFFSET)
        return fail(YOKE_ERROR_ARGUMENT, "two arrays overlap, at a distance that this driver cannot align. In code "
                                         "that only the driver reads, pass one array and an index.");
    return checked_on(q, code || !d->module->is_patched ? code : set_hidden(c), false, "launching the kernel");
}
