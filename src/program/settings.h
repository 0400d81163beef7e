/* Compile options, with an OpenCL options string taken apart. */
#pragma once

#include "base/alloc.h"
#include "base/arena.h"
#include "base/status.h"

typedef struct settings {
    yoke_math math;
    yoke_format format;
    const char *name;
    LIST(const char *) defines, include_dirs; /* each ends with NULL */
    const char *driver_options;
} settings;

/* Leaves through the arena on a mistake. */
settings read_settings(arena *a, const yoke_compile_options *options);
