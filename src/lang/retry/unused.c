/* Which values an effect depends on: through other values, private variables and functions' results. A private variable
 * is needed once its address is, so one that is only ever stored to needs nothing. */
#include "lang/retry/trial.h"

typedef struct vertex {
    LIST(struct vertex *) needs;
    const variable *within; /* the private variable that a pointer is known to point into */
    bool is_needed;
} vertex;

typedef struct graph {
    arena *arena;
    map vertices; /* by value, variable or function */
    LIST(vertex *) pending;
    LIST(ir_value *) atomics;
} graph;

static vertex *vertex_of(graph *g, const void *key) {
    void **place = map_place(g->arena, &g->vertices, (uintptr_t)key);
    return *place ? *place : (*place = ARENA_NEW(g->arena, vertex, 1));
}

/* `user` is NULL for an effect. */
static void need(graph *g, const void *user, const void *key) {
    vertex *needed = vertex_of(g, key), *by = user ? vertex_of(g, user) : NULL;
    if (by)
        ARENA_PUSH(g->arena, by->needs, needed);
    else
        ARENA_PUSH(g->arena, g->pending, needed);
}

static bool has_effect(const ir_op *op) {
    if (op->code == IR_LOAD) return op->args[0]->type->pointee.space != SPACE_PRIVATE;
    for (uint32_t i = 0; op->code == IR_BUILTIN && i < op->arg_count; i++)
        if (is_pointer(op->args[i]->type)) return true;
    return !op->result || op->code == IR_CALL || (op->code == IR_BUILTIN && op->builtin->kind == B_COLLECTIVE);
}

static void follow_pointer(graph *g, const ir_op *op) {
    if (op->code == IR_ADDRESS) need(g, op->result, op->variable);
    if (op->result->is_mutable || !is_pointer(op->result->type) || op->result->type->pointee.space != SPACE_PRIVATE)
        return;
    if (op->code == IR_ADDRESS) vertex_of(g, op->result)->within = op->variable;
    if (op->arg_count == 1 && (op->code == IR_OFFSET || op->code == IR_CONVERT || op->code == IR_COPY))
        vertex_of(g, op->result)->within = vertex_of(g, op->args[0])->within;
}

static void connect(graph *g, const ir_function *f, const ir_op *op) {
    for (; op; op = op->next) {
        bool stores = op->code == IR_STORE || op->code == IR_CLEAR ||
                      (op->code == IR_MOVE && op->args[1]->type->pointee.space == SPACE_PRIVATE);
        const variable *stored = stores ? vertex_of(g, op->args[0])->within : NULL;
        const void *user = stored                  ? (const void *)stored
                           : op->code == IR_RETURN ? (const void *)f
                           : has_effect(op)        ? NULL
                                                   : op->result;
        for (uint32_t i = stored != NULL; i < op->arg_count; i++) need(g, user, op->args[i]);
        if (op->result) follow_pointer(g, op);
        if (op->result && op->code == IR_CALL) need(g, op->result, op->callee);
        if (op->code == IR_BUILTIN && op->builtin->kind == B_ATOMIC) ARENA_PUSH(g->arena, g->atomics, op->result);
        connect(g, f, op->body);
        connect(g, f, op->otherwise);
    }
}

void drop_unused(arena *a, const ir_program *program, ir_op **guesses, size_t count) {
    graph g = {.arena = a};
    for (size_t i = 0; i < program->functions.count; i++)
        if (program->functions.items[i]->traits.has_atomics)
            connect(&g, program->functions.items[i], program->functions.items[i]->body);
    while (g.pending.count) {
        vertex *v = g.pending.items[--g.pending.count];
        for (size_t i = 0; !v->is_needed && i < v->needs.count; i++) ARENA_PUSH(a, g.pending, v->needs.items[i]);
        v->is_needed = true;
    }
    for (size_t i = 0; i < g.atomics.count; i++)
        g.atomics.items[i]->is_used = vertex_of(&g, g.atomics.items[i])->is_needed;
    for (size_t i = 0; i < count; i++)
        if (!vertex_of(&g, guesses[i]->result)->is_needed) make_undefined(guesses[i]);
}
