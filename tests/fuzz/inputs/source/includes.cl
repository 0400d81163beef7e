#include "1.h"
#include <1.h>
kernel void k(global T *a) { a[0] = __INCLUDE_LEVEL__; }
#pragma once
#include_next "2.h"
#define T int
