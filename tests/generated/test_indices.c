/* With the contents of its index arrays, a launch's footprints hold all that it touches, and little more. */
#include "lang/footprint/footprint.h"

#include "../support/support.h"

enum { SIDE = 400, N = SIDE * SIDE, WIDTH = 5, HALO = 4 * SIDE };
enum { START, COLUMN, X, Y, ARRAYS };

/* Each kernel is k(start, column, x, y, n), on ints. The matrix is a five-point stencil's. */
static int start[N + 1], column[WIDTH * N];

static int neighbour(int i, int k) {
    int at = i + (int[]){-SIDE, -1, 0, 1, SIDE}[k];
    return at >= 0 && at < N ? at : -1;
}

static void make_rows(void) {
    memset(column, 0, sizeof column);
    for (int i = 0, used = 0; i < N; start[++i] = used)
        for (int k = 0; k < WIDTH; k++)
            if (neighbour(i, k) >= 0) column[used++] = neighbour(i, k);
}

static void make_planes(int padding) {
    for (int i = 0; i < WIDTH * N; i++) column[i] = neighbour(i % N, i / N) < 0 ? padding : neighbour(i % N, i / N);
}

static footprints *analyse(const char *body, uint64_t items, uint64_t local, bool with_contents) {
    char text[1024];
    snprintf(text, sizeof text,
             "kernel void k(global int *start, global int *column, global int *x, global int *y, int n) {\n"
             "int i = get_global_id(0);\n%s }",
             body);
    unit *u = unit_preprocess(&(source){"k.cl", text, strlen(text), .device_macros = ""});
    assert_non_null(u);
    assert_ok(unit_analyse(u, true));
    argument_view args[] = {{START, .bytes = sizeof start, .contents = with_contents ? start : NULL},
                            {COLUMN, .bytes = sizeof column, .contents = with_contents ? column : NULL},
                            {X, .bytes = 4L * N},
                            {Y, .bytes = 4L * N},
                            {-1, .bytes = 4, .value = &(int){N}}};
    footprints *f =
        find_footprints(u, u->kernels.items, &(launch_shape){1, {items, 1, 1}, .local = {local, 1, 1}}, args, ARRAYS);
    unit_release(u);
    if (!f) fail_msg("%s", yoke_error());
    return f;
}

static bool touches(const footprints *f, int region, uint64_t item, int element) {
    span_list spans;
    spans_to_upload(&f->regions[region], item / f->unit_items, item / f->unit_items + 1, &spans);
    for (const span *s = spans.items; s < spans.items + spans.count; s++) {
        int64_t within = 4L * element - s->start, row = s->rows > 1 ? within / s->pitch : 0;
        if (within >= 0 && row < s->rows && within - row * s->pitch + 4 <= s->length) return true;
    }
    return false;
}

/* The bytes that both halves of the launch need. */
static int64_t overlap_of_halves(const footprints *f, int region) {
    return reach_of(&f->regions[region], 0, f->units / 2).end -
           reach_of(&f->regions[region], f->units / 2, f->units).start;
}

static void expect_halo(const char *body, uint64_t items_for_a_row, uint64_t local) {
    footprints *f = analyse(body, N * items_for_a_row, local, false);
    assert_int_equal(f->regions[X].class, CLASS_SHARED);
    assert_true(f->regions[COLUMN].holds_indices && !f->regions[X].holds_indices);
    footprints_release(f);
    f = analyse(body, N * items_for_a_row, local, true);
    for (int r = 0; r < ARRAYS; r++) assert_int_equal(f->regions[r].class, CLASS_WINDOW);
    for (int i = 0; i < N; i += 7)
        for (int k = 0; k < WIDTH; k++)
            assert_true(neighbour(i, k) < 0 || touches(f, X, (uint64_t)i * items_for_a_row, neighbour(i, k)));
    print_message("%5" PRId64 " bytes for a halo of %d: %.70s\n", overlap_of_halves(f, X), 2 * HALO, body);
    assert_in_range(overlap_of_halves(f, X), 2 * HALO, 5 * HALO);
    footprints_release(f);
}

static void sparse_rows_need_their_halo(void **unused) {
    (void)unused;
    make_rows();
    expect_halo("for (int j = start[i]; j < start[i + 1]; j++) y[i] += x[column[j]];", 1, 1);
    expect_halo("int j = start[i], count = start[i + 1] - j; while (count-- > 0) y[i] += x[column[j++]];", 1, 64);
    expect_halo("for (int j = start[i + 1] - 1; j >= start[i]; j--) y[i] += x[column[j]];", 1, 64);
    expect_halo("int row = i / 4, sum = 0, end = start[row + 1];"
                "for (int j = start[row] + i % 4; j < end; j += 4) sum += x[column[j]];"
                "if (i % 4 == 0) y[row] = sum;",
                4, 64);
}

