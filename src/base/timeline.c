#include "base/timeline.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/pool.h"
#include "base/trace_file.h"

/* One batch fills while another thread writes the other, so adding a slice costs a copy. */
enum { BATCH_SLICES = 16384 };

typedef struct track {
    uint32_t id;
    int64_t free_from;
} track;

struct track_group {
    track_group *next;
    uint32_t id; /* 0 until the file has its name */
    LIST(track) tracks[SLICE_KINDS];
    char name[];
};

typedef struct batch {
    slice *slices;
    size_t count;
} batch;

static atomic_bool is_on;
static monitor guard;
static track_group *groups;
static batch filling, leaving;
static bool is_writing; /* whoever sets it owns `leaving`, the tracks and the file */
static double origin;

static const struct {
    const char *tracks, *category, *unit;
} kinds[] = {[SLICE_CHAIN] = {"chains", "chain", "steps"},
             [SLICE_LAUNCH] = {"launches", "launch", "items"},
             [SLICE_SETUP] = {"setting up", "setup", "bytes"},
             [SLICE_STAGING] = {"staging", "staging", "bytes"},
             [SLICE_UPLOAD] = {"uploads", "upload", "bytes"},
             [SLICE_KERNEL] = {"kernels", "kernel", "items"},
             [SLICE_DOWNLOAD] = {"downloads", "download", "bytes"},
             [SLICE_TRANSFER] = {"transfers", "transfer", "bytes"},
             [SLICE_COPY] = {"copies", "copy", "bytes"}};

/* The first that is free by then, or a new one. */
static track *track_for(track_group *g, slice_kind kind, int64_t start) {
    static uint32_t ids;
    if (!g->id) {
        g->id = ++ids;
        trace_file_name(g->id, 0, kind <= SLICE_TRANSFER ? 0 : g->id, g->name);
    }
    size_t count = g->tracks[kind].count;
    for (size_t i = 0; i < count; i++)
        if (g->tracks[kind].items[i].free_from <= start) return &g->tracks[kind].items[i];
    if (!LIST_PUSH(g->tracks[kind], (track){++ids, 0})) return NULL;
    trace_file_name(g->id, ids, (uint32_t)((size_t)kind << 16 | count), kinds[kind].tracks);
    return &g->tracks[kind].items[count];
}

static void write_slice(const slice *s) {
    enum { GAP = 2 }; /* nanoseconds, so that a reader's rounding cannot make neighbours overlap */
    int64_t start = llround(1e9 * MAX(s->start - origin, 0)), end = llround(1e9 * (s->end - origin)),
            length = MAX(end - start - GAP, 1);
    track *t = track_for(s->group, s->kind, start);
    if (!t) return;
    t->free_from = start + length + GAP;
    trace_file_add(&(trace_event){s->name, kinds[s->kind].category, s->group->id, t->id, start, length,
                                  s->amount ? kinds[s->kind].unit : NULL, s->amount});
}

static int by_start(const void *a, const void *b) {
    double x = ((const slice *)a)->start, y = ((const slice *)b)->start;
    return (x > y) - (x < y);
}

static void write_batch(void *unused) {
    (void)unused;
    qsort(leaving.slices, leaving.count, sizeof(slice), by_start);
    for (size_t i = 0; i < leaving.count; i++) write_slice(&leaving.slices[i]);
    trace_file_commit();
    lock(&guard);
    is_writing = false;
    announce(&guard);
    unlock(&guard);
}

/* The caller holds the guard, and nobody is writing. */
static void swap_batches(void) {
    batch full = filling;
    filling = (batch){leaving.slices, 0};
    leaving = full;
    is_writing = true;
}

slice slice_of(track_group *group, slice_kind kind, const char *name, uint64_t amount, double start) {
    slice s = {group, kind, amount, start, .end = os_now()};
    memcpy(s.name, name, strnlen(name, sizeof s.name - 1));
    return s;
}

void timeline_add(const slice *s) {
    lock(&guard);
    while (filling.count == BATCH_SLICES && is_writing) await_change(&guard);
    bool is_full = filling.count == BATCH_SLICES;
    if (is_full) swap_batches();
    filling.slices[filling.count++] = *s;
    unlock(&guard);
    if (is_full && pool_run(write_batch, NULL)) write_batch(NULL);
}

/* A thread that was ended while it wrote has left a part of its batch. */
static void flush_alone(void) {
    if (is_writing) return trace_file_roll_back();
    if (!mutex_take_at_exit(&guard.mutex)) return;
    swap_batches();
    mutex_give(&guard.mutex);
    write_batch(NULL);
}

void timeline_flush(void) {
    if (!is_on || os_lost_threads() == LOST_IN_FORK) return;
    if (os_lost_threads()) return flush_alone();
    lock(&guard);
    while (is_writing) await_change(&guard);
    swap_batches();
    unlock(&guard);
    write_batch(NULL);
}

yoke_status timeline_save(const char *path) {
    timeline_flush();
    lock(&guard);
    while (is_writing) await_change(&guard);
    yoke_status status = trace_file_save(path);
    unlock(&guard);
    return status;
}

static yoke_status turn_on(const char *path) {
    if (!filling.slices && !(filling.slices = NEW(slice, BATCH_SLICES))) return YOKE_ERROR_MEMORY;
    if (!leaving.slices && !(leaving.slices = NEW(slice, BATCH_SLICES))) return YOKE_ERROR_MEMORY;
    if (atexit(timeline_flush)) return fail_memory();
    TRY(trace_file_open(path));
    origin = os_now();
    is_on = true;
    return YOKE_OK;
}

yoke_status timeline_open(const char *path) {
    lock(&guard);
    yoke_status status = is_on ? YOKE_OK : turn_on(path);
    unlock(&guard);
    return status;
}

bool timeline_is_on(void) { return is_on; }

track_group *timeline_group(const char *name) {
    lock(&guard);
    track_group *g = groups;
    while (g && !same_text(g->name, name)) g = g->next;
    if (!g && (g = mem_zeroed(1, sizeof *g + strlen(name) + 1))) {
        memcpy(g->name, name, strlen(name) + 1);
        g->next = groups;
        groups = g;
    }
    unlock(&guard);
    return g;
}
