/* Each class of region gives the right answer on every kind of device, and moves no more than it should. */
#include "support/support.h"

#include <sys/mman.h>

// clang-format off
static const char source[] = SOURCE(
    kernel void copy(global const int *x, global int *y, int n) { int i = get_global_id(0); if (i < n) y[i] = x[i]; }
    kernel void evens(global int *y) { y[2 * get_global_id(0)] = -1; }
    kernel void first_lanes(global int4 *y) { y[get_global_id(0)].x = -1; }
    kernel void gather(global const int *x, global const int *at, global int *y) { y[get_global_id(0)] = x[at[get_global_id(0)]]; }
    kernel void planes(global const int *x, global int *y, int n) {
        for (int f = 0; f < 20; f++) y[f * n + get_global_id(0)] = x[(19 - f) * n + get_global_id(0)];
    }
    kernel void turn(global const int *x, global int *y, global int *counts, int n) {
        int column = get_global_id(0), row = get_global_id(1);
        y[column * n + row] = x[row * n + column];
        if (!column) counts[row] += row;
    }
    kernel void flat(global int *y, int w, int pitch) { int i = get_global_id(0); y[i / w * pitch + i % w] = i; }
    kernel void long_rows(global const int *x, global int *y, int n) {
        for (int j = 0; j < n; j++) y[get_global_id(0) * n + j] += x[get_global_id(0) * n + j];
    }
    kernel void scatter(global const int *at, global uchar *y, global int *count) { y[at[get_global_id(0)]] += 200; count[get_global_id(0)]++; }
    kernel void tally(global const int *x, global uint *bins, global int *least, global int *calls) {
        int i = get_global_id(0);
        atomic_inc(bins + x[i]);
        atomic_min(least, x[i] - i);
        calls[i]++;
    }
    kernel void find(global const int *x, volatile global int *found) { if (x[get_global_id(0)] < 0) *found = 1; }
    kernel void listen(global const int *x, volatile global int *found) { if (!*found && x[get_global_id(0)] < 0) *found = 1; }
    kernel void tickets(global int *next, global int *seen) { seen[atomic_inc(next)] += 1; }
    kernel void address(global int *y) { y[get_global_id(0)] += (ulong)y % 4; }
    void round_up(global int *y) { again: if (++*y % 5) goto again; }
    kernel void jump(global int *y) { round_up(y + get_global_id(0)); }
    kernel void peek(global const int *x, global int *y, int n) {
        int i = get_global_id(0), before = x[i - 1], after = x[i + 1];
        y[i] = (i > 0 ? before : 0) + (i < n - 1 ? after : 0);
    }
    kernel void maybe(global const int *x, global int *y) { if (x[get_global_id(0)] < 0) y[get_global_id(0)] = 1; });
// clang-format on

enum { N = 60000 };

static bool all_staged(void) {
    for (uint32_t i = 0; i < yoke_device_count(lineup); i++)
        if (yoke_device_at(lineup, i)->shares_host_memory) return false;
    return true;
}

#define SPLIT(program, name, items, ...)                                                                               \
    yoke_run(*(program), YOKE_LAUNCH(.kernel = (name), .global = {items}, .chunks = 7, YOKE_ARGS(__VA_ARGS__)))

static void outputs_that_are_all_stored_are_not_uploaded(void **program) {
    int *x = patterned_ints(N), *y = calloc(N, sizeof *y);
    assert_ok(SPLIT(program, "copy", N + 500, yoke_host(x, N), yoke_host(y, N), N));
    assert_memory_equal(x, y, N * sizeof *x);
    if (all_staged()) assert_int_equal(bytes_up(), N * sizeof *x);
    if (all_staged()) assert_int_equal(bytes_down(), N * sizeof *x);
    free(x);
    free(y);
}

static void what_is_not_stored_keeps_its_value(void **program) {
    for (int stride = 2; stride <= 4; stride += 2) {
        int *y = patterned_ints(N);
        assert_ok(SPLIT(program, stride == 2 ? "evens" : "first_lanes", N / stride, yoke_host(y, N)));
        for (int i = 0; i < N; i++) assert_int_equal(y[i], i % stride ? i * 7 % 101 : -1);
        assert_string_equal(class_of("y"), "window");
        free(y);
    }
}

