#pragma once

#include "backend/backend.h"

extern const backend opencl_backend;

/* Loads the system's OpenCL library, if there is one. Appends its devices, and a line for each thing that is amiss. */
void opencl_discover(arena *a, spec_list *found, writer *notes);
