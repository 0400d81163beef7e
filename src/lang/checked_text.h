/* A copy of a program that checks each access to an array. It is ordinary OpenCL C, whose kernels take one more
 * argument: an array of longs, laid out as below.
 *
 * On entry each pointer is exchanged for a made-up address that names its region in the top byte. So however far a
 * pointer strays, its access is judged against the array that it came from. A bad access goes to a sink instead. */
#pragma once

#include "lang/unit.h"

enum { MOST_CHECKED_PARAMS = 256, MOST_CHECKED_REGIONS = 127, FAULTS_KEPT = 256 };

typedef enum fault_kind {
    FAULT_OUTSIDE = 1,
    FAULT_UNDECLARED,
    FAULT_READS_OUTPUT,
    FAULT_NOT_ATOMIC,
    FAULT_WILD
} fault_kind;

typedef struct fault {
    int64_t kind, item, site, region, offset, writes;
} fault;

typedef struct checked_region {
    int64_t base, bytes;
    int64_t per_item, halo; /* in bytes */
    int64_t ranges;         /* where two longs for each item start, in longs; or 0 */
    int64_t marks;          /* of an output: where a byte for each of its bytes starts, in bytes; or 0 */
    int64_t is_reduction, unused;
} checked_region;

typedef struct checks {
    uint32_t least_item, fault_count;
    int64_t kernel; /* its function's index */
    int64_t unused[14];
    fault faults[FAULTS_KEPT]; /* a ring; an item adds its fault only if no lesser one has */
    struct {
        int64_t region, offset;
    } params[MOST_CHECKED_PARAMS];
    checked_region regions[MOST_CHECKED_REGIONS + 1];
    int64_t sink[];
} checks;

typedef struct checked_text {
    const char *text;
    int64_t sink_bytes;
    LIST(place) sites;
} checked_text;

checked_text write_checked_text(arena *a, const unit *u);
