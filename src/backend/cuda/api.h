/* The part of CUDA's driver API that Yoke calls, declared here so that building needs no toolkit. Handles are void
 * pointers, a device address is a char pointer, and each function returns a code that is 0 for success. */
#pragma once

#include "backend/cuda/cuda.h"
#include "base/drivers.h"

typedef struct cuda_rows {
    struct cuda_rows_end {
        size_t x, y;
        int memory_type;
        char *host;
        char *device;
        void *array;
        size_t pitch;
    } from, to;
    size_t length, rows;
} cuda_rows;

typedef struct cuda_grid {
    void *function;
    unsigned blocks[3], local[3], shared_bytes;
    void **args, **extra;
} cuda_grid;

typedef struct cuda_launch {
    unsigned blocks[3], local[3], shared_bytes;
    void *stream;
    const struct cuda_attribute { int id, padding, value, rest[15]; } * attributes;
    unsigned attribute_count;
} cuda_launch;

typedef struct cuda_edge {
    unsigned char from_port, to_port, type, reserved[5];
} cuda_edge;

typedef struct cuda_resource {
    char own[96];
    unsigned units;
    char spare[44];
} cuda_resource;

enum { CUDA_INVALID_VALUE = 1, CUDA_OUT_OF_MEMORY = 2, CUDA_NOT_READY = 600 };
enum { CUDA_HOST_MEMORY = 1, CUDA_DEVICE_MEMORY };

// clang-format off
/* X(name, its symbol's suffix, parameters...) */
#define CUDA_FUNCTIONS(X) \
    X(Init, , unsigned) X(DriverGetVersion, , int *) X(GetErrorName, , int, const char **) X(DeviceGetCount, , int *) \
    X(DeviceGet, , int *, int) X(DeviceGetName, , char *, int, int) X(DeviceGetUuid, _v2, void *, int) \
    X(DeviceGetAttribute, , int *, int, int) X(DeviceTotalMem, _v2, size_t *, int) \
    X(DevicePrimaryCtxRetain, , void **, int) X(DevicePrimaryCtxRelease, _v2, int) X(CtxPushCurrent, _v2, void *) \
    X(CtxPopCurrent, _v2, void **) X(MemAlloc, _v2, char **, size_t) X(MemFree, _v2, char *) \
    X(MemHostAlloc, , char **, size_t, unsigned) X(MemFreeHost, , char *) \
    X(PointerGetAttributes, , unsigned, const int *, void **, const char *) X(StreamCreate, , void **, unsigned) \
    X(StreamDestroy, _v2, void *) X(StreamQuery, , void *) X(StreamSynchronize, , void *) \
    X(EventCreate, , void **, unsigned) X(EventDestroy, _v2, void *) X(EventRecord, , void *, void *) \
    X(StreamWaitEvent, , void *, void *, unsigned) X(EventSynchronize, , void *) X(EventQuery, , void *) \
    X(MemHostRegister, _v2, void *, size_t, unsigned) X(MemHostUnregister, , void *) \
    X(GraphCreate, , void **, unsigned) X(GraphDestroy, , void *) X(GraphLaunch, , void *, void *) \
    X(GraphAddKernelNode, , void **, void *, void *const *, size_t, const cuda_grid *) \
    X(GraphInstantiateWithFlags, , void **, void *, unsigned long long) X(GraphExecDestroy, , void *) \
    X(EventElapsedTime, , float *, void *, void *) \
    X(MemcpyHtoDAsync, _v2, char *, const char *, size_t, void *) X(MemcpyDtoHAsync, _v2, char *, const char *, size_t, void *) \
    X(MemcpyDtoDAsync, _v2, char *, const char *, size_t, void *) X(Memcpy2DAsync, _v2, const cuda_rows *, void *) \
    X(MemsetD8Async, , char *, unsigned char, size_t, void *) X(MemsetD16Async, , char *, unsigned short, size_t, void *) \
    X(MemsetD32Async, , char *, unsigned, size_t, void *) X(MemsetD2D32Async, , char *, size_t, unsigned, size_t, size_t, void *) \
    X(ModuleLoadDataEx, , void **, const void *, unsigned, const int *, void **) X(ModuleUnload, , void *) \
    X(ModuleGetFunction, , void **, void *, const char *) X(FuncGetAttribute, , int *, int, void *) \
    X(FuncSetAttribute, , void *, int, int) X(LinkCreate, _v2, unsigned, const int *, void **, void **) \
    X(LinkAddData, _v2, void *, int, const void *, size_t, const char *, unsigned, const int *, void **) \
    X(LinkAddFile, _v2, void *, int, const char *, unsigned, const int *, void **) \
    X(LinkComplete, , void *, void **, size_t *) X(LinkDestroy, , void *) \
    X(LaunchKernelEx, , const cuda_launch *, void *, void **, void **)

