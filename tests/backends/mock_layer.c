/* A layer for the OpenCL loader that passes each device off as a GPU of OpenCL $MOCK_VERSION, and fails what $MOCK_FAIL
 * names as "name=code": a function, or each "kernel" or "upload" once it has ended. $MOCK_NAME and $MOCK_EXTENSIONS
 * replace those. It behaves as other vendors' drivers do with:
 *
 *     MOCK_VENDOR, MOCK_UNITS, MOCK_UNIFIED   these facts; the last is 0 by default
 *     MOCK_BUS           a PCI bus, told in Khronos' way and in AMD's
 *     MOCK_ALLOCATION    the largest buffer
 *     MOCK_GROUP         the largest group of a kernel
 *     MOCK_ALIGNMENT     of a sub-buffer's start
 *     MOCK_COPIES        host memory is never used as it is
 *     MOCK_RESET         after a kernel, events never end, and only clFinish fails
 *     MOCK_GRIDS         the file that each grid's width goes to, in place of running; 2^32 is refused */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdio.h>
#include <stdlib.h>

#include <stdatomic.h>

#include "mock.h"

static const cl_icd_dispatch *real;
static atomic_bool is_reset;

static cl_int device_info(cl_device_id id, cl_device_info what, size_t size, void *out, size_t *used) {
    const char *version = getenv("MOCK_VERSION"), *text = !version                       ? NULL
                                                          : what == CL_DEVICE_VERSION    ? version
                                                          : what == CL_DEVICE_IL_VERSION ? "SPIR-V_1.0"
                                                                                         : NULL;
    if (what == CL_DEVICE_NAME) text = getenv("MOCK_NAME");
    if (what == CL_DEVICE_EXTENSIONS) text = getenv("MOCK_EXTENSIONS");
    if (text && used) *used = strlen(text) + 1;
    if (text) return snprintf(out, size, "%s", text) < 0;
    uint8_t bus = (uint8_t)setting("MOCK_BUS", 0);
    if (bus && what == 0x410F) return !memcpy(out, (cl_uint[4]){0, bus}, size);
    if (bus && what == 0x4037) return !memcpy(out, (uint8_t[24]){1, [21] = bus}, size);
    cl_int code = real->clGetDeviceInfo(id, what, size, out, used);
    cl_uint *word = out;
    if (out && what == CL_DEVICE_VENDOR_ID) *word = (cl_uint)setting("MOCK_VENDOR", *word);
    if (out && what == CL_DEVICE_MAX_COMPUTE_UNITS) *word = (cl_uint)setting("MOCK_UNITS", *word);
    if (out && what == CL_DEVICE_HOST_UNIFIED_MEMORY) *word = (cl_uint)setting("MOCK_UNIFIED", 0);
    if (out && what == CL_DEVICE_MAX_MEM_ALLOC_SIZE) *(cl_ulong *)out = setting("MOCK_ALLOCATION", *(cl_ulong *)out);
    if (what == CL_DEVICE_TYPE && out) *(cl_device_type *)out = CL_DEVICE_TYPE_GPU;
    return code;
}

static cl_int event_info(cl_event event, cl_event_info what, size_t size, void *out, size_t *used) {
    cl_command_type type = 0;
    real->clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    cl_int code = real->clGetEventInfo(event, what, size, out, used);
    if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && (is_reset || is_still_running())) *(cl_int *)out = CL_RUNNING;
    if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && *(cl_int *)out == CL_COMPLETE)
        *(cl_int *)out = outcome(type == CL_COMMAND_NDRANGE_KERNEL ? "kernel"
                                 : type == CL_COMMAND_WRITE_BUFFER ? "upload"
                                                                   : "other");
    return code;
}

static cl_int write_buffer(cl_command_queue q, cl_mem memory, cl_bool blocks, size_t offset, size_t size,
                           const void *host, cl_uint count, const cl_event *after, cl_event *event) {
    cl_int code = outcome("clEnqueueWriteBuffer");
    return code ? code : real->clEnqueueWriteBuffer(q, memory, blocks, offset, size, host, count, after, event);
}

