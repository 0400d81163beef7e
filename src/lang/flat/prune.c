/* Drops what has no effect, and numbers the rest in program order. */
#include "lang/flat/builder.h"

typedef struct pruner {
    arena *arena;
    flat_kernel *kernel;
    node_list pending, inputs;
} pruner;

static void need(pruner *p, node *n) {
    if (!n || n->is_live || is_constant(n)) return;
    n->is_live = true;
    ARENA_PUSH(p->arena, p->pending, n);
    if (n->code < N_PHI) ARENA_PUSH(p->arena, p->inputs, n);
}

static void need_effects(pruner *p, node *first) {
    for (node *n = first; n; n = n->next) {
        if (n->code > N_LOAD || n->access.is_volatile) need(p, n);
        need_effects(p, n->body);
    }
}

static void follow_uses(pruner *p) {
    while (p->pending.count) {
        const node *n = p->pending.items[--p->pending.count];
        for (int i = 0; i < 3; i++) need(p, n->args[i]);
        for (size_t i = 0; n->code == N_PHI && i < n->target->leaves.count; i++)
            need(p, n->target->leaves.items[i]->values.items[n->last_id]);
    }
}

static void list(pruner *p, node *n, node *scope) {
    n->id = (uint32_t)p->kernel->nodes.count;
    n->scope = scope;
    ARENA_PUSH(p->arena, p->kernel->nodes, n);
}

static void sweep(pruner *p, node *construct) {
    for (size_t i = 0; i < construct->values.count; i++) {
        node **phi = &construct->values.items[i];
        if (*phi && (*phi)->is_live) {
            list(p, *phi, construct->code == N_LOOP ? construct : construct->scope);
            continue;
        }
        *phi = NULL;
        for (size_t k = 0; k < construct->leaves.count; k++) construct->leaves.items[k]->values.items[i] = NULL;
    }
    for (node **link = &construct->body; *link;) {
        node *n = *link;
        if (!n->is_live) {
            *link = n->next;
            continue;
        }
        list(p, n, construct);
        if (is_construct(n)) sweep(p, n);
        link = &n->next;
    }
    construct->last_id = (uint32_t)p->kernel->nodes.count - 1;
}

void prune(arena *a, flat_kernel *k) {
    pruner p = {.arena = a, .kernel = k};
    need_effects(&p, k->body);
    follow_uses(&p);
    for (size_t i = 0; i < p.inputs.count; i++) list(&p, p.inputs.items[i], NULL);
    list(&p, k->body, NULL);
    sweep(&p, k->body);
}
