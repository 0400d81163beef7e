/* Images and samplers, against the specification's formulas on the host. */
#include <math.h>

#include "support/support.h"

static const char source[] = SOURCE(
    typedef sampler_t how, unused; const how edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

    float4 __attribute__((overloadable)) at(read_only image2d_t, int, int);
    float4 __attribute__((overloadable)) at(read_only image3d_t from, int x, int y) { return -1; }

    kernel void blur(read_only image2d_t in, write_only image2d_t out) {
        int x = get_global_id(0), y = get_global_id(1);
        write_imagef(out, (int2)(x, y),
                     (at(in, x, y - 1) + at(in, x, y + 1) + at(in, x - 1, y) + at(in, x + 1, y)) / 4);
    }

    float4 __attribute__((overloadable))
    at(read_only image2d_t from, int x, int y) { return read_imagef((from), edge, (int2)(x, y)); }

    kernel void sample(image1d_t line, image1d_array_t lines, image2d_t flat, image2d_array_t flats, image3d_t solid,
                       sampler_t s, global const float4 *where, global float4 *out) {
        size_t i = get_global_id(0);
        float4 c = where[i];
        out[5 * i] = read_imagef(line, s, c.x);
        out[5 * i + 1] = read_imagef(lines, s, c.xw);
        out[5 * i + 2] = read_imagef(flat, s, c.xy);
        out[5 * i + 3] = read_imagef(flats, s, c.xyww);
        out[5 * i + 4] = read_imagef(solid, s, c);
    }

    void pass(image1d_t in, write_only image1d_t out, global float4 *seen, float4 colour) {
        *seen = read_imagef(in, 0);
        write_imagef(out, 0, colour);
    }

    kernel void reals(image1d_t a, write_only image1d_t a2, image1d_t b, write_only image1d_t b2, image1d_t c,
                      write_only image1d_t c2, image1d_t d, write_only image1d_t d2, global float4 *seen,
                      float4 colour) {
        pass(a, a2, seen, colour), pass(b, b2, seen + 1, colour), pass(c, c2, seen + 2, colour);
        pass(d, d2, seen + 3, colour);
    }

    kernel void integers(image2d_t a, write_only image2d_t a2, image2d_t b, write_only image3d_t b2,
                         global int4 *seen) {
        const sampler_t border = CLK_ADDRESS_CLAMP;
        seen[0] = read_imagei(a, border, (int2)0);
        seen[1] = read_imagei(a, border, (int2)(-1, 0));
        seen[2] = as_int4(read_imageui(b, border, (float2)0.5f));
        seen[3] = get_image_dim(b2);
        seen[4] = (int4)(get_image_dim(a), get_image_channel_order(a) == CLK_RG,
                         get_image_channel_data_type(b) == CLK_UNSIGNED_INT16);
        write_imagei(a2, (int2)0, (int4)(300, -300, 1, 2));
        write_imagei(a2, (int2)(1, 0), 7);
        write_imageui(b2, (int4)(0, 0, 1, 0), (uint4)(70000, 1, 2, 3));
    }

    kernel void bytes(global const uchar4 *in, global float4 *out) {
        size_t i = get_global_id(0);
        float4 c = convert_float4(in[i]);
        out[4 * i] = c, out[4 * i + 1] = c * (1.0f / 255.0f), out[4 * i + 2] = -0.3f * c, out[4 * i + 3] = c * 1e35f;
    }

    kernel void plain(global int *x) { x[get_global_id(0)] = CLK_RGBA; });

enum { W = 64, H = 48 };

static void blur_on_host(const float *in, float *out, int pitch) {
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++)
            out[y * pitch + x] = (in[(y ? y - 1 : 0) * pitch + x] + in[(y + (y < H - 1)) * pitch + x] +
                                  in[y * pitch + (x ? x - 1 : 0)] + in[y * pitch + x + (x < W - 1)]) /
                                 4;
}

static void fill_pattern(float *pixels, size_t count) {
    for (size_t i = 0; i < count; i++) pixels[i] = (float)(i * 7 % 101);
}

#define GREY(...) yoke_arg_image(YOKE_IMAGE(.type = YOKE_F32, .channels = 1, .width = W, .height = H, __VA_ARGS__))

