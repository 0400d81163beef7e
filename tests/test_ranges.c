/* Ranges and arguments give the answer of one plain launch, on every kind of device. */
#include "support/support.h"

#include <pthread.h>

// clang-format off
static const char source[] = SOURCE(
    kernel void add(global int *x, int k) { x[get_global_id(0)] += k; }
    kernel void bump(global uchar *x) { x[get_global_id(0)]++; }
    kernel void triple(global const int *restrict const in, global int out[]) { out[get_global_id(0)] = 3 * in[get_global_id(0)]; }
    kernel void both(global int *a, global int *b) { size_t i = 2 * get_global_id(0); a[i] = 5; b[i] += a[i]; }
    kernel void wide(global float8 *x) { x[get_global_id(0)] *= 2; }
    kernel void tall(global int *x) { x[get_global_id(1)] = get_group_id(1); }
    kernel void outer(global int *x) { add(x, 2); add(x, 3); }

    ulong ask(int what, uint d) {
        switch (what) {
        case 0: return get_global_id(d);
        case 1: return get_group_id(d);
        case 2: return get_local_id(d);
        case 3: return get_num_groups(d);
        case 4: return get_global_size(d);
        case 5: return get_global_offset(d);
        case 6: return get_local_size(d);
        default: return get_work_dim();
        }
    }
    size_t at(uint d) { return get_global_id(d) - get_global_offset(d); }
    kernel void ids(global ulong *out) {
        out += 24 * ((at(2) * get_global_size(1) + at(1)) * get_global_size(0) + at(0));
        for (int what = 0; what < 8; what++)
            for (uint d = 0; d < 3; d++) *out++ = ask(what, d);
    }

    typedef struct { float3 at; uint id; } body;
    typedef struct { char tag; long step; } settings;
    kernel void structs(global body *bodies, settings s, int2 pair, constant int *table, global int *missing) {
        size_t i = get_global_id(0);
        bodies[i].id = sizeof(body) + s.step * i + s.tag + pair.y + table[i % 4] + (missing == 0);
    }
    kernel void scalars(global double *out, float f, uchar c, long l, ulong u) { out[0] = f; out[1] = c; out[2] = l; out[3] = u; }
    kernel void sums(global const int *x, global int *out, local int *a, local int *b) {
        a[get_local_id(0)] = x[get_global_id(0)];
        b[get_local_id(0)] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0)) return;
        int sum = 0;
        for (int i = 0; i < get_local_size(0); i++) sum += a[i] + b[i];
        out[get_group_id(0)] = sum;
    }
    kernel void roots(global float *x) { x[get_global_id(0)] = sqrt(x[get_global_id(0)]) / 3; }
    kernel void say(void) {
        int i = get_global_id(0);
        printf("%03d %s %.2f %v2hld %c%%\n", i, i % 2 ? "odd" : "even", i * 0.5f, (int2)(i, -1), 'x');
    });
// clang-format on

static void any_size_runs_and_no_item_beyond(void **program) {
    const uint64_t sizes[] = {0, 1, 2, 13, 4099, 250007};
    for (size_t s = 0; s < 2 * COUNT(sizes); s++) {
        uint64_t n = sizes[s / 2];
        int *x = patterned_ints(n + 300);
        assert_ok(yoke_run(*program, YOKE_LAUNCH(.kernel = "add", .global = {n}, .chunks = s % 2 * 3,
                                                 YOKE_ARGS(yoke_host(x, n + 300), 1000))));
        for (uint64_t i = 0; i < n + 300; i++) assert_int_equal(x[i], i * 7 % 101 + (i < n ? 1000 : 0));
        free(x);
    }
}

static void index_builtins_describe_the_whole_launch(void **program) {
    enum { ITEMS = 4 * 6 * 8 };
    static uint64_t out[ITEMS][8][3];
    const uint64_t global[] = {4, 6, 8}, local[] = {2, 3, 2}, offset[] = {5, 0, 1ULL << 33};
    assert_ok(yoke_run(*program, YOKE_LAUNCH(.kernel = "ids", .global = {4, 6, 8}, .local = {2, 3, 2},
                                             .offset = {5, 0, 1ULL << 33}, .chunks = 4,
                                             YOKE_ARGS(yoke_host(&out[0][0][0], ITEMS * 24UL)))));
    assert_int_equal(devices_that_worked(), yoke_device_count(lineup));
    for (uint64_t i = 0; i < ITEMS; i++)
        for (int d = 0; d < 3; d++) {
            uint64_t at = (uint64_t[]){i % 4, i / 4 % 6, i / 24}[d];
            uint64_t expected[] = {at + offset[d], at / local[d], at % local[d], global[d] / local[d],
                                   global[d],      offset[d],     local[d],      3};
            for (int what = 0; what < 8; what++) assert_int_equal(out[i][what][d], expected[what]);
        }
}

