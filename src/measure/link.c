/* The link by itself: single transfers of page-locked memory, with no staging. */
#include "measure/measure.h"

typedef struct crossing {
    device *device;
    buffer *buffer;
    char *host;
    bool up;
} crossing;

static yoke_status cross(const trial *t, uint64_t bytes, double *seconds) {
    const crossing *x = t->work;
    const backend *b = x->device->backend;
    transfer all = {.buffer = x->buffer, .host = x->host, .length = (int64_t)bytes, .rows = 1};
    channel *c;
    TRY(channel_take(x->device, &c));
    double start = os_now();
    yoke_status status = channel_finish(x->device, c, (x->up ? b->upload : b->download)(c->queue, &all));
    *seconds = os_now() - start;
    return status;
}

yoke_status measure_link(const bench *b, yoke_speeds *out) {
    device *d = b->device;
    if (d->spec.info.shares_host_memory) return YOKE_OK;
    uint64_t bytes = CLAMP(MIN(b->room, d->spec.info.largest_buffer), 1, 128 * MIB);
    crossing x = {d, .host = yoke_locked_alloc(b->context, bytes), .up = true};
    if (!x.host) return yoke_error_status();
    memset(x.host, 1, bytes);
    block there;
    yoke_status status = block_take(d, (int64_t)bytes, &there);
    x.buffer = there.buffer;
    trial t = {cross, &x, MIN(bytes, 4 * KIB), bytes};
    if (!status) status = trial_rate(&t, &out->up_bandwidth);
    x.up = false;
    if (!status) status = trial_rate(&t, &out->down_bandwidth);
    block_give(d, &there);
    yoke_locked_free(b->context, x.host);
    return status;
}
