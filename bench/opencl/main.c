/* Usage: bench_opencl PROGRAM PLATFORM [DIVIDE], where PLATFORM is part of a name. Prints the seconds from the first
 * write to the last read, the seconds before that for the context and the build, and a checksum or samples. */
#include <time.h>

#include "plain.h"

extern const char opencl_kernels[];
cl_command_queue queue;
static cl_context context;
static cl_program program;
static double setting_up, begun;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void check(cl_int code) {
    if (code) fprintf(stderr, "OpenCL gave error %d\n", code), exit(EXIT_FAILURE);
}

void *allocate(size_t bytes) {
    void *memory = malloc(bytes);
    check(memory ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
    explicit_bzero(memory, bytes);
    return memory;
}

uint32_t random_word(void) {
    static uint64_t state = 1;
    return (uint32_t)((state = state * 6364136223846793005 + 1442695040888963407) >> 32);
}

void begin(void) { begun = now(); }

void finish(const uint32_t *result, size_t count) {
    double seconds = now() - begun;
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) sum = sum * 31 + result[i];
    printf("%f %f %lu\n", seconds, setting_up, sum);
}

void finish_roughly(const uint8_t *result, size_t count) {
    printf("%f %f ", now() - begun, setting_up);
    for (int i = 0; i < 256; i++) printf("%d%c", result[random_word() % count], i < 255 ? ',' : '\n');
}

cl_kernel kernel_named(const char *name) {
    cl_int code;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    return check(code), kernel;
}

cl_mem buffer_from(const void *contents, size_t bytes) {
    cl_int code;
    cl_mem buffer = clCreateBuffer(context, contents ? CL_MEM_COPY_HOST_PTR : 0, bytes, (void *)contents, &code);
    return check(code), buffer;
}

cl_mem image_of(cl_mem_flags flags, const size_t *size) {
    cl_int code;
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, size[0], .image_height = size[1]};
    cl_mem image = clCreateImage(context, flags, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &shape, NULL, &code);
    return check(code), image;
}

void read_buffer(cl_mem buffer, void *out, size_t bytes) {
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, out, 0, NULL, NULL));
}

void launch(cl_kernel kernel, cl_uint dimensions, const size_t *global, const size_t *local) {
    check(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, 0, NULL, NULL));
}

static void set_up(const char *wanted) {
    cl_platform_id platforms[16];
    cl_device_id device = NULL;
    cl_uint count;
    cl_int code;
    check(clGetPlatformIDs(16, platforms, &count));
    for (cl_uint i = 0; i < count && i < 16 && !device; i++) {
        char name[256];
        check(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
        if (strstr(name, wanted)) check(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    }
    if (!device) fprintf(stderr, "No platform has '%s' in its name.\n", wanted), exit(EXIT_FAILURE);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    if (!code) queue = clCreateCommandQueue(context, device, 0, &code);
    if (!code) program = clCreateProgramWithSource(context, 1, (const char *[]){opencl_kernels}, NULL, &code);
    check(code ? code : clBuildProgram(program, 1, &device, NULL, NULL, NULL));
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(int divide);
    } all[] = {{"clusters", clusters},  {"alignment", alignment}, {"search", search},           {"life", life},
               {"frames", frames},      {"resize", resize},       {"resize_kept", resize_kept}, {"blur", blur},
               {"blur_kept", blur_kept}};
    int divide = argc > 3 ? atoi(argv[3]) : 1;
    for (size_t i = 0; argc > 2 && divide > 0 && i < sizeof all / sizeof *all; i++) {
        if (strcmp(all[i].name, argv[1]) != 0) continue;
        double start = now();
        set_up(argv[2]);
        setting_up = now() - start;
        return all[i].run(divide), 0;
    }
    fputs("Usage: bench_opencl PROGRAM PLATFORM [DIVIDE]. The programs:", stderr);
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) fprintf(stderr, " %s", all[i].name);
    return fputs("\n", stderr), 2;
}
