/* Started transfers, their times, and the count of what moves. tests/faults/test_model.c mixes them at random. */
#include "support/support.h"

static const char source[] = SOURCE(
    kernel void inc(global int *x) { x[get_global_id(0)]++; } kernel void slide(global int *x, int first) {
        x[first + get_global_id(0)]++;
    } kernel void add(global const int *a, global int *b) { b[get_global_id(0)] += a[get_global_id(0)]; });

static void let_go(yoke_event *event) {
    assert_ok(!event);
    yoke_event_release(event);
}

static void start_inc(yoke_program *p, yoke_array *a) {
    let_go(yoke_start(p, YOKE_LAUNCH(.kernel = "inc", .global = {yoke_array_count(a)}, YOKE_ARGS(yoke_kept(a)))));
}

static void transfers_of_any_size_run_in_order_with_launches(void **program) {
    for (uint64_t n = 3; n < 20000000; n = n * 9 + 1) {
        int *in = patterned_ints(n), *out = patterned_ints(n);
        yoke_array *a = yoke_array_create(lineup, n, YOKE_I32, 4), *b = yoke_array_create(lineup, n, YOKE_I32, 4);
        for (int round = 0; round < 3; round++) {
            let_go(yoke_start_write(a, 0, n, in));
            start_inc(*program, a);
            let_go(yoke_start_fill(b, 0, n, &(int){round}));
            let_go(yoke_start_copy(b, 1, a, 0, n - 2));
            start_inc(*program, b);
            let_go(yoke_start_read(b, 0, n, out));
            assert_ok(yoke_finish(lineup));
            for (uint64_t i = 0; i < n; i++)
                if (out[i] != (i && i < n - 1 ? in[i - 1] + 2 : round + 1)) fail_msg("out[%zu] is %d", i, out[i]);
        }
        assert_ok(yoke_array_release(a) || yoke_array_release(b));
        free(in), free(out);
    }
}

static void a_rectangle_leaves_the_gaps_between_its_rows(void **program) {
    enum { SIDE = 700, N = SIDE * SIDE };
    int *in = patterned_ints(N), *out = patterned_ints(N);
    yoke_array *a = yoke_array_create(lineup, N, YOKE_I32, 4);
    start_inc(*program, a);
    let_go(yoke_start_write_rect(a, YOKE_RECT(.count = {300, 400}, .to = {SIDE + 2, .row_pitch = SIDE}), in));
    let_go(yoke_start_fill_rect(a, YOKE_RECT(.count = {1, SIDE}, .to = {SIDE - 1, .row_pitch = SIDE}), &(int){-5}));
    let_go(yoke_start_copy_rect(
        a, a, YOKE_RECT(.count = {2, 100}, .to = {400, .row_pitch = SIDE}, .from = {SIDE + 2, .row_pitch = SIDE})));
    start_inc(*program, a);
    let_go(yoke_start_read(a, 0, N, out));
    assert_ok(yoke_finish(lineup));
    for (int i = 0; i < N; i++) {
        int x = i % SIDE, y = i / SIDE, expected = x == SIDE - 1 ? -5 : 1;
        if (x >= 2 && x < 302 && y >= 1 && y < 401) expected = in[(y - 1) * 300 + x - 2];
        if (x >= 400 && x < 402 && y < 100) expected = in[y * 300 + x - 400];
        if (out[i] != expected + 1) fail_msg("(%d, %d) is %d, not %d", x, y, out[i], expected + 1);
    }
    assert_ok(yoke_array_release(a));
    free(in), free(out);
}

static void wrong_rectangles_are_refused(void **program) {
    (void)program;
    int x[16] = {0};
    yoke_array *a = yoke_array_create(lineup, 16, YOKE_I32, 4), *bytes = yoke_array_create(lineup, 16, YOKE_U8, 1);
    assert_null(yoke_start_write_rect(a, YOKE_RECT(.count = {4, 2}, .to.row_pitch = 3), x));
    assert_contains(yoke_error(), "rows of 4 elements cannot lie 3 apart");
    assert_null(yoke_start_read_rect(a, YOKE_RECT(.count = {2, 2, 2}, .from = {0, 4, 5}), x));
    assert_contains(yoke_error(), "slices that span 6 elements cannot lie 5 apart");
    assert_null(yoke_start_fill_rect(a, YOKE_RECT(.count = {4, 4}, .to = {1, .row_pitch = 4}), x));
    assert_contains(yoke_error(), "do not lie in an array of 16");
    assert_null(yoke_start_read_rect(a, YOKE_RECT(.count = {1, 3}, .to.row_pitch = UINT64_MAX), x));
    assert_contains(yoke_error(), "larger than any memory");
    assert_null(yoke_start_copy(a, 0, bytes, 0, 1));
    assert_contains(yoke_error(), "elements of 1 bytes");
    assert_null(yoke_start_write(a, 0, 1, NULL));
    assert_contains(yoke_error(), "NULL");
    assert_ok(yoke_array_release(a) || yoke_array_release(bytes));
}

