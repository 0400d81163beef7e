/* Callers that were built against an older or a newer header than the library. */
#include <stddef.h>

#include "support/support.h"

static yoke_context *context;
static yoke_program *program;

#define ADD_ONE(...) YOKE_LAUNCH(.kernel = "k", .global = {1}, YOKE_ARGS(yoke_host(&y, 1)), __VA_ARGS__)

static yoke_status get_handles(void *out) { return yoke_device_handles(context, 0, out); }
static yoke_status get_limits(void *out) { return yoke_kernel_limits(program, "k", 0, out); }
static yoke_status get_speeds(void *out) { return yoke_device_measure(context, 0, out); }

static void check_result(yoke_status (*get)(void *), uint32_t todays) {
    uint64_t room[16] = {0};
    assert_refused(get(room), YOKE_ERROR_ARGUMENT, "sizeof");
    assert_refused(get(NULL), YOKE_ERROR_ARGUMENT, "NULL");
    for (uint32_t size = todays - 8; size <= todays + 8; size += 16) {
        memset(room, 0xFF, sizeof room);
        memcpy(room, &size, sizeof size);
        assert_ok(get(room));
        assert_memory_equal(room, &size, sizeof size);
        assert_int_not_equal(room[size / 8 - 1], UINT64_MAX);
        assert_int_equal(room[size / 8], UINT64_MAX);
        if (size > todays) assert_int_equal(room[todays / 8], 0);
    }
}

static void results_fill_exactly_the_callers_struct(void **unused) {
    (void)unused;
    check_result(get_handles, sizeof(yoke_handles));
    check_result(get_limits, sizeof(yoke_group_limits));
    check_result(get_speeds, sizeof(yoke_speeds));
}

static void options_may_be_shorter_or_end_in_zeros(void **unused) {
    (void)unused;
    int y = 0;
    struct {
        yoke_launch launch;
        uint64_t later;
    } newer = {*ADD_ONE(.time_limit = -1), 0};
    newer.launch.size = offsetof(yoke_launch, time_limit);
    assert_ok(yoke_run(program, &newer.launch));
    newer.launch.time_limit = 0;
    newer.launch.size = sizeof newer;
    assert_ok(yoke_run(program, &newer.launch));
    newer.later = 1;
    assert_refused(yoke_run(program, &newer.launch), YOKE_ERROR_ARGUMENT, "newer library");
    assert_int_equal(y, 2);
}

static void a_reserved_field_is_never_ignored(void **unused) {
    (void)unused;
    int y = 0;
    assert_null(yoke_compile(context, "", YOKE_COMPILE_OPTIONS(.reserved = 1)));
    assert_contains(yoke_error(), "yoke_compile_options sets a field");
    assert_refused(yoke_run(program, ADD_ONE(YOKE_DECLARATIONS(YOKE_DECLARE("y", .reserved = 1)))), YOKE_ERROR_ARGUMENT,
                   "yoke_declaration sets a field");
    const yoke_launch *step = ADD_ONE();
    assert_refused(
        yoke_sequence_run(program, YOKE_SEQUENCE(.steps = step, .step_count = 1, .rounds = 1, .reserved = 1), NULL),
        YOKE_ERROR_ARGUMENT, "yoke_sequence sets a field");
    for (uint32_t is_input = 0; is_input < 2; is_input++) {
        yoke_stage stage = {sizeof stage, 1, program, step, .output.reserved = !is_input};
        assert_null(yoke_pipeline_create(context, &(yoke_frame){1, sizeof y, YOKE_I32, is_input}, &stage, 1));
        assert_contains(yoke_error(), "yoke_frame sets a field");
    }
    assert_int_equal(y, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(results_fill_exactly_the_callers_struct),
                                       cmocka_unit_test(options_may_be_shorter_or_end_in_zeros),
                                       cmocka_unit_test(a_reserved_field_is_never_ignored)};
    context = open_or_fail("cpu:mem=8M");
    program = compile_or_fail(context, "kernel void k(global int *y) { ++*y; }", NULL);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    yoke_close(context);
    return failed;
}
