/* The operators that the tree and the IR share, and their meaning on integers. */
#pragma once

#include "lang/type.h"

typedef enum operation {
    OP_NONE,
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_DIV,
    OP_REM,
    OP_SHL,
    OP_SHR,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_EQ, /* comparisons give 1 on scalars, and -1 in a vector's lanes */
    OP_NE,
    OP_LT,
    OP_LE,
    OP_GT,
    OP_GE,
    OP_LOGICAL_AND, /* these two only before lowering */
    OP_LOGICAL_OR,
    OP_NEGATE,
    OP_COMPLEMENT
} operation;

static inline bool is_comparison(operation op) { return op >= OP_EQ && op <= OP_GE; }

/* The binary operator with this token code. Precedence runs from 1 for || upwards, and is 0 for other codes. */
operation binary_operator(int code, int *precedence);

/* Integers are held extended to 64 bits, by sign or by zeros as their type has it. */
int64_t wrap_integer(const type *t, int64_t value);

/* `t` is the operands' type. False where OpenCL leaves the value unspecified. */
bool fold_integers(operation op, const type *t, int64_t a, int64_t b, int64_t *result);
