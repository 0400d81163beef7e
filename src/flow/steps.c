#include "flow/steps.h"

#include "base/sized.h"

yoke_status read_step(const yoke_launch *list, uint32_t index, yoke_launch *out) {
    return copy_options(out, sizeof *out, (const char *)list + (size_t)index * list->size, "yoke_launch");
}

static bool read_kept_image(yoke_arg arg, yoke_image *out) {
    return arg.kind == YOKE_ARG_IMAGE && !copy_options(out, sizeof *out, arg.as.data, "yoke_image") && out->array;
}

yoke_array *kept_array_of(yoke_arg arg) {
    yoke_image image;
    return arg.kind == YOKE_ARG_KEPT ? (yoke_array *)arg.as.data : read_kept_image(arg, &image) ? image.array : NULL;
}

static yoke_arg replace_pixels(replace_fn replace, const void *user, yoke_image *image) {
    image->size = sizeof *image;
    image->array = kept_array_of(replace(user, yoke_arg_kept(image->array)));
    return yoke_arg_image(image);
}

yoke_status check_step(yoke_program *p, const yoke_launch *list, uint32_t index, replace_fn replace, const void *user,
                       const bool *allowed, launch **out) {
    yoke_launch step;
    TRY(read_step(list, index, &step));
    yoke_arg *args = mem_zeroed(step.arg_count, sizeof(yoke_arg) + sizeof(yoke_image));
    if (!args) return YOKE_ERROR_MEMORY;
    yoke_image *images = (yoke_image *)(args + step.arg_count);
    for (uint32_t i = 0; step.args && i < step.arg_count; i++)
        args[i] = read_kept_image(step.args[i], &images[i]) ? replace_pixels(replace, user, &images[i])
                                                            : replace(user, step.args[i]);
    step.size = sizeof step;
    step.args = args;
    yoke_status status = check_plain_launch(p, &step, allowed, out);
    mem_free(args);
    return status;
}
