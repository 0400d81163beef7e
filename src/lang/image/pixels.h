/* The OpenCL C that loads and stores pixels of the formats in use. sampling.cl builds on it. */
#pragma once

#include "lang/image/image.h"

/* What stands for a format in the text: its cl_channel_order above its cl_channel_type. */
uint32_t format_code(pixel_format f);

/* For `lane` float, int or uint:
 *
 *   LANE4 yoke_load_LANE(pixels, format, index)   the channels as they are stored; zero for those that it lacks
 *   LANE4 yoke_colour_LANE(format, channels)      those scaled and in order. It is linear, so filtering may come first
 */
void write_loads(writer *w, image_formats formats, const char *lane);

/* A statement that stores `LANE4 colour` at `at` of `pixels`, as `format` says. It is all on one line. */
void write_store(writer *w, image_formats formats, const char *lane);
