/* Jobs whose input and result are the caller's own arrays: sequences, and single launches that move much. */
#include "programs.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_STEPS = 5, MOST_STEP_ARGS = 5, SUMMED_BY_GROUP = 16384 };

typedef struct host_work {
    const options *options;
    yoke_context *context;
    yoke_program *program;
    uint64_t side, cells, rounds;
    yoke_launch steps[MOST_STEPS];
    yoke_arg args[MOST_STEPS][MOST_STEP_ARGS];
    uint32_t step_count;
    yoke_array *scratch[2];
    void *result;
    void *start; /* what the result holds before each run, where that matters; or NULL */
    size_t result_bytes;
    bool is_rounded;
    atomic_bool stops;
    _Atomic double seconds; /* of a run beside the one that is timed */
} host_work;

static void add_step(host_work *w, const yoke_launch *l) {
    yoke_launch *step = &w->steps[w->step_count];
    *step = *l;
    step->args = memcpy(w->args[w->step_count++], l->args, l->arg_count * sizeof *l->args);
}

/* Takes over the memory. */
static void *placed(const host_work *w, void *data, size_t bytes) {
    if (!w->options->is_locked) return data;
    void *locked = yoke_locked_alloc(w->context, bytes);
    check(!locked);
    memcpy(locked, data, bytes);
    free(data);
    return locked;
}

static yoke_arg input(const host_work *w, void *data, size_t bytes) {
    return yoke_arg_host_const(placed(w, data, bytes), bytes, YOKE_BYTES, 1);
}

static yoke_arg output(host_work *w, size_t bytes, void *start) {
    w->start = start;
    w->result = placed(w, new_zeros(bytes), w->result_bytes = bytes);
    return yoke_arg_host(w->result, bytes, YOKE_BYTES, 1);
}

static yoke_arg scratch(host_work *w, int index, size_t bytes) {
    return yoke_kept(w->scratch[index] = yoke_array_create(w->context, bytes, YOKE_BYTES, 1));
}

static void picture(host_work *w) {
    uint64_t side = w->side, n = w->cells;
    yoke_arg rgb = input(w, new_random_words(3 * n / 4, 1), 3 * n), grey = scratch(w, 0, n), blurred = scratch(w, 1, n);
    add_step(w, YOKE_LAUNCH(.kernel = "grey", .global = {n}, YOKE_ARGS(rgb, grey)));
    add_step(w, YOKE_LAUNCH(.kernel = "blur", .global = {side, side}, YOKE_ARGS(grey, blurred, side)));
    add_step(w, YOKE_LAUNCH(.kernel = "edges", .global = {side, side}, YOKE_ARGS(blurred, output(w, n, NULL), side)));
}

static void add_light_steps(host_work *w, const yoke_arg *arrays) {
    static const char *const kernels[] = {"scale", "lower", "magnitude", "square", "lift"};
    for (int i = 0; i < 5; i++)
        add_step(w, YOKE_LAUNCH(.kernel = kernels[i], .global = {w->cells}, YOKE_ARGS(arrays[i], arrays[i + 1])));
}

static void light(host_work *w) {
    size_t bytes = w->cells * sizeof(float);
    yoke_arg a = scratch(w, 0, bytes), b = scratch(w, 1, bytes);
    add_light_steps(w,
                    (yoke_arg[]){input(w, new_random_floats(w->cells, 1), bytes), a, b, a, b, output(w, bytes, NULL)});
}

static void light_in_place(host_work *w) {
    yoke_arg x = output(w, w->cells * sizeof(float), new_random_floats(w->cells, 1));
    add_light_steps(w, (yoke_arg[]){x, x, x, x, x, x});
}

static void stencil(host_work *w) {
    uint64_t side = w->side, bytes = w->cells * sizeof(float);
    yoke_arg a = output(w, bytes, new_random_floats(w->cells, 1));
    yoke_arg b = yoke_arg_host(placed(w, new_zeros(bytes), bytes), bytes, YOKE_BYTES, 1);
    add_step(w, YOKE_LAUNCH(.kernel = "jacobi", .global = {side, side}, YOKE_ARGS(a, b, side)));
    add_step(w, YOKE_LAUNCH(.kernel = "jacobi", .global = {side, side}, YOKE_ARGS(b, a, side)));
    w->rounds = 50;
}

static void transpose(host_work *w) {
    uint64_t side = w->side, bytes = w->cells * sizeof(float);
    add_step(w, YOKE_LAUNCH(.kernel = "transpose", .global = {side, side}, .local = {16, 16},
                            YOKE_ARGS(input(w, new_random_floats(w->cells, 1), bytes), output(w, bytes, NULL), side)));
}

