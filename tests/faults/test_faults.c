/* Whatever fails, the result is right or the error is clear. $SEEDS asks for a longer run. */
#include "faults.h"
#include "work.h"

static yoke_status attempt(yoke_context *c, const work *w) {
    yoke_program *p = yoke_compile(c, work_source, NULL);
    yoke_status status = p ? w->run(c, p) : yoke_error_status();
    assert_true(!status || (status == yoke_error_status() && strlen(yoke_error()) > 10));
    return status;
}

/* Threads make the count differ between runs, so it goes on until several runs in a row are left alone. */
static void fail_each(atomic_long *countdown, yoke_status given) {
    for (const work *w = works; w < works + WORKS; w++) {
        long n = 1, failures = 0;
        for (int untouched = 0; untouched < 3; n++) {
            yoke_context *c = open_rigged(w->devices);
            faults.status = given;
            *countdown = n;
            yoke_status status = attempt(c, w);
            if (status && (!faults.has_struck || (status != given && status != YOKE_ERROR_DEVICE)))
                fail_msg("%s, %ld: %s", w->name, n, yoke_error());
            untouched = faults.has_struck ? 0 : untouched + 1;
            failures += status != YOKE_OK;
            close_rigged(c);
        }
        print_message("%s: %ld runs, of which %ld gave an error\n", w->name, n - 1, failures);
        assert_true(n > 20);
    }
}

static void any_allocation_may_fail(void **unused) { (void)unused, fail_each(&faults.allocation, YOKE_ERROR_MEMORY); }
static void any_call_may_fail(void **unused) { (void)unused, fail_each(&faults.call, YOKE_ERROR_DEVICE); }
static void any_call_may_lack_memory(void **unused) { (void)unused, fail_each(&faults.call, YOKE_ERROR_MEMORY); }

static yoke_status trace_and_rank(void) {
    const yoke_device_info *ranked[2];
    yoke_context *c = yoke_open("sim:mem=64K,cpu");
    yoke_status status = c ? attempt(c, works) : yoke_error_status();
    bool ranks = !status && !faults.has_struck; /* which takes a while */
    if (ranks) status = yoke_device_rank(c, YOKE_BY_LINK, ranked);
    faults.allocation = 0;
    assert_true(status || !ranks || ranked[0]->kind == YOKE_CPU);
    yoke_close(c);
    return status;
}

/* Last, because a trace stays on. */
static void so_may_those_of_a_trace_or_a_ranking(void **unused) {
    (void)unused;
    long failures = 0;
    setenv("YOKE_TRACE", scratch_path("trace.json"), true);
    for (long n = 1, untouched = 0; untouched < 3; n++) {
        faults.has_struck = false; /* a build of the last round may still look at these */
        faults.allocation = n;
        yoke_status status = trace_and_rank();
        if (status && (status != YOKE_ERROR_MEMORY || !faults.has_struck)) fail_msg("%ld: %s", n, yoke_error());
        untouched = faults.has_struck ? 0 : untouched + 1;
        failures += status != YOKE_OK;
    }
    assert_true(failures > 20);
}

static void count_loss(void *counts, uint32_t device, const char *why) {
    ((atomic_int *)counts)[device] += strstr(why, "lost") ? 1 : 100;
}

static void others_take_over_from_lost_devices(void **unused) {
    (void)unused;
    const char *asked = getenv("SEEDS");
    long seeds = asked ? strtol(asked, NULL, 10) : 1500, struck = 0;
    for (long seed = 0; seed < seeds; seed++) {
        unsigned short state[3] = {(unsigned short)seed, (unsigned short)(seed >> 16), 7};
        const work *w = &works[seed % WORKS];
        atomic_int told[3] = {0};
        yoke_context *c = open_rigged(w->devices);
        long spared = nrand48(state) % 3;
        for (long i = 1 + nrand48(state) % 2; i > 0; i--)
            faults.last_call[(spared + i) % 3] = 1 + nrand48(state) % (nrand48(state) % 2 ? 25 : 70);
        assert_ok(yoke_on_device_lost(c, count_loss, told));
        if (attempt(c, w) && (w->outlives_losses || !strstr(yoke_error(), "lost")))
            fail_msg("seed %ld, %s: %s", seed, w->name, yoke_error());
        struck += faults.has_struck;
        close_rigged(c);
        assert_true(told[0] <= 1 && told[1] <= 1 && told[2] <= 1 && !told[spared]);
    }
    print_message("%ld of %ld runs lost a device\n", struck, seeds);
    assert_true(struck > seeds / 3);
}

