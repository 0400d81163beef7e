/* Respells the wanted sections token by token, until they are OpenCL C but for their address spaces. */
#include "gen/gen.h"

typedef struct speller {
    generator *g;
    section *section;
    LIST(renaming) own; /* names that this function's body calls otherwise */
} speller;

static void put(speller *s, const token *like, word *w) {
    token t = *like;
    t.word = w;
    ARENA_PUSH(s->g->arena, s->g->device, t);
}

static void put_text(speller *s, const token *like, const char *text) {
    for (token *t = tokenize(&s->g->words, "", text, strlen(text)).items; t->kind != TOKEN_END; t++) {
        t->at = like->at;
        put(s, t, t->word);
    }
}

static bool is_type_word(const token *t) { return t->word->code >= K_VOID && t->word->code <= K_RESTRICT; }

/* Whether the keyword stands among the type's other words, before `t` or on either side. */
static bool has_beside(const speller *s, const token *t, int code, bool only_before) {
    const token *at = t;
    while (at > s->section->first && is_type_word(at - 1)) at--;
    for (; is_type_word(at) && (at < t || !only_before); at++)
        if (at->word->code == code) return true;
    return false;
}

static _Noreturn void refuse_long_double(const speller *s, const token *t) {
    error_at(s->g->arena, t->at, "devices have no long double. Use double.");
}

/* <float.h> spells its doubles as long ones with a cast. */
static void respell_number(speller *s, const token *t) {
    char *text = FORMAT(s->g, "%s", t->word->text), *suffix = strpbrk(text, "lL");
    bool is_real = strpbrk(text, (text[1] | 32) == 'x' ? "pP" : ".eE");
    if (suffix && is_real && (t[-1].word->code != ')' || t[-2].word->code != K_DOUBLE)) refuse_long_double(s, t);
    if (suffix && (is_real || suffix[1] == *suffix)) memmove(suffix, suffix + 1, strlen(suffix));
    put(s, t, intern_text(&s->g->words, text));
}

static word *name_for(speller *s, const token *t) {
    for (size_t i = 0; !is_member_name(s->section, t) && i < s->own.count; i++)
        if (s->own.items[i].from == t->word) return s->own.items[i].to;
    return device_name(s->g, t);
}

static const token *respell_length(speller *s, const token *t) {
    section *own = s->section;
    if (!own->is_kernel || t[3].word->code != ')')
        error_at(s->g->arena, t->at,
                 "yoke_length() takes the name of a kernel's own parameter. Pass the length on to helpers.");
    put_text(s, t, FORMAT(s->g, "yoke_length_of_%s", t[2].word->text));
    return t + 3;
}

static const struct phrase {
    const char *from, *to;
    bool drops_operand;
} phrases[] = {{"__extension__", "", false},
               {"register", "", false},
               {"auto", "", false},
               {"_Noreturn", "", false},
               {"__yoke_kernel", "", false},
               {"typeof", "__typeof__", false},
               {"alignof", "_Alignof", false},
               {"static_assert", "_Static_assert", false},
               {"alignas", "_Alignas", false},
               {"nullptr", "((void *)0)", false},
               {"__builtin_inff", "INFINITY", true},
               {"__builtin_huge_valf", "INFINITY", true},
               {"__builtin_nanf", "NAN", true},
               {"__builtin_inf", "HUGE_VAL", true},
               {"__builtin_huge_val", "HUGE_VAL", true},
               {"__builtin_nan", "((double)NAN)", true}};

/* Returns the last token that it took. */
static const token *respell_one(speller *s, const token *t) {
    int code = t->word->code;
    for (const struct phrase *p = phrases; t->kind == TOKEN_NAME && p < phrases + COUNT_OF(phrases); p++)
        if (spells(t, p->from) && !section_named(s->g, t->word, false))
            return put_text(s, t, p->to), p->drops_operand ? closing_bracket(t + 1) : t;
    if (spells(t, "__yoke_length")) return respell_length(s, t);
    if (code == K_LONG && has_beside(s, t, K_DOUBLE, false)) refuse_long_double(s, t);
    if (code == K_INLINE || (code == K_LONG && has_beside(s, t, K_LONG, true))) return t;
    if (code == K_CHAR && s->g->has_unsigned_char && !has_beside(s, t, K_SIGNED, false) &&
        !has_beside(s, t, K_UNSIGNED, false))
        put_text(s, t, "unsigned");
    if (t->kind == TOKEN_NUMBER)
        respell_number(s, t);
    else if (t->kind == TOKEN_CHARACTER && s->g->has_unsigned_char)
        put_text(s, t, FORMAT(s->g, "((int)(uchar)%s)", t->word->text));
    else
        put(s, t, is_c_name(t) ? name_for(s, t) : t->word);
    return t;
}

static void respell_run(speller *s, const token *t, const token *end) {
    for (; t < end; t++)
        if (s->section->is_library)
            put(s, t, t->word);
        else if (t->word->code != K_STATIC && t->word->code != K_EXTERN)
            t = respell_one(s, t);
}

static void rename_in_body(speller *s, const word *name) {
    ARENA_PUSH(s->g->arena, s->own, (renaming){name, fresh_name(s->g, name)});
}

