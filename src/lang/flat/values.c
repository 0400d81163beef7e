/* Rebuilds a kernel without slots. On the way, constants decide branches, and short branches become selections. */
#include "lang/flat/builder.h"

/* Work that is worth doing on both sides of a branch to be rid of it, in simple instructions. */
enum { MOST_SPECULATED = 24 };

enum { MOST_UNROLLED = 600, MOST_TRIPS = 32 };

/* More is worth unrolling if a private array may then become values. A loop within may have its rounds known by then.
 */
enum { MOST_UNROLLED_FOR_ARRAYS = 2000, USUAL_INNER_TRIPS = 4 };

typedef struct rebuilder {
    builder *b;
    flat_kernel *kernel;
    flat_options options;
    uint32_t position;
    recent_accesses recent;
} rebuilder;

/* Lists in each construct the slots that it assigns and that outlive it. */
static void list_assignments(rebuilder *r, node *construct) {
    construct->id = ++r->position;
    construct->is_closed = false;
    for (node *n = construct->body; n; n = n->next) {
        if (is_construct(n)) list_assignments(r, n);
        if (n->code != N_SET) continue;
        slot *s = n->slot;
        if (!s->home || s->home->is_closed) s->home = construct;
        for (node *c = construct; c != s->home && c->id > s->set_at; c = c->scope) {
            count_entries(r->b, 1);
            ARENA_PUSH(r->b->arena, c->slots, s);
        }
        s->set_at = r->position;
    }
    construct->is_closed = true;
}

static node *value_in(rebuilder *r, const slot *s) {
    return s->value && is_in_sight(s->value) ? s->value : number(r->b, s->is_truth ? F_BOOL : s->type, 0);
}

static node_list values_in(rebuilder *r, const node *construct) {
    count_entries(r->b, construct->slots.count);
    node_list values = {ARENA_NEW(r->b->arena, node *, construct->slots.count), construct->slots.count, 0};
    for (size_t i = 0; i < values.count; i++) values.items[i] = value_in(r, construct->slots.items[i]);
    return values;
}

static void assign_all(const node *construct, node_list values) {
    for (size_t i = 0; i < values.count; i++) construct->slots.items[i]->value = values.items[i];
}

static void rebuild(rebuilder *r, node *n);

static void rebuild_body(rebuilder *r, const node *construct) {
    for (node *n = construct->body; n && !r->b->is_unreachable; n = n->next) rebuild(r, n);
}

static node *new_phi(rebuilder *r, node *construct, flat_type t, size_t index, node *first) {
    count_entries(r->b, sizeof(node) / sizeof(node *));
    node phi = {N_PHI, t, .args = {first}, .scope = first ? construct : construct->scope, .target = construct};
    phi.last_id = (uint32_t)index;
    phi.at = construct->at;
    return arena_copy(r->b->arena, &phi, sizeof phi);
}

static node *as_flag(builder *b, node *test) { return choose(b, test, number(b, F_U32, 1), number(b, F_U32, 0)); }

static bool indexes_private_array(const node *first) {
    int64_t offset;
    for (const node *n = first; n; n = n->next)
        if (((n->code == N_LOAD || n->code == N_STORE) && n->access.space == SPACE_PRIVATE &&
             without_offset(n->args[0], &offset)->code > N_ADDRESS) ||
            indexes_private_array(n->body))
            return true;
    return false;
}

/* Counts a body's nodes, and takes back its leaves if it is to be dropped. */
static uint64_t measure(const node *first, bool drops, bool takes_loops) {
    uint64_t size = 0;
    for (const node *n = first; n; n = n->next) {
        if (drops && n->code == N_LEAVE) n->target->leaves.count--;
        size += n->code == N_BARRIER || (n->code == N_LOOP && !takes_loops) ? MOST_UNROLLED_FOR_ARRAYS : 1;
        uint64_t inner = measure(n->body, drops, takes_loops);
        size += MIN(inner, MOST_UNROLLED_FOR_ARRAYS) * (n->code == N_LOOP ? USUAL_INNER_TRIPS : 1);
    }
    return size;
}

static unsigned trips_to_unroll(const rebuilder *r, const node *loop) {
    bool has_array = !r->kernel->has_words && indexes_private_array(loop->body);
    uint64_t most =
        (has_array ? MOST_UNROLLED_FOR_ARRAYS : MOST_UNROLLED) / (measure(loop->body, false, has_array) + 1);
    return r->options.unrolls ? count_trips(r->b, loop, (unsigned)MIN(most, MOST_TRIPS)) : 0;
}

