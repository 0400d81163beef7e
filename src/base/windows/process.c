#include "base/process.h"

#include <errno.h>

#include "base/descriptor.h"
#include "spawn.h"

typedef struct search {
    const char *name;
    char *found;
} search;

static bool look_in(void *user, const char *folder) {
    search *s = user;
    const char *suffix = strrchr(s->name, '.');
    char *path = mem_format("%s%s%s%s", folder, *folder ? "\\" : "", s->name,
                            suffix && !strcasecmp(suffix, ".exe") ? "" : ".exe");
    if (path && file_exists(path)) return s->found = path, true;
    mem_free(path);
    return false;
}

char *program_find(const char *name) {
    search s = {name, NULL};
    if (base_name(name) == name)
        each_on_path(look_in, &s);
    else
        look_in(&s, "");
    return s.found;
}

yoke_status program_run(const char *const *args, const char *input, char *said, size_t room) {
    descriptor text = descriptor_open_unnamed(), log = text < 0 ? -1 : descriptor_open_unnamed();
    HANDLE streams[] = {(HANDLE)text, (HANDLE)log, (HANDLE)log};
    PROCESS_INFORMATION child;
    bool has_started = log >= 0 && descriptor_write(text, 0, input, strlen(input)) &&
                       with_errno(SetFilePointerEx(streams[0], (LARGE_INTEGER){0}, NULL, FILE_BEGIN)) &&
                       spawn(args[0], args, streams, GetConsoleCP() ? 0 : CREATE_NO_WINDOW, &child);
    int code = errno;
    if (has_started) await_child(&child), descriptor_read(log, 0, said, room);
    if (text >= 0) descriptor_close(text);
    if (log >= 0) descriptor_close(log);
    if (has_started) return YOKE_OK;
    return fail(code == ENOMEM ? YOKE_ERROR_MEMORY : YOKE_ERROR_COMPILE, "cannot run '%s': %s", args[0],
                reason_of(code));
}

/* Windows loads a DLL only from a file, which could then not be removed until the process ends. */
const bool can_load_code = false;

yoke_status code_load(const blob *code, void **library) {
    (void)code, (void)library;
    return fail(YOKE_ERROR_COMPILE,
                "on Windows, the CPU device runs no compiler's code but what 'yoke gen' has linked in");
}

void code_unload(void *library) { (void)library; }
