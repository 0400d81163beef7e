/* A device's memory as commands hold it: reservations, pinned mirrors, and eviction. What is reserved and pinned fits
 * the device, unless one command needs it all, or while mirrors leave. Unpinned mirrors fill the rest until it is
 * wanted. A mirror starts to leave only when nobody has it pinned, and then waits only for those that read from it. */
#include "array/store.h"

static device_memory *memory_of(const store *s, unsigned device) { return &s->context->residency->devices[device]; }

static int64_t size_of(const store *s, unsigned device, byte_range extent) {
    return block_size(&s->context->devices[device], length_of(extent));
}

/* For a pinned mirror. */
static void recount(store *s, unsigned device, int64_t bytes) {
    memory_of(s, device)->pinned += bytes - s->mirrors[device].counted;
    s->mirrors[device].counted = bytes;
}

void pin_mirror(store *s, unsigned device) {
    assert(holds_lock(monitor_of(s)));
    mirror *m = &s->mirrors[device];
    device_memory *memory = memory_of(s, device);
    if (m->pins++) return;
    memory->pinned += m->counted;
    if (!m->block.buffer) return;
    memory->unpinned -= m->counted;
    list_remove(&memory->evictable, &m->unpinned);
}

static void pin_anew(store *s, unsigned device, byte_range extent) {
    set_extent(s, device, extent);
    s->mirrors[device].counted = size_of(s, device, extent);
    pin_mirror(s, device);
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

static int64_t free_bytes(const yoke_context *c, unsigned device) {
    const device_memory *memory = &c->residency->devices[device];
    return device_capacity(&c->devices[device]) - memory->reserved - memory->pinned - memory->unpinned;
}

bool try_pin(store *s, unsigned device) {
    const mirror *m = &s->mirrors[device];
    if (m->is_leaving || m->is_opening || memory_of(s, device)->waiters) return false;
    pin_mirror(s, device);
    return true;
}

bool try_pin_for(store *s, unsigned device, byte_range need) {
    if (has_extent(&s->mirrors[device])) return try_pin(s, device);
    byte_range extent = roomy_extent(s, device, need, 0);
    if (memory_of(s, device)->waiters || size_of(s, device, extent) > free_bytes(s->context, device) ||
        (uint64_t)length_of(extent) > s->context->devices[device].spec.info.largest_buffer)
        return false;
    pin_anew(s, device, extent);
    return true;
}

/* In the order in which they are tried. */
typedef enum sizing { KEEP_OR_GROW, ALL_ROOMY, KEEP_OR_TIGHT, ALL_TIGHT } sizing;

static byte_range extent_for(const mirror_need *n, memory_need all, sizing how) {
    const store *s = n->store;
    const mirror *m = &s->mirrors[all.device];
    bool serves = has_extent(m) && encloses(m->extent, n->range);
    if (serves && (how == KEEP_OR_GROW || how == KEEP_OR_TIGHT)) return m->extent;
    if (how == KEEP_OR_GROW && has_extent(m))
        return grown_extent(s, all.device, n->range, all.scratch_bytes, free_bytes(s->context, all.device));
    byte_range fresh = how <= ALL_ROOMY ? roomy_extent(s, all.device, n->range, all.scratch_bytes)
                                        : tight_extent(s, all.device, n->range);
    return serves && m->counted <= size_of(s, all.device, fresh) ? m->extent : fresh;
}

static bool stays(const mirror_need *n, unsigned device) {
    const mirror *m = &n->store->mirrors[device];
    return has_extent(m) && m->extent.start == n->extent.start && m->extent.end == n->extent.end;
}

static int64_t size_for(const mirror_need *n, unsigned device) {
    return stays(n, device) ? n->store->mirrors[device].counted : size_of(n->store, device, n->extent);
}

/* Returns the bytes that the command would hold. */
static int64_t choose_extents(memory_need need, int64_t capacity) {
    int64_t total = INT64_MAX;
    for (sizing how = KEEP_OR_GROW; how <= ALL_TIGHT && total > capacity; how++) {
        total = need.scratch_bytes;
        for (mirror_need *n = need.mirrored; n < need.mirrored + need.count; n++) {
            n->extent = extent_for(n, need, how);
            total += size_for(n, need.device);
        }
    }
    return total;
}

static bool fits(const yoke_context *c, memory_need need) {
    const device_memory *memory = &c->residency->devices[need.device];
    int64_t capacity = device_capacity(&c->devices[need.device]), total = choose_extents(need, capacity);
    int64_t held = memory->reserved + memory->pinned, own = 0;
    for (const mirror_need *n = need.mirrored; n < need.mirrored + need.count; n++) {
        const mirror *m = &n->store->mirrors[need.device];
        if (m->is_leaving || (m->pins && !stays(n, need.device))) return false;
        own += m->pins ? m->counted : 0;
    }
    return total == own || (held == own && !memory->reserved) || held + total - own <= capacity;
}

static void begin_leaving(store *s, unsigned device) {
    pin_mirror(s, device);
    s->mirrors[device].is_leaving = true;
    memory_of(s, device)->leaving++;
}

static void end_leaving(store *s, unsigned device) {
    s->mirrors[device].is_leaving = false;
    memory_of(s, device)->leaving--;
    announce(monitor_of(s));
}

static yoke_status evict(store *s, unsigned device, traffic *moved) {
    begin_leaving(s, device);
    yoke_status status = empty_mirror(s, device, moved);
    end_leaving(s, device);
    unpin_mirror(s, device);
    return status;
}

/* It is counted as the larger of its two buffers. With room for the smaller too, its bytes stay on the device. */
static yoke_status change_extent(store *s, unsigned device, byte_range extent, traffic *moved) {
    mirror *m = &s->mirrors[device];
    int64_t smaller = MIN(m->block.bytes, size_of(s, device, extent));
    if (length_of(overlap_of(m->extent, extent)) && smaller <= free_bytes(s->context, device)) {
        memory_of(s, device)->reserved += smaller;
        yoke_status status = move_mirror(s, device, extent, moved);
        memory_of(s, device)->reserved -= smaller;
        if (status != YOKE_ERROR_MEMORY) return status;
    }
    TRY(empty_mirror(s, device, moved));
    set_extent(s, device, extent);
    return YOKE_OK;
}

/* All are pinned before the monitor is let go. */
static yoke_status pin_extents(memory_need need, traffic *moved) {
    unsigned device = need.device;
    for (const mirror_need *n = need.mirrored; n < need.mirrored + need.count; n++) {
        const mirror *m = &n->store->mirrors[device];
        if (!has_extent(m)) {
            pin_anew(n->store, device, n->extent);
        } else if (stays(n, device)) {
            pin_mirror(n->store, device);
        } else {
            begin_leaving(n->store, device);
            recount(n->store, device, MAX(m->counted, size_for(n, device)));
        }
    }
    yoke_status status = YOKE_OK;
    for (const mirror_need *n = need.mirrored; n < need.mirrored + need.count; n++) {
        const mirror *m = &n->store->mirrors[device];
        if (!m->is_leaving) continue;
        if (!status) status = change_extent(n->store, device, n->extent, moved);
        recount(n->store, device, m->block.buffer ? m->block.bytes : size_of(n->store, device, m->extent));
        end_leaving(n->store, device);
    }
    return status;
}

yoke_status take_memory(yoke_context *c, memory_need need, traffic *moved) {
    if (!need.count && !need.scratch_bytes) return YOKE_OK;
    residency *r = c->residency;
    device_memory *memory = &r->devices[need.device];
    lock(&r->monitor);
    memory->waiters++;
    while (!fits(c, need)) await_change(&r->monitor);
    memory->waiters--;
    memory->reserved += need.scratch_bytes;
    yoke_status status = pin_extents(need, moved);
    while (!status && (memory->evictable.first || memory->leaving) && free_bytes(c, need.device) < 0)
        if (memory->leaving)
            await_change(&r->monitor);
        else
            status = evict(ITEM(memory->evictable.first, mirror, unpinned)->store, need.device, moved);
    unlock(&r->monitor);
    return status;
}

void give_memory(yoke_context *c, memory_need need) {
    if (!need.count && !need.scratch_bytes) return;
    lock(&c->residency->monitor);
    c->residency->devices[need.device].reserved -= need.scratch_bytes;
    for (size_t i = 0; i < need.count; i++) unpin_mirror(need.mirrored[i].store, need.device);
    announce(&c->residency->monitor);
    unlock(&c->residency->monitor);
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
