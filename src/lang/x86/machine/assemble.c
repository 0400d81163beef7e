/* Lays out a function: its blocks from the least remote to the most, and then the moves of the branches that have any.
 *
 * Every function has one frame: the registers that its convention keeps are pushed, the stack pointer drops once by a
 * constant, and kept vectors are stored. It stays so until the one exit. */
#include "lang/x86/machine/passes.h"

enum { FUNCTION_ALIGNMENT = 64, LOOP_ALIGNMENT = 32, LEVELS_OF_REMOTENESS = 4 };

typedef struct pending_jump {
    size_t end;
    const size_t *target;
} pending_jump;

typedef struct assembler {
    m_builder *b;
    output *o;
    move_order *order;
    LIST(block *) layout;
    LIST(edge *) apart;
    LIST(pending_jump) jumps;
} assembler;

static void align_code(output *o, size_t alignment) {
    if (o->code.length % alignment) PUT(o, I_nop, as_immediate((int64_t)(alignment - o->code.length % alignment)));
}

static int count_kept(const convention *c, int first, int end) {
    return __builtin_popcountll(c->kept & (BIT(end) - BIT(first)));
}

/* With the return address, the whole frame is a multiple of 16 bytes. */
static int frame_drop(const convention *c) {
    return c->shadow_bytes + 16 * count_kept(c, FIRST_VECTOR, FIRST_MASK) +
           (count_kept(c, 0, FIRST_VECTOR) % 2 ? 0 : 8);
}

static void note_step(output *o, frame_step step) {
    machine_function *f = &o->functions.items[o->functions.count - 1];
    step.end = (uint8_t)(o->code.length - f->start);
    f->steps[f->step_count++] = step;
}

static void move_kept_vectors(output *o, bool saves) {
    const convention *c = convention_of(o->target);
    for (int reg = FIRST_VECTOR; reg < FIRST_MASK; reg++) {
        x86_operand own = in_register(reg, 16);
        x86_operand slot = in_memory(RSP, c->shadow_bytes + 16LL * count_kept(c, FIRST_VECTOR, reg), 16);
        if (!(c->kept & BIT(reg))) continue;
        put_copy(o, saves ? slot : own, saves ? own : slot, 16);
        if (saves) note_step(o, (frame_step){STORES_VECTOR, .reg = reg - FIRST_VECTOR, (uint16_t)slot.value});
    }
}

static void put_prologue(output *o, int frames_parameter) {
    const convention *c = convention_of(o->target);
    int64_t above = frame_drop(c) + 8 * count_kept(c, 0, FIRST_VECTOR) + 8 + c->shadow_bytes;
    ARENA_PUSH(o->arena, o->functions, (machine_function){.start = (uint32_t)o->code.length});
    PUT(o, I_endbr64, {0});
    for (int reg = 0; reg < FIRST_VECTOR; reg++)
        if (c->kept & BIT(reg)) PUT(o, I_push, in_register(reg, 8)), note_step(o, (frame_step){PUSHES, .reg = reg});
    PUT(o, I_sub, in_register(RSP, 8), as_immediate(frame_drop(c)));
    note_step(o, (frame_step){DROPS, .bytes = (uint16_t)frame_drop(c)});
    move_kept_vectors(o, true);
    for (int i = c->in_registers; i <= frames_parameter; i++)
        PUT(o, I_mov, in_register(c->arguments[i], 8), in_memory(RSP, above + 8LL * (i - c->in_registers), 8));
    PUT(o, I_mov, in_register(FRAMES_REGISTER, 8), in_register(c->arguments[frames_parameter], 8));
}

static void put_epilogue(output *o) {
    const convention *c = convention_of(o->target);
    if (o->target->level > X86_SSE2) PUT(o, I_vzeroupper, {0});
    move_kept_vectors(o, false);
    PUT(o, I_add, in_register(RSP, 8), as_immediate(frame_drop(c)));
    for (int reg = FIRST_VECTOR; reg--;)
        if (c->kept & BIT(reg)) PUT(o, I_pop, in_register(reg, 8));
    PUT(o, I_ret, {0});
}

