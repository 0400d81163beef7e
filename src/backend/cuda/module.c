/* Modules: OpenCL C, compiled a kernel at a time, or CUDA's own formats, loaded whole. */
#include "backend/cuda/card.h"

#include <stdlib.h>

#include "base/grid.h"

typedef struct cuda_module {
    cuda_driver *driver;
    module *lazy;
    void *whole;
    cuda_kernel *kernels;
    unsigned kernel_count;
} cuda_module;

static yoke_status load(const cuda_driver *d, const void *code, void **loaded) {
    enum { LOG = 5, LOG_BYTES = 6 };
    char log[2048] = "";
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes each option's value as a pointer
    void *values[] = {log, (void *)(sizeof log - 1)};
    int result = IN_CONTEXT(d, cu.ModuleLoadDataEx(loaded, code, 2, (int[]){LOG, LOG_BYTES}, values));
    yoke_status status = cuda_checked(result, "loading the code");
    bool is_cards = result == 201 || result == 214 || result == 220 || result == 304; /* context, ECC, link, system */
    bool blames_code = status == YOKE_ERROR_DEVICE && result >= 200 && result < 400 && !is_cards;
    return blames_code ? fail(YOKE_ERROR_COMPILE, "%s%s%s", yoke_error(), *log ? ": " : "", log) : status;
}

static int measure(const card *c, cuda_kernel *k) {
    enum { GROUP_ITEMS = 0, STATIC_SHARED = 1, MOST_DYNAMIC_SHARED = 8 };
    int items = 0, bytes = 0, code = cu.FuncGetAttribute(&items, GROUP_ITEMS, k->function);
    if (!code) code = cu.FuncGetAttribute(&bytes, STATIC_SHARED, k->function);
    k->limits = (kernel_limits){(uint64_t)items, 32, (uint64_t)bytes + round_up(k->base.local_bytes, WIDEST_ALIGNMENT)};
    return code ? code : cu.FuncSetAttribute(k->function, MOST_DYNAMIC_SHARED, c->shared_bytes - bytes);
}

static yoke_status compile_kernel(driver *base, const build_input *input, lazy_kernel *lazy) {
    const cuda_driver *d = (cuda_driver *)base;
    cuda_kernel *k = (cuda_kernel *)lazy;
    blob cubin;
    lowered_kernel lowered = {0};
    TRY(input->lower(input, lazy->name, NULL, &lowered));
    lazy->local_bytes = lowered.local_bytes;
    yoke_status status = compile_cubin(d, lowered.text, NULL, &cubin);
    mem_free(lowered.text);
    TRY(status);
    status = k->module ? YOKE_OK : load(d, cubin.bytes, &k->module);
    mem_free(cubin.bytes);
    char *name = status ? NULL : mem_format(GRID_KERNEL_PREFIX "%s", lazy->name);
    if (!name) return status ? status : YOKE_ERROR_MEMORY;
    int code = IN_CONTEXT(d, cu.ModuleGetFunction(&k->function, k->module, name));
    mem_free(name);
    k->is_lowered = true;
    return cuda_checked(code ? code : IN_CONTEXT(d, measure(d->card, k)), "looking the kernel up");
}

static void release_kernel(driver *d, lazy_kernel *k) {
    if (((cuda_kernel *)k)->module) IN_CONTEXT((cuda_driver *)d, cu.ModuleUnload(((cuda_kernel *)k)->module));
}

/* "saxpy" for _Z5saxpyfPf. A name in a namespace or of a template stays as the compiler spells it. */
static char *plain_name(const char *symbol) {
    char *name = NULL;
    size_t length = starts_with(symbol, "_Z") ? strtoul(symbol + 2, &name, 10) : 0;
    return length && length < strlen(name) && name[length] != 'I' ? mem_format("%.*s", (int)length, name)
                                                                  : mem_format("%s", symbol);
}

