/* What the command needs beyond yoke.h. Not installed, and not versioned. */
#pragma once

#include "base/alloc.h"
#include "base/file.h"

/* A context with one device that has common macros and cannot run, for checking source where there is no real one. */
yoke_context *open_without_devices(void);

/* What each kernel's launches would be like. The caller frees it. */
char *explain_program(const yoke_program *program);

/* The text that OpenCL drivers are given. Valid as long as the program. */
const char *opencl_text_of(const yoke_program *program);

/* Stores a number as an integer type, float or double. False if it does not fit. */
bool convert_number(const yoke_arg *number, uint32_t type, char *out);
