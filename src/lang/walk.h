/* Visiting the tree's expressions, for the passes that rewrite its text. */
#pragma once

#include "lang/tree.h"

typedef void (*visitor)(void *user, const expr *e);

/* Each visits only the outermost expressions. */
void walk_statements(const stmt *first, visitor visit, void *user);
void walk_initials(const variable *v, visitor visit, void *user);
void walk_parts(const expr *e, visitor visit, void *user); /* its operands, and the statements or values within it */

/* v[i] on a vector is typed as an access through the vector's address, which no token spells. Else NULL. */
const expr *indexed_vector(const expr *e);

/* How an assignment, an increment or a decrement is spelled. */
typedef struct assignment_text {
    const token *first, *op, *last;
    const expr *whole;     /* the target, without any lanes that it picks */
    const char *lanes;     /* as in ".s02", or empty */
    const expr *operation; /* that works out the new value from the old; or NULL */
    const expr *operand;   /* NULL for a step of one */
} assignment_text;

assignment_text spell_assignment(arena *a, const expr *e);
