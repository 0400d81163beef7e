#include "command.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const struct option options[] = {{"global", required_argument, NULL, 'g'},
                                        {"local", required_argument, NULL, 'l'},
                                        {"offset", required_argument, NULL, 'o'},
                                        {"save", required_argument, NULL, 's'},
                                        {"math", required_argument, NULL, 'm'},
                                        {"devices", required_argument, NULL, 'd'},
                                        {"chunks", required_argument, NULL, 'c'},
                                        {"repeat", required_argument, NULL, 'n'},
                                        {"report", required_argument, NULL, 'r'},
                                        {"trace", required_argument, NULL, 'T'},
                                        {"emit", required_argument, NULL, 'e'},
                                        {"define", required_argument, NULL, 'D'},
                                        {"include", required_argument, NULL, 'I'},
                                        {"declare", required_argument, NULL, 'a'},
                                        {"shared", required_argument, NULL, 'S'},
                                        {"into", required_argument, NULL, 'i'},
                                        {"flags", required_argument, NULL, 'f'},
                                        {"mpi", no_argument, NULL, 'M'},
                                        {"json", no_argument, NULL, 'j'},
                                        {"summary", no_argument, NULL, 'u'},
                                        {"verify", no_argument, NULL, 'v'},
                                        {"time-limit", required_argument, NULL, 't'},
                                        {0}};

