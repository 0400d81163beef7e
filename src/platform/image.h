/* An image is a memory object with a layout. Its commands are those of buffers, on rectangles of bytes. */
#pragma once

#include "platform/buffer.h"

enum {
    MOST_2D_SIDE = 1 << 15,
    MOST_3D_SIDE = 1 << 14,
    MOST_LAYERS = 1 << 11,
    MOST_BUFFER_PIXELS = 1 << 27,
    MOST_PIXEL_BYTES = 16
};

/* pixel.c */
cl_int read_format(const cl_image_format *format, yoke_image *out);
size_t bytes_of_pixel(const yoke_image *image);
void pack_colour(const yoke_image *image, const void *colour, char *pixel);

struct _cl_sampler { // NOLINT(bugprone-reserved-identifier)
    object base;
    cl_context context;
    uint32_t sampling; /* yoke_sampling */
    cl_sampler_properties properties[7];
    size_t property_count;
};
