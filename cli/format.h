/* What a file's name and its first bytes say that it is. */
#pragma once

#include "private.h"

typedef enum file_format {
    FORMAT_UNNAMED, /* it has no extension */
    FORMAT_UNKNOWN,
    FORMAT_NPY,
    FORMAT_NPZ,
    FORMAT_RAW,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_TXT,
    FORMAT_JSON,
    FORMAT_FOREIGN /* one that the command neither reads nor writes */
} file_format;

file_format format_of_name(const char *path);

/* Such as "text" or "a PNG image". NULL if it may well be raw numbers. */
const char *describe_content(const blob *content);
