/* The one device, and those that it is made of. */
#include <stdio.h>

#include "platform/platform.h"

struct _cl_device_id the_device = {&dispatch_table};
static machine opened;

bool is_under_exec(void) { return getenv("YOKE_EXEC"); }

static void append(char *text, size_t size, const char *between, const char *more) {
    size_t length = strlen(text);
    (void)snprintf(text + length, size - length, "%s%s", length ? between : "", more);
}

static void narrow(yoke_device_info *all, const yoke_device_info *d) {
    all->memory = MIN(all->memory, d->memory);
    all->largest_buffer = MIN(MIN(all->largest_buffer, d->largest_buffer), all->memory);
    all->local_bytes = MIN(all->local_bytes, d->local_bytes);
    all->group_items = MIN(all->group_items, d->group_items);
    for (int i = 0; i < 3; i++) all->group_extent[i] = MIN(all->group_extent[i], d->group_extent[i]);
    all->fp64 &= d->fp64;
    all->shares_host_memory &= d->shares_host_memory;
    all->units += d->units;
}

/* The preprocessor is asked, so that a kernel's macros always agree with the list. */
static void list_extensions(machine *m) {
    // clang-format off
    static const char *const names[] = {
        "cl_khr_byte_addressable_store", "cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
        "cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics", "cl_khr_int64_base_atomics",
        "cl_khr_int64_extended_atomics", "cl_khr_fp64", "cl_khr_fp16", "cl_khr_3d_image_writes"};
    // clang-format on
    char probe[sizeof m->extensions] = "";
    for (size_t i = 0; i < COUNT_OF(names); i++) append(probe, sizeof probe, " ", names[i]);
    char *undefined = yoke_preprocess(m->context, probe, NULL, NULL);
    for (size_t i = 0; undefined && i < COUNT_OF(names); i++)
        if (!strstr(undefined, names[i])) append(m->extensions, sizeof m->extensions, " ", names[i]);
    yoke_unit_free(undefined);
}

/* The name has no vendor's in it, or programs would take that vendor's private paths. */
static void open_once(void) {
    machine *m = &opened;
    char ids[sizeof m->name - sizeof "Yoke ()"] = "";
    if (!(m->context = yoke_open(NULL))) m->why_missing = strdup(yoke_error());
    if (m->context) m->common = *yoke_device_at(m->context, 0);
    m->common.units = 0;
    /* Programs size their work by this limit, and the CPU's is far beyond its cache. */
    m->common.local_bytes = MIN(m->common.local_bytes, 256 * KIB);
    m->has_own_arithmetic = true;
    for (uint32_t i = 0; i < yoke_device_count(m->context); i++) {
        const yoke_device_info *d = yoke_device_at(m->context, i);
        narrow(&m->common, d);
        append(ids, sizeof ids, " + ", d->id);
        m->has_own_arithmetic &= !starts_with(d->id, "opencl");
    }
    (void)snprintf(m->name, sizeof m->name, "Yoke (%s)", m->context ? ids : "no device");
    if (m->context) list_extensions(m);
    if (m->context && start_summary()) yoke_time_commands(m->context, true);
}

const machine *open_machine(void) {
    static os_once once;
    run_once(&once, open_once);
    return &opened;
}

static _Atomic cl_device_type shown_type = CL_DEVICE_TYPE_GPU;
cl_device_type device_type(void) { return shown_type; }

/* Under `yoke exec`, the device is whatever the program has last asked for. */
cl_int find_device(cl_device_type type) {
    if (!type || (type != CL_DEVICE_TYPE_ALL && type >= 2ULL * CL_DEVICE_TYPE_CUSTOM)) return CL_INVALID_DEVICE_TYPE;
    bool takes_gpu = type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT);
    if (!takes_gpu && (!is_under_exec() || type == CL_DEVICE_TYPE_CUSTOM)) return CL_DEVICE_NOT_FOUND;
    shown_type = takes_gpu                   ? CL_DEVICE_TYPE_GPU
                 : type & CL_DEVICE_TYPE_CPU ? CL_DEVICE_TYPE_CPU
                                             : CL_DEVICE_TYPE_ACCELERATOR;
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                      cl_uint *count) {
    if (platform && platform != &the_platform) return CL_INVALID_PLATFORM;
    if (devices ? !room : !count) return CL_INVALID_VALUE;
    cl_int code = find_device(type);
    if (devices && !code) *devices = &the_device;
    if (count) *count = !code;
    return code;
}

cl_int check_devices(cl_uint count, const cl_device_id *devices) {
    if (!count != !devices) return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++)
        if (devices[i] != &the_device) return CL_INVALID_DEVICE;
    return CL_SUCCESS;
}

cl_int clRetainDevice(cl_device_id device) { return check_devices(1, &device); }
cl_int clReleaseDevice(cl_device_id device) { return check_devices(1, &device); }
