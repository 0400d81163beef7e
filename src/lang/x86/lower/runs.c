/* A run of loads or stores as whole vectors, and the tests that send it to spread.c instead. */
#include "lang/x86/lower/lowering.h"

enum { PAGE_BYTES = 4096, ZERO_BYTE = 0x80 };

#define EACH_MEMBER(m, r)                                                                                              \
    for (const run_member *(m) = (r)->members.items; (m) < (r)->members.items + (r)->members.count; (m)++)

inst *address_in(lowering *g, const address *a, int lane, bool only_uniform) {
    m_builder *b = g->b;
    inst *sum = wide(b, 0);
    for (const term *t = a->terms; t < a->terms + a->count; t++) {
        if (only_uniform && !is_uniform(g->l, t->value)) continue;
        inst *x = in_lane(g, t->value, lane);
        if (t->extension) x = m_convert(b, t->extension == N_CONVERT, F_U64, F_U32, x);
        sum = wide_sum(b, sum, m_with(b, N_MUL, F_U64, x, (uint64_t)t->scale));
    }
    return sum;
}

static memory at_lane(const mover *v, int lane, int64_t offset) {
    return m_memory(v->g->b, address_in(v->g, &v->r->address, lane, false), offset);
}

static memory at_first(const mover *v, int64_t offset) { return at_lane(v, v->part * v->g->l->width, offset); }

static memory at_table(const mover *v) {
    return m_memory(v->g->b, address_in(v->g, &v->r->address, 0, true), v->r->members.items->offset);
}

/* ---- Conditions ---- */

static inst *holds_guess(const mover *v, guess own, int reg) {
    m_builder *b = v->g->b;
    int halves = halves_of(own.value), count = b->lanes / halves, first = reg * count;
    mode m = own.value->type | LANES;
    word_source from[16];
    for (int k = 0; k < b->lanes; k++) {
        int leader = own.pattern->leader[first + k / halves];
        from[k] = (word_source){in_lanes_of(v->g, own.value, leader / count), leader % count * halves + k % halves};
    }
    inst *expected =
        m_operate(b, N_ADD, m, m_shuffle(b, from), m_numbers(b, own.value->type, own.pattern->offset + first));
    return m_all(b, m, m_compare(b, N_EQ, m, in_lanes_of(v->g, own.value, reg), expected));
}

static void require(const mover *v, inst *test, block *otherwise) { m_jump_if(v->g->b, test, false, otherwise, NULL); }

static void require_unwrapped(const mover *v, const extended *e, block *otherwise) {
    m_builder *b = v->g->b;
    for (int leader = 0; leader < lane_count(v->g->l); leader++) {
        int64_t least = 0, most = 0;
        for (int k = v->part * b->lanes; k < (v->part + 1) * b->lanes; k++)
            if (e->pattern->leader[k] == leader)
                least = MIN(least, e->pattern->offset[k]), most = MAX(most, e->pattern->offset[k]);
        if (!least && !most) continue;
        uint64_t bias = (uint64_t)least + (e->term.extension == N_CONVERT ? sign_bit(F_U32) : 0);
        inst *lowest = m_with(b, N_ADD, F_U32, in_lane(v->g, e->term.value, leader), bias);
        require(v, m_compare(b, N_ULE, F_U32, lowest, m_number(b, F_U32, (uint64_t)(least - most - 1))), otherwise);
    }
}

static inst *is_in_one_page(m_builder *b, memory at, int64_t bytes) {
    inst *within = m_with(b, N_AND, F_U32, m_address(b, at), PAGE_BYTES - 1);
    return m_compare(b, N_ULE, F_U32, within, m_number(b, F_U32, (uint64_t)(PAGE_BYTES - bytes)));
}

static bool has_narrow_member(const run *r) {
    EACH_MEMBER(m, r) if (m->access->access.width < 4) return true;
    return false;
}

