/* The scheduler in simulated time. */
#include "support/support.h"

#include "sched/history.h"
#include "sched/schedule.h"

enum { MOST = 4 };

typedef struct model {
    double rate; /* of work a second */
    double joins_at, stall, portion;
    uint64_t enough;
    chunk queue[2];
    double ends[2], longest;
    size_t queued;
    uint64_t units;
} model;

typedef double (*work_before)(double fraction);
static double even(double x) { return x; }
static double rising(double x) { return x * x * x; }
static double lump(double x) { return 0.02 * x + 0.98 * CLAMP((x - 0.4) / 0.2, 0, 1); }

static void feed(schedule *s, model *m, size_t index, double now, work_before work) {
    if (!s->devices[index].is_present)
        schedule_join(s, index, (chunk_limits){1, m->enough, m->enough, s->units, 50e-6, 0, .portion = m->portion});
    for (chunk c; m->queued < 2 && chunk_units(c = schedule_take(s, index, now));) {
        double all = (double)s->units,
               seconds = 50e-6 + all * (work((double)c.end / all) - work((double)c.first / all)) / m->rate;
        m->longest = MAX(m->longest, seconds);
        if (m->units > s->units / 10 && m->stall) seconds += m->stall, m->stall = 0;
        m->ends[m->queued] = (m->queued ? m->ends[0] : now) + seconds;
        m->queue[m->queued++] = c;
        m->units += chunk_units(c);
    }
}

/* Returns the share of the devices' summed rates that the launch reaches. */
static double simulate(model *models, size_t count, uint64_t units, work_before work) {
    pace paces[MOST] = {0};
    schedule s = schedule_start(units, paces, count);
    s.is_shared = count > 1;
    double now = 0, capacity = 0;
    for (;;) {
        model *next = NULL;
        for (size_t i = 0; i < count; i++) {
            if (now >= models[i].joins_at) feed(&s, &models[i], i, now, work);
            if (models[i].queued && (!next || models[i].ends[0] < next->ends[0])) next = &models[i];
        }
        if (!next) break;
        now = next->ends[0];
        schedule_done(&s, (size_t)(next - models), next->queue[0], now);
        next->queue[0] = next->queue[1];
        next->ends[0] = next->ends[1];
        next->queued--;
    }
    uint64_t done = 0;
    for (size_t i = 0; i < count; i++) {
        done += models[i].units;
        capacity += models[i].rate * MAX(now - models[i].joins_at, 0);
    }
    assert_int_equal(done, units);
    schedule_release(&s);
    return (double)units / capacity;
}

static void unequal_devices_finish_together(void **unused) {
    (void)unused;
    const work_before shapes[] = {even, rising, lump};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        model models[] = {{.rate = 40e6, .enough = 512}, {.rate = 10e6, .enough = 512}, {.rate = 1e6, .enough = 512}};
        assert_in_range(100 * simulate(models, 3, 51000000, shapes[i]), 90, 100);
    }
}

static void late_and_stalling_devices_cost_only_their_own_time(void **unused) {
    (void)unused;
    model late[] = {{.rate = 10e6, .enough = 512}, {.rate = 40e6, .enough = 250000, .joins_at = 0.3}};
    assert_in_range(100 * simulate(late, 2, 40000000, even), 95, 100);
    model stalls[] = {{.rate = 20e6, .enough = 512, .stall = 0.1}, {.rate = 20e6, .enough = 512}};
    assert_in_range(100 * simulate(stalls, 2, 40000000, even), 92, 100);
}

static void a_very_slow_device_holds_nothing_up(void **unused) {
    (void)unused;
    model models[] = {{.rate = 1e9, .enough = 250000}, {.rate = 1e5, .enough = 16}};
    assert_in_range(100 * simulate(models, 2, 500000000, even), 97, 100);
}

static void no_chunk_outlasts_a_watchdog(void **unused) {
    (void)unused;
    model alone = {.rate = 1e6, .enough = 1000};
    assert_in_range(100 * simulate(&alone, 1, 20000000, even), 99, 100);
    assert_true(alone.longest < 0.1);
}

static void many_stagers_do_not_hoard_long_chunks(void **unused) {
    (void)unused;
    const double rates[] = {1e5, 1e9};
    for (size_t i = 0; i < COUNT(rates); i++) {
        pace paces[2] = {0};
        schedule s = schedule_start(100000000, paces, 2);
        s.is_shared = true;
        for (size_t device = 0; device < 2; device++)
            schedule_join(&s, device, (chunk_limits){1, 1000, 1000, 1000, 0, .rate = rates[i]});
        size_t taken = 0;
        while (taken < 16 && chunk_units(schedule_take(&s, 0, 0))) taken++;
        assert_int_equal(taken, i ? 16 : 2);
    }
}

static size_t settle_on(history *h, const double seconds[3]) {
    size_t counts[3] = {0};
    for (int launch = 0; launch < 200; launch++) {
        size_t lineup_index = history_choose(h, (bool[]){true, true, true}, 0, 1000);
        history_record(h, lineup_index, 1000, seconds[lineup_index]);
        for (size_t i = 0; i < 2; i++) h->lineups[i].rate = 1000 / seconds[i];
        counts[lineup_index] += launch >= 100;
    }
    return counts[0] > 90 ? 0 : counts[1] > 90 ? 1 : counts[2] > 90 ? 2 : SIZE_MAX;
}

static void history_settles_on_the_fastest_and_follows_change(void **unused) {
    (void)unused;
    history *h = calloc(1, history_size(2));
    h->device_count = 2;
    assert_int_equal(settle_on(h, (double[]){70e-6, 30e-6, 90e-6}), 1);
    assert_int_equal(settle_on(h, (double[]){0.2, 0.3, 0.12}), 2);
    assert_int_equal(settle_on(h, (double[]){0.010, 0.9, 0.0099}), 0);
    free(h);
}

