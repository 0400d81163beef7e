/* The machine's devices, as the drivers list them or as they did for an earlier process. */
#include <stdatomic.h>

#include "backend/cpu/cpu.h"
#include "backend/cuda/cuda.h"
#include "backend/opencl/opencl.h"
#include "backend/remembered.h"
#include "base/drivers.h"
#include "base/os.h"

const backend *const all_backends[] = {&cpu_backend, &cuda_backend, &opencl_backend, &sim_backend, NULL};

static device_catalog catalog = {.notes = "the host ran out of memory while looking for devices\n"}, recalled;
static atomic_bool has_looked;

static int abilities_of(const device_spec *spec) {
    return spec->is_second_choice ? 0 : __builtin_popcount(spec->formats) + spec->launches_kernels;
}

static bool has_uuid(const device_spec *spec) { return !same_text(spec->hardware, spec->info.id); }

/* Instances of one partitioned card share an address, and only their UUIDs tell them apart. */
static bool are_one(const device_spec *a, const device_spec *b) {
    if (same_text(a->info.driver, b->info.driver) || a->info.kind != b->info.kind) return false;
    if (a->bus && b->bus) return same_text(a->bus, b->bus) && (!has_uuid(b) || b->is_second_choice);
    /* Older Mesa says nothing of where a card is. Better to miss a second card of one vendor than to use one twice. */
    return b->is_second_choice && !b->bus && !has_uuid(b) && a->vendor_id == b->vendor_id;
}

static void match_hardware(device_spec *own, spec_list all) {
    for (const device_spec *other = all.items; other < all.items + all.count; other++)
        if (!own->needs_lowering && (other < own || own->is_second_choice) && !other->is_second_choice &&
            are_one(other, own))
            own->hardware = other->hardware;
}

static void find_stand_in(device_spec *own, spec_list all) {
    for (const device_spec *other = all.items; other < all.items + all.count; other++)
        if (!other->needs_lowering && same_text(other->hardware, own->hardware) &&
            (!own->stand_in || abilities_of(other) > abilities_of(own->stand_in)))
            own->stand_in = other;
}

static device_catalog finish(spec_list found, const char *notes) {
    for (size_t i = 0; i < found.count; i++) match_hardware(&found.items[i], found);
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i].needs_lowering) find_stand_in(&found.items[i], found);
    return (device_catalog){found.items, found.count, notes, false};
}

/* Starting a GPU makes Yoke look again. A list without one would stay, even if a driver had failed only once. */
static bool can_remember(spec_list found, const char *drivers_notes) {
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i].info.kind != YOKE_CPU) return true;
    return !*drivers_notes;
}

static void discover(arena *a, bool with_drivers, spec_list *found, writer *notes) {
    for (const backend *const *b = all_backends; *b; b++)
        if ((*b)->discover && (*b)->loads_driver == with_drivers) (*b)->discover(a, found, notes);
}

static void look(void) {
    static arena forever;
    jmp_buf escape;
    forever.escape = &escape;
    if (setjmp(escape)) return;
    spec_list found = {0};
    writer notes = {.arena = &forever};
    write_text(&notes, "");
    discover(&forever, false, &found, &notes);
    size_t own = found.count, own_notes = notes.length;
    digest key = remembered_key();
    discover(&forever, true, &found, &notes);
    if (can_remember(found, notes.text + own_notes))
        remember_devices(&forever, key, found.items + own, found.count - own);
    else
        forget_devices(key);
    catalog = finish(found, notes.text);
    has_looked = true;
}

const device_catalog *find_devices(void) {
    static os_once once;
    run_once(&once, look);
    return &catalog;
}

static void recall(void) {
    static arena forever;
    jmp_buf escape;
    forever.escape = &escape;
    if (setjmp(escape)) return;
    spec_list found = {0};
    discover(&forever, false, &found, &(writer){.arena = &forever});
    if (recall_devices(&forever, &found)) recalled = finish(found, "");
    recalled.is_recalled = true;
}

const device_catalog *recall_catalog(void) {
    static os_once once;
    /* A program that has loaded these itself may have brought others than the usual ones. */
    if (has_looked || os_library_is_loaded(cuda_file()) || os_library_is_loaded(opencl_loader_file())) return NULL;
    run_once(&once, recall);
    return recalled.count ? &recalled : NULL;
}

void *native_of(const device_spec *spec) {
    if (!spec->is_recalled) return spec->native;
    const device_catalog *now = find_devices();
    for (const device_spec *d = now->devices; d < now->devices + now->count; d++)
        if (same_text(d->info.id, spec->info.id) && same_text(d->info.driver, spec->info.driver) &&
            same_text(d->hardware, spec->hardware) && same_text(d->macros, spec->macros) && d->formats == spec->formats)
            return d->native;
    fail(YOKE_ERROR_DEVICE, "%s has gone or changed since Yoke last looked. A new process will see what there is.%s%s",
         spec->info.id, *now->notes ? "\n" : "", now->notes);
    return NULL;
}
