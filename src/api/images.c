#include "api/images.h"

#include "api/array.h"
#include "api/check.h"
#include "base/sized.h"
#include "lang/source_limits.h"
#include "program/images.h"

enum { MOST_SIDE = 1 << 20, MOST_DEPTH = 1 << 16, MOST_LINE = 1 << 30 };

static const char *why_sizes_misfit(const char *type_name, const yoke_image *image) {
    bool has_depth = same_text(type_name, "image3d_t") || same_text(type_name, "image2d_array_t"),
         is_line = same_text(type_name, "image1d_t") || same_text(type_name, "image1d_buffer_t");
    if (has_depth != (image->depth > 0)) return has_depth ? "its image has no depth" : "its image has a depth";
    if (is_line && image->height > 1) return "its image has a height";
    if (!image->width || (!image->height && !is_line)) return "its image is empty";
    if (image->width > (is_line ? MOST_LINE : MOST_SIDE) || image->height > MOST_SIDE || image->depth > MOST_DEPTH)
        return "its image is too large";
    return NULL;
}

static const char *why_format_misfits(const yoke_image *image) {
    if (image->channels != 1 && image->channels != 2 && image->channels != 4) return "an image has 1, 2 or 4 channels";
    if (!find_order(image->order, image->channels)) return "its order is no yoke_channel_order of that many channels";
    if ((image->type < YOKE_I8 || image->type > YOKE_U32) && image->type != YOKE_F16 && image->type != YOKE_F32)
        return "an image's channels are half, float, or integers of up to 32 bits";
    return image->normalized && image->type > YOKE_U16 ? "only 8- and 16-bit integers can be normalized" : NULL;
}

static const char *complete(yoke_image *image) {
    uint64_t pixel = pixel_bytes(format_of(image));
    image->height = MAX(image->height, 1);
    image->depth = MAX(image->depth, 1);
    if (!image->row_pitch) image->row_pitch = image->width * pixel;
    if (image->row_pitch < image->width * pixel || image->row_pitch % pixel || image->row_pitch / pixel > MOST_LINE)
        return "its row pitch must be the bytes of a whole number of pixels, and at least those of a row";
    if (!image->slice_pitch) image->slice_pitch = image->height * image->row_pitch;
    uint64_t rows = image->slice_pitch / image->row_pitch;
    if (image->slice_pitch % image->row_pitch || rows < image->height || rows > MOST_SIDE)
        return "its slice pitch must be the bytes of a whole number of rows, and at least those of a slice";
    return image->slice_pitch > INT64_MAX / image->depth ? "its image is too large" : NULL;
}

/* The last row needs no padding after it. */
static uint64_t bytes_of_image(const yoke_image *image) {
    return (image->depth - 1) * image->slice_pitch + (image->height - 1) * image->row_pitch +
           image->width * pixel_bytes(format_of(image));
}

yoke_status read_image_argument(const yoke_kernel_info *kernel, uint32_t index, const yoke_arg *arg, yoke_image *image,
                                yoke_arg *pixels) {
    const yoke_param_info *param = kernel->params[index];
    if (arg->kind != YOKE_ARG_IMAGE)
        return REFUSE_FOR(kernel, param, "is of type %s, but is given %s", param->type_name, kind_name(arg));
    TRY(copy_options(image, sizeof *image, arg->as.data, "yoke_image"));
    TRY(check_unused(image->reserved, "yoke_image"));
    const char *why = why_sizes_misfit(param->type_name, image);
    if (!why && !image->pixels == !image->array)
        why = image->array ? "its image has both pixels and a kept array" : "its image is empty";
    if (why || (why = why_format_misfits(image)) || (why = complete(image)))
        return REFUSE_FOR(kernel, param, "is of type %s, but %s", param->type_name, why);
    uint64_t bytes = bytes_of_image(image), kept = image->array ? image->array->count * image->array->element_size : 0;
    if (image->array && kept < bytes)
        return REFUSE_FOR(kernel, param, "is given an image of %" PRIu64 " bytes, in a kept array of %" PRIu64, bytes,
                          kept);
    *pixels = image->array      ? yoke_arg_kept(image->array)
              : param->is_const ? yoke_arg_host_const(image->pixels, bytes, YOKE_BYTES, 1)
                                : yoke_arg_host(image->pixels, bytes, YOKE_BYTES, 1);
    pixels->type = YOKE_BYTES;
    return YOKE_OK;
}

yoke_status read_sampler_argument(const yoke_kernel_info *kernel, uint32_t index, const yoke_arg *arg) {
    const yoke_param_info *param = kernel->params[index];
    if (arg->kind != YOKE_ARG_SAMPLER)
        return REFUSE_FOR(kernel, param, "is of type %s, but is given %s", param->type_name, kind_name(arg));
    if (arg->as.u < 32 && arg->as.u % 8 <= YOKE_ADDRESS_MIRRORED_REPEAT) return YOKE_OK;
    return REFUSE_FOR(kernel, param, "is given %" PRIu64 ", which is no yoke_sampling", arg->as.u);
}

yoke_program *program_for_arguments(yoke_program *p, variant *v, const unit_kernel *kernel,
                                    const yoke_launch *options) {
    pixel_format each[MOST_PARAMS];
    image_formats formats = {each, 0, false};
    for (uint32_t i = 0; i < kernel->info.param_count; i++) {
        uint32_t kind = kernel->info.params[i]->kind;
        yoke_image image;
        if (kind == YOKE_PARAM_SAMPLER && read_sampler_argument(&kernel->info, i, &options->args[i])) return NULL;
        if (kind != YOKE_PARAM_IMAGE) continue;
        if (read_image_argument(&kernel->info, i, &options->args[i], &image, &(yoke_arg){0})) return NULL;
        each[formats.count++] = format_of(&image);
        formats.is_vast |= bytes_of_image(&image) / pixel_bytes(format_of(&image)) > INT32_MAX;
    }
    return program_for_images(p, v, kernel, formats);
}

size_t bytes_for_image_arguments(const yoke_kernel_info *rewritten) {
    return rewritten->param_count * (sizeof(yoke_arg) + sizeof(image_size));
}

yoke_status rewrite_arguments(const yoke_kernel_info *original, yoke_launch *options, void *room) {
    uint32_t count = original->param_count, all = count;
    for (uint32_t i = 0; i < count; i++) all += original->params[i]->kind == YOKE_PARAM_IMAGE;
    yoke_arg *args = memcpy(room, options->args, count * sizeof *args), *hidden = args + count;
    image_size *size = (image_size *)(args + all);
    for (uint32_t i = 0; i < count; i++) {
        yoke_image image;
        if (original->params[i]->kind == YOKE_PARAM_SAMPLER)
            args[i] = yoke_arg_uint(sampler_value((uint32_t)args[i].as.u));
        if (original->params[i]->kind != YOKE_PARAM_IMAGE) continue;
        TRY(read_image_argument(original, i, &options->args[i], &image, &args[i]));
        *size = (image_size){(int32_t)image.width, (int32_t)image.height, (int32_t)image.depth,
                             (int32_t)(image.row_pitch / pixel_bytes(format_of(&image))),
                             .slice_rows = (int32_t)(image.slice_pitch / image.row_pitch)};
        *hidden++ = yoke_arg_value(size++, sizeof *size);
    }
    options->args = args;
    options->arg_count = all;
    return YOKE_OK;
}