static int find_kernels(cuda_module *m) {
    unsigned count = 0;
    int code = cu.ModuleGetFunctionCount(&count, m->whole);
    void **functions = NEW(void *, count);
    if (!functions || !(m->kernels = NEW(cuda_kernel, count))) code = CUDA_OUT_OF_MEMORY;
    if (!code && count) code = cu.ModuleEnumerateFunctions(functions, count, m->whole);
    for (unsigned i = 0; i < count && !code; i++) {
        const char *symbol = "";
        cuda_kernel *k = &m->kernels[m->kernel_count];
        code = cu.FuncGetName(&symbol, k->function = functions[i]);
        if (code || starts_with(symbol, "__nv_static")) continue; /* the device runtime's own */
        m->kernel_count++;
        k->base.name = plain_name(symbol);
        for (const cuda_kernel *other = m->kernels; k->base.name && other < k; other++) {
            if (!same_text(other->base.name, k->base.name)) continue;
            code = -1; /* overloads */
        }
        if (!code) code = k->base.name ? cu.FuncLoad(k->function) : CUDA_OUT_OF_MEMORY;
        if (!code) code = measure(m->driver->card, k);
    }
    mem_free(functions);
    return code;
}

static yoke_status load_whole(cuda_module *m, const build_input *input) {
    blob cubin = {0};
    if (input->format == YOKE_FORMAT_CUDA_C) TRY(compile_cubin(m->driver, input->text, input, &cubin));
    yoke_status status = load(m->driver, cubin.bytes ? cubin.bytes : input->text, &m->whole);
    mem_free(cubin.bytes);
    int code = status ? 0 : IN_CONTEXT(m->driver, find_kernels(m));
    if (code < 0)
        return fail(YOKE_ERROR_COMPILE, "two kernels are called '%s'. Rename one.",
                    m->kernels[m->kernel_count - 1].base.name);
    return status ? status : cuda_checked(code, "listing kernels");
}

yoke_status cuda_build(driver *d, const build_input *input, module **out) {
    static const lazy_kind kind = {sizeof(cuda_kernel), compile_kernel, release_kernel};
    cuda_module *m = NEW(cuda_module, 1);
    if (!m) return YOKE_ERROR_MEMORY;
    m->driver = (cuda_driver *)d;
    yoke_status status =
        input->format == YOKE_FORMAT_OPENCL_C ? lazy_build(&kind, d, input, &m->lazy) : load_whole(m, input);
    if (status)
        cuda_release_module((module *)m);
    else
        *out = (module *)m;
    return status;
}

void cuda_release_module(module *base) {
    cuda_module *m = (cuda_module *)base;
    if (m->lazy) lazy_release(m->lazy);
    if (m->whole) IN_CONTEXT(m->driver, cu.ModuleUnload(m->whole));
    for (unsigned i = 0; i < m->kernel_count; i++) mem_free(m->kernels[i].base.name);
    mem_free(m->kernels);
    mem_free(m);
}

yoke_status cuda_find_kernel(module *base, const char *name, const cuda_kernel **out) {
    const cuda_module *m = (cuda_module *)base;
    if (m->lazy) return lazy_find(m->lazy, name, (lazy_kernel **)out);
    for (*out = m->kernels; *out < m->kernels + m->kernel_count; ++*out)
        if (same_text((*out)->base.name, name)) return YOKE_OK;
    return fail(YOKE_ERROR_COMPILE, "on this card the program has no kernel '%s'", name);
}

yoke_status cuda_query_limits(module *m, const char *kernel, kernel_limits *out) {
    const cuda_kernel *k;
    TRY(cuda_find_kernel(m, kernel, &k));
    *out = k->limits;
    return YOKE_OK;
}

/* The driver knows only each parameter's size. */
yoke_status cuda_list_kernels(module *base, arena *a, kernel_list *out) {
    const cuda_module *m = (cuda_module *)base;
    *out = (kernel_list){ARENA_NEW(a, yoke_kernel_info, m->kernel_count), m->kernel_count};
    for (unsigned i = 0; i < m->kernel_count; i++) {
        LIST(const yoke_param_info *) params = {0};
        for (size_t offset = 0, size = 0;;) {
            int code = IN_CONTEXT(m->driver, cu.FuncGetParamInfo(m->kernels[i].function, params.count, &offset, &size));
            if (code == CUDA_INVALID_VALUE) break; /* past the last one */
            TRY(cuda_checked(code, "reading a kernel's signature"));
            yoke_param_info param = {arena_format(a, "arg%zu", params.count), "", size,
                                     size == 8 ? YOKE_PARAM_ANY : YOKE_PARAM_VALUE, .lanes = 1};
            param.type_name = arena_format(a, "%zu bytes", size);
            ARENA_PUSH(a, params, arena_copy(a, &param, sizeof param));
        }
        out->items[i] = (yoke_kernel_info){arena_format(a, "%s", m->kernels[i].base.name), params.items,
                                           (uint32_t)params.count, .observes_groups = true, .may_print = true};
    }
    return YOKE_OK;
}
