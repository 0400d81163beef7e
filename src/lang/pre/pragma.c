/* Pragmas: those about macros and files are obeyed here, and the rest are kept as tokens. */
#include "lang/pre/preprocessor.h"

#include "base/file.h"
#include "lang/literal.h"

static word *quoted_name(preprocessor *pp, slice line, place at) {
    if (line.end - line.first < 4 || line.first[2].kind != TOKEN_STRING)
        error_at(pp->arena, at, "#pragma %s needs (\"a name\")", line.first->word->text);
    return intern(pp->words, line.first[2].word->text + 1, line.first[2].word->length - 2);
}

static void push_macro(preprocessor *pp, word *name) {
    ARENA_PUSH(pp->arena, pp->saved, (saved_macro){name, name->macro});
}

static void pop_macro(preprocessor *pp, word *name) {
    size_t i = pp->saved.count;
    while (i && pp->saved.items[i - 1].name != name) i--;
    if (!i) return;
    name->macro = pp->saved.items[i - 1].macro;
    pp->saved.items[i - 1].name = NULL;
}

static void forget_macros(word_table *words) {
    for (size_t i = 0; i < words->bucket_count; i++)
        for (word *w = words->buckets[i]; w; w = w->next) w->macro = NULL;
}

void add_pragma(preprocessor *pp, slice line, place at) {
    if (line.first == line.end) return;
    if (is_word(line.first, "once")) {
        ARENA_PUSH(pp->arena, pp->included_once, identity_of_file(pp, current_file(pp)->path));
        return;
    }
    if (is_word(line.first, "yoke") && line.end - line.first == 2 && is_word(line.first + 1, "preprocessed"))
        return forget_macros(pp->words);
    if (is_word(line.first, "push_macro")) return push_macro(pp, quoted_name(pp, line, at));
    if (is_word(line.first, "pop_macro")) return pop_macro(pp, quoted_name(pp, line, at));
    /* The driver sees none of the user's macros, so expand them where it would. */
    slice rest = {line.first + 1, line.end};
    if (!is_word(line.first, "OPENCL") && !is_word(line.first, "STDC")) rest = expand_slice(pp, rest);
    const char *text = arena_format(pp->arena, "#pragma %s %s", line.first->word->text, spell_slice(pp, rest));
    ARENA_PUSH(pp->arena, pp->output, (token){.word = intern_text(pp->words, text), .at = at, .kind = TOKEN_PRAGMA});
}

void read_pragma_operator(preprocessor *pp, place at) {
    token open = read_expanded(pp), text = read_expanded(pp), close = read_expanded(pp);
    if (open.word->code != '(' || text.kind != TOKEN_STRING || close.word->code != ')')
        error_at(pp->arena, at, "_Pragma takes one string");
    writer plain = {.arena = pp->arena};
    read_string(&plain, &text);
    token_list tokens = tokenize(pp->words, at.file, plain.text, plain.length);
    add_pragma(pp, (slice){tokens.items, tokens.items + tokens.count - 1}, at);
}
