#include "base/drivers.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"
#include "base/posix/variables.h"
#include "base/process.h"

const char loader_advice[] = "Install ocl-icd-libopencl1.";

const char *cuda_file(void) { return "libcuda.so.1"; }
const char *opencl_loader_file(void) { return "libOpenCL.so.1"; }
const char *nvrtc_file(arena *a, int major) { return arena_format(a, "libnvrtc.so.%d", major); }

static const char *cuda_home(void) { return os_variable("CUDA_HOME") ? os_variable("CUDA_HOME") : "/usr/local/cuda"; }

const char *const *nvrtc_places(arena *a, int major) {
    const char *name = nvrtc_file(a, major), *all[] = {name, arena_format(a, "%s/lib64/%s", cuda_home(), name), NULL};
    return arena_copy(a, (const void *)all, sizeof all);
}

toolkit_files toolkit_beside(arena *a, const char *folder, int major, int minor) {
    return (toolkit_files){arena_format(a, "%s/libnvrtc-builtins.so.%d.%d", folder, major, minor),
                           arena_format(a, "%s/../include", folder), arena_format(a, "%s/libcudadevrt.a", folder)};
}

const char *opencl_vendors(void) {
    return os_variable("OCL_ICD_VENDORS") ? os_variable("OCL_ICD_VENDORS") : "/etc/OpenCL/vendors";
}

digest setting_name(void) {
    char text[4096] = "";
    gethostname(text, sizeof text - 1);
    digest name = digest_add(digest_text((digest){0}, text), (unsigned[]){geteuid(), os_cores(), is_on_path("ld")},
                             3 * sizeof(unsigned));
    ssize_t length = readlink("/proc/self/exe", text, sizeof text); /* its run path finds libraries */
    name = digest_add(name, text, (size_t)MAX(length, 0));
    for (char **variable = variables_to_read(); variable && *variable; variable++)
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

digest setting_state(void) {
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
    os_format(folder, sizeof folder, "%s/lib64", cuda_home());
    add_version(&state, folder);
    add_version(&state, opencl_vendors());
    folder_each(opencl_vendors(), ".icd", add_version, &state);
    return state;
}
