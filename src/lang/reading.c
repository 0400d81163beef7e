#include "lang/reading.h"

#include "lang/generic/generic.h"
#include "lang/parse/parse.h"

static token_list read_tokens(word_table *words, arena *a, const source *input) {
    words_start(words, a);
    return preprocess(words, input);
}

tree read_tree(word_table *words, token_list tokens, verdict *out) {
    arena *a = words->arena;
    tree first = parse(words, tokens, out);
    const char *text = name_address_spaces(a, &first);
    if (!text) return first;
    tree second = parse(words, read_tokens(words, a, &(source){"<generic>", text, .length = strlen(text)}), NULL);
    if (second.mixes_spaces)
        error_at(a, tokens.items->at, "these generic pointers cannot be followed. Name their address spaces.");
    return second;
}

static bool needs_driver(word_table *words, token_list tokens) {
    arena *a = words->arena;
    jmp_buf escape, *outer = a->escape;
    verdict *judged = ARENA_NEW(a, verdict, 1);
    a->escape = &escape;
    if (setjmp(escape)) {
        a->escape = outer;
        if (yoke_error_status() != YOKE_ERROR_COMPILE) arena_escape(a);
        return *judged == MAY_SUIT_DRIVER;
    }
    read_tree(words, tokens, judged);
    a->escape = outer;
    return false;
}

static bool has_code(token_list tokens) {
    const token *t = tokens.items;
    while (t->kind != TOKEN_END && t->word->code != '{') t++;
    return t->kind != TOKEN_END;
}

token_list read_source(word_table *words, arena *a, const source *input) {
    token_list tokens = read_tokens(words, a, input);
    bool asks = false;
    for (size_t i = 0; i < words->supplied.count; i++) asks |= words->supplied.items[i]->is_spelled;
    if (!asks || !has_code(tokens)) return tokens;
    source again = *input;
    again.is_for_drivers = input->is_cpp || needs_driver(words, tokens);
    again.on_include = again.is_for_drivers ? input->on_include : NULL;
    return read_tokens(words, a, &again);
}
