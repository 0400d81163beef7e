/* The public calls that write, read, fill, copy and view kept arrays. Each checks its rectangle and makes a command. */
#include "api/array.h"
#include "api/event.h"
#include "base/os.h"
#include "base/sized.h"

#define FARTHEST ((uint64_t)1 << 56)

/* One side as the caller gives it: an array, or else its own memory. */
typedef struct given_side {
    yoke_array *array;
    const void *data;
} given_side;

static bool add_steps(uint64_t *sum, uint64_t count, uint64_t pitch) {
    uint64_t more;
    return !__builtin_mul_overflow(count, pitch, &more) && !__builtin_add_overflow(*sum, more, sum) && *sum <= FARTHEST;
}

static yoke_status check_side(const uint64_t count[3], yoke_rect_side at, given_side given, uint64_t size,
                              transfer_side *out) {
    uint64_t row = at.row_pitch ? at.row_pitch : count[0], slice = at.slice_pitch, tight = 0, spanned = count[0],
             bytes = 0;
    bool is_empty = !count[0] || !count[1] || !count[2], fits = is_empty || add_steps(&tight, count[1] - 1, row);
    if (!slice) slice = tight + row;
    if (count[1] > 1 && row < count[0])
        return fail(YOKE_ERROR_ARGUMENT, "rows of %" PRIu64 " elements cannot lie %" PRIu64 " apart", count[0], row);
    if (count[2] > 1 && fits && slice < tight + count[0] && !is_empty)
        return fail(YOKE_ERROR_ARGUMENT, "slices that span %" PRIu64 " elements cannot lie %" PRIu64 " apart",
                    tight + count[0], slice);
    if (is_empty) spanned = 0;
    if (!is_empty && (count[1] > 1 || count[2] > 1) &&
        !(fits && add_steps(&spanned, 1, tight) && add_steps(&spanned, count[2] - 1, slice)))
        return fail(YOKE_ERROR_ARGUMENT, "the rectangle is larger than any memory");
    if (given.array) TRY(check_part(given.array, at.first, spanned));
    if (!given.array && spanned && !given.data) return fail(YOKE_ERROR_ARGUMENT, "the elements are at NULL");
    if (!add_steps(&bytes, at.first, size) || !add_steps(&bytes, spanned, size))
        return fail(YOKE_ERROR_ARGUMENT, "the rectangle is larger than any memory");
    char *start = given.array ? address_of_array(given.array) : (char *)given.data;
    *out = (transfer_side){given.array ? given.array->store : NULL, start ? start + at.first * size : NULL,
                           count[1] > 1 && spanned ? (int64_t)(row * size) : 0,
                           count[2] > 1 && spanned ? (int64_t)(slice * size) : 0};
    return YOKE_OK;
}

static bool lies_tight(const transfer_request *t, int64_t to_pitch, int64_t from_pitch, int64_t to_tight,
                       int64_t from_tight) {
    return to_pitch == to_tight && (t->kind == TRANSFER_FILL || from_pitch == from_tight);
}

/* Fewer dimensions mean fewer and larger copies. */
static void flatten(transfer_request *t) {
    if (t->rows == 1) t->to.row_pitch = t->to.slice_pitch, t->from.row_pitch = t->from.slice_pitch;
    if (t->slices > 1 &&
        lies_tight(t, t->to.slice_pitch, t->from.slice_pitch, t->rows * t->to.row_pitch, t->rows * t->from.row_pitch))
        t->rows *= t->slices, t->slices = 1;
    if (t->rows > 1 && lies_tight(t, t->to.row_pitch, t->from.row_pitch, t->length, t->length))
        t->length *= t->rows, t->rows = 1;
    if (t->rows == 1) t->to.row_pitch = t->from.row_pitch = 0;
}

static yoke_status describe(transfer_kind kind, given_side to, given_side from, const yoke_rect *given,
                            transfer_request *t) {
    yoke_rect r;
    if (kind == TRANSFER_READ ? !from.array : !to.array || (kind == TRANSFER_COPY && !from.array))
        return fail_null("array");
    TRY(os_enter());
    TRY(check_struct_size(given, "yoke_rect"));
    TRY(copy_options(&r, sizeof r, given, "yoke_rect"));
    TRY(check_unused(r.reserved, "yoke_rect"));
    if (!r.count[2] && !r.to.slice_pitch && !r.from.slice_pitch) r.count[2] = 1;
    uint64_t size = (to.array ? to.array : from.array)->element_size;
    *t = (transfer_request){kind, .element_size = (int64_t)size, .in_order = r.in_order};
    TRY(check_side(r.count, r.to, to, size, &t->to));
    if (kind != TRANSFER_FILL) TRY(check_side(r.count, r.from, from, size, &t->from));
    if (kind == TRANSFER_COPY && from.array->element_size != size)
        return fail(YOKE_ERROR_ARGUMENT, "elements of %" PRIu64 " bytes cannot be copied to elements of %" PRIu64,
                    from.array->element_size, size);
    if (!r.count[0] || !r.count[1] || !r.count[2]) return YOKE_OK;
    if (kind == TRANSFER_FILL && !(t->from.start = (char *)from.data))
        return fail(YOKE_ERROR_ARGUMENT, "the elements are at NULL");
    t->length = (int64_t)(r.count[0] * size);
    t->rows = (int64_t)r.count[1];
    t->slices = (int64_t)r.count[2];
    flatten(t);
    return YOKE_OK;
}

/* A copy between contexts goes through the host, so only the source's devices take part. */
static command *command_for(const transfer_request *t) {
    return transfer_command(kept_side(&t->from, &t->to)->store->context, t);
}

