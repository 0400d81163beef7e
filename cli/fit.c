/* Brings a file's array into the type and the layout of a kernel's parameter, and its results back. */
#include "command.h"
#include "value.h"

bool has_padded_triples(const yoke_param_info *param) {
    return param->type != YOKE_STRUCT && param->type != YOKE_BYTES &&
           param->lanes * size_of_type(param->type) * 4 == param->element_size * 3;
}

static uint64_t count_numbers(const array *a) { return a->bytes / size_of_type(a->type); }
static uint64_t last_axis(const array *a) { return a->is_complex ? 2 : a->axes ? a->shape[a->axes - 1] : 1; }

/* Returns the index of the first number that does not fit, and its text; or the count. */
static uint64_t copy_numbers(const char *from, const field *f, char *to, const field *t, char misfit[NUMBER_TEXT]) {
    uint64_t from_size = size_of_type(f->type), to_size = size_of_type(t->type);
    from += f->offset, to += t->offset;
    if (f->type == t->type && f->is_big_endian == t->is_big_endian && !t->is_bool)
        return memcpy(to, from, f->count * from_size), f->count;
    for (uint64_t i = 0; i < f->count; i++, from += from_size, to += to_size) {
        char bits[8];
        memcpy(bits, from, from_size);
        if (f->is_big_endian && f->type) swap_bytes(bits, from_size);
        yoke_arg number = number_load(bits, f->type);
        if (t->is_bool) number = yoke_arg_uint(number.kind == YOKE_ARG_REAL ? number.as.real != 0 : number.as.u != 0);
        if (!number_store(number, t->type ? t->type : YOKE_U8, to)) return number_format(number, f->type, misfit), i;
        if (t->is_big_endian) swap_bytes(to, to_size);
    }
    return f->count;
}

yoke_status convert_array(const char *param, const char *text, yoke_type type, array *a) {
    if (a->type == type) return YOKE_OK;
    if (a->is_complex && type != YOKE_F32 && type != YOKE_F64)
        return fail(YOKE_ERROR_ARGUMENT, "'%s' holds complex numbers, but '%s' takes %s. Save their parts as numbers.",
                    text, param, name_of_type(type));
    uint64_t count = count_numbers(a);
    char misfit[NUMBER_TEXT], place[PLACE_TEXT], *data = mem_aligned(count * size_of_type(type));
    if (!data) return YOKE_ERROR_MEMORY;
    uint64_t done =
        copy_numbers(a->data, &(field){.count = count, .type = a->type}, data, &(field){.type = type}, misfit);
    mem_free(a->data);
    a->data = data;
    a->bytes = count * size_of_type(type);
    a->type = type;
    a->is_bool = false;
    if (done == count) return YOKE_OK;
    array_place(a, done / (1U + a->is_complex), place);
    return fail(YOKE_ERROR_ARGUMENT,
                "%s%s is %s in '%s', which %s cannot hold. Change the value, or the parameter's type.", param, place,
                misfit, text, name_of_type(type));
}

/* From the file `text` to the kernel, or back if that is NULL. */
static yoke_status apply_moves(const char *param, const char *text, value *v) {
    char misfit[NUMBER_TEXT], place[PLACE_TEXT];
    for (uint64_t i = 0; i < v->array.bytes / v->file_stride; i++) {
        char *file = v->array.data + i * v->file_stride, *kernel = v->memory + i * v->kernel_stride;
        for (const move *m = v->moves.items; m < v->moves.items + v->moves.count; m++) {
            uint64_t done = text ? copy_numbers(file, &m->in_file, kernel, &m->in_kernel, misfit)
                                 : copy_numbers(kernel, &m->in_kernel, file, &m->in_file, misfit);
            if (done == m->in_file.count) continue;
            array_place(&v->array, i, place);
            if (text)
                return fail(YOKE_ERROR_ARGUMENT,
                            "%s%s.%s is %s in '%s', which %s cannot hold. Change the value, or the member's type.",
                            param, place, m->in_kernel.name, misfit, text, name_of_type(m->in_kernel.type));
            return fail(YOKE_ERROR_FILE,
                        "%s%s.%s became %s, which the file's field of %s cannot hold, so nothing is saved. Give the "
                        "field the kernel's type, %s.",
                        param, place, m->in_kernel.name, misfit, name_of_type(m->in_file.type),
                        name_of_type(m->in_kernel.type));
        }
    }
    return YOKE_OK;
}

