/* Kept arrays, and the order of launches. */
#include "support/support.h"

#include <stdatomic.h>

static const char source[] = SOURCE(
    kernel void smooth(global const uint *in, global uint *out, int n) {
        int i = get_global_id(0);
        out[i] = in[max(i - 1, 0)] + 2 * in[i] + in[min(i + 1, n - 1)];
    } kernel void step(global const uint *in, global uint *out, int n) {
        out[get_global_id(0)] = 3 * out[get_global_id(0)] + 1;
    });

static void only_halos_move_once_the_data_has_settled(void **unused) {
    (void)unused;
    enum { N = 90000 };
    yoke_context *c = open_or_fail("sim,sim,sim");
    yoke_program *p = compile_or_fail(c, source, NULL);
    yoke_array *pair[] = {yoke_array_create(c, N, YOKE_U32, 4), yoke_array_create(c, N, YOKE_U32, 4)};
    for (int step = 0; step < 4; step++) {
        assert_ok(
            yoke_run(p, YOKE_LAUNCH(.kernel = "smooth", .global = {N}, .shares = (double[]){1, 2, 3}, .share_count = 3,
                                    YOKE_ARGS(yoke_kept(pair[step % 2]), yoke_kept(pair[1 - step % 2]), N))));
        assert_int_equal(bytes_up(), step ? 4 * 4 : 0); /* zeros need no link */
        assert_int_equal(bytes_down(), 0);
    }
    const yoke_launch *again = YOKE_LAUNCH(.kernel = "smooth", .global = {N}, .shares = (double[]){1, 2, 3},
                                           .share_count = 3, YOKE_ARGS(yoke_kept(pair[0]), yoke_kept(pair[1]), N));
    assert_ok(yoke_sequence_run(
        p, YOKE_SEQUENCE(.steps = again, .step_count = 1, .rounds = 10, .swaps = pair, .swap_count = 1), NULL));
    assert_int_equal(bytes_up(), 4 * 4);
    assert_int_equal(yoke_last_report()->devices[2]->items, N / 2);
    assert_ok(yoke_array_fill(pair[1], 0, N, &(uint32_t){5}) || yoke_array_copy(pair[0], 0, pair[1], 0, N) ||
              yoke_run(p, again));
    assert_in_range(bytes_up(), 0, 8 * 4);
    assert_int_equal(*(uint32_t *)yoke_array_view(pair[1], N / 2, 1, YOKE_READ), 20);
    yoke_close(c);
}

static void a_failure_reaches_what_depends_on_it(void **unused) {
    (void)unused;
    yoke_context *c = open_or_fail("sim:lose=2,sim");
    yoke_program *p = compile_or_fail(c, source, NULL);
    yoke_array *a = yoke_array_create(c, 8, YOKE_U32, 4), *b = yoke_array_create(c, 8, YOKE_U32, 4);
    uint32_t x[8] = {0}, one = 1;
    assert_ok(yoke_run(p, YOKE_LAUNCH(.kernel = "step", .global = {8}, .chunks = 1, .devices = "sim:0",
                                      YOKE_ARGS(yoke_kept(b), yoke_kept(a), 8))));
    yoke_event *lost = yoke_start(p, YOKE_LAUNCH(.kernel = "step", .global = {8}, .chunks = 1, .devices = "sim:0",
                                                 YOKE_ARGS(yoke_kept(b), yoke_kept(a), 8)));
    const yoke_launch *uses =
        YOKE_LAUNCH(.kernel = "smooth", .global = {8}, .devices = "sim:1", YOKE_ARGS(yoke_kept(a), yoke_host(x, 8), 8));
    assert_int_equal(yoke_run(p, uses), YOKE_ERROR_DEVICE);
    assert_refused(yoke_event_wait(lost), YOKE_ERROR_DEVICE, "lost");
    assert_refused(yoke_run(p, uses), YOKE_ERROR_DEVICE, "spoiled the kept array 'in'");
    assert_refused(yoke_array_read(a, 0, 1, x), YOKE_ERROR_DEVICE, "spoiled");
    assert_ok(yoke_array_read(b, 0, 8, x) || yoke_array_fill(a, 0, 8, &one) || yoke_run(p, uses));
    assert_int_equal(x[7], 4);
    yoke_event_release(lost);
    yoke_close(c);
}

