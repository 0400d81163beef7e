/* Finds the loops that retry a compare-and-swap until it has added to a real, and makes each one atomic addition.
 * Likewise for a subtraction, fmin and fmax.
 *
 * A loop is run on symbols, with the straight code before it: once for each of its first attempts being the one that
 * succeeds. Each attempt must offer its own guess plus one and the same term, and the loop must end exactly when one
 * succeeds, with nothing else changed but private variables. The state at the last attempt must be that of the one
 * before with newer guesses, so by induction later attempts are like it. Any other loop stays as it is.
 *
 * Drivers still run the loop, which touches the same bytes and has the same effect. */
#pragma once

#include "lang/ir.h"

void replace_retry_loops(arena *a, ir_program *program);
