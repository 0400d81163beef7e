#pragma once

#include "lang/token.h"

typedef struct source {
    const char *name; /* for messages; quoted includes are looked up beside it */
    const char *text;
    size_t length;
    const char *const *defines;                       /* "NAME" or "NAME=VALUE"; ends with NULL */
    const char *const *include_dirs;                  /* ends with NULL */
    const char *device_macros;                        /* NAME or NAME=VALUE, with spaces between */
    const yoke_header *headers;                       /* found before files; ends with a NULL name; may be NULL */
    void (*on_include)(void *user, const char *path); /* may be NULL */
    void *user;
    bool has_single_constants; /* -cl-single-precision-constant */
    bool is_readable_part;     /* of another source, so no driver is asked about it */
    bool is_for_drivers;       /* so nothing that Yoke supplies is announced */
    bool is_cpp;               /* so only a driver can say what is wrong with it */
} source;

/* Starts text that has been preprocessed, and which no macro may change again. */
#define PREPROCESSED "#pragma yoke preprocessed\n"

/* Only pragmas remain of the directives. The list ends with TOKEN_END. */
token_list preprocess(word_table *words, const source *input);
