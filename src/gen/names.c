/* What C's names become in OpenCL C, which has many of its own. */
#include "gen/gen.h"

static bool is_among(const char *name, const char *list) {
    size_t length = strlen(name);
    for (const char *at = list; (at = strstr(at, name)); at++)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' ')) return true;
    return false;
}

/* C's macros for these take any real type, as the built-ins do. */
static const char same_on_devices[] = "printf isnan isinf isfinite isnormal signbit";

/* Drivers keep these for themselves, beside what the front end knows. */
static const char reserved[] = "generic pipe uniform quad complex imaginary queue_t ndrange_t clk_event_t "
                               "reserve_id_t main ctz to_global to_local to_private";

word *library_function(generator *g, const word *name) {
    const section *own = section_named(g, name, false);
    if (own && own->kind != SECTION_PROTOTYPE && !is_in_system_header(own->first)) return NULL;
    const char *plain = name->text + (starts_with(name->text, "__builtin_") ? strlen("__builtin_") : 0);
    if (is_among(plain, same_on_devices)) return intern_text(&g->words, plain);
    word *mapped = intern_text(&g->words, FORMAT(g, "libc_%s", plain));
    own = section_named(g, mapped, false);
    return own && own->is_library ? mapped : NULL;
}

static bool clashes(generator *g, const token *t) {
    const word *w = t->word;
    bool is_declared = section_named(g, w, false);
    builtin unused;
    if (is_among(w->text, "bool true false")) return is_declared; /* else they are C23's */
    if (w->code || w->macro || type_named(w->text, w->length) || is_among(w->text, reserved) ||
        starts_with(w->text, "yoke_") || starts_with(w->text, "cl_") || starts_with(w->text, "CL_") ||
        starts_with(w->text, "CLK_"))
        return true;
    return (is_declared || t[1].word->code == '(') && builtin_named(w->text, &unused);
}

word *device_name(generator *g, const token *t) {
    if (starts_with(t->word->text, "__yoke_")) return intern_text(&g->words, t->word->text + strlen("__yoke_"));
    word *mapped = t[1].word->code == '(' ? library_function(g, t->word) : NULL;
    if (mapped || !clashes(g, t)) return mapped ? mapped : t->word;
    for (size_t i = 0; i < g->renamings.count; i++)
        if (g->renamings.items[i].from == t->word) return g->renamings.items[i].to;
    word *fresh = fresh_name(g, t->word);
    ARENA_PUSH(g->arena, g->renamings, (renaming){t->word, fresh});
    return fresh;
}

word *fresh_name(generator *g, const word *like) {
    for (size_t suffix = 0;; suffix = suffix < 9 ? suffix + 1 : suffix + g->words.count) {
        size_t known = g->words.count;
        word *made = intern_text(&g->words, FORMAT(g, "%s_%.0zu", like->text, suffix));
        if (g->words.count > known) return made;
    }
}

const char *host_name(const generator *g, const char *name) {
    for (size_t i = 0; i < g->renamings.count; i++)
        if (same_text(g->renamings.items[i].to->text, name)) return g->renamings.items[i].from->text;
    return name;
}
