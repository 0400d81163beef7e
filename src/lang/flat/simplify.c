/* Identities on integers and truths. Reals are left to the target's compiler, which knows the rounding. */
#include "lang/flat/builder.h"

/* How far a truncation is pushed into an expression. Shared operands make the work exponential in this. */
enum { MOST_NARROWING = 5 };

static bool is_number_of(const node *n, int64_t value) { return is_constant(n) && signed_value(n) == value; }

static node *fold(builder *b, node_code code, flat_type t, const node *x, const node *y) {
    static const operation ops[] = {
        [N_ADD] = OP_ADD,  [N_MUL] = OP_MUL, [N_AND] = OP_AND, [N_OR] = OP_OR,    [N_XOR] = OP_XOR,
        [N_EQ] = OP_EQ,    [N_NE] = OP_NE,   [N_LT] = OP_LT,   [N_LE] = OP_LE,    [N_ULT] = OP_LT,
        [N_ULE] = OP_LE,   [N_SUB] = OP_SUB, [N_DIV] = OP_DIV, [N_UDIV] = OP_DIV, [N_REM] = OP_REM,
        [N_UREM] = OP_REM, [N_SHL] = OP_SHL, [N_SHR] = OP_SHR, [N_USHR] = OP_SHR};
    bool by_sign = code == N_LT || code == N_LE || code == N_DIV || code == N_REM || code == N_SHR;
    const type *operands = integer_type(bytes_of(x->type), by_sign);
    int64_t result = 0;
    bool is_defined = fold_integers(ops[code], operands, wrap_integer(operands, (int64_t)x->bits),
                                    wrap_integer(operands, (int64_t)y->bits), &result);
    return number(b, t, is_defined ? (uint64_t)result : 0);
}

static bool picks_constants(const node *n) {
    return n->code == N_SELECT && is_constant(n->args[1]) && is_constant(n->args[2]);
}

/* The one value other than zero that this can have, if that is plain to see. */
static uint64_t flag_value(const node *n) {
    if (!picks_constants(n)) return 0;
    return !n->args[2]->bits ? n->args[1]->bits : !n->args[1]->bits ? n->args[2]->bits : 0;
}

static bool is_flag(const node *n, uint64_t value) {
    return value && (is_constant(n) ? !n->bits || n->bits == value : flag_value(n) == value);
}

static node *is_raised(builder *b, node *flag) { return with_number(b, N_NE, flag, 0); }

static node *flag_for(builder *b, node *test, flat_type t, uint64_t value) {
    return choose(b, test, number(b, t, value), number(b, t, 0));
}

static node *simplify_with_constant(builder *b, node_code code, flat_type t, node *x, node *y) {
    bool is_all = x->type == F_BOOL ? y->bits : is_number_of(y, -1);
    if (picks_constants(x))
        return choose(b, x->args[0], fold(b, code, t, x->args[1], y), fold(b, code, t, x->args[2], y));
    switch (code) {
    case N_SUB: return with_number(b, N_ADD, x, -y->bits);
    case N_ADD:
        if (x->code == N_ADD && is_constant(x->args[1]))
            return with_number(b, N_ADD, x->args[0], x->args[1]->bits + y->bits);
        return y->bits ? NULL : x;
    case N_MUL: return !y->bits ? y : y->bits == 1 ? x : NULL;
    case N_AND: return !y->bits ? y : is_all ? x : NULL;
    case N_OR: return !y->bits ? x : is_all ? y : NULL;
    case N_XOR:
    case N_SHL:
    case N_SHR:
    case N_USHR: return y->bits ? NULL : x;
    default: return NULL;
    }
}

static node *simplify_binary(builder *b, node_code code, flat_type t, node *x, node *y) {
    if (is_constant(x) && is_constant(y)) return fold(b, code, t, x, y);
    if (is_constant(x) && code <= N_NE) return make(b, code, t, y, x, NULL);
    if (is_constant(y)) return simplify_with_constant(b, code, t, x, y);
    uint64_t value = flag_value(x);
    if (code >= N_AND && code <= N_XOR && is_flag(y, value))
        return flag_for(b, binary(b, code, is_raised(b, x), is_raised(b, y)), t, value);
    return NULL;
}

static node *simplify_select(builder *b, node *test, node *yes, node *no) {
    if (is_constant(test)) return test->bits ? yes : no;
    if (yes == no) return yes;
    if (test->code == N_NOT) return choose(b, test->args[0], no, yes);
    if (yes->type == F_BOOL) {
        if (is_constant(yes)) return yes->bits ? binary(b, N_OR, test, no) : binary(b, N_AND, invert(b, test), no);
        if (is_constant(no)) return no->bits ? binary(b, N_OR, invert(b, test), yes) : binary(b, N_AND, test, yes);
        return binary(b, N_OR, binary(b, N_AND, test, yes), binary(b, N_AND, invert(b, test), no));
    }
    uint64_t value = flag_value(yes) ? flag_value(yes) : flag_value(no);
    if (is_whole_number(yes->type) && is_flag(yes, value) && is_flag(no, value))
        return flag_for(b, choose(b, test, is_raised(b, yes), is_raised(b, no)), yes->type, value);
    return NULL;
}

/* Low bits depend only on low bits, and 32-bit lanes cost half as much. */
static node *narrow(builder *b, node *x, int depth) {
    if (is_constant(x)) return number(b, F_U32, x->bits);
    if ((x->code == N_CONVERT || x->code == N_UCONVERT) && x->args[0]->type == F_U32) return x->args[0];
    bool keeps_low_bits = (x->code >= N_ADD && x->code <= N_XOR) || x->code == N_SUB ||
                          (x->code == N_SHL && is_constant(x->args[1]) && x->args[1]->bits < 32);
    if (!depth || !keeps_low_bits) return share_node(b, (node){.code = N_CONVERT, .type = F_U32, .args = {x}});
    node *left = narrow(b, x->args[0], depth - 1);
    return binary(b, x->code, left, narrow(b, x->args[1], depth - 1));
}

static node *simplify_cast(builder *b, node_code code, flat_type t, node *x) {
    if (x->type == t) return x;
    bool between_integers = is_whole_number(t) && is_whole_number(x->type);
    if (code == N_BITCAST && x->code == N_BITCAST) return x->args[0];
    if (code != N_BITCAST && !between_integers) return NULL;
    if (is_constant(x)) return number(b, t, code == N_CONVERT ? (uint64_t)signed_value(x) : x->bits);
    if (picks_constants(x)) return choose(b, x->args[0], cast(b, code, t, x->args[1]), cast(b, code, t, x->args[2]));
    return between_integers && t == F_U32 ? narrow(b, x, MOST_NARROWING) : NULL;
}

static node *simplify(builder *b, node_code code, flat_type t, node *x, node *y, node *z) {
    switch (code) {
    case N_SELECT: return simplify_select(b, x, y, z);
    case N_NOT: return is_constant(x) ? number(b, t, !x->bits) : x->code == N_NOT ? x->args[0] : NULL;
    case N_NEGATE: return is_constant(x) ? number(b, t, x->bits ^ 1ULL << (8 * bytes_of(t) - 1)) : NULL;
    case N_CONVERT:
    case N_UCONVERT:
    case N_BITCAST: return simplify_cast(b, code, t, x);
    default: return x->type <= F_U64 ? simplify_binary(b, code, t, x, y) : NULL;
    }
}

node *make(builder *b, node_code code, flat_type t, node *x, node *y, node *z) {
    node *simpler = simplify(b, code, t, x, y, z);
    return simpler ? simpler : share_node(b, (node){.code = code, .type = t, .args = {x, y, z}});
}
