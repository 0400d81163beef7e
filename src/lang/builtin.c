#include "lang/builtin.h"

#include <float.h>
#include <math.h>

static const struct family {
    builtin_kind kind;
    char domain;
    const char *signature, *names;
} families[] = {
    {B_GLOBAL_ID, 0, "zu", "get_global_id"},
    {B_GLOBAL_SIZE, 0, "zu", "get_global_size"},
    {B_GLOBAL_OFFSET, 0, "zu", "get_global_offset"},
    {B_WORK_DIM, 0, "u", "get_work_dim"},
    {B_GROUP_ID, 0, "zu", "get_group_id"},
    {B_NUM_GROUPS, 0, "zu", "get_num_groups"},
    {B_LOCAL_ID, 0, "zu", "get_local_id"},
    {B_LOCAL_SIZE, 0, "zu", "get_local_size"},
    {B_BARRIER, 0, "vu", "barrier"},
    {B_FENCE, 0, "vu", "mem_fence read_mem_fence write_mem_fence"},
    {B_ASYNC_COPY, 0, "XXXzX", "async_work_group_copy"},
    {B_ASYNC_COPY, 0, "XXXzzX", "async_work_group_strided_copy"},
    {B_WAIT, 0, "viX", "wait_group_events"},
    {B_PREFETCH, 0, "vXz", "prefetch"},
    {B_PRINTF, 0, "iX", "printf"},

    {B_PURE, 'f', "GG",
     "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erfc erf exp exp2 exp10 expm1 "
     "fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc "
     "degrees radians sign normalize"},
    {B_PURE, 'F', "GG",
     "half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt half_sin half_sqrt "
     "half_tan native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10 native_recip "
     "native_rsqrt native_sin native_sqrt native_tan fast_normalize"},
    {B_PURE, 'f', "GGG",
     "atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder step cross"},
    {B_PURE, 'F', "GGG", "half_divide half_powr native_divide native_powr"},
    {B_PURE, 'f', "GGGG", "fma mad mix smoothstep"},
    {B_PURE, 'f', "GGP", "fract modf sincos"},
    {B_PURE, 'f', "GGQ", "frexp lgamma_r"},
    {B_PURE, 'f', "GGGQ", "remquo"},
    {B_PURE, 'f', "GGI", "ldexp pown rootn"},
    {B_PURE, 'f', "IG", "ilogb"},
    {B_PURE, 'u', "FG", "nan"},
    {B_PURE, 'f', "BG", "length"},
    {B_PURE, 'F', "BG", "fast_length"},
    {B_PURE, 'f', "BGG", "dot distance"},
    {B_PURE, 'F', "BGG", "fast_distance"},
    {B_PURE, 'f', "RG", "isfinite isinf isnan isnormal signbit"},
    {B_PURE, 'f', "RGG",
     "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered isunordered"},

    {B_PURE, 'i', "GG", "clz popcount"},
    {B_PURE, 'i', "GGG", "add_sat sub_sat hadd rhadd mul_hi rotate"},
    {B_PURE, 'i', "GGGG", "mad_hi mad_sat"},
    {B_PURE, 'i', "UGG", "abs_diff"},
    {B_PURE, 'l', "WGU", "upsample"},
    {B_PURE, 'n', "GGGG", "bitselect"},
    {B_ABS, 'i', "UG", "abs"},
    {B_MUL24, 'w', "GGG", "mul24"},
    {B_MAD24, 'w', "GGGG", "mad24"},
    {B_MIN, 'n', "GGG", "min"},
    {B_MAX, 'n', "GGG", "max"},
    {B_CLAMP, 'n', "GGGG", "clamp"},
    {B_SELECT, 'n', "GGGX", "select"},
    {B_ANY, 's', "iG", "any"},
    {B_ALL, 's', "iG", "all"},
    {B_SHUFFLE, 'n', "XGX", "shuffle"},
    {B_SHUFFLE, 'n', "XGGX", "shuffle2"},

    {B_ATOMIC, 0, "GX", "atomic_inc atomic_dec atom_inc atom_dec"},
    {B_ATOMIC, 0, "GXG",
     "atomic_add atomic_sub atomic_xchg atomic_min atomic_max atomic_and atomic_or atomic_xor "
     "atom_add atom_sub atom_xchg atom_min atom_max atom_and atom_or atom_xor"},
    {B_ATOMIC, 0, "GXGG", "atomic_cmpxchg atom_cmpxchg"},

    /* The reads take a sampler or none. */
    {B_IMAGE, 0, "aXXX", "read_imagef"},
    {B_IMAGE, 0, "bXXX", "read_imagei"},
    {B_IMAGE, 0, "cXXX", "read_imageui"},
    {B_IMAGE, 0, "hXXX", "read_imageh"},
    {B_IMAGE, 0, "vXXh", "write_imageh"},
    {B_IMAGE, 0, "vXXa", "write_imagef"},
    {B_IMAGE, 0, "vXXb", "write_imagei"},
    {B_IMAGE, 0, "vXXc", "write_imageui"},
    {B_IMAGE, 0, "iX",
     "get_image_width get_image_height get_image_depth get_image_channel_data_type get_image_channel_order"},
    {B_IMAGE, 0, "zX", "get_image_array_size"},
    {B_IMAGE, 0, "dX", "get_image_dim"},
};

