/* From a built function to its bytes. Each pass takes time in proportion to the function's length. */
#pragma once

#include "lang/x86/machine/ir.h"

/* In place of a register: the value is at its home, or is part of the instruction. */
enum { AT_HOME = NO_REGISTER, AS_IMMEDIATE = NO_REGISTER - 1 };

/* RBP points at the frames. */
#define FRAMES_REGISTER RBP
#define BIT(reg) ((uint64_t)1 << (reg))

typedef struct move {
    struct move *next;
    inst *value, *into; /* they differ if the second is a phi */
    uint8_t from, to;
} move;

/* A value that is not dirty is at its home too. */
typedef struct registers {
    inst *holds[REGISTERS];
    uint64_t used, dirty;
} registers;

typedef struct convention {
    uint8_t arguments[6], in_registers; /* the others come on the stack, and are loaded into theirs */
    uint64_t kept;                      /* by a function that is called; of a vector, the low 16 bytes */
    uint8_t shadow_bytes;               /* that a caller leaves above the return address */
} convention;

/* ---- rules.c: what instructions ask of their operands ---- */

const convention *convention_of(const x86_target *t);
unsigned traits_of(const inst *n);
int broadcast_bytes(const m_builder *b, const inst *n); /* 0 if it cannot */
bool is_tied(const m_builder *b, const inst *n);
bool takes_immediate(const inst *n, int operand);
bool takes_memory(const inst *n, int operand);
bool reads_home(const m_builder *b, const inst *n, int operand);
uint64_t clobbered_by(const m_builder *b, const inst *n);
uint64_t registers_in(const m_builder *b, bank which);

/* The allocator leaves it alone, and so the first mask. */
static inline int spare_vector(const x86_target *t) { return FIRST_VECTOR + (t->level == X86_AVX512 ? 31 : 15); }

/* With AVX-512 the pool has only 8 bytes of a vector that repeats them. */
static inline bool is_pooled_short(const x86_target *t, const inst *n) {
    return n->op == I_CONSTANT && !n->literal && t->level == X86_AVX512;
}

static inline int slot_bytes(const inst *n) { return n->bank == VECTOR ? n->size : 8; }
static inline bool goes_back(const edge *e) { return e->to->order <= e->from->order; }
static inline bool is_header(const block *own) { return own->loop == own; }

/* ---- In order ---- */

void combine_instructions(m_builder *b); /* combine.c */
void find_intervals(m_builder *b);       /* intervals.c */
void allocate_registers(m_builder *b);   /* allocate.c */
void connect_blocks(m_builder *b);       /* edges.c */
void assign_slots(m_builder *b);         /* edges.c */

/* intervals.c: from `position` in `at`. It is FAR or more if the innermost loop there has no further use for it. */
#define FAR ((uint64_t)1 << 34)
uint64_t distance_to_use(inst *value, const block *at, uint32_t position);

int register_of(const registers *state, const inst *value); /* edges.c; or AT_HOME */

/* ---- output.c ---- */

typedef struct pooled {
    const void *bytes;
    size_t size;
    int32_t offset;
} pooled;

/* Data grows downwards from the start of the code, so that its distance is known before its size is. */
typedef struct output {
    arena *arena;
    const x86_target *target;
    x86_encoder *encoder;
    writer code;
    LIST(pooled) data;
    size_t data_bytes;
    LIST(machine_function) functions;
} output;

static inline x86_operand in_register(int reg, int bytes) {
    return (x86_operand){X86_REGISTER, (uint8_t)MAX(bytes, reg < FIRST_VECTOR ? 4 : 16), .reg = (uint8_t)reg};
}
static inline x86_operand in_memory(int base, int64_t displacement, int bytes) {
    return (x86_operand){X86_MEMORY, (uint8_t)bytes, (uint8_t)base, NO_REGISTER, .value = displacement};
}
static inline x86_operand as_immediate(int64_t value) { return (x86_operand){X86_IMMEDIATE, .value = value}; }

/* A relative operand counts from the start of the code. */
void put_instruction(output *o, x86_instruction instruction);
#define PUT(o, opcode, ...) put_instruction(o, (x86_instruction){opcode, .operands = {__VA_ARGS__}})

x86_operand home_of(output *o, inst *value, int bytes);
void put_copy(output *o, x86_operand to, x86_operand from, int bytes); /* between any two kinds of place */
void put_move(output *o, const move *m);

void put_expansion(const m_builder *b, inst *n); /* expand.c */

/* moves.c: all sources are read before any is overwritten */
typedef struct move_order move_order;
move_order *start_move_order(m_builder *b);
void put_parallel_moves(move_order *order, move *first);
