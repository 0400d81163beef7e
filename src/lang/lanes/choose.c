/* Chooses the gang for a class of launches, and runs the passes for it. */
#include "lang/flat/copy.h"
#include "lang/lanes/lanes.h"

/* Past these, lanes would cost more in memory or in compile time than they gain. */
enum { MOST_PRIVATE_BYTES_IN_LANES = 16 << 10, MOST_NODES_IN_LANES = 20000 };
enum { MOST_PRIVATE_BYTES = 64 << 20 };

/* A short loop, or much arithmetic, is a chain of results that wait for each other; a second vector fills the gaps. */
enum { MOST_NODES_IN_TWO_PARTS = 200, LEAST_CHAIN = 40 };

/* The estimates are rough, so a gang along another dimension than the first must look this much better. */
#define CLEAR_GAIN 1.25F

static bool is_read_from_others(const node *n) {
    return n &&
           (n->code == N_ATOMIC || (n->code == N_LOAD && n->access.is_volatile && n->access.space == SPACE_GLOBAL));
}

/* An item that spins for a lock would keep the lane that holds it from going on. */
static const node *find_spin(const flat_kernel *k) {
    for (size_t i = 0; i < k->nodes.count; i++) {
        const node *n = k->nodes.items[i];
        for (size_t use = 0; use < operand_count(n); use++) {
            const node *value = operand_of(n, use);
            if (is_read_from_others(value) && is_in_loop(value)) return value;
        }
    }
    return NULL;
}

static const char *reason_at(arena *a, place at, const char *reason) {
    return arena_format(a, "%s:%u: %s", at.file, at.line, reason);
}

static const char *why_scalar(arena *a, const flat_kernel *k) {
    const node *spin = find_spin(k);
    place start = k->source->source->token->at;
    if (k->print) return reason_at(a, k->print->at, "it prints");
    if (spin) return reason_at(a, spin->at, "this loop may wait for another work-item");
    if (k->private_bytes > MOST_PRIVATE_BYTES_IN_LANES) return reason_at(a, start, "its private arrays are too large");
    return k->nodes.count > MOST_NODES_IN_LANES ? reason_at(a, start, "with its calls inlined, it is too long") : NULL;
}

static lanes_kernel with_gang(const lanes_kernel *base, gang_shape shape) {
    lanes_kernel l = *base;
    l.code.shape = shape;
    l.has_items_in_lanes = items_in_gang(shape) > 1;
    l.parts = MAX((int)items_in_gang(shape) / l.width, 1);
    l.patterns = (map){0};
    find_shapes(&l);
    study_atomics(&l);
    find_runs(&l);
    return l;
}

/* As many as there are along one dimension, and what is left of the lanes across the others. */
static gang_shape gang_along(const lanes_kernel *l, int along) {
    gang_shape g = {{1, 1, 1}, (uint8_t)along};
    for (int i = 0; i < 3; i++) {
        int d = !i ? along : i - (i <= along);
        uint32_t size = l->launch.local[d] ? l->launch.local[d] : l->launch.extent[d];
        while (g.items[d] < size && (int)items_in_gang(g) < l->width) g.items[d] *= 2;
    }
    g.items[along] *= (uint8_t)(l->width / (int)items_in_gang(g));
    return g;
}

/* A load that one part makes once for several lanes, and two parts would make for each. */
static bool is_shared_by_neighbours(const lanes_kernel *l, const lanes_kernel *doubled, const node *n) {
    facts one = facts_of(l, n), two = facts_of(doubled, n);
    return n->code == N_LOAD && (!one.varies || one.pattern) && two.varies && !two.pattern;
}

static gang_shape with_parts(const lanes_kernel *l) {
    gang_shape g = l->code.shape;
    bool has_chain = false;
    int operations = 0;
    bool spreads = false; /* such moves fill the gaps by themselves */
    if (runs_in_groups(&l->flat) || l->flat.nodes.count > MOST_NODES_IN_TWO_PARTS || g.items[g.along] != l->width ||
        MIN(l->launch.extent[g.along], l->launch.items_a_thread) < 2 * l->width)
        return g;
    for (size_t i = 0; i < l->flat.nodes.count; i++) {
        const node *n = l->flat.nodes.items[i];
        const run *r = l->facts[i].run;
        if (n->code == N_LOOP && rounds_at_once(l, n) > 1) return g;
        has_chain |= n->code == N_PHI && n->target->code == N_LOOP && n->type != F_BOOL && l->facts[i].varies;
        spreads |= r && (r->form == RUN_SPREAD || r->is_unlikely);
        operations += is_pure(n) && n->type != F_U64 && n->type != F_BOOL && l->facts[i].varies;
    }
    if (!has_chain && (spreads || operations < LEAST_CHAIN)) return g;
    g.items[g.along] *= 2;
    lanes_kernel doubled = with_gang(l, g);
    for (size_t i = 0; i < l->flat.nodes.count; i++)
        if (is_shared_by_neighbours(l, &doubled, l->flat.nodes.items[i])) return l->code.shape;
    return g;
}

