#include "npy.h"

static const unsigned char magic[] = {0x93, 'N', 'U', 'M', 'P', 'Y'};

typedef struct header {
    bool has_shape, has_order, is_fortran;
    uint64_t items;
} header;

bool is_npy(const blob *content) {
    return content->size >= sizeof magic && !memcmp(content->bytes, magic, sizeof magic);
}

static yoke_status read_descr(header_reader *r, array *out) {
    const char *start = r->at;
    TRY(read_dtype(r, &out->record));
    const field *first = out->record.fields.items;
    out->type = *first->name ? YOKE_STRUCT : first->type;
    out->is_bool = !*first->name && first->is_bool;
    out->is_complex = !*first->name && first->is_complex;
    if (*first->name && !(out->descr = mem_format("%.*s", (int)(r->at - start), start))) return fail_memory();
    return YOKE_OK;
}

static yoke_status read_header(header_reader *r, header *h, array *out) {
    const char *key;
    int length;
    for (skip_sign(r, '{'); read_quoted(r, &key, &length) && skip_sign(r, ':'); skip_sign(r, ',')) {
        r->at += strspn(r->at, " ");
        if (starts_with(key, "descr") && !out->type) {
            TRY(read_descr(r, out));
        } else if (starts_with(key, "shape")) {
            TRY(read_shape(r, out->shape, &out->axes, &h->items));
            h->has_shape = true;
        } else if (starts_with(key, "fortran_order")) {
            h->is_fortran = starts_with(r->at, "True");
            h->has_order = h->is_fortran || starts_with(r->at, "False");
            r->at += strcspn(r->at, ",}");
        } else {
            return fail_damaged(r->path, "its header has an unknown or repeated key");
        }
    }
    if (!out->type) return fail_damaged(r->path, "its header names no type");
    if (!h->has_shape) return fail_damaged(r->path, "its header has no shape");
    if (!h->has_order) return fail_damaged(r->path, "its header names no order");
    bool overflows = __builtin_mul_overflow(h->items, out->record.size, &out->bytes);
    return overflows ? fail_damaged(r->path, "its shape is impossibly large") : YOKE_OK;
}

static void copy_from_fortran(const char *from, array *a) {
    uint64_t index[MOST_AXES] = {0}, strides[MOST_AXES], size = a->record.size, at = 0;
    for (uint32_t i = 0; i < a->axes; i++) strides[i] = i ? strides[i - 1] * a->shape[i - 1] : size;
    for (char *to = a->data; to < a->data + a->bytes; to += size) {
        memcpy(to, from + at, size);
        for (uint32_t i = a->axes; i--; index[i] = 0) {
            at += strides[i];
            if (++index[i] < a->shape[i]) break;
            at -= strides[i] * a->shape[i];
        }
    }
}

static yoke_status read_body(const blob *body, const char *path, bool is_fortran, array *out) {
    if (out->bytes > body->size)
        return fail(YOKE_ERROR_FILE,
                    "'%s' is a damaged .npy file: it is cut short of the %" PRIu64 " bytes that its header promises",
                    path, out->bytes);
    if (out->bytes < body->size) return fail_damaged(path, "it holds more than its header says");
    if (!(out->data = mem_aligned(out->bytes))) return YOKE_ERROR_MEMORY;
    if (is_fortran)
        copy_from_fortran(body->bytes, out);
    else
        memcpy(out->data, body->bytes, out->bytes);
    uint64_t size = size_of_type(out->type);
    if (out->type != YOKE_STRUCT && out->record.fields.items->is_big_endian)
        for (uint64_t at = 0; at < out->bytes; at += size) swap_bytes(out->data + at, size);
    return YOKE_OK;
}

yoke_status npy_read(const blob *content, const char *path, array *out) {
    char text[65536];
    uint32_t length = 0;
    header h = {0};
    if (!is_npy(content))
        return fail(YOKE_ERROR_FILE,
                    "'%s' is not a .npy file: it does not start as one. Name a file of raw bytes .bin.", path);
    if (content->size < 12) return fail_damaged(path, "its header is cut short");
    char version = content->bytes[6];
    if (version < 1 || version > 3) return fail_damaged(path, "its version is unknown");
    size_t start = version == 1 ? 10 : 12;
    memcpy(&length, content->bytes + 8, start - 8);
    if (length > content->size - start) return fail_damaged(path, "its header is cut short");
    if (length >= sizeof text) return fail(YOKE_ERROR_FILE, "the header of '%s' is past the limit of 64 KiB", path);
    memcpy(text, content->bytes + start, length);
    text[length] = 0;
    out->is_descr_utf8 = version == 3;
    TRY(read_header(&(header_reader){path, text}, &h, out));
    return read_body(&(blob){content->bytes + start + length, content->size - start - length}, path, h.is_fortran, out);
}

yoke_status npy_header(const array *a, blob *out) {
    char code[8], shape[PLACE_TEXT];
    write_dtype(a, code);
    array_shape(a, shape);
    const char *quote = a->descr ? "" : "'";
    int version = !a->descr                  ? 1
                  : a->is_descr_utf8         ? 3
                  : strlen(a->descr) < 60000 ? 1
                                             : 2,
        start = version == 1 ? 10 : 12;
    out->bytes = mem_format("%*s{'descr': %s%s%s, 'fortran_order': False, 'shape': %s, }%64s", start, "", quote,
                            a->descr ? a->descr : code, quote, shape, "");
    if (!out->bytes) return YOKE_ERROR_MEMORY;
    out->size = strlen(out->bytes) / 64 * 64;
    out->bytes[out->size - 1] = '\n';
    memcpy(out->bytes, magic, sizeof magic);
    memcpy(out->bytes + 6, (char[]){(char)version, 0}, 2);
    memcpy(out->bytes + 8, &(uint32_t){(uint32_t)out->size - (uint32_t)start}, (size_t)start - 8);
    return YOKE_OK;
}

yoke_status npy_write(const char *path, const array *a) {
    blob head;
    TRY(npy_header(a, &head));
    yoke_status status = file_replace(path, head.bytes, head.size, a->data, a->bytes);
    mem_free(head.bytes);
    return status;
}
