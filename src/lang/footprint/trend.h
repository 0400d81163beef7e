/* How a kernel's launches change from one to the next, and so which wider family a range should be sought for. None of
 * it bears on soundness, as long as the family holds the launch.
 *
 * Unless the kernel asks for its size, a smaller launch's items are some of a larger one's, and do the same. Scalars
 * and sizes that move in step, such as an offset and what is left after it, are tied to one leader: no box would hold
 * them. */
#pragma once

#include "lang/footprint/key.h"

enum { MOST_MOVING = MOST_SCALARS + 3 }; /* with the group counts */

typedef struct trend {
    launch_shape largest;
    wide latest[MOST_MOVING], steps[MOST_MOVING];
    int64_t slopes[MOST_MOVING]; /* the leader's is 0 */
    size_t leader;
    bool is_tied;
} trend;

typedef struct wider_family {
    analysis_request request; /* it points to `shape` */
    launch_shape shape;
    scalar_list scalars;
    launch_key key;
} wider_family;

/* For each launch that is not in the cache. */
void follow_trend(trend *t, const analysis_request *r, const scalar_list *scalars, const launch_key *key);

/* After that. False if it would be the launch's own family. */
bool widen_family(const trend *t, bool with_ties, const analysis_request *r, const scalar_list *scalars,
                  wider_family *out);
