/* The loads and stores that are not in runs: those of private memory, and those at one address for all lanes. */
#include "lang/x86/lower/lowering.h"

memory lay_out_lanes(lowering *g, const node *n, int part, int row) {
    for (int h = 0; h < halves_of(n); h++)
        m_store(g->b, g->b->vector_bytes, moved_by(work_row(row), (int64_t)h * g->b->vector_bytes),
                in_lanes_of(g, n, part * halves_of(n) + h));
    return work_row(row);
}

memory lane_in(m_builder *b, memory row, inst *lane, int bytes) {
    uint64_t known;
    if (m_is_number(b, lane, F_U32, &known)) return moved_by(row, (int64_t)known * bytes);
    return (memory){row.base, m_convert(b, false, F_U64, F_U32, lane), row.displacement, (uint8_t)bytes};
}

/* ---- Private memory. With items in lanes, each word is a vector for each part. ---- */

static memory first_word(const lowering *g, int part) {
    return (memory){g->place->frame, .displacement = g->place->layout->words_at + part * g->b->vector_bytes, 4};
}

static int word_stride(const lowering *g) { return g->l->has_items_in_lanes ? g->l->parts * g->b->vector_bytes : 4; }

static memory word_at(lowering *g, const node *index, int part) {
    m_builder *b = g->b;
    memory first = first_word(g, part);
    inst *offset =
        m_with(b, N_MUL, F_U64, m_convert(b, false, F_U64, F_U32, held_in(g, index, 0)), (uint64_t)word_stride(g));
    return m_memory(b, wide_sum(b, first.base ? first.base : m_address(b, (memory){0}), offset), first.displacement);
}

static void store_running(m_builder *b, memory at, inst *mask, inst *words) {
    m_store(b, b->vector_bytes, at, m_pick(b, WORDS, mask, words, m_load(b, VECTOR, b->vector_bytes, at)));
}

/* Each bit of the index halves the choice. */
static inst *pick_word(lowering *g, memory first, int count, inst *index) {
    m_builder *b = g->b;
    if (count == 1) return m_load(b, VECTOR, b->vector_bytes, first);
    int half = 1 << (31 - __builtin_clz((unsigned)count - 1));
    inst *low = pick_word(g, first, half, index);
    inst *high = pick_word(g, moved_by(first, (int64_t)half * word_stride(g)), count - half, index);
    inst *is_low = m_compare(b, N_EQ, WORDS, m_with(b, N_AND, WORDS, index, (uint64_t)half), m_number(b, WORDS, 0));
    return m_pick(b, WORDS, is_low, low, high);
}

static void blend_words(lowering *g, const node *n, int part, inst *index, inst *stored) {
    m_builder *b = g->b;
    memory at = moved_by(first_word(g, part), (int64_t)n->access.first_word * word_stride(g));
    index = m_with(b, N_SUB, WORDS, index, n->access.first_word);
    if (!stored) return define_value(g, n, part, pick_word(g, at, n->access.words, index));
    index = m_pick(b, WORDS, running(g, part), index, m_number(b, WORDS, n->access.words));
    for (uint64_t i = 0; i < n->access.words; i++, at = moved_by(at, word_stride(g)))
        store_running(b, at, m_compare(b, N_EQ, WORDS, index, m_number(b, WORDS, i)), stored);
}

/* An idle lane goes to a spare word past the last variable. */
static void access_private(lowering *g, const node *n, int part) {
    m_builder *b = g->b;
    inst *stored = n->code == N_STORE ? in_lanes_of(g, n->args[1], part) : NULL;
    if (is_uniform(g->l, n->args[0])) {
        memory at = word_at(g, n->args[0], part);
        return stored ? store_running(b, at, running(g, part), stored)
                      : define_value(g, n, part, m_load(b, VECTOR, b->vector_bytes, at));
    }
    inst *index = in_lanes_of(g, n->args[0], part);
    if (blends_words(g->l, n)) return blend_words(g, n, part, index, stored);
    static const int64_t lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    index = m_pick(b, WORDS, running(g, part), index, m_number(b, WORDS, (uint64_t)g->l->flat.private_bytes / 4 + 1));
    index = m_operate(b, N_ADD, WORDS, m_with(b, N_MUL, WORDS, index, (uint64_t)lane_count(g->l)),
                      m_numbers(b, F_U32, lanes));
    stored ? scatter_words(b, first_word(g, part), index, stored)
           : define_value(g, n, part, gather_words(b, first_word(g, part), index));
}

/* ---- One address. Some lane is always running, so one access for them all is one that the kernel makes. ---- */

static void store_last_running(lowering *g, const node *n, memory at, int part) {
    m_builder *b = g->b;
    inst *bits = m_bits_of(b, running(g, part));
    block *past = m_label(b, 0);
    m_jump_if(b, m_any(b, running(g, part)), false, past, NULL);
    inst *lane = m_with(b, N_XOR, F_U32, m_primitive(b, "clz", F_U32, bits, NULL, NULL), 31);
    int bytes = bytes_of(n->args[1]->type);
    m_store(b, n->access.width, at,
            m_load(b, GENERAL, bytes, lane_in(b, lay_out_lanes(g, n->args[1], part, 0), lane, bytes)));
    m_place(b, past, NULL);
}

static void access_single(lowering *g, const node *n) {
    m_builder *b = g->b;
    int width = n->access.width;
    if (reads_argument(&g->l->flat, n)) {
        int64_t offset;
        inst *base = held_in(g, without_offset(n->args[0], &offset), 0);
        return define_value(g, n, 0, read_fixed(b, n->type, width, base, offset));
    }
    memory at =
        n->access.space == SPACE_PRIVATE ? word_at(g, n->args[0], 0) : m_memory(b, held_in(g, n->args[0], 0), 0);
    if (n->code == N_LOAD) {
        inst key = m_load_key(bank_for(b, n->type), width);
        return define_value(g, n, 0, n->access.is_volatile ? m_effect(b, m_key_at(key, at)) : m_read(b, key, at));
    }
    if (is_uniform(g->l, n->args[1])) return m_store(b, width, at, held_in(g, n->args[1], 0));
    for (int part = 0; part < g->l->parts; part++) store_last_running(g, n, at, part);
}

void lower_access(lowering *g, const node *n) {
    const run *r = g->l->facts[n->id].run;
    if (g->l->has_items_in_lanes && n->access.space == SPACE_PRIVATE)
        for (int part = 0; part < g->l->parts; part++) access_private(g, n, part);
    else if (!r)
        access_single(g, n);
    else if (r->happens_at == n)
        lower_run(g, r);
}
