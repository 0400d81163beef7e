/* A launch whose indices come from an array moves its halo, and no write to that array goes unnoticed. */
#include "../support/support.h"

// clang-format off
static const char source[] = SOURCE(
    kernel void product(global const int *start, global const int *column, global const float *value,
                        global const float *p, global float *q) {
        int row = get_global_id(0);
        float sum = 0;
        for (int k = start[row]; k < start[row + 1]; k++) sum += value[k] * p[column[k]];
        q[row] = sum;
    }
    kernel void direction(global float *p, global const float *q, float beta) {
        p[get_global_id(0)] = fmod(q[get_global_id(0)] + beta * p[get_global_id(0)], 64);
    }
    kernel void shift(global int *column, int by, int n) {
        column[get_global_id(0)] = (column[get_global_id(0)] + by) % n;
    });
// clang-format on

/* The five-point matrix of a square grid. */
enum { SIDE = 400, N = SIDE * SIDE, ENTRIES = 5 * N, HALO_BYTES = 2 * SIDE * 4 };

static yoke_context *context;
static yoke_program *program;
static int start[N + 1], column[ENTRIES];
static float value[ENTRIES], p[N], q[N], got[N];
static yoke_array *kept_start, *kept_column, *kept_value, *kept_p, *kept_q;

#define IN_HALVES(...) YOKE_LAUNCH(.shares = (double[]){1, 1}, .share_count = 2, __VA_ARGS__)
#define PRODUCT                                                                                                        \
    IN_HALVES(.kernel = "product", .global = {N}, YOKE_ARGS(kept_start, kept_column, kept_value, kept_p, kept_q))
#define DIRECTION IN_HALVES(.kernel = "direction", .global = {N}, YOKE_ARGS(kept_p, kept_q, 3))

static void set_columns(int shift) {
    static const int neighbours[] = {-SIDE, -1, 0, 1, SIDE};
    for (int k = 0; k < ENTRIES; k++) {
        int at = k / 5 + neighbours[k % 5];
        column[k] = ((at < 0 || at >= N ? k / 5 : at) + shift) % N;
    }
}

static yoke_array *kept_copy(const void *data, uint64_t count, yoke_type type) {
    yoke_array *a = yoke_array_create(context, count, type, 4);
    assert_ok(yoke_array_write(a, 0, count, data));
    return a;
}

static int open_all(void **selector) {
    program = compile_or_fail(context = open_or_fail(*selector), source, NULL);
    set_columns(0);
    for (int i = 0; i <= N; i++) start[i] = 5 * i;
    for (int k = 0; k < ENTRIES; k++) value[k] = (float)(1 + k % 3);
    for (int i = 0; i < N; i++) p[i] = (float)(i % 61);
    kept_start = kept_copy(start, N + 1, YOKE_I32);
    kept_column = kept_copy(column, ENTRIES, YOKE_I32);
    kept_value = kept_copy(value, ENTRIES, YOKE_F32);
    kept_p = kept_copy(p, N, YOKE_F32);
    kept_q = yoke_array_create(context, N, YOKE_F32, 4);
    return 0;
}

static int close_all(void **unused) {
    (void)unused;
    yoke_close(context);
    return 0;
}

/* All are small whole numbers, so no order of the sums rounds. */
static void product_on_host(void) {
    for (int i = 0; i < N; i++) {
        q[i] = 0;
        for (int k = start[i]; k < start[i + 1]; k++) q[i] += value[k] * p[column[k]];
    }
}

static void step_on_host(void) {
    product_on_host();
    for (int i = 0; i < N; i++) p[i] = (float)((int)(q[i] + 3 * p[i]) % 64);
}

static void start_step(void) {
    yoke_event_release(yoke_start(program, PRODUCT));
    yoke_event_release(yoke_start(program, DIRECTION));
    step_on_host();
}

static void check_result(void) {
    assert_ok(yoke_finish(context) || yoke_array_read(kept_p, 0, N, got));
    assert_memory_equal(got, p, sizeof p);
}

/* Returns the bytes that its product brought to the devices. */
static uint64_t run_step(void) {
    assert_ok(yoke_run(program, PRODUCT));
    uint64_t bytes = bytes_up();
    assert_ok(yoke_run(program, DIRECTION));
    step_on_host();
    return bytes;
}

