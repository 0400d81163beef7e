#include "program/inspect.h"

#include "backend/cpu/cpu.h"
#include "base/os.h"
#include "lang/footprint/explain.h"
#include "lang/race/race.h"
#include "program/images.h"
#include "program/lower.h"
#include "program/program.h"

static void explain_lanes(writer *out, const yoke_program *p, const unit_kernel *kernel) {
    arena scratch = {0};
    const gang_request usual = {any_launch(USUAL_PREMISES), .lanes = 16, .only_weighs = true,
                                .target = cpu_usual_target(out->arena)};
    emitted code;
    char line[1024] = "runs in vector lanes";
    if (emit_kernel(&scratch, p->main, kernel, p->settings.math, &usual, &code))
        os_format(line, sizeof line, "is left to an OpenCL runtime: %s", yoke_error());
    else if (code.why_scalar)
        os_format(line, sizeof line, "runs one work-item at a time: %s", code.why_scalar);
    else if (items_in_gang(code.code.choices->shape) == 1)
        os_format(line, sizeof line, "runs one work-item at a time: that looks faster than lanes");
    arena_release(&scratch);
    write_format(out, "    On the CPU it %s.\n", line);
}

/* The explanation ends with how the kernel splits, which a race overrules. */
static void explain_race(writer *out, const unit *u, const unit_kernel *kernel) {
    race found = find_race_without_launch(out->arena, u, kernel);
    if (!found.warning) return;
    do out->length--;
    while (out->text[out->length - 1] != '\n');
    write_format(out, "    Runs whole: %s.\n    warning: %s\n", found.why_whole, found.warning);
}

static char *explain_into(arena *a, const yoke_program *p, bool with_lanes) {
    const variant *v = p->main;
    jmp_buf escape;
    a->escape = &escape;
    if (setjmp(escape)) return NULL;
    writer out = {.arena = a};
    write_text(&out, "");
    for (size_t i = 0; i < v->unit->kernels.count; i++) {
        const unit_kernel *kernel = &v->unit->kernels.items[i];
        const yoke_kernel_info *written =
            &unit_find_kernel(program_for(p, kernel->info.name)->main->unit, kernel->info.name)->info;
        const yoke_program *own = program_to_ask((yoke_program *)p, kernel->info.name);
        if (!own) return NULL;
        kernel = unit_find_kernel(own->main->unit, kernel->info.name);
        explain_kernel(&out, own->main->unit, kernel, written);
        explain_race(&out, own->main->unit, kernel);
        if (with_lanes && kernel->function) explain_lanes(&out, own, kernel);
    }
    if (v->why_not_followed) write_format(&out, "Note: %s.\n", v->why_not_followed);
    if (p->warnings) write_format(&out, "warning: %s\n", p->warnings);
    return mem_format("%s", out.text);
}

char *explain_program(const yoke_program *program, bool with_lanes) {
    arena scratch = {0};
    char *text = explain_into(&scratch, program, with_lanes);
    arena_release(&scratch);
    return text;
}

uint32_t dimensions_used(const yoke_program *program, const char *name) {
    const unit_kernel *kernel = unit_find_kernel(program_for(program, name)->main->unit, name);
    return kernel && kernel->function ? MAX(kernel->function->traits.dimensions_seen, 1) : 3;
}

yoke_status show_to_drivers(yoke_program *program) { return program_build_all(program, false); }

static char *emit_into(arena *a, const yoke_program *p, bool is_c, const char *name) {
    const unit *u = p->main->unit;
    jmp_buf escape;
    writer all = {.arena = a};
    a->escape = &escape;
    if (setjmp(escape)) return NULL;
    write_text(&all, "");
    const gang_request usual = {any_launch(USUAL_PREMISES), .lanes = is_c ? cpu_usual_lanes(a) : 0};
    for (const unit_kernel *k = u->kernels.items; k < u->kernels.items + u->kernels.count; k++) {
        if (name && !same_text(name, k->info.name)) continue;
        const yoke_program *own = program_to_ask((yoke_program *)p, k->info.name);
        emitted code;
        if (!own || emit_kernel(a, own->main, unit_find_kernel(own->main->unit, k->info.name), p->settings.math,
                                is_c ? &usual : NULL, &code))
            return NULL;
        a->escape = &escape;
        write_format(&all, "%s%s", all.length ? "" : code.prelude, code.text);
    }
    return mem_format("%s", all.text);
}

char *emit_program(const yoke_program *p, const char *language, const char *kernel) {
    bool is_c = same_text(language, "c"), is_opencl = same_text(language, "opencl");
    if (!(p = is_opencl ? program_to_ask((yoke_program *)p, kernel) : program_for(p, kernel))) return NULL;
    if (!is_c && !is_opencl && !same_text(language, "cuda")) {
        fail(YOKE_ERROR_ARGUMENT, "--emit takes 'opencl', 'c' or 'cuda', not '%s'", language);
    } else if (is_opencl && p->settings.format == YOKE_FORMAT_OPENCL_C) {
        return mem_format("%s", p->main->unit->code);
    } else if (p->main->why_not_followed) {
        fail(YOKE_ERROR_COMPILE, "there is nothing to print: %s", p->main->why_not_followed);
    } else if (is_c && !kernel && p->main->unit->kernels.count != 1) {
        fail(YOKE_ERROR_ARGUMENT, "C is printed for one kernel at a time. Name it after the file.");
    } else if (!kernel || find_kernel_in(p->main, kernel)) {
        arena scratch = {0};
        char *text = emit_into(&scratch, p, is_c, kernel);
        arena_release(&scratch);
        return text;
    }
    return NULL;
}
