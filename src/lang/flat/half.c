/* A half is held as the float of the same value, and each operation rounds its result. */
#include "lang/flat/flattening.h"

static node *call_on(flattener *f, const char *name, type_kind kind, node *x) {
    return *call_library(f, name, scalar_type(kind), NULL, (node * *[]){&x});
}

node *half_from_bits(flattener *f, node *bits) { return call_on(f, "load_half", T_FLOAT, bits); }
node *bits_of_half(flattener *f, node *x) { return call_on(f, "bits_of_half", T_FLOAT, x); }

node *bits_of_rounded(flattener *f, node *x, char rounding) {
    return call_on(f, arena_format(f->b.arena, "store_half_rt%c", rounding ? rounding : 'e'),
                   x->type == F_F64 ? T_DOUBLE : T_FLOAT, x);
}

node *rounded_to_half(flattener *f, node *x, char rounding) {
    if (x->type == F_F32 && (!rounding || rounding == 'e')) return call_on(f, "nearest_half", T_FLOAT, x);
    return half_from_bits(f, bits_of_rounded(f, x, rounding));
}
