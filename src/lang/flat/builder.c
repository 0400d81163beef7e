#include "lang/flat/builder.h"

#include "lang/source_limits.h"

enum { FIRST_BUCKETS = 1024, ENTRIES_IN_A_NODE = 16 };

builder start_builder(arena *a, place at) {
    return (builder){.arena = a,
                     .tail = ARENA_NEW(a, node *, 1),
                     .at = at,
                     .table = ARENA_NEW(a, node *, FIRST_BUCKETS),
                     .buckets = FIRST_BUCKETS};
}

void count_entries(builder *b, size_t entries) {
    b->entries += entries;
    if (b->count + b->entries / ENTRIES_IN_A_NODE >= MOST_FLAT_NODES)
        error_at(b->arena, b->at, "with its calls inlined, the kernel is past the limit of %d operations",
                 MOST_FLAT_NODES);
}

static node *new_node(builder *b, const node *n) {
    count_entries(b, 0);
    node *made = arena_copy(b->arena, n, sizeof *n);
    made->id = ++b->count;
    made->at = b->at;
    return made;
}

node *append(builder *b, node n) {
    node *made = *b->tail = new_node(b, &n);
    made->scope = b->scope;
    b->tail = &made->next;
    return made;
}

bool is_in_sight(const node *n) {
    const node *scope = n->scope;
    while (scope && scope->is_spliced) scope = scope->scope;
    return !scope || !scope->is_closed;
}

/* The link to the equal node, or the one at the end of its bucket. */
static node **link_to(const builder *b, const node *n) {
    uint64_t key[] = {n->code | n->type << 8 | n->index << 16, n->bits, (uintptr_t)n->args[0], (uintptr_t)n->args[1],
                      (uintptr_t)n->args[2]};
    node **link = &b->table[hash_bytes(key, sizeof key) & (b->buckets - 1)];
    for (const node *old; (old = *link); link = &(*link)->same_hash)
        if (old->code == n->code && old->type == n->type && old->index == n->index && old->bits == n->bits &&
            old->args[0] == n->args[0] && old->args[1] == n->args[1] && old->args[2] == n->args[2])
            break;
    return link;
}

static void grow_table(builder *b) {
    builder old = *b;
    b->buckets *= 4;
    b->table = ARENA_NEW(b->arena, node *, b->buckets);
    for (size_t i = 0; i < old.buckets; i++)
        for (node *n = old.table[i], *next; n; n = next) {
            next = n->same_hash;
            n->same_hash = NULL;
            *link_to(b, n) = n;
        }
}

/* A new node takes the place of an equal one that has gone out of sight. */
node *share_node(builder *b, node n) {
    if (b->shared > b->buckets) grow_table(b);
    node **link = link_to(b, &n), *old = *link;
    if (old && is_in_sight(old)) return old;
    n.same_hash = old ? old->same_hash : NULL;
    b->shared += !old;
    /* What has no operands stands outside every construct. */
    return *link = n.args[0] ? append(b, n) : new_node(b, &n);
}

node *enter(builder *b, node_code code, node *test) {
    if (++b->depth > MOST_FLAT_NESTING)
        error_at(b->arena, b->at, "with its calls inlined, the kernel nests deeper than the limit of %d",
                 MOST_FLAT_NESTING);
    b->scope = append(b, (node){.code = code, .args = {test}});
    b->tail = &b->scope->body;
    return b->scope;
}

void close_construct(builder *b) {
    node *construct = b->scope;
    construct->is_closed = true;
    b->is_unreachable = construct->code == N_LOOP || (construct->code == N_BLOCK && !construct->leaves.count);
    b->scope = construct->scope;
    b->tail = &construct->next;
    b->depth--;
}

node *leave_to(builder *b, node *target) {
    node *leave = append(b, (node){.code = N_LEAVE, .target = target});
    ARENA_PUSH(b->arena, target->leaves, leave);
    b->is_unreachable = true;
    return leave;
}

void end_block(builder *b) {
    if (!b->is_unreachable) leave_to(b, b->scope);
    close_construct(b);
}

node *number(builder *b, flat_type t, uint64_t bits) {
    bits = t == F_BOOL ? bits & 1 : bytes_of(t) == 4 ? (uint32_t)bits : bits;
    return share_node(b, (node){.code = N_CONSTANT, .type = t, .bits = bits});
}

#define INSTRUCTION(name) {#name, false, false},
#define ESTIMATE(name) {#name, false, true},
#define MATHS(name) {#name, true, false},

// clang-format off
static const primitive primitives[] = {
    INSTRUCTION(mad) INSTRUCTION(fma) INSTRUCTION(sqrt) ESTIMATE(rsqrt) INSTRUCTION(fabs) INSTRUCTION(floor)
    INSTRUCTION(ceil) INSTRUCTION(trunc) INSTRUCTION(rint) INSTRUCTION(fmin) INSTRUCTION(fmax)
    INSTRUCTION(smin) INSTRUCTION(smax) INSTRUCTION(umin) INSTRUCTION(umax) INSTRUCTION(clz) INSTRUCTION(popcount)
    INSTRUCTION(mul_hi) INSTRUCTION(native_divide) INSTRUCTION(native_sqrt) ESTIMATE(native_rsqrt)
    MATHS(acos) MATHS(acosh) MATHS(asin) MATHS(asinh) MATHS(atan) MATHS(atan2) MATHS(atanh) MATHS(cbrt) MATHS(cos)
    MATHS(cosh) MATHS(erf) MATHS(erfc) MATHS(exp) MATHS(exp2) MATHS(exp10) MATHS(expm1) MATHS(hypot) MATHS(log)
    MATHS(log10) MATHS(log1p) MATHS(log2) MATHS(pow) MATHS(sin) MATHS(sinh) MATHS(tan) MATHS(tanh) MATHS(tgamma)
    MATHS(lgamma) MATHS(fmod) MATHS(remainder) MATHS(native_cos) MATHS(native_exp) MATHS(native_exp2)
    MATHS(native_exp10) MATHS(native_log) MATHS(native_log2) MATHS(native_log10) MATHS(native_sin) MATHS(native_tan)
    MATHS(native_powr)};
// clang-format on

const primitive *find_primitive(const char *name) {
    for (const primitive *p = primitives; p < primitives + COUNT_OF(primitives); p++)
        if (same_text(p->name, name)) return p;
    return NULL;
}

node *call(builder *b, const char *name, node *x, node *y, node *z) {
    return share_node(b, (node){.code = N_CALL, .type = x->type, .args = {x, y, z}, .primitive = find_primitive(name)});
}

slot *new_slot(builder *b, node *first_value) {
    slot *s = ARENA_NEW(b->arena, slot, 1);
    s->type = first_value->type;
    set(b, s, first_value);
    return s;
}

node *get(builder *b, slot *s) { return append(b, (node){.code = N_GET, .type = s->type, .slot = s}); }
void set(builder *b, slot *s, node *value) { append(b, (node){.code = N_SET, .args = {value}, .slot = s}); }
