/* The characters that a reader of source cannot see, or takes for others. */
#pragma once

#include "base/common.h"

typedef enum look { LOOKS_RIGHT, LOOKS_BLANK, LOOKS_EMPTY, LOOKS_LIKE_ANOTHER, NOT_UTF8 } look;

typedef struct character {
    uint32_t code, length;
    look look;
    const char *name; /* NULL if it looks right */
} character;

/* The first of a string. */
character read_utf8(const char *text);
