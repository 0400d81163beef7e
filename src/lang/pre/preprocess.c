/* Directives and files. */
#include "lang/pre/preprocessor.h"

#include <limits.h>

#include "base/file.h"
#include "base/os.h"
#include "lang/builtin.h"
#include "lang/literal.h"

static place shown_place(preprocessor *pp, place at) {
    const open_file *file = current_file(pp);
    return (place){file->shown_name, (uint32_t)(at.line + file->line_shift), at.column, at.spot};
}

void count_tokens(preprocessor *pp, size_t count, place at) {
    pp->tokens_made += count;
    if (pp->tokens_made > MOST_TOKENS)
        error_at(pp->arena, at, "the source expands to more than the limit of %d tokens", MOST_TOKENS);
}

static void enter_file(preprocessor *pp, const char *path, const char *text, size_t length) {
    token_list tokens = tokenize_some(pp->words, path, text, length, MOST_TOKENS - pp->tokens_made);
    count_tokens(pp, tokens.count, tokens.items[tokens.count - 1].at);
    ARENA_PUSH(
        pp->arena, pp->files,
        (open_file){
            .path = path, .next = tokens.items, .conditions_before = pp->conditionals.count, .shown_name = path});
}

static slice take_line(preprocessor *pp) {
    open_file *file = current_file(pp);
    slice line = {file->next, file->next};
    while (!line.end->starts_line) line.end++;
    file->next = line.end;
    return line;
}

static const char *include_name(preprocessor *pp, slice line, place at) {
    if (line.first < line.end && line.first->kind == TOKEN_STRING)
        return arena_text(pp->arena, line.first->word->text + 1, line.first->word->length - 2);
    const token *close = line.first;
    while (close < line.end && close->word->code != '>') close++;
    if (close == line.end || line.first->word->code != '<')
        error_at(pp->arena, at, "#include needs \"a file\" or <a file>");
    return spell_slice(pp, (slice){line.first + 1, close});
}

extern const char random_header[];

static const yoke_header *header_named(const preprocessor *pp, const char *name) {
    const yoke_header *h = pp->input->headers;
    while (h && h->name && !same_text(h->name, name)) h++;
    return h && h->name ? h : NULL;
}

uint64_t identity_of_file(const preprocessor *pp, const char *path) {
    const yoke_header *h = header_named(pp, path);
    return h ? (uintptr_t)h : file_identity(path);
}

found_file find_include(preprocessor *pp, slice line, place at, bool is_next) {
    if (line.first < line.end && line.first->kind == TOKEN_NAME) line = expand_slice(pp, line);
    const char *name = include_name(pp, line, at);
    const open_file *includer = current_file(pp);
    const char *const *folders = pp->input->include_dirs;
    const char *path =
        arena_format(pp->arena, "%.*s%s", (int)(base_name(includer->path) - includer->path), includer->path, name);
    const yoke_header *header = header_named(pp, path) ? header_named(pp, path) : header_named(pp, name);
    if (header && !is_next) return (found_file){name, header->name, .header = header};
    if (is_absolute(name)) return (found_file){name, .path = file_exists(name) ? name : NULL};
    size_t first = is_next ? includer->next_folder : 0;
    if (!first && line.first->kind == TOKEN_STRING && file_exists(path)) return (found_file){name, .path = path};
    for (size_t i = first; folders && folders[i]; i++) {
        path = arena_format(pp->arena, "%s/%s", folders[i], name);
        if (file_exists(path)) return (found_file){name, path, .next_folder = i + 1};
    }
    static const yoke_header random = {"yoke_random.h", random_header};
    return same_text(name, random.name) ? (found_file){name, random.name, .header = &random}
                                        : (found_file){.name = name};
}

/* Copies the file into the arena, and frees the original even if that fails. */
static char *load_file(preprocessor *pp, const char *path, place at, size_t *length) {
    blob content;
    if (file_read(path, MOST_SOURCE_BYTES, &content)) error_at(pp->arena, at, "%s", yoke_error());
    jmp_buf escape, *outer = pp->arena->escape;
    char *volatile text = NULL;
    pp->arena->escape = &escape;
    if (!setjmp(escape)) text = arena_text(pp->arena, content.bytes, content.size);
    pp->arena->escape = outer;
    *length = content.size;
    mem_free(content.bytes);
    if (!text) arena_escape(pp->arena);
    return text;
}

