/* Filling and copying parts of kept arrays, on the device that holds them where there is one. */
#include "memory/store.h"

#include "base/os.h"

/* A shorter run is not worth a call to a driver. */
enum { SHORTEST_RUN = 4096 };

static bool suits_device(const store *s, int64_t start, int64_t *end, holder_set barred, unsigned *device) {
    holder_set holders = holders_at(&s->map, start, end), devices = holders & ~ON_HOST;
    *device = devices ? (unsigned)__builtin_ctzll(devices) : THE_HOST;
    return devices && !(holders & barred) && *end - start >= SHORTEST_RUN;
}

/* The holder that should do the part from `start`. Lowers *end to where that part ends, in whole steps. */
static unsigned next_part(const store *s, int64_t start, int64_t *end, int64_t step, holder_set barred) {
    unsigned device = THE_HOST;
    int64_t at = start, run_end = *end;
    while (at < *end && !suits_device(s, at, &run_end, barred, &device)) at = run_end, run_end = *end;
    *end = at == start ? run_end - (run_end - start) % step
                       : start + (int64_t)round_up((uint64_t)(at - start), (uint64_t)step);
    return at == start ? device : THE_HOST;
}

static bool fill_on(store *s, unsigned index, int64_t start, int64_t end, const void *element, int64_t size) {
    device *d = &s->devices[index];
    channel *c;
    return !d->is_broken && !channel_take(d, &c) &&
           !channel_finish(
               d, c,
               d->backend->fill(c->queue, s->mirrors[index].block.buffer, start, end - start, element, (size_t)size));
}

/* The host steps in for a device that fails, because filling is how a spoiled range is mended. */
yoke_status store_fill(store *s, int64_t start, int64_t count, const void *element, int64_t size) {
    bool is_pattern = size <= 8 && !(size & (size - 1)), is_listed = true;
    lock(&s->monitor);
    for (int64_t last = start + count * size, end = last; start < last && is_listed; start = end, end = last) {
        unsigned holder = is_pattern ? next_part(s, start, &end, size, 0) : THE_HOST;
        if (holder != THE_HOST && !fill_on(s, holder, start, end, element, size)) holder = THE_HOST;
        if (holder == THE_HOST) fill_with(s->host + start, (size_t)(end - start), element, (size_t)size);
        is_listed = change_holders(&s->map, start, end, 0, bit_of(holder));
    }
    unlock(&s->monitor);
    return is_listed ? YOKE_OK : YOKE_ERROR_MEMORY;
}

static yoke_status copy_on_host(store *to, int64_t to_start, store *from, int64_t from_start, int64_t bytes) {
    span_list part;
    one_span(&part, 0, bytes);
    TRY(store_fetch(from, THE_HOST, from_start, &part, NULL, &(traffic){0}));
    TRY(store_claim(to, ON_HOST, to_start, &part));
    memmove(to->host + to_start, from->host + from_start, (size_t)bytes);
    return YOKE_OK;
}

/* Lowers *bytes to the part that it has done, or that it leaves to the host. */
static bool copy_on_device(store *to, int64_t to_start, store *from, int64_t from_start, int64_t *bytes) {
    store *first = MIN(to, from), *second = MAX(to, from);
    lock(&first->monitor);
    if (second != first) lock(&second->monitor);
    int64_t end = from_start + *bytes;
    unsigned index = next_part(from, from_start, &end, 1, ON_HOST);
    *bytes = end - from_start;
    channel *c;
    bool is_done = index != THE_HOST && to->mirrors[index].block.buffer && !channel_take(&to->devices[index], &c);
    if (is_done) {
        device *d = &to->devices[index];
        buffer_copy run = {
            from->mirrors[index].block.buffer, to->mirrors[index].block.buffer, from_start, to_start, 0, *bytes, 1};
        is_done = !channel_finish(d, c, d->backend->copy(c->queue, &run)) &&
                  change_holders(&to->map, to_start, to_start + *bytes, 0, bit_of(index));
    }
    if (second != first) unlock(&second->monitor);
    unlock(&first->monitor);
    return is_done;
}

yoke_status store_copy(store *to, int64_t to_start, store *from, int64_t from_start, int64_t bytes) {
    if (to->devices != from->devices || (to == from && MAX(to_start, from_start) - MIN(to_start, from_start) < bytes))
        return copy_on_host(to, to_start, from, from_start, bytes);
    for (int64_t done = 0, part; (part = bytes - done); done += part)
        if (!copy_on_device(to, to_start + done, from, from_start + done, &part))
            TRY(copy_on_host(to, to_start + done, from, from_start + done, part));
    return YOKE_OK;
}