static void a_sequence_that_loses_a_device_spoils_its_results(void **unused) {
    (void)unused;
    yoke_context *c = open_or_fail("sim,sim:lose=7");
    yoke_program *p = compile_or_fail(c, source, NULL);
    yoke_array *pair[] = {yoke_array_create(c, 2, YOKE_U32, 4), yoke_array_create(c, 2, YOKE_U32, 4)};
    const yoke_launch *step = YOKE_LAUNCH(.kernel = "smooth", .global = {2}, .shares = (double[]){1, 1},
                                          .share_count = 2, YOKE_ARGS(yoke_kept(pair[0]), yoke_kept(pair[1]), 2));
    uint64_t done;
    assert_refused(
        yoke_sequence_run(
            p, YOKE_SEQUENCE(.steps = step, .step_count = 1, .rounds = 20, .swaps = pair, .swap_count = 1), &done),
        YOKE_ERROR_DEVICE, "lost");
    assert_in_range(done, 2, 6);
    assert_refused(yoke_array_read(pair[1], 0, 2, &done), YOKE_ERROR_DEVICE, "spoiled");
    yoke_close(c);
}

static void a_failure_reaches_later_work_until_it_is_heard(void **unused) {
    (void)unused;
    yoke_context *c = open_or_fail("sim");
    yoke_program *p = compile_or_fail(c, "kernel void set(global int *x, local int *l) { *l = 5; *x = *l; }", NULL);
    yoke_array *a = yoke_array_create(c, 1, YOKE_I32, 4);
    int value = 1;
    yoke_event *failed =
        yoke_start(p, YOKE_LAUNCH(.kernel = "set", .global = {1}, YOKE_ARGS(yoke_kept(a), yoke_local(1 << 28))));
    while (!yoke_event_done(failed)) continue;
    assert_refused(YOKE_RUN(p, "set", 1, yoke_kept(a), yoke_local(1)), YOKE_ERROR_ARGUMENT, "follows failed");
    assert_refused(yoke_array_read(a, 0, 1, &value), YOKE_ERROR_ARGUMENT, "follows failed");
    assert_refused(yoke_event_wait(failed), YOKE_ERROR_ARGUMENT, "local memory");
    assert_ok(yoke_array_read(a, 0, 1, &value));
    assert_int_equal(value, 0);
    yoke_event_release(failed);
    yoke_close(c);
}

static void images_are_ordered_like_arrays(void **unused) {
    (void)unused;
    yoke_context *c = open_or_fail("cpu");
    yoke_program *paint =
        compile_or_fail(c, "kernel void k(write_only image2d_t i) { write_imageui(i, (int2)(0), (uint4)(9)); }", NULL);
    yoke_program *p = compile_or_fail(c, source, NULL);
    uint32_t pixel[4] = {0};
    assert_ok(yoke_program_build(p));
    yoke_arg image =
        yoke_arg_image(YOKE_IMAGE(.type = YOKE_U32, .channels = 4, .width = 1, .height = 1, .pixels = pixel));
    yoke_event *painted = yoke_start(paint, YOKE_LAUNCH(.kernel = "k", .global = {1}, YOKE_ARGS(image)));
    assert_ok(YOKE_RUN(p, "step", 1, yoke_host(pixel, 1), yoke_host(pixel, 1), 1) || yoke_event_wait(painted));
    assert_int_equal(*pixel, 28);
    yoke_event_release(painted);
    yoke_close(c);
}

