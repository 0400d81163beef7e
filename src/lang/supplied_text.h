#pragma once

#include "lang/patch.h"

/* Writes what OpenCL C 1.2 lacks in its terms: names are respelled, and calls go to functions before the user's text.
 */
void supply_later_features(patcher *p);
