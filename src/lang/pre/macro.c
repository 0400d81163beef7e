/* Defining and expanding macros. */
#include "lang/pre/preprocessor.h"

static slice slice_of(token_list list) {
    return list.count ? (slice){list.items, list.items + list.count} : (slice){0};
}

static const token *read_params(preprocessor *pp, macro *m, slice line, place at) {
    const token *t = line.first;
    if (t < line.end && t->word->code == ')') return t + 1;
    while (t < line.end && (t->kind == TOKEN_NAME || t->word->code == P_ELLIPSIS)) {
        ARENA_PUSH(pp->arena, m->params, t->kind == TOKEN_NAME ? t->word : intern_text(pp->words, "__VA_ARGS__"));
        t += t->kind == TOKEN_NAME;
        m->variadic = t < line.end && t->word->code == P_ELLIPSIS;
        t += m->variadic;
        if (t < line.end && t->word->code == ')') return t + 1;
        if (t == line.end || m->variadic || t++->word->code != ',') break;
    }
    error_at(pp->arena, at, "cannot read this macro's parameters");
}

static int param_index(const macro *m, const token *t) {
    for (size_t i = 0; i < m->params.count; i++)
        if (m->params.items[i] == t->word) return (int)i;
    return -1;
}

void define_macro(preprocessor *pp, slice line, place at) {
    if (line.first == line.end || line.first->kind != TOKEN_NAME) error_at(pp->arena, at, "expected a macro's name");
    macro *m = ARENA_NEW(pp->arena, macro, 1);
    m->body = (slice){line.first + 1, line.end};
    if (m->body.first < line.end && m->body.first->word->code == '(' && !m->body.first->after_space) {
        m->kind = MACRO_FUNCTION;
        m->body.first = read_params(pp, m, (slice){line.first + 2, line.end}, at);
    }
    for (const token *t = m->body.first; t < line.end; t++) {
        if (t->word->code == P_PASTE && (t == m->body.first || t + 1 == line.end))
            error_at(pp->arena, at, "'##' needs a token on each side");
        if (t->word->code == '#' && m->kind == MACRO_FUNCTION && (t + 1 == line.end || param_index(m, t + 1) < 0))
            error_at(pp->arena, at, "'#' must be followed by a parameter");
    }
    line.first->word->macro = m;
}

static token read_raw(preprocessor *pp) {
    if (pp->has_put_back) {
        pp->has_put_back = false;
        return pp->put_back;
    }
    token t;
    for (;;) {
        if (!pp->pending.count) {
            t = read_from_files(pp);
            break;
        }
        pending *top = &pp->pending.items[pp->pending.count - 1];
        if (top->rest.first != top->rest.end) {
            t = *top->rest.first++;
            break;
        }
        if (top->is_barrier) return (token){.word = intern_text(pp->words, "")};
        top->macro->expanding = false;
        pp->pending.count--;
    }
    t.painted |= t.word->macro && t.word->macro->expanding;
    return t;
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

static token quote(preprocessor *pp, const char *text, token like) {
    writer quoted = {.arena = pp->arena};
    write_text(&quoted, "\"");
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || *text == '\n') write_text(&quoted, "\\");
        write_bytes(&quoted, *text == '\n' ? "n" : text, 1);
    }
    write_text(&quoted, "\"");
    return make_token(pp, TOKEN_STRING, quoted.text, like);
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

static argument *read_arguments(preprocessor *pp, const macro *m, token name) {
    size_t wanted = m->params.count, given = 1;
    argument *args = ARENA_NEW(pp->arena, argument, wanted + 1);
    for (int depth = 0;;) {
        token t = read_raw(pp);
        if (t.kind == TOKEN_END) error_at(pp->arena, name.at, "the arguments of '%s' never end", name.word->text);
        if (t.word->code == ')' && !depth) break;
        depth += (t.word->code == '(') - (t.word->code == ')');
        count_tokens(pp, 1, name.at);
        if (t.word->code == ',' && !depth && !(m->variadic && given == wanted))
            given++;
        else
            ARENA_PUSH(pp->arena, args[MIN(given - 1, wanted)].raw, t);
    }
    if (!wanted && given == 1 && !args[0].raw.count) given = 0;
    if (given != wanted && !(m->variadic && given + 1 == wanted))
        error_at(pp->arena, name.at, "macro '%s' takes %zu arguments, but is given %zu", name.word->text, wanted,
                 given);
    return args;
}

/* What the body's token at *cursor stands for. `own` is room for one token. */
static slice operand(preprocessor *pp, const macro *m, argument *args, const token **cursor, bool raw, token *own) {
    const token *t = *cursor;
    if (args && t->word->code == '#') {
        *own = quote(pp, spell_slice(pp, slice_of(args[param_index(m, ++*cursor)].raw)), *own);
        return (slice){own, own + 1};
    }
    int index = param_index(m, t);
    if (!args || index < 0) return (slice){own, own + 1};
    argument *arg = &args[index];
    if (raw) return slice_of(arg->raw);
    if (!arg->is_expanded) arg->expanded = expand_slice(pp, slice_of(arg->raw));
    arg->is_expanded = true;
    return arg->expanded;
}

static slice substitute(preprocessor *pp, const macro *m, argument *args, token name) {
    token_list out = {0};
    bool left_is_empty = true;
    for (const token *t = m->body.first; t < m->body.end; t++) {
        bool pasted = t->word->code == P_PASTE;
        t += pasted;
        token own = *t;
        own.at = name.at;
        bool raw = pasted || (t + 1 < m->body.end && t[1].word->code == P_PASTE);
        bool comma_before_rest = pasted && m->variadic && t[-2].word->code == ',' && out.count &&
                                 param_index(m, t) == (int)m->params.count - 1;
        slice part = operand(pp, m, args, &t, raw, &own);
        bool is_empty = part.first == part.end;
        size_t start = out.count;
        if (comma_before_rest) {
            out.count -= is_empty; /* GNU's ", ## __VA_ARGS__" */
        } else if (pasted && !left_is_empty && !is_empty) {
            out.items[start - 1] = paste(pp, out.items[start - 1], *part.first++);
            start = SIZE_MAX;
        }
        count_tokens(pp, 1 + (size_t)(part.end - part.first), name.at);
        for (; part.first != part.end; part.first++) ARENA_PUSH(pp->arena, out, *part.first);
        if (start < out.count && !comma_before_rest) out.items[start].after_space = own.after_space;
        left_is_empty = is_empty && (left_is_empty || !pasted);
    }
    if (out.count) out.items[0].after_space = name.after_space;
    return slice_of(out);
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
        if (m->kind == MACRO_FILE) return quote(pp, t.at.file, t);
        if (m->kind == MACRO_LINE || m->kind == MACRO_COUNTER)
            return make_token(pp, TOKEN_NUMBER,
                              arena_format(pp->arena, "%u", m->kind == MACRO_LINE ? t.at.line : pp->counter++), t);
        argument *args = NULL;
        if (m->kind == MACRO_FUNCTION) {
            pp->put_back = read_raw(pp);
            pp->has_put_back = pp->put_back.word->code != '(';
            if (pp->has_put_back) return t;
            args = read_arguments(pp, m, t);
        }
        pending expansion = {substitute(pp, m, args, t), m, false};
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