static void a_table_goes_once_to_each_device(void **program) {
    int *x = patterned_ints(N), *at = patterned_ints(N), *y = patterned_ints(N);
    for (int i = 0; i < N; i++) at[i] = i * 31 % N;
    assert_ok(SPLIT(program, "gather", N, yoke_host(x, N), yoke_host(at, N), yoke_host(y, N)));
    for (int i = 0; i < N; i++) assert_int_equal(y[i], x[at[i]]);
    assert_string_equal(class_of("x"), "shared");
    if (all_staged()) assert_int_equal(bytes_up(), (1 + yoke_device_count(lineup)) * sizeof *x * N);
    free(x);
    free(at);
    free(y);
}

static void planes_move_only_their_strips(void **program) {
    for (size_t n = 7000; n <= 140000; n *= 20) { /* the larger shares one buffer between its chunks */
        int *x = patterned_ints(20 * n), *y = calloc(20 * n, sizeof *y);
        assert_ok(SPLIT(program, "planes", n, yoke_host(x, 20 * n), yoke_host(y, 20 * n), n));
        for (size_t f = 0; f < 20; f++) assert_memory_equal(y + f * n, x + (19 - f) * n, n * sizeof *x);
        if (all_staged()) assert_int_equal(bytes_up() + bytes_down(), 40 * n * sizeof *x);
        free(x);
        free(y);
    }
}

static void chunks_may_exceed_a_slot_beside_small_moves(void **program) {
    const size_t n = 4096;
    int *x = patterned_ints(n * n), *y = calloc(n * n, sizeof *y), *counts = patterned_ints(n);
    assert_ok(
        yoke_run(*program, YOKE_LAUNCH(.kernel = "turn", .global = {n, n},
                                       YOKE_ARGS(yoke_host(x, n * n), yoke_host(y, n * n), yoke_host(counts, n), n))));
    for (size_t i = 0; i < n * n; i++)
        if (y[i] != x[i % n * n + i / n]) fail_msg("element %zu is %d", i, y[i]);
    for (size_t i = 0; i < n; i++) assert_int_equal(counts[i], x[i] + (int)i);
    free(x);
    free(y);
    free(counts);
}

static void flat_indices_are_cut_between_rows(void **program) {
    int *y = patterned_ints(N);
    assert_ok(SPLIT(program, "flat", 97UL * 600, yoke_host(y, N), 97, 100));
    for (int i = 0; i < N; i++) assert_int_equal(y[i], i % 100 < 97 ? i / 100 * 97 + i % 100 : i * 7 % 101);
    assert_string_equal(class_of("y"), "window");
    free(y);
}

static void one_item_may_be_larger_than_a_slot(void **program) {
    const size_t row = 1200000;
    int *x = patterned_ints(3 * row), *y = patterned_ints(3 * row);
    assert_ok(SPLIT(program, "long_rows", 3, yoke_host(x, 3 * row), yoke_host(y, 3 * row), row));
    for (size_t i = 0; i < 3 * row; i++) x[i] *= 2;
    assert_memory_equal(x, y, 3 * row * sizeof *x);
    free(x);
    free(y);
}

static void check_scatter(yoke_program **program) {
    static uint8_t y[N];
    int *at = patterned_ints(N), *count = calloc(N, sizeof *count);
    memset(y, 1, sizeof y);
    for (int i = 0; i < N; i++) at[i] = i * 31 % N;
    assert_ok(SPLIT(program, "scatter", N - 100, yoke_host(at, N), yoke_host(y, N), yoke_host(count, N)));
    for (int i = 0; i < N; i++) assert_int_equal(y[at[i]] + count[i], i < N - 100 ? 202 : 1);
    assert_string_equal(class_of("y"), "merged");
    free(at);
    free(count);
}

