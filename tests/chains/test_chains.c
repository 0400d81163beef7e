/* What chains move, what they report, and when there are none. */
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../support/support.h"

static const char source[] = SOURCE(
    kernel void add(global const int *a, global int *out, int p) { out[get_global_id(0)] = a[get_global_id(0)] + p; }

    kernel void smooth(global const int *a, global int *out, int n) {
        int i = get_global_id(0);
        out[i] = (a[max(i - 1, 0)] + a[i] + a[min(i + 1, n - 1)]) % 1009;
    }

    kernel void inner(global const int *a, global int *out, int n) {
        int i = get_global_id(0);
        if (i > 0 && i < n - 1) out[i] = a[i];
    }

    kernel void reverse(global const int *a, global int *out, int n) {
        out[get_global_id(0)] = a[n - 1 - get_global_id(0)];
    } kernel void total(global const int *a, global int *sum) {
        atomic_add(sum, a[get_global_id(0)]);
    } kernel void add_struct(global int *out, int2 by) {
        out[get_global_id(0)] += by.x;
    } kernel void spread(global const int *a, global int *out) { out[a[get_global_id(0)] * 997] = 5; }

    kernel void through_local(global const int *a, global int *out, local int *own) {
        own[get_local_id(0)] = a[get_global_id(0)];
        out[get_global_id(0)] = own[get_local_id(0)];
    }

    kernel void add_first(global const int *a, global int *out, int count) { out[get_global_id(0)] += count ? *a : 1; }

    kernel void gate(global int *a) { *a = 1; });

enum { N = 1 << 20, BYTES = N * sizeof(int) };

typedef struct fixture {
    yoke_context *context;
    yoke_program *program;
    int *in, *out, *expected;
    yoke_array *scratch[2];
} fixture;

static fixture open_with(const char *devices, size_t count) {
    fixture f = {open_or_fail(devices), .in = patterned_ints(count), .out = calloc(count, sizeof(int)),
                 .expected = patterned_ints(count)};
    f.program = compile_or_fail(f.context, source, NULL);
    for (int i = 0; i < 2; i++) f.scratch[i] = yoke_array_create(f.context, count, YOKE_I32, sizeof(int));
    return f;
}

static void close_fixture(fixture *f) {
    yoke_close(f->context);
    free(f->in);
    free(f->out);
    free(f->expected);
}

static void smooth(int *values, int n, int times) {
    for (int round = 0; round < times; round++)
        for (int i = 0, before = values[0]; i < n; i++) {
            int own = values[i];
            values[i] = (before + own + (i + 1 < n ? values[i + 1] : own)) % 1009;
            before = own;
        }
}

static uint64_t moved(const fixture *f, bool up) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < yoke_device_count(f->context); i++) {
        yoke_traffic own = {.size = sizeof own};
        assert_ok(yoke_device_traffic(f->context, i, &own));
        bytes += up ? own.bytes_up : own.bytes_down;
    }
    return bytes;
}

#define STEP(name, count, ...) *YOKE_LAUNCH(.kernel = (name), .global = {count}, YOKE_ARGS(__VA_ARGS__))
#define RUN(f, list, ...)                                                                                              \
    yoke_sequence_run((f).program,                                                                                     \
                      YOKE_SEQUENCE(.steps = (list), .step_count = COUNT(list), .scratch = (f).scratch,                \
                                    .scratch_count = 2, __VA_ARGS__),                                                  \
                      NULL)

static void through_scratch(const char *devices, int n, bool has_link) {
    fixture f = open_with(devices, (size_t)n);
    const yoke_launch steps[] = {STEP("add", n, yoke_host(f.in, n), f.scratch[0], 0),
                                 STEP("smooth", n, f.scratch[0], f.scratch[1], n),
                                 STEP("smooth", n, f.scratch[1], yoke_host(f.out, n), n)};
    assert_ok(RUN(f, steps, .rounds = 1));
    smooth(f.expected, n, 2);
    assert_memory_equal(f.out, f.expected, (size_t)n * sizeof(int));
    const yoke_report *r = yoke_last_report();
    uint64_t items = 0, bytes = has_link ? (uint64_t)n * sizeof(int) : 0;
    for (uint32_t i = 0; i < r->device_count; i++) items += r->devices[i]->items;
    assert_string_equal(r->chains, "chained: add+smooth+smooth\n");
    assert_int_equal(items, n);
    assert_string_equal(class_of("out"), "window");
    assert_in_range(moved(&f, true), bytes, bytes + bytes / 100);
    assert_int_equal(moved(&f, false), bytes);
    assert_true(r->devices[0]->peak_bytes < (uint64_t)n * sizeof(int) / 2);
    close_fixture(&f);
}

