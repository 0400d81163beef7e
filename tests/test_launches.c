/* A launch's life, and the calls that are refused. */
#include "support/support.h"

#include <stdatomic.h>
#include <unistd.h>

// clang-format off
static const char source[] = SOURCE(
    typedef struct { float3 at; uint id; } body;
    kernel void add(global int *x, int k) { x[get_global_id(0)] += k; }
    kernel void bump(global uchar *x) { x[get_global_id(0) * 4096] = 1; }
    kernel void image(global int *x, int w) { x[get_global_id(1) * w + get_global_id(0)] = 1; }
    kernel void ticket(global int *x, int k) { x[1 + get_group_id(1)] = atomic_inc(x) < k; }
    kernel void move(global body *all, body one, local float *scratch) { all[get_global_id(0)] = one; });
// clang-format on

static yoke_context *context;
static yoke_program *open_with(const char *selector) {
    return compile_or_fail(context = open_or_fail(selector), source, NULL);
}

static int close_context(void **unused) {
    (void)unused;
    yoke_close(context);
    return 0;
}

static void assert_added(int *x, size_t count, int k) {
    for (size_t i = 0; i < count; i++)
        if (x[i] != (int)(i * 7 % 101) + k) fail_msg("element %zu is %d", i, x[i]);
    free(x);
}

static void wrong_arguments_are_named_and_touch_nothing(void **unused) {
    (void)unused;
    yoke_program *p = open_with("sim,cpu");
    int *x = patterned_ints(13);
    float reals[13] = {0};
    struct {
        float at[3];
        uint32_t id;
    } tight[2] = {0};
    char fitting[32] = {0};
    const yoke_status wrong = YOKE_ERROR_ARGUMENT;
    assert_refused(YOKE_RUN(p, "ad", 13), wrong, "no kernel 'ad'. It has: add, bump");
    assert_refused(YOKE_RUN(p, "add", 13, yoke_host(x, 13)), wrong, "takes 2 arguments (x, k), but is given 1");
    assert_refused(YOKE_RUN(p, "add", 13, yoke_host(reals, 13), 1), wrong,
                   "'x' of kernel 'add' points to int, but is given an array of float");
    assert_refused(YOKE_RUN(p, "add", 13, 1, yoke_host(x, 13)), wrong, "takes an array of int, but is given a number");
    assert_refused(YOKE_RUN(p, "add", 13, yoke_host(x, 13), 1LL << 40), wrong,
                   "'k' of kernel 'add' has type int, which cannot hold 1099511627776");
    assert_refused(YOKE_RUN(p, "add", 13, yoke_host(x, 13), __builtin_nan("")), wrong, "cannot hold nan");
    assert_refused(YOKE_RUN(p, "add", 13, yoke_host((int *)NULL, 13), 1), wrong, "NULL array");
    assert_refused(YOKE_RUN(p, "add", 13, yoke_host(x, UINT64_MAX / 2), 1), wrong, "more than any memory holds");
    assert_refused(YOKE_RUN(p, "add", -1, yoke_host(x, 13), 1), wrong, "negative");
    assert_refused(YOKE_RUN(p, "add", 13, yoke_host((const int *)x, 13), 1), wrong, "const pointer");
    assert_refused(YOKE_RUN(p, "move", 1, yoke_host(tight, 2), yoke_value(fitting), yoke_local(1)), wrong,
                   "body, of 32 bytes each");
    assert_refused(
        YOKE_RUN(p, "move", 1, yoke_arg_host(fitting, 32, YOKE_BYTES, 1), yoke_value(tight[0]), yoke_local(1)), wrong,
        "float3 is as large as float4");
    assert_refused(
        YOKE_RUN(p, "move", 1, yoke_arg_host(fitting, 32, YOKE_BYTES, 1), yoke_value(fitting), yoke_local(1 << 30)),
        wrong, "bytes of local memory");
    assert_null(yoke_start(p, NULL));
    assert_added(x, 13, 0);
}

