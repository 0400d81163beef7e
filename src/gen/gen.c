/* The steps of `yoke gen`, in order. */
#include "gen/gen.h"

#include "backend/cpu/cpu.h"

#include <ctype.h>

#include "backend/backend.h"

extern const char gen_maths[];

static source source_of(const char *name, const char *text, size_t length) {
    return (source){name, text, length, .device_macros = LOWERING_MACROS};
}

static const char *translate_c(generator *g) {
    source maths = source_of("<math.h>", gen_maths, strlen(gen_maths));
    if (g->is_msvc)
        error_at(g->arena, start_of(g->request->file),
                 "kernels in C need gcc's or clang's preprocessor. With MSVC, write them in a .cl file.");
    maths.defines = (const char *[]){
        g->is_for_x86 ? "ILOGB_OF_0=INT_MIN" : "ILOGB_OF_0=-INT_MAX",
        g->is_for_x86 && !g->is_for_windows ? "ILOGB_OF_NAN=INT_MIN" : "ILOGB_OF_NAN=INT_MAX",
        g->is_for_windows ? "C_LONG=int" : "C_LONG=long", g->is_for_windows ? "C_ULONG=uint" : "C_ULONG=ulong", NULL};
    find_sections(g, preprocess(&g->words, &maths), true);
    preprocess_for_host(g);
    mend_columns(g);
    check_brackets(g);
    find_sections(g, g->host, false);
    want_kernels(g);
    respell(g);
    parse_sections(g);
    return print_opencl(g, infer_spaces(g));
}

static void note_include(void *g, const char *path) { add_input(g, path); }

/* "-DNAME" or "-D" "NAME". */
static const char *const *flag_values(generator *g, const char *flag) {
    name_list values = {0};
    for (const char **at = g->compiler.items, **end = at + g->compiler.count; at < end; at++)
        if (starts_with(*at, flag) && (at[0][2] || at + 1 < end))
            ARENA_PUSH(g->arena, values, at[0][2] ? *at + 2 : at[1]);
    ARENA_PUSH(g->arena, values, NULL);
    return values.items;
}

/* Preprocessed, so that the program needs none of the files. */
static const char *flatten_opencl(generator *g) {
    size_t size;
    const char *text = read_whole(g, g->request->file, &size);
    source input = source_of(g->request->file, text, size);
    input.defines = flag_values(g, "-D");
    input.include_dirs = flag_values(g, "-I");
    input.on_include = note_include;
    input.user = g;
    token_list tokens = preprocess(&g->words, &input);
    writer w = {.arena = g->arena};
    write_tokens(&w, tokens.items, tokens.items + tokens.count - 1, NULL);
    return w.text;
}

static const section *kernel_section(generator *g, const char *name) {
    return g->sections.count ? section_named(g, intern_text(&g->words, host_name(g, name)), false) : NULL;
}

/* Of a .cl file, a kernel that is beyond the lowering is left to OpenCL drivers. */
static void lower_for_cpu(generator *g, section *outcome, void *user) {
    (void)outcome, (void)user;
    generated_kernel *k = &g->kernels.items[g->kernels.count - 1];
    for (int kind = 0; kind < YOKE_CPU_KINDS; kind++) {
        /* Its steps must be those of NATIVE_FORMAT, which go along dimension 0. */
        gang_request request = {any_launch(0), lanes_of_kind(kind), .keeps_to_rows = true};
        k->code[kind] = emit_c(g->arena, g->unit, k->function, g->request->math, &request);
    }
}

static void list_kernels(generator *g) {
    source input = source_of(g->request->file, g->opencl, strlen(g->opencl));
    if (!(g->unit = unit_preprocess(&input)) || unit_analyse(g->unit, g->request->math != YOKE_MATH_STRICT))
        arena_escape(g->arena);
    for (const unit_kernel *u = g->unit->kernels.items; u < g->unit->kernels.items + g->unit->kernels.count; u++) {
        const section *s = kernel_section(g, u->info.name);
        ARENA_PUSH(g->arena, g->kernels,
                   (generated_kernel){u->function, s, host_name(g, u->info.name),
                                      .param_count = u->info.param_count - (s ? s->lengths.count : 0)});
        section outcome = {0};
        attempt(g, &outcome, lower_for_cpu, NULL);
        if (s) check_section(g, &outcome);
    }
    if (!g->kernels.count)
        error_at(g->arena, start_of(g->request->file),
                 "this file has no kernel. In C, mark one with YOKE_KERNEL from <yoke_kernel.h>.");
    char *symbol = FORMAT(g, "yoke_embedded_%s_%s", g->stem, g->kernels.items->name);
    for (char *c = symbol; *c; c++) *c = isalnum((unsigned char)*c) ? *c : (char)'_';
    g->symbol = symbol;
}

