/* A gang stops at each barrier and goes on when the group's others have got there. This finds the values that it needs
 * again: those with a barrier between their definition and a use, in program order or around a loop. */
#include "lang/lanes/lanes.h"

typedef struct finder {
    lanes_kernel *kernel;
    uint32_t *barriers_up_to; /* by id */
} finder;

static void note_use(const finder *f, const node *value, const node *user) {
    if (!value || !value->scope) return; /* inputs are read anew */
    uint32_t end = user->id;
    for (const node *c = user->scope; c && !encloses(c, value); c = c->scope)
        if (c->code == N_LOOP) end = c->last_id;
    f->kernel->facts[value->id].is_saved |= f->barriers_up_to[end] > f->barriers_up_to[value->id];
}

static void note_uses(const finder *f, const node *n) {
    const run *r = f->kernel->facts[n->id].run;
    for (int i = 0; r && i < r->address.count; i++) note_use(f, r->address.terms[i].value, n);
    for (size_t i = 0; r && i < r->guesses.count; i++) note_use(f, r->guesses.items[i].value, n);
    for (int i = r != NULL; i < 3; i++) note_use(f, n->args[i], n->code == N_PHI ? n->target : n);
    for (size_t i = 0; n->code == N_LEAVE && i < n->values.count; i++) note_use(f, n->values.items[i], n);
}

void find_saved(lanes_kernel *l) {
    const node_list nodes = l->flat.nodes;
    finder f = {l, ARENA_NEW(l->arena, uint32_t, nodes.count)};
    for (size_t i = 1; i < nodes.count; i++)
        f.barriers_up_to[i] = f.barriers_up_to[i - 1] + (nodes.items[i]->code == N_BARRIER);
    for (size_t i = 0; i < nodes.count; i++) {
        const node *n = nodes.items[i];
        note_uses(&f, n);
        if (is_construct(n)) l->facts[i].is_saved = f.barriers_up_to[n->last_id] > f.barriers_up_to[i];
    }
}
