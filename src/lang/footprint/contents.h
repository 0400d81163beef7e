/* The least and greatest of the integers in parts of an array. One pass sums the array up in leaves. After that, only
 * the leaves that a part cuts are read again. */
#pragma once

#include "lang/footprint/footprint.h"
#include "lang/footprint/form.h"

/* The integers of one type that lie `stride` bytes apart, such as one member of an array of structs. */
typedef struct column {
    struct column *next;
    const char *first;
    const type *type;
    int64_t start, stride, count; /* `start` is in bytes from the region's own */
    int64_t leaf_length;
    const struct extremes *leaves;
    interval all;
    int64_t reads_left; /* then every part is taken to hold all values */
} column;

/* The column that a load at this offset reads, which is added to the list if it is new. NULL if there is none. */
column *find_column(arena *a, column **list, const argument_view *arg, byte_range readable, int64_t element_size,
                    const form *offset, const type *t);

/* Widens `seen` to the values that lie in `wanted`, among those that start in these bytes of the region. */
void scan_column(column *c, byte_range bytes, interval wanted, interval *seen);