/* Those of OpenCL C 2.0 and 3.0. */
static const struct family later_families[] = {
    {B_GLOBAL_LINEAR_ID, 0, "z", "get_global_linear_id"},
    {B_LOCAL_LINEAR_ID, 0, "z", "get_local_linear_id"},
    {B_LOCAL_SIZE, 0, "zu", "get_enqueued_local_size"},
    {B_BARRIER, 0, "vui", "work_group_barrier"},
    {B_FENCE, 0, "vuii", "atomic_work_item_fence"},
    {B_PURE, 'i', "GG", "ctz"},
    {B_ADDRESS_SPACE, 0, "XX", "to_global to_local to_private"},
    {B_ADDRESS_SPACE, 0, "uX", "get_fence"},
    {B_COLLECTIVE, 0, "ii", "work_group_any work_group_all"},
    {B_COLLECTIVE, 'g', "GGzzz", "work_group_broadcast"},
    {B_COLLECTIVE, 'g', "GG",
     "work_group_reduce_add work_group_reduce_min work_group_reduce_max work_group_scan_inclusive_add "
     "work_group_scan_inclusive_min work_group_scan_inclusive_max work_group_scan_exclusive_add "
     "work_group_scan_exclusive_min work_group_scan_exclusive_max"},
};

/* C11's atomics, after "atomic_". The form that ends in "_explicit" adds its orders, and perhaps a scope. */
static const struct c11_atomic {
    const char *name, *operation, *signature, *explicit_signature;
} c11_atomics[] = {
    {"fetch_add", "add", "GXG", "GXGii"},
    {"fetch_sub", "sub", "GXG", "GXGii"},
    {"fetch_min", "min", "GXG", "GXGii"},
    {"fetch_max", "max", "GXG", "GXGii"},
    {"fetch_and", "and", "GXG", "GXGii"},
    {"fetch_or", "or", "GXG", "GXGii"},
    {"fetch_xor", "xor", "GXG", "GXGii"},
    {"exchange", "xchg", "GXG", "GXGii"},
    {"load", "load", "GX", "GXii"},
    {"store", "xchg", "vXG", "vXGii"},
    {"init", "init", "vXG", NULL},
    {"compare_exchange_strong", "compare", "yXPG", "yXPGiii"},
    {"compare_exchange_weak", "compare", "yXPG", "yXPGiii"},
    {"flag_test_and_set", "set", "yX", "yXii"},
    {"flag_clear", "clear", "vX", "vXii"},
};

bool in_domain(const builtin *b, const type *lane) {
    bool is_whole = is_integer(lane) && lane->kind != T_BOOL;
    switch (b->domain) {
    case 'f': return is_real(lane);
    case 'F': return lane->kind == T_FLOAT;
    case 'i': return is_whole;
    case 's': return is_signed(lane);
    case 'w': return is_whole && lane->size == 4;
    case 'l': return is_whole && lane->size < 8;
    case 'u': return is_whole && !is_signed(lane) && lane->size > 1;
    case 'g': return is_real(lane) || (is_whole && lane->size >= 4);
    default: return is_whole || is_real(lane);
    }
}

