#include <dlfcn.h>
#include <link.h>

#include "base/os.h"

void *os_library_open(const char *name) { return dlopen(name, RTLD_NOW | RTLD_LOCAL); }
void *os_library_symbol(void *library, const char *name) { return dlsym(library, name); }

const char *os_library_path(void *library) {
    struct link_map *map;
    return dlinfo(library, RTLD_DI_LINKMAP, &map) ? "" : map->l_name;
}

const char *os_library_at(const void *function_pointer) {
    Dl_info place;
    void *address;
    memcpy(&address, function_pointer, sizeof address);
    return dladdr(address, &place) ? place.dli_fname : NULL;
}

const char *os_library_error(void) {
    const char *text = dlerror();
    return text ? text : "no reason given";
}

bool os_library_is_loaded(const char *name) {
    void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (library) dlclose(library);
    return library;
}
