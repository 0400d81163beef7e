/* Moves for one lane after another. Addresses and stored values pass through the work area, which is faster than taking
 * a register apart. An idle lane gets the address of a sink, so that nothing needs a test. */
#include "lang/x86/lower/lowering.h"

enum { ADDRESSES_ROW, VALUES_ROW, SINK_ROW = WORK_ROWS - 2, QUAD = 16 };

/* The row of addresses has whole ones, or else 32-bit indices from `first`. */
typedef struct lane_table {
    m_builder *b;
    memory first;
    node_code extension;       /* of the indices; 0 for whole addresses */
    const run_member *element; /* if lanes move the elements of records, and not their own fields */
    const int64_t *offsets;    /* of the lanes from `first`, in place of the row; or NULL */
} lane_table;

static memory in_lane_of(const lane_table *t, int lane) {
    m_builder *b = t->b;
    memory at = t->first;
    if (t->element) {
        int place = t->element->field * b->lanes + lane;
        lane = place / t->element->fields;
        at = moved_by(at, (int64_t)(place % t->element->fields - t->element->field) * t->element->access->access.width);
    }
    if (t->offsets) return moved_by(at, t->offsets[lane]);
    int bytes = t->extension ? 4 : 8;
    inst *own = m_load(b, GENERAL, bytes, moved_by(work_row(ADDRESSES_ROW), (int64_t)lane * bytes));
    if (t->extension)
        at.index = m_convert(b, t->extension == N_CONVERT, F_U64, F_U32, own);
    else
        at.base = own;
    return at;
}

/* From lane `first`, `step` apart. A lane has `bytes` of memory and `room` in the register. */
static inst *gather_register(const lane_table *t, int bytes, int first, int step) {
    m_builder *b = t->b;
    inst *quads[4];
    int room = MAX(bytes, 4), lane = first;
    for (int q = 0; q < b->vector_bytes / QUAD; q++) {
        quads[q] = m_number(b, F_F32, 0);
        for (int at = 0; at < QUAD; at += room, lane += step) {
            inst key = at || bytes < 4 ? m_insert_key(quads[q], NULL, bytes, at) : m_load_key(VECTOR, bytes);
            quads[q] = m_read(b, key, in_lane_of(t, lane));
        }
    }
    return m_from_quads(b, quads);
}

/* `w` gets each lane's words, but for 8 bytes its 64-bit lanes. */
static void gather(const lane_table *t, int bytes, inst **w) {
    t->b->epoch++; /* or the last piece's addresses would be kept for this one */
    for (int i = 0; 4 * i < bytes; i++)
        w[i] = gather_register(t, bytes, bytes == 8 ? i * t->b->lanes / 2 : i, bytes == QUAD ? 4 : 1);
    if (bytes == QUAD) m_transpose_quads(t->b, w);
}

static void scatter(const lane_table *t, int bytes, inst **w) {
    m_builder *b = t->b;
    if (bytes == QUAD) m_transpose_quads(b, w);
    for (int i = 0; bytes < QUAD && 4 * i < bytes; i++)
        m_store(b, b->vector_bytes, moved_by(work_row(VALUES_ROW), (int64_t)i * b->vector_bytes), w[i]);
    for (int k = 0, room = MAX(bytes, 4); k < b->lanes; k++) {
        inst *x = bytes == QUAD ? m_part(b, w[k % 4], QUAD, k / 4)
                                : m_load(b, GENERAL, room, moved_by(work_row(VALUES_ROW), (int64_t)k * room));
        m_store(b, bytes, in_lane_of(t, k), x);
    }
}

static lane_table table_of_indices(m_builder *b, memory first, inst *indices, node_code extension) {
    m_store(b, b->vector_bytes, work_row(ADDRESSES_ROW), indices);
    return (lane_table){b, first, .extension = extension};
}

static inst *gather_at_once(m_builder *b, memory first, inst *indices, inst *mask, int bytes) {
    first.index = indices;
    inst key = m_key(bytes == 4 ? I_pgatherdd : I_pgatherdq, VECTOR, b->vector_bytes, b->vector_bytes * 4 / bytes, mask,
                     NULL, 0);
    return m_read(b, key, first);
}