/* CUDA has a short cut for this, which reading a normalized pixel takes too. */
static void every_byte_scales_to_the_same_bits(void **program) {
    const float scales[] = {1, 1.0F / 255.0F, -0.3F, 1e35F};
    static uint8_t in[256][4];
    static float out[256][4][4];
    for (int i = 0; i < 1024; i++) in[i / 4][i % 4] = (uint8_t)(i / 4 + i % 4 * 77);
    assert_ok(YOKE_RUN(*program, "bytes", 256, yoke_host(*in, 1024), yoke_host(**out, 4096)));
    for (int i = 0; i < 4096; i++) {
        uint8_t byte = in[i / 16][i % 4];
        float expected = (float)byte * scales[i / 4 % 4];
        assert_memory_equal(&out[i / 16][i / 4 % 4][i % 4], &expected, sizeof expected);
    }
}

static void pitched_rows_keep_their_gaps(void **program) {
    enum { PITCH = W + 3, COUNT = PITCH * (H - 1) + W };
    static float in[COUNT], out[COUNT], expected[COUNT];
    fill_pattern(in, COUNT);
    for (int i = 0; i < COUNT; i++) out[i] = expected[i] = -1;
    blur_on_host(in, expected, PITCH);
    assert_ok(yoke_run(*program, YOKE_LAUNCH(.kernel = "blur", .global = {W + 8, H + 8}, .chunks = 5,
                                             YOKE_ARGS(GREY(.pixels = in, .row_pitch = sizeof(float[PITCH])),
                                                       GREY(.pixels = out, .row_pitch = sizeof(float[PITCH]))))));
    assert_memory_equal(out, expected, sizeof out);
    assert_null(yoke_last_report()->why_whole);
    assert_string_equal(class_of("out"), "window");
}

static void only_rows_and_their_halo_move(void **state) {
    (void)state;
    static float in[W * H], out[W * H];
    yoke_context *c = open_or_fail("sim,sim");
    assert_ok(
        yoke_run(compile_or_fail(c, source, NULL), YOKE_LAUNCH(.kernel = "blur", .global = {W, H}, .chunks = 2,
                                                               YOKE_ARGS(GREY(.pixels = in), GREY(.pixels = out)))));
    assert_int_equal(devices_that_worked(), 2);
    assert_int_equal(bytes_up(), sizeof(float[H + 2][W]));
    assert_int_equal(bytes_down(), sizeof out);
    yoke_close(c);
}

static void kept_images_swap_in_a_sequence(void **program) {
    static float expected[2][W * H], got[W * H];
    yoke_array *a = yoke_array_create(lineup, COUNT(got), YOKE_F32, 4),
               *b = yoke_array_create(lineup, COUNT(got), YOKE_F32, 4);
    fill_pattern(expected[0], COUNT(got));
    assert_ok(yoke_array_write(a, 0, COUNT(got), expected[0]));
    for (int round = 0; round < 4; round++) blur_on_host(expected[round % 2], expected[1 - round % 2], W);
    yoke_launch step =
        *YOKE_LAUNCH(.kernel = "blur", .global = {W, H}, .chunks = 3, YOKE_ARGS(GREY(.array = a), GREY(.array = b)));
    assert_ok(yoke_sequence_run(
        *program,
        YOKE_SEQUENCE(.steps = &step, .step_count = 1, .rounds = 4, .swaps = (yoke_array *[]){a, b}, .swap_count = 1),
        NULL));
    assert_ok(yoke_array_read(a, 0, COUNT(got), got));
    assert_memory_equal(got, expected[0], sizeof got);
    step.verify = true, step.chunks = 0;
    assert_ok(yoke_array_fill(b, 0, COUNT(got), &(float){0}));
    assert_ok(yoke_run(*program, &step));
    blur_on_host(expected[0], expected[1], W);
    assert_ok(yoke_array_read(b, 0, COUNT(got), got));
    assert_memory_equal(got, expected[1], sizeof got);
    yoke_array_release(a);
    yoke_array_release(b);
}

/* The two pixels along an axis, and the second's weight. -1 is the border. */
typedef struct taps {
    int at[2];
    double weight;
} taps;

static taps taps_for(uint32_t sampling, double s, int count) {
    uint32_t mode = sampling % 8;
    if (mode == YOKE_ADDRESS_REPEAT) s -= floor(s);
    if (mode == YOKE_ADDRESS_MIRRORED_REPEAT) s = fabs(s - 2 * rint(s / 2));
    double u = s * (sampling & YOKE_NORMALIZED_COORDINATES ? count : 1) - (sampling & YOKE_FILTER_LINEAR ? 0.5 : 0);
    taps t = {.weight = sampling & YOKE_FILTER_LINEAR ? u - floor(u) : 0};
    for (int k = 0; k < 2; k++) {
        double i = floor(u) + k;
        t.at[k] = i >= 0 && i < count           ? (int)i
                  : mode == YOKE_ADDRESS_REPEAT ? ((int)i + count) % count
                  : mode == YOKE_ADDRESS_CLAMP  ? -1
                                                : (i < 0 ? 0 : count - 1);
    }
    return t;
}

