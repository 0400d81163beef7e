#include "base/file.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/descriptor.h"

static yoke_status fail_file(const char *verb, const char *path) {
    return fail(YOKE_ERROR_FILE, "cannot %s '%s': %s", verb, path, reason_of(errno));
}

static yoke_status read_all(descriptor file, const char *path, size_t most_bytes, blob *content) {
    size_t capacity = 0, expected = facts_of_file(path).bytes;
    expected = MIN(expected, most_bytes);
    for (;;) {
        if (!mem_reserve(&content->bytes, &capacity, MAX(expected, content->size) + 2, 1)) return YOKE_ERROR_MEMORY;
        int64_t got = descriptor_read(file, -1, content->bytes + content->size, capacity - content->size - 1);
        if (got < 0) return fail_file("read", path);
        content->size += (size_t)got;
        content->bytes[content->size] = 0;
        if (content->size > most_bytes)
            return fail(YOKE_ERROR_FILE, "'%s' is larger than the limit of %zu bytes", path, most_bytes);
        if (!got) return YOKE_OK;
    }
}

yoke_status file_read(const char *path, size_t most_bytes, blob *content) {
    *content = (blob){0};
    descriptor file = descriptor_open(path, OPEN_TO_READ);
    if (file < 0) return fail_file("open", path);
    yoke_status status = read_all(file, path, most_bytes, content);
    descriptor_close(file);
    if (status) {
        mem_free(content->bytes);
        *content = (blob){0};
    }
    return status;
}

static bool write_and_close(descriptor file, const void *head, size_t head_size, const void *body, size_t body_size) {
    if (file < 0) return false;
    bool written = descriptor_write(file, -1, head, head_size) && descriptor_write(file, -1, body, body_size);
    return descriptor_close(file) && written;
}

yoke_status file_replace(const char *path, const void *head, size_t head_size, const void *body, size_t body_size) {
    if (facts_of_file(path).kind > PLAIN_FILE) { /* a pipe or a terminal cannot be replaced */
        descriptor file = descriptor_open(path, OPEN_TO_REWRITE);
        return write_and_close(file, head, head_size, body, body_size) ? YOKE_OK : fail_file("write", path);
    }
    static atomic_uint serial;
    char *target = real_path(path), *draft = target ? mem_format("%s.%d-%u.part", target, getpid(), serial++) : NULL;
    yoke_status status = draft ? YOKE_OK : YOKE_ERROR_MEMORY;
    if (draft) {
        descriptor file = descriptor_create(draft, target);
        if (!write_and_close(file, head, head_size, body, body_size) || !file_rename(draft, target)) {
            status = fail_file("write", path);
            if (file >= 0) file_remove(draft);
        }
    }
    mem_free(draft);
    mem_free(target);
    return status;
}

char *folder_make_temporary(void) {
    const char *parent = temporary_folder();
    char *path = mem_format("%s/yoke-XXXXXX", parent);
    if (!path || folder_make_unique(path)) return path;
    fail_file("make a folder for the compiler in", parent);
    mem_free(path);
    return NULL;
}
