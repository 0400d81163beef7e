#pragma once

#include "lang/footprint/survey.h"

/* The bytes to keep for an access: its array's, and padding where it may stray a bounded way beyond them. A read that
 * certainly strays sets *warning. A write that does leaves the pass with YOKE_ERROR_BOUNDS. */
byte_range checked_hull(survey *s, const access *a, const char **warning);
