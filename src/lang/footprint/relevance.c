#include "lang/footprint/relevance.h"

#include "lang/footprint/real.h"

typedef struct edge {
    uint32_t to;
    bool is_real; /* reals are followed only for the sake of an address */
    struct edge *next;
} edge;

/* A node for each value of each function, one more for its result, and a last one for all private memory. An edge says:
 * if this matters, so does that. */
typedef struct graph {
    arena *arena;
    uint32_t *first_node, memory;
    edge **edges;
    uint32_t *origin; /* the vector that it is a lane of, or itself */
    bool *is_opaque;  /* as last set, it comes from an array, so no real that is made of it can be known */
    LIST(uint32_t) addresses, tests; /* the roots; a loop's bound counts as an address */
    LIST(uint32_t) compared;         /* pairs of reals */
    relevance *result;
} graph;

static uint32_t node_of(const graph *g, const ir_function *f, const ir_value *v) {
    return g->first_node[f->index] + (v ? v->index : (uint32_t)f->values.count);
}

static void add_edge(graph *g, uint32_t from, uint32_t to, bool is_real) {
    g->edges[from] = arena_copy(g->arena, &(edge){to, is_real, g->edges[from]}, sizeof(edge));
}

static void depend(graph *g, uint32_t from, uint32_t to) { add_edge(g, from, to, false); }
static bool holds_reals(const ir_value *v) { return v && is_real(lane_type(v->type)); }

static bool touches_memory(const ir_op *op) {
    for (uint32_t i = 0; i < op->arg_count; i++)
        if (is_pointer(op->args[i]->type)) return op->builtin->kind != B_PRINTF && op->builtin->kind != B_ATOMIC;
    return false;
}

static bool is_private(const ir_value *pointer) { return pointer->type->pointee.space == SPACE_PRIVATE; }
static bool leaves_loop(const ir_op *op) { return op && op->code == IR_LEAVE && op->target->code == IR_LOOP; }

static bool makes_address(const ir_op *op, uint32_t arg) {
    if (op->code == IR_BUILTIN) return touches_memory(op) && op->args[arg]->type->kind == T_ULONG;
    return op->code == IR_IF && (leaves_loop(op->body) || leaves_loop(op->otherwise));
}

static void connect_argument(graph *g, const ir_function *f, const ir_op *op, uint32_t i, bool is_known) {
    uint32_t arg = node_of(g, f, op->args[i]);
    if (makes_address(op, i))
        ARENA_PUSH(g->arena, g->addresses, arg);
    else if (op->code == IR_IF)
        ARENA_PUSH(g->arena, g->tests, arg);
    else if (op->code == IR_STORE && is_private(op->args[0]))
        depend(g, g->memory, arg);
    else if (op->code == IR_CALL)
        depend(g, node_of(g, op->callee, op->callee->params.items[i]), arg);
    else if (op->code == IR_RETURN)
        depend(g, node_of(g, f, NULL), arg);
    else if (op->result && (is_known || !holds_reals(op->result)) &&
             (op->code != IR_BUILTIN || op->builtin->kind != B_ATOMIC))
        depend(g, node_of(g, f, op->result), arg);
}

/* A gain or a time step meets data before it reaches an address, and then it is of no use to know it. A helper's
 * parameters are taken to be known, and each call then passes either all of its reals or none. */
static bool is_opaque(const graph *g, const ir_function *f, const ir_op *op) {
    bool has_reals = holds_reals(op->result);
    if (op->code == IR_LOAD) return has_reals || !is_private(op->args[0]);
    for (uint32_t i = 0; i < op->arg_count; i++) {
        has_reals |= holds_reals(op->args[i]);
        if (g->is_opaque[node_of(g, f, op->args[i])] && (op->code != IR_CALL || holds_reals(op->args[i]))) return true;
    }
    return has_reals && op->code != IR_CALL && op->code != IR_RETURN && op->code != IR_UNDEFINED && !follows_reals(op);
}

static void connect_real(graph *g, const ir_function *f, const ir_op *op, uint32_t i) {
    uint32_t arg = node_of(g, f, op->args[i]);
    if (op->code == IR_CALL)
        add_edge(g, node_of(g, op->callee, op->callee->params.items[i]), arg, true);
    else
        add_edge(g, node_of(g, f, op->result), arg, true);
}

