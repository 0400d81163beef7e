/* Atomics: one lane after another, or one for the whole gang. One thread runs a whole group, so local memory and a
 * thread's own copy need no lock. */
#include "lang/x86/lower/lowering.h"

enum { RESULTS_ROW = 3 };

/* Reals come and go as their bits. */
static inst *updated(m_builder *b, const char *name, flat_type t, inst *old, inst *const *args) {
    if (same_text(name, "xchg")) return args[0];
    if (same_text(name, "cmpxchg")) return m_pick(b, t, m_compare(b, N_EQ, t, old, args[0]), args[1], old);
    if (*name != 'f') return m_primitive(b, name, t, old, args[0], NULL);
    flat_type real = t == F_U32 ? F_F32 : F_F64;
    inst *x = m_bitcast(b, real, t, old), *y = m_bitcast(b, real, t, args[0]);
    x = same_text(name, "fadd") ? m_operate(b, N_ADD, real, x, y) : m_primitive(b, name, real, x, y, NULL);
    return m_bitcast(b, t, real, x);
}

static inst *plain_atomic(m_builder *b, const char *name, flat_type t, inst *address, inst *const *args) {
    memory at = m_memory(b, address, 0);
    inst *old = m_load(b, GENERAL, bytes_of(t), at);
    if (!same_text(name, "load")) m_store(b, bytes_of(t), at, updated(b, name, t, old, args));
    return old;
}

static inst *with_lock(m_builder *b, x86_opcode op, bank result, flat_type t, memory at, inst *x, inst *y) {
    inst key = m_key_at(m_key(op, result, bytes_of(t), bytes_of(t), x, y, 0), at);
    key.stores = op != I_LOAD;
    return m_effect(b, key);
}

static inst *locked_atomic(m_builder *b, const char *name, flat_type t, inst *address, inst *const *args,
                           bool is_used) {
    memory at = m_memory(b, address, 0);
    x86_opcode logic = same_text(name, "and")   ? I_and_
                       : same_text(name, "or")  ? I_or_
                       : same_text(name, "xor") ? I_xor_
                                                : 0;
    if (same_text(name, "add") || same_text(name, "xchg"))
        return with_lock(b, *name == 'a' ? I_xadd : I_xchg, GENERAL, t, at, args[0], NULL);
    if (same_text(name, "cmpxchg")) return with_lock(b, I_cmpxchg, GENERAL, t, at, args[0], args[1]);
    if (logic && !is_used) return with_lock(b, logic, NO_BANK, t, at, args[0], NULL), m_number(b, t, 0);
    inst *old = with_lock(b, I_LOAD, GENERAL, t, at, NULL, NULL);
    if (same_text(name, "load")) return old;
    block *done = m_label(b, 1), *header = m_begin_loop(b, 1, &old, NULL, NULL);
    inst *next = updated(b, name, t, old, args);
    if (!logic) m_jump_if(b, m_compare(b, N_EQ, t, next, old), true, done, &old);
    inst *found = with_lock(b, I_cmpxchg, GENERAL, t, at, old, next);
    m_jump_if(b, m_compare(b, N_EQ, t, found, old), false, header, &found);
    m_end_loop(b, header);
    m_place(b, done, &found);
    return found;
}

typedef struct own_array {
    inst *array, *copy, *bytes;
} own_array;

static own_array own_array_of(m_builder *b, const lanes_kernel *l, inst *args, unsigned which) {
    int64_t at = 8 * (int64_t)(l->flat.source->params.count + 1 + 2 * (size_t)which);
    inst *array = read_fixed(b, F_U64, 8, args, 8 * (int64_t)l->code.own_copies[which].param);
    inst *copy = read_fixed(b, F_U64, 8, args, at);
    return (own_array){array, copy, read_fixed(b, F_U64, 8, args, at + 8)};
}

static bool needs_no_lock(const lowering *g, const node *n) {
    unsigned copy = g->l->facts[n->id].own_copy;
    return n->access.space == SPACE_LOCAL || (copy && g->l->code.own_copies[copy - 1].reach);
}

