/* Checks arguments against the kernel's signature, and finds the regions. */
#include <float.h>
#include <math.h>

#include "api/array.h"
#include "api/check.h"
#include "api/images.h"
#include "api/inspect.h"

yoke_arg yoke_arg_int(int64_t value) { return (yoke_arg){.kind = YOKE_ARG_INT, .as.i = value}; }
yoke_arg yoke_arg_uint(uint64_t value) { return (yoke_arg){.kind = YOKE_ARG_UINT, .as.u = value}; }
yoke_arg yoke_arg_real(double value) { return (yoke_arg){.kind = YOKE_ARG_REAL, .as.real = value}; }
yoke_arg yoke_arg_local(uint64_t count) { return (yoke_arg){.kind = YOKE_ARG_LOCAL, .count = count}; }

yoke_arg yoke_arg_image(const yoke_image *image) { return (yoke_arg){.kind = YOKE_ARG_IMAGE, .as.data = image}; }
yoke_arg yoke_arg_length(uint32_t index) { return (yoke_arg){.kind = YOKE_ARG_LENGTH, .as.u = index}; }
yoke_arg yoke_arg_sampler(uint32_t sampling) { return (yoke_arg){.kind = YOKE_ARG_SAMPLER, .as.u = sampling}; }

yoke_arg yoke_arg_value(const void *value, uint64_t bytes) {
    return (yoke_arg){.kind = YOKE_ARG_VALUE, .count = 1, .element_size = bytes, .as.data = value};
}

yoke_arg yoke_arg_host(void *data, uint64_t count, yoke_type type, uint64_t element_size) {
    return (yoke_arg){YOKE_ARG_HOST, type, count, element_size, {.data = data}};
}

yoke_arg yoke_arg_host_const(const void *data, uint64_t count, yoke_type type, uint64_t element_size) {
    return (yoke_arg){YOKE_ARG_HOST_CONST, type, count, element_size, {.data = data}};
}

yoke_arg yoke_arg_device(void *data, uint64_t count, yoke_type type, uint64_t element_size) {
    return (yoke_arg){YOKE_ARG_DEVICE, type, count, element_size, {.data = data}};
}

#define LARGEST_ARRAY ((uint64_t)1 << 56)
enum { LARGEST_VALUE = 1 << 16 };

bool is_array_arg(const yoke_arg *arg) {
    return arg->kind == YOKE_ARG_HOST || arg->kind == YOKE_ARG_HOST_CONST || arg->kind == YOKE_ARG_DEVICE ||
           arg->kind == YOKE_ARG_KEPT;
}
const char *name_of_number(uint32_t type) { return scalar_type((type_kind)(T_CHAR + type - YOKE_I8))->name; }

uint64_t bytes_of_number(uint32_t type) { return (uint64_t)scalar_type((type_kind)(T_CHAR + type - YOKE_I8))->size; }

const char *kind_name(const yoke_arg *arg) {
    if (is_number_arg(arg) || arg->kind == YOKE_ARG_LENGTH) return "a number";
    if (arg->kind == YOKE_ARG_STAGE_INPUT || arg->kind == YOKE_ARG_STAGE_OUTPUT)
        return "a stage's frame, where there is none";
    if (is_array_arg(arg)) return "an array";
    if (arg->kind == YOKE_ARG_IMAGE || arg->kind == YOKE_ARG_SAMPLER)
        return arg->kind == YOKE_ARG_IMAGE ? "an image" : "a sampler";
    return arg->kind == YOKE_ARG_VALUE   ? "a struct or vector"
           : arg->kind == YOKE_ARG_LOCAL ? "local memory"
                                         : "an argument that was never set";
}

#define REFUSE(l, ...) REFUSE_FOR(&(l)->kernel->info, __VA_ARGS__)