static void include(preprocessor *pp, slice line, place at, bool is_next) {
    found_file found = find_include(pp, line, at, is_next);
    const char *name = found.name, *path = found.path;
    if (!path) error_at(pp->arena, at, "cannot find '%s'. Name its folder as an include folder (-I).", name);
    if (pp->files.count > MOST_INCLUDE_DEPTH)
        error_at(pp->arena, at, "includes nest deeper than the limit of %d. Does '%s' include itself?",
                 MOST_INCLUDE_DEPTH, name);
    if (pp->input->on_include && !found.header) pp->input->on_include(pp->input->user, path);
    uint64_t identity = identity_of_file(pp, path);
    for (size_t i = 0; i < pp->included_once.count; i++)
        if (pp->included_once.items[i] == identity) return;
    size_t length = found.header ? strlen(found.header->text) : 0;
    const char *text = found.header ? found.header->text : load_file(pp, path, at, &length);
    count_tokens(pp, length / 16, at); /* comments cost memory too */
    enter_file(pp, path, text, length);
    current_file(pp)->next_folder = found.next_folder;
}

static void set_line(preprocessor *pp, slice line, place at) {
    uint32_t next_line = line.end[-1].at.line + 1;
    line = expand_slice(pp, line);
    if (line.first == line.end || line.first->kind != TOKEN_NUMBER) error_at(pp->arena, at, "#line needs a number");
    uint32_t shown = 0; /* decimal, even after a zero */
    for (const char *c = line.first->word->text; *c; c++) {
        if (*c < '0' || *c > '9') error_at(pp->arena, at, "#line needs a decimal number");
        shown = shown * 10 + (uint32_t)(*c - '0');
    }
    current_file(pp)->line_shift = (int64_t)shown - next_line;
    if (line.end - line.first < 2 || line.first[1].kind != TOKEN_STRING) return;
    writer name = {.arena = pp->arena};
    read_string(&name, line.first + 1);
    if (name.length > PATH_MAX) error_at(pp->arena, at, "this name is longer than the limit of %d bytes", PATH_MAX);
    current_file(pp)->shown_name = name.text;
}

static word *macro_name(preprocessor *pp, slice line, place at) {
    if (line.first == line.end || line.first->kind != TOKEN_NAME) error_at(pp->arena, at, "expected a macro's name");
    return line.first->word;
}

static bool opens_conditional(const token *t) {
    return is_word(t, "if") || is_word(t, "ifdef") || is_word(t, "ifndef");
}

static bool ends_branch(const token *t) {
    return is_word(t, "elif") || is_word(t, "elifdef") || is_word(t, "elifndef") || is_word(t, "else") ||
           is_word(t, "endif");
}

static bool branch_holds(preprocessor *pp, const token *name, slice line, place at) {
    const char *test = strstr(name->word->text, "if") + 2; /* "", "def" or "ndef" */
    return *test ? !macro_name(pp, line, at)->macro == (*test == 'n') : evaluate_condition(pp, line, at);
}

/* Moves to the #elif, #else or #endif that ends a branch which is not taken. */
static void skip_branch(preprocessor *pp) {
    const token *t = current_file(pp)->next;
    for (int depth = 0; t->kind != TOKEN_END; t++) {
        if (!t->starts_line || t->word->code != '#' || t[1].starts_line) continue;
        if (opens_conditional(t + 1))
            depth++;
        else if (!depth && ends_branch(t + 1))
            break;
        else if (is_word(t + 1, "endif"))
            depth--;
    }
    current_file(pp)->next = t;
}

static void open_conditional(preprocessor *pp, bool holds, place at) {
    ARENA_PUSH(pp->arena, pp->conditionals, (conditional){.at = at, .taken = holds});
    if (!holds) skip_branch(pp);
}

