/* Sequences, pipelines, pools and events' callbacks. */
#include "support/support.h"

#include <stdatomic.h>

static const char source[] = SOURCE(
    kernel void append(global ulong *x, int digit) {
        x[get_global_id(0)] = 10 * x[get_global_id(0)] + digit;
    } kernel void add(global const ulong *in, global ulong *out, int more) {
        out[get_global_id(0)] = in[get_global_id(0)] + more;
    } kernel void sum(global const ulong *in, global ulong *total, global ulong *out) { *out = *total += *in; });

static yoke_context *context;
static yoke_program *program;

static int open_devices(void **unused) {
    (void)unused;
    context = open_or_fail("sim,sim,cpu");
    program = compile_or_fail(context, source, NULL);
    return 0;
}

static int close_devices(void **unused) {
    (void)unused;
    yoke_close(context);
    return 0;
}

static yoke_array *new_numbers(uint64_t count) { return yoke_array_create(context, count, YOKE_U64, 8); }
static uint64_t first_of(yoke_array *a) { return *(uint64_t *)yoke_array_view(a, 0, 1, YOKE_READ); }

static int raise_and_stop_at_three(void *more, uint64_t rounds_done) {
    *(yoke_arg *)more = yoke_arg_uint(10 * rounds_done);
    return rounds_done == 3;
}

static void a_sequence_swaps_changes_and_stops(void **unused) {
    (void)unused;
    yoke_array *pair[] = {new_numbers(999), new_numbers(999)};
    yoke_arg args[] = {yoke_kept(pair[0]), yoke_kept(pair[1]), yoke_arg_int(1)};
    yoke_launch steps[] = {*YOKE_LAUNCH(.kernel = "add", .global = {999}, .args = args, .arg_count = 3),
                           *YOKE_LAUNCH(.kernel = "missing")};
    yoke_sequence sequence = {sizeof sequence, 1, steps, 100, pair, 1, .after_round = raise_and_stop_at_three,
                              .user = &args[2]};
    uint64_t rounds;
    assert_ok(yoke_run_sequence(program, &sequence, &rounds));
    assert_true(rounds == 3 && first_of(pair[0]) == 11 && first_of(pair[1]) == 31);
    sequence.step_count = 2;
    assert_refused(yoke_run_sequence(program, &sequence, &rounds), YOKE_ERROR_ARGUMENT, "no kernel 'missing'");
    assert_true(rounds == 0 && first_of(pair[1]) == 31);
}

static int pass_below(void *limit, const void *in, void *out) {
    *(uint64_t *)out = *(const uint64_t *)in;
    return *(uint64_t *)out >= *(uint64_t *)limit;
}

static void a_pipeline_keeps_order_and_state_up_to_a_failure(void **unused) {
    (void)unused;
    uint64_t limit = 100, to_pop, result;
    yoke_frame one = {1, 8, YOKE_U64, 0};
    yoke_stage stages[] = {
        {sizeof(yoke_stage), 1, program,
         YOKE_LAUNCH(.kernel = "add", .global = {1}, YOKE_ARGS(yoke_stage_input(), yoke_stage_output(), 1)), "sim:1",
         .output = one},
        {sizeof(yoke_stage), 1, program,
         YOKE_LAUNCH(.kernel = "sum", .global = {1},
                     YOKE_ARGS(yoke_stage_input(), yoke_kept(new_numbers(1)), yoke_stage_output())),
         .output = one},
        {sizeof(yoke_stage), .function = pass_below, .user = &limit, .output = one}};
    yoke_pipeline *p = yoke_pipeline_create(context, &one, stages, 3);
    for (uint64_t i = 0; i < 12; i++) assert_ok(yoke_pipeline_push(p, &i));
    assert_ok(yoke_pipeline_flush(p, &to_pop));
    assert_int_equal(to_pop, 12);
    for (uint64_t i = 1; i <= 12; i++) {
        assert_ok(yoke_pipeline_pop(p, &result));
        assert_int_equal(result, i * (i + 1) / 2);
    }
    assert_ok(yoke_pipeline_push(p, &(uint64_t){0}) || yoke_pipeline_flush(p, NULL) || yoke_pipeline_push(p, &limit));
    assert_refused(yoke_pipeline_flush(p, NULL), YOKE_ERROR_CANCELLED, "stage 2 failed on frame 13");
    assert_ok(yoke_pipeline_pop(p, &result));
    assert_int_equal(result, 79);
    assert_refused(yoke_pipeline_pop(p, &result), YOKE_ERROR_CANCELLED, "returned 1");
    yoke_pipeline_release(p);
    stages[0].output.type = YOKE_F64;
    assert_null(yoke_pipeline_create(context, &one, stages, 3));
    assert_contains(yoke_error(), "stage 0: parameter 'out'");
}

