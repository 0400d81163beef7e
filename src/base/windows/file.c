#include "base/file.h"

#include <ctype.h>
#include <errno.h>
#include <stdatomic.h>

#include "base/hash.h"
#include "base/os.h"
#include "rights.h"

bool is_separator(char c) { return c == '/' || c == '\\'; }
static bool has_drive(const char *path) { return isalpha((unsigned char)*path) && path[1] == ':'; }
bool is_absolute(const char *path) { return is_separator(*path) || has_drive(path); }

const char *base_name(const char *path) {
    const char *name = path + (has_drive(path) ? 2 : 0);
    for (const char *c = name; *c; c++)
        if (is_separator(*c)) name = c + 1;
    return name;
}

/* Folders too. */
static HANDLE open_any(const char *path, DWORD access) {
    return open_handle(path, access, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

char *real_path(const char *path) {
    HANDLE file = open_any(path, 0);
    if (file == INVALID_HANDLE_VALUE) return mem_format("%s", path);
    DWORD count = GetFinalPathNameByHandleW(file, NULL, 0, 0);
    wchar_t *wide = count ? NEW(wchar_t, count + 1) : NULL;
    char *real =
        wide && GetFinalPathNameByHandleW(file, wide, count + 1, 0) ? narrow_path(wide) : mem_format("%s", path);
    mem_free(wide);
    CloseHandle(file);
    return real;
}

/* Opening a pipe, even to ask about it, would use up its one connection. */
static bool names_pipe(const char *path) {
    return is_separator(path[0]) && is_separator(path[1]) && path[2] == '.' && is_separator(path[3]) &&
           !strncasecmp(path + 4, "pipe", 4) && is_separator(path[8]);
}

file_facts facts_of_file(const char *path) {
    file_facts facts = {PIPE_OR_DEVICE, .identity = hash_bytes(path, strlen(path)) | 1};
    if (names_pipe(path)) return facts;
    HANDLE file = open_any(path, FILE_READ_ATTRIBUTES);
    if (file == INVALID_HANDLE_VALUE) return (file_facts){0};
    BY_HANDLE_FILE_INFORMATION about;
    if (GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &about)) {
        DWORD key[] = {about.dwVolumeSerialNumber, about.nFileIndexHigh, about.nFileIndexLow};
        uint64_t ticks = (uint64_t)about.ftLastWriteTime.dwHighDateTime << 32 | about.ftLastWriteTime.dwLowDateTime;
        facts = (file_facts){about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FOLDER : PLAIN_FILE,
                             (uint64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow, 1e-7 * (double)ticks,
                             key[1] || key[2] ? hash_bytes(key, sizeof key) | 1
                                              : facts.identity}; /* some shares have none */
    }
    CloseHandle(file);
    return facts;
}

bool is_writable(const char *path) {
    if (names_pipe(path)) return true;
    HANDLE file = open_any(path, FILE_WRITE_DATA); /* of a folder: adding a file */
    return file != INVALID_HANDLE_VALUE && CloseHandle(file);
}

void file_touch(const char *path) {
    FILETIME now;
    HANDLE file = open_any(path, FILE_WRITE_ATTRIBUTES);
    if (file == INVALID_HANDLE_VALUE) return;
    GetSystemTimeAsFileTime(&now);
    SetFileTime(file, NULL, NULL, &now);
    CloseHandle(file);
}

void file_remove(const char *path) {
    wchar_t *wide = wide_path(path);
    if (wide) DeleteFileW(wide);
    mem_free(wide);
}

/* Virus scanners and indexers hold a new file for a moment. */
bool file_rename(const char *from, const char *to) {
    enum { MOST_TRIES = 20 };
    wchar_t *source = wide_path(from), *target = wide_path(to);
    SECURITY_DESCRIPTOR *rights = rights_of(to);
    if (source && rights) SetFileSecurityW(source, DACL_SECURITY_INFORMATION, rights);
    mem_free(rights);
    bool is_done = false;
    for (int tries = 0; source && target && tries < MOST_TRIES; tries++) {
        is_done = with_errno(MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING));
        if (is_done || (errno != EBUSY && errno != EACCES)) break;
        Sleep(10);
    }
    mem_free(source);
    mem_free(target);
    return is_done;
}

static int by_name(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

void folder_each(const char *folder, const char *suffix, void (*visit)(void *user, const char *path), void *user) {
    LIST(char *) paths = {0};
    WIN32_FIND_DATAW found;
    char *pattern = mem_format("%s/*", folder);
    wchar_t *wide = pattern ? wide_path(pattern) : NULL;
    HANDLE search = wide ? FindFirstFileW(wide, &found) : INVALID_HANDLE_VALUE;
    for (bool has_more = search != INVALID_HANDLE_VALUE; has_more; has_more = FindNextFileW(search, &found)) {
        char *name = narrow(found.cFileName), *path = NULL;
        if (name && strlen(name) > strlen(suffix) && !strcasecmp(name + strlen(name) - strlen(suffix), suffix))
            path = mem_format("%s/%s", folder, name);
        if (path && !LIST_PUSH(paths, path)) mem_free(path);
        mem_free(name);
    }
    if (search != INVALID_HANDLE_VALUE) FindClose(search);
    if (paths.count) qsort((void *)paths.items, paths.count, sizeof(char *), by_name);
    for (size_t i = 0; i < paths.count; i++) visit(user, paths.items[i]), mem_free(paths.items[i]);
    mem_free((void *)paths.items);
    mem_free(pattern);
    mem_free(wide);
}

static bool make_one(const char *path, bool is_private) {
    wchar_t *wide = wide_path(path);
    bool is_made = wide && (is_private ? make_private_folder(wide) : with_errno(CreateDirectoryW(wide, NULL)));
    mem_free(wide);
    return is_made;
}

bool folder_make_unique(char *path) {
    static atomic_uint serial;
    for (char *end = path + strlen(path) - 6;;) {
        uint64_t key[] = {GetCurrentProcessId(), GetTickCount64(), serial++};
        os_format(end, 7, "%06x", (unsigned)hash_bytes(key, sizeof key) & 0xffffff);
        if (make_one(path, false)) return true; /* a file that is moved out keeps its rights */
        if (errno != EEXIST) return false;
    }
}

/* A link is removed, not followed. */
static void remove_entry(void *unused, const char *path) {
    if (same_text(base_name(path), ".") || same_text(base_name(path), "..")) return;
    wchar_t *wide = wide_path(path);
    DWORD kind = wide ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
    if (kind & FILE_ATTRIBUTE_DIRECTORY && !(kind & FILE_ATTRIBUTE_REPARSE_POINT))
        folder_each(path, "", remove_entry, unused);
    if (wide && !DeleteFileW(wide)) RemoveDirectoryW(wide);
    mem_free(wide);
}

void folder_remove(const char *path) { remove_entry(NULL, path); }

void folder_make(const char *path, unsigned mode) {
    char *partial = facts_of_file(path).kind ? NULL : mem_format("%s/", path);
    for (char *c = partial; c && *c; c++) {
        if (c == partial || !is_separator(*c)) continue;
        *c = 0;
        make_one(partial, !(mode & 077));
        *c = '/';
    }
    mem_free(partial);
}

bool folder_make_private(const char *path) {
    folder_make(path, 0700);
    wchar_t *wide = facts_of_file(path).kind == FOLDER ? wide_path(path) : NULL;
    bool is_fit = wide && is_private_folder(wide);
    mem_free(wide);
    return is_fit;
}

const char *temporary_folder(void) {
    wchar_t wide[MAX_PATH + 1] = L"";
    DWORD length = GetTempPathW(COUNT_OF(wide), wide);
    if (length && length <= MAX_PATH) wide[length - 1] = 0; /* a backslash */
    const char *path = *wide ? lasting(narrow(wide)) : NULL;
    return path ? path : ".";
}

char *usual_cache_folder(void) {
    const char *own = os_variable("LOCALAPPDATA");
    return own ? mem_format("%s\\yoke\\cache", own) : NULL;
}
