/* Commands on images, turned from pixels into bytes. */
#include "platform/image.h"
#include "platform/transfer.h"

/* A part of an image, in bytes along its rows. */
typedef struct part {
    size_t origin[3], region[3];
} part;

static cl_int find_part(const enqueuing *how, cl_mem m, unsigned by_host, const size_t *origin, const size_t *region,
                        part *out) {
    CHECK(check_enqueuing(how));
    CHECK(check_memory(how->queue, m, by_host));
    if (!is_image(m)) return CL_INVALID_MEM_OBJECT;
    if (!origin || !region) return CL_INVALID_VALUE;
    const size_t sizes[] = {m->image.width, m->image.height, MAX(m->image.depth, 1)};
    for (int d = 0; d < 3; d++) {
        if (!region[d] || origin[d] > sizes[d] || region[d] > sizes[d] - origin[d]) return CL_INVALID_VALUE;
        out->origin[d] = origin[d] * (d ? 1 : bytes_of_pixel(&m->image));
        out->region[d] = region[d] * (d ? 1 : bytes_of_pixel(&m->image));
    }
    return CL_SUCCESS;
}

static side in_image(cl_mem m, const part *p) {
    return IN_OBJECT(m, p->origin, m->image.row_pitch, m->image.slice_pitch);
}

static cl_int enqueue_with_host(enqueuing how, cl_command_type type, cl_mem m, const size_t *origin,
                                const size_t *region, side host) {
    bool writes = type == CL_COMMAND_WRITE_IMAGE;
    part p;
    CHECK(find_part(&how, m, writes ? YOKE_WRITE : YOKE_READ, origin, region, &p));
    if (m->type == CL_MEM_OBJECT_IMAGE1D_ARRAY && host.slice_pitch) host.row_pitch = host.slice_pitch;
    if (!m->image.depth) host.slice_pitch = 0;
    return enqueue_rect(&how, type, writes ? in_image(m, &p) : host, writes ? host : in_image(m, &p), p.region);
}

cl_int clEnqueueReadImage(cl_command_queue q, cl_mem m, cl_bool blocks, const size_t *origin, const size_t *region,
                          size_t row_pitch, size_t slice_pitch, void *host, cl_uint count, const cl_event *list,
                          cl_event *event) {
    return enqueue_with_host((enqueuing){q, count, list, event, blocks}, CL_COMMAND_READ_IMAGE, m, origin, region,
                             IN_MEMORY(host, AT(0), row_pitch, slice_pitch));
}

cl_int clEnqueueWriteImage(cl_command_queue q, cl_mem m, cl_bool blocks, const size_t *origin, const size_t *region,
                           size_t row_pitch, size_t slice_pitch, const void *host, cl_uint count, const cl_event *list,
                           cl_event *event) {
    return enqueue_with_host((enqueuing){q, count, list, event, blocks}, CL_COMMAND_WRITE_IMAGE, m, origin, region,
                             IN_MEMORY(host, AT(0), row_pitch, slice_pitch));
}

cl_int clEnqueueFillImage(cl_command_queue q, cl_mem m, const void *colour, const size_t *origin, const size_t *region,
                          cl_uint count, const cl_event *list, cl_event *event) {
    enqueuing how = {q, count, list, event, false};
    char pixel[MOST_PIXEL_BYTES];
    part p;
    CHECK(find_part(&how, m, 0, origin, region, &p));
    if (!colour) return CL_INVALID_VALUE;
    pack_colour(&m->image, colour, pixel);
    return enqueue_fill(&how, CL_COMMAND_FILL_IMAGE, in_image(m, &p), p.region, pixel, bytes_of_pixel(&m->image));
}

/* Between an array of 1-D images and a 2-D one, layers stand for rows. */
cl_int clEnqueueCopyImage(cl_command_queue q, cl_mem from, cl_mem to, const size_t *from_origin,
                          const size_t *to_origin, const size_t *region, cl_uint count, const cl_event *list,
                          cl_event *event) {
    enqueuing how = {q, count, list, event, false};
    part source, target;
    CHECK(find_part(&how, from, 0, from_origin, region, &source));
    CHECK(find_part(&how, to, 0, to_origin, region, &target));
    if (memcmp(&from->format, &to->format, sizeof to->format) != 0) return CL_IMAGE_FORMAT_MISMATCH;
    return enqueue_rect(&how, CL_COMMAND_COPY_IMAGE, in_image(to, &target), in_image(from, &source), source.region);
}

static cl_int enqueue_with_buffer(enqueuing how, cl_command_type type, cl_mem m, const size_t *origin,
                                  const size_t *region, cl_mem buffer, size_t offset) {
    bool writes = type == CL_COMMAND_COPY_BUFFER_TO_IMAGE;
    part p;
    CHECK(find_part(&how, m, 0, origin, region, &p));
    CHECK(check_buffer(how.queue, buffer, 0));
    if (m->parent == buffer) return CL_INVALID_MEM_OBJECT;
    side flat = IN_OBJECT(buffer, AT(offset), 0, 0);
    return enqueue_rect(&how, type, writes ? in_image(m, &p) : flat, writes ? flat : in_image(m, &p), p.region);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue q, cl_mem from, cl_mem to, const size_t *origin,
                                  const size_t *region, size_t offset, cl_uint count, const cl_event *list,
                                  cl_event *event) {
    return enqueue_with_buffer((enqueuing){q, count, list, event, false}, CL_COMMAND_COPY_IMAGE_TO_BUFFER, from, origin,
                               region, to, offset);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue q, cl_mem from, cl_mem to, size_t offset, const size_t *origin,
                                  const size_t *region, cl_uint count, const cl_event *list, cl_event *event) {
    return enqueue_with_buffer((enqueuing){q, count, list, event, false}, CL_COMMAND_COPY_BUFFER_TO_IMAGE, to, origin,
                               region, from, offset);
}

static cl_int map_part(const enqueuing *how, cl_mem m, cl_map_flags flags, const size_t *origin, const size_t *region,
                       size_t *row_pitch, size_t *slice_pitch, void **out) {
    part p;
    CHECK(find_part(how, m, access_of_map(flags), origin, region, &p));
    if (!row_pitch || (!slice_pitch && slice_pitch_of(m))) return CL_INVALID_VALUE;
    size_t row = m->image.row_pitch, slice = m->image.slice_pitch;
    size_t bytes = p.region[0] + (p.region[1] - 1) * row + (p.region[2] - 1) * slice;
    *row_pitch = m->given_row_pitch;
    if (slice_pitch) *slice_pitch = slice_pitch_of(m);
    return enqueue_map(how, m, flags, p.origin[0] + p.origin[1] * row + p.origin[2] * slice, bytes,
                       bytes != p.region[0] * p.region[1] * p.region[2], out);
}

void *clEnqueueMapImage(cl_command_queue q, cl_mem m, cl_bool blocks, cl_map_flags flags, const size_t *origin,
                        const size_t *region, size_t *row_pitch, size_t *slice_pitch, cl_uint count,
                        const cl_event *list, cl_event *event, cl_int *errcode) {
    void *start = NULL;
    cl_int code =
        map_part(&(enqueuing){q, count, list, event, blocks}, m, flags, origin, region, row_pitch, slice_pitch, &start);
    if (errcode) *errcode = code;
    return start;
}
