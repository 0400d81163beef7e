/* Classes depend on a launch's sizes. Without one, this supposes the usual case: every integer argument equals the
 * global size, every real is 1, and each array is as large as it needs to be. */
#include "lang/footprint/explain.h"

#include "lang/footprint/footprint.h"

enum { TYPICAL_SIZE = 256 };

static void fill_numbers(char *bytes, const type *t) {
    if (t->kind == T_FLOAT) memcpy(bytes, &(float){1}, sizeof(float));
    if (t->kind == T_DOUBLE) memcpy(bytes, &(double){1}, sizeof(double));
    if (is_integer(t)) memcpy(bytes, &(int64_t){t->size > 1 ? TYPICAL_SIZE : 1}, (size_t)t->size);
    for (size_t i = 0; t->size && i < t->members.count && !(t->is_union && i); i++)
        fill_numbers(bytes + t->members.items[i].offset, t->members.items[i].type);
    for (int64_t i = 0; (is_vector(t) || t->kind == T_ARRAY) && t->size && i < t->count; i++)
        fill_numbers(bytes + i * t->element->size, t->element);
}

static footprints *suppose_launch(arena *a, const unit *u, const unit_kernel *kernel, argument_view *args) {
    const ir_function *f = kernel->function;
    const uint64_t *required = kernel->info.required_local;
    launch_shape shape = {.dimensions = MAX(f->traits.dimensions, 1)};
    for (uint64_t d = 0; d < 3; d++) {
        shape.local[d] = required[0]                                         ? required[d]
                         : d < shape.dimensions && f->traits.observes_groups ? 64U >> 2 * (shape.dimensions - 1)
                                                                             : 1;
        shape.global[d] = round_up(d < shape.dimensions ? TYPICAL_SIZE : 1, shape.local[d]);
    }
    size_t regions = 0;
    for (uint32_t i = 0; i < kernel->info.param_count; i++) {
        const type *t = f->source->type->params.items[i]->type;
        char *value = arena_alloc(a, (size_t)t->size);
        fill_numbers(value, t);
        bool is_array = is_pointer(t) && t->pointee.space != SPACE_LOCAL;
        args[i] = (argument_view){is_array ? (int64_t)regions++ : -1, .bytes = (int64_t)1 << 50, .value = value,
                                  .is_supposed = true};
    }
    return find_footprints(u, kernel, &shape, args, regions);
}

static void explain_region(writer *out, const region_footprint *r) {
    static const char *const uses[] = {"never touched", "read", "written", "read and written"};
    write_format(out, "%s, %s", class_name(r->class), uses[(r->reads.count > 0) + 2 * (r->writes.count > 0)]);
    if (r->why) write_format(out, "\n        %s", r->why);
}

static void explain_params(writer *out, const yoke_kernel_info *kernel, const argument_view *args,
                           const footprints *f) {
    static const char *const spaces[] = {[YOKE_PARAM_GLOBAL] = "global ",
                                         [YOKE_PARAM_CONSTANT] = "constant ",
                                         [YOKE_PARAM_LOCAL] = "local ",
                                         [YOKE_PARAM_ANY] = NULL};
    for (uint32_t i = 0; i < kernel->param_count; i++) {
        const yoke_param_info *param = kernel->params[i];
        const char *space = spaces[param->kind];
        write_format(out, "    %s%s%s %s%s", space ? space : "",
                     param->is_const && param->kind == YOKE_PARAM_GLOBAL ? "const " : "", param->type_name,
                     space ? "*" : "", param->name);
        if (f && args[i].region >= 0) {
            write_text(out, ": ");
            explain_region(out, &f->regions[args[i].region]);
        }
        write_text(out, "\n");
    }
    if (!f || f->why_whole)
        write_format(out, "    Runs whole: %s.\n", f ? f->why_whole : "only the driver can read this source");
    else
        write_format(out, "    Splits along dimension %u.\n", f->dimension);
}

void explain_kernel(writer *out, const unit *u, const unit_kernel *kernel, const yoke_kernel_info *written) {
    argument_view *args = ARENA_NEW(out->arena, argument_view, kernel->info.param_count);
    write_format(out, "kernel %s\n", kernel->info.name);
    footprints *f = u->followed ? suppose_launch(out->arena, u, kernel, args) : NULL;
    if (u->followed && !f) arena_escape(out->arena);
    jmp_buf escape, *outer = out->arena->escape;
    out->arena->escape = &escape;
    volatile bool is_written = false;
    if (!setjmp(escape)) {
        explain_params(out, written, args, f);
        is_written = true;
    }
    out->arena->escape = outer;
    footprints_release(f);
    if (!is_written) arena_escape(out->arena);
}
