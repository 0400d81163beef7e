/* Heat spreads over a plate. The plate stays on the devices, which trade only their edge rows between steps.
 * Usage: heat [SIDE [STEPS]] */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <yoke.h>

static const char source[] =
    "kernel void spread(global const float *now, global float *next, int side) {\n"
    "    int x = get_global_id(0), y = get_global_id(1);\n"
    "    float across = now[y * side + max(x - 1, 0)] + now[y * side + min(x + 1, side - 1)];\n"
    "    float down = now[max(y - 1, 0) * side + x] + now[min(y + 1, side - 1) * side + x];\n"
    "    next[y * side + x] = 0.25f * (across + down);\n"
    "}\n";

/* Returns the plate after the steps, on the devices that the selector picks. */
static const float *simulate(yoke_context *devices, yoke_program *program, const char *selector, int side, int steps) {
    size_t cells = (size_t)side * (size_t)side;
    yoke_array *plates[] = {yoke_array_create(devices, cells, YOKE_F32, sizeof(float)),
                            yoke_array_create(devices, cells, YOKE_F32, sizeof(float))};
    float *start = yoke_array_view(plates[0], 0, cells, YOKE_WRITE);
    for (size_t i = 0; start && i < cells; i++) start[i] = i % 97 ? 0 : 100;
    const yoke_launch *step = YOKE_LAUNCH(.kernel = "spread", .dimensions = 2, .global = {(size_t)side, (size_t)side},
                                          .devices = selector, YOKE_ARGS(plates[0], plates[1], side));
    if (yoke_sequence_run(
            program,
            YOKE_SEQUENCE(.steps = step, .step_count = 1, .rounds = (size_t)steps, .swaps = plates, .swap_count = 1),
            NULL))
        return NULL;
    const yoke_report *last = yoke_last_report();
    for (uint32_t i = 0; !selector && steps && i < last->device_count; i++)
        printf("%s: %" PRIu64 " rows; in the last step, %" PRIu64 " bytes up and %" PRIu64 " down\n",
               last->devices[i]->name, last->devices[i]->items / (size_t)side, last->devices[i]->bytes_up,
               last->devices[i]->bytes_down);
    return yoke_array_view(plates[steps % 2], 0, cells, YOKE_READ);
}

int main(int argc, char **argv) {
    long side = argc > 1 ? strtol(argv[1], NULL, 10) : 1024, steps = argc > 2 ? strtol(argv[2], NULL, 10) : 50;
    if (side < 1 || side > 40000 || steps < 0 || steps > 1000000)
        return fputs("Usage: heat [SIDE [STEPS]]\n", stderr), 2;
    yoke_context *devices = yoke_open(NULL);
    yoke_program *program = yoke_compile(devices, source, NULL);
    const float *shared = yoke_program_build(program) ? NULL : simulate(devices, program, NULL, (int)side, (int)steps);
    const float *alone = shared ? simulate(devices, program, "all:0", (int)side, (int)steps) : NULL;
    long same = 0;
    while (alone && same < side * side && shared[same] == alone[same]) same++;
    if (alone)
        puts(same == side * side ? "The plate is the same as on one device." : "The plate differs from one device's.");
    else
        fprintf(stderr, "%s\n", yoke_error());
    yoke_close(devices);
    return same == side * side ? EXIT_SUCCESS : EXIT_FAILURE;
}
