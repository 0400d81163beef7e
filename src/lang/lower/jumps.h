/* Turns goto into blocks, loops and leaves. Between the steps, a jump is an IR_LEAVE whose target is an IR_LABEL. */
#pragma once

#include "lang/lower/lowering.h"

static inline void emit_leave(lowering *l, const ir_op *target) {
    emit(l, IR_LEAVE, NULL, NULL, NULL)->target = target;
}

/* jumps.c. The function's traits must be complete. Afterwards it has no IR_GOTO and no IR_LABEL. */
void structure_jumps(arena *a, ir_function *f);

/* dissolve.c. Afterwards each label lies in a list that holds all its jumps. False if there are no labels. */
bool dissolve_entered(lowering *l);
bool is_barrier(const ir_op *op); /* or a call that may reach one */

/* scopes.c. `homes` has, for each value that the source gave rise to, the list that declared it. */
void mend_scopes(lowering *l, ir_op ***homes);
