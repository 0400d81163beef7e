/* OpenCL C 2.0's generic address space, as OpenCL C 1.2.
 *
 * Each `*` that names no space is an unknown, and pointers that flow into each other share one. A function with such a
 * pointer in its signature is solved anew for each call, and written once for each solution. Where an unknown has one
 * space, the text names it, and the kernel is analysed and compiled as if the user had.
 *
 * Where it has several, it becomes a global pointer whose top bits say where it really points, and each access tests
 * them. That takes casts to integers, so such a launch runs whole. */
#pragma once

#include "lang/patch.h"

/* The text, or NULL if the tree means the same in OpenCL C 1.2. */
const char *name_address_spaces(arena *a, const tree *source);

typedef struct named_space {
    const type *pointer; /* that a declarator spells */
    address_space space;
} named_space;

/* Writes the spaces of those pointers that the tokens spell. `edits` starts at `first`. */
void spell_spaces(arena *a, const token *first, const token *end, edit *edits, const named_space *all, size_t count);
