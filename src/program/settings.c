#include "program/settings.h"

/* The next word, where quotes keep spaces together; NULL at the end. */
static const char *next_word(arena *a, const char **cursor) {
    const char *c = *cursor + strspn(*cursor, " \t\r\n");
    if (!*c) return NULL;
    writer text = {.arena = a};
    write_text(&text, "");
    bool is_quoted = false;
    for (; *c && (is_quoted || !strchr(" \t\r\n", *c)); c++) {
        bool is_escaped = c[0] == '\\' && (c[1] == '"' || c[1] == ' ');
        c += is_escaped;
        if (*c == '"' && !is_escaped)
            is_quoted = !is_quoted;
        else
            write_bytes(&text, c, 1);
    }
    if (is_quoted) {
        fail(YOKE_ERROR_ARGUMENT, "a quote in the OpenCL options is never closed");
        arena_escape(a);
    }
    *cursor = c;
    return text.text;
}

static bool is_driver_flag(const char *flag) {
    return (starts_with(flag, "-cl-") && !flag[strspn(flag, "abcdefghijklmnopqrstuvwxyzCL0123456789-=.")]) ||
           same_text(flag, "-g");
}

static void read_flag(arena *a, settings *s, writer *for_driver, const char *flag, const char **cursor) {
    if (starts_with(flag, "-D") || starts_with(flag, "-I")) {
        const char *value = flag[2] ? flag + 2 : next_word(a, cursor);
        if (value && flag[1] == 'D') ARENA_PUSH(a, s->defines, value);
        if (value && flag[1] == 'I') ARENA_PUSH(a, s->include_dirs, value);
        if (value) return;
        fail(YOKE_ERROR_ARGUMENT, "the OpenCL option %s needs a value", flag);
        arena_escape(a);
    }
    if (same_text(flag, "-cl-fast-relaxed-math")) {
        s->math = YOKE_MATH_FAST;
    } else if (is_driver_flag(flag)) {
        write_format(for_driver, " %s", flag);
        if (starts_with(flag, "-cl-std=CL") && strlen(flag) == strlen("-cl-std=CL1.2"))
            ARENA_PUSH(a, s->defines, arena_format(a, "__OPENCL_C_VERSION__=%c%c0", flag[10], flag[12]));
    } else if (!same_text(flag, "-w") && !same_text(flag, "-Werror")) {
        fail(YOKE_ERROR_ARGUMENT, "'%s' is not an OpenCL option. These are -D, -I, -w, -Werror, -g and -cl-...", flag);
        arena_escape(a);
    }
}

settings read_settings(arena *a, const yoke_compile_options *options) {
    settings s = {.math = (yoke_math)options->math};
    if (options->math > YOKE_MATH_FAST) {
        fail(YOKE_ERROR_ARGUMENT, "%u is not a maths mode", options->math);
        arena_escape(a);
    }
    for (const char *const *define = options->defines; define && *define; define++)
        ARENA_PUSH(a, s.defines, arena_format(a, "%s", *define));
    for (const char *const *dir = options->include_dirs; dir && *dir; dir++)
        ARENA_PUSH(a, s.include_dirs, arena_format(a, "%s", *dir));
    writer for_driver = {.arena = a};
    write_text(&for_driver, "");
    const char *cursor = options->opencl_options ? options->opencl_options : "";
    for (const char *flag; (flag = next_word(a, &cursor));) read_flag(a, &s, &for_driver, flag, &cursor);
    if (s.math == YOKE_MATH_FAST) ARENA_PUSH(a, s.defines, "__FAST_RELAXED_MATH__");
    ARENA_PUSH(a, s.defines, NULL);
    ARENA_PUSH(a, s.include_dirs, NULL);
    s.driver_options = for_driver.text;
    return s;
}
