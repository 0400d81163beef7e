/* A transfer that the host runs: slice by slice, with each part of the target going to its home. */
#include "exec/job.h"

#include "base/os.h"
#include "device/selector.h"

static bool meet(const char *a, int64_t a_bytes, const char *b, int64_t b_bytes) {
    return (uintptr_t)a < (uintptr_t)b + (uint64_t)b_bytes && (uintptr_t)b < (uintptr_t)a + (uint64_t)a_bytes;
}

bool sides_overlap(const transfer_request *t) {
    return t->kind != TRANSFER_FILL &&
           meet(t->to.start, bytes_spanned(t, &t->to), t->from.start, bytes_spanned(t, &t->from));
}

/* Rows of one slice, from a row and a byte within it. */
typedef struct part {
    int64_t slice, row, within, length, rows;
} part;

static char *address_of(const transfer_side *s, part p) {
    return s->start + p.slice * s->slice_pitch + p.row * s->row_pitch + p.within;
}

static span span_of(const transfer_side *s, part p) {
    return (span){address_of(s, p) - s->store->host, p.length, p.rows > 1 ? s->row_pitch : 0, p.rows};
}

static host_rows host_rows_of(job *j, const transfer_request *t, const transfer_side *s, part p) {
    return (host_rows){address_of(s, p), s->row_pitch, locked_for(j->context, s->start, bytes_spanned(t, s))};
}

static yoke_status put_part(job *j, const transfer_request *t, part p, unsigned holder) {
    store *s = t->to.store;
    if (t->kind == TRANSFER_FILL) return store_fill(s, span_of(&t->to, p), holder, t->from.start, t->element_size);
    if (t->kind == TRANSFER_WRITE)
        return store_write(s, span_of(&t->to, p), holder, host_rows_of(j, t, &t->from, p), j->outcome.moved);
    return store_copy(s, span_of(&t->to, p), holder, t->from.store, span_of(&t->from, p), j->outcome.moved);
}

/* How much of the slice lies before that place in the array: whole rows, or whole elements of a single one. */
static int64_t cut_at(const transfer_request *t, int64_t slice, double fraction) {
    const store *s = t->to.store;
    int64_t elements = s->bytes / t->element_size,
            place = (int64_t)share_boundary((uint64_t)elements, fraction, 1) * t->element_size;
    int64_t bytes =
        fraction >= 1 ? INT64_MAX / 2 : MAX(s->host + place - address_of(&t->to, (part){.slice = slice}), 0);
    return t->rows == 1 ? MIN(bytes, t->length) : MIN((bytes + t->to.row_pitch - 1) / t->to.row_pitch, t->rows);
}

static yoke_status put_slice(job *j, const transfer_request *t, int64_t slice, const double *weights) {
    const yoke_context *c = t->to.store->context;
    uint32_t last = c->device_count - 1;
    while (last && !weights[last]) last--;
    double so_far = 0;
    int64_t done = 0;
    for (uint32_t i = 0; i <= last; i++) {
        int64_t end = cut_at(t, slice, i == last ? 1 : (so_far += weights[i]));
        if (end <= done) continue;
        part p = t->rows == 1 ? (part){slice, 0, done, end - done, 1} : (part){slice, done, 0, t->length, end - done};
        bool is_near = c == j->context && c->devices[i].has_started && can_have_mirror(t->to.store, i);
        TRY(put_part(j, t, p, is_near ? i : THE_HOST));
        done = end;
    }
    return YOKE_OK;
}

static yoke_status move_slices(job *j, const transfer_request *t) {
    double weights[MOST_DEVICES];
    if (t->to.store) homes_of(t->to.store, t->to.store->context == j->context ? t->from.store : NULL, weights);
    for (int64_t slice = 0; slice < t->slices; slice++) {
        part all = {slice, 0, 0, t->length, t->rows};
        TRY(t->to.store
                ? put_slice(j, t, slice, weights)
                : store_read(t->from.store, span_of(&t->from, all), host_rows_of(j, t, &t->to, all), j->outcome.moved));
    }
    return YOKE_OK;
}

/* All is read before any is written. */
static yoke_status move_through_buffer(job *j, const transfer_request *t) {
    transfer_side packed = {NULL, mem_aligned((size_t)(t->length * t->rows * t->slices)), t->length,
                            t->length * t->rows};
    if (!packed.start) return YOKE_ERROR_MEMORY;
    transfer_request steps[] = {*t, *t};
    steps[0].kind = TRANSFER_READ, steps[0].to = packed;
    steps[1].kind = TRANSFER_WRITE, steps[1].from = packed;
    yoke_status status = YOKE_OK;
    for (const transfer_request *s = steps; s < steps + 2 && !status; s++) {
        if (s->to.store || s->from.store) status = move_slices(j, s);
        for (part p = {0}; !s->to.store && !s->from.store && p.slice < s->slices; p.slice++)
            copy_on_host(address_of(&s->to, p), s->to.row_pitch, address_of(&s->from, p), s->from.row_pitch, s->length,
                         s->rows);
    }
    mem_free(packed.start);
    return status;
}

static yoke_status view(job *j, const transfer_request *t) {
    const transfer_side *own = kept_side(&t->from, &t->to);
    span all = span_of(own, (part){.length = t->length, .rows = 1});
    store_part bytes = {own->store, 0, &all, 1};
    if (t->from.store) TRY(store_fetch(bytes, THE_HOST, j->outcome.moved, &(bool){false}));
    return t->to.store ? store_claim(bytes, ON_HOST) : YOKE_OK;
}

/* Such a store has no mirror, and so nothing in transit either. */
static bool is_host_only(const store *s) {
    for (uint32_t i = 0; s && i < s->context->device_count; i++)
        if (s->mirrors[i].pins || buffer_on(s, i)) return false;
    return true;
}

bool is_short_on_host(const transfer_request *t) {
    store *own = kept_side(&t->to, &t->from)->store;
    if (t->kind != TRANSFER_VIEW && t->length * t->rows * t->slices > LARGEST_INLINE_BYTES) return false;
    if (t->from.store && t->from.store->context != own->context) return false;
    lock(monitor_of(own));
    bool is = is_host_only(t->to.store) && is_host_only(t->from.store);
    if (is && t->to.store && t->kind != TRANSFER_VIEW) {
        uint32_t home = only_home_of(own, t->from.store);
        is = home != NO_DEVICE && works_in_place(&own->context->devices[home]);
    }
    unlock(monitor_of(own));
    return is;
}

void execute_transfer(job *j) {
    const transfer_request *t = j->transfer;
    outcome *o = &j->outcome;
    int64_t bytes = t->length * t->rows * t->slices;
    o->ran.start = os_now();
    if (bytes && (t->kind == TRANSFER_VIEW ? view : sides_overlap(t) ? move_through_buffer : move_slices)(j, t))
        failure_keep(&o->failure);
    o->ran.end = os_now();
    o->is_timed = true;
    if (t->kind == TRANSFER_READ || t->kind == TRANSFER_WRITE)
        book_transfer(kept_side(&t->to, &t->from)->store, bytes, t->kind == TRANSFER_READ && t->is_awaited);
}
