/* Measures kept arrays on the devices that a selector names. docs/benchmarks.md gives the method.
 * Usage: bench_kept launch SELECTOR | bench_kept heat SELECTOR | bench_kept spread SELECTOR [SIDE] */
#include "measure.h"

static const char source[] =
    "kernel void count(global float *x) { x[get_global_id(0)] += 1; }\n"
    "kernel void spread(global const float *now, global float *next, int side) {\n"
    "    int x = get_global_id(0), y = get_global_id(1);\n"
    "    float across = now[y * side + max(x - 1, 0)] + now[y * side + min(x + 1, side - 1)];\n"
    "    float down = now[max(y - 1, 0) * side + x] + now[min(y + 1, side - 1) * side + x];\n"
    "    next[y * side + x] = 0.25f * (across + down);\n"
    "}\n";

enum { SIDE = 8192, CELLS = SIDE * SIDE, STEPS = 200, RUNS = 3 };

static yoke_context *devices;
static yoke_program *program;

static void time_launches(void) {
    enum { LAUNCHES = 20000, BATCHES = 5 };
    yoke_array *x = yoke_array_create(devices, 256, YOKE_F32, sizeof(float));
    double best = 1;
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = now();
        for (int i = 0; i < LAUNCHES; i++) check(YOKE_RUN(program, "count", 256, yoke_kept(x)));
        best = fmin(best, (now() - start) / LAUNCHES);
    }
    const float *counts = yoke_array_view(x, 0, 256, YOKE_READ);
    check(!counts || counts[255] != LAUNCHES * BATCHES);
    printf("%.2f\n", best * 1e6);
}

typedef struct heat_run {
    double first, settled; /* seconds for all the steps: from the host, and the best of those that follow */
    uint64_t bytes;        /* moved in the last step */
    yoke_array *plate;
} heat_run;

static void run_steps(yoke_array **plates, const char *selector, bool as_loop) {
    for (int i = 0; i < (as_loop ? STEPS : 1); i++) {
        const yoke_launch *step = YOKE_LAUNCH(.kernel = "spread", .global = {SIDE, SIDE}, .devices = selector,
                                              YOKE_ARGS(yoke_kept(plates[i % 2]), yoke_kept(plates[1 - i % 2]), SIDE));
        check(as_loop ? yoke_run(program, step)
                      : yoke_sequence_run(program,
                                          YOKE_SEQUENCE(.steps = step, .step_count = 1, .rounds = STEPS,
                                                        .swaps = plates, .swap_count = 1),
                                          NULL));
    }
}

static heat_run run_heat(const char *selector, bool as_loop) {
    yoke_program_release(program);
    check(yoke_program_build(program = yoke_compile(devices, source, NULL)));
    yoke_array *plates[] = {yoke_array_create(devices, CELLS, YOKE_F32, sizeof(float)),
                            yoke_array_create(devices, CELLS, YOKE_F32, sizeof(float))};
    float *cells = yoke_array_view(plates[0], 0, CELLS, YOKE_WRITE);
    check(!cells);
    for (size_t i = 0; i < CELLS; i++) cells[i] = i % 97 ? 0 : 100;
    heat_run result = {0, INFINITY, 0, plates[0]};
    for (int run = 0; run < RUNS; run++) {
        double start = now();
        run_steps(plates, selector, as_loop);
        *(run ? &result.settled : &result.first) = fmin(now() - start, result.settled);
    }
    const yoke_report *last = yoke_last_report();
    for (uint32_t i = 0; i < last->device_count; i++)
        result.bytes += last->devices[i]->bytes_up + last->devices[i]->bytes_down;
    yoke_array_release(plates[1]);
    return result;
}

static void time_heat(void) {
    double rates = 0;
    heat_run alone = {0};
    for (uint32_t i = 0; i < yoke_device_count(devices); i++) {
        char selector[32];
        snprintf(selector, sizeof selector, "all:%u", i);
        yoke_array_release(alone.plate);
        alone = run_heat(selector, false);
        printf("%s alone: %.1f ms first, %.1f settled\n", yoke_device_at(devices, i)->name, alone.first * 1e3,
               alone.settled * 1e3);
        rates += 1 / alone.settled;
    }
    for (int as_loop = 0; as_loop < 2; as_loop++) {
        heat_run all = run_heat(NULL, as_loop);
        const void *ours = yoke_array_view(all.plate, 0, CELLS, YOKE_READ),
                   *theirs = yoke_array_view(alone.plate, 0, CELLS, YOKE_READ);
        check(!ours || !theirs || memcmp(ours, theirs, CELLS * sizeof(float)) != 0);
        printf("together, as a %s: %.1f ms first, %.1f settled: %.3f of the summed rates; %.1f rows move in a step\n",
               as_loop ? "loop" : "sequence", all.first * 1e3, all.settled * 1e3, 1 / all.settled / rates,
               (double)all.bytes / (SIDE * sizeof(float)));
        for (uint32_t i = 0; i < yoke_device_count(devices); i++)
            printf("    %.3f on device %u\n", (double)yoke_last_report()->devices[i]->items / CELLS, i);
        yoke_array_release(all.plate);
    }
}

