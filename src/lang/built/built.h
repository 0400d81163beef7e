/* Code that is not OpenCL C. Yoke reads only its kernels' signatures. Errors leave through the arena. */
#pragma once

#include "lang/unit.h"

const char *format_name(yoke_format format);

/* By the file's first bytes, and then by its name, which may be NULL. */
yoke_format guess_format(const char *bytes, size_t size, const char *name);

/* A unit that holds a copy of the code, and as yet no kernels. NULL if the code is plainly not of that format. */
unit *unit_from_code(const source *input, yoke_format format);

/* Lists the unit's kernels. */
void read_spirv(unit *u, const char *name);

/* Adds the names and types that the text has to the unit's kernels, of which a driver has told the sizes. */
void read_cuda_text(unit *u, yoke_format format);
