#include <pthread.h>

#include "backend/cpu/cpu.h"
#include "backend/opencl/opencl.h"

static device_catalog catalog = {.notes = "the host ran out of memory while looking for devices\n"};

static void find_stand_in(arena *a, device_spec *own, spec_list all) {
    for (const device_spec *other = all.items; other < all.items + all.count && !own->stand_in; other++)
        if (!other->needs_lowering && same_text(other->hardware, own->hardware)) own->stand_in = other;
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
