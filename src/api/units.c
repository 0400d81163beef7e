/* The public calls for separate compilation. */
#include "base/os.h"
#include "base/sized.h"
#include "lang/link.h"
#include "lang/patch.h"
#include "program/program.h"

static bool has_macro(const device *d, const char *spaced, arena *a) {
    return strstr(arena_format(a, " %s ", d->spec.macros), spaced);
}

static const char *common_macros(arena *a, const yoke_context *c) {
    writer common = {.arena = a};
    write_text(&common, "");
    for (const char *macro = c->devices->spec.macros; *(macro += strspn(macro, " ")); macro += strcspn(macro, " ")) {
        const char *spaced = arena_format(a, " %.*s ", (int)strcspn(macro, " "), macro);
        uint32_t i = 0;
        while (i < c->device_count && has_macro(&c->devices[i], spaced, a)) i++;
        if (i == c->device_count) write_text(&common, spaced);
    }
    return common.text;
}

static char *preprocess_in(arena *a, const yoke_context *c, source input, const yoke_compile_options *options,
                           unit **u) {
    jmp_buf escape;
    a->escape = &escape;
    if (setjmp(escape)) return NULL;
    settings s = read_settings(a, options);
    apply_settings(&s, &input);
    input.device_macros = common_macros(a, c);
    if (!(*u = unit_preprocess(&input))) return NULL;
    writer text = {.arena = a};
    write_text(&text, PREPROCESSED);
    write_tokens(&text, (*u)->tokens.items, (*u)->tokens.items + (*u)->tokens.count - 1, NULL);
    return mem_format("%s", text.text);
}

char *yoke_preprocess(yoke_context *c, const char *text, const yoke_header *headers,
                      const yoke_compile_options *given) {
    yoke_compile_options options;
    if (!c) return fail_null("context"), NULL;
    if (!text) return fail(YOKE_ERROR_ARGUMENT, "the source is NULL"), NULL;
    if (os_enter() || copy_options(&options, sizeof options, given, "yoke_compile_options") ||
        check_unused(options.reserved, "yoke_compile_options"))
        return NULL;
    if (options.format > YOKE_FORMAT_OPENCL_C)
        return fail(YOKE_ERROR_ARGUMENT, "only OpenCL C can be preprocessed"), NULL;
    for (const yoke_header *h = headers; h && h->name; h++)
        if (!h->text) return fail(YOKE_ERROR_ARGUMENT, "the text of the header '%s' is NULL", h->name), NULL;
    arena scratch = {0};
    unit *u = NULL;
    source input = {options.name ? options.name : "<source>", text, strlen(text), .headers = headers};
    char *result = preprocess_in(&scratch, c, input, &options, &u);
    unit_release(u);
    arena_release(&scratch);
    return result;
}

static char *link_in(arena *a, const char *const *units, uint32_t count) {
    jmp_buf escape;
    a->escape = &escape;
    if (setjmp(escape)) return NULL;
    return mem_format("%s", link_units(a, units, count));
}

char *yoke_link(const char *const *units, uint32_t count) {
    if (!units || !count) return fail(YOKE_ERROR_ARGUMENT, "there is no unit to link"), NULL;
    for (uint32_t i = 0; i < count; i++)
        if (!units[i]) return fail_null("unit"), NULL;
    arena scratch = {0};
    char *result = link_in(&scratch, units, count);
    arena_release(&scratch);
    return result;
}

void yoke_unit_free(char *text) { mem_free(text); }
