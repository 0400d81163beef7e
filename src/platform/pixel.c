/* Image formats: OpenCL's names for Yoke's, and a colour as a pixel. */
#include <math.h>

#include "platform/image.h"

#include <CL/cl_half.h>

static const struct order {
    cl_channel_order name;
    yoke_channel_order order;
    const char *lanes; /* of a colour, for each channel */
} orders[] = {{CL_RGBA, YOKE_ORDER_RGBA, "0123"},
              {CL_R, YOKE_ORDER_RGBA, "0"},
              {CL_RG, YOKE_ORDER_RGBA, "01"},
              {CL_BGRA, YOKE_ORDER_BGRA, "2103"},
              {CL_ARGB, YOKE_ORDER_ARGB, "3012"},
              {CL_RA, YOKE_ORDER_RA, "03"},
              {CL_A, YOKE_ORDER_A, "3"},
              {CL_INTENSITY, YOKE_ORDER_INTENSITY, "0"},
              {CL_LUMINANCE, YOKE_ORDER_LUMINANCE, "0"}};

static const struct channel {
    cl_channel_type name;
    yoke_type type;
    uint8_t bytes;
    bool is_normalized;
    double least, most; /* of an integer */
} channels[] = {{CL_UNORM_INT8, YOKE_U8, 1, true, 0, UINT8_MAX},
                {CL_UNORM_INT16, YOKE_U16, 2, true, 0, UINT16_MAX},
                {CL_SNORM_INT8, YOKE_I8, 1, true, INT8_MIN, INT8_MAX},
                {CL_SNORM_INT16, YOKE_I16, 2, true, INT16_MIN, INT16_MAX},
                {CL_UNSIGNED_INT8, YOKE_U8, 1, false, 0, UINT8_MAX},
                {CL_UNSIGNED_INT16, YOKE_U16, 2, false, 0, UINT16_MAX},
                {CL_UNSIGNED_INT32, YOKE_U32, 4, false, 0, UINT32_MAX},
                {CL_SIGNED_INT8, YOKE_I8, 1, false, INT8_MIN, INT8_MAX},
                {CL_SIGNED_INT16, YOKE_I16, 2, false, INT16_MIN, INT16_MAX},
                {CL_SIGNED_INT32, YOKE_I32, 4, false, INT32_MIN, INT32_MAX},
                {CL_HALF_FLOAT, YOKE_F16, 2, false, 0, 0},
                {CL_FLOAT, YOKE_F32, 4, false, 0, 0}};

/* OpenCL has no other pairs. */
static bool suit(const struct order *o, const struct channel *c) {
    if (o->name == CL_BGRA || o->name == CL_ARGB) return c->bytes == 1;
    return (o->name != CL_INTENSITY && o->name != CL_LUMINANCE) || c->is_normalized || !c->most;
}

cl_int read_format(const cl_image_format *format, yoke_image *out) {
    if (!format) return CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
    cl_channel_order order = format->image_channel_order;
    cl_channel_type type = format->image_channel_data_type;
    if (order < CL_R || order > CL_ABGR || type < CL_SNORM_INT8 || type > CL_UNORM_INT_101010_2)
        return CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
    for (const struct order *o = orders; o < orders + COUNT_OF(orders); o++)
        for (const struct channel *c = channels; c < channels + COUNT_OF(channels); c++) {
            if (o->name != order || c->name != type) continue;
            *out = (yoke_image){sizeof *out, c->type, (uint32_t)strlen(o->lanes), c->is_normalized, .order = o->order};
            return suit(o, c) ? CL_SUCCESS : CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
        }
    return CL_IMAGE_FORMAT_NOT_SUPPORTED;
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
                                  cl_image_format *formats, cl_uint *count) {
    cl_uint found = 0;
    if (!is_a(context, CONTEXT)) return CL_INVALID_CONTEXT;
    CHECK(check_flags(flags & ~(cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE));
    if ((formats && !room) || type < CL_MEM_OBJECT_IMAGE2D || type > CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return CL_INVALID_VALUE;
    for (const struct order *o = orders; o < orders + COUNT_OF(orders); o++)
        for (const struct channel *c = channels; c < channels + COUNT_OF(channels); c++) {
            if (suit(o, c) && formats && found < room) formats[found] = (cl_image_format){o->name, c->name};
            found += suit(o, c);
        }
    if (count) *count = found;
    return CL_SUCCESS;
}

static const struct channel *channel_of(const yoke_image *image) {
    const struct channel *c = channels;
    while (c->type != image->type || c->is_normalized != image->normalized) c++;
    return c;
}

size_t bytes_of_pixel(const yoke_image *image) { return (size_t)image->channels * channel_of(image)->bytes; }

static uint32_t pack_channel(const struct channel *c, uint32_t bits) {
    float real;
    memcpy(&real, &bits, sizeof real);
    if (c->bytes == 4) return bits;
    if (c->type == YOKE_F16) return cl_half_from_float(real, CL_HALF_RTE);
    double value = c->is_normalized ? rintf(real * (float)c->most)
                   : c->least < 0   ? (double)(int32_t)bits
                                    : (double)bits;
    return isnan(value) ? 0 : (uint32_t)(int32_t)MIN(MAX(value, c->least), c->most);
}

void pack_colour(const yoke_image *image, const void *colour, char *pixel) {
    const struct channel *c = channel_of(image);
    const struct order *o = orders;
    uint32_t lanes[4];
    memcpy(lanes, colour, sizeof lanes);
    while (o->order != image->order || strlen(o->lanes) != image->channels) o++;
    for (const char *lane = o->lanes; *lane; lane++, pixel += c->bytes)
        memcpy(pixel, &(uint32_t){pack_channel(c, lanes[*lane - '0'])}, c->bytes);
}
