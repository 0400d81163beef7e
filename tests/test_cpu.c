/* Yoke's own CPU device: lanes, what runs without them, and what is left to OpenCL. */
#include "support/support.h"

#include <fenv.h>
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

static int open_cpu(void **state) {
    *state = open_or_fail("cpu:threads=3");
    return 0;
}

static int close_cpu(void **state) {
    yoke_close(*state);
    return 0;
}

static void assert_ran_on_own_device(void) {
    assert_string_equal(yoke_last_report()->devices[0]->id, "cpu:0");
    assert_null(yoke_last_report()->devices[0]->why_stand_in);
}

static void idle_lanes_touch_nothing(void **state) {
    yoke_program *p = compile_or_fail(*state,
                                      SOURCE(
                                          kernel void k(global int *x, global const int *last) {
                                              int i = get_global_id(0);
                                              if (i < 1 || i > *last + 1) return;
                                              if (i % 3) x[i - 1] += i;
                                          } kernel void records(global int *x) {
                                              int2 pair = vload2(get_global_id(0), x);
                                              vstore2(pair.yx, get_global_id(0), x);
                                          } kernel void bytes(global uchar * x) { x[get_global_id(0)]++; }),
                                      NULL);
    size_t page = (size_t)sysconf(_SC_PAGESIZE), count = page / sizeof(int);
    char *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
    int *x = (int *)(pages + page), last = (int)count - 1;
    assert_ok(YOKE_RUN(p, "k", count + 100, yoke_host(x, count), yoke_host(&last, 1)));
    assert_ran_on_own_device();
    for (int i = 1; i <= last + 1; i++) assert_int_equal(x[i - 1], i % 3 ? i : 0);
    for (size_t items = 31; items <= 33; items++) {
        int *tail = x + count - 2 * items, before = tail[2 * items - 2];
        assert_ok(YOKE_RUN(p, "records", items, yoke_host(tail, 2 * items)));
        assert_int_equal(x[last], before);
    }
    unsigned char *end = (unsigned char *)pages + 2 * page, before = end[-1];
    assert_ok(YOKE_RUN(p, "bytes", 21, yoke_host(end - 21, 21)));
    assert_int_equal(end[-1], before + 1);
    munmap(pages, 3 * page);
}

static void division_never_traps(void **state) {
    yoke_program *p = compile_or_fail(*state, SOURCE(kernel void k(global long *out, global const int *by, int all) {
        int i = get_global_id(0), a = INT_MIN + i / 8;
        long wide = LONG_MIN + i / 8;
        long each[] = {a / by[i], a % by[i], a / all, a % all, wide / by[i], (ulong)a % by[i], INT_MIN / all, 7u % all};
        out[i] = each[i % 8];
    }),
                                      NULL);
    int by[64];
    int64_t out[64];
    for (int divisor = -1; divisor <= 3; divisor++) {
        for (size_t i = 0; i < COUNT(by); i++) by[i] = divisor;
        assert_ok(YOKE_RUN(p, "k", 64, yoke_host(out, 64), yoke_host(by, 64), divisor));
        assert_ran_on_own_device();
    }
    int64_t a = INT_MIN + 1,
            right[] = {a / 3, a % 3, a / 3, a % 3, (INT64_MIN + 1) / 3, (int64_t)((uint64_t)a % 3), INT_MIN / 3, 1};
    assert_memory_equal(out + 8, right, sizeof right);
}

static void division_by_one_divisor_is_exact(void **state) {
    yoke_program *p =
        compile_or_fail(*state, SOURCE(kernel void k(global uint * x, uint by) { x[get_global_id(0)] /= by; }), NULL);
    const uint32_t divisors[] = {1, 2, 3, 7, 641, 65535, 65537, 0x7fffffff, 0x80000001, 0xffffffff};
    for (const uint32_t *by = divisors; by < divisors + COUNT(divisors); by++) {
        uint32_t given[96], x[96];
        for (uint32_t i = 0; i < 96; i++)
            given[i] = x[i] = (i < 48 ? i / 3 : UINT32_MAX / *by - i / 3 + 16) * *by + i % 3 - 1;
        assert_ok(YOKE_RUN(p, "k", 96, yoke_host(x, 96), *by));
        for (size_t i = 0; i < 96; i++) assert_int_equal(x[i], given[i] / *by);
    }
}

