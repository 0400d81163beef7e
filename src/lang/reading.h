/* From source to a tree of OpenCL C 1.2. */
#pragma once

#include "lang/pre/preprocess.h"
#include "lang/tree.h"

/* Starts the table, and preprocesses. Source that only a driver can read gets only the device's own macros, for the
 * driver may lack what Yoke would have supplied. */
token_list read_source(word_table *words, arena *a, const source *input);

/* Parses, and names the address spaces of generic pointers. The tree may then have new words and tokens. */
tree read_tree(word_table *words, token_list tokens, verdict *out);
