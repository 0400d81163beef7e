#include "lang/parse/parser.h"

static stmt *parse_statement(parser *p);

stmt *new_stmt(parser *p, stmt_kind kind, const token *at) {
    return arena_copy(p->arena, &(stmt){.kind = kind, .token = at}, sizeof(stmt));
}

static bool at_label(const parser *p) { return is_identifier(p->next) && p->next[1].word->code == ':'; }

static bool at_declaration(parser *p) {
    const token *start = p->next;
    while (accept(p, K_ATTRIBUTE)) skip_brackets(p); /* one may stand before a loop too */
    bool found = next_code(p) == K_STATIC_ASSERT || (starts_type(p->next) && !at_label(p));
    p->next = start;
    return found;
}

static stmt *parse_items(parser *p) {
    stmt *block = new_stmt(p, S_BLOCK, expect(p, '{')), **link = &block->body;
    while (!accept(p, '}')) {
        if (p->next->kind == TOKEN_END) MISTAKE(p, block->token, "this '{' is never closed");
        *link = at_declaration(p) ? parse_declaration(p) : parse_statement(p);
        while (*link) link = &(*link)->next;
    }
    return block;
}

stmt *parse_block(parser *p) {
    open_scope(p);
    stmt *block = parse_items(p);
    close_scope(p);
    return block;
}

static expr *parse_bracketed(parser *p) {
    expect(p, '(');
    expr *e = parse_expression(p);
    expect(p, ')');
    return e;
}

static stmt *parse_loop_body(parser *p) {
    p->loops++;
    stmt *body = parse_statement(p);
    p->loops--;
    return body;
}

static stmt *parse_expression_statement(parser *p) {
    if (is_identifier(p->next) && !p->next->word->symbol && is_identifier(p->next + 1))
        MISTAKE(p, p->next, "'%s' is not a type", p->next->word->text);
    stmt *s = new_stmt(p, next_code(p) == ';' ? S_BLOCK : S_EXPR, p->next);
    if (s->kind == S_EXPR) s->value = parse_expression(p);
    expect(p, ';');
    return s;
}

/* A block of the initialisers and the loop. */
static stmt *parse_for(parser *p, stmt *loop) {
    stmt *block = new_stmt(p, S_BLOCK, loop->token), **link = &block->body;
    expect(p, '(');
    open_scope(p);
    *link = at_declaration(p) ? parse_declaration(p) : parse_expression_statement(p);
    while (*link) link = &(*link)->next;
    *link = loop;
    if (next_code(p) != ';') loop->value = make_test(p, parse_expression(p));
    expect(p, ';');
    if (next_code(p) != ')') loop->step = parse_expression(p);
    expect(p, ')');
    loop->body = parse_loop_body(p);
    close_scope(p);
    return block;
}

static void parse_switch(parser *p, stmt *s) {
    s->value = promote(p, parse_bracketed(p));
    if (!is_integer(s->value->type))
        MISTAKE(p, s->token, "a switch needs an integer, not %s", TEXT_OF(p, s->value->type));
    s->value = see_all_bits(p, s->value, s->value);
    stmt *outer = p->in_switch;
    p->in_switch = s;
    s->body = parse_statement(p);
    p->in_switch = outer;
}

static expr *parse_case_value(parser *p) {
    expr *e = parse_integer(p);
    bool changes_sign = e->integer < 0 && is_signed(e->type) != is_signed(p->in_switch->value->type);
    reject_long_long(p, e->first, changes_sign && p->in_switch->value->is_long_long);
    e->type = p->in_switch->value->type;
    e->integer = wrap_integer(e->type, e->integer);
    return e;
}

static void parse_case(parser *p, stmt *s) {
    if (!p->in_switch) MISTAKE(p, s->token, "'%s' outside a switch", s->token->word->text);
    if (s->token->word->code == K_CASE) s->value = parse_case_value(p);
    if (s->value && accept(p, P_ELLIPSIS)) s->step = parse_case_value(p);
    s->label = intern_text(p->words, arena_format(p->arena, "yoke_case%td", s->token - p->tree.tokens.items));
    s->next_case = p->in_switch->next_case;
    p->in_switch->next_case = s;
    expect(p, ':');
    s->body = parse_statement(p);
}

