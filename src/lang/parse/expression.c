/* The grammar of operators. typing.c, lvalue.c and call.c give them their types. */
#include "lang/parse/parser.h"

static expr *parse_cast(parser *p);

/* Notes which tokens spell the node, now that they have all been read. */
static expr *spanning(parser *p, const token *first, expr *e) {
    p->tree.computes_halves |= has_halves(e->type);
    e->first = first;
    e->last = last_taken(p);
    return e;
}

static expr *make_step(parser *p, const token *op, expr *target) {
    expr *one = integer_expr(
        p, is_vector(target->type) && is_integer(target->type->element) ? target->type->element : scalar_type(T_INT), 1,
        op);
    return make_assignment(p, op, op->word->code == P_INCREMENT ? OP_ADD : OP_SUB, target, one);
}

static expr *parse_postfixes(parser *p, const token *first, expr *e) {
    for (;;) {
        const token *op = p->next;
        spanning(p, first, e);
        if (accept(p, '[')) {
            expr *index = parse_expression(p);
            expect(p, ']');
            e = make_index(p, op, e, index);
        } else if (accept(p, '.')) {
            e = make_member(p, e, expect_identifier(p));
        } else if (accept(p, P_ARROW)) {
            e = make_member(p, make_deref(p, e), expect_identifier(p));
        } else if (accept(p, P_INCREMENT) || accept(p, P_DECREMENT)) {
            e = make_step(p, op, e);
            e->yields_old = true;
        } else {
            return e;
        }
    }
}

static bool at_bracketed_type(const parser *p) { return next_code(p) == '(' && starts_type(p->next + 1); }

static expr *parse_after_type(parser *p, const token *first, const declarator *d);

/* What sizeof and its like ask about: a type in brackets, or an expression. */
static declarator parse_measured(parser *p) {
    const token *first = p->next;
    expr *e;
    if (at_bracketed_type(p)) {
        advance(p);
        declarator d = parse_type_name(p);
        expect(p, ')');
        if (next_code(p) != '{') return d;
        e = parse_after_type(p, first, &d);
    } else {
        e = parse_cast(p);
    }
    reject_long_long(p, first, e->is_long_long);
    ARENA_PUSH(p->arena, p->tree.unevaluated, e);
    return (declarator){.type = e->type, .quals = e->quals};
}

static expr *parse_size_query(parser *p) {
    const token *keyword = advance(p);
    declarator d = parse_measured(p);
    if (d.type->size < 0) REJECT(p, keyword, "the size of %s is not known", TEXT_OF(p, d.type));
    int code = keyword->word->code, lanes = lanes_of(d.type) == 3 ? 4 : lanes_of(d.type);
    int64_t value = code == K_SIZEOF ? d.type->size : code == K_VEC_STEP ? lanes : alignment_of(d);
    return integer_expr(p, scalar_type(T_ULONG), value, keyword);
}

static expr *parse_unary(parser *p) {
    const token *op = p->next;
    switch (next_code(p)) {
    case K_SIZEOF:
    case K_ALIGNOF:
    case K_VEC_STEP: return parse_size_query(p);
    case P_INCREMENT:
    case P_DECREMENT: advance(p); return make_step(p, op, parse_cast(p));
    case '&': advance(p); return make_address(p, parse_cast(p));
    case '*': advance(p); return make_deref(p, parse_cast(p));
    case '+':
    case '-':
    case '~':
    case '!': advance(p); return make_unary(p, op, parse_cast(p));
    default: return parse_postfixes(p, op, parse_primary(p));
    }
}

/* (float4)(a, b.xy, c), or one value for every lane. */
static expr *parse_vector_literal(parser *p, const token *first, const type *t) {
    expr_list parts = parse_arguments(p);
    if (parts.count == 1) {
        expr *only = parts.items[0];
        if (is_number(only->type)) only = convert_explicitly(p, only, t->element);
        return parse_postfixes(p, first, convert_explicitly(p, only, t));
    }
    expr *e = integer_expr(p, t, 0, first);
    e->kind = E_VECTOR;
    e->args = parts;
    int64_t given = 0;
    for (size_t i = 0; i < parts.count; i++) {
        given += lanes_of(parts.items[i]->type);
        parts.items[i] = convert_implicitly(p, parts.items[i], vector_type(t->element, lanes_of(parts.items[i]->type)));
        inherit(p, e, parts.items[i]);
    }
    if (given != t->count)
        MISTAKE(p, first, "%s needs %" PRId64 " values, but is given %" PRId64, t->name, t->count, given);
    return parse_postfixes(p, first, e);
}

