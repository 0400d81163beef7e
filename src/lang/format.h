/* printf's formats, as both the parser and the host's formatting read them. */
#pragma once

#include "lang/type.h"

enum { NOT_GIVEN = -1, FROM_ARGUMENT = -2, WIDEST_FIELD = 1 << 16 };

typedef struct conversion {
    const char *start, *end;
    char flags[8], letter;
    int width, precision, lanes, bits;
} conversion;

/* Finds the next % and moves past its conversion. False at the format's end. */
bool next_conversion(const char **format, conversion *out);

static inline bool wants_real(const conversion *c) { return c->letter && strchr("aAeEfFgG", c->letter); }
static inline bool wants_integer(const conversion *c) { return c->letter && strchr("cdiouxX", c->letter); }

static inline bool is_printed_text(const type *t) {
    return is_pointer(t) && is_integer(t->element) && t->element->size == 1;
}

/* Why an argument does not suit, or NULL. */
const char *why_misfits(const conversion *c, const type *t);