static void check_tally(yoke_program **program) {
    int *x = patterned_ints(N), *calls = calloc(N, sizeof *calls), least = 5, expected_least = 5;
    uint32_t bins[101], expected[101];
    for (uint32_t i = 0; i < 101; i++) bins[i] = expected[i] = i;
    assert_ok(
        SPLIT(program, "tally", N, yoke_host(x, N), yoke_host(bins, 101), yoke_host(&least, 1), yoke_host(calls, N)));
    for (int i = 0; i < N; i++) {
        expected[x[i]]++;
        if (x[i] - i < expected_least) expected_least = x[i] - i;
        assert_int_equal(calls[i], 1);
    }
    assert_memory_equal(bins, expected, sizeof bins);
    assert_int_equal(least, expected_least);
    assert_string_equal(class_of("bins"), "reduced");
    free(x);
    free(calls);
}

static void scatters_are_merged(void **program) {
    check_scatter((yoke_program **)program);
    assert_int_equal(devices_that_worked(), yoke_device_count(lineup));
}

static void commutative_atomics_are_reduced(void **program) {
    check_tally((yoke_program **)program);
    assert_int_equal(devices_that_worked(), yoke_device_count(lineup));
}

static void a_volatile_flag_splits_unless_it_is_read(void **program) {
    int *x = patterned_ints(N), found[] = {0, 0};
    x[N / 2] = -1;
    assert_ok(SPLIT(program, "find", N, yoke_host(x, N), yoke_host(found, 1)));
    assert_string_equal(class_of("found"), "merged");
    assert_ok(SPLIT(program, "listen", N, yoke_host(x, N), yoke_host(found + 1, 1)));
    assert_contains(yoke_last_report()->why_whole, "'found' is volatile");
    assert_memory_equal(found, ((int[]){1, 1}), sizeof found);
    free(x);
}

static void check_tickets(yoke_program **program) {
    int next = 0, *seen = patterned_ints(N);
    assert_ok(SPLIT(program, "tickets", N, yoke_host(&next, 1), yoke_host(seen, N)));
    for (int i = 0; i < N; i++) assert_int_equal(seen[i], i * 7 % 101 + 1);
    assert_int_equal(devices_that_worked(), 1);
    free(seen);
}

static void what_cannot_be_proved_runs_whole_and_says_why(void **program) {
    check_tickets((yoke_program **)program);
    assert_contains(yoke_last_report()->why_whole, "suite.cl:1: 'next' is updated by an atomic whose result");
    int *y = patterned_ints(N);
    assert_ok(SPLIT(program, "address", N, yoke_host(y, N)));
    assert_contains(yoke_last_report()->why_whole, "casts a pointer to an integer");
    free(y);
}

static void a_jump_is_analysed(void **program) {
    int *y = patterned_ints(N);
    assert_ok(SPLIT(program, "jump", N, yoke_host(y, N)));
    assert_string_equal(class_of("y"), "window");
    for (int i = 0; i < N; i++) assert_int_equal(y[i], i * 7 % 101 / 5 * 5 + 5);
    free(y);
}

static void stray_reads_are_padded_and_warned_of(void **program) {
    const size_t page = 4096, count = 4 * page / sizeof(int);
    char *fenced = mmap(NULL, 6 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(fenced + page, 4 * page, PROT_READ | PROT_WRITE), 0);
    int *x = (int *)(fenced + page), *y = patterned_ints(count);
    for (size_t i = 0; i < count; i++) x[i] = 1;
    assert_ok(SPLIT(program, "peek", count, yoke_host(x, count), yoke_host(y, count), count));
    for (size_t i = 0; i < count; i++) assert_int_equal(y[i], i == 0 || i == count - 1 ? 1 : 2);
    assert_contains(yoke_last_report()->warning, "reads x[-1]");
    munmap(fenced, 6 * page);
    free(y);
}

