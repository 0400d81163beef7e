/* Gives out registers in one walk over the blocks, evicting the value whose next use is furthest (after Belady, and
 * Braun and Hack). A live value that is in no register is at its home. A block starts as one of its predecessors ends,
 * and edges.c moves the others' values to match.
 *
 * A loop should start with what it will hold at its end, which only a walk can tell. So the first walk finds what the
 * loop picks up, the second tries starting with that, and the third keeps what came through. */
#include "lang/x86/machine/passes.h"

enum { WALKS = 3, LONGEST_HINT = 4 };

typedef struct allocator {
    m_builder *b;
    int walk;
    registers now;
    uint64_t locked;
    block *block;
    uint32_t position;
    move **moves; /* the end of the list before this instruction; NULL if none is kept */
} allocator;

#define EACH_REGISTER(reg, set)                                                                                        \
    for (uint64_t left_ = (set), reg; left_ && ((reg) = (uint64_t)__builtin_ctzll(left_), true); left_ &= left_ - 1)

static uint64_t distance(const allocator *a, inst *value) { return distance_to_use(value, a->block, a->position); }

static void add_move(allocator *a, inst *value, int from, int to) {
    if (!a->moves) return;
    *a->moves = arena_copy(a->b->arena, &(move){NULL, value, value, (uint8_t)from, (uint8_t)to}, sizeof(move));
    a->moves = &(*a->moves)->next;
}

static void hold(allocator *a, inst *value, int reg, bool is_dirty) {
    a->now.holds[value->reg = (uint8_t)reg] = value;
    a->now.used |= BIT(reg);
    a->now.dirty |= is_dirty ? BIT(reg) : 0;
}

static void release(allocator *a, uint64_t reg) {
    a->now.holds[reg]->reg = AT_HOME;
    a->now.holds[reg] = NULL;
    a->now.used &= ~BIT(reg);
    a->now.dirty &= ~BIT(reg);
}

/* A value from outside the loop is stored once, where it is made. */
static void evict(allocator *a, uint64_t reg) {
    inst *value = a->now.holds[reg];
    if (a->now.dirty & BIT(reg)) {
        value->is_spilled = true;
        value->is_spilled_at_birth |= !a->block->is_cold && value->block->loop_depth < a->block->loop_depth;
        add_move(a, value, (int)reg, AT_HOME);
    }
    for (block *loop = a->block->loop; loop && !a->block->is_cold && !loop->is_crowded; loop = loop->outer)
        loop->is_crowded = true;
    release(a, reg);
}

static uint64_t allowed_for(const allocator *a, const inst *value) {
    return registers_in(a->b, value->bank) & ~a->locked;
}

/* The register that is cheapest to take, and how little its value needs it. One that is clean costs no store. */
static uint64_t find_victim(const allocator *a, const inst *value, uint64_t *most) {
    uint64_t victim = 0;
    *most = 0;
    EACH_REGISTER(reg, allowed_for(a, value)) {
        uint64_t own = a->now.holds[reg] ? distance(a, a->now.holds[reg]) : UINT64_MAX;
        if (a->now.holds[reg] && !(a->now.dirty & BIT(reg))) own += own % FAR;
        if (own >= *most) *most = own, victim = reg;
    }
    return victim;
}

static bool has_room_beyond(const allocator *a, const inst *value, uint64_t reach) {
    uint64_t most = 0;
    return allowed_for(a, value) & ~a->now.used || (find_victim(a, value, &most), most > reach);
}

static uint64_t hinted_for(const inst *value) {
    for (int i = 0; value && i < LONGEST_HINT; i++, value = value->feeds)
        if (value->usual != AT_HOME) return BIT(value->usual);
    return 0;
}

static int take_register(allocator *a, inst *value, uint64_t preferred) {
    uint64_t free = allowed_for(a, value) & ~a->now.used, hinted = hinted_for(value), most;
    const block *loop = a->block->loop;
    const uint64_t choices[] = {preferred, hinted, loop && loop->entry ? ~loop->entry->used : 0, free};
    int reg = -1;
    for (size_t i = 0; i < COUNT_OF(choices) && reg < 0; i++)
        if (choices[i] & free) reg = __builtin_ctzll(choices[i] & free);
    if (reg < 0) evict(a, (uint64_t)(reg = (int)find_victim(a, value, &most)));
    if (value->feeds && value->feeds->usual == AT_HOME) value->feeds->usual = (uint8_t)reg;
    return reg;
}

