/* Reals on their way to an index. Each is an affine function of integer forms, with a bound on what rounding adds. The
 * bound holds for any order of the operations, with or without contraction, and in any rounding mode. */
#pragma once

#include "lang/footprint/machine.h"

/* Whether the result can be known if the arguments are, for an operation that takes or gives a real. */
bool follows_reals(const ir_op *op);

/* One lane of such an operation, or NULL if nothing is known. The form of a real only names it. */
const form *evaluate_real(machine *m, const ir_op *op, int lane);
const condition *compare_reals(machine *m, operation op, const form *a, const form *b);
const form *real_argument(machine *m, const type *t, int64_t bits);
