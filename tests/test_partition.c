/* Where kept arrays live, in simulated time. */
#include "support/support.h"

#include "sched/partition.h"
#include "sched/tuning.h"

typedef struct machine {
    double seconds[2]; /* for a whole launch, on a GPU and on the CPU */
    double bytes, crossing_bytes;
    uint64_t launches;
    size_t start;
    bool sees_ahead;
} machine;

/* The time of the whole program, with every move and trial. */
static double simulate(machine m, double *weights) {
    enum { LINK = 1000 * 1000 * 1000 };
    partition *p = partition_create(2);
    device_forecast d[2] = {{.link_rate = 10.0 * LINK}};
    double total = 0, held = m.start == 0;
    p->bytes = (int64_t)m.bytes;
    partition_set_one(p, m.start);
    for (size_t i = 0; i < 2; i++) {
        d[i].is_able = true;
        d[i].is_timed = i == m.start;
        d[i].seconds = d[i].team_seconds = MAX(m.seconds[i] / 4, m.seconds[m.start]); /* the other is guessed at */
    }
    for (uint64_t left = m.launches; left--;) {
        partition_choose(p, &(forecast){d, true, m.bytes, m.crossing_bytes, .ahead = m.sees_ahead ? left : 0}, weights);
        double moved = weights[0] > held ? weights[0] - held : held - weights[0];
        double crossing = weights[0] && weights[1] ? m.crossing_bytes / d->link_rate : 0;
        total += MAX(weights[0] * m.seconds[0], weights[1] * m.seconds[1]) + moved * m.bytes / d->link_rate + crossing;
        partition_charge(p, crossing);
        held = weights[0];
        for (size_t i = 0; i < 2; i++)
            if (weights[i]) d[i].is_timed = true, d[i].seconds = d[i].team_seconds = m.seconds[i];
    }
    mem_free(p);
    return total;
}

static void no_program_is_much_slower_than_on_the_best_device(void **unused) {
    (void)unused;
    const double others[] = {1, 1.5, 4, 100}, crossings[] = {0, 1e5, 1e7, 6e8};
    double weights[2];
    for (uint64_t launches = 1; launches < 20000; launches *= 3)
        for (size_t i = 0; i < 2 * COUNT(others) * COUNT(crossings); i++) {
            machine m = {{1e-3, 1e-3 * others[i / 8]}, 1e8, crossings[i / 2 % 4], launches, 0, i % 2};
            double ratio = simulate(m, weights) / (1e-3 * (double)launches);
            if (ratio > 1.05) fail_msg("case %zu of %zu launches takes %.2f times as long", i, launches, ratio);
        }
}

static void a_long_program_comes_to_share_among_equals(void **unused) {
    (void)unused;
    double weights[2];
    assert_true(simulate((machine){{1e-2, 1e-2}, 1e8, 1e4, .launches = 1000}, weights) < 0.6 * 10);
    assert_true(weights[0] > 0.45 && weights[0] < 0.55);
}

static void arrays_that_began_on_the_wrong_device_leave_it(void **unused) {
    (void)unused;
    double weights[2];
    assert_true(simulate((machine){{1e-4, 1e-2}, 1e8, 1e4, 1000, .start = 1}, weights) < 0.1 * 10);
    assert_true(weights[0] == 1);
}

static bool tiny_awaited_launches_end_on_the_cpu(int64_t bytes) {
    partition *p = partition_create(2);
    device_forecast d[] = {{true, true, 5e-6, 5e-6, .wait_seconds = 10e-6, .link_rate = 1e10},
                           {true, false, 3e-6, .team_seconds = 3e-6}};
    double weights[2];
    p->bytes = bytes;
    partition_set_one(p, 0);
    for (int i = 0, on_cpu = 0; i < 5000; i++) {
        partition_choose(p, &(forecast){d, .bytes = (double)bytes}, weights);
        if (weights[1]) d[1].is_timed = true, d[1].seconds = ++on_cpu < 20 ? 200e-6 : 4e-6;
    }
    mem_free(p);
    return weights[1] == 1;
}

static void tiny_awaited_launches_move_only_small_arrays_and_outlast_a_cold_start(void **unused) {
    (void)unused;
    assert_true(tiny_awaited_launches_end_on_the_cpu(32 * KIB));
    assert_false(tiny_awaited_launches_end_on_the_cpu(200 * MIB));
}

/* Launches take 100 us on the GPU and 60 on the CPU, where one in 20 stalls. Gives the time over the GPU's. */
static double time_with_stalls(double stall) {
    enum { LAUNCHES = 5000 };
    partition *p = partition_create(2);
    device_forecast d[] = {{true, true, 100e-6, 100e-6, .link_rate = 1e10}, {true, true, 60e-6, .team_seconds = 60e-6}};
    double weights[2], total = 0;
    p->bytes = 4 * MIB;
    partition_set_one(p, 0);
    for (int i = 0; i < LAUNCHES; i++) {
        d[1].wait_seconds = partition_host_delay(p);
        partition_choose(p, &(forecast){d, .bytes = 4 * MIB}, weights);
        if (weights[1]) partition_note_delay(p, i % 20 ? 0 : stall);
        total += weights[1] ? 60e-6 + (i % 20 ? 0 : stall) : 100e-6;
    }
    mem_free(p);
    return total / (LAUNCHES * 100e-6);
}