/* ---- Instructions ---- */

static void vacate(allocator *a, uint64_t lost) {
    EACH_REGISTER(reg, lost & a->now.used) {
        inst *value = a->now.holds[reg];
        if (!(allowed_for(a, value) & ~a->now.used)) {
            evict(a, reg);
            continue;
        }
        bool is_dirty = a->now.dirty & BIT(reg);
        release(a, reg);
        hold(a, value, take_register(a, value, 0), is_dirty);
        add_move(a, value, (int)reg, value->reg);
    }
}

static bool dies_in_register(const allocator *a, const inst *value) {
    return value->reg != AT_HOME && value->end <= a->position;
}

static void order_operands(const allocator *a, inst *n) {
    inst *x = n->in[IN_A], *y = n->in[IN_B];
    if (!(traits_of(n) & COMMUTES) || n->has_memory || takes_immediate(n, IN_B)) return;
    if (is_tied(a->b, n) ? dies_in_register(a, y) && !dies_in_register(a, x) : x->reg == AT_HOME && y->reg != AT_HOME)
        n->in[IN_A] = y, n->in[IN_B] = x;
}

/* Where the instruction could read it at its home. After the first walk, a loop starts with what it should keep. */
static bool is_worth_loading(const allocator *a, inst *value) {
    if (a->block->is_cold || value->end <= a->position || distance(a, value) >= FAR) return false;
    const block *loop = a->block->loop;
    bool comes_again = value->cursor < value->use_count && (!loop || value->uses[value->cursor] <= loop->last->end);
    return (comes_again || (loop && !a->walk)) && has_room_beyond(a, value, FAR - 1);
}

static void place_operands(allocator *a, inst *n) {
    bool has_memory = false;
    for (int i = 0; i < OPERANDS; i++) {
        n->regs[i] = !n->in[i] ? NO_REGISTER : takes_immediate(n, i) ? AS_IMMEDIATE : n->in[i]->reg;
        if (n->regs[i] < REGISTERS) a->locked |= BIT(n->regs[i]);
    }
    for (int i = 0; i < OPERANDS; i++) {
        inst *value = n->in[i];
        if (!value || n->regs[i] != AT_HOME) continue;
        if (value->reg == AT_HOME) {
            bool is_copied = i == IN_A && is_tied(a->b, n);
            value->is_spilled = true;
            if ((is_copied || (!has_memory && reads_home(a->b, n, i))) && !is_worth_loading(a, value)) {
                has_memory |= !is_copied;
                continue;
            }
            hold(a, value, take_register(a, value, 0), false);
            add_move(a, value, AT_HOME, value->reg);
        }
        a->locked |= BIT(n->regs[i] = value->reg);
    }
}

static uint64_t bit_of(int reg) { return reg < REGISTERS ? BIT(reg) : 0; }

static void place_result(allocator *a, inst *n, uint64_t freed) {
    uint64_t shared = traits_of(n) & APART ? 0 : is_tied(a->b, n) ? freed & bit_of(n->regs[IN_A]) : freed;
    uint64_t preferred = is_tied(a->b, n) ? shared : 0;
    if (traits_of(n) & FUSED)
        preferred = shared & hinted_for(n)           ? hinted_for(n)
                    : shared & bit_of(n->regs[IN_C]) ? bit_of(n->regs[IN_C])
                                                     : shared;
    if (n->op == I_PARAMETER) preferred = BIT(convention_of(a->b->target)->arguments[n->number]);
    a->locked &= ~shared;
    hold(a, n, n->result = (uint8_t)take_register(a, n, preferred), true);
    if (n->end == n->position) release(a, n->result);
}

static void allocate_instruction(allocator *a, inst *n) {
    uint64_t freed = 0;
    a->position = n->position;
    a->moves = a->walk == WALKS - 1 ? &n->before : NULL;
    vacate(a, a->locked = clobbered_by(a->b, n));
    order_operands(a, n);
    place_operands(a, n);
    for (int i = 0; i < OPERANDS; i++)
        if (n->regs[i] < REGISTERS && dies_in_register(a, n->in[i])) freed |= BIT(n->regs[i]), release(a, n->regs[i]);
    if (n->bank) place_result(a, n, freed);
}

/* ---- Blocks ---- */

