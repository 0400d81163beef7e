/* Files and folders. Paths are UTF-8, and '/' always separates their parts. Where a bool is false, errno says why. */
#pragma once

#include "base/status.h"

typedef struct blob {
    char *bytes; /* owned; followed by a zero byte */
    size_t size;
} blob;

yoke_status file_read(const char *path, size_t most_bytes, blob *content);

/* Writes head and body. A reader sees the old file or the whole new one, never a part. */
yoke_status file_replace(const char *path, const void *head, size_t head_size, const void *body, size_t body_size);

/* The caller frees the path. NULL after a failure. */
char *folder_make_temporary(void);

/* ---- Each system has its own of the rest ---- */

bool is_separator(char c);
bool is_absolute(const char *path);      /* no folder can be put in front of it */
const char *base_name(const char *path); /* what follows its last folder */

/* With links followed, if it exists; the caller frees it. A link's file is replaced, not the link. */
char *real_path(const char *path);

typedef enum file_kind { NO_FILE, PLAIN_FILE, FOLDER, PIPE_OR_DEVICE } file_kind;

typedef struct file_facts {
    file_kind kind;
    uint64_t bytes;
    double changed_at;
    uint64_t identity; /* equal for two paths to one file */
} file_facts;

file_facts facts_of_file(const char *path); /* zeros if there is none, and errno says why */

static inline uint64_t file_identity(const char *path) { return facts_of_file(path).identity; }
static inline bool file_exists(const char *path) {
    file_kind kind = facts_of_file(path).kind;
    return kind && kind != FOLDER;
}

bool is_writable(const char *path); /* of a file or a folder */
void file_touch(const char *path);
void file_remove(const char *path);
bool file_rename(const char *from, const char *to); /* over what is there, whose permissions it takes */

/* The names in a folder that end in `suffix`, in order. */
void folder_each(const char *folder, const char *suffix, void (*visit)(void *user, const char *path), void *user);

/* Makes a folder that is no more open to others than its parent, and replaces the "XXXXXX" that ends the path by its
 * name's end. */
bool folder_make_unique(char *path);
void folder_remove(const char *path); /* with all that is in it */

/* Creates the folder and its parents, where it can. */
void folder_make(const char *path, unsigned mode);

/* The same. True if it now exists and no other user can write to it. */
bool folder_make_private(const char *path);

const char *temporary_folder(void);
char *usual_cache_folder(void); /* NULL if the user has none; the caller frees it */
