/* The code generator: from a kernel in lanes to x86-64 machine code that does what its printed C would. */
#pragma once

#include "base/x86.h"
#include "lang/lanes/lanes.h"

/* The image lives in the kernel's arena, and failure leaves through that. With own copies it also has a function
 * `void (const u64 *args, int is_end, void *frames)`, like the C's yoke_own_copies. */
machine_code generate_x86(const lanes_kernel *l, const x86_target *target);
