/* Lower bounds on floats. Rounding keeps the order, so a sum of terms that are not negative is at least each of them.
 */
#include "lang/flat/flat.h"

#include <float.h>

/* Shared operands make the work exponential in this. */
enum { DEEPEST = 8 };

static float least_of(const node *n, int depth);

static float least_product(const node *x, const node *y, int depth) {
    return x == y || (least_of(x, depth) >= 0 && least_of(y, depth) >= 0) ? 0 : -1;
}

static float least_sum(float x, float y) { return x >= 0 && y >= 0 ? MAX(x, y) : -1; }

/* The value is NaN or at least this. A negative bound says nothing. */
static float least_of(const node *n, int depth) {
    float constant;
    if (is_constant(n))
        return memcpy(&constant, &(uint32_t){(uint32_t)n->bits}, sizeof constant), constant >= 0 ? constant : -1;
    if (!depth--) return -1;
    if (n->code == N_MUL) return least_product(n->args[0], n->args[1], depth);
    if (n->code == N_ADD) return least_sum(least_of(n->args[0], depth), least_of(n->args[1], depth));
    if (is_call_of(n, "mad") || is_call_of(n, "fma"))
        return least_sum(least_product(n->args[0], n->args[1], depth), least_of(n->args[2], depth));
    return is_call_of(n, "fabs") ? 0 : -1;
}

bool is_never_subnormal(const node *n) { return n->type == F_F32 && least_of(n, DEEPEST) >= FLT_MIN; }
