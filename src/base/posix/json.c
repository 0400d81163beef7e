#include "base/json.h"

#include "base/os.h"

/* Loaded only for a trace, so that a program which uses Yoke needs nothing beyond the C library. */
yoke_status json_find(json_functions *out) {
    const library_symbol needed[] = {
        {"json_pack", &out->pack}, {"json_dumpb", &out->dump}, {"json_delete", &out->release}};
    void *library = os_library_open("libjansson.so.4");
    if (library && !os_library_bind(library, needed, COUNT_OF(needed))) return YOKE_OK;
    return fail(YOKE_ERROR_FILE, "a trace needs the Jansson library, 2.10 or later: %s", os_library_error());
}
