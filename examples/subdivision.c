/* Adaptive Mandelbrot subdivision, with kernels that launch kernels. A square whose border has one depth is filled; any
 * other is cut in four, until it is small enough to draw pixel by pixel. */
#include <stdio.h>
#include <stdlib.h>
#include <yoke.h>

enum { SIDE = 1024, FIRST_SQUARE = 256 };

static const char source[] =
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "int depth_at(int2 pixel) {\n"
    "    float2 c = convert_float2(pixel) * (2.5f / SIDE) - (float2)(2, 1.25f), z = 0;\n"
    "    int depth = 0;\n"
    "    for (; depth < 256 && z.x * z.x + z.y * z.y < 4; depth++) z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) "
    "+ c;\n"
    "    return depth;\n"
    "}\n"
    "int2 own_id(void) { return (int2)(get_global_id(0), get_global_id(1)); }\n"
    "void paint(global int *image, int2 pixel, int depth) {\n"
    "    image[pixel.y * SIDE + pixel.x] = depth < 0 ? depth_at(pixel) : depth;\n"
    "}\n"
    "int depth_of_border(int2 corner, int size) {\n"
    "    int depth = depth_at(corner), last = size - 1;\n"
    "    for (int i = 0; i < size; i++)\n"
    "        if (depth_at(corner + (int2)(i, 0)) != depth || depth_at(corner + (int2)(i, last)) != depth ||\n"
    "            depth_at(corner + (int2)(0, i)) != depth || depth_at(corner + (int2)(last, i)) != depth)\n"
    "            return -1;\n"
    "    return depth;\n"
    "}\n"
    "#define LAUNCH(work) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_2D(range), ^{ work; "
    "})\n"
    /* OpenCL C has no recursion, so each level is a function. A full queue refuses a launch. */
    "#define LEVEL(name, size, cuts, next) void name(global int *image, int2 origin) { \\\n"
    "    int2 corner = origin + own_id() * size; \\\n"
    "    int depth = depth_of_border(corner, size); \\\n"
    "    size_t side = cuts && depth < 0 ? 2 : size, range[] = {side, side}; \\\n"
    "    if (side == 2 ? LAUNCH(next) : LAUNCH(paint(image, corner + own_id(), depth))) \\\n"
    "        for (int i = 0; i < size * size; i++) paint(image, corner + (int2)(i % size, i / size), depth); }\n"
    "LEVEL(small, (FIRST / 4), 0, )\n"
    "LEVEL(middle, (FIRST / 2), 1, small(image, corner))\n"
    "LEVEL(large, FIRST, 1, middle(image, corner))\n"
    "kernel void subdivide(global int *image) { large(image, 0); }\n"
    "kernel void each_pixel(global int *image) { paint(image, own_id(), -1); }\n";

static int adaptive[SIDE * SIDE], plain[SIDE * SIDE];

int main(void) {
    char defines[64];
    snprintf(defines, sizeof defines, "-DSIDE=%d -DFIRST=%d", SIDE, FIRST_SQUARE);
    yoke_context *devices = yoke_open(NULL);
    yoke_program *program =
        yoke_compile(devices, source, YOKE_COMPILE_OPTIONS(.name = "subdivision", .opencl_options = defines));
    size_t pixels = (size_t)SIDE * SIDE, same = 0;
    if (yoke_run(program, YOKE_LAUNCH(.kernel = "subdivide", .global = {SIDE / FIRST_SQUARE, SIDE / FIRST_SQUARE},
                                      YOKE_ARGS(yoke_host(adaptive, pixels)))) ||
        yoke_run(program,
                 YOKE_LAUNCH(.kernel = "each_pixel", .global = {SIDE, SIDE}, YOKE_ARGS(yoke_host(plain, pixels))))) {
        fprintf(stderr, "%s\n", yoke_error());
        yoke_close(devices);
        return EXIT_FAILURE;
    }
    yoke_close(devices);

    /* A filament can slip between two pixels of a border. */
    for (size_t i = 0; i < pixels; i++) same += adaptive[i] == plain[i];
    printf("Subdivision agrees with the plain picture in %zu of %zu pixels.\n", same, pixels);
    return same > pixels - pixels / 1000 ? EXIT_SUCCESS : EXIT_FAILURE;
}
