/* Literals such as 1ULL. OpenCL reserves long long, and clang gives it 128 bits where other compilers give 64. The tree
 * holds the low 64, so a result that depends on the high ones is hidden from the analysis. */
#include "lang/parse/parser.h"

/* The same value, as far as any code that is made from the tree goes. */
expr *unknown_to_analysis(parser *p, expr *e) {
    expr *zero = integer_expr(p, scalar_type(T_INT), 0, e->first);
    zero->varies_by_driver = true;
    return convert_implicitly(p, make_binary(p, e->first, is_real(e->type) ? OP_SUB : OP_XOR, e, zero), e->type);
}

/* Whether an operand keeps its value, at either width, when the operation is done in `t`. */
static bool is_exact(const expr *e, const type *t) {
    if (e->kind == E_INTEGER) return e->integer >= 0 || is_signed(e->type) == is_signed(t);
    return !e->is_long_long && (is_signed(e->type) == is_signed(t) || (!is_signed(e->type) && e->type->size < 8));
}

static bool needs_high_bits(const expr *e, const expr *left, const expr *right) {
    const type *t = e->left->type;
    bool is_short_shift = right->kind == E_INTEGER && (uint64_t)right->integer < 64;
    if (e->op == OP_SHL || e->op == OP_SHR) return !is_short_shift || (e->op == OP_SHR && !is_exact(left, t));
    return (e->op == OP_DIV || e->op == OP_REM || is_comparison(e->op)) && !(is_exact(left, t) && is_exact(right, t));
}

expr *mark_long_long(parser *p, expr *result, const expr *left, const expr *right) {
    bool is_shift = result->op == OP_SHL || result->op == OP_SHR, is_test = is_comparison(result->op);
    if (!is_integer(result->left->type) || !(left->is_long_long || (right->is_long_long && !is_shift))) return result;
    if (needs_high_bits(result, left, right)) result = unknown_to_analysis(p, result);
    result->is_long_long = !is_test;
    return result;
}