static bool takes_value(const yoke_param_info *param, const yoke_arg *arg) {
    return param->kind == YOKE_PARAM_VALUE || (param->kind == YOKE_PARAM_ANY && !is_array_arg(arg));
}

static size_t room_for(const yoke_param_info *param, const yoke_arg *arg) {
    uint64_t bytes = param->element_size ? param->element_size : arg->element_size;
    if (param->kind == YOKE_PARAM_IMAGE) return round_up(sizeof(yoke_image), 16);
    return takes_value(param, arg) ? round_up(MIN(bytes, LARGEST_VALUE), 16) : 0;
}

size_t bytes_for_values(const yoke_kernel_info *kernel, const yoke_launch *options) {
    size_t bytes = 0;
    for (uint32_t i = 0; i < kernel->param_count; i++) bytes += room_for(kernel->params[i], &options->args[i]);
    return bytes;
}

static bool convert_to_integer(const yoke_arg *arg, const struct type *t, char *out) {
    uint64_t most = UINT64_MAX >> (64 - 8 * t->size + is_signed(t)), bits = arg->as.u;
    bool is_negative = arg->kind == YOKE_ARG_INT && arg->as.i < 0;
    if (arg->kind == YOKE_ARG_REAL) {
        if (!(arg->as.real >= -0x1p63 && arg->as.real < 0x1p64)) return false;
        is_negative = arg->as.real <= -1;
        bits = arg->as.real < 0 ? (uint64_t)(int64_t)arg->as.real : (uint64_t)arg->as.real;
    }
    return (is_negative ? is_signed(t) && ~bits <= most : bits <= most) && memcpy(out, &bits, (size_t)t->size);
}

#define NUMBER_AS(t, arg)                                                                                              \
    ((arg)->kind == YOKE_ARG_REAL ? (t)(arg)->as.real : (arg)->kind == YOKE_ARG_INT ? (t)(arg)->as.i : (t)(arg)->as.u)

bool convert_number(const yoke_arg *arg, uint32_t type, char *out) {
    if (type == YOKE_F64) return memcpy(out, &(double){NUMBER_AS(double, arg)}, sizeof(double));
    if (type != YOKE_F32) return convert_to_integer(arg, scalar_type((type_kind)(T_CHAR + type - YOKE_I8)), out);
    float value = NUMBER_AS(float, arg);
    return memcpy(out, &value, sizeof value) && (!isinf(value) || isinf(arg->as.real));
}

/* Where built code tells only a size, the number's own kind stands for the rest, as it would in a raw launch. */
static uint32_t type_by_size(uint64_t size, const yoke_arg *arg) {
    if (arg->kind == YOKE_ARG_REAL) return size == 4 ? YOKE_F32 : size == 8 ? YOKE_F64 : YOKE_BYTES;
    if (!size || size > 8 || size & (size - 1)) return YOKE_BYTES;
    return YOKE_I8 + 2 * (uint32_t)__builtin_ctzll(size) + (arg->kind == YOKE_ARG_UINT || arg->as.i >= 0);
}

static yoke_status bind_number(launch *l, const yoke_param_info *param, const yoke_arg *arg, char *room) {
    uint32_t type = param->type == YOKE_BYTES && l->program->settings.format >= YOKE_FORMAT_PTX
                        ? type_by_size(param->element_size, arg)
                        : param->type;
    if (param->lanes != 1 || !(is_whole_type(type) || type == YOKE_F32 || type == YOKE_F64))
        return REFUSE(l, param, "is a %s, but is given a number. Pass its bytes with yoke_value().", param->type_name);
    if (convert_number(arg, type, room)) return YOKE_OK;
    if (arg->kind == YOKE_ARG_REAL)
        return REFUSE(l, param, "has type %s, which cannot hold %g", param->type_name, arg->as.real);
    bool is_negative = arg->kind == YOKE_ARG_INT && arg->as.i < 0;
    return REFUSE(l, param, "has type %s, which cannot hold %s%" PRIu64, param->type_name, is_negative ? "-" : "",
                  is_negative ? -arg->as.u : arg->as.u);
}

