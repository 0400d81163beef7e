/* The bytes of a kept array, which it shares with its slices: on the host, and in a mirror on each device that has used
 * it. A mirror covers an extent of the array, and within that holds the ranges that its device has needed or written.
 * No device holds a byte outside its extent. An extent and its buffer change only under the mirror's sole pin, so
 * whoever has a pin may read both without the monitor.
 *
 * The map of holders says what will be true when the streams have done what is on them. The queue keeps others off the
 * ranges that an unfinished command writes. What it only copies, anyone may want, so `enqueued_copies` holds them off.
 *
 * One monitor, the residency's, guards all stores of a context. It is never held while bytes move. */
#pragma once

#include "array/holders.h"
#include "device/context.h"
#include "device/move.h"
#include "sched/partition.h"

typedef struct mirror {
    struct store *store;
    block block;
    byte_range extent; /* while it has a pin or a buffer */
    int64_t counted;   /* against the device's capacity */
    unsigned pins;
    bool is_partial;             /* the extent is not the whole array */
    bool is_opening, is_leaving; /* the second: it is being evicted, or is leaving its extent for another */
    list_link unpinned;
} mirror;

typedef struct store {
    atomic_uint references, handles; /* the first: of handles and commands */
    yoke_context *context;
    char *host; /* its pages take no memory until something needs them */
    int64_t bytes;
    uint64_t number;         /* no two in a process have the same */
    _Atomic uint64_t writes; /* commands that have been issued to write it, in a context of several devices */
    bool is_adopted;
    bool needs_no_zeros;              /* each byte is written before it is read, and never merged */
    atomic_bool is_named, is_spoiled; /* or has ever been, in part */
    const device *_Atomic locked_for; /* once `host` is page-locked */

    holder_map map;
    char name[96];        /* for messages: what the first launch called it */
    partition *partition; /* NULL before its first launch */
    bool is_spread;       /* by a write before that */
    use_record use;       /* in its partition */
    linked_list transits;
    unsigned enqueued_copies, waiters;
    double staged_seconds; /* to and from `host`; negative once locking it has been tried */
    mirror mirrors[];
} store;

typedef struct device_memory {
    int64_t reserved;          /* by launches, beside their mirrors */
    int64_t pinned, unpinned;  /* mirrors */
    linked_list evictable;     /* used longest ago first */
    unsigned leaving, waiters; /* mirrors; commands */
} device_memory;

typedef struct residency {
    monitor monitor;
    _Atomic int64_t bytes, unplaced; /* of all stores, and of those that have no partition */
    device_memory devices[];         /* stand-ins too */
} residency;

residency *residency_create(uint32_t device_count);
static inline monitor *monitor_of(const store *s) { return &s->context->residency->monitor; }

/* ---- store.c ---- */

store *store_create(yoke_context *c, void *adopted, int64_t bytes);
void store_release(store *s); /* NULL is fine */
void store_empty(store *s);   /* frees its memory ahead of that. No command may use it any more */
void store_name(store *s, const char *param, const char *kernel);
void store_join(store *s, partition *p); /* leaves its own; NULL joins none. The caller holds the monitor */

static inline void one_span(span_list *out, int64_t start, int64_t length) {
    out->count = length > 0;
    out->items[0] = (span){start, length, 0, 1};
}

static inline int64_t length_of(byte_range r) { return MAX(r.end - r.start, 0); }

static inline byte_range hull_of(byte_range a, byte_range b) {
    return !length_of(a) ? b : !length_of(b) ? a : (byte_range){MIN(a.start, b.start), MAX(a.end, b.end)};
}

static inline bool encloses(byte_range outer, byte_range inner) {
    return !length_of(inner) || (outer.start <= inner.start && inner.end <= outer.end);
}

static inline byte_range hull_of_span(span s) { return (byte_range){s.start, end_of_span(s)}; }

/* Spans that count from `base`. */
typedef struct store_part {
    store *store;
    int64_t base;
    const span *spans;
    size_t count;
} store_part;

byte_range hull_of_part(store_part p);

/* Each run of bytes with the same holders, row by row. The caller holds the monitor. */
typedef struct run_walk {
    store_part part;
    size_t index;
    int64_t row, row_end;
    int64_t start, end;
    holder_set holders;
    size_t guess;
} run_walk;

bool next_run(run_walk *w);
#define EACH_RUN(w, part_) for (run_walk w = {.part = (part_)}; next_run(&(w));)

/* Gives each byte the holders (old & kept) | added. The caller holds the monitor. */
yoke_status store_change(store_part p, holder_set kept, holder_set added);
holder_set living_holders(const yoke_context *c);

/* Makes these the only holders. Waits for transits, which would overwrite what the caller is about to write. */
yoke_status store_claim(store_part p, holder_set holders);

/* After a failure, only the `trusted` go on holding it. */
void store_lose(store_part p, holder_set trusted);

/* Whether somebody holds all of it. What a lost device holds does not count. */
bool store_may_lack(const store *s);
bool store_has(store_part p);
yoke_status fail_gone(const store *s, const char *name);

/* Stores, each once. mem_free() frees its items. */
typedef struct store_set {
    LIST(const store *) list;
    int64_t bytes;
} store_set;

bool store_set_add(store_set *set, const store *s); /* false without memory */

/* ---- extent.c; the caller holds the monitor ---- */

static inline bool may_rebase(const device *d) {
    return !d->has_started || d->driver->rebases;
} /* as far as is known */

/* Whether the device has room for all of the array, and for all of those that it may be used with. */
bool fits_easily(const store *s, unsigned device);

