#pragma once

#include "lang/footprint/footprint.h"

/* Whether footprints for a range would split a launch worse than its own do, or move more bytes. */
bool is_looser(const footprints *ranged, const footprints *exact);
