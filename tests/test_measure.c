/* Measuring and ranking. A sim never outruns its limits, and these are far below what any machine can do. */
#include "support/support.h"

static yoke_speeds measured(yoke_context *c, uint32_t index) {
    yoke_speeds s = {.size = sizeof s};
    assert_ok(yoke_device_measure(c, index, &s));
    return s;
}

/* Other work on the machine only ever lowers a figure. So no try may pass a limit, and the best must come near it. */
static void a_sim_measures_as_what_it_models(void **unused) {
    (void)unused;
    enum { MOST_TRIES = 30 };
    const double limits[] = {8e3 * 4096, 8e3 * 4096, 8e3 * 1024, 2e6, 2e6};
    double best[COUNT(limits)] = {0};
    size_t near = 0;
    yoke_context *c = open_or_fail("cpu,sim:rate=8K:link=2M:mem=1M");
    for (int tries = 0; tries < MOST_TRIES && near < COUNT(limits); tries++) {
        yoke_speeds s = measured(c, 1);
        const double figures[] = {s.single_flops, s.double_flops, s.memory_bandwidth, s.up_bandwidth, s.down_bandwidth};
        assert_true(s.launch_seconds >= 1 / 8e3 && s.queued_seconds == 0);
        for (size_t i = 0; i < COUNT(limits); i++) {
            if (figures[i] > 1.001 * limits[i]) fail_msg("%g, where the limit is %g", figures[i], limits[i]);
            if (figures[i] > best[i]) best[i] = figures[i];
        }
        while (near < COUNT(limits) && best[near] >= limits[near] / 4) near++;
    }
    if (near < COUNT(limits)) fail_msg("at best %g, where the limit is %g", best[near], limits[near]);
    yoke_close(c);
}

static void a_device_in_host_memory_has_no_link(void **unused) {
    (void)unused;
    yoke_context *c = open_or_fail("cpu:mem=8M");
    yoke_speeds s = measured(c, 0);
    assert_true(s.single_flops > 0 && s.memory_bandwidth > 0 && s.launch_seconds > 0);
    assert_true(s.up_bandwidth == 0 && s.down_bandwidth == 0);
    yoke_close(c);
}

static void assert_order(yoke_context *c, yoke_figure figure, const char *order) {
    const yoke_device_info *ranked[4];
    assert_ok(yoke_device_rank(c, figure, ranked));
    for (uint32_t i = 0; i < yoke_device_count(c); i++)
        assert_ptr_equal(ranked[i], yoke_device_at(c, (uint32_t)(order[i] - '0')));
}

static void each_figure_has_its_own_order(void **unused) {
    (void)unused;
    yoke_context *c = open_or_fail("sim:rate=2K:link=10M:mem=1M,sim:lose=1:mem=1M,sim:rate=20K:link=1M:mem=1M");
    assert_order(c, YOKE_BY_SINGLE_FLOPS, "201");
    assert_order(c, YOKE_BY_DOUBLE_FLOPS, "201");
    assert_order(c, YOKE_BY_MEMORY, "201");
    assert_order(c, YOKE_BY_LINK, "102");
    yoke_close(c);
    c = open_or_fail("sim:rate=20:link=1M:mem=1M,cpu");
    assert_order(c, YOKE_BY_LINK, "10");
    assert_order(c, YOKE_BY_LATENCY, "10");
    yoke_close(c);
}

static void the_best_can_be_opened_alone(void **unused) {
    (void)unused;
    const yoke_device_info *ranked[2];
    yoke_context *all = open_or_fail("sim:rate=2K,cpu");
    assert_ok(yoke_device_rank(all, YOKE_BY_SINGLE_FLOPS, ranked));
    yoke_context *best = yoke_open_devices(ranked, 1);
    yoke_close(all);
    int x = 0;
    yoke_program *p = compile_or_fail(best, "kernel void k(global int *x) { *x = 7; }", NULL);
    assert_ok(YOKE_RUN(p, "k", 1, yoke_host(&x, 1)));
    assert_true(x == 7 && yoke_device_at(best, 0)->kind == YOKE_CPU);
    yoke_close(best);
}

static void mistakes_and_failures_are_told(void **unused) {
    (void)unused;
    const yoke_device_info *ranked[2];
    yoke_speeds s = {.size = sizeof s};
    yoke_context *c = open_or_fail("sim:lose=1,sim:lose=2");
    assert_refused(yoke_device_measure(c, 2, &s), YOKE_ERROR_ARGUMENT, "no device 2");
    assert_refused(yoke_device_measure(c, 0, NULL), YOKE_ERROR_ARGUMENT, "NULL");
    assert_refused(yoke_device_measure(c, 0, &(yoke_speeds){0}), YOKE_ERROR_ARGUMENT, "size");
    assert_refused(yoke_device_rank(c, 0, ranked), YOKE_ERROR_ARGUMENT, "not a yoke_figure");
    assert_refused(yoke_device_rank(c, YOKE_BY_LATENCY + 1, ranked), YOKE_ERROR_ARGUMENT, "not a yoke_figure");
    assert_refused(yoke_device_rank(c, YOKE_BY_LINK, NULL), YOKE_ERROR_ARGUMENT, "NULL");
    assert_refused(yoke_device_measure(c, 1, &s), YOKE_ERROR_DEVICE, "cannot measure sim 1");
    assert_true(s.single_flops == 0);
    assert_refused(yoke_device_rank(c, YOKE_BY_SINGLE_FLOPS, ranked), YOKE_ERROR_DEVICE, "lost");
    yoke_close(c);
    c = open_or_fail("sim:mem=100K");
    assert_refused(yoke_device_rank(c, YOKE_BY_MEMORY, ranked), YOKE_ERROR_MEMORY, "bytes of its memory");
    yoke_close(c);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sim_measures_as_what_it_models), cmocka_unit_test(a_device_in_host_memory_has_no_link),
        cmocka_unit_test(each_figure_has_its_own_order), cmocka_unit_test(the_best_can_be_opened_alone),
        cmocka_unit_test(mistakes_and_failures_are_told)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