static void padding_that_is_skipped_does_not_count(void **unused) {
    (void)unused;
    make_planes(-1);
    expect_halo("for (int k = 0; k < 5; k++) { int c = column[k * n + i]; if (c >= 0) y[i] += x[c]; }", 1, 1);
    expect_halo("for (int k = 0; k < 5; k++) { int c = column[k * n + i]; if (c == -1) continue; y[i] += x[c]; }", 1,
                1);
    make_planes(N);
    expect_halo("for (int k = 0; k < 5; k++) { int c = column[k * n + i]; y[i] += c < n ? x[c] : 0; }", 1, 64);
}

static void one_far_entry_is_not_missed(void **unused) {
    (void)unused;
    for (int row = 0; row < N; row += 12799) {
        make_rows();
        int far = (row + N / 2) % N, at = row % 2 ? start[row] : start[row + 1] - 1;
        column[at] = far;
        footprints *f = analyse("for (int j = start[i]; j < start[i + 1]; j++) y[i] += x[column[j]];", N, 1, true);
        assert_true(touches(f, X, (uint64_t)row, far) && touches(f, COLUMN, (uint64_t)row, at));
        footprints_release(f);
    }
}

static region_class class_of_y(const char *body) {
    footprints *f = analyse(body, N, 1, true);
    region_class class = f->regions[Y].class;
    for (uint64_t u = 1; class == CLASS_WINDOW && u < f->units; u++)
        assert_true(reach_of(&f->regions[Y], u - 1, u).end <= reach_of(&f->regions[Y], u, u + 1).start);
    footprints_release(f);
    return class;
}

static void writes_are_windows_only_if_blocks_are_apart(void **unused) {
    (void)unused;
    for (int i = 0; i < N; i++) column[i] = i ^ 0xA5;
    assert_int_equal(class_of_y("y[column[i]] = x[i];"), CLASS_WINDOW);
    assert_int_equal(class_of_y("x[i] = atomic_inc(&y[column[i]]);"), CLASS_WINDOW);
    assert_int_equal(class_of_y("y[column[i]] = y[min(column[i] + 1, n - 1)] = 1;"), CLASS_MERGED);
    column[5] = (N - 5) ^ 0xA5, column[N - 5] = 5 ^ 0xA5;
    assert_int_equal(class_of_y("y[column[i]] = x[i];"), CLASS_MERGED);
    assert_int_equal(class_of_y("x[i] = atomic_inc(&y[column[i]]);"), CLASS_WHOLE);
    for (int i = 0; i <= N; i++) start[i] = (int)((int64_t)i * i / N);
    assert_int_equal(class_of_y("for (int j = start[i]; j < start[i + 1]; j++) y[j] += x[i];"), CLASS_WINDOW);
}

static void indices_that_the_launch_writes_are_not_trusted(void **unused) {
    (void)unused;
    for (int i = 0; i < N; i++) column[i] = i;
    footprints *f = analyse("column[i] = n - 1 - i; y[i] = x[column[i]];", N, 1, true);
    assert_false(f->regions[COLUMN].holds_indices);
    assert_true(touches(f, X, 0, N - 1));
    footprints_release(f);
}

static void an_index_outside_its_array_is_still_trusted(void **unused) {
    (void)unused;
    for (int i = 0; i < WIDTH * N; i++) column[i] = N + 5;
    footprints *f = analyse("y[column[i]] = x[column[i] - 2 * n];", N, 1, true);
    assert_null(f->warning);
    for (int r = X; r <= Y; r++) assert_true(f->regions[r].reach.start >= 0 && f->regions[r].reach.end <= 4L * N);
    assert_true(touches(f, X, 9, 0) && touches(f, Y, 9, N - 1));
    footprints_release(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sparse_rows_need_their_halo),
                                       cmocka_unit_test(padding_that_is_skipped_does_not_count),
                                       cmocka_unit_test(one_far_entry_is_not_missed),
                                       cmocka_unit_test(writes_are_windows_only_if_blocks_are_apart),
                                       cmocka_unit_test(indices_that_the_launch_writes_are_not_trusted),
                                       cmocka_unit_test(an_index_outside_its_array_is_still_trusted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
