#pragma once

#include "lang/tree.h"

/* Parses and types preprocessed OpenCL C. Stops at the first error, and gives its verdict unless `out` is NULL. */
tree parse(word_table *words, token_list tokens, verdict *out);
