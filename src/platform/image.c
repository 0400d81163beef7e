/* Making images. */
#include "platform/image.h"

#include "platform/command.h"

static bool has_slices(cl_mem_object_type type) {
    return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

static bool fits(size_t size, size_t most) { return size && size <= most; }

static cl_int read_sizes(const cl_image_desc *d, yoke_image *image) {
    size_t side = d->image_type == CL_MEM_OBJECT_IMAGE3D ? MOST_3D_SIDE : MOST_2D_SIDE;
    bool is_valid = fits(d->image_width, d->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? MOST_BUFFER_PIXELS : side);
    image->width = d->image_width;
    switch (d->image_type) {
    case CL_MEM_OBJECT_IMAGE1D:
    case CL_MEM_OBJECT_IMAGE1D_BUFFER: image->height = 1; break;
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: is_valid &= fits(image->height = d->image_array_size, MOST_LAYERS); break;
    case CL_MEM_OBJECT_IMAGE2D: is_valid &= fits(image->height = d->image_height, side); break;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
        is_valid &=
            fits(image->height = d->image_height, side) && fits(image->depth = d->image_array_size, MOST_LAYERS);
        break;
    case CL_MEM_OBJECT_IMAGE3D:
        is_valid &= fits(image->height = d->image_height, side) && fits(image->depth = d->image_depth, side);
        break;
    default: return CL_INVALID_IMAGE_DESCRIPTOR;
    }
    return is_valid ? CL_SUCCESS : CL_INVALID_IMAGE_SIZE;
}

/* The layers of an array of 1-D images are its rows here. */
static cl_int read_pitches(const cl_image_desc *d, const void *host, yoke_image *image) {
    size_t pixel = bytes_of_pixel(image), row = d->image_row_pitch, slice = d->image_slice_pitch;
    bool has_lines = d->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    if (!has_lines && !has_slices(d->image_type)) slice = 0;
    if (!host && (row || slice)) return CL_INVALID_IMAGE_DESCRIPTOR;
    if (!row) row = image->width * pixel;
    if (row < image->width * pixel || row % pixel || row > INT32_MAX || slice % row || slice / row > INT32_MAX >> 11 ||
        (slice && !has_lines && slice / row < image->height))
        return CL_INVALID_IMAGE_DESCRIPTOR;
    image->row_pitch = has_lines && slice ? slice : row;
    image->slice_pitch = !has_lines && slice ? slice : image->row_pitch * image->height;
    return CL_SUCCESS;
}

static size_t span_of(const yoke_image *image) {
    return (MAX(image->depth, 1) - 1) * image->slice_pitch + (image->height - 1) * image->row_pitch +
           image->width * bytes_of_pixel(image);
}

static cl_int check_image_desc(cl_context c, cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *d,
                               const void *host, yoke_image *image) {
    if (!is_a(c, CONTEXT)) return CL_INVALID_CONTEXT;
    CHECK(check_flags(flags));
    CHECK(read_format(format, image));
    if (d && d->buffer && d->image_type == CL_MEM_OBJECT_IMAGE2D) return CL_INVALID_OPERATION; /* optional in 3.0 */
    if (!d || d->num_mip_levels || d->num_samples || !d->buffer == (d->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER))
        return CL_INVALID_IMAGE_DESCRIPTOR;
    CHECK(read_sizes(d, image));
    if (!host != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR))) return CL_INVALID_HOST_PTR;
    CHECK(read_pitches(d, d->buffer ? d->buffer : host, image));
    if (!d->buffer) return CL_SUCCESS;
    bool is_buffer = is_a(d->buffer, MEMORY) && !is_image(d->buffer) && d->buffer->context == c;
    return is_buffer && span_of(image) <= d->buffer->size ? CL_SUCCESS : CL_INVALID_IMAGE_DESCRIPTOR;
}

/* Memory of its own has no gaps. */
static cl_mem own_memory(cl_context c, cl_mem_flags flags, yoke_image *image, void *host, cl_int *errcode) {
    yoke_rect contents = {sizeof contents,
                          .count = {image->width * bytes_of_pixel(image), image->height, MAX(image->depth, 1)},
                          .from = {0, image->row_pitch, image->slice_pitch}};
    if (!(flags & CL_MEM_USE_HOST_PTR)) {
        image->row_pitch = contents.count[0];
        image->slice_pitch = image->row_pitch * image->height;
    }
    if (span_of(image) > open_machine()->common.largest_buffer)
        return made(NULL, CL_MEM_OBJECT_ALLOCATION_FAILURE, errcode);
    return create_memory(c, flags, span_of(image), host, &contents, errcode);
}

