/* From source to a program: one variant for each distinct preprocessed text. */
#include "run/program.h"

#include "base/file.h"
#include "base/os.h"
#include "lang/source_limits.h"
#include "run/plan.h"

static variant *variant_for(yoke_program *p, const source *input) {
    unit *u = unit_preprocess(input);
    for (variant *v = p->variants; u && v < p->variants + p->variant_count; v++)
        if (v->unit && digest_equal(v->unit->text_digest, u->text_digest)) {
            unit_release(u);
            return v;
        }
    variant *v = &p->variants[p->variant_count++];
    v->unit = u;
    if (!u || unit_analyse(u, p->settings.math != YOKE_MATH_STRICT)) failure_keep(&v->failure);
    return v;
}

static yoke_status adopt_signatures(unit *u, const device *d, module *m) {
    jmp_buf escape;
    u->arena.escape = &escape;
    if (setjmp(escape)) return YOKE_ERROR_MEMORY;
    kernel_list found;
    TRY(d->backend->list_kernels(m, &u->arena, &found));
    for (size_t i = 0; i < found.count; i++) {
        for (uint32_t j = 0; j < found.items[i].param_count; j++)
            describe_named_type((yoke_param_info *)found.items[i].params[j]);
        ARENA_PUSH(&u->arena, u->kernels, (unit_kernel){.info = found.items[i]});
    }
    return YOKE_OK;
}

/* If a driver stops at another line, the front end's complaint may be only its own limit, so the driver speaks first.
 */
static void add_drivers_view(variant *v, const failure *drivers) {
    const char *ours = failure_text(&v->failure), *column = strstr(ours, ": error: ");
    if (drivers->status != YOKE_ERROR_COMPILE || !column) return;
    while (column > ours && column[-1] != ':') column--;
    if (memmem(failure_text(drivers), strlen(failure_text(drivers)), ours, (size_t)(column - ours))) return;
    fail(YOKE_ERROR_COMPILE, "%s\nThe driver says: %s", ours, failure_text(drivers));
    failure_clear(&v->failure);
    failure_keep(&v->failure);
}

/* Source that the front end cannot follow still runs, whole, where a driver accepts it. */
static void ask_drivers(yoke_program *p, variant *v) {
    if (v->failure.status != YOKE_ERROR_COMPILE || !v->unit || !v->unit->opencl_text) return;
    const build *refused = NULL;
    for (uint32_t i = 0; i < 2 * p->context->device_count; i++) {
        const device *d = &p->context->devices[i];
        if (p->builds[i].variant != v || !d->backend || d->spec.needs_lowering) continue;
        if (program_build_on(p, i) || adopt_signatures(v->unit, d, p->builds[i].module)) {
            v->unit->kernels.count = 0;
            refused = &p->builds[i];
            continue;
        }
        v->why_not_followed =
            arena_format(&p->arena, "only the driver can read this source (%s)", failure_text(&v->failure));
        return failure_clear(&v->failure);
    }
    if (refused) add_drivers_view(v, &refused->failure);
}

static yoke_status make_variants(yoke_program *p, source input) {
    const yoke_context *c = p->context;
    input.defines = p->settings.defines.items;
    input.include_dirs = p->settings.include_dirs.items;
    p->variants = ARENA_NEW(&p->arena, variant, c->device_count);
    p->builds = ARENA_NEW(&p->arena, build, 2 * c->device_count);
    for (uint32_t i = 0; i < c->device_count; i++) {
        uint32_t alike = 0;
        input.device_macros = c->devices[i].spec.macros;
        while (!same_text(c->devices[alike].spec.macros, input.device_macros)) alike++;
        p->builds[i].variant = alike < i ? p->builds[alike].variant : variant_for(p, &input);
        p->builds[i].variant->strength += nominal_strength(&c->devices[i]);
        p->builds[stand_in_for(c, i)].variant = p->builds[i].variant;
    }
    for (variant *v = p->variants; v < p->variants + p->variant_count; v++) {
        ask_drivers(p, v);
        if (v->failure.status == YOKE_ERROR_MEMORY) return failure_raise(&v->failure);
        if (v->failure.status) continue;
        v->kernels = ARENA_NEW(&p->arena, kernel_memory, v->unit->kernels.count);
        if (!p->main || v->strength > p->main->strength) p->main = v;
    }
    return p->main ? YOKE_OK : failure_raise(&p->variants[0].failure);
}

