#include "memory/store.h"

#include "base/os.h"

typedef struct row_walk {
    const span_list *spans;
    int64_t base, row, start, end;
    size_t index;
} row_walk;

static bool next_row(row_walk *w) {
    if (w->index < w->spans->count && w->row == w->spans->items[w->index].rows) w->index++, w->row = 0;
    if (w->index == w->spans->count) return false;
    const span *part = &w->spans->items[w->index];
    w->start = w->base + part->start + w->row++ * part->pitch;
    w->end = w->start + part->length;
    return true;
}

#define EACH_ROW(w, base_, spans_) for (row_walk w = {.spans = (spans_), .base = (base_)}; next_row(&(w));)

static yoke_status change(store *s, int64_t base, const span_list *spans, holder_set kept, holder_set added) {
    EACH_ROW(w, base, spans) {
        if (!change_holders(&s->map, w.start, w.end, kept, added)) return YOKE_ERROR_MEMORY;
    }
    return YOKE_OK;
}

/* Evenly spaced runs of one length become one move. */
static bool add_move(const store *s, unsigned device, int64_t start, int64_t end, move_list *moves) {
    span *last = moves->count ? &moves->items[moves->count - 1].span : NULL;
    if (last && last->length == end - start && start >= last->start + last->length &&
        (last->rows == 1 || start == last->start + last->rows * last->pitch)) {
        last->pitch = (start - last->start) / last->rows;
        last->rows++;
        return true;
    }
    return LIST_PUSH(
        *moves,
        (move){{start, end - start, 0, 1}, s->host, s->mirrors[device].block.buffer, .is_cold = s->bytes > 32 * MIB});
}

typedef struct route {
    unsigned from, to;
    queue *queue; /* between peers: where to leave the copies; NULL waits for them */
} route;

static yoke_status copy_from_peer(store *s, route r, const move_list *moves) {
    device *d = &s->devices[r.to];
    channel *c = NULL;
    if (!r.queue) TRY(channel_take(d, &c));
    yoke_status status = YOKE_OK;
    for (const move *m = moves->items; m < moves->items + moves->count && !status; m++)
        status = d->backend->copy(c ? c->queue : r.queue,
                                  &(buffer_copy){s->mirrors[r.from].block.buffer, m->buffer, m->span.start,
                                                 m->span.start, m->span.pitch, m->span.length, m->span.rows});
    return c ? channel_finish(d, c, status) : status;
}

static yoke_status send(store *s, route r, const move_list *moves) {
    if (r.from == THE_HOST) return stream_up(&s->devices[r.to], moves->items, moves->count);
    if (r.to == THE_HOST) return stream_down(&s->devices[r.from], moves->items, moves->count, &(bool){false});
    return copy_from_peer(s, r, moves);
}

/* Moves the runs of the spans that the route's start holds, and none of `absent`. */
static yoke_status carry(store *s, route r, holder_set absent, int64_t base, const span_list *spans, int64_t *bytes) {
    move_list moves = {0};
    bool is_listed = true;
    EACH_ROW(w, base, spans) {
        for (int64_t end = w.end; w.start < w.end && is_listed; w.start = end, end = w.end) {
            holder_set holders = holders_at(&s->map, w.start, &end);
            if (holders & bit_of(r.from) && !(holders & absent))
                is_listed = add_move(s, r.to == THE_HOST ? r.from : r.to, w.start, end, &moves);
        }
    }
    yoke_status status = !is_listed ? YOKE_ERROR_MEMORY : moves.count ? send(s, r, &moves) : YOKE_OK;
    for (const move *m = moves.items; m < moves.items + moves.count && !status; m++) {
        span_list done = {1, {m->span}};
        status = change(s, 0, &done, ~(holder_set)0, bit_of(r.to));
        *bytes += move_bytes(m);
    }
    mem_free(moves.items);
    return status;
}

static holder_set living(const store *s) {
    holder_set all = ON_HOST;
    for (unsigned i = 0; i < s->device_count; i++) all |= s->devices[i].is_broken ? 0 : bit_of(i);
    return all;
}

bool store_may_lack(const store *s) {
    return s->is_spoiled || (uint32_t)__builtin_popcountll(living(s)) <= s->device_count;
}

yoke_status fail_gone(const store *s, const char *name) {
    const device *lost = s->devices;
    while (lost < s->devices + s->device_count && !lost->is_broken) lost++;
    if (lost == s->devices + s->device_count)
        return fail(YOKE_ERROR_DEVICE, "an earlier failure has spoiled the kept array %s. Write it again first.", name);
    return fail(YOKE_ERROR_DEVICE, "%s was lost, which has spoiled the kept array %s. Write it again first.",
                lost->spec.info.name, name);
}

