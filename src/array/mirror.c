/* A device's memory as commands hold it: reservations, pinned mirrors, and eviction. What is reserved and pinned fits
 * the device, unless one command needs it all. Unpinned mirrors fill the rest until it is wanted. */
#include "array/store.h"

static device_memory *memory_of(const store *s, unsigned device) { return &s->context->residency->devices[device]; }

bool can_have_mirror(const store *s, uint32_t index) {
    return keeps_mirrors(s->context, index) &&
           (uint64_t)s->bytes <= s->context->devices[index].spec.info.largest_buffer;
}

static int64_t size_on(const store *s, unsigned device) {
    const mirror *m = &s->mirrors[device];
    return m->pins || m->block.buffer ? m->counted : block_size(&s->context->devices[device], s->bytes);
}

void pin_mirror(store *s, unsigned device) {
    assert(holds_lock(monitor_of(s)));
    mirror *m = &s->mirrors[device];
    device_memory *memory = memory_of(s, device);
    m->counted = size_on(s, device);
    if (m->pins++) return;
    memory->pinned += m->counted;
    if (!m->block.buffer) return;
    memory->unpinned -= m->counted;
    list_remove(&memory->evictable, &m->unpinned);
}

void unpin_mirror(store *s, unsigned device) {
    assert(holds_lock(monitor_of(s)));
    mirror *m = &s->mirrors[device];
    device_memory *memory = memory_of(s, device);
    if (memory->waiters || s->waiters) announce(monitor_of(s));
    if (--m->pins) return;
    memory->pinned -= m->counted;
    if (!m->block.buffer) return;
    memory->unpinned += m->counted;
    list_append(&memory->evictable, &m->unpinned);
}

static int64_t bytes_over(const yoke_context *c, unsigned device) {
    const device_memory *memory = &c->residency->devices[device];
    return memory->reserved + memory->pinned + memory->unpinned - device_capacity(&c->devices[device]);
}

bool try_pin(store *s, unsigned device) {
    const mirror *m = &s->mirrors[device];
    if (m->is_leaving || m->is_opening || memory_of(s, device)->waiters) return false;
    if (!m->pins && !m->block.buffer && bytes_over(s->context, device) + size_on(s, device) > 0) return false;
    pin_mirror(s, device);
    return true;
}

static bool fits(const yoke_context *c, memory_need need) {
    const device_memory *memory = &c->residency->devices[need.device];
    int64_t held = memory->reserved + memory->pinned, more = need.scratch_bytes, own = 0;
    for (size_t i = 0; i < need.count; i++) {
        const store *s = need.mirrored[i];
        size_t first = 0;
        while (need.mirrored[first] != s) first++;
        if (s->mirrors[need.device].is_leaving) return false;
        if (first == i) *(s->mirrors[need.device].pins ? &own : &more) += size_on(s, need.device);
    }
    return !more || (held == own && !memory->reserved) || held + more <= device_capacity(&c->devices[need.device]);
}

static bool holds_alone(store_part all, unsigned device) {
    holder_set others = living_holders(all.store->context) & ~bit_of(device);
    EACH_RUN(w, all) {
        if (w.holders & bit_of(device) && !(w.holders & others)) return true;
    }
    return false;
}

/* The last look and the forgetting are one step, or two devices could each count on the other's copy. */
static yoke_status save_and_forget(store *s, unsigned device, traffic *moved) {
    store_part all = {s, 0, &(span){0, s->bytes, 0, 1}, 1};
    for (;;) {
        if (s->mirrors[device].pins > 1 || s->enqueued_copies || s->transits.first)
            await_store(s);
        else if (holds_alone(all, device))
            TRY(carry(all, device, THE_HOST, living_holders(s->context) & ~bit_of(device), moved));
        else
            return keep_holders(&s->map, ~bit_of(device)), YOKE_OK;
    }
}

