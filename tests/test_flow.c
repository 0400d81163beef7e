/* Sequences, pipelines, pools and events' callbacks. */
#include "support/support.h"

#include <pthread.h>
#include <sched.h>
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
    assert_ok(yoke_sequence_run(program, &sequence, &rounds));
    assert_true(rounds == 3 && first_of(pair[0]) == 11 && first_of(pair[1]) == 31);
    sequence.step_count = 2;
    assert_refused(yoke_sequence_run(program, &sequence, &rounds), YOKE_ERROR_ARGUMENT, "no kernel 'missing'");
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
         YOKE_LAUNCH(.kernel = "add", .global = {1}, YOKE_ARGS(yoke_arg_stage_input(), yoke_arg_stage_output(), 1)),
         "sim:1", .output = one},
        {sizeof(yoke_stage), 1, program,
         YOKE_LAUNCH(.kernel = "sum", .global = {1},
                     YOKE_ARGS(yoke_arg_stage_input(), yoke_kept(new_numbers(1)), yoke_arg_stage_output())),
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

static int pass_when_open(void *is_open, const void *in, void *out) {
    while (!*(atomic_bool *)is_open) sched_yield();
    *(uint64_t *)out = *(const uint64_t *)in;
    return 0;
}

static void frames_before_a_failure_still_go_through(void **unused) {
    (void)unused;
    uint64_t limit = 3, to_pop, result;
    atomic_bool is_open = false;
    yoke_frame one = {1, 8, YOKE_U64, 0};
    yoke_stage stages[] = {{sizeof(yoke_stage), .function = pass_below, .user = &limit, .output = one},
                           {sizeof(yoke_stage), .function = pass_when_open, .user = &is_open, .output = one}};
    yoke_pipeline *p = yoke_pipeline_create(context, &one, stages, 2);
    for (uint64_t i = 0; !yoke_pipeline_push(p, &i);) i++;
    assert_contains(yoke_error(), "stage 0 failed on frame 3");
    is_open = true;
    assert_refused(yoke_pipeline_flush(p, &to_pop), YOKE_ERROR_CANCELLED, "frame 3");
    assert_int_equal(to_pop, 3);
    for (uint64_t i = 0; i < 3; i++) {
        assert_ok(yoke_pipeline_pop(p, &result));
        assert_int_equal(result, i);
    }
    assert_refused(yoke_pipeline_pop(p, &result), YOKE_ERROR_CANCELLED, "frame 3");
    yoke_pipeline_release(p);
}

static void a_stage_is_checked_against_its_devices(void **unused) {
    (void)unused;
    yoke_frame one = {1, 8, YOKE_U64, 0};
    yoke_launch step = *YOKE_LAUNCH(.kernel = "add", .global = {1}, .devices = "sim:1",
                                    YOKE_ARGS(yoke_arg_stage_input(), yoke_arg_stage_output(), 1));
    yoke_stage stage = {sizeof stage, 1, program, &step, "cpu", .output = one};
    assert_null(yoke_pipeline_create(context, &one, &stage, 1));
    assert_contains(yoke_error(), "asks only for devices that its pool or stage does not have");
    assert_null(yoke_pipeline_create(context, &(yoke_frame){0}, &stage, 1));
    assert_contains(yoke_error(), "the input frame");
    stage.device = "sim";
    yoke_pipeline *p = yoke_pipeline_create(context, &one, &stage, 1);
    uint64_t frame = 4;
    assert_ok(yoke_pipeline_push(p, &frame) || yoke_pipeline_pop(p, &frame));
    assert_int_equal(frame, 5);
    yoke_pipeline_release(p);
    step.chunks = 2;
    assert_null(yoke_pipeline_create(context, &one, &stage, 1));
    assert_contains(yoke_error(), "takes no chunks or shares");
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
    for (uint32_t on_all = 0; on_all < 2; on_all++)
        assert_refused(append(pool, &x, 1, "cpu", YOKE_TASK(.on_every_device = on_all)), YOKE_ERROR_NO_DEVICE,
                       "asks only for devices that its pool or stage does not have");
    assert_ok(yoke_pool_add_devices(pool, "cpu") ||
              append(pool, &x, 1, "cpu", YOKE_TASK(.done = note_device, .user = &used)) || yoke_pool_wait(pool));
    assert_int_equal(atomic_exchange(&used, 0), 4);
    assert_ok(append(pool, &x, 2, NULL, YOKE_TASK(.on_every_device = true, .done = note_device, .user = &used)) ||
              yoke_pool_release(pool));
    assert_true(used == 5 && x == 122);
}

static void note_inherited(void *count, yoke_status status, uint32_t device) {
    (void)device;
    *(atomic_int *)count += status && strstr(yoke_error(), "an earlier task of group 7 failed") && !yoke_last_report();
}

static void a_failure_reaches_the_rest_of_its_group_until_the_next_wait(void **unused) {
    (void)unused;
    uint64_t x = 0, other = 0;
    atomic_int inherited = 0;
    const yoke_task *in_group = YOKE_TASK(.group = 7, .done = note_inherited, .user = &inherited);
    yoke_pool *pool = yoke_pool_create(context, NULL, 0);
    assert_ok(append(pool, &x, 1, "sim:0", in_group) || append(pool, &x, 2, "cpu", in_group) ||
              append(pool, &other, 9, NULL, YOKE_TASK(.group = 3)) || append(pool, &x, 3, NULL, in_group));
    assert_refused(yoke_pool_wait(pool), YOKE_ERROR_NO_DEVICE, "group 7 runs on sim 0");
    assert_true(x == 1 && other == 9 && inherited == 1);
    assert_ok(append(pool, &x, 4, "cpu", in_group) || yoke_pool_release(pool));
    assert_int_equal(x, 14);
}

typedef struct reentry {
    yoke_pool *pool;
    uint64_t x;
    yoke_status statuses[4];
} reentry;

static void call_own_pool(void *user, yoke_status status, uint32_t device) {
    (void)status, (void)device;
    reentry *r = user;
    r->statuses[0] = append(r->pool, &r->x, 2, NULL, NULL);
    r->statuses[1] = yoke_pool_barrier(r->pool);
    r->statuses[2] = yoke_pool_wait(r->pool);
    r->statuses[3] = yoke_pool_release(r->pool);
}

static void a_callback_that_would_wait_for_its_own_pool_is_refused(void **unused) {
    (void)unused;
    reentry r = {.pool = yoke_pool_create(context, NULL, 1)};
    assert_ok(append(r.pool, &r.x, 1, NULL, YOKE_TASK(.done = call_own_pool, .user = &r)) || yoke_pool_release(r.pool));
    for (size_t i = 0; i < COUNT(r.statuses); i++) assert_int_equal(r.statuses[i], YOKE_ERROR_ARGUMENT);
    assert_int_equal(r.x, 1);
}

static void count_if_it_ran_there(void *count, yoke_status status, uint32_t device) {
    *(atomic_int *)count += !status && yoke_last_report()->devices[device]->items == 1;
}

static void others_take_over_the_tasks_and_stages_of_a_lost_device(void **unused) {
    (void)unused;
    uint64_t x[40] = {0};
    atomic_int count = 0;
    yoke_context *c = open_or_fail("sim:lose=1,sim:lose=1,sim");
    yoke_program *own = compile_or_fail(c, source, NULL);
    yoke_frame one = {1, 8, YOKE_U64, 0};
    yoke_stage stage = {
        sizeof stage,
        1,
        own,
        YOKE_LAUNCH(.kernel = "add", .global = {1}, YOKE_ARGS(yoke_arg_stage_input(), yoke_arg_stage_output(), 1)),
        "sim:1,sim:2",
        .output = one};
    yoke_pool *pool = yoke_pool_create(c, "sim:0,sim:2", 0);
    for (size_t i = 0; i < COUNT(x); i++)
        assert_ok(yoke_pool_submit(pool, own,
                                   YOKE_LAUNCH(.kernel = "append", .global = {1}, YOKE_ARGS(yoke_host(&x[i], 1), 7)),
                                   YOKE_TASK(.done = count_if_it_ran_there, .user = &count)));
    assert_ok(yoke_pool_release(pool));
    assert_int_equal(count, COUNT(x));
    yoke_pipeline *p = yoke_pipeline_create(c, &one, &stage, 1);
    for (size_t i = 0; i < COUNT(x); i++) {
        assert_ok(yoke_pipeline_push(p, &x[i]) || yoke_pipeline_pop(p, &x[i]));
        assert_int_equal(x[i], 8);
    }
    yoke_pipeline_release(p);
    yoke_close(c);
}

static void a_pool_runs_the_program_that_its_own_devices_have(void **unused) {
    (void)unused;
    yoke_context *c = open_or_fail("cpu,portable");
    yoke_program *own =
        compile_or_fail(c,
                        "kernel void k(global int *x) {\n#ifdef cl_khr_3d_image_writes\n*x = __builtin_popcount(1);\n"
                        "#else\n*x = 2;\n#endif\n}",
                        NULL);
    int x[2] = {0};
    for (uint32_t i = 0; i < 2; i++) {
        yoke_launch *task = YOKE_LAUNCH(.kernel = "k", .global = {1}, YOKE_ARGS(yoke_host(&x[i], 1)));
        yoke_pool *pool = yoke_pool_create(c, yoke_device_at(c, i)->id, 0);
        assert_ok(yoke_pool_submit(pool, own, task, NULL) || yoke_pool_release(pool));
    }
    yoke_close(c);
    assert_true(x[0] == 2 && x[1] == 1);
}

enum { EACH = 300 };

typedef struct feeder {
    pthread_t thread;
    yoke_pool *pool;
    yoke_pipeline *pipeline;
    uint64_t name, x[EACH];
    bool has_failed;
} feeder;

static void *feed(void *user) {
    feeder *f = user;
    for (uint64_t i = 0; i < EACH; i++) {
        const yoke_task *how = YOKE_TASK(.group = (EACH - i) * 10 + f->name);
        f->has_failed |= append(f->pool, &f->x[i], 1, NULL, how) || append(f->pool, &f->x[i], 2, NULL, how) ||
                         (i % 50 == 0 && yoke_pool_barrier(f->pool)) ||
                         yoke_pipeline_push(f->pipeline, &(uint64_t){f->name * EACH + i});
    }
    return NULL;
}

static void several_threads_feed_one_pool_and_one_pipeline(void **unused) {
    (void)unused;
    yoke_frame one = {1, 8, YOKE_U64, 0};
    const yoke_launch *step =
        YOKE_LAUNCH(.kernel = "add", .global = {1}, YOKE_ARGS(yoke_arg_stage_input(), yoke_arg_stage_output(), 0));
    yoke_stage stages[] = {{sizeof(yoke_stage), 1, program, step, "sim", .output = one},
                           {sizeof(yoke_stage), 1, program, step, "cpu", .output = one}};
    yoke_pipeline *pipeline = yoke_pipeline_create(context, &one, stages, 2);
    yoke_pool *pool = yoke_pool_create(context, "sim:0", 3);
    feeder feeders[3];
    uint64_t seen[COUNT(feeders)] = {0}, frame;
    for (size_t i = 0; i < COUNT(feeders); i++) {
        feeders[i] = (feeder){.pool = pool, .pipeline = pipeline, .name = i};
        assert_int_equal(pthread_create(&feeders[i].thread, NULL, feed, &feeders[i]), 0);
    }
    for (size_t i = 0; i < COUNT(feeders) * EACH; i++) {
        if (i == EACH) assert_ok(yoke_pool_add_devices(pool, NULL));
        assert_ok(yoke_pipeline_pop(pipeline, &frame));
        assert_in_range(frame, 0, COUNT(feeders) * EACH - 1);
        assert_int_equal(frame % EACH, seen[frame / EACH]++);
    }
    for (size_t i = 0; i < COUNT(feeders); i++) pthread_join(feeders[i].thread, NULL);
    yoke_pipeline_release(pipeline);
    assert_ok(yoke_pool_release(pool));
    for (const feeder *f = feeders; f < feeders + COUNT(feeders); f++)
        for (size_t i = 0; i < EACH; i++) assert_true(!f->has_failed && f->x[i] == 12);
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
        if (i == 1000) assert_ok(yoke_event_on_end(event, note_end, &seen));
        yoke_event_release(event);
    }
    assert_int_equal(first_of(a), 500500);
    while (!seen) continue;
    assert_int_equal(seen, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_sequence_swaps_changes_and_stops),
                                       cmocka_unit_test(a_pipeline_keeps_order_and_state_up_to_a_failure),
                                       cmocka_unit_test(frames_before_a_failure_still_go_through),
                                       cmocka_unit_test(a_stage_is_checked_against_its_devices),
                                       cmocka_unit_test(groups_and_barriers_order_a_pools_tasks),
                                       cmocka_unit_test(tasks_go_to_the_devices_that_they_ask_for),
                                       cmocka_unit_test(a_failure_reaches_the_rest_of_its_group_until_the_next_wait),
                                       cmocka_unit_test(a_callback_that_would_wait_for_its_own_pool_is_refused),
                                       cmocka_unit_test(others_take_over_the_tasks_and_stages_of_a_lost_device),
                                       cmocka_unit_test(a_pool_runs_the_program_that_its_own_devices_have),
                                       cmocka_unit_test(several_threads_feed_one_pool_and_one_pipeline),
                                       cmocka_unit_test(a_long_chain_of_launches_runs_in_order_and_calls_back)};
    return cmocka_run_group_tests(tests, open_devices, close_devices);
}
