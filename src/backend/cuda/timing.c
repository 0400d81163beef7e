/* When commands ran, from an event before each and one after it. */
#include "backend/cuda/card.h"

#include "base/os.h"

/* The two clocks drift, and a distance between events has only a float's precision. */
#define ANCHOR_SECONDS 1.0

static int record(const cuda_queue *q, void **event) {
    int code = *event ? 0 : cu.EventCreate(event, 0);
    return code ? code : cu.EventRecord(*event, q->stream);
}

static yoke_status stamp(cuda_queue *q, size_t index) {
    while (q->stamps.count <= index)
        if (!LIST_PUSH(q->stamps, NULL)) return YOKE_ERROR_MEMORY;
    q->is_busy = true;
    return cuda_checked(IN_CONTEXT(q->driver, record(q, &q->stamps.items[index])), "timing a command");
}

yoke_status cuda_begin_timing(queue *q, size_t index) { return stamp((cuda_queue *)q, 2 * index); }
yoke_status cuda_end_timing(queue *q, size_t index) { return stamp((cuda_queue *)q, 2 * index + 1); }

/* An event on the idle stream, at a known time of the host's. A slow answer may have come late, so it asks again. */
static int drop_anchor(cuda_queue *q) {
    int code = 0;
    double took = 1;
    for (int tries = 0; tries < 3 && !code && took > 30e-6; tries++) {
        double start = os_now();
        code = record(q, &q->anchor);
        if (!code) code = cu.EventSynchronize(q->anchor);
        took = os_now() - start;
        q->anchored_at = code ? 0 : start + took - MIN(took / 2, 3e-6);
    }
    return code;
}

static int time_of(const cuda_queue *q, void *event, bool is_before_anchor, double *out) {
    float ms = 0;
    int code = cu.EventElapsedTime(&ms, is_before_anchor ? event : q->anchor, is_before_anchor ? q->anchor : event);
    *out = q->anchored_at + (is_before_anchor ? -1e-3 : 1e-3) * ms;
    return code;
}

static int read_times(cuda_queue *q, period *times, size_t count) {
    bool renews = !q->anchored_at || os_now() - q->anchored_at > ANCHOR_SECONDS;
    int code = renews ? drop_anchor(q) : 0;
    for (size_t i = 0; i < count && !code; i++) {
        code = time_of(q, q->stamps.items[2 * i], renews, &times[i].start);
        if (!code) code = time_of(q, q->stamps.items[2 * i + 1], renews, &times[i].end);
    }
    return code;
}

bool cuda_read_times(queue *base, period *times, size_t count) {
    cuda_queue *q = (cuda_queue *)base;
    return !IN_CONTEXT(q->driver, read_times(q, times, count));
}

void cuda_stop_timing(cuda_queue *q) {
    for (size_t i = 0; i < q->stamps.count; i++)
        if (q->stamps.items[i]) IN_CONTEXT(q->driver, cu.EventDestroy(q->stamps.items[i]));
    if (q->anchor) IN_CONTEXT(q->driver, cu.EventDestroy(q->anchor));
    mem_free(q->stamps.items);
}
