#include "base/drivers.h"

#include "base/os.h"
#include "base/process.h"
#include "spawn.h"

const char loader_advice[] = "It comes with a GPU's driver.";

const char *cuda_file(void) { return "nvcuda.dll"; }
const char *opencl_loader_file(void) { return "OpenCL.dll"; }
const char *opencl_vendors(void) { return NULL; }
const char *nvrtc_file(arena *a, int major) { return arena_format(a, "nvrtc64_%d0_0.dll", major); }

typedef bool folder_visitor(void *user, const char *folder);

static void visit_beside(const char *file, folder_visitor *visit, void *user) {
    char *folder = file && base_name(file) > file ? mem_format("%.*s", (int)(base_name(file) - file - 1), file) : NULL;
    if (folder) visit(user, folder);
    mem_free(folder);
}

/* CUDA 13 has moved its DLLs to bin\x64. */
static void each_toolkit_folder(folder_visitor *visit, void *user) {
    static const char *const homes[] = {"CUDA_HOME", "CUDA_PATH"}, *const within[] = {"bin", "bin\\x64"};
    visit_beside(os_library_path(NULL), visit, user);
    visit_beside(os_library_at(&(any_function){(any_function)cuda_file}), visit, user);
    for (size_t i = 0; i < COUNT_OF(homes) * COUNT_OF(within); i++) {
        const char *home = os_variable(homes[i / COUNT_OF(within)]);
        char *folder = home && is_absolute(home) ? mem_format("%s\\%s", home, within[i % COUNT_OF(within)]) : NULL;
        if (folder) visit(user, folder);
        mem_free(folder);
    }
    each_on_path(visit, user);
}

typedef struct search {
    const char *name, *found[16];
    size_t count;
} search;

static bool look_in(void *user, const char *folder) {
    search *s = user;
    char *path = mem_format("%s\\%s", folder, s->name);
    if (path && file_exists(path) && s->count + 1 < COUNT_OF(s->found))
        s->found[s->count++] = lasting(path);
    else
        mem_free(path);
    return false;
}

const char *const *nvrtc_places(arena *a, int major) {
    search s = {.name = nvrtc_file(a, major)};
    each_toolkit_folder(look_in, &s);
    return arena_copy(a, (const void *)s.found, sizeof s.found);
}

toolkit_files toolkit_beside(arena *a, const char *folder, int major, int minor) {
    const char *up = strcasecmp(base_name(folder), "bin") ? "..\\.." : "..";
    return (toolkit_files){arena_format(a, "%s\\nvrtc-builtins64_%d%d.dll", folder, major, minor),
                           arena_format(a, "%s\\%s\\include", folder, up),
                           arena_format(a, "%s\\%s\\lib\\x64\\cudadevrt.lib", folder, up)};
}

digest setting_name(void) {
    digest name =
        digest_add(digest_text((digest){0}, os_library_path(NULL)), &(unsigned){os_cores()}, sizeof(unsigned));
    wchar_t *all = GetEnvironmentStringsW();
    for (const wchar_t *wide = all; wide && *wide; wide += wcslen(wide) + 1) {
        char *variable = narrow(wide), *capitals = variable ? _strupr(variable) : NULL;
        if (capitals &&
            (steers_drivers(capitals) || starts_with(capitals, "PATH=") || starts_with(capitals, "COMPUTERNAME=")))
            name = digest_add(name, wide, wcslen(wide) * sizeof *wide);
        mem_free(variable);
    }
    if (all) FreeEnvironmentStringsW(all);
    return name;
}

static void add_version(digest *state, const char *path) {
    *state = digest_add(*state, &(uint64_t){program_version(path)}, sizeof(uint64_t));
}

/* A folder's own time would not do: a program writes its results beside itself. */
static bool add_nvrtcs(void *state, const char *folder) {
    WIN32_FIND_DATAW found;
    char *pattern = mem_format("%s\\nvrtc64_*.dll", folder);
    wchar_t *wide = pattern ? wide_path(pattern) : NULL;
    HANDLE all = wide ? FindFirstFileW(wide, &found) : INVALID_HANDLE_VALUE;
    for (bool has_more = all != INVALID_HANDLE_VALUE; has_more; has_more = FindNextFileW(all, &found))
        *(digest *)state = digest_add(*(digest *)state, &found.ftLastWriteTime, sizeof(FILETIME));
    if (all != INVALID_HANDLE_VALUE) FindClose(all);
    mem_free(pattern);
    mem_free(wide);
    return false;
}

static void add_key(digest *state, const wchar_t *path) {
    HKEY key;
    FILETIME changed = {0};
    if (!RegOpenKeyExW(HKEY_LOCAL_MACHINE, path, 0, KEY_QUERY_VALUE, &key)) {
        RegQueryInfoKeyW(key, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, &changed);
        RegCloseKey(key);
    }
    *state = digest_add(*state, &changed, sizeof changed);
}

/* The map of displays is made anew at each boot, and changes when an adapter comes or goes. */
digest setting_state(void) {
    static const char *const files[] = {"nvcuda.dll", "OpenCL.dll", "DriverStore\\FileRepository"};
    digest state = {0};
    add_key(&state, L"HARDWARE\\DEVICEMAP\\VIDEO");
    add_key(&state, L"SOFTWARE\\Khronos\\OpenCL\\Vendors");
    for (size_t i = 0; i < COUNT_OF(files) && os_variable("SystemRoot"); i++) {
        char *path = mem_format("%s\\System32\\%s", os_variable("SystemRoot"), files[i]);
        if (path) add_version(&state, path);
        mem_free(path);
    }
    each_toolkit_folder(add_nvrtcs, &state);
    return state;
}
