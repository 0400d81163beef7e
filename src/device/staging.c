/* Moves of any size. Several threads draw pieces, and each keeps two in flight: it copies one between the host's array
 * and a slot while the link carries the other. */
#include "device/move.h"

#include "base/os.h"

typedef struct piece {
    move move;
    bool is_direct;
    char *held;
} piece;

typedef struct staging {
    device *device;
    bool is_up;
    unsigned callers;       /* that stage at once, and so share the device's stagers */
    channel *_Atomic spare; /* the caller's own, until a thread takes it */
    LIST(piece) pieces;
    int64_t bytes, staged_bytes, cut_bytes;
    atomic_size_t next;
    atomic_bool has_committed;
    monitor monitor;
    failure failure;
} staging;

static bool needs_care(const move *m) { return m->is_read || m->reduction; }
static int64_t packed_bytes(const move *m) { return move_bytes(m) * (m->baseline ? 2 : 1); }
static bool is_direct(const staging *s, const move *m) {
    return m->is_locked && (s->is_up || (!needs_care(m) && !m->baseline));
}

static unsigned most_threads(const staging *s) { return MAX(s->device->most_stagers / s->callers, 1); }

/* A piece is at most half a slot, so that a baseline fits beside it. What needs no slot goes in larger ones. Among
 * several callers the link has no idle end, and small pieces would only slow it. */
static int64_t piece_bytes(const staging *s, const move *m) {
    int64_t from_idle_end = s->is_up ? s->cut_bytes : s->bytes - s->cut_bytes;
    int64_t most = s->staged_bytes / (2LL * most_threads(s));
    if (s->callers == 1) most = MIN(most, from_idle_end / RAMP);
    return is_direct(s, m) ? 8 * SLOT_BYTES
                           : CLAMP((int64_t)round_up((uint64_t)most, 4 * KIB), SMALLEST_USEFUL_BYTES, SLOT_BYTES / 2);
}

static bool cut_into_pieces(staging *s, const move *m) {
    const transfer *all = &m->where;
    for (int64_t row = 0, at = 0; row < all->rows && all->length;) {
        int64_t most = piece_bytes(s, m);
        piece p = {*m, is_direct(s, m), NULL};
        transfer *own = &p.move.where;
        own->offset += row * all->pitch + at;
        own->host += row * all->host_pitch + at;
        own->length = MIN(all->length - at, most);
        own->rows = at ? 1 : CLAMP(most / all->length, 1, all->rows - row);
        if (!LIST_PUSH(s->pieces, p)) return false;
        s->cut_bytes += move_bytes(&p.move);
        if ((at += own->length) == all->length) at = 0, row += own->rows;
    }
    return true;
}

static yoke_status begin_piece(staging *s, channel *c, const piece *p) {
    const backend *b = s->device->backend;
    if (!p->is_direct) TRY(channel_need_slot(s->device, c));
    if (!p->is_direct && s->is_up) pack(s->device, &p->move, c->slot);
    transfer t = transfer_of(&p->move, p->is_direct ? NULL : c->slot);
    device_begin_calls(s->device);
    yoke_status status = (s->is_up ? b->upload : b->download)(c->queue, &t);
    if (!status && p->move.baseline) {
        t.buffer = p->move.baseline;
        t.host += move_bytes(&p->move);
        status = b->download(c->queue, &t);
    }
    if (!status) status = b->flush(c->queue);
    device_end_calls(s->device);
    return status;
}

static yoke_status end_piece(staging *s, channel *c, const piece *p) {
    TRY(s->device->backend->finish(c->queue));
    if (s->is_up || p->is_direct) return YOKE_OK;
    if (p->held) {
        double start = timeline_begin(s->device->tracks);
        memcpy(p->held, c->slot, (size_t)packed_bytes(&p->move));
        timeline_end(s->device->tracks, SLICE_STAGING, "hold", (uint64_t)packed_bytes(&p->move), start);
    } else {
        commit(s->device, &p->move, c->slot);
        if (needs_care(&p->move)) s->has_committed = true;
    }
    return YOKE_OK;
}

