/* Streams and copies. */
#include "backend/cuda/card.h"

#include "base/os.h"

static cuda_queue *used(queue *q) {
    ((cuda_queue *)q)->is_busy = true;
    return (cuda_queue *)q;
}

yoke_status cuda_open_queue(driver *d, queue **out) {
    cuda_queue *q = NEW(cuda_queue, 1);
    if (!q) return YOKE_ERROR_MEMORY;
    q->driver = (cuda_driver *)d;
    int code = create_stream(q->driver, &q->stream);
    if (code)
        mem_free(q);
    else
        *out = (queue *)q;
    return cuda_checked(code, "making a stream");
}

void cuda_close_queue(queue *base) {
    cuda_queue *q = (cuda_queue *)base;
    cuda_close_fences(q);
    if (q->mark) IN_CONTEXT(q->driver, cu.EventDestroy(q->mark));
    IN_CONTEXT(q->driver, cu.StreamDestroy(q->stream));
    mem_free(q);
}

/* Within a card, the driver may refuse a pitch that it did not choose. */
static int copy_rows(cuda_rows r, void *stream) {
    if (r.rows > 1 && MAX(r.from.pitch, r.to.pitch) <= INT32_MAX && MIN(r.from.pitch, r.to.pitch) >= r.length) {
        int outcome = cu.Memcpy2DAsync(&r, stream);
        if (outcome != CUDA_INVALID_VALUE) return outcome;
    }
    int code = 0;
    for (size_t row = 0; row < r.rows && !code; row++) {
        size_t from = row * r.from.pitch, to = row * r.to.pitch;
        code = r.from.host ? cu.MemcpyHtoDAsync(r.to.device + to, r.from.host + from, r.length, stream)
               : r.to.host ? cu.MemcpyDtoHAsync(r.to.host + to, r.from.device + from, r.length, stream)
                           : cu.MemcpyDtoDAsync(r.to.device + to, r.from.device + from, r.length, stream);
    }
    return code;
}

static struct cuda_rows_end on_card(buffer *b, int64_t offset, int64_t pitch) {
    return (struct cuda_rows_end){
        .memory_type = CUDA_DEVICE_MEMORY, .device = (char *)b + offset, .pitch = (size_t)pitch};
}

static int copy(const transfer *t, bool up, void *stream) {
    struct cuda_rows_end ends[] = {{.memory_type = CUDA_HOST_MEMORY, .host = t->host, .pitch = (size_t)t->host_pitch},
                                   on_card(t->buffer, t->offset, t->pitch)};
    return copy_rows((cuda_rows){ends[!up], ends[up], (size_t)t->length, (size_t)t->rows}, stream);
}

yoke_status cuda_upload(queue *q, const transfer *t) {
    return cuda_checked(IN_CONTEXT(used(q)->driver, copy(t, true, used(q)->stream)), "uploading");
}

yoke_status cuda_download(queue *q, const transfer *t) {
    return cuda_checked(IN_CONTEXT(used(q)->driver, copy(t, false, used(q)->stream)), "downloading");
}

static int fill(char *at, size_t count, const void *pattern, size_t pattern_bytes, void *stream) {
    unsigned words[2] = {0};
    memcpy(words, pattern, pattern_bytes);
    if (pattern_bytes == 1) return cu.MemsetD8Async(at, (unsigned char)*words, count, stream);
    if (pattern_bytes == 2) return cu.MemsetD16Async(at, (unsigned short)*words, count, stream);
    int code = cu.MemsetD32Async(at, *words, count * pattern_bytes / 4, stream);
    return code || pattern_bytes == 4 || words[0] == words[1]
               ? code
               : cu.MemsetD2D32Async(at + 4, 8, words[1], 1, count, stream);
}

yoke_status cuda_fill(queue *q, buffer *b, int64_t offset, int64_t bytes, const void *pattern, size_t pattern_bytes) {
    return cuda_checked(IN_CONTEXT(used(q)->driver, fill((char *)b + offset, (size_t)bytes / pattern_bytes, pattern,
                                                         pattern_bytes, used(q)->stream)),
                        "filling a buffer");
}

/* All cards share one address space, so the driver finds the way. */
yoke_status cuda_copy(queue *q, const buffer_copy *c) {
    cuda_rows rows = {on_card(c->from, c->from_offset, c->from_pitch), on_card(c->to, c->to_offset, c->to_pitch),
                      (size_t)c->length, (size_t)c->rows};
    return cuda_checked(IN_CONTEXT(used(q)->driver, copy_rows(rows, used(q)->stream)), "copying a buffer");
}

static int set_mark(cuda_queue *q) {
    enum { WITHOUT_TIMING = 2 };
    int code = q->mark ? 0 : cu.EventCreate(&q->mark, WITHOUT_TIMING);
    return code ? code : cu.EventRecord(q->mark, q->stream);
}

yoke_status cuda_follow(queue *q, queue *peer) {
    int code = IN_CONTEXT(used(peer)->driver, set_mark(used(peer)));
    if (!code) code = IN_CONTEXT(used(q)->driver, cu.StreamWaitEvent(used(q)->stream, used(peer)->mark, 0));
    return cuda_checked(code, "ordering two streams");
}

yoke_status cuda_flush(queue *q) { return (void)q, YOKE_OK; }

/* Whether the driver spins in its own wait is a setting of the primary context, which is the host program's. */
static int poll_stream(cuda_queue *q) {
    int code;
    double start = os_now();
    while ((code = cu.StreamQuery(q->stream)) == CUDA_NOT_READY) os_pause_polling(start, q->waited);
    q->waited = os_now() - start;
    if (code) cu.StreamSynchronize(q->stream); /* a failed query does not say that the copies have stopped */
    return code;
}

yoke_status cuda_finish(queue *base) {
    cuda_queue *q = (cuda_queue *)base;
    if (!q->is_busy) return YOKE_OK;
    q->is_busy = false;
    return cuda_checked(IN_CONTEXT(q->driver, poll_stream(q)), "waiting for the device");
}