/* A study that is not made in advance is made once it would have paid. */
static void run_until_only_halos_move(void) {
    for (int step = 0; run_step() > 2UL * HALO_BYTES; step++) assert_in_range(step, 0, 5000);
}

static void a_step_moves_its_halo(void **unused) {
    (void)unused;
    run_until_only_halos_move();
    for (int step = 0; step < 3; step++) assert_in_range(run_step(), HALO_BYTES, 2 * HALO_BYTES);
    assert_ok(yoke_run(program, PRODUCT));
    assert_true(yoke_last_report()->analysis_seconds == 0);
    assert_string_equal(class_of("p"), "window");
    check_result();
}

enum { BY_WRITE, BY_SLICE, BY_FILL, BY_COPY, BY_VIEW, BY_LAUNCH, BY_NEW_ARRAY, ROUTES };

/* Rows of the first half come to need the far end of the vector. Where it can, this does not wait. */
static void rewrite_columns(int route) {
    if (route == BY_FILL)
        for (int k = 0; k < 5; k++) column[k] = N - 1;
    else
        set_columns(N / 2);
    switch (route) {
    case BY_WRITE: return yoke_event_release(yoke_start_write(kept_column, 0, ENTRIES, column));
    case BY_SLICE:
        return yoke_event_release(yoke_start_write(yoke_array_slice(kept_column, 0, ENTRIES), 0, ENTRIES, column));
    case BY_FILL: return yoke_event_release(yoke_start_fill(kept_column, 0, 5, column));
    case BY_COPY:
        return yoke_event_release(yoke_start_copy(kept_column, 0, kept_copy(column, ENTRIES, YOKE_I32), 0, ENTRIES));
    case BY_VIEW: memcpy(yoke_array_view(kept_column, 0, ENTRIES, YOKE_WRITE), column, sizeof column); return;
    case BY_LAUNCH:
        return yoke_event_release(
            yoke_start(program, IN_HALVES(.kernel = "shift", .global = {ENTRIES}, YOKE_ARGS(kept_column, N / 2, N))));
    default: assert_ok(yoke_array_release(kept_column)); kept_column = kept_copy(column, ENTRIES, YOKE_I32);
    }
}

static void every_write_to_the_indices_counts(void **selector) {
    for (int route = 0; route < ROUTES; route++) {
        open_all(selector);
        run_until_only_halos_move();
        start_step();
        rewrite_columns(route);
        for (int step = 0; step < 3; step++) start_step();
        check_result();
        close_all(NULL);
    }
}

static void the_callers_indices_are_never_taken_on_trust(void **unused) {
    (void)unused;
    for (int round = 0; round < 4; round++) {
        set_columns(round % 2 * N / 2);
        product_on_host();
        assert_ok(
            yoke_run(program, IN_HALVES(.kernel = "product", .global = {N},
                                        YOKE_ARGS(yoke_host(start, N + 1), yoke_host(column, ENTRIES),
                                                  yoke_host(value, ENTRIES), yoke_host(p, N), yoke_host(got, N)))));
        assert_memory_equal(got, q, sizeof q);
        assert_in_range(bytes_up(), 0, (sizeof start + sizeof column + sizeof value + sizeof p) * 11 / 10);
    }
}

static void one_device_studies_nothing(void **unused) {
    (void)unused;
    for (int step = 0; step < 20; step++) {
        assert_ok(YOKE_RUN(program, "product", N, kept_start, kept_column, kept_value, kept_p, kept_q));
        assert_int_equal(bytes_down(), 0);
        assert_string_equal(class_of("p"), "shared");
    }
}

#define ON(selector, test) cmocka_unit_test_prestate_setup_teardown(test, open_all, close_all, selector)

int main(void) {
    const struct CMUnitTest tests[] = {ON("sim,sim", a_step_moves_its_halo),
                                       cmocka_unit_test_prestate(every_write_to_the_indices_counts, "sim,sim"),
                                       ON("sim:link=40M,sim:link=40M", the_callers_indices_are_never_taken_on_trust),
                                       ON("sim", one_device_studies_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