static void write_for_make(writer *w, const char *path) {
    for (; *path; path++) write_format(w, *path == '$' ? "$%c" : *path == ' ' || *path == '#' ? "\\%c" : "%c", *path);
}

/* A header that has gone is an empty rule, so that make goes on. */
static const char *print_dependencies(generator *g, const char *start) {
    writer w = {.arena = g->arena};
    for (const char *kind = g->is_msvc ? "hc" : "hco"; *kind; kind++) {
        write_for_make(&w, FORMAT(g, "%s%c", start, *kind));
        write_text(&w, kind[1] ? " " : ":");
    }
    for (size_t i = 0; i < g->inputs.count; i++) {
        write_text(&w, " \\\n ");
        write_for_make(&w, g->inputs.items[i]);
    }
    for (size_t i = 1; i < g->inputs.count; i++) {
        write_text(&w, "\n");
        write_for_make(&w, g->inputs.items[i]);
        write_text(&w, ":");
    }
    write_text(&w, "\n");
    return w.text;
}

static void write_outputs(generator *g) {
    const char *start = FORMAT(g, "%s/%s.yoke.", g->request->folder, g->stem);
    const char *texts[] = {print_dependencies(g, start), print_source(g), print_header(g)};
    size_t size;
    const char *object = g->is_msvc ? NULL : build_objects(g, &size);
    folder_make(g->request->folder, 0777);
    if (object) write_whole(g, FORMAT(g, "%so", start), object, size);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        write_whole(g, FORMAT(g, "%s%c", start, "dch"[i]), texts[i], strlen(texts[i]));
}

static void read_kernels(generator *g) {
    const char *file = g->request->file, *name = base_name(file), *dot = strrchr(name, '.');
    if (!dot || (!same_text(dot, ".c") && !same_text(dot, ".cl"))) {
        fail(YOKE_ERROR_ARGUMENT, "a C compiler's flags and 'yoke gen' are for a .c or .cl file, not '%s'", file);
        arena_escape(g->arena);
    }
    g->stem = arena_text(g->arena, name, (size_t)(dot - name));
    read_whole(g, file, NULL);
    add_input(g, file);
    read_compiler(g);
    ask_about_target(g);
    g->opencl = same_text(dot, ".c") ? translate_c(g) : flatten_opencl(g);
    list_kernels(g);
}

static void make_files(generator *g, void *unused) {
    (void)unused;
    read_kernels(g);
    write_outputs(g);
}

/* The generated source is compiled because it is what refuses a struct that the host lays out differently. */
static void make_opencl(generator *g, void *out) {
    const char *const flags[] = {"-w", "-isystem", g->scratch, "-S", "-x", "c", "-", NULL}, *nothing;
    lend_headers(g);
    read_kernels(g);
    if (call_compiler(g, g->compiler, flags, print_source(g), &nothing, NULL)) arena_escape(g->arena);
    *(char **)out = mem_format("%s", g->opencl);
}

/* By tokens, since host code may have OpenCL C in its strings. */
static void find_opencl_kernel(generator *g, void *is_found) {
    size_t size;
    const char *text = read_whole(g, g->request->file, &size);
    bool has_opencl = false, has_c = false;
    for (const token *t = tokenize(&g->words, g->request->file, text, size).items; t->kind != TOKEN_END; t++) {
        has_c |= spells(t, "YOKE_KERNEL");
        has_opencl |=
            spells(t, "__kernel") || (spells(t, "kernel") && (spells(t + 1, "void") || spells(t + 1, "__attribute__")));
    }
    *(bool *)is_found = has_opencl && !has_c;
}

typedef void job(generator *g, void *out);

static yoke_status run_guarded(generator *g, job *work, void *out) {
    jmp_buf escape;
    g->arena->escape = &escape;
    if (setjmp(escape)) return yoke_error_status();
    words_start(&g->words, g->arena);
    work(g, out);
    return YOKE_OK;
}

static yoke_status run_job(const generation *request, job *work, void *out) {
    arena memory = {0};
    char *scratch = folder_make_temporary();
    generator g = {&memory, request, .scratch = scratch};
    yoke_status status = scratch ? run_guarded(&g, work, out) : yoke_error_status();
    if (scratch) folder_remove(scratch);
    mem_free(scratch);
    unit_release(g.unit);
    arena_release(&memory);
    return status;
}

yoke_status generate_code(const generation *request) { return run_job(request, make_files, NULL); }

char *generate_opencl(const generation *request) {
    char *text = NULL;
    return run_job(request, make_opencl, (void *)&text) ? NULL : text;
}

bool is_c_file(const char *path) {
    bool is_opencl = false;
    if (!strrchr(path, '.') || !same_text(strrchr(path, '.'), ".c")) return false;
    return run_job(&(generation){.file = path}, find_opencl_kernel, &is_opencl) || !is_opencl;
}
