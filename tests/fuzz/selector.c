/* Each input is tried as a selector, on a made-up machine, and as a string of OpenCL options. */
#include "device/selector.h"
#include "fuzz.h"
#include "program/settings.h"

enum { SOURCE = 1 << YOKE_FORMAT_OPENCL_C, REAL = 5 };

static const backend cpu = {.name = "cpu"}, cuda = {.name = "cuda"}, opencl = {.name = "opencl"};
static char natives[REAL];

#define MADE_UP(index, id, name, vendor, kind, units, ...)                                                             \
    [index] = {{id, name, vendor, "1.0", 1UL << 33, kind, units, true, .shares_host_memory = (kind) == YOKE_CPU},      \
               .native = natives + (index),                                                                            \
               .items_at_once = 4096,                                                                                  \
               __VA_ARGS__}

static const struct {
    device_spec all[REAL];
} machine = {
    {MADE_UP(0, "cpu:0", "Processor", "AMD", YOKE_CPU, 16, .backend = &cpu, .hardware = "host", .formats = SOURCE,
             .needs_lowering = true, .stand_in = &machine.all[4]),
     MADE_UP(1, "cuda:0", "Card", "NVIDIA", YOKE_GPU, 132, .backend = &cuda, .hardware = "a", .formats = SOURCE,
             .needs_lowering = true, .unit_step = 4),
     MADE_UP(2, "cuda:1", "Old card", "NVIDIA", YOKE_GPU, 20, .backend = &cuda, .hardware = "b", .needs_lowering = true,
             .stand_in = &machine.all[3]),
     MADE_UP(3, "opencl:0", "Old card", "NVIDIA", YOKE_GPU, 20, .backend = &opencl, .hardware = "b", .formats = SOURCE),
     MADE_UP(4, "opencl:1", "Processor", "Intel", YOKE_CPU, 16, .backend = &opencl, .hardware = "host",
             .formats = SOURCE, .unit_step = 1)}};

/* The linker sends the selector here, so no driver is loaded. NOLINTNEXTLINE(bugprone-reserved-identifier) */
const device_catalog *__wrap_find_devices(void) {
    static const device_catalog catalog = {machine.all, REAL, "a driver is missing\n", false};
    return &catalog;
}

const device_catalog *__wrap_recall_catalog(void) { return NULL; } // NOLINT(bugprone-reserved-identifier)

static void open_devices(const char *text) {
    selection chosen = {0};
    if (select_devices(text, &chosen))
        check_refusal();
    else
        REQUIRE(chosen.count >= 1 && chosen.count <= MOST_DEVICES);
    for (size_t i = 0; i < chosen.count; i++)
        REQUIRE(chosen.items[i].info.units && chosen.items[i].info.memory && chosen.items[i].items_at_once);
    mem_free(chosen.items);
}

static void choose_within(const char *text) {
    device *devices = NEW(device, REAL + 1);
    for (size_t i = 0; i < REAL; i++) devices[i].spec = machine.all[i];
    devices[REAL].spec = sim_device(machine.all, (sim_options){0}, 0);
    bool chosen[REAL + 1];
    if (select_within(text, &(yoke_context){.device_count = REAL + 1, .devices = devices}, chosen))
        check_refusal();
    else
        REQUIRE(memchr(chosen, true, sizeof chosen));
    mem_free(devices);
}

static void read_options(arena *a, void *text) {
    settings s = read_settings(a, &(yoke_compile_options){.opencl_options = text});
    REQUIRE(!s.defines.items[s.defines.count - 1] && !s.include_dirs.items[s.include_dirs.count - 1]);
    REQUIRE(!strpbrk(s.driver_options, "\"'\\/\n"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = memcpy(NEW(char, size + 1), data, size);
    open_devices(text);
    choose_within(text);
    attempt_in_scratch(read_options, text);
    mem_free(text);
    return 0;
}
