/* The instructions that hold a node's value. One that outlives a barrier is stored where it is made, and loaded where
 * that is out of sight; or made again there, if that is as cheap. */
#include "lang/x86/lower/lowering.h"

#include "base/native.h"

enum { MOST_REMADE_NODES = 4, NOT_REMADE = UINT8_MAX, SPARE_WORDS = 4 };

static int saved_bytes(const m_builder *b, mode m) { return MAX(bytes_for(b, m), 4); }

static int32_t reserve(int32_t *used, int bytes, int count) {
    int32_t at = (int32_t)round_up((uint64_t)*used, (uint64_t)bytes);
    *used = at + bytes * count;
    return at;
}

static uint8_t cost_of_remaking(const lanes_kernel *l, const uint8_t *costs, const node *n) {
    if (n->code < N_PHI || reads_argument(&l->flat, n)) return 0;
    if (n->code == N_PHI || n->code >= N_CALL || facts_of(l, n).varies) return NOT_REMADE;
    int cost =
        n->code >= N_DIV && n->code <= N_UREM ? MOST_REMADE_NODES : n->code != N_CONVERT || n->args[0]->code >= N_PHI;
    for (int i = 0; i < 3 && n->args[i]; i++) cost += is_constant(n->args[i]) ? 0 : costs[n->args[i]->id];
    return cost > MOST_REMADE_NODES ? NOT_REMADE : (uint8_t)cost;
}

/* At a barrier these are open at most: see control.c. */
static int count_variables(const lanes_kernel *l, const node *n) {
    if (n->code == N_IF) return facts_of(l, n->args[0]).varies ? l->parts : 0;
    return l->facts[n->id].diverges ? 2 * l->parts + (int)n->values.count * MOST_REGISTERS : 0;
}

frame_layout lay_out_frame(m_builder *b, const lanes_kernel *l) {
    const node_list nodes = l->flat.nodes;
    frame_layout f = {ARENA_NEW(b->arena, int32_t, nodes.count), .bytes = 4};
    uint8_t *costs = ARENA_NEW(b->arena, uint8_t, nodes.count);
    int variables = 0, alignment = l->width > 1 ? b->vector_bytes : 8;
    for (size_t i = 0; i < nodes.count; i++) {
        const node *n = nodes.items[i];
        costs[i] = cost_of_remaking(l, costs, n);
        if (n->code == N_BARRIER) f.at[i] = (int32_t)++f.barriers;
        if (!l->facts[i].is_saved || costs[i] != NOT_REMADE) continue;
        int bytes = saved_bytes(b, n->type | (l->facts[i].varies ? LANES : 0));
        if (is_construct(n))
            variables += count_variables(l, n);
        else if (l->facts[i].is_shared)
            reserve(&b->bytes_below_frames, bytes, registers_of(l, n)), f.at[i] = -b->bytes_below_frames;
        else
            f.at[i] = reserve(&f.bytes, bytes, registers_of(l, n));
    }
    f.variables_at = reserve(&f.bytes, alignment, variables);
    int words = l->flat.private_bytes ? (int)(l->flat.private_bytes / 4) + SPARE_WORDS : 0;
    f.words_at = l->has_items_in_lanes ? reserve(&f.bytes, alignment, words * l->parts) : reserve(&f.bytes, 4, words);
    reserve(&f.bytes, alignment, 0);
    return f;
}

static void need(bool *is_needed, const node *n) {
    if (n && !is_constant(n)) is_needed[n->id] = true;
}

static bool *find_needed(const lanes_kernel *l) {
    bool *is_needed = ARENA_NEW(l->arena, bool, l->flat.nodes.count);
    for (size_t i = l->flat.nodes.count; i--;) {
        const node *n = l->flat.nodes.items[i];
        const run *r = l->facts[i].run;
        if (!(is_needed[i] |= n->code == N_PHI || !is_pure(n))) continue;
        for (int k = 0; r && k < r->address.count; k++) need(is_needed, r->address.terms[k].value);
        for (size_t k = r != NULL; k < operand_count(n); k++) need(is_needed, operand_of(n, k));
    }
    return is_needed;
}

lowering start_lowering(const gang_place *place, const lanes_kernel *l) {
    return (lowering){place->b, l, place,
                      .values = arena_alloc(l->arena, l->flat.nodes.count * sizeof(inst *[MOST_REGISTERS])),
                      find_needed(l)};
}

inst *read_fixed(m_builder *b, mode m, int bytes, inst *base, int64_t offset) {
    return m_pure(b, m_key_at(m_load_key(bank_for(b, m), bytes), m_memory(b, base, offset)));
}

static inst *address_of_constant(const gang_place *p, const variable *v) {
    int32_t **at = (int32_t **)map_place(p->b->arena, p->constants, (uintptr_t)v);
    size_t alignment = (size_t)MAX(MAX(v->type->alignment, v->quals.alignment), 4);
    if (!*at)
        *at = ARENA_NEW(p->b->arena, int32_t, 1),
        **at = m_add_data(p->b->output, v->bytes, (size_t)v->type->size, alignment);
    return m_apply(p->b, I_DATA, F_U64, NULL, NULL, **at);
}

