/* An OpenCL program that knows nothing of Yoke. It prints its platforms, a result and its arguments, and exits with 42.
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <windows.h>

int wmain(int argc, wchar_t **argv) {
    const char *source = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }";
    cl_platform_id platform;
    cl_device_id device;
    cl_uint count;
    char name[256];
    int x[] = {1, 2, 3};
    if (clGetPlatformIDs(1, &platform, &count) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 1;
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "twice", NULL);
    cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, x, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){3}, NULL, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof x, x, 0, NULL, NULL);
    printf("%u %s %d %d %d\n", count, name, x[0], x[1], x[2]);
    for (int i = 1; i < argc; i++)
        if (WideCharToMultiByte(CP_UTF8, 0, argv[i], -1, name, sizeof name, NULL, NULL)) printf("[%s]\n", name);
    return 42;
}
