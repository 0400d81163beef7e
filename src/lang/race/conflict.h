/* Two touches of one number that nothing orders. */
#pragma once

#include "lang/race/item.h"

typedef enum conflict_kind { NO_CONFLICT, STALE_READ, TWO_VALUES, LOST_UPDATE } conflict_kind; /* the plainest last */

typedef struct conflict {
    conflict_kind kind;
    touch write, other;
    uint64_t writer[3], other_item[3];
    bool is_in_group;
} conflict;

/* conflict.c */
conflict find_conflict_of_items(arena *a, const race_request *request);
