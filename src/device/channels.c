/* A device's queues, and the page-locked slots that they stage through. */
#include "device/device.h"

yoke_status channel_take(device *d, channel **out) {
    lock(&d->monitor);
    channel *c = d->idle_channels;
    if (c) d->idle_channels = c->next;
    unlock(&d->monitor);
    if (!c && !(c = NEW(channel, 1))) return YOKE_ERROR_MEMORY;
    yoke_status status = c->queue ? YOKE_OK : d->backend->open_queue(d->driver, &c->queue);
    if (status)
        mem_free(c);
    else
        *out = c;
    return status;
}

yoke_status channel_need_slot(device *d, channel *c) {
    if (c->slot) return YOKE_OK;
    lock(&d->monitor);
    if (d->stock_left) c->slot = d->stock + --d->stock_left * SLOT_BYTES;
    unlock(&d->monitor);
    if (c->slot) return YOKE_OK;
    char *slot;
    TRY(d->backend->allocate_locked(d->driver, SLOT_BYTES, &slot, &c->slot_handle));
    c->slot = slot;
    c->owns_slot = true;
    return YOKE_OK;
}

void abandon(device *d, channel *c) {
    failure first = {0};
    failure_keep(&first);
    d->backend->finish(c->queue);
    failure_raise(&first);
    failure_clear(&first);
}

void channel_give(device *d, channel *c) {
    if (!c) return;
    lock(&d->monitor);
    c->next = d->idle_channels;
    d->idle_channels = c;
    unlock(&d->monitor);
}

yoke_status channel_finish(device *d, channel *c, yoke_status status) {
    if (status)
        abandon(d, c);
    else
        status = d->backend->finish(c->queue);
    channel_give(d, c);
    return status;
}

static void open_channels(device *d, unsigned count) {
    channel *c;
    if (!count || channel_take(d, &c)) return;
    open_channels(d, count - 1);
    channel_give(d, c);
}

void device_stock(device *d) {
    char *stock;
    unsigned slots = 2 * d->most_stagers;
    if (d->spec.info.shares_host_memory || d->spec.real || d->spec.is_remote) return;
    lock(&d->starting);
    if (!d->stock && !d->backend->allocate_locked(d->driver, slots * (uint64_t)SLOT_BYTES, &stock, &d->stock_handle)) {
        lock(&d->monitor);
        d->stock = stock;
        d->stock_left = slots;
        unlock(&d->monitor);
        open_channels(d, slots);
    }
    unlock(&d->starting);
}
