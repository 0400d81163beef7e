#pragma once

#include "lang/pre/preprocess.h"

/* Preprocessed source without the functions that the front end cannot read, the `unwanted` one, and those that name any
 * of these. NULL if anything else is beyond it. Leaves through the arena only without memory. */
const char *readable_part(arena *a, const source *input, const char *unwanted);
