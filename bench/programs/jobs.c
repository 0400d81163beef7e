/* Whole programs, as a newcomer writes them: create arrays, write them, start launches in a loop, and read the result.
 * programs_cupy.py has the same jobs, with the same arrays in the same order. */
#include "programs.h"

enum { MOST_ARRAYS = 10, MOST_STEPS = 1024, MOST_STEP_ARGS = 4 };

typedef struct array {
    yoke_type type;
    size_t count;
    void *input; /* what each run writes to it first, or NULL */
    yoke_array *kept;
} array;

/* The launches of a run, collected for a sequence. */
typedef struct step_list {
    yoke_launch steps[MOST_STEPS];
    yoke_arg args[MOST_STEPS][MOST_STEP_ARGS];
    uint32_t count;
} step_list;

typedef struct work work;

typedef struct job {
    const char *name;
    int side, steps;
    void (*make_arrays)(work *w); /* the first one ends up with the result */
    void (*loop)(work *w);
    void (*sequence)(work *w); /* NULL unless launches bound its speed */
} job;

struct work {
    const job *job;
    bool as_sequence;
    int side, steps;
    size_t cells;
    array arrays[MOST_ARRAYS];
    int array_count;
    void *result;
    yoke_context *context;
    yoke_program *program;
    step_list *collected; /* unless NULL, start() puts launches here */
};

static size_t size_of(yoke_type type) { return type == YOKE_U8 ? 1 : type == YOKE_F64 ? 8 : 4; }
static size_t result_bytes(const work *w) { return w->arrays[0].count * size_of(w->arrays[0].type); }
static yoke_arg kept(const work *w, int index) { return yoke_kept(w->arrays[index].kept); }

static void add_array(work *w, yoke_type type, size_t count, void *input) {
    w->arrays[w->array_count++] = (array){type, count, input, NULL};
}

static void collect(step_list *list, const yoke_launch *launch) {
    require(list->count < MOST_STEPS && launch->arg_count <= MOST_STEP_ARGS, "the sequence is too large for its list");
    yoke_launch *step = &list->steps[list->count];
    *step = *launch;
    step->args = memcpy(list->args[list->count++], launch->args, launch->arg_count * sizeof *launch->args);
}

static void start(work *w, const yoke_launch *launch) {
    if (w->collected) {
        collect(w->collected, launch);
        return;
    }
    yoke_event *event = yoke_start(w->program, launch);
    check(!event);
    yoke_event_release(event);
}

/* For a loop whose scalars change: one round, with a step for each launch. */
static void loop_as_sequence(work *w) {
    static step_list list;
    list.count = 0;
    w->collected = &list;
    w->job->loop(w);
    w->collected = NULL;
    check(
        yoke_sequence_run(w->program, YOKE_SEQUENCE(.steps = list.steps, .step_count = list.count, .rounds = 1), NULL));
}

/* ---- axpy ---- */

static void make_vectors(work *w) {
    add_array(w, YOKE_F32, w->cells, new_random_floats(w->cells, 1));
    add_array(w, YOKE_F32, w->cells, new_random_floats(w->cells, 2));
}

static void axpy(work *w) {
    start(w, YOKE_LAUNCH(.kernel = "axpy", .global = {w->cells}, YOKE_ARGS(2.5F, kept(w, 1), kept(w, 0))));
}

/* ---- A picture ---- */

enum { EDGES, RGB, GREY, BLURRED };

static void make_pictures(work *w) {
    add_array(w, YOKE_U8, w->cells, NULL);
    add_array(w, YOKE_U8, 3 * w->cells, new_random_words(3 * w->cells / 4, 1));
    add_array(w, YOKE_U8, w->cells, NULL);
    add_array(w, YOKE_U8, w->cells, NULL);
}

static void find_edges(work *w) {
    uint64_t side = (uint64_t)w->side;
    start(w, YOKE_LAUNCH(.kernel = "grey", .global = {w->cells}, YOKE_ARGS(kept(w, RGB), kept(w, GREY))));
    start(w, YOKE_LAUNCH(.kernel = "blur", .global = {side, side}, YOKE_ARGS(kept(w, GREY), kept(w, BLURRED), side)));
    start(w, YOKE_LAUNCH(.kernel = "edges", .global = {side, side}, YOKE_ARGS(kept(w, BLURRED), kept(w, EDGES), side)));
}

/* ---- Stencils. The count of steps is even. ---- */

static void make_plates(work *w) {
    add_array(w, YOKE_F32, w->cells, new_random_floats(w->cells, 1));
    add_array(w, YOKE_F32, w->cells, NULL);
}

