/* What the words of a C type say, where OpenCL C has fewer types. */
#include "gen/gen.h"

/* Whether the keyword stands among the type's other words, before `t` or on either side. */
bool has_beside(const section *s, const token *t, int code, bool only_before) {
    const token *at = t;
    while (at > s->first && is_type_word(at - 1)) at--;
    for (; is_type_word(at) && (at < t || !only_before); at++)
        if (at->word->code == code) return true;
    return false;
}

bool is_lone_long(const section *s, const token *t) {
    const token *last = t;
    while (is_type_word(last + 1)) last++;
    for (; last > t; last--)
        if (last->word->code == K_LONG) return false;
    return !has_beside(s, t, K_LONG, true);
}

/* Whether `t` makes a long long (for K_LONG) or a signed char (for K_CHAR). */
static bool is_twin(const section *s, const token *t, int code) {
    if (t->kind == TOKEN_NUMBER) return code == K_LONG && (strstr(t->word->text, "ll") || strstr(t->word->text, "LL"));
    return t->word->code == code && has_beside(s, t, code == K_LONG ? K_LONG : K_SIGNED, code == K_LONG);
}

static bool kernels_have_twin(const generator *g, int code) {
    for (size_t i = 0; i < g->sections.count; i++) {
        const section *s = g->sections.items[i];
        for (const token *t = s->first; s->is_wanted && t < s->end; t++)
            if (is_twin(s, t, code)) return true;
    }
    return false;
}

/* Through typedefs, each of which can only name earlier ones. */
static bool has_keyword(const generator *g, const token *t, const token *end, int code) {
    for (; t < end && t->word->code != '{'; t++) {
        const section *named = is_c_name(t) ? section_named(g, t->word, false) : NULL;
        bool is_typedef = named && named->kind == SECTION_TYPES && named->end <= t;
        if (t->word->code == code || (is_typedef && has_keyword(g, named->first, named->end, code))) return true;
    }
    return false;
}

/* Whether a value on a device can have the type of this association of a _Generic. */
bool is_possible_choice(generator *g, const section *s, const token *first, const token *colon) {
    bool names_long = false;
    for (const token *t = first; t < colon; t++)
        names_long |= t->word->code == K_LONG && is_lone_long(s, t) && !has_beside(s, t, K_DOUBLE, false);
    if (names_long && g->is_for_windows)
        error_at(g->arena, first->at, "devices cannot tell Windows' long from int. Choose by sizeof instead.");
    for (const token *t = first; t < colon; t++)
        if (spells(t, "_Complex") || (t->word->code == K_LONG && has_beside(s, t, K_DOUBLE, false))) return false;
    if ((has_keyword(g, first, colon, K_LONG) && !g->is_for_windows && kernels_have_twin(g, K_LONG)) ||
        (has_keyword(g, first, colon, K_CHAR) && kernels_have_twin(g, K_CHAR)))
        error_at(g->arena, first->at,
                 "devices cannot tell long long from long, nor signed char from char. Choose by sizeof instead.");
    return true;
}
