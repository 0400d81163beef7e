/* Reads, writes, copies and fills. Each is a rectangle of bytes. */
#include "platform/transfer.h"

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
    if (!s.origin || (!s.is_object && !s.host)) return CL_INVALID_VALUE;
    uint64_t row = s.row_pitch ? s.row_pitch : region[0], tight = 0;
    if (row < region[0] || !add_product(&tight, row, region[1])) return CL_INVALID_VALUE;
    if (s.slice_pitch && s.slice_pitch < tight) return CL_INVALID_VALUE;
    *out = (yoke_rect_side){s.origin[0], row, s.slice_pitch ? s.slice_pitch : tight};
    uint64_t spanned = region[0];
    bool fits = add_product(&out->first, s.origin[1], row) && add_product(&out->first, s.origin[2], out->slice_pitch) &&
                add_product(&spanned, region[1] - 1, row) && add_product(&spanned, region[2] - 1, out->slice_pitch);
    return fits && (!s.is_object || lies_in(s.object, out->first, spanned)) ? CL_SUCCESS : CL_INVALID_VALUE;
}

static cl_mem root_of(cl_mem m) { return m->parent ? root_of(m->parent) : m; }
static size_t origin_in_root(cl_mem m) { return m->parent ? m->origin + origin_in_root(m->parent) : 0; }

static uint64_t row_start(const yoke_rect *r, const yoke_rect_side *s, cl_mem m, uint64_t row) {
    return origin_in_root(m) + s->first + row % r->count[1] * s->row_pitch + row / r->count[1] * s->slice_pitch;
}

/* Each side's rows rise, so the two lists are walked together. */
static bool overlap(const yoke_rect *r, cl_mem to, cl_mem from) {
    if (root_of(to) != root_of(from)) return false;
    for (uint64_t rows = r->count[1] * r->count[2], i = 0, j = 0; i < rows && j < rows;) {
        uint64_t a = row_start(r, &r->to, to, i), b = row_start(r, &r->from, from, j);
        if (MAX(a, b) - MIN(a, b) < r->count[0]) return true;
        ++*(a < b ? &i : &j);
    }
    return false;
}

cl_int enqueue_rect(const enqueuing *how, cl_command_type type, side to, side from, const size_t *region) {
    bool is_copy = to.is_object && from.is_object;
    yoke_rect rect = {sizeof rect, .count = {region[0], region[1], region[2]}};
    CHECK(place(to, region, &rect.to));
    CHECK(place(from, region, &rect.from));
    if (is_copy && to.object == from.object && rect.to.row_pitch != rect.from.row_pitch &&
        rect.to.slice_pitch != rect.from.slice_pitch)
        return CL_INVALID_VALUE;
    if (is_copy && overlap(&rect, to.object, from.object)) return CL_MEM_COPY_OVERLAP;

    cl_event e = new_command(how, type, start_transfer, sizeof(request), 2);
    if (!e) return CL_OUT_OF_HOST_MEMORY;
    request *r = e->request;
    *r = (request){rect, .host = (void *)(to.is_object ? from.host : to.host)};
    if (to.is_object) r->to = to.object->array, hold_for(e, to.object);
    if (from.is_object) r->from = from.object->array, hold_for(e, from.object);
    e->name = is_copy ? "copies" : to.is_object ? "writes" : "reads";
    return submit(e, how);
}

static bool has_whole_rows(side s, const size_t *region) {
    return s.slice_pitch % MAX(s.row_pitch ? s.row_pitch : region[0], 1) == 0;
}

static cl_int enqueue_transfer(enqueuing how, cl_command_type type, side to, side from, const size_t *region) {
    bool is_copy = to.is_object && from.is_object;
    CHECK(check_enqueuing(&how));
    if (to.is_object) CHECK(check_buffer(how.queue, to.object, is_copy ? 0 : YOKE_WRITE));
    if (from.is_object) CHECK(check_buffer(how.queue, from.object, is_copy ? 0 : YOKE_READ));
    /* Drivers take a plain read or write of no bytes, and programs count on that. */
    bool may_be_empty = type == CL_COMMAND_READ_BUFFER || type == CL_COMMAND_WRITE_BUFFER;
    if (!region || (!region[0] && !may_be_empty) || !region[1] || !region[2]) return CL_INVALID_VALUE;
    if (!has_whole_rows(to, region) || !has_whole_rows(from, region)) return CL_INVALID_VALUE;
    return enqueue_rect(&how, type, to, from, region);
}

#define ROW(bytes) ((size_t[]){bytes, 1, 1})

cl_int clEnqueueReadBuffer(cl_command_queue q, cl_mem m, cl_bool blocks, size_t offset, size_t bytes, void *host,
                           cl_uint count, const cl_event *list, cl_event *event) {
    return enqueue_transfer((enqueuing){q, count, list, event, blocks}, CL_COMMAND_READ_BUFFER,
                            IN_MEMORY(host, AT(0), 0, 0), IN_OBJECT(m, AT(offset), 0, 0), ROW(bytes));
}

