/* How each value differs between lanes, and where lanes part ways. Starts from the best case and gives ground. */
#include "lang/lanes/lanes.h"

static const facts varying = {.is_known = true, .varies = true};

static int zeros_of(const lanes_kernel *l, const node *n) {
    return !is_constant(n) ? l->facts[n->id].zeros : n->bits ? MIN(__builtin_ctzll(n->bits), 31) : 31;
}

static int zeros_in_every_lane(const lanes_kernel *l, const node *n) {
    uint64_t bits = 1ULL << zeros_of(l, n);
    for (int k = 0; facts_of(l, n).pattern && k < lane_count(l); k++)
        bits |= (uint64_t)facts_of(l, n).pattern->offset[k];
    return __builtin_ctzll(bits);
}

static facts all_facts(const lanes_kernel *l, const node *n) {
    facts f = facts_of(l, n);
    f.zeros = (uint8_t)zeros_of(l, n);
    return f;
}

static facts meet(lanes_kernel *l, facts a, facts b, flat_type t) {
    if (!a.is_known || !b.is_known) return a.is_known ? a : b;
    if (a.varies == b.varies && a.pattern == b.pattern)
        return (facts){true, a.varies, a.pattern, .zeros = MIN(a.zeros, b.zeros)};
    pattern p = pattern_in(l, a), other = pattern_in(l, b), apart = p;
    add_pattern(l, &apart, &other, UINT64_MAX);
    part_lanes(l, &p, &apart, true);
    memcpy(other.leader, p.leader, sizeof p.leader);
    int zeros = facts_with(l, other, t, b.zeros).zeros;
    return facts_with(l, p, t, MIN(a.zeros, zeros));
}

static facts shape_of_phi(lanes_kernel *l, const node *phi) {
    const node *construct = phi->target;
    if (l->facts[construct->id].diverges) return varying;
    facts shape = phi->args[0] ? all_facts(l, phi->args[0]) : (facts){0};
    for (size_t i = 0; i < construct->leaves.count; i++)
        shape = meet(l, shape, all_facts(l, construct->leaves.items[i]->values.items[phi->last_id]), phi->type);
    return shape;
}

/* Gangs start at multiples of their sizes: within a group always, and within the range if ids are small. */
static facts shape_of_index(lanes_kernel *l, const node *n) {
    pattern p = {0};
    if (n->index != B_GLOBAL_ID && n->index != B_LOCAL_ID) return facts_with(l, p, n->type, 0);
    int d = (int)n->bits;
    for (int k = 0; k < lane_count(l); k++) p.offset[k] = d == LANE_NUMBER ? k : place_in_gang(l->code.shape, k, d);
    if (d == LANE_NUMBER) return facts_with(l, p, n->type, 31);
    uint32_t step = l->code.shape.items[d];
    if (n->index == B_GLOBAL_ID && runs_in_groups(&l->flat)) step |= MAX(l->launch.local[d], 1);
    if (n->index == B_GLOBAL_ID && !(l->launch.premises & HAS_SMALL_IDS)) step = 1;
    return facts_with(l, p, n->type, __builtin_ctz(step));
}

/* The low bits that hold the offsets, if those never carry into the leaders' bits; else -1. */
static int bits_of_offsets(const lanes_kernel *l, const node *n) {
    uint64_t all = 0;
    for (int k = 0; facts_of(l, n).pattern && k < lane_count(l); k++)
        all |= (uint64_t)facts_of(l, n).pattern->offset[k];
    int bits = all ? 64 - __builtin_clzll(all) : 0;
    return bits <= zeros_of(l, n) ? bits : -1;
}

