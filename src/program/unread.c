/* Code that the front end cannot follow still runs, whole, where a driver accepts it. */
#include "lang/built/built.h"
#include "lang/readable.h"
#include "lang/signature.h"
#include "program/program.h"

static yoke_status adopt_signatures(const yoke_program *p, unit *u, uint32_t index) {
    jmp_buf escape;
    u->arena.escape = &escape;
    if (setjmp(escape)) return YOKE_ERROR_MEMORY;
    kernel_list found;
    if (u->kernels.count) return YOKE_OK;
    TRY(p->context->devices[index].backend->list_kernels(p->builds[index].module, &u->arena, &found));
    for (size_t i = 0; i < found.count; i++) {
        for (uint32_t j = 0; j < found.items[i].param_count; j++)
            describe_named_type((yoke_param_info *)found.items[i].params[j]);
        ARENA_PUSH(&u->arena, u->kernels, (unit_kernel){.info = found.items[i]});
    }
    if (p->settings.format == YOKE_FORMAT_PTX || p->settings.format == YOKE_FORMAT_CUDA_C)
        read_cuda_text(u, p->settings.format);
    return YOKE_OK;
}

static bool can_ask(const yoke_program *p, const variant *v, uint32_t index) {
    const device *d = &p->context->devices[index];
    return p->builds[index].variant == v && d->backend && !check_takes(p, v, &d->spec) &&
           !(d->spec.needs_lowering && p->settings.format == YOKE_FORMAT_OPENCL_C);
}

static bool a_driver_accepts(yoke_program *p, variant *v, failure *first_refusal) {
    for (uint32_t i = 0; i < 2 * p->context->device_count; i++) {
        if (!can_ask(p, v, i)) continue;
        if (p->settings.format == YOKE_FORMAT_SPIRV) return true; /* it has its signatures, so building can wait */
        if (!program_build_on(p, i) && !adopt_signatures(p, v->unit, i)) return true;
        if (!v->unit->outline) v->unit->kernels.count = 0;
        failure_keep(first_refusal);
    }
    return false;
}

/* If a driver stops at another line, the front end's complaint may be only its own limit, so both speak. */
static yoke_status add_drivers_view(const variant *v, const failure *drivers) {
    const char *ours = failure_text(&v->failure), *column = strstr(ours, ": error: ");
    if (drivers->status != YOKE_ERROR_COMPILE || !column) return YOKE_OK;
    while (column > ours && column[-1] != ':') column--;
    if (memmem(failure_text(drivers), strlen(failure_text(drivers)), ours, (size_t)(column - ours))) return YOKE_OK;
    return fail(YOKE_ERROR_COMPILE, "%s\nThe driver says: %s", ours, failure_text(drivers));
}

static yoke_status fail_for_want_of_takers(const settings *s) {
    static const char *const takers[] = {[YOKE_FORMAT_SPIRV] = "an OpenCL driver such as Intel's",
                                         [YOKE_FORMAT_PTX] = "an NVIDIA card with CUDA 12.4",
                                         [YOKE_FORMAT_CUBIN] = "an NVIDIA card with CUDA 12.4",
                                         [YOKE_FORMAT_CUDA_C] = "an NVIDIA card with CUDA 12.4 and NVRTC"};
    if (s->format == YOKE_FORMAT_OPENCL_C)
        return fail(YOKE_ERROR_NO_DEVICE,
                    "'%s' uses enqueue_kernel, which none of the devices has. NVIDIA's and Intel's OpenCL drivers do.",
                    s->name);
    return fail(YOKE_ERROR_NO_DEVICE, "'%s' is %s, which none of the devices takes. It needs %s.", s->name,
                format_name(s->format), takers[s->format]);
}

/* Fails with a better reason than the variant's own, if there is one. */
static yoke_status find_better_reason(const yoke_program *p, const variant *v, const failure *refusal) {
    bool is_front_ends = p->settings.format == YOKE_FORMAT_OPENCL_C && !v->unit->launches_kernels;
    if (is_front_ends) return add_drivers_view(v, refusal);
    return refusal->status ? failure_raise(refusal) : fail_for_want_of_takers(&p->settings);
}

static void accept_unread(yoke_program *p, variant *v) {
    yoke_format format = p->settings.format;
    const char *why = failure_text(&v->failure);
    v->why_not_followed =
        v->unit->launches_kernels ? "it launches kernels"
        : format != YOKE_FORMAT_OPENCL_C
            ? arena_format(&p->arena, "it is %s, which Yoke does not analyse", format_name(format))
            : arena_format(&p->arena, "only the driver can read this source (%.*s)", (int)strcspn(why, "\n"), why);
    failure_clear(&v->failure);
}

void ask_drivers(yoke_program *p, variant *v) {
    if (!v->unit || v->unit->followed || !v->unit->code || v->failure.status == YOKE_ERROR_MEMORY) return;
    failure refusal = {0};
    if (a_driver_accepts(p, v, &refusal)) {
        accept_unread(p, v);
    } else if (find_better_reason(p, v, &refusal)) {
        failure_clear(&v->failure);
        failure_keep(&v->failure);
    }
    failure_clear(&refusal);
}

static yoke_status compile_readable(yoke_program *p, arena *a, const source *input) {
    jmp_buf escape;
    a->escape = &escape;
    if (setjmp(escape)) return yoke_error_status();
    const char *text = readable_part(a, input, NULL);
    return !text || (p->readable = program_derive(p, text)) ? YOKE_OK : yoke_error_status();
}

/* Other ranks know only the whole program. */
yoke_status find_readable(yoke_program *p, const source *input) {
    if (!p->main->why_not_followed || p->settings.format != YOKE_FORMAT_OPENCL_C || p->settings.is_cpp ||
        p->variant_count > 1)
        return YOKE_OK;
    for (uint32_t i = 0; i < p->context->device_count; i++)
        if (p->context->devices[i].spec.is_remote) return YOKE_OK;
    arena scratch = {0};
    yoke_status status = compile_readable(p, &scratch, input);
    arena_release(&scratch);
    return status == YOKE_ERROR_MEMORY ? status : YOKE_OK;
}