static taps layer_for(double s, int count) { return (taps){{(int)fmin(fmax(rint(s), 0), count - 1)}, 0}; }

enum { SX = 8, SY = 4, SZ = 2 };

static double filtered(const float *pixels, taps x, taps y, taps z) {
    double sum = 0;
    for (int k = 0; k < 8; k++) {
        int i = x.at[k & 1], j = y.at[k >> 1 & 1], l = z.at[k >> 2];
        double weight =
            (k & 1 ? x.weight : 1 - x.weight) * (k & 2 ? y.weight : 1 - y.weight) * (k & 4 ? z.weight : 1 - z.weight);
        if (i >= 0 && j >= 0 && l >= 0) sum += weight * pixels[(l * SY + j) * SX + i];
    }
    return sum;
}

static void check_sampler(yoke_program *p, uint32_t sampling) {
    enum { POINTS = 500 };
    static float pixels[SX * SY * SZ], where[POINTS][4], got[POINTS][5][4];
    const int sizes[] = {SX, SY, SZ, SY};
    fill_pattern(pixels, COUNT(pixels));
    for (int i = 0; i < POINTS; i++)
        for (int d = 0; d < 4; d++) {
            float s = (float)(i * (17 + 6 * d) % 257) / 64 - 1.5F;
            where[i][d] = d == 3 || !(sampling & YOKE_NORMALIZED_COORDINATES) ? s * (float)sizes[d] : s;
        }
    where[0][0] = sampling % 8 < YOKE_ADDRESS_REPEAT ? 0x1p70F : 0;
#define OF(...) yoke_arg_image(YOKE_IMAGE(.type = YOKE_F32, .channels = 1, .pixels = pixels, .width = SX, __VA_ARGS__))
    assert_ok(yoke_run(p, YOKE_LAUNCH(.kernel = "sample", .global = {POINTS}, .chunks = 3,
                                      YOKE_ARGS(OF(.height = 0), OF(.height = SY), OF(.height = SY),
                                                OF(.height = SY, .depth = SZ), OF(.height = SY, .depth = SZ),
                                                yoke_arg_sampler(sampling), yoke_host(&where[0][0], sizeof where / 4),
                                                yoke_host(&got[0][0][0], sizeof got / 4)))));
    for (int i = 0; i < POINTS; i++) {
        const float *c = where[i];
        taps x = taps_for(sampling, c[0], SX), y = taps_for(sampling, c[1], SY), none = {{0}, 0};
        double expected[] = {filtered(pixels, x, none, none), filtered(pixels, x, layer_for(c[3], SY), none),
                             filtered(pixels, x, y, none), filtered(pixels, x, y, layer_for(c[3], SZ)),
                             filtered(pixels, x, y, taps_for(sampling, c[2], SZ))};
        for (int k = 0; k < 5; k++)
            if (!(fabs(got[i][k][0] - expected[k]) < 1e-4) || got[i][k][1] != 0 || got[i][k][3] != 1)
                fail_msg("sampling %u, image %d at %g, %g, %g: %g, not %g", sampling, k, c[0], c[1], c[2], got[i][k][0],
                         expected[k]);
    }
}

static void every_sampler_on_every_shape(void **program) {
    for (uint32_t mode = YOKE_ADDRESS_CLAMP_TO_EDGE; mode <= YOKE_ADDRESS_MIRRORED_REPEAT; mode++)
        for (uint32_t rest = 0; rest < 32; rest += 8)
            if (mode < YOKE_ADDRESS_REPEAT || rest & YOKE_NORMALIZED_COORDINATES) check_sampler(*program, mode | rest);
}

typedef struct format_case {
    yoke_image image;
    union {
        uint8_t u8[16];
        int8_t i8[16];
        uint16_t u16[8];
        int16_t i16[8];
        float f32[4];
    } read, written;
    float seen[4];
} format_case;

