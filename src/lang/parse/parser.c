#include "lang/parse/parser.h"

/* Pragmas may stand anywhere. */
static void pass_pragmas(parser *p) {
    for (; p->next->kind == TOKEN_PRAGMA; p->next++)
        if (!p->last_pragma || p->next > p->last_pragma) obey_pragma(p, p->last_pragma = p->next);
}

const token *advance(parser *p) {
    const token *taken = p->next;
    if (taken->kind != TOKEN_END) p->next++;
    pass_pragmas(p);
    return taken;
}

const token *last_taken(const parser *p) {
    const token *t = p->next - 1;
    while (t->kind == TOKEN_PRAGMA) t--;
    return t;
}

const token *accept(parser *p, int code) { return next_code(p) == code ? advance(p) : NULL; }

void reject_next(parser *p, const char *expected) {
    if (is_never_expected(p)) note_mistake(p, p->next);
    if (p->next->kind == TOKEN_END) REJECT(p, p->next, "expected %s, but the source ends", expected);
    REJECT(p, p->next, "expected %s before '%s'", expected, p->next->word->text);
}

const token *expect(parser *p, int code) {
    if (next_code(p) == code) return advance(p);
    bool is_after_keyword = code == '(' && p->next[-1].word->code >= K_IF && p->next[-1].word->code <= K_SWITCH;
    if (is_after_keyword || code == ';' || code == ')' || code == ']') note_mistake(p, p->next);
    if (code == ';' && p->next > p->tree.tokens.items && p->next[-1].at.line != p->next->at.line) {
        place end = p->next[-1].at; /* the mistake is on the line that lacks it */
        end.column += (uint32_t)p->next[-1].word->length;
        if (end.spot && starts_with(end.spot, p->next[-1].word->text)) end.spot += p->next[-1].word->length;
        error_at(p->arena, end, "expected ';'");
    }
    reject_next(p, code == K_WHILE ? "'while'" : (char[]){'\'', (char)code, '\'', 0});
}

const token *expect_identifier(parser *p) {
    if (!is_identifier(p->next)) reject_next(p, "a name");
    return advance(p);
}

void skip_brackets(parser *p) {
    expect(p, '(');
    for (int depth = 1; depth; advance(p)) {
        if (p->next->kind == TOKEN_END) reject_next(p, "')'");
        depth += (next_code(p) == '(') - (next_code(p) == ')');
    }
}

void check_depth(parser *p, const token *at, const char *what, unsigned depth, unsigned most) {
    if (depth <= most) return;
    if (p->verdict) *p->verdict = IS_TOO_DEEP;
    REJECT(p, at, "%s deeper than the limit of %u", what, most);
}

void nest(parser *p) { check_depth(p, p->next, "this nests", ++p->nesting, MOST_NESTING); }

void close_scope(parser *p) {
    for (; p->newest && p->newest->scope == p->scope; p->newest = p->newest->older)
        *(p->newest->is_tag ? &p->newest->name->tag : &p->newest->name->symbol) = p->newest->shadowed;
    p->scope--;
}

symbol *declare(parser *p, const token *name, bool is_tag) {
    symbol **slot = is_tag ? &name->word->tag : &name->word->symbol, *s = ARENA_NEW(p->arena, symbol, 1);
    if (*slot && (*slot)->scope == p->scope) MISTAKE(p, name, "'%s' is declared twice", name->word->text);
    *s = (symbol){.name = name->word, .is_tag = is_tag, .scope = p->scope, .shadowed = *slot, .older = p->newest};
    return p->newest = *slot = s;
}

const symbol *use_name(parser *p, const token *name) {
    const symbol *s = name->word->symbol;
    if (s && s->spelling) ARENA_PUSH(p->arena, p->tree.respellings, (respelling){name, s->spelling});
    return s;
}

static void declare_constant(parser *p, const char *name, type_kind kind, double value) {
    token named = {.word = intern_text(p->words, name)};
    const type *t = scalar_type(kind);
    expr *e = integer_expr(p, t, is_real(t) ? 0 : (int64_t)value, p->next);
    if (is_real(t)) {
        e->kind = E_REAL;
        e->real = rounded_real(t, value);
    }
    e->varies_by_driver = is_drivers_constant(name) && (starts_with(name, "CLK_") || starts_with(name, "FP_"));
    symbol *s = declare(p, &named, false);
    s->value = e;
    if (!is_drivers_constant(name)) s->spelling = arena_format(p->arena, "%d", (int)value);
}

/* Scope 0 holds what the language declares. Only the type names that this source uses are entered. */
static void declare_language(parser *p) {
    for (const named_constant *c = named_constants; c->name; c++) declare_constant(p, c->name, c->type, c->value);
    declare_constant(p, "false", T_BOOL, 0);
    declare_constant(p, "true", T_BOOL, 1);
    for (size_t i = 0; i < p->words->bucket_count; i++)
        for (word *w = p->words->buckets[i]; w; w = w->next) {
            const type *t = w->code || !w->length ? NULL : type_named(w->text, w->length);
            if (t) declare(p, &(token){.word = w}, false)->type = t;
            if (t && later_type_named(w->text, w->length)) w->symbol->spelling = t->name;
            if (t && t->kind == T_SAMPLER) w->symbol->spelling = "int";
        }
}

void resume_at(parser *p, const token *next) {
    while (p->scope > 1) close_scope(p);
    p->function = NULL;
    p->in_switch = NULL;
    p->rejected = NULL;
    p->nesting = p->loops = 0;
    p->gotos.count = 0;
    p->next = next;
    pass_pragmas(p);
}

parser start_parser(word_table *words, token_list tokens) {
    parser p = {.arena = words->arena, .words = words, .tree.tokens = tokens};
    resume_at(&p, tokens.items);
    declare_language(&p);
    open_scope(&p);
    return p;
}

tree parse(word_table *words, token_list tokens, verdict *out) {
    parser p = start_parser(words, tokens);
    p.verdict = out;
    while (p.next->kind != TOKEN_END)
        if (!accept(&p, ';')) parse_declaration(&p);
    check_long_longs(&p);
    return p.tree;
}