/* The declaration that starts here, if it has `static` among its first words. */
static section *static_at(speller *s, const token *t) {
    const token *word = t;
    while (is_type_word(word)) word++;
    return word->word->code == K_STATIC ? scan_section(s->g, t, false) : NULL;
}

/* OpenCL C has constants only at file scope. */
static void hoist_constants(speller *s) {
    for (const token *t = s->section->body + 1; t < s->section->end; t++) {
        const section *inner = static_at(s, t);
        if (!inner) continue;
        if (inner->kind != SECTION_CONSTANTS)
            error_at(s->g->arena, t->at,
                     "a static variable lives on the host. Make it const (and no pointer), or pass it to the kernel.");
        for (const token *name = inner->name; name < inner->end; name = closing_bracket(name) + 1)
            if (name == inner->name || name[-1].word->code == ',') rename_in_body(s, name->word);
        put_text(s, t, "constant");
        respell_run(s, t, inner->end);
        t = inner->end - 1;
    }
}

static bool names_bool(const speller *s, const token *t) {
    const section *named = is_c_name(t) ? section_named(s->g, t->word, false) : NULL;
    if (!named) return t->word->code == K_BOOL;
    return named->kind == SECTION_TYPES && named->end - named->first == 4 && named->first + 1 != t &&
           names_bool(s, named->first + 1);
}

/* A kernel cannot take a bool, and an array's length may name another parameter. */
static void respell_param(speller *s, const token *first, const token *end, token_list *flags) {
    const token *type = first + (first->word->code == K_CONST), *array = first;
    if (s->section->is_kernel && end - type == 2 && names_bool(s, type)) {
        put_text(s, first, "uchar");
        respell_run(s, type + 1, end);
        ARENA_PUSH(s->g->arena, *flags, type[1]);
        return;
    }
    while (array < end && array->word->code != '[') array = closing_bracket(array) + 1;
    bool decays = array < end && array[-1].word->code != ')';
    respell_run(s, first, decays ? array + 1 : end);
    if (decays) respell_run(s, closing_bracket(array), end);
}

static void list_lengths(speller *s) {
    section *own = s->section;
    for (const token *t = own->body; own->is_kernel && t < own->end; t++) {
        if (!spells(t, "__yoke_length")) continue;
        size_t known = 0;
        while (known < own->lengths.count && own->lengths.items[known]->word != t[2].word) known++;
        if (known == own->lengths.count) ARENA_PUSH(s->g->arena, own->lengths, t + 2);
    }
}

static void respell_head(speller *s, token_list *flags) {
    const section *own = s->section;
    respell_run(s, own->first, own->name + 2);
    for (const token *first = own->name + 2, *t = first; first < own->params_end; t = closing_bracket(t) + 1)
        if (t >= own->params_end || t->word->code == ',') {
            respell_param(s, first, t, flags);
            if (t < own->params_end) put(s, t, t->word);
            first = t + 1;
        }
    for (size_t i = 0; i < own->lengths.count; i++)
        put_text(s, own->params_end, FORMAT(s->g, ", ulong yoke_length_of_%s", own->lengths.items[i]->word->text));
    respell_run(s, own->params_end, own->body);
}

static void respell_body(speller *s, token_list flags) {
    const token *t = s->section->body;
    put(s, t, t->word);
    for (const token *flag = flags.items; flag < flags.items + flags.count; flag++) {
        const word *given = device_name(s->g, (token[]){*flag, *t});
        rename_in_body(s, flag->word);
        put_text(s, t, FORMAT(s->g, "bool %s = %s;", s->own.items[s->own.count - 1].to->text, given->text));
    }
    while (++t < s->section->end) {
        const section *hoisted = static_at(s, t);
        t = hoisted ? hoisted->end - 1 : s->section->is_library ? put(s, t, t->word), t : respell_one(s, t);
    }
}

static token_run run_since(const generator *g, size_t first) { return (token_run){first, g->device.count}; }

static void respell_section(generator *g, section *own, void *unused) {
    (void)unused;
    speller s = {g, own, .own = {0}};
    size_t first = g->device.count;
    if (own->kind != SECTION_FUNCTION) {
        if (own->kind == SECTION_CONSTANTS) put_text(&s, own->first, "constant");
        respell_run(&s, own->first, own->end);
        if (own->first->kind != TOKEN_PRAGMA && own->end[-1].word->code != ';') put_text(&s, own->end - 1, ";");
        own->respelled = run_since(g, first);
        return;
    }
    token_list flags = {0};
    list_lengths(&s);
    respell_head(&s, &flags);
    put_text(&s, own->body, ";");
    own->prototype = run_since(g, first);
    hoist_constants(&s);
    own->hoisted = run_since(g, own->prototype.end);
    for (size_t i = first; i < own->prototype.end - 1; i++) put(&s, &g->device.items[i], g->device.items[i].word);
    respell_body(&s, flags);
    own->respelled = run_since(g, own->hoisted.end);
}

/* The parser takes a pragma as soon as it is next, so a semicolon keeps each section's to itself. */
void respell(generator *g) {
    speller s = {.g = g};
    for (size_t i = 0; i < g->sections.count; i++) {
        if (!g->sections.items[i]->is_wanted) continue;
        put_text(&s, g->sections.items[i]->first, ";");
        attempt(g, g->sections.items[i], respell_section, NULL);
    }
    ARENA_PUSH(g->arena, g->device, g->host.items[g->host.count - 1]);
}