static void wrong_ranges_are_explained(void **unused) {
    (void)unused;
    yoke_program *p = open_with("sim,cpu");
    int *x = patterned_ints(1 << 16);
    const yoke_status wrong = YOKE_ERROR_ARGUMENT;
#define ADD(...) yoke_run(p, YOKE_LAUNCH(.kernel = "add", YOKE_ARGS(yoke_host(x, 1 << 16), 1), __VA_ARGS__))
    assert_refused(ADD(.global = {13}, .local = {12}), wrong, "Local sizes that fit: 13, 1.");
    assert_refused(ADD(.global = {1 << 16}, .local = {1 << 16}), wrong, "groups of 65536 items, but at most");
    assert_refused(ADD(.global = {4}, .dimensions = 4), wrong, "1 to 3 dimensions");
    assert_refused(ADD(.global = {4}, .devices = "gpu"), YOKE_ERROR_NO_DEVICE, "matches 'gpu'");
    assert_refused(ADD(.global = {4}, .shares = (double[]){1}, .share_count = 1), wrong, "the context has 2 devices");
    assert_refused(ADD(.global = {4}, .shares = (double[]){0, 0}, .share_count = 2), wrong, "above zero");
    assert_refused(yoke_run(p, &(yoke_launch){.kernel = "add"}), wrong, "sizeof(yoke_launch)");
    assert_refused(yoke_run(p, YOKE_LAUNCH(.kernel = "image", .global = {8, 0}, YOKE_ARGS(yoke_host(x, 8), 8))), wrong,
                   "Set .dimensions");
    assert_ok(
        yoke_run(p, YOKE_LAUNCH(.kernel = "image", .global = {8, 0}, .dimensions = 2, YOKE_ARGS(yoke_host(x, 8), 8))));
    assert_added(x, 1 << 16, 0);
}

static void fixed_shares_are_kept_exactly(void **unused) {
    (void)unused;
    yoke_program *p = open_with("sim,cpu,sim");
    int *x = patterned_ints(100000);
    assert_ok(yoke_run(p, YOKE_LAUNCH(.kernel = "add", .global = {100000}, .shares = (double[]){3, 1, 0},
                                      .share_count = 3, YOKE_ARGS(yoke_host(x, 100000), 1))));
    const yoke_report *report = yoke_last_report();
    assert_int_equal(report->devices[0]->items, 75000);
    assert_int_equal(report->devices[1]->items, 25000);
    assert_int_equal(report->devices[1]->bytes_up, 0);
    assert_contains(report->devices[2]->why_idle, "did not ask");
    assert_ok(yoke_run(
        p, YOKE_LAUNCH(.kernel = "add", .global = {100000}, .devices = "sim:1", YOKE_ARGS(yoke_host(x, 100000), 1))));
    assert_int_equal(yoke_last_report()->devices[2]->items, 100000);
    assert_added(x, 100000, 2);
}

static void a_launch_on_one_device_says_why(void **unused) {
    (void)unused;
    yoke_program *p = open_with("sim,sim");
    int x[256] = {0};
    static const struct {
        uint64_t global[2], local[2];
        const char *why;
    } narrow[] = {{{1, 1}, {1, 1}, "a single work-item"},
                  {{16, 4}, {16, 4}, "a single work-group"},
                  {{16, 64}, {16, 4}, "one work-group wide"},
                  {{32, 64}, {16, 4}, "'x' is updated by an atomic"}};
    for (size_t i = 0; i < COUNT(narrow); i++) {
        assert_ok(yoke_run(p, YOKE_LAUNCH(.kernel = "ticket", .global = {narrow[i].global[0], narrow[i].global[1]},
                                          .local = {narrow[i].local[0], narrow[i].local[1]}, .chunks = 4,
                                          YOKE_ARGS(yoke_host(x, 256), 0))));
        assert_contains(yoke_last_report()->why_whole, narrow[i].why);
        assert_contains(yoke_last_report()->devices[1]->why_idle, "ran whole on another device");
    }
    /* Whichever line-up a launch gets, on host arrays or kept ones. */
    yoke_arg arrays[] = {yoke_host(x, 256), yoke_kept(yoke_array_create(context, 256, YOKE_I32, 4))};
    for (int i = 0; i < 100; i++) {
        assert_ok(YOKE_RUN(p, "add", 256, arrays[i % 2], 1));
        const yoke_report *r = yoke_last_report();
        assert_null(r->why_whole);
        for (uint32_t d = 0; d < 2; d++) assert_int_equal(r->devices[d]->why_idle != NULL, !r->devices[d]->items);
    }
}

