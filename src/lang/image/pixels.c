#include "lang/image/pixels.h"

uint32_t format_code(pixel_format f) { return find_order(f.order, f.channels)->opencl << 16 | opencl_channel_type(f); }

static const char *channel_name(pixel_format f) { return scalar_type((type_kind)(T_CHAR + f.type - YOKE_I8))->name; }
static const char *lanes_suffix(pixel_format f) { return f.channels == 1 ? "" : f.channels == 2 ? "2" : "4"; }
static bool is_scaled(pixel_format f, const char *lane) { return f.normalized && same_text(lane, "float"); }

/* Of a channel of 8 or 16 bits. */
static int largest_value(pixel_format f) {
    return (channel_bytes(f) == 1 ? UINT8_MAX : UINT16_MAX) >> (f.type == YOKE_I8 || f.type == YOKE_I16);
}

/* OpenCL leaves it undefined to read or write 32-bit channels as another type. GPUs move the bits. */
static const char *conversion_for(pixel_format f) { return channel_bytes(f) == 4 ? "as" : "convert"; }

static void write_load(writer *w, pixel_format f, const char *lane) {
    bool is_half = f.type == YOKE_F16, has_floor = is_scaled(f, lane) && (f.type == YOKE_I8 || f.type == YOKE_I16);
    const char *n = lanes_suffix(f);
    write_format(w, "return %s%s_%s4((%s4)(", has_floor ? "fmax(" : "", conversion_for(f), lane,
                 is_half ? "float" : channel_name(f));
    if (is_half)
        write_format(w, "vload%s_half%s(at, (global const half *)pixels)", *n ? "a" : "", n);
    else
        write_format(w, "((global const %s%s *)pixels)[at]", channel_name(f), n);
    for (int i = f.channels; i < 4; i++) write_text(w, ", 0");
    write_text(w, "))");
    if (has_floor) write_format(w, ", -%d.0f)", largest_value(f));
    write_text(w, ";");
}

static void write_colour(writer *w, pixel_format f, const char *lane) {
    const char *read = find_order(f.order, f.channels)->read;
    if (is_scaled(f, lane)) write_format(w, "c *= 1.0f / %d.0f; ", largest_value(f));
    write_format(w, "return (%s4)(", lane);
    for (int i = 0; i < 4; i++) write_format(w, "%s%s%c", i ? ", " : "", read[i] > '1' ? "c." : "", read[i]);
    write_text(w, ");");
}

static void write_one_store(writer *w, pixel_format f, const char *lane) {
    const char *n = lanes_suffix(f), *stored = find_order(f.order, f.channels)->stored, *name = channel_name(f);
    if (f.type == YOKE_F16)
        return write_format(w, "vstore%s_half%s_rte(convert_float%s(colour.%s), at, (global half *)pixels);",
                            *n ? "a" : "", n, n, stored);
    write_format(w, "((global %s%s *)pixels)[at] = %s_%s%s", name, n, conversion_for(f), name, n);
    if (is_scaled(f, lane))
        write_format(w, "_sat_rte(colour.%s * %d.0f);", stored, largest_value(f));
    else
        write_format(w, "%s(colour.%s);", channel_bytes(f) == 4 ? "" : "_sat", stored);
}

/* The format is a constant once calls are inlined, so only one branch is left. */
static void write_cases(writer *w, image_formats formats, const char *lane,
                        void (*write_case)(writer *, pixel_format, const char *)) {
    for (size_t i = formats.count; i--;) {
        uint32_t code = format_code(formats.items[i]);
        size_t first = 0;
        while (format_code(formats.items[first]) != code) first++;
        if (first < i) continue;
        if (i) write_format(w, "if (format == %#x) ", code);
        write_text(w, "{ ");
        write_case(w, formats.items[i], lane);
        write_text(w, i ? " } else " : " }");
    }
}

void write_loads(writer *w, image_formats formats, const char *lane) {
    write_format(w, "INLINE %s4 yoke_load_%s(global const uchar *pixels, int format, INDEX at) { ", lane, lane);
    write_cases(w, formats, lane, write_load);
    write_format(w, " } INLINE %s4 yoke_colour_%s(int format, %s4 c) { ", lane, lane, lane);
    write_cases(w, formats, lane, write_colour);
    write_text(w, " }\n");
}

void write_store(writer *w, image_formats formats, const char *lane) { write_cases(w, formats, lane, write_one_store); }
