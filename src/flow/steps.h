/* What sequences and pipelines share: launches in the caller's list, with some arrays replaced. */
#pragma once

#include "algorithms/algorithm.h"

yoke_status read_step(const yoke_launch *list, uint32_t index, yoke_launch *out);

/* Checks launch `index` of a list of yoke_launch, with each argument as `replace` gives it. */
yoke_status check_step(yoke_program *p, const yoke_launch *list, uint32_t index, replace_fn replace, const void *user,
                       const bool *allowed, launch **out);

yoke_array *kept_array_of(yoke_arg arg); /* itself, or the pixels of an image; else NULL */
