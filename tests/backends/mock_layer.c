/* A layer for the OpenCL loader that passes each device off as a GPU of OpenCL $MOCK_VERSION, and fails what $MOCK_FAIL
 * names as "name=code": a function, or each "kernel" or "upload" once it has ended. $MOCK_NAME and $MOCK_EXTENSIONS
 * replace those. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdio.h>
#include <stdlib.h>

#include "mock.h"

static const cl_icd_dispatch *real;

static cl_int device_info(cl_device_id id, cl_device_info what, size_t size, void *out, size_t *used) {
    const char *version = getenv("MOCK_VERSION"), *text = !version                       ? NULL
                                                          : what == CL_DEVICE_VERSION    ? version
                                                          : what == CL_DEVICE_IL_VERSION ? "SPIR-V_1.0"
                                                                                         : NULL;
    if (what == CL_DEVICE_NAME) text = getenv("MOCK_NAME");
    if (what == CL_DEVICE_EXTENSIONS) text = getenv("MOCK_EXTENSIONS");
    if (text && used) *used = strlen(text) + 1;
    if (text) return snprintf(out, size, "%s", text) < 0;
    cl_int code = real->clGetDeviceInfo(id, what, size, out, used);
    if (what == CL_DEVICE_TYPE && out) *(cl_device_type *)out = CL_DEVICE_TYPE_GPU;
    return code;
}

static cl_int event_info(cl_event event, cl_event_info what, size_t size, void *out, size_t *used) {
    cl_command_type type = 0;
    real->clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    cl_int code = real->clGetEventInfo(event, what, size, out, used);
    if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && is_still_running()) *(cl_int *)out = CL_RUNNING;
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
                                          .clEnqueueReadBuffer = read_buffer};
    real = next;
    *own = &table;
    *own_count = MIN(count, sizeof table / sizeof(void *));
    return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
