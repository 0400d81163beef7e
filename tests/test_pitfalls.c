/* Faults that users of other libraries have met, and that no other suite covers. */
#include "support/support.h"

#include <unistd.h>

// clang-format off
static const char source[] = SOURCE(
    kernel void mirror(global float4 *y, float a, float4 b, float c) { y[get_global_id(0)] = (float4)(a, b.xy, c).wzyx; }
    kernel void meet(volatile global int *begun, volatile global const int *may_end) {
        begun[get_global_id(0)] = 1;
        while (!*may_end) continue;
    });
// clang-format on

static void vectors_are_built_and_swizzled_as_in_opencl(void **program) {
    const float b[] = {2, 3, -1, -1};
    float y[3][4];
    assert_ok(yoke_run(*program, YOKE_LAUNCH(.kernel = "mirror", .global = {3}, .chunks = 3,
                                             YOKE_ARGS(yoke_host(*y, 12), 1, yoke_value(b), 4))));
    for (int i = 0; i < 3; i++) assert_memory_equal(y[i], ((float[]){4, 3, 2, 1}), sizeof y[i]);
}

/* Both devices work in place, so the host sees each one begin. Neither can end until both have. */
static void two_devices_run_at_once(void **unused) {
    (void)unused;
    static _Alignas(128) volatile int begun[2], may_end;
    yoke_context *context = open_or_fail("cpu:0,portable");
    yoke_event *event = yoke_start(compile_or_fail(context, source, NULL),
                                   YOKE_LAUNCH(.kernel = "meet", .global = {2}, .local = {1}, .chunks = 2,
                                               YOKE_ARGS(yoke_host((int *)begun, 2), yoke_host((int *)&may_end, 1))));
    assert_ok(!event);
    alarm(120);
    while (!(begun[0] && begun[1]) && !yoke_event_done(event)) usleep(1000);
    may_end = 1;
    assert_ok(yoke_event_wait(event));
    alarm(0);
    assert_int_equal(devices_that_worked(), 2);
    yoke_event_release(event);
    yoke_close(context);
}

int main(void) {
    const struct CMUnitTest everywhere[] = {cmocka_unit_test(vectors_are_built_and_swizzled_as_in_opencl)},
                            once[] = {cmocka_unit_test(two_devices_run_at_once)};
    return run_on_every_lineup(source, everywhere, COUNT(everywhere)) + cmocka_run_group_tests(once, NULL, NULL);
}
