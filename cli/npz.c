#include <stdio.h>
#include <zip.h>

#include "npy.h"
#include "output.h"

static zip_t *open_archive(const blob *content) {
    if (content->size < 4 || memcmp(content->bytes, "PK\3\4", 4) != 0) return NULL;
    zip_source_t *source = zip_source_buffer_create(content->bytes, content->size, 0, NULL);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_RDONLY, NULL) : NULL;
    if (!archive) zip_source_free(source);
    return archive;
}

typedef struct contents {
    uint64_t count, last, named; /* `named` is UINT64_MAX if no array has the name */
    char names[512];
} contents;

static contents list_arrays(zip_t *archive, const char *wanted) {
    contents c = {.named = UINT64_MAX};
    size_t used = 0;
    for (uint64_t i = 0; i < (uint64_t)zip_get_num_entries(archive, 0); i++) {
        const char *name = zip_get_name(archive, i, 0), *dot = name ? strrchr(name, '.') : NULL;
        if (!dot || !same_text(dot, ".npy")) continue;
        int length = (int)(dot - name);
        if (strlen(wanted) == (size_t)length && starts_with(name, wanted)) c.named = i;
        if (used < sizeof c.names)
            used +=
                (size_t)snprintf(c.names + used, sizeof c.names - used, "%s%.*s", c.count ? ", " : "", length, name);
        c.count++;
        c.last = i;
    }
    return c;
}

bool is_npz(const blob *content) {
    zip_t *archive = open_archive(content);
    if (!archive) return false;
    bool has_arrays = list_arrays(archive, "").count;
    zip_discard(archive);
    return has_arrays;
}

/* The checksum is compared only by a read that meets the end, so this asks for more than there is. */
static yoke_status unpack(zip_t *archive, uint64_t index, const char *path, blob *out) {
    zip_stat_t entry;
    zip_file_t *file = zip_stat_index(archive, index, 0, &entry) ? NULL : zip_fopen_index(archive, index, 0);
    if (!file) return fail(YOKE_ERROR_FILE, "cannot unpack '%s': %s", path, zip_strerror(archive));
    size_t room = MIN(entry.size, SIZE_MAX - 1) + 1;
    zip_int64_t got = 0;
    out->bytes = mem_aligned(room);
    while (out->bytes && (got = zip_fread(file, out->bytes + out->size, MIN(room - out->size, 1U << 30))) > 0)
        out->size += (size_t)got;
    yoke_status status = !out->bytes ? fail(YOKE_ERROR_MEMORY, "there is no memory to unpack '%s'", path)
                         : got < 0 || out->size != entry.size
                             ? fail(YOKE_ERROR_FILE, "'%s' is a damaged .npz file: %s", path,
                                    got < 0 ? zip_file_strerror(file) : "an array is not of its stated size")
                             : YOKE_OK;
    zip_fclose(file);
    return status;
}

static yoke_status choose(zip_t *archive, const char *path, const char *name, const char *param, uint64_t *index) {
    contents c = list_arrays(archive, name ? name : param);
    *index = !name && c.count == 1 ? c.last : c.named;
    if (*index != UINT64_MAX) return YOKE_OK;
    if (name) return fail(YOKE_ERROR_ARGUMENT, "'%s' has no array '%s'. It has: %s.", path, name, c.names);
    return fail(YOKE_ERROR_ARGUMENT, "'%s' has several arrays: %s. Choose one with %s=%s:NAME.", path, c.names, param,
                path);
}

yoke_status npz_read(const blob *content, const char *path, const char *name, const char *param, array *out) {
    zip_t *archive = open_archive(content);
    if (!archive) return fail_memory();
    blob entry = {0};
    uint64_t index;
    yoke_status status = choose(archive, path, name, param, &index);
    if (!status) status = unpack(archive, index, path, &entry);
    if (!status) status = npy_read(&entry, path, out);
    mem_free(entry.bytes);
    zip_discard(archive);
    return status;
}

/* Stored as numpy.savez() does. The header must live until the archive is closed. */
static bool add_array(zip_t *archive, const named_array *a, blob *head) {
    if (npy_header(a->array, head)) return false;
    zip_buffer_fragment_t parts[] = {{(zip_uint8_t *)head->bytes, head->size},
                                     {(zip_uint8_t *)a->array->data, a->array->bytes}};
    char *name = mem_format("%s.npy", a->name);
    zip_source_t *source = name ? zip_source_buffer_fragment(archive, parts, a->array->bytes ? 2 : 1, 0) : NULL;
    zip_int64_t index = source ? zip_file_add(archive, name, source, ZIP_FL_ENC_GUESS) : -1;
    if (index < 0) zip_source_free(source);
    mem_free(name);
    return index >= 0 && !zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0);
}

static bool pack(zip_source_t *packed, const named_array *arrays, size_t count) {
    zip_t *archive = zip_open_from_source(packed, ZIP_TRUNCATE, NULL);
    if (!archive) return false;
    zip_source_keep(packed);
    blob *heads = NEW(blob, count);
    size_t added = 0;
    while (heads && added < count && add_array(archive, &arrays[added], &heads[added])) added++;
    bool is_packed = added == count && !zip_close(archive);
    if (!is_packed) zip_discard(archive);
    for (size_t i = 0; heads && i < count; i++) mem_free(heads[i].bytes);
    mem_free(heads);
    return is_packed;
}

static bool copy_out(FILE *file, void *packed) {
    char part[65536];
    zip_int64_t got;
    if (zip_source_open(packed)) return false;
    while ((got = zip_source_read(packed, part, sizeof part)) > 0 && fwrite(part, (size_t)got, 1, file)) continue;
    zip_source_close(packed);
    return !got;
}

/* In memory first, because libzip seeks, and the path may be a pipe. */
yoke_status npz_write(const char *path, const named_array *arrays, size_t count) {
    zip_source_t *packed = zip_source_buffer_create(NULL, 0, 0, NULL);
    yoke_status status = packed && pack(packed, arrays, count) ? write_stream(path, copy_out, packed) : fail_memory();
    zip_source_free(packed);
    return status;
}
