/* A program's copy for verify mode, in which each access is checked. */
#pragma once

#include "lang/checked_text.h"
#include "program/program.h"

typedef struct checked_program {
    arena arena;
    checked_text text;
    yoke_program *program;
} checked_program;

/* Made by the first call. NULL after a failure. */
const checked_program *checked_copy(yoke_program *p, variant *v);
void checked_program_release(checked_program *c); /* NULL is fine */