/* ---- Edges. A block that only leads on is part of the one edge into it. ---- */

static bool only_leads_on(const block *own) {
    return !own->first && own->onward && own->entries && !own->entries->next && !is_header(own);
}

static edge *last_stretch(edge *e) {
    while (only_leads_on(e->to)) e = e->to->onward; /* only the last can have moves */
    return e;
}

static void put_jump(assembler *a, x86_opcode op, int condition, const size_t *target) {
    x86_operand to = {X86_RELATIVE, *target ? 0 : 4, .value = (int64_t)*target};
    put_instruction(a->o, (x86_instruction){op, {to}, .condition = (uint8_t)condition});
    if (!*target) ARENA_PUSH(a->b->arena, a->jumps, (pending_jump){a->o->code.length, target});
}

static void follow(assembler *a, edge *e, const block *next) {
    put_parallel_moves(a->order, e->moves);
    if (e->to != next) put_jump(a, I_jmp, 0, &e->to->offset);
}

static void put_branch(assembler *a, const block *own, int condition, const block *next) {
    edge *taken = last_stretch(own->taken), *onward = last_stretch(own->onward);
    bool repeats = onward->to->order <= own->order || (taken->moves && taken->to->order <= own->order);
    if ((taken->to == next && onward->to != next) || (!onward->moves && repeats)) {
        edge *other = taken;
        taken = onward, onward = other, condition ^= 1;
    }
    if (taken->moves) ARENA_PUSH(a->b->arena, a->apart, taken);
    put_jump(a, I_jcc, condition, taken->moves ? &taken->offset : &taken->to->offset);
    follow(a, onward, next);
}

static void put_block(assembler *a, block *own, const block *next) {
    if (is_header(own) && !own->has_inner_loop && !own->is_cold) align_code(a->o, LOOP_ALIGNMENT);
    own->offset = a->o->code.length;
    for (inst *n = own->first; n; n = n->next) {
        for (const move *m = n->before; m; m = m->next)
            if (m->to != AT_HOME || !m->value->is_spilled_at_birth) put_move(a->o, m);
        put_expansion(a->b, n);
        if (n->is_spilled_at_birth && n->result != AT_HOME) put_move(a->o, &(move){NULL, n, n, n->result, AT_HOME});
        if (n->op == I_BRANCH) return put_branch(a, own, (int)n->number, next);
    }
    own->onward ? follow(a, last_stretch(own->onward), next) : put_epilogue(a->o);
}

size_t m_finish(m_builder *b, int frames_parameter) {
    combine_instructions(b);
    find_intervals(b);
    allocate_registers(b);
    connect_blocks(b);
    assign_slots(b);
    assembler a = {b, b->output, .order = start_move_order(b)};
    for (int level = 0; level < LEVELS_OF_REMOTENESS; level++)
        for (block *own = b->first; own; own = own->next)
            if (own->remoteness == level && !only_leads_on(own)) ARENA_PUSH(b->arena, a.layout, own);
    align_code(a.o, FUNCTION_ALIGNMENT);
    size_t start = a.o->code.length;
    put_prologue(a.o, frames_parameter);
    for (size_t i = 0; i < a.layout.count; i++)
        put_block(&a, a.layout.items[i], i + 1 < a.layout.count ? a.layout.items[i + 1] : NULL);
    for (size_t i = 0; i < a.apart.count; i++)
        a.apart.items[i]->offset = a.o->code.length, follow(&a, a.apart.items[i], NULL);
    for (const pending_jump *j = a.jumps.items; j && j < a.jumps.items + a.jumps.count; j++)
        memcpy(a.o->code.text + j->end - 4, &(int32_t){(int32_t)(*j->target - j->end)}, 4);
    a.o->functions.items[a.o->functions.count - 1].end = (uint32_t)a.o->code.length;
    return start;
}
