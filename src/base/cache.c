#include "base/cache.h"

#include "base/alloc.h"
#include "base/os.h"

static char *entry_path(digest key) {
    const char *own = os_variable("YOKE_CACHE"), *caches = os_variable("XDG_CACHE_HOME"), *home = os_variable("HOME");
    if (own && same_text(own, "off")) return NULL;
    char *folder = own      ? mem_format("%s", own)
                   : caches ? mem_format("%s/yoke", caches)
                   : home   ? mem_format("%s/.cache/yoke", home)
                            : NULL;
    /* Entries are code that will run, so a folder that others can write is not trusted. */
    char *path = folder && folder_make_private(folder)
                     ? mem_format("%s/%016" PRIx64 "%016" PRIx64, folder, key.high, key.low)
                     : NULL;
    mem_free(folder);
    return path;
}

/* An entry is a checksum of key and code, then the code. */
bool cache_load(digest key, blob *code) {
    char *path = entry_path(key);
    bool found = path && file_exists(path) && !file_read(path, 1024 * MIB, code);
    mem_free(path);
    if (!found) return false;
    digest sum;
    if (code->size > sizeof sum) {
        memcpy(&sum, code->bytes, sizeof sum);
        code->size -= sizeof sum;
        memmove(code->bytes, code->bytes + sizeof sum, code->size + 1);
        if (digest_equal(sum, digest_add(key, code->bytes, code->size))) return true;
    }
    mem_free(code->bytes);
    *code = (blob){0};
    return false;
}

void cache_store(digest key, const void *code, size_t size) {
    char *path = entry_path(key);
    digest sum = digest_add(key, code, size);
    if (path) file_replace(path, &sum, sizeof sum, code, size);
    mem_free(path);
}