static void an_index_that_wraps_between_lanes_is_followed(void **state) {
    yoke_program *p =
        compile_or_fail(*state, SOURCE(kernel void k(global const int *x, global int *y, global const uint *back) {
            uint i = get_global_id(0) - *back;
            y[get_global_id(0)] = i < 20 ? x[i] : -1;
        }),
                        NULL);
    int *x = patterned_ints(20), y[40];
    uint32_t back = 3;
    assert_ok(YOKE_RUN(p, "k", 40, yoke_host(x, 20), yoke_host(y, 40), yoke_host(&back, 1)));
    for (int i = 0; i < 40; i++) assert_int_equal(y[i], i >= 3 && i < 23 ? x[i - 3] : -1);
    free(x);
}

static void parts_of_a_packed_struct_lie_across_words(void **state) {
    yoke_program *p = compile_or_fail(*state,
                                      "typedef struct { uint a, b[2]; } inner;\n"
                                      "typedef struct __attribute__((packed)) { char c; inner s; } outer;\n"
                                      "kernel void k(global uint4 *out) {\n"
                                      "    uint i = get_global_id(0), n = i * 0x01020304;\n"
                                      "    outer p[2] = {{1, {n, {n + 1, n + 2}}}, {2, {n, {n + 1, n + 2}}}};\n"
                                      "    p[i % 2].s.b[i % 2] += 10;\n"
                                      "    inner copy = p[i % 2].s, again = p[1 - i % 2].s = copy;\n"
                                      "    out[i] = (uint4)(copy.a, again.b[0], again.b[1], p[0].s.b[i % 2]) - n;\n"
                                      "}",
                                      NULL);
    uint32_t out[20][4];
    assert_ok(YOKE_RUN(p, "k", 20, yoke_host(*out, 80)));
    assert_ran_on_own_device();
    const uint32_t right[2][4] = {{0, 11, 2, 11}, {0, 1, 12, 12}};
    for (int i = 0; i < 20; i++) assert_memory_equal(out[i], right[i % 2], sizeof *right);
}

static void a_private_pointer_may_have_no_variable(void **state) {
    yoke_program *p = compile_or_fail(*state, SOURCE(kernel void k(global int *x, int never) {
        int i = get_global_id(0), *none = 0;
        x[i] = never ? none[i]++ : i;
    }),
                                      NULL);
    int x[40] = {0};
    assert_ok(YOKE_RUN(p, "k", 40, yoke_host(x, 40), 0));
    assert_ran_on_own_device();
    for (int i = 0; i < 40; i++) assert_int_equal(x[i], i);
}

static void an_idle_lane_gives_no_address_to_its_neighbours(void **state) {
    const char *options[] = {"-DIDLE=i%16==0 -DROW=i/16 -DPLACE=i%16", "-DIDLE=i%8==0 -DROW=i/8 -DPLACE=i%8",
                             "-DIDLE=i<2 -DROW=i%2 -DPLACE=i/2"};
    int *x = patterned_ints(1024), *starts = patterned_ints(64);
    for (int form = 0; form < 3; form++) {
        yoke_program *p = compile_or_fail(
            *state, SOURCE(kernel void k(global const int *starts, global const int *x, global int *y, int n) {
                uint i = get_global_id(0), sum = 0;
                if (IDLE) return;
                int start = starts[ROW] & 255;
                for (int j = 0; j < n; j++) sum = sum * 3 + x[start + PLACE + j * 64];
                y[i] = sum;
            }),
            YOKE_COMPILE_OPTIONS(.opencl_options = options[form]));
        int y[512] = {0}, row = 16 >> form;
        assert_ok(YOKE_RUN(p, "k", 512, yoke_host(starts, 64), yoke_host(x, 1024), yoke_host(y, 512), 2));
        for (int i = 0; i < 512; i++) {
            const int *own = x + (form < 2 ? starts[i / row] + i % row : starts[i % 2] + i / 2);
            assert_int_equal(y[i], (form < 2 ? i % row == 0 : i < 2) ? 0 : own[0] * 3 + own[64]);
        }
    }
    free(x), free(starts);
}

static void a_sum_stays_in_memory_once_arrays_overlap(void **state) {
    yoke_program *p = compile_or_fail(*state, SOURCE(kernel void k(global int *sums, global const int *x, int n) {
        int i = get_global_id(0);
        for (int j = 0; j < n; j++) sums[4 * i + 1] += x[4 * i + j];
    }),
                                      NULL);
    for (int turn = 0; turn < 3; turn++) {
        int sums[160], ones[160];
        for (size_t i = 0; i < COUNT(sums); i++) sums[i] = ones[i] = 1;
        assert_ok(YOKE_RUN(p, "k", 40, yoke_host(sums, 160), yoke_host(turn == 1 ? sums : ones, 160), 4));
        for (size_t i = 0; i < COUNT(sums); i++) assert_int_equal(sums[i], i % 4 != 1 ? 1 : turn == 1 ? 6 : 5);
    }
}

