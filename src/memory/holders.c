#include "memory/holders.h"

static size_t run_at(const holder_map *m, int64_t at) {
    size_t low = 0, high = m->count;
    while (high - low > 1) *(m->items[(low + high) / 2].start <= at ? &low : &high) = (low + high) / 2;
    return low;
}

holder_set holders_at(const holder_map *m, int64_t start, int64_t *end) {
    size_t i = run_at(m, start);
    if (i + 1 < m->count) *end = MIN(*end, m->items[i + 1].start);
    return m->items[i].holders;
}

static size_t split_at(holder_map *m, int64_t at) {
    size_t i = run_at(m, at);
    if (m->items[i].start == at) return i;
    memmove(&m->items[i + 1], &m->items[i], (m->count++ - i) * sizeof *m->items);
    m->items[i + 1].start = at;
    return i + 1;
}

bool change_holders(holder_map *m, int64_t start, int64_t end, holder_set kept, holder_set added) {
    int64_t same_until = end;
    holder_set old = holders_at(m, start, &same_until);
    if (start >= end || (same_until == end && ((old & kept) | added) == old)) return true;
    if (!mem_reserve(&m->items, &m->capacity, m->count + 3, sizeof *m->items)) return false;
    size_t first = split_at(m, start), last = split_at(m, end), count = first;
    for (size_t i = first; i <= last; i++) {
        held_run run = m->items[i];
        if (i < last) run.holders = (run.holders & kept) | added;
        if (!count || m->items[count - 1].holders != run.holders) m->items[count++] = run;
    }
    memmove(&m->items[count], &m->items[last + 1], (m->count - last - 1) * sizeof *m->items);
    m->count -= last + 1 - count;
    return true;
}
