#include "wide.h"

#include <errno.h>
#include <wchar.h>

#include "locks.h"

enum { LONGEST_PATH = 32768, NEEDS_ELEVATION = 740 };

static void *or_no_memory(void *memory) {
    if (!memory) errno = ENOMEM;
    return memory;
}

wchar_t *widen(const char *text) {
    int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    wchar_t *wide = with_errno(count) ? or_no_memory(NEW(wchar_t, (size_t)count)) : NULL;
    if (wide) MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

char *narrow(const wchar_t *text) {
    int count = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *bytes = or_no_memory(NEW(char, (size_t)count));
    if (bytes) WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, count, NULL, NULL);
    return bytes;
}

char *narrow_path(const wchar_t *path) {
    bool is_share = !wcsncmp(path, L"\\\\?\\UNC\\", 8);
    char *text = narrow(path + (is_share ? 6 : wcsncmp(path, L"\\\\?\\", 4) ? 0 : 4));
    if (text && is_share) *text = '\\';
    return text;
}

wchar_t *wide_path(const char *path) {
    enum { MARK = 8, ROOM_FOR_A_NAME = 12 };
    wchar_t *given = widen(path);
    DWORD count = given ? GetFullPathNameW(given, 0, NULL, NULL) : 0;
    wchar_t *full = given && with_errno(count) ? or_no_memory(NEW(wchar_t, MARK + count)) : NULL;
    if (full) GetFullPathNameW(given, count, full, NULL);
    mem_free(given);
    if (!full || count < MAX_PATH - ROOM_FOR_A_NAME || full[2] == '?' || full[2] == '.') return full;
    bool is_share = *full == '\\';
    const wchar_t *mark = is_share ? L"\\\\?\\UNC" : L"\\\\?\\";
    wmemmove(full + wcslen(mark), full + is_share, count - is_share);
    return wmemcpy(full, mark, wcslen(mark));
}

char *module_path(HMODULE module) {
    wchar_t *wide = or_no_memory(NEW(wchar_t, LONGEST_PATH));
    char *path = wide && with_errno(GetModuleFileNameW(module, wide, LONGEST_PATH)) ? narrow_path(wide) : NULL;
    mem_free(wide);
    return path;
}

const char *lasting(char *text) {
    static os_mutex guard;
    static LIST(char *) all;
    if (!text) return NULL;
    char *kept = NULL;
    mutex_take(&guard);
    for (size_t i = 0; i < all.count && !kept; i++)
        if (same_text(all.items[i], text)) kept = all.items[i];
    if (!kept && LIST_PUSH(all, text)) kept = text;
    mutex_give(&guard);
    if (kept != text) mem_free(text);
    return kept;
}

static int errno_of(DWORD code) {
    switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_NOT_READY: return ENOENT;
    case ERROR_ACCESS_DENIED:
    case NEEDS_ELEVATION: return EACCES;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE: return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT: return ENOMEM;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA: return EPIPE;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_NO_UNICODE_TRANSLATION: return EILSEQ;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    case ERROR_BAD_EXE_FORMAT:
    case ERROR_EXE_MACHINE_TYPE_MISMATCH: return ENOEXEC;
    case ERROR_INVALID_PARAMETER: return EINVAL;
    default: return EIO;
    }
}

bool with_errno(bool succeeded) {
    if (!succeeded) errno = errno_of(GetLastError());
    return succeeded;
}

HANDLE open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags, SECURITY_DESCRIPTOR *security) {
    wchar_t *wide = wide_path(path);
    if (!wide) return INVALID_HANDLE_VALUE;
    HANDLE file =
        CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                    &(SECURITY_ATTRIBUTES){sizeof(SECURITY_ATTRIBUTES), security, false}, disposition, flags, NULL);
    if (!with_errno(file != INVALID_HANDLE_VALUE)) {
        DWORD attributes = GetFileAttributesW(wide);
        if (attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY) errno = EISDIR;
    }
    mem_free(wide);
    return file;
}
