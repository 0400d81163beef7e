/* The user's C compiler, and files. */
#include "gen/gen.h"

#include "base/os.h"
#include "base/process.h"

static const char *keep(generator *g, blob content, size_t *size) {
    const char *text = arena_text(g->arena, content.bytes, content.size);
    if (size) *size = content.size;
    mem_free(content.bytes);
    return text;
}

const char *read_whole(generator *g, const char *path, size_t *size) {
    blob content;
    if (file_read(path, MOST_SOURCE_BYTES, &content)) arena_escape(g->arena);
    return keep(g, content, size);
}

void write_whole(generator *g, const char *path, const char *bytes, size_t size) {
    if (file_replace(path, "", 0, bytes, size)) arena_escape(g->arena);
}

void add_input(generator *g, const char *path) {
    for (size_t i = 0; i < g->inputs.count; i++)
        if (same_text(g->inputs.items[i], path)) return;
    if (file_exists(path)) ARENA_PUSH(g->arena, g->inputs, path);
}

/* CMake marks with SHELL: an option that is several words. */
static void read_flags(generator *g, const char *text) {
    for (const char *ends = "\r\n"; *(text += strspn(text, ends)); text += strcspn(text, ends)) {
        if (starts_with(text, "SHELL:")) text += strlen("SHELL:"), ends = "\r\n ";
        size_t length = strcspn(text, ends);
        if (length) ARENA_PUSH(g->arena, g->compiler, arena_text(g->arena, text, length));
        if (text[length] != ' ') ends = "\r\n";
    }
}

/* A build's own options for dependencies would send the preprocessor's answers elsewhere. */
static void drop_dependency_flags(name_list *flags) {
    size_t kept = 0;
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        if (!starts_with(flag, "-M") && !starts_with(flag, "-Wp,-M")) flags->items[kept++] = flag;
        i += same_text(flag, "-MF") || same_text(flag, "-MT") || same_text(flag, "-MQ");
    }
    flags->count = kept;
}

static bool names_msvc(const char *path) {
    static const char *const names[] = {"cl", "cl.exe", "clang-cl", "clang-cl.exe"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcasecmp(base_name(path), names[i])) return true;
    return false;
}

static void respell_msvc_flags(generator *g) {
    for (const char **flag = g->compiler.items + 1; flag < g->compiler.items + g->compiler.count; flag++)
        if (starts_with(*flag, "/D") || starts_with(*flag, "/I")) *flag = FORMAT(g, "-%s", *flag + 1);
}

void read_compiler(generator *g) {
    const generation *r = g->request;
    const char *name = *r->compiler ? *r->compiler : "cc";
    char *path = (g->is_msvc = names_msvc(name)) ? mem_format("%s", name) : program_find(name);
    if (!path && !*r->compiler) path = program_find("gcc");
    if (!path) {
        fail(YOKE_ERROR_ARGUMENT, "'%s' is not a program. Name the C compiler after '--'.", name);
        arena_escape(g->arena);
    }
    ARENA_PUSH(g->arena, g->compiler, keep(g, (blob){path, strlen(path)}, NULL));
    for (const char *const *flag = r->compiler + (*r->compiler != NULL); *flag; flag++)
        ARENA_PUSH(g->arena, g->compiler, *flag);
    if (r->flags_file) read_flags(g, read_whole(g, r->flags_file, NULL));
    drop_dependency_flags(&g->compiler);
    if (g->is_msvc) respell_msvc_flags(g);
    for (const char *const *d = r->defines; *d; d++) ARENA_PUSH(g->arena, g->compiler, FORMAT(g, "-D%s", *d));
    for (const char *const *d = r->include_dirs; *d; d++) ARENA_PUSH(g->arena, g->compiler, FORMAT(g, "-I%s", *d));
}

yoke_status call_compiler(generator *g, name_list start, const char *const *more, const char *input,
                          const char **output, size_t *size) {
    name_list all = {0};
    blob made;
    for (size_t i = 0; i < start.count; i++) ARENA_PUSH(g->arena, all, start.items[i]);
    do ARENA_PUSH(g->arena, all, *more);
    while (*more++);
    TRY(program_translate(all.items, input, &made));
    *output = keep(g, made, size);
    return YOKE_OK;
}

void ask_about_target(generator *g) {
    const char *macros;
    if ((g->is_for_windows = g->is_msvc)) return;
    if (call_compiler(g, g->compiler, (const char *[]){"-w", "-dM", "-E", "-x", "c", "-", NULL}, "", &macros, NULL))
        arena_escape(g->arena);
    g->has_unsigned_char = strstr(macros, " __CHAR_UNSIGNED__ ");
    g->is_for_x86 = strstr(macros, " __x86_64__ ");
    g->is_for_windows = strstr(macros, " _WIN64 ");
    if (strstr(macros, " __LP64__ ") || (g->is_for_windows && g->is_for_x86)) return;
    fail(YOKE_ERROR_ARGUMENT, "Yoke needs a 64-bit target, and %s builds for another", *g->compiler.items);
    arena_escape(g->arena);
}
