#include "program/lower.h"

yoke_status emit_kernel(arena *a, const variant *v, const unit_kernel *kernel, yoke_math math, kernel_language language,
                        emitted *out) {
    jmp_buf escape;
    a->escape = &escape;
    /* This is a reason among others in a report, so it quotes no line. */
    if (setjmp(escape)) return fail(yoke_error_status(), "%.*s", (int)strcspn(yoke_error(), "\n"), yoke_error());
    *out = (language == LANGUAGE_C ? emit_c : emit_cuda)(a, v->unit, kernel->function, math);
    return YOKE_OK;
}

yoke_status lower_kernel(const build_input *input, const char *name, kernel_language language, char **text,
                         uint64_t *local_bytes) {
    const variant *v = input->source;
    if (v->why_not_followed) return fail(YOKE_ERROR_COMPILE, "%s", v->why_not_followed);
    const unit_kernel *kernel = find_kernel_in(v, name);
    arena scratch = {0};
    emitted result = {0};
    yoke_status status =
        kernel ? emit_kernel(&scratch, v, kernel, input->math, language, &result) : YOKE_ERROR_ARGUMENT;
    if (!status && !(*text = mem_format("%s%s", result.prelude, result.text))) status = YOKE_ERROR_MEMORY;
    *local_bytes = result.local_bytes;
    arena_release(&scratch);
    return status;
}
