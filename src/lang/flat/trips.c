/* Counts the rounds of a loop whose first test reads only constants and a counter. */
#include "lang/flat/builder.h"

enum { MOST_DEPTH = 6 };

/* A constant, or NULL. `values` has a constant or NULL for each of the loop's phis. */
static node *evaluate(builder *b, const node *loop, node *n, node **values, int depth) {
    if (is_constant(n)) return n;
    if (n->code == N_PHI) return n->target == loop ? values[n->last_id] : NULL;
    if (!depth || n->code < N_ADD || n->code > N_NOT || n->args[0]->type > F_U64) return NULL;
    node *x = evaluate(b, loop, n->args[0], values, depth - 1);
    node *y = x && n->args[1] ? evaluate(b, loop, n->args[1], values, depth - 1) : NULL;
    return x && (y || !n->args[1]) ? make(b, n->code, n->type, x, y, NULL) : NULL;
}

unsigned count_trips(builder *b, const node *loop, unsigned most) {
    const node *exit = loop->body;
    while (exit && exit->code < N_BLOCK) exit = exit->next;
    if (!exit || exit->code != N_IF || !loop->leaves.count) return 0;
    size_t count = loop->values.count;
    node **now = ARENA_NEW(b->arena, node *, 2 * count), **next = now + count;
    for (size_t i = 0; i < count; i++)
        now[i] = is_constant(loop->values.items[i]->args[0]) ? loop->values.items[i]->args[0] : NULL;
    for (unsigned trips = 0; trips <= most; trips++) {
        const node *ends = evaluate(b, loop, exit->args[0], now, MOST_DEPTH);
        if (!ends || ends->bits) return ends ? trips + 1 : 0;
        for (size_t i = 0; i < count; i++)
            next[i] = evaluate(b, loop, loop->leaves.items[0]->values.items[i], now, MOST_DEPTH);
        memcpy(now, next, count * sizeof(node *));
    }
    return 0;
}
