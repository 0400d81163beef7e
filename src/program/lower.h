/* Brings the front end's emitters to the back ends, which do not know it. */
#pragma once

#include "lang/emit/emit.h"
#include "program/program.h"

/* The result lives in the arena. */
yoke_status emit_kernel(arena *a, const variant *v, const unit_kernel *kernel, yoke_math math, kernel_language language,
                        emitted *out);

/* build_input's `lower`. Its `source` is the variant. */
yoke_status lower_kernel(const build_input *input, const char *kernel, kernel_language language, char **text,
                         uint64_t *local_bytes);
