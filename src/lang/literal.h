/* The values of number, character and string tokens. */
#pragma once

#include "lang/token.h"
#include "lang/type.h"

typedef struct number {
    const type *type;
    int64_t integer;
    double real;
    bool is_long_long;
} number;

number read_number(arena *a, const token *t); /* or character */
void read_string(writer *bytes, const token *t);