/* `test` is that of the branch which the operations are an arm of, or NULL. */
static void connect(graph *g, const ir_function *f, const ir_op *op, const ir_value *test) {
    for (; op; op = op->next) {
        uint32_t result = node_of(g, f, op->result);
        if (op->code == IR_CALL && op->result) depend(g, result, node_of(g, op->callee, NULL));
        if (op->code == IR_LOAD && is_private(op->args[0])) depend(g, result, g->memory);
        if (test && op->result && op->result->is_mutable) depend(g, result, node_of(g, f, test));
        bool is_known = !is_opaque(g, f, op);
        for (uint32_t i = 0; i < op->arg_count; i++) {
            if (holds_reals(op->args[i]) && is_known) connect_real(g, f, op, i);
            if (is_tracked(op->args[i]->type)) connect_argument(g, f, op, i, is_known);
        }
        if (op->code == IR_OPERATE && is_comparison(op->op) && holds_reals(op->args[0]))
            for (uint32_t i = 0; i < 2; i++) ARENA_PUSH(g->arena, g->compared, node_of(g, f, op->args[i]));
        if (op->code == IR_SWIZZLE) g->origin[result] = node_of(g, f, op->args[0]);
        if (op->result) g->is_opaque[result] = !is_known;
        connect(g, f, op->body, op->code == IR_IF ? op->args[0] : NULL);
        connect(g, f, op->otherwise, op->code == IR_IF ? op->args[0] : NULL);
    }
}

/* Marks the roots and all that they lead to. */
static void spread(const graph *g, bool *marks, const uint32_t *roots, size_t count, bool with_reals) {
    LIST(uint32_t) unexplored = {0};
    for (size_t i = 0; i < count; i++) ARENA_PUSH(g->arena, unexplored, roots[i]);
    while (unexplored.count) {
        uint32_t node = unexplored.items[--unexplored.count];
        for (const edge *e = marks[node] ? NULL : g->edges[node]; e; e = e->next)
            if (!marks[e->to] && (with_reals || !e->is_real)) ARENA_PUSH(g->arena, unexplored, e->to);
        marks[node] = true;
    }
}

const relevance *find_relevance(arena *a, const ir_program *program) {
    size_t count = program->functions.count;
    graph g = {.arena = a, .first_node = ARENA_NEW(a, uint32_t, count + 1), .result = ARENA_NEW(a, relevance, 1)};
    for (size_t i = 0; i < count; i++)
        g.first_node[i + 1] = g.first_node[i] + (uint32_t)program->functions.items[i]->values.count + 1;
    g.memory = g.first_node[count];
    g.edges = ARENA_NEW(a, edge *, g.memory + 1);
    g.origin = ARENA_NEW(a, uint32_t, g.memory);
    for (uint32_t i = 0; i < g.memory; i++) g.origin[i] = i;
    g.is_opaque = ARENA_NEW(a, bool, g.memory + 1);
    for (size_t i = 0; i < count; i++) {
        const ir_function *f = program->functions.items[i];
        connect(&g, f, f->body, NULL);
        for (size_t v = 0; v < f->values.count; v++)
            if (is_pointer(f->values.items[v]->type) && is_tracked(f->values.items[v]->type))
                ARENA_PUSH(a, g.addresses, g.first_node[i] + (uint32_t)v);
    }
    bool *all_steers = ARENA_NEW(a, bool, g.memory + 1);
    spread(&g, all_steers, g.addresses.items, g.addresses.count, true);
    for (size_t i = 0; i < g.compared.count; i++) /* a limit on a real that makes an address */
        if (all_steers[g.origin[g.compared.items[i]]] || all_steers[g.origin[g.compared.items[i ^ 1]]])
            spread(&g, all_steers, &g.compared.items[i], 1, true);
    bool *all_matters = arena_copy(a, all_steers, g.memory + 1);
    ARENA_PUSH(a, g.tests, g.memory);
    spread(&g, all_matters, g.tests.items, g.tests.count, false);

    g.result->functions = ARENA_NEW(a, function_relevance, count);
    for (size_t i = 0; i < count; i++) {
        const ir_function *f = program->functions.items[i];
        const bool *matters = all_matters + g.first_node[i];
        uint32_t *cell = ARENA_NEW(a, uint32_t, f->values.count), cells = 0;
        uint8_t *cell_lanes = ARENA_NEW(a, uint8_t, f->values.count + 1);
        for (size_t v = 0; v < f->values.count; v++) {
            if (!matters[v] || !f->values.items[v]->is_mutable) continue;
            cell_lanes[cells] = (uint8_t)lanes_of(f->values.items[v]->type);
            cell[v] = cells++;
        }
        cell_lanes[cells] = (uint8_t)lanes_of(f->source->type->element);
        g.result->functions[i] =
            (function_relevance){matters, all_steers + g.first_node[i], cell, cell_lanes, cells + 1};
    }
    return g.result;
}
