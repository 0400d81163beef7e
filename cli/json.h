#pragma once

#include <jansson.h>

#include "command.h"

/* A string, or null. A file's name need not be UTF-8, but JSON must be. */
static inline json_t *json_text(const char *bytes) {
    json_t *value = bytes ? json_string(bytes) : json_null();
    char *plain = value ? NULL : mem_format("%s", bytes);
    for (char *c = plain; c && *c; c++)
        if (*c & 0x80) *c = '?';
    if (plain) value = json_string(plain);
    mem_free(plain);
    return value;
}
