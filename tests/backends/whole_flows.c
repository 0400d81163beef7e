/* whole_flows FILE SELECTOR: runs a kernel that cannot be split with kept arrays, and in a sequence, a pipeline and a
 * pool. FILE has `advance(const int *in, int *out, int more)`, which sets out[i] = 2 * in[i] + more. */
#include "../support/support.h"

#include <stdatomic.h>

enum { N = 256, TASKS = 12 };

/* This one splits, so that the whole kernel meets arrays that lie on several devices. */
static const char splitting_source[] = SOURCE(kernel void add_index(global int *x) {
    int i = get_global_id(0);
    x[i] += i;
});

static const char *file, *selector;
static yoke_context *context;
static yoke_program *whole, *splitting;

#define ADVANCE(in, out, more) YOKE_LAUNCH(.kernel = "advance", .global = {N}, YOKE_ARGS(in, out, more))

static int open_devices(void **unused) {
    (void)unused;
    context = open_or_fail(selector);
    splitting = compile_or_fail(context, splitting_source, NULL);
    assert_ok(!(whole = yoke_compile_file(context, file, NULL)));
    return 0;
}

static int close_devices(void **unused) {
    (void)unused;
    yoke_close(context);
    return 0;
}

static void add_index(yoke_array *a) {
    assert_ok(yoke_run(splitting, YOKE_LAUNCH(.kernel = "add_index", .global = {N}, .local = {32}, .chunks = 4,
                                              YOKE_ARGS(yoke_kept(a)))));
}

static yoke_array *new_zeros(void) { return yoke_array_create(context, N, YOKE_I32, sizeof(int)); }

static yoke_array *new_indices(void) {
    yoke_array *a = new_zeros();
    add_index(a);
    return a;
}

static void assert_line(const int *values, int slope, int start) {
    assert_ok(!values);
    for (int i = 0; values && i < N; i++) assert_int_equal(values[i], slope * i + start);
}

static const int *view(yoke_array *a) { return yoke_array_view(a, 0, N, YOKE_READ); }

static void kept_arrays_pass_between_whole_and_split_launches(void **unused) {
    (void)unused;
    yoke_array *a = new_indices(), *b = new_zeros();
    assert_ok(yoke_run(whole, ADVANCE(yoke_kept(a), yoke_kept(b), 1)));
    assert_non_null(yoke_last_report()->why_whole);
    assert_int_equal(devices_that_worked(), 1);
    add_index(b);
    yoke_event_release(yoke_start(whole, ADVANCE(yoke_kept(b), yoke_kept(a), 2)));
    yoke_event_release(yoke_start(whole, ADVANCE(yoke_kept(a), yoke_kept(b), 3)));
    assert_line(view(b), 12, 11);
    assert_line(view(a), 6, 4);
}

static void a_sequence_swaps_its_arrays(void **unused) {
    (void)unused;
    yoke_array *pair[] = {new_indices(), new_zeros()};
    assert_ok(yoke_sequence_run(whole,
                                YOKE_SEQUENCE(.steps = ADVANCE(yoke_kept(pair[0]), yoke_kept(pair[1]), 1),
                                              .step_count = 1, .rounds = 5, .swaps = pair, .swap_count = 1),
                                NULL));
    assert_line(view(pair[0]), 16, 15);
    assert_line(view(pair[1]), 32, 31);
}

/* "all" includes the devices that do not take the code. */
static void a_pipeline_finds_devices_that_take_the_code(void **unused) {
    (void)unused;
    yoke_frame shape = {N, sizeof(int), YOKE_I32, 0};
    const yoke_launch *step = ADVANCE(yoke_arg_stage_input(), yoke_arg_stage_output(), 1);
    yoke_stage stages[] = {{sizeof(yoke_stage), 1, whole, step, "all", .output = shape},
                           {sizeof(yoke_stage), 1, whole, step, "all", .output = shape},
                           {sizeof(yoke_stage), 1, whole, step, .output = shape}};
    yoke_pipeline *p = yoke_pipeline_create(context, &shape, stages, COUNT(stages));
    int frame[N];
    for (int number = 0; number < 10; number++) {
        for (int i = 0; i < N; i++) frame[i] = i + number;
        assert_ok(yoke_pipeline_push(p, frame));
    }
    for (int number = 0; number < 10; number++) {
        assert_ok(yoke_pipeline_pop(p, frame));
        assert_line(frame, 8, 8 * number + 7);
    }
    yoke_pipeline_release(p);
}

static void count_if_it_ran_there(void *count, yoke_status status, uint32_t device) {
    *(atomic_int *)count += !status && yoke_last_report()->devices[device]->items == N;
}

static void a_pool_finds_devices_that_take_the_code(void **unused) {
    (void)unused;
    static int results[TASKS][N];
    atomic_int count = 0;
    yoke_array *start = new_indices();
    yoke_pool *pool = yoke_pool_create(context, NULL, 0);
    for (int i = 0; i < TASKS; i++) {
        yoke_array *between = new_zeros();
        const yoke_task *how = YOKE_TASK(.group = i + 1, .done = count_if_it_ran_there, .user = &count);
        assert_ok(yoke_pool_submit(pool, whole, ADVANCE(yoke_kept(start), yoke_kept(between), i), how));
        assert_ok(yoke_pool_submit(pool, whole, ADVANCE(yoke_kept(between), yoke_host(results[i], N), 1), how));
    }
    assert_ok(yoke_pool_wait(pool));
    for (int i = 0; i < TASKS; i++) {
        assert_line(results[i], 4, 2 * i + 1);
        assert_ok(yoke_pool_submit(pool, whole, ADVANCE(yoke_kept(start), yoke_host(results[i], N), -i),
                                   YOKE_TASK(.done = count_if_it_ran_there, .user = &count)));
    }
    assert_ok(yoke_pool_release(pool));
    for (int i = 0; i < TASKS; i++) assert_line(results[i], 2, -i);
    assert_int_equal(count, 3 * TASKS);
}

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: whole_flows FILE SELECTOR\n", stderr), 2;
    file = argv[1];
    selector = argv[2];
    const struct CMUnitTest tests[] = {cmocka_unit_test(kept_arrays_pass_between_whole_and_split_launches),
                                       cmocka_unit_test(a_sequence_swaps_its_arrays),
                                       cmocka_unit_test(a_pipeline_finds_devices_that_take_the_code),
                                       cmocka_unit_test(a_pool_finds_devices_that_take_the_code)};
    return cmocka_run_group_tests(tests, open_devices, close_devices);
}
