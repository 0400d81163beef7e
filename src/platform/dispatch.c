/* The platform, as a loader finds it. */
#include <stdio.h>

#include "platform/platform.h"

// clang-format off
#define FUNCTIONS(X) \
    X(GetPlatformIDs) X(GetPlatformInfo) X(GetDeviceIDs) X(GetDeviceInfo) X(CreateContext) X(CreateContextFromType) \
    X(RetainContext) X(ReleaseContext) X(GetContextInfo) X(CreateCommandQueue) X(RetainCommandQueue) \
    X(ReleaseCommandQueue) X(GetCommandQueueInfo) X(SetCommandQueueProperty) X(CreateBuffer) X(CreateImage2D) \
    X(CreateImage3D) X(RetainMemObject) X(ReleaseMemObject) X(GetSupportedImageFormats) X(GetMemObjectInfo) \
    X(GetImageInfo) X(CreateSampler) X(RetainSampler) X(ReleaseSampler) X(GetSamplerInfo) X(CreateProgramWithSource) \
    X(CreateProgramWithBinary) X(RetainProgram) X(ReleaseProgram) X(BuildProgram) X(UnloadCompiler) \
    X(GetProgramInfo) X(GetProgramBuildInfo) X(CreateKernel) X(CreateKernelsInProgram) X(RetainKernel) \
    X(ReleaseKernel) X(SetKernelArg) X(GetKernelInfo) X(GetKernelWorkGroupInfo) X(WaitForEvents) X(GetEventInfo) \
    X(RetainEvent) X(ReleaseEvent) X(GetEventProfilingInfo) X(Flush) X(Finish) X(EnqueueReadBuffer) \
    X(EnqueueWriteBuffer) X(EnqueueCopyBuffer) X(EnqueueReadImage) X(EnqueueWriteImage) X(EnqueueCopyImage) \
    X(EnqueueCopyImageToBuffer) X(EnqueueCopyBufferToImage) X(EnqueueMapBuffer) X(EnqueueMapImage) \
    X(EnqueueUnmapMemObject) X(EnqueueNDRangeKernel) X(EnqueueTask) X(EnqueueNativeKernel) X(EnqueueMarker) \
    X(EnqueueWaitForEvents) X(EnqueueBarrier) X(GetExtensionFunctionAddress) X(CreateFromGLBuffer) \
    X(CreateFromGLTexture2D) X(CreateFromGLTexture3D) X(CreateFromGLRenderbuffer) X(GetGLObjectInfo) \
    X(GetGLTextureInfo) X(EnqueueAcquireGLObjects) X(EnqueueReleaseGLObjects) X(GetGLContextInfoKHR) \
    X(SetEventCallback) X(CreateSubBuffer) X(SetMemObjectDestructorCallback) X(CreateUserEvent) \
    X(SetUserEventStatus) X(EnqueueReadBufferRect) X(EnqueueWriteBufferRect) X(EnqueueCopyBufferRect) \
    X(CreateSubDevices) X(RetainDevice) X(ReleaseDevice) X(CreateImage) X(CreateProgramWithBuiltInKernels) \
    X(CompileProgram) X(LinkProgram) X(UnloadPlatformCompiler) X(GetKernelArgInfo) X(EnqueueFillBuffer) \
    X(EnqueueFillImage) X(EnqueueMigrateMemObjects) X(EnqueueMarkerWithWaitList) X(EnqueueBarrierWithWaitList) \
    X(GetExtensionFunctionAddressForPlatform) X(CreateFromGLTexture) X(CreateCommandQueueWithProperties) \
    X(CreatePipe) X(GetPipeInfo) X(SVMAlloc) X(SVMFree) X(EnqueueSVMFree) X(EnqueueSVMMemcpy) X(EnqueueSVMMemFill) \
    X(EnqueueSVMMap) X(EnqueueSVMUnmap) X(CreateSamplerWithProperties) X(SetKernelArgSVMPointer) \
    X(SetKernelExecInfo) X(CloneKernel) X(CreateProgramWithIL) X(EnqueueSVMMigrateMem) X(GetDeviceAndHostTimer) \
    X(GetHostTimer) X(GetKernelSubGroupInfo) X(SetDefaultDeviceCommandQueue) X(SetProgramReleaseCallback) \
    X(SetProgramSpecializationConstant) X(CreateBufferWithProperties) X(CreateImageWithProperties) \
    X(SetContextDestructorCallback)
// clang-format on

#define ENTRY(name) .cl##name = cl##name,
const cl_icd_dispatch dispatch_table = {FUNCTIONS(ENTRY)};

struct _cl_platform_id the_platform = {&dispatch_table};

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    if (platforms ? !room : !count) return CL_INVALID_VALUE;
    if (platforms) *platforms = &the_platform;
    if (count) *count = 1;
    return CL_SUCCESS;
}

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    return clGetPlatformIDs(room, platforms, count);
}

void *clGetExtensionFunctionAddress(const char *name) {
    return name && same_text(name, "clIcdGetPlatformIDsKHR") ? (void *)clIcdGetPlatformIDsKHR : NULL;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
    return platform == &the_platform ? clGetExtensionFunctionAddress(name) : NULL;
}

/* Loaders call this and clGetDeviceIDs() as they start, perhaps for Yoke's own search. So neither opens a device. */
cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t room, void *value, size_t *size) {
    query q = query_of(room, value, size);
    if (platform && platform != &the_platform) return CL_INVALID_PLATFORM;
    switch (what) {
    case CL_PLATFORM_PROFILE: return answer_text(q, "FULL_PROFILE");
    case CL_PLATFORM_VERSION: return answer_text(q, "OpenCL 3.0 Yoke " YOKE_VERSION);
    case CL_PLATFORM_NUMERIC_VERSION: return ANSWER(q, cl_version, CL_MAKE_VERSION(3, 0, 0));
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return answer_text(q, "Yoke");
    case CL_PLATFORM_EXTENSIONS: return answer_text(q, "cl_khr_icd");
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return ANSWER(q, cl_name_version, CL_MAKE_VERSION(1, 0, 0), "cl_khr_icd");
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return ANSWER(q, cl_ulong, 0);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return answer_text(q, "YOKE");
    default: return CL_INVALID_VALUE;
    }
}

cl_int clUnloadCompiler(void) { return CL_SUCCESS; }
cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
    return platform == &the_platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}
