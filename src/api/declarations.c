/* Checks a launch's declarations, and attaches each to its argument. */
#include "api/check.h"
#include "base/sized.h"

static const char *why_invalid(const launch *l, uint32_t index, const yoke_declaration *d) {
    const yoke_param_info *param = l->kernel->info.params[index];
    if (l->bindings[index].kind != BIND_MEMORY) return "it is not an array";
    if (l->views[index].declared) return "it is declared twice";
    for (uint32_t i = 0; i < l->kernel->info.param_count; i++)
        if (i != index && l->views[i].region >= 0 && l->views[i].region == l->views[index].region)
            return "its array overlaps another argument's";
    if (d->per_item && d->range) return "it has both per_item and a range";
    if (d->per_item > INT64_MAX || d->halo > INT64_MAX) return "its per_item or halo is negative";
    if (d->halo && !d->per_item && !d->range) return "a halo needs per_item or a range to lie around";
    if (d->output_only && (d->halo || param->is_const))
        return "an output is only written, so it is not const and has no halo";
    if (!d->reduction) return NULL;
    if (d->reduction > YOKE_REDUCE_XOR) return "its reduction is not a yoke_reduction";
    if (d->output_only || d->per_item || d->range) return "a reduction takes no other facts";
    bool is_real_type = param->type == YOKE_F32 || param->type == YOKE_F64;
    if (!is_real_type && (param->type < YOKE_I32 || param->type > YOKE_U64))
        return "a reduction needs numbers of 32 or 64 bits";
    return is_real_type && d->reduction > YOKE_REDUCE_MAX ? "reals have no bitwise reductions" : NULL;
}

yoke_status read_declarations(launch *l) {
    const yoke_kernel_info *kernel = &l->kernel->info;
    const char *next = (const char *)l->options.declarations;
    for (uint64_t n = 0; next && n < l->options.declaration_count; n++) {
        yoke_declaration d;
        TRY(copy_options(&d, sizeof d, next, "yoke_declaration"));
        TRY(check_unused(d.reserved, "yoke_declaration"));
        next += d.size;
        uint32_t i = 0;
        while (i < kernel->param_count && !(d.param && same_text(kernel->params[i]->name, d.param))) i++;
        const char *why = i == kernel->param_count ? "the kernel has no such parameter" : why_invalid(l, i, &d);
        if (why)
            return fail(YOKE_ERROR_ARGUMENT, "cannot declare '%s' of kernel '%s': %s", d.param ? d.param : "(NULL)",
                        kernel->name, why);
        l->declarations[i] = d;
        l->views[i].declared = &l->declarations[i];
        l->has_range_callback |= d.range != NULL;
    }
    return YOKE_OK;
}
