/* Kernels in C give what the host's compiler makes of the same functions, on every kind of device. */
#include "../support/support.h"

#include "corners.yoke.h"
#include "kernels.h"
#include "kernels.yoke.h"
#include "vectors.yoke.h"

enum { N = 1000 };
#define IN_PARTS(...) YOKE_LAUNCH(.chunks = 5, .global = __VA_ARGS__)

static void structs_and_flags_keep_their_layout(void **unused) {
    (void)unused;
    static float3 points[N];
    static struct packet packets[N];
    for (int i = 0; i < N; i++)
        points[i] = (float3){(float)i, 1, 2}, packets[i] = (struct packet){(uint8_t)i, 1LL << 40};
    settings s = {3, true, SCALE, {{9, 9, 9}, {1, 2, 4}}};
    assert_ok(move_run(lineup, IN_PARTS({N}), s, false, N, yoke_span(points, N), yoke_span(packets, N)));
    for (int i = 0; i < N; i++)
        assert_true(points[i].x == (float)(2 * i + 13) && packets[i].half == (1LL << 40) + i % 256);
    assert_string_equal(class_of("points"), "window");
}

static void pointers_need_no_address_space(void **unused) {
    (void)unused;
    int *in = patterned_ints(N + 3), out[N];
    assert_ok(pointers_run(lineup, IN_PARTS({N}), yoke_span(in, N + 3), yoke_span(out, N)));
    for (int i = 0; i < N; i++) assert_int_equal(out[i], pointers_at(in, i));
    free(in);
}

static void the_library_has_the_meaning_of_c(void **unused) {
    (void)unused;
    static double out[N][MEANINGS], expected[N][MEANINGS];
    assert_ok(meanings_run(lineup, IN_PARTS({N}), yoke_span(out, N)));
    for (int i = 0; i < N; i++) meanings_at(i, expected[i]);
    assert_memory_equal(out, expected, sizeof out);
}

static void corners_have_the_meaning_of_c(void **unused) {
    (void)unused;
    const int in[] = {5, 6, 7};
    const double expected[CORNERS] = {88677, 10, 9, 886, 255 + 254 + 0x6162 + 202, 1, 48, 91, 0x2000006, 1, 3};
    double out[CORNERS];
    assert_ok(corners_run(lineup, 1, yoke_span(in, 3), (range){2}, yoke_span(out, CORNERS)));
    assert_memory_equal(out, expected, sizeof out);
}

static void groups_share_memory_and_atomics(void **unused) {
    (void)unused;
    int *in = patterned_ints(N), sums[16], expected[16] = {0}, most = 0;
    uint64_t total = 0, all = 0;
    assert_ok(reduce_run(lineup, IN_PARTS({16UL * GROUP}, .local = {GROUP}), yoke_span(in, N), yoke_span(sums, 16),
                         yoke_span(&total, 1), yoke_span(&most, 1)));
    for (int i = 0; i < N; i++) expected[i / GROUP] += in[i], all += (uint64_t)in[i];
    assert_memory_equal(sums, expected, sizeof sums);
    assert_true(total == all << 20 && most == 100);
    assert_string_equal(class_of("total"), "reduced");
    free(in);
}

static void indices_describe_the_whole_launch(void **unused) {
    (void)unused;
    uint32_t out[6][8];
    assert_ok(places_run(lineup, IN_PARTS({8, 6}, .local = {4, 2}, .offset = {3, 5}), yoke_span(*out, 48)));
    for (uint32_t i = 0; i < 48; i++)
        assert_int_equal(out[i / 8][i % 8], (i / 8 + 5) * 10000 + i / 16 * 1000 + i % 4 * 100 + 22);
}

static void a_launch_serves_in_every_flow(void **unused) {
    (void)unused;
    float x[] = {1, 2}, y[] = {0, 0};
    yoke_event *event = twice_start(lineup, 2, yoke_span(x, 2), yoke_span(y, 2));
    assert_ok(yoke_event_wait(event));
    yoke_event_release(event);
    yoke_pool *pool = yoke_pool_create(lineup, NULL, 0);
    assert_ok(
        yoke_pool_submit(pool, saxpy_program(lineup), saxpy_launch(2, 10, yoke_span(x, 2), yoke_span(y, 2)), NULL) ||
        yoke_pool_release(pool));
    assert_true(y[0] == 12 && y[1] == 24);

    int values[] = {1, 1, 1};
    yoke_array *pair[] = {yoke_array_adopt(lineup, values, 3, YOKE_I32, 4), yoke_array_create(lineup, 3, YOKE_I32, 4)};
    const yoke_launch *round =
        step_launch(3, yoke_span_of(int, yoke_kept(pair[0])), yoke_span_of(int, yoke_kept(pair[1])));
    assert_ok(yoke_sequence_run(
        step_program(lineup),
        YOKE_SEQUENCE(.steps = round, .step_count = 1, .rounds = 4, .swaps = pair, .swap_count = 1), NULL));
    assert_ok(yoke_array_release(pair[0]) || yoke_array_release(pair[1]));
    assert_memory_equal(values, ((int[]){11, 5, 1}), sizeof values);

    yoke_frame frame = {3, sizeof(int), YOKE_I32, 0};
    yoke_stage stage = {
        sizeof stage, 1, step_program(lineup),
        step_launch(3, yoke_span_of(int, yoke_arg_stage_input()), yoke_span_of(int, yoke_arg_stage_output())),
        .output = frame};
    yoke_pipeline *pipeline = yoke_pipeline_create(lineup, &frame, &stage, 1);
    assert_ok(yoke_pipeline_push(pipeline, values) || yoke_pipeline_pop(pipeline, values));
    yoke_pipeline_release(pipeline);
    assert_memory_equal(values, ((int[]){16, 6, 1}), sizeof values);
}

