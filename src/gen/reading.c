/* Parses the respelled sections, each for itself, and words their errors for someone who wrote C. */
#include "gen/gen.h"

typedef struct advice {
    const char *sign, *text;
} advice;

static const char no_function_pointers[] =
    "devices have no function pointers. Call the function by name, or choose with a switch.";

static const char no_atomic_types[] = "Use a plain integer, with atomic_add() and its kin from <yoke_kernel.h>.";

/* By a part of the parser's message. */
static const advice rewordings[] = {
    {"no function pointers", no_function_pointers},
    {"is a function, not a value", no_function_pointers},
    {"a parameter cannot be a function", no_function_pointers},
    {"no bit-fields", "devices would lay bit-fields out differently. Use a whole integer, and masks."},
    {"must be a constant integer", "this must be a constant. Devices have no arrays of variable length: give a fixed "
                                   "size, or work out the index yourself."},
};

/* By the start of a function's name. */
static const advice library_advice[] = {
    {"malloc calloc realloc free aligned_alloc posix_memalign alloca",
     "Allocate on the host and pass the array to the kernel, or use an array of fixed size."},
    {"str mem wcs bzero sprintf snprintf", "Devices have no string functions: write the loop, or assign the struct."},
    {"put fput fprintf fwrite perror", "Use printf."},
    {"rand srand drand48 lrand48", "Compute random numbers from get_global_id() and a seed."},
    {"__ctype_ tolower toupper", "Compare the character with ranges such as '0' to '9'."},
    {"__atomic_ __c11_atomic_ __sync_", no_atomic_types},
    {"__assert_fail abort exit trap", "Store a flag in an array, and return. Defining NDEBUG leaves assert() out."},
};

static const char *advice_for(const char *name) {
    name += starts_with(name, "__builtin_") ? strlen("__builtin_") : 0;
    for (const advice *a = library_advice; a < library_advice + COUNT_OF(library_advice); a++)
        for (const char *start = a->sign; *start; start += strcspn(start, " "), start += *start == ' ')
            if (!strncmp(name, start, strcspn(start, " "))) return a->text;
    return "Only functions whose bodies this file shows can: define it here, or as static inline in a header.";
}

static const char *error_text(generator *g, const token *t, const char *text) {
    return FORMAT(g, "%s:%u:%u: error: %s", t->at.file, t->at.line, t->at.column, text);
}

static const advice missing_words[] = {
    {"_Atomic", no_atomic_types},
    {"_Complex", "Use a struct of two numbers."},
    {"__int128", "Use two integers of 64 bits."},
    {"__auto_type", "Name the type, or use __typeof__."},
    {"__asm__", "Write it in C."},
    {"asm", "Write it in C."},
};

/* The parser takes such a word for a name, and so may stop only at the next. */
static const char *explain_word(generator *g, const token *t) {
    for (const token *at = t - (t > g->device.items); at <= t; at++)
        for (const advice *a = missing_words; a < missing_words + COUNT_OF(missing_words); a++)
            if (spells(at, a->sign)) return error_text(g, at, FORMAT(g, "devices have no %s. %s", a->sign, a->text));
    return NULL;
}

/* A name that the parser does not know may be one that the host has. */
static const char *explain_unknown(generator *g, const token *t) {
    const char *name = host_name(g, t->word->text);
    const section *s =
        section_named(g, intern_text(&g->words, name), t > g->device.items && t[-1].word->code == K_ENUM);
    if (s && s->is_library)
        return error_text(g, t, "on a device, a constant's value cannot call a function. Write the number.");
    if (s && s->error && !is_in_system_header(s->first)) return s->error;
    if (starts_with(name, "atomic_") && s && s->kind == SECTION_TYPES)
        return error_text(g, t, FORMAT(g, "devices have no %s. %s", name, no_atomic_types));
    if (s && s->kind == SECTION_VARIABLES)
        return error_text(
            g, t,
            FORMAT(
                g,
                "'%s' is a variable of the host. Pass it to the kernel, or make it const, with a value and no pointer.",
                name));
    if (t[1].word->code == '(')
        return error_text(g, t, FORMAT(g, "'%s' cannot run on a device. %s", name, advice_for(name)));
    return s ? error_text(g, t,
                          FORMAT(g, "'%s' cannot be used on a device. Use plain numbers, and structs of them.", name))
             : NULL;
}

/* Such a kernel has hidden parameters, which only a launch fills. */
static const char *explain_call(generator *g, const token *t) {
    const section *s = section_named(g, intern_text(&g->words, host_name(g, t->word->text)), false);
    if (!s || !s->function || !s->lengths.count || t[1].word->code != '(') return NULL;
    return error_text(
        g, t,
        "a kernel that uses yoke_length() can only be launched. Move its work to a helper that takes the length.");
}

