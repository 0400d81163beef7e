#include "plain.h"

static void *random_bytes(size_t count, uint8_t mask) {
    uint8_t *bytes = allocate(count);
    for (size_t i = 0; i < count; i++) bytes[i] = (uint8_t)random_word() & mask;
    return bytes;
}

/* k-means on colours. The host moves the centres after each pass. */
void clusters(int divide) {
    enum { CENTRES = 64, PASSES = 30 };
    size_t n = (1UL << 24) / (size_t)divide;
    uint32_t *points = random_bytes(4 * n, 255), centres[CENTRES][4], sums[CENTRES][4];
    for (int c = 0; c < 4 * CENTRES; c++) centres[c / 4][c % 4] = ((uint8_t *)points)[c];
    begin();
    cl_mem on_device = buffer_from(points, 4 * n), nearest = buffer_from(NULL, 4 * n);
    cl_kernel k = kernel_named("assign");
    for (int pass = 0; pass < PASSES; pass++) {
        cl_mem now = buffer_from(centres, sizeof centres),
               totals = buffer_from(memset(sums, 0, sizeof sums), sizeof sums);
        SET(k, 0, on_device), SET(k, 1, now), SET(k, 2, CENTRES), SET(k, 3, nearest), SET(k, 4, totals);
        check(clSetKernelArg(k, 5, sizeof sums, NULL));
        launch(k, 1, &n, &(size_t){256});
        read_buffer(totals, sums, sizeof sums);
        for (int c = 0; c < 3 * CENTRES; c++)
            if (sums[c / 3][3]) centres[c / 3][c % 3] = sums[c / 3][c % 3] / sums[c / 3][3];
        check(clReleaseMemObject(now) | clReleaseMemObject(totals));
    }
    read_buffer(nearest, points, 4 * n);
    finish(points, n);
    free(points);
}

/* Smith-Waterman, one anti-diagonal to a launch: the launches grow and then shrink. */
void alignment(int divide) {
    int n = 8192 / divide;
    size_t bytes = 4UL * (size_t)n * (size_t)n;
    void *letters[] = {random_bytes((size_t)n, 3), random_bytes((size_t)n, 3)};
    uint32_t *result = allocate(bytes);
    begin();
    cl_mem a = buffer_from(letters[0], (size_t)n), b = buffer_from(letters[1], (size_t)n),
           scores = buffer_from(result, bytes);
    cl_kernel k = kernel_named("diagonal");
    SET(k, 0, a), SET(k, 1, b), SET(k, 2, scores), SET(k, 3, n);
    for (int sum = 2; sum <= 2 * n - 2; sum++) {
        int first = sum < n ? 1 : sum - n + 1, cells = (sum < n ? sum : n) - first;
        SET(k, 4, sum), SET(k, 5, first);
        launch(k, 1, &(size_t){(size_t)(cells + 63) / 64 * 64}, &(size_t){64});
    }
    read_buffer(scores, result, bytes);
    finish(result, bytes / 4);
    free(letters[0]), free(letters[1]), free(result);
}

/* Breadth first through a random graph, with a flag read back after each level. */
void search(int divide) {
    enum { DEGREE = 6 };
    size_t n = (1UL << 23) / (size_t)divide;
    uint32_t *starts = allocate(4 * (n + 1)), *edges = allocate(4 * n * DEGREE), *levels = allocate(4 * n);
    for (size_t i = 0; i <= n; i++) starts[i] = (uint32_t)i * DEGREE;
    for (size_t i = 0; i < n * DEGREE; i++) edges[i] = random_word() % n;
    memset(levels + 1, 255, 4 * (n - 1));
    begin();
    cl_mem all[] = {buffer_from(starts, 4 * (n + 1)), buffer_from(edges, 4 * n * DEGREE), buffer_from(levels, 4 * n),
                    buffer_from(NULL, 4)};
    cl_kernel k = kernel_named("visit");
    SET(k, 0, all[0]), SET(k, 1, all[1]), SET(k, 2, all[2]), SET(k, 4, all[3]);
    for (int level = 0, changed = 1; changed; level++) {
        check(clEnqueueWriteBuffer(queue, all[3], CL_TRUE, 0, 4, &(int){0}, 0, NULL, NULL));
        SET(k, 3, level);
        launch(k, 1, &n, NULL);
        read_buffer(all[3], &changed, 4);
    }
    read_buffer(all[2], levels, 4 * n);
    finish(levels, n);
    free(starts), free(edges), free(levels);
}

/* Conway's, on a torus. */
void life(int divide) {
    size_t side = 4096 / (size_t)divide;
    uint32_t *cells = random_bytes(side * side, 1);
    begin();
    cl_mem boards[] = {buffer_from(cells, side * side), buffer_from(NULL, side * side)};
    cl_kernel k = kernel_named("generation");
    for (int step = 0; step < 1000; step++) {
        SET(k, 0, boards[step % 2]), SET(k, 1, boards[1 - step % 2]), SET(k, 2, (int)side);
        launch(k, 2, (size_t[]){side, side}, NULL);
    }
    read_buffer(boards[0], cells, side * side);
    finish(cells, side * side / 4);
    free(cells);
}

/* Motion in video. Each frame is written, and its mask is mapped. */
void frames(int divide) {
    enum { KEPT = 8, FRAMES = 200 };
    size_t pixels = 1920UL * 1080 / (size_t)divide;
    uint8_t *video = random_bytes(4 * pixels * KEPT, 255);
    uint32_t seen[FRAMES] = {0};
    begin();
    cl_mem frame = buffer_from(NULL, 4 * pixels), background = buffer_from(video, 4 * pixels),
           moving = buffer_from(NULL, pixels);
    cl_kernel k = kernel_named("blend");
    SET(k, 0, frame), SET(k, 1, background), SET(k, 2, moving);
    for (size_t f = 0; f < FRAMES; f++) {
        cl_int code;
        check(
            clEnqueueWriteBuffer(queue, frame, CL_FALSE, 0, 4 * pixels, video + f % KEPT * 4 * pixels, 0, NULL, NULL));
        launch(k, 1, &pixels, NULL);
        uint8_t *mask = clEnqueueMapBuffer(queue, moving, CL_TRUE, CL_MAP_READ, 0, pixels, 0, NULL, NULL, &code);
        check(code);
        for (size_t i = 0; i < pixels; i += 997) seen[f] += mask[i];
        check(clEnqueueUnmapMemObject(queue, moving, mask, 0, NULL, NULL));
    }
    check(clFinish(queue));
    finish(seen, FRAMES);
    free(video);
}
