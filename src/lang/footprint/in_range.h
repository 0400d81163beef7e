#pragma once

#include "lang/footprint/survey.h"

/* checked_hull() for a range of scalars. It may narrow the range. If some launch in it might still be refused, warned
 * of or padded, it leaves the pass, and records no failure. */
byte_range proved_hull(survey *s, const access *a);
