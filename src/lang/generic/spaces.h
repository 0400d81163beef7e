/* What the files that name address spaces share. */
#pragma once

#include "lang/generic/generic.h"

enum { SPACE_MIXED = SPACE_LOCAL + 1 };

typedef struct unknown {
    struct unknown *same; /* towards the one that stands for the set */
    unsigned spaces;      /* a bit for each that it may point to */
    bool is_plain;        /* its bits are seen as another type, so it can have no tag */
} unknown;

/* A function, for one call if its signature has an unknown. That of the file's scope has no source. */
typedef struct instance {
    struct family *family;
    const struct instance *caller;
    unknown *unknowns;
    struct instance **callees; /* by call; NULL where the name stays */
    const char *name;
} instance;

typedef struct family {
    const declared_function *source; /* the definition, if there is one */
    bool is_generic;
    LIST(instance *) instances;
    LIST(instance *) distinct; /* those that are written */
    map by_solution;
} family;

typedef struct solver {
    arena *arena;
    const tree *tree;
    map families; /* by function */
    instance file;
    unknown loose; /* of the pointers that come from integers, or lie in memory of another type */
    bool has_loose;
    LIST(unknown *) in_integers;
    size_t work, names;
} solver;

static inline family *family_of(const solver *s, const function *f) { return map_find(&s->families, (uintptr_t)f); }

/* solve.c */
bool solve_spaces(solver *s); /* false if no pointer needs another space */
void count_work(solver *s, size_t amount, const token *at);
unsigned spaces_of(const solver *s, const instance *in, qualifiers pointee); /* a bit for each */
int space_in(const solver *s, const instance *in, qualifiers pointee);       /* perhaps SPACE_MIXED */

/* uses.c. Rewrites a function's conversions and accesses. `edits` starts at its first token. */
extern const char tag_macros[];
void rewrite_uses(solver *s, const instance *in, edit *edits);