/* The others who hold what the holder lacks. Sets *is_gone if some of it has none. */
static holder_set sources_for(const store *s, unsigned holder, int64_t base, const span_list *spans, bool *is_gone) {
    holder_set sources = 0, alive = living(s);
    EACH_ROW(w, base, spans) {
        for (int64_t end = w.end; w.start < w.end; w.start = end, end = w.end) {
            holder_set holders = holders_at(&s->map, w.start, &end);
            if (holders & bit_of(holder)) continue;
            *is_gone |= !(holders & alive);
            sources |= holders & alive;
        }
    }
    return sources;
}

/* A peer sends its bytes directly, and any other device through the host. */
static yoke_status fetch_from(store *s, route r, int64_t base, const span_list *spans, traffic *moved) {
    holder_set absent = ON_HOST | bit_of(r.to);
    if (r.to != THE_HOST && are_peers(&s->devices[r.from], &s->devices[r.to]))
        return carry(s, r, absent, base, spans, &moved->up);
    return carry(s, (route){r.from, THE_HOST, NULL}, absent, base, spans, &moved->down);
}

/* If a source turns out to be lost, it looks for others. */
static yoke_status fetch(store *s, unsigned holder, int64_t base, const span_list *spans, const ordered_queue *behind,
                         traffic *moved) {
    holder_set sources = sources_for(s, holder, base, spans, &moved->is_gone);
    if (moved->is_gone) return fail_gone(s, s->name);
    for (holder_set left = sources & ~ON_HOST; left; left &= left - 1) {
        unsigned source = (unsigned)__builtin_ctzll(left);
        queue *q = behind && behind->peers & bit_of(source) ? behind->queue : NULL;
        yoke_status status = fetch_from(s, (route){source, holder, q}, base, spans, moved);
        if (status)
            return !q && device_is_lost(&s->devices[source]) ? fetch(s, holder, base, spans, behind, moved) : status;
    }
    if (!sources || holder == THE_HOST) return YOKE_OK;
    return carry(s, (route){THE_HOST, holder, NULL}, bit_of(holder), base, spans, &moved->up);
}

yoke_status store_fetch(store *s, unsigned holder, int64_t base, const span_list *spans, const ordered_queue *behind,
                        traffic *moved) {
    lock(&s->monitor);
    yoke_status status = fetch(s, holder, base, spans, behind, moved);
    unlock(&s->monitor);
    return status;
}

yoke_status store_claim(store *s, holder_set holders, int64_t base, const span_list *spans) {
    lock(&s->monitor);
    yoke_status status = change(s, base, spans, 0, holders);
    unlock(&s->monitor);
    return status;
}

void store_lose(store *s, holder_set trusted, int64_t base, const span_list *spans) {
    lock(&s->monitor);
    s->is_spoiled = true;
    if (change(s, base, spans, trusted, 0)) /* without the memory to say which part, it is all */
        keep_holders(&s->map, trusted);
    unlock(&s->monitor);
}

bool store_has(store *s, int64_t base, const span_list *spans) {
    bool is_gone = false;
    lock(&s->monitor);
    sources_for(s, THE_HOST, base, spans, &is_gone);
    unlock(&s->monitor);
    return !is_gone;
}

void store_pin(store *s, unsigned device, int change_by) {
    lock(&s->monitor);
    mirror *m = &s->mirrors[device];
    if (!m->pins || !(m->pins + (unsigned)change_by))
        device_count_unpinned(&s->devices[device], -change_by * m->block.bytes);
    m->pins += (unsigned)change_by;
    m->used_at = os_now();
    unlock(&s->monitor);
}

static yoke_status make_mirror(const store *s, device *d, block *out) {
    TRY(block_take(d, s->bytes, out));
    if (!d->backend->discard) return YOKE_OK;
    channel *c;
    TRY(channel_take(d, &c));
    return channel_finish(d, c, d->backend->discard(c->queue, out->buffer, s->bytes));
}

yoke_status store_open(store *s, unsigned device, buffer **out) {
    block *own = &s->mirrors[device].block;
    lock(&s->monitor);
    yoke_status status = own->buffer ? YOKE_OK : make_mirror(s, &s->devices[device], own);
    *out = own->buffer;
    unlock(&s->monitor);
    return status;
}

bool store_can_evict(store *s, unsigned device, double *used_at) {
    lock(&s->monitor);
    bool can = s->mirrors[device].block.buffer && !s->mirrors[device].pins;
    *used_at = s->mirrors[device].used_at;
    unlock(&s->monitor);
    return can;
}

yoke_status store_evict(store *s, unsigned device, bool saves) {
    mirror *m = &s->mirrors[device];
    span_list all;
    one_span(&all, 0, s->bytes);
    lock(&s->monitor);
    bool goes = m->block.buffer && !m->pins;
    yoke_status status =
        goes && saves ? carry(s, (route){device, THE_HOST, NULL}, living(s) & ~bit_of(device), 0, &all, &(int64_t){0})
                      : YOKE_OK;
    if (goes && !status) {
        keep_holders(&s->map, ~bit_of(device));
        int64_t bytes = m->block.bytes;
        block_give(&s->devices[device], &m->block);
        device_count_unpinned(&s->devices[device], -bytes);
    }
    unlock(&s->monitor);
    return status;
}
