/* Makes instructions: shares equal ones, hoists invariant ones, and folds sums into addresses. */
#include "lang/x86/machine/ir.h"

#include "base/hash.h"

enum { FIRST_BUCKETS = 512, KEY_BYTES = offsetof(inst, literal) };

/* A few of these, scaled by 8, still fit a displacement. */
enum { MOST_FOLDED = 1 << 26 };

m_builder m_start(arena *a, const x86_target *target, struct output *output) {
    m_builder b = {a,
                   target,
                   output,
                   16 << target->level,
                   4 << target->level,
                   target->level == X86_AVX512,
                   -work_row(0).displacement,
                   .epoch = 1,
                   .table = ARENA_NEW(a, inst *, FIRST_BUCKETS),
                   .buckets = FIRST_BUCKETS};
    m_start_unreached(&b, NULL);
    return b;
}

inst m_key(x86_opcode op, bank result, int size, int source, inst *x, inst *y, int64_t number) {
    int least = result == VECTOR ? 16 : result == GENERAL ? 4 : 0;
    return (inst){{x, y}, number, .op = op, result, (uint8_t)MAX(size, least), (uint8_t)source};
}

inst m_key_at(inst key, memory at) {
    key.in[IN_BASE] = at.base, key.in[IN_INDEX] = at.index;
    key.displacement = at.displacement, key.scale = at.index ? at.scale : 1;
    key.has_memory = true;
    return key;
}

/* Flags are in no list yet: each reader gets its own comparison later. */
inst *m_append(m_builder *b, block *to, inst key) {
    inst *n = arena_copy(b->arena, &key, sizeof key);
    n->made_in = b->epoch;
    n->block = to;
    if (to && n->bank != FLAGS) *to->tail = n, to->tail = &n->next;
    return n;
}

static inst **link_to(const m_builder *b, const inst *n) {
    inst **link = &b->table[hash_bytes(n, KEY_BYTES) & (b->buckets - 1)];
    for (const inst *old; (old = *link); link = &(*link)->same_hash)
        if (!memcmp((const char *)old, (const char *)n, KEY_BYTES) && !old->literal == !n->literal &&
            (!n->literal || !memcmp(old->literal, n->literal, n->size)))
            break;
    return link;
}

static void grow_table(m_builder *b) {
    inst **old = b->table;
    size_t count = b->buckets;
    b->table = ARENA_NEW(b->arena, inst *, b->buckets *= 4);
    for (size_t i = 0; i < count; i++)
        for (inst *n = old[i], *next; n; n = next) {
            next = n->same_hash;
            n->same_hash = NULL;
            *link_to(b, n) = n;
        }
}

static block *earliest_block(const m_builder *b, const inst *n) {
    if (n->op == I_CONSTANT) return NULL;
    uint32_t latest = n->epoch ? b->at->order : 0;
    for (int i = 0; i < OPERANDS; i++)
        if (n->in[i] && n->in[i]->block) latest = MAX(latest, n->in[i]->block->order);
    size_t depth = b->loops.count;
    while (depth > b->floor && b->loops.items[depth - 1]->order > latest) depth--;
    return depth == b->loops.count ? b->at : b->loops.items[depth]->dominator;
}

inst *m_pure(m_builder *b, inst key) {
    if (b->shared > b->buckets) grow_table(b);
    inst **link = link_to(b, &key), *old = *link;
    if (old && m_is_in_sight(b, old)) return old;
    key.same_hash = old ? old->same_hash : NULL;
    if (key.literal) key.literal = arena_copy(b->arena, key.literal, key.size);
    b->shared += !old;
    return *link = m_append(b, earliest_block(b, &key), key);
}

inst *m_read(m_builder *b, inst key, memory at) {
    key.epoch = b->epoch;
    return m_pure(b, m_key_at(key, at));
}

inst *m_effect(m_builder *b, inst key) {
    key.is_kept = true;
    inst *n = m_append(b, b->at, key);
    b->epoch += n->op != I_prefetcht0 && n->op != I_BRANCH;
    return n;
}

inst *m_apply(m_builder *b, x86_opcode op, mode m, inst *x, inst *y, int64_t number) {
    return m_pure(b, m_key(op, bank_for(b, m), bytes_for(b, m), bytes_for(b, m), x, y, number));
}

bool m_is_hoisted(const m_builder *b, const inst *n) {
    return b->loops.count && (!n->block || n->block->order < b->loops.items[b->loops.count - 1]->order);
}

/* ---- Constants ---- */

uint64_t m_all_ones(const m_builder *b, mode m) {
    if (type_in(m) == F_BOOL) return m == F_BOOL ? 1 : b->has_masks ? UINT16_MAX : UINT32_MAX;
    return sign_bit(m) * 2 - 1;
}

