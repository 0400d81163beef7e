/* Regions that stay on a device for all of its share. */
#include "exec/execution.h"

yoke_status share_take_block(share *s, int64_t bytes, block *out) {
    TRY(block_take(s->layout.device, bytes, out));
    int64_t held = atomic_fetch_add(&s->bytes_held, out->bytes) + out->bytes, peak = s->peak_bytes;
    while (held > peak && !atomic_compare_exchange_weak(&s->peak_bytes, &peak, held)) continue;
    return YOKE_OK;
}

void share_give_block(share *s, block *b) {
    s->bytes_held -= b->bytes;
    block_give(s->layout.device, b);
}

move move_in(const share *s, size_t r, buffer *b, int64_t base, span part) {
    const region *host = &launch_of(s)->regions[r];
    return (move){{b, part.start - base, part.pitch, host->host + part.start, part.pitch, part.length, part.rows},
                  is_locked_for(&s->layout, r),
                  host->size > CACHE_BYTES,
                  .is_read = footprint_of(s, r)->reads.count,
                  .is_guarded = footprint_of(s, r)->may_be_read_only || (host->store && host->store->is_adopted)};
}

/* Merging or reducing a byte twice would be wrong, and spans may overlap, so both move one plain range. Its gaps never
 * went up: only a baseline or an identity keeps them from the caller's array. */
static void spans_of_writes(const plan *p, const region_footprint *f, span_list *out) {
    spans_to_download(f, 0, p->footprints->units, out);
    if (!needs_baseline(p, f) && f->class != CLASS_REDUCED) return;
    byte_range all = {INT64_MAX, 0};
    for (const span *part = out->items; part < out->items + out->count; part++)
        all = (byte_range){MIN(all.start, part->start), MAX(all.end, hull_of_span(*part).end)};
    if (f->class == CLASS_REDUCED && out->count) all.end -= (all.end - all.start) % f->reduced_type->size;
    out->count = all.start < all.end;
    out->items[0] = (span){all.start, out->count ? all.end - all.start : 0, 0, 1};
}

static bool add_moves(share *s, size_t r, const span_list *spans, bool is_return, move_list *moves) {
    const placement *p = &s->layout.placements[r];
    const region_footprint *f = footprint_of(s, r);
    for (size_t i = 0; i < spans->count; i++) {
        move m = move_in(s, r,
                         p->kind == PLACE_MIRROR ? buffer_on(launch_of(s)->regions[r].store, s->index)
                                                 : s->held[r].block.buffer,
                         p->base, spans->items[i]);
        m.is_read |= p->kind == PLACE_MIRROR; /* the host is listed as holding the old bytes */
        m.baseline = is_return ? s->held[r].baseline.buffer : NULL;
        m.reduction = f->class == CLASS_REDUCED && p->kind != PLACE_MIRROR ? f->reduction : REDUCE_NONE;
        m.reduced_type = f->reduced_type;
        *(is_return ? &traffic_of(s)->down : &traffic_of(s)->up) += move_bytes(&m) * (m.baseline ? 2 : 1);
        if (!LIST_PUSH(*moves, m)) return false;
    }
    return true;
}

static yoke_status allocate(share *s, queue *q, size_t r, move_list *uploads) {
    const backend *b = s->layout.device->backend;
    const region_footprint *f = footprint_of(s, r);
    uint64_t units = s->layout.plan->footprints->units;
    const placement *p = &s->layout.placements[r];
    held_region *held = &s->held[r];
    TRY(share_take_block(s, p->bytes, &held->block));
    if (b->discard) TRY(b->discard(q, held->block.buffer, p->bytes));
    if (p->kind == PLACE_COMMON) return YOKE_OK;
    span_list spans;
    if (f->class == CLASS_REDUCED) {
        int64_t identity = identity_of(f->reduction, f->reduced_type);
        spans_of_writes(s->layout.plan, f, &spans);
        if (!spans.count) return YOKE_OK;
        return b->fill(q, held->block.buffer, spans.items[0].start - p->base, spans.items[0].length, &identity,
                       (size_t)f->reduced_type->size);
    }
    if (needs_baseline(s->layout.plan, f)) TRY(share_take_block(s, p->bytes, &held->baseline));
    spans_to_upload(f, 0, units, &spans);
    return add_moves(s, r, &spans, false, uploads) ? YOKE_OK : YOKE_ERROR_MEMORY;
}