/* AVX2 has no masks for bytes and shorts. */
static void require_all(const mover *v, block *otherwise) {
    m_builder *b = v->g->b;
    const run *r = v->r;
    inst *mask = running(v->g, v->part);
    if (r->form == RUN_TABLE) return require(v, is_in_one_page(b, at_table(v), r->table_bytes), otherwise);
    if (r->form == RUN_SAME)
        require(v, m_any(b, mask), otherwise);
    else if (r->form != RUN_DENSE || (!b->has_masks && !r->is_blended && has_narrow_member(r)))
        require(v, m_all(b, WORDS, mask), otherwise);
    for (size_t i = 0; i < r->guesses.count; i++)
        for (int h = 0, halves = halves_of(r->guesses.items[i].value); h < halves; h++)
            require(v, holds_guess(v, r->guesses.items[i], v->part * halves + h), otherwise);
    for (size_t i = 0; i < r->unwrapped.count; i++) require_unwrapped(v, &r->unwrapped.items[i], otherwise);
    for (size_t i = 0; r->form == RUN_WINDOWS && i < r->windows.count; i++) {
        const window *w = &r->windows.items[i];
        if (w->part == v->part && w->may_overread)
            require(v, is_in_one_page(b, at_lane(v, w->leader, w->start + 4LL * (31 - __builtin_clz(w->words))), 4),
                    otherwise);
    }
}

/* ---- Members and words ---- */

static inst **loaded_for(const mover *v, const run_member *m) { return v->loaded + 2 * (m - v->r->members.items); }

static inst *low_bytes_only(m_builder *b, inst *words, int bytes) {
    return bytes < 4 ? m_with(b, N_AND, WORDS, words, (1U << 8 * bytes) - 1) : words;
}

void give_words(const mover *v, const run_member *m, inst *low, inst *high) {
    for (int h = 0; high && h < 2; h++) loaded_for(v, m)[h] = m_pair_words(v->g->b, low, high, h);
    if (!high) *loaded_for(v, m) = low;
}

inst *word_to_store(const mover *v, int64_t offset) {
    m_builder *b = v->g->b;
    inst *word = m_number(b, WORDS, 0);
    EACH_MEMBER(m, v->r) {
        const node *value = m->access->args[1];
        int width = m->access->access.width;
        if (m->offset >= offset + 4 || m->offset + width <= offset || (m->offset < offset && width < 8)) continue;
        inst *own = in_lanes_of(v->g, value, v->part * halves_of(value));
        if (width == 8 && (offset - m->offset) % 4 == 0)
            return m_words_of(b, own, in_lanes_of(v->g, value, 2 * v->part + 1), m->offset < offset);
        if (m->offset + width > offset + 4) continue;
        if (width < 4 && m->offset + width < offset + 4 && limit_of(v->g->l, value) - 1 >= 1U << 8 * width)
            own = low_bytes_only(b, own, width);
        word = m_operate(b, N_OR, WORDS, word, m_with(b, N_SHL, WORDS, own, 8 * (uint64_t)(m->offset - offset)));
    }
    return word;
}

/* ---- Neighbours ---- */

static inst *load_dense(m_builder *b, memory at, int width, inst *mask) {
    int whole = b->vector_bytes, bytes = MIN(width, 4) * b->lanes;
    inst key = m_load_key(VECTOR, bytes), *x;
    inst widens = m_key(width == 1 ? I_pmovzxbd : I_pmovzxwd, VECTOR, whole, bytes, NULL, NULL, 0);
    if (m_is_full(b, mask)) return m_read(b, width < 4 ? widens : key, at);
    key.op = b->has_masks ? I_movdqu8 + __builtin_ctz((unsigned)width) : I_pmaskmovd;
    key.in[b->has_masks ? IN_MASK : IN_A] = mask;
    widens.in[IN_A] = x = m_read(b, key, at);
    return width < 4 ? m_pure(b, widens) : x;
}

static void store_dense(m_builder *b, memory at, int width, inst *mask, inst *x) {
    if (m_is_full(b, mask)) return m_store(b, MIN(width, 4) * b->lanes, at, width < 4 ? m_low_bytes(b, x, width) : x);
    x86_opcode op = !b->has_masks ? I_pmaskmovd : width < 4 ? I_pmovdb + width - 1 : I_movdqu32 + (width == 8);
    inst key = m_key(op, NO_BANK, 0, b->vector_bytes, b->has_masks ? x : mask, b->has_masks ? NULL : x, 0);
    key.in[IN_MASK] = b->has_masks ? mask : NULL;
    key.stores = true;
    m_effect(b, m_key_at(key, at));
}

/* The running items' elements, in one vector of their records. */
static inst *mask_of_elements(m_builder *b, inst *mask, const run_member *m) {
    int64_t items[16];
    if (!m->fields || m_is_full(b, mask)) return mask;
    for (int k = 0; k < b->lanes; k++) items[k] = 1 << (m->field * b->lanes + k) / m->fields;
    inst *own = m_numbers(b, F_U32, items);
    return m_compare(b, N_EQ, WORDS, m_operate(b, N_AND, WORDS, m_splat(b, F_U32, m_bits_of(b, mask)), own), own);
}

