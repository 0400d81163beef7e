/* Images as arrays. A kernel that takes images is written anew for their formats, as plain OpenCL C in which each image
 * is a pointer. So it is analysed, split and compiled like any other, and every device samples alike.
 *
 * The new kernel has the same name and parameters, with `global uchar *` for an image and `int` for a sampler. After
 * them comes an image_size for each image. */
#pragma once

#include "base/pixel.h"
#include "lang/unit.h"

/* An int8. Sizes that an image does not have are 1. */
typedef struct image_size {
    int32_t width, height, depth;
    int32_t row_pixels, slice_rows; /* the pitches */
    int32_t unused[3];
} image_size;

typedef struct image_formats {
    const pixel_format *items; /* of a kernel's images, in order */
    size_t count;
    bool is_vast; /* some pixel's index does not fit in an int */
} image_formats;

/* How many of its parameters are images. */
size_t count_images(const unit_kernel *kernel);

/* Whether it runs only when it has been rewritten. */
bool needs_image_text(const unit_kernel *kernel);

const char *write_image_text(arena *a, const unit *u, const unit_kernel *kernel, image_formats formats);

/* A sum of yoke_sampling as a kernel's CLK_ constants have it. */
static inline uint32_t sampler_value(uint32_t sampling) {
    return sampling % 8 * 2 | (sampling & YOKE_FILTER_LINEAR ? 0x20 : 0x10) |
           !!(sampling & YOKE_NORMALIZED_COORDINATES);
}