static void a_search_for_groups_that_cannot_go_on_holds_no_lineup(void **unused) {
    (void)unused;
    history *h = calloc(1, history_size(2));
    h->device_count = 2;
    history_record_groups(h, 1, 0, 1e-4);
    assert_int_equal(settle_on(h, (double[]){0.9, 0.14, 0.1}), 2);
    free(h);
}

static void trying_the_others_costs_little_and_outlasts_a_cold_start(void **unused) {
    (void)unused;
    const double seconds[] = {2.4e-3, 2e-3, 5e-3}, cold[] = {3.6, 1.7, 1.2};
    history *h = calloc(1, history_size(2));
    h->device_count = 2;
    double total = 0;
    size_t before = 0, streak = 0;
    for (int launch = 0; launch < 2030; launch++) {
        size_t chosen = history_choose(h, (bool[]){true, true, true}, 0, 1000);
        streak = chosen == before ? streak + 1 : 0;
        double took = seconds[before = chosen] * (chosen == 1 && streak < COUNT(cold) ? cold[streak] : 1);
        history_record(h, chosen, 1000, took);
        for (size_t i = 0; i < 2; i++) h->lineups[i].rate = 1000 / seconds[i];
        total += launch < 30 ? 0 : took;
    }
    assert_int_equal(h->best, 1);
    assert_in_range(1000 * total / (2000 * seconds[1]), 1000, 1050);
    free(h);
}

static void a_host_that_slows_as_a_whole_changes_no_lineup(void **unused) {
    (void)unused;
    const double seconds[] = {2e-3, 2.12e-3, 2.2e-3};
    history *h = calloc(1, history_size(2));
    h->device_count = 2;
    assert_int_equal(settle_on(h, seconds), 0);
    size_t elsewhere = 0;
    for (int launch = 0; launch < 1000; launch++) {
        size_t chosen = history_choose(h, (bool[]){true, true, true}, 0, 1000);
        history_record(h, chosen, 1000, seconds[chosen] * (launch / 10 % 2 ? 1.12 : 1));
        elsewhere += chosen != 0;
    }
    assert_in_range(elsewhere, 1, 100);
    free(h);
}

static void a_first_chunk_is_as_large_as_the_device_looks(void **unused) {
    (void)unused;
    pace paces[2] = {0};
    schedule s = schedule_start(200000, paces, 2);
    s.is_shared = true;
    schedule_join(&s, 0, (chunk_limits){1, 4000, 4000, 200000, .portion = 0.01});
    schedule_join(&s, 1, (chunk_limits){1, 270000, 135000, 200000, .portion = 0.99});
    assert_int_equal(chunk_units(schedule_take(&s, 0, 0)), 1000);
    assert_int_equal(chunk_units(schedule_take(&s, 1, 0)), 99000);
}

static void cores_that_stage_do_not_count_for_the_cpu(void **unused) {
    (void)unused;
    pace cpu = {0};
    schedule s = schedule_start(100000000, &cpu, 1);
    schedule_join(&s, 0, (chunk_limits){1, 1, 1, s.units, .rate = 16e6});
    chunk wide = schedule_take(&s, 0, 0);
    schedule_lend(&s, 0, 15.0 / 16);
    schedule_done(&s, 0, wide, 0.05);
    chunk narrow = schedule_take(&s, 0, 0.05);
    assert_int_equal(chunk_units(wide), 800000);
    assert_int_equal(chunk_units(narrow), 50000);
    schedule_done(&s, 0, narrow, 0.1);
    assert_float_equal(850000 / (cpu.busy_seconds - cpu.lent_seconds), 16e6, 10);
}

/* Each launch's work is `drift` times the one before's. */
static unsigned search_groups(const double costs[GROUP_SHAPES], double drift, unsigned *trials) {
    group_search g = {0};
    double work = 1;
    *trials = 0;
    for (int launch = 0; launch < 50; launch++, work *= drift) {
        unsigned shape = groups_choose(&g);
        *trials += shape != g.best;
        groups_record(&g, shape, work * costs[shape]);
    }
    return groups_choose(&g);
}

static void the_search_for_a_local_size_ends_at_a_clear_winner(void **unused) {
    (void)unused;
    unsigned trials;
    assert_int_equal(search_groups((double[]){1, 0.9, 1.2, 0.7, 0.69, 2}, 1, &trials), 3);
    assert_int_equal(search_groups((double[]){1, 0.99, 1.2, 1, 1, 2}, 1, &trials), 0);
    assert_int_equal(trials, GROUP_SHAPES - 1);
    assert_int_equal(search_groups((double[]){1, 1.1, 1.1, 1.1, 1.1, 1.1}, 0.8, &trials), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unequal_devices_finish_together),
        cmocka_unit_test(late_and_stalling_devices_cost_only_their_own_time),
        cmocka_unit_test(a_very_slow_device_holds_nothing_up),
        cmocka_unit_test(no_chunk_outlasts_a_watchdog),
        cmocka_unit_test(many_stagers_do_not_hoard_long_chunks),
        cmocka_unit_test(trying_the_others_costs_little_and_outlasts_a_cold_start),
        cmocka_unit_test(a_first_chunk_is_as_large_as_the_device_looks),
        cmocka_unit_test(cores_that_stage_do_not_count_for_the_cpu),
        cmocka_unit_test(the_search_for_a_local_size_ends_at_a_clear_winner),
        cmocka_unit_test(history_settles_on_the_fastest_and_follows_change),
        cmocka_unit_test(a_host_that_slows_as_a_whole_changes_no_lineup),
        cmocka_unit_test(a_search_for_groups_that_cannot_go_on_holds_no_lineup),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
