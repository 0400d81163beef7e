/* Building programs, and asking about their kernels. */
#include "backend/opencl/api.h"

#include "base/cache.h"
#include "base/os.h"

static yoke_status fail_build(module *m, cl_int code) {
    if (checked(code, "building the program") == YOKE_ERROR_MEMORY) return YOKE_ERROR_MEMORY;
    size_t size = 0;
    CL(GetProgramBuildInfo, m->program, m->driver->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = NEW(char, size + 1);
    if (!log) return YOKE_ERROR_MEMORY;
    CL(GetProgramBuildInfo, m->program, m->driver->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    for (size = strlen(log); size && log[size - 1] == '\n';) log[--size] = 0;
    yoke_status status = fail(YOKE_ERROR_COMPILE, "%s", *log ? log : yoke_error());
    mem_free(log);
    return status;
}

static bool load_from_cache(module *m, const char *options) {
    blob code;
    if (!cache_load(m->key, &code)) return false;
    const unsigned char *bytes = (const unsigned char *)code.bytes;
    m->program = CL(CreateProgramWithBinary, m->driver->context, 1, &m->driver->id, &code.size, &bytes, NULL, NULL);
    mem_free(code.bytes);
    if (m->program && !CL(BuildProgram, m->program, 1, &m->driver->id, options, NULL, NULL)) return true;
    if (m->program) CL(ReleaseProgram, m->program);
    m->program = NULL;
    return false;
}

/* PoCL compiles every kernel to make a binary. For many kernels that costs more than it saves over PoCL's own cache. */
static void save_to_cache(module *m) {
    size_t size = 0, kernels = 0;
    CL(GetProgramInfo, m->program, CL_PROGRAM_NUM_KERNELS, sizeof kernels, &kernels, NULL);
    if (m->driver->is_cpu && kernels > 4) return;
    if (CL(GetProgramInfo, m->program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || !size) return;
    char *bytes = NEW(char, size);
    if (bytes && !CL(GetProgramInfo, m->program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL))
        cache_store(m->key, bytes, size);
    mem_free(bytes);
}

/* A binary need not keep parameters' names, so text whose signatures only the driver knows is not cached. */
static yoke_status compile(module *m, const build_input *input, const char *options) {
    if (m->is_patched && load_from_cache(m, options)) return YOKE_OK;
    cl_int code;
    m->program = input->format == YOKE_FORMAT_SPIRV
                     ? CL(CreateProgramWithIL, m->driver->context, input->text, input->size, &code)
                     : CL(CreateProgramWithSource, m->driver->context, 1, (const char *[]){input->text}, NULL, &code);
    if (code == CL_INVALID_VALUE) return fail(YOKE_ERROR_COMPILE, "the driver does not take this code");
    TRY(checked(code, "loading the program"));
    code = CL(BuildProgram, m->program, 1, &m->driver->id, options, NULL, NULL);
    if (code) return fail_build(m, code);
    if (m->is_patched) save_to_cache(m);
    return YOKE_OK;
}

static void destroy(module *m) {
    for (opencl_kernel *k = m->kernels, *next; k; k = next) {
        next = k->next;
        if (k->latest_run) CL(ReleaseEvent, k->latest_run);
        CL(ReleaseKernel, k->handle);
        mem_free(k->prepared.items);
        mem_free(k->name);
        mem_free(k);
    }
    if (m->program) CL(ReleaseProgram, m->program);
    mem_free(m);
}

/* What get_default_queue() gives, and as large as it can be: a launch that finds it full is lost. */
static yoke_status make_device_queue(opencl_driver *d) {
    cl_uint bytes = 0;
    cl_int code;
    CL(GetDeviceInfo, d->id, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, sizeof bytes, &bytes, NULL);
    cl_queue_properties wanted[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT,
        bytes ? CL_QUEUE_SIZE : 0, MIN(bytes, 64 * MIB), 0};
    d->on_device = CL(CreateCommandQueueWithProperties, d->context, d->id, wanted, &code);
    return checked(code, "making the device's own queue");
}

static yoke_status add_module(opencl_driver *d, const build_input *input, digest key, const char *options) {
    if (input->launches_kernels && !d->on_device) TRY(make_device_queue(d));
    module *m = NEW(module, 1);
    if (!m) return YOKE_ERROR_MEMORY;
    *m =
        (module){.next = d->modules, .driver = d, .key = key, .is_patched = input->is_patched, .prints = input->prints};
    if (d->is_cpu) os_signals_lend_division();
    os_signals_guard();
    yoke_status status = compile(m, input, options);
    os_signals_restore();
    if (status)
        destroy(m);
    else
        d->modules = m;
    return status;
}

/* Devices that share a driver share its modules. */
yoke_status opencl_build(driver *base, const build_input *input, module **out) {
    opencl_driver *d = (opencl_driver *)base;
    const char *math = input->math == YOKE_MATH_FAST ? "-cl-fast-relaxed-math"
                       : d->rounds_correctly         ? "-cl-fp32-correctly-rounded-divide-sqrt"
                                                     : "";
    const char *standard = strstr(input->options, "-cl-std=") || input->format == YOKE_FORMAT_SPIRV ? ""
                           : input->launches_kernels                                                ? "-cl-std=CL2.0"
                                                                                                    : "-cl-std=CL1.2";
    char *options = mem_format("-w %s %s %s %s", standard, math, input->needs_signatures ? "-cl-kernel-arg-info" : "",
                               input->options);
    if (!options) return YOKE_ERROR_MEMORY;
    digest key = digest_add(digest_text(digest_text((digest){0}, d->identity), options), input->text, input->size);
    lock(&d->building);
    module *m = d->modules;
    while (m && !digest_equal(m->key, key)) m = m->next;
    yoke_status status = m ? YOKE_OK : add_module(d, input, key, options);
    if (!status) {
        *out = m ? m : d->modules;
        (*out)->users++;
    }
    unlock(&d->building);
    mem_free(options);
    return status;
}

void opencl_release_module(module *m) {
    opencl_driver *d = m->driver;
    lock(&d->building);
    if (!--m->users) {
        module **link = &d->modules;
        while (*link != m) link = &(*link)->next;
        *link = m->next;
        destroy(m);
    }
    unlock(&d->building);
}

static uint64_t kernel_number(module *m, cl_kernel handle, cl_kernel_work_group_info what) {
    uint64_t value = 0;
    return CL(GetKernelWorkGroupInfo, handle, m->driver->id, what, sizeof value, &value, NULL) ? 0 : value;
}

static yoke_status add_kernel(module *m, const char *name) {
    opencl_kernel *k = NEW(opencl_kernel, 1);
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    if (k) k->monitor.rank = RANK_BACKEND;
    if (k && (k->name = mem_format("%s", name))) k->handle = CL(CreateKernel, m->program, name, &code);
    if (code) {
        mem_free(k ? k->name : NULL);
        mem_free(k);
        if (code == CL_INVALID_KERNEL_NAME)
            return fail(YOKE_ERROR_COMPILE, "on this device the program has no kernel '%s'", name);
        return checked(code, "looking the kernel up");
    }
    k->limits = (kernel_limits){kernel_number(m, k->handle, CL_KERNEL_WORK_GROUP_SIZE),
                                kernel_number(m, k->handle, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
                                kernel_number(m, k->handle, CL_KERNEL_LOCAL_MEM_SIZE)};
    k->next = m->kernels;
    m->kernels = k;
    return YOKE_OK;
}

yoke_status find_kernel(module *m, const char *name, opencl_kernel **out) {
    lock(&m->monitor);
    opencl_kernel *k = m->kernels;
    while (k && !same_text(k->name, name)) k = k->next;
    yoke_status status = k ? YOKE_OK : add_kernel(m, name);
    *out = k ? k : m->kernels;
    unlock(&m->monitor);
    return status;
}

yoke_status opencl_query_limits(module *m, const char *kernel, kernel_limits *out) {
    opencl_kernel *k;
    TRY(find_kernel(m, kernel, &k));
    *out = k->limits;
    return YOKE_OK;
}

static yoke_status describe_param(cl_kernel handle, cl_uint index, arena *a, yoke_param_info *param) {
    char name[1024] = "", type_name[1024] = "";
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_type_qualifier quals = 0;
    cl_kernel_arg_access_qualifier access = 0;
    cl_int code = CL(GetKernelArgInfo, handle, index, CL_KERNEL_ARG_NAME, sizeof name - 1, name, NULL);
    if (!code)
        code = CL(GetKernelArgInfo, handle, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type_name - 1, type_name, NULL);
    if (!code) code = CL(GetKernelArgInfo, handle, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
    if (!code) code = CL(GetKernelArgInfo, handle, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof quals, &quals, NULL);
    if (!code) code = CL(GetKernelArgInfo, handle, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL);
    param->name = arena_format(a, "%s", name);
    param->type_name = arena_text(a, type_name, strcspn(type_name, "*"));
    param->spelling = arena_format(a, "%s", type_name);
    param->is_volatile = (quals & CL_KERNEL_ARG_TYPE_VOLATILE) != 0;
    param->is_restrict = (quals & CL_KERNEL_ARG_TYPE_RESTRICT) != 0;
    param->is_read_write = access == CL_KERNEL_ARG_ACCESS_READ_WRITE;
    param->kind = space == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? YOKE_PARAM_GLOBAL
                  : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? YOKE_PARAM_CONSTANT
                  : space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? YOKE_PARAM_LOCAL
                                                            : YOKE_PARAM_VALUE;
    param->is_const = starts_with(type_name, "image") && !strchr(type_name, '*')
                          ? access == CL_KERNEL_ARG_ACCESS_READ_ONLY
                          : (quals & CL_KERNEL_ARG_TYPE_CONST) || param->kind == YOKE_PARAM_CONSTANT;
    return checked(code, "reading a kernel's signature");
}

static yoke_status describe_kernel(module *m, arena *a, yoke_kernel_info *info) {
    opencl_kernel *k;
    TRY(find_kernel(m, info->name, &k));
    TRY(checked(CL(GetKernelInfo, k->handle, CL_KERNEL_NUM_ARGS, sizeof info->param_count, &info->param_count, NULL),
                "reading a kernel's signature"));
    CL(GetKernelWorkGroupInfo, k->handle, m->driver->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof info->required_local,
       info->required_local, NULL);
    const yoke_param_info **params = ARENA_NEW(a, const yoke_param_info *, info->param_count);
    info->params = params;
    info->observes_groups = info->may_print = true;
    for (uint32_t i = 0; i < info->param_count; i++) {
        yoke_param_info *param = ARENA_NEW(a, yoke_param_info, 1);
        params[i] = param;
        TRY(describe_param(k->handle, i, a, param));
    }
    return YOKE_OK;
}

yoke_status opencl_list_kernels(module *m, arena *a, kernel_list *out) {
    size_t size = 0;
    TRY(checked(CL(GetProgramInfo, m->program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size), "listing kernels"));
    char *names = arena_alloc(a, size + 1), *rest;
    TRY(checked(CL(GetProgramInfo, m->program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL), "listing kernels"));
    *out = (kernel_list){ARENA_NEW(a, yoke_kernel_info, size / 2 + 1), 0};
    for (const char *name = strtok_r(names, ";", &rest); name; name = strtok_r(NULL, ";", &rest)) {
        out->items[out->count].name = name;
        TRY(describe_kernel(m, a, &out->items[out->count++]));
    }
    return YOKE_OK;
}
