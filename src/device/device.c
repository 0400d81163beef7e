/* Starting a device, finding out that it is lost, and stopping it. */
#include "device/device.h"

void device_break(device *d) {
    lock(&d->monitor);
    failure_keep(&d->broken);
    d->is_broken = true;
    unlock(&d->monitor);
}

static yoke_status probe(device *d) {
    channel *c;
    block b = {0};
    TRY(channel_take(d, &c));
    yoke_status status = block_take(d, WIDEST_ALIGNMENT, &b);
    if (!status) status = d->backend->fill(c->queue, b.buffer, 0, WIDEST_ALIGNMENT, "", 1);
    status = channel_finish(d, c, status);
    block_give(d, &b);
    return status;
}

static bool may_mean_loss(yoke_status status) { return status == YOKE_ERROR_DEVICE || status == YOKE_ERROR_KERNEL; }

bool device_is_lost(device *d) {
    if (!d->has_started) return false;
    if (d->is_broken || !may_mean_loss(yoke_error_status())) return d->is_broken;
    failure why = {0};
    failure_keep(&why);
    bool is_lost = may_mean_loss(probe(d));
    lock(&d->monitor);
    if (is_lost && !d->is_broken) {
        fail(YOKE_ERROR_DEVICE, "%s%s", why.status == YOKE_ERROR_KERNEL ? "a kernel's fault has disabled it: " : "",
             failure_text(&why));
        failure_keep(&d->broken);
        d->is_newly_lost = d->is_broken = true;
    }
    unlock(&d->monitor);
    failure_raise(&why);
    failure_clear(&why);
    return is_lost;
}

yoke_status device_start(device *d) {
    if (d->has_started && !d->is_broken) return YOKE_OK;
    d->is_awake = true;
    lock(&d->starting);
    yoke_status status = d->is_broken ? failure_raise(&d->broken)
                         : d->driver  ? YOKE_OK
                                      : d->backend->start(&d->spec, &d->driver);
    if (status && status != YOKE_ERROR_MEMORY) device_break(d);
    if (!status) d->has_started = true;
    unlock(&d->starting);
    return status;
}

void device_stop(device *d) {
    for (channel *c = d->idle_channels, *next; c; c = next) {
        next = c->next;
        d->backend->close_queue(c->queue);
        if (c->owns_slot) d->backend->release_locked(d->driver, c->slot, c->slot_handle);
        mem_free(c);
    }
    for (size_t i = 0; i < d->idle_blocks.count; i++)
        d->backend->release_buffer(d->driver, d->idle_blocks.items[i].buffer);
    mem_free(d->idle_blocks.items);
    if (d->stock) d->backend->release_locked(d->driver, d->stock, d->stock_handle);
    if (d->driver) d->backend->stop(d->driver);
    failure_clear(&d->broken);
    task_queue_release(d->workers);
    task_queue_release(d->builders);
}

bool reaches_locked(const device *d, const device *owner) {
    return owner == d || d->spec.is_remote ||
           (owner && owner->spec.backend == d->spec.backend && d->driver->shares_locked_memory);
}

double nominal_strength(const device *d) {
    return d->spec.sim.rate ? d->spec.sim.rate / 1e9 : (double)d->spec.items_at_once;
}

/* A driver has one lock of its own, and threads that fight over it make each call several times dearer. */
void device_begin_calls(device *d) {
    if (d->driver->only_enqueues) spin_take(&d->calls);
}

void device_end_calls(device *d) {
    if (d->driver->only_enqueues) spin_give(&d->calls);
}
