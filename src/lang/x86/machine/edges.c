/* The moves that take each block's registers to those that the next one starts with, and the slots of spilled values.
 */
#include "lang/x86/machine/passes.h"

int register_of(const registers *state, const inst *value) {
    for (uint64_t left = state->used; left; left &= left - 1)
        if (state->holds[__builtin_ctzll(left)] == value) return __builtin_ctzll(left);
    return AT_HOME;
}

static void add_move(m_builder *b, edge *e, inst *value, int from, inst *into, int to) {
    bool is_there = from == to && (to != AT_HOME || value == into);
    if (is_there || (value == into && to == AT_HOME && value->is_spilled_at_birth && value->position < e->to->start))
        return;
    value->is_spilled |= from == AT_HOME;
    into->is_spilled |= to == AT_HOME;
    e->moves = arena_copy(b->arena, &(move){e->moves, value, into, (uint8_t)from, (uint8_t)to}, sizeof(move));
}

static void connect(m_builder *b, edge *e) {
    const registers *before = e->from->exit, *after = e->to->entry;
    uint32_t start = e->to->start;
    for (int reg = 0; reg < REGISTERS; reg++) {
        inst *held = before->holds[reg], *wanted = after->holds[reg];
        if (wanted && wanted != held && wanted->position < start)
            add_move(b, e, wanted, register_of(before, wanted), wanted, reg);
        if (!(before->dirty & BIT(reg)) || held->position >= start || held->end < start) continue;
        int now = wanted == held ? reg : register_of(after, held);
        if (now == AT_HOME || !(after->dirty & BIT(now))) add_move(b, e, held, reg, held, AT_HOME);
    }
    for (inst *phi = e->to->first; phi && phi->op == I_PHI; phi = phi->next) {
        inst *value = e->values[phi->number];
        if (value) add_move(b, e, value, register_of(before, value), phi, phi->result);
    }
}

void connect_blocks(m_builder *b) {
    for (block *own = b->first; own; own = own->next)
        for (edge *e = own->entry ? own->entries : NULL; e; e = e->next) connect(b, e);
}

/* ---- Slots ---- */

typedef struct frame_slot {
    struct frame_slot *next;
    int32_t offset;
    int size_class;
} frame_slot;

/* A loop's next value takes its phi's slot if that is free by then, and so needs no move. */
static bool borrows_slot(inst *value) {
    inst *phi = value->feeds;
    if (!phi || !is_header(phi->block) || !phi->home || phi->has_lent_slot || slot_bytes(phi) != slot_bytes(value) ||
        value->position < phi->end || value->position == phi->position || value->end > phi->block->last->end)
        return false;
    value->home = phi->home;
    return phi->has_lent_slot = true;
}

static void add_to(frame_slot **list, frame_slot *own) { own->next = *list, *list = own; }

void assign_slots(m_builder *b) {
    frame_slot *free[4] = {0}, **ending = ARENA_NEW(b->arena, frame_slot *, b->positions + 1);
    int32_t near = 0;
    uint32_t position = 0;
    for (size_t i = 0; i < b->values.count; i++) {
        inst *value = b->values.items[i];
        if (!value->block || !value->is_spilled || borrows_slot(value)) continue;
        for (; position < value->position; position++)
            for (frame_slot *own = ending[position], *next; own; own = next)
                next = own->next, add_to(&free[own->size_class], own);
        int size = slot_bytes(value), size_class = __builtin_ctz((unsigned)size / 8);
        frame_slot *own = free[size_class];
        if (own) {
            free[size_class] = own->next;
        } else {
            int32_t *used = size == 8 && near < NEAR_SLOT_BYTES ? &near : &b->bytes_below_frames;
            *used = (int32_t)round_up((uint64_t)*used + (uint64_t)size, (uint64_t)size);
            own = arena_copy(b->arena, &(frame_slot){NULL, -*used, size_class}, sizeof *own);
        }
        value->home = own->offset;
        bool may_lend = value->op == I_PHI && is_header(value->block);
        add_to(&ending[may_lend ? MAX(value->end, value->block->last->end) : value->end], own);
    }
}
