/* NAME.yoke.h: each kernel's typed launches, from the pieces of yoke_typed.h. */
#include "gen/gen.h"

const char *host_type_name(generator *g, const type *t) {
    static const char *const names[] = {"void",     "_Bool",   "int8_t",   "uint8_t",  "int16_t", "uint16_t", "int32_t",
                                        "uint32_t", "int64_t", "uint64_t", "uint16_t", "float",   "double"};
    if (t->kind <= T_DOUBLE) return names[t->kind];
    const char *tag = t->name ? strchr(t->name, ' ') : NULL;
    return !t->name ? NULL
           : tag    ? FORMAT(g, "%.*s %s", (int)(tag - t->name), t->name, host_name(g, tag + 1))
                    : host_name(g, t->name);
}

typedef struct typed_param {
    const char *test, *takes; /* for YOKE_CHECK_ */
    const char *argument;     /* with the macro's parameter in it */
} typed_param;

/* A struct of a C file is known by its name, and any other by its size. */
static const char *block_test(generator *g, const generated_kernel *k, const type *t, const char *value) {
    const char *name = k->section && t->kind == T_STRUCT ? host_type_name(g, t) : NULL;
    return name ? FORMAT(g, "YOKE_IS_(%s, %s)", value, name)
                : FORMAT(g, "YOKE_IS_BLOCK_(%s, %" PRId64 ")", value, t->size);
}

static const char *shown_type(generator *g, const generated_kernel *k, const type *t) {
    if (t->kind == T_STRUCT && !k->section) return FORMAT(g, "%s (%" PRId64 " bytes)", type_text(g->arena, t), t->size);
    return t->kind == T_BOOL                                         ? "bool"
           : t->kind <= T_DOUBLE || (t->kind == T_STRUCT && t->name) ? host_type_name(g, t)
                                                                     : type_text(g->arena, t);
}

/* As at run time, signedness does not count, and vectors and rows may be given as their numbers. */
static typed_param array_param(generator *g, const generated_kernel *k, const type *t, const char *x) {
    const type *element = t->element, *lane = element;
    while (lane->kind == T_ARRAY || is_vector(lane)) lane = lane->element;
    int first = lane->kind == T_BOOL ? YOKE_I8 : lane->kind == T_HALF ? YOKE_I16 : YOKE_I8 + (int)lane->kind - T_CHAR;
    if (first <= YOKE_U64) first -= (first - YOKE_I8) % 2;
    const char *numbers = FORMAT(g, "YOKE_HOLDS_(YOKE_GIVEN_SPAN_, %d, %d)", first, first + (first <= YOKE_U64));
    const char *blocks = block_test(g, k, element, "YOKE_ELEMENT_(YOKE_GIVEN_SPAN_)");
    const char *test = element->kind == T_VOID ? "1"
                       : !is_number(lane)      ? blocks
                       : lane == element       ? numbers
                                               : FORMAT(g, "(%s || %s)", numbers, blocks);
    bool writes = !t->pointee.is_const && t->pointee.space == SPACE_GLOBAL;
    return (typed_param){
        FORMAT(g, "YOKE_GIVES_ARRAY_(%s%s)", test, writes ? " && YOKE_IS_WRITABLE_(YOKE_GIVEN_SPAN_)" : ""),
        FORMAT(g, "yoke_span() of %s%s, or a kept array", shown_type(g, k, element), writes ? ", not const" : ""),
        FORMAT(g, "YOKE_TAKE_ARRAY_(%s)", x)};
}

