/* NAME.yoke.c: the embedded program. The user's build compiles it with the flags of the kernels' own file, so it is
 * where layouts are checked, and where a debug build is told from a release. */
#include "gen/gen.h"

#include "base/native.h"

static void write_literal(writer *w, const char *text) {
    write_text(w, "\"");
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        write_format(w,
                     *c == '\n'                                    ? "\\n\"\n    \""
                     : *c < ' ' || *c > '~' || strchr("\"\\?", *c) ? "\\%03o"
                                                                   : "%c",
                     *c);
    write_text(w, "\"");
}

/* Types may depend on constants, as in `enum { N = sizeof table }`, so this file has private copies of those. */
static void print_types(writer *w, const generator *g) {
    for (size_t i = 0; i < g->sections.count; i++) {
        const section *s = g->sections.items[i];
        if (!s->is_wanted || s->error || s->kind > SECTION_CONSTANTS) continue;
        edit *edits = ARENA_NEW(g->arena, edit, (size_t)(s->end - s->first));
        if (s->kind == SECTION_CONSTANTS) edits->before = "static __attribute__((unused)) ";
        for (const token *t = s->first; t < s->end; t++)
            if (t->word->code == K_STATIC || t->word->code == K_EXTERN || spells(t, "__extension__"))
                edits[t - s->first].instead = "";
        write_tokens(w, s->first, s->end, edits);
        if (s->first->kind != TOKEN_PRAGMA && s->end[-1].word->code != ';') write_text(w, ";\n");
    }
}

static void print_members(writer *w, generator *g, const char *root, const char *path, const type *t, int64_t offset);

/* `path` leads from the root type to `t`, which is `offset` bytes into it. */
static void print_layout(writer *w, generator *g, const char *root, const char *path, const type *t, int64_t offset) {
    if (*path && t->size)
        write_format(w, " && __builtin_offsetof(%s, %s) == %" PRId64 " && sizeof(((%s *)0)->%s) == %" PRId64, root,
                     path + 1, offset, root, path + 1, t->size);
    if (t->kind == T_ARRAY && t->count) print_layout(w, g, root, FORMAT(g, "%s[0]", path), t->element, offset);
    if (t->kind == T_STRUCT) print_members(w, g, root, path, t, offset);
}

static void print_members(writer *w, generator *g, const char *root, const char *path, const type *t, int64_t offset) {
    for (const member *m = t->members.items; m < t->members.items + t->members.count; m++)
        if (m->name)
            print_layout(w, g, root, FORMAT(g, "%s.%s", path, host_name(g, m->name->text)), m->type,
                         offset + m->offset);
        else
            print_members(w, g, root, path, m->type, offset + m->offset);
}

static void print_layout_check(writer *w, generator *g, const variable *param) {
    const type *t = param->type;
    while (is_pointer(t) || t->kind == T_ARRAY) t = t->element;
    if (t->kind != T_STRUCT) return;
    const char *name = host_type_name(g, t);
    if (!name) error_at(g->arena, param->token->at, "the struct of a kernel's parameter needs a name");
    write_line_directive(w, param->token->at);
    write_format(w, "%*s_Static_assert(sizeof(%s) == %" PRId64, (int)MIN(param->first->at.column, 200) - 1, "", name,
                 t->size);
    print_members(w, g, name, "", t, 0);
    write_format(w,
                 ", \"%s is laid out differently on devices. Use members of fixed width, and no flag that packs "
                 "structs or enums.\");\n",
                 name);
}

static void print_caller(writer *w, generator *g, const generated_kernel *k) {
    const section *s = k->section;
    for (const token *t = s->first; t <= s->params_end; t++)
        if (!spells(t, "__yoke_kernel")) write_format(w, "%s ", t->word->text);
    write_format(w, ";\nstatic void yoke_call_%s(void *const *yoke_args) {\n    (void)yoke_args;\n    %s(", k->name,
                 k->name);
    for (size_t i = 0; i < k->param_count; i++) {
        const type *t = k->function->source->type->params.items[i]->type;
        write_format(w, "%s%s%s%syoke_args[%zu]", i ? ", " : "", is_pointer(t) ? "" : "*(",
                     is_pointer(t) ? "" : host_type_name(g, t), is_pointer(t) ? "" : " *)", i);
    }
    write_format(w, ");\n}\nstatic const char *const yoke_lengths_%s[] = {", k->name);
    for (size_t i = 0; i < s->lengths.count; i++) write_format(w, "\"%s\", ", s->lengths.items[i]->word->text);
    write_text(w, "0};\n");
}

