/* Finds OpenCL devices, and explains the drivers that offer none. */
#include "backend/opencl/api.h"

#include "base/drivers.h"
#include "base/file.h"
#include "base/os.h"
#include "base/process.h"

enum { MOST_PLATFORMS = 32, MOST_DEVICES = 64 };
enum { VENDOR_AMD = 0x1002, VENDOR_NVIDIA = 0x10DE };

static const char *trimmed(char *text) {
    size_t length = strlen(text);
    while (length && strchr(" \t\r\n", text[length - 1])) text[--length] = 0;
    return text + strspn(text, " \t");
}

static const char *device_text(arena *a, cl_device_id id, cl_device_info what) {
    size_t size = 0;
    if (CL(GetDeviceInfo, id, what, 0, NULL, &size)) return "";
    char *text = arena_alloc(a, size + 1);
    return CL(GetDeviceInfo, id, what, size, text, NULL) ? "" : trimmed(text);
}

/* For any integer property; 0 if the device does not have it. */
static uint64_t device_number(cl_device_id id, cl_device_info what) {
    uint64_t value = 0;
    return CL(GetDeviceInfo, id, what, sizeof value, &value, NULL) ? 0 : value;
}

static const char *hardware_of(arena *a, cl_device_id id, const char *extensions, const char *own_id) {
    enum { UUID = 0x106A };
    uint64_t uuid[2];
    if (device_number(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) return "cpu";
    if (!strstr(extensions, "cl_khr_device_uuid") || CL(GetDeviceInfo, id, UUID, sizeof uuid, uuid, NULL))
        return own_id;
    return uuid_text(a, uuid);
}

static const char *bus_of(arena *a, cl_device_id id, const char *extensions) {
    enum { NVIDIA_BUS = 0x4008, NVIDIA_SLOT, NVIDIA_DOMAIN, AMD_TOPOLOGY = 0x4037, PCI_BUS_INFO = 0x410F };
    int32_t place[4]; /* domain, bus, device, function */
    uint8_t topology[24];
    if (strstr(extensions, "cl_nv_device_attribute_query"))
        return bus_text(a, (int)device_number(id, NVIDIA_DOMAIN), (int)device_number(id, NVIDIA_BUS),
                        (int)device_number(id, NVIDIA_SLOT) >> 3);
    if (strstr(extensions, "cl_khr_pci_bus_info") && !CL(GetDeviceInfo, id, PCI_BUS_INFO, sizeof place, place, NULL))
        return bus_text(a, place[0], place[1], place[2]);
    if (strstr(extensions, "cl_amd_device_attribute_query") &&
        !CL(GetDeviceInfo, id, AMD_TOPOLOGY, sizeof topology, topology, NULL))
        return bus_text(a, 0, topology[21], topology[22]);
    return NULL;
}

/* About sixteen items keep a lane busy. NVIDIA's and AMD's units have 64 or 128 lanes, but Intel counts execution units
 * of 8, and phones' GPUs are no wider. */
static uint64_t items_for_unit(uint32_t vendor) { return vendor == VENDOR_NVIDIA || vendor == VENDOR_AMD ? 2048 : 128; }

static void describe_abilities(arena *a, cl_device_id id, const char *extensions, device_spec *spec) {
    cl_device_partition_property ways[8] = {0};
    CL(GetDeviceInfo, id, CL_DEVICE_PARTITION_PROPERTIES, sizeof ways, ways, NULL);
    for (size_t i = 0; i < COUNT_OF(ways); i++) spec->unit_step |= ways[i] == CL_DEVICE_PARTITION_BY_COUNTS;
    spec->formats = 1U << YOKE_FORMAT_OPENCL_C;
    /* An extension gives older drivers the same query, but the loader would call a function that they lack. */
    const char *version = device_text(a, id, CL_DEVICE_VERSION);
    bool has_2_0 = !starts_with(version, "OpenCL 1."), has_2_1 = has_2_0 && !starts_with(version, "OpenCL 2.0");
    if (has_2_1 && CL_OF(id, CreateProgramWithIL) && strstr(device_text(a, id, CL_DEVICE_IL_VERSION), "SPIR-V"))
        spec->formats |= 1U << YOKE_FORMAT_SPIRV;
    spec->bus = bus_of(a, id, extensions);
    /* NVIDIA's driver can, though it says that it cannot. */
    spec->launches_kernels =
        has_2_0 && CL_OF(id, CreateCommandQueueWithProperties) &&
        (spec->vendor_id == VENDOR_NVIDIA || device_number(id, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE));
}

/* Only extensions that the front end understands are announced, so that code which asks takes its portable path. */
static const char *macros_of(arena *a, const char *extensions) {
    static const char *const understood[] = {"cl_khr_fp64",
                                             "cl_khr_fp16",
                                             "cl_khr_byte_addressable_store",
                                             "cl_khr_global_int32_base_atomics",
                                             "cl_khr_global_int32_extended_atomics",
                                             "cl_khr_local_int32_base_atomics",
                                             "cl_khr_local_int32_extended_atomics",
                                             "cl_khr_int64_base_atomics",
                                             "cl_khr_int64_extended_atomics",
                                             "cl_khr_3d_image_writes"};
    writer macros = {.arena = a};
    write_text(&macros, "__OPENCL_VERSION__=120");
    for (size_t i = 0; i < COUNT_OF(understood); i++)
        if (strstr(extensions, understood[i])) write_format(&macros, " %s", understood[i]);
    return macros.text;
}

static const char *why_unusable(arena *a, cl_device_id id) {
    const char *version = device_text(a, id, CL_DEVICE_VERSION);
    if (!device_number(id, CL_DEVICE_AVAILABLE)) return "is not available";
    if (!device_number(id, CL_DEVICE_COMPILER_AVAILABLE)) return "has no compiler";
    if (starts_with(version, "OpenCL 1.0") || starts_with(version, "OpenCL 1.1")) return "is older than OpenCL 1.2";
    if (device_number(id, CL_DEVICE_ADDRESS_BITS) != 64) return "does not have 64-bit addresses";
    return device_number(id, CL_DEVICE_ENDIAN_LITTLE) ? NULL : "is big-endian";
}

static device_spec describe(arena *a, cl_device_id id, const char *platform, size_t index) {
    uint64_t type = device_number(id, CL_DEVICE_TYPE);
    const char *extensions = device_text(a, id, CL_DEVICE_EXTENSIONS);
    bool is_cpu = type & CL_DEVICE_TYPE_CPU;
    device_spec spec = {.info = {.id = arena_format(a, "opencl:%zu", index),
                                 .name = device_text(a, id, CL_DEVICE_NAME),
                                 .vendor = device_text(a, id, CL_DEVICE_VENDOR),
                                 .driver = arena_format(a, "%s %s", platform, device_text(a, id, CL_DRIVER_VERSION)),
                                 .memory = device_number(id, CL_DEVICE_GLOBAL_MEM_SIZE),
                                 .kind = is_cpu                      ? YOKE_CPU
                                         : type & CL_DEVICE_TYPE_GPU ? YOKE_GPU
                                                                     : YOKE_ACCELERATOR,
                                 .units = (uint32_t)device_number(id, CL_DEVICE_MAX_COMPUTE_UNITS),
                                 .fp64 = strstr(extensions, "cl_khr_fp64") != NULL,
                                 .shares_host_memory = is_cpu || device_number(id, CL_DEVICE_HOST_UNIFIED_MEMORY),
                                 .largest_buffer = device_number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                                 .local_bytes = device_number(id, CL_DEVICE_LOCAL_MEM_SIZE),
                                 .group_items = device_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE)},
                        .backend = &opencl_backend,
                        .launch_seconds = is_cpu ? 70e-6 : 30e-6,
                        .start_seconds = is_cpu ? 0 : 0.3,
                        .vendor_id = (uint32_t)device_number(id, CL_DEVICE_VENDOR_ID),
                        .is_second_choice = same_text(platform, "rusticl") || same_text(platform, "Clover"),
                        .has_images = device_number(id, CL_DEVICE_IMAGE_SUPPORT)};
    size_t extent[16] = {1, 1, 1};
    CL(GetDeviceInfo, id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof extent, extent, NULL);
    for (int d = 0; d < 3; d++) spec.info.group_extent[d] = extent[d];
    spec.items_at_once = (uint64_t)MAX(spec.info.units, 1) * (is_cpu ? 1 : items_for_unit(spec.vendor_id));
    spec.hardware = hardware_of(a, id, extensions, spec.info.id);
    spec.macros = macros_of(a, extensions);
    describe_abilities(a, id, extensions, &spec);
    uint64_t hosts = spec.info.shares_host_memory ? os_memory() : UINT64_MAX;
    spec.info.memory = MIN(spec.info.memory, hosts);
    spec.info.largest_buffer = MIN(spec.info.largest_buffer, hosts);

    opencl_driver *d = spec.native = ARENA_NEW(a, opencl_driver, 1);
    d->id = id;
    d->is_cpu = is_cpu;
    d->is_integrated = spec.info.shares_host_memory && !is_cpu;
    d->spins_in_wait = spec.vendor_id == VENDOR_NVIDIA;
    /* Room for whole pages around what is given in place. */
    if (d->is_integrated) spec.info.largest_buffer -= MIN(spec.info.largest_buffer / 2, 2ULL * PAGE_BYTES);
    d->starting.rank = RANK_DRIVER;
    d->building.rank = RANK_BACKEND;
    d->rounds_correctly = device_number(id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    d->identity =
        arena_format(a, "%s\n%s\n%s", spec.info.name, spec.info.driver, device_text(a, id, CL_DEVICE_VERSION));
    return spec;
}

static void add_platform(arena *a, cl_platform_id platform, spec_list *found, size_t others, writer *notes) {
    char name[256] = "";
    cl_device_id ids[MOST_DEVICES];
    cl_uint count = 0;
    CL(GetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    if (same_text(name, "Yoke")) return; /* it is made of the others */
    const char *library = os_library_at(&(*(const cl_icd_dispatch *const *)platform)->clGetPlatformInfo);
    bool is_systems = library && (starts_with(library, "/usr/lib/") || starts_with(library, "/lib/"));
    if (is_systems && same_text(name, "Portable Computing Language") && !is_on_path("ld"))
        return write_text(notes, "PoCL is left out, because it would abort: it needs `ld` on PATH.\n");
    cl_int code = CL(GetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count);
    if (code) return write_format(notes, "The OpenCL driver '%s' offers no device (error %d).\n", name, code);
    for (cl_uint i = 0; i < MIN(count, MOST_DEVICES); i++) {
        const char *why = why_unusable(a, ids[i]);
        if (why) {
            write_format(notes, "'%s' %s.\n", device_text(a, ids[i], CL_DEVICE_NAME), why);
            continue;
        }
        device_spec spec = describe(a, ids[i], name, found->count - others);
        spec.library = library;
        ARENA_PUSH(a, *found, spec);
    }
}

typedef struct inspection {
    writer *notes;
    bool lists_nvidia;
} inspection;

/* The loader skips a bad driver in silence, so this repeats its steps to see which one fails. */
static void inspect_driver(void *user, const char *path) {
    inspection *seen = user;
    char name[1024];
    blob content;
    if (file_read(path, sizeof name - 1, &content)) return write_format(seen->notes, "%s.\n", yoke_error());
    memcpy(name, content.bytes, content.size + 1);
    mem_free(content.bytes);
    if (starts_with(name, "\xEF\xBB\xBF") || strchr(name, '\r'))
        return write_format(seen->notes,
                            "%s has a byte-order mark or a Windows line end, which the loader cannot read.\n", path);
    const char *library_name = trimmed(name);
    if (!*library_name) return write_format(seen->notes, "%s is empty. It should name a driver's library.\n", path);
    seen->lists_nvidia |= strstr(library_name, "nvidia") != NULL;
    void *library = os_library_open(library_name);
    if (!library)
        return write_format(seen->notes, "%s names a library that does not load: %s\n", path, os_library_error());

    int count = platforms_in(library, &(cl_platform_id){0}, 1);
    if (count < 0) write_format(seen->notes, "%s names %s, which is not an OpenCL driver.\n", path, library_name);
    if (!count) write_format(seen->notes, "%s names %s, which finds no hardware.\n", path, library_name);
}

static void explain_drivers(writer *notes, bool found_any) {
    const char *folder = opencl_vendors();
    inspection seen = {notes, false};
    folder_each(folder, ".icd", inspect_driver, &seen);
    if (!seen.lists_nvidia && !os_variable("OCL_ICD_FILENAMES") && os_library_open("libnvidia-opencl.so.1"))
        write_format(notes,
                     "NVIDIA's OpenCL is installed, but no file in %s names it. As root, run:\n"
                     "    echo libnvidia-opencl.so.1 >%s/nvidia.icd\n",
                     folder, folder);
    if (!found_any)
        write_format(notes,
                     "No OpenCL driver listed in %s offers a device. Install your GPU's driver, or pocl-opencl-icd for "
                     "the CPU.\n",
                     folder);
}

void opencl_discover(arena *a, spec_list *found, writer *notes) {
    cl_platform_id platforms[MOST_PLATFORMS];
    size_t before = found->count;
    os_signals_guard();
    size_t count = opencl_platforms(platforms, MOST_PLATFORMS, notes);
    for (size_t i = 0; i < count; i++) add_platform(a, platforms[i], found, before, notes);
    if (!cl.is_direct && opencl_vendors()) explain_drivers(notes, found->count > before);
    if (!opencl_vendors() && cl.GetPlatformIDs && found->count == before)
        write_text(notes, "No OpenCL driver offers a device. Install your GPU's driver.\n");
    os_signals_restore();
}
