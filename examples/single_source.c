/* Host and devices share one file, a struct and a helper: balls bounce, and the host checks where they end up. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <yoke_kernel.h>

#include "single_source.yoke.h"

typedef struct ball {
    float height, speed;
    uint32_t bounces;
    bool is_resting;
} ball;

/* Powers of two, so that products are exact and every device gives the same bits. */
static const float gravity = 8, tick = 1.0F / 64;

static void advance(ball *b) {
    b->speed -= gravity * tick;
    b->height += b->speed * tick;
    if (b->height > 0) return;
    b->height = 0;
    b->speed = fabsf(b->speed) / 2;
    b->bounces++;
    b->is_resting = b->speed < 0.25F;
}

YOKE_KERNEL void drop(ball *balls, int ticks) {
    ball *own = &balls[get_global_id(0)];
    for (int i = 0; i < ticks && !own->is_resting; i++) advance(own);
}

int main(void) {
    enum { BALLS = 100000, TICKS = 400 };
    static ball balls[BALLS];
    for (int i = 0; i < BALLS; i++) balls[i].height = (float)i / 1024;
    yoke_context *devices = yoke_open(NULL);
    if (drop_run(devices, BALLS, yoke_span(balls, BALLS), TICKS)) fprintf(stderr, "%s\n", yoke_error());
    yoke_close(devices);

    int same = 0;
    for (int i = 0; i < BALLS; i++) {
        ball b = {.height = (float)i / 1024};
        for (int t = 0; t < TICKS && !b.is_resting; t++) advance(&b);
        same += b.height == balls[i].height && b.bounces == balls[i].bounces && b.is_resting == balls[i].is_resting;
    }
    printf("%d of %d balls are where the host expects them.\n", same, BALLS);
    return same == BALLS ? EXIT_SUCCESS : EXIT_FAILURE;
}
