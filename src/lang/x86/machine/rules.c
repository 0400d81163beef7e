#include "lang/x86/machine/passes.h"

#define AS_RULE(name, form, element, traits) {traits, element},
static const struct {
    uint16_t traits;
    uint8_t element_bytes;
} rules[] = {EACH_INSTRUCTION(AS_RULE)};

#define KEPT_BY_BOTH (BIT(RBX) | BIT(RBP) | BIT(R12) | BIT(R13) | BIT(R14) | BIT(R15))

const convention *convention_of(const x86_target *t) {
    static const convention all[] = {
        [X86_SYSTEM_V] = {{RDI, RSI, RDX, RCX, R8, R9}, 6, KEPT_BY_BOTH, 0},
        [X86_WINDOWS] = {{RCX, RDX, R8, R9, R10, R11},
                         4,
                         KEPT_BY_BOTH | BIT(RSI) | BIT(RDI) | (BIT(FIRST_VECTOR + 16) - BIT(FIRST_VECTOR + 6)),
                         32}};
    return &all[t->convention];
}

unsigned traits_of(const inst *n) { return rules[n->op].traits; }
int broadcast_bytes(const m_builder *b, const inst *n) { return b->has_masks ? rules[n->op].element_bytes : 0; }

bool is_tied(const m_builder *b, const inst *n) {
    return n->bank && traits_of(n) & (b->target->level == X86_SSE2 ? TIED | TIED_IN_SSE2 : TIED);
}

bool takes_immediate(const inst *n, int operand) {
    const inst *x = n->in[operand];
    bool has_room = n->op == I_STORE ? operand == IN_A : operand == IN_B && traits_of(n) & IMMEDIATE_B;
    return has_room && x->op == I_CONSTANT && x->bank == GENERAL && (n->source < 8 || x->number == (int32_t)x->number);
}

bool takes_memory(const inst *n, int operand) {
    return operand <= IN_C && traits_of(n) & MEMORY_A << operand && !n->has_memory;
}

bool reads_home(const m_builder *b, const inst *n, int operand) {
    const inst *x = n->in[operand];
    uint64_t bits;
    if (!takes_memory(n, operand)) return false;
    if (x->bank != VECTOR) return x->bank == GENERAL && x->op != I_CONSTANT;
    if (!is_pooled_short(b->target, x)) return x->size >= n->source;
    return n->source <= 8 || broadcast_bytes(b, n) == 8 || (broadcast_bytes(b, n) && m_is_number(b, x, WORDS, &bits));
}

uint64_t registers_in(const m_builder *b, bank which) {
    if (which == GENERAL) return (BIT(FIRST_VECTOR) - 1) & ~BIT(RSP) & ~BIT(FRAMES_REGISTER);
    return which == VECTOR ? BIT(spare_vector(b->target)) - BIT(FIRST_VECTOR) : BIT(REGISTERS) - BIT(FIRST_MASK + 1);
}

uint64_t clobbered_by(const m_builder *b, const inst *n) {
    switch (n->op) {
    case I_QUOTIENT:
    case I_HIGH_PRODUCT: return BIT(RAX) | BIT(RDX);
    case I_cmpxchg: return BIT(RAX);
    case I_shl:
    case I_sar:
    case I_shr: return b->target->level == X86_SSE2 && !takes_immediate(n, IN_B) ? BIT(RCX) : 0;
    case I_pscatterdd:
    case I_pgatherdd:
    case I_pgatherdq: return b->has_masks ? BIT(REGISTERS - 1) : 0;
    case I_CALL: return (BIT(REGISTERS) - 1) & ~(convention_of(b->target)->kept & (BIT(FIRST_VECTOR) - 1));
    default: return 0;
    }
}