static uint64_t all_traffic(void) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < yoke_device_count(devices); i++) {
        yoke_traffic own = {.size = sizeof own};
        check(yoke_device_traffic(devices, i, &own));
        bytes += own.bytes_up + own.bytes_down;
    }
    return bytes;
}

/* The first steps of a plain loop, and then the best of those that follow. */
static heat_run run_spread(int side, const float *start, float *end) {
    uint64_t cells = (uint64_t)side * (uint64_t)side;
    check(yoke_program_build(program = yoke_compile(devices, source, NULL)));
    yoke_array *plates[] = {yoke_array_create(devices, cells, YOKE_F32, sizeof(float)),
                            yoke_array_create(devices, cells, YOKE_F32, sizeof(float))};
    heat_run result = {.settled = INFINITY};
    for (int run = 0; run < RUNS; run++) {
        uint64_t before = all_traffic();
        double began = now();
        if (!run) check(yoke_array_write(plates[0], 0, cells, start));
        for (int i = 0; i < STEPS; i++)
            yoke_event_release(
                yoke_start(program, YOKE_LAUNCH(.kernel = "spread", .global = {(uint64_t)side, (uint64_t)side},
                                                YOKE_ARGS(plates[i % 2], plates[1 - i % 2], side))));
        check(yoke_finish(devices));
        *(run ? &result.settled : &result.first) = fmin(now() - began, result.settled);
        result.bytes = (all_traffic() - before) / STEPS;
    }
    check(yoke_array_read(plates[0], 0, cells, end));
    yoke_close(devices);
    return result;
}

/* Each term of the selector is one device. It runs alone with all its memory, and then all run with too little. */
static void time_spread(char *selector, int side) {
    size_t bytes = (size_t)side * (size_t)side * sizeof(float);
    float *start = malloc(bytes), *theirs = malloc(bytes), *ours = malloc(bytes);
    char capped[1024] = "";
    double rates = 0;
    check(!start || !theirs || !ours);
    for (size_t i = 0; i < bytes / sizeof(float); i++) start[i] = i % 97 ? 0 : 100;
    for (char *term; (term = strsep(&selector, ","));) {
        check(!(devices = yoke_open(term)));
        heat_run alone = run_spread(side, start, theirs);
        printf("%s alone: %.1f ms first, %.1f settled\n", term, alone.first * 1e3, alone.settled * 1e3);
        rates += 1 / alone.settled;
        size_t used = strlen(capped);
        snprintf(capped + used, sizeof capped - used, "%s%s:mem=%.0f", used ? "," : "", term, 0.6 * 2 * (double)bytes);
    }
    check(!(devices = yoke_open(capped)));
    heat_run all = run_spread(side, start, ours);
    check(memcmp(ours, theirs, bytes) != 0);
    printf("each capped at 0.6: %.1f ms first, %.1f settled: %.3f of the summed rates; %.1f rows move in a step\n",
           all.first * 1e3, all.settled * 1e3, 1 / all.settled / rates,
           (double)all.bytes / ((double)side * sizeof(float)));
    free(start);
    free(theirs);
    free(ours);
}

int main(int argc, char **argv) {
    if (argc > 2 && !strcmp(argv[1], "spread"))
        return time_spread(argv[2], argc > 3 ? (int)strtol(argv[3], NULL, 10) : SIDE), EXIT_SUCCESS;
    if (argc != 3) return fputs("Usage: bench_kept launch|heat|spread SELECTOR\n", stderr), 2;
    devices = yoke_open(argv[2]);
    check(!(program = yoke_compile(devices, source, NULL)));
    (strcmp(argv[1], "heat") ? time_launches : time_heat)();
    yoke_close(devices);
    return EXIT_SUCCESS;
}
