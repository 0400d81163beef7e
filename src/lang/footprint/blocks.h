/* Footprints that no slope describes: a table of what each block of units touches. An access is bounded for one block
 * at a time, with the unit's id and each derived unknown narrowed to the values that they have in that block. */
#pragma once

#include "lang/footprint/survey.h"

/* Gives `r` the bands of the region's accesses, as tables where that helps. Each is trusted to stay inside its array.
 * False if that takes too long. */
bool add_accesses_by_block(survey *s, int64_t region, uint32_t dimension, region_footprint *r);

/* Whether some access has a product, a quotient or a choice that moves with the unit, where no slope may fit. */
bool may_need_table(const survey *s, int64_t region, uint32_t dimension);

static inline const band *table_in(const band_list *bands) {
    return bands->count && bands->items[bands->count - 1].table ? &bands->items[bands->count - 1] : NULL;
}

/* For a region that has a table of writes: the fewest units such that runs of so many write apart, in order. With
 * `reads_too`, none reads among another's writes either. 0 if there is no such number. */
uint64_t units_that_write_apart(const region_footprint *r, uint64_t units, bool reads_too);