static void print_entry(writer *w, generator *g, const generated_kernel *k) {
    const traits *t = &k->function->traits;
    write_format(w, "    {\"%s\", %" PRIu64 ", %" PRIu64 ", %d, %d, {", k->function->source->name->text,
                 k->code->local_bytes, k->code->private_bytes, t->observes_groups, t->has_barrier);
    for (int kind = 0; kind < YOKE_CPU_KINDS; kind++)
        write_format(w, "%s, ", built_name(g, k, kind) ? built_name(g, k, kind) : "0");
    if (k->section)
        write_format(w, "}, YOKE_WHEN_DEBUGGING(yoke_call_%s), YOKE_WHEN_DEBUGGING(yoke_lengths_%s), %zu},\n", k->name,
                     k->name, k->param_count);
    else
        write_text(w, "}, 0, 0, 0},\n");
}

static const char debug_choice[] =
    "#ifndef YOKE_KERNEL_DEBUG\n"
    "#if !defined __OPTIMIZE__ || defined __SANITIZE_ADDRESS__\n#define YOKE_KERNEL_DEBUG 1\n"
    "#elif defined __has_feature\n#define YOKE_KERNEL_DEBUG __has_feature(address_sanitizer)\n"
    "#else\n#define YOKE_KERNEL_DEBUG 0\n#endif\n#endif\n"
    "#if !YOKE_KERNEL_DEBUG\n#define YOKE_WHEN_DEBUGGING(name) 0\n"
    "#else\n#define YOKE_WHEN_DEBUGGING(name) name\n";

/* So that a debugger shows this file for what follows. */
static void return_to_own_lines(writer *w, generator *g) {
    uint32_t line = 2;
    for (const char *c = w->text; (c = strchr(c, '\n')); c++) line++;
    write_line_directive(w, (place){FORMAT(g, "%s/%s.yoke.c", g->request->folder, g->stem), line, 1, NULL});
}

const char *print_source(generator *g) {
    writer w = {.arena = g->arena};
    const generated_kernel *first = g->kernels.items, *end = first + g->kernels.count;
    write_text(&w, "/* Written by `yoke gen`. */\n#if defined __GNUC__ || defined __clang__\n#pragma GCC diagnostic "
                   "ignored \"-Wpedantic\"\n"
                   "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n#endif\n#ifdef __clang__\n"
                   "#pragma clang diagnostic ignored \"-Wtypedef-redefinition\"\n#endif\n#include <yoke_embedded.h>\n");
    print_types(&w, g);
    for (const generated_kernel *k = first; k < end; k++)
        for (size_t i = 0; k->section && i < k->param_count; i++)
            print_layout_check(&w, g, k->function->source->type->params.items[i]);
    return_to_own_lines(&w, g);
    write_text(&w, debug_choice);
    for (const generated_kernel *k = first; k < end; k++)
        if (k->section) print_caller(&w, g, k);
    write_text(&w, "#endif\n\n");
    for (const generated_kernel *k = first; k < end; k++)
        for (int kind = 0; kind < YOKE_CPU_KINDS; kind++)
            if (built_name(g, k, kind)) write_format(&w, "extern const char %s[];\n", built_name(g, k, kind));
    write_text(&w, "\nstatic const yoke_embedded_kernel yoke_kernels[] = {\n");
    for (const generated_kernel *k = first; k < end; k++) print_entry(&w, g, k);
    write_format(&w, "};\n\nextern const yoke_embedded %s;\nconst yoke_embedded %s = {%d, %d, ", g->symbol, g->symbol,
                 NATIVE_FORMAT, g->request->math);
    write_literal(&w, g->request->file);
    write_text(&w, ",\n    ");
    write_literal(&w, g->opencl);
    write_format(&w, ",\n    yoke_kernels, %zu};\n", g->kernels.count);
    return w.text;
}
