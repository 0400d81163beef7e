/* A ring of bodies falls together. Each round is two kernels, and a callback stops once the ring has shrunk by a tenth.
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <yoke.h>

enum { BODIES = 2048 };

static const char source[] =
    "kernel void pull(global const float2 *place, global float2 *speed, int count, float step) {\n"
    "    float2 own = place[get_global_id(0)], sum = 0;\n"
    "    for (int other = 0; other < count; other++) {\n"
    "        float2 apart = place[other] - own;\n"
    "        float near = rsqrt(dot(apart, apart) + 0.01f);\n"
    "        sum += apart * (near * near * near);\n"
    "    }\n"
    "    speed[get_global_id(0)] += sum * (step / count);\n"
    "}\n"
    "kernel void move(global float2 *place, global const float2 *speed, float step) {\n"
    "    place[get_global_id(0)] += speed[get_global_id(0)] * step;\n"
    "}\n";

static int has_shrunk(void *places, uint64_t rounds_done) {
    (void)rounds_done;
    float first[2];
    return yoke_array_read(places, 0, 2, first) || hypotf(first[0], first[1]) < 0.9F;
}

int main(void) {
    static float ring[BODIES][2];
    for (int i = 0; i < BODIES; i++) {
        ring[i][0] = cosf(6.2831853F * (float)i / BODIES);
        ring[i][1] = sinf(6.2831853F * (float)i / BODIES);
    }
    yoke_context *devices = yoke_open(NULL);
    yoke_program *program = yoke_compile(devices, source, NULL);
    yoke_array *places = yoke_array_adopt(devices, ring, 2UL * BODIES, YOKE_F32, sizeof(float));
    yoke_array *speeds = yoke_array_create(devices, 2UL * BODIES, YOKE_F32, sizeof(float));
    yoke_launch steps[] = {*YOKE_LAUNCH(.kernel = "pull", .global = {BODIES}, YOKE_ARGS(places, speeds, BODIES, 0.01F)),
                           *YOKE_LAUNCH(.kernel = "move", .global = {BODIES}, YOKE_ARGS(places, speeds, 0.01F))};
    uint64_t rounds;
    int failed = yoke_sequence_run(program,
                                   YOKE_SEQUENCE(.steps = steps, .step_count = 2, .rounds = 1000,
                                                 .after_round = has_shrunk, .user = places),
                                   &rounds) ||
                 yoke_array_release(places);
    if (failed) fprintf(stderr, "%s\n", yoke_error());
    yoke_close(devices);

    /* By symmetry it is still a ring. */
    float radius = hypotf(ring[0][0], ring[0][1]);
    for (int i = 0; i < BODIES; i++)
        failed |= !(fabsf(hypotf(ring[i][0], ring[i][1]) - radius) < 1e-3F && radius < 0.9F);
    printf("After %" PRIu64 " rounds the bodies are %s ring of radius %.3f.\n", rounds, failed ? "not a" : "a", radius);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