static void each_thread_folds_its_own_copy_in_once(void **state) {
    yoke_program *p = compile_or_fail(
        *state, SOURCE(kernel void k(global const int *x, global int *counts, global int *least, global long *sum) {
            int i = get_global_id(0);
            atomic_inc(counts + x[i]);
            atomic_min(least + x[i], -i);
            atom_add(sum, (long)i);
        }),
        NULL);
    enum { ITEMS = 3000001 };
    int *x = patterned_ints(ITEMS), counts[101] = {0}, least[101] = {-ITEMS}, right[2][101] = {{0}, {-ITEMS}};
    int64_t sum = 7;
    for (int turn = 0; turn < 3; turn++) {
        assert_ok(YOKE_RUN(p, "k", ITEMS, yoke_host(x, ITEMS), yoke_host(counts, 101), yoke_host(least, 101),
                           yoke_host(&sum, 1)));
        for (int i = 0; i < ITEMS; i++) right[0][x[i]]++, right[1][x[i]] = x[i] ? -i : -ITEMS;
    }
    assert_memory_equal(counts, right[0], sizeof counts);
    assert_memory_equal(least, right[1], sizeof least);
    assert_int_equal(sum, 7 + 3 * ((int64_t)ITEMS * (ITEMS - 1) / 2));
    free(x);
}

static void one_kernel_runs_in_groups_of_many_shapes(void **state) {
    yoke_program *p = compile_or_fail(*state, SOURCE(kernel void k(global int *x) {
        local int ids[64];
        int own = get_local_id(1) * get_local_size(0) + get_local_id(0), id = get_global_id(1) * 48 + get_global_id(0);
        ids[own] = id;
        barrier(CLK_LOCAL_MEM_FENCE);
        x[id] = ids[get_local_size(0) * get_local_size(1) - 1 - own];
    }),
                                      NULL);
    const uint64_t shapes[][2] = {{1, 48}, {4, 4}, {3, 2}, {48, 1}, {1, 1}, {4, 4}, {1, 48}};
    for (size_t s = 0; s < COUNT(shapes); s++) {
        int x[48][48], w = (int)shapes[s][0], h = (int)shapes[s][1];
        assert_ok(yoke_run(p, YOKE_LAUNCH(.kernel = "k", .global = {48, 48}, .local = {shapes[s][0], shapes[s][1]},
                                          YOKE_ARGS(yoke_host(*x, sizeof x / sizeof **x)))));
        for (int i = 0; i < 48; i++)
            for (int j = 0; j < 48; j++)
                assert_int_equal(x[i][j], (i + h - 1 - 2 * (i % h)) * 48 + j + w - 1 - 2 * (j % w));
    }
}

/* Each runs for long enough to get code for its count, which must not serve the next. */
static void a_count_of_channels_may_change(void **state) {
    yoke_program *p = compile_or_fail(*state, SOURCE(kernel void k(global const int *x, global int *y, int channels) {
        int i = get_global_id(0);
        for (int c = 0; c < channels; c++) y[i * channels + c] = x[i * channels + c] + channels;
    }),
                                      NULL);
    enum { ITEMS = 400001, ROOM = 5 * ITEMS };
    int *x = patterned_ints(ROOM), *y = patterned_ints(ROOM);
    for (const char *count = "34350"; *count; count++) {
        int channels = *count - '0', wrong = 0;
        memset(y, 0, ROOM * sizeof *y);
        for (int turn = 0; turn < 40; turn++)
            assert_ok(YOKE_RUN(p, "k", ITEMS, yoke_host(x, ROOM), yoke_host(y, ROOM), channels));
        for (int i = 0; i < ROOM; i++) wrong += y[i] != (i < ITEMS * channels ? x[i] + channels : 0);
        assert_int_equal(wrong, 0);
    }
    free(x), free(y);
}

