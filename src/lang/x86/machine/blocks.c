/* Builds control. A label's dominator is the deepest block that is in sight from all the jumps to it so far. */
#include "lang/x86/machine/ir.h"

enum { MOST_REMOTENESS = 3, MOST_SPLIT_TESTS = 2 };

static bool dominates(const m_builder *b, const block *x) {
    return x->depth < b->dominators.count && b->dominators.items[x->depth] == x;
}

bool m_is_in_sight(const m_builder *b, const inst *n) { return !n->block || dominates(b, n->block); }

block *m_label(m_builder *b, size_t count) {
    block *label = ARENA_NEW(b->arena, block, 1);
    label->value_count = count;
    label->tail = &label->first;
    return label;
}

static void start_block(m_builder *b, block *own) {
    own->order = b->last ? b->last->order + 1 : 1;
    own->depth = own->dominator ? own->dominator->depth + 1 : 0;
    own->loop = b->loop;
    own->loop_depth = b->loop ? b->loop->loop_depth : 0;
    own->is_cold = b->coldness;
    own->remoteness = (uint8_t)MIN(b->remoteness, MOST_REMOTENESS);
    while (b->dominators.count <= own->depth) ARENA_PUSH(b->arena, b->dominators, NULL);
    b->dominators.count = own->depth + 1;
    for (block *x = own; x && !dominates(b, x); x = x->dominator) b->dominators.items[x->depth] = x;
    *(b->last ? &b->last->next : &b->first) = own;
    b->at = b->last = own;
}

void m_start_unreached(m_builder *b, block *dominator) {
    block *own = m_label(b, 0);
    own->dominator = dominator;
    start_block(b, own);
}

static edge *add_edge(m_builder *b, block *to, inst *const *values) {
    edge *e = ARENA_NEW(b->arena, edge, 1);
    *e = (edge){b->at, to, .next = to->entries};
    if (to->value_count) e->values = arena_copy(b->arena, values, to->value_count * sizeof *values);
    to->entries = e;
    if (!to->dominator) to->dominator = b->at;
    while (!to->order && !dominates(b, to->dominator)) to->dominator = to->dominator->dominator;
    return e;
}

void m_jump(m_builder *b, block *to, inst *const *values) {
    if (b->at) b->at->onward = add_edge(b, to, values);
    b->at = NULL;
}

block *m_split(m_builder *b) {
    block *ended = b->at, *next = m_label(b, 0);
    m_jump(b, next, NULL);
    start_block(b, next);
    return ended;
}

static void branch(m_builder *b, inst *test, bool truth, block *to, inst *const *values, int depth) {
    uint64_t bits;
    if (m_is_number(b, test, F_BOOL, &bits) && bits != truth) return;
    if (m_inverted(b, F_BOOL, test)) return branch(b, m_inverted(b, F_BOOL, test), !truth, to, values, depth);
    if (depth && (test->op == I_and_ || test->op == I_or_) && !m_is_hoisted(b, test)) {
        bool decides = test->op == I_or_;
        block *past = m_label(b, 0);
        branch(b, test->in[IN_A], decides, decides == truth ? to : past, values, depth - 1);
        branch(b, test->in[IN_B], truth, to, values, depth - 1);
        m_place(b, past, NULL);
        return;
    }
    x86_condition condition;
    inst key = {.in[IN_C] = m_flags(b, test, &condition), .op = I_BRANCH};
    key.number = condition ^ !truth;
    m_effect(b, key);
    b->at->taken = add_edge(b, to, values);
    m_split(b);
}

void m_jump_if(m_builder *b, inst *test, bool truth, block *to, inst *const *values) {
    branch(b, test, truth, to, values, MOST_SPLIT_TESTS);
}

static inst *add_phi(m_builder *b, size_t place, const inst *like) {
    return m_append(b, b->at,
                    m_key(I_PHI, like->bank, like->bank == GENERAL ? 8 : like->size, 0, NULL, NULL, (int64_t)place));
}

/* A value that no path has set is NULL. */
static inst *merge(m_builder *b, const block *label, size_t place) {
    inst *first = label->entries->values[place], *widest = first;
    bool differs = false;
    for (const edge *e = label->entries->next; e; e = e->next) {
        inst *own = e->values[place];
        differs |= own != first;
        if (own && (!widest || own->size > widest->size)) widest = own;
    }
    return differs && widest ? add_phi(b, place, widest) : first;
}

static bool only_goes_on(const m_builder *b, const edge *e) {
    const block *from = e->from;
    return !e->next && from == b->last && from->onward == e && !from->taken && from->loop == b->loop &&
           from->is_cold == !!b->coldness && from->remoteness == MIN(b->remoteness, MOST_REMOTENESS);
}

bool m_place(m_builder *b, block *label, inst **values) {
    if (!label->entries) return b->at;
    m_jump(b, label, values);
    if (only_goes_on(b, label->entries))
        b->at = b->last, b->at->onward = NULL;
    else
        start_block(b, label);
    for (size_t i = 0; values && i < label->value_count; i++) values[i] = merge(b, label, i);
    return true;
}

block *m_begin_loop(m_builder *b, size_t count, inst **values, const bool *changes, block *dominator) {
    block *header = m_label(b, count);
    m_jump(b, header, values);
    if (dominator) header->dominator = dominator;
    start_block(b, header);
    if (b->loop) b->loop->has_inner_loop = true;
    header->outer = b->loop;
    header->loop_depth++;
    b->loop = header->loop = header;
    if (!dominator) ARENA_PUSH(b->arena, b->loops, header);
    for (size_t i = 0; i < count; i++)
        if (values[i] && (!changes || changes[i])) values[i] = add_phi(b, i, values[i]);
    b->epoch++;
    return header;
}

void m_end_loop(m_builder *b, block *header) {
    header->last = b->last;
    b->loop = header->outer;
    b->loops.count -= b->loops.count && b->loops.items[b->loops.count - 1] == header;
    if (b->at) m_split(b);
}

detour m_detour(m_builder *b, likelihood of_other, size_t count) {
    return (detour){m_label(b, 0), m_label(b, 0), m_label(b, count), of_other, b->floor};
}

/* The other way comes first, so that what only it needs is dead along the usual one. */
bool m_begin_other(m_builder *b, detour *d) {
    if (!d->other->entries) return false;
    m_jump(b, d->usual, NULL);
    if (d->likelihood == RARE) b->coldness++, b->floor = b->loops.count;
    b->remoteness += d->likelihood != AS_LIKELY;
    return m_place(b, d->other, NULL);
}

void m_end_other(m_builder *b, detour *d, inst *const *values) {
    m_jump(b, d->done, values);
    b->coldness -= d->likelihood == RARE;
    b->remoteness -= d->likelihood != AS_LIKELY;
    b->floor = d->floor;
    m_place(b, d->usual, NULL);
}