static yoke_status fill_memory(const char *param, const char *text, value *v) {
    v->bytes = v->array.bytes;
    if (!v->moves.count) return v->memory = v->array.data, YOKE_OK;
    if (__builtin_mul_overflow(v->array.bytes / v->file_stride, v->kernel_stride, &v->bytes)) return fail_memory();
    if (!(v->memory = mem_aligned(v->bytes))) return YOKE_ERROR_MEMORY;
    memset(v->memory, 0, v->bytes);
    return apply_moves(param, text, v);
}

yoke_status update_array(const char *param, value *v) {
    array *a = &v->array;
    if (v->moves.count) TRY(apply_moves(param, NULL, v));
    /* The kernel has bytes, and NumPy would show any count in them as True. */
    for (uint64_t i = 0; a->is_bool && i < a->bytes; i++) a->is_bool = (unsigned char)a->data[i] <= 1;
    return YOKE_OK;
}

/* Each of a row's numbers goes to the next of the members. */
static yoke_status spread_rows(value *v) {
    v->kernel_stride = v->members.size;
    for (size_t i = 0; i < v->members.fields.count; i++) {
        field member = v->members.fields.items[i];
        member.type = v->array.type;
        move m = {{.offset = v->file_stride, .count = member.count, .type = member.type}, member};
        if (!LIST_PUSH(v->moves, m)) return YOKE_ERROR_MEMORY;
        v->file_stride += member.count * size_of_type(member.type);
    }
    if (v->file_stride == v->kernel_stride) v->moves.count = 0; /* no padding, so no copy */
    return YOKE_OK;
}

/* Whether some of the last axes together hold `count` numbers. */
static bool has_rows_of(const array *a, uint64_t count) {
    uint64_t row = 1U + a->is_complex;
    for (uint32_t i = a->axes; i-- && row < count;) row *= a->shape[i];
    return row == count;
}

static bool are_fourths_zero(const array *a) {
    uint64_t size = size_of_type(a->type), zero = 0;
    for (uint64_t at = 3 * size; at < a->bytes; at += 4 * size)
        if (memcmp(a->data + at, &zero, size) != 0) return false;
    return true;
}

/* Without rows of 3 or 4, a length that 12 divides could mean either. Four is how the kernel has them. */
static yoke_status fit_triples(const yoke_param_info *param, const char *text, value *v) {
    const array *a = &v->array;
    char shape[PLACE_TEXT];
    array_shape(a, shape);
    if (last_axis(a) == 3) {
        field lanes = {.count = 3, .type = a->type};
        v->file_stride = 3 * size_of_type(a->type);
        v->kernel_stride = 4 * size_of_type(a->type);
        return LIST_PUSH(v->moves, (move){lanes, lanes}) ? YOKE_OK : YOKE_ERROR_MEMORY;
    }
    if (count_numbers(a) % 4)
        return fail(YOKE_ERROR_ARGUMENT, "'%s' has the shape %s, but '%s' is of %s. Save it with the shape (N, 3).",
                    text, shape, param->name, param->type_name);
    bool is_flat = a->axes < 2 && !a->is_complex;
    if (last_axis(a) != 4 && !starts_with(text, "raw:") && (!is_flat || count_numbers(a) % 3 == 0) &&
        !are_fourths_zero(a))
        print_warning(
            "'%s' has the shape %s, and is read as four numbers for each %s of '%s'. If it has three for each, save it "
            "as .npy with the shape (N, 3); else (N, 4).",
            text, shape, param->type_name, param->name);
    return YOKE_OK;
}

/* A whole number keeps its bits in the type of the other sign, and so does a ushort in a half. */
static bool keeps_bits(const yoke_param_info *param, yoke_type type, const char *text, const array *a) {
    if (a->type == type || (type == YOKE_F16 && a->type == YOKE_U16)) return true;
    uint64_t size = size_of_type(a->type), i = 0;
    bool is_plain_value = param->kind == YOKE_PARAM_VALUE && !param->layout;
    if (!is_whole(a->type) || !is_whole(type) || size != size_of_type(type) || is_plain_value) return false;
    while (i < count_numbers(a) && !(a->data[i * size + size - 1] & 0x80)) i++;
    if (i == count_numbers(a)) return true;
    char place[PLACE_TEXT], number[NUMBER_TEXT];
    array_place(a, i, place);
    number_format(number_load(a->data + i * size, a->type), a->type, number);
    print_warning("%s%s is %s in '%s', which %s cannot hold. The kernel gets its bits.", param->name, place, number,
                  text, name_of_type(type));
    return true;
}

