/* Every rank builds the text that the root has preprocessed, so only the root needs the files. */
#include "cluster/cluster.h"

#include "lang/patch.h"

/* NULL for source that only ever runs whole, and so on the root. */
static yoke_status put_source(parcel *out, arena *a, const yoke_program *p) {
    jmp_buf escape;
    a->escape = &escape;
    if (setjmp(escape)) return YOKE_ERROR_MEMORY;
    const variant *v = p->builds->variant;
    writer text = {.arena = a};
    TRY(failure_raise(&v->failure));
    if (v->unit->followed)
        write_tokens(&text, v->unit->tokens.items, v->unit->tokens.items + v->unit->tokens.count - 1, NULL);
    parcel_put_text(out, text.text);
    parcel_put_text(out, p->settings.name);
    parcel_put_text(out, p->settings.driver_options);
    parcel_put_text(out, p->context->devices->spec.macros);
    PUT(out, p->settings.math);
    PUT(out, v->unit->text_digest);
    return YOKE_OK;
}

static yoke_status compile_on_root(yoke_cluster *c, const char *text, const char *path,
                                   const yoke_compile_options *options, yoke_program **out) {
    parcel p = {.taken = 0};
    arena scratch = {0};
    *out = path ? yoke_compile_file(c->context, path, options) : yoke_compile(c->context, text, options);
    yoke_status status = *out ? put_source(&p, &scratch, *out) : yoke_error_status();
    for (int rank = 1; rank < c->link.transport.size; rank++) parcel_send(&c->link, rank, TAG_COMMAND, &p, status);
    arena_release(&scratch);
    parcel_release(&p);
    return status;
}

/* With the root's macros, so that a difference is the source's own. */
static yoke_status check_same(const char *text, const yoke_compile_options *options, const char *macros, yoke_math math,
                              digest roots) {
    device_spec reader = {.info = {.id = "none:0", .name = "no device"}, .macros = macros};
    yoke_context *c = yoke_open_devices((const yoke_device_info *[]){&reader.info}, 1);
    const yoke_program *own = yoke_compile(c, text, options);
    yoke_status status = own ? YOKE_OK : yoke_error_status();
    if (own && (own->settings.math != math || !digest_equal(own->main->unit->text_digest, roots)))
        status = fail(YOKE_ERROR_ARGUMENT, "the source, its macros or the maths mode differ from the root's");
    yoke_close(c);
    return status;
}

static yoke_status compile_roots(yoke_cluster *c, parcel *p, const char *own_text, const yoke_compile_options *options,
                                 yoke_program **out) {
    const char *text = parcel_take_text(p), *name = parcel_take_text(p), *driver_options = parcel_take_text(p),
               *macros = parcel_take_text(p);
    yoke_math math = TAKE(p, yoke_math);
    if (text && own_text) TRY(check_same(own_text, options, macros, math, TAKE(p, digest)));
    *out = yoke_compile(c->context, text ? text : "",
                        YOKE_COMPILE_OPTIONS(.math = math, .name = name, .opencl_options = driver_options,
                                             .format = YOKE_FORMAT_OPENCL_C));
    return *out ? YOKE_OK : yoke_error_status();
}

yoke_program *yoke_private_cluster_compile(yoke_cluster *c, const char *text, const char *path,
                                           const yoke_compile_options *options) {
    if (!c) return fail_null("cluster"), NULL;
    yoke_program *program = NULL;
    parcel p = {.taken = 0};
    link_carry(&c->link);
    yoke_status status = c->link.transport.rank ? parcel_receive(&c->link, 0, TAG_COMMAND, &p)
                                                : compile_on_root(c, text, path, options, &program);
    if (!status && c->link.transport.rank) status = compile_roots(c, &p, text, options, &program);
    status = agree(&c->link, status ? status : yoke_program_build(program));
    link_carry(NULL);
    parcel_release(&p);
    if (status || !program) return yoke_program_release(program), NULL;
    program->number = ++c->programs;
    return program;
}