static void jacobi(work *w) {
    uint64_t side = (uint64_t)w->side;
    for (int i = 0; i < w->steps; i++)
        start(w, YOKE_LAUNCH(.kernel = "jacobi", .global = {side, side},
                             YOKE_ARGS(kept(w, i % 2), kept(w, 1 - i % 2), side)));
}

static void jacobi_as_sequence(work *w) {
    uint64_t side = (uint64_t)w->side;
    yoke_array *pair[] = {w->arrays[0].kept, w->arrays[1].kept};
    const yoke_launch *step =
        YOKE_LAUNCH(.kernel = "jacobi", .global = {side, side}, YOKE_ARGS(kept(w, 0), kept(w, 1), side));
    check(yoke_sequence_run(
        w->program,
        YOKE_SEQUENCE(.steps = step, .step_count = 1, .rounds = (uint64_t)w->steps, .swaps = pair, .swap_count = 1),
        NULL));
}

enum { TILES = 2, TILE_SIDE = 16, INNER_SIDE = TILE_SIDE - 2 };

static void make_tiled_plates(work *w) {
    size_t across = ((size_t)w->side + INNER_SIDE - 1) / INNER_SIDE, count = across * across;
    int *tiles = new_zeros(count * sizeof *tiles);
    for (size_t i = 0; i < count; i++) tiles[i] = (int)i;
    make_plates(w);
    add_array(w, YOKE_I32, count, tiles);
}

static void tiled(work *w) {
    for (int i = 0; i < w->steps; i++)
        start(w, YOKE_LAUNCH(.kernel = "tiled", .global = {w->arrays[TILES].count * TILE_SIDE, TILE_SIDE},
                             .local = {TILE_SIDE, TILE_SIDE},
                             YOKE_ARGS(kept(w, TILES), kept(w, i % 2), kept(w, 1 - i % 2), w->side)));
}

/* Runs one more step, for its report. */
static void print_class_of_tiles(work *w) {
    static step_list list;
    w->collected = &list;
    tiled(w);
    w->collected = NULL;
    check(yoke_run(w->program, list.steps));
    const yoke_report *report = yoke_last_report();
    for (uint32_t i = 0; i < report->param_count; i++)
        if (strcmp(report->params[i]->name, "next") == 0) printf("class %s\n", report->params[i]->class_name);
}

/* ---- Elimination, on a matrix whose diagonal dominates ---- */

static void make_matrix(work *w) {
    float *a = new_random_floats(w->cells, 1);
    for (size_t i = 0; i < w->cells; i += (size_t)w->side + 1) a[i] += (float)w->side;
    add_array(w, YOKE_F32, w->cells, a);
}

static void eliminate(work *w) {
    uint64_t side = (uint64_t)w->side;
    for (int pivot = 0; pivot < w->steps; pivot++)
        start(w, YOKE_LAUNCH(.kernel = "eliminate", .global = {side, side}, YOKE_ARGS(kept(w, 0), side, pivot)));
}

/* ---- Bitonic sort ---- */

static void make_keys(work *w) { add_array(w, YOKE_U32, w->cells, new_random_words(w->cells, 1)); }

static void sort(work *w) {
    for (size_t run = 2; run <= w->cells; run *= 2)
        for (size_t stride = run / 2; stride; stride /= 2)
            start(w, YOKE_LAUNCH(.kernel = "bitonic", .global = {w->cells}, YOKE_ARGS(kept(w, 0), run, stride)));
}

/* ---- Conjugate gradients, on the five-point Laplacian of a square ---- */

enum { X, STARTS, COLUMNS, VALUES, B, R, P, Q, SUMS, DOTS };
enum { GROUP_ITEMS = 256, GROUP_ELEMENTS = 1024, SLOT_OF_PQ = 2 };

#define SOLVED 1e-12 /* r.r; the full size never gets there */

static void make_system(work *w) {
    laplacian m = new_laplacian(w->side);
    add_array(w, YOKE_F64, w->cells, NULL);
    add_array(w, YOKE_I32, w->cells + 1, m.starts);
    add_array(w, YOKE_I32, m.entries, m.columns);
    add_array(w, YOKE_F64, m.entries, m.values);
    add_array(w, YOKE_F64, w->cells, m.vector);
    for (int i = R; i <= Q; i++) add_array(w, YOKE_F64, w->cells, NULL);
    add_array(w, YOKE_F64, w->cells / GROUP_ELEMENTS, NULL);
    add_array(w, YOKE_F64, SLOT_OF_PQ + 1, NULL);
}

