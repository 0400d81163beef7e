/* Respells the wanted sections token by token, until they are OpenCL C but for their address spaces. */
#include "gen/gen.h"

#include "lang/literal.h"

typedef struct speller {
    generator *g;
    section *section;
    hoisting own;
    LIST(local_name) flags; /* what the body calls a kernel's bool parameters */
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

static _Noreturn void refuse_long_double(const speller *s, const token *t) {
    error_at(s->g->arena, t->at, "devices have no long double. Use double.");
}

/* <float.h> spells its doubles as long ones with a cast. */
static void respell_number(speller *s, const token *t) {
    char *text = FORMAT(s->g, "%s", t->word->text), *suffix = strpbrk(text, "lL");
    bool is_real = strpbrk(text, (text[1] | 32) == 'x' ? "pP" : ".eE");
    if (suffix && is_real && (t[-1].word->code != ')' || t[-2].word->code != K_DOUBLE)) refuse_long_double(s, t);
    if (suffix && (is_real || suffix[1] == *suffix || s->g->is_for_windows))
        memmove(suffix, suffix + 1, strlen(suffix));
    put(s, t, intern_text(&s->g->words, text));
}

/* Where the host's char is unsigned. Most strings become so by the type that points to them. */
static void respell_unsigned_text(speller *s, const token *t) {
    writer bytes = {.arena = s->g->arena};
    if (*t->word->text == '\'') read_string(&bytes, t);
    if (bytes.length == 1)
        put_text(s, t, FORMAT(s->g, "((int)(uchar)%s)", t->word->text));
    else if (t->kind == TOKEN_STRING && t[-1].kind != TOKEN_STRING && t[1].word->code == '[')
        put_text(s, t, FORMAT(s->g, "((const uchar *)%s)", t->word->text));
    else
        put(s, t, t->word);
}

static word *local_name_for(const local_name *names, size_t count, const token *t) {
    while (count-- > 0) {
        const local_name *own = &names[count];
        if (own->name->word == t->word && t >= own->name && t < own->end && own->is_tag == is_tagged(t - 1))
            return own->to;
    }
    return NULL;
}

static word *name_for(speller *s, const token *t) {
    if (is_member_name(s->section, t)) return device_name(s->g, t);
    word *own = local_name_for(s->own.names.items, s->own.names.count, t);
    if (!own && s->flags.count && t > s->section->body) own = local_name_for(s->flags.items, s->flags.count, t);
    return own ? own : device_name(s->g, t);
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
               {"_Float32", "float", false},
               {"_Float64", "double", false},
               {"__builtin_inff", "INFINITY", true},
               {"__builtin_huge_valf", "INFINITY", true},
               {"__builtin_nanf", "NAN", true},
               {"__builtin_inf", "HUGE_VAL", true},
               {"__builtin_huge_val", "HUGE_VAL", true},
               {"__builtin_nan", "((double)NAN)", true}};

static void respell_run(speller *s, const token *t, const token *end);

/* Devices call only by name, so the arguments of a chosen function go to each choice. */
static const token *respell_generic(speller *s, const token *t) {
    const token *close = closing_bracket(t + 1), *comma = next_at_depth(t + 2, close, ',');
    const token *last = close[1].word->code == '(' ? closing_bracket(close + 1) : close;
    put(s, t, t->word);
    respell_run(s, t + 1, comma);
    for (const token *end; comma < close; comma = end) {
        end = next_at_depth(comma + 1, close, ',');
        if (!is_possible_choice(s->g, s->section, comma + 1, next_at_depth(comma, end, ':'))) continue;
        bool is_called = last != close && is_c_name(end - 1);
        respell_run(s, comma, end - is_called);
        if (is_called) put(s, end - 1, device_name(s->g, (token[]){end[-1], close[1]}));
        respell_run(s, close + 1, last + 1);
    }
    put(s, close, close->word);
    return last;
}

static bool is_function_name(const token *t) {
    return spells(t, "__func__") || spells(t, "__FUNCTION__") || spells(t, "__PRETTY_FUNCTION__");
}

/* These only steer the host's compiler. */
static bool is_host_attribute(const token *t) {
    const char *name = t->word->text + strspn(t->word->text, "_");
    return starts_with(name, "optimize") || starts_with(name, "target") || starts_with(name, "no_") ||
           starts_with(name, "leaf") || starts_with(name, "access") || starts_with(name, "returns_nonnull") ||
           starts_with(name, "gnu_inline") || starts_with(name, "artificial") || starts_with(name, "noipa");
}

static const token *respell_attributes(speller *s, const token *t) {
    const token *close = closing_bracket(t + 2);
    put_text(s, t, "__attribute__((");
    for (const token *first = t + 3, *end; first < close; first = end + 1) {
        end = next_at_depth(first, close, ',');
        if (!is_host_attribute(first)) respell_run(s, first, MIN(end + 1, close));
    }
    put_text(s, close, "))");
    return closing_bracket(t + 1);
}

/* Returns the last token that it took. */
static const token *respell_one(speller *s, const token *t) {
    int code = t->word->code;
    for (const struct phrase *p = phrases; t->kind == TOKEN_NAME && p < phrases + COUNT_OF(phrases); p++)
        if (spells(t, p->from) && !section_named(s->g, t->word, false))
            return put_text(s, t, p->to), p->drops_operand ? closing_bracket(t + 1) : t;
    if (spells(t, "__yoke_length")) return respell_length(s, t);
    if (code == K_GENERIC && t[1].word->code == '(') return respell_generic(s, t);
    if (code == K_ATTRIBUTE && takes_operand(t) && t[2].word->code == '(') return respell_attributes(s, t);
    if (code == K_LONG && has_beside(s->section, t, K_DOUBLE, false)) refuse_long_double(s, t);
    if (code == K_INLINE || (code == K_LONG && has_beside(s->section, t, K_LONG, true))) return t;
    if (code == K_LONG && s->g->is_for_windows && is_lone_long(s->section, t)) {
        if (!has_beside(s->section, t, K_INT, false)) put_text(s, t, "int");
        return t;
    }
    if (code == K_CHAR && s->g->has_unsigned_char && !has_beside(s->section, t, K_SIGNED, false) &&
        !has_beside(s->section, t, K_UNSIGNED, false))
        put_text(s, t, "unsigned");
    if (t->kind == TOKEN_NUMBER)
        respell_number(s, t);
    else if (s->section->body && is_function_name(t))
        put_text(s, t, FORMAT(s->g, "\"%s\"", s->section->name->word->text));
    else if (s->g->has_unsigned_char && (t->kind == TOKEN_CHARACTER || t->kind == TOKEN_STRING))
        respell_unsigned_text(s, t);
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

static void respell_declaration(speller *s, const section *d) {
    if (d->kind == SECTION_CONSTANTS) put_text(s, d->first, "constant");
    respell_run(s, d->first, d->end);
}

static bool names_bool(const speller *s, const token *t) {
    const section *named = is_c_name(t) ? section_named(s->g, t->word, false) : NULL;
    if (!named) return t->word->code == K_BOOL;
    return named->kind == SECTION_TYPES && named->end - named->first == 4 && named->first + 1 != t &&
           names_bool(s, named->first + 1);
}

/* A kernel cannot take a bool, and an array's length may name another parameter. */
static void respell_param(speller *s, const token *first, const token *end) {
    const token *type = first;
    while (type->word->code == K_CONST || type->word->code == K_VOLATILE) type++;
    if (s->section->is_kernel && end - type == 2 + (type[1].word->code == K_CONST) && is_c_name(end - 1) &&
        names_bool(s, type)) {
        put_text(s, first, "uchar");
        respell_run(s, end - 1, end);
        ARENA_PUSH(s->g->arena, s->flags,
                   (local_name){end - 1, s->section->end, false, fresh_name(s->g, end[-1].word)});
        return;
    }
    const token *array = next_at_depth(first, end, '[');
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

static void respell_head(speller *s) {
    const section *own = s->section;
    const token *members = next_at_depth(own->first, own->name, '{'); /* they have a section of their own */
    respell_run(s, own->first, members);
    respell_run(s, members < own->name ? closing_bracket(members) + 1 : members, own->name + 2);
    for (const token *first = own->name + 2, *t = first; first < own->params_end; t = closing_bracket(t) + 1)
        if (t >= own->params_end || t->word->code == ',') {
            respell_param(s, first, t);
            if (t < own->params_end) put(s, t, t->word);
            first = t + 1;
        }
    for (size_t i = 0; i < own->lengths.count; i++)
        put_text(s, own->params_end, FORMAT(s->g, ", ulong yoke_length_of_%s", own->lengths.items[i]->word->text));
    respell_run(s, own->params_end, own->body);
}

static void respell_body(speller *s) {
    const token *t = s->section->body;
    put(s, t, t->word);
    for (const local_name *flag = s->flags.items; flag < s->flags.items + s->flags.count; flag++)
        put_text(s, t, FORMAT(s->g, "bool %s = %s;", flag->to->text, device_name(s->g, flag->name)->text));
    for (size_t hoisted = 0; ++t < s->section->end;)
        if (hoisted < s->own.declarations.count && s->own.declarations.items[hoisted]->first == t)
            t = s->own.declarations.items[hoisted++]->end - 1, put(s, t, t->word);
        else if (t->word->code == K_EXTERN) /* all that a device has is declared before the first body */
            t = next_at_depth(t, s->section->end, ';') - 1;
        else if (s->section->is_library)
            put(s, t, t->word);
        else
            t = respell_one(s, t);
}

static token_run run_since(const generator *g, size_t first) { return (token_run){first, g->device.count}; }

static void respell_section(generator *g, section *own, void *unused) {
    (void)unused;
    speller s = {.g = g, .section = own};
    size_t first = g->device.count;
    if (own->kind != SECTION_FUNCTION) {
        respell_declaration(&s, own);
        if (own->first->kind != TOKEN_PRAGMA && own->end[-1].word->code != ';') put_text(&s, own->end - 1, ";");
        own->respelled = run_since(g, first);
        return;
    }
    list_lengths(&s);
    respell_head(&s);
    put_text(&s, own->body, ";");
    own->prototype = run_since(g, first);
    s.own = plan_hoisting(g, own);
    for (size_t i = 0; i < s.own.declarations.count; i++) respell_declaration(&s, s.own.declarations.items[i]);
    own->hoisted = run_since(g, own->prototype.end);
    for (size_t i = first; i < own->prototype.end - 1; i++) put(&s, &g->device.items[i], g->device.items[i].word);
    respell_body(&s);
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
