#include "base/process.h"

#include "base/alloc.h"
#include "base/os.h"

bool is_on_path(const char *name) {
    char *path = os_variable("PATH") ? program_find(name) : NULL;
    mem_free(path);
    return path;
}

uint64_t program_version(const char *path) {
    file_facts facts = facts_of_file(path);
    return facts.kind ? hash_bytes((int64_t[]){(int64_t)facts.bytes, (int64_t)facts.changed_at}, 2 * sizeof(int64_t))
                      : 0;
}

static yoke_status translate_into(const char *const *args, const char *input, const char *path, blob *output) {
    size_t count = 0;
    while (args[count]) count++;
    const char **all = NEW(const char *, count + 3);
    if (!all) return YOKE_ERROR_MEMORY;
    memcpy(all, args, count * sizeof *args);
    all[count] = "-o";
    all[count + 1] = path;
    char said[2048] = "";
    yoke_status status = program_run(all, input, said, sizeof said - 1);
    mem_free(all);
    TRY(status);
    if (file_exists(path)) return file_read(path, 1024 * MIB, output);
    return fail(YOKE_ERROR_COMPILE, "%s failed:\n%s", args[0], *said ? said : "it gave no reason");
}

yoke_status program_translate(const char *const *args, const char *input, blob *output) {
    char *folder = folder_make_temporary();
    /* An OpenCL driver may still manage without. */
    if (!folder)
        return yoke_error_status() == YOKE_ERROR_FILE ? fail(YOKE_ERROR_COMPILE, "%s", yoke_error())
                                                      : YOKE_ERROR_MEMORY;
    char *path = mem_format("%s/output.bin", folder); /* mingw would give a name without an extension ".exe" */
    yoke_status status = path ? translate_into(args, input, path, output) : YOKE_ERROR_MEMORY;
    folder_remove(folder);
    mem_free(path);
    mem_free(folder);
    return status;
}
