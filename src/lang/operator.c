#include "lang/operator.h"

#include "lang/token.h"

static const struct {
    int code, precedence;
    const char *text;
} operators[] = {
    [OP_MUL] = {'*', 10, "*"},
    [OP_DIV] = {'/', 10, "/"},
    [OP_REM] = {'%', 10, "%"},
    [OP_ADD] = {'+', 9, "+"},
    [OP_SUB] = {'-', 9, "-"},
    [OP_SHL] = {P_SHL, 8, "<<"},
    [OP_SHR] = {P_SHR, 8, ">>"},
    [OP_LT] = {'<', 7, "<"},
    [OP_LE] = {P_LE, 7, "<="},
    [OP_GT] = {'>', 7, ">"},
    [OP_GE] = {P_GE, 7, ">="},
    [OP_EQ] = {P_EQ, 6, "=="},
    [OP_NE] = {P_NE, 6, "!="},
    [OP_AND] = {'&', 5, "&"},
    [OP_XOR] = {'^', 4, "^"},
    [OP_OR] = {'|', 3, "|"},
    [OP_LOGICAL_AND] = {P_AND, 2, "&&"},
    [OP_LOGICAL_OR] = {P_OR, 1, "||"},
    [OP_NEGATE] = {'-', 0, "-"},
    [OP_COMPLEMENT] = {'~', 0, "~"},
};

operation binary_operator(int code, int *precedence) {
    operation op = OP_LOGICAL_OR;
    while (op != OP_NONE && operators[op].code != code) op--;
    *precedence = operators[op].precedence;
    return op;
}

int64_t wrap_integer(const type *t, int64_t value) {
    if (t->kind == T_BOOL) return value != 0;
    unsigned spare = 64 - 8 * (unsigned)t->size;
    uint64_t high = (uint64_t)value << spare;
    return is_signed(t) ? (int64_t)high >> spare : (int64_t)(high >> spare);
}

bool fold_integers(operation op, const type *t, int64_t a, int64_t b, int64_t *result) {
    uint64_t x = (uint64_t)a, y = (uint64_t)b, value, shift = y & (8 * (uint64_t)t->size - 1);
    bool sign = is_signed(t), less = sign ? a < b : x < y;
    if ((op == OP_DIV || op == OP_REM) && (!b || (sign && b == -1 && a && a == wrap_integer(t, (int64_t)-x))))
        return false;
    switch (op) {
    case OP_ADD: value = x + y; break;
    case OP_SUB: value = x - y; break;
    case OP_MUL: value = x * y; break;
    case OP_DIV: value = sign ? (uint64_t)(a / b) : x / y; break;
    case OP_REM: value = sign ? (uint64_t)(a % b) : x % y; break;
    case OP_SHL: value = x << shift; break;
    case OP_SHR: value = sign ? (uint64_t)(a >> shift) : x >> shift; break;
    case OP_AND: value = x & y; break;
    case OP_OR: value = x | y; break;
    case OP_XOR: value = x ^ y; break;
    case OP_EQ: value = a == b; break;
    case OP_NE: value = a != b; break;
    case OP_LT: value = less; break;
    case OP_LE: value = less || a == b; break;
    case OP_GT: value = !less && a != b; break;
    case OP_GE: value = !less; break;
    case OP_LOGICAL_AND: value = a && b; break;
    case OP_LOGICAL_OR: value = a || b; break;
    case OP_NEGATE: value = -x; break;
    case OP_COMPLEMENT: value = ~x; break;
    default: return false;
    }
    *result = wrap_integer(t, (int64_t)value);
    return true;
}
