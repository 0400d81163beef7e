/* Declarations and verify mode, on every kind of device. */
#include "support/support.h"

// clang-format off
static const char source[] = SOURCE(
    kernel void rows(global const int *start, global int *v) {
        for (int j = start[get_global_id(0)]; j < start[get_global_id(0) + 1]; j++) v[j] += get_global_id(0);
    }
    kernel void hop(global const int *jump, global const int *x, global int *y) {
        int i = get_global_id(0);
        y[2 * i + jump[i] % 2] = x[max(i - jump[i], 0)];
        y[2 * i + 1 - jump[i] % 2] = -1;
    }
    kernel void total(global const int *x, global float *sum) {
        volatile global int *bits = (volatile global int *)sum;
        for (int old = *bits, seen; (seen = atomic_cmpxchg(bits, old, as_int(1 * as_float(old) + x[get_global_id(0)]))) != old;) old = seen;
    }
    typedef struct { int a; int4 v; } pair;
    constant int table[] = {1, 2};
    int fetch(global const pair *p, int i) { pair copy = p[0]; return p[i].v.y + (p + i)->a + copy.a + p[0].v[i & 1]; }
    kernel void mixed(global const int *at, global const pair *p, constant int *c, global int *y) {
        int i = get_global_id(0);
        int2 two = vload2(at[4 * i], at);
        y[at[4 * i + 1]] = fetch(p, at[4 * i + 2]) + two.y + c[at[4 * i + 3]] + table[i & 1];
        atomic_inc(&y[at[4 * i + 1]]);
    }
    kernel void tiles(global const int *at, global int *y) {
        local int tile[4];
        event_t done = async_work_group_copy(tile, at + at[get_group_id(0)], 4, 0);
        wait_group_events(1, &done);
        y[get_global_id(0)] = tile[get_local_id(0)];
    });
// clang-format on

enum { N = 30000 };

static void rows_of(void *start, uint64_t first, uint64_t end, uint64_t range[2]) {
    range[0] = (uint64_t)((int *)start)[first];
    range[1] = (uint64_t)((int *)start)[end];
}

static void a_callback_makes_sparse_rows_windows(void **program) {
    static int start[N + 1];
    for (int length = 3; length < 6; length++) { /* the same launch again, with other rows */
        for (int i = 0; i < N; i++) start[i + 1] = start[i] + i % length;
        int *v = calloc(4UL * N, sizeof *v);
        assert_ok(
            yoke_run(*program, YOKE_LAUNCH(.kernel = "rows", .global = {N}, .chunks = 7, .verify = length == 5,
                                           YOKE_ARGS(yoke_host(start, N + 1), yoke_host(v, 4UL * N)),
                                           YOKE_DECLARATIONS(YOKE_DECLARE("v", .range = rows_of, .user = start)))));
        for (int i = 0; i < N; i++)
            for (int j = start[i]; j < start[i + 1]; j++) assert_int_equal(v[j], i);
        if (length < 5) assert_string_equal(class_of("v"), "window");
        if (length < 5) assert_in_range(bytes_down(), 0, start[N] * sizeof *v);
        free(v);
    }
}

static int *jump, *x, *y;

static yoke_status hop(void **program, uint32_t verify, uint64_t halo, yoke_declaration of_y) {
    return yoke_run(*program, YOKE_LAUNCH(.kernel = "hop", .global = {N}, .chunks = 7, .verify = verify,
                                          YOKE_ARGS(yoke_host(jump, N), yoke_host(x, N), yoke_host(y, 2UL * N + 1)),
                                          YOKE_DECLARATIONS(YOKE_DECLARE("x", .per_item = 1, .halo = halo), of_y)));
}

static void windows_halos_and_outputs_can_be_declared(void **program) {
    for (uint32_t verify = 0; verify < 2; verify++) {
        memset(y, 0, (2 * N + 1) * sizeof *y);
        assert_ok(hop(program, verify, 100, (yoke_declaration)YOKE_DECLARE("y", .per_item = 2, .output_only = 1)));
        for (int i = 0; i < N; i++)
            assert_int_equal(y[2 * i + jump[i] % 2] + y[2 * i + 1 - jump[i] % 2], x[i > jump[i] ? i - jump[i] : 0] - 1);
        assert_int_equal(y[2L * N], 0);
        if (!verify) assert_in_range(bytes_up(), 0, (2 * N + 7 * 200) * sizeof *x);
    }
}