static void parse_return(parser *p, stmt *s) {
    const type *result = p->function->type->element;
    if (next_code(p) != ';')
        s->value = convert_implicitly(p, parse_expression(p), result);
    else if (result->kind != T_VOID)
        REJECT(p, s->token, "'%s' must return %s", p->function->name->text, TEXT_OF(p, result));
    if (s->value && p->function->type->pointee.is_long_long) store_long_long(p, SHARED_WIDE_BIT, s->value);
    expect(p, ';');
}

static stmt *parse_keyword_statement(parser *p, stmt_kind kind) {
    stmt *s = new_stmt(p, kind, advance(p));
    switch (kind) {
    case S_IF:
        s->value = make_test(p, parse_bracketed(p));
        s->body = parse_statement(p);
        if (accept(p, K_ELSE)) s->otherwise = parse_statement(p);
        break;
    case S_LOOP:
        if (s->token->word->code == K_FOR) return parse_for(p, s);
        s->value = make_test(p, parse_bracketed(p));
        s->body = parse_loop_body(p);
        break;
    case S_DO:
        s->body = parse_loop_body(p);
        expect(p, K_WHILE);
        s->value = make_test(p, parse_bracketed(p));
        expect(p, ';');
        break;
    case S_SWITCH: parse_switch(p, s); break;
    case S_CASE: parse_case(p, s); break;
    case S_RETURN: parse_return(p, s); break;
    case S_LABEL:
        s->label = s->token->word;
        if (map_find(&p->labels, (uintptr_t)s->label) == p->function)
            MISTAKE(p, s->token, "there are two labels '%s'", s->label->text);
        *map_place(p->arena, &p->labels, (uintptr_t)s->label) = p->function;
        expect(p, ':');
        s->body = parse_statement(p);
        break;
    case S_GOTO:
        s->label = expect_identifier(p)->word;
        ARENA_PUSH(p->arena, p->gotos, s);
        expect(p, ';');
        break;
    default:
        if (!p->loops && (kind == S_CONTINUE || !p->in_switch))
            MISTAKE(p, s->token, "'%s' outside a loop", s->token->word->text);
        expect(p, ';');
    }
    return s;
}

static stmt_kind kind_of_next(const parser *p) {
    switch (next_code(p)) {
    case '{': return S_BLOCK;
    case K_IF: return S_IF;
    case K_FOR:
    case K_WHILE: return S_LOOP;
    case K_DO: return S_DO;
    case K_SWITCH: return S_SWITCH;
    case K_CASE:
    case K_DEFAULT: return S_CASE;
    case K_BREAK: return S_BREAK;
    case K_CONTINUE: return S_CONTINUE;
    case K_RETURN: return S_RETURN;
    case K_GOTO: return S_GOTO;
    default: return at_label(p) ? S_LABEL : S_EXPR;
    }
}

static stmt *parse_statement(parser *p) {
    nest(p);
    parse_attributes(p, &(attributes){0});
    stmt_kind kind = kind_of_next(p);
    stmt *s = kind == S_BLOCK  ? parse_block(p)
              : kind == S_EXPR ? parse_expression_statement(p)
                               : parse_keyword_statement(p, kind);
    unnest(p);
    return s;
}

void parse_body(parser *p, function *f) {
    p->function = f;
    p->gotos.count = 0;
    open_scope(p);
    for (size_t i = 0; i < f->type->params.count; i++) {
        variable *param = f->type->params.items[i];
        if (param->type->size < 0) REJECT(p, param->token, "the size of %s is not known", TEXT_OF(p, param->type));
        if (param->name)
            declare(p, param->token, false)->variable = param;
        else if (f->is_kernel)
            REJECT(p, param->first, "a kernel's parameter needs a name");
    }
    f->body = parse_items(p);
    close_scope(p);
    for (size_t i = 0; i < p->gotos.count; i++) {
        const stmt *jump = p->gotos.items[i];
        if (map_find(&p->labels, (uintptr_t)jump->label) != f)
            MISTAKE(p, jump->token, "there is no label '%s'", jump->label->text);
    }
    p->function = NULL;
}
