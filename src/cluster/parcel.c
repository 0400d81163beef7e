#include "cluster/link.h"

enum { ALIGNMENT = 16, FRAME_BYTES = 4096 };

/* A parcel travels in frames, so that a rank without the memory for it can still take it off the network. */
typedef struct frame {
    uint32_t status, size, is_last;
    char bytes[FRAME_BYTES];
} frame;

void parcel_put(parcel *p, const void *bytes, size_t size) {
    size_t padded = round_up(size, ALIGNMENT);
    p->has_failed |= !mem_reserve(&p->bytes.items, &p->bytes.capacity, p->bytes.count + padded, 1);
    if (p->has_failed || !size) return;
    memcpy(memset(p->bytes.items + p->bytes.count, 0, padded), bytes, size);
    p->bytes.count += padded;
}

void parcel_put_text(parcel *p, const char *text) {
    size_t size = text ? strlen(text) + 1 : 0;
    PUT(p, size);
    parcel_put(p, text, size);
}

void *parcel_take(parcel *p, size_t size) {
    p->taken += round_up(size, ALIGNMENT);
    return p->bytes.items + p->taken - round_up(size, ALIGNMENT);
}

const char *parcel_take_text(parcel *p) {
    size_t size = TAKE(p, size_t);
    return size ? parcel_take(p, size) : NULL;
}

void parcel_send(rank_link *l, int peer, int tag, const parcel *p, yoke_status status) {
    if (!status && p->has_failed) status = fail_memory();
    const char *next = status ? yoke_error() : p->bytes.items;
    size_t left = status ? MIN(strlen(next), FRAME_BYTES - 1) : p->bytes.count;
    for (bool is_last = false; !is_last;) {
        frame f = {status, (uint32_t)MIN(left, FRAME_BYTES), is_last = left <= FRAME_BYTES, ""};
        if (f.size) memcpy(f.bytes, next, f.size);
        link_send(l, peer, tag, &f, sizeof f);
        if (!is_last) next += f.size, left -= f.size;
    }
}

yoke_status parcel_receive(rank_link *l, int peer, int tag, parcel *out) {
    *out = (parcel){.taken = 0};
    for (frame f = {0}; !f.is_last;) {
        link_receive(l, peer, tag, &f, sizeof f);
        if (f.status) return fail((yoke_status)f.status, "%s", f.bytes);
        parcel_put(out, f.bytes, f.size);
    }
    return out->has_failed ? fail_memory() : YOKE_OK;
}

yoke_status agree(rank_link *l, yoke_status status) {
    parcel empty = {.taken = 0};
    if (l->transport.rank) {
        parcel_send(l, 0, TAG_REPLY, &empty, status);
        return parcel_receive(l, 0, TAG_COMMAND, &empty);
    }
    failure first = {0};
    if (status) failure_keep(&first);
    for (int rank = 1; rank < l->transport.size; rank++) {
        yoke_status theirs = parcel_receive(l, rank, TAG_REPLY, &empty);
        /* Editors find an error by the place at its start. */
        if (theirs && fail(theirs, "%s\n(on rank %d)", yoke_error(), rank)) failure_keep(&first);
    }
    status = failure_raise(&first);
    failure_clear(&first);
    for (int rank = 1; rank < l->transport.size; rank++) parcel_send(l, rank, TAG_COMMAND, &empty, status);
    return status;
}
