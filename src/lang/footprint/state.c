/* States of the abstract machine: paths, private memory, and what happens where control flow joins. */
#include "lang/footprint/machine.h"

enum { MOST_SLOTS = 192 };

state copy_state(machine *m, state s) {
    uint32_t count = m->frame.relevance->cell_count;
    m->algebra->effort -= count / 16;
    s.cells = arena_copy(m->arena, s.cells, count * sizeof(const value *));
    return s;
}

static uint32_t length_of(const path *p) { return p ? p->length : 0; }

bool extend_path(machine *m, const path **p, const condition *c, bool is_fact) {
    const guard *guards = guards_of(*p);
    if (!assume(m->algebra, &guards, c)) return false;
    if (c->kind != C_TRUE) *p = arena_copy(m->arena, &(path){*p, c, is_fact, length_of(*p) + 1, guards}, sizeof(path));
    return true;
}

const targets *single_target(machine *m, const variable *v) {
    return arena_copy(m->arena, &(targets){.count = 1, .items = {v}}, sizeof(targets));
}

/* Returns `a` itself if it already holds all of `b`. */
const targets *join_targets(machine *m, const targets *a, const targets *b) {
    if (a == b || a->anything) return a;
    targets all = *a;
    all.anything = b->anything;
    for (uint32_t i = 0; i < b->count; i++) {
        uint32_t at = 0;
        while (at < all.count && all.items[at] != b->items[i]) at++;
        if (at == COUNT_OF(all.items))
            all.anything = true;
        else if (at == all.count)
            all.items[all.count++] = b->items[i];
    }
    return all.count == a->count && !all.anything ? a : arena_copy(m->arena, &all, sizeof all);
}

bool same_value(value a, value b) { return same_form(a.form, b.form) && a.targets == b.targets; }

const slot *find_slot(const slot *slots, const variable *v, int64_t offset) {
    while (slots && (slots->variable != v || slots->offset != offset)) slots = slots->next;
    return slots;
}

static const slot **append_slot(machine *m, const slot **tail, slot s) {
    slot *copy = arena_copy(m->arena, &s, sizeof s);
    copy->next = NULL;
    *tail = copy;
    m->algebra->effort--;
    return &copy->next;
}

static bool overlaps(const slot *s, const variable *v, byte_range bytes) {
    return !v || (s->variable == v && s->offset < bytes.end && s->offset + s->type->size > bytes.start);
}

void forget_slots(machine *m, const variable *v, byte_range bytes) {
    const slot *last = NULL, *kept = NULL, **tail = &kept;
    size_t count = 0;
    for (const slot *s = m->now.slots; s; s = s->next, count++)
        if (overlaps(s, v, bytes) || count >= MOST_SLOTS) last = s;
    if (!last) return;
    size_t room = count > MOST_SLOTS ? MOST_SLOTS * 3 / 4 : count; /* when full, the oldest go */
    for (const slot *s = m->now.slots; s != last && room; s = s->next, room--)
        if (!overlaps(s, v, bytes)) tail = append_slot(m, tail, *s);
    *tail = last->next;
    m->now.slots = kept;
}

void set_slot(machine *m, const variable *v, int64_t offset, const type *t, value content) {
    forget_slots(m, v, (byte_range){offset, offset + t->size});
    m->now.slots = arena_copy(m->arena, &(slot){m->now.slots, v, offset, t, content}, sizeof(slot));
}

static value join_values(machine *m, const condition *from_a, value a, value b) {
    return (value){choice(m->algebra, from_a, a.form, b.form),
                   a.targets ? join_targets(m, a.targets, b.targets) : NULL};
}

static const slot *join_slots(machine *m, const condition *from_a, const slot *a, const slot *b) {
    const slot *joined = NULL, **tail = &joined;
    if (a == b) return a;
    for (; a; a = a->next) {
        const slot *other = find_slot(b, a->variable, a->offset);
        if (other == a) { /* the rest is shared */
            *tail = a;
            break;
        }
        if (other && same_type(other->type, a->type))
            tail = append_slot(
                m, tail, (slot){NULL, a->variable, a->offset, a->type, join_values(m, from_a, a->value, other->value)});
    }
    return joined;
}

static const condition *conditions_since(machine *m, const path *p, const path *start) {
    const condition *all = truth(true);
    for (; p != start; p = p->before)
        if (!p->is_fact) all = both(m->algebra, p->condition, all);
    return all;
}

/* Two paths part at a branch, so at most one of them is taken, and a's conditions tell which. */
state join_states(machine *m, state a, state b) {
    if (!a.cells || !b.cells) return a.cells ? a : b;
    const path *shared = a.path, *other = b.path;
    while (shared != other)
        if (length_of(shared) > length_of(other))
            shared = shared->before;
        else
            other = other->before;
    const condition *from_a = conditions_since(m, a.path, shared), *from_b = conditions_since(m, b.path, shared);
    const condition *arrives = from_a == from_b->opposite ? truth(true) : either(m->algebra, from_a, from_b);
    if (from_b->size < from_a->size) from_a = from_b->opposite;

    const function_relevance *r = m->frame.relevance;
    for (uint32_t i = 0; i < r->cell_count; i++) {
        if (!a.cells[i]) a.cells[i] = b.cells[i]; /* reading what was never set is undefined */
        if (!b.cells[i] || a.cells[i] == b.cells[i]) continue;
        value *lanes = ARENA_NEW(m->arena, value, r->cell_lanes[i]);
        for (int lane = 0; lane < r->cell_lanes[i]; lane++)
            lanes[lane] = join_values(m, from_a, a.cells[i][lane], b.cells[i][lane]);
        a.cells[i] = lanes;
    }
    a.slots = join_slots(m, from_a, a.slots, b.slots);
    a.path = shared;
    return extend_path(m, &a.path, arrives, false) ? a : (state){0};
}