static void data_far_larger_than_a_device_crosses_once(void **state) {
    (void)state;
    through_scratch("sim:mem=256K", N, true);
    through_scratch("sim:mem=256K,sim:mem=1M", N, true);
}

static void the_cpu_needs_only_tiles_of_scratch(void **state) { (void)state, through_scratch("cpu", 8 * N, false); }

/* Each tile needs old values that its neighbours replace. */
static void stencil(const char *devices, int n, uint64_t most_trips) {
    fixture f = open_with(devices, (size_t)n);
    yoke_array *pair[] = {yoke_array_adopt(f.context, f.in, (uint64_t)n, YOKE_I32, sizeof(int)), f.scratch[0]};
    const yoke_launch steps[] = {STEP("smooth", n, pair[0], pair[1], n)};
    assert_ok(RUN(f, steps, .rounds = 100, .swaps = pair, .swap_count = 1));
    assert_contains(yoke_last_report()->chains, "chained: smooth (64 steps)\nchained: smooth (36 steps)\n");
    assert_ok(yoke_array_release(pair[0]));
    smooth(f.expected, n, 100);
    assert_memory_equal(f.in, f.expected, (size_t)n * sizeof(int));
    assert_true(moved(&f, true) + moved(&f, false) <= 2 * most_trips * (uint64_t)n * sizeof(int));
    close_fixture(&f);
}

static void arrays_that_fit_no_device_take_many_steps_a_trip(void **state) {
    (void)state;
    stencil("sim:mem=1M", N, 3);
    stencil("sim:mem=1M:lose=200,sim:mem=512K", N, 3);
    stencil("cpu", 4 * N, 0);
}

static void a_step_that_needs_everything_ends_the_chain(void **state) {
    (void)state;
    fixture f = open_with("sim:mem=1M", N);
    int sum = 7;
    const yoke_launch steps[] = {STEP("add", N, yoke_host(f.in, N), f.scratch[0], 1),
                                 STEP("add", N, f.scratch[0], f.scratch[1], 2),
                                 STEP("reverse", N, f.scratch[1], yoke_host(f.out, N), N),
                                 STEP("total", N, yoke_host(f.out, N), yoke_host(&sum, 1))};
    assert_ok(RUN(f, steps, .rounds = 1));
    const char *chains = yoke_last_report()->chains;
    assert_contains(chains, "chained: add+add\n");
    assert_contains(chains, "'reverse' is not chained to 'add': each part of it needs too much of");
    assert_contains(chains, "chained: reverse+total\n");
    for (int i = 0; i < N; i++) {
        if (f.out[i] != f.in[N - 1 - i] + 3) fail_msg("element %d is %d", i, f.out[i]);
        sum -= f.out[i];
    }
    assert_int_equal(sum, 7);
    close_fixture(&f);
}

static void kept_arrays_with_room_are_not_weighed(void **state) {
    (void)state;
    fixture f = open_with("sim:mem=1G", 8ULL * N);
    yoke_array *kept = yoke_array_adopt(f.context, f.out, 8ULL * N, YOKE_I32, sizeof(int));
    const yoke_launch steps[] = {STEP("add", 8ULL * N, f.scratch[0], f.scratch[1], 1),
                                 STEP("add", 8ULL * N, f.scratch[1], kept, 2)};
    assert_ok(yoke_sequence_run(f.program, YOKE_SEQUENCE(.steps = steps, .step_count = 2, .rounds = 1), NULL));
    assert_contains(yoke_last_report()->chains, "the kept arrays fit the GPU");
    yoke_array_release(kept);
    assert_int_equal(f.out[8 * N - 1], 3);
    close_fixture(&f);
}