static typed_param param_for(generator *g, const generated_kernel *k, const type *t, const char *x) {
    const char *number = FORMAT(g, "YOKE_TAKE_NUMBER_(%s)", x);
    if (is_pointer(t) && t->pointee.space == SPACE_LOCAL)
        return (typed_param){"YOKE_GIVES_WHOLE_", "a number of elements", FORMAT(g, "yoke_local(%s.as.u)", number)};
    if (is_pointer(t)) return array_param(g, k, t, x);
    if (t->kind == T_IMAGE || t->kind == T_SAMPLER)
        return (typed_param){"YOKE_GIVES_ARG_", t->kind == T_IMAGE ? "yoke_arg_image()" : "yoke_arg_sampler()",
                             FORMAT(g, "YOKE_TAKE_ARRAY_(%s)", x)};
    if (is_integer(t)) return (typed_param){"YOKE_GIVES_WHOLE_", "an integer", number};
    if (is_real(t)) return (typed_param){"YOKE_GIVES_NUMBER_", "a number", number};
    return (typed_param){
        FORMAT(g, "!YOKE_GIVES_POINTER_ && !YOKE_GIVES_ARG_ && %s", block_test(g, k, t, "YOKE_GIVEN_")),
        FORMAT(g, "one %s", shown_type(g, k, t)), FORMAT(g, "YOKE_TAKE_BLOCK_(%s)", x)};
}

/* Each call has the checks in its own text, since every macro between it and them adds lines to an error. */
static void print_calls(writer *w, const char *name, const char *params, const char *checks) {
    write_format(w, "#define %s_launch(%s) \\\n    (%s%s_launch_(%s))\n", name, params, checks, name, params);
    for (const char *const *verb = (const char *[]){"run", "start", NULL}; *verb; verb++)
        write_format(w,
                     "#define %s_%s(yoke_devices, %s) \\\n"
                     "    (%syoke_%s(%s_program(yoke_devices), %s_launch_(%s)))\n",
                     name, *verb, params, checks, *verb, name, name, params);
}

static void print_kernel(writer *w, generator *g, const generated_kernel *k) {
    writer names = {.arena = g->arena}, checks = {.arena = g->arena}, args = {.arena = g->arena};
    size_t lengths = k->section ? k->section->lengths.count : 0;
    write_text(&names, "yoke_range");
    write_text(&checks, "");
    write_text(&args, "yoke_arg_int(0)");
    write_format(w, "\n/* %s takes:\n", k->name);
    for (size_t i = 0; i < k->param_count; i++) {
        const variable *param = k->function->source->type->params.items[i];
        const char *name = host_name(g, param->name->text), *x = FORMAT(g, "yoke_%zu_%s", i + 1, name);
        typed_param typed = param_for(g, k, param->type, x);
        write_format(w, " *     %s: %s\n", name, typed.takes);
        write_format(&names, ", %s", x);
        write_format(&checks, "YOKE_CHECK_(%s, \\\n         %s, \\\n         \"%s: %s takes %s\"), \\\n     ", x,
                     typed.test, k->name, name, typed.takes);
        write_format(&args, ", \\\n        %s", typed.argument);
    }
    for (size_t i = 0; i < lengths; i++) write_format(&args, ", yoke_arg_length(%zu)", length_param(g, k->section, i));
    write_format(w, " */\n#define %s_program(devices) yoke_embedded_program(devices, &%s)\n", k->name, g->symbol);
    write_format(w, "#define %s_launch_(%s) \\\n    YOKE_DESCRIBE_(yoke_range, \"%s\", %zu, %s)\n", k->name, names.text,
                 k->function->source->name->text, 1 + k->param_count + lengths, args.text);
    print_calls(w, k->name, names.text, checks.text);
}

const char *print_header(generator *g) {
    writer w = {.arena = g->arena};
    write_format(
        &w,
        "/* Written by `yoke gen`. For each kernel K, with `range` a number of items or a yoke_launch:\n"
        " *     K_run(devices, range, ...)      runs it and waits\n"
        " *     K_start(devices, range, ...)    starts it, and gives its event\n"
        " *     K_launch(range, ...)            describes it for a sequence, a stage or a pool, with "
        "K_program(devices)\n"
        " */\n#pragma once\n\n#include <yoke_typed.h>\n\n"
        "#if __INCLUDE_LEVEL__\n#pragma GCC system_header /* keeps errors short */\n#endif\n\n"
        "#ifdef __cplusplus\nextern \"C\" const yoke_embedded %s;\n#else\nextern const yoke_embedded %s;\n#endif\n",
        g->symbol, g->symbol);
    for (size_t i = 0; i < g->kernels.count; i++) print_kernel(&w, g, &g->kernels.items[i]);
    return w.text;
}
