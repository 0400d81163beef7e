#include "flow/steps.h"

#include "base/sized.h"

yoke_status read_step(const yoke_launch *list, uint32_t index, yoke_launch *out) {
    return copy_options(out, sizeof *out, (const char *)list + (size_t)index * list->size, "yoke_launch");
}

yoke_status check_step(yoke_program *p, const yoke_launch *list, uint32_t index, replace_fn replace, const void *user,
                       const bool *allowed, launch **out) {
    yoke_launch step;
    TRY(read_step(list, index, &step));
    yoke_arg *args = NEW(yoke_arg, step.arg_count);
    if (!args) return YOKE_ERROR_MEMORY;
    for (uint32_t i = 0; step.args && i < step.arg_count; i++) args[i] = replace(user, step.args[i]);
    step.size = sizeof step;
    step.args = args;
    yoke_status status = check_plain_launch(p, &step, allowed, out);
    mem_free(args);
    return status;
}