void print_warning(const char *format, ...) {
    char text[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    fprintf(stderr, "warning: %s\n", text);
}

static size_t count_digits(const char *text) { return strspn(text, "0123456789"); }

/* Groups of three, or India's groups of two before the last. */
static bool may_have_thousands(const char *text) {
    text += *text == '-';
    size_t first = count_digits(text), last = 0;
    if (!first || first > 3 || *text == '0') return false;
    for (text += first; *text == ','; text += last + 1)
        if ((last = count_digits(text + 1)) != 3 && last != 2) return false;
    return last == 3;
}

bool has_thousands_only(const char *text) { return may_have_thousands(text) && strstr(text, ",0"); }

const char *comma_advice(const char *text) {
    return may_have_thousands(text) ? " If its commas group thousands, leave them out." : "";
}

void warn_of_thousands(const char *what, const char *list) {
    if (has_thousands_only(list)) print_warning("%s takes '%s' as several numbers.%s", what, list, comma_advice(list));
}

yoke_status read_count(const char *text, char terminator, const char *what, uint64_t *out) {
    char *end;
    errno = 0;
    *out = strtoull(text, &end, 10);
    if (*text >= '0' && *text <= '9' && !errno && (!*end || *end == terminator)) return YOKE_OK;
    return fail(YOKE_ERROR_ARGUMENT, "%s needs a whole number of 0 or more, not '%s'.%s", what, text,
                comma_advice(text));
}

static yoke_status read_sizes(command *c, const char *all, const char *what, uint64_t sizes[3]) {
    const char *advice = comma_advice(all), *earlier[] = {c->global_text, c->local_text, c->offset_text};
    uint32_t count = 0;
    for (const char *text = all; text; text = strchr(text, ',') ? strchr(text, ',') + 1 : NULL) {
        if (count == 3)
            return fail(YOKE_ERROR_ARGUMENT, "%s takes at most three numbers, one for each dimension, not '%s'.%s",
                        what, all, advice);
        TRY(read_count(text, ',', what, &sizes[count]));
        if (!sizes[count++] && sizes == c->local)
            return fail(YOKE_ERROR_ARGUMENT, "--local cannot be 0, as it is in '%s'.%s", all, advice);
    }
    if (c->dimensions && c->dimensions != count) {
        for (size_t i = 0; i < COUNT_OF(earlier) && count < c->dimensions; i++)
            if (earlier[i]) all = earlier[i];
        return fail(YOKE_ERROR_ARGUMENT,
                    "--global, --local and --offset need the same number of dimensions, but '%s' has more.%s", all,
                    comma_advice(all));
    }
    c->dimensions = count;
    *(sizes == c->global ? &c->global_text : sizes == c->local ? &c->local_text : &c->offset_text) = all;
    return YOKE_OK;
}

static yoke_status read_positive(const char *text, const char *what, uint64_t *out) {
    TRY(read_count(text, 0, what, out));
    return *out && *out <= UINT32_MAX ? YOKE_OK
                                      : fail(YOKE_ERROR_ARGUMENT, "%s must be from 1 to %u", what, UINT32_MAX);
}

static yoke_status read_seconds(const char *text, const char *what, double *out) {
    char *end;
    *out = strtod(text, &end);
    if (!*end && *out > 0 && isfinite(*out)) return YOKE_OK;
    return fail(YOKE_ERROR_ARGUMENT, "%s needs a number of seconds above 0, not '%s'", what, text);
}

static yoke_status add(text_list *list, const char *text) {
    return LIST_PUSH(*list, text) ? YOKE_OK : YOKE_ERROR_MEMORY;
}

static yoke_status read_option(command *c, int letter, const char *value) {
    switch (letter) {
    case 'g': return read_sizes(c, value, "--global", c->global);
    case 'l': return read_sizes(c, value, "--local", c->local);
    case 'o': return read_sizes(c, value, "--offset", c->offset);
    case 'c': return read_positive(value, "--chunks", &c->chunks);
    case 'n': return read_positive(value, "--repeat", &c->repeat);
    case 'S': return read_count(value, 0, "--shared", &c->shared_bytes);
    case 't': return read_seconds(value, "--time-limit", &c->time_limit);
    case 's': return add(&c->saves, value);
    case 'a': return add(&c->declarations, value);
    case 'M': c->uses_mpi = true; return YOKE_OK;
    case 'j': c->wants_json = true; return YOKE_OK;
    case 'u': c->wants_summary = true; return YOKE_OK;
    case 'v': c->verifies = true; return YOKE_OK;
    case 'D': return add(&c->defines, value);
    case 'I': return add(&c->include_dirs, value);
    case 'd': c->devices = value; return YOKE_OK;
    case 'r': c->report = value; return YOKE_OK;
    case 'T': c->trace = value; return YOKE_OK;
    case 'i': c->folder = value; return YOKE_OK;
    case 'f': c->flags_file = value; return YOKE_OK;
    case 'e': c->emit = value; return YOKE_OK;
    case 'm':
        c->math = same_text(value, "strict") ? YOKE_MATH_STRICT
                  : same_text(value, "fast") ? YOKE_MATH_FAST
                                             : YOKE_MATH_DEFAULT;
        return c->math || same_text(value, "default")
                   ? YOKE_OK
                   : fail(YOKE_ERROR_ARGUMENT, "--math is strict, fast or default, not '%s'", value);
    default: return add(&c->words, value);
    }
}

yoke_status read_command(int argc, char **argv, const char *allowed, command *c) {
    *c = (command){.repeat = 1};
    for (int at = 1, letter;
         (letter = getopt_long(argc, argv, strchr(allowed, '+') ? "+:D:I:" : "-:D:I:", options, NULL)) != -1;
         at = optind) {
        if (letter == ':') return fail(YOKE_ERROR_ARGUMENT, "%s needs a value", argv[at]);
        if (letter != 1 && !strchr(allowed, letter))
            return fail(YOKE_ERROR_ARGUMENT, "'yoke %s' has no option %s. See 'yoke %s --help'.", argv[0], argv[at],
                        argv[0]);
        TRY(read_option(c, letter, optarg));
    }
    c->rest = (const char *const *)argv + optind;
    while (optind < argc && !strchr(allowed, '-')) TRY(add(&c->words, argv[optind++]));
    TRY(add(&c->defines, NULL));
    return add(&c->include_dirs, NULL);
}

void command_release(command *c) {
    mem_free(c->words.items);
    mem_free(c->defines.items);
    mem_free(c->include_dirs.items);
    mem_free(c->saves.items);
    mem_free(c->declarations.items);
}

yoke_program *compile_for(const command *c, yoke_context *context, yoke_cluster *cluster) {
    const yoke_compile_options *given =
        YOKE_COMPILE_OPTIONS(.math = c->math, .defines = c->defines.items, .include_dirs = c->include_dirs.items);
    return cluster ? yoke_private_cluster_compile(cluster, NULL, c->words.items[0], given)
                   : yoke_compile_file(context, c->words.items[0], given);
}