static yoke_status evict(mirror *m, unsigned device, traffic *moved) {
    store *s = m->store;
    device_memory *memory = memory_of(s, device);
    pin_mirror(s, device);
    m->is_leaving = memory->is_evicting = true;
    yoke_status status = save_and_forget(s, device, moved);
    if (!status) {
        block gone = m->block;
        m->block = (block){0};
        unlock(monitor_of(s));
        block_give(&s->context->devices[device], &gone);
        lock(monitor_of(s));
    }
    m->is_leaving = memory->is_evicting = false;
    unpin_mirror(s, device);
    announce(monitor_of(s));
    return status;
}

yoke_status take_memory(yoke_context *c, memory_need need, traffic *moved) {
    if (!need.count && !need.scratch_bytes) return YOKE_OK;
    residency *r = c->residency;
    device_memory *memory = &r->devices[need.device];
    yoke_status status = YOKE_OK;
    lock(&r->monitor);
    memory->waiters++;
    while (!fits(c, need)) await_change(&r->monitor);
    memory->waiters--;
    memory->reserved += need.scratch_bytes;
    for (size_t i = 0; i < need.count; i++) pin_mirror(need.mirrored[i], need.device);
    while (!status && (memory->evictable.first || memory->is_evicting) && bytes_over(c, need.device) > 0)
        if (memory->is_evicting)
            await_change(&r->monitor);
        else
            status = evict(ITEM(memory->evictable.first, mirror, unpinned), need.device, moved);
    unlock(&r->monitor);
    return status;
}

void give_memory(yoke_context *c, memory_need need) {
    if (!need.count && !need.scratch_bytes) return;
    lock(&c->residency->monitor);
    c->residency->devices[need.device].reserved -= need.scratch_bytes;
    for (size_t i = 0; i < need.count; i++) unpin_mirror(need.mirrored[i], need.device);
    announce(&c->residency->monitor);
    unlock(&c->residency->monitor);
}

static yoke_status make_mirror(const store *s, device *d, const store_moves *zeros, block *out) {
    TRY(block_take(d, s->bytes, out));
    if (!d->backend->discard && !zeros->count) return YOKE_OK;
    channel *c;
    TRY(channel_take(d, &c));
    yoke_status status = d->backend->discard ? d->backend->discard(c->queue, out->buffer, s->bytes) : YOKE_OK;
    for (size_t i = 0; i < zeros->count && !status; i++)
        status = enqueue_fill(d, c->queue, out->buffer, zeros->items[i].rows, "", 1);
    return channel_finish(d, c, status);
}

/* What was never written becomes zeros on the device, before anyone else can see the buffer. */
yoke_status open_mirror(store *s, unsigned index) {
    mirror *m = &s->mirrors[index];
    lock(monitor_of(s));
    while (m->is_opening) await_store(s);
    if (m->block.buffer) return unlock(monitor_of(s)), YOKE_OK;
    store_moves zeros = {0};
    block made = {0};
    bool is_listed = list_moves((store_part){s, 0, &(span){0, s->bytes, 0, 1}, 1}, ALL_ZEROS, index, 0, &zeros);
    m->is_opening = true;
    unlock(monitor_of(s));
    yoke_status status = is_listed ? make_mirror(s, &s->context->devices[index], &zeros, &made) : YOKE_ERROR_MEMORY;
    if (status) block_give(&s->context->devices[index], &made);
    lock(monitor_of(s));
    m->block = made;
    m->is_opening = false;
    for (size_t i = 0; i < zeros.count && !status; i++) status = note_arrival(&zeros.items[i]);
    announce(monitor_of(s));
    unlock(monitor_of(s));
    mem_free(zeros.items);
    return status;
}

/* No command uses the store, but a device may be evicting it. */
void drop_mirrors(store *s) {
    uint32_t count = s->context->device_count;
    lock(monitor_of(s));
    for (uint32_t i = 0; i < count;)
        if (s->mirrors[i].pins)
            await_store(s), i = 0;
        else
            i++;
    for (uint32_t i = 0; i < count; i++)
        if (buffer_on(s, i)) pin_mirror(s, i);
    unlock(monitor_of(s));
    for (uint32_t i = 0; i < count; i++) block_give(&s->context->devices[i], &s->mirrors[i].block);
    lock(monitor_of(s));
    for (uint32_t i = 0; i < count; i++)
        if (s->mirrors[i].pins) unpin_mirror(s, i);
    unlock(monitor_of(s));
}
