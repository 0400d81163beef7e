#include "value.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "command.h"

static bool holds_numbers(const yoke_param_info *param) {
    return param->type != YOKE_BYTES && param->type != YOKE_STRUCT && param->type != YOKE_F16;
}

/* Whole numbers are read as such, so that all 64 bits arrive. */
static bool read_number(const char *text, char terminator, yoke_arg *arg) {
    char *end;
    int base = strcspn(text, "xX") < strcspn(text, ",:") ? 16 : 10;
    errno = 0;
    *arg = *text == '-' ? yoke_arg_int(strtoll(text, &end, base)) : yoke_arg_uint(strtoull(text, &end, base));
    if (end != text && !errno && (!*end || *end == terminator) && (*text != '-' || arg->as.i)) return *text != ' ';
    errno = 0;
    *arg = yoke_arg_real(strtod(text, &end));
    end += end != text && *end == 'f';
    return end != text && !(errno && isinf(arg->as.real)) && (!*end || *end == terminator);
}

static yoke_status store(const yoke_param_info *param, yoke_arg number, char *at) {
    if (convert_number(&number, param->type, at)) return YOKE_OK;
    return fail(YOKE_ERROR_ARGUMENT, "parameter '%s' has type %s, which cannot hold all of these values", param->name,
                param->type_name);
}

static yoke_status allocate(const yoke_param_info *param, uint64_t count, array *a) {
    uint64_t each = MAX(param->element_size, 1), lanes = each / size_of_type(param->type);
    if (__builtin_mul_overflow(count, each, &a->bytes) || !(a->data = mem_aligned(a->bytes)))
        return fail(YOKE_ERROR_MEMORY, "there is no memory for %" PRIu64 " elements of '%s'", count, param->name);
    memset(a->data, 0, a->bytes);
    a->type = param->type == YOKE_STRUCT ? YOKE_BYTES : param->type;
    a->axes = 1;
    a->shape[0] = count * lanes;
    return YOKE_OK;
}

static yoke_status fill_range(const yoke_param_info *param, yoke_arg first, array *a) {
    for (uint64_t i = 0; i < a->shape[0]; i++) {
        yoke_arg next = first;
        if (first.kind == YOKE_ARG_REAL)
            next.as.real += (double)i;
        else
            next.as.u += i;
        TRY(store(param, next, a->data + i * size_of_type(param->type)));
    }
    return YOKE_OK;
}

/* The same for each run, but not for each parameter: reals in [0, 1), and integers that are not negative. */
static void fill_random(const yoke_param_info *param, array *a) {
    uint16_t of_name = 2;
    for (const char *c = param->name; *c; c++) of_name = (uint16_t)(of_name * 31 + *c);
    uint64_t state = 1 | (uint64_t)of_name << 16 | (uint64_t)3 << 32;
    uint64_t size = size_of_type(param->type);
    for (uint64_t i = 0; i < a->shape[0]; i++) {
        state = state * 0x5DEECE66D + 11; /* nrand48(), which not every C library has */
        uint64_t bits = state >> 17 & INT32_MAX;
        yoke_arg number = param->type >= YOKE_F32 ? yoke_arg_real((double)(bits >> 7) / (1 << 24))
                                                  : yoke_arg_uint(bits >> (32 - 8 * MIN(size, 4)));
        convert_number(&number, param->type, a->data + i * size);
    }
}

static yoke_status generate(const yoke_param_info *param, const char *text, array *a) {
    const char *rest = strchr(text, ':') + 1;
    yoke_arg first;
    uint64_t count;
    if (*text != 'z' && !holds_numbers(param))
        return fail(YOKE_ERROR_ARGUMENT, "'%s' points to %s, so it takes zeros:COUNT or a file", param->name,
                    param->type_name);
    bool is_range = starts_with(text, "range:");
    if (is_range && (!read_number(rest, ':', &first) || !strchr(rest, ':')))
        return fail(YOKE_ERROR_ARGUMENT, "'%s=%s' should be range:FIRST:COUNT.%s", param->name, text,
                    comma_advice(rest));
    TRY(read_count(is_range ? strchr(rest, ':') + 1 : rest, 0, param->name, &count));
    TRY(allocate(param, count, a));
    if (starts_with(text, "random:")) fill_random(param, a);
    return is_range ? fill_range(param, first, a) : YOKE_OK;
}

