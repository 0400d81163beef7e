/* Which extent a mirror gets. It starts at a multiple of the widest alignment, so every byte is aligned as in a whole
 * mirror. */
#include "array/store.h"

static const device *device_of(const store *s, unsigned index) { return &s->context->devices[index]; }
static double room_of(const device *d) { return (double)device_capacity(d) * (1 - ROUNDING_RESERVE); }

/* An array that no launch has placed yet may go with any. */
static double bytes_in_company(const store *s) {
    assert(holds_lock(monitor_of(s)));
    return (double)(s->context->residency->unplaced + (s->partition ? s->partition->bytes : 0));
}

bool fits_easily(const store *s, unsigned index) {
    const device *d = device_of(s, index);
    return (uint64_t)s->bytes <= d->spec.info.largest_buffer && bytes_in_company(s) <= room_of(d);
}

byte_range tight_extent(const store *s, unsigned index, byte_range need) {
    if (!length_of(need)) return (byte_range){0, MIN(s->bytes, 1)};
    return (byte_range){may_rebase(device_of(s, index)) ? need.start - need.start % WIDEST_ALIGNMENT : 0, need.end};
}

/* The other arrays are taken to be cut like this one. The slack goes to both sides, as far as the array does. */
byte_range roomy_extent(const store *s, unsigned index, byte_range need, int64_t scratch_bytes) {
    if (!s->bytes || fits_easily(s, index)) return (byte_range){0, s->bytes};
    const device *d = device_of(s, index);
    byte_range least = tight_extent(s, index, need);
    double needed = (double)length_of(least), in_all = bytes_in_company(s) * needed / (double)s->bytes;
    double growth = CLAMP((room_of(d) - (double)scratch_bytes) / in_all, 1, 1 + MOST_SLACK);
    int64_t length = MIN(block_size(d, (int64_t)(needed * growth)), (int64_t)d->spec.info.largest_buffer);
    length = CLAMP(length, length_of(least), s->bytes);
    int64_t start = CLAMP(least.start - (length - length_of(least)) / 2, 0, s->bytes - length);
    start = (int64_t)round_up((uint64_t)start, WIDEST_ALIGNMENT);
    return (byte_range){start, MIN(start + length, s->bytes)};
}

byte_range grown_extent(const store *s, unsigned index, byte_range need, int64_t scratch_bytes, int64_t free_bytes) {
    const mirror *m = &s->mirrors[index];
    byte_range fresh = roomy_extent(s, index, need, scratch_bytes), both = hull_of(fresh, m->extent);
    bool is_cheap = length_of(both) - m->counted <= free_bytes ||
                    (double)length_of(both) <= (double)length_of(need) * (1 + MOST_SLACK);
    return is_cheap && (uint64_t)length_of(both) <= device_of(s, index)->spec.info.largest_buffer ? both : fresh;
}
