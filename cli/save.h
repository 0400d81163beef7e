/* --save: writes arrays in the format that a file's name promises. */
#pragma once

#include "format.h"
#include "value.h"

typedef struct saved_array {
    const char *name;
    const yoke_param_info *param; /* that owns the value */
    value *value;
} saved_array;

typedef struct saved_file {
    char *path; /* owned */
    file_format format;
    LIST(saved_array) arrays; /* one, except in an archive */
} saved_file;

typedef LIST(saved_file) saved_files;

/* For OUT or OUT.npz:NAME. Refuses before the launch what could not be written after it. */
yoke_status plan_save(saved_files *files, const char *text, saved_array what);
yoke_status update_saved(const saved_files *files); /* between the launch and the writing */
yoke_status write_saved(const char *path, const void *file);
void saved_files_release(saved_files *files);
