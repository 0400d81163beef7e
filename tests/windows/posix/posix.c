#include "posix.h"

#include <direct.h>
#include <io.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <windows.h>

#include <tlhelp32.h>

long sysconf(int which) { return which == _SC_PAGESIZE ? 4096 : (long)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS); }

int setenv(const char *name, const char *value, int overwrites) {
    return !overwrites && getenv(name) ? 0 : _putenv_s(name, value);
}
int unsetenv(const char *name) { return _putenv_s(name, ""); }
char *mkdtemp(char *path) { return _mktemp(path) && !_mkdir(path) ? path : NULL; }

static DWORD protection(int access) {
    return access & PROT_WRITE ? PAGE_READWRITE : access ? PAGE_READONLY : PAGE_NOACCESS;
}

void *mmap(void *wanted, size_t bytes, int access, int flags, int file, long offset) {
    (void)flags, (void)file, (void)offset;
    return VirtualAlloc(wanted, bytes, MEM_RESERVE | MEM_COMMIT, protection(access));
}

int mprotect(void *start, size_t bytes, int access) {
    return !VirtualProtect(start, bytes, protection(access), &(DWORD){0});
}
int munmap(void *start, size_t bytes) { return (void)bytes, !VirtualFree(start, 0, MEM_RELEASE); }

int thread_count(void) {
    HANDLE all = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 thread = {.dwSize = sizeof thread};
    int count = 0;
    for (BOOL has_more = Thread32First(all, &thread); has_more; has_more = Thread32Next(all, &thread))
        count += thread.th32OwnerProcessID == GetCurrentProcessId();
    CloseHandle(all);
    return count;
}
