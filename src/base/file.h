#pragma once

#include "base/status.h"

typedef struct blob {
    char *bytes; /* owned; followed by a zero byte */
    size_t size;
} blob;

yoke_status file_read(const char *path, size_t most_bytes, blob *content);
bool file_exists(const char *path);      /* and is no folder */
const char *base_name(const char *path); /* what follows its last folder */

/* Equal for two paths to one file; 0 if there is none. */
uint64_t file_identity(const char *path);

typedef struct file_facts {
    uint64_t bytes;
    double changed_at;
} file_facts;

file_facts facts_of_file(const char *path); /* zeros if there is none */
void file_touch(const char *path);

/* Writes head and body. A reader sees the old file or the whole new one, never a part. */
yoke_status file_replace(const char *path, const void *head, size_t head_size, const void *body, size_t body_size);

/* The names in a folder that end in `suffix`, in order. */
void folder_each(const char *folder, const char *suffix, void (*visit)(void *user, const char *path), void *user);

/* The caller frees the path. NULL after a failure. */
char *folder_make_temporary(void);
void folder_remove(const char *path); /* with all that is in it */

/* Creates the folder and its parents, where it can. */
void folder_make(const char *path, unsigned mode);

/* The same. True if it now exists and no other user can write to it. */
bool folder_make_private(const char *path);
