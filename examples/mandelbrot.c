/* Draws the Mandelbrot set into a PNG. A strip down the left edge shows which device drew each row. */
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <yoke.h>

enum { WIDTH = 1920, HEIGHT = 1200, STRIP = 32, MOST_STEPS = 1000 };

static const char source[] =
    "kernel void draw(global uchar4 *pixels, int width, int height, int most_steps) {\n"
    "    int x = get_global_id(0), y = get_global_id(1), steps = 0;\n"
    "    float2 c = (float2)(x - 0.7f * width, y - 0.5f * height) * (2.4f / height), z = 0;\n"
    "    for (; steps < most_steps && dot(z, z) < 256; steps++)\n"
    "        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;\n"
    "    float shade = sqrt(max(steps + 4 - log2(log2(dot(z, z))), 0.0f));\n"
    "    float3 colour = steps == most_steps ? 0 : 127 + 127 * cos(0.7f * shade + (float3)(2.6f, 3.2f, 3.8f));\n"
    "    pixels[y * width + x] = (uchar4)(convert_uchar3_sat(colour), 255);\n"
    "}\n";

typedef struct pixel {
    uint8_t red, green, blue, alpha;
} pixel;

static const struct {
    const char *name;
    pixel pixel;
} colours[] = {{"green", {60, 200, 90, 255}},
               {"orange", {255, 150, 30, 255}},
               {"blue", {60, 120, 255, 255}},
               {"pink", {255, 90, 180, 255}}};

static void note_rows(void *user, uint32_t device, const uint64_t first[3], const uint64_t count[3]) {
    uint32_t *drawn_by = user;
    for (uint64_t y = first[1]; y < first[1] + count[1]; y++) drawn_by[y] = device;
}

static int save(const char *path, pixel *pixels, const uint32_t *drawn_by) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < STRIP; x++) pixels[y * WIDTH + x] = colours[drawn_by[y] % 4].pixel;
    png_image image = {.version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGBA};
    if (!png_image_write_to_file(&image, path, 0, pixels, 0, NULL))
        return fprintf(stderr, "cannot write %s: %s\n", path, image.message) != 0;
    const yoke_report *report = yoke_last_report();
    for (uint32_t d = 0; d < report->device_count; d++)
        printf("%5.1f%% on %s (%s)\n", 100.0 * (double)report->devices[d]->items / (WIDTH * HEIGHT),
               report->devices[d]->name, colours[d % 4].name);
    printf("Drew %s in %.0f ms\n", path, report->seconds * 1e3);
    return 0;
}

int main(int argc, char **argv) {
    static pixel pixels[WIDTH * HEIGHT];
    static uint32_t drawn_by[HEIGHT];
    yoke_context *devices = yoke_open(NULL);
    yoke_program *program = yoke_compile(devices, source, NULL);
    int failed =
        yoke_program_build(program) ||
        yoke_run(program,
                 YOKE_LAUNCH(.kernel = "draw", .global = {WIDTH, HEIGHT}, .chunk_done = note_rows, .user = drawn_by,
                             YOKE_ARGS(yoke_host(pixels, sizeof pixels / sizeof *pixels), WIDTH, HEIGHT, MOST_STEPS)));
    if (failed)
        fprintf(stderr, "%s\n", yoke_error());
    else
        failed = save(argc > 1 ? argv[1] : "mandelbrot.png", pixels, drawn_by);
    yoke_close(devices);
    return failed;
}
