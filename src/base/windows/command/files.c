#include <fcntl.h>
#include <io.h>

#include "base/command.h"
#include "base/descriptor.h"
#include "base/os.h"
#include "console.h"
#include "wide.h"

#include <shellapi.h>

char **start_process(int *argc, char **argv) {
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), argc);
    static char **args; /* they last as long as the process */
    (void)argv;
    if (!wide || !(args = NEW(char *, (size_t)*argc + 1))) return NULL;
    for (int i = 0; i < *argc; i++)
        if (!(args[i] = narrow(wide[i]))) return NULL;
    LocalFree((void *)wide);
    for (int stream = 0; stream < 3; stream++) _setmode(stream, _O_BINARY);
    console_prepare();
    return args;
}

/* The C library keeps a copy of the environment, and passes a change on to the system's. */
bool set_variable(const char *name, const char *value) {
    char *both = mem_format("%s=%s", name, value);
    wchar_t *wide = both ? widen(both) : NULL;
    bool is_set = wide && !_wputenv(wide);
    mem_free(both);
    mem_free(wide);
    return is_set;
}

bool set_temporary_folder(const char *path) { return set_variable("TMP", path) && set_variable("TEMP", path); }

bool same_file_name(const char *a, const char *b) {
    wchar_t *x = widen(a), *y = widen(b);
    bool is_same = x && y && CompareStringOrdinal(x, -1, y, -1, true) == CSTR_EQUAL;
    mem_free(x);
    mem_free(y);
    return is_same;
}

FILE *file_open_to_write(const char *path) {
    descriptor file = descriptor_open(path, OPEN_TO_REWRITE);
    int number = file < 0 ? -1 : _open_osfhandle(file, _O_WRONLY | _O_NOINHERIT);
    return number < 0 ? NULL : _fdopen(number, "wb");
}

bool file_map(const char *path, blob *content) {
    file_facts facts = facts_of_file(path);
    descriptor file = facts.kind == PLAIN_FILE ? descriptor_open(path, OPEN_TO_READ) : -1;
    if (file < 0) return false;
    HANDLE mapping = CreateFileMappingW((HANDLE)file, NULL, PAGE_READONLY, 0, 0, NULL);
    *content = (blob){mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, facts.bytes) : NULL, facts.bytes};
    if (mapping) CloseHandle(mapping);
    descriptor_close(file);
    return content->bytes;
}

void file_unmap(blob content) { UnmapViewOfFile(content.bytes); }

yoke_status open_mpi_library(void **library) {
    *library = NULL;
    return fail(YOKE_ERROR_NO_DEVICE, "Yoke has no MPI on Windows");
}
