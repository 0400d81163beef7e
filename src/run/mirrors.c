/* A launch's kept arrays. A device works in its mirror where it can, and else through the host's copy, which it treats
 * like any caller's array. Either way a chunk first fetches what that holder lacks, and claims what it writes. */
#include "base/os.h"
#include "run/launch.h"

static store *store_of(const launch *l, size_t r) { return l->regions[r].kept ? &l->regions[r].kept->store : NULL; }
static int64_t base_of(const launch *l, size_t r) { return l->regions[r].host - store_of(l, r)->host; }
static unsigned holder_for(const share *s, size_t r) {
    return s->placements[r].kind == PLACE_MIRROR ? s->index : THE_HOST;
}

bool can_mirror(const share *s, size_t r) {
    const launch *l = s->launch;
    const store *own = store_of(l, r);
    const region_footprint *f = &l->footprints->regions[r];
    if (!own || s->device->driver->works_in_place || s->device->spec.is_remote || s->index >= own->device_count ||
        s->device != &own->devices[s->index])
        return false;
    int64_t base = base_of(l, r);
    bool needs_all = f->class == CLASS_MERGED || f->class == CLASS_REDUCED;
    return (l->is_alone || !needs_all) && (base + f->anchor) % f->alignment == 0 && f->reach.start >= 0 &&
           f->reach.end <= f->size && (uint64_t)own->bytes <= s->device->spec.largest_buffer;
}

/* Only a window's chunk has ranges of its own. */
static void spans_for(const launch *l, size_t r, chunk c, bool needed, span_list *out) {
    const region_footprint *f = &l->footprints->regions[r];
    if (f->class != CLASS_WINDOW && f->class != CLASS_SHARED) c = (chunk){0, l->footprints->units, false};
    (needed ? spans_to_upload : spans_to_download)(f, c.first, c.end, out);
    /* These commit one plain range, gaps and all. */
    int64_t start = MAX(f->reach.start, 0);
    if (f->class == CLASS_MERGED || f->class == CLASS_REDUCED) one_span(out, start, MIN(f->reach.end, f->size) - start);
}

static chunk all_of(const launch *l) { return (chunk){0, l->footprints->units, false}; }
static bool writes_kept(const launch *l, size_t r) { return store_of(l, r) && l->footprints->regions[r].writes.count; }

static yoke_status fail_gone_param(const launch *l, size_t r) {
    char name[128];
    os_format(name, sizeof name, "'%.120s'", l->kernel->info.params[l->regions[r].param]->name);
    return fail_gone(store_of(l, r), name);
}

yoke_status check_kept(const launch *l) {
    span_list spans;
    for (size_t r = 0; r < l->region_count; r++) {
        if (!store_of(l, r) || !store_may_lack(store_of(l, r))) continue;
        spans_for(l, r, all_of(l), true, &spans);
        if (!store_has(store_of(l, r), base_of(l, r), &spans)) return fail_gone_param(l, r);
    }
    return YOKE_OK;
}

static yoke_status fetch_for(share *s, size_t r, chunk c) {
    launch *l = s->launch;
    traffic moved = {0};
    span_list spans;
    double start = os_now();
    spans_for(l, r, c, true, &spans);
    yoke_status status = store_fetch(store_of(l, r), holder_for(s, r), base_of(l, r), &spans, s->convoy, &moved);
    s->bytes_up += moved.up;
    s->bytes_down += moved.down;
    if (moved.up || moved.down) s->fetching_nanoseconds += (int64_t)(1e9 * (os_now() - start));
    if (!moved.is_gone) return status;
    lock(&l->monitor); /* no other device would do better */
    status = fail_gone_param(l, r);
    launch_fail(l);
    unlock(&l->monitor);
    return status;
}

yoke_status fetch_kept(share *s, chunk c) {
    for (size_t r = 0; r < s->launch->region_count; r++)
        if (store_of(s->launch, r)) TRY(fetch_for(s, r, c));
    return YOKE_OK;
}

/* Until a mirror claims its results, others still hold what a redone chunk would need. But a fetch could overwrite
 * unclaimed results if chunks read among each other's writes, and an eviction could on the host. */
bool claims_late(const share *s, size_t r) {
    const region_footprint *f = &s->launch->footprints->regions[r];
    return s->placements[r].kind == PLACE_MIRROR && !s->launch->is_in_convoy &&
           !(f->class == CLASS_WINDOW && f->reads_others);
}

yoke_status claim_kept(share *s, chunk c, bool late_ones_too) {
    launch *l = s->launch;
    span_list spans;
    for (size_t r = 0; r < l->region_count; r++) {
        if (!writes_kept(l, r) || (claims_late(s, r) && !late_ones_too)) continue;
        l->has_claimed = true;
        spans_for(l, r, c, false, &spans);
        holder_set holders = bit_of(holder_for(s, r)) | (late_ones_too && l->writes_through ? ON_HOST : 0);
        TRY(store_claim(store_of(l, r), holders, base_of(l, r), &spans));
    }
    return YOKE_OK;
}

void disclaim_kept(const share *s, chunk c) {
    const launch *l = s->launch;
    span_list spans;
    for (size_t r = 0; r < l->region_count; r++) {
        if (!writes_kept(l, r) || !claims_late(s, r)) continue;
        spans_for(l, r, c, false, &spans);
        store_lose(store_of(l, r), ~bit_of(s->index), base_of(l, r), &spans);
    }
}

/* The host first gets the old bytes, so that no eviction brings them later. */
yoke_status spans_to_write_through(const share *s, size_t r, chunk c, span_list *out) {
    const launch *l = s->launch;
    traffic moved = {0};
    out->count = 0;
    if (!l->writes_through || !writes_kept(l, r)) return YOKE_OK;
    spans_for(l, r, c, false, out);
    yoke_status status = store_fetch(store_of(l, r), THE_HOST, base_of(l, r), out, NULL, &moved);
    return moved.is_gone ? YOKE_OK : status;
}

void spoil_kept(const launch *l) {
    span_list spans;
    for (size_t r = 0; l->has_claimed && r < l->region_count; r++) {
        if (!writes_kept(l, r)) continue;
        spans_for(l, r, all_of(l), false, &spans);
        store_lose(store_of(l, r), 0, base_of(l, r), &spans);
    }
}

void pin_mirrors(share *s, int change) {
    for (size_t r = 0; r < s->launch->region_count; r++)
        if (s->placements[r].kind == PLACE_MIRROR) store_pin(store_of(s->launch, r), s->index, change);
}

yoke_status open_mirrors(share *s) {
    const launch *l = s->launch;
    yoke_context *c = l->program->context;
    if (s->index < MOST_HOLDERS && s->device == &c->devices[s->index]) TRY(make_room(c, s->index));
    for (size_t r = 0; r < l->region_count; r++) {
        placement *p = &s->placements[r];
        if (p->kind == PLACE_RESIDENT && store_of(l, r)) TRY(fetch_for(s, r, all_of(l)));
        if (p->kind != PLACE_MIRROR) continue;
        p->base = -base_of(l, r);
        TRY(store_open(store_of(l, r), s->index, &p->mirror));
    }
    return YOKE_OK;
}
