/* Expanding macros. */
#include "base/file.h"
#include "lang/pre/preprocessor.h"

static slice slice_of(token_list list) {
    return list.count ? (slice){list.items, list.items + list.count} : (slice){0};
}

/* What is being read, once finished expansions are closed. NULL means the file. */
static pending *innermost(preprocessor *pp) {
    for (; pp->pending.count; pp->pending.count--) {
        pending *top = &pp->pending.items[pp->pending.count - 1];
        if (top->rest.first != top->rest.end || top->is_barrier) return top;
        top->macro->expanding = false;
    }
    return NULL;
}

static token read_raw(preprocessor *pp) {
    pending *top = innermost(pp);
    if (top && top->rest.first == top->rest.end) return (token){.word = intern_text(pp->words, ""), .painted = true};
    token t = top ? *top->rest.first++ : read_from_files(pp);
    t.painted |= t.word->macro && t.word->macro->expanding;
    return t;
}

/* Looks past neither a directive nor the end of a file. */
static bool bracket_is_next(preprocessor *pp) {
    const pending *top = innermost(pp);
    if (!top) return current_file(pp)->next->word->code == '(';
    return top->rest.first != top->rest.end && top->rest.first->word->code == '(';
}

const char *spell_slice(preprocessor *pp, slice tokens) {
    writer text = {.arena = pp->arena};
    write_text(&text, "");
    for (const token *t = tokens.first; t < tokens.end; t++) {
        if (t > tokens.first && t->after_space) write_text(&text, " ");
        write_text(&text, t->word->text);
    }
    return text.text;
}

static token make_token(preprocessor *pp, token_kind kind, const char *text, token like) {
    count_tokens(pp, strlen(text) / 4, like.at);
    return (token){.word = intern_text(pp->words, text), .at = like.at, .kind = kind, .after_space = like.after_space};
}

static void write_escaped(writer *w, const char *text) {
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || *text == '\n') write_text(w, "\\");
        write_bytes(w, *text == '\n' ? "n" : text, 1);
    }
}

static token quote(preprocessor *pp, const char *text, token like) {
    writer quoted = {.arena = pp->arena};
    write_text(&quoted, "\"");
    write_escaped(&quoted, text);
    write_text(&quoted, "\"");
    return make_token(pp, TOKEN_STRING, quoted.text, like);
}

/* Only literals are escaped, so a backslash outside them starts an escape. */
static token stringify(preprocessor *pp, slice tokens, token like) {
    writer text = {.arena = pp->arena};
    write_text(&text, "\"");
    for (const token *t = tokens.first; t < tokens.end; t++) {
        if (t > tokens.first && t->after_space) write_text(&text, " ");
        if (is_word(t, "\\") && t + 1 < tokens.end && t[1].kind != TOKEN_STRING)
            write_text(&text, "\\");
        else
            write_escaped(&text, t->word->text);
    }
    write_text(&text, "\"");
    return make_token(pp, TOKEN_STRING, text.text, like);
}

static token paste(preprocessor *pp, token left, token right) {
    const char *text = arena_format(pp->arena, "%s%s", left.word->text, right.word->text);
    token_list tokens =
        text[0] == '/' && text[1] == '*' ? (token_list){0} : tokenize(pp->words, "", text, strlen(text));
    if (tokens.count != 2) error_at(pp->arena, left.at, "pasting makes '%s', which is not one token", text);
    count_tokens(pp, 8, left.at);
    return make_token(pp, tokens.items[0].kind, text, left);
}

typedef struct argument {
    token_list raw;
    slice expanded;
    bool is_expanded;
} argument;

typedef struct call {
    const macro *macro;
    token name;
    argument *args; /* NULL for a macro with no parameter list */
    uint32_t last_line;
    bool omits_rest; /* not even a comma stands for the variable arguments */
} call;

static uint32_t line_of(token t) { return t.call_end ? t.call_end : t.at.line; }

static void read_arguments(preprocessor *pp, call *c) {
    const macro *m = c->macro;
    size_t wanted = m->params.count, given = 1;
    c->args = ARENA_NEW(pp->arena, argument, wanted + 1);
    read_raw(pp);
    for (int depth = 0;;) {
        token t = read_raw(pp);
        if (t.kind == TOKEN_END) error_at(pp->arena, c->name.at, "the arguments of '%s' never end", c->name.word->text);
        c->last_line = line_of(t);
        if (t.word->code == ')' && !depth) break;
        depth += (t.word->code == '(') - (t.word->code == ')');
        count_tokens(pp, 1, c->name.at);
        if (t.word->code == ',' && !depth && !(m->variadic && given == wanted))
            given++;
        else
            ARENA_PUSH(pp->arena, c->args[MIN(given - 1, wanted)].raw, t);
    }
    if (!wanted && given == 1 && !c->args[0].raw.count) given = 0;
    c->omits_rest = m->variadic && given + 1 == wanted;
    if (given != wanted && !c->omits_rest)
        error_at(pp->arena, c->name.at, "macro '%s' takes %zu arguments, but is given %zu", c->name.word->text, wanted,
                 given);
}

static slice expanded(preprocessor *pp, argument *arg) {
    if (!arg->is_expanded) arg->expanded = expand_slice(pp, slice_of(arg->raw));
    arg->is_expanded = true;
    return arg->expanded;
}

