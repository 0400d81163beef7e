/* Numbers the instructions. A value lives from its position to its last use, and through every loop that uses it and
 * does not make it. A phi is made at its block's start and reads at its predecessors' ends; a constant is made at 0. */
#include "lang/x86/machine/passes.h"

static void number_all(m_builder *b) {
    for (block *own = b->first; own; own = own->next) {
        own->start = ++b->positions;
        for (inst *n = own->first; n; n = n->next) {
            n->end = n->position = n->op == I_PHI ? own->start : ++b->positions;
            if (n->bank) ARENA_PUSH(b->arena, b->values, n);
        }
        own->end = ++b->positions;
    }
}

/* Cold code's uses keep a value alive, but earn it no register. */
static void note_use(m_builder *b, inst *value, const block *at, uint32_t position, bool lists) {
    if (!value->end) ARENA_PUSH(b->arena, b->values, value);
    value->end = MAX(value->end, position);
    for (const block *loop = at->loop; !lists && loop && loop->start > value->position; loop = loop->outer)
        value->end = MAX(value->end, loop->last->end);
    if (at->is_cold && !(value->block && value->block->is_cold)) return;
    if (lists)
        value->uses[value->cursor++] = position;
    else
        value->use_count++;
}

static void note_edge(m_builder *b, const edge *e, bool lists) {
    for (inst *phi = e ? e->to->first : NULL; phi && phi->op == I_PHI; phi = phi->next) {
        inst *value = e->values[phi->number];
        if (!value) continue;
        note_use(b, value, e->from, e->from->end, lists);
        if (value->block && (!value->feeds || goes_back(e))) value->feeds = phi;
    }
}

static void note_uses(m_builder *b, bool lists) {
    for (const block *own = b->first; own; own = own->next) {
        for (const inst *n = own->first; n; n = n->next)
            for (int i = 0; i < OPERANDS; i++)
                if (n->in[i] && !takes_immediate(n, i)) note_use(b, n->in[i], own, n->position, lists);
        note_edge(b, own->taken, lists);
        note_edge(b, own->onward, lists);
    }
}

void find_intervals(m_builder *b) {
    number_all(b);
    note_uses(b, false);
    for (size_t i = 0; i < b->values.count; i++)
        b->values.items[i]->uses = ARENA_NEW(b->arena, uint32_t, b->values.items[i]->use_count);
    note_uses(b, true);
}

/* It has one, before its cursor. */
static uint32_t first_use_from(const inst *value, uint32_t position) {
    uint32_t low = 0, high = value->cursor - 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (value->uses[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return value->uses[low];
}

uint64_t distance_to_use(inst *value, const block *at, uint32_t position) {
    while (value->cursor < value->use_count && value->uses[value->cursor] <= position) value->cursor++;
    uint64_t next = value->cursor < value->use_count ? value->uses[value->cursor] : UINT32_MAX, far = 0;
    for (const block *loop = at->loop; loop && next > loop->last->end; loop = loop->outer, far += FAR)
        if (value->position < loop->start && value->cursor && value->uses[value->cursor - 1] >= loop->start)
            return far + loop->last->end - position + first_use_from(value, loop->start) - loop->start;
    return far + next - position;
}
