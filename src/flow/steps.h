/* What sequences and pipelines share: launches in the caller's list, with some arrays replaced. */
#pragma once

#include "run/launch.h"

typedef yoke_arg (*replace_fn)(const void *user, yoke_arg given);

/* Checks launch `index` of a list of yoke_launch, with each argument as `replace` gives it. */
yoke_status check_step(yoke_program *p, const yoke_launch *list, uint32_t index, replace_fn replace, const void *user,
                       const bool *allowed, launch **out);
