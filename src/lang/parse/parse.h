#pragma once

#include "lang/tree.h"

/* Parses and types preprocessed OpenCL C 1.2. Stops at the first error. */
tree parse(word_table *words, token_list tokens);
