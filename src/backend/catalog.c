#include <pthread.h>

#include "backend/cpu/cpu.h"
#include "backend/cuda/cuda.h"
#include "backend/opencl/opencl.h"

static device_catalog catalog = {.notes = "the host ran out of memory while looking for devices\n"};

static int abilities_of(const device_spec *spec) { return __builtin_popcount(spec->formats) + spec->launches_kernels; }

static void find_stand_in(arena *a, device_spec *own, spec_list all) {
    for (device_spec *other = all.items; other < all.items + all.count; other++) {
        if (other->needs_lowering) continue;
        bool has_no_uuid = other->hardware == other->info.id;
        if (has_no_uuid && own->bus && other->bus && same_text(own->bus, other->bus)) other->hardware = own->hardware;
        if (same_text(other->hardware, own->hardware) &&
            (!own->stand_in || abilities_of(other) > abilities_of(own->stand_in)))
            own->stand_in = other;
    }
    if (own->stand_in && own->stand_in->has_images) own->macros = arena_format(a, "%s __IMAGE_SUPPORT__", own->macros);
}

static void look(void) {
    static arena forever;
    jmp_buf escape;
    forever.escape = &escape;
    if (setjmp(escape)) return;
    spec_list found = {0};
    writer notes = {.arena = &forever};
    write_text(&notes, "");
    cpu_discover(&forever, &found, &notes);
    cuda_discover(&forever, &found, &notes);
    opencl_discover(&forever, &found, &notes);
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i].needs_lowering) find_stand_in(&forever, &found.items[i], found);
    catalog = (device_catalog){found.items, found.count, notes.text};
}

const device_catalog *find_devices(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look);
    return &catalog;
}