static inst *input_of(const gang_place *p, const node *n) {
    static const uint16_t fields[] = {[B_GLOBAL_SIZE] = offsetof(native_range, global),
                                      [B_GLOBAL_OFFSET] = offsetof(native_range, offset),
                                      [B_NUM_GROUPS] = offsetof(native_range, groups),
                                      [B_LOCAL_SIZE] = offsetof(native_range, local)};
    m_builder *b = p->b;
    if (n->code == N_ARGUMENT) return read_fixed(b, F_U64, 8, p->args, 8 * (int64_t)n->bits);
    if (n->code == N_ADDRESS)
        return n->storage->space == SPACE_LOCAL ? wide_sum(b, p->local_memory, wide(b, n->storage->offset))
                                                : address_of_constant(p, n->storage->variable);
    if (n->index == B_WORK_DIM) return read_fixed(b, F_U32, 4, p->range, offsetof(native_range, dimensions));
    if (n->bits == LANE_NUMBER) return wide(b, 0);
    if (n->index == B_GLOBAL_ID) return p->global[n->bits];
    if (n->index == B_LOCAL_ID || n->index == B_GROUP_ID)
        return (n->index == B_LOCAL_ID ? p->local : p->group)[n->bits];
    return read_fixed(b, F_U64, 8, p->range, fields[n->index] + 8 * (int64_t)n->bits);
}

static bool is_stored(const lowering *g, const node *n) {
    return g->l->facts[n->id].is_saved && g->place->layout->at[n->id];
}

static memory where_saved(const lowering *g, const node *n, int reg) {
    return (memory){g->l->facts[n->id].is_shared ? NULL : g->place->frame,
                    .displacement = g->place->layout->at[n->id] + reg * saved_bytes(g->b, mode_of(g, n))};
}

void define_value(lowering *g, const node *n, int reg, inst *value) {
    g->values[n->id][reg] = value;
    if (is_stored(g, n)) m_store(g->b, bytes_for(g->b, mode_of(g, n)), where_saved(g, n, reg), value);
}

/* As early as it is the same. Gangs of one phase all read what the last phase left. */
static inst *load_saved(lowering *g, const node *n, int reg) {
    m_builder *b = g->b;
    inst key = m_load_key(bank_for(b, mode_of(g, n)), bytes_for(b, mode_of(g, n)));
    block *early = g->l->facts[n->id].is_shared ? g->place->before_phase : g->before_loops;
    key.epoch = UINT32_MAX;
    return early ? m_append(b, early, m_key_at(key, where_saved(g, n, reg))) : m_read(b, key, where_saved(g, n, reg));
}

inst *held_in(lowering *g, const node *n, int reg) {
    if (is_constant(n)) return m_number(g->b, n->type, n->bits);
    if (n->code < N_PHI) return input_of(g->place, n);
    inst **own = &g->values[n->id][reg];
    if (*own && m_is_in_sight(g->b, *own)) return *own;
    if (is_stored(g, n)) return *own = load_saved(g, n, reg);
    (n->code == N_LOAD ? lower_access : lower_operation)(g, n);
    return *own;
}

/* Of a value that does not vary, from lane `first`. */
static inst *spread_out(lowering *g, const node *n, flat_type t, int first) {
    m_builder *b = g->b;
    const pattern *own = facts_of(g->l, n).pattern;
    inst *x = m_convert(b, false, t, n->type, held_in(g, n, 0));
    uint64_t bits;
    if (!own || !is_whole_number(t)) return m_splat(b, t, x);
    if (!m_is_number(b, x, t, &bits))
        return m_operate(b, N_ADD, t | LANES, m_splat(b, t, x), m_numbers(b, t, own->offset + first));
    int64_t lanes[MOST_GANG];
    for (int k = 0; first + k < MOST_GANG; k++) lanes[k] = (int64_t)(bits + (uint64_t)own->offset[first + k]);
    return m_numbers(b, t, lanes);
}

inst *in_lanes_of(lowering *g, const node *n, int reg) {
    return facts_of(g->l, n).varies ? held_in(g, n, reg) : spread_out(g, n, n->type, reg * g->l->width / halves_of(n));
}

inst *as_words(lowering *g, const node *n, int part) {
    if (n->type == F_U32) return in_lanes_of(g, n, part);
    if (!facts_of(g->l, n).varies) return spread_out(g, n, F_U32, part * g->l->width);
    inst *low = held_in(g, n, 2 * part);
    return m_words_of(g->b, low, held_in(g, n, 2 * part + 1), 0);
}

inst *in_lane(lowering *g, const node *n, int lane) {
    facts known = facts_of(g->l, n);
    int each = g->l->width / halves_of(n);
    if (known.varies) return m_lane(g->b, n->type, held_in(g, n, lane / each), lane % each);
    inst *first = held_in(g, n, 0);
    return known.pattern ? m_with(g->b, N_ADD, n->type, first, (uint64_t)known.pattern->offset[lane]) : first;
}

inst *mask_of(const lowering *g, const node *n, int reg) {
    return halves_of(n) == 1 ? running(g, reg) : m_half_mask(g->b, running(g, reg / 2), reg % 2);
}
