/* Bringing a holder what it lacks. While bytes move, their range is listed as in transit, and whoever would move or
 * overwrite any of it waits. A transit waits for nothing but its device. */
#include "array/store.h"

#include "base/os.h"

typedef struct transit {
    list_link link;
    byte_range range;
} transit;

bool is_in_transit(const store *s, byte_range range) {
    assert(holds_lock(monitor_of(s)));
    for (list_link *link = s->transits.first; link; link = link->next) {
        byte_range other = ITEM(link, transit, link)->range;
        if (other.start < range.end && range.start < other.end) return true;
    }
    return false;
}

void await_store(store *s) {
    s->waiters++;
    await_change(monitor_of(s));
    s->waiters--;
}

/* Evenly spaced runs of one length become one move. */
static bool add_move(store_move m, store_moves *moves) {
    store_move *before = moves->count ? &moves->items[moves->count - 1] : NULL;
    span *last =
        before && before->store == m.store && before->from == m.from && before->to == m.to ? &before->rows : NULL;
    if (last && last->rows == 1 && m.rows.start == last->start + last->length)
        return last->length += m.rows.length, true;
    if (!last || last->length != m.rows.length || m.rows.start < last->start + last->length ||
        (last->rows > 1 && m.rows.start != last->start + last->rows * last->pitch))
        return LIST_PUSH(*moves, m);
    last->pitch = (m.rows.start - last->start) / last->rows;
    last->rows++;
    return true;
}

bool list_moves(store_part p, unsigned from, unsigned to, holder_set absent, store_moves *out) {
    EACH_RUN(w, p) {
        if (w.start < w.end && w.holders & bit_of(from) && !(w.holders & absent) &&
            !add_move((store_move){p.store, from, to, {w.start, w.end - w.start, 0, 1}}, out))
            return false;
    }
    return true;
}

/* Only where the source still counts: a failure or a claim may have come meanwhile. */
yoke_status note_arrival(const store_move *m) {
    EACH_RUN(w, ((store_part){m->store, 0, &m->rows, 1})) {
        if (w.holders & bit_of(m->from) &&
            !change_holders(&m->store->map, w.start, w.end, ~(holder_set)0, bit_of(m->to), &w.guess))
            return YOKE_ERROR_MEMORY;
    }
    return YOKE_OK;
}

buffer_copy peer_copy_of(const store_move *m) {
    span from = rows_on(m->store, m->from, m->rows), to = rows_on(m->store, m->to, m->rows);
    return (buffer_copy){buffer_on(m->store, m->from),
                         buffer_on(m->store, m->to),
                         from.start,
                         from.pitch,
                         to.start,
                         to.pitch,
                         to.length,
                         to.rows};
}

static yoke_status copy_from_peer(device *d, const store_moves *moves) {
    channel *c;
    TRY(channel_take(d, &c));
    yoke_status status = YOKE_OK;
    for (size_t i = 0; i < moves->count && !status; i++) {
        buffer_copy rows = peer_copy_of(&moves->items[i]);
        status = d->backend->copy(c->queue, &rows);
    }
    return channel_finish(d, c, status);
}

void note_staging(store *s, device *d, double seconds) {
    if (!d->backend->lock_pages || s->bytes < SMALLEST_LOCKED_BYTES) return;
    lock(monitor_of(s));
    bool pays =
        s->staged_seconds >= 0 && (s->staged_seconds += seconds) * LOCKING_SAVES > LOCKING_SECONDS * (double)s->bytes;
    if (pays) s->staged_seconds = -1;
    unlock(monitor_of(s));
    if (pays && !d->backend->lock_pages(d->driver, s->host, (uint64_t)s->bytes)) s->locked_for = d;
}

void store_unlock_pages(store *s) {
    const device *d = atomic_exchange(&s->locked_for, NULL);
    if (d) d->backend->unlock_pages(d->driver, s->host);
}