static yoke_status bind_length(launch *l, const yoke_param_info *param, uint64_t index, char *room) {
    if (index >= l->kernel->info.param_count || !is_array_arg(&l->options.args[index]))
        return REFUSE(l, param, "is given the length of argument %" PRIu64 ", which is no array", index);
    const yoke_arg *array = &l->options.args[index];
    yoke_arg length =
        yoke_arg_uint(array->count * array->element_size / MAX(l->kernel->info.params[index]->element_size, 1));
    return bind_number(l, param, &length, room);
}

static yoke_status bind_value(launch *l, uint32_t i, char *room) {
    const yoke_param_info *param = l->kernel->info.params[i];
    const yoke_arg *arg = &l->options.args[i];
    uint64_t size = param->element_size ? param->element_size : arg->element_size;
    l->bindings[i] = (binding){BIND_VALUE, room, .bytes = size};
    l->views[i].value = room;
    l->views[i].bytes = (int64_t)size;
    if (is_number_arg(arg)) return bind_number(l, param, arg, room);
    if (arg->kind == YOKE_ARG_LENGTH) return bind_length(l, param, arg->as.u, room);
    if (arg->kind != YOKE_ARG_VALUE)
        return REFUSE(l, param, "takes one %s, but is given %s", param->type_name, kind_name(arg));
    if (!arg->as.data || size > LARGEST_VALUE)
        return REFUSE(l, param, "is given %s", arg->as.data ? "too large a value" : "a NULL value");
    if (arg->element_size != size && !(param->lanes == 3 && arg->element_size == size / 4 * 3))
        return REFUSE(l, param, "is a %s of %" PRIu64 " bytes, but is given %" PRIu64 "%s", param->type_name, size,
                      arg->element_size,
                      param->type == YOKE_STRUCT
                          ? ". In OpenCL, vectors are aligned to their size, and float3 is as large as float4."
                          : "");
    memcpy(room, arg->as.data, arg->element_size);
    return YOKE_OK;
}

static yoke_status check_elements(launch *l, const yoke_param_info *param, const yoke_arg *arg, uint64_t bytes) {
    if (arg->type > YOKE_STRUCT)
        return REFUSE(l, param, "is given an array whose type, %u, is not a yoke_type", arg->type);
    if (arg->type == YOKE_BYTES || !param->element_size || param->kind == YOKE_PARAM_ANY) return YOKE_OK;
    if (arg->type == YOKE_STRUCT) {
        if (arg->element_size == param->element_size &&
            (param->type == YOKE_STRUCT || param->lanes > 1 || param->type == YOKE_F16))
            return YOKE_OK;
        return REFUSE(l, param,
                      "points to %s, of %" PRIu64 " bytes each, but is given an array of structs of %" PRIu64 " bytes",
                      param->type_name, param->element_size, arg->element_size);
    }
    bool same_width = is_whole_type(arg->type) && is_whole_type(param->type) &&
                      (arg->type - YOKE_I8) / 2 == (param->type - YOKE_I8) / 2;
    bool raw =
        (param->type == YOKE_F16 && arg->type == YOKE_U16) || (param->type == YOKE_STRUCT && arg->type == YOKE_U8);
    if (arg->type != param->type && !same_width && !raw)
        return REFUSE(l, param, "points to %s, but is given an array of %s", param->type_name,
                      name_of_number(arg->type));
    if (bytes % param->element_size == 0) return YOKE_OK;
    return REFUSE(l, param,
                  "points to %s, of %" PRIu64 " bytes each, but its array of %" PRIu64
                  " bytes is no whole number of those",
                  param->type_name, param->element_size, bytes);
}

