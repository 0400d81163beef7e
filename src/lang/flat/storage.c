/* Where variables lie, and private memory as words. Lanes interleave their private memory word by word, so that one
 * index for all of them is one vector. */
#include "lang/flat/builder.h"

static int64_t reserve(int64_t *used, const variable *v) {
    uint64_t alignment = (uint64_t)MAX(MAX(v->type->alignment, v->quals.alignment), 4);
    int64_t offset = (int64_t)round_up((uint64_t)*used, alignment);
    if (__builtin_add_overflow(offset, v->type->size, used) || *used > INT64_MAX / 2) *used = INT64_MAX / 2;
    return offset;
}

/* Without recursion, all calls of a function can share its variables. */
node *place_storage(builder *b, flat_kernel *k, const storage *s, bool private_words) {
    storage *placed = map_find(&k->placed, (uintptr_t)s->variable);
    if (!placed) {
        *map_place(b->arena, &k->placed, (uintptr_t)s->variable) = placed = arena_copy(b->arena, s, sizeof *s);
        placed->index = (uint32_t)k->storages.count;
        if (s->space == SPACE_LOCAL) placed->offset = reserve(&k->local_bytes, s->variable);
        if (s->space == SPACE_PRIVATE && !k->private_bytes) k->private_bytes = 1; /* no variable is at NULL */
        if (s->space == SPACE_PRIVATE) placed->offset = reserve(&k->private_bytes, s->variable);
        ARENA_PUSH(b->arena, k->storages, placed);
    }
    if (s->space == SPACE_PRIVATE && private_words) return number(b, F_U64, (uint64_t)placed->offset);
    return share_node(b, (node){.code = N_ADDRESS, .type = F_U64, .storage = placed});
}

access with_words(const flat_kernel *k, const node *n) {
    access how = n->access;
    const node *at = n->args[0];
    while (at->code == N_ADD && is_index(at->args[1])) at = at->args[0];
    const storage *s = at->code == N_ADDRESS ? map_find(&k->placed, (uintptr_t)at->storage->variable) : NULL;
    if (s && s->offset < UINT16_MAX && s->variable->type->size < UINT16_MAX)
        how.first_word = (uint16_t)(s->offset / 4), how.words = (uint16_t)((s->variable->type->size + 3) / 4);
    return how;
}

/* A quarter of a sum whose terms are plainly multiples of 4; or NULL. */
static node *exact_quarter(builder *b, node *n, int depth) {
    if (is_constant(n)) return n->bits % 4 ? NULL : number(b, F_U32, (uint64_t)(signed_value(n) / 4));
    node *y = depth && (n->code == N_ADD || n->code == N_MUL) ? exact_quarter(b, n->args[1], depth - 1) : NULL;
    node *x = y && n->code == N_ADD ? exact_quarter(b, n->args[0], depth - 1) : n->args[0];
    return x && y ? binary(b, n->code, x, y) : NULL;
}

static node *access_word(builder *b, access how, node *byte, node *stored) {
    node *word = exact_quarter(b, byte, 4);
    return append(b, (node){stored ? N_STORE : N_LOAD, stored ? F_VOID : F_U32,
                            .args = {word ? word : with_number(b, N_USHR, byte, 2), stored},
                            .access = {SPACE_PRIVATE, 4, 4, false, how.first_word, how.words}});
}

static node *bit_position(builder *b, node *byte) { return with_number(b, N_SHL, with_number(b, N_AND, byte, 3), 3); }

/* Pieces of this size never straddle two words. */
static unsigned piece_of(access how) { return MIN(MIN(how.width, how.alignment), 4); }

node *load_words(builder *b, access how, flat_type t, node *address) {
    unsigned piece = piece_of(how);
    flat_type whole = how.width == 8 ? F_U64 : F_U32;
    node *bits = number(b, whole, 0), *first = cast(b, N_CONVERT, F_U32, address);
    for (uint64_t at = 0; at < how.width; at += piece) {
        node *byte = with_number(b, N_ADD, first, at), *x = access_word(b, how, byte, NULL);
        if (piece < 4) x = with_number(b, N_AND, binary(b, N_USHR, x, bit_position(b, byte)), (1U << 8 * piece) - 1);
        bits = binary(b, N_OR, bits, with_number(b, N_SHL, cast(b, N_UCONVERT, whole, x), 8 * at));
    }
    return cast(b, N_BITCAST, t, bits);
}

void store_words(builder *b, access how, node *address, node *value) {
    unsigned piece = piece_of(how);
    node *bits = cast(b, N_BITCAST, how.width == 8 ? F_U64 : F_U32, value), *first = cast(b, N_CONVERT, F_U32, address);
    for (uint64_t at = 0; at < how.width; at += piece) {
        node *byte = with_number(b, N_ADD, first, at);
        node *x = cast(b, N_CONVERT, F_U32, with_number(b, N_USHR, bits, 8 * at));
        if (piece < 4) {
            node *position = bit_position(b, byte), *old = access_word(b, how, byte, NULL);
            node *mask = binary(b, N_SHL, number(b, F_U32, (1U << 8 * piece) - 1), position);
            x = binary(b, N_XOR, old, binary(b, N_AND, binary(b, N_XOR, old, binary(b, N_SHL, x, position)), mask));
        }
        access_word(b, how, byte, x);
    }
}
