#include "base/code_pages.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"

const x86_convention own_convention = X86_SYSTEM_V;

/* `perf` looks there and nowhere else. Anyone may have made that file, so only the user's own is written to. */
static void name_for_perf(const char *start, size_t bytes, const char *name) {
    char path[64];
    struct stat found;
    os_format(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (file < 0) return;
    if (!fstat(file, &found) && S_ISREG(found.st_mode) && found.st_uid == geteuid() && found.st_nlink == 1)
        dprintf(file, "%" PRIxPTR " %zx %s\n", (uintptr_t)start, bytes, name);
    close(file);
}

static char *map_writable(size_t bytes) {
    char *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static const char *const forbidden = "the system forbids this process to run generated code";

yoke_status code_pages_make(const machine_code *code, const char *name, char **pages) {
    if (!(*pages = map_writable(code->bytes))) return fail_memory();
    char *start = (char *)memcpy(*pages, code->image, code->bytes) + code->data_bytes;
    size_t bytes = code->bytes - code->data_bytes;
    if (mprotect(*pages, code->data_bytes, PROT_READ) || mprotect(start, bytes, PROT_READ | PROT_EXEC)) {
        yoke_status status = errno == ENOMEM ? fail_memory() : fail(YOKE_ERROR_NO_DEVICE, "%s", forbidden);
        code_pages_free(*pages, code->bytes);
        return *pages = NULL, status;
    }
    if (os_variable("YOKE_PERF_MAP")) name_for_perf(start, bytes, name);
    return YOKE_OK;
}

void code_pages_free(char *pages, size_t bytes) {
    if (pages) munmap(pages, bytes);
}

const char *why_no_code_pages(void) {
    char *page = map_writable(CODE_PAGE_BYTES);
    bool is_refused = page && mprotect(page, CODE_PAGE_BYTES, PROT_READ | PROT_EXEC) && errno != ENOMEM;
    code_pages_free(page, CODE_PAGE_BYTES);
    return is_refused ? forbidden : NULL;
}
