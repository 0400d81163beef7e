/* Whatever fails in a chain, the result is right or the error is clear. A lost device costs no result. */
#include <sched.h>

#include "../faults/faults.h"

#pragma push_macro("fail")
#undef fail
#include "device/context.h"
#pragma pop_macro("fail")

static const char source[] = SOURCE(
    kernel void smooth(global const uint *a, global uint *out) {
        int i = get_global_id(0);
        out[i] = a[max(i - 1, 0)] + 3 * a[min(i + 1, (int)get_global_size(0) - 1)];
    }

    kernel void reverse(global const uint *a, global uint *out) {
        out[get_global_id(0)] = a[get_global_size(0) - 1 - get_global_id(0)] + 1;
    }

    kernel void total(global const uint *a, global uint *sum) { atomic_add(sum, a[get_global_id(0)]); });

enum { N = 1 << 13 };
static uint32_t x[N], y[N], expected[N];

#define STEP(name, ...) *YOKE_LAUNCH(.kernel = (name), .global = {N}, YOKE_ARGS(__VA_ARGS__))

static void expect_smoothing(int times) {
    for (int round = 0; round < times; round++)
        for (uint32_t i = 0, before = expected[0]; i < N; i++) {
            uint32_t own = expected[i];
            expected[i] = before + 3 * expected[i + (i + 1 < N)];
            before = own;
        }
}

/* Each returns its status, once it has checked the results of a success. */
static yoke_status with_seams(yoke_context *c, yoke_program *p) {
    const yoke_launch steps[] = {STEP("smooth", yoke_host(x, N), yoke_host(y, N)),
                                 STEP("smooth", yoke_host(y, N), yoke_host(x, N))};
    (void)c;
    TRY(yoke_sequence_run(p, YOKE_SEQUENCE(.steps = steps, .step_count = 2, .rounds = 2), NULL));
    expect_smoothing(3);
    assert_memory_equal(y, expected, sizeof y);
    expect_smoothing(1);
    assert_memory_equal(x, expected, sizeof x);
    return YOKE_OK;
}

static yoke_status with_reduction(yoke_context *c, yoke_program *p) {
    yoke_array *between = yoke_array_create(c, N, YOKE_U32, sizeof *x);
    uint32_t sum = 7;
    if (!between) return yoke_error_status();
    const yoke_launch steps[] = {STEP("smooth", yoke_host(x, N), between), STEP("total", between, yoke_host(&sum, 1))};
    TRY(yoke_sequence_run(
        p, YOKE_SEQUENCE(.steps = steps, .step_count = 2, .rounds = 1, .scratch = &between, .scratch_count = 1), NULL));
    expect_smoothing(1);
    for (int i = 0; i < N; i++) sum -= expected[i];
    assert_int_equal(sum, 7);
    return YOKE_OK;
}

static void wait_at_gate(void *is_open, uint64_t done, uint64_t items) {
    (void)done, (void)items;
    while (!*(atomic_bool *)is_open) sched_yield();
}

static yoke_status started(yoke_context *c, yoke_program *p) {
    atomic_bool is_open = false;
    uint32_t sum = 0;
    yoke_launch steps[] = {*YOKE_LAUNCH(.kernel = "total", .global = {1}, .progress = wait_at_gate, .user = &is_open,
                                        YOKE_ARGS(yoke_host(x, N), yoke_host(&sum, 1))),
                           STEP("smooth", yoke_host(x, N), yoke_host(y, N)),
                           STEP("smooth", yoke_host(y, N), yoke_host(x, N)),
                           STEP("smooth", yoke_host(x, N), yoke_host(y, N))};
    yoke_event *events[COUNT(steps)];
    size_t count = 0;
    for (; count < COUNT(steps); count++) {
        steps[count].in_order = c;
        if (!(events[count] = yoke_start(p, &steps[count]))) break;
    }
    yoke_status status = count < COUNT(steps) ? yoke_error_status() : YOKE_OK;
    is_open = true;
    for (size_t i = 0; i < count; i++) {
        yoke_status own = yoke_event_wait(events[i]);
        status = own ? own : status;
        yoke_event_release(events[i]);
    }
    if (status) return status;
    expect_smoothing(3);
    assert_memory_equal(y, expected, sizeof y);
    return YOKE_OK;
}

