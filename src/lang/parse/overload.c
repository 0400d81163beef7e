/* Choosing among overloads, by clang's rule: the best is no worse than any other in every argument. */
#include "lang/parse/parser.h"

typedef enum rank { EXACT, QUALIFIED, PROMOTED, CONVERTED, SPREAD, MISMATCHED, IMPOSSIBLE } rank;

static rank rank_pointer(const type *from, const type *to) {
    if (!may_point_to(to->pointee, from->pointee)) return IMPOSSIBLE;
    if (from->pointee.is_const > to->pointee.is_const || from->pointee.is_volatile > to->pointee.is_volatile)
        return MISMATCHED;
    if (same_type(from, to)) return identical_type(from, to) ? EXACT : QUALIFIED;
    if (same_type(from->element, to->element)) return PROMOTED; /* to generic */
    return from->element->kind == T_VOID || to->element->kind == T_VOID ? CONVERTED : MISMATCHED;
}

static rank rank_of(const expr *arg, const type *to) {
    const type *from = arg->type;
    if (is_pointer(from) && is_pointer(to)) return rank_pointer(from, to);
    if (from == to) return arg->is_long_long ? CONVERTED : EXACT;
    if (!is_number(from)) return IMPOSSIBLE;
    if ((from->kind < T_INT && to->kind == T_INT) || (from->kind == T_FLOAT && to->kind == T_DOUBLE)) return PROMOTED;
    if (is_number(lane_type(to))) return is_vector(to) ? SPREAD : CONVERTED;
    return is_integer(from) && (is_pointer(to) || to->kind == T_SAMPLER) ? MISMATCHED : IMPOSSIBLE;
}

static bool is_better(const uint8_t *a, const uint8_t *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (a[i] > b[i]) return false;
    return memcmp(a, b, count) != 0;
}

/* `ranks` has a row for each candidate. Returns the best row, or -1. */
static int best_row(const uint8_t *ranks, int rows, size_t count) {
    int best = -1;
    for (int row = 0; row < rows; row++)
        if (!memchr(ranks + row * count, IMPOSSIBLE, count) &&
            (best < 0 || is_better(ranks + row * count, ranks + best * count, count)))
            best = row;
    for (int row = 0; row < rows && best >= 0; row++)
        if (row != best && !memchr(ranks + row * count, IMPOSSIBLE, count) &&
            !is_better(ranks + best * count, ranks + row * count, count))
            return -1;
    return best;
}

function *pick_function(parser *p, function *first, expr_list args, bool is_builtin) {
    if (!first->is_overloadable && !first->overload) return first;
    LIST(function *) candidates = {0};
    for (function *f = first; f; f = f->overload)
        if (f->type->params.count == args.count) ARENA_PUSH(p->arena, candidates, f);
    uint8_t *ranks = ARENA_NEW(p->arena, uint8_t, candidates.count * args.count);
    for (size_t row = 0; row < candidates.count; row++)
        for (size_t i = 0; i < args.count; i++)
            ranks[row * args.count + i] = rank_of(args.items[i], candidates.items[row]->type->params.items[i]->type);
    int best = best_row(ranks, (int)candidates.count, args.count);
    if (best < 0) return NULL;
    /* A built-in of the same name may fit better, unless it cannot take the arguments at all. */
    bool converts = false, has_struct = false;
    for (size_t i = 0; i < args.count; i++) {
        converts |= ranks[best * args.count + i] > QUALIFIED;
        has_struct |= args.items[i]->type->kind == T_STRUCT;
    }
    return is_builtin && converts && !has_struct ? NULL : candidates.items[best];
}

const type *pick_generic(const builtin *b, expr_list args) {
    enum { MOST_ARGS = 4 }; /* of a built-in with a generic type */
    uint8_t ranks[(T_DOUBLE + 1) * MOST_ARGS];
    for (type_kind kind = T_VOID; kind <= T_DOUBLE; kind++)
        for (size_t i = 0; i < args.count; i++) {
            bool exists = in_domain(b, scalar_type(kind));
            const type *param = exists ? type_of_letter(b->signature[i + 1], scalar_type(kind)) : NULL;
            ranks[kind * args.count + i] = !exists ? IMPOSSIBLE : param ? rank_of(args.items[i], param) : EXACT;
        }
    int best = best_row(ranks, T_DOUBLE + 1, args.count);
    return best < 0 ? NULL : scalar_type((type_kind)best);
}
