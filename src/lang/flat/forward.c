/* An item that reads back what it has just put in local memory gets its own value, as it does from other compilers.
 * Without a barrier between, no other item may have changed it. */
#include "lang/flat/builder.h"

static bool lie_apart(const node *a, const node *b) {
    int64_t first, second;
    if (without_offset(a->args[0], &first) != without_offset(b->args[0], &second)) return false;
    uint64_t gap = (uint64_t)second - (uint64_t)first;
    return gap >= a->access.width && -gap >= b->access.width;
}

void note_effect(recent_stores *recent, const node *n) {
    bool is_local = n->access.space == SPACE_LOCAL;
    if (n->code == N_BARRIER || n->code == N_FENCE || (is_local && n->access.is_volatile)) recent->count = 0;
    if (n->code != N_STORE || !is_local || n->access.is_volatile) return;
    size_t kept = 0;
    for (size_t i = recent->count == COUNT_OF(recent->items); i < recent->count; i++)
        if (lie_apart(recent->items[i], n)) recent->items[kept++] = recent->items[i];
    recent->items[kept] = n;
    recent->count = kept + 1;
}

node *value_just_stored(const recent_stores *recent, const node *load, const node *at) {
    if (load->code != N_LOAD || load->access.space != SPACE_LOCAL || load->access.is_volatile || load->access.width < 4)
        return NULL;
    for (size_t i = 0; i < recent->count; i++) {
        const node *store = recent->items[i];
        if (store->args[0] == at && store->access.width == load->access.width && store->args[1]->type == load->type &&
            is_in_sight(store))
            return store->args[1];
    }
    return NULL;
}
