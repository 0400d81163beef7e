/* The launches of time_scalar() through the first card's driver, with no Yoke. */
#include "programs.h"

#include <dlfcn.h>

/* `slide` of kernels.cl. */
static const char ptx[] = ".version 7.0\n"
                          ".target sm_50\n"
                          ".address_size 64\n"
                          ".visible .entry slide(.param .u64 x, .param .u64 y, .param .s32 first) {\n"
                          "    .reg .s32 i, group, width, own;\n"
                          "    .reg .u64 from, to, offset;\n"
                          "    .reg .f32 a, b;\n"
                          "    ld.param.u64 from, [x];\n"
                          "    ld.param.u64 to, [y];\n"
                          "    ld.param.s32 i, [first];\n"
                          "    cvta.to.global.u64 from, from;\n"
                          "    cvta.to.global.u64 to, to;\n"
                          "    mov.u32 group, %ctaid.x;\n"
                          "    mov.u32 width, %ntid.x;\n"
                          "    mov.u32 own, %tid.x;\n"
                          "    mad.lo.s32 own, group, width, own;\n"
                          "    add.s32 i, i, own;\n"
                          "    mul.wide.s32 offset, i, 4;\n"
                          "    add.u64 from, from, offset;\n"
                          "    add.u64 to, to, offset;\n"
                          "    ld.global.f32 a, [from];\n"
                          "    ld.global.f32 b, [to];\n"
                          "    add.f32 b, b, a;\n"
                          "    st.global.f32 [to], b;\n"
                          "    ret;\n"
                          "}\n";

enum { STREAM_NON_BLOCKING = 1, BITS_OF_ONE = 0x3F800000 };

static struct {
    int (*Init)(unsigned flags);
    int (*DeviceGet)(int *device, int ordinal);
    int (*DevicePrimaryCtxRetain)(void **context, int device);
    int (*CtxSetCurrent)(void *context);
    int (*CtxSynchronize)(void);
    int (*ModuleLoadData)(void **module, const void *image);
    int (*ModuleGetFunction)(void **function, void *module, const char *name);
    int (*StreamCreate)(void **stream, unsigned flags);
    int (*MemAlloc_v2)(uint64_t *address, size_t bytes);
    int (*MemsetD32_v2)(uint64_t address, unsigned value, size_t count);
    int (*MemcpyDtoH_v2)(void *to, uint64_t from, size_t bytes);
    int (*LaunchKernel)(void *function, unsigned x, unsigned y, unsigned z, unsigned across, unsigned down,
                        unsigned deep, unsigned shared_bytes, void *stream, void **args, void **extra);
} cu;

static void *find(void *library, const char *name) {
    void *address = dlsym(library, name);
    if (!address) require(false, dlerror());
    return address;
}

static void check_code(const char *name, int code) {
    if (!code) return;
    fprintf(stderr, "%s gave error %d\n", name, code);
    exit(EXIT_FAILURE);
}

#define LOAD(name) (cu.name = (__typeof__(cu.name))find(library, "cu" #name))
#define CALL(name, ...) check_code("cu" #name, cu.name(__VA_ARGS__))

static void load_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library) require(false, dlerror());
    LOAD(Init);
    LOAD(DeviceGet);
    LOAD(DevicePrimaryCtxRetain);
    LOAD(CtxSetCurrent);
    LOAD(CtxSynchronize);
    LOAD(ModuleLoadData);
    LOAD(ModuleGetFunction);
    LOAD(StreamCreate);
    LOAD(MemAlloc_v2);
    LOAD(MemsetD32_v2);
    LOAD(MemcpyDtoH_v2);
    LOAD(LaunchKernel);
}

typedef struct sliding {
    void *function, *stream;
    uint64_t x, y;
    int each_run, done;
} sliding;

static double run_sliding(void *user) {
    sliding *s = user;
    void *args[] = {&s->x, &s->y, &s->done};
    double start = now();
    for (int i = 0; i < s->each_run; i++, s->done++)
        CALL(LaunchKernel, s->function, 1, 1, 1, TINY_ITEMS, 1, 1, 0, s->stream, args, NULL);
    double seconds = now() - start;
    CALL(CtxSynchronize, );
    return seconds / s->each_run;
}

void time_driver(const options *o) {
    static float y[SLIDE_ELEMENTS];
    sliding s = {.each_run = TINY_LAUNCHES / o->divide};
    int device;
    void *context, *module;
    load_driver();
    CALL(Init, 0);
    CALL(DeviceGet, &device, 0);
    CALL(DevicePrimaryCtxRetain, &context, device);
    CALL(CtxSetCurrent, context);
    CALL(ModuleLoadData, &module, ptx);
    CALL(ModuleGetFunction, &s.function, module, "slide");
    CALL(StreamCreate, &s.stream, STREAM_NON_BLOCKING);
    CALL(MemAlloc_v2, &s.x, sizeof y);
    CALL(MemAlloc_v2, &s.y, sizeof y);
    CALL(MemsetD32_v2, s.x, BITS_OF_ONE, SLIDE_ELEMENTS);
    CALL(MemsetD32_v2, s.y, 0, SLIDE_ELEMENTS);
    CALL(CtxSynchronize, );
    time_runs(o, run_sliding, NULL, &s);
    CALL(MemcpyDtoH_v2, y, s.y, sizeof y);
    check_slid(y, s.done);
}
