/* Between a staging slot and the caller's array: copying, merging and reducing. */
#include "device/move.h"

#include <math.h>

transfer transfer_of(const move *m, char *packed) {
    transfer t = m->where;
    if (packed) t.host = packed, t.host_pitch = t.length;
    return t;
}

void pack(const device *d, const move *m, char *packed) {
    double start = timeline_begin(d->tracks);
    const transfer *t = &m->where;
    copy_here(packed, t->length, t->host, t->host_pitch, t->length, t->rows, m->is_cold);
    timeline_end(d->tracks, SLICE_STAGING, "pack", (uint64_t)move_bytes(m), start);
}

static uint64_t word_at(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Stores no byte that this device left alone: another may be storing it right now. */
// NOLINTNEXTLINE(readability-non-const-parameter): it misses the atomic store
static void merge(char *host, const char *now, const char *before, int64_t length) {
    const uint64_t tops = 0x8080808080808080;
    int64_t at = 0;
    for (; at + 8 <= length; at += 8) {
        uint64_t changed = word_at(now + at) ^ word_at(before + at);
        changed = (((changed & ~tops) + ~tops) | changed) & tops; /* a bit for each byte */
        if (changed == tops && !((uintptr_t)(host + at) % 8))
            __atomic_store_n((uint64_t *)(host + at), word_at(now + at), __ATOMIC_RELAXED), changed = 0;
        for (; changed; changed &= changed - 1) {
            int64_t i = at + __builtin_ctzll(changed) / 8;
            __atomic_store_n(&host[i], now[i], __ATOMIC_RELAXED);
        }
    }
    for (; at < length; at++)
        if (now[at] != before[at]) __atomic_store_n(&host[at], now[at], __ATOMIC_RELAXED);
}

static void store_changes(char *host, const char *now, int64_t length) {
    for (int64_t at = 0; at < length; at += 64 * KIB) {
        size_t bytes = (size_t)MIN(length - at, 64 * KIB);
        if (memcmp(host + at, now + at, bytes) != 0) memcpy(host + at, now + at, bytes);
    }
}

/* Reals travel as their bits. */
static int64_t bits_of(const type *t, double real) {
    int64_t bits = 0;
    memcpy(&bits, t->size == 4 ? (void *)&(float){(float)real} : &real, (size_t)t->size);
    return wrap_integer(t, bits);
}

static double real_of(const type *t, int64_t bits) {
    union {
        int64_t bits;
        float single;
        double real;
    } value = {bits};
    return t->size == 4 ? value.single : value.real;
}

int64_t identity_of(reduction_op op, const type *t) {
    if (is_real(t)) return bits_of(t, op == REDUCE_ADD ? -0.0 : op == REDUCE_MIN ? INFINITY : -INFINITY);
    uint64_t top_bit = (uint64_t)1 << (8 * t->size - 1);
    if (op == REDUCE_MIN) return wrap_integer(t, is_signed(t) ? (int64_t)(top_bit - 1) : -1);
    if (op == REDUCE_MAX) return is_signed(t) ? wrap_integer(t, (int64_t)top_bit) : 0;
    return op == REDUCE_AND ? wrap_integer(t, -1) : 0;
}

static int64_t combined(reduction_op op, const type *t, int64_t a, int64_t b) {
    static const operation operations[] = {[REDUCE_ADD] = OP_ADD, [REDUCE_MIN] = OP_LT, [REDUCE_MAX] = OP_GT,
                                           [REDUCE_AND] = OP_AND, [REDUCE_OR] = OP_OR,  [REDUCE_XOR] = OP_XOR};
    double x = real_of(t, a), y = real_of(t, b);
    if (is_real(t)) return bits_of(t, op == REDUCE_ADD ? x + y : op == REDUCE_MIN ? fmin(x, y) : fmax(x, y));
    int64_t result;
    fold_integers(operations[op], t, a, b, &result);
    return op != REDUCE_MIN && op != REDUCE_MAX ? result : result ? a : b;
}

static int64_t load(const char *at, const type *t) {
    int64_t bits = 0;
    memcpy(&bits, at, (size_t)t->size);
    return wrap_integer(t, bits);
}

/* The CPU may be applying its own atomics in place, so this is atomic too. It never works in place on a misaligned
 * array, and there a lock keeps other devices' commits out. */
static void reduce_one(const move *m, char *host, int64_t value) {
    static monitor misaligned;
    const type *t = m->reduced_type;
    if ((uintptr_t)host % (uintptr_t)t->size) {
        lock(&misaligned);
        value = combined(m->reduction, t, load(host, t), value);
        memcpy(host, &value, (size_t)t->size);
        unlock(&misaligned);
    } else if (t->size == 4) {
        int32_t *at = (int32_t *)host, old = __atomic_load_n(at, __ATOMIC_RELAXED);
        while (!__atomic_compare_exchange_n(at, &old, (int32_t)combined(m->reduction, t, wrap_integer(t, old), value),
                                            true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            continue;
    } else {
        int64_t *at = (int64_t *)host, old = __atomic_load_n(at, __ATOMIC_RELAXED);
        while (!__atomic_compare_exchange_n(at, &old, combined(m->reduction, t, old, value), true, __ATOMIC_RELAXED,
                                            __ATOMIC_RELAXED))
            continue;
    }
}

static void reduce(const move *m, char *host, const char *partial, int64_t length) {
    int64_t identity = identity_of(m->reduction, m->reduced_type), size = m->reduced_type->size;
    for (int64_t at = 0; at + size <= length; at += size) {
        int64_t value = load(partial + at, m->reduced_type);
        if (value != identity) reduce_one(m, host + at, value);
    }
}

void commit(const device *d, const move *m, const char *packed) {
    double start = timeline_begin(d->tracks);
    const transfer *s = &m->where;
    bool is_plain = !m->baseline && !m->reduction && !m->is_guarded;
    if (is_plain) copy_here(s->host, s->host_pitch, packed, s->length, s->length, s->rows, m->is_cold);
    for (int64_t row = 0; !is_plain && row < s->rows; row++) {
        char *host = s->host + row * s->host_pitch;
        const char *from = packed + row * s->length;
        if (m->baseline)
            merge(host, from, from + move_bytes(m), s->length);
        else if (m->reduction)
            reduce(m, host, from, s->length);
        else
            store_changes(host, from, s->length);
    }
    const char *name = m->baseline ? "merge" : m->reduction ? "reduce" : "commit";
    timeline_end(d->tracks, SLICE_STAGING, name, (uint64_t)move_bytes(m), start);
}
