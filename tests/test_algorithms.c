/* Algorithms as commands: events, order, sequences and failures. bindings/python/tests compares their results with
 * NumPy's. */
#include "support/support.h"

#include <yoke_random.h>

static const char source[] = "#include <yoke_random.h>\n" SOURCE(
    kernel void add(global const long *in, global const long *more, global long *out) {
        out[get_global_id(0)] = in[get_global_id(0)] + *more;
    } kernel void draw(global float *x) {
        yoke_random r = yoke_random_start(7, get_global_id(0));
        x[get_global_id(0)] = yoke_random_normal(&r);
    });

enum { N = 50000 };

static int64_t sum_of(const int *x, size_t count) {
    int64_t sum = 0;
    while (count--) sum += x[count];
    return sum;
}

static yoke_array *kept_longs(yoke_context *c, uint64_t count) { return yoke_array_create(c, count, YOKE_I64, 8); }

static void started_algorithms_take_their_place_in_the_order(void **program) {
    int *x = patterned_ints(N);
    int64_t total = sum_of(x, N), last = 0;
    yoke_array *sums = kept_longs(lineup, N), *most = kept_longs(lineup, 1);
    yoke_event *first = yoke_algorithm_start(lineup, YOKE_ALGORITHM(YOKE_SORT, YOKE_ARGS(yoke_host(x, N))));
    yoke_event_release(
        yoke_algorithm_start(lineup, YOKE_ALGORITHM(YOKE_INCLUSIVE_SCAN, YOKE_ARGS(yoke_host(x, N), sums))));
    yoke_event_release(yoke_algorithm_start(lineup, YOKE_ALGORITHM(YOKE_MAX, YOKE_ARGS(sums, most))));
    yoke_event_release(yoke_start(*program, YOKE_LAUNCH(.kernel = "add", .global = {N}, YOKE_ARGS(sums, most, sums))));
    assert_ok(yoke_array_read(sums, N - 2, 1, &last));
    assert_int_equal(last, 2 * total - 100);
    assert_true(yoke_event_done_within(first, 100));
    yoke_times times = {.size = sizeof times};
    assert_ok(yoke_event_times(first, &times));
    assert_true(times.started < times.ended);
    for (int i = 1; i < N; i++) assert_true(x[i - 1] <= x[i]);
    assert_ok(yoke_finish(lineup));
    yoke_event_release(first);
    free(x);
}

typedef struct changing {
    yoke_algorithm *algorithm;
    const yoke_arg *later;
} changing;

static int turn_into_a_scan(void *user, uint64_t done) {
    const changing *own = user;
    if (done == 2) *own->algorithm = *YOKE_ALGORITHM(YOKE_EXCLUSIVE_SCAN, .args = own->later, .arg_count = 2);
    return 0;
}

static void algorithms_are_steps_whose_arrays_swap(void **program) {
    for (int changes = 0; changes < 2; changes++) {
        int64_t x[] = {3, 1, 2}, got[3];
        uint64_t rounds = changes ? 5 : 301;
        yoke_array *pair[] = {kept_longs(lineup, 3), kept_longs(lineup, 3)}, *least = kept_longs(lineup, 1);
        yoke_algorithm *fold = YOKE_ALGORITHM(YOKE_MIN, .expression = "x % 3 + 1", YOKE_ARGS(pair[0], least));
        changing later = {fold, (yoke_arg[]){yoke_kept(pair[0]), yoke_kept(pair[0])}};
        const yoke_launch steps[] = {*YOKE_LAUNCH(.algorithm = fold),
                                     *YOKE_LAUNCH(.kernel = "add", .global = {3}, YOKE_ARGS(pair[0], least, pair[1]))};
        assert_ok(yoke_array_write(pair[0], 0, 3, x));
        assert_ok(yoke_sequence_run(*program,
                                    YOKE_SEQUENCE(.steps = steps, .step_count = 2, .rounds = rounds, .swaps = pair,
                                                  .swap_count = 1, .after_round = changes ? turn_into_a_scan : NULL,
                                                  .user = &later),
                                    NULL));
        for (uint64_t round = 0; round < rounds; round++) {
            if (changes && round >= 2) x[2] = x[0] + x[1], x[1] = x[0], x[0] = 0;
            for (int i = 0; i < 3; i++) x[i]++;
        }
        assert_ok(yoke_array_read(pair[1], 0, 3, got));
        assert_memory_equal(got, x, sizeof x);
    }
}

