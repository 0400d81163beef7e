/* An open file, which no child process inherits. After a failure, errno says why. */
#pragma once

#include "base/common.h"

typedef intptr_t descriptor; /* negative: it did not open */

typedef enum open_way {
    OPEN_TO_READ,
    OPEN_TO_REWRITE, /* empties or creates it */
    OPEN_TO_UPDATE,  /* creates it if need be, and never waits for a pipe's reader */
} open_way;

descriptor descriptor_open(const char *path, open_way way);
descriptor descriptor_create(const char *path, const char *like); /* a new one, no more open to others than `like` */
descriptor descriptor_open_unnamed(void); /* in the temporary folder; it goes when it is closed */
bool descriptor_close(descriptor d);

/* A negative `at` means the current place, which is all that a pipe has. Reading gives 0 at the end. */
int64_t descriptor_read(descriptor d, int64_t at, void *bytes, size_t most);
bool descriptor_write(descriptor d, int64_t at, const void *bytes, size_t size);
bool descriptor_resize(descriptor d, int64_t size);

/* Until it is closed. False only if another process has claimed the file. */
bool descriptor_claim(descriptor d);

/* Words for an errno. Valid until this thread's next call. */
const char *reason_of(int error);
