/* How each value differs between lanes, and where lanes part ways. Starts from the best case and gives ground. */
#include "lang/emit/printer.h"

#include "base/native.h"

static const facts varying = {.is_known = true, .varies = true};

static facts linear(flat_type t, uint64_t stride) {
    return (facts){.is_known = true, .stride = t == F_U32 ? (int32_t)stride : (int64_t)stride};
}

static facts meet(facts a, facts b) {
    if (!a.is_known || !b.is_known) return a.is_known ? a : b;
    return a.varies || b.varies || a.stride != b.stride ? varying : a;
}

static facts shape_of_phi(const printer *p, const node *phi) {
    const node *construct = phi->target;
    if (p->facts[construct->id].diverges) return varying;
    facts shape = phi->args[0] ? facts_of(p, phi->args[0]) : (facts){0};
    for (size_t i = 0; i < construct->leaves.count; i++)
        shape = meet(shape, facts_of(p, construct->leaves.items[i]->values.items[phi->last_id]));
    return shape;
}

static uint64_t limit_of(const printer *p, const node *n) {
    if (!is_constant(n)) return p->facts[n->id].limit;
    return n->bits < INT32_MAX ? n->bits + 1 : 0;
}

/* Local ids are small, and what is made of them cannot wrap. */
static uint32_t find_limit(const printer *p, const node *n) {
    if (n->code == N_INDEX) return n->index == B_LOCAL_ID || n->index == B_LOCAL_SIZE ? 2 * NATIVE_GROUP_ITEMS : 0;
    if (!is_whole_number(n->type) || n->code < N_ADD || n->code > N_UCONVERT || !is_whole_number(n->args[0]->type))
        return 0;
    uint64_t x = limit_of(p, n->args[0]), y = n->args[1] ? limit_of(p, n->args[1]) : 0, limit = 0;
    if (n->code == N_CONVERT || n->code == N_UCONVERT || n->code == N_USHR) limit = x;
    if (x && y)
        limit = n->code == N_ADD ? x + y : n->code == N_MUL ? x * y : n->code == N_SHL && y < 32 ? x << y : limit;
    return limit < INT32_MAX ? (uint32_t)limit : 0;
}

static facts shape_of(const printer *p, const node *n) {
    if (n->code == N_PHI) return shape_of_phi(p, n);
    if (n->code == N_INDEX) return linear(n->type, (n->index == B_GLOBAL_ID || n->index == B_LOCAL_ID) && !n->bits);
    if (n->code == N_ATOMIC || (n->code == N_LOAD && n->access.space == SPACE_PRIVATE)) return varying;
    uint64_t strides[3] = {0};
    for (int i = 0; i < 3 && n->args[i]; i++) {
        if (facts_of(p, n->args[i]).varies) return varying;
        strides[i] = (uint64_t)facts_of(p, n->args[i]).stride;
    }
    if (!(strides[0] | strides[1] | strides[2])) return linear(n->type, 0);
    bool by_constant = n->args[1] && is_constant(n->args[1]);
    switch (n->code) {
    case N_ADD: return linear(n->type, strides[0] + strides[1]);
    case N_SUB: return linear(n->type, strides[0] - strides[1]);
    case N_MUL: return by_constant ? linear(n->type, strides[0] * n->args[1]->bits) : varying;
    case N_SHL: return by_constant ? linear(n->type, strides[0] << n->args[1]->bits) : varying;
    case N_CONVERT:
    case N_UCONVERT: return n->type == F_U32 || find_limit(p, n) ? linear(n->type, strides[0]) : varying;
    case N_SELECT: return strides[1] == strides[2] ? linear(n->type, strides[1]) : varying;
    default: return varying;
    }
}

/* Lanes reach a block's end apart if others can be waiting anywhere between a leave and it. */
static bool note_leave(printer *p, const node *leave) {
    bool splits = false;
    for (const node *c = leave->scope; c != leave->target; c = c->scope) {
        splits |= c->code == N_IF ? facts_of(p, c->args[0]).varies : p->facts[c->id].diverges;
        p->facts[c->id].is_bypassed = true;
    }
    facts *target = &p->facts[leave->target->id];
    if (!splits || target->diverges) return false;
    return target->diverges = true;
}

static bool update(printer *p, const node *n) {
    facts old = p->facts[n->id], now = p->facts[n->id] = meet(old, shape_of(p, n));
    p->facts[n->id].limit = find_limit(p, n);
    return old.is_known != now.is_known || old.varies != now.varies;
}

static bool update_phis(printer *p, const node *construct) {
    bool changed = false;
    for (size_t i = 0; i < construct->values.count; i++)
        if (construct->values.items[i]) changed |= update(p, construct->values.items[i]);
    return changed;
}

static bool update_list(printer *p, const node *first) {
    bool changed = false;
    for (const node *n = first; n; n = n->next) {
        if (n->code == N_LOOP) changed |= update_phis(p, n);
        changed |= n->code == N_LEAVE ? note_leave(p, n) : n->type ? update(p, n) : update_list(p, n->body);
        if (n->code == N_BLOCK) changed |= update_phis(p, n);
    }
    return changed;
}

void find_shapes(printer *p) {
    for (uint32_t i = 0; i < p->kernel->body->id; i++) update(p, p->kernel->nodes.items[i]);
    while (update_list(p, p->kernel->body)) continue;
}

static bool add_terms(const printer *p, address *a, const node *n, uint64_t scale, int depth) {
    bool opens = facts_of(p, n).varies && depth;
    if (opens && (n->code == N_ADD || n->code == N_SUB))
        return add_terms(p, a, n->args[0], scale, depth - 1) &&
               add_terms(p, a, n->args[1], n->code == N_ADD ? scale : -scale, depth - 1);
    if (opens && (n->code == N_MUL || n->code == N_SHL) && is_constant(n->args[1]))
        return add_terms(p, a, n->args[0], n->code == N_MUL ? scale * n->args[1]->bits : scale << n->args[1]->bits,
                         depth - 1);
    if (a->count == COUNT_OF(a->terms)) return false;
    bool extends = opens && (n->code == N_CONVERT || n->code == N_UCONVERT) && n->args[0]->type == F_U32;
    a->terms[a->count++] = (term){extends ? n->args[0] : n, (int64_t)scale, extends ? n->code : 0};
    return true;
}

address split_address(const printer *p, const node *at) {
    address a = {0};
    return add_terms(p, &a, at, 1, 16) ? a : (address){{{at, 1, 0}}, 1};
}