static void move_members(const mover *v, inst *running_lanes) {
    m_builder *b = v->g->b;
    inst *full = m_number(b, BOOLS, UINT64_MAX);
    EACH_MEMBER(m, v->r) {
        const node *value = moved_value(m->access);
        int width = m->access->access.width, halves = halves_of(value);
        for (int h = 0; h < halves; h++) {
            memory at = at_first(v, m->offset + (int64_t)m->field * (b->lanes - 1) * width + 4LL * h * b->lanes);
            inst *mask = mask_of_elements(b, running_lanes, m);
            if (halves == 2) mask = m_half_mask(b, mask, h);
            inst *x = v->r->stores ? in_lanes_of(v->g, value, v->part * halves + h) : NULL;
            if (x && v->r->is_blended) x = m_pick(b, value->type | LANES, mask, x, load_dense(b, at, width, full));
            if (v->r->is_blended) mask = full;
            x ? store_dense(b, at, width, mask, x) : (void)(loaded_for(v, m)[h] = load_dense(b, at, width, mask));
        }
    }
}

/* Where masked moves are slow, a full mask is worth a test. */
static void move_dense(const mover *v) {
    m_builder *b = v->g->b;
    const run *r = v->r;
    inst *mask = running(v->g, v->part), *full = m_number(b, BOOLS, UINT64_MAX);
    bool is_narrow = has_narrow_member(r);
    bool tests = is_narrow || r->members.items->fields ||
                 (b->has_masks ? !r->stores && b->target->has_slow_masked_loads : r->stores);
    if (r->is_blended || !tests) return move_members(v, mask);
    detour d = m_detour(b, LESS_LIKELY, r->stores ? 0 : 2 * r->members.count);
    if (b->has_masks || !is_narrow) require(v, m_all(b, WORDS, mask), d.other);
    if (m_begin_other(b, &d)) move_members(v, mask), m_end_other(b, &d, v->loaded);
    move_members(v, full);
    m_rejoin(b, &d, v->loaded);
}

static void load_same(const mover *v) {
    m_builder *b = v->g->b;
    EACH_MEMBER(m, v->r) {
        inst *x = m_load(b, GENERAL, m->access->access.width, at_first(v, m->offset));
        for (int h = 0; h < halves_of(m->access); h++)
            loaded_for(v, m)[h] = m_splat(b, type_in(bits_mode(m->access->type)), x);
    }
}

/* In the table's first `bytes`. */
static inst *find_words(m_builder *b, memory table, int64_t bytes, inst *word) {
    int64_t each = b->vector_bytes, last = bytes - 2 * each;
    inst *earlier = last > 0 ? find_words(b, table, last, word) : NULL;
    inst *low = m_load(b, VECTOR, b->vector_bytes, moved_by(table, last));
    inst *own = m_permute_two(b, low, m_load(b, VECTOR, b->vector_bytes, moved_by(table, last + each)), word);
    if (!earlier) return own;
    return m_pick(b, WORDS, m_compare(b, N_ULT, WORDS, word, m_number(b, WORDS, (uint64_t)last / 4)), earlier, own);
}

static void look_up(const mover *v) {
    m_builder *b = v->g->b;
    int width = v->r->happens_at->access.width;
    inst *index = in_lanes_of(v->g, v->r->table_index, v->part);
    inst *word = m_with(b, N_USHR, WORDS, index, (uint64_t)__builtin_ctz(4U / (unsigned)width));
    inst *found = find_words(b, at_table(v), v->r->table_bytes, word);
    inst *shift = m_with(b, N_AND, WORDS, m_with(b, N_MUL, WORDS, index, 8ULL * (unsigned)width), 24);
    *v->loaded = width < 4 ? low_bytes_only(b, m_operate(b, N_USHR, WORDS, found, shift), width) : found;
}

/* ---- Windows ---- */

static int whole_words(const window *w) { return 1 << (31 - __builtin_clz((unsigned)__builtin_popcount(w->words))); }

/* Its words are the first few. If they are not a power of two, two loads overlap, and so need no mask. */
static word_source word_of_window(const mover *v, const window *w, int word, int lane) {
    m_builder *b = v->g->b;
    int low = whole_words(w), rest = __builtin_popcount(w->words) - low;
    memory at = at_lane(v, w->leader, w->start);
    inst *x = m_load(b, VECTOR, 4 * low, at);
    if (low == 1) return (word_source){m_splat(b, F_F32, x), lane};
    at = moved_by(at, 4LL * rest);
    if (rest)
        x = low == 2 ? m_read(b, m_insert_key(x, NULL, 8, 8), at)
                     : m_concatenate(b, x, m_load(b, VECTOR, 4 * low, at), 4 * low);
    return (word_source){x, word < low ? word : word + low - rest};
}

