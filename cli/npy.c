#include "npy.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

static const unsigned char magic[] = {0x93, 'N', 'U', 'M', 'P', 'Y'};

static const struct {
    const char *code;
    yoke_type type;
    uint64_t size;
} dtypes[] = {{"u1", YOKE_U8, 1},  {"i1", YOKE_I8, 1},  {"b1", YOKE_U8, 1},  {"i2", YOKE_I16, 2},  {"u2", YOKE_U16, 2},
              {"i4", YOKE_I32, 4}, {"u4", YOKE_U32, 4}, {"i8", YOKE_I64, 8}, {"u8", YOKE_U64, 8},  {"f2", YOKE_F16, 2},
              {"f4", YOKE_F32, 4}, {"f8", YOKE_F64, 8}, {"c8", YOKE_F32, 8}, {"c16", YOKE_F64, 16}};

static size_t dtype_of(yoke_type type) {
    for (size_t i = 0; i < COUNT_OF(dtypes); i++)
        if (dtypes[i].type == type) return i;
    return 0;
}

uint64_t size_of_type(yoke_type type) { return dtypes[dtype_of(type)].size; }

void array_set_type(array *a, yoke_type type) {
    a->type = type;
    snprintf(a->dtype, sizeof a->dtype, "%c%s", size_of_type(type) == 1 ? '|' : '<', dtypes[dtype_of(type)].code);
}

static yoke_status fail_damaged(const char *path, const char *why) {
    return fail(YOKE_ERROR_FILE, "'%s' is a damaged .npy file: %s", path, why);
}

static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    if (!at || !at[strlen(key)]) return "";
    at += strlen(key) + 1;
    return at + strspn(at, ": ");
}

static yoke_status read_dtype(const char *path, const char *text, array *out) {
    if (*text == '[')
        return fail(YOKE_ERROR_FILE, "'%s' holds a structured array. Save its bytes instead: array.view(numpy.uint8).",
                    path);
    if ((*text != '\'' && *text != '"') || !text[1]) return fail_damaged(path, "its header names no type");
    size_t length = strcspn(text + 2, "'\"");
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        if (length != strlen(dtypes[i].code) || !starts_with(text + 2, dtypes[i].code) || !strchr("<>|=", text[1]))
            continue;
        if (text[1] == '>' && dtypes[i].size > 1)
            return fail(YOKE_ERROR_FILE, "'%s' is big-endian. Save it with array.astype('<%s').", path, dtypes[i].code);
        out->type = dtypes[i].type;
        out->bytes = dtypes[i].size;
        snprintf(out->dtype, sizeof out->dtype, "%c%s", text[1], dtypes[i].code);
        return YOKE_OK;
    }
    return fail(YOKE_ERROR_FILE, "'%s' holds '%.*s', which is no type of OpenCL's", path, (int)MIN(length + 1, 16),
                text + 1);
}

static yoke_status read_shape(const char *path, const char *text, array *out) {
    if (*text++ != '(') return fail_damaged(path, "its header has no shape");
    while (*(text += strspn(text, " ,L")) != ')') {
        char *end;
        errno = 0;
        uint64_t length = strtoull(text, &end, 10);
        if (*text < '0' || *text > '9' || errno || out->axes == MOST_AXES)
            return fail_damaged(path, "its shape cannot be read");
        if (__builtin_mul_overflow(out->bytes, length, &out->bytes))
            return fail_damaged(path, "its shape is impossibly large");
        out->shape[out->axes++] = length;
        text = end;
    }
    return YOKE_OK;
}

static yoke_status read_header(FILE *file, const char *path, array *out) {
    unsigned char start[8];
    char header[65536];
    uint32_t length = 0, long_axes = 0;
    if (fread(start, 1, sizeof start, file) != sizeof start || memcmp(start, magic, 6) != 0)
        return fail(YOKE_ERROR_FILE,
                    "'%s' is not a .npy file: it does not start as one. Name a file of raw bytes .bin.", path);
    if (start[6] < 1 || start[6] > 3) return fail_damaged(path, "its version is unknown");
    if (fread(&length, start[6] == 1 ? 2 : 4, 1, file) != 1 || length >= sizeof header ||
        fread(header, 1, length, file) != length)
        return fail_damaged(path, "its header is cut short");
    header[length] = 0;
    TRY(read_dtype(path, value_of(header, "descr"), out));
    TRY(read_shape(path, value_of(header, "shape"), out));
    for (uint32_t i = 0; i < out->axes; i++) long_axes += out->shape[i] > 1;
    const char *order = value_of(header, "fortran_order");
    if (!starts_with(order, "False") && !starts_with(order, "True"))
        return fail_damaged(path, "its header names no order");
    if (*order == 'T' && long_axes > 1)
        return fail(YOKE_ERROR_FILE, "'%s' is in Fortran order. Save it with numpy.ascontiguousarray(array).", path);
    return YOKE_OK;
}

yoke_status npy_read(FILE *file, const char *path, array *out) {
    TRY(read_header(file, path, out));
    struct stat status;
    bool is_short = !fstat(fileno(file), &status) && S_ISREG(status.st_mode) && out->bytes > (uint64_t)status.st_size;
    if (!is_short && !(out->data = mem_aligned(out->bytes))) return YOKE_ERROR_MEMORY;
    if (is_short || fread(out->data, 1, out->bytes, file) != out->bytes)
        return fail(YOKE_ERROR_FILE,
                    "'%s' is a damaged .npy file: it is cut short of the %" PRIu64 " bytes that its header promises",
                    path, out->bytes);
    return fgetc(file) == EOF ? YOKE_OK : fail_damaged(path, "it holds more than its header says");
}

yoke_status npy_write(const char *path, const array *a) {
    enum { PREFIX = 10 };
    char header[1024];
    size_t length = PREFIX + (size_t)snprintf(header + PREFIX, sizeof header - PREFIX,
                                              "{'descr': '%s', 'fortran_order': False, 'shape': (", a->dtype);
    for (uint32_t i = 0; i < a->axes; i++)
        length += (size_t)snprintf(header + length, sizeof header - length, "%" PRIu64 ",", a->shape[i]);
    length += (size_t)snprintf(header + length, sizeof header - length, "), }");
    size_t padded = round_up(length + 1, 64);
    memset(header + length, ' ', padded - length);
    header[padded - 1] = '\n';
    memcpy(header, magic, 6);
    memcpy(header + 6, (unsigned char[]){1, 0, (padded - PREFIX) & 0xFF, (unsigned char)((padded - PREFIX) >> 8)}, 4);
    return file_replace(path, header, padded, a->data, a->bytes);
}
