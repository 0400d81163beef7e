/* Fills, copies, and small reads and writes, on the stream of the array's device. The caller's bytes pass through the
 * stream's page-locked ring. */
#include "exec/enqueue.h"

static int64_t bytes_of(const transfer_request *t) { return t->length * t->rows; }

static span rows_of(const transfer_request *t, const transfer_side *side) {
    return (span){side->start - side->store->host, t->length, side->row_pitch, t->rows};
}

bool transfer_may_stream(const transfer_request *t) {
    if (t->kind == TRANSFER_VIEW || t->slices != 1 || !bytes_of(t) || sides_overlap(t)) return false;
    if (t->kind == TRANSFER_FILL) return pattern_bytes_of(t->from.start, t->element_size);
    if (t->kind == TRANSFER_COPY) return t->to.store->context == t->from.store->context;
    return bytes_of(t) <= SMALL_TRANSFER_BYTES;
}

static holder_set holders_of_source(const transfer_request *t) {
    span rows = rows_of(t, &t->from);
    return holders_of(&t->from.store->map, rows.start, end_of_span(rows), &(holder_set){0});
}

static bool is_ready(job *j, store_moves *copies) {
    (void)copies;
    const transfer_request *t = j->transfer;
    const mirror *target = t->to.store ? &t->to.store->mirrors[first_holder(j->entry.on)] : NULL;
    if (target && target->is_partial && !encloses(target->extent, hull_of_span(rows_of(t, &t->to)))) return false;
    return !t->from.store || holders_of_source(t) & j->entry.on;
}

static yoke_status issue(job *j, uint32_t index, queue *q, unsigned group_shape) {
    (void)group_shape;
    const transfer_request *t = j->transfer;
    device *d = &j->context->devices[index];
    const transfer_side *own = kept_side(&t->to, &t->from);
    span rows = rows_on(own->store, index, rows_of(t, own));
    transfer ring = {
        buffer_on(own->store, index), rows.start, rows.pitch, j->entry.ring, t->length, t->length, t->rows};
    switch (t->kind) {
    case TRANSFER_WRITE:
        copy_on_host(ring.host, t->length, t->from.start, t->from.row_pitch, t->length, t->rows);
        j->outcome.moved[index].up += bytes_of(t);
        return d->backend->upload(q, &ring);
    case TRANSFER_READ: j->outcome.moved[index].down += bytes_of(t); return d->backend->download(q, &ring);
    case TRANSFER_FILL:
        return enqueue_fill(d, q, ring.buffer, rows, t->from.start, pattern_bytes_of(t->from.start, t->element_size));
    default:
        return d->backend->copy(q, &(buffer_copy){buffer_on(t->from.store, index), ring.buffer,
                                                  offset_on(t->from.store, index, rows_of(t, &t->from).start),
                                                  t->from.row_pitch, rows.start, rows.pitch, t->length, t->rows});
    }
}

/* What is on a stream never touches the host's copy of an array that has a mirror, so a write can go there at once. */
static yoke_status claim(job *j) {
    const transfer_request *t = j->transfer;
    if (!t->to.store) return YOKE_OK;
    span rows = rows_of(t, &t->to);
    bool keeps_copy = t->kind == TRANSFER_WRITE && !t->to.store->transits.first;
    if (keeps_copy) copy_on_host(t->to.start, rows.pitch, j->entry.ring, t->length, t->length, t->rows);
    return store_change((store_part){t->to.store, 0, &rows, 1}, 0, j->entry.on | (keeps_copy ? ON_HOST : 0));
}

static void spoil(job *j, holder_set trusted) {
    const transfer_request *t = j->transfer;
    if (!t->to.store) return;
    span rows = rows_of(t, &t->to);
    store_lose((store_part){t->to.store, 0, &rows, 1}, trusted);
}

static void deliver(job *j) {
    const transfer_request *t = j->transfer;
    if (t->kind == TRANSFER_READ)
        copy_on_host(t->to.start, t->to.row_pitch, j->entry.ring, t->length, t->length, t->rows);
}

/* With nothing to wait for, a caller that reads does as well by itself, and leaves the host a copy. */
static uint32_t device_for(const transfer_request *t, holder_set behind) {
    if (kept_side(&t->to, &t->from) == &t->to) return only_home_of(t->to.store, t->from.store);
    holder_set holders = holders_of_source(t);
    if (!behind && (t->is_awaited || holders & ON_HOST)) return NO_DEVICE;
    holders &= holders & behind ? behind : ON_DEVICES;
    return holders ? first_holder(holders) : NO_DEVICE;
}

enqueue_result enqueue_transfer(job *j, holder_set behind) {
    static const stream_kind kind = {is_ready, issue, claim, spoil, deliver};
    transfer_request *t = j->transfer;
    stream_entry *e = &j->entry;
    e->stores = t->stores;
    e->store_count = 0;
    if (t->to.store) t->stores[e->store_count++] = t->to.store;
    if (t->from.store) t->stores[e->store_count++] = t->from.store;
    lock(&j->context->residency->monitor);
    uint32_t index = device_for(t, behind);
    bool suits =
        index != NO_DEVICE && has_stream(j->context, index) && (!t->from.store || holders_of_source(t) & bit_of(index));
    unlock(&j->context->residency->monitor);
    if (!suits || !keeps_mirrors(j->context, index)) return DECLINED;
    bool crosses = t->kind == TRANSFER_READ || t->kind == TRANSFER_WRITE;
    e->kind = &kind;
    e->on = bit_of(index);
    e->ring_bytes = crosses ? bytes_of(t) : 0;
    e->seconds = ENQUEUE_SECONDS +
                 (double)bytes_of(t) / (crosses ? link_rate_of(&j->context->devices[index]) : DEVICE_COPY_RATE);
    enqueue_result result = enqueue_job(j, behind);
    if (result == ENQUEUED && crosses)
        book_transfer(t->stores[0], bytes_of(t), t->kind == TRANSFER_READ && t->is_awaited);
    return result;
}
