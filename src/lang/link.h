/* Joining preprocessed units into one text. */
#pragma once

#include "base/arena.h"

/* Fails through the arena, at the first error in any unit. */
const char *link_units(arena *a, const char *const *texts, size_t count);
