/* The process becomes the program, so signals and the exit status need no passing on. */
#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/command.h"
#include "base/os.h"

/* The first byte is a status. Then comes its message, or else the drivers. */
static void tell_of_drivers(const char *drivers, FILE *out) {
    fputc(drivers ? YOKE_OK : (int)yoke_error_status(), out);
    fputs(drivers ? drivers : yoke_error(), out);
    fclose(out);
}

/* Drivers leave threads, open files and variables behind, so a child asks them. The caller frees the answer. */
static yoke_status find_drivers(driver_lister *list, const char *selector, char **answer) {
    int ends[2];
    pid_t child = pipe(ends) ? -1 : fork();
    if (child < 0) return fail(YOKE_ERROR_MEMORY, "cannot start a process: %s", strerror(errno));
    FILE *own = fdopen(ends[!child], child ? "r" : "w");
    close(ends[!!child]);
    if (!child && own) tell_of_drivers(list(selector), own);
    if (!child) _exit(0);
    int status = own ? fgetc(own) : EOF;
    bool has_text = status != EOF && getdelim(answer, &(size_t){0}, 0, own) > 0;
    if (own) fclose(own);
    waitpid(child, NULL, 0);
    if (!has_text) return fail(YOKE_ERROR_DEVICE, "a driver crashed while listing its devices. Try 'yoke devices'.");
    return status ? fail((yoke_status)status, "%s", *answer) : YOKE_OK;
}

/* Takes over the value. */
static yoke_status set(const char *name, char *value) {
    bool is_set = value && !setenv(name, value, true);
    mem_free(value);
    return is_set ? YOKE_OK : fail_memory();
}

/* Some loaders ignore OCL_ICD_VENDORS, so the folder has the platform under the loader's name too. Some programs bring
 * their own loader, so the variable is needed as well. */
static yoke_status point_loaders(void) {
    void *library = os_library_open(PLATFORM_LIBRARY);
    char *path = library ? realpath(os_library_path(library), NULL) : NULL;
    if (!path) return fail(YOKE_ERROR_FILE, "Yoke's OpenCL platform is missing: %s", os_library_error());
    *strrchr(path, '/') = 0;
    const char *others = os_variable("LD_LIBRARY_PATH");
    yoke_status status =
        strpbrk(path, ":;")
            ? fail(YOKE_ERROR_FILE,
                   "Yoke lies in '%s', and LD_LIBRARY_PATH cannot name a folder with ':' or ';'. Move it.", path)
            : set("OCL_ICD_VENDORS", mem_format("%s/yoke-opencl", path));
    if (!status)
        status =
            set("LD_LIBRARY_PATH", mem_format("%s/yoke-opencl%s%s", path, others ? ":" : "", others ? others : ""));
    free(path);
    unsetenv("OCL_ICD_FILENAMES");
    return status;
}

yoke_status show_only_platform(driver_lister *list, const char *selector) {
    char *drivers = NULL;
    yoke_status status = find_drivers(list, selector, &drivers);
    if (!status) status = set("YOKE_OPENCL_DRIVERS", mem_format("%s", drivers));
    free(drivers);
    return status ? status : point_loaders();
}

yoke_status set_path_variable(const char *name, const char *path) {
    char *folder = is_absolute(path) ? NULL : getcwd(NULL, 0);
    yoke_status status = set(name, mem_format("%s%s%s", folder ? folder : "", folder ? "/" : "", path));
    free(folder);
    return status;
}

int become_program(const char *const *args) { return execvp(*args, (char *const *)args), errno; }