static void a_kept_array_is_redone_or_named(void **unused) {
    (void)unused;
    atomic_int told[3] = {0};
    uint32_t x[64] = {0}, seven = 7;
    yoke_context *c = open_rigged("sim:lose=2,sim,sim");
    yoke_program *p = compile_or_fail(c, work_source, NULL);
    yoke_array *a = yoke_array_create(c, 64, YOKE_U32, 4);
    assert_ok(yoke_on_device_lost(c, count_loss, told));
    assert_ok(yoke_run(p, YOKE_LAUNCH(.kernel = "update", .global = {64}, .chunks = 8, .devices = "sim:0,sim:1",
                                      YOKE_ARGS(yoke_kept(a)))));
    assert_true(told[0] == 1 && yoke_last_report()->devices[0]->lost && yoke_last_report()->devices[1]->items == 64);
    assert_ok(yoke_array_read(a, 0, 32, x));
    assert_true(x[0] == 1 && x[31] == 1);
    faults.last_call[1] = 1;
    assert_refused(yoke_array_read(a, 31, 2, x), YOKE_ERROR_DEVICE,
                   "spoiled the kept array that was first 'x' of kernel 'update'");
    assert_int_equal(told[1], 1);
    assert_refused(YOKE_RUN(p, "update", 64, yoke_kept(a)), YOKE_ERROR_DEVICE, "spoiled the kept array 'x'");
    assert_ok(yoke_array_fill(a, 32, 32, &seven) || YOKE_RUN(p, "update", 64, yoke_kept(a)) ||
              yoke_array_read(a, 31, 2, x));
    assert_true(x[0] == 4 && x[1] == 22);
    close_rigged(c);
}

static void a_faulting_kernel_is_not_tried_elsewhere(void **unused) {
    (void)unused;
    uint32_t x[4] = {1, 1, 1, 1};
    yoke_context *c = open_rigged("sim:rate=1000G,sim,cpu");
    yoke_program *p = compile_or_fail(c, work_source, NULL);
    faults.fault[0] = 1;
    const yoke_launch *update = YOKE_LAUNCH(.kernel = "update", .global = {4}, .chunks = 1, YOKE_ARGS(yoke_host(x, 4)));
    assert_refused(yoke_run(p, update), YOKE_ERROR_KERNEL, "verify mode");
    assert_true(*x == 1 && !faults.kernels[1]);
    assert_ok(yoke_run(p, update));
    assert_int_equal(x[3], 4);
    close_rigged(c);
}

static void short_memory_evicts_then_shrinks_then_leaves_out(void **unused) {
    (void)unused;
    enum { N = 1 << 18 };
    yoke_context *c = open_rigged("sim,sim");
    yoke_program *p = compile_or_fail(c, work_source, NULL);
    uint32_t *x = (uint32_t *)patterned_ints(N), *y = (uint32_t *)patterned_ints(N), expected = x[N - 1];
    yoke_array *pair[] = {yoke_array_adopt(c, y, N, YOKE_U32, 4), yoke_array_create(c, N, YOKE_U32, 4)};
    faults.memory[0] = 6L * N;
    for (int i = 0; i < 4; i++)
        assert_ok(yoke_run(
            p, YOKE_LAUNCH(.kernel = "update", .global = {N}, .devices = "sim:0", YOKE_ARGS(yoke_kept(pair[i % 2])))));
    assert_ok(yoke_array_release(pair[0]));
    assert_int_equal(y[N - 1], 9 * expected + 4);
    faults.memory[0] = 20000;
    assert_ok(
        yoke_run(p, YOKE_LAUNCH(.kernel = "update", .global = {N}, .devices = "sim:0", YOKE_ARGS(yoke_host(x, N)))));
    faults.memory[0] = 1;
    assert_ok(yoke_run(
        p, YOKE_LAUNCH(.kernel = "tally", .global = {N}, .chunks = 2, YOKE_ARGS(yoke_host(y, N), yoke_host(x, 16)))));
    assert_true(!yoke_last_report()->devices[0]->items && !yoke_last_report()->devices[0]->lost);
    assert_contains(yoke_last_report()->devices[0]->why_idle, "another process has the memory");
    for (int i = 16; i < N; i++) assert_int_equal(x[i], 3 * (i * 7 % 101) + 1);
    close_rigged(c);
    free(x);
    free(y);
}

