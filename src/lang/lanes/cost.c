/* A rough count of the cycles that an item takes. It only has to tell a gang that suits from one that does not. The
 * numbers were fitted to bench/cpu.py. */
#include "lang/lanes/lanes.h"

/* Nothing says how often a loop runs. */
#define USUAL_ROUNDS 32.0F
#define MOST_WEIGHT 1e6F

typedef struct counter {
    const lanes_kernel *kernel, *in_lanes; /* the second tells what depends on the item */
    float own_width;                       /* of the vectors that one item's records make */
    float cycles;
} counter;

static bool is_real_number(const node *n) { return n->type == F_F32 || n->type == F_F64; }

/* Most of what works on 64 bits is part of an address, and so of an access. */
static float cycles_of_operation(const counter *c, const node *n) {
    const lanes_kernel *l = c->kernel;
    bool divides = n->code >= N_DIV && n->code <= N_UREM && (is_real_number(n) || !is_constant(n->args[1]));
    bool scales = n->code == N_MUL && is_constant(n->args[1]);
    float registers = (float)registers_of(l, n);
    if (n->code == N_NOT) return 0; /* it becomes part of a test */
    if (n->code == N_CALL && n->primitive->is_maths) return 25 * registers;
    if (n->code == N_CONVERT ? !is_real_number(n)
                             : n->type == F_U64 && (n->code == N_ADD || n->code == N_UCONVERT || scales))
        return 0;
    if (divides || (n->code == N_CALL && strstr(n->primitive->name, "sqrt")))
        return (facts_of(l, n).varies ? 5.0F : 2.0F) * registers;
    return is_real_number(n) ? 0.4F * registers / c->own_width : facts_of(l, n).varies ? 0.4F * registers : 0.17F;
}

static float cycles_of_access(const counter *c, const node *n, unsigned rounds) {
    const lanes_kernel *l = c->kernel;
    const run *r = l->facts[n->id].run, *record = c->in_lanes->facts[n->id].run;
    float lanes = l->has_items_in_lanes ? (float)lane_count(l) : 1;
    if (n->code == N_ATOMIC)
        return (l->facts[n->id].is_combined ? 2 : lanes) * (n->access.space != SPACE_LOCAL && !l->facts[n->id].own_copy
                                                                ? 20
                                                            : l->has_items_in_lanes ? 2.8F
                                                                                    : 1);
    if (r && r->happens_at != n) return 0;
    if (r) return r->cycles * (rounds > 1 && (r->form == RUN_SPREAD || r->is_unlikely) ? 0.3F : 1);
    if (!is_uniform(l, n->args[0]))
        return blends_words(l, n) ? (n->code == N_LOAD ? 1.2F : 1.8F) * (float)(l->parts * n->access.words)
                                  : 1.6F * lanes;
    return (n->code == N_STORE ? 0.5F : 0.3F) / (record && record->members.count > 1 ? c->own_width : 1);
}

/* One item's rounds wait for each other, where a gang's at least wait together. */
static float latency_of(const node *loop) {
    float cycles = 1;
    for (size_t i = 0; i < loop->values.count; i++)
        if (loop->values.items[i] && is_real_number(loop->values.items[i])) cycles = 3;
    return cycles;
}

static void count_list(counter *c, const node *first, float weight, unsigned rounds);

static void count_loop(counter *c, const node *loop, float weight) {
    const lanes_kernel *l = c->kernel;
    unsigned rounds = rounds_at_once(l, loop);
    bool is_ragged = c->in_lanes->facts[loop->scope->id].diverges;
    float before = c->cycles;
    weight = MIN(weight * USUAL_ROUNDS, MOST_WEIGHT);
    if (l->has_items_in_lanes && is_ragged) weight *= 1.3F;
    if (gives_rounds_lanes(l, loop)) weight /= l->launch.items_a_thread < MOST_GANG ? 8 : 2;
    count_list(c, loop->body, weight, rounds);
    c->cycles = MAX(c->cycles, before + weight * latency_of(loop));
}

static void count_list(counter *c, const node *first, float weight, unsigned rounds) {
    for (const node *n = first; n; n = n->next) {
        if (is_pure(n)) c->cycles += weight * cycles_of_operation(c, n);
        if (is_access(n)) c->cycles += weight * cycles_of_access(c, n, rounds);
        if (n->code == N_BARRIER) c->cycles += weight * 8;
        if (n->code == N_IF) c->cycles += weight * (facts_of(c->in_lanes, n->args[0]).varies ? 2 : 0.3F);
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

/* A compiler works on whole records where it ends by storing them. */
static float width_of_records(const lanes_kernel *l) {
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < l->flat.nodes.count; i++) {
        const run *r = l->facts[i].run;
        if (r && r->stores) least = MIN(least, is_real_number(r->happens_at->args[1]) ? r->members.count : 1);
    }
    return least == SIZE_MAX ? 1 : (float)MIN(least, (size_t)l->width);
}

float estimate_cycles(const lanes_kernel *l, const lanes_kernel *in_lanes) {
    counter c = {l, in_lanes, l->has_items_in_lanes || !l->joins_records ? 1 : width_of_records(in_lanes), 0.5F};
    count_list(&c, l->flat.body, 1, 1);
    return c.cycles / items_at_work(l);
}
