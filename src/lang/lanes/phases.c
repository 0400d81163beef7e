/* If it is plain that all items of a group meet the same barriers, the code from one barrier to the next is a phase: a
 * loop over the gangs, with no note of where each has got to. What all items share is then saved once for the group. */
#include "lang/lanes/lanes.h"

/* Each phase starts as a copy of the whole kernel, and the compiler's time grows with their sum. */
enum { MOST_NODES_IN_PHASES = 5000, MOST_PHASES = 16 };

typedef struct survey {
    const flat_kernel *kernel;
    bool *differs; /* by id: a value between the items of a group, or the times at which they leave a block */
} survey;

static bool differs(const survey *s, const node *n) { return n && !is_constant(n) && s->differs[n->id]; }

/* Only some of the items that entered its target take it. */
static bool splits(const survey *s, const node *leave) {
    for (const node *c = leave->scope; c != leave->target; c = c->scope)
        if (differs(s, c->code == N_IF ? c->args[0] : c)) return true;
    return false;
}

/* Gangs read memory at different times, so only what is constant counts as shared. */
static bool is_seen_to_differ(const survey *s, const node *n) {
    if (n->code == N_INDEX) return n->index == B_GLOBAL_ID || n->index == B_LOCAL_ID;
    if (is_access(n) && n->access.space != SPACE_CONSTANT) return true;
    bool is_found = differs(s, n->args[0]) || differs(s, n->args[1]) || differs(s, n->args[2]);
    for (size_t i = 0; n->code == N_BLOCK && i < n->leaves.count; i++) is_found |= splits(s, n->leaves.items[i]);
    for (size_t i = 0; n->code == N_PHI && i < n->target->leaves.count; i++)
        is_found |= differs(s, n->target) || differs(s, n->target->leaves.items[i]->values.items[n->last_id]);
    return is_found;
}

static void find_differences(const survey *s) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < s->kernel->nodes.count; i++)
            if (!s->differs[i] && is_seen_to_differ(s, s->kernel->nodes.items[i])) changed = s->differs[i] = true;
    }
}

/* Items may part ways after it, if they do not come back to it before they have met again. */
static bool is_met_by_all(const survey *s, const node *barrier) {
    uint32_t last_before = barrier->id;
    for (const node *c = barrier->scope; c; c = c->scope) {
        if (c->code == N_IF && differs(s, c)) return false;
        if (c->code == N_LOOP) last_before = c->last_id;
        for (size_t i = 0; i < c->leaves.count; i++)
            if (c->leaves.items[i]->id <= last_before && splits(s, c->leaves.items[i])) return false;
    }
    return true;
}

void find_phases(lanes_kernel *l) {
    const node_list nodes = l->flat.nodes;
    size_t phases = 1;
    for (size_t i = 0; i < nodes.count; i++) phases += nodes.items[i]->code == N_BARRIER;
    if (phases == 1 || phases > MOST_PHASES || phases * nodes.count > MOST_NODES_IN_PHASES || !l->launch.local[0] ||
        is_long(&l->flat))
        return;
    survey s = {&l->flat, ARENA_NEW(l->arena, bool, nodes.count)};
    find_differences(&s);
    for (size_t i = 0; i < nodes.count; i++)
        if (nodes.items[i]->code == N_BARRIER && !is_met_by_all(&s, nodes.items[i])) return;
    l->has_phases = true;
    for (size_t i = 0; i < nodes.count; i++) l->facts[i].is_shared = nodes.items[i]->type && !s.differs[i];
}
