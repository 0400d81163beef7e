/* A launch's kept arrays. A device works in its mirror where it can, and else through the host's copy, which it treats
 * like any caller's array. Either way a chunk first fetches what that holder lacks, and claims what it writes. */
#include "base/os.h"
#include "exec/execution.h"

static store *store_of(const launch *l, size_t r) { return l->regions[r].store; }
static bool writes_kept(const plan *p, size_t r) {
    return store_of(p->launch, r) && p->footprints->regions[r].writes.count;
}

static unsigned holder_for(const share *s, size_t r) {
    return s->layout.placements[r].kind == PLACE_MIRROR ? s->index : THE_HOST;
}

/* It points into `spans`. */
static store_part part_of(const plan *p, size_t r, chunk c, bool needed, span_list *spans) {
    spans_of_chunk(p, r, c, needed, spans);
    return (store_part){store_of(p->launch, r), base_in_store(&p->launch->regions[r]), spans->items, spans->count};
}

static yoke_status fetch_for(share *s, size_t r, chunk c) {
    execution *x = s->execution;
    span_list spans;
    bool is_gone;
    assert(holder_for(s, r) == THE_HOST || mirror_serves(x->plan, r, s->index, c));
    double start = os_now();
    yoke_status status =
        store_fetch(part_of(x->plan, r, c, true, &spans), holder_for(s, r), x->job->outcome.moved, &is_gone);
    s->fetching_nanoseconds += (int64_t)(1e9 * (os_now() - start));
    if (!is_gone) return status;
    lock(&x->monitor); /* no other device would do better */
    status = fail_gone_param(x->launch, r);
    execution_fail(x);
    unlock(&x->monitor);
    return status;
}

yoke_status fetch_kept(share *s, chunk c) {
    for (size_t r = 0; r < launch_of(s)->region_count; r++)
        if (store_of(launch_of(s), r)) TRY(fetch_for(s, r, c));
    return YOKE_OK;
}

yoke_status claim_kept(share *s, chunk c, bool late_ones_too) {
    execution *x = s->execution;
    span_list spans;
    for (size_t r = 0; r < x->launch->region_count; r++) {
        if (!writes_kept(x->plan, r) || (claims_late(&s->layout, r) && !late_ones_too)) continue;
        x->has_claimed = true;
        holder_set holders = bit_of(holder_for(s, r)) | (late_ones_too && x->launch->writes_through ? ON_HOST : 0);
        TRY(store_claim(part_of(x->plan, r, c, false, &spans), holders));
    }
    return YOKE_OK;
}

void disclaim_kept(const share *s, chunk c) {
    const plan *p = s->layout.plan;
    span_list spans;
    for (size_t r = 0; r < p->launch->region_count; r++)
        if (writes_kept(p, r) && claims_late(&s->layout, r))
            store_lose(part_of(p, r, c, false, &spans), ~bit_of(s->index));
}

/* The host first gets the old bytes, so that no eviction brings them later. */
yoke_status spans_to_write_through(const share *s, size_t r, chunk c, span_list *out) {
    const execution *x = s->execution;
    bool is_gone;
    out->count = 0;
    if (!x->launch->writes_through || !writes_kept(x->plan, r)) return YOKE_OK;
    yoke_status status = store_fetch(part_of(x->plan, r, c, false, out), THE_HOST, x->job->outcome.moved, &is_gone);
    return is_gone ? YOKE_OK : status;
}

void spoil_kept(const execution *x) {
    span_list spans;
    for (size_t r = 0; r < x->launch->region_count; r++)
        if (writes_kept(x->plan, r)) store_lose(part_of(x->plan, r, all_units(x->plan), false, &spans), 0);
}

/* A device whose extents cover only its share takes no other chunk. If any are left when all have finished, one device
 * starts again with a layout for those. */
yoke_status open_mirrors(share *s) {
    const launch *l = launch_of(s);
    layout *own = &s->layout;
    own->has_had_share = true;
    own->limits.keeps_to_share = false;
    for (size_t r = 0; r < l->region_count; r++) {
        placement *p = &own->placements[r];
        if (p->kind == PLACE_RESIDENT && store_of(l, r)) TRY(fetch_for(s, r, all_units(own->plan)));
        if (p->kind != PLACE_MIRROR) continue;
        const mirror *m = &store_of(l, r)->mirrors[s->index];
        p->base = m->extent.start - base_in_store(&l->regions[r]);
        own->limits.keeps_to_share |= m->is_partial && !mirror_serves(own->plan, r, s->index, own->plan->units);
        TRY(open_mirror(store_of(l, r), s->index));
    }
    return YOKE_OK;
}

/* An array that does not fit the device crosses the link at every launch. */
void note_windows_staged(const share *s) {
    const launch *l = launch_of(s);
    const device *d = s->layout.device;
    for (size_t r = 0; r < l->region_count && !works_in_place(d); r++) {
        const region_footprint *f = footprint_of(s, r);
        double bytes = (double)(f->reach.end - f->reach.start) * (double)s->did.items / (double)l->items;
        if (store_of(l, r) && holder_for(s, r) == THE_HOST)
            note_staging(store_of(l, r), s->layout.device, bytes / link_rate_of(d));
    }
}
