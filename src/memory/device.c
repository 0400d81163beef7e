#include "memory/device.h"

#include "base/os.h"

#define SHORTAGE_SECONDS 2
#define MOST_IDLE_BYTES (1024 * MIB)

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
    lock(&d->starting);
    bool has_started = d->driver;
    unlock(&d->starting);
    if (!has_started) return false;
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
    d->is_awake = true;
    lock(&d->starting);
    yoke_status status = d->is_broken ? failure_raise(&d->broken)
                         : d->driver  ? YOKE_OK
                                      : d->backend->start(&d->spec, &d->driver);
    if (status && status != YOKE_ERROR_MEMORY) device_break(d);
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

/* A driver has one lock of its own, and threads that fight over it make each call several times dearer. */
void device_begin_calls(device *d) {
    if (d->driver->only_enqueues) spin_take(&d->calls);
}

void device_end_calls(device *d) {
    if (d->driver->only_enqueues) spin_give(&d->calls);
}

/* A real card's driver and display need some of its memory. */
int64_t device_capacity(const device *d) {
    int64_t bytes = (int64_t)d->spec.info.memory, ceiling = d->ceiling;
    return ceiling ? ceiling : d->spec.is_capped || d->spec.real ? bytes : bytes - bytes / 16;
}

void device_run_short(device *d) {
    lock(&d->monitor);
    int64_t failed = MIN(d->allocated - d->idle_bytes + d->refused, device_capacity(d));
    if (failed) d->ceiling = MAX(failed - failed / 4 - 1, 1);
    d->ceiling_set_at = os_now();
    d->refused = 0;
    unlock(&d->monitor);
}

void device_reconsider(device *d) {
    if (!d->ceiling) return;
    lock(&d->monitor);
    if (os_now() - d->ceiling_set_at > SHORTAGE_SECONDS) d->ceiling = 0;
    unlock(&d->monitor);
}

void device_reserve(device *d, int64_t bytes) {
    if (!bytes) return;
    lock(&d->monitor);
    while (d->reserved && d->reserved + bytes > device_capacity(d)) await_change(&d->monitor);
    d->reserved += bytes;
    unlock(&d->monitor);
}

bool device_try_reserve(device *d, int64_t bytes) {
    lock(&d->monitor);
    bool fits = d->reserved + bytes <= device_capacity(d);
    if (fits) d->reserved += bytes;
    unlock(&d->monitor);
    return fits;
}

void device_unreserve(device *d, int64_t bytes) {
    if (!bytes) return;
    lock(&d->monitor);
    d->reserved -= bytes;
    announce(&d->monitor);
    unlock(&d->monitor);
}

void device_count_unpinned(device *d, int64_t bytes) {
    lock(&d->monitor);
    d->unpinned += bytes;
    unlock(&d->monitor);
}

bool device_is_overfull(device *d) {
    lock(&d->monitor);
    bool is = d->unpinned && d->reserved + d->unpinned > device_capacity(d);
    unlock(&d->monitor);
    return is;
}

int64_t block_size(const device *d, int64_t bytes) {
    uint64_t step = WIDEST_ALIGNMENT;
    while (step * 8 < (uint64_t)bytes && (int64_t)step * 512 < device_capacity(d)) step *= 2;
    uint64_t rounded = round_up((uint64_t)MAX(bytes, 1), step);
    return rounded > d->spec.largest_buffer ? bytes : (int64_t)rounded;
}

static block remove_idle(device *d, size_t index) {
    block b = d->idle_blocks.items[index];
    d->idle_bytes -= b.bytes;
    memmove(&d->idle_blocks.items[index], &d->idle_blocks.items[index + 1],
            (--d->idle_blocks.count - index) * sizeof b);
    return b;
}

static void evict_to(device *d, int64_t idle_bytes) {
    while (d->idle_blocks.count && (d->idle_bytes > idle_bytes || d->idle_blocks.count > 512)) {
        block oldest = remove_idle(d, 0);
        d->allocated -= oldest.bytes;
        d->backend->release_buffer(d->driver, oldest.buffer);
    }
}

static bool free_idle(device *d) {
    lock(&d->monitor);
    bool any = d->idle_blocks.count;
    evict_to(d, 0);
    unlock(&d->monitor);
    return any;
}

yoke_status block_take(device *d, int64_t bytes, block *out) {
    *out = (block){NULL, block_size(d, bytes)};
    lock(&d->monitor);
    for (size_t i = d->idle_blocks.count; i-- > 0 && !out->buffer;)
        if (d->idle_blocks.items[i].bytes == out->bytes) *out = remove_idle(d, i);
    if (!out->buffer) {
        d->allocated += out->bytes;
        evict_to(d, device_capacity(d) - (d->allocated - d->idle_bytes));
    }
    unlock(&d->monitor);
    yoke_status status = out->buffer ? YOKE_OK : d->backend->allocate(d->driver, (uint64_t)out->bytes, &out->buffer);
    if (status == YOKE_ERROR_MEMORY && free_idle(d))
        status = d->backend->allocate(d->driver, (uint64_t)out->bytes, &out->buffer);
    if (!status) return YOKE_OK;
    lock(&d->monitor);
    d->allocated -= d->refused = out->bytes;
    unlock(&d->monitor);
    *out = (block){0};
    return status;
}

void block_give(device *d, block *b) {
    if (!b->buffer) return;
    lock(&d->monitor);
    if (LIST_PUSH(d->idle_blocks, *b)) {
        d->idle_bytes += b->bytes;
    } else {
        d->allocated -= b->bytes;
        d->backend->release_buffer(d->driver, b->buffer);
    }
    bool is_host_memory = d->spec.info.shares_host_memory || d->spec.real;
    evict_to(d, is_host_memory ? 32 * MIB : MAX(MOST_IDLE_BYTES, device_capacity(d) / 16));
    unlock(&d->monitor);
    *b = (block){0};
}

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
