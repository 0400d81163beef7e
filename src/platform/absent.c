/* The optional parts of OpenCL that the device says it lacks. Each call gives the code that the specification names. */
#include "platform/platform.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter): the signatures are OpenCL's

static cl_int lacking(const void *o, object_kind kind, cl_int invalid) {
    return is_a(o, kind) ? CL_INVALID_OPERATION : invalid;
}
static void *refuse(cl_context c, cl_int *errcode) {
    return made(NULL, lacking(c, CONTEXT, CL_INVALID_CONTEXT), errcode);
}
static cl_int refuse_command(cl_command_queue q) { return lacking(q, QUEUE, CL_INVALID_COMMAND_QUEUE); }

/* ---- Shared virtual memory and pipes ---- */

void *clSVMAlloc(cl_context c, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment) { return NULL; }
void clSVMFree(cl_context c, void *memory) {}
cl_int clEnqueueSVMFree(cl_command_queue q, cl_uint number, void *all[],
                        void(CL_CALLBACK *function)(cl_command_queue, cl_uint, void *[], void *), void *user,
                        cl_uint count, const cl_event *list, cl_event *event) {
    return refuse_command(q);
}
cl_int clEnqueueSVMMemcpy(cl_command_queue q, cl_bool blocks, void *to, const void *from, size_t bytes, cl_uint count,
                          const cl_event *list, cl_event *event) {
    return refuse_command(q);
}
cl_int clEnqueueSVMMemFill(cl_command_queue q, void *to, const void *pattern, size_t pattern_bytes, size_t bytes,
                           cl_uint count, const cl_event *list, cl_event *event) {
    return refuse_command(q);
}
cl_int clEnqueueSVMMap(cl_command_queue q, cl_bool blocks, cl_map_flags flags, void *memory, size_t bytes,
                       cl_uint count, const cl_event *list, cl_event *event) {
    return refuse_command(q);
}
cl_int clEnqueueSVMUnmap(cl_command_queue q, void *memory, cl_uint count, const cl_event *list, cl_event *event) {
    return refuse_command(q);
}
cl_int clEnqueueSVMMigrateMem(cl_command_queue q, cl_uint number, const void **all, const size_t *sizes,
                              cl_mem_migration_flags flags, cl_uint count, const cl_event *list, cl_event *event) {
    return refuse_command(q);
}
cl_int clSetKernelArgSVMPointer(cl_kernel k, cl_uint index, const void *memory) {
    return lacking(k, KERNEL, CL_INVALID_KERNEL);
}
cl_int clSetKernelExecInfo(cl_kernel k, cl_kernel_exec_info what, size_t bytes, const void *value) {
    return lacking(k, KERNEL, CL_INVALID_KERNEL);
}
cl_mem clCreatePipe(cl_context c, cl_mem_flags flags, cl_uint bytes, cl_uint packets,
                    const cl_pipe_properties *properties, cl_int *errcode) {
    return refuse(c, errcode);
}
cl_int clGetPipeInfo(cl_mem m, cl_pipe_info what, size_t room, void *value, size_t *size) {
    return CL_INVALID_MEM_OBJECT;
}

/* ---- Other kinds of code ---- */

cl_program clCreateProgramWithIL(cl_context c, const void *code, size_t bytes, cl_int *errcode) {
    return refuse(c, errcode);
}
cl_program clCreateProgramWithBuiltInKernels(cl_context c, cl_uint count, const cl_device_id *devices,
                                             const char *names, cl_int *errcode) {
    return made(NULL, is_a(c, CONTEXT) ? CL_INVALID_VALUE : CL_INVALID_CONTEXT, errcode);
}
cl_int clSetProgramSpecializationConstant(cl_program p, cl_uint id, size_t bytes, const void *value) {
    return lacking(p, PROGRAM, CL_INVALID_PROGRAM);
}
cl_int clSetProgramReleaseCallback(cl_program p, void(CL_CALLBACK *function)(cl_program, void *), void *user) {
    return lacking(p, PROGRAM, CL_INVALID_PROGRAM);
}
cl_int clEnqueueNativeKernel(cl_command_queue q, void(CL_CALLBACK *function)(void *), void *args, size_t bytes,
                             cl_uint number, const cl_mem *buffers, const void **places, cl_uint count,
                             const cl_event *list, cl_event *event) {
    return refuse_command(q);
}
cl_int clGetKernelSubGroupInfo(cl_kernel k, cl_device_id device, cl_kernel_sub_group_info what, size_t input_bytes,
                               const void *input, size_t room, void *value, size_t *size) {
    return lacking(k, KERNEL, CL_INVALID_KERNEL);
}

/* ---- Of devices and queues ---- */

cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property *properties, cl_uint room,
                          cl_device_id *parts, cl_uint *count) {
    return device == &the_device ? CL_INVALID_VALUE : CL_INVALID_DEVICE;
}
cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *on_device, cl_ulong *on_host) {
    return device == &the_device ? CL_INVALID_OPERATION : CL_INVALID_DEVICE;
}
cl_int clGetHostTimer(cl_device_id device, cl_ulong *on_host) {
    return device == &the_device ? CL_INVALID_OPERATION : CL_INVALID_DEVICE;
}
cl_int clSetDefaultDeviceCommandQueue(cl_context c, cl_device_id device, cl_command_queue q) {
    return lacking(c, CONTEXT, CL_INVALID_CONTEXT);
}
cl_int clSetCommandQueueProperty(cl_command_queue q, cl_command_queue_properties properties, cl_bool enables,
                                 cl_command_queue_properties *old) {
    return refuse_command(q);
}

/* ---- OpenGL. No context was made from one of its own. ---- */

cl_mem clCreateFromGLBuffer(cl_context c, cl_mem_flags flags, cl_GLuint name, cl_int *errcode) {
    return made(NULL, CL_INVALID_CONTEXT, errcode);
}
cl_mem clCreateFromGLRenderbuffer(cl_context c, cl_mem_flags flags, cl_GLuint name, cl_int *errcode) {
    return made(NULL, CL_INVALID_CONTEXT, errcode);
}
cl_mem clCreateFromGLTexture(cl_context c, cl_mem_flags flags, cl_GLenum target, cl_GLint level, cl_GLuint name,
                             cl_int *errcode) {
    return made(NULL, CL_INVALID_CONTEXT, errcode);
}
cl_mem clCreateFromGLTexture2D(cl_context c, cl_mem_flags flags, cl_GLenum target, cl_GLint level, cl_GLuint name,
                               cl_int *errcode) {
    return made(NULL, CL_INVALID_CONTEXT, errcode);
}
cl_mem clCreateFromGLTexture3D(cl_context c, cl_mem_flags flags, cl_GLenum target, cl_GLint level, cl_GLuint name,
                               cl_int *errcode) {
    return made(NULL, CL_INVALID_CONTEXT, errcode);
}
cl_int clGetGLObjectInfo(cl_mem m, cl_gl_object_type *type, cl_GLuint *name) { return CL_INVALID_GL_OBJECT; }
cl_int clGetGLTextureInfo(cl_mem m, cl_gl_texture_info what, size_t room, void *value, size_t *size) {
    return CL_INVALID_GL_OBJECT;
}
cl_int clEnqueueAcquireGLObjects(cl_command_queue q, cl_uint number, const cl_mem *all, cl_uint count,
                                 const cl_event *list, cl_event *event) {
    return CL_INVALID_CONTEXT;
}
cl_int clEnqueueReleaseGLObjects(cl_command_queue q, cl_uint number, const cl_mem *all, cl_uint count,
                                 const cl_event *list, cl_event *event) {
    return CL_INVALID_CONTEXT;
}
cl_int clGetGLContextInfoKHR(const cl_context_properties *properties, cl_gl_context_info what, size_t room, void *value,
                             size_t *size) {
    return CL_INVALID_OPERATION;
}

/* ---- Extensions that loaders export, so that programs which are linked with them start. ---- */

cl_event clCreateEventFromGLsyncKHR(cl_context c, cl_GLsync sync, cl_int *errcode) { return refuse(c, errcode); }
cl_event clCreateEventFromEGLSyncKHR(cl_context c, CLeglSyncKHR sync, CLeglDisplayKHR display, cl_int *errcode) {
    return refuse(c, errcode);
}
cl_mem clCreateFromEGLImageKHR(cl_context c, CLeglDisplayKHR display, CLeglImageKHR image, cl_mem_flags flags,
                               const cl_egl_image_properties_khr *properties, cl_int *errcode) {
    return refuse(c, errcode);
}
cl_int clEnqueueAcquireEGLObjectsKHR(cl_command_queue q, cl_uint number, const cl_mem *all, cl_uint count,
                                     const cl_event *list, cl_event *event) {
    return refuse_command(q);
}
cl_int clEnqueueReleaseEGLObjectsKHR(cl_command_queue q, cl_uint number, const cl_mem *all, cl_uint count,
                                     const cl_event *list, cl_event *event) {
    return refuse_command(q);
}
cl_int clCreateSubDevicesEXT(cl_device_id device, const cl_device_partition_property_ext *properties, cl_uint room,
                             cl_device_id *devices, cl_uint *count) {
    return CL_INVALID_VALUE;
}
cl_int clRetainDeviceEXT(cl_device_id device) { return clRetainDevice(device); }
cl_int clReleaseDeviceEXT(cl_device_id device) { return clReleaseDevice(device); }
cl_int clGetKernelSubGroupInfoKHR(cl_kernel k, cl_device_id device, cl_kernel_sub_group_info what, size_t input_bytes,
                                  const void *input, size_t room, void *value, size_t *size) {
    return lacking(k, KERNEL, CL_INVALID_KERNEL);
}
// NOLINTEND(misc-unused-parameters, readability-non-const-parameter)
