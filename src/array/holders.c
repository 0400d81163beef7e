#include "array/holders.h"

static held_run *run(const holder_map *m, size_t i) {
    return &m->items[i < m->before_gap ? i : i + m->capacity - m->count];
}

/* The next row of a walk is seldom more than two runs after the last one. */
static size_t run_at(const holder_map *m, int64_t at, size_t guess) {
    size_t low = guess < m->count && run(m, guess)->start <= at ? guess : 0;
    size_t high = low + 3 < m->count && run(m, low + 3)->start > at ? low + 3 : m->count;
    while (high - low > 1) *(run(m, (low + high) / 2)->start <= at ? &low : &high) = (low + high) / 2;
    return low;
}

bool start_holders(holder_map *m, holder_set all) {
    *m = (holder_map){.before_gap = 1};
    return LIST_PUSH(*m, (held_run){0, all});
}

void keep_holders(holder_map *m, holder_set kept) {
    for (size_t i = 0; i < m->count; i++) run(m, i)->holders &= kept;
}

holder_set holders_at(const holder_map *m, int64_t start, int64_t *end, size_t *guess) {
    size_t i = *guess = run_at(m, start, *guess);
    if (i + 1 < m->count) *end = MIN(*end, run(m, i + 1)->start);
    return run(m, i)->holders;
}

holder_set holders_of(const holder_map *m, int64_t start, int64_t end, holder_set *some) {
    holder_set all = ~(holder_set)0;
    *some = 0;
    for (size_t i = run_at(m, start, 0); start < end && i < m->count && run(m, i)->start < end; i++) {
        all &= run(m, i)->holders;
        *some |= run(m, i)->holders;
    }
    return all;
}

static void move_gap(holder_map *m, size_t before) {
    size_t gap = m->capacity - m->count, low = MIN(before, m->before_gap), moved = MAX(before, m->before_gap) - low;
    bool goes_back = before < m->before_gap;
    memmove(m->items + low + (goes_back ? gap : 0), m->items + low + (goes_back ? 0 : gap), moved * sizeof *m->items);
    m->before_gap = before;
}

static held_run take_after_gap(holder_map *m) { return m->items[m->before_gap + m->capacity - m->count--]; }

static void put_before_gap(holder_map *m, held_run r) {
    if (m->before_gap && m->items[m->before_gap - 1].holders == r.holders) return;
    m->items[m->before_gap++] = r;
    m->count++;
}

bool change_holders(holder_map *m, int64_t start, int64_t end, holder_set kept, holder_set added, size_t *guess) {
    int64_t same_until = end;
    holder_set old = holders_at(m, start, &same_until, guess);
    if (start >= end || (same_until == end && ((old & kept) | added) == old)) return true;
    if (m->count + 2 > m->capacity) move_gap(m, m->count);
    if (!mem_reserve(&m->items, &m->capacity, m->count + 2, sizeof *m->items)) return false;
    move_gap(m, *guess);
    for (int64_t next = start; next < end;) {
        held_run r = take_after_gap(m);
        next = m->before_gap < m->count ? run(m, m->before_gap)->start : INT64_MAX;
        if (r.start < start) put_before_gap(m, r);
        put_before_gap(m, (held_run){MAX(r.start, start), (r.holders & kept) | added});
        if (next >= end) put_before_gap(m, next > end ? (held_run){end, r.holders} : take_after_gap(m));
    }
    return true;
}
