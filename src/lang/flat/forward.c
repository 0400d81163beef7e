/* An item that reads again what it has just read, or put in local memory, gets the same value, as it does from other
 * compilers. Without a barrier between, no other item may have changed it. */
#include "lang/flat/builder.h"

static bool lie_apart(const node *a, const node *b) {
    int64_t first, second;
    if ((a->access.space == SPACE_LOCAL) != (b->access.space == SPACE_LOCAL)) return true;
    if (without_offset(a->args[0], &first) != without_offset(b->args[0], &second)) return false;
    uint64_t gap = (uint64_t)second - (uint64_t)first;
    return gap >= a->access.width && -gap >= b->access.width;
}

void note_effect(recent_accesses *recent, node *n) {
    if (n->code == N_BARRIER || n->code == N_FENCE || n->code == N_ATOMIC || n->access.is_volatile) recent->count = 0;
    if ((n->code != N_LOAD && n->code != N_STORE) || n->access.space == SPACE_PRIVATE || n->access.is_volatile) return;
    size_t kept = 0;
    for (size_t i = recent->count == COUNT_OF(recent->items); i < recent->count; i++)
        if (n->code == N_LOAD || lie_apart(recent->items[i], n)) recent->items[kept++] = recent->items[i];
    if (n->code == N_LOAD || (n->access.space == SPACE_LOCAL && n->access.width >= 4)) recent->items[kept++] = n;
    recent->count = kept;
}

node *value_just_moved(const recent_accesses *recent, const node *load, const node *at) {
    for (size_t i = 0; load->code == N_LOAD && !load->access.is_volatile && i < recent->count; i++) {
        node *old = recent->items[i], *value = old->code == N_STORE ? old->args[1] : old;
        if (old->args[0] == at && old->access.space == load->access.space && old->access.width == load->access.width &&
            value->type == load->type && is_in_sight(old))
            return value;
    }
    return NULL;
}