static void note_device(void *devices, yoke_status status, uint32_t device) {
    *(atomic_uint *)devices |= status ? 8 : 1U << device;
}

static yoke_status append(yoke_pool *pool, uint64_t *x, int digit, const char *devices, const yoke_task *how) {
    return yoke_pool_submit(
        pool, program,
        YOKE_LAUNCH(.kernel = "append", .global = {1}, .devices = devices, YOKE_ARGS(yoke_host(x, 1), digit)), how);
}

static void groups_and_barriers_order_a_pools_tasks(void **unused) {
    (void)unused;
    uint64_t x[20] = {0};
    atomic_uint used[COUNT(x)] = {0};
    yoke_pool *pool = yoke_pool_create(context, NULL, 7);
    for (int digit = 1; digit <= 5; digit++)
        for (size_t i = 0; i < COUNT(x); i++)
            assert_ok(
                append(pool, &x[i], digit, NULL, YOKE_TASK(.group = i + 1, .done = note_device, .user = &used[i])));
    for (int digit = 6; digit <= 9; digit++) {
        assert_ok(yoke_pool_barrier(pool));
        for (size_t i = 0; i < COUNT(x); i++) assert_ok(append(pool, &x[i], digit, NULL, NULL));
    }
    assert_ok(yoke_pool_release(pool));
    for (size_t i = 0; i < COUNT(x); i++) assert_true(x[i] == 123456789 && __builtin_popcount(used[i]) == 1);
}

static void tasks_go_to_the_devices_that_they_ask_for(void **unused) {
    (void)unused;
    uint64_t x = 0;
    atomic_uint used = 0;
    yoke_pool *pool = yoke_pool_create(context, "sim:0", 0);
    assert_ok(append(pool, &x, 1, "cpu", NULL));
    assert_int_equal(yoke_pool_wait(pool), YOKE_ERROR_NO_DEVICE);
    assert_ok(yoke_pool_add_devices(pool, "cpu") ||
              append(pool, &x, 1, "cpu", YOKE_TASK(.done = note_device, .user = &used)) || yoke_pool_wait(pool));
    assert_int_equal(atomic_exchange(&used, 0), 4);
    assert_ok(append(pool, &x, 2, NULL, YOKE_TASK(.on_every_device = true, .done = note_device, .user = &used)) ||
              yoke_pool_release(pool));
    assert_true(used == 5 && x == 122);
}

static void note_end(void *seen, yoke_status status) { *(atomic_int *)seen = status ? -1 : (int)devices_that_worked(); }

static void a_long_chain_of_launches_runs_in_order_and_calls_back(void **unused) {
    (void)unused;
    yoke_array *a = new_numbers(1);
    atomic_int seen = 0;
    for (int i = 1; i <= 1000; i++) {
        yoke_event *event =
            yoke_start(program, YOKE_LAUNCH(.kernel = "add", .global = {1}, .devices = i % 2 ? "sim:0" : "cpu",
                                            YOKE_ARGS(yoke_kept(a), yoke_kept(a), i)));
        if (i == 1000) assert_ok(yoke_on_end(event, note_end, &seen));
        yoke_event_release(event);
    }
    assert_int_equal(first_of(a), 500500);
    while (!seen) continue;
    assert_int_equal(seen, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_sequence_swaps_changes_and_stops),
                                       cmocka_unit_test(a_pipeline_keeps_order_and_state_up_to_a_failure),
                                       cmocka_unit_test(groups_and_barriers_order_a_pools_tasks),
                                       cmocka_unit_test(tasks_go_to_the_devices_that_they_ask_for),
                                       cmocka_unit_test(a_long_chain_of_launches_runs_in_order_and_calls_back)};
    return cmocka_run_group_tests(tests, open_devices, close_devices);
}
