#pragma once

#include "lang/unit.h"

/* Appends a kernel's signature, and what a typical launch would make of each array. */
void explain_kernel(writer *out, const unit *u, const unit_kernel *kernel);
