/* Measures kept arrays, pipelines and pools on `sim` devices and the CPU. docs/benchmarks.md gives the method. */
#include "measure.h"

#include <sys/resource.h>

static const char source[] = "kernel void empty(void) {}\n"
                             "kernel void count(global uchar *x) { x[get_global_id(0)]++; }\n"
                             "kernel void rows(global uchar *x) { x[get_global_id(1) * 1024 + get_global_id(0)]++; }\n"
                             "kernel void pass(global const uchar *in, global uchar *out) {\n"
                             "    out[get_global_id(0)] = in[get_global_id(0)] + 1;\n"
                             "}\n";

static yoke_context *devices;
static yoke_program *program;

static void use(const char *selector) {
    yoke_close(devices);
    devices = yoke_open(selector);
    program = yoke_compile(devices, source, NULL);
    check(yoke_program_build(program));
}

/* The slowest stage takes 10 ms a frame, and each way over a link 4 ms. */
static void time_pipeline(void) {
    enum { ITEMS = 100000, FRAMES = 200, AHEAD = 10 };
    static unsigned char frame[ITEMS];
    use("sim:rate=15M:link=25M,sim:rate=10M:link=25M,sim:rate=12M:link=25M");
    const yoke_launch *pass =
        YOKE_LAUNCH(.kernel = "pass", .global = {ITEMS}, YOKE_ARGS(yoke_arg_stage_input(), yoke_arg_stage_output()));
    yoke_frame shape = {ITEMS, 1, YOKE_U8, 0};
    yoke_stage stages[] = {{sizeof(yoke_stage), 1, program, pass, "sim:0", .output = shape},
                           {sizeof(yoke_stage), 1, program, pass, "sim:1", .output = shape},
                           {sizeof(yoke_stage), 1, program, pass, "sim:2", .output = shape}};
    yoke_pipeline *pipeline = yoke_pipeline_create(devices, &shape, stages, 3);
    double start = now();
    for (int i = 0; i < FRAMES + AHEAD; i++) {
        if (i >= AHEAD) check(yoke_pipeline_pop(pipeline, frame) || frame[ITEMS - 1] != i - AHEAD + 3);
        if (i < FRAMES) check(yoke_pipeline_push(pipeline, memset(frame, i, ITEMS)));
    }
    printf("pipeline of three stages: %.3f of the slowest one's rate\n", FRAMES * 0.01 / (now() - start));
    yoke_pipeline_release(pipeline);
}

static void time_uneven_tasks(void) {
    enum { TASKS = 10000, MOST = 8000 };
    unsigned char *all = calloc(TASKS, MOST);
    size_t items = 0, done = 0;
    check(!all);
    use("sim:rate=4M,sim:rate=2M,sim:rate=1M");
    yoke_pool *pool = yoke_pool_create(devices, NULL, 0);
    double start = now();
    for (size_t i = 0; i < TASKS; i++) {
        size_t size = 1 + i * i * 7919 % MOST;
        check(yoke_pool_submit(
            pool, program, YOKE_LAUNCH(.kernel = "count", .global = {size}, YOKE_ARGS(yoke_host(all + items, size))),
            NULL));
        items += size;
    }
    check(yoke_pool_release(pool));
    printf("10,000 uneven tasks: %.3f of the summed rates\n", (double)items / 7e6 / (now() - start));
    while (done < items && all[done] == 1) done++;
    check(done < items);
    free(all);
}

static void time_empty_tasks(void) {
    enum { TASKS = 500000 };
    use("cpu");
    yoke_pool *pool = yoke_pool_create(devices, NULL, 0);
    double start = now();
    for (int i = 0; i < TASKS; i++)
        check(yoke_pool_submit(pool, program, YOKE_LAUNCH(.kernel = "empty", .global = {1}), NULL));
    check(yoke_pool_release(pool));
    printf("an empty task on the CPU: %.2f us\n", (now() - start) / TASKS * 1e6);
}

static long peak_kibibytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void watch_memory(void) {
    enum { LAUNCHES = 1000000 };
    use("sim");
    yoke_array *x = yoke_array_create(devices, 64, YOKE_U8, 1);
    long early = 0;
    for (int i = 0; i < LAUNCHES; i++) {
        check(YOKE_RUN(program, "count", 64, yoke_kept(x)));
        if (i == 1000) early = peak_kibibytes();
    }
    const unsigned char *counts = yoke_array_view(x, 0, 64, YOKE_READ);
    check(!counts || counts[63] != LAUNCHES % 256);
    printf("a million launches: the process grew by %ld KiB\n", peak_kibibytes() - early);
}

/* Of an array of `rows` rows of 1 KiB, a launch touches all, or the start of each row. */
static double time_size(size_t rows, bool is_kept, bool is_strided) {
    unsigned char *x = calloc(rows, 1024);
    check(!x);
    memset(x, 1, rows * 1024);
    yoke_array *kept = is_kept ? yoke_array_adopt(devices, x, rows * 1024, YOKE_U8, 1) : NULL;
    double start = now();
    check(yoke_run(program, YOKE_LAUNCH(.kernel = "rows", .global = {is_strided ? 64 : 1024, rows}, .chunks = 8,
                                        YOKE_ARGS(kept ? yoke_kept(kept) : yoke_host(x, rows * 1024)))) ||
          yoke_array_release(kept));
    double seconds = now() - start;
    check(x[rows * 1024 - 1024] != 2);
    free(x);
    return seconds;
}

static void watch_scaling(void) {
    enum { ROWS = 100000 };
    use("sim,sim");
    for (int way = 0; way < 4; way++) {
        double small = time_size(ROWS, way & 1, way & 2), large = time_size(10UL * ROWS, way & 1, way & 2);
        printf("0.1 and 1 GB, %s, %s: %.3f and %.3f s; peak %ld MiB\n", way & 1 ? "kept" : "the caller's",
               way & 2 ? "strided" : "all", small, large, peak_kibibytes() / 1024);
    }
}

int main(void) {
    watch_memory();
    watch_scaling();
    time_pipeline();
    time_uneven_tasks();
    time_empty_tasks();
    yoke_close(devices);
    return EXIT_SUCCESS;
}
