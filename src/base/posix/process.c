#include "base/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/descriptor.h"
#include "base/os.h"
#include "base/posix/variables.h"

static yoke_status fail_system(const char *what, const char *name, int code) {
    return fail(code == ENOMEM ? YOKE_ERROR_MEMORY : YOKE_ERROR_COMPILE, "cannot %s '%s': %s", what, name,
                reason_of(code));
}

#define USUAL_PATH "/usr/bin:/bin"

static bool can_run(const char *path) { return file_exists(path) && !access(path, X_OK); }

char *program_find(const char *name) {
    if (strchr(name, '/')) return can_run(name) ? mem_format("%s", name) : NULL;
    const char *folders = os_variable("PATH") ? os_variable("PATH") : USUAL_PATH;
    for (size_t length; *folders; folders += length + (folders[length] != 0)) {
        length = strcspn(folders, ":");
        char *path = *folders == '/' ? mem_format("%.*s/%s", (int)length, folders, name) : NULL;
        if (path && can_run(path)) return path;
        mem_free(path);
    }
    return NULL;
}

static int file_in_memory(const char *bytes, size_t size) {
    int file = memfd_create("yoke", MFD_CLOEXEC);
    if (file < 0 || pwrite(file, bytes, size, 0) == (ssize_t)size) return file;
    close(file);
    errno = ENOMEM;
    return -1;
}

/* The child gets none of this thread's blocked or the process's ignored signals. Returns an errno. */
static int run_in(char *const *variables, char *const *args, int input, int log) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none, every;
    sigemptyset(&none);
    sigfillset(&every);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &every);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int code = posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO), ending = 0;
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO && !code; stream++)
        code = posix_spawn_file_actions_adddup2(&files, log, stream);
    pid_t child = 0;
    if (!code) code = posix_spawn(&child, args[0], &files, &attributes, args, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    /* The host may reap the child first. It has ended either way. */
    while (!code && waitpid(child, &ending, 0) < 0 && errno == EINTR) continue;
    return code ? code : WIFSIGNALED(ending) ? EINTR : 0;
}

/* A compiler looks for its assembler and linker on PATH, which a service or `env -i` may lack. */
static int run_to_end(char *const *args, int input, int log) {
    size_t count = 0, kept = 1;
    char **all = variables_to_read();
    while (all && all[count]) count++;
    const char *given = os_variable("PATH");
    char *path = mem_format("PATH=%s%s" USUAL_PATH, given ? given : "", given ? ":" : "");
    char **variables = NEW(char *, count + 2);
    for (size_t i = 0; variables && i < count; i++)
        if (!starts_with(all[i], "PATH=")) variables[kept++] = all[i];
    int code = variables && (*variables = path) ? run_in(variables, args, input, log) : ENOMEM;
    mem_free(variables);
    mem_free(path);
    return code;
}

yoke_status program_run(const char *const *args, const char *input, char *said, size_t room) {
    int text = file_in_memory(input, strlen(input)), log = text < 0 ? -1 : file_in_memory("", 0);
    int code = log < 0 ? errno : run_to_end((char *const *)args, text, log);
    if (!code) descriptor_read(log, 0, said, room);
    if (text >= 0) close(text);
    if (log >= 0) close(log);
    return code ? fail_system("run", args[0], code) : YOKE_OK;
}

const bool can_load_code = true;

yoke_status code_load(const blob *code, void **library) {
    struct stat about;
    int file = file_in_memory(code->bytes, code->size);
    if (file < 0) return fail_system("load", "a kernel", errno);
    if (fstat(file, &about)) return close(file), fail_system("load", "a kernel", errno);
    /* The loader knows a library by its path, and descriptors are reused, even by another copy of Yoke in the process.
     * So each path spells out its file's inode. */
    char path[192] = "/proc/self/fd";
    size_t length = strlen(path);
    for (uint64_t bits = about.st_ino; bits; bits /= 2)
        length += (size_t)os_format(path + length, sizeof path - length, bits % 2 ? "/." : "/");
    os_format(path + length, sizeof path - length, "/%d", file);
    *library = os_library_open(path);
    close(file);
    return *library ? YOKE_OK : fail(YOKE_ERROR_COMPILE, "cannot load the compiled kernel: %s", os_library_error());
}

void code_unload(void *library) {
    if (library) dlclose(library);
}