cl_mem clCreateImage(cl_context c, cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *d,
                     void *host, cl_int *errcode) {
    yoke_image image;
    cl_int code = check_image_desc(c, flags, format, d, host, &image);
    if (code) return made(NULL, code, errcode);
    cl_mem m = d->buffer ? create_part(d->buffer, flags, &(cl_buffer_region){0, span_of(&image)}, errcode)
                         : own_memory(c, flags, &image, host, errcode);
    if (!m) return NULL;
    m->type = d->image_type;
    m->format = *format;
    m->image = image;
    m->image.array = m->array;
    m->given_row_pitch = m->host && d->image_row_pitch ? d->image_row_pitch : image.width * bytes_of_pixel(&image);
    return m;
}

cl_mem clCreateImageWithProperties(cl_context c, const cl_mem_properties *properties, cl_mem_flags flags,
                                   const cl_image_format *format, const cl_image_desc *d, void *host, cl_int *errcode) {
    if (is_a(c, CONTEXT) && properties && *properties) return made(NULL, CL_INVALID_PROPERTY, errcode);
    cl_mem m = clCreateImage(c, flags, format, d, host, errcode);
    if (m) m->has_properties = properties;
    return m;
}

/* OpenCL 1.1 has no descriptor to blame. */
static cl_mem create_as_of_old(cl_context c, cl_mem_flags flags, const cl_image_format *format, cl_image_desc d,
                               void *host, cl_int *errcode) {
    cl_mem m = clCreateImage(c, flags, format, &d, host, errcode);
    if (errcode && *errcode == CL_INVALID_IMAGE_DESCRIPTOR) *errcode = CL_INVALID_IMAGE_SIZE;
    return m;
}

cl_mem clCreateImage2D(cl_context c, cl_mem_flags flags, const cl_image_format *format, size_t width, size_t height,
                       size_t pitch, void *host, cl_int *errcode) {
    return create_as_of_old(c, flags, format,
                            (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, width, height, .image_row_pitch = pitch}, host,
                            errcode);
}

cl_mem clCreateImage3D(cl_context c, cl_mem_flags flags, const cl_image_format *format, size_t width, size_t height,
                       size_t depth, size_t row_pitch, size_t slice_pitch, void *host, cl_int *errcode) {
    cl_image_desc d = {CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, .image_slice_pitch = slice_pitch};
    return create_as_of_old(c, flags, format, d, host, errcode);
}

cl_int clGetImageInfo(cl_mem m, cl_image_info what, size_t room, void *value, size_t *size) {
    query q = query_of(room, value, size);
    if (!is_a(m, MEMORY) || !is_image(m)) return CL_INVALID_MEM_OBJECT;
    const yoke_image *image = &m->image;
    bool has_lines = m->type == CL_MEM_OBJECT_IMAGE1D_ARRAY, is_solid = m->type == CL_MEM_OBJECT_IMAGE3D;
    switch (what) {
    case CL_IMAGE_FORMAT: return answer_bytes(q, &m->format, sizeof m->format);
    case CL_IMAGE_ELEMENT_SIZE: return ANSWER(q, size_t, bytes_of_pixel(image));
    case CL_IMAGE_ROW_PITCH: return ANSWER(q, size_t, m->given_row_pitch);
    case CL_IMAGE_SLICE_PITCH: return ANSWER(q, size_t, slice_pitch_of(m));
    case CL_IMAGE_WIDTH: return ANSWER(q, size_t, image->width);
    case CL_IMAGE_HEIGHT:
        return ANSWER(q, size_t, m->type == CL_MEM_OBJECT_IMAGE2D || has_slices(m->type) ? image->height : 0);
    case CL_IMAGE_DEPTH: return ANSWER(q, size_t, is_solid ? image->depth : 0);
    case CL_IMAGE_ARRAY_SIZE: return ANSWER(q, size_t, has_lines ? image->height : is_solid ? 0 : image->depth);
    case CL_IMAGE_BUFFER: return ANSWER(q, cl_mem, m->parent);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return ANSWER(q, cl_uint, 0);
    default: return CL_INVALID_VALUE;
    }
}
