#include "spawn.h"

#include <errno.h>

#include "base/file.h"
#include "base/os.h"

/* As the C library reads it back: backslashes are doubled only before a quotation mark. */
static char *put_quoted(char *end, const char *arg) {
    if (*arg && !strpbrk(arg, " \t\n\v\"*?")) return stpcpy(end, arg);
    *end++ = '"';
    for (size_t backslashes = 0;; arg++) {
        if (!*arg || *arg == '"')
            for (backslashes += *arg == '"'; backslashes; backslashes--) *end++ = '\\';
        if (!*arg) return stpcpy(end, "\"");
        backslashes = *arg == '\\' ? backslashes + 1 : 0;
        *end++ = *arg;
    }
}

static wchar_t *command_line(const char *const *args) {
    size_t room = 1;
    for (const char *const *arg = args; *arg; arg++) room += 2 * strlen(*arg) + 3;
    char *line = NEW(char, room), *end = line;
    for (const char *const *arg = args; line && *arg; arg++)
        end = put_quoted(arg == args ? end : stpcpy(end, " "), *arg);
    wchar_t *wide = line ? widen(line) : NULL;
    mem_free(line);
    return wide;
}

/* Windows hands a batch file to cmd.exe, which would run parts of the arguments as commands. It ignores dots and
 * spaces at a name's end, which wide_path() has dropped. */
static bool is_batch(const wchar_t *path) {
    const wchar_t *suffix = wcsrchr(path, '.');
    return suffix && (!_wcsicmp(suffix, L".bat") || !_wcsicmp(suffix, L".cmd"));
}

static bool start_with(const wchar_t *path, wchar_t *line, HANDLE streams[3], DWORD flags, PROCESS_INFORMATION *child) {
    HANDLE inherited[3];
    size_t count = 0;
    for (int i = 0; i < 3; i++)
        if (streams[i]) inherited[count++] = streams[i];
    void *room[16];
    STARTUPINFOEXW start = {
        {sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdInput = streams[0], streams[1], streams[2]}, (void *)room};
    if (!with_errno(InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &(SIZE_T){sizeof room})))
        return false;
    bool has_started =
        with_errno((!count || UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                                        (void *)inherited, count * sizeof(HANDLE), NULL, NULL)) &&
                   CreateProcessW(path, line, NULL, NULL, count > 0, flags | EXTENDED_STARTUPINFO_PRESENT, NULL, NULL,
                                  &start.StartupInfo, child));
    DeleteProcThreadAttributeList(start.lpAttributeList);
    return has_started;
}

bool spawn(const char *program, const char *const *args, const HANDLE streams[3], DWORD flags,
           PROCESS_INFORMATION *child) {
    HANDLE own = GetCurrentProcess(), copies[3] = {0};
    for (int i = 0; i < 3; i++)
        if (streams[i] != INVALID_HANDLE_VALUE)
            DuplicateHandle(own, streams[i], own, &copies[i], 0, true, DUPLICATE_SAME_ACCESS);
    wchar_t *path = wide_path(program), *line = command_line(args);
    bool is_refused = path && is_batch(path);
    bool has_started = path && line && !is_refused && start_with(path, line, copies, flags, child);
    if (is_refused) errno = ENOEXEC;
    for (int i = 0; i < 3; i++)
        if (copies[i]) CloseHandle(copies[i]);
    mem_free(path);
    mem_free(line);
    return has_started;
}

DWORD await_child(const PROCESS_INFORMATION *child) {
    DWORD status = 1;
    WaitForSingleObject(child->hProcess, INFINITE);
    GetExitCodeProcess(child->hProcess, &status);
    CloseHandle(child->hThread);
    CloseHandle(child->hProcess);
    return status;
}

void each_on_path(bool (*visit)(void *user, const char *folder), void *user) {
    char *all = os_variable("PATH") ? mem_format("%s", os_variable("PATH")) : NULL;
    for (char *rest = all, *folder; (folder = strsep(&rest, ";"));) {
        folder += *folder == '"';
        folder[strcspn(folder, "\"")] = 0;
        bool is_full =
            is_absolute(folder) && (is_separator(folder[1]) || (folder[1] == ':' && is_separator(folder[2])));
        if (is_full && visit(user, folder)) break;
    }
    mem_free(all);
}
