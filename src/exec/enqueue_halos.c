/* Which units of a share need none of the halos that are on their way. Those run while the halos travel. */
#include "exec/enqueue.h"
#include "plan/layout.h"

static bool meets_halo(const job *j, uint32_t device, uint64_t first, uint64_t end) {
    const store_moves *copies = &j->entry.copies;
    for (size_t r = 0; r < j->launch->region_count; r++) {
        const region *own = &j->launch->regions[r];
        byte_range reach = reach_of(&j->plan.footprints->regions[r], first, end);
        reach = (byte_range){base_in_store(own) + reach.start, base_in_store(own) + reach.end};
        for (const store_move *m = copies->items; m < copies->items + copies->count; m++)
            if (m->to == device && m->store == own->store && length_of(overlap_of(reach, hull_of_span(m->rows))))
                return true;
    }
    return false;
}

/* Each edge doubles until it takes in all the units on its side of the middle that meet a halo. */
chunk interior_of(const job *j, uint32_t device) {
    if (!plan_splits(&j->plan)) return (chunk){0};
    chunk own = share_of(&j->plan, device);
    uint64_t middle = own.first + chunk_units(own) / 2, most = chunk_units(own) / EDGES_IN_SHARE, low = 0, high = 0;
    while (low <= most && meets_halo(j, device, own.first + low, middle)) low = MAX(2 * low, 1);
    while (high <= most && meets_halo(j, device, middle, own.end - high)) high = MAX(2 * high, 1);
    if (!(low + high) || MAX(low, high) > most || meets_halo(j, device, own.first + low, own.end - high))
        return (chunk){0};
    return (chunk){own.first + low, own.end - high, false};
}