typedef struct watcher {
    uint64_t done, calls, in_chunks;
    bool went_back;
    yoke_event *_Atomic to_cancel;
    atomic_int devices_seen;
} watcher;

static void watch(void *user, uint64_t done, uint64_t items) {
    watcher *w = user;
    w->went_back |= done <= w->done || done > items;
    w->done = done;
    w->calls++;
    yoke_event_cancel(w->to_cancel);
}

static void count_chunk(void *user, uint32_t device, const uint64_t first[3], const uint64_t count[3]) {
    (void)first;
    ((watcher *)user)->in_chunks += count[0];
    ((watcher *)user)->devices_seen |= 1 << device;
}

static void progress_climbs_to_the_total(void **unused) {
    (void)unused;
    yoke_program *p = open_with("sim:rate=2M,sim:rate=2M");
    int *x = patterned_ints(400000);
    watcher w = {0};
    assert_ok(yoke_run(p, YOKE_LAUNCH(.kernel = "add", .global = {400000}, .chunks = 9, .progress = watch,
                                      .chunk_done = count_chunk, .user = &w, YOKE_ARGS(yoke_host(x, 400000), 1))));
    assert_true(!w.went_back && w.calls > 1 && w.devices_seen == 3);
    assert_int_equal(w.done, 400000);
    assert_int_equal(w.in_chunks, 400000);
    assert_int_equal(yoke_last_report()->devices[0]->chunks, 5);
    assert_added(x, 400000, 1);
}

static void a_cancelled_launch_leaves_each_item_done_or_not(void **unused) {
    (void)unused;
    yoke_program *p = open_with("sim:rate=1K,sim:rate=1K");
    int *x = patterned_ints(1000000);
    watcher w = {0};
    yoke_event *event = yoke_start(p, YOKE_LAUNCH(.kernel = "add", .global = {1000000}, .local = {10},
                                                  .progress = watch, .user = &w, YOKE_ARGS(yoke_host(x, 1000000), 1)));
    assert_false(yoke_event_done(event));
    w.to_cancel = event;
    assert_refused(yoke_event_wait(event), YOKE_ERROR_CANCELLED, "cancelled");
    uint64_t changed = 0;
    for (int i = 0; i < 1000000; i++) changed += (uint64_t)(x[i] - i * 7 % 101);
    assert_int_equal(changed, w.done);
    assert_in_range(changed, 1, 999999);
    yoke_event_release(event);
    free(x);
}

static void count_calls(void *calls, uint64_t done, uint64_t items) {
    (void)done, (void)items;
    ++*(atomic_int *)calls;
}

/* At once, after the first chunk, and with several done. The launch would take 1,000 s. */
static void closing_stops_what_is_in_flight(void **unused) {
    (void)unused;
    int *x = patterned_ints(1000000);
    for (int chunks = 0; chunks <= 4; chunks = 3 * chunks + 1) {
        atomic_int calls = 0;
        yoke_event *event =
            yoke_start(open_with("sim:rate=1K"),
                       YOKE_LAUNCH(.kernel = "add", .global = {1000000}, .local = {10}, .progress = count_calls,
                                   .user = &calls, YOKE_ARGS(yoke_host(x, 1000000), 1)));
        assert_ok(!event);
        while (calls < chunks && !yoke_event_done(event)) usleep(1000);
        yoke_close(context);
        assert_true(yoke_event_done(event));
        assert_int_equal(yoke_event_wait(event), YOKE_ERROR_CANCELLED);
        yoke_event_release(event);
    }
    context = NULL;
    free(x);
}

