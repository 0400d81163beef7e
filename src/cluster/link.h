/* Messages between ranks, for any thread. The thread that is in the collective call carries them while it waits. */
#pragma once

#include "base/alloc.h"
#include "base/arena.h"
#include "base/thread.h"
#include "cluster/transport.h"

enum { TAG_COMMAND = 1, TAG_REPLY, TAG_FIRST_QUEUE };

typedef struct message {
    packet packet;
    bool may_take_long; /* to come, so that waiting for it should not burn a core */
    struct message *next;
    bool has_started;
    atomic_bool is_done;
} message;

typedef struct rank_link {
    transport transport;
    monitor monitor;
    message *first;
    double active_at;
} rank_link;

/* Makes this thread the carrier, until it is called with NULL. */
void link_carry(rank_link *l);

/* For the carrier: moves messages on, and sleeps a little if none has moved for a while. */
void link_pump(rank_link *l);

void link_post(rank_link *l, message *m);
void link_await(rank_link *l, message *m);

/* These block, and take any size. */
void link_move(rank_link *l, packet p, bool may_take_long);
void link_send(rank_link *l, int peer, int tag, const void *bytes, size_t size);
void link_receive(rank_link *l, int peer, int tag, void *bytes, size_t size);

/* A message of any length. Whatever fails, the other side gets one, and then it holds the failure. */
typedef struct parcel {
    LIST(char) bytes;
    size_t taken;
    bool has_failed;
} parcel;

void parcel_put(parcel *p, const void *bytes, size_t size);
void parcel_put_text(parcel *p, const char *text); /* or NULL */
void *parcel_take(parcel *p, size_t size);         /* aligned, and valid as long as the parcel */
const char *parcel_take_text(parcel *p);
static inline void parcel_release(parcel *p) { mem_free(p->bytes.items); }

#define PUT(p, lvalue) parcel_put(p, &(lvalue), sizeof(lvalue))
#define TAKE(p, type) (*(type *)parcel_take(p, sizeof(type)))

/* With a status, it sends this thread's latest failure instead. */
void parcel_send(rank_link *l, int peer, int tag, const parcel *p, yoke_status status);
yoke_status parcel_receive(rank_link *l, int peer, int tag, parcel *out);

/* Collective: every rank gets the first rank's failure, if there is any. */
yoke_status agree(rank_link *l, yoke_status status);