static void use_array(value *v) {
    v->memory = v->array.data;
    v->bytes = v->array.bytes;
}

static yoke_status read_file(const yoke_param_info *param, const char *text, value *v) {
    TRY(load_array(param, text, &v->array));
    return fit_array(param, text, v);
}

static yoke_status read_array(const yoke_param_info *param, const char *text, value *v) {
    bool is_made = starts_with(text, "zeros:") || starts_with(text, "range:") || starts_with(text, "random:");
    if (is_made && !file_exists(text)) {
        TRY(generate(param, text, &v->array));
        return use_array(v), YOKE_OK;
    }
    if (names_file(text)) return read_file(param, text, v);
    return fail(YOKE_ERROR_ARGUMENT,
                "'%s' is an array, so it takes a file, zeros:COUNT, range:FIRST:COUNT or random:COUNT, but there is no "
                "file '%s'",
                param->name, text);
}

static yoke_status read_lanes(const yoke_param_info *param, const char *text, array *a) {
    TRY(allocate(param, 1, a));
    warn_of_thousands(param->name, text);
    bool is_one = !strchr(text, ',');
    const char *next = text;
    for (uint32_t lane = 0; lane < param->lanes; lane++) {
        yoke_arg number;
        if (!next || !read_number(next, ',', &number)) break;
        TRY(store(param, number, a->data + lane * size_of_type(param->type)));
        if (!is_one) next = strchr(next, ',') ? strchr(next, ',') + 1 : NULL;
        if (lane + 1 == param->lanes && (is_one || !next)) return YOKE_OK;
    }
    return fail(YOKE_ERROR_ARGUMENT, "'%s' is a %s, so it takes one number or %u with commas between, not '%s'",
                param->name, param->type_name, param->lanes, text);
}

static yoke_status read_one_from_file(const yoke_param_info *param, const char *text, value *v, yoke_arg *arg) {
    const array *a = &v->array;
    TRY(read_file(param, text, v));
    *arg = yoke_arg_value(v->memory, v->bytes);
    if (!param->element_size || v->bytes == param->element_size) return YOKE_OK;
    if (param->type == YOKE_BYTES && !a->axes && a->type != YOKE_STRUCT && !a->is_complex)
        return *arg = number_load(a->data, a->type), YOKE_OK;
    char shape[PLACE_TEXT];
    array_shape(a, shape);
    return fail(YOKE_ERROR_ARGUMENT,
                "'%s' is one %s of %" PRIu64 " bytes, but '%s' has the shape %s and gives %" PRIu64
                ". Save only that value.",
                param->name, param->type_name, param->element_size, text, shape, v->bytes);
}

static yoke_status read_by_value(const yoke_param_info *param, const char *text, value *v, yoke_arg *arg) {
    bool is_scalar = holds_numbers(param) && param->lanes == 1;
    bool is_vector = holds_numbers(param) && !is_scalar;
    if ((is_scalar || param->type == YOKE_BYTES) && read_number(text, 0, arg))
        return YOKE_OK; /* built code may tell only a size */
    if (!(is_vector && read_number(text, ',', arg)) && names_file(text)) return read_one_from_file(param, text, v, arg);
    if (is_scalar || (param->type == YOKE_BYTES && *comma_advice(text)))
        return fail(YOKE_ERROR_ARGUMENT, "'%s' takes one number (%s), not '%s'.%s", param->name, param->type_name, text,
                    comma_advice(text));
    if (!is_vector)
        return fail(YOKE_ERROR_ARGUMENT,
                    "'%s' is a %s, so it takes a .npy file of one, or a .bin file of its bytes, not '%s'", param->name,
                    param->type_name, text);
    TRY(read_lanes(param, text, &v->array));
    *arg = yoke_arg_value(v->array.data, v->array.bytes);
    return YOKE_OK;
}

/* No image has channels of 64 bits, which are NumPy's default. */
static yoke_status load_pixels(const yoke_param_info *param, const char *text, array *a) {
    TRY(load_array(&(yoke_param_info){param->name, "bytes", .kind = YOKE_PARAM_IMAGE}, text, a));
    if (a->is_complex || a->type == YOKE_STRUCT)
        return fail(YOKE_ERROR_ARGUMENT, "'%s' holds %s. Save their parts as an image's channels.", text,
                    a->is_complex ? "complex numbers" : "records");
    yoke_type type = a->type == YOKE_F64   ? YOKE_F32
                     : a->type == YOKE_I64 ? YOKE_I32
                     : a->type == YOKE_U64 ? YOKE_U32
                                           : a->type;
    return convert_array(param->name, text, type, a);
}