static yoke_status fit_numbers(const yoke_param_info *param, const char *text, value *v) {
    array *a = &v->array;
    if (!keeps_bits(param, param->type, text, a)) TRY(convert_array(param->name, text, param->type, a));
    if (has_padded_triples(param)) return fit_triples(param, text, v);
    uint64_t row = last_axis(a);
    if (a->axes > 1 && row > 1 && row <= 16 && row % param->lanes && param->lanes % row)
        print_warning("'%s' has rows of %" PRIu64
                      " numbers, but each %s of '%s' takes the next %u. For one in each row, save "
                      "it with the shape (N, %u).",
                      text, row, param->type_name, param->name, param->lanes, param->lanes);
    return YOKE_OK;
}

/* The number of numbers in a struct whose members are all of one type; else 0. */
static uint64_t count_equal(const record *members) {
    uint64_t count = 0;
    for (size_t i = 0; i < members->fields.count; i++) {
        const field *f = &members->fields.items[i];
        if (f->in_union || !f->type || f->type != members->fields.items->type) return 0;
        count += f->count;
    }
    return count;
}

static yoke_status fit_struct(const yoke_param_info *param, const char *text, value *v) {
    array *a = &v->array;
    uint64_t count = count_equal(&v->members);
    bool may_be_bytes = a->type == YOKE_U8 && !a->is_bool;
    bool is_table = count && has_rows_of(a, count) && (!may_be_bytes || (a->axes > 1 && count > 1));
    if (is_table) {
        yoke_type type = v->members.fields.items->type;
        if (!keeps_bits(param, type, text, a)) TRY(convert_array(param->name, text, type, a));
        return spread_rows(v);
    }
    if (a->type == YOKE_U8 && a->axes > 1 && last_axis(a) > 1 && last_axis(a) < param->element_size &&
        !has_rows_of(a, param->element_size))
        print_warning("'%s' has rows of %" PRIu64 " bytes, but each %s of '%s' takes the next %" PRIu64
                      ". For one in each row, save records.",
                      text, last_axis(a), param->type_name, param->name, param->element_size);
    if (a->type == YOKE_U8 || a->type == YOKE_BYTES) return YOKE_OK;
    if (param->kind == YOKE_PARAM_VALUE && a->bytes == param->element_size) {
        if (param->layout)
            print_warning(
                "'%s' gets the bytes of '%s' as they are, not a number for each member. Save a record to have them "
                "converted.",
                param->name, text);
        return YOKE_OK;
    }
    char shape[PLACE_TEXT];
    array_shape(a, shape);
    if (count)
        return fail(YOKE_ERROR_ARGUMENT,
                    "'%s' has the shape %s, but each %s of '%s' holds %" PRIu64
                    " numbers. Save it with the shape (N, %" PRIu64 "), or as records.",
                    text, shape, param->type_name, param->name, count, count);
    return fail(YOKE_ERROR_ARGUMENT,
                "'%s' holds numbers of one type, but '%s' is of %s. Save records, with a field for each member.", text,
                param->name, param->type_name);
}

/* Built code does not tell its members. */
static yoke_status pass_records(const yoke_param_info *param, const char *text, const array *a) {
    if (param->element_size && param->element_size != a->record.size)
        return fail(YOKE_ERROR_ARGUMENT,
                    "the records of '%s' have %" PRIu64 " bytes, but each %s of '%s' has %" PRIu64
                    ". Give their dtype the struct's layout, as align=True often does.",
                    text, a->record.size, param->type_name, param->name, param->element_size);
    for (size_t i = 0; i < a->record.fields.count; i++)
        if (a->record.fields.items[i].is_big_endian)
            return fail(
                YOKE_ERROR_ARGUMENT,
                "Yoke cannot see the members of '%s', so it cannot convert the big-endian records of '%s'. Save "
                "them little-endian.",
                param->name, text);
    print_warning("Yoke cannot see the members of '%s', so the records of '%s' go to the kernel unchecked.",
                  param->name, text);
    return YOKE_OK;
}

yoke_status fit_array(const yoke_param_info *param, const char *text, value *v) {
    bool has_numbers = param->type != YOKE_BYTES && param->type != YOKE_STRUCT;
    bool has_records = v->array.type == YOKE_STRUCT;
    if (param->layout ? v->array.type && (v->array.type != YOKE_U8 || v->array.axes > 1) : has_records && has_numbers)
        TRY(list_members(param, &v->members));
    if (has_records)
        TRY(v->members.fields.count ? match_members(param, text, v) : pass_records(param, text, &v->array));
    else if (param->type != YOKE_BYTES)
        TRY((has_numbers ? fit_numbers : fit_struct)(param, text, v));
    return fill_memory(param->name, text, v);
}
