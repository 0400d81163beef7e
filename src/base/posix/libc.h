/* What the C library is taken to have beyond the standard. */
#pragma once

#include <string.h>
#include <strings.h>

#define PRINTF_STYLE printf
