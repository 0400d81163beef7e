/* Limits on source (docs/limits.md). They keep runaway input from exhausting time, memory or the stack. */
#pragma once

#include "base/common.h"

enum {
    MOST_SOURCE_BYTES = 64 << 20,
    MOST_TOKENS = 8 << 20, /* counting every macro expansion */
    MOST_INCLUDE_DEPTH = 200,
    MOST_PARAMS = 1024,             /* of a function or a macro */
    MOST_TYPE_DEPTH = 256,          /* pointers, arrays and structs within each other */
    MOST_REPEATED_TOKENS = 1 << 18, /* that the ranges in all initialisers stand for */
    MOST_INITIALS_PASSED = 1 << 26, /* by designators that go back */
    MOST_CONSTANT_BYTES = 16 << 20, /* past this, a kernel that uses more is left to OpenCL drivers */
    MOST_VALUE_BYTES = 1 << 16,     /* of a kernel's parameter */
    MOST_CALL_DEPTH = 64,
    MOST_ANALYSIS_STEPS = 4 << 20, /* past these two, a launch runs whole */
    MOST_ANALYSIS_BYTES = 128 << 20,
    MOST_NESTING = 1024,          /* of brackets, statements and macro arguments */
    MOST_EXPRESSION_DEPTH = 2048, /* a chain such as a + b + c is as deep as it is long */
    MOST_FLAT_NODES = 1 << 19,    /* past these two, with calls inlined, a kernel is left to OpenCL drivers */
    MOST_FLAT_NESTING = 4096,
};
