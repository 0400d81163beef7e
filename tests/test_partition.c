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

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_program_is_much_slower_than_on_the_best_device),
                                       cmocka_unit_test(a_long_program_comes_to_share_among_equals),
                                       cmocka_unit_test(arrays_that_began_on_the_wrong_device_leave_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
