/* Cuts a C file into its declarations, by brackets alone: host code may be anything that its compiler takes. */
#include "gen/gen.h"

#include <stdlib.h>

void check_brackets(generator *g) {
    static const char openers[] = "([{", closers[] = ")]}";
    LIST(const token *) open = {0};
    for (const token *t = g->host.items; t->kind != TOKEN_END; t++) {
        if (nesting_of(t) > 0) ARENA_PUSH(g->arena, open, t);
        if (nesting_of(t) >= 0) continue;
        if (!open.count) error_at(g->arena, t->at, "this '%s' closes nothing", t->word->text);
        const token *last = open.items[--open.count];
        char wanted = closers[strchr(openers, last->word->code) - openers];
        if (t->word->code != wanted)
            error_at(g->arena, t->at, "expected '%c', for the '%s' on line %u", wanted, last->word->text,
                     last->at.line);
    }
    if (open.count) error_at(g->arena, open.items[open.count - 1]->at, "this bracket is never closed");
}

const token *next_at_depth(const token *t, const token *end, int code) {
    while (t < end && t->word->code != code) t = closing_bracket(t) + 1;
    return MIN(t, end);
}

/* In C, OpenCL's keywords are names. */
bool is_c_name(const token *t) {
    int code = t->word->code;
    return t->kind == TOKEN_NAME && (!code || (code >= K_GLOBAL && code <= K_WRITE_ONLY) || code == K_KERNEL ||
                                     code == K_VEC_STEP || spells(t, "bool"));
}

bool takes_operand(const token *t) {
    int code = t->word->code;
    return t[1].word->code == '(' &&
           (code == K_ATTRIBUTE || code == K_TYPEOF || code == K_ALIGNAS || code == K_STATIC_ASSERT ||
            spells(t, "__asm__") || spells(t, "asm") || spells(t, "typeof"));
}

typedef struct scan {
    generator *g;
    section *section;
    declared_names *names;
    bool is_typedef, is_const, is_extern, is_pointer, has_value, has_variables;
    const token *types_end;
} scan;

static void list_name(scan *s, const token *t, bool is_tag) {
    ARENA_PUSH(s->g->arena, *s->names, (declared_name){t, is_tag, s->section});
}

/* Takes "struct name", and its braces if it has them. Returns the last token. */
static const token *scan_tagged(scan *s, const token *t) {
    bool is_enum = t->word->code == K_ENUM;
    while (takes_operand(t + 1)) t = closing_bracket(t + 2);
    const token *tag = is_c_name(t + 1) ? ++t : NULL;
    if (t[1].word->code != '{') return t;
    if (tag) list_name(s, tag, true);
    const token *close = closing_bracket(++t);
    for (t++; t < close; t++)
        if (is_tagged(t))
            t = scan_tagged(s, t);
        else if (is_enum && is_c_name(t) && (t[-1].word->code == '{' || t[-1].word->code == ','))
            list_name(s, t, false);
        else if (is_enum)
            t = closing_bracket(t);
    while (takes_operand(close + 1)) close = closing_bracket(close + 2);
    s->types_end = close + 1;
    return close;
}

static bool is_declared_at(const token *t) {
    if (!is_c_name(t)) return false;
    if (t[1].word->code == '(') return t[2].word->code != '*';
    while (takes_operand(t + 1)) t = closing_bracket(t + 2); /* an attribute may follow a type's name too */
    int next = t[1].word->code;
    return next && next < 128 && strchr("[,;=)", next);
}

static const token *scan_name(scan *s, const token *t) {
    bool is_function = t[1].word->code == '(';
    list_name(s, t, false);
    s->has_variables |= !is_function;
    if (!s->section->name || (is_function && !s->section->params_end)) s->section->name = t;
    return is_function ? s->section->params_end = closing_bracket(t + 1) : t;
}

/* Returns the last token of what starts at `t`. */
static const token *scan_part(scan *s, const token *t) {
    int code = t->word->code;
    if (takes_operand(t)) return closing_bracket(t + 1);
    if (is_tagged(t)) return scan_tagged(s, t);
    if (is_declared_at(t)) return scan_name(s, t);
    if (code == '[' || (code == '(' && t > s->section->first && t[-1].word->code == ')')) return closing_bracket(t);
    while (code == '=' && t[1].kind != TOKEN_END && t[1].word->code != ',' && t[1].word->code != ';')
        t = closing_bracket(t + 1);
    s->section->is_kernel |= spells(t, "__yoke_kernel");
    s->has_value |= code == '=';
    s->is_typedef |= code == K_TYPEDEF;
    s->is_const |= code == K_CONST;
    s->is_extern |= code == K_EXTERN;
    s->is_pointer |= code == '*';
    return t;
}

