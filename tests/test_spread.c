/* Kept arrays that are spread over devices, each of which holds only its extent. */
#include "support/support.h"

static const char source[] = SOURCE(
    kernel void smooth(global const uint *in, global uint *out, int n) {
        int i = get_global_id(0);
        out[i] = in[max(i - 1, 0)] + 2 * in[i] + in[min(i + 1, n - 1)];
    } kernel void bump(global uint *x) { x[get_global_id(0)] = 3 * x[get_global_id(0)] + 1; });

/* An array has 480 kB, and a step trades one element each way over each border. */
enum { N = 120000, BYTES = 4 * N, ARRAYS = 3, BORDER_BYTES = 8 };

typedef struct scene {
    yoke_context *context;
    yoke_program *program;
    yoke_array *arrays[ARRAYS];
    uint32_t model[ARRAYS][N];
    int count, steps;
    yoke_traffic seen;
} scene;

/* The first array has a pattern, and the others zeros. */
static scene *set_up(const char *selector, int count) {
    static scene s;
    memset(&s, 0, sizeof s);
    s.program = compile_or_fail(s.context = open_or_fail(selector), source, NULL);
    for (s.count = 0; s.count < count; s.count++) s.arrays[s.count] = yoke_array_create(s.context, N, YOKE_U32, 4);
    for (uint32_t i = 0; i < N; i++) s.model[0][i] = i * 2654435761U;
    assert_ok(yoke_array_write(s.arrays[0], 0, N, s.model[0]));
    return &s;
}

static void check_values(const scene *s) {
    static uint32_t got[N];
    for (int a = 0; a < s->count; a++) {
        assert_ok(yoke_array_read(s->arrays[a], 0, N, got));
        for (int i = 0; i < N; i++)
            if (got[i] != s->model[a][i])
                fail_msg("element %d of array %d is %u, not %u", i, a, got[i], s->model[a][i]);
    }
}

static void check_and_close(const scene *s) {
    check_values(s);
    yoke_close(s->context);
}

static yoke_traffic traffic_of(const scene *s, uint32_t device) {
    yoke_traffic own = {.size = sizeof own};
    assert_ok(yoke_finish(s->context) || yoke_device_traffic(s->context, device, &own));
    return own;
}

/* Over all devices, since the last call. */
static yoke_traffic moved(scene *s) {
    yoke_traffic all = {0}, before = s->seen;
    for (uint32_t i = 0; i < yoke_device_count(s->context); i++)
        all.bytes_up += traffic_of(s, i).bytes_up, all.bytes_down += traffic_of(s, i).bytes_down;
    s->seen = all;
    return (yoke_traffic){.bytes_up = all.bytes_up - before.bytes_up, .bytes_down = all.bytes_down - before.bytes_down};
}

#define assert_moved(s, up, down)                                                                                      \
    do {                                                                                                               \
        yoke_traffic moved_ = moved(s);                                                                                \
        assert_int_equal(moved_.bytes_up, up);                                                                         \
        assert_int_equal(moved_.bytes_down, down);                                                                     \
    } while (0)

static void smooth_serially(const uint32_t *in, uint32_t *out, int n) {
    for (int i = 0; i < n; i++) out[i] = in[i ? i - 1 : 0] + 2 * in[i] + in[i + 1 < n ? i + 1 : i];
}

/* Each step goes from one array to the next. `shares` may be NULL. */
static void start_steps(scene *s, int count, const double *shares) {
    for (; count--; s->steps++) {
        int from = s->steps % s->count, to = (from + 1) % s->count;
        yoke_event *step = yoke_start(s->program, YOKE_LAUNCH(.kernel = "smooth", .global = {N}, .shares = shares,
                                                              .share_count = shares ? yoke_device_count(s->context) : 0,
                                                              YOKE_ARGS(s->arrays[from], s->arrays[to], N)));
        assert_non_null(step);
        yoke_event_release(step);
        smooth_serially(s->model[from], s->model[to], N);
    }
}

static void run_step(scene *s) {
    int from = s->steps++ % s->count, to = (from + 1) % s->count;
    assert_ok(YOKE_RUN(s->program, "smooth", N, s->arrays[from], s->arrays[to], N));
    smooth_serially(s->model[from], s->model[to], N);
}

