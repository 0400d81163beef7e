#include "base/os.h"

/* mingw's own fma() rounds twice, and its sin() and its like are wrong for large arguments. */
any_function os_maths_function(const char *name, bool for_doubles) {
    char full[32];
    void *library = os_library_open("ucrtbase.dll");
    os_format(full, sizeof full, "%s%s", name, for_doubles ? "" : "f");
    return library ? (any_function)os_library_symbol(library, full) : NULL;
}
