/* Kernels' signatures, as yoke.h shows them. */
#pragma once

#include "lang/unit.h"

void describe_kernels(unit *u); /* of a lowered unit */

/* Describes a parameter from the text of its type, for kernels that only a driver could read. */
void describe_named_type(yoke_param_info *param);
