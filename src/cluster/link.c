#include "cluster/link.h"

#include "base/os.h"

#define LARGEST_PACKET (1024 * MIB)

static _Thread_local const rank_link *carrying;

void link_carry(rank_link *l) { carrying = l; }

/* A network may need both ends to keep calling while a large message crosses. */
void link_pump(rank_link *l) {
    bool is_urgent = false, any_done = false;
    lock(&l->monitor);
    for (message **at = &l->first, *m; (m = *at);) {
        if (!m->has_started) l->transport.start(&l->transport, &m->packet);
        m->has_started = true;
        is_urgent |= !m->may_take_long;
        if (l->transport.is_done(&m->packet)) {
            *at = m->next;
            m->is_done = any_done = true;
        } else {
            at = &m->next;
        }
    }
    if (any_done) announce(&l->monitor);
    unlock(&l->monitor);
    double now = os_now();
    if (any_done || is_urgent) l->active_at = now;
    if (now - l->active_at > 100e-6) os_sleep(MIN((now - l->active_at) / 16, 500e-6));
}

void link_post(rank_link *l, message *m) {
    lock(&l->monitor);
    message **end = &l->first;
    while (*end) end = &(*end)->next;
    *end = m;
    unlock(&l->monitor);
}

void link_await(rank_link *l, message *m) {
    while (carrying == l && !m->is_done) link_pump(l);
    await_flag(&l->monitor, &m->is_done);
}

void link_move(rank_link *l, packet p, bool may_take_long) {
    int64_t rows_each = MAX(LARGEST_PACKET / MAX(p.length, 1), 1);
    for (int64_t row = 0; row < p.rows; row += rows_each)
        for (int64_t at = 0; at < p.length; at += LARGEST_PACKET) {
            message m = {p, may_take_long, .next = NULL};
            m.packet.start += row * p.pitch + at;
            m.packet.length = MIN(p.length - at, LARGEST_PACKET);
            m.packet.rows = MIN(p.rows - row, rows_each);
            link_post(l, &m);
            link_await(l, &m);
        }
}

void link_send(rank_link *l, int peer, int tag, const void *bytes, size_t size) {
    link_move(l, (packet){peer, tag, true, (char *)bytes, (int64_t)size, .rows = 1}, true);
}

void link_receive(rank_link *l, int peer, int tag, void *bytes, size_t size) {
    link_move(l, (packet){peer, tag, false, bytes, (int64_t)size, .rows = 1}, true);
}
