/* What atomics take, and the order that they, fences and barriers ask for. */
#include "lang/parse/parser.h"

bool suits_atomic(const builtin *b, const type *t) {
    static const char *const on_reals[] = {"add", "sub", "min", "max", "xchg", "load", "init", "compare"};
    if (is_vector(t) || t->size < 4) return false;
    if (starts_with(b->name, "atomic_flag")) return t->kind == T_INT;
    for (size_t i = 0; i < COUNT_OF(on_reals); i++)
        if (same_text(b->operation, on_reals[i])) return true;
    return is_integer(t);
}

/* One that is left out, or not known until the kernel runs, is taken to be `strongest`. */
static int64_t value_at(const expr *call, size_t index, int64_t strongest) {
    constant known;
    return index < call->args.count && evaluate_constant(call->args.items[index], 0, &known) ? known.integer
                                                                                             : strongest;
}

ordering ordering_of(const expr *call) {
    const builtin *b = call->builtin;
    ordering result = {0};
    if (b->kind != B_ATOMIC && b->kind != B_FENCE && b->kind != B_BARRIER) return result;
    if (b->kind == B_ATOMIC && same_text(b->operation, "init")) return result;
    size_t first = strcspn(b->signature + 1, "i"), scope = MAX(strlen(b->signature) - 2, first);
    if (b->kind == B_BARRIER) {
        result.acquires = result.releases =
            call->args.count > scope && value_at(call, scope, SCOPE_DEVICE) > SCOPE_GROUP;
        return result;
    }
    for (size_t i = first; i == first || i < scope; i++) {
        int64_t order = value_at(call, i, MEMORY_SEQ_CST);
        result.acquires |= order != MEMORY_RELAXED && order != MEMORY_RELEASE;
        result.releases |= order != MEMORY_RELAXED && order != MEMORY_ACQUIRE;
        result.is_sequential |= order == MEMORY_SEQ_CST;
    }
    result.is_in_group = value_at(call, scope, SCOPE_DEVICE) <= SCOPE_GROUP ||
                         (b->kind == B_ATOMIC && call->args.items[0]->type->pointee.space == SPACE_LOCAL);
    return result;
}
