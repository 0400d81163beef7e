/* All that a launch's footprints depend on. Addresses are no part of it: only how arrays overlap. */
#pragma once

#include "lang/footprint/cache.h"
#include "lang/footprint/scalars.h"

/* Enough for 25 arrays. A longer key is folded into a digest as it grows. */
enum { MOST_KEY_WORDS = 96 };

/* Launches that differ only in their scalars are a family. */
typedef struct launch_key {
    uint64_t family_hash, hash; /* of the words; and of the values too */
    size_t word_count, value_count;
    uint64_t words[MOST_KEY_WORDS];
    uint64_t values[MOST_SCALARS]; /* for number_in() */
} launch_key;

/* False if the launch has none, because a callback's answers may differ next time. Its `family_hash` is then
 * that of its shape. */
bool make_key(launch_key *key, const analysis_request *r, const scalar_list *scalars);

/* Makes it the key of another family, which has only ranges. False if there is no room. */
bool extend_family(launch_key *key, digest more);
