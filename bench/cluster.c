/* A simulation: the real scheduler deals chunks to made-up nodes, on a made-up clock. docs/benchmarks.md has the model.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "sched/schedule.h"

#define LINK_RATE 12.5e9 /* bytes a second each way, at the root */
#define LATENCY 20e-6
#define NODE_RATE 1e8 /* items a second, from half of this to one and a half */
#define IDEAL_SECONDS 2

typedef enum step { TAKING, RETURNING, LANDING } step;

/* Each node has two, as a worker does. */
typedef struct flight {
    step next;
    double at;
    chunk chunk;
} flight;

typedef struct world {
    schedule schedule;
    double bytes_each; /* of an item, each way */
    double link_free[2], *node_free, *rates;
} world;

static double cross(world *w, int way, const flight *f) {
    w->link_free[way] = fmax(w->link_free[way], f->at) + (double)chunk_units(f->chunk) * w->bytes_each / LINK_RATE;
    return w->link_free[way] + LATENCY;
}

static void advance(world *w, size_t node, flight *f, flight *other) {
    if (f->next == RETURNING) {
        *f = (flight){LANDING, cross(w, 1, f) + LATENCY, f->chunk};
        return;
    }
    if (f->next == LANDING) schedule_done(&w->schedule, node, f->chunk, f->at);
    if (f->next == LANDING && isinf(other->at)) *other = (flight){TAKING, f->at, {0}};
    f->chunk = schedule_take(&w->schedule, node, f->at);
    if (!chunk_units(f->chunk)) {
        if (isinf(other->at)) schedule_leave(&w->schedule, node);
        f->at = INFINITY;
        return;
    }
    w->node_free[node] = fmax(w->node_free[node], cross(w, 0, f)) + (double)chunk_units(f->chunk) / w->rates[node];
    *f = (flight){RETURNING, w->node_free[node], f->chunk};
}

static double efficiency(size_t nodes, double bytes_each) {
    pace *paces = calloc(nodes, sizeof *paces);
    flight *flights = calloc(2 * nodes, sizeof *flights);
    double *numbers = calloc(2 * nodes, sizeof *numbers), total = 0, end = 0;
    if (!paces || !flights || !numbers) exit(EXIT_FAILURE);
    world w = {.bytes_each = bytes_each, .node_free = numbers, .rates = numbers + nodes};
    for (size_t i = 0; i < nodes; i++) total += w.rates[i] = NODE_RATE * (0.5 + (double)(i * 37 % 101) / 100);
    double items = IDEAL_SECONDS * fmin(total, LINK_RATE / bytes_each);
    w.schedule = schedule_start((uint64_t)items, paces, nodes);
    w.schedule.is_shared = true;
    for (size_t i = 0; i < nodes; i++)
        schedule_join(&w.schedule, i, (chunk_limits){256, 1 << 18, 1 << 17, UINT64_MAX / 2, .overhead = 300e-6});
    for (;;) {
        size_t first = 0;
        for (size_t i = 1; i < 2 * nodes; i++) first = flights[i].at < flights[first].at ? i : first;
        if (isinf(flights[first].at)) break;
        end = flights[first].at;
        advance(&w, first / 2, &flights[first], &flights[first ^ 1]);
    }
    if (schedule_unclaimed(&w.schedule)) exit(EXIT_FAILURE);
    schedule_release(&w.schedule);
    free(paces);
    free(flights);
    free(numbers);
    return items / total / end;
}

int main(void) {
    const size_t counts[] = {8, 64, 1024};
    const double traffic[] = {0, 1e7, 1e8, 1e9, 4e9};
    puts("Simulation: efficiency, by the MB/s that each node needs each way");
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        printf("%4zu nodes, whose link is full at %4.0f:", counts[i], LINK_RATE / (double)counts[i] / 1e6);
        for (size_t k = 0; k < COUNT_OF(traffic); k++)
            printf("  %.0f: %.3f", traffic[k] / 1e6, efficiency(counts[i], traffic[k] / NODE_RATE));
        puts("");
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}