static yoke_status stage_host_copy(store *s, unsigned index, bool up, const store_moves *rows) {
    device *d = &s->context->devices[index];
    move *moves = NEW(move, rows->count);
    if (!moves) return YOKE_ERROR_MEMORY;
    for (size_t i = 0; i < rows->count; i++) {
        span r = rows->items[i].rows;
        moves[i] = (move){
            {buffer_on(s, index), offset_on(s, index, r.start), r.pitch, s->host + r.start, r.pitch, r.length, r.rows},
            reaches_locked(d, s->locked_for),
            .is_cold = s->bytes > CACHE_BYTES,
            .is_guarded = s->is_adopted};
    }
    double start = os_now();
    yoke_status status =
        up ? stage_up(alone_on(d), moves, rows->count) : stage_down(alone_on(d), moves, rows->count, &(bool){false});
    mem_free(moves);
    if (!status) note_staging(s, d, os_now() - start);
    return status;
}

static yoke_status send(store *s, unsigned from, unsigned to, const store_moves *moves) {
    if (from == THE_HOST || to == THE_HOST) return stage_host_copy(s, MIN(from, to), from == THE_HOST, moves);
    return copy_from_peer(&s->context->devices[to], moves);
}

yoke_status carry(store_part p, unsigned from, unsigned to, holder_set absent, traffic *moved) {
    store *s = p.store;
    store_moves moves = {0};
    if (!list_moves(p, from, to, absent, &moves)) return mem_free(moves.items), YOKE_ERROR_MEMORY;
    transit own = {.range = hull_of_part(p)};
    list_append(&s->transits, &own.link);
    if (from != THE_HOST) pin_mirror(s, from);
    unlock(monitor_of(s));
    yoke_status status = send(s, from, to, &moves);
    lock(monitor_of(s));
    for (const store_move *m = moves.items; m < moves.items + moves.count && !status; m++) {
        *(to == THE_HOST ? &moved[from].down : &moved[to].up) += m->rows.length * m->rows.rows;
        status = note_arrival(m);
    }
    if (from != THE_HOST) unpin_mirror(s, from);
    list_remove(&s->transits, &own.link);
    if (s->waiters) announce(monitor_of(s));
    mem_free(moves.items);
    return status;
}

/* For each run that the holder lacks, the host if it has it, or else the devices that do. */
static holder_set sources_for(store_part p, unsigned holder, bool *is_gone) {
    byte_range hull = hull_of_part(p);
    holder_set sources = 0, alive = living_holders(p.store->context);
    if (holders_of(&p.store->map, hull.start, hull.end, &(holder_set){0}) & bit_of(holder)) return 0;
    EACH_RUN(w, p) {
        if (w.holders & bit_of(holder)) continue;
        *is_gone |= !(w.holders & alive);
        sources |= w.holders & ON_HOST ? ON_HOST : w.holders & alive;
    }
    return sources;
}

/* A peer sends its bytes directly, and any other device through the host. If one turns out to be lost, there may be
 * others. */
static yoke_status fetch_from(store_part p, unsigned source, unsigned holder, traffic *moved) {
    if (source == THE_HOST) return carry(p, THE_HOST, holder, bit_of(holder), moved);
    device *all = p.store->context->devices;
    bool is_direct = holder != THE_HOST && are_peers(&all[source], &all[holder]);
    yoke_status status = carry(p, source, is_direct ? holder : THE_HOST, ON_HOST | bit_of(holder), moved);
    if (!status) return YOKE_OK;
    unlock(monitor_of(p.store));
    bool is_lost = device_is_lost(&all[source]);
    lock(monitor_of(p.store));
    return is_lost ? YOKE_OK : status;
}

yoke_status store_fetch(store_part p, unsigned holder, traffic *moved, bool *is_gone) {
    store *s = p.store;
    yoke_status status = YOKE_OK;
    *is_gone = false;
    lock(monitor_of(s));
    while (!status) {
        holder_set sources = sources_for(p, holder, is_gone);
        if (*is_gone)
            status = fail_gone(s, s->name);
        else if (!sources && (holder == THE_HOST || !s->enqueued_copies))
            break;
        else if (s->enqueued_copies || is_in_transit(s, hull_of_part(p)))
            await_store(s);
        else
            status = fetch_from(p, first_holder(sources), holder, moved);
    }
    unlock(monitor_of(s));
    return status;
}