static void scratch_counts_as_zeros_whether_chained_or_not(void **state) {
    (void)state;
    for (uint32_t plainly = 0; plainly < 2; plainly++) {
        fixture f = open_with("sim:mem=1M", N);
        const yoke_launch steps[] = {STEP("inner", N, yoke_host(f.in, N), f.scratch[0], N),
                                     STEP("add", N, f.scratch[0], yoke_host(f.out, N), 0)};
        assert_ok(yoke_array_fill(f.scratch[0], 0, N, &(int){9}));
        assert_ok(RUN(f, steps, .rounds = 1, .step_by_step = plainly));
        assert_contains(yoke_last_report()->chains, plainly ? "step by step" : "chained: inner+add");
        f.expected[0] = f.expected[N - 1] = 0;
        assert_memory_equal(f.out, f.expected, BYTES);
        close_fixture(&f);
    }
}

static void scratch_must_be_a_whole_array_of_the_context(void **state) {
    (void)state;
    fixture f = open_with("sim", 8), other = open_with("sim", 8);
    const yoke_launch steps[] = {STEP("add", 8, yoke_host(f.in, 8), yoke_host(f.out, 8), 1)};
    f.scratch[1] = yoke_array_slice(f.scratch[0], 0, 4);
    assert_refused(RUN(f, steps, .rounds = 1), YOKE_ERROR_ARGUMENT, "scratch array 1 of the sequence is a slice");
    f.scratch[1] = other.scratch[0];
    assert_refused(RUN(f, steps, .rounds = 1), YOKE_ERROR_ARGUMENT, "another context");
    f.scratch[1] = NULL;
    assert_refused(RUN(f, steps, .rounds = 1), YOKE_ERROR_ARGUMENT, "is NULL");
    assert_int_equal(f.out[0], 0);
    close_fixture(&f);
    close_fixture(&other);
}

static int add_one(void *values, uint64_t round) { return (void)round, ++*(int *)values, 0; }

static void reversals(const char *devices, bool calls_back, uint64_t trips) {
    enum { ROUNDS = 6 };
    fixture f = open_with(devices, N);
    const yoke_launch steps[] = {STEP("reverse", N, yoke_host(f.in, N), yoke_host(f.out, N), N),
                                 STEP("add", N, yoke_host(f.out, N), yoke_host(f.out, N), 1),
                                 STEP("reverse", N, yoke_host(f.out, N), yoke_host(f.in, N), N)};
    assert_ok(RUN(f, steps, .rounds = ROUNDS, .after_round = calls_back ? add_one : NULL, .user = f.in));
    assert_contains(yoke_last_report()->chains, "the host arrays stay on the devices");
    for (int i = 0; i < N; i++) f.expected[i] += i || !calls_back ? ROUNDS : 2 * ROUNDS;
    assert_memory_equal(f.in, f.expected, BYTES);
    assert_int_equal(f.out[0], f.in[N - 1]);
    if (trips) assert_int_equal(moved(&f, true), trips * BYTES);
    if (trips) assert_int_equal(moved(&f, false), 2 * trips * BYTES);
    close_fixture(&f);
}

static void host_arrays_cross_once_or_for_each_callback(void **state) {
    (void)state;
    reversals("sim", false, 1);
    reversals("sim", true, 6);
}

static void a_lost_device_does_not_take_host_arrays_with_it(void **state) {
    (void)state;
    char devices[64];
    for (int chunk = 1; chunk < 30; chunk += 2) {
        snprintf(devices, sizeof devices, "sim:rate=1e12:lose=%d,cpu", chunk);
        reversals(devices, chunk % 4 == 1, 0);
    }
}

/* Only a device can tell that it has too little local memory, so the steps before that one have run by then. */
static void a_refused_step_leaves_host_arrays_as_they_were(void **state) {
    (void)state;
    fixture f = open_with("sim", N);
    int *last = patterned_ints(N);
    const yoke_launch steps[] = {STEP("reverse", N, yoke_host(f.in, N), yoke_host(f.out, N), N),
                                 STEP("through_local", N, yoke_host(f.out, N), yoke_host(f.in, N), yoke_local(1 << 28)),
                                 STEP("reverse", N, yoke_host(f.in, N), yoke_host(last, N), N)};
    assert_refused(RUN(f, steps, .rounds = 2), YOKE_ERROR_ARGUMENT, "local memory");
    assert_contains(yoke_last_report()->chains, "the host arrays stay on the devices");
    assert_memory_equal(f.in, f.expected, BYTES);
    assert_memory_equal(last, f.expected, BYTES);
    for (int i = 0; i < N; i++) assert_int_equal(f.out[i], f.in[N - 1 - i]);
    free(last);
    close_fixture(&f);
}

