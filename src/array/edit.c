/* Reading, writing, filling and copying rows of a kept array, straight between where they are and where they go. */
#include "array/store.h"

static store_part part_of(store *s, const span *rows) { return (store_part){s, 0, rows, 1}; }
static int64_t bytes_of(span rows) { return rows.length * rows.rows; }
static device *device_of(const store *s, unsigned index) { return &s->context->devices[index]; }

static void unpin(store *s, unsigned device) {
    lock(monitor_of(s));
    unpin_mirror(s, device);
    unlock(monitor_of(s));
}

typedef yoke_status (*edit_fn)(store *s, span rows, unsigned holder, void *user);

/* The claim comes first, so that a new mirror is not cleared where it is about to be written. */
static yoke_status edit(store *s, span rows, unsigned holder, edit_fn change, void *user) {
    yoke_status status = YOKE_OK;
    if (holder != THE_HOST && !device_of(s, holder)->is_broken) {
        assert(encloses(s->mirrors[holder].extent, hull_of_span(rows)));
        yoke_status claimed = store_claim(part_of(s, &rows), bit_of(holder));
        status = claimed ? claimed : open_mirror(s, holder);
        if (!status) status = change(s, rows, holder, user);
        if (status && !claimed) store_lose(part_of(s, &rows), 0);
        if (!status || claimed) return status;
        device_is_lost(device_of(s, holder));
    }
    TRY(store_claim(part_of(s, &rows), ON_HOST));
    status = change(s, rows, THE_HOST, user);
    if (status) store_lose(part_of(s, &rows), 0);
    return status;
}

static move move_of(const store *s, unsigned device, span rows, host_rows host, int64_t bytes_in_all) {
    return (move){{buffer_on(s, device), offset_on(s, device, rows.start), rows.pitch, host.start, host.pitch,
                   rows.length, rows.rows},
                  reaches_locked(device_of(s, device), host.locked_for),
                  .is_cold = bytes_in_all > CACHE_BYTES};
}

typedef struct writing {
    host_rows from;
    traffic *moved;
} writing;

static yoke_status write_rows(store *s, span rows, unsigned holder, void *user) {
    const writing *w = user;
    if (holder != THE_HOST) {
        move m = move_of(s, holder, rows, w->from, bytes_of(rows));
        TRY(stage_up(alone_on(device_of(s, holder)), &m, 1));
        w->moved[holder].up += bytes_of(rows);
        if (bytes_of(rows) > SMALL_TRANSFER_BYTES) return YOKE_OK;
    }
    copy_on_host(s->host + rows.start, rows.pitch, w->from.start, w->from.pitch, rows.length, rows.rows);
    return holder == THE_HOST ? YOKE_OK : store_claim(part_of(s, &rows), ON_HOST | bit_of(holder));
}

yoke_status store_write(store *s, span rows, unsigned holder, host_rows from, traffic *moved) {
    return edit(s, rows, holder, write_rows, &(writing){from, moved});
}

size_t pattern_bytes_of(const void *element, int64_t size) {
    for (int64_t bytes = 1; bytes <= 8 && size % bytes == 0; bytes *= 2)
        if (!memcmp(element, (const char *)element + bytes, (size_t)(size - bytes))) return (size_t)bytes;
    return 0;
}

/* Drivers fill only plain ranges, so the first row is copied to twice as many each time. */
yoke_status enqueue_fill(device *d, queue *q, buffer *b, span rows, const void *pattern, size_t pattern_bytes) {
    TRY(d->backend->fill(q, b, rows.start, rows.length, pattern, pattern_bytes));
    for (int64_t done = 1; done < rows.rows; done *= 2)
        TRY(d->backend->copy(q, &(buffer_copy){b, b, rows.start, rows.pitch, rows.start + done * rows.pitch, rows.pitch,
                                               rows.length, MIN(done, rows.rows - done)}));
    return YOKE_OK;
}

typedef struct filling {
    const void *element;
    int64_t size;
} filling;

static yoke_status fill_rows(store *s, span rows, unsigned holder, void *user) {
    const filling *f = user;
    if (holder == THE_HOST)
        return fill_on_host(s->host + rows.start, rows.pitch, rows.length, rows.rows, f->element, f->size), YOKE_OK;
    device *d = device_of(s, holder);
    channel *c;
    TRY(channel_take(d, &c));
    return channel_finish(d, c,
                          enqueue_fill(d, c->queue, buffer_on(s, holder), rows_on(s, holder, rows), f->element,
                                       pattern_bytes_of(f->element, f->size)));
}

yoke_status store_fill(store *s, span rows, unsigned holder, const void *element, int64_t size) {
    return edit(s, rows, pattern_bytes_of(element, size) ? holder : THE_HOST, fill_rows, &(filling){element, size});
}

/* Where in the caller's memory a part of the rows goes. Parts that were joined may lie several rows apart. */
static host_rows place_of(span all, host_rows host, span part) {
    int64_t offset = part.start - all.start, row = all.rows > 1 ? offset / all.pitch : 0;
    host.start += row * host.pitch + offset - row * all.pitch;
    host.pitch = all.rows > 1 ? part.pitch / all.pitch * host.pitch : part.pitch;
    return host;
}

