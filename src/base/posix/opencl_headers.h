/* Khronos' headers. A library that defines their functions exports them. */
#pragma once

#pragma GCC visibility push(default)
#include <CL/cl_icd.h>
#pragma GCC visibility pop
