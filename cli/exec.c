/* yoke exec. It sets up the environment and becomes the program, so signals and the exit status need no passing on. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"
#include "output.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 }; /* as from a shell */

/* The first byte is a status. Then comes its message, or else the drivers. */
static void tell_of_drivers(const char *selector, FILE *out) {
    yoke_context *context = yoke_open(selector);
    fputc(context ? YOKE_OK : (int)yoke_error_status(), out);
    fputs(context ? ":" : yoke_error(), out);
    for (size_t i = 0; context && opencl_driver_at(i); i++) fprintf(out, "%s:", opencl_driver_at(i));
    fclose(out);
}

/* Drivers leave threads, open files and variables behind, so a child asks them. The caller frees the answer. */
static yoke_status find_drivers(const char *selector, char **answer) {
    int ends[2];
    pid_t child = pipe(ends) ? -1 : fork();
    if (child < 0) return fail(YOKE_ERROR_MEMORY, "cannot start a process: %s", strerror(errno));
    FILE *own = fdopen(ends[!child], child ? "r" : "w");
    close(ends[!!child]);
    if (!child && own) tell_of_drivers(selector, own);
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
static yoke_status show_only_platform(void) {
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

/* The program may change its folder. */
static yoke_status ask_for_trace(const char *path) {
    TRY(check_writable(path));
    char *folder = *path == '/' ? NULL : getcwd(NULL, 0);
    yoke_status status = set("YOKE_TRACE", mem_format("%s%s%s", folder ? folder : "", folder ? "/" : "", path));
    free(folder);
    return status;
}

yoke_status exec_program(const command *c) {
    if (!*c->rest) return fail(YOKE_ERROR_ARGUMENT, "'yoke exec' needs a program to run");
    char *drivers = NULL;
    yoke_status status = find_drivers(c->devices, &drivers);
    if (!status) status = set("YOKE_OPENCL_DRIVERS", mem_format("%s", drivers));
    free(drivers);
    TRY(status);
    TRY(show_only_platform());
    if (c->devices) TRY(set("YOKE_DEVICES", mem_format("%s", c->devices)));
    if (c->wants_summary) TRY(set("YOKE_SUMMARY", mem_format("1")));
    if (c->trace) TRY(ask_for_trace(c->trace));
    execvp(*c->rest, (char *const *)c->rest);
    int code = errno;
    fprintf(stderr, "yoke: cannot run '%s': %s\n", *c->rest, strerror(code));
    _exit(code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}
