/* Programs on images. Each takes frames that are written and read, or one picture that stays, to time its kernel. */
#include "plain.h"

enum { WIDTH = 3840, HEIGHT = 2160 };

static uint8_t *picture(size_t width, size_t height) {
    uint8_t *bytes = allocate(4 * width * height);
    for (size_t i = 0; i < 4 * width * height; i++)
        bytes[i] = (uint8_t)(i / 4 % width / 32 + i / 4 / width / 32 + i % 4 * 16 + random_word() % 16);
    return bytes;
}

static void filter(const char *name, int divide, size_t thirds, int frames, int launches) {
    size_t made[] = {WIDTH / (size_t)divide, HEIGHT / (size_t)divide, 1}, corner[3] = {0};
    size_t given[] = {made[0] * thirds / 3, made[1] * thirds / 3, 1};
    uint8_t *pixels = picture(given[0], given[1]), *result = allocate(4 * made[0] * made[1]);
    begin();
    cl_mem from = image_of(CL_MEM_READ_ONLY, given), to = image_of(CL_MEM_WRITE_ONLY, made);
    cl_kernel k = kernel_named(name);
    SET(k, 0, from), SET(k, 1, to);
    while (frames--) {
        check(clEnqueueWriteImage(queue, from, CL_FALSE, corner, given, 0, 0, pixels, 0, NULL, NULL));
        for (int i = 0; i < launches; i++) launch(k, 2, made, NULL);
        check(clEnqueueReadImage(queue, to, CL_TRUE, corner, made, 0, 0, result, 0, NULL, NULL));
    }
    finish_roughly(result, 4 * made[0] * made[1]);
    free(pixels), free(result);
}

/* Bilinear, from 1,440 lines to 2,160. */
void resize(int divide) { filter("resize", divide, 2, 60, 1); }
void resize_kept(int divide) { filter("resize", divide, 2, 1, 4000 / divide); }

/* 5 x 5, and Gaussian. */
void blur(int divide) { filter("blur", divide, 3, 60, 1); }
void blur_kept(int divide) { filter("blur", divide, 3, 1, 800 / divide); }