cl_int clEnqueueWriteBuffer(cl_command_queue q, cl_mem m, cl_bool blocks, size_t offset, size_t bytes, const void *host,
                            cl_uint count, const cl_event *list, cl_event *event) {
    return enqueue_transfer((enqueuing){q, count, list, event, blocks}, CL_COMMAND_WRITE_BUFFER,
                            IN_OBJECT(m, AT(offset), 0, 0), IN_MEMORY(host, AT(0), 0, 0), ROW(bytes));
}

cl_int clEnqueueCopyBuffer(cl_command_queue q, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                           size_t bytes, cl_uint count, const cl_event *list, cl_event *event) {
    return enqueue_transfer((enqueuing){q, count, list, event, false}, CL_COMMAND_COPY_BUFFER,
                            IN_OBJECT(to, AT(to_offset), 0, 0), IN_OBJECT(from, AT(from_offset), 0, 0), ROW(bytes));
}

cl_int clEnqueueReadBufferRect(cl_command_queue q, cl_mem m, cl_bool blocks, const size_t *origin,
                               const size_t *host_origin, const size_t *region, size_t row_pitch, size_t slice_pitch,
                               size_t host_row_pitch, size_t host_slice_pitch, void *host, cl_uint count,
                               const cl_event *list, cl_event *event) {
    return enqueue_transfer((enqueuing){q, count, list, event, blocks}, CL_COMMAND_READ_BUFFER_RECT,
                            IN_MEMORY(host, host_origin, host_row_pitch, host_slice_pitch),
                            IN_OBJECT(m, origin, row_pitch, slice_pitch), region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue q, cl_mem m, cl_bool blocks, const size_t *origin,
                                const size_t *host_origin, const size_t *region, size_t row_pitch, size_t slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *host, cl_uint count,
                                const cl_event *list, cl_event *event) {
    return enqueue_transfer((enqueuing){q, count, list, event, blocks}, CL_COMMAND_WRITE_BUFFER_RECT,
                            IN_OBJECT(m, origin, row_pitch, slice_pitch),
                            IN_MEMORY(host, host_origin, host_row_pitch, host_slice_pitch), region);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue q, cl_mem from, cl_mem to, const size_t *from_origin,
                               const size_t *to_origin, const size_t *region, size_t from_row_pitch,
                               size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, cl_uint count,
                               const cl_event *list, cl_event *event) {
    return enqueue_transfer((enqueuing){q, count, list, event, false}, CL_COMMAND_COPY_BUFFER_RECT,
                            IN_OBJECT(to, to_origin, to_row_pitch, to_slice_pitch),
                            IN_OBJECT(from, from_origin, from_row_pitch, from_slice_pitch), region);
}

/* The rectangle is in patterns. */
static yoke_event *start_fill(cl_event e) {
    request *r = e->request;
    yoke_array *bytes = yoke_array_slice(r->to, 0, yoke_array_count(r->to) / r->pattern_bytes * r->pattern_bytes);
    yoke_array *patterns = yoke_array_as(bytes, YOKE_BYTES, r->pattern_bytes);
    r->rect.in_order = order_of(e);
    yoke_event *fill = yoke_start_fill_rect(patterns, &r->rect, r->pattern);
    yoke_array_release(patterns);
    yoke_array_release(bytes);
    return fill;
}

cl_int enqueue_fill(const enqueuing *how, cl_command_type type, side to, const size_t *region, const void *pattern,
                    size_t each) {
    yoke_rect_side at;
    CHECK(place(to, region, &at));
    cl_event e = new_command(how, type, start_fill, sizeof(request) + each, 1);
    if (!e) return CL_OUT_OF_HOST_MEMORY;
    request *r = e->request;
    *r = (request){{sizeof r->rect, .count = {region[0] / each, region[1], region[2]},
                    .to = {at.first / each, at.row_pitch / each, at.slice_pitch / each}},
                   to.object->array,
                   .pattern_bytes = each};
    memcpy(r->pattern, pattern, each);
    hold_for(e, to.object);
    e->name = "fills";
    return submit(e, how);
}

cl_int clEnqueueFillBuffer(cl_command_queue q, cl_mem m, const void *pattern, size_t pattern_bytes, size_t offset,
                           size_t bytes, cl_uint count, const cl_event *list, cl_event *event) {
    enqueuing how = {q, count, list, event, false};
    CHECK(check_enqueuing(&how));
    CHECK(check_buffer(q, m, 0));
    if (!pattern || !pattern_bytes || pattern_bytes > WIDEST_ALIGNMENT || pattern_bytes & (pattern_bytes - 1))
        return CL_INVALID_VALUE;
    if (offset % pattern_bytes || bytes % pattern_bytes) return CL_INVALID_VALUE;
    return enqueue_fill(&how, CL_COMMAND_FILL_BUFFER, IN_OBJECT(m, AT(offset), 0, 0), ROW(bytes), pattern,
                        pattern_bytes);
}