static void odd_addresses_leave_their_neighbours_alone(void **program) {
    for (uint32_t chunks = 1; chunks < 300; chunks = chunks * 2 + 1) {
        _Alignas(16) uint8_t bytes[259] = {0};
        assert_ok(yoke_run(*program, YOKE_LAUNCH(.kernel = "bump", .global = {257}, .chunks = chunks,
                                                 YOKE_ARGS(yoke_host(bytes + 1, 257)))));
        for (int i = 0; i < 259; i++) assert_int_equal(bytes[i], i >= 1 && i <= 257);
    }
}

static void wide_vectors_need_no_alignment(void **program) {
    static _Alignas(32) float x[8001];
    for (int i = 0; i < 8001; i++) x[i] = (float)i;
    assert_ok(yoke_run(
        *program, YOKE_LAUNCH(.kernel = "wide", .global = {1000}, .chunks = 3, YOKE_ARGS(yoke_host(x + 1, 8000)))));
    for (int i = 0; i < 8001; i++) assert_true(x[i] == 2.0F * (float)i);
}

static void one_array_may_be_passed_twice(void **program) {
    enum { N = 2000 };
    for (int shift = 0; shift < 2; shift++) {
        int *x = patterned_ints(N + 1);
        assert_ok(yoke_run(*program, YOKE_LAUNCH(.kernel = "both", .global = {N / 2}, .chunks = 7,
                                                 YOKE_ARGS(yoke_host(x, N), yoke_host(x + shift, N)))));
        for (int i = 0; i < N; i++) assert_int_equal(x[i], i % 2 ? i * 7 % 101 + 5 * shift : 10 - 5 * shift);
        assert_string_equal(class_of("b"), "window");
        free(x);
    }
}

static void tall_ranges_work(void **program) {
    int *x = patterned_ints(70000);
    assert_ok(yoke_run(*program, YOKE_LAUNCH(.kernel = "tall", .global = {1, 70000}, .local = {1, 1}, .chunks = 1,
                                             YOKE_ARGS(yoke_host(x, 70000)))));
    for (int i = 0; i < 70000; i++) assert_int_equal(x[i], i);
    free(x);
}

static void a_kernel_may_call_a_kernel(void **program) {
    int *x = patterned_ints(100);
    assert_ok(
        yoke_run(*program, YOKE_LAUNCH(.kernel = "outer", .global = {100}, .chunks = 3, YOKE_ARGS(yoke_host(x, 100)))));
    for (int i = 0; i < 100; i++) assert_int_equal(x[i], i * 7 % 101 + 5);
    free(x);
}

static void structs_vectors_constants_and_null_arrive(void **program) {
    struct {
        float at[4];
        uint32_t id, padding[3];
    } bodies[50];
    memset(bodies, 0x11, sizeof bodies);
    struct {
        char tag;
        int64_t step;
    } settings = {3, 1000};
    const int pair[] = {0, 100000}, table[] = {10, 20, 30, 40};
    assert_ok(yoke_run(*program, YOKE_LAUNCH(.kernel = "structs", .global = {50}, .chunks = 4,
                                             YOKE_ARGS(yoke_host(bodies, 50), yoke_value(settings), yoke_value(pair),
                                                       yoke_host(table, 4), yoke_host((int *)NULL, 0)))));
    for (int i = 0; i < 50; i++) {
        assert_int_equal(bodies[i].id, 32 + 1000 * i + 3 + 100000 + table[i % 4] + 1);
        assert_int_equal(bodies[i].padding[2], 0x11111111);
    }
}

static void numbers_convert_as_in_c(void **program) {
    double out[4];
    assert_ok(YOKE_RUN(*program, "scalars", 1, yoke_host(out, 4), 2.0, 255.9F, -(1LL << 40), 1ULL << 63));
    assert_memory_equal(out, ((double[]){2, 255, -0x1p40, 0x1p63}), sizeof out);
}

static void local_arguments_are_separate(void **program) {
    int *x = patterned_ints(1024), out[32];
    assert_ok(yoke_run(*program,
                       YOKE_LAUNCH(.kernel = "sums", .global = {1024}, .local = {32}, .chunks = 5,
                                   YOKE_ARGS(yoke_host(x, 1024), yoke_host(out, 32), yoke_local(32), yoke_local(32)))));
    for (int i = 0; i < 1024; i++) out[i / 32] -= x[i] + 1;
    assert_memory_equal(out, (int[32]){0}, sizeof out);
    free(x);
}

static void division_and_roots_are_correctly_rounded(void **program) {
    static float x[50000];
    for (int i = 0; i < 50000; i++) x[i] = (float)i * 2001;
    assert_ok(YOKE_RUN(*program, "roots", 50000, yoke_host(x, 50000)));
    for (int i = 0; i < 50000; i++) assert_true(x[i] == __builtin_sqrtf((float)i * 2001) / 3);
}

