/* Addressing and filtering, as section 8 of the OpenCL 1.2 specification has them. INDEX is int or long, and pixels.h
 * says what comes with this text. `size` is an image_size. Samplers are sums of CLK_ constants.
 *
 * Every coordinate is clamped before it is used, so that no read leaves the image, and the analysis can see that. */

#define INLINE static inline __attribute__((always_inline))
#define IMAGE_TAIL int8 size, int format
#define ADDRESSING(sampler) ((sampler) & 0xE)

INLINE int yoke_get_image_width(global const uchar *pixels, IMAGE_TAIL) { return size.s0; }
INLINE int yoke_get_image_height(global const uchar *pixels, IMAGE_TAIL) { return size.s1; }
INLINE int yoke_get_image_depth(global const uchar *pixels, IMAGE_TAIL) { return size.s2; }
INLINE int yoke_get_image_channel_order(global const uchar *pixels, IMAGE_TAIL) { return format >> 16; }
INLINE int yoke_get_image_channel_data_type(global const uchar *pixels, IMAGE_TAIL) { return format & 0xFFFF; }
INLINE int2 yoke_get_image_dim2(global const uchar *pixels, IMAGE_TAIL) { return size.s01; }
INLINE int4 yoke_get_image_dim3(global const uchar *pixels, IMAGE_TAIL) { return (int4)(size.s012, 0); }
INLINE size_t yoke_get_image_array_size1(global const uchar *pixels, IMAGE_TAIL) { return size.s1; }
INLINE size_t yoke_get_image_array_size2(global const uchar *pixels, IMAGE_TAIL) { return size.s2; }

INLINE INDEX yoke_pixel_index(int8 size, int x, int y, int z) { return ((INDEX)z * size.s4 + y) * size.s3 + x; }
INLINE int yoke_edge(int i, int count) { return clamp(i, 0, count - 1); }
INLINE int yoke_is_within(int i, int count) { return (i >= 0) & (i < count); }
INLINE int yoke_has_border(int sampler) { return ADDRESSING(sampler) == CLK_ADDRESS_CLAMP; }

/* Only normalized coordinates can repeat. */
INLINE int yoke_repeats(int sampler, int mode) {
    return (sampler & CLK_NORMALIZED_COORDS_TRUE) && ADDRESSING(sampler) == mode;
}

/* In pixels, and no further out than makes a difference, so that it fits in an int. */
INLINE float yoke_position(int sampler, float s, int count) {
    if (yoke_repeats(sampler, CLK_ADDRESS_REPEAT)) s -= floor(s);
    if (yoke_repeats(sampler, CLK_ADDRESS_MIRRORED_REPEAT)) s = fabs(s - 2.0f * rint(0.5f * s));
    if (sampler & CLK_NORMALIZED_COORDS_TRUE) s *= (float)count;
    return clamp(s, -1.0f, (float)count + 1.0f);
}

INLINE int yoke_wrap(int sampler, int i, int count) {
    if (!yoke_repeats(sampler, CLK_ADDRESS_REPEAT)) return i;
    return i < 0 ? i + count : i >= count ? i - count : i;
}

INLINE int yoke_nearest(int sampler, float s, int count) {
    return yoke_wrap(sampler, (int)floor(yoke_position(sampler, s, count)), count);
}

INLINE int yoke_layer(float s, int count) { return (int)rint(clamp(s, 0.0f, (float)(count - 1))); }

/* A shape says what each of the three coordinates is: an axis, the number of a layer, or absent. These take the last
 * two out of a coordinate `c`, and tell whether the sampler applies. */
#define HAS_AXIS 1
#define HAS_LAYER 0
#define HAS_NONE 0
#define WHOLE_AXIS(c) c
#define WHOLE_LAYER(c) c
#define WHOLE_NONE(c) 0
#define NEAREST_AXIS(c, count) yoke_nearest(sampler, c, count)
#define NEAREST_LAYER(c, count) yoke_layer(c, count)
#define NEAREST_NONE(c, count) 0

/* Declares the two pixels along an axis that a linear filter mixes, and the weight of the second. */
#define BETWEEN_AXIS(i, c, count)                                                                                      \
    float i##_at = yoke_position(sampler, c, count) - 0.5f, i##_floor = floor(i##_at), i##_weight = i##_at - i##_floor; \
    int i##0 = yoke_wrap(sampler, (int)i##_floor, count), i##1 = yoke_wrap(sampler, (int)i##_floor + 1, count);
