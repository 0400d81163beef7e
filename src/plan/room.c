/* What the partition is told of the devices' memory. */
#include "device/selector.h"
#include "plan/layout.h"

static int64_t touched_bytes(const plan *p, const store *s) {
    byte_range all = {0};
    for (size_t r = 0; r < p->launch->region_count; r++) {
        const region *own = &p->launch->regions[r];
        byte_range hull = analysis_of(p)->hulls[r].touched;
        if (own->store && own->store == s)
            all = hull_of(all, (byte_range){base_in_store(own) + hull.start, base_in_store(own) + hull.end});
    }
    return length_of(all);
}

int64_t note_uses(const plan *p, partition *own) {
    assert(holds_lock(monitor_of(p->leader)));
    int64_t counted = 0;
    partition_begin_uses(own);
    for (size_t i = 0; i < p->launch->store_count; i++)
        counted += partition_use(own, &p->launch->stores[i]->use, touched_bytes(p, p->launch->stores[i]));
    return MAX(partition_working_bytes(own) - counted, 0);
}

/* Streaming overlaps the kernel, and shows in its timings. Evicting and fetching do neither. */
void forecast_room(const plan *p, int64_t other_bytes, double bytes, device_forecast *devices) {
    const launch *l = p->launch;
    for (uint32_t i = 0; i < l->device_count; i++) {
        device_forecast *d = &devices[i];
        if (!keeps_mirrors(l->program->context, i) || preference(p, i) <= 0) continue;
        d->strength = d->team_seconds ? 1 / d->team_seconds : nominal_strength(device_at(p, i));
        d->overflow = 1 - room_for(l, p->footprints, i, other_bytes);
        if (!d->overflow) continue;
        bool streams = !other_bytes || room_for(l, p->footprints, i, 0) < 1;
        d->spill_seconds = MAX(bytes / d->link_rate - (streams ? d->seconds : 0), 0);
    }
}

static bool holds_all(const device *d, const store *s, int64_t bytes) {
    return bytes <= device_capacity(d) && (uint64_t)s->bytes <= d->spec.info.largest_buffer;
}

bool spread_unplaced(const store *s, uint32_t likely, const bool *usable, double *weights) {
    const yoke_context *c = s->context;
    const device *first = &c->devices[likely];
    int64_t bytes = c->residency->unplaced + (s->partition ? s->partition->bytes : 0);
    if (holds_all(first, s, bytes) || !keeps_mirrors(c, likely) ||
        (double)s->bytes <
            SMALLEST_SPREAD * MIN((double)device_capacity(first), (double)first->spec.info.largest_buffer))
        return false;
    device_forecast devices[MOST_DEVICES];
    for (uint32_t i = 0; i < c->device_count; i++) {
        const device *d = &c->devices[i];
        double room =
            MIN((double)device_capacity(d) / (double)bytes, (double)d->spec.info.largest_buffer / (double)s->bytes);
        devices[i] = (device_forecast){.strength = usable[i] && keeps_mirrors(c, i) ? nominal_strength(d) : 0,
                                       .overflow = MAX(1 - room * (1 - HALO_RESERVE), 0)};
    }
    return spread_weights(devices, c->device_count, weights);
}
