/* A job is checked, enqueued and claimed under the streams' monitor, so the map of holders changes in the order that
 * the streams do the work. Whatever would need a wait makes it decline. */
#include "exec/enqueue.h"

#include "base/os.h"

static bool has_mirrors(const job *j, uint32_t device) { return !works_in_place(&j->context->devices[device]); }

static bool can_follow(const job *j, holder_set behind) {
    const device *all = j->context->devices, *own = &all[first_holder(j->entry.on)];
    EACH_HOLDER(d, (behind | j->entry.on) & ~bit_of((unsigned)(own - all))) {
        if (!are_peers(own, &all[d]) || !has_mirrors(j, d)) return false;
    }
    return true;
}

static void unpin_first(job *j, size_t count) {
    EACH_HOLDER(d, j->entry.on) {
        for (size_t i = 0; i < j->entry.store_count && has_mirrors(j, d) && count; i++, count--)
            unpin_mirror(j->entry.stores[i], d);
    }
}

/* A stream gives an array only a whole mirror. Workers find the extents for a team that is short of memory. */
static bool pin_unopened(const job *j, store *s, unsigned device) {
    bool is_team = j->entry.on != bit_of(device);
    return (!is_team || fits_easily(s, device)) && try_pin_for(s, device, (byte_range){0, s->bytes});
}

/* Sets *is_open if all the mirrors have their buffers. */
static bool pin_all(job *j, bool *is_open) {
    const stream_entry *e = &j->entry;
    size_t count = 0;
    *is_open = true;
    EACH_HOLDER(d, e->on) {
        for (size_t i = 0; i < e->store_count && has_mirrors(j, d); i++, count++) {
            store *s = e->stores[i];
            if (buffer_on(s, d) ? try_pin(s, d) : (*is_open = false, pin_unopened(j, s, d))) continue;
            return unpin_first(j, count), false;
        }
    }
    return true;
}

static bool open_all(job *j) {
    EACH_HOLDER(d, j->entry.on) {
        for (size_t i = 0; i < j->entry.store_count && has_mirrors(j, d); i++)
            if (open_mirror(j->entry.stores[i], d)) return false;
    }
    return true;
}

static bool is_free_to_go(job *j) {
    stream_entry *e = &j->entry;
    for (size_t i = 0; i < e->store_count; i++)
        if (e->stores[i]->transits.first || e->stores[i]->waiters) return false;
    bool is_ready = e->kind->is_ready(j, &e->copies);
    for (size_t i = 0; i < e->copies.count; i++)
        is_ready &= !e->copies.items[i].store->mirrors[e->copies.items[i].from].is_leaving;
    if (!is_ready) return e->copies.count = 0, false;
    for (const store_move *m = e->copies.items; m < e->copies.items + e->copies.count; m++) {
        m->store->enqueued_copies++;
        pin_mirror(m->store, m->from);
    }
    return true;
}

/* Pins the mirrors and lists the copies. Making a buffer is slow, so no monitor is held for that. */
static bool take_hold(job *j) {
    monitor *streams = &j->context->streams->monitor, *residency = &j->context->residency->monitor;
    bool is_open;
    lock(residency);
    if (!pin_all(j, &is_open)) return unlock(residency), false;
    if (!is_open) {
        unlock(residency);
        unlock(streams);
        is_open = open_all(j);
        lock(streams);
        lock(residency);
    }
    bool goes = is_open && is_free_to_go(j);
    if (!goes) let_go(j);
    unlock(residency);
    return goes;
}

static bool has_room(job *j) {
    yoke_context *c = j->context;
    stream_entry *e = &j->entry;
    EACH_HOLDER(d, e->on) {
        stream *s = &c->streams->devices[d];
        if (s->backlog_seconds > LONGEST_STREAM_BACKLOG || open_stream(c, d, e->ring_bytes)) return false;
        if (!e->ring_bytes) continue;
        uint64_t bytes = round_up((uint64_t)e->ring_bytes, WIDEST_ALIGNMENT), start = s->ring_taken;
        if (start % RING_BYTES + bytes > RING_BYTES) start = round_up(start, RING_BYTES);
        if (start + bytes - s->ring_freed > RING_BYTES) return false;
        e->ring = s->ring + start % RING_BYTES;
        e->ring_end = start + bytes;
    }
    return !start_watcher(c);
}

static queue *queue_of(const job *j, uint32_t device) { return j->context->streams->devices[device].channel->queue; }
static const backend *backend_of(const job *j, uint32_t device) { return j->context->devices[device].backend; }

/* A short job must not be waited for behind a long one. */
static yoke_status get_in_line(job *j, uint32_t d, holder_set behind) {
    const stream *all = j->context->streams->devices, *s = &all[d];
    if (s->unfenced && (s->unfenced >= FENCE_COMMANDS || s->unfenced_seconds + j->entry.seconds > FENCE_SECONDS))
        TRY(place_fence(j->context, d, (placed_fence){0}));
    EACH_HOLDER(other, behind & ~bit_of(d)) {
        if (all[other].passed < all[other].enqueued) TRY(backend_of(j, d)->follow(queue_of(j, d), queue_of(j, other)));
    }
    return YOKE_OK;
}

