#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "base/os.h"

static yoke_status fail_file(const char *verb, const char *path) {
    char reason[128];
    return fail(YOKE_ERROR_FILE, "cannot %s '%s': %s", verb, path, strerror_r(errno, reason, sizeof reason));
}

static yoke_status read_all(int file, const char *path, size_t most_bytes, blob *content) {
    struct stat status;
    size_t capacity = 0, expected = fstat(file, &status) ? 0 : MIN((size_t)status.st_size, most_bytes);
    for (;;) {
        if (!mem_reserve(&content->bytes, &capacity, MAX(expected, content->size) + 2, 1)) return YOKE_ERROR_MEMORY;
        ssize_t got = read(file, content->bytes + content->size, capacity - content->size - 1);
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) return fail_file("read", path);
        content->size += (size_t)got;
        content->bytes[content->size] = 0;
        if (content->size > most_bytes)
            return fail(YOKE_ERROR_FILE, "'%s' is larger than the limit of %zu bytes", path, most_bytes);
        if (!got) return YOKE_OK;
    }
}

yoke_status file_read(const char *path, size_t most_bytes, blob *content) {
    *content = (blob){0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return fail_file("open", path);
    yoke_status status = read_all(file, path, most_bytes, content);
    close(file);
    if (status) {
        mem_free(content->bytes);
        *content = (blob){0};
    }
    return status;
}

bool file_exists(const char *path) {
    struct stat status;
    return !stat(path, &status) && !S_ISDIR(status.st_mode);
}

uint64_t file_identity(const char *path) {
    struct stat status;
    if (stat(path, &status)) return 0;
    uint64_t key[] = {status.st_dev, status.st_ino};
    return hash_bytes(key, sizeof key) | 1;
}

const char *base_name(const char *path) { return strrchr(path, '/') ? strrchr(path, '/') + 1 : path; }

file_facts facts_of_file(const char *path) {
    struct stat status;
    if (stat(path, &status)) return (file_facts){0};
    return (file_facts){(uint64_t)status.st_size,
                        (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec};
}

void file_touch(const char *path) { utimensat(AT_FDCWD, path, NULL, 0); }

static bool write_all(int file, const char *bytes, size_t size) {
    while (size) {
        ssize_t put = write(file, bytes, size);
        if (put < 0 && errno == EINTR) continue;
        if (put < 0) return false;
        bytes += put;
        size -= (size_t)put;
    }
    return true;
}

static bool write_and_close(int file, const void *head, size_t head_size, const void *body, size_t body_size) {
    if (file < 0) return false;
    bool written = write_all(file, head, head_size) && write_all(file, body, body_size);
    return !close(file) && written;
}

yoke_status file_replace(const char *path, const void *head, size_t head_size, const void *body, size_t body_size) {
    struct stat old;
    bool existed = !stat(path, &old);
    if (existed && !S_ISREG(old.st_mode)) { /* a pipe or a terminal cannot be replaced */
        int file = open(path, O_WRONLY | O_CLOEXEC);
        return write_and_close(file, head, head_size, body, body_size) ? YOKE_OK : fail_file("write", path);
    }
    static atomic_uint serial;
    char *target = realpath(path, NULL); /* replace a link's file, not the link */
    char *draft = mem_format("%s.%d-%u.part", target ? target : path, getpid(), serial++);
    yoke_status status = draft ? YOKE_OK : YOKE_ERROR_MEMORY;
    if (draft) {
        int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, existed ? old.st_mode & 0777 : 0666);
        if (!write_and_close(file, head, head_size, body, body_size) || rename(draft, target ? target : path)) {
            status = fail_file("write", path);
            if (file >= 0) unlink(draft);
        }
    }
    mem_free(draft);
    free(target);
    return status;
}

void folder_each(const char *folder, const char *suffix, void (*visit)(void *user, const char *path), void *user) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strlen(name) > strlen(suffix) && same_text(name + strlen(name) - strlen(suffix), suffix)) {
            char *path = mem_format("%s/%s", folder, name);
            if (path) visit(user, path);
            mem_free(path);
        }
        free(entries[i]);
    }
    if (count >= 0) free(entries);
}

char *folder_make_temporary(void) {
    const char *parent = os_variable("TMPDIR") ? os_variable("TMPDIR") : "/tmp";
    char *path = mem_format("%s/yoke-XXXXXX", parent);
    if (!path || mkdtemp(path)) return path;
    fail_file("make a folder for the compiler in", parent);
    mem_free(path);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *where) {
    (void)status, (void)kind, (void)where;
    return remove(path);
}

void folder_remove(const char *path) { nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

void folder_make(const char *path, unsigned mode) {
    char *partial = mem_format("%s/", path);
    if (!partial) return;
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(partial, mode);
        *slash = '/';
    }
    mem_free(partial);
}

bool folder_make_private(const char *path) {
    folder_make(path, 0700);
    struct stat status;
    return !stat(path, &status) && S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & 022);
}
