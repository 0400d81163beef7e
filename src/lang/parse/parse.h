#pragma once

#include "lang/tree.h"

/* Parses and types preprocessed OpenCL C 1.2. Stops at the first error. */
/* Sets *is_too_deep, unless that is NULL, before it leaves for a limit on depth. */
tree parse(word_table *words, token_list tokens, bool *is_too_deep);