static expr *parse_after_type(parser *p, const token *first, const declarator *d) {
    if (next_code(p) == '{') {
        reject_long_long(p, first, d->quals.is_long_long);
        variable *v = new_variable(p, d);
        parse_initialiser(p, v);
        return parse_postfixes(p, first, refer_to(p, E_LITERAL, v, first));
    }
    if (is_vector(d->type) && next_code(p) == '(' && !at_bracketed_type(p) && p->next[1].word->code != '{')
        return parse_vector_literal(p, first, d->type);
    return (d->quals.is_long_long ? cast_to_long_long : convert_explicitly)(p, parse_cast(p), d->type);
}

static expr *parse_cast(parser *p) {
    const token *first = p->next;
    expr *e;
    nest(p);
    if (at_bracketed_type(p)) {
        advance(p);
        declarator d = parse_cast_type(p);
        expect(p, ')');
        e = parse_after_type(p, first, &d);
    } else {
        e = parse_unary(p);
    }
    unnest(p);
    return spanning(p, first, e);
}

static expr *parse_binary(parser *p, int weakest) {
    const token *first = p->next;
    expr *left = parse_cast(p);
    for (;;) {
        int precedence;
        operation op = binary_operator(next_code(p), &precedence);
        if (precedence < weakest) return left;
        const token *at = advance(p);
        expr *right = parse_binary(p, precedence + 1);
        left = spanning(p, first, make_binary(p, at, op, left, right));
    }
}

static expr *parse_choice(parser *p) {
    const token *first = p->next;
    expr *test = parse_binary(p, 1);
    if (!accept(p, '?')) return test;
    nest(p);
    bool keeps_test = next_code(p) == ':'; /* GNU's a ?: b */
    if (keeps_test && test->is_long_long) reject_next(p, "an expression");
    if (keeps_test) test = make_temporary(p, value_of(p, test));
    expr *yes = keeps_test ? refer_to(p, E_VARIABLE, test->variable, first) : parse_expression(p);
    expect(p, ':');
    expr *no = parse_choice(p);
    unnest(p);
    return spanning(p, first, make_choice(p, test, yes, no));
}

static bool assignment_operator(int code, operation *op) {
    static const int codes[] = {
        [OP_NONE] = '=',         [OP_ADD] = P_ADD_ASSIGN, [OP_SUB] = P_SUB_ASSIGN, [OP_MUL] = P_MUL_ASSIGN,
        [OP_DIV] = P_DIV_ASSIGN, [OP_REM] = P_REM_ASSIGN, [OP_SHL] = P_SHL_ASSIGN, [OP_SHR] = P_SHR_ASSIGN,
        [OP_AND] = P_AND_ASSIGN, [OP_OR] = P_OR_ASSIGN,   [OP_XOR] = P_XOR_ASSIGN};
    for (*op = OP_NONE; *op < COUNT_OF(codes); ++*op)
        if (codes[*op] == code) return true;
    return false;
}

expr *parse_assignment(parser *p) {
    const token *first = p->next;
    expr *target = parse_choice(p);
    operation op;
    if (!assignment_operator(next_code(p), &op)) return target;
    const token *at = advance(p);
    nest(p);
    expr *value = parse_assignment(p);
    unnest(p);
    return spanning(p, first, make_assignment(p, at, op, target, value));
}

expr *parse_expression(parser *p) {
    const token *first = p->next;
    expr *e = parse_assignment(p);
    while (accept(p, ',')) {
        expr *right = value_of(p, parse_assignment(p));
        e = spanning(p, first, new_expr(p, E_COMMA, right->type, e, right));
        e->is_long_long = right->is_long_long;
        e->may_exceed = right->may_exceed;
    }
    return e;
}

expr *parse_integer(parser *p) {
    const expr *e = parse_choice(p);
    constant value;
    if (!is_integer(e->type) || !evaluate_constant(e, 0, &value))
        REJECT(p, e->first, "this must be a constant integer");
    if (e->varies_by_driver) REJECT(p, e->first, "this constant differs between drivers");
    return integer_expr(p, e->type, value.integer, e->first);
}
