/* From source to a program: one variant for each distinct preprocessed text. */
#include "program/program.h"

#include "base/os.h"
#include "base/sized.h"
#include "lang/built/built.h"
#include "lang/readable.h"
#include "lang/source_limits.h"
#include "program/checked.h"
#include "program/images.h"

/* Recursion costs only the kernels that reach it, if there are others. */
static void leave_out_recursion(yoke_program *p, variant *v, source input) {
    const char *why = failure_text(&v->failure);
    digest whole = v->unit->text_digest; /* by which other devices find this variant */
    for (int round = 0; v->unit && v->unit->recursive && round < MOST_CALL_DEPTH; round++) {
        const char *text = readable_part(&p->arena, &input, v->unit->recursive);
        if (!text) return;
        input = (source){input.name, text, .length = strlen(text)};
        unit_release(v->unit);
        if ((v->unit = unit_preprocess(&input))) unit_analyse(v->unit, p->settings.math != YOKE_MATH_STRICT);
    }
    if (!v->unit || !v->unit->followed || !v->unit->kernels.count) return;
    v->unit->text_digest = whole;
    v->why_fewer = arena_format(&p->arena, "Kernels that recurse are left out: %.*s.", (int)strcspn(why, "\n"), why);
    failure_clear(&v->failure);
}

static variant *variant_for(yoke_program *p, const source *input) {
    bool is_source = p->settings.format == YOKE_FORMAT_OPENCL_C;
    unit *u = is_source ? unit_preprocess(input) : unit_from_code(input, p->settings.format);
    for (variant *v = p->variants; u && v < p->variants + p->variant_count; v++)
        if (v->unit && digest_equal(v->unit->text_digest, u->text_digest)) {
            unit_release(u);
            return v;
        }
    variant *v = &p->variants[p->variant_count++];
    v->unit = u;
    if (!u || (is_source && unit_analyse(u, p->settings.math != YOKE_MATH_STRICT))) failure_keep(&v->failure);
    if (is_source && u && u->code && !u->followed) unit_read_outline(u, input);
    if (u && u->recursive) leave_out_recursion(p, v, *input);
    return v;
}

static void set_options(yoke_program *p, uint32_t index) {
    const device *d = &p->context->devices[index];
    build *b = &p->builds[index];
    if (!d->backend || !b->variant->unit) return;
    b->options = options_for(&p->arena, &p->settings, (d->spec.real ? d->spec.real : &d->spec)->info.driver,
                             b->variant->unit->followed);
}

static yoke_status make_variants(yoke_program *p, source input) {
    const yoke_context *c = p->context;
    apply_settings(&p->settings, &input);
    p->variants = ARENA_NEW(&p->arena, variant, c->device_count);
    p->builds = ARENA_NEW(&p->arena, build, 2 * c->device_count);
    for (uint32_t i = 0; i < 2 * c->device_count; i++) p->builds[i].monitor.rank = RANK_BUILD;
    for (uint32_t i = 0; i < c->device_count; i++) {
        uint32_t alike = 0;
        input.device_macros = c->devices[i].spec.macros;
        while (!same_text(c->devices[alike].spec.macros, input.device_macros)) alike++;
        p->builds[i].variant = alike < i ? p->builds[alike].variant : variant_for(p, &input);
        p->builds[i].variant->strength += nominal_strength(&c->devices[i]);
        p->builds[stand_in_for(c, i)].variant = p->builds[i].variant;
        set_options(p, i);
        set_options(p, stand_in_for(c, i));
    }
    for (variant *v = p->variants; v < p->variants + p->variant_count; v++) {
        if (!input.is_readable_part) ask_drivers(p, v);
        if (v->failure.status == YOKE_ERROR_MEMORY) return failure_raise(&v->failure);
        if (v->failure.status) continue;
        v->kernels = ARENA_NEW(&p->arena, kernel_memory, v->unit->kernels.count);
        for (size_t i = 0; i < v->unit->kernels.count; i++) {
            v->kernels[i].builds = ARENA_NEW(&p->arena, kernel_build, c->device_count);
            v->kernels[i].is_rewritten = needs_image_text(&v->unit->kernels.items[i]);
        }
        if (!p->main || v->strength > p->main->strength) p->main = v;
    }
    return p->main ? find_readable(p, &input) : failure_raise(&p->variants[0].failure);
}

const char *warning_of(const yoke_program *p, const unit_kernel *kernel) {
    return kernel->function && !p->settings.is_quiet ? kernel->function->traits.warning : NULL;
}

