/* Picks the work-items, runs them, and compares their touches. */
#include "lang/race/conflict.h"

#include <stdlib.h>

enum { MOST_ITEMS = 16, MOST_TWINS = 4, MOST_COMPARISONS = 1 << 15 };

typedef struct search {
    item *item;
    const launch_shape *shape;
    uint32_t count, twins;
    uint64_t ids[MOST_ITEMS][3];
    const touch *touches; /* stays valid when twins add theirs */
    int comparisons;
} search;

/* The touches of one number, each item's in their order. */
typedef struct cell {
    const touch **first, **end;
} cell;

static void add_item(search *s, const uint64_t from[3], int dimension, uint64_t further) {
    uint64_t *id = memcpy(s->ids[s->count], from, sizeof *s->ids);
    if ((id[dimension] += further) >= s->shape->global[dimension]) return;
    for (uint32_t i = 0; i < s->count; i++)
        if (!memcmp(s->ids[i], id, sizeof *s->ids)) return;
    s->count++;
}

/* Neighbours at the start and, clear of any border, in the middle; the next groups; and the far ends. */
static void pick_items(search *s) {
    const uint64_t *global = s->shape->global, *local = s->shape->local;
    uint64_t start[3] = {0}, middle[3], group_end[3], end[3];
    for (int d = 0; d < 3; d++) {
        middle[d] = (global[d] / local[d] / 2) * local[d] + (local[d] - 1) / 2;
        group_end[d] = local[d] - 1;
        end[d] = global[d] - 1;
    }
    add_item(s, start, 0, 0);
    for (int d = 0; d < 3; d++) add_item(s, start, d, 1);
    for (int d = 0; d < 3; d++) add_item(s, start, d, local[d]);
    add_item(s, middle, 0, 0);
    for (int d = 0; d < 3; d++) add_item(s, middle, d, 1);
    add_item(s, group_end, 0, 0);
    add_item(s, end, 0, 0);
}

static bool share_group(const search *s, const touch *a, const touch *b) {
    for (int d = 0; d < 3; d++)
        if (s->ids[a->item][d] / s->shape->local[d] != s->ids[b->item][d] / s->shape->local[d]) return false;
    return true;
}

static bool are_unordered(const search *s, const touch *a, const touch *b) {
    if (a->item == b->item || !a->is_certain || !b->is_certain) return false;
    return share_group(s, a, b) ? a->epoch == b->epoch : a->object->space != SPACE_LOCAL && !s->item->may_wait;
}

static bool same_place(const touch *a, const touch *b) {
    return a->object->memory == b->object->memory && a->offset == b->offset && a->type->size == b->type->size;
}

static bool store_the_same(const touch *a, const touch *b) { return a->value.bits == b->value.bits; }

static bool certainly_differ(const touch *a, const touch *b) {
    if (!is_sure(a->value) || !is_sure(b->value) || a->type != b->type || is_pointer(a->type)) return false;
    return is_real(a->type) && !(a->value.bits << 1) && !(b->value.bits << 1) ? false : !store_the_same(a, b);
}

/* What an item does to a cell around one of its touches. */
typedef struct history {
    bool has_read, has_used; /* before it; the second with no barrier between */
    bool has_written, has_just_written;
    const touch *next_write; /* certain, and before the next barrier */
    size_t writes;           /* between the same barriers */
} history;

static history history_of(cell c, const touch *at) {
    history h = {0};
    for (const touch **each = c.first; each < c.end; each++) {
        const touch *t = *each;
        bool is_near = t->epoch == at->epoch;
        if (t->item != at->item) continue;
        h.writes += t->is_write && is_near;
        if (t > at && t->is_write && t->is_certain && is_near && !h.next_write) h.next_write = t;
        if (t >= at) continue;
        h.has_read |= !t->is_write;
        h.has_used |= t->is_used && is_near;
        h.has_written |= t->is_write;
        h.has_just_written |= t->is_write && is_near;
    }
    return h;
}

static bool is_from_cell(const search *s, const touch *write) {
    return write->value.read && same_place(&s->touches[write->value.read - 1], write);
}

/* As `min` does in the pivot's row of Floyd-Warshall, which every other row reads meanwhile. */
static bool may_change_nothing(const search *s, const touch *write, history before) {
    return is_from_cell(s, write) || (write->value.is_vague && before.has_read && write->object->space != SPACE_LOCAL);
}

/* Whether the reader stores that value too, or the writer has put it there before a barrier. */
static bool is_agreed_value(const search *s, cell c, const touch *write, const touch *read) {
    for (const touch **each = c.first; each < c.end; each++) {
        const touch *t = *each;
        bool is_earlier = t->item == write->item && t < write && t->epoch != write->epoch && share_group(s, t, read);
        if (t->is_write && store_the_same(t, write) && (t->item == read->item || is_earlier)) return true;
    }
    return false;
}

