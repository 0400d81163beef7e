/* The text that OpenCL drivers get: the preprocessed tokens, under #line directives that lead back to the user's files.
 *
 * Patching lets a kernel run as one chunk of a larger launch. After its own parameters each kernel takes
 *
 *     a long for each global or constant pointer   bytes to add to it: the array's start may lie outside the buffer
 *     ulong16   first id [0..2], first group [3..5], global size [6..8], global offset [9..11], items to run [12..14]
 *     ulong4    number of groups
 *     global ulong *   the buffer for printf, if the program has any
 *
 * A kernel without barriers ignores items beyond the number to run, so its range may be padded. */
#pragma once

#include "lang/unit.h"

const char *write_patched_opencl(unit *u, bool contracts); /* also lists the unit's print sites */
const char *write_plain_opencl(unit *u, bool contracts);
