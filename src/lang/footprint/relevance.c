#include "lang/footprint/relevance.h"

typedef struct edge {
    uint32_t to;
    struct edge *next;
} edge;

/* A node for each value of each function, and one more for its result. An edge says: if this matters, so does that. */
typedef struct graph {
    arena *arena;
    uint32_t *first_node;
    edge **edges;
    bool *matters;
    LIST(uint32_t) unexplored;
    relevance *result;
} graph;

static uint32_t node_of(const graph *g, const ir_function *f, const ir_value *v) {
    return g->first_node[f->index] + (v ? v->index : (uint32_t)f->values.count);
}

static void mark(graph *g, uint32_t node) {
    if (!g->matters[node]) ARENA_PUSH(g->arena, g->unexplored, node);
    g->matters[node] = true;
}

static void depend(graph *g, uint32_t from, uint32_t to) {
    g->edges[from] = arena_copy(g->arena, &(edge){to, g->edges[from]}, sizeof(edge));
}

static bool touches_memory(const ir_op *op) {
    for (uint32_t i = 0; i < op->arg_count; i++)
        if (is_pointer(op->args[i]->type)) return op->builtin->kind != B_PRINTF && op->builtin->kind != B_ATOMIC;
    return false;
}

static bool always_matters(const ir_op *op, uint32_t arg) {
    if (op->code == IR_STORE) return op->args[0]->type->pointee.space == SPACE_PRIVATE;
    if (op->code == IR_BUILTIN) return touches_memory(op) && op->args[arg]->type->kind == T_ULONG;
    return op->code == IR_IF;
}

static void connect(graph *g, const ir_function *f, const ir_op *op) {
    for (; op; op = op->next) {
        if (op->code == IR_CALL && op->result) depend(g, node_of(g, f, op->result), node_of(g, op->callee, NULL));
        for (uint32_t i = 0; i < op->arg_count; i++) {
            uint32_t arg = node_of(g, f, op->args[i]);
            if (!is_tracked(op->args[i]->type)) continue;
            if (always_matters(op, i))
                mark(g, arg);
            else if (op->code == IR_CALL)
                depend(g, node_of(g, op->callee, op->callee->params.items[i]), arg);
            else if (op->code == IR_RETURN)
                depend(g, node_of(g, f, NULL), arg);
            else if (op->result && (op->code != IR_BUILTIN || op->builtin->kind != B_ATOMIC))
                depend(g, node_of(g, f, op->result), arg);
        }
        connect(g, f, op->body);
        connect(g, f, op->otherwise);
    }
}

const relevance *find_relevance(arena *a, const ir_program *program) {
    size_t count = program->functions.count;
    graph g = {.arena = a, .first_node = ARENA_NEW(a, uint32_t, count + 1), .result = ARENA_NEW(a, relevance, 1)};
    for (size_t i = 0; i < count; i++)
        g.first_node[i + 1] = g.first_node[i] + (uint32_t)program->functions.items[i]->values.count + 1;
    g.edges = ARENA_NEW(a, edge *, g.first_node[count]);
    g.matters = ARENA_NEW(a, bool, g.first_node[count]);
    for (size_t i = 0; i < count; i++) {
        const ir_function *f = program->functions.items[i];
        connect(&g, f, f->body);
        for (size_t v = 0; v < f->values.count; v++)
            if (is_pointer(f->values.items[v]->type) && is_tracked(f->values.items[v]->type))
                mark(&g, g.first_node[i] + (uint32_t)v);
    }
    while (g.unexplored.count)
        for (const edge *e = g.edges[g.unexplored.items[--g.unexplored.count]]; e; e = e->next) mark(&g, e->to);

    g.result->functions = ARENA_NEW(a, function_relevance, count);
    for (size_t i = 0; i < count; i++) {
        const ir_function *f = program->functions.items[i];
        const bool *matters = g.matters + g.first_node[i];
        uint32_t *cell = ARENA_NEW(a, uint32_t, f->values.count), cells = 0;
        uint8_t *cell_lanes = ARENA_NEW(a, uint8_t, f->values.count + 1);
        for (size_t v = 0; v < f->values.count; v++) {
            if (!matters[v] || !f->values.items[v]->is_mutable) continue;
            cell_lanes[cells] = (uint8_t)lanes_of(f->values.items[v]->type);
            cell[v] = cells++;
        }
        cell_lanes[cells] = (uint8_t)lanes_of(f->source->type->element);
        g.result->functions[i] = (function_relevance){matters, cell, cell_lanes, cells + 1};
    }
    return g.result;
}