static void bump(scene *s, int array, int first, int count) {
    yoke_array *part = yoke_array_slice(s->arrays[array], (uint64_t)first, (uint64_t)count);
    assert_ok(YOKE_RUN(s->program, "bump", count, part) || yoke_array_release(part));
    for (int i = first; i < first + count; i++) s->model[array][i] = 3 * s->model[array][i] + 1;
}

/* On a busy machine, the timings may shift the shares now and then. */
static void assert_only_halos_move(scene *s, uint64_t borders) {
    enum { STEPS = 6, TRIES = 10 };
    for (int i = 0; i < TRIES; i++) {
        moved(s);
        start_steps(s, STEPS, NULL);
        yoke_traffic all = moved(s);
        if (all.bytes_up == STEPS * borders * BORDER_BYTES && !all.bytes_down) return;
    }
    fail_msg("more than the halos goes on moving");
}

static uint64_t items_on(uint32_t device) { return yoke_last_report()->devices[device]->items; }

static void a_plain_loop_is_spread_from_its_first_write(void **unused) {
    (void)unused;
    scene *s = set_up("sim:mem=576K:rate=20M,sim:mem=576K:rate=20M", 2);
    assert_int_equal(traffic_of(s, 1).bytes_up, BYTES / 2);
    assert_moved(s, BYTES, 0);
    run_step(s);
    assert_int_equal(items_on(1), N / 2);
    assert_moved(s, BORDER_BYTES, 0);
    assert_only_halos_move(s, 1);
    check_and_close(s);
}

static void so_are_arrays_that_start_on_the_host(void **unused) {
    (void)unused;
    scene *s = set_up("sim:mem=576K:rate=20M,sim:mem=576K:rate=20M", 2);
    assert_ok(yoke_array_release(s->arrays[0]));
    static uint32_t own[N];
    s->arrays[0] = yoke_array_adopt(s->context, memcpy(own, s->model[0], BYTES), N, YOKE_U32, 4);
    moved(s);
    for (int i = 0; i < 2; i++) {
        run_step(s);
        assert_int_equal(items_on(0), N / 2);
        assert_moved(s, (i ? 0 : BYTES) + BORDER_BYTES, 0);
    }
    assert_only_halos_move(s, 1);
    check_and_close(s);
}

static void no_share_is_larger_than_its_device(void **unused) {
    (void)unused;
    scene *s = set_up("sim:mem=320K:rate=15M,sim:mem=420K:rate=10M,sim:mem=420K:rate=10M", 2);
    run_step(s);
    assert_in_range(items_on(0), N / 4, N / 3); /* by its speed it would take three sevenths */
    assert_in_range(items_on(1), N / 3, N * 3 / 8);
    assert_only_halos_move(s, 2);
    check_and_close(s);
}

static void arrays_that_fit_only_two_at_a_time_end_up_spread(void **unused) {
    (void)unused;
    scene *s = set_up("sim:mem=1100K:rate=20M:link=100M,sim:mem=1100K:rate=20M:link=100M", 2);
    run_step(s);
    s->arrays[s->count++] = yoke_array_create(s->context, N, YOKE_U32, 4);
    assert_only_halos_move(s, 1);
    check_and_close(s);
}

static void an_array_that_was_used_once_moves_no_other(void **unused) {
    (void)unused;
    scene *s = set_up("sim:mem=1100K,sim:mem=1100K", 2);
    yoke_array *once = yoke_array_create(s->context, N, YOKE_U32, 4);
    assert_ok(YOKE_RUN(s->program, "smooth", N, once, s->arrays[1], N));
    int alone = 0;
    for (int i = 0; i < 6; i++) {
        run_step(s);
        alone += devices_that_worked() == 1;
    }
    assert_in_range(alone, 4, 6); /* a stall may call the other in */
    check_and_close(s);
}