static void empty_arrays_and_launches_change_nothing(void **state) {
    (void)state;
    for (int is_small = 0; is_small < 2; is_small++) {
        fixture f = open_with(is_small ? "sim:mem=1M" : "sim", N);
        int none;
        const yoke_launch steps[] = {STEP("add_first", N, yoke_host(&none, 0), yoke_host(f.in, N), 0),
                                     STEP("add_first", N, yoke_host(f.in + N, 0), yoke_host(f.in, N), 0),
                                     STEP("reverse", N, yoke_host(f.in, N), yoke_host(f.out, N), N),
                                     STEP("reverse", N, yoke_host(f.out, N), yoke_host(f.in, N), N),
                                     STEP("add", 0, yoke_host(f.in, 0), yoke_host(f.out, 0), 1)};
        assert_ok(yoke_sequence_run(f.program, YOKE_SEQUENCE(.steps = steps, .step_count = 4, .rounds = 2), NULL));
        assert_contains(yoke_last_report()->chains, is_small ? "chained: add_first+add_first" : "stay on the devices");
        assert_ok(RUN(f, steps, .rounds = 2));
        for (int i = 0; i < N; i++) f.expected[i] += 8;
        assert_memory_equal(f.in, f.expected, BYTES);
        close_fixture(&f);
    }
}

static void a_struct_by_value_is_read_anew_each_round(void **state) {
    (void)state;
    fixture f = open_with("sim:mem=1M", N);
    f.out[0] = 1;
    const yoke_launch steps[] = {STEP("add_struct", N, yoke_host(f.out, N), yoke_arg_value(f.out, 8))};
    assert_ok(RUN(f, steps, .rounds = 5));
    assert_int_equal(f.out[N - 1], 31);
    assert_contains(yoke_last_report()->chains, "by value");
    close_fixture(&f);
}

static void wait_at_gate(void *is_open, uint64_t done, uint64_t items) {
    (void)done, (void)items;
    while (!*(atomic_bool *)is_open) sched_yield();
}

static yoke_event *start_gate(fixture *f, atomic_bool *is_open) {
    return yoke_start(f->program, YOKE_LAUNCH(.kernel = "gate", .global = {1}, YOKE_ARGS(yoke_host(f->out, 1)),
                                              .progress = wait_at_gate, .user = is_open, .in_order = f));
}

/* Three additions in place wait behind a gate. */
static void started(int cancelled, int added, const char *chains) {
    fixture f = open_with("sim:mem=1M", N);
    atomic_bool is_open = false;
    yoke_event *events[4] = {start_gate(&f, &is_open)};
    for (int i = 1; i < 4; i++)
        events[i] = yoke_start(f.program,
                               YOKE_LAUNCH(.kernel = "add", .global = {N},
                                           YOKE_ARGS(yoke_host(f.in, N), yoke_host(f.in, N), 1 << i), .in_order = &f));
    if (cancelled) yoke_event_cancel(events[cancelled]);
    is_open = true;
    for (int i = 3; i > 0; i--)
        assert_int_equal(yoke_event_wait(events[i]), cancelled && i >= cancelled ? YOKE_ERROR_CANCELLED : YOKE_OK);
    assert_int_equal(yoke_last_report()->devices[0]->items, N);
    if (chains) assert_string_equal(yoke_last_report()->chains, chains);
    for (int i = 0; i < N; i++) f.expected[i] += added;
    assert_memory_equal(f.in, f.expected, BYTES);
    assert_int_equal(moved(&f, false), BYTES + sizeof(int));
    for (int i = 0; i < 4; i++) yoke_event_release(events[i]);
    close_fixture(&f);
}

static void launches_that_wait_are_chained_unless_cancelled(void **state) {
    (void)state;
    started(0, 14, "chained: add (3 steps)");
    started(3, 6, "chained: add+add");
    started(2, 2, NULL);
}

