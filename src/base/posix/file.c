#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/hash.h"
#include "base/os.h"

bool is_separator(char c) { return c == '/'; }
bool is_absolute(const char *path) { return *path == '/'; }
const char *base_name(const char *path) { return strrchr(path, '/') ? strrchr(path, '/') + 1 : path; }

char *real_path(const char *path) {
    char *real = realpath(path, NULL), *own = mem_format("%s", real ? real : path);
    free(real);
    return own;
}

file_facts facts_of_file(const char *path) {
    struct stat status;
    if (stat(path, &status)) return (file_facts){0};
    uint64_t key[] = {status.st_dev, status.st_ino};
    file_kind kind = S_ISREG(status.st_mode) ? PLAIN_FILE : S_ISDIR(status.st_mode) ? FOLDER : PIPE_OR_DEVICE;
    return (file_facts){kind, (uint64_t)status.st_size,
                        (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec,
                        hash_bytes(key, sizeof key) | 1};
}

bool is_writable(const char *path) { return !access(path, W_OK); }
void file_touch(const char *path) { utimensat(AT_FDCWD, path, NULL, 0); }
void file_remove(const char *path) { unlink(path); }

bool file_rename(const char *from, const char *to) {
    struct stat old;
    if (!stat(to, &old)) chmod(from, old.st_mode & 0777);
    return !rename(from, to);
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

bool folder_make_unique(char *path) { return mkdtemp(path); }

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

const char *temporary_folder(void) { return os_variable("TMPDIR") ? os_variable("TMPDIR") : "/tmp"; }

char *usual_cache_folder(void) {
    const char *caches = os_variable("XDG_CACHE_HOME"), *home = os_variable("HOME");
    return caches ? mem_format("%s/yoke", caches) : home ? mem_format("%s/.cache/yoke", home) : NULL;
}
