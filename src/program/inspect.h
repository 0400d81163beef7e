/* What the command asks of programs beyond yoke.h. */
#pragma once

#include "base/alloc.h"
#include "base/status.h"

/* What each kernel's launches would be like, and perhaps how the CPU would run them. The caller frees it. */
char *explain_program(const yoke_program *program, bool with_lanes);

/* In how many dimensions the kernel may tell its items apart; 3 for code that Yoke has not read. */
uint32_t dimensions_used(const yoke_program *program, const char *kernel);

/* Has each OpenCL driver read the program, but compiles no kernel for the others. */
yoke_status show_to_drivers(yoke_program *program);

/* The text that a compiler is given: "opencl", "c" or "cuda". A NULL kernel means all. The caller frees it. */
char *emit_program(const yoke_program *program, const char *language, const char *kernel);
