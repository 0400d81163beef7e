/* Turns one instruction into bytes. It allocates nothing, and holds nothing that would have to be released. */
#pragma once

#include "base/x86.h"
#include "lang/x86/encode/instructions.h"

#ifdef __cplusplus
extern "C" {
#endif

// clang-format off
typedef enum x86_register {
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    FIRST_VECTOR, FIRST_MASK = FIRST_VECTOR + 32, REGISTERS = FIRST_MASK + 8, NO_REGISTER = 255
} x86_register;
// clang-format on

typedef enum x86_operand_kind { X86_NOTHING, X86_REGISTER, X86_MEMORY, X86_RELATIVE, X86_IMMEDIATE } x86_operand_kind;

typedef struct x86_operand {
    uint8_t kind;
    uint8_t bytes; /* for a gather, of its indices; for a jump, 4 if the distance will be filled in */
    uint8_t reg, index, scale;
    bool broadcasts;
    int64_t value; /* a displacement; if relative, from the start of the instruction */
} x86_operand;

typedef struct x86_instruction {
    x86_opcode op;
    x86_operand operands[4]; /* as Intel orders them */
    uint8_t mask;            /* from 1 */
    uint8_t condition;
    bool zeroes; /* idle lanes */
} x86_instruction;

typedef struct x86_encoder x86_encoder;

size_t x86_encoder_bytes(void);
x86_encoder *x86_start_encoder(void *memory, x86_level level);

/* Returns the length, or 0 if there is no such instruction. The bytes last until the next call. */
size_t x86_encode(x86_encoder *e, const x86_instruction *instruction, const char **bytes);

#ifdef __cplusplus
}
#endif