/* args[0] is the address. */
static inst *one_atomic(lowering *g, const node *n, inst *const *args) {
    m_builder *b = g->b;
    facts known = g->l->facts[n->id];
    if (n->access.space == SPACE_LOCAL) return plain_atomic(b, n->name, n->type, *args, args + 1);
    if (!known.own_copy) return locked_atomic(b, n->name, n->type, *args, args + 1, known.is_used);
    own_array own = own_array_of(b, g->l, g->place->args, known.own_copy - 1U);
    inst *offset = m_operate(b, N_SUB, F_U64, *args, own.array);
    detour d = m_detour(b, RARE, 0);
    if (!needs_no_lock(g, n)) m_jump_if(b, m_compare(b, N_ULT, F_U64, offset, own.bytes), false, d.other, NULL);
    if (m_begin_other(b, &d)) locked_atomic(b, n->name, n->type, *args, args + 1, false), m_end_other(b, &d, NULL);
    plain_atomic(b, n->name, n->type, wide_sum(b, own.copy, offset), args + 1);
    m_rejoin(b, &d, NULL);
    return m_number(b, n->type, 0);
}

/* ---- In lanes ---- */

/* If the gang makes one atomic, a lane's result is the sum of those before it. Returns the sum with its own. */
static inst *in_one_lane(lowering *g, const node *n, inst *lane, inst *sum) {
    m_builder *b = g->b;
    facts known = g->l->facts[n->id];
    inst *unused = m_number(g->b, n->type, 0), *args[] = {unused, unused, unused};
    for (int i = 0; i < 3 && n->args[i]; i++) {
        int bytes = bytes_of(n->args[i]->type);
        args[i] = is_uniform(g->l, n->args[i]) ? held_in(g, n->args[i], 0)
                                               : m_load(b, GENERAL, bytes, lane_in(b, work_row(i), lane, bytes));
    }
    inst *old = known.is_combined ? sum : one_atomic(g, n, args);
    if (known.is_used) m_store(b, bytes_of(n->type), lane_in(b, work_row(RESULTS_ROW), lane, bytes_of(n->type)), old);
    return known.is_combined ? m_operate(b, N_ADD, n->type, sum, args[1]) : sum;
}

static inst *in_running_lanes(lowering *g, const node *n, inst *mask) {
    m_builder *b = g->b;
    inst *none = m_number(b, F_U32, 0), *carried[] = {m_number(b, n->type, 0), m_bits_of(b, mask)};
    if (m_is_full(b, mask) && needs_no_lock(g, n) && !is_long(&g->l->flat)) {
        for (int k = 0; k < b->lanes; k++) *carried = in_one_lane(g, n, m_number(b, F_U32, (uint64_t)k), *carried);
        return *carried;
    }
    block *done = m_label(b, 1);
    m_jump_if(b, m_compare(b, N_EQ, F_U32, carried[1], none), true, done, carried);
    block *header = m_begin_loop(b, 2, carried, NULL, NULL);
    carried[0] = in_one_lane(g, n, m_apply(b, I_tzcnt, F_U32, carried[1], NULL, 0), carried[0]);
    carried[1] = m_operate(b, N_AND, F_U32, carried[1], m_with(b, N_SUB, F_U32, carried[1], 1));
    m_jump_if(b, m_compare(b, N_NE, F_U32, carried[1], none), true, header, carried);
    m_end_loop(b, header);
    m_place(b, done, carried);
    return *carried;
}