static void gather_warnings(yoke_program *p) {
    writer all = {.arena = &p->arena};
    if (p->settings.warning) write_text(&all, p->settings.warning);
    if (p->main->why_fewer) write_format(&all, "%s%s", all.length ? "\n" : "", p->main->why_fewer);
    for (size_t i = 0; i < p->main->unit->kernels.count; i++) {
        const char *own = warning_of(p, &p->main->unit->kernels.items[i]);
        if (own && all.length < 16 * KIB && !(all.text && strstr(all.text, own)))
            write_format(&all, "%s%s", all.length ? "\n" : "", own);
    }
    if (p->readable && p->readable->warnings) write_format(&all, "%s%s", all.length ? "\n" : "", p->readable->warnings);
    p->warnings = all.text;
}

static yoke_status compile(yoke_program *p, source input, const yoke_compile_options *options) {
    jmp_buf escape;
    p->arena.escape = &escape;
    if (setjmp(escape)) return yoke_error_status();
    p->settings = read_settings(&p->arena, options);
    if (options->format > YOKE_FORMAT_CUDA_C)
        return fail(YOKE_ERROR_ARGUMENT, "%u is not a yoke_format", options->format);
    p->settings.format =
        options->format ? (yoke_format)options->format : guess_format(input.text, input.length, input.name);
    p->settings.name = arena_format(&p->arena, "%s", input.name);
    TRY(make_variants(p, input));
    gather_warnings(p);
    return YOKE_OK;
}

yoke_program *program_from_source(yoke_context *c, source input, const yoke_compile_options *given) {
    yoke_compile_options options;
    if (os_enter() || copy_options(&options, sizeof options, given, "yoke_compile_options")) return NULL;
    if (check_unused(options.reserved, "yoke_compile_options")) return NULL;
    if (!input.name) input.name = options.name ? options.name : "<source>";
    yoke_program *p = NEW(yoke_program, 1);
    if (!p) return NULL;
    p->references = 1;
    p->context = c;
    p->checking.rank = RANK_COMPILE;
    c->references++;
    if (compile(p, input, &options)) {
        program_release(p);
        return NULL;
    }
    return p;
}

static yoke_status inherit_warnings(yoke_program *derived, const settings *s) {
    jmp_buf escape;
    derived->arena.escape = &escape;
    if (setjmp(escape)) return YOKE_ERROR_MEMORY;
    if (s->warning) derived->settings.warning = arena_format(&derived->arena, "%s", s->warning);
    if ((derived->settings.is_quiet = s->is_quiet)) derived->warnings = NULL;
    return YOKE_OK;
}

yoke_program *program_derive(const yoke_program *p, const char *text) {
    const settings *s = &p->settings;
    yoke_program *derived = program_from_source(
        p->context, (source){s->name, text, strlen(text), .is_readable_part = true},
        YOKE_COMPILE_OPTIONS(.math = s->math, .opencl_options = s->driver_options, .format = YOKE_FORMAT_OPENCL_C));
    if (!derived || !inherit_warnings(derived, s)) return derived;
    program_release(derived);
    return NULL;
}

static void kernel_memory_release(kernel_memory *k) {
    release_image_programs(k);
    analysis_cache_release(&k->analyses);
    for (size_t i = 0; i < SIZE_CLASSES; i++) mem_free(k->histories[i]);
    for (size_t i = 0; i < CHAINS_REMEMBERED; i++)
        if (k->chains[i]) kernel_memory_release(k->chains[i]), mem_free(k->chains[i]);
}

void program_release(yoke_program *p) {
    if (--p->references) return;
    yoke_context *c = p->context;
    if (p->readable) program_release(p->readable);
    for (uint32_t i = 0; p->builds && i < 2 * c->device_count; i++) {
        if (p->builds[i].module) c->devices[i].backend->release_module(p->builds[i].module);
        failure_clear(&p->builds[i].failure);
    }
    for (variant *v = p->variants; v && v < p->variants + p->variant_count; v++) {
        for (size_t i = 0; v->kernels && i < v->unit->kernels.count; i++) kernel_memory_release(&v->kernels[i]);
        checked_program_release(v->checked);
        unit_release(v->unit);
        failure_clear(&v->failure);
    }
    arena_release(&p->arena);
    mem_free(p);
    context_release(c);
}

const unit_kernel *find_kernel_in(const variant *v, const char *name) {
    const unit_kernel *found = name ? unit_find_kernel(v->unit, name) : NULL;
    if (found) return found;
    char names[1024] = "none";
    size_t length = 0;
    for (size_t i = 0; i < v->unit->kernels.count && length < sizeof names; i++)
        length += (size_t)os_format(names + length, sizeof names - length, "%s%s", i ? ", " : "",
                                    v->unit->kernels.items[i].info.name);
    fail(YOKE_ERROR_ARGUMENT, "the program has no kernel '%s'. It has: %s.%s%s", name ? name : "(NULL)", names,
         v->why_fewer ? "\n" : "", v->why_fewer ? v->why_fewer : "");
    return NULL;
}
