/* Writes an instruction whose registers are known, as one or several of the processor's. */
#include "lang/x86/machine/passes.h"

enum { MIDDLE_PAIRS_SWAPPED = 0xd8 };

static x86_operand memory_of(const inst *n) {
    x86_operand at = in_memory(n->in[IN_BASE] ? n->regs[IN_BASE] : FRAMES_REGISTER, n->displacement, n->source);
    at.index = n->regs[IN_INDEX], at.scale = n->scale, at.broadcasts = n->broadcasts;
    return at;
}

static bool has_source(const inst *n, int i) {
    return i <= IN_C && (n->in[i] || (n->has_memory && !n->stores && traits_of(n) & MEMORY_A << i));
}

static x86_operand source_of(output *o, const inst *n, int i) {
    if (!n->in[i]) return memory_of(n);
    if (n->regs[i] == AS_IMMEDIATE) return as_immediate((int32_t)n->in[i]->number);
    if (n->regs[i] == AT_HOME) return home_of(o, n->in[i], n->source);
    return in_register(n->regs[i], n->bank == VECTOR && has_source(n, i + 1) ? n->size : n->source);
}

static x86_operand result_of(const inst *n) { return in_register(n->result, n->size); }

static void copy_source(output *o, const inst *n, int i, int to) {
    if (n->in[i])
        put_move(o, &(move){NULL, n->in[i], n->in[i], n->regs[i], (uint8_t)to});
    else if (n->broadcasts)
        PUT(o, I_pbroadcastd + (n->op - I_fmadd132ss) % 2, result_of(n),
            (x86_operand){X86_MEMORY, 4, memory_of(n).reg, n->regs[IN_INDEX], n->scale, false, n->displacement});
    else
        put_copy(o, in_register(to, n->source), memory_of(n), n->source);
}

static void put_plain(const m_builder *b, const inst *n) {
    x86_instruction own = {n->op, .mask = n->in[IN_MASK] ? n->regs[IN_MASK] - FIRST_MASK : 0,
                           .condition = (uint8_t)n->number, .zeroes = traits_of(n) & ZEROES && !n->stores};
    x86_operand *next = own.operands;
    if (is_tied(b, n)) copy_source(b->output, n, IN_A, n->result);
    if (n->stores && n->op <= I_xchg && n->op != I_xchg) PUT(b->output, I_lock, {0});
    if (n->stores) *next++ = memory_of(n);
    if (n->bank) *next++ = result_of(n);
    for (int i = is_tied(b, n); has_source(n, i); i++) *next++ = source_of(b->output, n, i);
    if (traits_of(n) & HAS_BYTE) *next = as_immediate(n->number);
    put_instruction(b->output, own);
}

/* The three orders differ in which operand is overwritten, and which may be in memory. */
static void put_fused(output *o, const inst *n) {
    enum { ORDER_132, ORDER_213, ORDER_231, EACH_ORDER = I_fmadd213ss - I_fmadd132ss };
    int own = n->regs[IN_C] == n->result   ? IN_C
              : n->regs[IN_A] == n->result ? IN_A
              : n->regs[IN_B] == n->result ? IN_B
                                           : -1;
    if (own < 0) copy_source(o, n, own = IN_C, n->result);
    int second = own == IN_C ? IN_A : IN_C, third = own == IN_B ? IN_A : IN_B;
    bool swaps = n->regs[second] >= REGISTERS;
    int order = own == IN_C ? ORDER_231 : swaps ? ORDER_213 : ORDER_132;
    PUT(o, n->op + order * EACH_ORDER, result_of(n), source_of(o, n, swaps ? third : second),
        source_of(o, n, swaps ? second : third));
}

static void put_by_rax(output *o, const inst *n) {
    x86_operand other = source_of(o, n, IN_B), high = in_register(RDX, 4);
    copy_source(o, n, IN_A, RAX);
    if (n->op == I_cmpxchg) {
        PUT(o, I_lock, {0});
        PUT(o, I_cmpxchg, memory_of(n), other);
    } else if (n->op == I_HIGH_PRODUCT) {
        PUT(o, I_mul, other);
    } else {
        n->number ? PUT(o, n->size == 8 ? I_cqo : I_cdq, {0}) : PUT(o, I_xor_, high, high);
        PUT(o, n->number ? I_idiv : I_div, other);
    }
    PUT(o, I_mov, result_of(n), in_register(n->op == I_HIGH_PRODUCT ? RDX : RAX, n->size));
}

