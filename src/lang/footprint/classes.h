#pragma once

#include "lang/footprint/survey.h"

/* Returns an estimate of the bytes that the region costs. If it would be a window with units so many times as large,
 * sets *run to that. */
double classify(survey *s, int64_t region, region_footprint *r, uint64_t units, bool is_ordered, uint64_t *run);

/* The access's place and array, and then `what`. */
const char *explain_access(survey *s, const access *a, const char *what);