/* No command waits for the bytes between two launches' results, so a chain of the two must not write those back. */
static void started_launches_leave_the_bytes_between_them_alone(void **state) {
    (void)state;
    enum { TAIL = 2048, GAP = 16, HEAD = N - GAP - TAIL };
    fixture f = open_with("sim:mem=1M", N);
    atomic_bool is_open = false;
    yoke_event *gate = start_gate(&f, &is_open);
    const yoke_arg in = yoke_host(f.in, N), out = yoke_host(f.out, N);
    yoke_launch steps[] = {STEP("add", N, out, out, 1), STEP("add", TAIL, in, in, 1), STEP("add", HEAD, in, in, 1),
                           STEP("add", HEAD, in, in, 1)};
    steps[1].offset[0] = HEAD + GAP;
    for (size_t i = 0; i < COUNT(steps); i++) {
        steps[i].in_order = &f;
        yoke_event_release(yoke_start(f.program, &steps[i]));
    }
    is_open = true;
    assert_ok(yoke_finish(f.context));
    assert_int_equal(moved(&f, false), (1 + N + TAIL + HEAD) * sizeof(int));
    for (int i = 0; i < N; i++) f.expected[i] += i < HEAD ? 2 : i >= HEAD + GAP;
    assert_memory_equal(f.in, f.expected, BYTES);
    yoke_event_release(gate);
    close_fixture(&f);
}

static void a_chain_keeps_its_steps_in_order(void **state) {
    (void)state;
    fixture f = open_with("sim:mem=1M:rate=1000G,sim:rate=2", N);
    int flag = 0;
    yoke_launch steps[] = {STEP("add", N, yoke_host(f.in, N), yoke_host(f.in, N), 1),
                           STEP("add", N, yoke_host(f.in, N), yoke_host(f.in, N), 1)};
    steps[0].devices = steps[1].devices = "sim:0";
    steps[1].in_order = &f;
    assert_ok(yoke_program_build(f.program));
    yoke_event *slow = yoke_start(f.program, YOKE_LAUNCH(.kernel = "gate", .global = {1}, .devices = "sim:1",
                                                         YOKE_ARGS(yoke_host(&flag, 1)), .in_order = &f));
    assert_ok(RUN(f, steps, .rounds = 1));
    assert_int_equal(flag, 1);
    assert_contains(yoke_last_report()->chains, "chained: add+add");
    yoke_event_release(slow);
    close_fixture(&f);
}

/* Whichever of them are chained by then, those that succeed have all their results. */
static void started_chains_outlive_their_program_and_context(void **state) {
    (void)state;
    for (int closes = 0; closes < 2; closes++) {
        fixture f = open_with("sim:mem=1M,cpu", N);
        atomic_bool is_open = false;
        yoke_event *events[4] = {start_gate(&f, &is_open)};
        yoke_launch add = STEP("add", N, yoke_host(f.in, N), yoke_host(f.in, N), 1);
        add.in_order = &f;
        for (int i = 1; i < 4; i++) events[i] = yoke_start(f.program, &add);
        yoke_program_release(f.program);
        is_open = true;
        assert_ok(yoke_event_wait(events[0]));
        if (closes) yoke_close(f.context), f.context = NULL;
        int done = 0;
        for (int i = 1; i < 4; i++) done += !yoke_event_wait(events[i]);
        assert_true(closes || done == 3);
        for (int i = 0; i < N; i++)
            if (f.in[i] - f.expected[i] < done || f.in[i] - f.expected[i] > done + (done < 3))
                fail_msg("element %d is %d after %d launches", i, f.in[i], done);
        for (int i = 0; i < 4; i++) yoke_event_release(events[i]);
        close_fixture(&f);
    }
}

/* Returns NULL if all went well. */
static void *chain_on_own_array(void *shared) {
    const fixture *f = shared;
    int *own = calloc(N, sizeof(int));
    const yoke_launch steps[] = {STEP("reverse", N, yoke_host(f->in, N), yoke_host(own, N), N),
                                 STEP("add", N, yoke_host(own, N), yoke_host(own, N), 1)};
    bool fails = yoke_sequence_run(f->program, YOKE_SEQUENCE(.steps = steps, .step_count = 2, .rounds = 2), NULL);
    yoke_event *events[4];
    for (int i = 0; i < 4; i++) events[i] = yoke_start(f->program, &steps[1]);
    for (int i = 0; i < 4; i++) fails |= yoke_event_wait(events[i]) != YOKE_OK, yoke_event_release(events[i]);
    for (int i = 0; i < N; i++) fails |= own[i] != f->in[N - 1 - i] + 5;
    free(own);
    return fails ? shared : NULL;
}

