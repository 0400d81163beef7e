/* NumPy's descriptions of types, such as '<f4' and [('mass', '<f4'), ('at', '<f4', (3,))]. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "npy.h"

enum { DEEPEST_RECORD = 16 };

static const struct code {
    const char *text;
    yoke_type type;
} codes[] = {{"u1", YOKE_U8},  {"i1", YOKE_I8},  {"i2", YOKE_I16}, {"u2", YOKE_U16}, {"i4", YOKE_I32},
             {"u4", YOKE_U32}, {"i8", YOKE_I64}, {"u8", YOKE_U64}, {"f2", YOKE_F16}, {"f4", YOKE_F32},
             {"f8", YOKE_F64}, {"b1", YOKE_U8},  {"c8", YOKE_F32}, {"c16", YOKE_F64}};

void write_dtype(const array *a, char text[8]) {
    const char *found = a->is_bool ? "b1" : NULL;
    for (const struct code *c = codes; c < codes + COUNT_OF(codes) && !found; c++)
        if (c->type == a->type && (*c->text == 'c') == a->is_complex) found = c->text;
    snprintf(text, 8, "%c%s", size_of_type(a->type) == 1 ? '|' : '<', found ? found : "u1");
}

yoke_status fail_damaged(const char *path, const char *why) {
    return fail(YOKE_ERROR_FILE, "'%s' is a damaged .npy file: %s", path, why);
}

static yoke_status fail_type(const header_reader *r) { return fail_damaged(r->path, "its type cannot be read"); }
static yoke_status fail_large(const header_reader *r) { return fail_damaged(r->path, "its shape is impossibly large"); }

bool skip_sign(header_reader *r, char sign) {
    r->at += strspn(r->at, " \t\r\n");
    if (*r->at != sign) return false;
    r->at++;
    return true;
}

bool read_quoted(header_reader *r, const char **text, int *length) {
    if (!skip_sign(r, '\'') && !skip_sign(r, '"')) return false;
    for (*text = r->at; *r->at != (*text)[-1]; r->at += *r->at == '\\' && r->at[1] ? 2 : 1)
        if (!*r->at) return false;
    *length = (int)(r->at++ - *text);
    return true;
}

yoke_status read_shape(header_reader *r, uint64_t shape[MOST_AXES], uint32_t *axes, uint64_t *product) {
    if (!skip_sign(r, '(')) return fail_damaged(r->path, "its header has no shape");
    for (*axes = 0, *product = 1; r->at += strspn(r->at, " ,L"), !skip_sign(r, ')');) {
        char *end;
        errno = 0;
        uint64_t length = strtoull(r->at, &end, 10);
        if (*r->at < '0' || *r->at > '9' || errno || *axes == MOST_AXES)
            return fail_damaged(r->path, "its shape cannot be read");
        if (__builtin_mul_overflow(*product, length, product)) return fail_large(r);
        shape[(*axes)++] = length;
        r->at = end;
    }
    return YOKE_OK;
}

/* Strings, dates and padding are bytes that a record may carry along. */
static yoke_status read_code(header_reader *r, bool is_in_record, record *out) {
    const char *text;
    int length;
    if (!read_quoted(r, &text, &length) || length < 2 || !strchr("<>|=", *text)) return fail_type(r);
    field f = {.is_big_endian = *text == '>', .is_bool = text[1] == 'b', .is_complex = text[1] == 'c'};
    for (const struct code *c = codes; c < codes + COUNT_OF(codes); c++)
        if ((size_t)length == strlen(c->text) + 1 && starts_with(text + 1, c->text)) f.type = c->type;
    if (!f.type && !(is_in_record && strchr("SUVMm", text[1])))
        return fail(YOKE_ERROR_FILE,
                    "'%s' holds '%.*s', which is no type of OpenCL's. Convert it to numbers with array.astype().",
                    r->path, MIN(length, 16), text);
    f.count = f.type ? 1U + f.is_complex : (uint64_t)(uint32_t)strtoul(text + 2, NULL, 10) * (text[1] == 'U' ? 4 : 1);
    out->size = f.count * size_of_type(f.type);
    f.name = mem_format("%s", "");
    return record_add(out, f);
}

/* Appends `count` of `inner`. Numbers stay one field, and records give their fields once for each. */
static yoke_status append(record *out, const char *name, int length, const record *inner, uint64_t count) {
    for (uint64_t n = 0; n < count && inner->fields.count; n++) {
        char index[24] = "";
        if (count > 1) snprintf(index, sizeof index, "[%" PRIu64 "]", n);
        for (size_t i = 0; i < inner->fields.count; i++) {
            field f = inner->fields.items[i];
            f.offset += out->size + n * inner->size;
            if (!*f.name) {
                f.count *= count;
                f.name = mem_format("%.*s", length, name);
                return record_add(out, f);
            }
            f.name = mem_format("%.*s%s.%s", MIN(length, 256), name, index, f.name);
            TRY(record_add(out, f));
        }
    }
    return YOKE_OK;
}

static yoke_status read_type(header_reader *r, int depth, record *out);

/* What follows the parenthesis of (name, type[, shape]). The name may be (title, name), and padding has none. */
static yoke_status read_field(header_reader *r, int depth, record *inner, record *out) {
    const char *name;
    int length;
    bool has_title = skip_sign(r, '(');
    if (has_title && !(read_quoted(r, &name, &length) && skip_sign(r, ','))) return fail_type(r);
    if (!read_quoted(r, &name, &length) || (has_title && !skip_sign(r, ')')) || !skip_sign(r, ',')) return fail_type(r);
    TRY(read_type(r, depth + 1, inner));
    uint64_t shape[MOST_AXES], count = 1, end;
    uint32_t axes = 0;
    if (skip_sign(r, ',')) TRY(read_shape(r, shape, &axes, &count));
    if (!skip_sign(r, ')')) return fail_type(r);
    if (__builtin_mul_overflow(count, inner->size, &end) || __builtin_add_overflow(end, out->size, &end))
        return fail_large(r);
    if (inner->fields.count && !*inner->fields.items->name)
        inner->fields.items->has_triples = axes && shape[axes - 1] == 3 && !inner->fields.items->is_complex;
    if (length) TRY(append(out, name, length, inner, count));
    out->size = end;
    return YOKE_OK;
}

static yoke_status read_type(header_reader *r, int depth, record *out) {
    if (!skip_sign(r, '[')) return read_code(r, depth > 0, out);
    while (depth < DEEPEST_RECORD && skip_sign(r, '(')) {
        record inner = {0};
        yoke_status status = read_field(r, depth, &inner, out);
        record_release(&inner);
        TRY(status);
        skip_sign(r, ',');
    }
    return skip_sign(r, ']') ? YOKE_OK : fail_type(r);
}

yoke_status read_dtype(header_reader *r, record *out) {
    TRY(read_type(r, 0, out));
    return out->size && out->fields.count ? YOKE_OK : fail(YOKE_ERROR_FILE, "'%s' holds empty records", r->path);
}
