/* What the queue promises of callbacks, threads and growth. Nothing here waits for time to pass. */
#include "support/support.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

static const char source[] = SOURCE(
    kernel void inc(global int *x) { x[get_global_id(0)]++; } kernel void count(global int *x, global int *counted) {
        x[get_global_id(0)] = 1;
        atomic_inc(counted);
    } kernel void add(global const int *a, global int *b) { b[get_global_id(0)] += a[get_global_id(0)]; });

static yoke_context *context;
static yoke_program *program;

static void open_and_build(const char *selector) {
    context = open_or_fail(selector);
    assert_ok(yoke_program_build(program = compile_or_fail(context, source, NULL)));
}

static int close_context(void **unused) { return (void)unused, yoke_close(context), context = NULL, 0; }

static yoke_event *start_inc(int *x, uint64_t n) {
    return yoke_start(program, YOKE_LAUNCH(.kernel = "inc", .global = {n}, YOKE_ARGS(yoke_host(x, n))));
}

static int sum_of(const volatile int *x, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += x[i];
    return sum;
}

/* Runs `inc` on x, whose first progress calls `inside`. */
static void (*inside)(void);

static void call_inside(void *user, uint64_t done, uint64_t items) {
    (void)user, (void)done, (void)items;
    void (*own)(void) = inside;
    inside = NULL;
    if (own) own();
}

static yoke_event *start_with_callback(int *x, uint64_t n, void (*callback)(void)) {
    inside = callback;
    return yoke_start(program,
                      YOKE_LAUNCH(.kernel = "inc", .global = {n}, .progress = call_inside, YOKE_ARGS(yoke_host(x, n))));
}

static void wait_and_release(yoke_event *event) {
    assert_ok(yoke_event_wait(event));
    yoke_event_release(event);
}

static atomic_int gate;
static void hold_gate(void) {
    for (gate = 1; gate == 1;) sched_yield();
}

static yoke_event *start_held(int *x, uint64_t n) {
    gate = 0;
    yoke_event *event = start_with_callback(x, n, hold_gate);
    while (event && !gate) sched_yield();
    return event;
}

/* ---- Calls from callbacks ---- */

enum { SLOW_ITEMS = 20000 };
static yoke_context *other;
static yoke_event *watched;
static int slow[SLOW_ITEMS], seen;
static yoke_status inner;
static char inner_message[256];

static void close_other(void) {
    yoke_close(other);
    seen = yoke_event_done(watched) ? sum_of(slow, SLOW_ITEMS) : -1;
}

static void closing_from_another_contexts_callback_waits(void **unused) {
    (void)unused;
    int x[4] = {0};
    open_and_build("sim:rate=50K");
    other = context;
    watched = yoke_start(program, YOKE_LAUNCH(.kernel = "inc", .global = {SLOW_ITEMS}, .chunks = 4,
                                              YOKE_ARGS(yoke_host(slow, SLOW_ITEMS))));
    open_and_build("cpu");
    wait_and_release(start_with_callback(x, 4, close_other));
    yoke_event_wait(watched);
    yoke_event_release(watched);
    assert_int_equal(seen, sum_of(slow, SLOW_ITEMS));
}

enum { LARGE = 1 << 18 };
static int outer_items[LARGE], inner_items[LARGE];
static void run_nested(void) { inner = YOKE_RUN(program, "inc", LARGE, yoke_host(inner_items, LARGE)); }

static void a_callback_can_run_a_launch_that_needs_its_own_launchs_memory(void **unused) {
    (void)unused;
    open_and_build("sim:mem=200K");
    wait_and_release(start_with_callback(outer_items, LARGE, run_nested));
    assert_int_equal(inner, YOKE_OK);
    assert_int_equal(sum_of(outer_items, LARGE), LARGE);
    assert_int_equal(sum_of(inner_items, LARGE), LARGE);
}

enum { CHAIN = 3000 };
static int chained[8];

static void start_chain(void) {
    for (int i = 0; i < CHAIN; i++) yoke_event_release(start_inc(chained, COUNT(chained)));
    inner = yoke_finish(context);
}

static void a_callback_can_start_more_than_the_limit_behind_its_own_launch(void **unused) {
    (void)unused;
    open_and_build("cpu");
    wait_and_release(start_with_callback(chained, COUNT(chained), start_chain));
    assert_int_equal(inner, YOKE_OK);
    assert_int_equal(chained[7], CHAIN + 1);
}

static void wait_for_own_launch(void) {
    hold_gate();
    inner = yoke_event_wait(watched);
    snprintf(inner_message, sizeof inner_message, "%s", yoke_error());
}

static void a_callback_that_waits_for_its_own_launch_is_refused(void **unused) {
    (void)unused;
    int x = 0;
    open_and_build("sim");
    gate = 0;
    watched = start_with_callback(&x, 1, wait_for_own_launch);
    while (!gate) sched_yield();
    gate = 2;
    wait_and_release(watched);
    assert_int_equal(inner, YOKE_ERROR_ARGUMENT);
    assert_contains(inner_message, "yoke_event_on_end");
    assert_int_equal(x, 1);
}