#define FORMAT(type_, channels_, order_)                                                                               \
    { sizeof(yoke_image), type_, channels_, (type_) < YOKE_F16, .width = 1, .order = YOKE_ORDER_##order_ }

static void formats_convert_as_specified(void **program) {
    const float colour[] = {0.5F, -2, 0.25F, 3};
    format_case cases[] = {
        {FORMAT(YOKE_U8, 4, RGBA), {.u8 = {0, 51, 255, 102}}, {.u8 = {128, 0, 64, 255}}, {0, 0.2F, 1, 0.4F}},
        {FORMAT(YOKE_U8, 4, BGRA), {.u8 = {0, 51, 255, 102}}, {.u8 = {64, 0, 128, 255}}, {1, 0.2F, 0, 0.4F}},
        {FORMAT(YOKE_I8, 4, ARGB), {.i8 = {-128, -127, 127, 0}}, {.i8 = {127, 64, -128, 32}}, {-1, 1, 0, -1}},
        {FORMAT(YOKE_U16, 2, RA), {.u16 = {65535, 13107}}, {.u16 = {32768, 65535}}, {1, 0, 0, 0.2F}},
        {FORMAT(YOKE_I16, 1, A), {.i16 = {32767}}, {.i16 = {32767}}, {0, 0, 0, 1}},
        {FORMAT(YOKE_F16, 4, RGBA),
         {.u16 = {0x3C00, 0xC000, 1, 0x3800}},
         {.u16 = {0x3800, 0xC000, 0x3400, 0x4200}},
         {1, -2, 0x1p-24F, 0.5F}},
        {FORMAT(YOKE_F16, 1, INTENSITY), {.u16 = {0x4200}}, {.u16 = {0x3800}}, {3, 3, 3, 3}},
        {FORMAT(YOKE_F32, 1, LUMINANCE), {.f32 = {7}}, {.f32 = {0.5F}}, {7, 7, 7, 1}},
    };
    for (format_case *four = cases; four < cases + COUNT(cases); four += 4) {
        yoke_image images[8];
        yoke_arg args[10];
        float seen[4][4], written[4][4] = {{0}};
        for (int i = 0; i < 8; i++) {
            images[i] = four[i / 2].image;
            images[i].pixels = i % 2 ? (void *)written[i / 2] : &four[i / 2].read;
            args[i] = yoke_arg_image(&images[i]);
        }
        args[8] = yoke_host(&seen[0][0], 16);
        args[9] = yoke_arg_value(colour, sizeof colour);
        assert_ok(yoke_run(*program, YOKE_LAUNCH(.kernel = "reals", .global = {1}, .args = args, .arg_count = 10)));
        for (int i = 0; i < 4; i++) {
            assert_memory_equal(written[i], &four[i].written, sizeof written[i]);
            for (int k = 0; k < 4; k++) {
                float expected = four[i].seen[k];
                assert_true(fabsf(seen[i][k] - expected) <=
                            (expected == rintf(expected) ? 0 : 1.5e-7F * fabsf(expected)));
            }
        }
    }
}

static void integers_saturate_and_stray_writes_are_dropped(void **program) {
    int8_t a[] = {-5, 6}, a2[] = {0, 0, 9, 9};
    uint16_t b[] = {60000}, b2[] = {1, 1};
    int seen[5][4];
#define ONE(type_, channels_, ...)                                                                                     \
    yoke_arg_image(YOKE_IMAGE(.type = (type_), .channels = (channels_), .width = 1, .height = 1, __VA_ARGS__))
    assert_ok(yoke_run(*program,
                       YOKE_LAUNCH(.kernel = "integers", .global = {1},
                                   YOKE_ARGS(ONE(YOKE_I8, 2, .pixels = a), ONE(YOKE_I8, 2, .pixels = a2),
                                             ONE(YOKE_U16, 1, .pixels = b), ONE(YOKE_U16, 1, .pixels = b2, .depth = 2),
                                             yoke_host(&seen[0][0], 20)))));
    const int expected[5][4] = {{-5, 6, 0, 1}, {0, 0, 0, 1}, {60000, 0, 0, 1}, {1, 1, 2, 0}, {1, 1, 1, 1}};
    assert_memory_equal(seen, expected, sizeof seen);
    assert_memory_equal(a2, ((int8_t[]){127, -128, 9, 9}), sizeof a2);
    assert_memory_equal(b2, ((uint16_t[]){1, 65535}), sizeof b2);
}

static void the_rest_of_the_program_is_as_ever(void **program) {
    int x[2];
    yoke_group_limits limits = {.size = sizeof limits};
    assert_ok(
        yoke_run(*program, YOKE_LAUNCH(.kernel = "plain", .global = {2}, .chunks = 2, YOKE_ARGS(yoke_host(x, 2)))));
    assert_int_equal(x[1], 0x10B5);
    assert_ok(yoke_program_build(*program));
    assert_ok(yoke_kernel_limits(*program, "blur", YOKE_ALL_DEVICES, &limits));
    assert_true(limits.items >= 64);
    assert_int_equal(yoke_kernel_find(*program, "blur")->param_count, 2);
}

static void a_driver_makes_the_images_of_code_that_only_it_reads(void **state) {
    (void)state;
    enum { PITCH = W + 1, COUNT = PITCH * H };
    static float in[W * H], out[COUNT];
    fill_pattern(in, COUNT(in));
    for (const char *const *selector = (const char *[]){"cpu", "sim", NULL}; *selector; selector++) {
        yoke_context *c = open_or_fail(*selector);
        yoke_program *p =
            compile_or_fail(c,
                            "kernel void k(image2d_t in, write_only image2d_t out, sampler_t how) {"
                            "    int2 at = (int2)(get_global_id(0), get_global_id(1));"
                            "    write_imagef(out, at, read_imagef(in, how, at + 1) * __builtin_popcount(3)); }",
                            NULL);
        yoke_array *kept = yoke_array_create(c, COUNT, YOKE_F32, 4);
        assert_ok(yoke_array_fill(kept, 0, COUNT, &(float){-1}));
        assert_ok(yoke_run(
            p, YOKE_LAUNCH(.kernel = "k", .global = {W, H - 1},
                           YOKE_ARGS(GREY(.pixels = in), GREY(.array = kept, .row_pitch = sizeof(float[PITCH])),
                                     yoke_arg_sampler(YOKE_ADDRESS_CLAMP)))));
        assert_contains(yoke_last_report()->why_whole, "only the driver");
        assert_ok(yoke_array_read(kept, 0, COUNT, out));
        for (int x = 0; x < PITCH; x++)
            for (int y = 0; y < H; y++)
                assert_true(out[y * PITCH + x] == (x == W || y == H - 1 ? -1
                                                   : x == W - 1         ? 0
                                                                        : 2 * in[(y + 1) * W + x + 1]));
        yoke_close(c);
    }
}

static void mistakes_are_named(void **state) {
    (void)state;
    static float pixels[W * H];
    yoke_context *c = open_or_fail("cpu");
    yoke_program *p = compile_or_fail(c, source, NULL);
    yoke_array *small = yoke_array_create(c, W, YOKE_F32, 4);
    const struct {
        yoke_arg arg;
        const char *message;
    } cases[] = {{GREY(.array = small), "an image of 12288 bytes, in a kept array of 256"},
                 {GREY(.array = small, .pixels = pixels), "both pixels and a kept array"},
                 {GREY(.pixels = pixels, .row_pitch = W), "row pitch"},
                 {GREY(.pixels = pixels, .slice_pitch = 4), "slice pitch"},
                 {GREY(.pixels = pixels, .order = YOKE_ORDER_BGRA), "of that many channels"},
                 {GREY(.pixels = pixels, .depth = 2), "has a depth"},
                 {yoke_arg_image(YOKE_IMAGE(.type = YOKE_U8, .channels = 3, .width = 1, .height = 1, .pixels = pixels)),
                  "1, 2 or 4 channels"},
                 {yoke_host(pixels, 4), "is of type image2d_t, but is given an array"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(yoke_run(p, YOKE_LAUNCH(.kernel = "blur", .global = {1, 1},
                                               YOKE_ARGS(cases[i].arg, GREY(.pixels = pixels)))),
                       YOKE_ERROR_ARGUMENT, cases[i].message);
    p = compile_or_fail(c, "kernel void k(image2d_t in) {\n write_imagef(in, (int2)0, 1); }", NULL);
    assert_refused(YOKE_RUN(p, "k", 1, GREY(.pixels = pixels)), YOKE_ERROR_COMPILE,
                   ":2:2: error: 'in' is written, so declare it write_only");
    yoke_close(c);
}

int main(void) {
    const struct CMUnitTest everywhere[] = {cmocka_unit_test(pitched_rows_keep_their_gaps),
                                            cmocka_unit_test(kept_images_swap_in_a_sequence),
                                            cmocka_unit_test(every_sampler_on_every_shape),
                                            cmocka_unit_test(formats_convert_as_specified),
                                            cmocka_unit_test(every_byte_scales_to_the_same_bits),
                                            cmocka_unit_test(integers_saturate_and_stray_writes_are_dropped),
                                            cmocka_unit_test(the_rest_of_the_program_is_as_ever)};
    const struct CMUnitTest once[] = {cmocka_unit_test(only_rows_and_their_halo_move),
                                      cmocka_unit_test(a_driver_makes_the_images_of_code_that_only_it_reads),
                                      cmocka_unit_test(mistakes_are_named)};
    return run_on_every_lineup(source, everywhere, COUNT(everywhere)) + cmocka_run_group_tests(once, NULL, NULL);
}
