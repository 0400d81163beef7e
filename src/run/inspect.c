#include "private.h"

#include "lang/footprint/explain.h"
#include "run/program.h"

yoke_context *open_without_devices(void) {
    static const device_spec absent = {.info = {.id = "none:0", .name = "no device"},
                                       .macros = "__OPENCL_VERSION__=120 __IMAGE_SUPPORT__ cl_khr_fp64"};
    yoke_context *c = yoke_open_devices((const yoke_device_info *[]){&absent.info}, 1);
    if (!c) return NULL;
    fail(YOKE_ERROR_NO_DEVICE, "there is no device");
    device_break(&c->devices[0]);
    return c;
}

static char *explain_into(arena *a, const variant *v) {
    jmp_buf escape;
    a->escape = &escape;
    if (setjmp(escape)) return NULL;
    writer out = {.arena = a};
    write_text(&out, "");
    for (size_t i = 0; i < v->unit->kernels.count; i++) explain_kernel(&out, v->unit, &v->unit->kernels.items[i]);
    if (v->why_not_followed) write_format(&out, "Note: %s.\n", v->why_not_followed);
    return mem_format("%s", out.text);
}

char *explain_program(const yoke_program *program) {
    arena scratch = {0};
    char *text = explain_into(&scratch, program->main);
    arena_release(&scratch);
    return text;
}

const char *opencl_text_of(const yoke_program *program) { return program->main->unit->opencl_text; }
