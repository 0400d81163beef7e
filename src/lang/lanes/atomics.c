/* An array that only takes atomics of one kind, whose results nobody reads, may get them late and summed up. So each
 * thread may fold them into a copy of its own, with no lock. */
#include "lang/lanes/lanes.h"

/* Clearing and folding this much takes a thread well under a microsecond, so it needs no weighing. */
enum { MOST_REACH = 4096 };

bool find_identity(const char *operation, flat_type t, uint64_t *bits) {
    uint64_t sign = 1ULL << (8 * bytes_of(t) - 1), all = sign | (sign - 1);
    const struct {
        const char *name;
        uint64_t bits;
    } identities[] = {{"add", 0},         {"or", 0},      {"xor", 0},     {"and", all},  {"umin", all}, {"umax", 0},
                      {"smin", sign - 1}, {"smax", sign}, {"fadd", sign}, {"fmin", all}, {"fmax", all}};
    for (size_t i = 0; i < COUNT_OF(identities); i++)
        if (same_text(identities[i].name, operation)) return *bits = identities[i].bits, true;
    return false;
}

static void note_uses(lanes_kernel *l) {
    for (size_t i = 0; i < l->flat.nodes.count; i++) {
        const node *n = l->flat.nodes.items[i];
        for (size_t k = 0; k < operand_count(n); k++) {
            const node *value = operand_of(n, k);
            if (value && !is_constant(value)) l->facts[value->id].is_used = true;
        }
    }
}

static bool is_shared_access(const node *n) {
    return is_access(n) && (n->access.space == SPACE_GLOBAL || n->access.space == SPACE_CONSTANT);
}

static bool is_only_folded(const lanes_kernel *l, const node *atomic, const node *array) {
    for (size_t i = 0; i < l->flat.nodes.count; i++) {
        const node *n = l->flat.nodes.items[i], *own = is_shared_access(n) ? array_of(n->args[0]) : NULL;
        if (!is_shared_access(n) || (own && own != array)) continue;
        if (!own || n->code != N_ATOMIC || l->facts[i].is_used || n->type != atomic->type ||
            !same_text(n->name, atomic->name))
            return false;
    }
    return true;
}

/* What an address is sure to be below, counted from its array; or 0. */
static uint64_t limit_of_address(const lanes_kernel *l, const node *at) {
    uint64_t limit = 1;
    for (; at->code == N_ADD && limit_of(l, at->args[1]); at = at->args[0]) limit += limit_of(l, at->args[1]) - 1;
    return at->code == N_ARGUMENT ? limit : 0;
}

static void find_reaches(lanes_kernel *l) {
    uint64_t reaches[MOST_OWN_COPIES + 1] = {0};
    for (size_t i = 0; i < l->flat.nodes.count; i++) {
        const node *n = l->flat.nodes.items[i];
        uint64_t *reach = &reaches[l->facts[i].own_copy];
        uint64_t limit = l->facts[i].own_copy ? limit_of_address(l, n->args[0]) : 0;
        *reach = MAX(*reach, limit ? round_up(limit - 1 + n->access.width, n->access.width) : UINT64_MAX);
    }
    for (unsigned i = 0; i < l->code.own_copy_count; i++)
        l->code.own_copies[i].reach = reaches[i + 1] <= MOST_REACH ? (uint32_t)reaches[i + 1] : 0;
}

static void find_own_copies(lanes_kernel *l) {
    gang_code *code = &l->code;
    map seen = {0};
    code->own_copy_count = 0;
    for (size_t i = 0; l->launch.premises & HAS_NO_ALIASES && i < l->flat.nodes.count; i++) {
        const node *n = l->flat.nodes.items[i];
        const node *array = n->code == N_ATOMIC && is_shared_access(n) ? array_of(n->args[0]) : NULL;
        if (!array || array->code != N_ARGUMENT) continue;
        const node *first = map_find(&seen, (uintptr_t)array);
        if (first) {
            l->facts[i].own_copy = l->facts[first->id].own_copy;
            continue;
        }
        *map_place(l->arena, &seen, (uintptr_t)array) = (void *)n;
        if (code->own_copy_count == MOST_OWN_COPIES || !find_identity(n->name, n->type, &(uint64_t){0}) ||
            !is_only_folded(l, n, array))
            continue;
        l->own_atomics[code->own_copy_count] = n;
        code->own_copies[code->own_copy_count++] = (struct own_copy){(uint32_t)array->bits, n->access.width, 0};
        l->facts[i].own_copy = (uint8_t)code->own_copy_count;
    }
}

/* Sums give each lane its result from one atomic: its own place in the gang's total. */
static bool can_combine(const lanes_kernel *l, const node *n) {
    if (n->code != N_ATOMIC || !l->has_items_in_lanes || !is_uniform(l, n->args[0]) || *n->name == 'f') return false;
    return l->facts[n->id].is_used ? same_text(n->name, "add") : find_identity(n->name, n->type, &(uint64_t){0});
}

void study_atomics(lanes_kernel *l) {
    note_uses(l);
    find_own_copies(l);
    find_reaches(l);
    for (size_t i = 0; i < l->flat.nodes.count; i++) l->facts[i].is_combined = can_combine(l, l->flat.nodes.items[i]);
}