static void a_sequence_sorts_and_sums_host_arrays(void **program) {
    enum { MANY = 600000 };
    int *x = patterned_ints(MANY);
    int64_t total = 0;
    const yoke_launch steps[] = {
        *YOKE_LAUNCH(.algorithm = YOKE_ALGORITHM(YOKE_SORT, YOKE_ARGS(yoke_host(x, MANY)))),
        *YOKE_LAUNCH(.algorithm = YOKE_ALGORITHM(YOKE_SUM, .expression = "x * i",
                                                 YOKE_ARGS(yoke_host(x, MANY), yoke_host(&total, 1))))};
    int64_t before = sum_of(x, MANY);
    assert_ok(yoke_sequence_run(*program, YOKE_SEQUENCE(.steps = steps, .step_count = 2, .rounds = 2), NULL));
    for (int64_t i = 1; i < MANY; i++) assert_true(x[i - 1] <= x[i]), total -= x[i] * i;
    assert_true(!total && sum_of(x, MANY) == before);
    free(x);
}

static void the_host_draws_what_kernels_do(void **program) {
#ifdef __MINGW32__ /* whose fmaf rounds more than once */
    const float slack = 1e-5F;
#else
    const float slack = 0;
#endif
    float x[1000];
    assert_ok(YOKE_RUN(*program, "draw", 1000, yoke_host(x, 1000)));
    for (unsigned i = 0; i < 1000; i++) {
        yoke_random r = yoke_random_start(7, i);
        assert_true(fabsf(yoke_random_normal(&r) - x[i]) <= slack);
    }
}

static void the_report_covers_every_launch(void **unused) {
    (void)unused;
    int *x = patterned_ints(N);
    yoke_context *c = open_or_fail("sim,sim");
    assert_ok(yoke_algorithm_run(
        c, YOKE_ALGORITHM(YOKE_INCLUSIVE_SCAN, .chunks = 4, YOKE_ARGS(yoke_host(x, N), yoke_host(x, N)))));
    assert_int_equal(devices_that_worked(), 2);
    assert_in_range(bytes_up(), 8 * N, 9 * N);
    yoke_traffic one = {.size = sizeof one}, other = one;
    assert_ok(yoke_device_traffic(c, 0, &one) || yoke_device_traffic(c, 1, &other));
    assert_int_equal(one.bytes_up + other.bytes_up, bytes_up());
    yoke_close(c);
    free(x);
}

static void a_cancelled_sort_loses_no_key(void **unused) {
    (void)unused;
    static const char *const selectors[] = {"sim:rate=2M", "sim:rate=2M:mem=400K", "cpu"};
    int *original = patterned_ints(N);
    for (size_t i = 0; i < 4 * COUNT(selectors); i++) {
        yoke_context *c = open_or_fail(selectors[i / 4]);
        int *x = patterned_ints(N);
        yoke_event *event = yoke_algorithm_start(c, YOKE_ALGORITHM(YOKE_SORT, YOKE_ARGS(yoke_host(x, N))));
        yoke_event_done_within(event, 0.02 * (double)(i % 4 * (i % 4)));
        yoke_event_cancel(event);
        yoke_status status = yoke_event_wait(event);
        if (status) assert_true(status == YOKE_ERROR_CANCELLED && !memcmp(x, original, N * sizeof *x));
        for (int k = 1; !status && k < N; k++) assert_true(x[k - 1] <= x[k]);
        assert_int_equal(sum_of(x, N), sum_of(original, N));
        yoke_event_release(event);
        yoke_close(c);
        free(x);
    }
    free(original);
}

/* Only the last block would inherit the failure, and merging the others would write over keys that it still needs. */
static void a_sort_behind_a_cancelled_launch_loses_no_key(void **unused) {
    (void)unused;
    yoke_context *c = open_or_fail("sim:mem=400K,sim:rate=10");
    yoke_program *p = compile_or_fail(c, "kernel void touch(global int *x) { x[get_global_id(0)] += 0; }", NULL);
    int *x = patterned_ints(2 * (size_t)N);
    for (int i = 0; i < 2 * N; i++) x[i] = 2 * N - i;
    const yoke_launch *slow =
        YOKE_LAUNCH(.kernel = "touch", .global = {4}, .devices = "sim:1", YOKE_ARGS(yoke_host(&x[2 * N - 4], 4)));
    yoke_event *events[] = {
        yoke_start(p, slow), yoke_start(p, slow),
        yoke_algorithm_start(c, YOKE_ALGORITHM(YOKE_SORT, .devices = "sim:0", YOKE_ARGS(yoke_host(x, 2 * (size_t)N))))};
    yoke_event_cancel(events[1]);
    yoke_finish(c);
    assert_int_equal(sum_of(x, 2 * (size_t)N), N * (2LL * N + 1));
    for (size_t i = 0; i < COUNT(events); i++) yoke_event_release(events[i]);
    yoke_close(c);
    free(x);
}

