#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/command.h"
#include "base/os.h"

char **start_process(int *argc, char **argv) { return (void)argc, argv; } // NOLINT(readability-non-const-parameter)

bool set_variable(const char *name, const char *value) { return !setenv(name, value, true); }
bool set_temporary_folder(const char *path) { return set_variable("TMPDIR", path); }

bool same_file_name(const char *a, const char *b) { return same_text(a, b); }
FILE *file_open_to_write(const char *path) { return fopen(path, "we"); }

bool file_map(const char *path, blob *content) {
    file_facts facts = facts_of_file(path);
    int file = facts.kind == PLAIN_FILE ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return false;
    *content = (blob){mmap(NULL, facts.bytes, PROT_READ, MAP_PRIVATE, file, 0), facts.bytes};
    close(file);
    return content->bytes != MAP_FAILED;
}

void file_unmap(blob content) { munmap(content.bytes, content.size); }

/* Open MPI's plug-ins look for its symbols among the process's own. */
yoke_status open_mpi_library(void **library) {
    if ((*library = dlopen("libyoke_mpi.so.0", RTLD_NOW | RTLD_GLOBAL))) return YOKE_OK;
    return fail(YOKE_ERROR_NO_DEVICE,
                "--mpi needs MPI, and libyoke_mpi from the package yoke-mpi or a build beside MPI: %s",
                os_library_error());
}
