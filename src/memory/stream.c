/* Moves that are larger than a slot. */
#include "memory/move.h"

/* Half a slot, so that a baseline fits beside it. */
#define PIECE_BYTES (SLOT_BYTES / 2)

/* Results up to this size wait on the host until all have arrived. Larger ones are committed as they come. */
#define MOST_HELD_BYTES (128 * MIB)

typedef struct piece {
    move move;
    char *held;
} piece;

typedef struct stream {
    device *device;
    LIST(piece) pieces;
    yoke_status (*step)(struct stream *s, channel *c, const piece *p);
    atomic_size_t next;
    atomic_bool has_committed;
    monitor monitor;
    failure failure;
} stream;

static bool cut_into_pieces(stream *s, const move *m) {
    const span *all = &m->span;
    int64_t rows_each = MAX(PIECE_BYTES / all->length, 1);
    for (int64_t row = 0; row < all->rows; row += rows_each)
        for (int64_t at = 0; at < all->length; at += PIECE_BYTES) {
            piece p = {*m, NULL};
            p.move.span = (span){all->start + row * all->pitch + at, MIN(all->length - at, PIECE_BYTES), all->pitch,
                                 MIN(all->rows - row, rows_each)};
            if (!LIST_PUSH(s->pieces, p)) return false;
        }
    return true;
}

static void stage(void *user) {
    stream *s = user;
    channel *c = NULL;
    yoke_status status = channel_take(s->device, &c);
    for (size_t i; !status && (i = s->next++) < s->pieces.count;) status = s->step(s, c, &s->pieces.items[i]);
    channel_give(s->device, c);
    if (!status) return;
    s->next = s->pieces.count;
    lock(&s->monitor);
    failure_keep(&s->failure);
    unlock(&s->monitor);
}

static yoke_status run_pieces(stream *s) {
    int64_t bytes = 0;
    for (size_t i = 0; i < s->pieces.count; i++) bytes += move_bytes(&s->pieces.items[i].move);
    s->next = 0;
    if (bytes) pool_fan_out(stage, s, (unsigned)MIN(divide_up((uint64_t)bytes, PIECE_BYTES), s->device->most_stagers));
    return failure_raise(&s->failure);
}

static yoke_status finish_after(stream *s, channel *c, yoke_status status) {
    if (status) abandon(s->device, c);
    return status ? status : s->device->backend->finish(c->queue);
}

static yoke_status send(stream *s, channel *c, const piece *p) {
    if (!p->move.is_locked) {
        TRY(channel_need_slot(s->device, c));
        pack(s->device, &p->move, c->slot);
    }
    transfer t = transfer_of(&p->move, p->move.is_locked ? NULL : c->slot);
    return finish_after(s, c, s->device->backend->upload(c->queue, &t));
}

static bool needs_care(const move *m) { return m->is_read || m->reduction; }
static int64_t packed_bytes(const move *m) { return move_bytes(m) * (m->baseline ? 2 : 1); }

static void hold(const stream *s, const piece *p, const char *packed) {
    double start = timeline_begin(s->device->tracks);
    memcpy(p->held, packed, (size_t)packed_bytes(&p->move));
    timeline_end(s->device->tracks, SLICE_STAGING, "hold", (uint64_t)packed_bytes(&p->move), start);
}

static yoke_status fetch(stream *s, channel *c, const piece *p) {
    const move *m = &p->move;
    bool direct = m->is_locked && !needs_care(m) && !m->baseline;
    if (!direct) TRY(channel_need_slot(s->device, c));
    transfer t = transfer_of(m, direct ? NULL : c->slot);
    yoke_status status = s->device->backend->download(c->queue, &t);
    if (!status && m->baseline) {
        t.buffer = m->baseline;
        t.host += move_bytes(m);
        status = s->device->backend->download(c->queue, &t);
    }
    TRY(finish_after(s, c, status));
    if (p->held)
        hold(s, p, c->slot);
    else if (!direct)
        commit(s->device, m, c->slot);
    if (!p->held && needs_care(m)) s->has_committed = true;
    return YOKE_OK;
}

static void commit_held(void *user) {
    stream *s = user;
    for (size_t i; (i = s->next++) < s->pieces.count;)
        if (s->pieces.items[i].held) commit(s->device, &s->pieces.items[i].move, s->pieces.items[i].held);
}

static yoke_status fetch_all(stream *s) {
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
    if (!status)
        pool_fan_out(commit_held, s, (unsigned)MIN(divide_up((uint64_t)bytes, PIECE_BYTES), s->device->most_stagers));
    mem_free(held);
    return status;
}

static yoke_status run_stream(stream *s, const move *moves, size_t count, yoke_status (*run)(stream *)) {
    bool is_cut = true;
    for (size_t i = 0; i < count && is_cut; i++) is_cut = cut_into_pieces(s, &moves[i]);
    yoke_status status = is_cut ? run(s) : YOKE_ERROR_MEMORY;
    mem_free(s->pieces.items);
    failure_clear(&s->failure);
    return status;
}

yoke_status stream_up(device *d, const move *moves, size_t count) {
    return run_stream(&(stream){.device = d, .step = send}, moves, count, run_pieces);
}

yoke_status stream_down(device *d, const move *moves, size_t count, bool *spoiled) {
    stream s = {.device = d, .step = fetch};
    yoke_status status = run_stream(&s, moves, count, fetch_all);
    *spoiled |= status && s.has_committed;
    return status;
}
