/* Finds the cards. */
#include "backend/cuda/card.h"
#include "base/os.h"

enum {
    GROUP_ITEMS = 1,
    UNITS = 16,
    HAS_WATCHDOG = 17,
    IS_INTEGRATED = 18,
    BUS = 33,
    SLOT = 34,
    ITEMS_EACH = 39,
    DOMAIN = 50,
    MAJOR = 75,
    MINOR = 76,
    REACHES_PAGEABLE = 88,
    SHARED = 97
};

static int attribute(const card *c, int which) {
    int value = 0;
    return cu.DeviceGetAttribute(&value, which, c->device) ? 0 : value;
}

static yoke_status describe(arena *a, int ordinal, device_spec *spec, writer *notes) {
    card *c = ARENA_NEW(a, card, 1);
    char *name = arena_alloc(a, 256);
    uint64_t uuid[2] = {0};
    size_t memory = 0;
    int code = cu.DeviceGet(&c->device, ordinal);
    if (!code) code = cu.DeviceGetName(name, 255, c->device);
    if (!code) code = cu.DeviceGetUuid(uuid, c->device);
    if (!code) code = cu.DeviceTotalMem(&memory, c->device);
    TRY(cuda_checked(code, "describing a card"));
    int architecture = 10 * attribute(c, MAJOR) + attribute(c, MINOR);
    *c = (card){ordinal, c->device, architecture, attribute(c, SHARED), find_target(a, name, architecture, notes)};
    const nvrtc_api *nvrtc = c->target.nvrtc;
    /* One that cannot work in place holds a second copy of each array in the host's memory. */
    bool is_in_place = attribute(c, IS_INTEGRATED) && attribute(c, REACHES_PAGEABLE);
    uint64_t hosts = attribute(c, IS_INTEGRATED) ? os_memory() / (2 - is_in_place) : UINT64_MAX;
    memory = MIN(memory, hosts);
    uint64_t units = (uint64_t)attribute(c, UNITS), group = (uint64_t)attribute(c, GROUP_ITEMS);
    const char *driver = arena_format(a, "CUDA %d.%d", cu.version / 1000, cu.version % 1000 / 10);
    if (nvrtc)
        driver = arena_format(a, "%s with NVRTC %d.%d%s", driver, nvrtc->version / 1000, nvrtc->version % 1000 / 10,
                              c->target.architecture < architecture ? ", through PTX" : "");
    *spec = (device_spec){.info = {arena_format(a, "cuda:%d", ordinal), name, "NVIDIA Corporation", driver, memory,
                                   YOKE_GPU, (uint32_t)units, .fp64 = true, .shares_host_memory = is_in_place,
                                   .largest_buffer = memory, .local_bytes = (uint64_t)c->shared_bytes,
                                   .group_items = group, .group_extent = {group, group, 64}},
                          .backend = &cuda_backend,
                          .native = c,
                          .hardware = uuid_text(a, uuid),
                          .bus = bus_text(a, attribute(c, DOMAIN), attribute(c, BUS), attribute(c, SLOT)),
                          .macros = LOWERING_MACROS,
                          .items_at_once = units * (uint64_t)attribute(c, ITEMS_EACH),
                          .launch_seconds = 20e-6,
                          .start_seconds = 0.3,
                          .has_no_watchdog = !attribute(c, HAS_WATCHDOG),
                          .needs_lowering = true,
                          .unit_step = cu.has_parts && c->architecture >= 60 ? 2 : 0};
    if (cu.lists_kernels)
        spec->formats = 1U << YOKE_FORMAT_PTX | 1U << YOKE_FORMAT_CUBIN | (nvrtc ? 1U << YOKE_FORMAT_CUDA_C : 0);
    if (nvrtc) spec->formats |= 1U << YOKE_FORMAT_OPENCL_C;
    return YOKE_OK;
}

void cuda_discover(arena *a, spec_list *found, writer *notes) {
    int count = 0;
    if (!cuda_load(notes)) return;
    if (cuda_checked(cu.DeviceGetCount(&count), "counting cards")) return write_format(notes, "%s.\n", yoke_error());
    for (int i = 0; i < count; i++) {
        device_spec spec;
        if (describe(a, i, &spec, notes))
            write_format(notes, "%s.\n", yoke_error());
        else
            ARENA_PUSH(a, *found, spec);
    }
}