static inst *load_field(const mover *v, const field *f) {
    m_builder *b = v->g->b;
    const route *routes = f->routes + (size_t)v->part * (size_t)b->lanes;
    word_source from[16];
    uint8_t bytes[64];
    for (int k = 0; k < b->lanes; k++) {
        from[k] = word_of_window(v, &v->r->windows.items[routes[k].window], routes[k].word, k);
        for (int i = 0; i < 4; i++) bytes[4 * k + i] = i < f->bytes ? k % 4 * 4 + routes[k].shift / 8 + i : ZERO_BYTE;
    }
    inst *words = m_shuffle(b, from);
    return f->bytes < 4 ? m_apply(b, I_pshufb, WORDS, words, m_literal(b, bytes), 0) : words;
}

static void load_windows(const mover *v) {
    const field *f = v->r->fields.items;
    EACH_MEMBER(m, v->r) {
        inst *low = load_field(v, f++);
        give_words(v, m, low, m->access->access.width == 8 ? load_field(v, f++) : NULL);
    }
}

static void store_windows(const mover *v) {
    m_builder *b = v->g->b;
    const run *r = v->r;
    inst **words = ARENA_NEW(b->arena, inst *, r->fields.count);
    for (size_t i = 0; i < r->fields.count; i++) words[i] = word_to_store(v, r->fields.items[i].offset);
    for (const window *w = r->windows.items; w < r->windows.items + r->windows.count; w++) {
        word_source from[16] = {0};
        for (size_t i = 0; w->part == v->part && i < r->fields.count; i++)
            for (int k = 0; k < b->lanes; k++) {
                route to = r->fields.items[i].routes[v->part * b->lanes + k];
                if (to.window == w - r->windows.items) from[to.word] = (word_source){words[i], k};
            }
        inst *x = m_shuffle(b, from);
        if (!x) continue;
        memory at = at_lane(v, w->leader, w->start);
        if (w->words == (1 << whole_words(w)) - 1)
            m_store(b, 4 * whole_words(w), at, x);
        else
            store_dense(b, at, 4, m_lanes_in(b, w->words), x);
    }
}

static void store_triples(const mover *v) {
    m_builder *b = v->g->b;
    int half = b->vector_bytes / 2;
    memory at = at_first(v, v->r->members.items->offset);
    inst *x = m_low_bytes(b, word_to_store(v, v->r->members.items->offset), 3);
    m_store(b, half, at, x);
    m_store(b, half / 2, moved_by(at, half), m_part(b, x, half, 1));
}

static void prefetch(const mover *v) {
    for (int64_t i = 0; i < v->r->prefetched_lines; i++)
        m_effect(v->g->b, m_key_at(m_key(I_prefetcht0, NO_BANK, 0, 1, NULL, NULL, 0),
                                   at_first(v, v->r->prefetched_ahead + i * LINE_BYTES)));
}

static void move_whole(const mover *v) {
    switch (v->r->form) {
    case RUN_DENSE: return move_dense(v);
    case RUN_SAME: return load_same(v);
    case RUN_TABLE: return look_up(v);
    case RUN_WINDOWS: return (v->r->stores ? store_windows : load_windows)(v);
    case RUN_TRIPLES: return store_triples(v);
    case RUN_SPREAD: return move_spread(v);
    }
}

void lower_run(lowering *g, const run *r) {
    m_builder *b = g->b;
    size_t count = r->stores ? 0 : 2 * r->members.count;
    for (int part = 0; part < g->l->parts; part++) {
        mover v = {g, r, part, ARENA_NEW(b->arena, inst *, count)};
        prefetch(&v);
        detour d = m_detour(b, r->is_unlikely ? AS_LIKELY : RARE, count);
        if (r->form != RUN_SPREAD) require_all(&v, d.other);
        if (m_begin_other(b, &d)) move_spread(&v), m_end_other(b, &d, v.loaded);
        move_whole(&v);
        m_rejoin(b, &d, v.loaded);
        EACH_MEMBER(m, r)
        for (int h = 0; count && h < halves_of(m->access); h++)
            define_value(g, m->access, part * halves_of(m->access) + h, loaded_for(&v, m)[h]);
    }
}