/* Each group may fill in the same values for itself, and read them after a barrier. So this runs the item that has the
 * writer's place in the reader's group. */
static bool group_may_write_first(search *s, const touch *write, const touch *read) {
    item *it = s->item;
    const uint64_t *local = s->shape->local;
    uint64_t id[3];
    for (int d = 0; d < 3; d++) id[d] = s->ids[read->item][d] / local[d] * local[d] + s->ids[write->item][d] % local[d];
    if (!read->epoch || !memcmp(id, s->ids[read->item], sizeof id)) return false;
    if (s->twins++ >= MOST_TWINS) return true;
    size_t first = it->touches.count;
    it->awaited_epoch = read->epoch;
    it->has_arrived = false;
    run_item(it, s->count + s->twins, id);
    for (const touch *t = it->touches.items + first; t < it->touches.items + it->touches.count; t++)
        if (t->is_write && same_place(t, write)) return true;
    return !it->has_arrived || it->may_wait;
}

static conflict_kind judge_read(search *s, cell c, const touch *write, const touch *read) {
    if (!read->is_used || (write->value.is_copy && is_from_cell(s, write))) return NO_CONFLICT;
    s->comparisons += (int)(c.end - c.first);
    history writer = history_of(c, write), reader = history_of(c, read);
    bool may_keep = may_change_nothing(s, write, writer), is_in_group = share_group(s, write, read);
    if (writer.has_used && reader.next_write) {
        bool is_one_value = store_the_same(write, reader.next_write) && (may_keep || is_known(write->value));
        return is_one_value ? NO_CONFLICT : LOST_UPDATE;
    }
    bool is_local = write->object->space == SPACE_LOCAL;
    if (may_keep && !(is_local && writer.writes > 1)) return NO_CONFLICT; /* but a reduction's steps do change it */
    if (!is_local && read->op->is_volatile) return NO_CONFLICT;           /* it is meant to listen */
    if (read->may_follow_own || (is_in_group ? reader.has_just_written : reader.has_written)) return NO_CONFLICT;
    if (is_agreed_value(s, c, write, read)) return NO_CONFLICT;
    return !is_in_group && group_may_write_first(s, write, read) ? NO_CONFLICT : STALE_READ;
}

static void judge_cell(search *s, cell c, conflict *found) {
    for (const touch **write = c.first; write < c.end; write++)
        for (const touch **other = c.first; (*write)->is_write && other < c.end; other++) {
            if (++s->comparisons > MOST_COMPARISONS) return;
            if (!are_unordered(s, *write, *other)) continue;
            conflict_kind kind = !(*other)->is_write                ? judge_read(s, c, *write, *other)
                                 : certainly_differ(*write, *other) ? TWO_VALUES
                                                                    : NO_CONFLICT;
            if (kind <= found->kind) continue;
            *found = (conflict){kind, **write, **other, .is_in_group = share_group(s, *write, *other)};
            memcpy(found->writer, s->ids[(*write)->item], sizeof found->writer);
            memcpy(found->other_item, s->ids[(*other)->item], sizeof found->other_item);
        }
}

#define ORDER(a, b) ((a) < (b) ? -1 : 1)

static int by_place(const void *first, const void *second) {
    const touch *a = *(const touch *const *)first, *b = *(const touch *const *)second;
    if (a->object->memory != b->object->memory) return ORDER(a->object->memory, b->object->memory);
    if (a->offset != b->offset) return ORDER(a->offset, b->offset);
    return a->type->size != b->type->size ? ORDER(a->type->size, b->type->size) : ORDER(a, b);
}

conflict find_conflict_of_items(arena *a, const race_request *request) {
    search s = {new_item(a, request), request->shape, .count = 0};
    conflict found = {0};
    pick_items(&s);
    for (uint32_t i = 0; i < s.count && s.count > 1; i++) run_item(s.item, i, s.ids[i]);
    size_t count = s.item->touches.count;
    const touch **sorted = ARENA_NEW(a, const touch *, count);
    s.touches = s.item->touches.items;
    for (size_t i = 0; i < count; i++) sorted[i] = &s.touches[i];
    qsort((void *)sorted, count, sizeof(const touch *), by_place);
    for (cell c = {sorted, sorted}; c.first < sorted + count && found.kind != LOST_UPDATE; c.first = c.end) {
        while (c.end < sorted + count && same_place(*c.first, *c.end)) c.end++;
        if ((*c.first)->item != c.end[-1]->item) judge_cell(&s, c, &found);
    }
    return found;
}
