/* The grammar of expressions. typing.c, lvalue.c and call.c give them their types. */
#include "lang/parse/parser.h"

#include "lang/literal.h"

static expr *parse_cast(parser *p);

/* Notes which tokens spell the node, now that they have all been read. */
static expr *spanning(parser *p, const token *first, expr *e) {
    e->first = first;
    e->last = last_taken(p);
    return e;
}

const char *parse_strings(parser *p, size_t *length) {
    if (p->next->kind != TOKEN_STRING) reject_next(p, "a string");
    writer bytes = {.arena = p->arena};
    while (p->next->kind == TOKEN_STRING) read_string(&bytes, advance(p));
    *length = bytes.length;
    return bytes.text;
}

static expr *refer_to(parser *p, expr_kind kind, variable *v, const token *at) {
    expr *e = integer_expr(p, v->type, 0, at);
    e->kind = kind;
    e->variable = v;
    e->quals = v->quals;
    e->is_lvalue = true;
    /* A constant's value is evaluated through its name. */
    for (size_t i = 0; i < v->initials.count &&
                       (kind == E_LITERAL || (v->initials.count == 1 && (v->quals.is_const || v->is_static)));
         i++) {
        const expr *value = v->initials.items[i].value;
        if (kind == E_LITERAL || value->depth < 64) e->depth = MAX(e->depth, value->depth + 1);
        e->varies_by_driver |= value->varies_by_driver;
    }
    return e;
}

static expr *parse_string_literal(parser *p) {
    const token *at = p->next;
    size_t length;
    const char *text = parse_strings(p, &length);
    variable *v = new_variable(p, &(declarator){.type = array_type(p->arena, scalar_type(T_CHAR), (int64_t)length + 1),
                                                .quals.space = SPACE_CONSTANT});
    v->is_static = true;
    v->bytes = (const uint8_t *)text;
    return refer_to(p, E_VARIABLE, v, at);
}

static expr_list parse_arguments(parser *p) {
    expr_list args = {0};
    expect(p, '(');
    if (next_code(p) != ')') do {
            expr *arg = value_of(p, parse_assignment(p));
            ARENA_PUSH(p->arena, args, arg);
        } while (accept(p, ','));
    expect(p, ')');
    return args;
}

static expr *parse_name(parser *p) {
    const token *name = advance(p);
    const symbol *s = name->word->symbol;
    if (next_code(p) == '(') return make_call(p, name, parse_arguments(p));
    if (!s) REJECT(p, name, "'%s' is not declared", name->word->text);
    if (s->variable) return refer_to(p, E_VARIABLE, s->variable, name);
    if (!s->value) REJECT(p, name, "'%s' is a %s, not a value", name->word->text, s->type ? "type" : "function");
    return arena_copy(p->arena, s->value, sizeof(expr));
}

static expr *parse_block_expression(parser *p) {
    if (!p->function) reject_next(p, "an expression");
    stmt *block = parse_block(p), **last = &block->body;
    while (*last && (*last)->next) last = &(*last)->next;
    expr *e = integer_expr(p, scalar_type(T_VOID), 0, block->token);
    if (*last && (*last)->kind == S_EXPR) {
        expr *value = value_of(p, (*last)->value);
        e = new_expr(p, E_BLOCK, value->type, value, NULL);
        *last = NULL;
    }
    e->kind = E_BLOCK;
    e->block = block;
    return e;
}

static expr *parse_offsetof(parser *p, const token *keyword) {
    expect(p, '(');
    member m = {.type = parse_type_name(p).type};
    int64_t offset = 0;
    expect(p, ',');
    do {
        const token *name = expect_identifier(p);
        if (!find_member(m.type, name->word, &m)) REJECT(p, name, "there is no member '%s'", name->word->text);
        offset += m.offset;
    } while (accept(p, '.'));
    expect(p, ')');
    return integer_expr(p, scalar_type(T_ULONG), offset, keyword);
}

static expr *parse_primary(parser *p) {
    const token *t = p->next;
    if (is_identifier(t)) return parse_name(p);
    if (t->kind == TOKEN_STRING) return parse_string_literal(p);
    if (accept(p, K_OFFSETOF)) return parse_offsetof(p, t);
    if (t->kind == TOKEN_NUMBER || t->kind == TOKEN_CHARACTER) {
        number n = read_number(p->arena, advance(p));
        expr *e = integer_expr(p, n.type, n.integer, t);
        if (is_real(n.type)) {
            e->kind = E_REAL;
            e->real = n.real;
        }
        return e;
    }
    if (!accept(p, '(')) reject_next(p, "an expression");
    expr *e = next_code(p) == '{' ? parse_block_expression(p) : parse_expression(p);
    expect(p, ')');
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

static expr *parse_size_query(parser *p) {
    const token *keyword = advance(p);
    declarator d = {0};
    if (at_bracketed_type(p)) {
        advance(p);
        d = parse_type_name(p);
        expect(p, ')');
    } else {
        d.type = parse_cast(p)->type;
    }
    if (d.type->size < 0) REJECT(p, keyword, "the size of %s is not known", TEXT_OF(p, d.type));
    if (keyword->word->code == K_VEC_STEP)
        return integer_expr(p, scalar_type(T_INT), lanes_of(d.type) == 3 ? 4 : lanes_of(d.type), keyword);
    int64_t alignment = d.quals.alignment ? d.quals.alignment : d.type->alignment;
    return integer_expr(p, scalar_type(T_ULONG), keyword->word->code == K_SIZEOF ? d.type->size : alignment, keyword);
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
    if (parts.count == 1) return parse_postfixes(p, first, convert_explicitly(p, parts.items[0], t));
    expr *e = integer_expr(p, t, 0, first);
    e->kind = E_VECTOR;
    e->args = parts;
    int64_t given = 0;
    for (size_t i = 0; i < parts.count; i++) {
        given += lanes_of(parts.items[i]->type);
        parts.items[i] = convert_implicitly(p, parts.items[i], vector_type(t->element, lanes_of(parts.items[i]->type)));
        e->depth = MAX(e->depth, parts.items[i]->depth + 1);
    }
    if (given != t->count)
        REJECT(p, first, "%s needs %" PRId64 " values, but is given %" PRId64, t->name, t->count, given);
    return parse_postfixes(p, first, e);
}

static expr *parse_after_type(parser *p, const token *first, const declarator *d) {
    if (next_code(p) == '{') {
        variable *v = new_variable(p, d);
        parse_initialiser(p, v);
        return parse_postfixes(p, first, refer_to(p, E_LITERAL, v, first));
    }
    if (is_vector(d->type) && next_code(p) == '(' && !at_bracketed_type(p) && p->next[1].word->code != '{')
        return parse_vector_literal(p, first, d->type);
    return convert_explicitly(p, parse_cast(p), d->type);
}

static expr *parse_cast(parser *p) {
    const token *first = p->next;
    expr *e;
    nest(p);
    if (at_bracketed_type(p)) {
        advance(p);
        declarator d = parse_type_name(p);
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
    expr *yes = parse_expression(p);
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
    }
    return e;
}

int64_t parse_constant(parser *p) {
    const expr *e = parse_choice(p);
    constant value;
    if (!is_integer(e->type) || !evaluate_constant(e, 0, &value))
        REJECT(p, e->first, "this must be a constant integer");
    if (e->varies_by_driver) REJECT(p, e->first, "this constant differs between drivers");
    return value.integer;
}
