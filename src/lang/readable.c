#include "lang/readable.h"

#include "lang/deep.h"
#include "lang/parse/parser.h"
#include "lang/patch.h"
#include "lang/reading.h"

typedef struct definition {
    const token *first, *body, *end; /* no body unless it is a function's */
    bool is_dropped;
} definition;

typedef struct reader {
    arena *arena;
    const source *input;
    word_table words;
    parser parser;
    LIST(definition) functions;
    map dropped; /* names */
    const char *unwanted, *text;
} reader;

/* A function has a name and its parameters before a brace, and no '='. */
static definition delimit(const token *first) {
    definition d = {first, NULL, first, false};
    bool has_params = false, has_value = false;
    for (int depth = 0; d.end->kind != TOKEN_END;) {
        const token *t = d.end++;
        has_params |= !depth && is_identifier(t) && t[1].word->code == '(';
        has_value |= !depth && t->word->code == '=';
        if (!depth && t->word->code == '{' && has_params && !has_value) d.body = t;
        depth += nesting_of(t);
        if (!depth && (d.body || t->word->code == ';')) break;
    }
    return d;
}

static bool parses(reader *r, definition d) {
    jmp_buf escape, *outer = r->arena->escape;
    const long_longs before = r->parser.wide;
    r->arena->escape = &escape;
    if (setjmp(escape)) {
        r->arena->escape = outer;
        r->parser.wide = before;
        if (yoke_error_status() != YOKE_ERROR_COMPILE) arena_escape(r->arena);
        return false;
    }
    for (resume_at(&r->parser, d.first); r->parser.next < d.end;)
        if (!accept(&r->parser, ';')) parse_declaration(&r->parser);
    check_long_longs(&r->parser);
    r->arena->escape = outer;
    return true;
}

static void drop(reader *r, definition *d) {
    int depth = 0;
    for (const token *t = d->first; t < d->body; depth += nesting_of(t++))
        if (!depth && is_identifier(t) && t[1].word->code == '(')
            *map_place(r->arena, &r->dropped, (uintptr_t)t->word) = r;
    d->is_dropped = true;
}

static bool drop_users(reader *r) {
    bool any = false;
    for (definition *d = r->functions.items; d < r->functions.items + r->functions.count; d++)
        for (const token *t = d->first; t < d->end && !d->is_dropped; t++)
            if (map_find(&r->dropped, (uintptr_t)t->word)) drop(r, d), any = true;
    return any;
}

static void read_all(void *user) {
    reader *r = user;
    token_list tokens = read_source(&r->words, r->arena, r->input);
    const token *end = tokens.items + tokens.count - 1;
    if (r->unwanted) *map_place(r->arena, &r->dropped, (uintptr_t)intern_text(&r->words, r->unwanted)) = r;
    r->parser = start_parser(&r->words, tokens);
    for (const token *t = tokens.items; t < end;) {
        while (t->kind == TOKEN_PRAGMA) t++;
        definition d = delimit(t);
        bool is_read = parses(r, d);
        if (!is_read && !d.body) return;
        if (!is_read) drop(r, &d);
        if (d.body) ARENA_PUSH(r->arena, r->functions, d);
        t = d.end;
    }
    if (!r->dropped.count) return;
    for (int round = 0; drop_users(r); round++)
        if (round == MOST_CALL_DEPTH) return;
    edit *edits = ARENA_NEW(r->arena, edit, tokens.count);
    for (const definition *d = r->functions.items; d < r->functions.items + r->functions.count; d++)
        for (const token *t = d->first; t < d->end && d->is_dropped; t++)
            if (!starts_with(t->word->text, "#pragma pack")) edits[t - tokens.items].instead = "";
    writer text = {.arena = r->arena};
    write_text(&text, PREPROCESSED);
    write_tokens(&text, tokens.items, end, edits);
    r->text = text.text;
}

const char *readable_part(arena *a, const source *input, const char *unwanted) {
    reader r = {.arena = a, .input = input, .unwanted = unwanted};
    run_deep(a, read_all, &r);
    return r.text;
}
