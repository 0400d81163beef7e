/* Defining macros. */
#include "lang/pre/preprocessor.h"

static const token *read_params(preprocessor *pp, macro *m, slice line, place at) {
    const token *t = line.first;
    if (t < line.end && t->word->code == ')') return t + 1;
    while (t < line.end && (t->kind == TOKEN_NAME || t->word->code == P_ELLIPSIS)) {
        if (m->params.count == MOST_PARAMS)
            error_at(pp->arena, at, "this macro has more than the limit of %d parameters", MOST_PARAMS);
        if (param_index(m, t) >= 0) error_at(pp->arena, at, "two parameters are called '%s'", t->word->text);
        ARENA_PUSH(pp->arena, m->params, t->kind == TOKEN_NAME ? t->word : intern_text(pp->words, "__VA_ARGS__"));
        t += t->kind == TOKEN_NAME;
        m->variadic = t < line.end && t->word->code == P_ELLIPSIS;
        t += m->variadic;
        if (t < line.end && t->word->code == ')') return t + 1;
        if (t == line.end || m->variadic || t++->word->code != ',') break;
    }
    error_at(pp->arena, at, "cannot read this macro's parameters");
}

int param_index(const macro *m, const token *t) {
    for (size_t i = 0; i < m->params.count; i++)
        if (m->params.items[i] == t->word) return (int)i;
    return -1;
}

const token *end_of_option(const macro *m, const token *t) {
    if (!m->variadic || !is_word(t, "__VA_OPT__") || t + 1 == m->body.end || t[1].word->code != '(') return NULL;
    for (int depth = 0; ++t < m->body.end && !is_word(t, "__VA_OPT__");)
        if (!(depth += (t->word->code == '(') - (t->word->code == ')'))) return t;
    return NULL;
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
        const token *close = end_of_option(m, t);
        if (m->variadic && !close && is_word(t, "__VA_OPT__"))
            error_at(pp->arena, at, "__VA_OPT__ needs brackets, with no other __VA_OPT__ inside");
        if ((t->word->code == P_PASTE && (t == m->body.first || t + 1 == line.end)) ||
            (close && (t[2].word->code == P_PASTE || close[-1].word->code == P_PASTE)))
            error_at(pp->arena, at, "'##' needs a token on each side");
        if (t->word->code == '#' && m->kind == MACRO_FUNCTION &&
            (t + 1 == line.end || (param_index(m, t + 1) < 0 && !end_of_option(m, t + 1))))
            error_at(pp->arena, at, "'#' must be followed by a parameter");
    }
    line.first->word->macro = m;
}
