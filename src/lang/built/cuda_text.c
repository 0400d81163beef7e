/* Parameter lists in PTX and CUDA C. Neither is parsed: what is not plain keeps the size that the driver told, and no
 * type. The tokens are not preprocessed, so a kernel that is declared twice, perhaps under #if, is left alone too. */
#include "lang/built/built.h"
#include "lang/signature.h"

#include <stdlib.h>

#include "lang/map.h"

typedef struct words {
    const token *first, *end;
} words;

static bool is(const token *t, const char *text) { return t->kind != TOKEN_END && same_text(t->word->text, text); }

static bool has(words w, const char *text) {
    for (const token *t = w.first; t < w.end; t++)
        if (is(t, text)) return true;
    return false;
}

/* Compilers declare every integer unsigned, and some declare reals as plain bits, so only a real's type says anything.
 */
static const char *ptx_type(words w) {
    return has(w, "[") ? NULL : has(w, "f32") ? "float" : has(w, "f64") ? "double" : NULL;
}

static const char *c_type(arena *a, words w) {
    static const char *const others[][2] = {{"size_t", "ulong"},  {"int8_t", "char"},     {"uint8_t", "uchar"},
                                            {"int16_t", "short"}, {"uint16_t", "ushort"}, {"int32_t", "int"},
                                            {"uint32_t", "uint"}, {"int64_t", "long"},    {"uint64_t", "ulong"}};
    const char *base = has(w, "unsigned") ? "int" : NULL;
    for (const token *t = w.first; t < w.end; t++) {
        const type *named = type_named(t->word->text, t->word->length);
        if (is(t, "<") || (named && lanes_of(named) == 3)) return NULL; /* CUDA's float3 has no padding */
        if ((named || is(t, "void")) && (!base || same_text(base, "int"))) base = t->word->text;
        for (size_t i = 0; i < COUNT_OF(others); i++) base = is(t, others[i][0]) ? others[i][1] : base;
    }
    /* CUDA's long is the host's. */
    int longs = 0;
    for (const token *t = w.first; t < w.end; t++) longs += is(t, "long");
    if (longs == 1 && sizeof(long) == sizeof(int)) base = "int";
    return base && has(w, "unsigned") ? arena_format(a, "u%s", base) : base;
}

static void refine(arena *a, yoke_param_info *param, words w, bool is_ptx) {
    const token *name = w.end - 1, *star = w.first;
    while (name > w.first && (name->kind != TOKEN_NAME || is(name - 1, "["))) name--;
    while (star < w.end && !is(star, "*")) star++;
    bool points = is_ptx ? has(w, "ptr") : star < w.end || has(w, "[");
    if (name > w.first && !is(name - 1, ".")) param->name = name->word->text;
    yoke_param_info typed = {param->name, is_ptx ? ptx_type(w) : c_type(a, (words){w.first, MIN(star, name)}),
                             .kind = points ? YOKE_PARAM_GLOBAL : YOKE_PARAM_VALUE, .lanes = 1};
    if (points && (!typed.type_name || is_ptx || has((words){star + 1, w.end}, "*"))) typed.type_name = "void";
    if (!points && (!is_ptx || has(w, "["))) param->kind = YOKE_PARAM_VALUE; /* a struct of 8 bytes is no pointer */
    if (!typed.type_name) return;
    typed.is_const = points && has((words){w.first, star}, "const");
    describe_named_type(&typed);
    if ((points ? 8 : typed.element_size) == param->element_size) *param = typed;
}

/* The name within a symbol that C++ has mangled, or NULL. */
static const word *plain_name(word_table *table, const word *symbol) {
    char *plain;
    size_t length = starts_with(symbol->text, "_Z") ? strtoul(symbol->text + 2, &plain, 10) : 0;
    return length && length <= strlen(plain) ? intern(table, plain, length) : NULL;
}

typedef struct definition {
    const token *open;
    unsigned count;
} definition;

static void note_definition(arena *a, map *all, const word *name, const token *open) {
    if (!name) return;
    void **known = map_place(a, all, (uintptr_t)name);
    if (!*known) *known = arena_copy(a, &(definition){open, 0}, sizeof(definition));
    ((definition *)*known)->count++;
}

/* By name, whatever has a bracket after it in the head of a kernel's definition. */
static map find_definitions(unit *u, bool is_ptx) {
    map all = {0};
    const token *head = NULL;
    for (const token *t = tokenize(&u->words, "", u->code, u->code_bytes).items; t->kind != TOKEN_END; t++) {
        if (!head && is(t, is_ptx ? "entry" : "__global__")) head = t;
        for (; head && head < t && is(t, "{"); head++) {
            if (!is(head + 1, "(")) continue;
            note_definition(&u->arena, &all, head->word, head + 1);
            note_definition(&u->arena, &all, plain_name(&u->words, head->word), head + 1);
        }
        if (is(t, "{") || is(t, ";")) head = NULL;
    }
    return all;
}

static void read_list(arena *a, const token *open, yoke_kernel_info *kernel, bool is_ptx) {
    LIST(words) params = {0};
    const token *start = open + 1;
    int depth = 0;
    for (const token *t = start; t->kind != TOKEN_END && depth >= 0; t++) {
        if (is(t, "#") || is(t, "=") || is(t, "{")) return;
        depth += (is(t, "(") || is(t, "<")) - (is(t, ")") || is(t, ">"));
        if (depth >= 0 && (depth || !is(t, ","))) continue;
        if (t > start) ARENA_PUSH(a, params, (words){start, t});
        start = t + 1;
    }
    for (size_t i = 0; params.count == kernel->param_count && i < params.count; i++)
        refine(a, (yoke_param_info *)kernel->params[i], params.items[i], is_ptx);
}

void read_cuda_text(unit *u, yoke_format format) {
    map definitions = find_definitions(u, format == YOKE_FORMAT_PTX);
    for (size_t i = 0; i < u->kernels.count; i++) {
        yoke_kernel_info *kernel = &u->kernels.items[i].info;
        const definition *found = map_find(&definitions, (uintptr_t)intern_text(&u->words, kernel->name));
        if (found && found->count == 1) read_list(&u->arena, found->open, kernel, format == YOKE_FORMAT_PTX);
    }
}
