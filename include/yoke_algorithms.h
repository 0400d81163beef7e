/* Sums, scans, selections, histograms and sorts. yoke.h includes this. docs/algorithms.md has examples, and the results
 * for empty arrays, NaN and overflow.
 *
 *     float total;
 *     YOKE_APPLY(devices, YOKE_SUM, yoke_host(x, n), yoke_host(&total, 1));
 */
#include "yoke.h"

#ifndef YOKE_ALGORITHMS_H
#define YOKE_ALGORITHMS_H

#ifdef __cplusplus
extern "C" {
#endif

/* Each with its arguments. Arrays are host, kept or device arrays of numbers. A result is an array of one element. An
 * `x...` is one array or, with an expression, an array and then any arrays and numbers that the expression uses. */
typedef enum yoke_operation {
    YOKE_SUM = 1,        /* x..., result: added up in the result's type */
    YOKE_DOT,            /* x, y, result */
    YOKE_MIN,            /* x..., result */
    YOKE_MAX,            /* x..., result */
    YOKE_MIN_INDEX,      /* x, result: of the first least element */
    YOKE_MAX_INDEX,      /* x, result */
    YOKE_REDUCE,         /* x..., result: by `combine` */
    YOKE_INCLUSIVE_SCAN, /* x..., sums: which may be x itself */
    YOKE_EXCLUSIVE_SCAN, /* x..., sums */
    YOKE_SELECT,         /* x..., selected, result: those for which the expression holds, in order, and their number */
    YOKE_HISTOGRAM,      /* x, counts: in equal bins from `low` to `high` */
    YOKE_SORT            /* keys, or keys and values: rising, stable and in place. Values may be of any type */
} yoke_operation;

typedef struct yoke_algorithm {
    uint32_t size;
    uint32_t operation; /* yoke_operation */
    const yoke_arg *args;
    uint32_t arg_count;
    uint32_t chunks; /* as in yoke_launch, and so are the last four */

    /* OpenCL C for the value that stands for element `i`, such as "(x - y) * (x - y)". NULL: the element itself. */
    const char *expression;
    const char *names;              /* that it has for the inputs, with commas between. NULL: "x, y, z" */
    const char *combine, *identity; /* such as "a * b" and "1". The order of combining must not matter */
    double low, high;

    const char *devices;
    const double *shares;
    uint64_t share_count;
    const void *in_order;
} yoke_algorithm;

#define YOKE_ALGORITHM(...) (&(yoke_algorithm){.size = sizeof(yoke_algorithm), .operation = __VA_ARGS__})

/* Like yoke_run() and yoke_start(). The event and the report cover all the algorithm's launches. To make it a step of a
 * sequence, set a yoke_launch's `algorithm`. */
YOKE_EXPORT yoke_status yoke_algorithm_run(yoke_context *context, const yoke_algorithm *algorithm);
YOKE_EXPORT yoke_event *yoke_algorithm_start(yoke_context *context, const yoke_algorithm *algorithm);

#ifdef __cplusplus
}
#endif

#endif
