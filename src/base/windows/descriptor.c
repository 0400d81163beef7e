#include "base/descriptor.h"

#include <errno.h>
#include <stdatomic.h>

#include "base/file.h"
#include "rights.h"

enum { MOST_AT_ONCE = 1 << 30, BOTH_WAYS = GENERIC_READ | GENERIC_WRITE };

descriptor descriptor_open(const char *path, open_way way) {
    static const DWORD access[] = {
        [OPEN_TO_READ] = GENERIC_READ, [OPEN_TO_REWRITE] = GENERIC_WRITE, [OPEN_TO_UPDATE] = BOTH_WAYS};
    static const DWORD how[] = {
        [OPEN_TO_READ] = OPEN_EXISTING, [OPEN_TO_REWRITE] = CREATE_ALWAYS, [OPEN_TO_UPDATE] = OPEN_ALWAYS};
    return (descriptor)open_handle(path, access[way], how[way], 0, NULL);
}

descriptor descriptor_create(const char *path, const char *like) {
    SECURITY_DESCRIPTOR *rights = rights_of(like);
    HANDLE file = open_handle(path, GENERIC_WRITE, CREATE_NEW, 0, rights);
    mem_free(rights);
    return (descriptor)file;
}

descriptor descriptor_open_unnamed(void) {
    static atomic_uint serial;
    char *path = mem_format("%s/yoke-%lu-%u", temporary_folder(), GetCurrentProcessId(), serial++);
    HANDLE file =
        path ? open_handle(path, BOTH_WAYS, CREATE_NEW, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL)
             : INVALID_HANDLE_VALUE;
    mem_free(path);
    return (descriptor)file;
}

bool descriptor_close(descriptor d) { return with_errno(CloseHandle((HANDLE)d)); }

static OVERLAPPED place_of(int64_t at) { return (OVERLAPPED){.Offset = (DWORD)at, .OffsetHigh = (DWORD)(at >> 32)}; }

int64_t descriptor_read(descriptor d, int64_t at, void *bytes, size_t most) {
    OVERLAPPED place = place_of(at);
    DWORD got = 0;
    bool has_read = ReadFile((HANDLE)d, bytes, (DWORD)MIN(most, MOST_AT_ONCE), &got, at < 0 ? NULL : &place);
    return with_errno(has_read || GetLastError() == ERROR_HANDLE_EOF || GetLastError() == ERROR_BROKEN_PIPE)
               ? (int64_t)got
               : -1;
}

bool descriptor_write(descriptor d, int64_t at, const void *bytes, size_t size) {
    DWORD put;
    for (size_t done = 0; done < size; done += put) {
        OVERLAPPED place = place_of(at + (int64_t)done);
        DWORD part = (DWORD)MIN(size - done, MOST_AT_ONCE);
        if (!with_errno(WriteFile((HANDLE)d, (const char *)bytes + done, part, &put, at < 0 ? NULL : &place)))
            return false;
    }
    return true;
}

bool descriptor_resize(descriptor d, int64_t size) {
    FILE_END_OF_FILE_INFO end = {{.QuadPart = size}};
    return with_errno(SetFileInformationByHandle((HANDLE)d, FileEndOfFileInfo, &end, sizeof end));
}

/* A lock keeps readers out, so it is on a byte that no file has. */
bool descriptor_claim(descriptor d) {
    OVERLAPPED place = place_of(INT64_MAX / 2);
    return LockFileEx((HANDLE)d, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place) ||
           GetLastError() != ERROR_LOCK_VIOLATION;
}

const char *reason_of(int error) {
    switch (error) {
    case EBUSY: return "Another program has it open";
    case EILSEQ: return "The name is not UTF-8, or has a character that Windows forbids";
    case EACCES: return "Permission denied, or another program has it open";
    default: return strerror(error);
    }
}
