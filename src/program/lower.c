#include "program/lower.h"

yoke_status emit_kernel(arena *a, const variant *v, const unit_kernel *kernel, yoke_math math,
                        const gang_request *request, emitted *out) {
    jmp_buf escape;
    a->escape = &escape;
    /* This is a reason among others in a report, so it quotes no line. */
    if (setjmp(escape)) return fail(yoke_error_status(), "%.*s", (int)strcspn(yoke_error(), "\n"), yoke_error());
    *out =
        request ? emit_c(a, v->unit, kernel->function, math, request) : emit_cuda(a, v->unit, kernel->function, math);
    return YOKE_OK;
}

static yoke_status keep_machine_code(machine_code code, lowered_kernel *out) {
    out->machine = code;
    if (!(out->machine.image = NEW(char, code.bytes))) return YOKE_ERROR_MEMORY;
    memcpy(out->machine.image, code.image, code.bytes);
    return YOKE_OK;
}

yoke_status lower_kernel(const build_input *input, const char *name, const gang_request *request, lowered_kernel *out) {
    const variant *v = input->source;
    if (v->why_not_followed) return fail(YOKE_ERROR_COMPILE, "%s", v->why_not_followed);
    const unit_kernel *kernel = find_kernel_in(v, name);
    arena scratch = {0};
    emitted result = {0};
    yoke_status status = kernel ? emit_kernel(&scratch, v, kernel, input->math, request, &result) : YOKE_ERROR_ARGUMENT;
    if (!status && result.machine.image)
        status = keep_machine_code(result.machine, out);
    else if (!status && !(out->text = mem_format("%s%s", result.prelude, result.text)))
        status = YOKE_ERROR_MEMORY;
    out->local_bytes = result.local_bytes;
    out->gang = result.code;
    arena_release(&scratch);
    return status;
}

void expect_launch(const build_input *input, const char *name, expected_launch *out) {
    const variant *v = input->source;
    const unit_kernel *kernel = unit_find_kernel(v->unit, name);
    if (kernel && memory_of(v, kernel)->has_first_launch) *out = memory_of(v, kernel)->first_launch;
}
