/* The host's processor: what it is, how much of it the process may use, and its floating-point modes. */
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/os.h"
#include "base/posix/cgroup.h"

static cpu_set_t usable;
static bool is_known, is_widened;
static unsigned cores;

/* With OMP_PROC_BIND or its like, an OpenMP runtime pins the main thread to one core, and threads inherit that. The
 * runtime's places are what the process had before. */
static int add_places(struct dl_phdr_info *loaded, size_t size, void *unused) {
    (void)size, (void)unused;
    int (*places)(void), (*cores_in)(int);
    void (*list_cores)(int, int *);
    const library_symbol symbols[] = {{"omp_get_num_places", &places},
                                      {"omp_get_place_num_procs", &cores_in},
                                      {"omp_get_place_proc_ids", &list_cores}};
    void *library = strstr(loaded->dlpi_name, "omp") ? dlopen(loaded->dlpi_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    int count = library && !os_library_bind(library, symbols, COUNT_OF(symbols)) ? places() : 0, ids[CPU_SETSIZE];
    for (int place = 0; place < count && cores_in(place) <= CPU_SETSIZE; place++) {
        list_cores(place, ids);
        for (int i = 0; i < cores_in(place); i++) CPU_SET(ids[i], &usable);
    }
    if (library) dlclose(library);
    return 0;
}

static void find_cores(void) {
    is_known = !sched_getaffinity(0, sizeof usable, &usable);
    int own = CPU_COUNT(&usable);
    if (os_variable("OMP_PROC_BIND") || os_variable("OMP_PLACES") || os_variable("GOMP_CPU_AFFINITY") ||
        os_variable("KMP_AFFINITY"))
        dl_iterate_phdr(add_places, NULL);
    is_widened = is_known && CPU_COUNT(&usable) > own;
    uint64_t count = (uint64_t)(is_known ? CPU_COUNT(&usable) : sysconf(_SC_NPROCESSORS_ONLN)),
             quota = own_cgroup_limits().cores;
    cores = (unsigned)CLAMP(count, 1, quota);
}

unsigned os_cores(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_cores);
    return cores;
}

uint64_t os_affinity(void) { return os_cores() && is_known ? hash_bytes(&usable, sizeof usable) : 0; }

void os_use_all_cores(void) {
    if (os_cores() && is_widened) sched_setaffinity(0, sizeof usable, &usable);
}

uint64_t os_memory(void) {
    uint64_t all = (uint64_t)(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)), limit = own_cgroup_limits().memory;
    return MIN(all, limit);
}

void os_describe_processor(processor *out) {
    *out = (processor){"CPU", "unknown vendor", .memory = os_memory()};
    digest identity = digest_text((digest){0}, gnu_get_libc_version());
    char line[4096];
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && fgets(line, sizeof line, file) && *line != '\n') {
        const char *value = strstr(line, ": ") ? strstr(line, ": ") + 2 : "";
        int length = (int)strcspn(value, "\n");
        if (starts_with(line, "model name") && !starts_with(value, "unknown"))
            os_format(out->name, sizeof out->name, "%.*s", length, value);
        if (starts_with(line, "vendor_id")) os_format(out->vendor, sizeof out->vendor, "%.*s", length, value);
        if (starts_with(line, "flags") || starts_with(line, "Features")) identity = digest_text(identity, value);
    }
    if (file) fclose(file);
    out->identity = identity.low;
}
