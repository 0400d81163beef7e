/* Bounds of a form under guards. The answers are always safe; with little effort left they are only wider. */
#pragma once

#include "lang/footprint/form.h"

/* Forms known to be >= 0, ordered by their youngest atom, youngest first. */
typedef struct guard {
    const form *form;
    const struct guard *next;
} guard;

/* False if the guards and the condition cannot hold together. */
bool assume(algebra *g, const guard **guards, const condition *c);

/* Draws anew what the guards imply, after the ranges of derived unknowns were narrowed. False if they cannot hold. */
bool restate(algebra *g, const guard **guards);

/* If the guards cannot hold, low may exceed high. */
interval bounds(algebra *g, const guard *guards, const form *f);
