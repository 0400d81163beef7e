#include <math.h>

#include "base/os.h"

/* The plain ones write a global sign. */
static float own_lgammaf(float x) { return lgammaf_r(x, &(int){0}); }
static double own_lgamma(double x) { return lgamma_r(x, &(int){0}); }

#define BOTH(name, for_floats, for_doubles) {name, {(any_function)(for_floats), (any_function)(for_doubles)}},
#define FROM_C(name) BOTH(#name, name##f, name)

// clang-format off
static const struct {
    const char *name;
    any_function functions[2];
} library[] = {
    FROM_C(fma) FROM_C(rint) FROM_C(floor) FROM_C(ceil) FROM_C(trunc) FROM_C(fmod) FROM_C(remainder)
    FROM_C(cos) FROM_C(sin) FROM_C(tan) FROM_C(tgamma) BOTH("lgamma", own_lgammaf, own_lgamma)};
// clang-format on

any_function os_maths_function(const char *name, bool for_doubles) {
    for (size_t i = 0; i < COUNT_OF(library); i++)
        if (same_text(library[i].name, name)) return library[i].functions[for_doubles];
    return NULL;
}
