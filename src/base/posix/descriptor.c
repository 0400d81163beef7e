#include "base/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/os.h"

descriptor descriptor_open(const char *path, open_way way) {
    static const int flags[] = {[OPEN_TO_READ] = O_RDONLY,
                                [OPEN_TO_REWRITE] = O_WRONLY | O_CREAT | O_TRUNC,
                                [OPEN_TO_UPDATE] = O_RDWR | O_CREAT | O_NONBLOCK};
    return open(path, flags[way] | O_CLOEXEC | O_NOCTTY, 0666);
}

descriptor descriptor_create(const char *path, const char *like) {
    struct stat old;
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, stat(like, &old) ? 0666 : old.st_mode & 0777);
}

descriptor descriptor_open_unnamed(void) {
    char path[PATH_MAX];
    os_format(path, sizeof path, "%s/yoke-XXXXXX", temporary_folder());
    int file = mkostemp(path, O_CLOEXEC);
    if (file >= 0) unlink(path);
    return file;
}

bool descriptor_close(descriptor d) { return !close((int)d); }

int64_t descriptor_read(descriptor d, int64_t at, void *bytes, size_t most) {
    for (;;) {
        ssize_t got = at < 0 ? read((int)d, bytes, most) : pread((int)d, bytes, most, at);
        if (got >= 0 || errno != EINTR) return got;
    }
}

bool descriptor_write(descriptor d, int64_t at, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const char *rest = (const char *)bytes + done;
        ssize_t put = at < 0 ? write((int)d, rest, size - done) : pwrite((int)d, rest, size - done, at + (off_t)done);
        if (put < 0 && errno != EINTR) return false;
        done += (size_t)MAX(put, 0);
    }
    return true;
}

bool descriptor_resize(descriptor d, int64_t size) { return !ftruncate((int)d, size); }
bool descriptor_claim(descriptor d) { return !flock((int)d, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK; }

const char *reason_of(int error) {
    static _Thread_local char text[128];
    return strerror_r(error, text, sizeof text);
}