static void a_kept_array_needs_no_wrapper(void **unused) {
    (void)unused;
    float x[] = {1, 2}, y[] = {0, 0};
    yoke_array *from = yoke_array_adopt(lineup, x, 2, YOKE_F32, 4), *to = yoke_array_adopt(lineup, y, 2, YOKE_F32, 4);
    yoke_array *whole = yoke_array_create(lineup, 2, YOKE_I32, 4), *none = NULL, *both[] = {from, to}, **next = both;
    assert_ok(saxpy_run(lineup, 2, 1, *next++, to));
    assert_ptr_equal(next, both + 1);
    assert_ok(saxpy_run(lineup, 2, 2U, yoke_kept(from), yoke_span_of(float, to)));
    assert_ok(YOKE_RUN(saxpy_program(lineup), "saxpy", 2, 4, from, to));
    assert_ok(yoke_run(saxpy_program(lineup), YOKE_LAUNCH(.kernel = "saxpy", .global = {2}, YOKE_ARGS(8, from, to))));
    const yoke_launch *later = saxpy_launch(2, -0.5F, yoke_span(((const float[]){2, 4}), 2), to);
    assert_ok(yoke_run(saxpy_program(lineup), later));
    assert_int_equal(saxpy_run(lineup, 2, 1, whole, to), YOKE_ERROR_ARGUMENT);
    assert_int_equal(saxpy_run(lineup, 2, 1, none, to), YOKE_ERROR_ARGUMENT);
    assert_ok(yoke_array_release(from) || yoke_array_release(to) || yoke_array_release(whole));
    assert_true(y[0] == 14 && y[1] == 28);
}

static void a_cl_file_is_embedded_with_its_includes(void **unused) {
    (void)unused;
    float v[] = {1, 2, 3, 4};
    struct {
        float x, y;
    } by = {10, 1};
    assert_ok(stretch_run(lineup, YOKE_LAUNCH(.global = {1}, .local = {1}), yoke_span(v, 4), by, 1));
    assert_memory_equal(v, ((float[]){81, 61, 41, 21}), sizeof v);
}

static void keep_text(void *user, const char *text, uint64_t length) { strncat(user, text, length); }

static void printf_takes_the_formats_of_c(void **unused) {
    (void)unused;
    char text[64] = "";
    if (yoke_embedded_kernels_saxpy.kernels->call) skip(); /* then it is the C library's own */
    assert_ok(greet_run(lineup, YOKE_LAUNCH(.global = {1}, .print = keep_text, .user = text)));
    assert_string_equal(text, "item 0 1099511627776\n");
}

static void each_instruction_set_gives_the_answer(void **unused) {
    (void)unused;
    static yoke_embedded_kernel older[YOKE_CPU_KINDS];
    static yoke_embedded programs[YOKE_CPU_KINDS];
    for (int kind = 0; kind < YOKE_CPU_KINDS; kind++) {
        float x[N], y[N] = {0};
        for (int i = 0; i < N; i++) x[i] = (float)i;
        programs[kind] = yoke_embedded_kernels_saxpy;
        older[kind] = *programs[kind].kernels;
        for (int newer = kind + 1; newer < YOKE_CPU_KINDS; newer++) older[kind].built[newer] = NULL;
        programs[kind].kernels = &older[kind];
        programs[kind].kernel_count = 1;
        assert_ok(yoke_run(yoke_embedded_program(lineup, &programs[kind]),
                           saxpy_launch(N, 3, yoke_span(x, N), yoke_span(y, N))));
        for (int i = 0; i < N; i++) assert_true(y[i] == 3 * x[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(structs_and_flags_keep_their_layout),
                                       cmocka_unit_test(pointers_need_no_address_space),
                                       cmocka_unit_test(the_library_has_the_meaning_of_c),
                                       cmocka_unit_test(groups_share_memory_and_atomics),
                                       cmocka_unit_test(indices_describe_the_whole_launch),
                                       cmocka_unit_test(a_launch_serves_in_every_flow),
                                       cmocka_unit_test(a_cl_file_is_embedded_with_its_includes),
                                       cmocka_unit_test(printf_takes_the_formats_of_c),
                                       cmocka_unit_test(each_instruction_set_gives_the_answer),
                                       cmocka_unit_test(corners_have_the_meaning_of_c),
                                       cmocka_unit_test(a_kept_array_needs_no_wrapper)};
    lineup = yoke_open("opencl");
    int failed = lineup ? cmocka_run_group_tests_name("opencl", tests, NULL, NULL) : 0;
    yoke_close(lineup);
    return failed + run_on_every_lineup("", tests, COUNT(tests));
}
