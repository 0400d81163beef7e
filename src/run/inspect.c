#include "private.h"

#include "base/os.h"
#include "lang/footprint/explain.h"
#include "run/lower.h"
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

static void explain_lanes(writer *out, const yoke_program *p, const unit_kernel *kernel) {
    arena scratch = {0};
    emitted code;
    char line[1024] = "runs in vector lanes";
    if (emit_kernel(&scratch, p->main, kernel, p->settings.math, LANGUAGE_C, &code))
        os_format(line, sizeof line, "is left to an OpenCL runtime: %s", yoke_error());
    else if (code.why_scalar)
        os_format(line, sizeof line, "runs one work-item at a time: %s", code.why_scalar);
    arena_release(&scratch);
    write_format(out, "    On the CPU it %s.\n", line);
}

static char *explain_into(arena *a, const yoke_program *p, bool with_lanes) {
    const variant *v = p->main;
    jmp_buf escape;
    a->escape = &escape;
    if (setjmp(escape)) return NULL;
    writer out = {.arena = a};
    write_text(&out, "");
    for (size_t i = 0; i < v->unit->kernels.count; i++) {
        explain_kernel(&out, v->unit, &v->unit->kernels.items[i]);
        if (with_lanes && v->unit->followed) explain_lanes(&out, p, &v->unit->kernels.items[i]);
    }
    if (v->why_not_followed) write_format(&out, "Note: %s.\n", v->why_not_followed);
    return mem_format("%s", out.text);
}

char *explain_program(const yoke_program *program, bool with_lanes) {
    arena scratch = {0};
    char *text = explain_into(&scratch, program, with_lanes);
    arena_release(&scratch);
    return text;
}

yoke_status show_to_drivers(yoke_program *program) { return program_build_all(program, false); }

char *emit_program(const yoke_program *program, const char *language, const char *kernel) {
    if (same_text(language, "opencl")) return mem_format("%s", program->main->unit->opencl_text);
    char *text = NULL;
    uint64_t local_bytes;
    if (!kernel && yoke_kernel_count(program) == 1) kernel = yoke_kernel_at(program, 0)->name;
    if (!same_text(language, "c"))
        fail(YOKE_ERROR_ARGUMENT, "--emit takes 'opencl' or 'c', not '%s'", language);
    else if (!kernel)
        fail(YOKE_ERROR_ARGUMENT, "C is printed for one kernel at a time. Name it after the file.");
    else
        lower_kernel(&(build_input){.math = program->settings.math, .source = program->main}, kernel, LANGUAGE_C, &text,
                     &local_bytes);
    return text;
}
