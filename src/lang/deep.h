/* The passes recurse as deep as the source nests, and the caller's thread may have a small stack. */
#pragma once

#include "base/arena.h"

/* Runs a pass on this thread, with enough stack for any source within the limits: the thread's own if it has that much
 * left. Leaves through the arena if the pass does. */
void run_deep(arena *a, void (*pass)(void *user), void *user);