static void put_shift(const m_builder *b, const inst *n) {
    output *o = b->output;
    if (n->regs[IN_B] == AS_IMMEDIATE) return put_plain(b, n);
    if (b->target->level > X86_SSE2 && n->regs[IN_A] != AT_HOME)
        return PUT(o, n->op - I_shl + I_shlx, result_of(n), source_of(o, n, IN_A), source_of(o, n, IN_B));
    copy_source(o, n, IN_A, n->result);
    if (b->target->level > X86_SSE2)
        return PUT(o, n->op - I_shl + I_shlx, result_of(n), result_of(n), source_of(o, n, IN_B));
    copy_source(o, n, IN_B, RCX);
    PUT(o, n->op, result_of(n), in_register(RCX, 4));
}

/* Both have forms that leave their sources alone. */
static void put_sum_or_product(const m_builder *b, const inst *n) {
    int x = n->regs[IN_A], y = n->regs[IN_B];
    if (n->op == I_imul && y == AS_IMMEDIATE) {
        if (x == AT_HOME) copy_source(b->output, n, IN_A, x = n->result);
        return PUT(b->output, I_imul, result_of(n), in_register(x, n->size), source_of(b->output, n, IN_B));
    }
    if (n->op == I_imul || n->has_memory || x == n->result || x == AT_HOME || y == AT_HOME) return put_plain(b, n);
    x86_operand sum = in_memory(x, y == AS_IMMEDIATE ? (int32_t)n->in[IN_B]->number : 0, n->size);
    if (y != AS_IMMEDIATE) sum.index = (uint8_t)y, sum.scale = 1;
    PUT(b->output, I_lea, result_of(n), sum);
}

/* It clears its mask as it goes, so it gets a copy. */
static void put_gather(const m_builder *b, const inst *n) {
    int mask = b->has_masks ? REGISTERS - 1 : spare_vector(b->target);
    x86_operand low = in_register(n->result, 16);
    copy_source(b->output, n, IN_A, mask);
    PUT(b->output, b->has_masks ? I_pxorq : I_pxor, low, low, low);
    put_instruction(b->output, (x86_instruction){n->op,
                                                 {result_of(n), memory_of(n), in_register(mask, n->size)},
                                                 .mask = b->has_masks ? mask - FIRST_MASK : 0});
}

/* Likewise. */
static void put_scatter(output *o, const inst *n) {
    copy_source(o, n, IN_MASK, REGISTERS - 1);
    put_instruction(
        o, (x86_instruction){n->op, {memory_of(n), source_of(o, n, IN_A)}, .mask = REGISTERS - 1 - FIRST_MASK});
}

static void put_join(output *o, const inst *n) {
    x86_operand low = source_of(o, n, IN_A), high = source_of(o, n, IN_B);
    if (n->bank == MASK) return PUT(o, I_kunpckbw, result_of(n), high, low);
    PUT(o, I_shufps, result_of(n), low, high, as_immediate(n->number));
    PUT(o, I_permpd, result_of(n), result_of(n), as_immediate(MIDDLE_PAIRS_SWAPPED));
}

static void put_call(output *o, const inst *n) {
    if (o->target->level > X86_SSE2) PUT(o, I_vzeroupper, {0});
    PUT(o, I_lea, in_register(convention_of(o->target)->arguments[0], 8), memory_of(n));
    PUT(o, I_mov, in_register(RAX, 8), as_immediate(n->number));
    PUT(o, I_call, in_register(RAX, 8));
}

static void put_truth(output *o, const inst *n) {
    x86_operand low = {X86_REGISTER, 1, .reg = n->result};
    put_instruction(o, (x86_instruction){I_set, {low}, .condition = (uint8_t)n->number});
    PUT(o, I_movzx, result_of(n), low);
}

void put_expansion(const m_builder *b, inst *n) {
    output *o = b->output;
    switch (n->op) {
    case I_PHI:
    case I_PARAMETER:
    case I_BRANCH: return;
    case I_DATA: return PUT(o, I_lea, result_of(n), {X86_RELATIVE, 8, .value = n->number});
    case I_LOAD:
    case I_COPY: return put_copy(o, result_of(n), source_of(o, n, IN_A), n->source);
    case I_STORE: return put_copy(o, memory_of(n), source_of(o, n, IN_A), n->source);
    case I_CALL: return put_call(o, n);
    case I_JOIN: return put_join(o, n);
    case I_QUOTIENT:
    case I_HIGH_PRODUCT:
    case I_cmpxchg: return put_by_rax(o, n);
    case I_shl:
    case I_sar:
    case I_shr: return put_shift(b, n);
    case I_add:
    case I_imul: return put_sum_or_product(b, n);
    case I_set: return put_truth(o, n);
    case I_pgatherdd:
    case I_pgatherdq: return put_gather(b, n);
    case I_pscatterdd: return put_scatter(o, n);
    default: return traits_of(n) & FUSED ? put_fused(o, n) : put_plain(b, n);
    }
}