static node *rebuild_loop(rebuilder *r, node *n) {
    node_list first = values_in(r, n);
    r->recent.count = 0;
    node *loop = n->copy = enter(r->b, N_LOOP, NULL);
    for (size_t i = 0; i < first.count; i++) {
        ARENA_PUSH(r->b->arena, loop->values, new_phi(r, loop, first.items[i]->type, i, first.items[i]));
        n->slots.items[i]->value = loop->values.items[i];
    }
    rebuild_body(r, n);
    close_construct(r->b);
    return loop;
}

/* Only the rebuilt loop shows how often it runs. If that is seldom, it gives way to as many copies of its body. */
static void rebuild_or_unroll(rebuilder *r, node *n) {
    builder *b = r->b;
    node **link = b->tail, *loop = rebuild_loop(r, n);
    unsigned trips = trips_to_unroll(r, loop);
    if (!trips) return;
    measure(loop->body, true, false);
    for (size_t i = 0; i < loop->values.count; i++) n->slots.items[i]->value = loop->values.items[i]->args[0];
    *(b->tail = link) = NULL;
    n->copy = NULL;
    for (b->is_unreachable = false; trips-- && !b->is_unreachable;) rebuild_body(r, n);
    if (!b->is_unreachable) rebuild_loop(r, n);
}

static void rebuild_if(rebuilder *r, node *n, node *test) {
    if (is_constant(test)) {
        if (test->bits) rebuild_body(r, n);
        return;
    }
    node_list before = values_in(r, n);
    enter(r->b, N_IF, test);
    rebuild_body(r, n);
    close_construct(r->b);
    assign_all(n, before);
}

/* Of running a body whatever its tests say; past the limit if that could be seen. */
static unsigned cost_of(const node *first, const node *block) {
    unsigned cost = 0;
    for (const node *n = first; n && cost <= MOST_SPECULATED; n = n->next)
        if (n->code == N_LEAVE)
            cost += n->target == block ? 0 : MOST_SPECULATED + 1;
        else if (n->code == N_IF)
            cost += cost_of(n->body, block);
        else if (!is_pure(n) || (n->code == N_CALL && n->primitive->is_maths))
            cost += MOST_SPECULATED + 1;
        else
            cost += n->code < N_DIV || n->code > N_UREM                    ? 1
                    : is_whole_number(n->type) && !is_constant(n->args[1]) ? MOST_SPECULATED
                                                                           : 8;
    return cost;
}

static bool nests_ifs(const node *block) {
    for (const node *n = block->body; n; n = n->next)
        for (const node *inner = n->body; inner; inner = inner->next)
            if (inner->body) return true;
    return false;
}

/* Puts a construct's body, without its last leave, at the builder's tail. */
static void splice(builder *b, node *construct, bool with_ifs) {
    construct->is_spliced = true;
    for (node *n = construct->body, *next; n; n = next) {
        next = n->next;
        if (with_ifs && n->code == N_IF) {
            splice(b, n, false);
        } else if (n->code != N_LEAVE || (n->target != construct && construct->code == N_BLOCK)) {
            *b->tail = n;
            b->tail = &n->next;
        }
    }
    *b->tail = NULL;
}

static bool ends_with_only_leave(const node *block) {
    const node *last = block->body;
    while (last && last->next) last = last->next;
    return block->leaves.count == 1 && last == block->leaves.items[0];
}

static void select_values(rebuilder *r, const node *n, const node *block) {
    node_list leaves = block->leaves;
    for (size_t i = 0; i < n->slots.count; i++) {
        node *value = leaves.items[leaves.count - 1]->values.items[i];
        for (size_t k = leaves.count - 1; k-- > 0;) {
            const node *branch = leaves.items[k]->scope;
            while (branch->code != N_IF) branch = branch->scope;
            value = choose(r->b, branch->args[0], leaves.items[k]->values.items[i], value);
        }
        n->slots.items[i]->value = value;
    }
}

static void merge_values(rebuilder *r, const node *n, node *block) {
    for (size_t i = 0; i < n->slots.count; i++) {
        node *value = block->leaves.items[0]->values.items[i];
        bool differs = !is_in_sight(value);
        for (size_t k = 1; k < block->leaves.count; k++) differs |= block->leaves.items[k]->values.items[i] != value;
        node *phi = differs ? new_phi(r, block, value->type, i, NULL) : NULL;
        ARENA_PUSH(r->b->arena, block->values, phi);
        n->slots.items[i]->value = phi ? phi : value;
    }
}

static void rebuild_block(rebuilder *r, node *n) {
    builder *b = r->b;
    node **link = b->tail, *block = n->copy = enter(b, N_BLOCK, NULL);
    rebuild_body(r, n);
    close_construct(b);
    bool selects = block->leaves.count && cost_of(block->body, block) <= MOST_SPECULATED && !nests_ifs(block);
    if (block->leaves.count && !selects && !ends_with_only_leave(block)) return merge_values(r, n, block);
    b->tail = link;
    splice(b, block, selects);
    if (block->leaves.count) select_values(r, n, block);
}

