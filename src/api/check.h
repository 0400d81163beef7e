/* From the caller's description of a launch to a checked one. */
#pragma once

#include "plan/launch.h"

/* Where macros make several programs of the source, it is one that an `allowed` device has; NULL allows all. */
yoke_status check_launch(yoke_program *p, const yoke_launch *given, const bool *allowed, launch **out);

/* The same for those who run it later, or on another thread. It must not be one that verifies. */
yoke_status check_plain_launch(yoke_program *p, const yoke_launch *given, const bool *allowed, launch **out);

/* Those that its `devices` and `shares` leave. */
yoke_status chosen_devices(const yoke_context *c, const yoke_launch *o, bool *chosen);

/* What flows and clusters may change before it is submitted. */

/* It runs on `first`, or on another allowed device if that one drops out. NULL allows no other. */
void launch_confine(launch *l, uint32_t first, const bool *allowed, bool writes_through);
void launch_make_collective(launch *l);
void launch_in_series(launch *l, const void *series);
yoke_status launch_narrow(launch *l, chunk units, char *const *arrays);  /* which stand for its arguments' addresses */
void launch_copy_region(launch *l, size_t region, store *s, char *copy); /* in place of the caller's memory */
void launch_keep_region(launch *l, size_t region, store *s);

/* arguments.c */
static inline bool is_number_type(uint32_t type) { return type >= YOKE_I8 && type <= YOKE_F64; }
static inline bool is_whole_type(uint32_t type) { return type >= YOKE_I8 && type <= YOKE_U64; }
static inline bool is_number_arg(const yoke_arg *arg) {
    return arg->kind >= YOKE_ARG_INT && arg->kind <= YOKE_ARG_REAL;
}
bool is_array_arg(const yoke_arg *arg);
const char *kind_name(const yoke_arg *arg); /* such as "a number" */
uint64_t bytes_of_number(uint32_t type);    /* a yoke_type that is one */
const char *name_of_number(uint32_t type);  /* in OpenCL C */

/* ---- Within api/ ---- */

#define REFUSE_FOR(kernel, param, format, ...)                                                                         \
    fail(YOKE_ERROR_ARGUMENT, "parameter '%s' of kernel '%s' " format, (param)->name, (kernel)->name, __VA_ARGS__)

/* arguments.c */
size_t bytes_for_values(const yoke_kernel_info *kernel, const yoke_launch *options);
yoke_status bind_arguments(launch *l);

/* declarations.c */
yoke_status read_declarations(launch *l);

/* range.c */
yoke_status check_range(launch *l);

/* verify.c: runs a checked copy of the launch */
yoke_status verify_launch(launch *l);
