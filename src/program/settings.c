#include "program/settings.h"

#include "base/file.h"

/* The next word, where quotes keep spaces together; NULL at the end. */
static const char *next_word(arena *a, const char **cursor) {
    const char *c = *cursor + strspn(*cursor, " \t\r\n");
    if (!*c) return NULL;
    writer text = {.arena = a};
    write_text(&text, "");
    bool is_quoted = false;
    for (; *c && (is_quoted || !strchr(" \t\r\n", *c)); c++) {
        bool is_escaped = c[0] == '\\' && (c[1] == '"' || c[1] == ' ');
        if (is_escaped && is_separator(*c) && (c[1] == ' ' || (is_quoted && strchr(" \t\r\n", c[2]))))
            is_escaped = false; /* it ends a folder's name */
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

static bool is_among(const char *flag, const char *list) {
    const char *at = *flag && !strchr(flag, ' ') ? strstr(list, flag) : NULL;
    while (at && (at[-1] != ' ' || at[strlen(flag)] != ' ')) at = strstr(at + 1, flag);
    return at;
}

/* A driver that used these would differ from the other devices, and none has to. */
static const char permissions[] = " -cl-denorms-are-zero -cl-mad-enable -cl-no-signed-zeros -cl-no-signed-zeroes "
                                  "-cl-unsafe-math-optimizations -cl-finite-math-only -cl-strict-aliasing "
                                  "-cl-uniform-work-group-size -cl-no-subgroup-ifp -Werror ";
static const char passed_on[] = " -cl-opt-disable -cl-kernel-arg-info -cl-fp32-correctly-rounded-divide-sqrt -g ";
static const char standards[] = " 1.0 1.1 1.2 2.0 3.0 C++ C++1.0 C++2021 ";

/* How the name of the one driver that knows a flag begins; or NULL. */
static const char *owner_of(const char *flag) {
    static const char *const owners[][2] = {{"-cl-nv-", "NVIDIA"},    {"-nv-", "NVIDIA"},  {"-cl-intel-", "Intel"},
                                            {"-ze-", "Intel"},        {"-cl-amd-", "AMD"}, {"-fbin-", "AMD"},
                                            {"-fno-bin-", "AMD"},     {"-cl-arm-", "ARM"}, {"-qcom-", "QUALCOMM"},
                                            {"-cl-qcom-", "QUALCOMM"}};
    if (is_among(flag, " -O0 -O1 -O2 -O3 -O4 -O5 -save-temps ")) return "AMD";
    if (flag[strspn(flag, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=.,+")]) return NULL;
    for (size_t i = 0; i < COUNT_OF(owners); i++)
        if (starts_with(flag, owners[i][0])) return owners[i][1];
    return NULL;
}

const char *options_for(arena *a, const settings *s, const char *driver, bool is_followed) {
    writer own = {.arena = a};
    const char *cursor = s->driver_options;
    write_text(&own, "");
    for (const char *flag; (flag = next_word(a, &cursor));)
        if (owner_of(flag) ? starts_with(driver, owner_of(flag)) : !(is_followed && starts_with(flag, "-cl-std=")))
            write_format(&own, " %s", flag);
    return own.text;
}

static void warn(arena *a, settings *s, const char *flag, const char *what) {
    const char *earlier = s->warning ? s->warning : "";
    if (strlen(earlier) < 1000)
        s->warning =
            arena_format(a, "%s%s'%.100s' is not %s, and is ignored.", earlier, *earlier ? "\n" : "", flag, what);
}

static void read_standard(arena *a, settings *s, writer *for_driver, const char *flag) {
    const char *name = flag + strlen("-cl-std="), *version = strncasecmp(name, "CL", 2) ? "" : name + 2;
    if (!is_among(version, standards)) return warn(a, s, flag, "a standard of OpenCL C (CL1.1, CL1.2, CL2.0 or CL3.0)");
    write_format(for_driver, " -cl-std=CL%s", version);
    if (!(s->is_cpp = strchr(version, '+')))
        ARENA_PUSH(a, s->defines, arena_format(a, "__OPENCL_C_VERSION__=%c%c0", version[0], version[2]));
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
    } else if (same_text(flag, "-cl-single-precision-constant")) {
        s->has_single_constants = true;
    } else if (same_text(flag, "-w")) {
        s->is_quiet = true;
    } else if (starts_with(flag, "-cl-std=")) {
        read_standard(a, s, for_driver, flag);
    } else if (is_among(flag, passed_on) || owner_of(flag)) {
        write_format(for_driver, " %s", flag);
    } else if (starts_with(flag, "-cl-") && !is_among(flag, permissions)) {
        warn(a, s, flag, "an option of OpenCL or of a driver that Yoke knows");
    } else if (!is_among(flag, permissions)) {
        fail(YOKE_ERROR_ARGUMENT, "'%s' is not an OpenCL option. These are -D, -I, -w, -Werror, -g and -cl-...", flag);
        arena_escape(a);
    }
}

void apply_settings(const settings *s, source *input) {
    input->defines = s->defines.items;
    input->include_dirs = s->include_dirs.items;
    input->has_single_constants = s->has_single_constants;
    input->is_cpp = s->is_cpp;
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
    if (s.is_quiet) s.warning = NULL;
    s.driver_options = for_driver.text;
    return s;
}