static void a_failure_is_told_once(void **unused) {
    (void)unused;
    int *x = patterned_ints(N);
    int64_t total = -1;
    const yoke_algorithm *sum = YOKE_ALGORITHM(YOKE_SUM, .chunks = 4, YOKE_ARGS(yoke_host(x, N), yoke_host(&total, 1)));
    for (int waits = 0; waits < 2; waits++) {
        yoke_context *c = open_or_fail("sim:lose=2");
        yoke_event *event = yoke_algorithm_start(c, sum);
        if (waits) assert_refused(yoke_event_wait(event), YOKE_ERROR_DEVICE, "lost");
        yoke_event_release(event);
        assert_int_equal(yoke_finish(c), waits ? YOKE_OK : YOKE_ERROR_DEVICE);
        assert_ok(yoke_finish(c));
        assert_int_equal(total, -1);
        yoke_close(c);
    }
    yoke_context *c = open_or_fail("sim:lose=2,sim");
    assert_ok(yoke_algorithm_run(c, sum));
    assert_int_equal(total, sum_of(x, N));
    yoke_close(c);
    free(x);
}

static void mistakes_are_refused(void **program) {
    float x[4] = {0};
    struct {
        float a, b;
    } pairs[2];
    yoke_arg all = yoke_host(x, 4), one = yoke_host(x, 1);
    const struct {
        const yoke_algorithm *algorithm;
        const char *message;
    } cases[] = {
        {NULL, "description is NULL"},
        {YOKE_ALGORITHM(99, YOKE_ARGS(all)), "99 is not a yoke_operation"},
        {YOKE_ALGORITHM(YOKE_SUM), "takes from 1 to 16 inputs"},
        {YOKE_ALGORITHM(YOKE_SUM, YOKE_ARGS(all, all, one)), "a sum takes an array and the result, but is given 3"},
        {YOKE_ALGORITHM(YOKE_SUM, YOKE_ARGS(all, all)), "the result of a sum must have 1 element, but has 4"},
        {YOKE_ALGORITHM(YOKE_SUM, YOKE_ARGS(all, 1.0)), "must be an array, but is a number"},
        {YOKE_ALGORITHM(YOKE_SUM, YOKE_ARGS(yoke_host(pairs, 2), one)), "single numbers"},
        {YOKE_ALGORITHM(YOKE_SUM, .expression = "x", YOKE_ARGS(all, 1, 2, 3, one)), "4 inputs, but fewer names"},
        {YOKE_ALGORITHM(YOKE_REDUCE, .combine = "a", YOKE_ARGS(all, one)), "`identity`"},
        {YOKE_ALGORITHM(YOKE_MIN_INDEX, YOKE_ARGS(all, one)), "integers that can hold 4"},
        {YOKE_ALGORITHM(YOKE_SORT, .expression = "-x", YOKE_ARGS(all)), "a sort takes no expression"},
        {YOKE_ALGORITHM(YOKE_SORT, YOKE_ARGS(all, all)), "overlaps"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(yoke_algorithm_run(lineup, cases[i].algorithm), YOKE_ERROR_ARGUMENT, cases[i].message);
    assert_refused(yoke_run(*program, YOKE_LAUNCH(.algorithm = cases[1].algorithm)), YOKE_ERROR_ARGUMENT,
                   "yoke_algorithm_run");
    assert_ok(YOKE_APPLY(lineup, YOKE_SUM, all, one));
}

int main(void) {
    const struct CMUnitTest on_each[] = {cmocka_unit_test(started_algorithms_take_their_place_in_the_order),
                                         cmocka_unit_test(algorithms_are_steps_whose_arrays_swap),
                                         cmocka_unit_test(a_sequence_sorts_and_sums_host_arrays),
                                         cmocka_unit_test(the_host_draws_what_kernels_do),
                                         cmocka_unit_test(mistakes_are_refused)};
    const struct CMUnitTest once[] = {
        cmocka_unit_test(the_report_covers_every_launch), cmocka_unit_test(a_cancelled_sort_loses_no_key),
        cmocka_unit_test(a_sort_behind_a_cancelled_launch_loses_no_key), cmocka_unit_test(a_failure_is_told_once)};
    return run_on_every_lineup(source, on_each, COUNT(on_each)) + cmocka_run_group_tests(once, NULL, NULL);
}