static yoke_status issue_on(job *j, uint32_t d) {
    const backend *b = backend_of(j, d);
    stream *s = &j->context->streams->devices[d];
    placed_fence timer = {.timed = j};
    timer.is_sample = j->launch && begin_sample(&j->plan, d, &timer.group_shape);
    bool is_timed = timer.is_sample || j->wants_timing || j->entry.seconds > ALWAYS_TIMED_SECONDS;
    yoke_status status = is_timed ? b->begin_timing(queue_of(j, d), &timer.fence) : YOKE_OK;
    if (!status) status = j->entry.kind->issue(j, d, queue_of(j, d), timer.group_shape);
    if (!status && (s->passed == s->enqueued || j->entry.seconds > SHORTEST_FLUSHED)) status = b->flush(queue_of(j, d));
    if (status && timer.is_sample) end_sample(&j->plan, d, timer.group_shape, 0, 0);
    if (status && timer.fence) b->release_fence(queue_of(j, d), timer.fence);
    TRY(status);
    s->enqueued = j->entry.position;
    s->unfenced++;
    s->unfenced_seconds += j->entry.seconds;
    return is_timed ? place_fence(j->context, d, timer) : YOKE_OK;
}

/* Without a side queue, the device just waits for its halos. */
static yoke_status overlap_halos(job *j, uint32_t d) {
    stream *s = &j->context->streams->devices[d];
    channel *side = s->side;
    if (!chunk_units(interior_of(j, d)) || (!side && channel_take(&j->context->devices[d], &side))) return YOKE_OK;
    s->side = side;
    j->entry.overlapped |= bit_of(d);
    return backend_of(j, d)->follow(side->queue, queue_of(j, d));
}

static yoke_status issue_copies(job *j, uint32_t *at) {
    stream_entry *e = &j->entry;
    if (e->seconds > SHORTEST_OVERLAPPED) EACH_HOLDER(d, e->on) TRY(overlap_halos(j, *at = d));
    for (const store_move *m = e->copies.items; m < e->copies.items + e->copies.count; m++) {
        const stream *s = &j->context->streams->devices[ *at = m->to];
        buffer_copy rows = peer_copy_of(m);
        TRY(backend_of(j, m->to)->copy((e->overlapped & bit_of(m->to) ? s->side : s->channel)->queue, &rows));
        j->outcome.moved[m->to].up += m->rows.length * m->rows.rows;
    }
    return YOKE_OK;
}

/* Every copy reads what was there before the job, so all come before any kernel. Sets *at to the device in use. */
static yoke_status issue_all(job *j, holder_set behind, uint32_t *at) {
    stream_entry *e = &j->entry;
    EACH_HOLDER(d, e->on) TRY(get_in_line(j, *at = d, behind));
    if (e->copies.count) TRY(issue_copies(j, at));
    EACH_HOLDER(d, e->on) TRY(issue_on(j, *at = d));
    return YOKE_OK;
}

static void claim(job *j) {
    stream_entry *e = &j->entry;
    yoke_status status = YOKE_OK;
    lock(&j->context->residency->monitor);
    for (size_t i = 0; i < e->copies.count && !status; i++) status = note_arrival(&e->copies.items[i]);
    if (!status) status = e->kind->claim(j);
    unlock(&j->context->residency->monitor);
    if (!status) return;
    failure_keep(&j->outcome.failure);
    distrust(j, 0);
}

static void list_job(job *j) {
    streams *all = j->context->streams;
    stream_entry *e = &j->entry;
    EACH_HOLDER(d, e->linked) e->linked |= all->devices[d].linked;
    EACH_HOLDER(d, e->on) {
        all->devices[d].linked = e->linked;
        all->devices[d].backlog_seconds += e->seconds;
        if (e->ring_bytes) all->devices[d].ring_taken = e->ring_end;
    }
    list_append(&all->jobs, &e->link);
}

/* Part of it may have run, so these devices no longer hold what it writes. If others still hold what it needs, workers
 * can do it again, unless a kernel is to blame. */
static enqueue_result give_up(job *j, uint32_t device, linked_list *ended) {
    yoke_context *c = j->context;
    failure why = {0};
    j->outcome.devices[device].is_lost = recover_streams(c, device, j->entry.linked, true, ended);
    failure_keep(&why);
    bool is_fatal = j->batch || why.status == YOKE_ERROR_KERNEL || why.status == YOKE_ERROR_BOUNDS;
    if (is_fatal) fail_on_stream(j, device, &why, !ended->first);
    failure_clear(&why);
    distrust(j, is_fatal || !has_mirrors(j, device) ? 0 : ~j->entry.on);
    EACH_HOLDER(d, j->entry.on) j->outcome.devices[d].items = j->outcome.devices[d].chunks = 0;
    lock(&c->residency->monitor);
    let_go(j);
    unlock(&c->residency->monitor);
    j->entry.has_failed = true;
    return is_fatal ? ENQUEUE_FAILED : DECLINED;
}

static enqueue_result enqueue_held(job *j, holder_set behind, linked_list *ended) {
    stream_entry *e = &j->entry;
    uint32_t device = 0;
    double copy_seconds = 0;
    for (const store_move *m = e->copies.items; m < e->copies.items + e->copies.count; m++) {
        behind |= bit_of(m->from);
        copy_seconds += (double)(m->rows.length * m->rows.rows) / PEER_RATE;
    }
    e->linked = e->on | behind;
    e->position = ++j->context->streams->position;
    e->enqueued_at = os_now();
    if (issue_all(j, behind, &device)) return give_up(j, device, ended);
    claim(j);
    list_job(j);
    if (copy_seconds) charge_overrun(&j->plan, copy_seconds);
    return ENQUEUED;
}

enqueue_result enqueue_job(job *j, holder_set behind) {
    if (j->entry.has_failed || !can_follow(j, behind)) return DECLINED;
    yoke_context *c = j->context;
    linked_list ended = {0};
    enqueue_result result = DECLINED;
    lock(&c->streams->monitor);
    if (take_hold(j)) {
        if (has_room(j)) {
            result = enqueue_held(j, behind, &ended);
        } else {
            lock(&c->residency->monitor);
            let_go(j);
            unlock(&c->residency->monitor);
        }
    }
    unlock(&c->streams->monitor);
    complete_jobs(&ended);
    return result;
}