static void close_own(void) { yoke_close(context), context = NULL; }

static void a_callback_can_close_its_own_context(void **unused) {
    (void)unused;
    int x[64] = {0};
    open_and_build("sim");
    inside = close_own;
    yoke_status status = yoke_run(program, YOKE_LAUNCH(.kernel = "inc", .global = {64}, .chunks = 8,
                                                       .progress = call_inside, YOKE_ARGS(yoke_host(x, 64))));
    assert_null(context);
    assert_int_equal(status, sum_of(x, 64) == 64 ? YOKE_OK : YOKE_ERROR_CANCELLED);
}

/* ---- Calls that must not block ---- */

/* The upload takes two seconds, so calls that waited for it would find it ended. */
static void starting_and_cancelling_wait_for_no_transfer(void **unused) {
    (void)unused;
    static int out[3][LARGE];
    open_and_build("sim:link=500K");
    yoke_array *a = yoke_array_adopt(context, inner_items, LARGE, YOKE_I32, 4);
    yoke_event *events[3];
    for (int i = 0; i < 3; i++) {
        events[i] = yoke_start(program, YOKE_LAUNCH(.kernel = "add", .global = {i ? 1 : LARGE}, .chunks = 1,
                                                    YOKE_ARGS(yoke_kept(a), yoke_host(out[i], LARGE))));
        if (!i) usleep(50000); /* so that it is likely under way */
    }
    yoke_event_cancel(events[2]);
    assert_false(yoke_event_done(events[0]));
    for (int i = 0; i < 3; i++) yoke_event_release(events[i]);
}

/* ---- Threads and growth ---- */

static atomic_int called;
static void count_call(void *user, yoke_status status) { (void)user, called += !status; }

static int most_threads(int devices) { return 40 + 4 * devices + 4 * (int)sysconf(_SC_NPROCESSORS_ONLN); }

static void pending_callbacks_take_no_threads(void **unused) {
    (void)unused;
    enum { CALLBACKS = 5000 };
    int x = 0;
    open_and_build("sim");
    yoke_event *held = start_held(&x, 1);
    int before = thread_count();
    for (int i = 0; i < CALLBACKS; i++) assert_ok(yoke_event_on_end(held, count_call, NULL));
    int pending = thread_count();
    for (gate = 2; called < CALLBACKS;) sched_yield();
    assert_true(pending <= before);
    assert_in_range(thread_count(), 1, most_threads(1));
    wait_and_release(held);
}

static void launches_share_a_few_threads(void **unused) {
    (void)unused;
    enum { LAUNCHES = 256, N = 30 };
    static int x[LAUNCHES][N];
    open_and_build("sim:rate=20K,sim:rate=20K,sim:rate=20K");
    for (int i = 0; i < LAUNCHES; i++)
        yoke_event_release(yoke_start(
            program, YOKE_LAUNCH(.kernel = "inc", .global = {N}, .chunks = 3, YOKE_ARGS(yoke_host(x[i], N)))));
    assert_in_range(thread_count(), 1, most_threads(3));
    assert_ok(yoke_finish(context));
    for (int i = 0; i < LAUNCHES; i++) assert_int_equal(sum_of(x[i], N), N);
}

static void the_array_that_was_used_longest_ago_is_evicted(void **unused) {
    (void)unused;
    enum { ARRAYS = 300, N = 1024 };
    open_and_build("sim:mem=100K");
    yoke_array *hot = yoke_array_create(context, N, YOKE_I32, 4), *cold[ARRAYS];
    assert_ok(YOKE_RUN(program, "inc", N, yoke_kept(hot)));
    for (int i = 0; i < ARRAYS; i++) {
        cold[i] = yoke_array_create(context, N, YOKE_I32, 4);
        assert_ok(YOKE_RUN(program, "add", N, yoke_kept(hot), yoke_kept(cold[i])));
        assert_int_equal(bytes_up(), 0);
    }
    for (int i = 0; i < ARRAYS; i++) assert_int_equal(sum_of(yoke_array_view(cold[i], 0, N, YOKE_READ), N), N);
}

static void two_slices_of_an_array_take_its_memory_once(void **unused) {
    (void)unused;
    open_and_build("sim:mem=1500K");
    yoke_array *x = yoke_array_create(context, LARGE, YOKE_I32, 4);
    yoke_array *a = yoke_array_slice(x, 0, LARGE / 2), *b = yoke_array_slice(x, LARGE / 2, LARGE / 2);
    assert_ok(yoke_array_fill(a, 0, LARGE / 2, &(int){2}));
    for (int i = 0; i < 4; i++) {
        assert_ok(YOKE_RUN(program, "add", LARGE / 2, yoke_kept(a), yoke_kept(b)));
        assert_int_equal(bytes_up() + bytes_down(), 0);
    }
    assert_int_equal(*(int *)yoke_array_view(x, LARGE - 1, 1, YOKE_READ), 8);
}

/* ---- After a lost device ---- */

