/* A fence is an event, and a timed one has another before its commands. They are reused, because making one is dear. */
#include "backend/cuda/card.h"

#include "base/os.h"

/* The two clocks drift, and a distance between events has only a float's precision. */
#define ANCHOR_SECONDS 1.0

typedef struct cuda_fence {
    struct cuda_fence *next;
    void *start, *end;
    bool is_timed;
    double called_at;
} cuda_fence;

static int record(void **event, bool is_timed, void *stream) {
    enum { WITHOUT_TIMING = 2 };
    int code = *event ? 0 : cu.EventCreate(event, is_timed ? 0 : WITHOUT_TIMING);
    return code ? code : cu.EventRecord(*event, stream);
}

static cuda_fence *take_fence(cuda_queue *q, bool is_timed) {
    cuda_fence *f = q->spare_fences[is_timed];
    if (f)
        q->spare_fences[is_timed] = f->next;
    else if ((f = NEW(cuda_fence, 1)))
        f->is_timed = is_timed;
    q->is_busy = true;
    return f;
}

void cuda_release_fence(queue *q, fence *base) {
    cuda_fence *f = (cuda_fence *)base, **spare = &((cuda_queue *)q)->spare_fences[f->is_timed];
    f->next = *spare;
    *spare = f;
}

yoke_status cuda_begin_timing(queue *base, fence **out) {
    cuda_queue *q = (cuda_queue *)base;
    cuda_fence *f = take_fence(q, true);
    if (!f) return YOKE_ERROR_MEMORY;
    f->called_at = os_now();
    int code = IN_CONTEXT(q->driver, record(&f->start, true, q->stream));
    if (code)
        cuda_release_fence(base, (fence *)f);
    else
        *out = (fence *)f;
    return cuda_checked(code, "timing a command");
}

yoke_status cuda_place_fence(queue *base, fence **own) {
    cuda_queue *q = (cuda_queue *)base;
    if (!*own && !(*own = (fence *)take_fence(q, false))) return YOKE_ERROR_MEMORY;
    cuda_fence *f = (cuda_fence *)*own;
    return cuda_checked(IN_CONTEXT(q->driver, record(&f->end, f->is_timed, q->stream)), "marking a stream");
}

yoke_status cuda_poll_fence(queue *q, fence *f, bool *is_passed) {
    int code = IN_CONTEXT(((cuda_queue *)q)->driver, cu.EventQuery(((cuda_fence *)f)->end));
    *is_passed = !code;
    return cuda_checked(code == CUDA_NOT_READY ? 0 : code, "waiting for the device");
}

/* An event on an idle stream, at a known time of the host's. A slow answer may have come late, so it asks again. */
static int drop_anchor(cuda_queue *q) {
    int code = 0;
    double took = 1;
    for (int tries = 0; tries < 3 && !code && took > 30e-6; tries++) {
        double start = os_now();
        code = record(&q->anchor, true, q->clock);
        if (!code) code = cu.EventSynchronize(q->anchor);
        took = os_now() - start;
        q->anchored_at = code ? 0 : start + took - MIN(took / 2, 3e-6);
    }
    return code;
}

static int read_times(cuda_queue *q, const cuda_fence *f, period *ran) {
    float since_anchor = 0, length = 0; /* milliseconds; the first may be negative */
    int code = os_now() - q->anchored_at > ANCHOR_SECONDS ? drop_anchor(q) : 0;
    if (!code) code = cu.EventElapsedTime(&since_anchor, q->anchor, f->start);
    if (!code) code = cu.EventElapsedTime(&length, f->start, f->end);
    ran->start = MAX(q->anchored_at + 1e-3 * since_anchor, f->called_at);
    ran->end = ran->start + 1e-3 * length;
    return code;
}

bool cuda_read_times(queue *base, fence *f, period *ran) {
    cuda_queue *q = (cuda_queue *)base;
    if (!q->clock && create_stream(q->driver, &q->clock)) return false;
    return !IN_CONTEXT(q->driver, read_times(q, (cuda_fence *)f, ran));
}

void cuda_close_fences(cuda_queue *q) {
    for (size_t i = 0; i < COUNT_OF(q->spare_fences); i++)
        for (cuda_fence *f = q->spare_fences[i], *next; f; f = next) {
            next = f->next;
            if (f->start) IN_CONTEXT(q->driver, cu.EventDestroy(f->start));
            if (f->end) IN_CONTEXT(q->driver, cu.EventDestroy(f->end));
            mem_free(f);
        }
    if (q->anchor) IN_CONTEXT(q->driver, cu.EventDestroy(q->anchor));
    if (q->clock) IN_CONTEXT(q->driver, cu.StreamDestroy(q->clock));
}
