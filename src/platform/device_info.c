/* clGetDeviceInfo. A limit is the least of the devices' own, or else the least that OpenCL allows. */
#include <stdio.h>

#include "platform/image.h"

typedef struct fact {
    cl_device_info what;
    size_t bytes;
    uint64_t value;
} fact;

#define U32(name, value)                                                                                               \
    { CL_DEVICE_##name, 4, value }
#define U64(name, value)                                                                                               \
    { CL_DEVICE_##name, 8, value }
#define NONE(name)                                                                                                     \
    { CL_DEVICE_##name, 0, 0 }
#define WIDTHS(type, lanes) U32(PREFERRED_VECTOR_WIDTH_##type, lanes), U32(NATIVE_VECTOR_WIDTH_##type, lanes)

#define ORDERS_AND_SCOPES                                                                                              \
    (CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST |                \
     CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE)

/* Those of OpenCL C 3.0 that Yoke supplies on every device. */
#define FEATURES                                                                                                       \
    "__opencl_c_int64 __opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device " \
    "__opencl_c_work_group_collective_functions __opencl_c_generic_address_space __opencl_c_images "                   \
    "__opencl_c_3d_image_writes __opencl_c_read_write_images"

// clang-format off
static const fact fixed[] = {
    U32(VENDOR_ID, 0), U32(MAX_WORK_ITEM_DIMENSIONS, 3), U32(MAX_CLOCK_FREQUENCY, 0), U32(ADDRESS_BITS, 64),
    WIDTHS(CHAR, 1), WIDTHS(SHORT, 1), WIDTHS(INT, 1), WIDTHS(LONG, 1), WIDTHS(FLOAT, 1),
    U64(MAX_PARAMETER_SIZE, 1024), U32(MEM_BASE_ADDR_ALIGN, 8ULL * BASE_ALIGNMENT),
    U32(MIN_DATA_TYPE_ALIGN_SIZE, BASE_ALIGNMENT), U32(GLOBAL_MEM_CACHE_TYPE, CL_READ_WRITE_CACHE),
    U32(GLOBAL_MEM_CACHELINE_SIZE, 64), U64(GLOBAL_MEM_CACHE_SIZE, 32 * KIB), U64(MAX_CONSTANT_BUFFER_SIZE, 64 * KIB),
    U32(MAX_CONSTANT_ARGS, 8), U32(LOCAL_MEM_TYPE, CL_LOCAL), U32(ERROR_CORRECTION_SUPPORT, 0),
    U64(PROFILING_TIMER_RESOLUTION, 1000), U32(ENDIAN_LITTLE, 1), U32(COMPILER_AVAILABLE, 1), U32(LINKER_AVAILABLE, 1),
    U64(EXECUTION_CAPABILITIES, CL_EXEC_KERNEL),
    U64(QUEUE_ON_HOST_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE),
    U64(PRINTF_BUFFER_SIZE, MIB), U32(PREFERRED_INTEROP_USER_SYNC, 1), U32(REFERENCE_COUNT, 1),
    U32(NUMERIC_VERSION, CL_MAKE_VERSION(3, 0, 0)), U64(PREFERRED_WORK_GROUP_SIZE_MULTIPLE, 32),
    U64(ATOMIC_MEMORY_CAPABILITIES, ORDERS_AND_SCOPES), U64(ATOMIC_FENCE_CAPABILITIES, ORDERS_AND_SCOPES),
    U32(WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, 1), U32(GENERIC_ADDRESS_SPACE_SUPPORT, 1),
    U32(IMAGE_SUPPORT, 1), U32(MAX_READ_IMAGE_ARGS, 128), U32(MAX_WRITE_IMAGE_ARGS, 64), U32(MAX_SAMPLERS, 32),
    U32(MAX_READ_WRITE_IMAGE_ARGS, 64),
    U64(IMAGE2D_MAX_WIDTH, MOST_2D_SIDE), U64(IMAGE2D_MAX_HEIGHT, MOST_2D_SIDE), U64(IMAGE3D_MAX_WIDTH, MOST_3D_SIDE),
    U64(IMAGE3D_MAX_HEIGHT, MOST_3D_SIDE), U64(IMAGE3D_MAX_DEPTH, MOST_3D_SIDE),
    U64(IMAGE_MAX_BUFFER_SIZE, MOST_BUFFER_PIXELS), U64(IMAGE_MAX_ARRAY_SIZE, MOST_LAYERS),

    /* What it does not have. */
    U32(IMAGE_PITCH_ALIGNMENT, 0), U32(IMAGE_BASE_ADDRESS_ALIGNMENT, 0),
    U64(PARENT_DEVICE, 0), U32(PARTITION_MAX_SUB_DEVICES, 0), U64(PARTITION_PROPERTIES, 0),
    U64(PARTITION_AFFINITY_DOMAIN, 0), NONE(PARTITION_TYPE),
    U32(PIPE_SUPPORT, 0), U32(MAX_PIPE_ARGS, 0), U32(PIPE_MAX_ACTIVE_RESERVATIONS, 0), U32(PIPE_MAX_PACKET_SIZE, 0),
    U64(MAX_GLOBAL_VARIABLE_SIZE, 0), U64(GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, 0), U64(SVM_CAPABILITIES, 0),
    U64(DEVICE_ENQUEUE_CAPABILITIES, 0), U64(QUEUE_ON_DEVICE_PROPERTIES, 0), U32(QUEUE_ON_DEVICE_PREFERRED_SIZE, 0),
    U32(QUEUE_ON_DEVICE_MAX_SIZE, 0), U32(MAX_ON_DEVICE_QUEUES, 0), U32(MAX_ON_DEVICE_EVENTS, 0),
    U32(PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, 0), U32(PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, 0),
    U32(PREFERRED_LOCAL_ATOMIC_ALIGNMENT, 0), U32(MAX_NUM_SUB_GROUPS, 0), U32(SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, 0),
    U32(NON_UNIFORM_WORK_GROUP_SUPPORT, 0), NONE(ILS_WITH_VERSION), NONE(BUILT_IN_KERNELS_WITH_VERSION)};
// clang-format on

static cl_int answer_number(query q, const machine *m, cl_device_info what) {
    const yoke_device_info *all = &m->common;
    bool has_half = strstr(m->extensions, "cl_khr_fp16");
    uint64_t least = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN, full = least | CL_FP_DENORM | CL_FP_FMA;
    // clang-format off
    const fact found[] = {
        U64(TYPE, device_type()), U32(AVAILABLE, m->context != NULL), U32(MAX_COMPUTE_UNITS, all->units),
        U64(MAX_WORK_GROUP_SIZE, all->group_items), U64(GLOBAL_MEM_SIZE, all->memory),
        U64(MAX_MEM_ALLOC_SIZE, all->largest_buffer), U64(LOCAL_MEM_SIZE, all->local_bytes),
        U32(HOST_UNIFIED_MEMORY, all->shares_host_memory), WIDTHS(DOUBLE, all->fp64), WIDTHS(HALF, has_half),
        U64(SINGLE_FP_CONFIG, m->has_own_arithmetic ? full | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT : least),
        U64(DOUBLE_FP_CONFIG, all->fp64 ? full | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF : 0), U64(HALF_FP_CONFIG, has_half ? least : 0)};
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(fixed) + COUNT_OF(found); i++) {
        const fact *f = i < COUNT_OF(fixed) ? &fixed[i] : &found[i - COUNT_OF(fixed)];
        if (f->what == what) return answer_bytes(q, &f->value, f->bytes);
    }
    return CL_INVALID_VALUE;
}

static cl_int answer_names(query q, const char *names, cl_version version) {
    cl_name_version all[16] = {0};
    size_t count = 0;
    for (; *(names += strspn(names, " ")) && count < COUNT_OF(all); names += strcspn(names, " "), count++) {
        all[count].version = version;
        (void)snprintf(all[count].name, sizeof all->name, "%.*s", (int)strcspn(names, " "), names);
    }
    return answer_bytes(q, all, count * sizeof *all);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void *value, size_t *size) {
    static const cl_name_version languages[] = {{CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
                                                {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
                                                {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                                                {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"}};
    query q = query_of(room, value, size);
    CHECK(check_devices(1, &device));
    const machine *m = open_machine();
    switch (what) {
    case CL_DEVICE_NAME: return answer_text(q, m->name);
    case CL_DEVICE_VENDOR: return answer_text(q, "Yoke");
    case CL_DRIVER_VERSION: return answer_text(q, yoke_version());
    case CL_DEVICE_PROFILE: return answer_text(q, "FULL_PROFILE");
    case CL_DEVICE_VERSION: return answer_text(q, "OpenCL 3.0 Yoke");
    case CL_DEVICE_OPENCL_C_VERSION: return answer_text(q, "OpenCL C 1.2 Yoke");
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return answer_text(q, "v0000-01-01-00"); /* none */
    case CL_DEVICE_IL_VERSION:
    case CL_DEVICE_BUILT_IN_KERNELS: return answer_text(q, "");
    case CL_DEVICE_EXTENSIONS: return answer_text(q, m->extensions);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return answer_names(q, m->extensions, CL_MAKE_VERSION(1, 0, 0));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return answer_bytes(q, languages, sizeof languages);
    case CL_DEVICE_OPENCL_C_FEATURES:
        return answer_names(q, m->common.fp64 ? FEATURES " __opencl_c_fp64" : FEATURES, CL_MAKE_VERSION(3, 0, 0));
    case CL_DEVICE_PLATFORM: return ANSWER(q, cl_platform_id, &the_platform);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return answer_bytes(q, m->common.group_extent, sizeof m->common.group_extent);
    default: return answer_number(q, m, what);
    }
}
