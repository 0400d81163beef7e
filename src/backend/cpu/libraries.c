/* The compiled kernels that the process has loaded. Each `sim` is a driver of its own, and all ask for the same C at
 * the same time, when the cache cannot help yet. */
#include "backend/cpu/cpu.h"

#include "base/cache.h"
#include "base/os.h"
#include "base/process.h"

struct cpu_library {
    cpu_library *next;
    digest key;
    unsigned users;
    monitor building;
    void *handle;
    const native_kernel *code;
};

static monitor guard; /* of the list, and of `users` */
static cpu_library *libraries;

static cpu_library *find_or_add(digest key) {
    lock(&guard);
    cpu_library *l = libraries;
    while (l && !digest_equal(l->key, key)) l = l->next;
    if (!l && (l = NEW(cpu_library, 1))) {
        *l = (cpu_library){libraries, key, .users = 0};
        libraries = l;
    }
    if (l) l->users++;
    unlock(&guard);
    return l;
}

static yoke_status load(const cpu_compiler *compiler, const char *text, cpu_library *l) {
    blob code;
    bool is_cached = cache_load(l->key, &code);
    if (!is_cached) TRY(program_translate(compiler->command.items, text, &code));
    void *handle = NULL;
    yoke_status status = code_load(&code, &handle);
    if (!status && !(l->code = os_library_symbol(handle, "yoke_native")))
        status = fail(YOKE_ERROR_COMPILE, "%s made a library without the kernel", compiler->command.items[0]);
    if (!status && !is_cached) cache_store(l->key, code.bytes, code.size);
    mem_free(code.bytes);
    if (status)
        code_unload(handle);
    else
        l->handle = handle;
    return status;
}

yoke_status cpu_library_take(const cpu_compiler *compiler, const char *text, cpu_code *out) {
    cpu_library *l = find_or_add(digest_text(compiler->identity, text));
    if (!l) return YOKE_ERROR_MEMORY;
    lock(&l->building);
    yoke_status status = l->code ? YOKE_OK : load(compiler, text, l);
    out->native = l->code;
    if (!status) *(void **)&out->own_copies = os_library_symbol(l->handle, "yoke_own_copies");
    unlock(&l->building);
    if (status) cpu_library_give(l);
    out->library = status ? NULL : l;
    return status;
}

void cpu_library_give(cpu_library *library) {
    if (!library) return;
    lock(&guard);
    bool is_last = !--library->users;
    cpu_library **link = &libraries;
    while (*link != library) link = &(*link)->next;
    if (is_last) *link = library->next;
    unlock(&guard);
    if (!is_last) return;
    code_unload(library->handle);
    mem_free(library);
}
