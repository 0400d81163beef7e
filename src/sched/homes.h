/* How a kept array's launches are shared out. The shares stay as they are, and so does the data, until moving pays. */
#pragma once

#include "base/common.h"

typedef struct homes {
    uint32_t strikes; /* launches in a row for which other shares looked better */
    uint32_t trials, moves;
    uint64_t stays; /* launches since the last move */
    bool is_set;
    double *weights; /* one for each device; they add up to 1 */
} homes;

/* `rates` are items a second, and 0 for a device that cannot take part; at least one is not. `bytes` is what the launch
 * touches of kept arrays. Returns the weights for this launch, in `out`. */
void choose_homes(homes *h, const double *rates, size_t count, double items, double bytes, double *out);

/* Whether choose_homes() would see nothing to gain. If so, it gives the same weights. */
bool homes_are_settled(const homes *h, const double *rates, size_t count, double items, double bytes, double *out);