static bool lists(const char *names, const char *name) {
    size_t length = strlen(name);
    for (const char *at = names; length && (at = strstr(at, name)); at++)
        if ((at == names || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
    return false;
}

bool takes_whole_vectors(const builtin *b) {
    return starts_with(b->name, "fast_") || lists("dot cross length distance normalize", b->name);
}

static bool skip(const char **text, const char *start) {
    if (!starts_with(*text, start)) return false;
    *text += strlen(start);
    return true;
}

static bool ends_with_rounding(const char *rest, builtin *b) {
    if (!*rest) return true;
    if (!skip(&rest, "_rt") || !*rest || !strchr("ezpn", *rest) || rest[1]) return false;
    b->rounding = *rest;
    return true;
}

static bool read_conversion(const char *rest, builtin *b) {
    size_t length = strcspn(rest, "_");
    if (same_text(rest + length, "_t")) length += 2;
    b->target = type_named(rest, length);
    if (!b->target || !is_number(lane_type(b->target)) || b->target->kind == T_BOOL) return false;
    rest += length;
    b->signature = "XX";
    if (b->kind == B_AS) return !*rest;
    b->saturates = skip(&rest, "_sat");
    return ends_with_rounding(rest, b);
}

static bool read_vector_access(const char *rest, builtin *b) {
    b->aligned = skip(&rest, "a_half");
    b->half = b->aligned || skip(&rest, "_half");
    b->lanes = skip(&rest, "16") ? 16 : *rest && strchr("2348", *rest) ? *rest++ - '0' : 1;
    b->signature = b->kind == B_VLOAD ? "XzX" : "vXzX";
    if (!b->half) return b->lanes > 1 && !*rest;
    return b->kind == B_VLOAD ? !*rest : ends_with_rounding(rest, b);
}

static bool read_c11_atomic(const char *name, builtin *b) {
    for (const struct c11_atomic *each = c11_atomics; each < c11_atomics + COUNT_OF(c11_atomics); each++) {
        const char *rest = name;
        if (!skip(&rest, "atomic_") || !skip(&rest, each->name)) continue;
        b->kind = B_ATOMIC;
        b->operation = each->operation;
        b->optional = same_text(rest, "_explicit");
        b->signature = b->optional ? each->explicit_signature : *rest ? NULL : each->signature;
        return b->is_supplied = b->signature;
    }
    return false;
}

static bool find_family(const struct family *f, size_t count, builtin *b) {
    while (count && !lists(f->names, b->name)) f++, count--;
    if (!count) return false;
    *b = (builtin){.name = b->name, .kind = f->kind, .domain = f->domain, .signature = f->signature};
    if (f->kind == B_ATOMIC) b->operation = strchr(b->name, '_') + 1;
    return true;
}

bool builtin_named(const char *name, builtin *found) {
    const char *rest = name;
    *found = (builtin){.name = name};
    found->kind = skip(&rest, "convert_") ? B_CONVERT
                  : skip(&rest, "as_")    ? B_AS
                  : skip(&rest, "vload")  ? B_VLOAD
                  : skip(&rest, "vstore") ? B_VSTORE
                                          : B_PURE;
    if (found->kind == B_CONVERT || found->kind == B_AS) return read_conversion(rest, found);
    if (found->kind != B_PURE) return read_vector_access(rest, found);
    if (find_family(families, COUNT_OF(families), found)) return true;
    if (!find_family(later_families, COUNT_OF(later_families), found)) return read_c11_atomic(name, found);
    found->optional = found->kind == B_BARRIER ? 1 : same_text(name, "work_group_broadcast") ? 2 : 0;
    return found->is_supplied = true;
}

#define REALS(name)                                                                                                    \
    {#name, T_DOUBLE, name}, {#name "_F", T_FLOAT, (float)(name)}, { #name "_H", T_HALF, name }

/* Formats are as in CL/cl.h, and samplers as in clang. */
#define IMAGE(name, value)                                                                                             \
    { "CLK_" #name, T_INT, value }

// clang-format off
const named_constant named_constants[] = {
    REALS(M_E), REALS(M_LOG2E), REALS(M_LOG10E), REALS(M_LN2), REALS(M_LN10), REALS(M_PI), REALS(M_PI_2),
    REALS(M_PI_4), REALS(M_1_PI), REALS(M_2_PI), REALS(M_2_SQRTPI), REALS(M_SQRT2), REALS(M_SQRT1_2),
    {"MAXFLOAT", T_FLOAT, FLT_MAX}, {"HUGE_VALF", T_FLOAT, INFINITY}, {"HUGE_VAL", T_DOUBLE, INFINITY},
    {"INFINITY", T_FLOAT, INFINITY}, {"NAN", T_FLOAT, NAN},
    {"FLT_MAX", T_FLOAT, FLT_MAX}, {"FLT_MIN", T_FLOAT, FLT_MIN}, {"FLT_EPSILON", T_FLOAT, FLT_EPSILON},
    {"DBL_MAX", T_DOUBLE, DBL_MAX}, {"DBL_MIN", T_DOUBLE, DBL_MIN}, {"DBL_EPSILON", T_DOUBLE, DBL_EPSILON},
    {"HALF_MAX", T_HALF, 0x1.ffcp15}, {"HALF_MIN", T_HALF, 0x1p-14}, {"HALF_EPSILON", T_HALF, 0x1p-10},
    {"FP_ILOGB0", T_INT, INT32_MIN}, {"FP_ILOGBNAN", T_INT, INT32_MAX},
    {"CLK_LOCAL_MEM_FENCE", T_INT, 1}, {"CLK_GLOBAL_MEM_FENCE", T_INT, 2},
    {"memory_order_relaxed", T_INT, MEMORY_RELAXED}, {"memory_order_acquire", T_INT, MEMORY_ACQUIRE},
    {"memory_order_release", T_INT, MEMORY_RELEASE}, {"memory_order_acq_rel", T_INT, MEMORY_ACQ_REL},
    {"memory_order_seq_cst", T_INT, MEMORY_SEQ_CST}, {"memory_scope_work_item", T_INT, SCOPE_ITEM},
    {"memory_scope_work_group", T_INT, SCOPE_GROUP}, {"memory_scope_device", T_INT, SCOPE_DEVICE},
    {"memory_scope_all_svm_devices", T_INT, SCOPE_ALL_DEVICES}, {"memory_scope_all_devices", T_INT, SCOPE_ALL_DEVICES},
    IMAGE(IMAGE_MEM_FENCE, 4), IMAGE(NORMALIZED_COORDS_FALSE, 0), IMAGE(NORMALIZED_COORDS_TRUE, 1), IMAGE(ADDRESS_NONE, 0),
    IMAGE(ADDRESS_CLAMP_TO_EDGE, 2), IMAGE(ADDRESS_CLAMP, 4), IMAGE(ADDRESS_REPEAT, 6), IMAGE(ADDRESS_MIRRORED_REPEAT, 8),
    IMAGE(FILTER_NEAREST, 0x10), IMAGE(FILTER_LINEAR, 0x20),
    IMAGE(SNORM_INT8, 0x10D0), IMAGE(SNORM_INT16, 0x10D1), IMAGE(UNORM_INT8, 0x10D2), IMAGE(UNORM_INT16, 0x10D3),
    IMAGE(UNORM_SHORT_565, 0x10D4), IMAGE(UNORM_SHORT_555, 0x10D5), IMAGE(UNORM_INT_101010, 0x10D6),
    IMAGE(SIGNED_INT8, 0x10D7), IMAGE(SIGNED_INT16, 0x10D8), IMAGE(SIGNED_INT32, 0x10D9), IMAGE(UNSIGNED_INT8, 0x10DA),
    IMAGE(UNSIGNED_INT16, 0x10DB), IMAGE(UNSIGNED_INT32, 0x10DC), IMAGE(HALF_FLOAT, 0x10DD), IMAGE(FLOAT, 0x10DE),
    IMAGE(R, 0x10B0), IMAGE(A, 0x10B1), IMAGE(RG, 0x10B2), IMAGE(RA, 0x10B3), IMAGE(RGB, 0x10B4), IMAGE(RGBA, 0x10B5),
    IMAGE(BGRA, 0x10B6), IMAGE(ARGB, 0x10B7), IMAGE(INTENSITY, 0x10B8), IMAGE(LUMINANCE, 0x10B9), IMAGE(Rx, 0x10BA),
    IMAGE(RGx, 0x10BB), IMAGE(RGBx, 0x10BC),
    {NULL, T_VOID, 0}};
// clang-format on
