/* A rough count of the cycles that an item takes. It only has to tell a gang that suits from one that does not. */
#include "lang/lanes/lanes.h"

/* Nothing says how often a loop runs. */
#define USUAL_ROUNDS 16.0F
#define MOST_WEIGHT 1e6F

typedef struct counter {
    const lanes_kernel *kernel, *in_lanes; /* the second tells which branches depend on the item */
    float cycles;
} counter;

static float cycles_of_operation(const counter *c, const node *n) {
    const lanes_kernel *l = c->kernel;
    bool is_real = n->type == F_F32 || n->type == F_F64, divides = n->code >= N_DIV && n->code <= N_UREM;
    float each = n->code == N_CALL && n->primitive->is_maths                                   ? 25
                 : (divides && (is_real || !is_constant(n->args[1]))) || (n->code == N_CALL && strstr(n->primitive->name, "sqrt")) ? 4
                 : is_real || facts_of(l, n).varies                                            ? 0.5F
                                                                                               : 0.2F;
    return each * (float)registers_of(l, n);
}

static float cycles_of_access(const counter *c, const node *n, unsigned rounds) {
    const lanes_kernel *l = c->kernel;
    const run *r = l->facts[n->id].run;
    float lanes = l->has_items_in_lanes ? (float)lane_count(l) : 1;
    if (l->facts[n->id].is_combined) lanes = 2;
    if (n->code == N_ATOMIC) return lanes * (n->access.space == SPACE_LOCAL || l->facts[n->id].own_copy ? 2 : 20);
    if (r && r->happens_at != n) return 0;
    if (r) return r->cycles * (rounds > 1 && (r->form == RUN_SPREAD || r->is_unlikely) ? 0.4F : 1);
    return is_uniform(l, n->args[0]) ? 0.5F : 1.2F * lanes;
}

/* One item's rounds wait for each other, where a gang's at least wait together. */
static float latency_of(const node *loop) {
    float cycles = 1;
    for (size_t i = 0; i < loop->values.count; i++)
        if (loop->values.items[i] && loop->values.items[i]->type >= F_F32) cycles = 3;
    return cycles;
}

static void count_list(counter *c, const node *first, float weight, unsigned rounds);

static void count_loop(counter *c, const node *loop, float weight) {
    const lanes_kernel *l = c->kernel;
    unsigned rounds = rounds_at_once(l, loop);
    bool is_ragged = c->in_lanes->facts[loop->scope->id].diverges;
    float before = c->cycles;
    weight = MIN(weight * USUAL_ROUNDS, MOST_WEIGHT);
    if (l->has_items_in_lanes && is_ragged) weight *= 1.5F;
    if (!l->has_items_in_lanes && rounds > 1) weight /= l->launch.items_a_thread < MOST_GANG ? 8 : 2;
    count_list(c, loop->body, weight, rounds);
    c->cycles = MAX(c->cycles, before + weight * latency_of(loop));
}

static void count_list(counter *c, const node *first, float weight, unsigned rounds) {
    for (const node *n = first; n; n = n->next) {
        bool is_guessed = n->code == N_IF && facts_of(c->in_lanes, n->args[0]).varies;
        if (is_pure(n)) c->cycles += weight * cycles_of_operation(c, n);
        if (is_access(n)) c->cycles += weight * cycles_of_access(c, n, rounds);
        if (n->code == N_BARRIER || n->code == N_IF) c->cycles += weight * (n->code == N_BARRIER ? 8 : is_guessed ? 2 : 0.5F);
        if (n->code == N_LOOP)
            count_loop(c, n, weight);
        else if (is_construct(n))
            count_list(c, n->body, weight, rounds);
    }
}

static float items_at_work(const lanes_kernel *l) {
    float items = 1;
    for (int d = 0; d < 3; d++) {
        uint32_t size = l->launch.local[d] ? l->launch.local[d] : l->launch.extent[d];
        items *= (float)size / (float)divide_up(size, l->code.shape.items[d]);
    }
    return MIN(items, (float)l->launch.items_a_thread);
}

float estimate_cycles(const lanes_kernel *l, const lanes_kernel *in_lanes) {
    counter c = {l, in_lanes, 1};
    count_list(&c, l->flat.body, 1, 1);
    return c.cycles / items_at_work(l);
}
