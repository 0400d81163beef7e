#include "base/cache.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/os.h"

static char *entry_path(digest key) {
    const char *own = os_variable("YOKE_CACHE");
    if (own && same_text(own, "off")) return NULL;
    char *folder = own ? mem_format("%s", own) : usual_cache_folder();
    /* Entries are code that will run, so a folder that others can write is not trusted. */
    char *path = folder && folder_make_private(folder)
                     ? mem_format("%s/%016" PRIx64 "%016" PRIx64, folder, key.high, key.low)
                     : NULL;
    mem_free(folder);
    return path;
}

enum { NAME_LENGTH = 32, USUAL_MEGABYTES = 256 };

static uint64_t most_bytes(void) {
    const char *given = os_variable("YOKE_CACHE_MB");
    char *end = NULL;
    double megabytes = given ? os_parse_real(given, &end) : 0;
    return (uint64_t)(1e6 * (end && !*end && megabytes > 0 && megabytes < 1e9 ? megabytes : USUAL_MEGABYTES));
}

typedef struct entry {
    char name[NAME_LENGTH + 32];
    file_facts facts;
} entry;

typedef LIST(entry) entry_list;

/* The folder may hold other people's files too. Drafts count, since a crash leaves them behind. */
static void list_entry(void *all, const char *path) {
    const char *name = base_name(path), *suffix = strrchr(name, '.');
    entry e = {.facts = facts_of_file(path)};
    if (strspn(name, "0123456789abcdef") != NAME_LENGTH ||
        (name[NAME_LENGTH] && !(suffix && same_text(suffix, ".part"))))
        return;
    if ((size_t)os_format(e.name, sizeof e.name, "%s", name) < sizeof e.name) (void)LIST_PUSH(*(entry_list *)all, e);
}

static int latest_first(const void *a, const void *b) {
    double x = ((const entry *)a)->facts.changed_at, y = ((const entry *)b)->facts.changed_at;
    return (x < y) - (x > y);
}

static void trim(const char *folder, uint64_t room) {
    entry_list all = {0};
    uint64_t used = 0;
    folder_each(folder, "", list_entry, &all);
    if (all.count) qsort(all.items, all.count, sizeof(entry), latest_first);
    for (const entry *e = all.items; all.count && e < all.items + all.count; e++) {
        char *path = (used += e->facts.bytes) > room ? mem_format("%s/%s", folder, e->name) : NULL;
        if (path) file_remove(path);
        mem_free(path);
    }
    mem_free(all.items);
}

/* An entry is a checksum of key and code, then the code. */
bool cache_load(digest key, blob *code) {
    char *path = entry_path(key);
    bool found = path && file_exists(path) && !file_read(path, 1024 * MIB, code);
    if (found) file_touch(path);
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
    uint64_t most = most_bytes(), slack = most / 16;
    /* Looking at every entry is slow, so each trim makes room for many more. */
    static _Atomic int64_t room;
    if (path && size < most / 2 && !file_replace(path, &sum, sizeof sum, code, size) &&
        atomic_fetch_sub(&room, (int64_t)(sizeof sum + size)) < (int64_t)(sizeof sum + size)) {
        room = (int64_t)slack;
        *strrchr(path, '/') = 0;
        trim(path, most - slack);
    }
    mem_free(path);
}
