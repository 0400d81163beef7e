/* Pixel formats, which the front end and the OpenCL back end must read alike. */
#pragma once

#include "base/common.h"
#include "yoke.h"

typedef struct pixel_format {
    uint8_t type; /* yoke_type */
    uint8_t channels;
    uint8_t order; /* yoke_channel_order */
    uint8_t normalized;
} pixel_format;

typedef struct channel_order {
    uint8_t order, channels;
    uint32_t opencl;    /* its cl_channel_order */
    const char *read;   /* for each of r, g, b and a: the channel that holds it, or the constant 0 or 1 */
    const char *stored; /* for each channel: the lane of a colour that it takes */
} channel_order;

/* NULL if that order does not have so many channels. */
const channel_order *find_order(uint32_t order, uint32_t channels);

uint32_t opencl_channel_type(pixel_format f);

static inline pixel_format format_of(const yoke_image *image) {
    return (pixel_format){(uint8_t)image->type, (uint8_t)image->channels, (uint8_t)image->order, !!image->normalized};
}

static inline uint32_t channel_bytes(pixel_format f) {
    return f.type <= YOKE_U8 ? 1 : f.type <= YOKE_U16 || f.type == YOKE_F16 ? 2 : 4;
}

static inline uint32_t pixel_bytes(pixel_format f) { return f.channels * channel_bytes(f); }