inst *gather_words(m_builder *b, memory first, inst *indices) {
    if (b->target->has_fast_gathers) return gather_at_once(b, first, indices, m_number(b, BOOLS, UINT64_MAX), 4);
    lane_table t = table_of_indices(b, first, indices, N_UCONVERT);
    return gather_register(&t, 4, 0, 1);
}

void scatter_words(m_builder *b, memory first, inst *indices, inst *words) {
    lane_table t = table_of_indices(b, first, indices, N_UCONVERT);
    scatter(&t, 4, &words);
}

/* ---- Runs ---- */

/* The one term that differs between lanes, if an instruction can scale it. */
static const term *lone_term(const mover *v) {
    const term *found = NULL;
    for (const term *t = v->r->address.terms; t < v->r->address.terms + v->r->address.count; t++) {
        if (is_uniform(v->g->l, t->value)) continue;
        if (found) return NULL;
        found = t;
    }
    bool scales = found && found->scale > 0 && found->scale <= 8 && !(found->scale & (found->scale - 1));
    return scales && found->extension && !v->r->members.items->fields ? found : NULL;
}

static inst *shared_address(const mover *v) {
    return wide_sum(v->g->b, address_in(v->g, &v->r->address, 0, true), wide(v->g->b, v->r->members.items->offset));
}

static memory indexed_by(const mover *v, const term *t) {
    memory at = m_memory(v->g->b, shared_address(v), 0);
    return (memory){at.index ? m_address(v->g->b, at) : at.base, NULL, at.index ? 0 : at.displacement,
                    (uint8_t)t->scale};
}

static lane_table fill_table(const mover *v) {
    lowering *g = v->g;
    m_builder *b = g->b;
    const term *lone = lone_term(v);
    inst *mask = running(g, v->part);
    if (v->r->has_known_offsets && m_is_full(b, mask))
        return (lane_table){b, m_memory(b, address_in(g, &v->r->address, 0, false), v->r->members.items->offset),
                            .offsets = v->r->pattern->offset + (size_t)v->part * (size_t)b->lanes};
    if (lone && m_is_full(b, mask))
        return table_of_indices(b, indexed_by(v, lone), in_lanes_of(g, lone->value, v->part), lone->extension);
    for (int h = 0; h < 2; h++) {
        inst *sum = m_splat(b, F_U64, shared_address(v));
        for (const term *t = v->r->address.terms; t < v->r->address.terms + v->r->address.count; t++) {
            if (is_uniform(g->l, t->value)) continue;
            inst *x = in_lanes_of(g, t->value, t->extension ? v->part : 2 * v->part + h);
            if (t->extension) x = m_convert_lanes(b, t->extension == N_CONVERT, F_U64, F_U32, &x, h);
            sum = m_operate(b, N_ADD, PAIRS, sum, m_with(b, N_MUL, PAIRS, x, (uint64_t)t->scale));
        }
        sum = m_pick(b, PAIRS, m_half_mask(b, mask, h), sum, m_splat(b, F_U64, m_address(b, work_row(SINK_ROW))));
        m_store(b, b->vector_bytes, moved_by(work_row(ADDRESSES_ROW), (int64_t)h * b->vector_bytes), sum);
    }
    return (lane_table){.b = b};
}

static bool can_move_at_once(const mover *v) {
    const term *lone = lone_term(v);
    for (size_t i = 0; i < v->r->pieces.count; i++)
        if (v->r->pieces.items[i].bytes != 4 && (v->r->stores || v->r->pieces.items[i].bytes != 8)) return false;
    return v->g->b->target->has_fast_gathers && (!v->r->stores || v->g->b->has_masks) && lone &&
           (lone->extension == N_CONVERT || limit_of(v->g->l, lone->value));
}

static void gather_piece_at_once(const mover *v, const piece *own, inst **w) {
    m_builder *b = v->g->b;
    const term *lone = lone_term(v);
    memory first = moved_by(indexed_by(v, lone), own->offset - v->r->members.items->offset);
    inst *indices = in_lanes_of(v->g, lone->value, v->part), *mask = running(v->g, v->part);
    if (own->bytes == 4) *w = gather_at_once(b, first, indices, mask, 4);
    for (int h = 0; own->bytes == 8 && h < 2; h++)
        w[h] = gather_at_once(b, first, m_part(b, indices, b->vector_bytes / 2, h), m_half_mask(b, mask, h), 8);
}