static void others_redo_a_lost_devices_chunks(void **unused) {
    (void)unused;
    yoke_program *p = open_with("sim:lose=3,sim:lose=1,sim");
    int *x = patterned_ints(100000);
    assert_ok(yoke_run(
        p, YOKE_LAUNCH(.kernel = "add", .global = {100000}, .chunks = 20, YOKE_ARGS(yoke_host(x, 100000), 1))));
    const yoke_report *report = yoke_last_report();
    assert_true(report->devices[0]->lost && report->devices[1]->lost && !report->devices[2]->lost);
    assert_ok(YOKE_RUN(p, "add", 100000, yoke_host(x, 100000), 1));
    assert_int_equal(yoke_last_report()->devices[2]->items, 100000);
    assert_refused(
        yoke_run(p, YOKE_LAUNCH(.kernel = "add", .global = {10}, .devices = "sim:0", YOKE_ARGS(yoke_host(x, 10), 1))),
        YOKE_ERROR_DEVICE, "lost");
    assert_added(x, 100000, 2);
}

/* calloc leaves untouched pages unmapped, so this needs little real memory. */
static void sizes_beyond_32_bits_work(void **unused) {
    (void)unused;
    yoke_program *p = open_with("sim:mem=1G");
    const uint64_t bytes = (1ULL << 32) + 16, last = 1 << 20;
    uint8_t *x = calloc(bytes, 1);
    assert_non_null(x);
    assert_ok(yoke_run(p, YOKE_LAUNCH(.kernel = "bump", .global = {100}, .offset = {last - 99}, .chunks = 3,
                                      YOKE_ARGS(yoke_host(x, bytes)))));
    assert_true(x[last * 4096] == 1 && x[(last - 99) * 4096] == 1 && x[last * 4096 + 1] == 0 && x[0] == 0);
    free(x);
}

static void a_launch_may_name_its_program_and_give_its_footprints(void **unused) {
    (void)unused;
    yoke_program *program = open_with("sim,cpu");
    int x[10] = {0};
    yoke_footprint each[2];
    const char *shift = "kernel void shift(global int *x, int by) { x[get_global_id(0) + by] = x[0] + 1; }";
    yoke_context *other = open_or_fail("sim");
    yoke_launch *own = YOKE_LAUNCH(.kernel = "shift", .global = {2}, .program = compile_or_fail(context, shift, NULL));
    for (int by = 1; by < 8; by++) {
        own->args = (yoke_arg[]){yoke_host(x, 10), yoke_arg_int(by)}, own->arg_count = 2;
        assert_ok(yoke_launch_footprints(program, own, each));
        assert_true(each[0].written[0] <= 4ULL * by && each[0].written[1] == 4ULL * by + 8 && !each[0].touched[0]);
        assert_true(!each[1].touched[1] && !x[by + 1]);
        assert_ok(yoke_sequence_run(program, YOKE_SEQUENCE(.steps = own, .step_count = 1, .rounds = 1), NULL));
        assert_int_equal(x[by + 1], 1);
    }
    own->program = compile_or_fail(other, shift, NULL);
    assert_refused(yoke_run(program, own), YOKE_ERROR_ARGUMENT, "another context");
    yoke_close(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(wrong_arguments_are_named_and_touch_nothing, close_context),
        cmocka_unit_test_teardown(wrong_ranges_are_explained, close_context),
        cmocka_unit_test_teardown(fixed_shares_are_kept_exactly, close_context),
        cmocka_unit_test_teardown(a_launch_on_one_device_says_why, close_context),
        cmocka_unit_test_teardown(progress_climbs_to_the_total, close_context),
        cmocka_unit_test_teardown(a_cancelled_launch_leaves_each_item_done_or_not, close_context),
        cmocka_unit_test_teardown(closing_stops_what_is_in_flight, close_context),
        cmocka_unit_test_teardown(others_redo_a_lost_devices_chunks, close_context),
        cmocka_unit_test_teardown(a_launch_may_name_its_program_and_give_its_footprints, close_context),
        cmocka_unit_test_teardown(sizes_beyond_32_bits_work, close_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
