/* Limits on source, well above real code. They keep hostile or runaway input from exhausting memory or the stack. */
#pragma once

#include "base/common.h"

enum {
    MOST_SOURCE_BYTES = 64 << 20,
    MOST_TOKENS = 8 << 20, /* counting every macro expansion */
    MOST_INCLUDE_DEPTH = 200,
    MOST_CALL_DEPTH = 64,
    MOST_ANALYSIS_STEPS = 4 << 20, /* past these two, a launch runs whole */
    MOST_ANALYSIS_BYTES = 128 << 20,
    MOST_NESTING = 1024,          /* of brackets, statements and macro arguments */
    MOST_EXPRESSION_DEPTH = 2048, /* a chain such as a + b + c is as deep as it is long */
    MOST_FLAT_NODES = 1 << 19,    /* past these two, with calls inlined, a kernel is left to OpenCL drivers */
    MOST_FLAT_NESTING = 4096,
};