static void times_follow_the_order_of_commands(void **program) {
    enum { N = 100000, COMMANDS = 40 };
    yoke_array *a = yoke_array_create(lineup, N, YOKE_I32, 4);
    yoke_event *events[COMMANDS];
    assert_ok(yoke_time_commands(lineup, 1));
    double before = yoke_now();
    for (int i = 0; i < COMMANDS; i++)
        events[i] = i % 8 ? yoke_start(*program, YOKE_LAUNCH(.kernel = "inc", .global = {N}, YOKE_ARGS(yoke_kept(a))))
                          : yoke_start_fill(a, 0, N, &i);
    yoke_times earlier = {.submitted = before, .started = before};
    for (int i = 0; i < COMMANDS; i++) {
        yoke_times own = {.size = sizeof own};
        assert_ok(yoke_event_times(events[i], &own));
        assert_false(own.is_estimate);
        assert_true(earlier.submitted <= own.submitted && own.submitted <= own.started);
        assert_true(earlier.ended <= own.started && own.started <= own.ended && own.ended <= yoke_now());
        yoke_event_release(events[i]);
        earlier = own;
    }
    assert_ok(yoke_time_commands(lineup, 0) || yoke_array_release(a));
}

static void a_changing_scalar_is_not_analysed_again_but_an_overrun_is_refused(void **program) {
    enum { N = 5000 };
    yoke_array *a = yoke_array_create(lineup, N, YOKE_I32, 4);
    int analysed = 0;
    for (int first = 0; first <= N - 8; first++) {
        assert_ok(yoke_run(*program, YOKE_LAUNCH(.kernel = "slide", .global = {8}, .devices = "all:0",
                                                 YOKE_ARGS(yoke_kept(a), first))));
        analysed += yoke_last_report()->analysis_seconds > 0;
    }
    assert_in_range(analysed, 1, 20);
    assert_refused(YOKE_RUN(*program, "slide", 8, yoke_kept(a), N - 7), YOKE_ERROR_BOUNDS, "5000");
    const int *x = yoke_array_view(a, 0, N, YOKE_READ);
    for (int i = 0; i < N; i++) assert_int_equal(x[i], i < 8 ? i + 1 : i > N - 8 ? N - i : 8);
    assert_ok(yoke_array_release(a));
}

/* It is staged often enough to be page-locked on the way, where the device can do that. */
static void adopted_memory_stays_right_when_it_is_reused(void **program) {
    enum { N = 1 << 20, ROUNDS = 30 };
    int *x = patterned_ints(N);
    yoke_array *a = yoke_array_adopt(lineup, x + 1, N - 1, YOKE_I32, 4);
    for (int round = 0; round < ROUNDS; round++) {
        assert_ok(yoke_run(
            *program, YOKE_LAUNCH(.kernel = "inc", .global = {N - 1}, .devices = "all:0", YOKE_ARGS(yoke_kept(a)))));
        int *view = yoke_array_view(a, 0, N - 1, YOKE_READ | YOKE_WRITE);
        assert_ptr_equal(view, x + 1);
        view[round] += 1000;
    }
    assert_ok(yoke_array_release(a));
    for (int i = 1; i < N; i++)
        if (x[i] != i * 7 % 101 + ROUNDS + (i <= ROUNDS ? 1000 : 0)) fail_msg("x[%d] is %d", i, x[i]);
    free(x);
}

static void every_byte_that_crosses_a_link_is_counted_once(void **unused) {
    (void)unused;
    enum { N = 100000 };
    int *x = patterned_ints(N);
    yoke_context *c = open_or_fail("sim");
    yoke_program *p = compile_or_fail(c, source, NULL);
    yoke_array *a = yoke_array_create(c, N, YOKE_I32, 4), *b = yoke_array_create(c, N, YOKE_I32, 4);
    yoke_event *write = yoke_start_write(a, 0, N, x);
    assert_ok(yoke_event_wait(write));
    assert_int_equal(bytes_up(), 4 * N);
    yoke_event_release(write);
    assert_ok(YOKE_RUN(p, "add", N, yoke_kept(a), yoke_kept(b)));
    assert_int_equal(bytes_up() + bytes_down(), 0);
    assert_ok(yoke_array_copy(a, 0, b, 0, N) || yoke_array_read(a, 5, 10, x) || yoke_array_read(b, 0, N, x));
    yoke_traffic moved = {.size = sizeof moved};
    assert_ok(yoke_device_traffic(c, 0, &moved));
    assert_int_equal(moved.bytes_up, 4 * N);
    assert_int_equal(moved.bytes_down, 4 * N + 40);
    yoke_close(c);
    free(x);
}

int main(void) {
    const struct CMUnitTest everywhere[] = {
        cmocka_unit_test(transfers_of_any_size_run_in_order_with_launches),
        cmocka_unit_test(a_rectangle_leaves_the_gaps_between_its_rows),
        cmocka_unit_test(wrong_rectangles_are_refused),
        cmocka_unit_test(times_follow_the_order_of_commands),
        cmocka_unit_test(a_changing_scalar_is_not_analysed_again_but_an_overrun_is_refused),
        cmocka_unit_test(adopted_memory_stays_right_when_it_is_reused)};
    const struct CMUnitTest once[] = {cmocka_unit_test(every_byte_that_crosses_a_link_is_counted_once)};
    return run_on_every_lineup(source, everywhere, COUNT(everywhere)) + cmocka_run_group_tests(once, NULL, NULL);
}
