/* Compile options, with an OpenCL options string taken apart. */
#pragma once

#include "base/alloc.h"
#include "base/status.h"
#include "lang/pre/preprocess.h"

typedef struct settings {
    yoke_math math;
    yoke_format format;
    const char *name;
    LIST(const char *) defines, include_dirs; /* each ends with NULL */
    const char *driver_options;               /* for all drivers together */
    const char *warning;                      /* about the options; or NULL */
    bool has_single_constants, is_cpp, is_quiet;
} settings;

/* Leaves through the arena on a mistake. */
settings read_settings(arena *a, const yoke_compile_options *options);
void apply_settings(const settings *s, source *input);

/* Without the flags of other vendors, for which a driver would refuse the program. What Yoke has followed is
 * OpenCL C 1.2, whatever standard was asked for. */
const char *options_for(arena *a, const settings *s, const char *driver, bool is_followed);
