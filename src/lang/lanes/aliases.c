/* Which accesses may meet. */
#include "lang/lanes/lanes.h"

enum { MOST_STEPS = 200 };

typedef struct search {
    const node *array, *phis[8]; /* those that it is within */
    int depth, steps;
} search;

static bool follow(search *s, const node *n) {
    if (++s->steps > MOST_STEPS) return false;
    if (n->code == N_ARGUMENT || n->code == N_ADDRESS) {
        if (!s->array) s->array = n;
        return s->array == n;
    }
    if (n->code == N_ADD || n->code == N_SUB) return is_index(n->args[1]) && follow(s, n->args[0]);
    if (n->code == N_SELECT) return follow(s, n->args[1]) && follow(s, n->args[2]);
    for (int i = 0; i < s->depth; i++)
        if (s->phis[i] == n) return true;
    if (n->code != N_PHI || s->depth == COUNT_OF(s->phis)) return false;
    const node *construct = n->target;
    size_t index = 0;
    while (construct->values.items[index] != n) index++;
    s->phis[s->depth++] = n;
    bool is_plain = !n->args[0] || follow(s, n->args[0]);
    for (size_t i = 0; is_plain && i < construct->leaves.count; i++)
        is_plain = follow(s, construct->leaves.items[i]->values.items[index]);
    s->depth--;
    return is_plain;
}

const node *array_of(const node *address) {
    search s = {0};
    return follow(&s, address) ? s.array : NULL;
}

bool may_alias(const node *a, const node *b, uint32_t premises) {
    bool is_local = a->access.space == SPACE_LOCAL, is_private = a->access.space == SPACE_PRIVATE;
    if (is_local != (b->access.space == SPACE_LOCAL) || is_private != (b->access.space == SPACE_PRIVATE)) return false;
    if (is_private) return true;
    int64_t first, second;
    if (without_offset(a->args[0], &first) == without_offset(b->args[0], &second)) {
        uint64_t gap = (uint64_t)second - (uint64_t)first;
        return gap < a->access.width || -gap < b->access.width;
    }
    const node *x = array_of(a->args[0]), *y = array_of(b->args[0]);
    if (!x || !y || x == y) return true;
    return !is_local && !(premises & HAS_NO_ALIASES) && x->code == N_ARGUMENT && y->code == N_ARGUMENT;
}