/* A narrow store drops the high bits by itself. */
static node *without_mask(node *value, unsigned width) {
    bool masks = width < 4 && value->code == N_AND && is_constant(value->args[1]);
    return masks && !(~value->args[1]->bits & ((1U << 8 * width) - 1)) ? value->args[0] : value;
}

static node *rebuild_access(rebuilder *r, const node *n, node **args) {
    if (n->code == N_STORE && args[1] && n->access.space != SPACE_PRIVATE)
        args[1] = without_mask(args[1], n->access.width);
    if (r->options.unrolls && (n->code == N_LOAD || n->code == N_STORE) && n->access.space != SPACE_PRIVATE)
        args[0] = normalise_address(r->b, args[0], r->options.has_small_arrays);
    node *known = value_just_moved(&r->recent, n, args[0]);
    if (known) return known;
    if (n->access.space != SPACE_PRIVATE || !r->options.private_words || (n->code != N_LOAD && n->code != N_STORE)) {
        node *made = append(
            r->b, (node){n->code, n->type, .args = {args[0], args[1], args[2]}, .access = n->access, .name = n->name});
        note_effect(&r->recent, made);
        return made;
    }
    if (n->code == N_LOAD) return load_words(r->b, with_words(r->kernel, n), n->type, args[0]);
    store_words(r->b, with_words(r->kernel, n), args[0], args[1]);
    return NULL;
}

static node *from_global_id(rebuilder *r, const node *n) {
    node *id = share_node(r->b, (node){N_INDEX, F_U64, .bits = n->bits, .index = B_GLOBAL_ID});
    uint32_t size = r->options.local[n->bits];
    return n->index == B_LOCAL_ID ? with_number(r->b, N_AND, id, size - 1)
                                  : with_number(r->b, N_USHR, id, (uint64_t)__builtin_ctz(size));
}

static node *copy_of(rebuilder *r, const node *n) {
    if (r->options.dissolves_groups && n->code == N_INDEX && n->bits != LANE_NUMBER &&
        (n->index == B_LOCAL_ID || n->index == B_GROUP_ID))
        return from_global_id(r, n);
    if (n->code == N_ADDRESS) return place_storage(r->b, r->kernel, n->storage, r->options.private_words);
    bool is_local =
        n->code == N_INDEX && (n->index == B_LOCAL_SIZE || n->index == B_LOCAL_ID) && n->bits != LANE_NUMBER;
    uint32_t size = is_local && r->options.local ? r->options.local[n->bits] : 0;
    if (size && (n->index == B_LOCAL_SIZE || size == 1)) return number(r->b, F_U64, size - (n->index == B_LOCAL_ID));
    if (n->code < N_ADDRESS) return share_node(r->b, (node){n->code, n->type, .bits = n->bits, .index = n->index});
    return n->copy;
}

static void rebuild(rebuilder *r, node *n) {
    builder *b = r->b;
    const node *base = n->code == N_ADD ? n->args[0] : NULL;
    if (n->code == N_DECLARE || (base && base->code == N_ADDRESS && !base->storage->stays)) return;
    node *args[3];
    for (int i = 0; i < 3; i++) args[i] = n->args[i] ? copy_of(r, n->args[i]) : NULL;
    b->at = n->at;
    switch (n->code) {
    case N_BLOCK: return rebuild_block(r, n);
    case N_LOOP: return rebuild_or_unroll(r, n);
    case N_IF: return rebuild_if(r, n, args[0]);
    case N_LEAVE:
        if (n->target->copy) leave_to(b, n->target->copy)->values = values_in(r, n->target);
        return;
    case N_SET:
        n->slot->value = n->slot->is_truth ? with_number(b, N_NE, copy_of(r, n->args[0]), 0)
                                           : cast(b, N_BITCAST, n->slot->type, args[0]);
        return;
    case N_GET:
        n->copy =
            n->slot->is_truth ? as_flag(b, value_in(r, n->slot)) : cast(b, N_BITCAST, n->type, value_in(r, n->slot));
        if (n->access.width % 4) n->copy = with_number(b, N_AND, n->copy, (1U << 8 * n->access.width) - 1);
        return;
    case N_CALL: n->copy = call(b, n->primitive->name, args[0], args[1], args[2]); return;
    default: n->copy = is_pure(n) ? make(b, n->code, n->type, args[0], args[1], args[2]) : rebuild_access(r, n, args);
    }
}

node *rebuild_as_values(builder *b, node *body, flat_kernel *k, flat_options options) {
    rebuilder r = {b, k, options, .position = 0};
    list_assignments(&r, body);
    body->copy = enter(b, N_BLOCK, NULL);
    rebuild_body(&r, body);
    close_construct(b);
    return body->copy;
}
