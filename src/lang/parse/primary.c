/* The expressions that operators act on: names, literals, calls, and whatever is in brackets. */
#include "lang/parse/parser.h"

#include "lang/literal.h"

const char *parse_strings(parser *p, size_t *length) {
    if (p->next->kind != TOKEN_STRING) reject_next(p, "a string");
    writer bytes = {.arena = p->arena};
    while (p->next->kind == TOKEN_STRING) read_string(&bytes, advance(p));
    *length = bytes.length;
    return bytes.text;
}

static expr *string_expr(parser *p, const char *text, size_t length, const token *at) {
    variable *v = new_variable(p, &(declarator){.type = array_type(p->arena, scalar_type(T_CHAR), (int64_t)length + 1),
                                                .quals.space = SPACE_CONSTANT});
    v->is_static = true;
    v->bytes = (const uint8_t *)text;
    return refer_to(p, E_VARIABLE, v, at);
}

static expr *parse_string_literal(parser *p) {
    const token *at = p->next;
    size_t length;
    const char *text = parse_strings(p, &length);
    return string_expr(p, text, length, at);
}

expr_list parse_arguments(parser *p) {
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
    const symbol *s = use_name(p, name);
    if (next_code(p) == '(') return make_call(p, name, parse_arguments(p));
    if (!s && p->function && (same_text(name->word->text, "__func__") || same_text(name->word->text, "__FUNCTION__")))
        return string_expr(p, p->function->name->text, p->function->name->length, name);
    if (!s) MISTAKE(p, name, "'%s' is not declared", name->word->text);
    if (s->variable) return refer_to(p, E_VARIABLE, s->variable, name);
    if (!s->value) MISTAKE(p, name, "'%s' is a %s, not a value", name->word->text, s->type ? "type" : "function");
    return arena_copy(p->arena, s->value, sizeof(expr));
}

static expr *parse_block_expression(parser *p) {
    if (!p->function) reject_next(p, "an expression");
    unsigned outer = p->deepest;
    p->deepest = 0;
    stmt *block = parse_block(p), **last = &block->body;
    while (*last && (*last)->next) last = &(*last)->next;
    expr *e = integer_expr(p, scalar_type(T_VOID), 0, block->token);
    if (*last && (*last)->kind == S_EXPR) {
        expr *value = value_of(p, (*last)->value);
        e = new_expr(p, E_BLOCK, value->type, value, NULL);
        e->is_long_long = value->is_long_long;
        e->may_exceed = value->may_exceed;
        *last = NULL;
    }
    e->kind = E_BLOCK;
    e->block = block;
    deepen(p, e, p->deepest);
    p->deepest = MAX(p->deepest, outer);
    return e;
}

static expr *parse_offsetof(parser *p, const token *keyword) {
    expect(p, '(');
    const type *t = parse_type_name(p).type;
    uint64_t offset = 0;
    expect(p, ',');
    do {
        const token *name = expect_identifier(p);
        const member *m = find_member(t, name->word);
        if (!m) REJECT(p, name, "there is no member '%s'", name->word->text);
        offset += m->offset;
        for (t = m->type; t->kind == T_ARRAY && accept(p, '[');) {
            t = t->element;
            offset += (uint64_t)parse_constant(p) * (uint64_t)t->size;
            expect(p, ']');
        }
    } while (accept(p, '.'));
    expect(p, ')');
    return integer_expr(p, scalar_type(T_ULONG), (int64_t)offset, keyword);
}

static expr *parse_generic(parser *p, const token *keyword) {
    expect(p, '(');
    const expr *control = value_of(p, parse_assignment(p));
    expr *matching = NULL, *otherwise = NULL;
    while (accept(p, ',')) {
        bool is_default = accept(p, K_DEFAULT);
        declarator d = is_default ? (declarator){0} : parse_type_name(p);
        bool matches =
            !is_default && !d.quals.is_const && !d.quals.is_volatile && identical_type(d.type, control->type);
        expect(p, ':');
        expr *e = parse_assignment(p);
        if ((matches && matching) || control->is_long_long) REJECT(p, keyword, "these types cannot be told apart");
        if (matches) matching = e;
        if (is_default) otherwise = e;
    }
    expect(p, ')');
    if (!matching && !otherwise) REJECT(p, keyword, "no type here is %s", TEXT_OF(p, control->type));
    return matching ? matching : otherwise;
}

expr *parse_primary(parser *p) {
    const token *t = p->next;
    if (is_identifier(t)) return parse_name(p);
    if (t->kind == TOKEN_STRING) return parse_string_literal(p);
    if (accept(p, K_GENERIC)) return parse_generic(p, t);
    if (accept(p, K_OFFSETOF)) return parse_offsetof(p, t);
    if (t->kind == TOKEN_NUMBER || t->kind == TOKEN_CHARACTER) {
        number n = read_number(p->arena, advance(p));
        expr *e = integer_expr(p, n.type, n.integer, t);
        e->is_long_long = n.is_long_long;
        if (is_real(n.type)) {
            e->kind = E_REAL;
            e->real = rounded_real(n.type, n.real);
        }
        return e;
    }
    if (!accept(p, '(')) reject_next(p, "an expression");
    expr *e = next_code(p) == '{' ? parse_block_expression(p) : parse_expression(p);
    expect(p, ')');
    return e;
}