static yoke_status compile(yoke_program *p, source input, const yoke_compile_options *options) {
    jmp_buf escape;
    p->arena.escape = &escape;
    if (setjmp(escape)) return yoke_error_status();
    p->settings = read_settings(&p->arena, options);
    return make_variants(p, input);
}

yoke_program *program_from_source(yoke_context *c, source input, const yoke_compile_options *given) {
    yoke_compile_options options;
    if (os_enter() || copy_options(&options, sizeof options, given, "yoke_compile_options")) return NULL;
    if (!input.name) input.name = options.name ? options.name : "<source>";
    yoke_program *p = NEW(yoke_program, 1);
    if (!p) return NULL;
    p->references = 1;
    p->context = c;
    c->references++;
    if (compile(p, input, &options)) {
        program_release(p);
        return NULL;
    }
    return p;
}

static yoke_program *compile_source(yoke_context *c, source input, const yoke_compile_options *options) {
    yoke_program *p = program_from_source(c, input, options);
    if (!p) return NULL;
    lock(&c->monitor);
    if ((p->next = c->programs)) p->next->link = &p->next;
    *(p->link = &c->programs) = p;
    unlock(&c->monitor);
    return p;
}

yoke_program *yoke_compile(yoke_context *c, const char *text, const yoke_compile_options *options) {
    if (c && text) return compile_source(c, (source){.text = text, .length = strlen(text)}, options);
    if (c)
        fail(YOKE_ERROR_ARGUMENT, "the source is NULL");
    else
        fail_null("context");
    return NULL;
}

yoke_program *yoke_compile_file(yoke_context *c, const char *path, const yoke_compile_options *options) {
    blob content;
    if (!c      ? fail_null("context")
        : !path ? fail(YOKE_ERROR_ARGUMENT, "the path is NULL")
                : file_read(path, MOST_SOURCE_BYTES, &content))
        return NULL;
    yoke_program *p = compile_source(c, (source){.name = path, .text = content.bytes, .length = content.size}, options);
    mem_free(content.bytes);
    return p;
}

void program_release(yoke_program *p) {
    if (--p->references) return;
    yoke_context *c = p->context;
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

void yoke_program_release(yoke_program *p) {
    if (!p || os_forked()) return;
    lock(&p->context->monitor);
    if ((*p->link = p->next)) p->next->link = p->link;
    unlock(&p->context->monitor);
    program_release(p);
}

uint32_t yoke_kernel_count(const yoke_program *p) { return p ? (uint32_t)p->main->unit->kernels.count : 0; }

const yoke_kernel_info *yoke_kernel_at(const yoke_program *p, uint32_t index) {
    if (index < yoke_kernel_count(p)) return &p->main->unit->kernels.items[index].info;
    if (p)
        fail(YOKE_ERROR_ARGUMENT, "there is no kernel %u: the program has %u", index, yoke_kernel_count(p));
    else
        fail_null("program");
    return NULL;
}

const unit_kernel *find_kernel_in(const variant *v, const char *name) {
    const unit_kernel *found = name ? unit_find_kernel(v->unit, name) : NULL;
    if (found) return found;
    char names[1024] = "none";
    size_t length = 0;
    for (size_t i = 0; i < v->unit->kernels.count && length < sizeof names; i++)
        length += (size_t)os_format(names + length, sizeof names - length, "%s%s", i ? ", " : "",
                                    v->unit->kernels.items[i].info.name);
    fail(YOKE_ERROR_ARGUMENT, "the program has no kernel '%s'. It has: %s.", name ? name : "(NULL)", names);
    return NULL;
}

const yoke_kernel_info *yoke_kernel_find(const yoke_program *p, const char *name) {
    if (!p) fail_null("program");
    const unit_kernel *found = p ? find_kernel_in(p->main, name) : NULL;
    return found ? &found->info : NULL;
}
