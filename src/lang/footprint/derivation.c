#include "lang/footprint/derivation.h"

#include <math.h>

static interval product_range(interval x, interval y) {
    interval range = {UNBOUNDED, -UNBOUNDED};
    for (int corner = 0; corner < 4; corner++) {
        wide product = saturating_product(corner & 1 ? x.low : x.high, corner & 2 ? y.low : y.high);
        range = (interval){MIN(range.low, product), MAX(range.high, product)};
    }
    return is_vast(range) ? (interval){-UNBOUNDED, UNBOUNDED} : range;
}

/* The error allowed for is some hundred times OpenCL's bounds, which also covers relaxed maths. */
static interval rising_range(double (*rises)(double), interval x) {
    double ends[] = {ldexp((double)x.low, -FRACTION_BITS), ldexp((double)x.high, -FRACTION_BITS)};
    for (int i = 0; i < 2; i++) {
        double y = rises(ends[i]), error = ldexp(fmax(fabs(y), 1), rises == sqrt ? -20 : -14);
        ends[i] = ldexp(i ? y + error : y - error, FRACTION_BITS);
        if (!(fabs(ends[i]) < 0x1p60)) return (interval){-UNBOUNDED, UNBOUNDED};
    }
    return (interval){(int64_t)ends[0] - 1, (int64_t)ends[1] + 1};
}

interval derived_range(algebra *g, const guard *guards, const derivation *d) {
    interval x = bounds(g, guards, d->left);
    return d->rises ? rising_range(d->rises, x) : product_range(x, bounds(g, guards, d->right));
}

const form *derived_form(algebra *g, interval range, derivation d) {
    if (range.low >= range.high) return unknown_form(g, range);
    atom *a = new_atom(g, ATOM_UNKNOWN, range);
    if (g->has_ranges) a->origin.maybe = g->operands;
    a->derivation = arena_copy(g->arena, &d, sizeof d);
    return atom_form(g, a);
}