static void false_declarations_are_found(void **program) {
    const yoke_status found = YOKE_ERROR_BOUNDS;
    assert_refused(hop(program, 1, 99, (yoke_declaration)YOKE_DECLARE("y")), found,
                   "reads x[73], outside what is declared for this item (work-item 173)");
    assert_refused(hop(program, 1, 100, (yoke_declaration)YOKE_DECLARE("y", .per_item = 1)), found,
                   "writes y[1], outside what is declared for this item (work-item 0)");
    assert_refused(hop(program, 1, 100, (yoke_declaration)YOKE_DECLARE("y", .output_only = 1)), found,
                   "does not store all of y[60000]");
    assert_refused(hop(program, 1, 100, (yoke_declaration)YOKE_DECLARE("y", .reduction = YOKE_REDUCE_ADD)), found,
                   "without an atomic");
    assert_refused(hop(program, 0, 100, (yoke_declaration)YOKE_DECLARE("z")), YOKE_ERROR_ARGUMENT, "no such parameter");
    assert_refused(hop(program, 0, 100, (yoke_declaration)YOKE_DECLARE("y", .halo = 1)), YOKE_ERROR_ARGUMENT,
                   "a halo needs");
    assert_refused(hop(program, 0, 100, (yoke_declaration)YOKE_DECLARE("y", .range = rows_of, .user = jump)),
                   YOKE_ERROR_ARGUMENT, "the range declared for 'y'");
}

static void float_sums_can_be_declared(void **program) {
    float sum = 0.5F, expected = 0.5F;
    for (int i = 0; i < 3000; i++) expected += (float)x[i];
    assert_ok(yoke_run(*program, YOKE_LAUNCH(.kernel = "total", .global = {3000}, .chunks = 7,
                                             YOKE_ARGS(yoke_host(x, N), yoke_host(&sum, 1)),
                                             YOKE_DECLARATIONS(YOKE_DECLARE("sum", .reduction = YOKE_REDUCE_ADD)))));
    assert_true(sum == expected);
    assert_int_equal(devices_that_worked(), yoke_device_count(lineup));
}

static void verify_names_the_first_stray_access(void **program) {
    struct {
        _Alignas(16) int a;
        int padding[3], v[4];
    } pairs[2] = {{1, {0}, {10, 20}}, {2, {0}, {30, 40}}};
    const int constants[] = {100, 200};
    static const char *const faults[] = {"reads at[2000000], but 'at' holds 16 elements (work-item 2)",
                                         "writes y[1000000], but 'y' holds 4",
                                         "suite.cl:1: kernel 'mixed' reads p[1000000]", "reads c[1000000]"};
    for (int bad = 0; bad <= 4; bad++) {
        int at[] = {0, 0, 0, 0, 2, 1, 1, 1, 0, 2, 0, 0, 0, 3, 0, 0}, out[4] = {0};
        if (bad < 4) at[8 + bad] = at[12 + bad] = 1000000;
        yoke_status status = yoke_run(*program, YOKE_LAUNCH(.kernel = "mixed", .global = {4}, .verify = 1,
                                                            YOKE_ARGS(yoke_host(at, 16), yoke_host(pairs, 2),
                                                                      yoke_host(constants, 2), yoke_host(out, 4))));
        if (bad < 4)
            assert_refused(status, YOKE_ERROR_BOUNDS, faults[bad]);
        else
            assert_ok(status);
        assert_int_equal(out[1], 40 + 2 + 1 + 20 + 1 + 200 + 2 + 1);
    }
}

static void verify_follows_async_copies(void **program) {
    int at[] = {2, 1, 7, 8, 9, 10}, out[8];
    const yoke_launch *launch = YOKE_LAUNCH(.kernel = "tiles", .global = {8}, .local = {4}, .verify = 1,
                                            YOKE_ARGS(yoke_host(at, 6), yoke_host(out, 8)));
    assert_ok(yoke_run(*program, launch));
    assert_memory_equal(out, ((int[]){7, 8, 9, 10, 1, 7, 8, 9}), sizeof out);
    at[1] = 3;
    assert_refused(yoke_run(*program, launch), YOKE_ERROR_BOUNDS, "reads at[6]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_callback_makes_sparse_rows_windows),
        cmocka_unit_test(windows_halos_and_outputs_can_be_declared),
        cmocka_unit_test(false_declarations_are_found),
        cmocka_unit_test(float_sums_can_be_declared),
        cmocka_unit_test(verify_names_the_first_stray_access),
        cmocka_unit_test(verify_follows_async_copies),
    };
    jump = patterned_ints(N);
    x = patterned_ints(N);
    y = patterned_ints(2 * N + 1);
    return run_on_every_lineup(source, tests, COUNT(tests));
}
