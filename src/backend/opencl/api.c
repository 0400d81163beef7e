#include "backend/opencl/api.h"

#include "base/drivers.h"
#include "base/os.h"

struct opencl_api cl;

static bool load(writer *notes) {
    void *library = os_library_open(opencl_loader_file());
    if (!library) {
        write_format(notes, "The OpenCL loader is missing (%s). %s\n", os_library_error(), loader_advice);
        return false;
    }
#define X(name) {"cl" #name, &cl.name},
    static const library_symbol needed[] = {OPENCL_FUNCTIONS(X)}, newer[] = {NEWER_OPENCL_FUNCTIONS(X)};
#undef X
    const char *missing = os_library_bind(library, needed, COUNT_OF(needed));
    if (missing) write_format(notes, "%s lacks %s. Yoke needs OpenCL 1.2.\n", opencl_loader_file(), missing);
    os_library_bind(library, newer, COUNT_OF(newer));
    return !missing;
}

int platforms_in(void *library, cl_platform_id *platforms, size_t most) {
    void *(*look_up)(const char *), *address = os_library_symbol(library, "clGetExtensionFunctionAddress");
    cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *);
    memcpy(&look_up, &address, sizeof address);
    address = look_up ? look_up("clIcdGetPlatformIDsKHR") : NULL;
    memcpy(&list, &address, sizeof address);
    cl_uint count = 0;
    if (!list) return -1;
    return list((cl_uint)most, platforms, &count) ? 0 : (int)MIN(count, most);
}

/* Where `yoke exec` has left the loader only Yoke's own platform, the command hands on what it found before. */
size_t opencl_platforms(cl_platform_id *platforms, size_t most, writer *notes) {
    const char *paths = os_variable("YOKE_OPENCL_DRIVERS");
    cl_uint count = 0;
    if (!(cl.is_direct = paths))
        return load(notes) && !cl.GetPlatformIDs((cl_uint)most, platforms, &count) ? MIN(count, most) : 0;
    for (; *(paths += strspn(paths, ":")) && count < most; paths += strcspn(paths, ":")) {
        void *library = os_library_open(arena_text(notes->arena, paths, strcspn(paths, ":")));
        int found = library ? platforms_in(library, platforms + count, most - count) : 0;
        if (!library) write_format(notes, "An OpenCL driver does not load: %s\n", os_library_error());
        count += (cl_uint)MAX(found, 0);
    }
    return count;
}

static const char *code_name(cl_int code) {
#define NAMED(name)                                                                                                    \
    case name: return #name;
    switch (code) {
        // clang-format off
        NAMED(CL_DEVICE_NOT_FOUND) NAMED(CL_DEVICE_NOT_AVAILABLE) NAMED(CL_COMPILER_NOT_AVAILABLE)
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE) NAMED(CL_OUT_OF_RESOURCES) NAMED(CL_OUT_OF_HOST_MEMORY)
        NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED) NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET) NAMED(CL_INVALID_VALUE)
        NAMED(CL_INVALID_COMMAND_QUEUE) NAMED(CL_INVALID_IMAGE_SIZE) NAMED(CL_INVALID_BUILD_OPTIONS)
        NAMED(CL_INVALID_KERNEL_NAME) NAMED(CL_INVALID_ARG_VALUE) NAMED(CL_INVALID_ARG_SIZE)
        NAMED(CL_INVALID_KERNEL_ARGS) NAMED(CL_INVALID_WORK_GROUP_SIZE) NAMED(CL_INVALID_WORK_ITEM_SIZE)
        NAMED(CL_INVALID_BUFFER_SIZE) NAMED(CL_INVALID_GLOBAL_WORK_SIZE) NAMED(CL_INVALID_OPERATION)
        NAMED(CL_BUILD_PROGRAM_FAILURE) NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
            // clang-format on
            default : return "an error";
    }
}

static bool is_surely_memory(cl_int code) {
    return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY || code == CL_INVALID_BUFFER_SIZE;
}

/* The call itself was wrong. A fault can make the context, a queue or an event invalid, so those are left out. */
static bool is_refusal(cl_int code) {
    if (code == CL_INVALID_CONTEXT || code == CL_INVALID_COMMAND_QUEUE || code == CL_INVALID_EVENT ||
        code == CL_INVALID_EVENT_WAIT_LIST)
        return false;
    return (code <= CL_MEM_COPY_OVERLAP && code >= CL_MISALIGNED_SUB_BUFFER_OFFSET) ||
           (code <= CL_INVALID_VALUE && code >= CL_INVALID_DEVICE_QUEUE);
}

static yoke_status fail_as(yoke_status status, cl_int code, const char *doing) {
    return fail(status, "OpenCL gave %s (%d) while %s", code_name(code), code, doing);
}

yoke_status checked(cl_int code, const char *doing) {
    if (code == CL_SUCCESS) return YOKE_OK;
    return fail_as(is_surely_memory(code) || code == CL_OUT_OF_RESOURCES ? YOKE_ERROR_MEMORY : YOKE_ERROR_DEVICE, code,
                   doing);
}

/* OpenCL has no code for a fault. NVIDIA's driver gives CL_OUT_OF_RESOURCES, CL_INVALID_COMMAND_QUEUE or a code of its
 * own, on each of the context's queues, from then on. */
yoke_status checked_on(const queue *q, cl_int code, bool was_waiting, const char *doing) {
    opencl_driver *d = q->driver;
    if (code == CL_SUCCESS || is_surely_memory(code) || (is_refusal(code) && !was_waiting)) return checked(code, doing);
    if (!d->queues_with_kernels) return d->has_faulted ? fail_as(YOKE_ERROR_DEVICE, code, doing) : checked(code, doing);
    d->has_faulted = true;
    return fail_as(YOKE_ERROR_KERNEL, code, doing);
}
