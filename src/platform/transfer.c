/* Reads, writes, copies and fills. Each is a rectangle of bytes. */
#include "platform/buffer.h"
#include "platform/command.h"

/* One side as OpenCL gives it: a buffer, or else the program's memory. */
typedef struct side {
    bool is_buffer;
    cl_mem buffer;
    const void *host;
    const size_t *origin;
    size_t row_pitch, slice_pitch;
} side;

typedef struct request {
    yoke_rect rect;
    yoke_array *to, *from;
    void *host;
    size_t pattern_bytes;
    char pattern[];
} request;

static yoke_event *start_transfer(cl_event e) {
    request *r = e->request;
    r->rect.in_order = order_of(e);
    if (r->to && r->from) return yoke_start_copy_rect(r->to, r->from, &r->rect);
    return r->to ? yoke_start_write_rect(r->to, &r->rect, r->host) : yoke_start_read_rect(r->from, &r->rect, r->host);
}

static bool add_product(uint64_t *sum, uint64_t a, uint64_t b) {
    return !__builtin_mul_overflow(a, b, &a) && !__builtin_add_overflow(*sum, a, sum);
}

static cl_int place(side s, const size_t *region, yoke_rect_side *out) {
    if (!s.origin || (!s.is_buffer && !s.host)) return CL_INVALID_VALUE;
    uint64_t row = s.row_pitch ? s.row_pitch : region[0], tight = 0;
    if (row < region[0] || !add_product(&tight, row, region[1])) return CL_INVALID_VALUE;
    if (s.slice_pitch && (s.slice_pitch < tight || s.slice_pitch % row)) return CL_INVALID_VALUE;
    *out = (yoke_rect_side){s.origin[0], row, s.slice_pitch ? s.slice_pitch : tight};
    uint64_t spanned = region[0];
    bool fits = add_product(&out->first, s.origin[1], row) && add_product(&out->first, s.origin[2], out->slice_pitch) &&
                add_product(&spanned, region[1] - 1, row) && add_product(&spanned, region[2] - 1, out->slice_pitch);
    return fits && (!s.is_buffer || lies_in(s.buffer, out->first, spanned)) ? CL_SUCCESS : CL_INVALID_VALUE;
}

static uint64_t row_start(const yoke_rect *r, const yoke_rect_side *s, cl_mem m, uint64_t row) {
    return m->origin + s->first + row % r->count[1] * s->row_pitch + row / r->count[1] * s->slice_pitch;
}

/* Each side's rows rise, so the two lists are walked together. */
static bool overlap(const yoke_rect *r, cl_mem to, cl_mem from) {
    if ((to->parent ? to->parent : to) != (from->parent ? from->parent : from)) return false;
    for (uint64_t rows = r->count[1] * r->count[2], i = 0, j = 0; i < rows && j < rows;) {
        uint64_t a = row_start(r, &r->to, to, i), b = row_start(r, &r->from, from, j);
        if (MAX(a, b) - MIN(a, b) < r->count[0]) return true;
        ++*(a < b ? &i : &j);
    }
    return false;
}

static cl_int enqueue_transfer(enqueuing how, cl_command_type type, side to, side from, const size_t *region) {
    bool is_copy = to.is_buffer && from.is_buffer;
    CHECK(check_enqueuing(&how));
    if (to.is_buffer) CHECK(check_buffer(how.queue, to.buffer, is_copy ? 0 : YOKE_WRITE));
    if (from.is_buffer) CHECK(check_buffer(how.queue, from.buffer, is_copy ? 0 : YOKE_READ));
    /* Drivers take a plain read or write of no bytes, and programs count on that. */
    bool may_be_empty = type == CL_COMMAND_READ_BUFFER || type == CL_COMMAND_WRITE_BUFFER;
    if (!region || (!region[0] && !may_be_empty) || !region[1] || !region[2]) return CL_INVALID_VALUE;
    yoke_rect rect = {sizeof rect, .count = {region[0], region[1], region[2]}};
    CHECK(place(to, region, &rect.to));
    CHECK(place(from, region, &rect.from));
    if (is_copy && to.buffer == from.buffer && rect.to.row_pitch != rect.from.row_pitch &&
        rect.to.slice_pitch != rect.from.slice_pitch)
        return CL_INVALID_VALUE;
    if (is_copy && overlap(&rect, to.buffer, from.buffer)) return CL_MEM_COPY_OVERLAP;

    cl_event e = new_command(&how, type, start_transfer, sizeof(request), 2);
    if (!e) return CL_OUT_OF_HOST_MEMORY;
    request *r = e->request;
    *r = (request){rect, .host = (void *)(to.is_buffer ? from.host : to.host)};
    if (to.is_buffer) r->to = to.buffer->array, hold_for(e, to.buffer);
    if (from.is_buffer) r->from = from.buffer->array, hold_for(e, from.buffer);
    e->name = is_copy ? "copies" : to.is_buffer ? "writes" : "reads";
    return submit(e, &how);
}

#define IN_BUFFER(m, origin, row_pitch, slice_pitch) ((side){true, m, NULL, origin, row_pitch, slice_pitch})
#define IN_MEMORY(host, origin, row_pitch, slice_pitch) ((side){false, NULL, host, origin, row_pitch, slice_pitch})
#define AT(offset) ((size_t[]){offset, 0, 0})
#define ROW(bytes) ((size_t[]){bytes, 1, 1})