static yoke_status bind_array(launch *l, uint32_t i, const yoke_arg *arg) {
    const yoke_param_info *param = l->kernel->info.params[i];
    uint64_t bytes;
    if (!is_array_arg(arg))
        return REFUSE(l, param, "takes an array of %s, but is given %s", param->type_name, kind_name(arg));
    if (__builtin_mul_overflow(arg->count, arg->element_size, &bytes) || bytes > LARGEST_ARRAY)
        return REFUSE(l, param, "is given %" PRIu64 " elements, more than any memory holds", arg->count);
    const yoke_array *own = arg->kind == YOKE_ARG_KEPT ? arg->as.data : NULL;
    if (arg->kind == YOKE_ARG_KEPT && !own) return fail_null("kept array");
    if (own && (own->store->context != l->program->context || own->count != arg->count))
        return REFUSE(l, param, "is given a kept array that %s",
                      own->count == arg->count ? "belongs to another context" : "has been resized since yoke_kept()");
    if (!arg->as.data && bytes) return REFUSE(l, param, "is given a NULL array of %" PRIu64 " elements", arg->count);
    l->bindings[i] = (binding){BIND_MEMORY, own ? address_of_array(own) : arg->as.data, .bytes = bytes};
    l->views[i].bytes = (int64_t)bytes;
    l->views[i].read_only = arg->kind == YOKE_ARG_HOST_CONST;
    l->has_device_arrays |= arg->kind == YOKE_ARG_DEVICE && arg->as.data;
    TRY(check_elements(l, param, arg, bytes));
    if (arg->element_size != param->element_size && param->type != YOKE_BYTES && arg->type != YOKE_BYTES &&
        arg->type != YOKE_STRUCT && arg->element_size != bytes_of_number(arg->type))
        l->odd_param = i + 1, l->odd_bytes = arg->element_size;
    return YOKE_OK;
}

static yoke_status bind_local(launch *l, uint32_t i) {
    const yoke_param_info *param = l->kernel->info.params[i];
    const yoke_arg *arg = &l->options.args[i];
    if (arg->kind != YOKE_ARG_LOCAL) return REFUSE(l, param, "takes local memory, but is given %s", kind_name(arg));
    if (!arg->count || arg->count > UINT32_MAX)
        return REFUSE(l, param, "cannot have %" PRIu64 " elements of local memory", arg->count);
    if (!param->element_size && !same_text(param->type_name, "void"))
        return REFUSE(l, param,
                      "points to %s, whose size the driver does not tell. Declare it as a pointer to void or char.",
                      param->type_name);
    l->bindings[i] = (binding){BIND_LOCAL, .bytes = arg->count * MAX(param->element_size, 1)};
    return YOKE_OK;
}

static yoke_status bind_sampler(launch *l, uint32_t i) {
    l->bindings[i] = (binding){BIND_SAMPLER, .bytes = l->options.args[i].as.u};
    return read_sampler_argument(&l->kernel->info, i, &l->options.args[i]);
}

static yoke_status bind_image(launch *l, uint32_t i, yoke_image *image) {
    const yoke_param_info *param = l->kernel->info.params[i];
    yoke_arg pixels;
    TRY(read_image_argument(&l->kernel->info, i, &l->options.args[i], image, &pixels));
    bool is_3d = same_text(param->type_name, "image3d_t");
    if (!is_3d && !same_text(param->type_name, "image2d_t"))
        return REFUSE(l, param, "is of type %s, but code that only a driver reads takes only 2-D and 3-D images",
                      param->type_name);
    if (!is_3d) image->depth = 0;
    TRY(bind_array(l, i, &pixels));
    l->bindings[i].image = image;
    l->has_images = true;
    return YOKE_OK;
}

static store *kept_at(const launch *l, uint32_t i) {
    const yoke_array *own = l->bindings[i].image                       ? l->bindings[i].image->array
                            : l->options.args[i].kind == YOKE_ARG_KEPT ? l->options.args[i].as.data
                                                                       : NULL;
    return own ? own->store : NULL;
}

