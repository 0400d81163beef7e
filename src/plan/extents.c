/* What a launch needs of a device's mirrors. */
#include "plan/layout.h"

bool suits_mirror(const plan *p, size_t r, uint32_t index, bool alone) {
    const region *own = &p->launch->regions[r];
    const region_footprint *f = &p->footprints->regions[r];
    return own->store && can_have_mirror(own->store, index) && (alone || !commits_gaps(f)) &&
           !((base_in_store(own) + f->anchor) & (f->alignment - 1)) && lies_inside(f->reach, f->size);
}

int64_t add_mirror(layout *s, size_t r) {
    const region *own = &s->plan->launch->regions[r];
    s->placements[r].base = -base_in_store(own);
    for (size_t i = 0; i < s->memory.count; i++)
        if (s->mirrored[i] == own->store) return 0;
    s->mirrored[s->memory.count++] = own->store;
    return block_size(s->device, own->store->bytes);
}