static yoke_status load(share *s, queue *q, move_list *uploads) {
    const backend *b = s->layout.device->backend;
    for (size_t r = 0; r < launch_of(s)->region_count; r++)
        if (s->layout.placements[r].kind == PLACE_COMMON || s->layout.placements[r].kind == PLACE_RESIDENT)
            TRY(allocate(s, q, r, uploads));
    TRY(b->finish(q));
    TRY(stage_up(alone_on(s->layout.device), uploads->items, uploads->count));
    /* The baseline is a copy of what the device holds: the caller's array may be changing under other devices. */
    for (size_t r = 0; r < launch_of(s)->region_count; r++)
        if (s->held[r].baseline.buffer)
            TRY(b->copy(q, &(buffer_copy){s->held[r].block.buffer, s->held[r].baseline.buffer,
                                          .length = s->layout.placements[r].bytes, .rows = 1}));
    return b->finish(q);
}

yoke_status load_residents(share *s) {
    TRY(open_mirrors(s));
    bool any = false;
    for (size_t r = 0; r < launch_of(s)->region_count; r++)
        any |= s->layout.placements[r].kind == PLACE_COMMON || s->layout.placements[r].kind == PLACE_RESIDENT;
    if (!any) return YOKE_OK;
    channel *c;
    move_list uploads = {0};
    TRY(channel_take(s->layout.device, &c));
    yoke_status status = load(s, c->queue, &uploads);
    if (status) abandon(s->layout.device, c);
    channel_give(s->layout.device, c);
    mem_free(uploads.items);
    return status;
}

static yoke_status list_returns(share *s, size_t r, move_list *moves) {
    const region_footprint *f = footprint_of(s, r);
    span_list spans;
    for (size_t i = 0; i < (f->class == CLASS_WINDOW ? s->uncommitted.count : 1); i++) {
        chunk c = s->uncommitted.items[i];
        if (s->layout.placements[r].kind == PLACE_MIRROR)
            TRY(spans_to_write_through(s, r, c, &spans));
        else if (f->class == CLASS_WINDOW)
            spans_to_download(f, c.first, c.end, &spans);
        else
            spans_of_writes(s->layout.plan, f, &spans);
        if (!add_moves(s, r, &spans, true, moves)) return YOKE_ERROR_MEMORY;
    }
    return YOKE_OK;
}

yoke_status return_residents(share *s, bool *spoiled) {
    move_list moves = {0};
    yoke_status status = YOKE_OK;
    for (size_t r = 0; r < launch_of(s)->region_count && !status; r++)
        if (s->layout.placements[r].kind == PLACE_RESIDENT || s->layout.placements[r].kind == PLACE_MIRROR)
            status = list_returns(s, r, &moves);
    if (!status && moves.count) status = stage_down(alone_on(s->layout.device), moves.items, moves.count, spoiled);
    mem_free(moves.items);
    for (size_t i = 0; i < s->uncommitted.count && !status; i++)
        *spoiled |= (status = claim_kept(s, s->uncommitted.items[i], true)) != YOKE_OK;
    return status;
}

void release_residents(share *s) {
    for (held_region *held = s->held; held < s->held + launch_of(s)->region_count; held++) {
        share_give_block(s, &held->block);
        share_give_block(s, &held->baseline);
    }
    give_memory(s->execution->job->context, s->layout.memory);
}

bool holds_tables(const job *j, uint32_t device) {
    const share *s = &j->execution->shares[device];
    for (size_t r = 0; r < j->launch->region_count; r++)
        if (footprint_of(s, r)->class == CLASS_SHARED && s->layout.placements[r].kind != PLACE_RESIDENT) return false;
    return !s->replans;
}