static const edge *likeliest_entry(const block *own) {
    const edge *best = NULL;
    for (const edge *e = own->entries; e; e = e->next)
        if (!goes_back(e) && (!best || e->from->remoteness < best->from->remoteness)) best = e;
    return best;
}

static void start_from(allocator *a, const edge *e) {
    EACH_REGISTER(reg, a->now.used) a->now.holds[reg]->reg = AT_HOME;
    a->now = e ? *e->from->exit : (registers){0};
    EACH_REGISTER(reg, a->now.used) a->now.holds[reg]->reg = (uint8_t)reg;
    for (inst *phi = a->block->first; e && phi && phi->op == I_PHI; phi = phi->next)
        phi->result = e->values[phi->number] ? e->values[phi->number]->reg : AT_HOME;
    EACH_REGISTER(reg, a->now.used) if (a->now.holds[reg]->end < a->position) release(a, reg);
}

/* What another way in has put aside is not fetched again, unless the loop needs it. */
static void agree_with(allocator *a, const registers *other) {
    EACH_REGISTER(reg, a->now.used) {
        if (other->holds[reg] == a->now.holds[reg])
            a->now.dirty |= other->dirty & BIT(reg);
        else if (distance(a, a->now.holds[reg]) >= FAR)
            evict(a, reg);
    }
}

static bool came_through(const allocator *a, const edge *back, const inst *value) {
    return register_of(back->from->exit, value) != AT_HOME &&
           (a->walk == 1 || register_of(a->block->entry, value) != AT_HOME);
}

static void place_phis(allocator *a, const edge *back) {
    for (inst *phi = a->block->first; phi && phi->op == I_PHI; phi = phi->next) {
        const inst *next = back && a->block->is_crowded ? back->values[phi->number] : NULL;
        if ((!next || !next->block || register_of(back->from->exit, next) != AT_HOME) &&
            has_room_beyond(a, phi, distance(a, phi)))
            hold(a, phi, take_register(a, phi, bit_of(phi->result)), true);
    }
}

static void preload(allocator *a, const edge *back) {
    EACH_REGISTER(reg, back->from->exit->used) {
        inst *value = back->from->exit->holds[reg];
        if (value->reg == AT_HOME && value->position < a->position && value->end >= a->position &&
            distance(a, value) < FAR && came_through(a, back, value) && has_room_beyond(a, value, FAR - 1))
            hold(a, value, take_register(a, value, BIT(reg)), false);
    }
}

static void keep_state(allocator *a, registers **state) {
    if (!*state) *state = ARENA_NEW(a->b->arena, registers, 1);
    **state = a->now;
}

static void enter_block(allocator *a, block *own) {
    const edge *usual = likeliest_entry(own), *back = a->walk && usual && goes_back(own->entries) ? own->entries : NULL;
    a->block = own, a->position = own->start, a->moves = NULL, a->locked = 0;
    start_from(a, usual);
    if (!usual || (!own->entries->next && !is_header(own))) return;
    for (const edge *e = own->entries; e; e = e->next)
        if (e != usual && !goes_back(e) && e->from->remoteness <= usual->from->remoteness) agree_with(a, e->from->exit);
    if (back && own->is_crowded)
        EACH_REGISTER(reg, a->now.used) if (!came_through(a, back, a->now.holds[reg])) evict(a, reg);
    place_phis(a, back);
    if (back) preload(a, back);
    for (inst *phi = own->first; phi && phi->op == I_PHI; phi = phi->next)
        phi->is_spilled |= (phi->result = phi->reg) == AT_HOME;
    if (is_header(own)) EACH_REGISTER(reg, a->now.used) a->now.holds[reg]->usual = (uint8_t)reg;
    keep_state(a, &own->entry);
}

void allocate_registers(m_builder *b) {
    for (int walk = 0; walk < WALKS; walk++) {
        allocator a = {b, .walk = walk};
        for (size_t i = 0; i < b->values.count; i++) {
            inst *value = b->values.items[i];
            value->reg = value->usual = AT_HOME;
            value->cursor = 0;
            value->is_spilled = value->is_spilled_at_birth = false;
        }
        for (block *own = b->first; own; own = own->next) {
            enter_block(&a, own);
            for (inst *n = own->first; n; n = n->next)
                if (n->op != I_PHI) allocate_instruction(&a, n);
            keep_state(&a, &own->exit);
        }
    }
}