static void scatter_piece_at_once(const mover *v, const piece *own, inst *words) {
    m_builder *b = v->g->b;
    const term *lone = lone_term(v);
    memory at = moved_by(indexed_by(v, lone), own->offset - v->r->members.items->offset);
    at.index = in_lanes_of(v->g, lone->value, v->part);
    inst key = m_key(I_pscatterdd, NO_BANK, 0, b->vector_bytes, words, NULL, 0);
    key.in[IN_MASK] = running(v->g, v->part);
    key.stores = true;
    m_effect(b, m_key_at(key, at));
}

static const run_member *one_wide_member(const run *r, size_t index) {
    const run_member *found = NULL;
    for (const run_member *m = r->members.items; m < r->members.items + r->members.count; m++) {
        if (m->piece == index && m->access->access.width < 8) return NULL;
        if (m->piece == index) found = m;
    }
    return r->pieces.items[index].bytes == 8 ? found : NULL;
}

static void give_piece(const mover *v, size_t index, inst **w) {
    m_builder *b = v->g->b;
    const piece *own = &v->r->pieces.items[index];
    bool is_wide = one_wide_member(v->r, index);
    if (own->bytes == 8 && !is_wide) {
        inst *low = m_words_of(b, w[0], w[1], 0);
        w[1] = m_words_of(b, w[0], w[1], 1), w[0] = low;
    }
    for (size_t i = 0; i < v->r->members.count; i++) {
        const run_member *m = &v->r->members.items[i];
        if (m->piece != index) continue;
        int at = (int)(m->offset - own->offset), width = m->access->access.width;
        inst *x = m_with(b, N_USHR, WORDS, w[at / 4], (uint64_t)(at % 4) * 8);
        if (width < 4 && at % 4 + width < MIN(own->bytes, 4)) x = m_with(b, N_AND, WORDS, x, (1U << 8 * width) - 1);
        if (is_wide)
            v->loaded[2 * i] = w[0], v->loaded[2 * i + 1] = w[1];
        else
            give_words(v, m, x, width == 8 ? w[at / 4 + 1] : NULL);
    }
}

static void take_piece(const mover *v, size_t index, inst **w) {
    const piece *own = &v->r->pieces.items[index];
    const run_member *wide_member = one_wide_member(v->r, index);
    for (int i = 0; 4 * i < own->bytes; i++)
        w[i] = wide_member ? in_lanes_of(v->g, wide_member->access->args[1], 2 * v->part + i)
                           : word_to_store(v, own->offset + 4LL * i);
    if (own->bytes != 8 || wide_member) return;
    inst *low = m_pair_words(v->g->b, w[0], w[1], 0);
    w[1] = m_pair_words(v->g->b, w[0], w[1], 1), w[0] = low;
}

/* The records that make up one member's vector. */
static void move_quads(const mover *v, const lane_table *t) {
    m_builder *b = t->b;
    const run_member *m = t->element;
    inst *quads[4], *x = v->r->stores ? in_lanes_of(v->g, m->access->args[1], v->part) : NULL;
    for (int q = 0; q < b->lanes / 4; q++) {
        memory at = in_lane_of(t, 4 * q);
        if (x)
            m_store(b, QUAD, at, m_part(b, x, QUAD, q));
        else
            quads[q] = m_load(b, VECTOR, QUAD, at);
    }
    if (!x) give_words(v, m, m_from_quads(b, quads), NULL);
}

void move_spread(const mover *v) {
    const run *r = v->r;
    bool is_at_once = can_move_at_once(v);
    const lane_table all = is_at_once ? (lane_table){.b = v->g->b} : fill_table(v);
    for (size_t i = 0; i < r->pieces.count; i++) {
        const piece *own = &r->pieces.items[i];
        lane_table t = all;
        t.first = moved_by(all.first, own->offset - r->members.items->offset);
        t.element = r->members.items->fields ? &r->members.items[i] : NULL;
        inst *w[4] = {0};
        if (t.element && is_in_quad(t.element)) {
            move_quads(v, &t);
        } else if (r->stores) {
            take_piece(v, i, w);
            is_at_once ? scatter_piece_at_once(v, own, *w) : scatter(&t, own->bytes, w);
        } else {
            is_at_once ? gather_piece_at_once(v, own, w) : gather(&t, own->bytes, w);
            give_piece(v, i, w);
        }
    }
}