/* The caller holds the monitor. Each part lies within one row, or at one place in each of several. */
static bool list_parts(store_part p, store_moves *out, bool *is_gone) {
    byte_range hull = hull_of_part(p);
    holder_set alive = living_holders(p.store->context), some;
    holder_set all = holders_of(&p.store->map, hull.start, hull.end, &some) & alive;
    if (all & ON_HOST || (all && !(some & ON_HOST)))
        return LIST_PUSH(*out, (store_move){p.store, all & ON_HOST ? THE_HOST : first_holder(all), THE_HOST, *p.spans});
    EACH_RUN(w, p) {
        if ((*is_gone = !(w.holders & alive))) return true;
        store_move m = {p.store,
                        w.holders & ON_HOST ? THE_HOST : first_holder(w.holders & alive),
                        THE_HOST,
                        {w.start, w.end - w.start, p.spans->pitch, 1}};
        store_move *last = out->count ? &out->items[out->count - 1] : NULL;
        if (last && last->from == m.from && last->rows.length == m.rows.length && p.spans->rows > 1 &&
            m.rows.start == last->rows.start + last->rows.rows * m.rows.pitch)
            last->rows.rows++;
        else if (!LIST_PUSH(*out, m))
            return false;
    }
    return true;
}

static yoke_status read_from(unsigned source, const store_moves *parts, span all, host_rows to, traffic *moved) {
    store *s = parts->items->store;
    move_list moves = {0};
    int64_t bytes = 0;
    for (const store_move *m = parts->items; m < parts->items + parts->count; m++) {
        if (m->from != source) continue;
        host_rows at = place_of(all, to, m->rows);
        bytes += bytes_of(m->rows);
        if (source == THE_HOST)
            copy_on_host(at.start, at.pitch, s->host + m->rows.start, m->rows.pitch, m->rows.length, m->rows.rows);
        else if (!LIST_PUSH(moves, move_of(s, source, m->rows, at, bytes_of(all))))
            return mem_free(moves.items), YOKE_ERROR_MEMORY;
    }
    if (source == THE_HOST) return YOKE_OK;
    yoke_status status = stage_down(alone_on(device_of(s, source)), moves.items, moves.count, &(bool){false});
    if (!status) moved[source].down += bytes;
    mem_free(moves.items);
    return status;
}

/* Sets *goes_again if a source turns out to be lost, since there may be others. */
static yoke_status read_rows(store *s, span rows, host_rows to, traffic *moved, bool *goes_again) {
    store_moves parts = {0};
    holder_set sources = 0;
    bool is_gone = false;
    lock(monitor_of(s));
    while (s->enqueued_copies) await_store(s);
    yoke_status status = list_parts(part_of(s, &rows), &parts, &is_gone) ? YOKE_OK : YOKE_ERROR_MEMORY;
    if (is_gone) status = fail_gone(s, s->name);
    for (size_t i = 0; i < parts.count && !status; i++) sources |= bit_of(parts.items[i].from);
    EACH_HOLDER(i, sources & ON_DEVICES) pin_mirror(s, i);
    unlock(monitor_of(s));
    EACH_HOLDER(i, sources) {
        if (!status && (status = read_from(i, &parts, rows, to, moved)))
            *goes_again = i != THE_HOST && device_is_lost(device_of(s, i));
        if (i != THE_HOST) unpin(s, i);
    }
    mem_free(parts.items);
    return status;
}

yoke_status store_read(store *s, span rows, host_rows to, traffic *moved) {
    if (bytes_of(rows) <= SMALL_TRANSFER_BYTES) TRY(store_fetch(part_of(s, &rows), THE_HOST, moved, &(bool){false}));
    for (;;) {
        bool goes_again = false;
        yoke_status status = read_rows(s, rows, to, moved, &goes_again);
        if (!goes_again) return status;
    }
}

typedef struct copying {
    store *from;
    span rows;
    traffic *moved;
} copying;

static yoke_status copy_in_device(store *s, span rows, unsigned holder, const copying *c) {
    device *d = device_of(s, holder);
    channel *own;
    TRY(open_mirror(c->from, holder));
    TRY(store_fetch(part_of(c->from, &c->rows), holder, c->moved, &(bool){false}));
    TRY(channel_take(d, &own));
    buffer_copy all = {buffer_on(c->from, holder),
                       buffer_on(s, holder),
                       offset_on(c->from, holder, c->rows.start),
                       c->rows.pitch,
                       offset_on(s, holder, rows.start),
                       rows.pitch,
                       rows.length,
                       rows.rows};
    return channel_finish(d, own, d->backend->copy(own->queue, &all));
}

static yoke_status copy_rows(store *s, span rows, unsigned holder, void *user) {
    const copying *c = user;
    if (holder == THE_HOST)
        return store_read(c->from, c->rows, (host_rows){s->host + rows.start, rows.pitch, NULL}, c->moved);
    lock(monitor_of(s));
    holder_set all = holders_of(&c->from->map, c->rows.start, end_of_span(c->rows), &(holder_set){0});
    byte_range hull = hull_of_span(c->rows);
    bool is_near = (all & bit_of(holder) || !(all & ON_HOST)) && try_pin_for(c->from, holder, hull);
    if (is_near && !(is_near = encloses(c->from->mirrors[holder].extent, hull))) unpin_mirror(c->from, holder);
    unlock(monitor_of(s));
    if (is_near) {
        yoke_status status = copy_in_device(s, rows, holder, c);
        unpin(c->from, holder);
        return status;
    }
    TRY(store_fetch(part_of(c->from, &c->rows), THE_HOST, c->moved, &(bool){false}));
    host_rows source = {c->from->host + c->rows.start, c->rows.pitch, c->from->locked_for};
    return write_rows(s, rows, holder, &(writing){source, c->moved});
}

yoke_status store_copy(store *s, span rows, unsigned holder, store *from, span from_rows, traffic *moved) {
    if (store_may_lack(from) && !store_has(part_of(from, &from_rows))) /* before the target is given up */
        return store_fetch(part_of(from, &from_rows), THE_HOST, moved, &(bool){false});
    return edit(s, rows, holder, copy_rows, &(copying){from, from_rows, moved});
}
