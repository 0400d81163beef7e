/* What the command asks of contexts and launches beyond yoke.h. */
#pragma once

#include "base/status.h"

/* A context with one device that has common macros and cannot run, for checking source where there is no real one. */
yoke_context *open_without_devices(void);

/* The path of each OpenCL driver that offers a device, in the loader's order; NULL past the last. */
const char *opencl_driver_at(size_t index);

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
