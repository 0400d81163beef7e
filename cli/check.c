/* yoke check */
#include <stdio.h>

#include "command.h"
#include "output.h"

static yoke_status explain(yoke_program *program, bool has_devices) {
    if (has_devices) TRY(show_to_drivers(program));
    char *text = explain_program(program, true);
    if (!text) return yoke_error_status();
    fputs(text, stdout);
    mem_free(text);
    puts(yoke_kernel_count(program)
             ? "Classes suppose that each integer argument equals the global size. A launch decides with the real ones."
             : "The file has no kernels.");
    if (!has_devices) puts("There is no device, so no driver has seen this source.");
    return YOKE_OK;
}

static yoke_status emit(const yoke_program *program, const command *c) {
    char *text = emit_program(program, c->emit, c->words.count > 1 ? c->words.items[1] : NULL);
    if (!text) return yoke_error_status();
    fputs(text, stdout);
    mem_free(text);
    return YOKE_OK;
}

/* With a compiler or its flags, OpenCL C too is read as `yoke gen` reads it. */
static yoke_program *compile(const command *c, yoke_context *context) {
    if (!context || !(*c->rest || c->flags_file || is_c_file(c->words.items[0]))) return compile_for(c, context, NULL);
    generation request = generation_of(c);
    char *text = generate_opencl(&request);
    const yoke_compile_options *options =
        YOKE_COMPILE_OPTIONS(.math = c->math, .name = request.file, .format = YOKE_FORMAT_OPENCL_C);
    yoke_program *program = text ? yoke_compile(context, text, options) : NULL;
    mem_free(text);
    return program;
}

static yoke_status check_words(const command *c) {
    if (c->words.count != 1 && !(c->emit && c->words.count == 2))
        return fail(YOKE_ERROR_ARGUMENT, "'yoke check' takes one file, and with --emit perhaps a kernel's name");
    TRY(guard_outputs());
    yoke_context *context = yoke_open(c->devices);
    bool has_devices = context;
    if (!context && !c->devices && yoke_error_status() == YOKE_ERROR_NO_DEVICE) context = open_without_devices();
    yoke_program *program = compile(c, context);
    yoke_status status = !program ? yoke_error_status() : c->emit ? emit(program, c) : explain(program, has_devices);
    yoke_close(context);
    return status;
}

/* Before the file, "--" only ends the options. */
yoke_status check_file(const command *c) {
    if (c->words.count) return check_words(c);
    command late = *c;
    for (late.words.items = (const char **)c->rest; *late.rest; late.rest++) late.words.count++;
    return check_words(&late);
}
