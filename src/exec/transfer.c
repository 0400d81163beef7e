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

/* A slice is cut between rows, or between the elements of a single one. */
static yoke_status put_part(job *j, const transfer_request *t, int64_t slice, byte_range cut, unsigned holder) {
    if (!length_of(cut)) return YOKE_OK;
    store *s = t->to.store;
    part p = t->rows == 1 ? (part){slice, 0, cut.start, length_of(cut), 1}
                          : (part){slice, cut.start, 0, t->length, length_of(cut)};
    if (t->kind == TRANSFER_FILL) return store_fill(s, span_of(&t->to, p), holder, t->from.start, t->element_size);
    if (t->kind == TRANSFER_WRITE)
        return store_write(s, span_of(&t->to, p), holder, host_rows_of(j, t, &t->from, p), j->outcome.moved);
    return store_copy(s, span_of(&t->to, p), holder, t->from.store, span_of(&t->from, p), j->outcome.moved);
}

/* How many of the slice's rows start before that byte of the array; of a single row, the bytes of such elements. */
static int64_t cut_at(const transfer_request *t, int64_t slice, int64_t place) {
    uint64_t bytes = (uint64_t)MAX(t->to.store->host + place - address_of(&t->to, (part){.slice = slice}), 0);
    return t->rows == 1 ? MIN((int64_t)round_up(bytes, (uint64_t)t->element_size), t->length)
                        : MIN((int64_t)divide_up(bytes, (uint64_t)t->to.row_pitch), t->rows);
}

/* The part of the slice that starts in `home` goes to the device. The host takes what its extent does not cover. */
static yoke_status put_home(job *j, const transfer_request *t, int64_t slice, byte_range home, uint32_t device) {
    store *s = t->to.store;
    const yoke_context *c = s->context;
    byte_range all = {cut_at(t, slice, home.start), cut_at(t, slice, home.end)};
    if (!length_of(all)) return YOKE_OK;
    int64_t beyond = (t->rows == 1 ? t->element_size : t->length) - 1; /* by which the last may end past its start */
    lock(monitor_of(s));
    bool is_near = c == j->context && c->devices[device].has_started && !c->devices[device].is_broken &&
                   keeps_mirrors(c, device) &&
                   try_pin_for(s, device, (byte_range){home.start, MIN(home.end + beyond, s->bytes)});
    unlock(monitor_of(s));
    if (!is_near) return put_part(j, t, slice, all, THE_HOST);
    byte_range extent = s->mirrors[device].extent;
    byte_range near = {CLAMP(cut_at(t, slice, extent.start), all.start, all.end), 0};
    near.end = CLAMP(cut_at(t, slice, extent.end - beyond), near.start, all.end);
    yoke_status status = put_part(j, t, slice, near, device);
    lock(monitor_of(s));
    unpin_mirror(s, device);
    unlock(monitor_of(s));
    if (!status) status = put_part(j, t, slice, (byte_range){all.start, near.start}, THE_HOST);
    return status ? status : put_part(j, t, slice, (byte_range){near.end, all.end}, THE_HOST);
}

static yoke_status put_slice(job *j, const transfer_request *t, int64_t slice, const double *weights) {
    const store *s = t->to.store;
    uint32_t last = s->context->device_count - 1;
    while (last && !weights[last]) last--;
    double so_far = 0;
    byte_range home = {0};
    for (uint32_t i = 0; i <= last; i++, home.start = home.end) {
        uint64_t elements = share_boundary((uint64_t)(s->bytes / t->element_size), so_far += weights[i], 1);
        home.end = i == last ? s->bytes : (int64_t)elements * t->element_size;
        TRY(put_home(j, t, slice, home, i));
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
        if (has_extent(&s->mirrors[i])) return false;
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