static yoke_status with_host_copies(yoke_context *c, yoke_program *p) {
    enum { ROUNDS = 6 };
    static const uint32_t first[N] = {5};
    uint32_t sum = 0;
    const yoke_launch steps[] = {STEP("reverse", yoke_host(x, N), yoke_host(y, N)),
                                 STEP("reverse", yoke_host(y, N), yoke_host(x, N)),
                                 STEP("total", yoke_host(first, N), yoke_host(&sum, 1))};
    (void)c;
    TRY(yoke_sequence_run(p, YOKE_SEQUENCE(.steps = steps, .step_count = 3, .rounds = ROUNDS), NULL));
    for (int i = 0; i < N; i++)
        if (x[i] != expected[i] + 2 * ROUNDS || y[N - 1 - i] != x[i] - 1) fail_msg("element %d is %u", i, x[i]);
    assert_int_equal(sum, 5 * ROUNDS);
    return YOKE_OK;
}

typedef struct work {
    const char *name, *devices, *chains;
    yoke_status (*run)(yoke_context *c, yoke_program *p);
} work;

static const char small[] = "sim:rate=1000G:mem=96K,sim:rate=50M:mem=64K";
static const work works[] = {{"seams", small, "chained: smooth (4 steps)", with_seams},
                             {"reduction", small, "chained: smooth+total", with_reduction},
                             {"started", small, "chained: smooth (3 steps)", started},
                             {"host copies", "sim:rate=1000G,sim:rate=50M", "stay on the devices", with_host_copies}};

static yoke_status attempt(yoke_context *c, yoke_program *p, const work *w) {
    for (uint32_t i = 0; i < N; i++) x[i] = expected[i] = i * i, y[i] = 1;
    yoke_status status = w->run(c, p);
    assert_true(!status || (status == yoke_error_status() && strlen(yoke_error()) > 10));
    return status;
}

/* Threads make the count differ between runs, so it goes on until several runs in a row are left alone. */
static void fail_each(atomic_long *countdown, yoke_status given) {
    for (const work *w = works; w < works + COUNT(works); w++) {
        long n = 1, failures = 0;
        for (int untouched = 0; untouched < 3; n++) {
            yoke_context *c = open_rigged(w->devices);
            yoke_program *p = compile_or_fail(c, source, NULL);
            faults.status = given;
            *countdown = n;
            yoke_status status = attempt(c, p, w);
            if (status && (!given || !faults.has_struck || (status != given && status != YOKE_ERROR_DEVICE)))
                fail_msg("%s, %ld: %s", w->name, n, yoke_error());
            if (!faults.has_struck) assert_contains(yoke_last_report()->chains, w->chains);
            untouched = faults.has_struck ? 0 : untouched + 1;
            failures += status != YOKE_OK;
            close_rigged(c);
        }
        print_message("%s: %ld runs, of which %ld gave an error\n", w->name, n - 1, failures);
        assert_true(n > 4); /* some run was struck */
    }
}

static void any_allocation_may_fail(void **unused) { (void)unused, fail_each(&faults.allocation, YOKE_ERROR_MEMORY); }
static void any_call_may_fail(void **unused) { (void)unused, fail_each(&faults.call, YOKE_ERROR_DEVICE); }
static void any_call_may_lack_memory(void **unused) { (void)unused, fail_each(&faults.call, YOKE_ERROR_MEMORY); }
static void a_device_may_be_lost_at_any_call(void **unused) { (void)unused, fail_each(&faults.last_call[0], YOKE_OK); }

/* Its buffers start where the arrays do. */
static void a_driver_need_not_rebase(void **unused) {
    (void)unused;
    static const char *const selectors[] = {"sim:mem=256K", "sim:mem=96K"};
    for (size_t i = 0; i < COUNT(selectors) * COUNT(works); i++) {
        yoke_context *c = open_or_fail(selectors[i / COUNT(works)]);
        assert_ok(yoke_start_devices(c));
        c->devices->driver->rebases = false;
        assert_ok(attempt(c, compile_or_fail(c, source, NULL), &works[i % COUNT(works)]));
        yoke_close(c);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_allocation_may_fail), cmocka_unit_test(any_call_may_fail),
                                       cmocka_unit_test(any_call_may_lack_memory),
                                       cmocka_unit_test(a_device_may_be_lost_at_any_call),
                                       cmocka_unit_test(a_driver_need_not_rebase)};
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    yoke_context *warm = open_or_fail("cpu"); /* which keeps the kernels loaded */
    assert_ok(yoke_program_build(compile_or_fail(warm, source, NULL)));
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    yoke_close(warm);
    return failed;
}
