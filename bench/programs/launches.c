/* Single launches: one that runs whole on host arrays, and what a tiny one costs. */
#include "programs.h"

/* ---- An atomic append, which keeps a tenth of 512 MiB ---- */

typedef struct appending {
    yoke_program *program;
    size_t items, room;
    float *in, *out;
    uint32_t count;
} appending;

static double run_append(void *user) {
    appending *a = user;
    a->count = 0;
    double start = now();
    check(YOKE_RUN(a->program, "append", a->items, yoke_host(a->in, a->items), 0.9F, yoke_host(a->out, a->room),
                   yoke_host(&a->count, 1)));
    return now() - start;
}

static void print_and_clear_appended(void *user) {
    const appending *a = user;
    check(a->count > a->room);
    print_unordered_checksum(a->out, a->count * sizeof *a->out);
    clear(a->out, a->count * sizeof *a->out);
}

static void time_appending(const options *o, size_t items_for_each_place) {
    yoke_context *context;
    appending a = {.items = ((size_t)1 << 27) / (size_t)o->divide / (size_t)o->divide};
    a.in = new_random_floats(a.items, 1);
    a.room = a.items / items_for_each_place;
    a.out = new_zeros(a.room * sizeof *a.out);
    a.program = build_program(o, &context);
    time_runs(o, run_append, print_and_clear_appended, &a);
    yoke_close(context);
    free(a.in);
    free(a.out);
}

void time_append(const options *o) { time_appending(o, 8); }
void time_roomy_append(const options *o) { time_appending(o, 1); }

/* ---- Tiny launches. A run is many of them, and gives the time of one. ---- */

typedef struct tiny {
    yoke_context *context;
    yoke_program *program;
    yoke_array *x, *y;
    int each_run, done;
} tiny;

static tiny open_tiny(const options *o, uint64_t elements) {
    tiny t = {.each_run = TINY_LAUNCHES / o->divide};
    t.program = build_program(o, &t.context);
    t.x = yoke_array_create(t.context, elements, YOKE_F32, sizeof(float));
    t.y = yoke_array_create(t.context, elements, YOKE_F32, sizeof(float));
    check(!t.y || yoke_array_fill(t.x, 0, elements, &(float){1}));
    return t;
}

static double run_blocking(void *user) {
    tiny *t = user;
    double start = now();
    for (int i = 0; i < t->each_run; i++) check(YOKE_RUN(t->program, "tick", TINY_ITEMS, yoke_kept(t->y)));
    t->done += t->each_run;
    return (now() - start) / t->each_run;
}

/* Until the last one has ended. */
static double run_started(void *user) {
    tiny *t = user;
    double start = now();
    for (int i = 1; i <= t->each_run; i++) {
        yoke_event *event =
            yoke_start(t->program, YOKE_LAUNCH(.kernel = "tick", .global = {TINY_ITEMS}, YOKE_ARGS(yoke_kept(t->y))));
        check(!event || (i == t->each_run && yoke_event_wait(event)));
        yoke_event_release(event);
    }
    t->done += t->each_run;
    return (now() - start) / t->each_run;
}

static void time_ticks(const options *o, run_fn run) {
    tiny t = open_tiny(o, TINY_ITEMS);
    float y[TINY_ITEMS];
    time_runs(o, run, NULL, &t);
    check(yoke_array_read(t.y, 0, TINY_ITEMS, y));
    for (int i = 0; i < TINY_ITEMS; i++) check(y[i] != (float)t.done);
    yoke_close(t.context);
}

void time_blocking(const options *o) { time_ticks(o, run_blocking); }
void time_started(const options *o) { time_ticks(o, run_started); }

/* The scalar never takes a value twice, so that nothing can be remembered by it. Only the host's loop is timed, but a
 * run is far longer than any queue. */
static double run_sliding(void *user) {
    tiny *t = user;
    double start = now();
    for (int i = 0; i < t->each_run; i++, t->done++) {
        yoke_event *event = yoke_start(t->program, YOKE_LAUNCH(.kernel = "slide", .global = {TINY_ITEMS},
                                                               YOKE_ARGS(yoke_kept(t->x), yoke_kept(t->y), t->done)));
        check(!event);
        yoke_event_release(event);
    }
    double seconds = now() - start;
    check(yoke_array_read(t->y, (uint64_t)t->done - 1, 1, &(float){0})); /* waits for them */
    return seconds / t->each_run;
}

void check_slid(const float *y, int launches) {
    for (int i = 0, covering = 0; i < SLIDE_ELEMENTS; i++) {
        covering += (i < launches) - (i >= TINY_ITEMS && i - TINY_ITEMS < launches);
        require(y[i] == (float)covering, "a result is wrong");
    }
}

void time_scalar(const options *o) {
    static float y[SLIDE_ELEMENTS];
    tiny t = open_tiny(o, SLIDE_ELEMENTS);
    time_runs(o, run_sliding, NULL, &t);
    check(yoke_array_read(t.y, 0, SLIDE_ELEMENTS, y));
    check_slid(y, t.done);
    yoke_close(t.context);
}
