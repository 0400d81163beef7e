/* Moves the constants of an address to its end, so that the fields of a record, or a stencil's neighbours, are plainly
 * one base and their offsets. */
#include "lang/flat/builder.h"

enum { MOST_DEPTH = 12, MOST_OFFSET = 1 << 24 };

typedef struct split {
    node *rest;
    uint64_t constant;
} split;

/* A sum, and so also a product with a constant, wraps alike whichever way it is grouped. */
static split split_sum(builder *b, node *n, int depth, const node *exact) {
    if (is_constant(n)) return (split){number(b, n->type, 0), (uint64_t)signed_value(n)};
    bool scales = (n->code == N_MUL || n->code == N_SHL) && is_constant(n->args[1]);
    if (!depth || !(n == exact || scales || n->code == N_ADD || n->code == N_SUB)) return (split){n, 0};
    split x = split_sum(b, n->args[0], depth - 1, exact);
    if (n == exact) {
        int64_t offset = (int32_t)x.constant;
        if (offset <= -MOST_OFFSET || offset >= MOST_OFFSET) return (split){n, 0};
        return (split){cast(b, N_CONVERT, F_U64, x.rest), (uint64_t)offset};
    }
    if (scales)
        return (split){binary(b, n->code, x.rest, n->args[1]),
                       n->code == N_MUL ? x.constant * n->args[1]->bits : x.constant << n->args[1]->bits};
    split y = split_sum(b, n->args[1], depth - 1, exact);
    return (split){binary(b, n->code, x.rest, y.rest),
                   n->code == N_ADD ? x.constant + y.constant : x.constant - y.constant};
}

static bool is_sum_of_indices(const node *n, int depth) {
    if (n->code == N_ADD || n->code == N_SUB)
        return depth && is_sum_of_indices(n->args[0], depth - 1) && is_sum_of_indices(n->args[1], depth - 1);
    return is_constant(n) || n->code == N_INDEX || is_extension(n) || n->code == N_MUL || n->code == N_SHL;
}

bool is_index(const node *n) { return is_sum_of_indices(n, MOST_DEPTH / 2); }

const node *lone_index(const node *address) {
    int64_t offset, more;
    const node *sum = without_offset(address, &offset);
    if (sum->code != N_ADD) return NULL;
    const node *array = without_offset(sum->args[0], &more), *index = sum->args[1];
    if ((array->code != N_ARGUMENT && array->code != N_ADDRESS) ||
        (uint64_t)offset + MOST_OFFSET > 2ULL * MOST_OFFSET || (uint64_t)more + MOST_OFFSET > 2ULL * MOST_OFFSET)
        return NULL;
    if (index->code == N_MUL && is_constant(index->args[1]) && index->args[1]->bits < MOST_OFFSET)
        index = index->args[0];
    return is_extension(index) ? index : NULL;
}

/* The only index into a small array lies far from where it would wrap, with or without a sign. */
node *normalise_address(builder *b, node *address, bool has_small_arrays) {
    split s = split_sum(b, address, MOST_DEPTH, has_small_arrays ? lone_index(address) : NULL);
    return with_number(b, N_ADD, s.rest, s.constant);
}

bool reads_argument(const flat_kernel *k, const node *n) {
    int64_t offset;
    const node *base = n->code == N_LOAD ? without_offset(n->args[0], &offset) : NULL;
    const type *signature = k->source->source->type;
    return base && base->code == N_ARGUMENT && base->bits < signature->params.count &&
           !is_pointer(signature->params.items[base->bits]->type);
}