static void only_certain_stray_writes_are_refused(void **program) {
    int *x = patterned_ints(1024), *y = calloc(1000, sizeof *y);
    assert_refused(SPLIT(program, "copy", 1024, yoke_host(x, 1024), yoke_host(y, 1000), 1001), YOKE_ERROR_BOUNDS,
                   "suite.cl:1: kernel 'copy' writes y[1000], but 'y' holds 1000 elements");
    assert_refused(SPLIT(program, "first_lanes", 2, yoke_arg_host(y, 18, YOKE_BYTES, 1)), YOKE_ERROR_BOUNDS,
                   "writes y[1], but 'y' holds 1 element and 2 of the next one's 16 bytes (work-item 1).");
    assert_ok(SPLIT(program, "maybe", 1024, yoke_host(x, 1024), yoke_host(y, 1000)));
    assert_memory_equal(y, (int[1000]){0}, 1000 * sizeof *y);
    free(x);
    free(y);
}

static void a_lost_device_has_its_work_redone(void **unused) {
    (void)unused;
    void (*const checks[])(yoke_program **) = {check_scatter, check_tally, check_tickets};
    for (size_t i = 0; i < COUNT(checks); i++) {
        yoke_context *context = open_or_fail("sim:lose=2,sim");
        yoke_program *program = compile_or_fail(context, source, YOKE_COMPILE_OPTIONS(.name = "suite.cl"));
        checks[i](&program);
        assert_true(yoke_last_report()->devices[0]->lost);
        assert_int_equal(yoke_last_report()->devices[0]->items, 0);
        yoke_close(context);
    }
}

static void arrays_may_exceed_device_memory(void **unused) {
    (void)unused;
    yoke_context *context = open_or_fail("sim:mem=20K,sim:mem=100K");
    yoke_program *program = compile_or_fail(context, source, YOKE_COMPILE_OPTIONS(.name = "suite.cl"));
    int *x = patterned_ints(N), *y = calloc(N, sizeof *y);
    assert_ok(SPLIT(&program, "copy", N, yoke_host(x, N), yoke_host(y, N), N));
    assert_memory_equal(x, y, N * sizeof *x);
    assert_in_range(yoke_last_report()->devices[0]->peak_bytes, 1, 20000);

    int *at = calloc(N, sizeof *at);
    assert_ok(SPLIT(&program, "gather", N, yoke_host(x, 10000), yoke_host(at, N), yoke_host(y, N)));
    assert_int_equal(yoke_last_report()->devices[0]->items, 0);
    assert_contains(yoke_last_report()->devices[0]->why_idle, "'x' (shared) needs 40000 bytes");
    assert_refused(SPLIT(&program, "gather", N, yoke_host(x, N), yoke_host(at, N), yoke_host(y, N)), YOKE_ERROR_MEMORY,
                   "'x' (shared) needs 240000 bytes");
    assert_contains(yoke_error(), "the device has 20000 bytes");
    yoke_close(context);
    free(x);
    free(y);
    free(at);
}

int main(void) {
    const struct CMUnitTest everywhere[] = {
        cmocka_unit_test(outputs_that_are_all_stored_are_not_uploaded),
        cmocka_unit_test(what_is_not_stored_keeps_its_value),
        cmocka_unit_test(a_table_goes_once_to_each_device),
        cmocka_unit_test(planes_move_only_their_strips),
        cmocka_unit_test(chunks_may_exceed_a_slot_beside_small_moves),
        cmocka_unit_test(flat_indices_are_cut_between_rows),
        cmocka_unit_test(one_item_may_be_larger_than_a_slot),
        cmocka_unit_test(scatters_are_merged),
        cmocka_unit_test(commutative_atomics_are_reduced),
        cmocka_unit_test(a_volatile_flag_splits_unless_it_is_read),
        cmocka_unit_test(what_cannot_be_proved_runs_whole_and_says_why),
        cmocka_unit_test(a_jump_is_analysed),
        cmocka_unit_test(stray_reads_are_padded_and_warned_of),
        cmocka_unit_test(only_certain_stray_writes_are_refused),
    };
    const struct CMUnitTest on_sims[] = {cmocka_unit_test(a_lost_device_has_its_work_redone),
                                         cmocka_unit_test(arrays_may_exceed_device_memory)};
    return run_on_every_lineup(source, everywhere, COUNT(everywhere)) + cmocka_run_group_tests(on_sims, NULL, NULL);
}