/* Each later group is there or not by itself. For parts of a card, from CUDA 12.4: */
#define PART_FUNCTIONS(X) \
    X(DeviceGetDevResource, , int, cuda_resource *, int) X(DevResourceGenerateDesc, , void **, cuda_resource *, unsigned) \
    X(DevSmResourceSplitByCount, , cuda_resource *, unsigned *, const cuda_resource *, cuda_resource *, unsigned, unsigned) \
    X(GreenCtxCreate, , void **, void *, int, unsigned) X(GreenCtxDestroy, , void *) X(CtxFromGreenCtx, , void **, void *)
/* For code that is already built, from 12.4: */
#define LISTING_FUNCTIONS(X) \
    X(ModuleGetFunctionCount, , unsigned *, void *) X(ModuleEnumerateFunctions, , void **, unsigned, void *) \
    X(FuncLoad, , void *) X(FuncGetName, , const char **, void *) X(FuncGetParamInfo, , void *, size_t, size_t *, size_t *)
/* Each of these may be NULL. */
#define OPTIONAL_FUNCTIONS(X) \
    X(GreenCtxStreamCreate, , void **, void *, unsigned, int) \
    X(GraphAddDependencies, _v2, void *, void *const *, void *const *, const cuda_edge *, size_t) \
    X(DeviceCanAccessPeer, , int *, int, int) X(CtxEnablePeerAccess, , void *, unsigned)

#define NVRTC_FUNCTIONS(X) \
    X(Version, , int *, int *) X(CreateProgram, , void **, const char *, const char *, int, const char **, const char **) \
    X(CompileProgram, , void *, int, const char *const *) X(GetProgramLogSize, , void *, size_t *) \
    X(GetProgramLog, , void *, char *) X(GetCUBINSize, , void *, size_t *) X(GetCUBIN, , void *, char *) \
    X(GetPTXSize, , void *, size_t *) X(GetPTX, , void *, char *) X(GetNumSupportedArchs, , int *) \
    X(GetSupportedArchs, , int *) X(DestroyProgram, , void **)

#define DECLARE(name, suffix, ...) int (*(name))(__VA_ARGS__);
extern struct cuda_api {
    CUDA_FUNCTIONS(DECLARE)
    PART_FUNCTIONS(DECLARE)
    LISTING_FUNCTIONS(DECLARE)
    OPTIONAL_FUNCTIONS(DECLARE)
    bool has_parts, lists_kernels;
    int version; /* 13000 for 13.0 */
} cu;

typedef struct nvrtc_api {
    NVRTC_FUNCTIONS(DECLARE)
    int version; /* likewise */
    toolkit_files files;
} nvrtc_api;
#undef DECLARE
// clang-format on

/* False without a note where there is no NVIDIA driver at all. */
bool cuda_load(writer *notes);

typedef struct cuda_target {
    const nvrtc_api *nvrtc; /* NULL if none can build for the card */
    int architecture;       /* below the card's own, it makes PTX, which the driver compiles */
} cuda_target;

/* nvrtc.c. Where there is none, it adds a note that says what to install. */
cuda_target find_target(arena *a, const char *card, int architecture, writer *notes);

/* YOKE_OK for 0; else records what failed, and whether a kernel, the memory or the device is to blame. */
yoke_status cuda_checked(int code, const char *doing);