/* zeros:HEIGHTxWIDTH[xCHANNELS] of floats, or a NumPy file of that shape. A depth, or layers, come in front. */
static yoke_status read_image(const yoke_param_info *param, const char *text, value *v, yoke_arg *arg) {
    array *a = &v->array;
    bool normalized = starts_with(text, "normalized:");
    text += normalized ? strlen("normalized:") : 0;
    if (!starts_with(text, "zeros:") && names_file(text)) {
        TRY(load_pixels(param, text, a));
    } else if (starts_with(text, "zeros:")) {
        array shape = {0};
        uint64_t count = 1;
        for (const char *at = strchr(text, ':'); at && shape.axes < 5; at = strchr(at + 1, 'x')) {
            TRY(read_count(at + 1, 'x', param->name, &shape.shape[shape.axes]));
            if (__builtin_mul_overflow(count, shape.shape[shape.axes++], &count)) count = UINT64_MAX;
        }
        TRY(allocate(&(yoke_param_info){.name = param->name, .element_size = sizeof(float), .type = YOKE_F32}, count,
                     a));
        a->axes = shape.axes;
        memcpy(a->shape, shape.shape, sizeof a->shape);
    }
    static const char *const forms[] = {"WIDTH", "HEIGHTxWIDTH", "DEPTHxHEIGHTxWIDTH"};
    uint32_t sizes = (uint32_t)(param->type_name[strlen("image")] - '0') + !!strstr(param->type_name, "array");
    sizes = MIN(MAX(sizes, 1), 3);
    if (a->axes != sizes && a->axes != sizes + 1)
        return fail(YOKE_ERROR_ARGUMENT,
                    "'%s' is an image, so it takes zeros:%s[xCHANNELS] or a .npy file of that shape", param->name,
                    forms[sizes - 1]);
    v->image = (yoke_image){sizeof v->image,
                            a->type,
                            a->axes > sizes ? (uint32_t)MIN(a->shape[sizes], 5) : 1,
                            normalized,
                            a->shape[sizes - 1],
                            sizes > 1 ? a->shape[sizes - 2] : 0,
                            sizes > 2 ? a->shape[0] : 0,
                            .pixels = a->data};
    use_array(v);
    *arg = yoke_arg_image(&v->image);
    return YOKE_OK;
}

yoke_status read_value(const yoke_param_info *param, const char *text, value *storage, yoke_arg *arg) {
    if (param->kind == YOKE_PARAM_ANY) {
        if (read_number(text, 0, arg)) return YOKE_OK;
        return read_value(&(yoke_param_info){param->name, "bytes", .kind = YOKE_PARAM_GLOBAL}, text, storage, arg);
    }
    if (param->kind == YOKE_PARAM_VALUE) return read_by_value(param, text, storage, arg);
    if (param->kind == YOKE_PARAM_IMAGE) return read_image(param, text, storage, arg);
    if (param->kind == YOKE_PARAM_SAMPLER) return read_sampler(param, text, arg);
    if (param->kind == YOKE_PARAM_LOCAL) {
        *arg = yoke_local(0);
        if (starts_with(text, "local:")) return read_count(text + strlen("local:"), 0, param->name, &arg->count);
        return fail(YOKE_ERROR_ARGUMENT, "'%s' is local memory, so it takes local:COUNT, not '%s'", param->name, text);
    }
    TRY(read_array(param, text, storage));
    yoke_type type = param->type == YOKE_STRUCT ? YOKE_U8 : storage->array.type;
    if (type == YOKE_STRUCT) type = storage->moves.count ? param->type : YOKE_BYTES;
    *arg = yoke_arg_host(storage->memory, storage->bytes / size_of_type(type), type, size_of_type(type));
    return YOKE_OK;
}

void value_release(value *v) {
    if (v->memory != v->array.data) mem_free(v->memory);
    mem_free(v->moves.items);
    record_release(&v->members);
    array_release(&v->array);
}