static void continue_conditional(preprocessor *pp, const token *name, slice line, place at) {
    if (pp->conditionals.count == current_file(pp)->conditions_before)
        error_at(pp->arena, at, "#%s has no #if", name->word->text);
    conditional *open = &pp->conditionals.items[pp->conditionals.count - 1];
    if (is_word(name, "endif")) {
        pp->conditionals.count--;
        return;
    }
    if (open->seen_else) error_at(pp->arena, at, "#%s after #else", name->word->text);
    open->seen_else = is_word(name, "else");
    if (!open->taken && (open->seen_else || branch_holds(pp, name, line, at)))
        open->taken = true;
    else
        skip_branch(pp);
}

static void obey_directive(preprocessor *pp, place at) {
    slice line = take_line(pp);
    if (line.first == line.end) return;
    if (line.first->kind == TOKEN_NUMBER) return set_line(pp, line, at);
    const token *name = line.first++;
    if (is_word(name, "define"))
        define_macro(pp, line, at);
    else if (is_word(name, "undef"))
        macro_name(pp, line, at)->macro = NULL;
    else if (is_word(name, "include") || is_word(name, "include_next"))
        include(pp, line, at, is_word(name, "include_next"));
    else if (opens_conditional(name))
        open_conditional(pp, branch_holds(pp, name, line, at), at);
    else if (ends_branch(name))
        continue_conditional(pp, name, line, at);
    else if (is_word(name, "pragma"))
        add_pragma(pp, line, at);
    else if (is_word(name, "line"))
        set_line(pp, line, at);
    else if (is_word(name, "error"))
        error_at(pp->arena, at, "#error %s", spell_slice(pp, line));
    else if (!is_word(name, "warning") && !is_word(name, "ident"))
        error_at(pp->arena, at, "unknown directive #%s", name->word->text);
}

token read_from_files(preprocessor *pp) {
    for (;;) {
        open_file *file = current_file(pp);
        token t = *file->next;
        t.at = shown_place(pp, t.at);
        if (t.kind == TOKEN_END) {
            if (pp->conditionals.count > file->conditions_before)
                error_at(pp->arena, pp->conditionals.items[pp->conditionals.count - 1].at, "this #if has no #endif");
            if (pp->files.count == 1) return t;
            pp->files.count--;
            continue;
        }
        file->next++;
        if (!t.starts_line || t.word->code != '#') return t;
        obey_directive(pp, t.at);
    }
}

/* In the text itself, so that it holds on every device, and for one unit among others. */
static word *in_single_precision(preprocessor *pp, const token *t) {
    const char *text = t->word->text, *suffix = NULL;
    char *end = NULL;
    if (t->kind == TOKEN_NUMBER && strpbrk(text, strpbrk(text, "xX") ? "pP" : ".eE")) os_parse_real(text, &end);
    if (end && !*end) suffix = "f";
    for (const named_constant *c = named_constants; starts_with(text, "M_") && c->name; c++)
        if (c->type == T_DOUBLE && same_text(c->name, text)) suffix = "_F";
    return suffix ? intern_text(pp->words, arena_format(pp->arena, "%s%s", text, suffix)) : t->word;
}

token_list preprocess(word_table *words, const source *input) {
    preprocessor pp = {.arena = words->arena, .words = words, .input = input};
    if (input->length > MOST_SOURCE_BYTES)
        error_at(pp.arena, start_of(input->name), "the source is over the limit of %d bytes", MOST_SOURCE_BYTES);
    define_predefined(&pp);
    enter_file(&pp, arena_format(pp.arena, "%s", input->name), input->text, input->length);
    const word *pragma_operator = intern_text(words, "_Pragma");
    for (;;) {
        token t = read_expanded(&pp);
        if (input->has_single_constants) t.word = in_single_precision(&pp, &t);
        if (t.word == pragma_operator)
            read_pragma_operator(&pp, t.at);
        else
            ARENA_PUSH(pp.arena, pp.output, t);
        if (t.kind == TOKEN_END) return pp.output;
    }
}
