/* A plain OpenCL program. It lists the platforms, and runs three kernels on Yoke's device of the type in argv[1].
 * With a second argument it saves its binary there, or loads it if it exists. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *source = "kernel void fill(global int *x) { x[get_global_id(0)] = 2; }\n"
                            "kernel void ticket(global int *x) { x[1 + atomic_inc(x) % 8] = 7; }\n"
                            "kernel void say(global int *x) { printf(\"count %d\\n\", x[0]); }\n";

static void check(cl_int code) {
    if (code) printf("error %d\n", code), exit(1);
}

static cl_program build(cl_context context, cl_device_id device, const char *path) {
    static unsigned char bytes[1 << 20];
    cl_int code;
    FILE *file = path ? fopen(path, "rb") : NULL;
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    cl_program program =
        file ? clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char *[]){bytes}, NULL, &code)
             : clCreateProgramWithSource(context, 1, &source, NULL, &code);
    check(code ? code : clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    if (path && !file && (file = fopen(path, "wb"))) {
        check(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
        check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(void *), &(void *){bytes}, NULL));
        fwrite(bytes, 1, size, file);
    }
    if (file) fclose(file);
    return program;
}

int main(int argc, char **argv) {
    cl_platform_id platforms[8], yoke = NULL;
    cl_device_id device = NULL;
    cl_uint count;
    cl_device_type wanted = strtoul(argv[1], NULL, 10), type;
    char name[256];
    check(clGetPlatformIDs(8, platforms, &count));
    for (cl_uint i = 0; i < count; i++) {
        check(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
        printf("platform %s\n", name);
        if (!strcmp(name, "Yoke")) yoke = platforms[i];
    }
    check(yoke ? clGetDeviceIDs(yoke, wanted, 1, &device, NULL) : CL_INVALID_PLATFORM);
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    check(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    printf("device %s%s\n", name, type == wanted ? "" : " of another type");

    cl_int code;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(code);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = build(context, device, argc > 2 ? argv[2] : NULL);
    cl_mem x = clCreateBuffer(context, 0, 1000000 * sizeof(int), NULL, NULL);
    for (size_t i = 0; i < 3; i++) {
        cl_kernel k = clCreateKernel(program, (const char *[]){"fill", "ticket", "say"}[i], NULL);
        check(clSetKernelArg(k, 0, sizeof x, &x));
        check(clEnqueueNDRangeKernel(queue, k, 1, NULL, (size_t[]){1000000, 1000, 1} + i, NULL, 0, NULL, NULL));
    }
    static int all[1000000];
    check(clEnqueueReadBuffer(queue, x, CL_TRUE, 0, sizeof all, all, 0, NULL, NULL));
    return all[1] != 7 || all[999999] != 2;
}
