/* Zeroed blocks that come and go with each launch. malloc() would take a fifth of a small launch's time. */
#pragma once

#include "base/alloc.h"

void *recycled_take(size_t bytes);
void recycled_give(void *memory, size_t bytes);