static yoke_status stage_through(staging *s, channel *channels[2]) {
    const piece *earlier = NULL;
    for (size_t turn = 0;; turn ^= 1) {
        size_t i = s->next++;
        const piece *p = i < s->pieces.count ? &s->pieces.items[i] : NULL;
        if (p && !channels[turn]) TRY(channel_take(s->device, &channels[turn]));
        if (p) TRY(begin_piece(s, channels[turn], p));
        if (earlier) TRY(end_piece(s, channels[turn ^ 1], earlier));
        if (!(earlier = p)) return YOKE_OK;
    }
}

static void stage(void *user) {
    staging *s = user;
    channel *lent = atomic_exchange(&s->spare, NULL), *channels[2] = {lent, NULL};
    yoke_status status = stage_through(s, channels);
    if (status) s->next = s->pieces.count;
    for (size_t i = 0; i < 2 && channels[i]; i++) {
        if (status) abandon(s->device, channels[i]);
        if (channels[i] != lent) channel_give(s->device, channels[i]);
    }
    if (!status) return;
    lock(&s->monitor);
    failure_keep(&s->failure);
    unlock(&s->monitor);
}

static unsigned threads_for(const staging *s, int64_t bytes) {
    return (unsigned)MIN(bytes / (2 * SMALLEST_USEFUL_BYTES), most_threads(s));
}

static yoke_status run_pieces(staging *s) {
    if (s->staged_bytes > CHUNKS_TO_STOCK * SLOT_BYTES) device_stock(s->device);
    double start = os_now();
    pool_fan_out(stage, s, threads_for(s, s->staged_bytes));
    double seconds = os_now() - start;
    if (!s->failure.status && s->callers == 1 && (s->bytes > CACHE_BYTES || seconds > SETTLING_SECONDS)) {
        double rate = (double)s->bytes / seconds, before = s->device->link_rate;
        s->device->link_rate = MAX(rate, (rate + before) / 2); /* fresh pages and a busy host only ever slow it */
    }
    return failure_raise(&s->failure);
}

static void commit_held(void *user) {
    staging *s = user;
    for (size_t i; (i = s->next++) < s->pieces.count;)
        if (s->pieces.items[i].held) commit(s->device, &s->pieces.items[i].move, s->pieces.items[i].held);
}

static yoke_status run_holding(staging *s) {
    int64_t bytes = 0;
    for (size_t i = 0; i < s->pieces.count; i++)
        if (needs_care(&s->pieces.items[i].move)) bytes += packed_bytes(&s->pieces.items[i].move);
    if (!bytes || bytes > MOST_HELD_BYTES) return run_pieces(s);
    char *held = mem_aligned((size_t)bytes), *next = held;
    if (!held) return YOKE_ERROR_MEMORY;
    for (piece *p = s->pieces.items; p < s->pieces.items + s->pieces.count; p++) {
        if (!needs_care(&p->move)) continue;
        p->held = next;
        next += packed_bytes(&p->move);
    }
    yoke_status status = run_pieces(s);
    s->next = 0;
    if (!status) pool_fan_out(commit_held, s, threads_for(s, bytes));
    mem_free(held);
    return status;
}

static yoke_status run_staging(staging *s, const move *moves, size_t count) {
    assert(holds_no_lock());
    for (const move *m = moves; m < moves + count; m++) {
        s->bytes += move_bytes(m);
        s->staged_bytes += is_direct(s, m) ? 0 : move_bytes(m);
    }
    bool is_cut = true;
    for (size_t i = 0; i < count && is_cut; i++) is_cut = cut_into_pieces(s, &moves[i]);
    yoke_status status = !is_cut ? YOKE_ERROR_MEMORY : s->is_up ? run_pieces(s) : run_holding(s);
    mem_free(s->pieces.items);
    failure_clear(&s->failure);
    return status;
}

yoke_status stage_up(stager who, const move *moves, size_t count) {
    return count ? run_staging(&(staging){who.device, true, who.callers, .spare = who.channel}, moves, count) : YOKE_OK;
}

yoke_status stage_down(stager who, const move *moves, size_t count, bool *spoiled) {
    staging s = {who.device, false, who.callers, .spare = who.channel};
    yoke_status status = count ? run_staging(&s, moves, count) : YOKE_OK;
    *spoiled |= status && s.has_committed;
    return status;
}
