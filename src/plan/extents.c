/* What a launch needs of a device's mirrors. */
#include "plan/layout.h"

/* The bytes of its store that a region's mirror must cover for these units. Code that Yoke has not patched is given
 * the whole region, and a pointer to constants cannot start before its buffer. */
static byte_range extent_of(const launch *l, const footprints *all, size_t r, const device *d, chunk c) {
    const region_footprint *f = &all->regions[r];
    int64_t base = base_in_store(&l->regions[r]);
    byte_range reach = !l->can_cut                                  ? (byte_range){0, f->size}
                       : commits_gaps(f) || f->class == CLASS_WHOLE ? f->reach
                                                                    : reach_of(f, c.first, c.end);
    reach = (byte_range){base + MAX(reach.start, 0), base + MIN(reach.end, f->size)};
    if (!l->can_cut || f->is_constant || !may_rebase(d))
        return (byte_range){0, MIN(MAX(reach.end, 1), l->regions[r].store->bytes)};
    return reach;
}

static byte_range need_of(const plan *p, size_t r, uint32_t index, chunk c) {
    return extent_of(p->launch, p->footprints, r, device_at(p, index), c);
}

bool mirror_serves(const plan *p, size_t r, uint32_t index, chunk c) {
    return encloses(p->launch->regions[r].store->mirrors[index].extent, need_of(p, r, index, c));
}

/* Only a fixed share is known beforehand. */
static chunk units_for(const plan *p, uint32_t index) {
    return p->split == SPLIT_FIXED && p->devices[index].weight ? share_of(p, index) : p->units;
}

static bool fits_one_buffer(const plan *p, const store *s, uint32_t index, byte_range need) {
    return (uint64_t)length_of(tight_extent(s, index, need)) <= device_at(p, index)->spec.info.largest_buffer;
}

bool suits_mirror(const plan *p, size_t r, uint32_t index, bool alone) {
    const region *own = &p->launch->regions[r];
    const region_footprint *f = &p->footprints->regions[r];
    return own->store && keeps_mirrors(own->store->context, index) && (alone || !commits_gaps(f)) &&
           !((base_in_store(own) + f->anchor) & (f->alignment - 1)) && lies_inside(f->reach, f->size) &&
           ((uint64_t)own->store->bytes <= own->store->context->devices[index].spec.info.largest_buffer ||
            fits_one_buffer(p, own->store, index, need_of(p, r, index, units_for(p, index))));
}

static int64_t least_bytes(const layout *s, const mirror_need *n) {
    if (!fits_one_buffer(s->plan, n->store, s->index, n->range)) return s->capacity + 1;
    return block_size(s->device, length_of(tight_extent(n->store, s->index, n->range)));
}

int64_t add_mirror(layout *s, size_t r) {
    store *own = s->plan->launch->regions[r].store;
    byte_range range = need_of(s->plan, r, s->index, s->has_had_share ? s->plan->units : units_for(s->plan, s->index));
    mirror_need *n = s->mirrored, *end = n + s->memory.count;
    while (n < end && n->store != own) n++;
    int64_t before = n < end ? least_bytes(s, n) : 0;
    *n = (mirror_need){own, .range = n < end ? hull_of(n->range, range) : range};
    s->memory.count += n == end;
    return least_bytes(s, n) - before;
}

typedef struct demand {
    int64_t total, largest; /* bytes in all, and in one buffer */
} demand;

/* What stays on the device while it runs these units. Windows of host arrays shrink to what is left. */
static demand demand_of(const launch *l, const footprints *all, const device *d, chunk c) {
    demand sum = {0};
    bool is_cut = chunk_units(c) < all->units;
    for (size_t r = 0; r < l->region_count; r++) {
        const region_footprint *f = &all->regions[r];
        if (l->regions[r].store ? is_cut && commits_gaps(f) : f->class != CLASS_WINDOW && !l->regions[r].is_on_device)
            sum.total += length_of(f->reach) * (f->class == CLASS_MERGED ? 2 : 1);
    }
    for (size_t i = 0; i < l->store_count; i++) {
        byte_range hull = {0};
        for (size_t r = 0; r < l->region_count; r++)
            if (l->regions[r].store && l->regions[r].store == l->stores[i] &&
                !(is_cut && commits_gaps(&all->regions[r])))
                hull = hull_of(hull, extent_of(l, all, r, d, c));
        sum.total += block_size(d, length_of(hull));
        sum.largest = MAX(sum.largest, length_of(hull));
    }
    return sum;
}

/* The demand is taken to fall in a line from all the units to half of them. A share is whole units. */
static double part_that_fits(int64_t whole, int64_t half, int64_t room, uint64_t units) {
    if (whole <= room) return 1;
    if (half >= whole) return 0;
    return MAX(
        1 - ((double)whole - (double)room * (1 - SPREAD_MARGIN)) / (2 * (double)(whole - half)) - 1 / (double)units, 0);
}

double room_for(const launch *l, const footprints *f, uint32_t index, int64_t other_bytes) {
    const device *d = &l->program->context->devices[index];
    int64_t capacity = device_capacity(d), largest = (int64_t)d->spec.info.largest_buffer;
    uint64_t units = f->units;
    demand whole = demand_of(l, f, d, (chunk){0, units, false}), half = {0};
    if (whole.total + other_bytes <= capacity && whole.largest <= largest) return 1;
    if (f->why_whole || units < 2) return 0;
    for (uint64_t i = 0; i < 3; i++) {
        uint64_t first = (units - units / 2) * i / 2;
        demand own = demand_of(l, f, d, (chunk){first, first + units / 2, false});
        half = (demand){MAX(half.total, own.total), MAX(half.largest, own.largest)};
    }
    return MIN(part_that_fits(whole.total + other_bytes, half.total + other_bytes / 2, capacity, units),
               part_that_fits(whole.largest, half.largest, largest, units));
}

bool kept_arrays_fit(const launch *l) {
    if (!l->has_kept || !l->items) return true;
    double rooms = 0, weights = 0;
    for (uint32_t i = 0; l->weights && i < l->device_count; i++) weights += l->weights[i];
    for (uint32_t i = 0; i < l->device_count; i++) {
        if (!launch_may_use(l, i) || !keeps_mirrors(l->program->context, i) ||
            l->program->context->devices[i].is_broken || (l->first_choice != NO_DEVICE && l->first_choice != i) ||
            (l->weights && !l->weights[i]))
            continue;
        double room = room_for(l, l->analysis->footprints, i, 0);
        if (l->weights && room < l->weights[i] / weights) return false;
        rooms += room;
    }
    return l->weights ? rooms > 0 : rooms >= 1;
}