/* An odd multiplier permutes the numbers below a power of two. */
static void scatter(host_work *w) {
    uint64_t n = w->cells, bytes = n * sizeof(float);
    uint32_t *places = new_zeros(bytes);
    for (uint32_t i = 0; i < n; i++) places[i] = i * 2654435761U & (uint32_t)(n - 1);
    add_step(w, YOKE_LAUNCH(.kernel = "scatter", .global = {n},
                            YOKE_ARGS(input(w, new_random_floats(n, 1), bytes), input(w, places, bytes),
                                      output(w, bytes, NULL))));
}

static void reduce(host_work *w, const char *kernel, size_t bytes) {
    add_step(w, YOKE_LAUNCH(.kernel = kernel, .global = {w->cells / SUMMED_BY_GROUP * 256}, .local = {256},
                            YOKE_ARGS(input(w, new_random_words(w->cells, 1), 4 * w->cells),
                                      output(w, bytes, new_zeros(bytes)))));
}

static void sum(host_work *w) { reduce(w, "sum", sizeof(uint32_t)); }
static void histogram(host_work *w) { reduce(w, "histogram", 256 * sizeof(uint32_t)); }

static void sparse(host_work *w) {
    laplacian m = new_laplacian((int)w->side);
    size_t n = w->cells, bytes = n * sizeof(double);
    add_step(w, YOKE_LAUNCH(.kernel = "multiply", .global = {n},
                            YOKE_ARGS(input(w, m.starts, (n + 1) * sizeof(int)),
                                      input(w, m.columns, m.entries * sizeof(int)),
                                      input(w, m.values, m.entries * sizeof(double)), input(w, m.vector, bytes),
                                      output(w, bytes, NULL))));
    w->is_rounded = true;
}

static const struct host_job {
    const char *name;
    int side;
    void (*set_up)(host_work *w);
} jobs[] = {{"host-picture", 16384, picture},
            {"light", 16384, light},
            {"light-in-place", 16384, light_in_place},
            {"stencil", 8192, stencil},
            {"transpose", 16384, transpose},
            {"scatter", 8192, scatter},
            {"sum", 16384, sum},
            {"histogram", 16384, histogram},
            {"sparse", 4096, sparse}};

static void set_up(host_work *w, const struct host_job *j, const options *o) {
    *w = (host_work){.options = o, .side = (uint64_t)(j->side / o->divide), .rounds = 1};
    w->program = build_program(o, &w->context);
    w->cells = w->side * w->side;
    j->set_up(w);
}

static double run(void *user) {
    host_work *w = user;
    if (w->start) memcpy(w->result, w->start, w->result_bytes);
    double began = now();
    check(w->step_count == 1
              ? yoke_run(w->program, w->steps)
              : yoke_sequence_run(w->program,
                                  YOKE_SEQUENCE(.steps = w->steps, .step_count = w->step_count, .rounds = w->rounds,
                                                .scratch = w->scratch, .scratch_count = w->scratch[0] ? 2 : 0,
                                                .step_by_step = w->options->is_step_by_step),
                                  NULL));
    return now() - began;
}

/* The first call also tells what the first run has moved. */
static void inspect(void *user) {
    const host_work *w = user;
    yoke_traffic all = {0};
    for (uint32_t i = 0; i < yoke_device_count(w->context); i++) {
        yoke_traffic own = {.size = sizeof own};
        check(yoke_device_traffic(w->context, i, &own));
        all.bytes_up += own.bytes_up + own.bytes_down;
    }
    printf("moved %llu\n", (unsigned long long)all.bytes_up);
    if (w->is_rounded)
        print_rounded_checksum(w->result, w->result_bytes / sizeof(double));
    else
        print_exact_checksum(w->result, w->result_bytes);
    clear(w->result, w->result_bytes);
}

static void *run_beside(void *user) {
    host_work *w = user;
    double seconds = 0;
    for (int runs = 1; !w->stops; runs++) {
        seconds += run(w);
        if (!w->stops || runs == 1) w->seconds = seconds / runs;
    }
    return NULL;
}

bool time_host_job(const char *name, const options *o) {
    const struct host_job *j = jobs, *end = jobs + sizeof jobs / sizeof *jobs;
    while (j < end && strcmp(j->name, name) != 0) j++;
    if (j == end) return false;
    static host_work own, other;
    options beside = *o;
    pthread_t thread = {0};
    set_up(&own, j, o);
    if ((beside.devices = o->beside)) {
        set_up(&other, j, &beside);
        run(&other);
        require(!pthread_create(&thread, NULL, run_beside, &other), "no thread could be started");
    }
    time_runs(o, run, o->beside ? NULL : inspect, &own);
    other.stops = true;
    if (o->beside && !pthread_join(thread, NULL)) printf("beside %.9g\n", other.seconds);
    yoke_close(other.context);
    yoke_close(own.context);
    return true;
}