static void a_sequence_with_an_empty_step_runs_after_a_loss(void **unused) {
    (void)unused;
    int host[64] = {0};
    open_and_build("sim:lose=1,sim");
    assert_ok(
        yoke_run(program, YOKE_LAUNCH(.kernel = "inc", .global = {64}, .chunks = 4, YOKE_ARGS(yoke_host(host, 64)))));
    yoke_array *x = yoke_array_create(context, 64, YOKE_I32, 4);
    yoke_launch steps[] = {*YOKE_LAUNCH(.kernel = "inc", .dimensions = 1, YOKE_ARGS(yoke_kept(x))),
                           *YOKE_LAUNCH(.kernel = "inc", .global = {64}, YOKE_ARGS(yoke_kept(x)))};
    assert_ok(yoke_sequence_run(program, YOKE_SEQUENCE(.steps = steps, .step_count = 2, .rounds = 100), NULL));
    assert_int_equal(sum_of(yoke_array_view(x, 0, 64, YOKE_READ), 64), 6400);
}

static void name_chunk(void *named, uint32_t device, const uint64_t first[3], const uint64_t count[3]) {
    (void)device, (void)first;
    *(int *)named += (int)count[0];
}

static void a_time_limit_leaves_no_item_half_done_or_says_so(void **unused) {
    (void)unused;
    enum { N = 4000 };
    static int x[N];
    int counted = 0, named = 0;
    open_and_build("sim:lose=2,sim:rate=5K");
    yoke_status status = yoke_run(program, YOKE_LAUNCH(.kernel = "count", .global = {N}, .chunks = 8,
                                                       .time_limit = 0.05, .chunk_done = name_chunk, .user = &named,
                                                       YOKE_ARGS(yoke_host(x, N), yoke_host(&counted, 1))));
    if (status == YOKE_ERROR_DEVICE) {
        assert_contains(yoke_error(), "stopped before others had redone");
        return;
    }
    assert_int_equal(status, YOKE_ERROR_TIME);
    assert_int_equal(sum_of(x, N), named);
    assert_int_equal(counted, named);
}

/* ---- Waiting for everything ---- */

static void finishing_gives_the_first_failure_that_nobody_waited_for(void **unused) {
    (void)unused;
    int x[2] = {0};
    open_and_build("sim:lose=1,sim");
    const yoke_launch *lost =
        YOKE_LAUNCH(.kernel = "inc", .global = {1}, .devices = "sim:0", YOKE_ARGS(yoke_host(x, 1)));
    yoke_event_release(yoke_start(program, lost));
    yoke_event_release(start_inc(x + 1, 1));
    assert_refused(yoke_finish(context), YOKE_ERROR_DEVICE, "lost");
    assert_int_equal(x[1], 1);
    assert_ok(yoke_finish(context));
    yoke_event *heard = yoke_start(program, lost);
    assert_int_equal(yoke_event_wait(heard), YOKE_ERROR_DEVICE);
    yoke_event_release(heard);
    assert_ok(yoke_finish(context));
}

static void a_started_read_fails_with_a_cancelled_launch_even_if_that_is_waited_for_first(void **unused) {
    (void)unused;
    int x = 0, out = -1;
    open_and_build("sim");
    yoke_array *a = yoke_array_create(context, 1, YOKE_I32, 4);
    gate = 0;
    yoke_event *held = start_with_callback(&x, 1, hold_gate);
    yoke_event *add =
        yoke_start(program, YOKE_LAUNCH(.kernel = "add", .global = {1}, YOKE_ARGS(yoke_host(&x, 1), yoke_kept(a))));
    yoke_event *read = yoke_start_read(a, 0, 1, &out);
    yoke_event_cancel(add);
    yoke_status added = yoke_event_wait(add);
    while (!gate) sched_yield();
    gate = 2;
    assert_int_equal(yoke_event_wait(read), added);
    assert_int_equal(out, added ? -1 : 1);
    yoke_event_release(add), yoke_event_release(read);
    wait_and_release(held);
}

#define TEST(name) cmocka_unit_test_teardown(name, close_context)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(closing_from_another_contexts_callback_waits),
        TEST(a_callback_can_run_a_launch_that_needs_its_own_launchs_memory),
        TEST(a_callback_can_start_more_than_the_limit_behind_its_own_launch),
        TEST(a_callback_that_waits_for_its_own_launch_is_refused),
        TEST(a_callback_can_close_its_own_context),
        TEST(starting_and_cancelling_wait_for_no_transfer),
        TEST(pending_callbacks_take_no_threads),
        TEST(launches_share_a_few_threads),
        TEST(the_array_that_was_used_longest_ago_is_evicted),
        TEST(two_slices_of_an_array_take_its_memory_once),
        TEST(a_sequence_with_an_empty_step_runs_after_a_loss),
        TEST(a_time_limit_leaves_no_item_half_done_or_says_so),
        TEST(finishing_gives_the_first_failure_that_nobody_waited_for),
        TEST(a_started_read_fails_with_a_cancelled_launch_even_if_that_is_waited_for_first)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
