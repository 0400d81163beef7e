/* What decides which devices the drivers offer, as far as it can be seen without loading them. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"
#include "base/process.h"

static bool steers_drivers(const char *variable) {
    static const char *const prefixes[] = {"LD_",   "OCL_",     "OPENCL_", "CL_",         "CUDA_", "NVIDIA_",
                                           "POCL_", "GPU_",     "HIP_",    "ROCR_",       "HSA_",  "AMD_",
                                           "ZE_",   "RUSTICL_", "NEO",     "YOKE_OPENCL_"};
    for (size_t i = 0; i < COUNT_OF(prefixes) && !starts_with(variable, "LD_DEBUG"); i++)
        if (starts_with(variable, prefixes[i])) return true;
    return false;
}

digest os_setting_name(void) {
    char text[4096] = "";
    gethostname(text, sizeof text - 1);
    digest name = digest_add(digest_text((digest){0}, text), (unsigned[]){geteuid(), os_cores(), is_on_path("ld")},
                             3 * sizeof(unsigned));
    ssize_t length = readlink("/proc/self/exe", text, sizeof text); /* its run path finds libraries */
    name = digest_add(name, text, (size_t)MAX(length, 0));
    for (char **variable = environ; variable && *variable; variable++)
        if (steers_drivers(*variable)) name = digest_text(name, *variable);
    return name;
}

static void add_version(void *state, const char *path) {
    *(digest *)state = digest_add(*(digest *)state, &(uint64_t){program_version(path)}, sizeof(uint64_t));
}

static void add_content(digest *state, const char *path) {
    char text[4096];
    FILE *file = fopen(path, "re");
    *state = digest_add(*state, text, file ? fread(text, 1, sizeof text, file) : 0);
    if (file) fclose(file);
}

const char *os_cuda_home(void) { return os_variable("CUDA_HOME") ? os_variable("CUDA_HOME") : "/usr/local/cuda"; }

digest os_setting_state(const char *vendors) {
    static const char *const paths[] = {"/etc/ld.so.cache", "/dev", "/dev/dri"};
    char folder[4096];
    digest state = {0};
    add_content(&state, "/proc/sys/kernel/random/boot_id");
    add_content(&state, "/proc/self/cgroup"); /* which may hide devices */
    for (size_t i = 0; i < COUNT_OF(paths); i++) add_version(&state, paths[i]);
    for (const char *list = os_variable("LD_LIBRARY_PATH"); list && *list; list += strspn(list, ":")) {
        int length = (int)strcspn(list, ":");
        os_format(folder, sizeof folder, "%.*s", length, list);
        add_version(&state, folder);
        list += length;
    }
    os_format(folder, sizeof folder, "%s/lib64", os_cuda_home());
    add_version(&state, folder);
    add_version(&state, vendors);
    folder_each(vendors, ".icd", add_version, &state);
    return state;
}

bool os_library_is_loaded(const char *name) {
    void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (library) dlclose(library);
    return library;
}
