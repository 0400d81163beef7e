/* A device's memory: how much there is, and the blocks that wait for reuse. */
#include "device/device.h"

#include "base/os.h"

/* A real card's driver and display need some of its memory. */
int64_t device_capacity(const device *d) {
    int64_t bytes = (int64_t)d->spec.info.memory, ceiling = d->ceiling;
    if (d->spec.info.shares_host_memory && !d->spec.is_capped && !works_in_place(d))
        bytes /= 2; /* a copy of each array */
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

int64_t block_size(const device *d, int64_t bytes) {
    uint64_t step = WIDEST_ALIGNMENT;
    while (step * 8 < (uint64_t)bytes && (int64_t)step * 512 < device_capacity(d)) step *= 2;
    uint64_t rounded = round_up((uint64_t)MAX(bytes, 1), step);
    return rounded > d->spec.info.largest_buffer ? bytes : (int64_t)rounded;
}

static block remove_idle(device *d, size_t index) {
    block b = d->idle_blocks.items[index];
    d->idle_bytes -= b.bytes;
    memmove(&d->idle_blocks.items[index], &d->idle_blocks.items[index + 1],
            (--d->idle_blocks.count - index) * sizeof b);
    return b;
}

static void evict_to(device *d, int64_t idle_bytes) {
    while (d->idle_blocks.count && (d->idle_bytes > idle_bytes || d->idle_blocks.count > MOST_IDLE_BLOCKS)) {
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
    evict_to(d, is_host_memory ? MOST_IDLE_HOST_BYTES : MAX(MOST_IDLE_BYTES, device_capacity(d) / 16));
    unlock(&d->monitor);
    *b = (block){0};
}
