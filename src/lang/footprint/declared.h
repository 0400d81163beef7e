/* What the caller has declared replaces what the survey found. */
#pragma once

#include "lang/footprint/survey.h"

/* Declared ranges follow the items' numbers, so they fix the dimension to cut, and perhaps its granule. -1 if none do.
 */
int cut_for_declarations(const survey *s, uint64_t granule[3]);

void apply_declaration(survey *s, int64_t region, uint32_t dimension, region_footprint *r);
