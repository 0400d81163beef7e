/* A C file's tokens, as the user's compiler preprocesses them. */
#include "gen/gen.h"

#include <ctype.h>

#include "lang/literal.h"

extern const char random_header[], gen_tgmath[], gen_yoke[], gen_yoke_algorithms[], gen_yoke_embedded[],
    gen_yoke_flow[], gen_yoke_kernel[], gen_yoke_mpi[], gen_yoke_sugar[], gen_yoke_typed[];

enum { MOST_LOOKAHEAD = 4 }; /* tokens that a reader may peek at beyond the last */

/* A token's `at.file` points to `name`. */
typedef struct host_file {
    struct host_file *next;
    bool is_system;
    token_list original;
    char name[];
} host_file;

static host_file *file_of(const token *t) { return (host_file *)(t->at.file - offsetof(host_file, name)); }
bool is_in_system_header(const token *t) { return file_of(t)->is_system; }

void lend_headers(generator *g) {
    static const struct {
        const char *name, *text;
    } headers[] = {{"yoke.h", gen_yoke},
                   {"yoke_embedded.h", gen_yoke_embedded},
                   {"yoke_algorithms.h", gen_yoke_algorithms},
                   {"yoke_flow.h", gen_yoke_flow},
                   {"yoke_random.h", random_header},
                   {"yoke_kernel.h", gen_yoke_kernel},
                   {"yoke_mpi.h", gen_yoke_mpi},
                   {"yoke_sugar.h", gen_yoke_sugar},
                   {"yoke_typed.h", gen_yoke_typed}};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        write_whole(g, FORMAT(g, "%s/%s", g->scratch, headers[i].name), headers[i].text, strlen(headers[i].text));
}

/* The file may include headers that are yet to be generated. They hold nothing that a kernel needs. */
static void stand_in_for_headers(generator *g, const char *rule) {
    for (const char *c = rule; *(c += strspn(c, " \r\n"));) {
        writer name = {.arena = g->arena};
        write_text(&name, "");
        for (; !strchr(" \r\n", *c); c++) write_bytes(&name, c += *c == '\\' && c[1] && strchr(" #\r\n", c[1]), 1);
        const char *suffix = strstr(name.text, ".yoke.h"), *slash = strrchr(name.text, '/');
        if (!suffix || suffix[strlen(".yoke.h")] || file_exists(name.text) || strstr(name.text, "../")) continue;
        if (slash) folder_make_private(FORMAT(g, "%s/%.*s", g->scratch, (int)(slash - name.text), name.text));
        write_whole(g, FORMAT(g, "%s/%s", g->scratch, name.text), "", 0);
    }
}

/* mingw's own macros name long double, whatever the argument. */
static const char windows_maths[] = "#include_next <math.h>\n"
                                    "#undef isnan\n#undef isinf\n#undef isfinite\n#undef isnormal\n#undef signbit\n";

static const char *run_preprocessor(generator *g, size_t *size) {
    const char *file = g->request->file, *text;
    /* Fortified and inlined library functions would hide which one the user called. */
    const char *flags[] = {"-M",
                           "-MG",
                           "-w",
                           "-DYOKE_FOR_DEVICES",
                           "-U_FORTIFY_SOURCE",
                           "-fno-inline",
                           "-isystem",
                           g->scratch,
                           "-x",
                           "c",
                           *file == '-' ? FORMAT(g, "./%s", file) : file,
                           NULL};
    write_whole(g, FORMAT(g, "%s/tgmath.h", g->scratch), gen_tgmath, strlen(gen_tgmath));
    if (g->is_for_windows) write_whole(g, FORMAT(g, "%s/math.h", g->scratch), windows_maths, strlen(windows_maths));
    if (!call_compiler(g, g->compiler, flags, "", &text, NULL)) stand_in_for_headers(g, text);
    flags[1] = "-E";
    if (call_compiler(g, g->compiler, flags + 1, "", &text, size)) arena_escape(g->arena);
    return text;
}

typedef struct marker {
    host_file *files, *file;
    int64_t line_shift;
} marker;

/* # LINE "FILE" FLAGS. A system header's macro is flagged too, so only entering a file says what it is. */
static void obey_marker(generator *g, marker *m, const token *t, const token *end) {
    writer name = {.arena = g->arena};
    read_string(&name, t + 1);
    for (m->file = m->files; m->file && !same_text(m->file->name, name.text);) m->file = m->file->next;
    if (!m->file) {
        m->file = arena_alloc(g->arena, sizeof(host_file) + name.length + 1);
        m->file->next = m->files;
        m->files = m->file;
        memcpy(m->file->name, name.text, name.length);
        for (const token *flag = t + 2; flag < end; flag++) m->file->is_system |= spells(flag, "3");
        if (!strstr(name.text, ".yoke.h") && !starts_with(name.text, g->scratch)) add_input(g, m->file->name);
    }
    m->line_shift = read_number(g->arena, t).integer - (t->at.line + 1);
}

