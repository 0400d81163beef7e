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

/* The OpenCL C that generate_code() would embed, whose #line directives name the user's files. Writes no file, and
 * needs no path to Yoke's headers. The caller frees it. */
char *generate_opencl(const generation *request);

/* By its name, unless it declares a kernel as only OpenCL C does. */
bool is_c_file(const char *path);