static const char *explain(generator *g, const token *t) {
    const char *known = t ? explain_word(g, t) : NULL;
    if (t && !known) known = explain_call(g, t);
    if (t && !known && is_identifier(t) && !t->word->symbol) known = explain_unknown(g, t);
    for (const advice *a = rewordings; t && !known && a < rewordings + COUNT_OF(rewordings); a++)
        if (strstr(yoke_error(), a->sign)) known = error_text(g, t, a->text);
    return known ? known : FORMAT(g, "%s", yoke_error());
}

void attempt(generator *g, section *s, void (*step)(generator *, section *, void *), void *p) {
    jmp_buf escape, *outer = g->arena->escape;
    if (s->error) return;
    g->arena->escape = &escape;
    if (!setjmp(escape)) {
        step(g, s, p);
        g->arena->escape = outer;
        return;
    }
    g->arena->escape = outer;
    if (yoke_error_status() != YOKE_ERROR_COMPILE) arena_escape(g->arena);
    s->error = explain(g, p ? ((parser *)p)->rejected : NULL);
}

/* A struct that failed is only incomplete to those who use it, which says less than its own error. */
void check_section(generator *g, const section *s) {
    for (const token *t = s->first; !s->is_library && t < s->end; t++) {
        const section *tagged =
            t->word->code == K_STRUCT || t->word->code == K_UNION ? section_named(g, t[1].word, true) : NULL;
        if (tagged && tagged->error) s = tagged, t = s->end;
    }
    if (!s->error) return;
    fail(YOKE_ERROR_COMPILE, "%s", s->error);
    arena_escape(g->arena);
}

/* A constant is declared even if its value was refused. */
void check_constant(generator *g, const variable *v) {
    const section *s =
        v->is_static && v->name ? section_named(g, intern_text(&g->words, host_name(g, v->name->text)), false) : NULL;
    if (s && s->kind == SECTION_CONSTANTS) check_section(g, s);
}

static void parse_run(generator *g, parser *p, token_run run) {
    if (run.first == run.end) return;
    for (resume_at(p, g->device.items + run.first); p->next < g->device.items + run.end;)
        if (!accept(p, ';')) parse_declaration(p);
}

static void parse_rest(generator *g, section *s, void *p) {
    parse_run(g, p, s->hoisted);
    parse_run(g, p, s->respelled);
}

static void parse_prototype(generator *g, section *s, void *user) {
    parser *p = user;
    size_t known = p->tree.functions.count;
    parse_run(g, p, s->prototype);
    if (p->tree.functions.count == known) error_at(g->arena, s->name->at, "'%s' is defined twice", s->name->word->text);
    s->function = p->tree.functions.items[known];
    ARENA_PUSH(g->arena, g->functions, s);
}

void parse_sections(generator *g) {
    parser p = start_parser(&g->words, g->device);
    p.has_one_space = true;
    for (int pass = 0; pass < 3; pass++)
        for (size_t i = 0; i < g->sections.count; i++) {
            section *s = g->sections.items[i];
            if (!s->is_wanted || (s->kind == SECTION_FUNCTION) != (pass > 0)) continue;
            /* A function whose body is wrong is still known to its callers, who may never be called themselves. */
            const char *late_error = pass == 1 && s->prototype.end ? s->error : NULL;
            if (late_error) s->error = NULL;
            attempt(g, s, pass == 1 ? parse_prototype : parse_rest, &p);
            if (late_error) s->error = late_error;
        }
}

void check_kernel(generator *g, const section *s) {
    check_section(g, s);
    const type *signature = s->function->type;
    if (signature->element->kind != T_VOID)
        error_at(g->arena, s->name->at, "a kernel must return void. Store its result in an array.");
    for (const token *t = s->first; t < s->name; t++)
        if (t->word->code == K_STATIC || t->word->code == K_INLINE)
            error_at(g->arena, t->at, "a kernel cannot be %s: a debug build calls it from another file.",
                     t->word->text);
    for (size_t i = 0; i < signature->params.count; i++) {
        const variable *param = signature->params.items[i];
        if (is_pointer(param->type) && param->type->element->kind != T_STRUCT && holds_pointer(param->type->element))
            error_at(g->arena, param->token->at,
                     "an array of pointers means nothing on a device. Pass one flat array, and offsets into it.");
    }
    for (size_t i = 0; i < s->lengths.count; i++) {
        const variable *param =
            length_param(g, s, i) < signature->params.count ? signature->params.items[length_param(g, s, i)] : NULL;
        if (!param || !is_pointer(param->type))
            error_at(g->arena, s->lengths.items[i]->at,
                     "yoke_length() takes the name of one of the kernel's array parameters");
    }
}

size_t length_param(const generator *g, const section *s, size_t length) {
    const type *signature = s->function->type;
    size_t i = 0;
    while (i < signature->params.count &&
           !(signature->params.items[i]->name &&
             spells(s->lengths.items[length], host_name(g, signature->params.items[i]->name->text))))
        i++;
    return i;
}
