/* Pieces of work that check their own results. Each gives a failure, or has the right result. */
#pragma once

#include <yoke.h>

extern const char work_source[];

typedef struct work {
    const char *name;
    yoke_status (*run)(yoke_context *c, yoke_program *p);
    int outlives_losses; /* else it may need what only a lost device had */
    const char *devices; /* three */
} work;

enum { WORKS = 11 };
extern const work works[WORKS];
