/* A pipeline of three stages finds what moves in a film: grey, the difference from the frame before, and a count. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yoke.h>

enum { WIDTH = 640, HEIGHT = 480, PIXELS = WIDTH * HEIGHT, FRAMES = 40, SQUARE = 20 };

static const char source[] = "kernel void grey(global const uchar4 *colour, global uchar *out) {\n"
                             "    uchar4 pixel = colour[get_global_id(0)];\n"
                             "    out[get_global_id(0)] = (pixel.x + 2 * pixel.y + pixel.z) / 4;\n"
                             "}\n"
                             "kernel void change(global const uchar *now, global uchar *before, global uchar *out) {\n"
                             "    size_t i = get_global_id(0);\n"
                             "    out[i] = abs_diff(now[i], before[i]) > 50;\n"
                             "    before[i] = now[i];\n"
                             "}\n";

static int count_changes(void *user, const void *in, void *out) {
    (void)user;
    int *count = out;
    *count = 0;
    for (int i = 0; i < PIXELS; i++) *count += ((const unsigned char *)in)[i];
    return 0;
}

/* A white square, one pixel further right in each frame. */
static const void *film(int frame) {
    static unsigned char pixels[HEIGHT][WIDTH][4];
    memset(pixels, 0, sizeof pixels);
    for (int y = 0; y < SQUARE; y++) memset(pixels[y][frame], 255, 4UL * SQUARE);
    return pixels;
}

int main(void) {
    yoke_context *devices = yoke_open(NULL);
    yoke_program *program = yoke_compile(devices, source, NULL);
    yoke_array *before = yoke_array_create(devices, PIXELS, YOKE_U8, 1);
    yoke_frame colour = {4UL * PIXELS, 1, YOKE_U8, 0}, grey = {PIXELS, 1, YOKE_U8, 0};
    yoke_stage stages[] = {
        {sizeof(yoke_stage), 1, program,
         YOKE_LAUNCH(.kernel = "grey", .global = {PIXELS}, YOKE_ARGS(yoke_arg_stage_input(), yoke_arg_stage_output())),
         .output = grey},
        {sizeof(yoke_stage), 1, program,
         YOKE_LAUNCH(.kernel = "change", .global = {PIXELS},
                     YOKE_ARGS(yoke_arg_stage_input(), before, yoke_arg_stage_output())),
         .output = grey},
        {sizeof(yoke_stage), .function = count_changes, .output = {1, sizeof(int), YOKE_I32, 0}}};
    yoke_pipeline *pipeline = yoke_pipeline_create(devices, &colour, stages, 3);

    /* Some frames ahead, so that every stage has work. */
    int right = 0, failed = 0, changed;
    for (int pushed = 0, popped = 0; popped < FRAMES && !failed;) {
        if (pushed < FRAMES && pushed < popped + 6)
            failed = yoke_pipeline_push(pipeline, film(pushed++));
        else if (!(failed = yoke_pipeline_pop(pipeline, &changed)))
            right += changed == (popped++ ? 2 * SQUARE : SQUARE * SQUARE);
    }
    if (failed) fprintf(stderr, "%s\n", yoke_error());
    printf("%d of %d frames show the right motion.\n", right, FRAMES);
    yoke_pipeline_release(pipeline);
    yoke_close(devices);
    return right == FRAMES ? EXIT_SUCCESS : EXIT_FAILURE;
}
