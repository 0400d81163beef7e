/* A mirror's buffer: making it, moving it to another extent, and giving it up. */
#include "array/store.h"

static span span_of(byte_range r) { return (span){r.start, length_of(r), 0, 1}; }

/* What was never written becomes zeros on the device, before anyone else can see the buffer. */
static yoke_status make_buffer(const store *s, unsigned index, byte_range extent, const store_moves *zeros,
                               block *out) {
    device *d = &s->context->devices[index];
    const mirror *m = &s->mirrors[index];
    byte_range kept = overlap_of(m->extent, extent);
    TRY(block_take(d, length_of(extent), out));
    size_t fills = s->needs_no_zeros ? 0 : zeros->count;
    if (!d->backend->discard && !fills && !m->block.buffer) return YOKE_OK;
    channel *c;
    TRY(channel_take(d, &c));
    yoke_status status = d->backend->discard ? d->backend->discard(c->queue, out->buffer, length_of(extent)) : YOKE_OK;
    if (!status && m->block.buffer)
        status = d->backend->copy(
            c->queue, &(buffer_copy){m->block.buffer, out->buffer, .from_offset = offset_on(s, index, kept.start),
                                     .to_offset = kept.start - extent.start, .length = length_of(kept), .rows = 1});
    for (size_t i = 0; i < fills && !status; i++) {
        span rows = zeros->items[i].rows;
        rows.start -= extent.start;
        status = enqueue_fill(d, c->queue, out->buffer, rows, "", 1);
    }
    return channel_finish(d, c, status);
}

/* Nobody writes the mirror meanwhile, but others may still be reading the old buffer. That one goes to *old. */
static yoke_status replace_buffer(store *s, unsigned index, byte_range extent, block *old) {
    mirror *m = &s->mirrors[index];
    span all = span_of(extent);
    store_moves zeros = {0};
    block made = {0};
    bool is_listed = list_moves((store_part){s, 0, &all, 1}, ALL_ZEROS, index, 0, &zeros);
    unlock(monitor_of(s));
    yoke_status status = is_listed ? make_buffer(s, index, extent, &zeros, &made) : YOKE_ERROR_MEMORY;
    if (status) block_give(&s->context->devices[index], &made);
    lock(monitor_of(s));
    if (!status && m->is_leaving) {
        while (m->pins > 1) await_store(s);
        set_extent(s, index, extent);
    }
    if (!status) *old = m->block, m->block = made;
    for (size_t i = 0; i < zeros.count && !status; i++) status = note_arrival(&zeros.items[i]);
    mem_free(zeros.items);
    return status;
}

yoke_status open_mirror(store *s, unsigned index) {
    mirror *m = &s->mirrors[index];
    lock(monitor_of(s));
    while (m->is_opening) await_store(s);
    if (m->block.buffer) return unlock(monitor_of(s)), YOKE_OK;
    m->is_opening = true;
    yoke_status status = replace_buffer(s, index, m->extent, &(block){0});
    m->is_opening = false;
    announce(monitor_of(s));
    unlock(monitor_of(s));
    return status;
}

static bool holds_alone(store_part p, unsigned device) {
    holder_set others = living_holders(p.store->context) & ~bit_of(device);
    EACH_RUN(w, p) {
        if (w.holders & bit_of(device) && !(w.holders & others)) return true;
    }
    return false;
}

/* Returns when the caller has the only pin, and others hold all that the device does of these bytes. The caller must
 * forget them before it lets go of the monitor, or two devices could each count on the other's copy. */
static yoke_status save(store_part p, unsigned device, traffic *moved) {
    store *s = p.store;
    for (;;) {
        if (s->mirrors[device].pins > 1 || s->enqueued_copies || s->transits.first)
            await_store(s);
        else if (holds_alone(p, device))
            TRY(carry(p, device, THE_HOST, living_holders(s->context) & ~bit_of(device), moved));
        else
            return YOKE_OK;
    }
}

static void give_block(store *s, unsigned device, block b) {
    unlock(monitor_of(s));
    block_give(&s->context->devices[device], &b);
    lock(monitor_of(s));
}

yoke_status empty_mirror(store *s, unsigned device, traffic *moved) {
    mirror *m = &s->mirrors[device];
    span all = span_of(m->extent);
    TRY(save((store_part){s, 0, &all, 1}, device, moved));
    keep_holders(&s->map, ~bit_of(device));
    block gone = m->block;
    m->block = (block){0};
    give_block(s, device, gone);
    return YOKE_OK;
}

yoke_status move_mirror(store *s, unsigned device, byte_range extent, traffic *moved) {
    byte_range before = s->mirrors[device].extent;
    const span ends[] = {span_of((byte_range){before.start, extent.start}),
                         span_of((byte_range){extent.end, before.end})};
    for (const span *end = ends; end < ends + COUNT_OF(ends); end++) {
        if (!end->length) continue;
        TRY(save((store_part){s, 0, end, 1}, device, moved));
        TRY(store_change((store_part){s, 0, end, 1}, ~bit_of(device), 0));
    }
    block old = {0};
    yoke_status status = replace_buffer(s, device, extent, &old);
    give_block(s, device, old);
    return status;
}
