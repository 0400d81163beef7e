/* Where the system keeps drivers, and what is looked at to tell that they have changed. */
#pragma once

#include "base/alloc.h"
#include "base/arena.h"
#include "base/hash.h"

/* For os_library_open(), and for messages. */
const char *cuda_file(void);
const char *opencl_loader_file(void);
const char *nvrtc_file(arena *a, int major);

/* The names and paths to try for that NVRTC, in order, ended by NULL. */
const char *const *nvrtc_places(arena *a, int major);

/* What belongs to the NVRTC in a folder. */
typedef struct toolkit_files {
    const char *builtins, *headers, *device_runtime;
} toolkit_files;

toolkit_files toolkit_beside(arena *a, const char *folder, int major, int minor);

/* The folder whose .icd files list OpenCL's drivers; NULL where they are listed otherwise. */
const char *opencl_vendors(void);

/* A sentence that says how to get the loader. */
extern const char loader_advice[];

/* Drivers offer the same devices to two processes for which both of these are equal. The name covers the host, user,
 * program and environment; the state covers the boot, the devices, and the libraries and their lists. */
digest setting_name(void);
digest setting_state(void);

static inline bool steers_drivers(const char *variable) {
    static const char *const prefixes[] = {"LD_",   "OCL_",     "OPENCL_", "CL_",         "CUDA_", "NVIDIA_",
                                           "POCL_", "GPU_",     "HIP_",    "ROCR_",       "HSA_",  "AMD_",
                                           "ZE_",   "RUSTICL_", "NEO",     "YOKE_OPENCL_"};
    for (size_t i = 0; i < COUNT_OF(prefixes) && !starts_with(variable, "LD_DEBUG"); i++)
        if (starts_with(variable, prefixes[i])) return true;
    return false;
}