/* Only those that mean something on a device. */
static const char *pragma_text(generator *g, const token *t, const token *end) {
    writer text = {.arena = g->arena};
    t += spells(t, "GCC") && spells(t + 1, "unroll");
    bool is_contraction = spells(t, "STDC") && spells(t + 1, "FP_CONTRACT");
    if (!is_contraction && !spells(t, "pack") && !spells(t, "unroll")) return NULL;
    if (spells(t, "unroll") && spells(t + 1, "0")) return "#pragma unroll 1";
    if (end - t == 6 && spells(t + 2, "push") && spells(t + 4, "_CRT_PACKING"))
        return "#pragma pack(push)"; /* mingw's */
    write_format(&text, "#pragma %s", is_contraction ? "OPENCL" : t->word->text);
    while (++t < end) write_format(&text, " %s", t->word->text);
    return text.text;
}

/* The tokenizer would take the quote of C23's 1'000 for the start of a character. */
static token_list tokenize_c23(generator *g, const char *text, size_t size) {
    char *plain = arena_alloc(g->arena, size + 1), *out = plain, quote = 0;
    bool in_word = false, in_number = false;
    for (const char *c = text; c < text + size; c++) {
        bool is_letter = isalnum((unsigned char)*c) || *c == '_';
        if (in_number && *c == '\'' && isalnum((unsigned char)c[1])) continue;
        in_number = !quote && (in_number ? is_letter || *c == '.' : !in_word && isdigit((unsigned char)*c));
        in_word = is_letter;
        if (quote && *c == '\\' && c + 1 < text + size)
            *out++ = *c++;
        else if (*c == quote || *c == '\n')
            quote = 0;
        else if (!quote && (*c == '"' || *c == '\''))
            quote = *c;
        *out++ = *c;
    }
    return tokenize(&g->words, g->request->file, plain, (size_t)(out - plain));
}

/* C23's own [[attributes]] change no result. A vendor's, with its ::, might. */
static bool starts_hint(const token *t) {
    if (t->word->code != '[' || t[1].word->code != '[') return false;
    for (const token *end = closing_bracket(t); t < end; t++)
        if (t->word->code == ':' || t->word->code == '#') return false;
    return true;
}

void preprocess_for_host(generator *g) {
    size_t size;
    const char *text = run_preprocessor(g, &size);
    marker m = {0};
    for (const token *t = tokenize_c23(g, text, size).items;; t++) {
        while (starts_hint(t)) t = closing_bracket(t) + 1;
        token own = *t;
        if (t->starts_line && t->word->code == '#') {
            const token *start = t + 1;
            while (!t[1].starts_line) t++;
            if (start < t && start->kind == TOKEN_NUMBER && start[1].kind == TOKEN_STRING)
                obey_marker(g, &m, start, t + 1);
            const char *pragma = start < t && spells(start, "pragma") ? pragma_text(g, start + 1, t + 1) : NULL;
            if (!pragma) continue;
            own = (token){intern_text(&g->words, pragma), own.at, .kind = TOKEN_PRAGMA};
        }
        if (!m.file) error_at(g->arena, t->at, "the preprocessor gave no line numbers. Leave out -P.");
        own.at = (place){m.file->name, (uint32_t)(own.at.line + m.line_shift), own.at.column, own.at.spot};
        ARENA_PUSH(g->arena, g->host, own);
        if (t->kind == TOKEN_END) break;
    }
    token end = g->host.items[g->host.count - 1];
    for (int i = 0; i < MOST_LOOKAHEAD; i++) ARENA_PUSH(g->arena, g->host, end);
}

static const token *start_of_line(generator *g, const token *t) {
    host_file *f = file_of(t);
    size_t size, low = 0;
    if (!f->original.count) {
        const char *text = file_exists(f->name) ? read_whole(g, f->name, &size) : (size = 0, "");
        f->original = tokenize(&g->words, f->name, text, size);
    }
    for (size_t high = f->original.count - 1; low < high;) {
        size_t middle = low + (high - low) / 2;
        *(f->original.items[middle].at.line < t->at.line ? &low : &high) =
            middle + (f->original.items[middle].at.line < t->at.line);
    }
    return f->original.items + low;
}

/* A preprocessor keeps lines but not columns. What a macro made gets the column of the last name that was found. */
static void mend_line(generator *g, token *t, const token *end) {
    const token *next = start_of_line(g, t);
    for (uint32_t line = t->at.line; t < end && next->kind != TOKEN_END && next->at.line == line; t++) {
        const token *found = next;
        while (t->kind != TOKEN_PUNCTUATOR && found->word != t->word && found->kind != TOKEN_END &&
               found->at.line == line && found - next < 256)
            found++;
        bool is_found = found->word == t->word && found->at.line == line;
        t->at.column = (is_found ? found : next)->at.column;
        if (is_found) next = found + 1;
    }
}

void mend_columns(generator *g) {
    for (token *t = g->host.items, *end = t; t->kind != TOKEN_END; t = end) {
        while (end->kind != TOKEN_END && end->at.file == t->at.file && end->at.line == t->at.line) end++;
        if (!is_in_system_header(t)) mend_line(g, t, end);
    }
}
