/* A device that starts in the background. A sim stands for the GPU, so that its results are real. */
#include "base/callback.h"
#include "base/os.h"
#include "exec/execution.h"
#include "support/support.h"

enum { N = 1 << 20, BINS = 16, PRINTS_EVERY = 1 << 10 };

#define START_SECONDS 0.02

static const char kernels[] = SOURCE(
    kernel void mixed(global const int *to, global int *own, global int *scattered, global int *bins) {
        int i = get_global_id(0);
        own[i] += i;
        scattered[to[i]] += i;
        atomic_inc(&bins[to[i] % 16]);
    } kernel void talk(global const int *to, global int *own, global int *scattered, global int *bins) {
        int i = get_global_id(0);
        own[i] += i;
        scattered[to[i]] += i;
        atomic_inc(&bins[to[i] % 16]);
        if (i % 1024 == 0) printf("x");
    });

static yoke_context *open_asleep(const char *selector, double start_seconds) {
    yoke_context *c = open_or_fail(selector);
    for (uint32_t i = 1; i < c->device_count; i++) c->devices[i].spec.start_seconds = start_seconds;
    return c;
}

/* Holds the CPU back until the others are due, and then until they have joined. */
static void let_others_join(void *user, uint32_t index, const uint64_t first[3], const uint64_t count[3]) {
    (void)user, (void)first, (void)count;
    execution *x = ((job *)current_callback()->command)->execution;
    share *other = &x->shares[1];
    lock(&x->monitor);
    bool is_waiting = other->state == SHARE_STANDBY;
    if (is_waiting) x->started_at -= START_SECONDS; /* as if it had run that long */
    unlock(&x->monitor);
    while (!index && !is_waiting && !other->has_run && !device_at(x->plan, 1)->is_broken) os_sleep(1e-3);
}

static void count_prints(void *total, const char *text, uint64_t length) { (void)text, *(uint64_t *)total += length; }

static void check_joining(const char *selector, const char *kernel, uint32_t workers) {
    static int to[N], own[N], scattered[N];
    int bins[BINS] = {0};
    uint64_t printed = 0;
    for (int i = 0; i < N; i++) to[i] = i * 7 % N, own[i] = scattered[i] = 1;
    yoke_context *c = open_asleep(selector, START_SECONDS);
    assert_ok(yoke_run(
        compile_or_fail(c, kernels, NULL),
        YOKE_LAUNCH(.kernel = kernel, .global = {N}, .chunk_done = let_others_join, .print = count_prints,
                    .user = &printed,
                    YOKE_ARGS(yoke_host(to, N), yoke_host(own, N), yoke_host(scattered, N), yoke_host(bins, BINS)))));
    assert_string_equal(class_of("scattered"), "merged");
    assert_string_equal(class_of("bins"), "reduced");
    assert_int_equal(devices_that_worked(), workers);
    for (int i = 0; i < N; i++) assert_true(own[i] == i + 1 && scattered[to[i]] == i + 1);
    for (int i = 0; i < BINS; i++) assert_int_equal(bins[i], N / BINS);
    assert_int_equal(printed, same_text(kernel, "talk") ? N / PRINTS_EVERY : 0);
    yoke_close(c);
}

static void a_launch_that_began_alone_merges_reduces_and_prints_once(void **unused) {
    (void)unused;
    check_joining("cpu,sim", "mixed", 2);
    check_joining("cpu,sim", "talk", 2);
    check_joining("cpu,sim:lose=1", "talk", 1);
}

static void a_sleeping_device_takes_over_from_a_cpu_that_cannot_build(void **unused) {
    (void)unused;
    int y[2] = {0};
    yoke_context *c = open_asleep("cpu,sim", 1e9);
    c->devices[0].spec.formats = 0;
    c->devices[0].spec.stand_in = NULL;
    yoke_program *p = compile_or_fail(c, "kernel void k(global int *y) { y[get_global_id(0)]++; }", NULL);
    assert_ok(YOKE_RUN(p, "k", 2, yoke_host(y, 2)));
    assert_true(y[0] == 1 && y[1] == 1 && yoke_last_report()->devices[1]->items == 2);
    yoke_close(c);
}

static void a_device_whose_stand_in_has_been_started_does_not_sleep(void **unused) {
    (void)unused;
    int y[2] = {0};
    yoke_context *c = open_asleep("cpu,sim", 1e9);
    if (!c->devices[1].spec.stand_in) {
        yoke_close(c);
        skip();
    }
    c->devices[1].spec.formats = 0; /* as a card without NVRTC */
    yoke_program *p = compile_or_fail(c, "kernel void k(global int *y) { y[get_global_id(0)]++; }", NULL);
    assert_ok(yoke_program_build(p));
    yoke_event *l = yoke_start(p, YOKE_LAUNCH(.kernel = "k", .global = {2}, YOKE_ARGS(yoke_host(y, 2))));
    assert_ok(yoke_event_wait(l));
    assert_int_equal(((const job *)l)->plan.devices[1].role, ROLE_WORKS);
    yoke_event_release(l);
    yoke_close(c);
}

static void linger(void *stage, uint32_t index, const char *why) {
    (void)index, (void)why;
    ++*(atomic_int *)stage;
    while (!lineup->is_closed) os_sleep(1e-3);
    ++*(atomic_int *)stage;
}

static void closing_waits_for_a_callback_in_the_background(void **unused) {
    (void)unused;
    static atomic_int stage;
    int y[2] = {0};
    lineup = open_or_fail("sim:lose=1");
    assert_ok(yoke_on_device_lost(lineup, linger, &stage));
    yoke_program *p = compile_or_fail(lineup, "kernel void k(global int *y) { y[get_global_id(0)]++; }", NULL);
    yoke_event_release(yoke_start(p, YOKE_LAUNCH(.kernel = "k", .global = {2}, YOKE_ARGS(yoke_host(y, 2)))));
    while (!stage) os_sleep(1e-3);
    yoke_close(lineup);
    assert_int_equal(stage, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_launch_that_began_alone_merges_reduces_and_prints_once),
                                       cmocka_unit_test(a_sleeping_device_takes_over_from_a_cpu_that_cannot_build),
                                       cmocka_unit_test(a_device_whose_stand_in_has_been_started_does_not_sleep),
                                       cmocka_unit_test(closing_waits_for_a_callback_in_the_background)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
