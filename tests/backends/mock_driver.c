/* A libcuda.so.1 with two cards of one name that run nothing. It appends each launch to $MOCK_LOG, fails the call that
 * $MOCK_FAIL names as "function=code", and refuses work outside a context. With "kernel=code", every call in a context
 * fails once a kernel has been launched. $MOCK_FREE is how many bytes other programs have left of the memory.
 * With $MOCK_MEET, the first kernel does not end until a second has begun. Each kernel lasts $MOCK_SECONDS.
 * $MOCK_LOADS gets a line for each cuInit. The call that $MOCK_LINGER names makes the file `lingering` and takes a
 * while, and the process aborts if the driver's exit handler runs meanwhile. $MOCK_PEERS gets a line when a card is
 * opened to another. $MOCK_DRIVER and $MOCK_ARCHITECTURE are its versions. $MOCK_INTEGRATED is 1 for a card in the
 * host's memory, and 2 for one that reaches all of that. $MOCK_ORDER gets a line for each kernel, copy within or
 * between cards, and event that is recorded, waited for or seen to have passed, with its stream. */
#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/cuda/api.h"
#include "mock.h"

static _Thread_local int depth;
static atomic_int fault, launches;
static atomic_long taken;
static _Atomic double busy_until;

static atomic_bool is_lingering;

static void tear_down(void) {
    if (is_lingering) abort();
}

static void linger(const char *name) {
    const char *wanted = getenv("MOCK_LINGER");
    if (!wanted || !same_text(wanted, name)) return;
    is_lingering = true;
    FILE *sign = fopen("lingering", "w");
    if (sign) fclose(sign);
    usleep(500000);
    is_lingering = false;
}

static void note_order(const char *what, const void *stream, uintptr_t detail) {
    static atomic_flag is_writing = ATOMIC_FLAG_INIT; /* Windows does not append atomically */
    if (!getenv("MOCK_ORDER")) return;
    while (atomic_flag_test_and_set(&is_writing)) continue;
    FILE *log = fopen(getenv("MOCK_ORDER"), "a");
    if (log) fprintf(log, "%s %p %" PRIuPTR "\n", what, stream, detail);
    if (log) fclose(log);
    atomic_flag_clear(&is_writing);
}

#define OUTCOME outcome(__func__)
#define IN_CONTEXT (depth != 1 ? 201 : fault ? fault : OUTCOME)
#define GIVE(out, value) (OUTCOME ? OUTCOME : (*(out) = (value), 0))

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(readability-non-const-parameter, misc-unused-parameters)
int cuInit(unsigned flags) {
    FILE *log = getenv("MOCK_LOADS") ? fopen(getenv("MOCK_LOADS"), "a") : NULL;
    if (log) fputs("loaded\n", log);
    if (log) fclose(log);
    atexit(tear_down);
    linger(__func__);
    return OUTCOME;
}
int cuDriverGetVersion(int *out) { return GIVE(out, (int)setting("MOCK_DRIVER", 13000)); }
int cuGetErrorName(int code, const char **out) { return GIVE(out, "MOCK_ERROR"); }
int cuGetExportTable(const void **out, const void *id) { return 500; } /* NVRTC asks */
int cuDeviceGetCount(int *out) { return GIVE(out, 2); }
int cuDeviceGet(int *out, int ordinal) { return GIVE(out, ordinal); }
int cuDeviceGetName(char *out, int size, int device) { return snprintf(out, (size_t)size, "Mock card") < 0; }
int cuDeviceGetUuid_v2(void *out, int device) { return !memset(out, device, 16); }
int cuDeviceTotalMem_v2(size_t *out, int device) { return GIVE(out, 1UL << 30); }

int cuDeviceGetAttribute(int *out, int which, int device) {
    int architecture = (int)setting("MOCK_ARCHITECTURE", 90), integration = (int)setting("MOCK_INTEGRATED", 0);
    const int values[100] = {[1] = 1024,
                             [16] = 12,
                             [18] = integration > 0,
                             [39] = 2048,
                             [75] = architecture / 10,
                             [76] = architecture % 10,
                             [88] = integration > 1,
                             [97] = 65536};
    return GIVE(out, values[which]);
}