static section_kind kind_of(const scan *s) {
    if (s->section->body) return SECTION_FUNCTION;
    if (s->is_typedef || !s->section->name) return SECTION_TYPES;
    if (!s->has_variables) return SECTION_PROTOTYPE;
    return s->is_const && s->has_value && !s->is_pointer ? SECTION_CONSTANTS : SECTION_VARIABLES;
}

section *scan_section(generator *g, const token *first, declared_names *names) {
    size_t names_before = g->names.count;
    scan s = {g, ARENA_NEW(g->arena, section, 1), .names = names};
    const token *t = s.section->first = first;
    while (first->kind != TOKEN_PRAGMA && t[1].kind != TOKEN_END && t->word->code != ';' && t->word->code != '{')
        t = scan_part(&s, t) + 1;
    if (t->word->code == '{' && s.section->params_end) s.section->body = t;
    s.section->end = t->kind == TOKEN_END ? t : closing_bracket(t) + 1;
    s.section->kind = kind_of(&s);
    if (s.section->kind < SECTION_FUNCTION || !s.types_end || names != &g->names) return s.section;

    /* Devices may want the type of a host's variable, or of a function's result. */
    section *types = arena_copy(g->arena, &(section){SECTION_TYPES, first, s.types_end, .name = NULL}, sizeof(section));
    while (!is_tagged(types->first)) types->first++;
    for (declared_name *n = g->names.items + names_before; n->token < s.types_end && n->token != s.section->name; n++)
        n->section = types;
    ARENA_PUSH(g->arena, g->sections, types);
    return s.section;
}

/* Definitions come before the mere declarations of a name. */
static int compare_names(const void *left, const void *right) {
    const declared_name *a = left, *b = right;
    if (a->token->word != b->token->word) return (uintptr_t)a->token->word < (uintptr_t)b->token->word ? -1 : 1;
    if (a->is_tag != b->is_tag) return a->is_tag - b->is_tag;
    return (a->section ? (int)a->section->kind : -1) - (b->section ? (int)b->section->kind : -1);
}

void find_sections(generator *g, token_list tokens, bool is_library) {
    for (const token *t = tokens.items; t->kind != TOKEN_END;) {
        section *s = scan_section(g, t, &g->names);
        s->is_library = is_library;
        ARENA_PUSH(g->arena, g->sections, s);
        t = s->end;
    }
    if (g->names.count) qsort(g->names.items, g->names.count, sizeof *g->names.items, compare_names);
}

section *section_named(const generator *g, const word *name, bool is_tag) {
    const declared_name key = {&(token){.word = (word *)name}, is_tag, NULL}, *at = g->names.items;
    for (size_t left = g->names.count; left;) {
        bool is_later = compare_names(&key, at + left / 2) > 0;
        at += is_later ? left / 2 + 1 : 0;
        left = is_later ? left - left / 2 - 1 : left / 2;
    }
    return at < g->names.items + g->names.count && at->token->word == name && at->is_tag == is_tag ? at->section : NULL;
}

typedef LIST(section *) section_list;

static void want(generator *g, section *s, section_list *todo) {
    if (!s || s->is_wanted || s->kind >= SECTION_PROTOTYPE) return;
    s->is_wanted = true;
    ARENA_PUSH(g->arena, *todo, s);
}

/* By spelling, so a local variable may bring in a host function of its name. That one's errors then go untold. */
void want_kernels(generator *g) {
    section_list todo = {0};
    for (size_t i = 0; i < g->sections.count; i++)
        if (g->sections.items[i]->is_kernel || g->sections.items[i]->first->kind == TOKEN_PRAGMA)
            want(g, g->sections.items[i], &todo);
    while (todo.count) {
        const section *s = todo.items[--todo.count];
        for (const token *t = s->first; t < s->end && !s->is_library; t++) {
            if (!is_c_name(t) || is_member_name(s, t)) continue;
            const word *mapped = library_function(g, t->word);
            want(g, section_named(g, mapped ? mapped : t->word, false), &todo);
            want(g, section_named(g, t->word, true), &todo);
        }
    }
}
