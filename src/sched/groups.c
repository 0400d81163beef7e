#include "sched/groups.h"

#include "sched/tuning.h"

const group_shape group_shapes[] = {{256, 32}, {128, 32}, {512, 32}, {64, 8}, {256, 128}, {1024, 32}};

unsigned groups_choose(const group_search *g) {
    bool is_challengers_turn =
        g->tried + 1 < GROUP_SHAPES && g->samples >= (g->tried || g->wins ? 1 : GROUP_FIRST_SAMPLES);
    return is_challengers_turn ? g->tried + 1U : g->best;
}

static void next_challenger(group_search *g) {
    g->tried++;
    g->samples = 1;
    g->wins = 0;
    g->challenger_cost = 0;
}

void groups_record(group_search *g, unsigned shape, double cost) {
    if (g->tried + 1 == GROUP_SHAPES || shape != groups_choose(g)) return;
    if (shape == g->best) {
        g->best_cost = g->best_cost ? MIN(g->best_cost, cost) : cost;
        g->samples++;
    } else {
        g->challenger_cost = MAX(g->challenger_cost, cost);
        g->samples = 0;
        g->wins++;
    }
    if (!g->wins) return;
    if (g->challenger_cost >= GROUP_MARGIN * g->best_cost) return next_challenger(g);
    if (g->wins < GROUP_WINS || !g->samples) return;
    g->best = g->tried + 1;
    g->best_cost = g->challenger_cost;
    next_challenger(g);
}