cl_int clEnqueueReadBuffer(cl_command_queue q, cl_mem m, cl_bool blocks, size_t offset, size_t bytes, void *host,
                           cl_uint count, const cl_event *list, cl_event *event) {
    return enqueue_transfer((enqueuing){q, count, list, event, blocks}, CL_COMMAND_READ_BUFFER,
                            IN_MEMORY(host, AT(0), 0, 0), IN_BUFFER(m, AT(offset), 0, 0), ROW(bytes));
}

cl_int clEnqueueWriteBuffer(cl_command_queue q, cl_mem m, cl_bool blocks, size_t offset, size_t bytes, const void *host,
                            cl_uint count, const cl_event *list, cl_event *event) {
    return enqueue_transfer((enqueuing){q, count, list, event, blocks}, CL_COMMAND_WRITE_BUFFER,
                            IN_BUFFER(m, AT(offset), 0, 0), IN_MEMORY(host, AT(0), 0, 0), ROW(bytes));
}

cl_int clEnqueueCopyBuffer(cl_command_queue q, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                           size_t bytes, cl_uint count, const cl_event *list, cl_event *event) {
    return enqueue_transfer((enqueuing){q, count, list, event, false}, CL_COMMAND_COPY_BUFFER,
                            IN_BUFFER(to, AT(to_offset), 0, 0), IN_BUFFER(from, AT(from_offset), 0, 0), ROW(bytes));
}

cl_int clEnqueueReadBufferRect(cl_command_queue q, cl_mem m, cl_bool blocks, const size_t *origin,
                               const size_t *host_origin, const size_t *region, size_t row_pitch, size_t slice_pitch,
                               size_t host_row_pitch, size_t host_slice_pitch, void *host, cl_uint count,
                               const cl_event *list, cl_event *event) {
    return enqueue_transfer((enqueuing){q, count, list, event, blocks}, CL_COMMAND_READ_BUFFER_RECT,
                            IN_MEMORY(host, host_origin, host_row_pitch, host_slice_pitch),
                            IN_BUFFER(m, origin, row_pitch, slice_pitch), region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue q, cl_mem m, cl_bool blocks, const size_t *origin,
                                const size_t *host_origin, const size_t *region, size_t row_pitch, size_t slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *host, cl_uint count,
                                const cl_event *list, cl_event *event) {
    return enqueue_transfer((enqueuing){q, count, list, event, blocks}, CL_COMMAND_WRITE_BUFFER_RECT,
                            IN_BUFFER(m, origin, row_pitch, slice_pitch),
                            IN_MEMORY(host, host_origin, host_row_pitch, host_slice_pitch), region);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue q, cl_mem from, cl_mem to, const size_t *from_origin,
                               const size_t *to_origin, const size_t *region, size_t from_row_pitch,
                               size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, cl_uint count,
                               const cl_event *list, cl_event *event) {
    return enqueue_transfer((enqueuing){q, count, list, event, false}, CL_COMMAND_COPY_BUFFER_RECT,
                            IN_BUFFER(to, to_origin, to_row_pitch, to_slice_pitch),
                            IN_BUFFER(from, from_origin, from_row_pitch, from_slice_pitch), region);
}

static yoke_event *start_fill(cl_event e) {
    const request *r = e->request;
    yoke_array *bytes = yoke_array_slice(r->to, r->rect.to.first, r->rect.count[0]);
    yoke_array *patterns = yoke_array_as(bytes, YOKE_BYTES, r->pattern_bytes);
    yoke_event *fill = yoke_start_fill_rect(
        patterns, YOKE_RECT(.count = {yoke_array_count(patterns), 1}, .in_order = order_of(e)), r->pattern);
    yoke_array_release(patterns);
    yoke_array_release(bytes);
    return fill;
}

cl_int clEnqueueFillBuffer(cl_command_queue q, cl_mem m, const void *pattern, size_t pattern_bytes, size_t offset,
                           size_t bytes, cl_uint count, const cl_event *list, cl_event *event) {
    enqueuing how = {q, count, list, event, false};
    CHECK(check_enqueuing(&how));
    CHECK(check_buffer(q, m, 0));
    if (!pattern || !pattern_bytes || pattern_bytes > WIDEST_ALIGNMENT || pattern_bytes & (pattern_bytes - 1))
        return CL_INVALID_VALUE;
    if (!lies_in(m, offset, bytes) || offset % pattern_bytes || bytes % pattern_bytes) return CL_INVALID_VALUE;
    cl_event e = new_command(&how, CL_COMMAND_FILL_BUFFER, start_fill, sizeof(request) + pattern_bytes, 1);
    if (!e) return CL_OUT_OF_HOST_MEMORY;
    request *r = e->request;
    *r = (request){{.count = {bytes}, .to.first = offset}, m->array, .pattern_bytes = pattern_bytes};
    memcpy(r->pattern, pattern, pattern_bytes);
    hold_for(e, m);
    e->name = "fills";
    return submit(e, &how);
}
