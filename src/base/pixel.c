#include "base/pixel.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

const channel_order *find_order(uint32_t order, uint32_t channels) {
    static const channel_order all[] = {
        {YOKE_ORDER_RGBA, 4, CL_RGBA, "xyzw", "xyzw"},
        {YOKE_ORDER_RGBA, 2, CL_RG, "xy01", "xy"},
        {YOKE_ORDER_RGBA, 1, CL_R, "x001", "x"},
        {YOKE_ORDER_BGRA, 4, CL_BGRA, "zyxw", "zyxw"},
        {YOKE_ORDER_ARGB, 4, CL_ARGB, "yzwx", "wxyz"},
        {YOKE_ORDER_RA, 2, CL_RA, "x00y", "xw"},
        {YOKE_ORDER_A, 1, CL_A, "000x", "w"},
        {YOKE_ORDER_INTENSITY, 1, CL_INTENSITY, "xxxx", "x"},
        {YOKE_ORDER_LUMINANCE, 1, CL_LUMINANCE, "xxx1", "x"},
    };
    for (const channel_order *o = all; o < all + COUNT_OF(all); o++)
        if (o->order == order && o->channels == channels) return o;
    return NULL;
}

uint32_t opencl_channel_type(pixel_format f) {
    static const cl_channel_type plain[] = {
        [YOKE_I8] = CL_SIGNED_INT8,     [YOKE_U8] = CL_UNSIGNED_INT8, [YOKE_I16] = CL_SIGNED_INT16,
        [YOKE_U16] = CL_UNSIGNED_INT16, [YOKE_I32] = CL_SIGNED_INT32, [YOKE_U32] = CL_UNSIGNED_INT32,
        [YOKE_F16] = CL_HALF_FLOAT,     [YOKE_F32] = CL_FLOAT};
    static const cl_channel_type normalized[] = {
        [YOKE_I8] = CL_SNORM_INT8, [YOKE_U8] = CL_UNORM_INT8, [YOKE_I16] = CL_SNORM_INT16, [YOKE_U16] = CL_UNORM_INT16};
    return (f.normalized ? normalized : plain)[f.type];
}