/* A read that blocks is Yoke trying the device out. */
static cl_int read_buffer(cl_command_queue q, cl_mem memory, cl_bool blocks, size_t offset, size_t size, void *host,
                          cl_uint count, const cl_event *after, cl_event *event) {
    cl_int code = blocks ? CL_SUCCESS : outcome("clEnqueueReadBuffer");
    return code ? code : real->clEnqueueReadBuffer(q, memory, blocks, offset, size, host, count, after, event);
}

static cl_mem create_buffer(cl_context c, cl_mem_flags flags, size_t bytes, void *host, cl_int *code) {
    if (bytes > setting("MOCK_ALLOCATION", SIZE_MAX)) return *code = CL_INVALID_BUFFER_SIZE, NULL;
    if (getenv("MOCK_COPIES") && flags & CL_MEM_USE_HOST_PTR) flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    return real->clCreateBuffer(c, flags, bytes, host, code);
}

static cl_mem create_part(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type, const void *part,
                          cl_int *code) {
    if (((const cl_buffer_region *)part)->origin % setting("MOCK_ALIGNMENT", 1))
        return *code = CL_MISALIGNED_SUB_BUFFER_OFFSET, NULL;
    return real->clCreateSubBuffer(whole, flags, type, part, code);
}

static cl_int group_info(cl_kernel k, cl_device_id id, cl_kernel_work_group_info what, size_t size, void *out,
                         size_t *used) {
    cl_int code = real->clGetKernelWorkGroupInfo(k, id, what, size, out, used);
    if (out && what == CL_KERNEL_WORK_GROUP_SIZE) *(size_t *)out = setting("MOCK_GROUP", *(size_t *)out);
    return code;
}

/* A launch without an event is Yoke trying the device out. */
static cl_int launch(cl_command_queue q, cl_kernel k, cl_uint dimensions, const size_t *offset, const size_t *global,
                     const size_t *local, cl_uint count, const cl_event *after, cl_event *event) {
    size_t group = 1;
    for (cl_uint d = 0; d < dimensions; d++) group *= local[d];
    if (group > setting("MOCK_GROUP", SIZE_MAX)) return CL_INVALID_WORK_GROUP_SIZE;
    is_reset |= event && getenv("MOCK_RESET");
    const char *grids = event ? getenv("MOCK_GRIDS") : NULL;
    if (grids && *global > UINT32_MAX) return CL_INVALID_GLOBAL_WORK_SIZE;
    FILE *log = grids ? fopen(grids, "a") : NULL;
    if (log) fprintf(log, "%zu\n", *global);
    if (log) fclose(log);
    return real->clEnqueueNDRangeKernel(q, k, dimensions, offset, grids ? local : global, local, count, after, event);
}

/* Where NVIDIA's driver hangs. */
static cl_int fill(cl_command_queue q, cl_mem memory, const void *pattern, size_t pattern_bytes, size_t offset,
                   size_t bytes, cl_uint count, const cl_event *after, cl_event *event) {
    if (bytes > INT32_MAX) abort();
    return real->clEnqueueFillBuffer(q, memory, pattern, pattern_bytes, offset, bytes, count, after, event);
}

static cl_int finish(cl_command_queue q) {
    cl_int code = real->clFinish(q);
    return is_reset ? CL_OUT_OF_RESOURCES : code;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info what, size_t size, void *out, size_t *used) {
    if (what != CL_LAYER_API_VERSION || (out && size < sizeof(cl_layer_api_version))) return CL_INVALID_VALUE;
    if (out) *(cl_layer_api_version *)out = CL_LAYER_API_VERSION_100;
    if (used) *used = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *next, cl_uint *own_count, const cl_icd_dispatch **own) {
    static const cl_icd_dispatch table = {.clGetDeviceInfo = device_info,
                                          .clGetEventInfo = event_info,
                                          .clEnqueueWriteBuffer = write_buffer,
                                          .clEnqueueReadBuffer = read_buffer,
                                          .clCreateBuffer = create_buffer,
                                          .clCreateSubBuffer = create_part,
                                          .clGetKernelWorkGroupInfo = group_info,
                                          .clEnqueueNDRangeKernel = launch,
                                          .clEnqueueFillBuffer = fill,
                                          .clFinish = finish};
    real = next;
    *own = &table;
    *own_count = MIN(count, sizeof table / sizeof(void *));
    return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