int cuDevicePrimaryCtxRetain(void **out, int device) { return linger(__func__), GIVE(out, "context"); }
int cuDeviceCanAccessPeer(int *out, int device, int peer) { return GIVE(out, device != peer); }
int cuCtxEnablePeerAccess(void *peer, unsigned flags) {
    FILE *log = getenv("MOCK_PEERS") ? fopen(getenv("MOCK_PEERS"), "a") : NULL;
    if (log) fputs("enabled\n", log);
    if (log) fclose(log);
    return IN_CONTEXT;
}
int cuDevSmResourceSplitByCount(cuda_resource *groups, unsigned *count, const cuda_resource *whole, cuda_resource *rest,
                                unsigned flags, unsigned least) {
    return groups->units = 2, GIVE(count, 6);
}
int cuGreenCtxCreate(void **out, void *description, int device, unsigned flags) { return GIVE(out, "part"); }
int cuCtxPushCurrent_v2(void *context) { return depth++ < 0; }
int cuCtxPopCurrent_v2(void **out) { return depth-- < 1; }
int cuStreamCreate(void **out, unsigned flags) { return IN_CONTEXT ? IN_CONTEXT : !(*out = malloc(1)); }
int cuStreamDestroy_v2(void *stream) { return free(stream), 0; }
int cuStreamWaitEvent(void *stream, void *event, unsigned flags) {
    return note_order("wait", stream, (uintptr_t)event), IN_CONTEXT;
}
int cuMemAlloc_v2(char **out, size_t bytes) {
    if (IN_CONTEXT) return IN_CONTEXT;
    const char *left = getenv("MOCK_FREE");
    if (left && taken + (long)bytes > strtol(left, NULL, 10)) return CUDA_OUT_OF_MEMORY;
    taken += (long)malloc_usable_size(*out = malloc(bytes));
    return !*out;
}
int cuMemHostAlloc(char **out, size_t bytes, unsigned flags) {
    return IN_CONTEXT ? IN_CONTEXT : !(*out = malloc(bytes));
}
int cuMemFree_v2(char *memory) { return taken -= (long)malloc_usable_size(memory), free(memory), IN_CONTEXT; }
int cuMemFreeHost(char *memory) { return free(memory), IN_CONTEXT; }
int cuMemcpyHtoDAsync_v2(char *to, const char *from, size_t bytes, void *stream) {
    return memcpy(to, from, bytes), IN_CONTEXT;
}
int cuMemcpyDtoHAsync_v2(char *to, const char *from, size_t bytes, void *stream) {
    return memcpy(to, from, bytes), IN_CONTEXT;
}
int cuMemcpyDtoDAsync_v2(char *to, const char *from, size_t bytes, void *stream) {
    return note_order("copy", stream, bytes), memcpy(to, from, bytes), IN_CONTEXT;
}
int cuMemsetD8Async(char *to, unsigned char byte, size_t bytes, void *stream) {
    return memset(to, byte, bytes), IN_CONTEXT;
}
int cuMemsetD32Async(char *to, unsigned word, size_t count, void *stream) {
    for (size_t i = 0; i < count; i++) memcpy(to + i * sizeof word, &word, sizeof word);
    return IN_CONTEXT;
}
int cuStreamQuery(void *stream) {
    bool awaits_other = getenv("MOCK_MEET") && launches == 1;
    return awaits_other || is_still_running() || seconds_now() < busy_until ? CUDA_NOT_READY : IN_CONTEXT;
}
int cuEventCreate(void **out, unsigned flags) { return IN_CONTEXT ? IN_CONTEXT : !(*out = calloc(1, sizeof(double))); }
int cuEventDestroy_v2(void *event) { return free(event), IN_CONTEXT; }
int cuEventRecord(double *event, void *stream) {
    note_order("record", stream, (uintptr_t)event);
    return *event = MAX(seconds_now(), busy_until), IN_CONTEXT;
}
int cuEventQuery(double *event) {
    if (is_still_running() || seconds_now() < *event) return CUDA_NOT_READY;
    return note_order("passed", NULL, (uintptr_t)event), IN_CONTEXT;
}
int cuEventSynchronize(double *event) {
    while (seconds_now() < *event) continue;
    return note_order("passed", NULL, (uintptr_t)event), IN_CONTEXT;
}
int cuEventElapsedTime(float *ms, double *from, double *to) {
    *ms = (float)(1e3 * (*to - *from));
    return !*from || !*to ? CUDA_INVALID_VALUE : MAX(*from, *to) > seconds_now() ? CUDA_NOT_READY : IN_CONTEXT;
}
int cuFuncGetAttribute(int *out, int which, void *function) { return GIVE(out, which ? 0 : 1024); }

int cuModuleLoadDataEx(void **out, const char *code, unsigned count, const int *options, void **values) {
    return starts_with(code, "\177ELF") || strstr(code, "Generated by NVIDIA") ? GIVE(out, "module")
                                                                               : 222; /* as for PTX that is too new */
}

int cuLaunchKernelEx(const cuda_launch *l, void *function, void **args, void **extra) {
    unsigned x = l->blocks[0], y = l->blocks[1], z = l->blocks[2];
    FILE *log = getenv("MOCK_LOG") ? fopen(getenv("MOCK_LOG"), "a") : NULL;
    if (log) fprintf(log, "%u %u %u\n", x, y, z);
    if (log) fclose(log);
    int code = y > 65535 || z > 65535 ? CUDA_INVALID_VALUE : IN_CONTEXT;
    note_order("kernel", l->stream, x);
    launches++;
    const char *seconds = getenv("MOCK_SECONDS");
    if (seconds) busy_until = MAX(seconds_now(), busy_until) + strtod(seconds, NULL);
    if (!code) fault = outcome("kernel");
    return code;
}
// NOLINTEND(readability-non-const-parameter, misc-unused-parameters)