static void collect(void *all, const char *text, size_t length) { strncat(all, text, length); }

static void each_item_prints_once(void **program) {
    char text[999 * 64] = "", line[64];
    size_t expected = 0;
    assert_ok(
        yoke_run(*program, YOKE_LAUNCH(.kernel = "say", .global = {999}, .chunks = 5, .print = collect, .user = text)));
    for (int i = 0; i < 999; i++) {
        expected +=
            (size_t)snprintf(line, sizeof line, "%03d %s %.2f %d,-1 x%%\n", i, i % 2 ? "odd" : "even", i * 0.5, i);
        assert_non_null(strstr(text, line));
    }
    assert_int_equal(strlen(text), expected);
}

static void memory_is_never_cached_by_address(void **program) {
    int in[100], out[100];
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 100; i++) in[i] = i + round;
        assert_ok(YOKE_RUN(*program, "triple", 100, yoke_host((const int *)in, 100), yoke_host(out, 100)));
        for (int i = 0; i < 100; i++) assert_int_equal(out[i], 3 * (i + round));
    }
}

static void page_locked_memory_works_like_any(void **program) {
    enum { N = 3000000 };
    int *in = yoke_locked_alloc(lineup, N * sizeof *in), *out = yoke_locked_alloc(lineup, N * sizeof *out);
    assert_true(in && out);
    for (int i = 0; i < N; i++) in[i] = i;
    assert_ok(YOKE_RUN(*program, "triple", N, yoke_host(in, N), yoke_host(out, N)));
    assert_ok(YOKE_RUN(*program, "add", N, yoke_host(out, N), 1));
    for (int i = 0; i < N; i++)
        if (out[i] != 3 * i + 1) fail_msg("element %d is %d", i, out[i]);
    yoke_locked_free(lineup, in);
}

typedef struct caller {
    yoke_program *program;
    int step, x[5000];
    yoke_status status;
} caller;

static void *keep_adding(void *user) {
    caller *c = user;
    for (int round = 0; round < 50 && !c->status; round++)
        c->status = YOKE_RUN(c->program, "add", 5000, yoke_host(c->x, 5000), c->step);
    return NULL;
}

static void threads_share_a_kernel_but_not_its_arguments(void **program) {
    static caller callers[4];
    pthread_t threads[4];
    for (int t = 0; t < 4; t++) {
        callers[t] = (caller){.program = *program, .step = t + 1};
        pthread_create(&threads[t], NULL, keep_adding, &callers[t]);
    }
    for (int t = 0; t < 4; t++) pthread_join(threads[t], NULL);
    for (int t = 0; t < 4; t++)
        for (int i = 0; i < 5000; i++) assert_int_equal(callers[t].x[i] + callers[t].status, 50 * (t + 1));
}

static void strict_maths_does_not_contract(void **unused) {
    (void)unused;
    yoke_program *program = compile_or_fail(
        lineup,
        "kernel void k(global float *x, float c) { float a = x[get_global_id(0)]; x[get_global_id(0)] = a * a + c; }",
        YOKE_COMPILE_OPTIONS(.math = YOKE_MATH_STRICT));
    float x[] = {1 + 0x1p-12F, 1 + 0x1p-12F, 1 + 0x1p-12F};
    assert_ok(yoke_run(
        program, YOKE_LAUNCH(.kernel = "k", .global = {3}, .chunks = 3, YOKE_ARGS(yoke_host(x, 3), -(1 + 0x1p-11F)))));
    assert_memory_equal(x, (float[3]){0}, sizeof x);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_size_runs_and_no_item_beyond),
        cmocka_unit_test(index_builtins_describe_the_whole_launch),
        cmocka_unit_test(odd_addresses_leave_their_neighbours_alone),
        cmocka_unit_test(wide_vectors_need_no_alignment),
        cmocka_unit_test(one_array_may_be_passed_twice),
        cmocka_unit_test(tall_ranges_work),
        cmocka_unit_test(a_kernel_may_call_a_kernel),
        cmocka_unit_test(structs_vectors_constants_and_null_arrive),
        cmocka_unit_test(numbers_convert_as_in_c),
        cmocka_unit_test(local_arguments_are_separate),
        cmocka_unit_test(division_and_roots_are_correctly_rounded),
        cmocka_unit_test(each_item_prints_once),
        cmocka_unit_test(memory_is_never_cached_by_address),
        cmocka_unit_test(page_locked_memory_works_like_any),
        cmocka_unit_test(threads_share_a_kernel_but_not_its_arguments),
        cmocka_unit_test(strict_maths_does_not_contract),
    };
    return run_on_every_lineup(source, tests, COUNT(tests));
}
