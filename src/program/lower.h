/* Brings the front end's emitters to the back ends, which do not know it. */
#pragma once

#include "lang/emit/emit.h"
#include "program/program.h"

/* As C, or with no request as CUDA. The result lives in the arena. */
yoke_status emit_kernel(arena *a, const variant *v, const unit_kernel *kernel, yoke_math math,
                        const gang_request *request, emitted *out);

/* build_input's `lower` and `expect`. Its `source` is the variant. */
yoke_status lower_kernel(const build_input *input, const char *kernel, const gang_request *request,
                         lowered_kernel *out);
void expect_launch(const build_input *input, const char *kernel, expected_launch *out);