static yoke_event *start(transfer_kind kind, given_side to, given_side from, const yoke_rect *rect) {
    transfer_request t;
    return describe(kind, to, from, rect, &t) ? NULL : start_with_event(command_for(&t));
}

static yoke_status run_request(transfer_request *t, bool must_run) {
    t->is_awaited = true;
    command *c = command_for(t);
    if (!c) return YOKE_ERROR_MEMORY;
    c->must_run = must_run;
    yoke_status status = command_run(c);
    command_release(c);
    return status;
}

static yoke_status run(transfer_kind kind, given_side to, given_side from, const yoke_rect *rect) {
    transfer_request t;
    TRY(describe(kind, to, from, rect, &t));
    return run_request(&t, false);
}

#define ARRAY(a) ((given_side){.array = (a)})
#define MEMORY(pointer) ((given_side){.data = (pointer)})
#define RANGE(to_first, from_first, elements)                                                                          \
    YOKE_RECT(.count = {elements, 1}, .to.first = (to_first), .from.first = (from_first))

yoke_event *yoke_start_write_rect(yoke_array *a, const yoke_rect *rect, const void *data) {
    return start(TRANSFER_WRITE, ARRAY(a), MEMORY(data), rect);
}

yoke_event *yoke_start_read_rect(yoke_array *a, const yoke_rect *rect, void *out) {
    return start(TRANSFER_READ, MEMORY(out), ARRAY(a), rect);
}

yoke_event *yoke_start_fill_rect(yoke_array *a, const yoke_rect *rect, const void *element) {
    return start(TRANSFER_FILL, ARRAY(a), MEMORY(element), rect);
}

yoke_event *yoke_start_copy_rect(yoke_array *to, yoke_array *from, const yoke_rect *rect) {
    return start(TRANSFER_COPY, ARRAY(to), ARRAY(from), rect);
}

yoke_event *yoke_start_write(yoke_array *a, uint64_t first, uint64_t count, const void *data) {
    return yoke_start_write_rect(a, RANGE(first, 0, count), data);
}

yoke_event *yoke_start_read(yoke_array *a, uint64_t first, uint64_t count, void *out) {
    return yoke_start_read_rect(a, RANGE(0, first, count), out);
}

yoke_event *yoke_start_fill(yoke_array *a, uint64_t first, uint64_t count, const void *element) {
    return yoke_start_fill_rect(a, RANGE(first, 0, count), element);
}

yoke_event *yoke_start_copy(yoke_array *to, uint64_t to_first, yoke_array *from, uint64_t from_first, uint64_t count) {
    return yoke_start_copy_rect(to, from, RANGE(to_first, from_first, count));
}

yoke_status yoke_array_write(yoke_array *a, uint64_t first, uint64_t count, const void *data) {
    return run(TRANSFER_WRITE, ARRAY(a), MEMORY(data), RANGE(first, 0, count));
}

yoke_status yoke_array_read(yoke_array *a, uint64_t first, uint64_t count, void *out) {
    return run(TRANSFER_READ, MEMORY(out), ARRAY(a), RANGE(0, first, count));
}

yoke_status yoke_array_fill(yoke_array *a, uint64_t first, uint64_t count, const void *element) {
    return run(TRANSFER_FILL, ARRAY(a), MEMORY(element), RANGE(first, 0, count));
}

yoke_status yoke_array_copy(yoke_array *to, uint64_t to_first, yoke_array *from, uint64_t from_first, uint64_t count) {
    return run(TRANSFER_COPY, ARRAY(to), ARRAY(from), RANGE(to_first, from_first, count));
}

static transfer_request view_of(transfer_side bytes, int64_t length, uint32_t access) {
    transfer_request t = {TRANSFER_VIEW, length, 1, 1, .element_size = 1};
    if (access & YOKE_READ) t.from = bytes;
    if (access & YOKE_WRITE) t.to = bytes;
    return t;
}

/* Returns the elements, or NULL. */
static void *describe_view(yoke_array *a, uint64_t first, uint64_t count, uint32_t access, transfer_request *t) {
    if (check_part(a, first, count)) return NULL;
    if (!access || access > (YOKE_READ | YOKE_WRITE))
        return fail(YOKE_ERROR_ARGUMENT, "a view needs YOKE_READ, YOKE_WRITE or both"), NULL;
    transfer_side bytes = {a->store, .start = address_of_array(a) + first * a->element_size};
    *t = view_of(bytes, (int64_t)(count * a->element_size), access);
    return bytes.start;
}

void *yoke_array_view(yoke_array *a, uint64_t first, uint64_t count, uint32_t access) {
    transfer_request t;
    void *elements = describe_view(a, first, count, access, &t);
    return !elements || run_request(&t, false) ? NULL : elements;
}

yoke_event *yoke_start_view(yoke_array *a, uint64_t first, uint64_t count, uint32_t access, void **elements) {
    transfer_request t;
    void *start = describe_view(a, first, count, access, &t);
    if (elements) *elements = start;
    return start ? start_with_event(command_for(&t)) : NULL;
}

yoke_status give_back_memory(store *s) {
    transfer_request all = view_of((transfer_side){s, .start = s->host}, s->bytes, YOKE_READ | YOKE_WRITE);
    yoke_status status = run_request(&all, s->context->is_closed);
    failure why = {0};
    if (status) failure_keep(&why);
    if (status && run_request(&all, true) == YOKE_ERROR_MEMORY) queue_drain(s->context, false);
    store_unlock_pages(s);
    failure_raise(&why);
    failure_clear(&why);
    return status;
}