static void threads_chain_at_once_from_one_input(void **state) {
    (void)state;
    static const char *const selectors[] = {"sim:mem=1M,cpu", "sim:mem=20M"};
    for (size_t s = 0; s < COUNT(selectors); s++) {
        fixture f = open_with(selectors[s], N);
        pthread_t threads[4];
        void *failures[COUNT(threads)];
        for (size_t i = 0; i < COUNT(threads); i++)
            assert_false(pthread_create(&threads[i], NULL, chain_on_own_array, &f));
        for (size_t i = 0; i < COUNT(threads); i++) pthread_join(threads[i], &failures[i]);
        for (size_t i = 0; i < COUNT(threads); i++) assert_null(failures[i]);
        close_fixture(&f);
    }
}

static void a_device_alone_merges_without_a_baseline(void **state) {
    (void)state;
    fixture f = open_with("sim", N);
    for (int i = 0; i < N; i++) f.out[i] = i;
    assert_ok(YOKE_RUN(f.program, "spread", 1000, yoke_host(f.in, 1000), yoke_host(f.out, N)));
    assert_string_equal(class_of("out"), "merged");
    assert_int_equal(bytes_down(), BYTES);
    for (int i = 0; i < N; i++)
        if (f.out[i] != (i % 997 == 0 && i / 997 < 101 ? 5 : i)) fail_msg("element %d is %d", i, f.out[i]);
    close_fixture(&f);
}

/* A trace lasts as long as its process. */
static void the_trace_names_chains_and_reasons(void **state) {
    const char *path = scratch_path("trace.json");
    char text[1 << 16];
    bool has_chain = false, has_reason = false;
    pid_t child;
    int status = 1;
    (void)state;
    setenv("YOKE_TRACE", path, 1);
    assert_int_equal(
        posix_spawn(&child, "/proc/self/exe", NULL, NULL, (char *[]){"test_chains", "traced", NULL}, environ), 0);
    unsetenv("YOKE_TRACE");
    assert_true(waitpid(child, &status, 0) == child && !status);
    FILE *file = fopen(path, "r");
    while (file && fgets(text, sizeof text, file)) {
        has_chain |= strstr(text, "\"add+add\"") && strstr(text, "\"chain\"");
        has_reason |= strstr(text, "'reverse' is not chained") != NULL;
    }
    assert_true(file && !fclose(file) && has_chain && has_reason);
}

int main(int argc, char **argv) {
    if (argc > 1 && !strcmp(argv[1], "traced")) return a_step_that_needs_everything_ends_the_chain(NULL), 0;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_far_larger_than_a_device_crosses_once),
        cmocka_unit_test(the_cpu_needs_only_tiles_of_scratch),
        cmocka_unit_test(arrays_that_fit_no_device_take_many_steps_a_trip),
        cmocka_unit_test(a_step_that_needs_everything_ends_the_chain),
        cmocka_unit_test(kept_arrays_with_room_are_not_weighed),
        cmocka_unit_test(scratch_counts_as_zeros_whether_chained_or_not),
        cmocka_unit_test(scratch_must_be_a_whole_array_of_the_context),
        cmocka_unit_test(host_arrays_cross_once_or_for_each_callback),
        cmocka_unit_test(a_lost_device_does_not_take_host_arrays_with_it),
        cmocka_unit_test(a_refused_step_leaves_host_arrays_as_they_were),
        cmocka_unit_test(empty_arrays_and_launches_change_nothing),
        cmocka_unit_test(a_struct_by_value_is_read_anew_each_round),
        cmocka_unit_test(launches_that_wait_are_chained_unless_cancelled),
        cmocka_unit_test(started_launches_leave_the_bytes_between_them_alone),
        cmocka_unit_test(a_chain_keeps_its_steps_in_order),
        cmocka_unit_test(started_chains_outlive_their_program_and_context),
        cmocka_unit_test(threads_chain_at_once_from_one_input),
        cmocka_unit_test(a_device_alone_merges_without_a_baseline),
        cmocka_unit_test(the_trace_names_chains_and_reasons),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