static void hold(void *gate, uint64_t done, uint64_t items) {
    (void)done, (void)items;
    for (*(atomic_int *)gate = 1; *(atomic_int *)gate == 1;) continue;
}

static void independent_launches_pass_a_held_one_on_another_device(void **unused) {
    (void)unused;
    yoke_context *c = open_or_fail("sim,sim");
    yoke_program *p = compile_or_fail(c, source, NULL);
    uint32_t x[3] = {5, 5, 5};
    atomic_int gate = 0;
    assert_ok(yoke_program_build(p));
    yoke_event *held = yoke_start(p, YOKE_LAUNCH(.kernel = "step", .global = {1}, .progress = hold, .user = &gate,
                                                 YOKE_ARGS(yoke_host(x, 1), yoke_host(x, 1), 1)));
    while (!gate) continue;
    yoke_event *after = yoke_start(
        p, YOKE_LAUNCH(.kernel = "smooth", .global = {1}, YOKE_ARGS(yoke_host(x, 1), yoke_host(x + 1, 1), 1)));
    yoke_status status = YOKE_RUN(p, "step", 1, yoke_host(x + 2, 1), yoke_host(x + 2, 1), 1);
    bool has_waited = !yoke_event_done(after);
    gate = 2;
    assert_ok(status);
    assert_int_equal(yoke_last_report()->devices[1]->items, 1);
    assert_ok(yoke_event_wait(after));
    assert_true(has_waited);
    assert_memory_equal(x, ((uint32_t[]){16, 64, 16}), sizeof x);
    yoke_event_release(held);
    yoke_event_release(after);
    yoke_close(c);
}

static void arrays_resize_and_wrong_calls_are_refused(void **unused) {
    (void)unused;
    yoke_context *c = open_or_fail("sim"), *other = open_or_fail("sim");
    yoke_program *p = compile_or_fail(c, source, NULL);
    yoke_array *a = yoke_array_create(c, 2, YOKE_U32, 4), *slice = yoke_array_slice(a, 1, 1);
    uint32_t x[3] = {9, 9, 9};
    assert_ok(YOKE_RUN(p, "step", 2, yoke_kept(a), yoke_kept(a), 2));
    assert_refused(yoke_array_resize(a, 3), YOKE_ERROR_ARGUMENT, "slice");
    assert_ok(yoke_array_release(slice) || yoke_array_resize(a, 3) || yoke_array_read(a, 0, 3, x));
    assert_memory_equal(x, ((uint32_t[]){1, 1, 0}), sizeof x);
    assert_refused(yoke_array_write(a, 2, UINT64_MAX, x), YOKE_ERROR_ARGUMENT, "do not lie in an array of 3");
    assert_refused(YOKE_RUN(p, "step", 1, yoke_kept(a), yoke_kept(yoke_array_create(other, 1, YOKE_U32, 4)), 1),
                   YOKE_ERROR_ARGUMENT, "another context");
    assert_refused(YOKE_RUN(p, "step", 1, yoke_kept(a), yoke_kept(yoke_array_create(c, 1, YOKE_F32, 4)), 1),
                   YOKE_ERROR_ARGUMENT, "array of float");
    assert_refused(YOKE_RUN(p, "step", 1, yoke_host(x, 3), yoke_kept(yoke_array_adopt(c, x, 3, YOKE_U32, 4)), 1),
                   YOKE_ERROR_ARGUMENT, "overlaps");
    yoke_close(c);
    yoke_close(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_halos_move_once_the_data_has_settled),
                                       cmocka_unit_test(a_failure_reaches_what_depends_on_it),
                                       cmocka_unit_test(a_failure_reaches_later_work_until_it_is_heard),
                                       cmocka_unit_test(images_are_ordered_like_arrays),
                                       cmocka_unit_test(a_sequence_that_loses_a_device_spoils_its_results),
                                       cmocka_unit_test(independent_launches_pass_a_held_one_on_another_device),
                                       cmocka_unit_test(arrays_resize_and_wrong_calls_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
