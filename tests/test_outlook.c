/* What the queue tells the planner of the work around a launch. */
#include "queue/command.h"
#undef fail /* cmocka has one too */
#include "support/support.h"

static const char kernels[] = "kernel void step(global uint *x) { x[get_global_id(0)]++; }";

static double awaited_part(yoke_context *c, yoke_program *p, int period, bool finishes) {
    yoke_array *a = yoke_array_create(c, 8, YOKE_U32, 4);
    double part = 0;
    for (int i = 1; i <= 64; i++) {
        yoke_event *e = yoke_start(p, YOKE_LAUNCH(.kernel = "step", .global = {8}, YOKE_ARGS(yoke_kept(a))));
        if (i % period == 0) assert_ok(finishes ? yoke_finish(c) : yoke_event_wait(e));
        assert_ok(yoke_array_write(a, 0, 1, &(uint32_t){0}));
        part = e->outlook.awaited;
        yoke_event_release(e);
    }
    return part;
}

static void plans_know_how_often_started_launches_are_waited_for(void **unused) {
    (void)unused;
    yoke_context *c = open_or_fail("sim,cpu");
    yoke_program *p = compile_or_fail(c, kernels, NULL);
    for (int finishes = 0; finishes < 2; finishes++) {
        assert_true(awaited_part(c, p, 1, finishes) == 1);
        assert_true(awaited_part(c, p, 4, finishes) == 0.25);
        assert_true(awaited_part(c, p, 64, finishes) == 0);
    }
    yoke_close(c);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(plans_know_how_often_started_launches_are_waited_for)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
