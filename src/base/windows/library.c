/* A DLL comes from its full path or from System32. The current folder and PATH are never searched, not for what it
 * depends on either: anyone may have put a file there. */
#include "base/file.h"
#include "base/os.h"
#include "wide.h"

static _Thread_local char last_error[512];

/* A bare name would match any loaded DLL of that name, such as Yoke's own OpenCL.dll. */
static wchar_t *full_path(const char *name) {
    wchar_t folder[MAX_PATH] = L"";
    GetSystemDirectoryW(folder, MAX_PATH);
    char *system = narrow(folder), *path = system ? mem_format("%s\\%s", system, name) : NULL;
    wchar_t *wide = path ? wide_path(is_absolute(name) ? name : path) : NULL;
    mem_free(system);
    mem_free(path);
    return wide;
}

static void note_error(const char *name, DWORD code) {
    const char *why = code == ERROR_MOD_NOT_FOUND    ? "it, or a DLL that it needs, was not found"
                      : code == ERROR_BAD_EXE_FORMAT ? "it is not a 64-bit DLL"
                                                     : "it does not load";
    os_format(last_error, sizeof last_error, "%s: %s (Windows' error %lu)", name, why, code);
}

void *os_library_open(const char *name) {
    wchar_t *path = full_path(name);
    DWORD mode;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode); /* or a damaged file brings up a dialog */
    HMODULE library =
        path ? LoadLibraryExW(path, NULL, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32) : NULL;
    if (!library) note_error(name, GetLastError());
    SetThreadErrorMode(mode, NULL);
    mem_free(path);
    return library;
}

bool os_library_is_loaded(const char *name) {
    wchar_t *path = full_path(name);
    bool is_loaded = path && GetModuleHandleW(path);
    mem_free(path);
    return is_loaded;
}

const char *os_library_error(void) { return *last_error ? last_error : "no reason given"; }
void *os_library_symbol(void *library, const char *name) { return (void *)GetProcAddress(library, name); }

const char *os_library_path(void *library) {
    const char *path = lasting(module_path(library));
    return path ? path : "";
}

const char *os_library_at(const void *function_pointer) {
    HMODULE library;
    const wchar_t *address;
    memcpy((void *)&address, function_pointer, sizeof address);
    DWORD how = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    return address && GetModuleHandleExW(how, address, &library) ? os_library_path(library) : NULL;
}