/* An extent that covers the need, with as much slack as the array's part of the device allows. */
byte_range roomy_extent(const store *s, unsigned device, byte_range need, int64_t scratch_bytes);

/* The same for a mirror that has outgrown its extent: it keeps that too, if that takes little or only `free_bytes`. */
byte_range grown_extent(const store *s, unsigned device, byte_range need, int64_t scratch_bytes, int64_t free_bytes);

/* The least that covers it. This one needs no monitor. */
byte_range tight_extent(const store *s, unsigned device, byte_range need);

/* ---- memory.c ---- */

static inline bool keeps_mirrors(const yoke_context *c, uint32_t index) {
    return index < MIN(c->device_count, MOST_HOLDERS) && !works_in_place(&c->devices[index]) &&
           !c->devices[index].spec.is_remote;
}

typedef struct mirror_need {
    store *store;
    byte_range range;  /* that its mirror must cover */
    byte_range extent; /* that take_memory() has chosen */
} mirror_need;

/* What a command holds of a device's memory. It takes all at once, so that commands never wait for each other in a
 * ring. Each store is listed once. */
typedef struct memory_need {
    uint32_t device;
    mirror_need *mirrored;
    size_t count;
    int64_t scratch_bytes;
} memory_need;

/* Waits until it fits, pins the mirrors, gives them extents that serve, and evicts others. Even if that fails, the need
 * must be given back. */
yoke_status take_memory(yoke_context *c, memory_need need, traffic *moved);
void give_memory(yoke_context *c, memory_need need);

/* The caller holds the monitor. The first two pin only if that needs neither a wait nor an eviction. A mirror that has
 * an extent keeps it, so that may not cover the need. The first and third are for such mirrors only. */
bool try_pin(store *s, unsigned device);
bool try_pin_for(store *s, unsigned device, byte_range need);
void pin_mirror(store *s, unsigned device);
void unpin_mirror(store *s, unsigned device);
void drop_mirrors(store *s);

/* ---- mirror.c: the buffer of a pinned mirror ---- */

static inline bool has_extent(const mirror *m) { return m->pins || m->block.buffer; }
static inline buffer *buffer_on(const store *s, unsigned device) { return s->mirrors[device].block.buffer; }

static inline void set_extent(store *s, unsigned device, byte_range extent) {
    s->mirrors[device].extent = extent;
    s->mirrors[device].is_partial = length_of(extent) < s->bytes;
}

/* Where that byte of the array lies in the buffer. */
static inline int64_t offset_on(const store *s, unsigned device, int64_t byte) {
    return byte - s->mirrors[device].extent.start;
}

/* Gives it its buffer, if it has none. */
yoke_status open_mirror(store *s, unsigned device);

/* For one that is leaving. The caller holds the monitor, and both let go of it meanwhile. Bytes that lose their place
 * go to the host, unless another holder has them. The first frees the buffer. The second copies within the device, to
 * a buffer for an extent that overlaps the old one. After a failure, the mirror is sound for the extent that it has. */
yoke_status empty_mirror(store *s, unsigned device, traffic *moved);
yoke_status move_mirror(store *s, unsigned device, byte_range extent, traffic *moved);

/* ---- fetch.c ---- */

/* Rows that go from one holder to another. */
typedef struct store_move {
    store *store;
    unsigned from, to;
    span rows;
} store_move;

typedef LIST(store_move) store_moves;

/* The rest of this group want the monitor held. Lists the runs that `from` holds and none of `absent`. */
bool list_moves(store_part p, unsigned from, unsigned to, holder_set absent, store_moves *out);
yoke_status note_arrival(const store_move *m);
bool is_in_transit(const store *s, byte_range range);
void await_store(store *s); /* for a change */

/* Moves those runs, and lets go of the monitor meanwhile. No transit may be in their way. */
yoke_status carry(store_part p, unsigned from, unsigned to, holder_set absent, traffic *moved);

buffer_copy peer_copy_of(const store_move *m);

/* Brings the holder what it lacks. Blocks. Sets *is_gone if it fails because nobody holds some of it. `moved` has an
 * entry for each of the context's devices. */
yoke_status store_fetch(store_part p, unsigned holder, traffic *moved, bool *is_gone);

/* Counts time spent staging the host's copy, and page-locks that once it has cost enough. Blocks. */
void note_staging(store *s, device *d, double seconds);
void store_unlock_pages(store *s);

/* ---- edit.c. Each blocks, and no other command may be using the rows. ---- */

/* The caller's side of a read or write. */
typedef struct host_rows {
    char *start;
    int64_t pitch;
    const device *locked_for;
} host_rows;

/* `holder` is where the rows should be afterwards: the host, or a device whose mirror is pinned and covers them. The
 * host steps in for a device that fails, because writing is how a spoiled range is mended. */
yoke_status store_write(store *s, span rows, unsigned holder, host_rows from, traffic *moved);
yoke_status store_fill(store *s, span rows, unsigned holder, const void *element, int64_t element_size);
yoke_status store_copy(store *s, span rows, unsigned holder, store *from, span from_rows, traffic *moved);
yoke_status store_read(store *s, span rows, host_rows to, traffic *moved);

/* The rows as they lie in the device's buffer. */
static inline span rows_on(const store *s, unsigned device, span rows) {
    return rows.start = offset_on(s, device, rows.start), rows;
}

/* The shortest pattern that a driver can repeat for this element, in bytes; 0 if there is none. */
size_t pattern_bytes_of(const void *element, int64_t element_size);
yoke_status enqueue_fill(device *d, queue *q, buffer *b, span rows, const void *pattern, size_t pattern_bytes);
