/* The public calls on programs. */
#include "program/program.h"

#include "base/file.h"
#include "base/os.h"
#include "base/sized.h"
#include "exec/stream.h"
#include "lang/source_limits.h"
#include "program/images.h"

static yoke_program *compile_source(yoke_context *c, source input, const yoke_compile_options *options) {
    os_copy_variables();
    yoke_program *p = program_from_source(c, input, options);
    if (!p) return NULL;
    lock(&c->monitor);
    list_append(&c->programs, &p->link);
    unlock(&c->monitor);
    return p;
}

yoke_program *yoke_compile(yoke_context *c, const char *text, const yoke_compile_options *options) {
    return yoke_compile_bytes(c, text, text ? strlen(text) : 0, options);
}

yoke_program *yoke_compile_bytes(yoke_context *c, const void *code, uint64_t bytes,
                                 const yoke_compile_options *options) {
    if (c && code && bytes <= MOST_SOURCE_BYTES)
        return compile_source(c, (source){.text = code, .length = bytes}, options);
    if (c && code)
        fail(YOKE_ERROR_ARGUMENT, "the source is larger than the limit of %d bytes", MOST_SOURCE_BYTES);
    else if (c)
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

void yoke_program_release(yoke_program *p) {
    if (!p || os_lost_threads()) return;
    lock(&p->context->monitor);
    list_remove(&p->context->programs, &p->link);
    unlock(&p->context->monitor);
    program_release(p);
}

const char *yoke_program_warnings(const yoke_program *p) { return p ? p->warnings : NULL; }

uint32_t yoke_kernel_count(const yoke_program *p) { return p ? (uint32_t)p->main->unit->kernels.count : 0; }

const yoke_kernel_info *yoke_kernel_at(const yoke_program *p, uint32_t index) {
    if (index < yoke_kernel_count(p))
        return p->readable ? yoke_kernel_find(p, p->main->unit->kernels.items[index].info.name)
                           : &p->main->unit->kernels.items[index].info;
    if (p)
        fail(YOKE_ERROR_ARGUMENT, "there is no kernel %u: the program has %u", index, yoke_kernel_count(p));
    else
        fail_null("program");
    return NULL;
}

const yoke_kernel_info *yoke_kernel_find(const yoke_program *p, const char *name) {
    if (!p) fail_null("program");
    const unit_kernel *found = p ? find_kernel_in(program_for(p, name)->main, name) : NULL;
    return found ? &found->info : NULL;
}

yoke_status yoke_program_build(yoke_program *p) {
    TRY(program_build_all(p, true));
    if (p->readable) TRY(program_build_all(p->readable, true));
    streams_prepare(p->context);
    return YOKE_OK;
}

yoke_status yoke_kernel_prepare(yoke_program *p, const char *kernel) {
    if (!yoke_kernel_find(p, kernel) || os_enter()) return yoke_error_status();
    p = program_for(p, kernel);
    if (needs_image_text(unit_find_kernel(p->main->unit, kernel))) return YOKE_OK; /* its formats are not known yet */
    const device *all = p->context->devices, *best = NULL;
    for (uint32_t i = 0; i < p->context->device_count; i++)
        if (p->builds[i].variant == p->main && !all[i].spec.is_remote &&
            (!best || nominal_strength(&all[i]) > nominal_strength(best)))
            best = &all[i];
    if (best) program_build_later(p, unit_find_kernel(p->main->unit, kernel), (uint32_t)(best - all));
    return YOKE_OK;
}

yoke_status yoke_kernel_limits(yoke_program *p, const char *kernel, uint32_t index, yoke_group_limits *out) {
    if (!yoke_kernel_find(p, kernel) || os_enter()) return yoke_error_status();
    TRY(check_struct_size(out, "yoke_group_limits"));
    if (!(p = program_to_ask(p, kernel))) return yoke_error_status();
    if (index != YOKE_ALL_DEVICES && !yoke_device_at(p->context, index)) return YOKE_ERROR_ARGUMENT;
    if (index == YOKE_ALL_DEVICES) TRY(program_build_all(p, false));
    yoke_group_limits all = {.multiple = 1, UINT64_MAX, {UINT64_MAX, UINT64_MAX, UINT64_MAX}, .local_free = UINT64_MAX};
    for (uint32_t i = 0; i < p->context->device_count; i++)
        if (i == index ||
            (index == YOKE_ALL_DEVICES && build_in_use(p, i)->is_ready && p->builds[i].variant == p->main))
            TRY(narrow_limits(p, kernel, i, &all));
    copy_result(out, &all, sizeof all);
    return YOKE_OK;
}