static bool is_placed(const launch *l, uint32_t i) { return l->bindings[i].kind == BIND_MEMORY && l->bindings[i].data; }

/* Grows a region from one array until it holds all that overlap it. Regions are numbered by their first parameter. */
static void add_region(launch *l, uint32_t first) {
    uintptr_t start = (uintptr_t)l->bindings[first].data, end = start + l->bindings[first].bytes;
    int64_t index = l->views[first].region = (int64_t)l->region_count++;
    char *host = (char *)l->bindings[first].data;
    bool is_on_device = l->options.args[first].kind == YOKE_ARG_DEVICE;
    for (uint32_t i = first + 1; i < l->kernel->info.param_count; i++) {
        uintptr_t from = (uintptr_t)l->bindings[i].data, to = from + l->bindings[i].bytes;
        bool is_elsewhere = (l->options.args[i].kind == YOKE_ARG_DEVICE) != is_on_device;
        if (!is_placed(l, i) || is_elsewhere || l->views[i].region >= 0 ||
            ((from >= end || to <= start) && from != start))
            continue;
        l->views[i].region = index;
        if (from < start) host = (char *)l->bindings[i].data;
        start = MIN(start, from);
        end = MAX(end, to);
        i = first;
    }
    for (uint32_t i = first; i < l->kernel->info.param_count; i++)
        if (l->views[i].region == index) l->views[i].offset = (int64_t)((uintptr_t)l->bindings[i].data - start);
    int64_t size = (int64_t)(end - start);
    bool is_kept = kept_at(l, first);
    l->has_host_arrays |= !is_kept;
    l->regions[index] = (region){host, size, first, is_kept ? NULL : locked_for(l->program->context, host, size),
                                 .is_on_device = is_on_device};
}

void launch_keep_region(launch *l, size_t r, store *s) {
    l->regions[r].store = s;
    l->has_kept = true;
    for (size_t i = 0; i < l->store_count; i++)
        if (l->stores[i] == s) return;
    (l->stores[l->store_count++] = s)->references++;
}

static yoke_status attach_kept(launch *l) {
    for (uint32_t i = 0; i < l->kernel->info.param_count; i++) {
        region *r = l->views[i].region < 0 ? NULL : &l->regions[l->views[i].region];
        if (r && kept_at(l, i) != kept_at(l, (uint32_t)r->param))
            return REFUSE(l, l->kernel->info.params[i], "overlaps '%s', but only one of them is that kept array",
                          l->kernel->info.params[r->param]->name);
        store *s = r && r->param == i ? kept_at(l, i) : NULL;
        if (!s) continue;
        launch_keep_region(l, (size_t)l->views[i].region, s);
        if (!s->is_named) store_name(s, l->kernel->info.params[i]->name, l->kernel->info.name);
    }
    return YOKE_OK;
}

yoke_status bind_arguments(launch *l) {
    const yoke_kernel_info *kernel = &l->kernel->info;
    char *room = l->values;
    for (uint32_t i = 0; i < kernel->param_count; i++) {
        const yoke_param_info *param = kernel->params[i];
        l->views[i].region = -1;
        if (takes_value(param, &l->options.args[i]))
            TRY(bind_value(l, i, room));
        else if (param->kind == YOKE_PARAM_LOCAL)
            TRY(bind_local(l, i));
        else if (param->kind == YOKE_PARAM_IMAGE)
            TRY(bind_image(l, i, (yoke_image *)room));
        else if (param->kind == YOKE_PARAM_SAMPLER)
            TRY(bind_sampler(l, i));
        else
            TRY(bind_array(l, i, &l->options.args[i]));
        room += room_for(param, &l->options.args[i]);
    }
    for (uint32_t i = 0; i < kernel->param_count; i++)
        if (is_placed(l, i) && l->views[i].region < 0) add_region(l, i);
    return attach_kept(l);
}
