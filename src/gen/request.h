/* What the command asks of `yoke gen`. */
#pragma once

#include "base/status.h"

typedef struct generation {
    const char *file, *folder;
    const char *flags_file;      /* more of the compiler's flags, one to a line; or NULL */
    const char *const *compiler; /* and its flags; each list ends with NULL */
    const char *const *defines, *const *include_dirs;
    yoke_math math;
} generation;

/* Writes NAME.yoke.h, .c, .o and .d into the folder. */
yoke_status generate_code(const generation *request);