/* Operations that treat a leader's bits and the offsets' bits apart, such as id / 8 and id % 8. */
static bool works_on_bits(lanes_kernel *l, const node *n, facts *out) {
    const node *x = n->args[0];
    if (!n->args[1] || !is_constant(n->args[1]) || !is_whole_number(n->type) || bits_of_offsets(l, x) < 0) return false;
    uint64_t c = n->args[1]->bits, low = (1ULL << bits_of_offsets(l, x)) - 1;
    node_code code = n->code;
    bool is_unsigned = code == N_UDIV || code == N_UREM || (limit_of(l, x) && c < INT32_MAX);
    if (code >= N_DIV && code <= N_UREM && is_unsigned && c && !(c & (c - 1))) {
        c = code >= N_REM ? c - 1 : (uint64_t)__builtin_ctzll(c);
        code = code >= N_REM ? N_AND : N_USHR;
    }
    if (code != N_AND && code != N_OR && code != N_XOR && code != N_SHR && code != N_USHR) return false;
    pattern p = pattern_in(l, facts_of(l, x));
    for (int k = 0; k < lane_count(l); k++) {
        uint64_t own = (uint64_t)p.offset[k];
        p.offset[k] = (int64_t)(code == N_AND   ? own & c
                                : code == N_OR  ? own | (c & low)
                                : code == N_XOR ? own ^ (c & low)
                                                : own >> c);
    }
    int zeros = zeros_of(l, x);
    if (code == N_AND && !(c >> zeros)) zeros = 31;
    if (code == N_OR || code == N_XOR) zeros = MIN(zeros, __builtin_ctzll((c & ~low) | 1ULL << 31));
    *out = facts_with(l, p, n->type, code == N_SHR || code == N_USHR ? MAX(zeros - (int)c, 0) : zeros);
    return true;
}

static facts scaled(lanes_kernel *l, const node *n, uint64_t scale) {
    pattern p = {0}, x = pattern_in(l, facts_of(l, n->args[0]));
    add_pattern(l, &p, &x, scale);
    return facts_with(l, p, n->type, zeros_of(l, n->args[0]) + __builtin_ctzll(scale | 1ULL << 31));
}

/* Lanes with the same operands have the same result. */
static facts shape_of_any(lanes_kernel *l, const node *n) {
    pattern p = {0};
    for (int i = 0; i < 3 && n->args[i]; i++) {
        if (is_uniform(l, n->args[i])) continue;
        int bits = bits_of_offsets(l, n->args[i]);
        bool offsets_decide_nothing = (n->code == N_LT || n->code == N_ULT) && !i &&
                                      is_whole_number(n->args[0]->type) && bits >= 0 &&
                                      zeros_in_every_lane(l, n->args[1]) >= bits;
        pattern own = pattern_in(l, facts_of(l, n->args[i]));
        part_lanes(l, &p, &own, !offsets_decide_nothing);
    }
    bool multiplies = n->code == N_MUL && is_whole_number(n->type);
    return facts_with(l, p, n->type,
                      multiplies ? zeros_in_every_lane(l, n->args[0]) + zeros_in_every_lane(l, n->args[1]) : 0);
}

static bool has_unknown_operand(const lanes_kernel *l, const node *n) {
    for (int i = 0; i < 3 && n->args[i]; i++)
        if (facts_of(l, n->args[i]).varies && !facts_of(l, n->args[i]).pattern) return true;
    return false;
}

static facts shape_of(lanes_kernel *l, const node *n) {
    if (n->code == N_PHI) return shape_of_phi(l, n);
    if (n->code == N_INDEX) return shape_of_index(l, n);
    if (n->code == N_FOLD) return (facts){.is_known = true};
    if (n->code == N_ATOMIC || (n->code == N_LOAD && n->access.space == SPACE_PRIVATE))
        return (facts){.is_known = true, .varies = l->has_items_in_lanes};
    /* An idle lane loads nothing, so it cannot lead. Within a part, several leaders count only if all lanes run. */
    if (n->code == N_LOAD && l->parts > 1 && !is_uniform(l, n->args[0])) return varying;
    if (has_unknown_operand(l, n)) return varying;
    if (!is_whole_number(n->type) || !n->args[0]) return shape_of_any(l, n);
    const node *x = n->args[0], *y = n->args[1];
    facts found;
    if (works_on_bits(l, n, &found)) return found;
    if (y && (n->code == N_ADD || n->code == N_SUB)) {
        pattern p = pattern_in(l, facts_of(l, x)), other = pattern_in(l, facts_of(l, y));
        add_pattern(l, &p, &other, n->code == N_ADD ? 1 : UINT64_MAX);
        return facts_with(l, p, n->type, MIN(zeros_of(l, x), zeros_of(l, y)));
    }
    if (y && (n->code == N_MUL || n->code == N_SHL) && is_constant(y))
        return scaled(l, n, n->code == N_MUL ? y->bits : 1ULL << y->bits);
    if ((n->code == N_CONVERT || n->code == N_UCONVERT) && is_whole_number(x->type) &&
        (n->type == F_U32 || limit_of(l, x) || bits_of_offsets(l, x) >= 0))
        return scaled(l, n, 1);
    if (y && n->args[2] && n->code == N_SELECT && is_uniform(l, x))
        return meet(l, all_facts(l, y), all_facts(l, n->args[2]), n->type);
    return shape_of_any(l, n);
}

