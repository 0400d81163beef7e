/* The front end with no driver behind it, so that nothing it rejects is rescued.
 *
 *     front_end tokens FILE OPTIONS   the preprocessed tokens, one to a line
 *     front_end check FILE OPTIONS    the patched text, once every kernel has been explained
 *     front_end types                 for each line of input, the type of its last expression */
#include <stdio.h>
#include <stdlib.h>

#include "private.h"
#include "program/program.h"

static int complain(void) {
    fprintf(stderr, "%s\n", yoke_error());
    return 1;
}

static int print_tokens(const char *path, const char *options) {
    blob content;
    if (file_read(path, SIZE_MAX / 2, &content)) return complain();
    static jmp_buf escape;
    static arena a;
    a.escape = &escape;
    if (setjmp(escape)) return complain();
    settings s = read_settings(&a, YOKE_COMPILE_OPTIONS(.opencl_options = options));
    unit *u = unit_preprocess(&(source){.name = path,
                                        .text = content.bytes,
                                        .length = content.size,
                                        .defines = s.defines.items,
                                        .include_dirs = s.include_dirs.items});
    int status = u ? 0 : complain();
    for (size_t i = 0; u && i + 1 < u->tokens.count; i++) puts(u->tokens.items[i].word->text);
    unit_release(u);
    arena_release(&a);
    mem_free(content.bytes);
    return status;
}

static int check(const char *path, const char *options) {
    yoke_context *context = open_without_devices();
    yoke_program *program = yoke_compile_file(context, path, YOKE_COMPILE_OPTIONS(.opencl_options = options));
    char *explanation = program ? explain_program(program, false) : NULL;
    int status = explanation ? 0 : complain();
    char *text = explanation ? emit_program(program, "opencl", NULL) : NULL;
    if (text) fputs(text, stdout);
    mem_free(text);
    mem_free(explanation);
    yoke_close(context);
    return status;
}

/* The function ends with `(void)(EXPRESSION);`. Prints the expression's type, the types that a built-in's
 * arguments were converted to, and its value if that is known. */
static void print_result(unit *u) {
    const stmt *last = u->tree.functions.items[u->tree.functions.count - 1]->body->body;
    while (last->next) last = last->next;
    const expr *e = last->value->kind == E_CONVERT ? last->value->left : last->value;
    printf("%s|", type_text(&u->arena, e->type));
    for (size_t i = 0; e->kind == E_BUILTIN && i < e->args.count; i++)
        printf("%s%s", i ? "," : "", type_text(&u->arena, e->args.items[i]->type));
    constant value;
    putchar('|');
    if (is_integer(e->type) && !e->varies_by_driver && evaluate_constant(e, 0, &value))
        printf("%" PRId64, value.integer);
    putchar('\n');
}

static int print_types(void) {
    char *line = NULL;
    size_t room = 0;
    for (ssize_t length; (length = getline(&line, &room, stdin)) > 0;) {
        unit *u = unit_preprocess(&(source){.name = "line", .text = line, .length = (size_t)length});
        if (!u || unit_analyse(u, true))
            printf("%s||\n", yoke_error());
        else
            print_result(u);
        unit_release(u);
    }
    free(line);
    return 0;
}

int main(int count, char **args) {
    if (count == 2 && same_text(args[1], "types")) return print_types();
    if (count != 4) return 2;
    if (same_text(args[1], "tokens")) return print_tokens(args[2], args[3]);
    return check(args[2], args[3]);
}
