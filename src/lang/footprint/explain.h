#pragma once

#include "lang/unit.h"

/* Appends a kernel's signature, and what a typical launch would make of each array. `written` is the signature in
 * the source, which differs where the kernel has been rewritten for its images. */
void explain_kernel(writer *out, const unit *u, const unit_kernel *kernel, const yoke_kernel_info *written);