static void each_lane(lowering *g, const node *n, int part) {
    m_builder *b = g->b;
    facts known = g->l->facts[n->id];
    int halves = known.is_used ? halves_of(n) : 0, each = b->vector_bytes;
    for (int i = 0; i < 3 && n->args[i]; i++)
        if (!is_uniform(g->l, n->args[i])) lay_out_lanes(g, n->args[i], part, i);
    for (int64_t h = 0; h < halves; h++)
        m_store(b, each, moved_by(work_row(RESULTS_ROW), h * each), m_number(b, WORDS, 0));
    inst *sum = in_running_lanes(g, n, running(g, part));
    if (known.is_combined) sum = one_atomic(g, n, (inst *[]){held_in(g, n->args[0], 0), sum, NULL});
    for (int h = 0; h < halves; h++) {
        inst *old = m_load(b, VECTOR, each, moved_by(work_row(RESULTS_ROW), (int64_t)h * each));
        if (known.is_combined) old = m_operate(b, N_ADD, n->type | LANES, old, m_splat(b, n->type, sum));
        define_value(g, n, part * halves + h, old);
    }
}

static void folded(lowering *g, const node *n, int part) {
    m_builder *b = g->b;
    mode m = n->type | LANES;
    uint64_t identity;
    inst *all[2];
    find_identity(n->name, n->type, &identity);
    for (int h = 0, reg = part * halves_of(n); h < halves_of(n); h++, reg++) {
        inst *own = in_lanes_of(g, n->args[1], reg);
        all[h] = m_pick(b, m, mask_of(g, n, reg), own, m_number(b, m, identity));
    }
    inst *total = fold_lanes(b, n->name, n->type, all);
    one_atomic(g, n, (inst *[]){held_in(g, n->args[0], 0), total, NULL});
}

void lower_atomic(lowering *g, const node *n) {
    facts known = g->l->facts[n->id];
    inst *unused = m_number(g->b, n->type, 0), *args[] = {unused, unused, unused};
    for (int part = 0; known.varies && part < g->l->parts; part++)
        (known.is_combined && !known.is_used ? folded : each_lane)(g, n, part);
    if (known.varies) return;
    for (int i = 0; i < 3 && n->args[i]; i++) args[i] = held_in(g, n->args[i], 0);
    define_value(g, n, 0, one_atomic(g, n, args));
}

/* ---- Own copies. Each has room to the end of its last vector. ---- */

static void start_or_end(m_builder *b, const node *n, own_array own, bool is_end) {
    uint64_t identity;
    find_identity(n->name, n->type, &identity);
    inst *offset = wide(b, 0);
    block *done = m_label(b, 0), *next = m_label(b, 0), *header = m_begin_loop(b, 1, &offset, NULL, NULL);
    m_jump_if(b, m_compare(b, N_ULT, F_U64, offset, own.bytes), false, done, NULL);
    memory at = m_memory(b, wide_sum(b, own.copy, offset), 0);
    if (is_end) {
        inst *args[] = {m_load(b, GENERAL, bytes_of(n->type), at), NULL};
        m_jump_if(b, m_compare(b, N_EQ, n->type, *args, m_number(b, n->type, identity)), true, next, NULL);
        locked_atomic(b, n->name, n->type, wide_sum(b, own.array, offset), args, false);
        m_place(b, next, NULL);
    } else {
        m_store(b, b->vector_bytes, at, m_number(b, n->type | LANES, identity));
    }
    offset = wide_sum(b, offset, wide(b, is_end ? bytes_of(n->type) : b->vector_bytes));
    m_jump(b, header, &offset);
    m_end_loop(b, header);
    m_place(b, done, NULL);
}

void lower_own_copies(m_builder *b, const lanes_kernel *l, inst *args, inst *is_end) {
    for (unsigned i = 0; i < l->code.own_copy_count; i++) {
        own_array own = own_array_of(b, l, args, i);
        detour d = m_detour(b, AS_LIKELY, 0);
        m_jump_if(b, m_compare(b, N_NE, F_U32, is_end, m_number(b, F_U32, 0)), true, d.other, NULL);
        if (m_begin_other(b, &d)) start_or_end(b, l->own_atomics[i], own, true), m_end_other(b, &d, NULL);
        start_or_end(b, l->own_atomics[i], own, false);
        m_rejoin(b, &d, NULL);
    }
}