static void a_cpu_that_stalls_is_left_though_its_rate_is_better(void **unused) {
    (void)unused;
    assert_true(time_with_stalls(0) < 0.65);
    assert_true(time_with_stalls(4e-3) < 1.1);
}

static void weights_go_by_strength_as_far_as_there_is_room(void **unused) {
    (void)unused;
    device_forecast d[] = {{.strength = 8, .overflow = 0.75}, {.strength = 3, .overflow = 0.5}, {.strength = 1}, {0}};
    const double expected[] = {0.25, 0.5, 0.25, 0};
    double weights[COUNT(d)];
    assert_true(spread_weights(d, COUNT(d), weights));
    for (size_t i = 0; i < COUNT(d); i++) assert_float_equal(weights[i], expected[i], 1e-9);
    d[2].overflow = 0.8;
    assert_false(spread_weights(d, COUNT(d), weights));
}

/* The first device starts alone, with room for 0.6 of the arrays. Returns its weight in the last launch. */
static double weight_of_small_device(device_forecast other, int launches) {
    partition *p = partition_create(2);
    device_forecast d[] = {
        {true, true, 1e-3, 1e-3, .link_rate = 1e10, .overflow = 0.4, .spill_seconds = 9e-3, .strength = 1e3}, other};
    forecast f = {d, true, 1e8, 1e4, .is_tight = true};
    double weights[2];
    p->bytes = (int64_t)f.bytes;
    partition_set_one(p, 0);
    while (launches--) {
        partition_make_room(p, &f, weights);
        partition_choose(p, &f, weights);
    }
    mem_free(p);
    return weights[0];
}

static void a_device_that_is_too_small_is_not_favoured(void **unused) {
    (void)unused;
    device_forecast cpu = {true, true, 4e-3, .team_seconds = 4e-3}, gpu = cpu;
    assert_true(weight_of_small_device(cpu, 5) == 0);
    assert_float_equal(weight_of_small_device(cpu, 2000), 0.6, 1e-9);
    gpu.link_rate = 1e10, gpu.strength = 250, gpu.overflow = 0.4, gpu.spill_seconds = 6e-3;
    assert_float_equal(weight_of_small_device(gpu, 1), 0.6, 1e-9);
    gpu.seconds = gpu.team_seconds = 0.1, gpu.strength = 10, gpu.spill_seconds = 0; /* slower than streaming */
    assert_true(weight_of_small_device(gpu, 2000) == 1);
}

static void a_team_leaves_for_a_small_device_only_if_it_stays_slow(void **unused) {
    (void)unused;
    partition *p = partition_create(2);
    device_forecast each = {true, true, 1e-3, 1e-3, .link_rate = 1e10, .overflow = 0.4, .spill_seconds = 9e-3};
    forecast f = {(device_forecast[]){each, each}, true, 1e8, 1e4, .is_tight = true};
    double weights[] = {1, 1};
    p->bytes = (int64_t)f.bytes;
    partition_set(p, weights);
    for (int launch = 0; launch < 100; launch++) {
        partition_charge(p, launch % 10 < 2 ? 1 : 0);
        partition_choose(p, &f, weights);
        assert_true(p->is_team);
    }
    for (int launch = 0; launch < 30; launch++) {
        partition_charge(p, 0.02);
        partition_choose(p, &f, weights);
    }
    assert_false(p->is_team);
    mem_free(p);
}

static void the_working_set_is_what_launches_come_back_to(void **unused) {
    (void)unused;
    partition *p = partition_create(2);
    use_record once = {0}, early = {0}, always = {0};
    p->bytes = 111;
    for (int launch = 0; launch < 200; launch++) {
        partition_begin_uses(p);
        partition_use(p, &always, 1);
        if (launch < 10) partition_use(p, launch ? &early : &once, launch ? 10 : 100);
        if (launch == 20) assert_int_equal(partition_working_bytes(p), 11);
    }
    assert_int_equal(partition_working_bytes(p), 1);
    mem_free(p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_program_is_much_slower_than_on_the_best_device),
        cmocka_unit_test(a_long_program_comes_to_share_among_equals),
        cmocka_unit_test(arrays_that_began_on_the_wrong_device_leave_it),
        cmocka_unit_test(tiny_awaited_launches_move_only_small_arrays_and_outlast_a_cold_start),
        cmocka_unit_test(a_cpu_that_stalls_is_left_though_its_rate_is_better),
        cmocka_unit_test(weights_go_by_strength_as_far_as_there_is_room),
        cmocka_unit_test(a_device_that_is_too_small_is_not_favoured),
        cmocka_unit_test(a_team_leaves_for_a_small_device_only_if_it_stays_slow),
        cmocka_unit_test(the_working_set_is_what_launches_come_back_to)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