/* In a series, even short launches are shared out. */
static void each_item_of_a_series_runs_once(void **state) {
    yoke_program *p = compile_or_fail(*state, "kernel void k(global int *x) { x[get_global_id(0)]++; }", NULL);
    enum { TURNS = 2000, GAP = 251 };
    int *x = calloc((size_t)TURNS * GAP, sizeof *x), wrong = 0;
    for (uint64_t turn = 1; turn <= TURNS; turn++) assert_ok(YOKE_RUN(p, "k", turn * GAP, yoke_host(x, turn * GAP)));
    for (int i = 0; i < TURNS * GAP; i++) wrong += x[i] != TURNS - i / GAP;
    assert_int_equal(wrong, 0);
    free(x);
}

static void a_spin_lock_does_not_hang(void **state) {
    yoke_program *p = compile_or_fail(*state, SOURCE(kernel void k(volatile global int *lock_and_count) {
        while (atomic_cmpxchg(lock_and_count, 0, 1)) continue;
        lock_and_count[1] += 2;
        atomic_xchg(lock_and_count, 0);
    }),
                                      NULL);
    int x[2] = {0};
    assert_ok(YOKE_RUN(p, "k", 1000, yoke_host(x, 2)));
    assert_int_equal(x[1], 2000);
}

static void the_callers_rounding_mode_is_neither_used_nor_changed(void **state) {
    yoke_program *p = compile_or_fail(*state, "kernel void k(global float *x) { *x += 1e-10f; }", NULL);
    float x = 1;
    volatile float tiny = 1e-10F;
    fesetround(FE_UPWARD);
    yoke_status status = YOKE_RUN(p, "k", 1, yoke_host(&x, 1));
    volatile float ours = 1 + tiny;
    fesetround(FE_TONEAREST);
    assert_ok(status);
    assert_true(x == 1 && ours > 1);
}

static void opencl_stands_in_for_one_kernel_only(void **state) {
    yoke_program *p = compile_or_fail(*state,
                                      "constant int a = 4, b = 5; constant int *constant both[] = {&a, &b};\n"
                                      "kernel void beyond(global int *x) { *x = *both[*x]; }\n"
                                      "kernel void within(global int *x) { *x += a; }",
                                      NULL);
    int x = 1;
    assert_ok(YOKE_RUN(p, "beyond", 1, yoke_host(&x, 1)));
    assert_contains(yoke_last_report()->devices[0]->id, "opencl:");
    assert_contains(yoke_last_report()->devices[0]->why_stand_in, "<source>:2:");
    assert_ok(YOKE_RUN(p, "within", 1, yoke_host(&x, 1)));
    assert_ran_on_own_device();
    assert_int_equal(x, 9);
}

static void vectors_are_used_in_place_at_the_alignment_of_dotnet(void **state) {
    static _Alignas(64) float x[4 * 1000 + 2];
    yoke_program *p = compile_or_fail(*state,
                                      "kernel void k(global float4 *x) {"
                                      "    float4 v = x[get_global_id(0)]; x[get_global_id(0)] = -fabs(v.wzyx); }",
                                      NULL);
    for (int i = 0; i < 4000; i++) x[i + 2] = (float)i;
    assert_ok(YOKE_RUN(p, "k", 1000, yoke_host(x + 2, 4000)));
    assert_int_equal(bytes_up() + bytes_down(), 0);
    for (int i = 0; i < 4000; i++) assert_true(x[i + 2] == -(float)(i ^ 3));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(idle_lanes_touch_nothing),
                                       cmocka_unit_test(division_never_traps),
                                       cmocka_unit_test(division_by_one_divisor_is_exact),
                                       cmocka_unit_test(an_index_that_wraps_between_lanes_is_followed),
                                       cmocka_unit_test(parts_of_a_packed_struct_lie_across_words),
                                       cmocka_unit_test(a_private_pointer_may_have_no_variable),
                                       cmocka_unit_test(an_idle_lane_gives_no_address_to_its_neighbours),
                                       cmocka_unit_test(a_sum_stays_in_memory_once_arrays_overlap),
                                       cmocka_unit_test(each_thread_folds_its_own_copy_in_once),
                                       cmocka_unit_test(one_kernel_runs_in_groups_of_many_shapes),
                                       cmocka_unit_test(a_count_of_channels_may_change),
                                       cmocka_unit_test(each_item_of_a_series_runs_once),
                                       cmocka_unit_test(vectors_are_used_in_place_at_the_alignment_of_dotnet),
                                       cmocka_unit_test(a_spin_lock_does_not_hang),
                                       cmocka_unit_test(the_callers_rounding_mode_is_neither_used_nor_changed),
                                       cmocka_unit_test(opencl_stands_in_for_one_kernel_only)};
    return cmocka_run_group_tests(tests, open_cpu, close_cpu);
}