static void add_choice(gang_code *code, gang_shape shape, float cycles) {
    unsigned at = code->choice_count++;
    for (; at && code->choices[at - 1].cycles > cycles; at--) code->choices[at] = code->choices[at - 1];
    code->choices[at] = (gang_choice){shape, cycles};
}

static void weigh_gangs(lanes_kernel *base, bool keeps_to_rows) {
    lanes_kernel usual = with_gang(base, gang_along(base, 0));
    base->code.count_param = find_count_param(&usual);
    add_choice(&base->code, with_parts(&usual), estimate_cycles(&usual, &usual) / CLEAR_GAIN);
    for (int d = 1; d < (int)MIN(base->flat.source->traits.dimensions_seen, 3) && !keeps_to_rows; d++) {
        gang_shape shape = gang_along(base, d);
        if (same_items(shape, usual.code.shape)) continue;
        lanes_kernel other = with_gang(base, shape);
        add_choice(&base->code, with_parts(&other), estimate_cycles(&other, &other));
    }
    lanes_kernel alone = with_gang(base, (gang_shape){{1, 1, 1}, base->code.choices->shape.along});
    add_choice(&base->code, alone.code.shape, estimate_cycles(&alone, &usual) / CLEAR_GAIN);
}

/* Items that share no memory and never meet can tell their groups apart only by their ids. */
static bool can_dissolve_groups(const lanes_kernel *l) {
    const uint32_t *local = l->launch.local;
    bool can = local[0] && (int)local[0] < l->width && l->launch.premises & HAS_SMALL_IDS &&
               __builtin_popcountll((uint64_t)local[0] * local[1] * local[2]) == 1;
    for (size_t i = 0; can && i < l->flat.nodes.count; i++) {
        const node *n = l->flat.nodes.items[i];
        can = n->code != N_BARRIER && !(is_access(n) && n->access.space == SPACE_LOCAL);
    }
    return can;
}

/* A gang may then lie across several narrow groups. */
static lanes_kernel weighed_without_groups(lanes_kernel l, bool keeps_to_rows) {
    l.flat.options.dissolves_groups = true;
    l.flat = copy_kernel(l.arena, &l.flat, &(copier){0});
    l.code = (gang_code){0};
    memset(l.launch.local, 0, sizeof l.launch.local);
    weigh_gangs(&l, keeps_to_rows);
    return l;
}

/* The two kernels share the threads' own copies. */
static void add_inner_kernel(lanes_kernel *l) {
    lanes_kernel inner = *l;
    if (!l->has_items_in_lanes || runs_in_groups(&l->flat) || is_long(&l->flat) || !find_inside(l, &inner.flat)) return;
    inner = with_gang(&inner, l->code.shape);
    find_halves(&inner);
    if (inner.code.own_copy_count == l->code.own_copy_count &&
        !memcmp(inner.code.own_copies, l->code.own_copies, sizeof l->code.own_copies))
        l->inner = arena_copy(l->arena, &inner, sizeof inner);
}

/* On x86-64 it comes with the wider vectors. */
static bool has_fma(unsigned lanes) {
#ifdef __aarch64__
    return lanes > 0;
#else
    return lanes > 4;
#endif
}

lanes_kernel put_in_lanes(arena *a, const unit *u, const ir_function *kernel, yoke_math math, const gang_request *r) {
    flat_options options = {math,
                            .private_words = true,
                            .unrolls = true,
                            r->launch.premises & HAS_SMALL_ARRAYS,
                            r->launch.local,
                            .inlines_maths = true,
                            .has_fma = has_fma(r->lanes)};
    flat_kernel flat = flatten_kernel(a, u, kernel, options);
    if (flat.private_bytes > MOST_PRIVATE_BYTES)
        error_at(a, kernel->source->token->at, "its private variables are past the limit of %d bytes",
                 MOST_PRIVATE_BYTES);
    lanes_kernel l = {a, flat, .launch = r->launch, .why_scalar = why_scalar(a, &flat), .width = 1};
    l.joins_records = !r->target;
    if (r->lanes == 1 && !l.why_scalar) l.why_scalar = "the processor has no AVX2";
    if (l.why_scalar) {
        add_choice(&l.code, (gang_shape){{1, 1, 1}, 0}, 1);
        l = with_gang(&l, l.code.choices->shape);
        find_saved(&l);
        return l;
    }
    l.width = (int)r->lanes;
    flat = with_count(a, &flat, r->launch.count);
    l.flat = keep_in_registers(a, &flat, r->launch.premises);
    weigh_gangs(&l, r->keeps_to_rows);
    if (can_dissolve_groups(&l)) {
        lanes_kernel loose = weighed_without_groups(l, r->keeps_to_rows);
        if (loose.code.choices->cycles < l.code.choices->cycles) l = loose;
    }
    l.code.is_light = !kernel->traits.repeats && !is_long(&l.flat);
    if (r->only_weighs) return l;
    l = with_gang(&l, r->shape ? *r->shape : l.code.choices->shape);
    const node *before = l.flat.body;
    l.flat = join_rounds(&l);
    if (l.flat.body != before) l = with_gang(&l, l.code.shape);
    add_inner_kernel(&l);
    find_phases(&l);
    find_saved(&l);
    find_halves(&l);
    return l;
}
