#include <stdio.h>
#include <stdlib.h>

#include "command.h"
#include "output.h"

static const struct verb {
    const char *name, *options, *help;
    yoke_status (*run)(const command *c);
} verbs[] = {{"devices", "d", devices_help, list_devices},       {"bench", "dj", bench_help, bench_devices},
             {"check", "DImdef-", check_help, check_file},       {"gen", "DImif-", gen_help, generate_files},
             {"run", "DImdglosncravStMT", run_help, run_kernel}, {"exec", "dTu+-", exec_help, exec_program}};

static yoke_status find_verb(const char *name, const struct verb **out) {
    for (*out = verbs; *out < verbs + COUNT_OF(verbs); ++*out)
        if (same_text((*out)->name, name)) return YOKE_OK;
    return fail(YOKE_ERROR_ARGUMENT, "'%s' is not a command. They are devices, bench, check, gen, run and exec.", name);
}

static bool is_help(const char *word) { return same_text(word, "--help") || same_text(word, "-h"); }

/* What follows the program of `yoke exec` is that program's. */
static bool asks_for_help(int argc, char **argv) {
    for (int i = 0; i < argc && !same_text(argv[i], "--"); i++) {
        if (is_help(argv[i])) return true;
        if (!i || !same_text(argv[0], "exec")) continue;
        if (*argv[i] != '-') break;
        i += starts_with("--devices", argv[i]) || starts_with("--trace", argv[i]); /* these have a value */
    }
    return same_text(argv[0], "help");
}

/* Of the verb that comes first, or else after the request. */
static yoke_status print_help(int argc, char **argv) {
    const char *name = is_help(argv[0]) || same_text(argv[0], "help") ? argc > 1 ? argv[1] : NULL : argv[0];
    const struct verb *verb = NULL;
    if (name && !is_help(name)) TRY(find_verb(name, &verb));
    fputs(verb ? verb->help : general_help, stdout);
    return YOKE_OK;
}

static yoke_status obey(int argc, char **argv) {
    const struct verb *verb;
    TRY(find_verb(argv[0], &verb));
    command c;
    yoke_status status = read_command(argc, argv, verb->options, &c);
    if (!status) status = verb->run(&c);
    command_release(&c);
    return status;
}

int main(int argc, char **argv) {
    if (!(argv = start_process(&argc, argv))) return fprintf(stderr, "yoke: %s\n", yoke_error()), EXIT_FAILURE;
    if (argc < 2) return fputs(general_help, stderr), EXIT_WRONG_CALL;
    if (same_text(argv[1], "--version")) return printf("yoke %s\n", yoke_version()) < 0;
    yoke_status status = (asks_for_help(argc - 1, argv + 1) ? print_help : obey)(argc - 1, argv + 1);
    if (!status && (fflush(stdout) || ferror(stdout)))
        status = fail(YOKE_ERROR_FILE, "cannot write to standard output");
    stop_if_signalled();
    /* Editors find errors by the file:line: at the start of a line. */
    if (status)
        fprintf(stderr, "%s%s\n",
                status == YOKE_ERROR_COMPILE || status == YOKE_ERROR_BOUNDS ? "" : "yoke: ", yoke_error());
    return status == YOKE_ERROR_ARGUMENT ? EXIT_WRONG_CALL : status ? EXIT_FAILURE : EXIT_SUCCESS;
}