/* The array does not fit, and each launch reaches only its elements from FIRST on. */
static void an_extent_starts_at_0_where_a_pointer_cannot_start_before_it(void **unused) {
    (void)unused;
    enum { N = 40000, FIRST = 8000, ITEMS = 1000 };
    for (int cannot_rebase = 0; cannot_rebase < 2; cannot_rebase++) {
        yoke_context *c = open_rigged("sim:mem=100K");
        faults.cannot_rebase = cannot_rebase;
        yoke_program *p = compile_or_fail(c,
                                          SOURCE(
                                              kernel void update(global uint * x) {
                                                  x[get_global_id(0)] = 3 * x[get_global_id(0)] + 1;
                                              } kernel void look_up(constant uint * x, global uint * y) {
                                                  y[get_global_id(0)] = x[get_global_id(0)];
                                              }),
                                          NULL);
        yoke_array *x = yoke_array_create(c, N, YOKE_U32, 4), *y = yoke_array_create(c, ITEMS, YOKE_U32, 4);
        yoke_array *front = yoke_array_slice(x, 0, FIRST + ITEMS), *ahead = yoke_array_slice(x, FIRST, ITEMS);
        for (uint32_t round = 0, expected = 1, got; round < 4; round++, expected = 3 * expected + 1) {
            assert_ok(
                yoke_run(p, YOKE_LAUNCH(.kernel = "update", .global = {ITEMS}, .offset = {FIRST}, YOKE_ARGS(front))));
            assert_int_equal(faults.offset < 0, !cannot_rebase && !round);
            assert_ok(YOKE_RUN(p, "look_up", ITEMS, ahead, y));
            assert_true(faults.offset == 4L * FIRST && !bytes_up() && !bytes_down());
            assert_ok(yoke_array_read(y, ITEMS - 1, 1, &got));
            assert_int_equal(got, expected);
        }
        close_rigged(c);
    }
}

static void an_array_may_exceed_the_largest_buffer_of_each_device(void **unused) {
    (void)unused;
    enum { N = 40000 };
    yoke_context *c = open_rigged("sim:rate=10M,sim:rate=10M");
    limit_buffers(3UL * N);
    yoke_program *p = compile_or_fail(c, work_source, NULL);
    uint32_t *x = (uint32_t *)patterned_ints(N);
    yoke_array *a = yoke_array_create(c, N, YOKE_U32, 4);
    assert_ok(yoke_array_write(a, 0, N, x));
    for (int i = 0; i < 2; i++) {
        assert_ok(YOKE_RUN(p, "update", N, a));
        assert_true(devices_that_worked() == 2 && !bytes_up() && !bytes_down());
    }
    assert_ok(yoke_array_read(a, 0, N, x));
    for (int i = 0; i < N; i++) assert_int_equal(x[i], 9 * (i * 7 % 101) + 4);
    close_rigged(c);
    free(x);
}

static void a_time_limit_leaves_each_item_done_or_not(void **unused) {
    (void)unused;
    enum { N = 1000000 };
    yoke_context *c = open_rigged("sim:rate=10K,sim:rate=10K");
    yoke_program *p = compile_or_fail(c, work_source, NULL);
    yoke_array *a = yoke_array_create(c, N, YOKE_U32, 4);
    yoke_launch *update =
        YOKE_LAUNCH(.kernel = "update", .global = {N}, .local = {10}, .time_limit = 0.1, YOKE_ARGS(yoke_kept(a)));
    assert_refused(yoke_run(p, update), YOKE_ERROR_TIME, "time limit of 0.1 s");
    uint64_t done = yoke_last_report()->devices[0]->items + yoke_last_report()->devices[1]->items, ones = 0;
    const uint32_t *x = yoke_array_view(a, 0, N, YOKE_READ);
    for (int i = 0; x && i < N; i++) ones += x[i];
    assert_true(x && ones == done && done < N);
    update->time_limit = -1;
    assert_refused(yoke_run(p, update), YOKE_ERROR_ARGUMENT, "time limit");
    close_rigged(c);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_kept_array_is_redone_or_named),
                                       cmocka_unit_test(a_faulting_kernel_is_not_tried_elsewhere),
                                       cmocka_unit_test(short_memory_evicts_then_shrinks_then_leaves_out),
                                       cmocka_unit_test(an_extent_starts_at_0_where_a_pointer_cannot_start_before_it),
                                       cmocka_unit_test(an_array_may_exceed_the_largest_buffer_of_each_device),
                                       cmocka_unit_test(a_time_limit_leaves_each_item_done_or_not),
                                       cmocka_unit_test(others_take_over_from_lost_devices),
                                       cmocka_unit_test(any_call_may_fail),
                                       cmocka_unit_test(any_call_may_lack_memory),
                                       cmocka_unit_test(any_allocation_may_fail),
                                       cmocka_unit_test(so_may_those_of_a_trace_or_a_ranking)};
    /* After a minus the pattern leaves tests out, so that two halves can run at once. */
    if (argc > 1) *argv[1] == '-' ? cmocka_set_skip_filter(argv[1] + 1) : cmocka_set_test_filter(argv[1]);
    yoke_context *warm = open_or_fail("cpu"); /* which keeps the kernels loaded */
    assert_ok(yoke_program_build(compile_or_fail(warm, work_source, NULL)));
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    yoke_close(warm);
    return failed;
}