#define BETWEEN_LAYER(i, c, count) int i##0 = yoke_layer(c, count);
#define BETWEEN_NONE(i, c, count) int i##0 = 0;

#define MIX(i, first, second) ((1.0f - i##_weight) * (first) + i##_weight * (second))
#define MIX_AXIS MIX
#define MIX_LAYER(i, first, second) (first)
#define MIX_NONE(i, first, second) (first)
#define ROW(name, y, z) MIX(x, name##_pixel(pixels, sampler, x0, y, z, size, format),                                  \
                            name##_pixel(pixels, sampler, x1, y, z, size, format))
#define SLICE(name, Y, z) MIX_##Y(y, ROW(name, y0, z), ROW(name, y1, z))

/* The border is black, and opaque if there is no alpha channel: just what channels of zeros give. */
#define READS(name, LANE, RESULT, N, X, Y, Z)                                                                          \
    INLINE LANE##4 name##_pixel(global const uchar *pixels, int sampler, int x, int y, int z, IMAGE_TAIL) {            \
        INDEX at = yoke_pixel_index(size, yoke_edge(x, size.s0), WHOLE_##Y(yoke_edge(y, size.s1)),                     \
                                    WHOLE_##Z(yoke_edge(z, size.s2)));                                                 \
        LANE##4 c = yoke_load_##LANE(pixels, format, at);                                                              \
        if (!yoke_has_border(sampler)) return c;                                                                       \
        int is_inside = yoke_is_within(x, size.s0) & (!HAS_##Y | yoke_is_within(y, size.s1)) &                         \
                        (!HAS_##Z | yoke_is_within(z, size.s2));                                                       \
        return select((LANE##4)0, c, (int4)-is_inside);                                                                \
    }                                                                                                                  \
    INLINE RESULT##4 name##_whole(global const uchar *pixels, int sampler, int##N c, IMAGE_TAIL) {                     \
        LANE##4 channels = name##_pixel(pixels, sampler, X, WHOLE_##Y(c.y), WHOLE_##Z(c.z), size, format);             \
        return convert_##RESULT##4(yoke_colour_##LANE(format, channels));                                              \
    }                                                                                                                  \
    INLINE RESULT##4 name##_plain(global const uchar *pixels, int##N c, IMAGE_TAIL) {                                  \
        return name##_whole(pixels, CLK_ADDRESS_NONE, c, size, format);                                                \
    }                                                                                                                  \
    INLINE RESULT##4 name##_real(global const uchar *pixels, int sampler, float##N c, IMAGE_TAIL) {                    \
        FILTER_##LANE(name, RESULT, X, Y, Z)                                                                           \
        LANE##4 channels = name##_pixel(pixels, sampler, NEAREST_AXIS(X, size.s0), NEAREST_##Y(c.y, size.s1),          \
                                        NEAREST_##Z(c.z, size.s2), size, format);                                      \
        return convert_##RESULT##4(yoke_colour_##LANE(format, channels));                                              \
    }

#define FILTER_int(name, RESULT, X, Y, Z)
#define FILTER_uint(name, RESULT, X, Y, Z)
#define FILTER_float(name, RESULT, X, Y, Z)                                                                            \
    if (sampler & CLK_FILTER_LINEAR) {                                                                                 \
        BETWEEN_AXIS(x, X, size.s0) BETWEEN_##Y(y, c.y, size.s1) BETWEEN_##Z(z, c.z, size.s2)                          \
        float4 mixed = MIX_##Z(z, SLICE(name, Y, z0), SLICE(name, Y, z1));                                             \
        return convert_##RESULT##4(yoke_colour_float(format, mixed));                                                  \
    }

/* A write outside the image is dropped, as on GPUs. So is one to a layer that it lacks. */
#define WRITE(name, LANE, GIVEN, N, X, Y, Z, ...)                                                                      \
    INLINE void name(global uchar *pixels, int##N c, GIVEN##4 given, IMAGE_TAIL) {                                     \
        int x = X, y = WHOLE_##Y(c.y), z = WHOLE_##Z(c.z);                                                             \
        if (x < 0 || x >= size.s0 || y < 0 || y >= size.s1 || z < 0 || z >= size.s2) return;                           \
        LANE##4 colour = convert_##LANE##4(given);                                                                     \
        INDEX at = yoke_pixel_index(size, x, y, z);                                                                    \
        __VA_ARGS__                                                                                                    \
    }