/* Small changes lie in the slack. For large ones there is no room for two buffers, so the host holds the bytes. */
static void extents_follow_the_shares(void **unused) {
    (void)unused;
    scene *s = set_up("sim:mem=800K,sim:mem=800K", 2);
    start_steps(s, 4, (double[]){1, 1});
    moved(s);
    start_steps(s, 4, (double[]){55, 45});
    assert_moved(s, BYTES / 20 + 4 + 3 * BORDER_BYTES, 0);
    const double shares[][2] = {{4, 1}, {1, 4}, {1, 1}, {3, 1}};
    for (size_t i = 0; i < COUNT(shares); i++) {
        start_steps(s, 3, shares[i]);
        moved(s);
        start_steps(s, 5, shares[i]);
        assert_moved(s, 5 * BORDER_BYTES, 0);
    }
    check_and_close(s);
}

static void an_extent_grows_within_its_device_where_there_is_room(void **unused) {
    (void)unused;
    scene *s = set_up("sim:mem=400K", 1);
    assert_moved(s, 0, 0); /* it does not fit */
    bump(s, 0, 50001, 10000);
    assert_moved(s, 40000, 0);
    bump(s, 0, 45001, 20000);
    assert_moved(s, 40000, 0);
    bump(s, 0, 30001, 35000);
    assert_moved(s, 60000, 0);
    bump(s, 0, 35001, 85000 - 1); /* and here there is none */
    assert_moved(s, 4 * (85000 - 1), 4 * 35000);
    bump(s, 0, 35001, 85000 - 1);
    assert_moved(s, 0, 0);
    check_and_close(s);
}

static void a_device_evicts_only_what_extents_take(void **unused) {
    (void)unused;
    scene *s = set_up("sim:mem=250K", 3);
    for (int round = 0; round < 3; round++)
        for (int a = 0; a < 3; a++) bump(s, a, 70000, 20000);
    assert_moved(s, 80000, 0);
    bump(s, 1, 70000, 40000);
    assert_in_range(moved(s).bytes_down, 80000, 160000);
    check_and_close(s);
}

static void transfers_go_to_the_extents(void **unused) {
    (void)unused;
    static uint32_t data[N];
    scene *s = set_up("sim:mem=400K,sim:mem=400K,sim:mem=400K", 2);
    const double equal[] = {1, 1, 1};
    start_steps(s, 2, equal);
    for (uint32_t i = 0; i < N; i++) data[i] = ~i;
    moved(s);
    assert_ok(yoke_array_write(s->arrays[0], 1000, N - 2000, data) ||
              yoke_array_fill(s->arrays[0], N / 2, N / 4, data) ||
              yoke_array_copy(s->arrays[1], 0, s->arrays[0], 0, N));
    memcpy(s->model[0] + 1000, data, BYTES - 8000);
    for (int i = 0; i < N / 4; i++) s->model[0][N / 2 + i] = *data;
    memcpy(s->model[1], s->model[0], BYTES);
    assert_moved(s, BYTES - 8000, 0);

    yoke_event_release(
        yoke_start_write_rect(s->arrays[0], YOKE_RECT(.count = {700, 100}, .to = {450, .row_pitch = 1100}), data));
    yoke_event_release(
        yoke_start_fill_rect(s->arrays[1], YOKE_RECT(.count = {30000, 2}, .to = {30000, .row_pitch = 45000}), data));
    for (size_t row = 0; row < 100; row++) memcpy(s->model[0] + 450 + row * 1100, data + row * 700, 700 * sizeof *data);
    for (int i = 0; i < 30000; i++) s->model[1][30000 + i] = s->model[1][75000 + i] = *data;
    check_values(s);
    assert_ok(yoke_array_copy(s->arrays[0], 0, s->arrays[1], N / 2, N / 2));
    memcpy(s->model[0], s->model[1] + N / 2, BYTES / 2);
    uint32_t *view = yoke_array_view(s->arrays[0], N / 3 - 5, 10, YOKE_READ | YOKE_WRITE);
    assert_memory_equal(view, s->model[0] + N / 3 - 5, 40);
    view[5] = s->model[0][N / 3] = 9;
    start_steps(s, 2, equal);
    check_and_close(s);
}

