/* What the command asks of programs and launches beyond yoke.h. */
#pragma once

#include "base/alloc.h"
#include "base/status.h"

/* A context with one device that has common macros and cannot run, for checking source where there is no real one. */
yoke_context *open_without_devices(void);

/* What each kernel's launches would be like, and perhaps how the CPU would run them. The caller frees it. */
char *explain_program(const yoke_program *program, bool with_lanes);

/* Has each OpenCL driver read the program, but compiles no kernel for the others. */
yoke_status show_to_drivers(yoke_program *program);

/* The text that a compiler is given: "opencl", "c" or "cuda". A NULL kernel means all. The caller frees it. */
char *emit_program(const yoke_program *program, const char *language, const char *kernel);

/* Stores a number as an integer type, float or double. False if it does not fit. */
bool convert_number(const yoke_arg *number, uint32_t type, char *out);

typedef struct launch_progress {
    uint64_t items; /* that have run, also those that wait to commit */
    uint32_t count;
    struct {
        const char *id;
        uint64_t items;
    } devices[256];
} launch_progress;

/* Only within a launch's progress callback. */
void read_progress(launch_progress *out);
