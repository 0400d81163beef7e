/* The bytes of a kept array: on the host, and in a mirror on each device that has worked on it. A mirror is as large as
 * the array, but holds only the ranges that its device has needed or written. Each function takes the store's monitor.
 */
#pragma once

#include "memory/holders.h"
#include "memory/move.h"

typedef struct mirror {
    block block;
    unsigned pins;
    double used_at;
} mirror;

typedef struct store {
    char *host;
    int64_t bytes;
    device *devices; /* the context's; the first MOST_HOLDERS may have mirrors */
    uint32_t device_count;
    monitor monitor;
    holder_map map;
    atomic_bool is_spoiled; /* or has ever been, in part */
    mirror *mirrors;
    char name[96]; /* for messages: what the first launch called it; under the monitor */
} store;

typedef struct traffic {
    int64_t up, down;
    bool is_gone; /* the fetch failed because nobody holds some of it */
} traffic;

/* A holder is a device's index, or this. */
enum { THE_HOST = MOST_HOLDERS };

static inline holder_set bit_of(unsigned holder) { return (holder_set)1 << holder; }

/* One of the holder's queues, which is behind all work on the mirrors of `peers`. They are pinned until it finishes. */
typedef struct ordered_queue {
    queue *queue;
    holder_set peers;
} ordered_queue;

/* Brings the holder what it lacks of the spans, which count from `base`. Blocks, except for what it can leave in the
 * queue, which may be NULL. */
yoke_status store_fetch(store *s, unsigned holder, int64_t base, const span_list *spans, const ordered_queue *behind,
                        traffic *moved);

/* Makes these the only holders of the spans. */
yoke_status store_claim(store *s, holder_set holders, int64_t base, const span_list *spans);

/* After a failure, only the `trusted` go on holding them. */
void store_lose(store *s, holder_set trusted, int64_t base, const span_list *spans);

/* Whether somebody holds them all. What a lost device holds does not count. */
bool store_may_lack(const store *s);
bool store_has(store *s, int64_t base, const span_list *spans);

/* Fails for an array of which some is gone. */
yoke_status fail_gone(const store *s, const char *name);

/* `change` is 1 or -1. A pinned mirror is not evicted. Its buffer is made by the first store_open(). */
void store_pin(store *s, unsigned device, int change);
yoke_status store_open(store *s, unsigned device, buffer **out);

bool store_can_evict(store *s, unsigned device, double *used_at);

/* Frees a mirror unless it is pinned. With `saves`, what only it holds goes to the host first. */
yoke_status store_evict(store *s, unsigned device, bool saves);

/* edit.c. Each range is changed where it lives. No launch may be using it. */
yoke_status store_fill(store *s, int64_t start, int64_t count, const void *element, int64_t element_size);
yoke_status store_copy(store *to, int64_t to_start, store *from, int64_t from_start, int64_t bytes);

static inline void one_span(span_list *out, int64_t start, int64_t length) {
    out->count = length > 0;
    out->items[0] = (span){start, length, 0, 1};
}