static void small_transfers_and_batches_follow_an_extent(void **unused) {
    (void)unused;
    enum { PART = 2000, ROUNDS = 1200 };
    scene *s = set_up("sim:mem=100K", 1);
    for (uint32_t first = 8000; first < N; first += 50000) {
        yoke_array *part = yoke_array_slice(s->arrays[0], first, PART);
        const yoke_launch *step = YOKE_LAUNCH(.kernel = "bump", .global = {PART}, YOKE_ARGS(part));
        assert_ok(yoke_sequence_run(s->program, YOKE_SEQUENCE(.steps = step, .step_count = 1, .rounds = ROUNDS), NULL));
        for (uint32_t i = 0; i < ROUNDS * PART; i++)
            s->model[0][first + i % PART] = 3 * s->model[0][first + i % PART] + 1;
        uint32_t got;
        yoke_event_release(yoke_start_write(part, 7, 1, &first));
        yoke_event_release(yoke_start_write(s->arrays[0], 3, 1, &first));
        yoke_event_release(yoke_start_copy(part, 8, part, 9, 1));
        yoke_event_release(yoke_start_read(part, 8, 1, &got));
        assert_ok(yoke_finish(s->context));
        s->model[0][first + 7] = s->model[0][3] = first;
        assert_int_equal(got, s->model[0][first + 8] = s->model[0][first + 9]);
    }
    check_and_close(s);
}

/* The others have no room for its share beside their own, so one of them streams it. */
static void a_lost_share_is_redone_from_the_host(void **unused) {
    (void)unused;
    static uint32_t got[N];
    scene *s = set_up("sim:mem=400K,sim:mem=400K:lose=1,sim:mem=400K", 2);
    assert_non_null(yoke_array_view(s->arrays[0], 0, N, YOKE_READ));
    run_step(s);
    assert_true(yoke_last_report()->devices[1]->lost && items_on(0) + items_on(2) == N);
    assert_ok(yoke_array_read(s->arrays[1], 0, N, got));
    assert_memory_equal(got, s->model[1], BYTES);
    start_steps(s, 3, NULL);
    check_and_close(s);
}

static void the_rest_of_a_team_holds_what_is_written_again(void **unused) {
    (void)unused;
    static uint32_t got[N];
    scene *s = set_up("sim:mem=576K:rate=20M,sim:mem=576K:rate=20M:lose=40,sim:mem=576K:rate=20M", 2);
    start_steps(s, 40, NULL);
    assert_refused(yoke_finish(s->context), YOKE_ERROR_DEVICE, "lost");
    assert_int_equal(yoke_array_read(s->arrays[0], 0, N, got) | yoke_array_read(s->arrays[1], 0, N, got),
                     YOKE_ERROR_DEVICE);
    assert_ok(yoke_array_write(s->arrays[0], 0, N, s->model[0]) || yoke_array_write(s->arrays[1], 0, N, s->model[1]));
    assert_only_halos_move(s, 1);
    check_and_close(s);
}

static void arrays_that_fit_no_team_stream(void **unused) {
    (void)unused;
    scene *s = set_up("sim:mem=300K,sim:mem=300K", 2);
    start_steps(s, 3, NULL);
    start_steps(s, 3, (double[]){1, 1});
    assert_true(moved(s).bytes_down >= 6UL * BYTES);
    check_and_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_plain_loop_is_spread_from_its_first_write),
                                       cmocka_unit_test(so_are_arrays_that_start_on_the_host),
                                       cmocka_unit_test(no_share_is_larger_than_its_device),
                                       cmocka_unit_test(arrays_that_fit_only_two_at_a_time_end_up_spread),
                                       cmocka_unit_test(an_array_that_was_used_once_moves_no_other),
                                       cmocka_unit_test(extents_follow_the_shares),
                                       cmocka_unit_test(an_extent_grows_within_its_device_where_there_is_room),
                                       cmocka_unit_test(a_device_evicts_only_what_extents_take),

                                       cmocka_unit_test(transfers_go_to_the_extents),
                                       cmocka_unit_test(small_transfers_and_batches_follow_an_extent),
                                       cmocka_unit_test(a_lost_share_is_redone_from_the_host),
                                       cmocka_unit_test(the_rest_of_a_team_holds_what_is_written_again),
                                       cmocka_unit_test(arrays_that_fit_no_team_stream)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
