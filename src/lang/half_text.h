/* Halves for drivers without cl_khr_fp16. Macros make each half a ushort that holds its bits, and every operation goes
 * by way of float, with the library's conversions. */
#pragma once

#include "lang/patch.h"

/* Either way it defines YOKE_HALF_AS_FLOAT(x), for a scalar. */
void write_half_prelude(writer *w, bool emulates);

/* After the other patches, whose text it wraps. */
void emulate_halves(patcher *p);
