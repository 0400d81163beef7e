/* How long the driver keeps a kernel queued on an idle device. */
#include "backend/opencl/api.h"

#include "base/os.h"

static const char text[] = "__kernel void nothing(void) {}\n";

static cl_int time_one(cl_command_queue q, cl_kernel kernel, size_t groups, double *seconds) {
    size_t one = 1;
    cl_event event = NULL;
    cl_ulong queued = 0, started = 0;
    cl_int code = CL(EnqueueNDRangeKernel, q, kernel, 1, NULL, &groups, &one, 0, NULL, &event);
    if (!code) code = CL(Finish, q);
    if (!code) code = CL(GetEventProfilingInfo, event, CL_PROFILING_COMMAND_QUEUED, sizeof queued, &queued, NULL);
    if (!code) code = CL(GetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, sizeof started, &started, NULL);
    if (event) CL(ReleaseEvent, event);
    *seconds = 1e-9 * (double)(started - MIN(queued, started));
    return code;
}

static cl_int time_many(const opencl_driver *d, cl_kernel kernel, double budget, double *mean) {
    cl_uint units = 1;
    cl_int code = CL(GetDeviceInfo, d->id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    if (code) return code;
    cl_command_queue q = CL(CreateCommandQueue, d->context, d->id, CL_QUEUE_PROFILING_ENABLE, &code);
    if (code) return code;
    double seconds, sum = 0;
    unsigned count = 0;
    os_signals_guard();
    code = time_one(q, kernel, units, &seconds); /* this one compiles */
    os_signals_restore();
    for (double start = os_now(); !code && (!count || os_now() - start < budget); count++) {
        code = time_one(q, kernel, units, &seconds);
        sum += seconds;
    }
    CL(ReleaseCommandQueue, q);
    *mean = sum / MAX(count, 1);
    return code;
}

yoke_status opencl_time_queueing(driver *d, double budget, double *mean) {
    module *m;
    opencl_kernel *k;
    build_input input = {.format = YOKE_FORMAT_OPENCL_C, .text = text, .size = sizeof text - 1, .options = ""};
    TRY(opencl_build(d, &input, &m));
    yoke_status status = find_kernel(m, "nothing", &k);
    if (!status) {
        lock(&k->monitor);
        status = checked(time_many((opencl_driver *)d, k->handle, budget, mean), "timing a launch");
        unlock(&k->monitor);
    }
    opencl_release_module(m);
    return status;
}