static void dot(work *w, int a, int b, int slot) {
    size_t groups = w->cells / GROUP_ELEMENTS;
    start(w, YOKE_LAUNCH(.kernel = "dot_groups", .global = {groups * GROUP_ITEMS}, .local = {GROUP_ITEMS},
                         YOKE_ARGS(kept(w, a), kept(w, b), kept(w, SUMS))));
    start(w, YOKE_LAUNCH(.kernel = "dot_total", .global = {GROUP_ITEMS}, .local = {GROUP_ITEMS},
                         YOKE_ARGS(kept(w, SUMS), groups, kept(w, DOTS), slot)));
}

static void solve(work *w) {
    start(w, YOKE_LAUNCH(.kernel = "begin", .global = {w->cells},
                         YOKE_ARGS(kept(w, B), kept(w, X), kept(w, R), kept(w, P))));
    dot(w, R, R, 0);
    double residual = INFINITY;
    for (int step = 0; step < w->steps && residual > SOLVED; step++) {
        int old = step % 2;
        start(w, YOKE_LAUNCH(.kernel = "multiply", .global = {w->cells},
                             YOKE_ARGS(kept(w, STARTS), kept(w, COLUMNS), kept(w, VALUES), kept(w, P), kept(w, Q))));
        dot(w, P, Q, SLOT_OF_PQ);
        start(w, YOKE_LAUNCH(.kernel = "advance", .global = {w->cells},
                             YOKE_ARGS(kept(w, DOTS), old, kept(w, P), kept(w, Q), kept(w, X), kept(w, R))));
        dot(w, R, R, 1 - old);
        start(w, YOKE_LAUNCH(.kernel = "turn", .global = {w->cells},
                             YOKE_ARGS(kept(w, DOTS), old, kept(w, R), kept(w, P))));
        check(yoke_array_read(w->arrays[DOTS].kept, (uint64_t)(1 - old), 1, &residual));
    }
}

/* ---- Running a job ---- */

static const job jobs[] = {
    {"axpy", 16384, 0, make_vectors, axpy, NULL},
    {"picture", 16384, 0, make_pictures, find_edges, NULL},
    {"jacobi", 8192, 200, make_plates, jacobi, NULL},
    {"small-jacobi", 512, 4000, make_plates, jacobi, jacobi_as_sequence},
    {"elimination", 2048, 1024, make_matrix, eliminate, loop_as_sequence},
    {"bitonic", 4096, 0, make_keys, sort, loop_as_sequence},
    {"solver", 1024, 300, make_system, solve, NULL},
    {"merged", 8192, 200, make_tiled_plates, tiled, NULL},
};

/* The first run creates the arrays, and later ones use them again. */
static double run_job(void *user) {
    work *w = user;
    double began = now();
    for (array *a = w->arrays; a < w->arrays + w->array_count; a++) {
        if (!a->kept) a->kept = yoke_array_create(w->context, a->count, a->type, size_of(a->type));
        check(!a->kept || (a->input && yoke_array_write(a->kept, 0, a->count, a->input)));
    }
    (w->as_sequence ? w->job->sequence : w->job->loop)(w);
    check(yoke_array_read(w->arrays[0].kept, 0, w->arrays[0].count, w->result));
    return now() - began;
}

static void print_and_clear_result(void *user) {
    const work *w = user;
    if (w->arrays[0].type == YOKE_F64)
        print_rounded_checksum(w->result, w->arrays[0].count);
    else
        print_exact_checksum(w->result, result_bytes(w));
    clear(w->result, result_bytes(w));
}

bool time_job(const char *name, const options *o) {
    const job *j = jobs, *end = jobs + sizeof jobs / sizeof *jobs;
    while (j < end && strcmp(j->name, name) != 0) j++;
    if (j == end) return false;
    require(!o->as_sequence || j->sequence, "only small-jacobi, elimination and bitonic run as sequences");
    work w = {
        .job = j, .as_sequence = o->as_sequence, .side = j->side / o->divide, .steps = j->steps / o->divide / 2 * 2};
    w.cells = (size_t)w.side * (size_t)w.side;
    j->make_arrays(&w);
    w.result = new_zeros(result_bytes(&w));
    w.program = build_program(o, &w.context);
    time_runs(o, run_job, print_and_clear_result, &w);
    if (j->loop == tiled) print_class_of_tiles(&w);
    yoke_close(w.context);
    for (int i = 0; i < w.array_count; i++) free(w.arrays[i].input);
    free(w.result);
    return true;
}