/* Lanes reach a block's end apart if others can be waiting anywhere between a leave and it. */
static bool note_leave(lanes_kernel *l, const node *leave) {
    bool splits = false;
    for (const node *c = leave->scope; c != leave->target; c = c->scope) {
        splits |= c->code == N_IF ? facts_of(l, c->args[0]).varies : l->facts[c->id].diverges;
        l->facts[c->id].is_bypassed = true;
    }
    facts *target = &l->facts[leave->target->id];
    if (!splits || target->diverges) return false;
    return target->diverges = true;
}

static bool update(lanes_kernel *l, const node *n) {
    facts *f = &l->facts[n->id], old = *f, now = meet(l, old, shape_of(l, n), n->type);
    *f = (facts){now.is_known, now.varies, now.pattern, now.zeros, .limit = find_limit(l, n)};
    return old.is_known != now.is_known || old.varies != now.varies || old.pattern != now.pattern ||
           old.zeros != now.zeros;
}

static bool update_phis(lanes_kernel *l, const node *construct) {
    bool changed = false;
    for (size_t i = 0; i < construct->values.count; i++)
        if (construct->values.items[i]) changed |= update(l, construct->values.items[i]);
    return changed;
}

static bool update_list(lanes_kernel *l, const node *first) {
    bool changed = false;
    for (const node *n = first; n; n = n->next) {
        if (n->code == N_LOOP) changed |= update_phis(l, n);
        changed |= n->code == N_LEAVE ? note_leave(l, n) : n->type ? update(l, n) : update_list(l, n->body);
        if (n->code == N_BLOCK) changed |= update_phis(l, n);
    }
    return changed;
}

void find_shapes(lanes_kernel *l) {
    l->facts = ARENA_NEW(l->arena, facts, l->flat.nodes.count);
    if (l->why_scalar) return;
    for (uint32_t i = 0; i < l->flat.body->id; i++) update(l, l->flat.nodes.items[i]);
    while (update_list(l, l->flat.body)) continue;
}

/* Joining two masks only to take them apart again is dear. */
void find_halves(lanes_kernel *l) {
    for (size_t i = 0; i < l->flat.nodes.count; i++) {
        const node *n = l->flat.nodes.items[i];
        facts *own = &l->facts[i];
        if (n->type != F_BOOL || !own->varies || own->is_saved || n->code < N_AND || n->code > N_NOT) continue;
        own->is_in_halves = halves_of(n->args[0]) == 2 || facts_of(l, n->args[0]).is_in_halves ||
                            (n->args[1] && facts_of(l, n->args[1]).is_in_halves);
    }
}

static bool add_terms(const lanes_kernel *l, address *a, const node *n, uint64_t scale, int depth) {
    bool opens = facts_of(l, n).varies && depth;
    if (opens && (n->code == N_ADD || n->code == N_SUB))
        return add_terms(l, a, n->args[0], scale, depth - 1) &&
               add_terms(l, a, n->args[1], n->code == N_ADD ? scale : -scale, depth - 1);
    if (opens && (n->code == N_MUL || n->code == N_SHL) && is_constant(n->args[1]))
        return add_terms(l, a, n->args[0], n->code == N_MUL ? scale * n->args[1]->bits : scale << n->args[1]->bits,
                         depth - 1);
    if (a->count == COUNT_OF(a->terms)) return false;
    bool extends = opens && is_extension(n);
    a->terms[a->count++] = (term){extends ? n->args[0] : n, (int64_t)scale, extends ? n->code : 0};
    return true;
}

address split_address(const lanes_kernel *l, const node *at) {
    address a = {0};
    return add_terms(l, &a, at, 1, 16) ? a : (address){{{at, 1, 0}}, 1};
}