inst *m_number(m_builder *b, mode m, uint64_t bits) {
    bank own = bank_for(b, m);
    bits &= m_all_ones(b, m);
    if (own == VECTOR && element_bytes(m) == 4) bits |= bits << 32;
    return m_pure(b, m_key(I_CONSTANT, own, own == GENERAL ? 8 : bytes_for(b, m), 0, NULL, NULL, (int64_t)bits));
}

inst *m_real(m_builder *b, mode m, double value) {
    union {
        double wide;
        float single;
        uint64_t bits;
    } real = {value};
    if (element_bytes(m) == 4) real.single = (float)value;
    return m_number(b, m, real.bits);
}

inst *m_literal(m_builder *b, const void *bytes) {
    inst key = m_key(I_CONSTANT, VECTOR, b->vector_bytes, 0, NULL, NULL, 0);
    memcpy(&key.number, bytes, 8);
    if (memcmp(bytes, (const char *)bytes + 8, key.size - 8U) != 0)
        key.literal = bytes, key.number = (int64_t)hash_bytes(bytes, key.size);
    return m_pure(b, key);
}

inst *m_numbers(m_builder *b, flat_type t, const int64_t *lanes) {
    uint32_t words[16];
    for (int k = 0; t == F_U32 && k < b->lanes; k++) words[k] = (uint32_t)lanes[k];
    return m_literal(b, t == F_U32 ? (const void *)words : lanes);
}

bool m_is_number(const m_builder *b, const inst *n, mode m, uint64_t *bits) {
    uint64_t own = (uint64_t)n->number;
    *bits = own & m_all_ones(b, m);
    return n->op == I_CONSTANT && !n->literal && (n->bank != VECTOR || element_bytes(m) == 8 || own >> 32 == *bits);
}

/* ---- Memory ---- */

static bool is_wide(const inst *n, x86_opcode op) { return n->op == op && n->size == 8; }
static bool is_foldable(int64_t bytes) { return bytes > -MOST_FOLDED && bytes < MOST_FOLDED; }
static bool is_in_frames(const inst *n) { return n->op == I_lea && !n->in[IN_BASE] && !n->in[IN_INDEX]; }

static inst *without_number(inst *n, int64_t scale, int64_t *sum) {
    if (!is_wide(n, I_add) || n->in[IN_B]->op != I_CONSTANT || !is_foldable(n->in[IN_B]->number)) return n;
    *sum += n->in[IN_B]->number * scale;
    return n->in[IN_A];
}

static uint8_t scale_of(const inst *n) {
    bool scales = is_wide(n, I_shl) && n->in[IN_B]->op == I_CONSTANT && (uint64_t)n->in[IN_B]->number <= 3;
    return scales ? 1 << n->in[IN_B]->number : 1;
}

memory m_memory(m_builder *b, inst *address, int64_t offset) {
    if (!is_foldable(offset)) address = m_with(b, N_ADD, F_U64, address, (uint64_t)offset), offset = 0;
    memory at = {without_number(address, 1, &offset), .scale = 1};
    if (is_wide(at.base, I_add) && !m_is_hoisted(b, at.base)) {
        inst *x = without_number(at.base->in[IN_A], 1, &offset), *y = without_number(at.base->in[IN_B], 1, &offset);
        bool swaps = scale_of(x) > 1 || is_in_frames(y);
        at.base = swaps ? y : x, at.index = swaps ? x : y;
        at.scale = scale_of(at.index);
        if (at.scale > 1) at.index = without_number(at.index->in[IN_A], at.scale, &offset);
    }
    if (is_in_frames(at.base) && is_foldable(at.base->displacement)) offset += at.base->displacement, at.base = NULL;
    return moved_by(at, offset);
}

inst *m_address(m_builder *b, memory at) { return m_pure(b, m_key_at(m_key(I_lea, GENERAL, 8, 8, NULL, NULL, 0), at)); }

inst m_load_key(bank into, int bytes) { return m_key(I_LOAD, into, bytes, bytes, NULL, NULL, 0); }
inst *m_load(m_builder *b, bank into, int bytes, memory at) { return m_read(b, m_load_key(into, bytes), at); }

void m_store(m_builder *b, int bytes, memory at, inst *value) {
    inst key = m_key_at(m_key(I_STORE, NO_BANK, bytes, bytes, value, NULL, 0), at);
    key.stores = true;
    m_effect(b, key);
}

inst *m_load_again(m_builder *b, const inst *load, inst key) {
    if (load->op != I_LOAD || load->epoch != b->epoch || load->source < key.source) return NULL;
    return m_read(b, key, (memory){load->in[IN_BASE], load->in[IN_INDEX], load->displacement, load->scale});
}