static slice substitute(preprocessor *pp, const call *c, slice body);

/* What the body's token at *cursor stands for. `own` is room for one token. */
static slice operand(preprocessor *pp, const call *c, const token **cursor, bool raw, token *own) {
    const token *t = *cursor, *close = end_of_option(c->macro, t);
    if (close) {
        *cursor = close;
        slice rest = expanded(pp, &c->args[c->macro->params.count - 1]);
        return rest.first == rest.end ? rest : substitute(pp, c, (slice){t + 2, close});
    }
    if (c->args && t->word->code == '#') {
        ++*cursor;
        *own = stringify(pp, operand(pp, c, cursor, true, own), *own);
        return (slice){own, own + 1};
    }
    int index = c->args ? param_index(c->macro, t) : -1;
    return index < 0 ? (slice){own, own + 1} : raw ? slice_of(c->args[index].raw) : expanded(pp, &c->args[index]);
}

/* A long name or string counts as several tokens, since each copy of it is printed. */
static size_t weight_of(slice tokens) {
    size_t weight = 0;
    for (const token *t = tokens.first; t != tokens.end; t++) weight += 1 + t->word->length / 16;
    return weight;
}

static slice substitute(preprocessor *pp, const call *c, slice body) {
    const macro *m = c->macro;
    token_list out = {0};
    bool left_is_empty = true, owes_space = false;
    for (const token *t = body.first; t < body.end; t++) {
        bool pasted = t->word->code == P_PASTE;
        t += pasted;
        token own = *t;
        own.at = c->name.at;
        own.call_end = c->last_line;
        owes_space |= own.after_space && !pasted;
        bool raw = pasted || (t + 1 < body.end && t[1].word->code == P_PASTE);
        bool comma_before_rest = pasted && m->variadic && t[-2].word->code == ',' && out.count &&
                                 param_index(m, t) == (int)m->params.count - 1;
        slice part = operand(pp, c, &t, raw, &own);
        bool is_empty = part.first == part.end;
        size_t start = out.count;
        if (comma_before_rest) {
            out.count -= c->omits_rest; /* GNU's ", ## __VA_ARGS__" */
        } else if (pasted && !left_is_empty && !is_empty) {
            out.items[start - 1] = paste(pp, out.items[start - 1], *part.first++);
            start = SIZE_MAX;
        }
        count_tokens(pp, 1 + weight_of(part), c->name.at);
        for (; part.first != part.end; part.first++) ARENA_PUSH(pp->arena, out, *part.first);
        if (start < out.count && !comma_before_rest) out.items[start].after_space = owes_space;
        owes_space &= is_empty;
        left_is_empty = is_empty && (left_is_empty || !pasted);
    }
    if (out.count) out.items[0].after_space = c->name.after_space;
    return slice_of(out);
}

static token expand_special(preprocessor *pp, macro_kind kind, token t) {
    if (kind == MACRO_FILE || kind == MACRO_FILE_NAME)
        return quote(pp, kind == MACRO_FILE ? t.at.file : base_name(t.at.file), t);
    size_t value = kind == MACRO_LINE ? line_of(t) : kind == MACRO_COUNTER ? pp->counter++ : pp->files.count - 1;
    return make_token(pp, TOKEN_NUMBER, arena_format(pp->arena, "%zu", value), t);
}

static token read_defined(preprocessor *pp, token keyword) {
    token name = read_raw(pp);
    bool bracketed = name.word->code == '(';
    if (bracketed) name = read_raw(pp);
    if (name.kind != TOKEN_NAME || (bracketed && read_raw(pp).word->code != ')'))
        error_at(pp->arena, keyword.at, "'defined' needs a macro's name");
    return make_token(pp, TOKEN_NUMBER, name.word->macro ? "1" : "0", keyword);
}

token read_expanded(preprocessor *pp) {
    for (bool after_space = false;;) {
        token t = read_raw(pp);
        after_space = t.after_space |= after_space;
        if (pp->in_condition && same_text(t.word->text, "defined")) return read_defined(pp, t);
        macro *m = t.word->macro;
        if (!m || t.painted) return t;
        if (m->kind > MACRO_FUNCTION) return expand_special(pp, m->kind, t);
        if (m->kind == MACRO_FUNCTION && !bracket_is_next(pp)) return t;
        call c = {m, t, .last_line = line_of(t)};
        if (m->kind == MACRO_FUNCTION) read_arguments(pp, &c);
        pending expansion = {substitute(pp, &c, m->body), m, false};
        m->expanding = true;
        ARENA_PUSH(pp->arena, pp->pending, expansion);
    }
}

slice expand_slice(preprocessor *pp, slice tokens) {
    if (tokens.first == tokens.end) return tokens;
    if (++pp->depth > MOST_NESTING)
        error_at(pp->arena, tokens.first->at, "macro arguments nest deeper than the limit of %d", MOST_NESTING);
    ARENA_PUSH(pp->arena, pp->pending, (pending){.rest = tokens, .is_barrier = true});
    token_list out = {0};
    for (token t; (t = read_expanded(pp)).kind != TOKEN_END;) ARENA_PUSH(pp->arena, out, t);
    pp->pending.count--;
    pp->depth--;
    return slice_of(out);
}
