#include <pthread.h>

#include "backend/opencl/opencl.h"

static device_catalog catalog = {.notes = "the host ran out of memory while looking for devices\n"};

static void look(void) {
    static arena forever;
    jmp_buf escape;
    forever.escape = &escape;
    if (setjmp(escape)) return;
    spec_list found = {0};
    writer notes = {.arena = &forever};
    write_text(&notes, "");
    opencl_discover(&forever, &found, &notes);
    catalog = (device_catalog){found.items, found.count, notes.text};
}

const device_catalog *find_devices(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look);
    return &catalog;
}
