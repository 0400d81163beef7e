/* What a function does, itself or through its callees. */
#include "lang/lower/lowering.h"
#include "lang/source_limits.h"

static bool is_global(const type *t, bool is_const) {
    return is_pointer(t) && t->pointee.space == SPACE_GLOBAL && t->pointee.is_const == is_const;
}

static bool writes_through_const(const expr *call) {
    builtin_kind kind = call->builtin->kind;
    size_t count = kind == B_ASYNC_COPY                                        ? 1
                   : kind == B_VLOAD || kind == B_PRINTF || kind == B_PREFETCH ? 0
                                                                               : call->args.count;
    for (size_t i = 0; i < count; i++)
        if (is_global(call->args.items[i]->type, true)) return true;
    return false;
}

/* A pointer that can be written through must come from another such, and not by way of memory or an integer. */
static bool may_drop_const(const expr *e) {
    switch (e->kind) {
    case E_CONVERT: return is_global(e->type, false) && !is_global(e->left->type, false);
    case E_VARIABLE: return is_global(e->type, false) && e->variable->address_taken;
    case E_DEREF:
    case E_MEMBER: return is_global(e->type, false);
    case E_ASSIGN: return e->updates && may_drop_const(e->left);
    case E_DISTANCE: return e->left->type->pointee.is_const || e->right->type->pointee.is_const;
    case E_BUILTIN: return writes_through_const(e);
    default: return false;
    }
}

static bool is_double(const expr *e) { return e && lane_type(e->type)->kind == T_DOUBLE; }

static bool computes_doubles(const expr *e) {
    if (e->kind == E_BUILTIN) return e->builtin->kind != B_PRINTF && e->args.count && is_double(e->args.items[0]);
    if (e->kind == E_CONVERT) return is_double(e->left) && !is_real(lane_type(e->type));
    return e->kind == E_BINARY && is_double(e->left);
}

static void note_builtin(traits *t, const expr *call) {
    builtin_kind kind = call->builtin->kind;
    t->observes_groups |= observes_groups(kind) || kind == B_LOCAL_LINEAR_ID;
    t->has_atomics |= kind == B_ATOMIC;
    t->has_collectives |= kind == B_COLLECTIVE;
    t->has_barrier |= kind >= B_BARRIER && kind <= B_WAIT;
    t->asks_size |= kind == B_GLOBAL_SIZE || kind == B_NUM_GROUPS || kind == B_GLOBAL_LINEAR_ID;
    t->prints |= kind == B_PRINTF;
    if (kind == B_GLOBAL_LINEAR_ID || kind == B_LOCAL_LINEAR_ID) t->dimensions_seen = 3;
    if (kind != B_GLOBAL_ID && kind != B_GROUP_ID && kind != B_LOCAL_ID) return;
    constant asked;
    bool is_known = evaluate_constant(call->args.items[0], 0, &asked) && asked.integer < 3;
    if (is_known && kind != B_LOCAL_ID) t->dimensions = MAX(t->dimensions, (uint32_t)asked.integer + 1);
    t->dimensions_seen = MAX(t->dimensions_seen, is_known ? (uint32_t)asked.integer + 1 : 3);
}

void note_traits(traits *t, const expr *e) {
    if (e->kind == E_BUILTIN) note_builtin(t, e);
    t->may_write_const |= may_drop_const(e);
    t->computes_doubles |= computes_doubles(e);
    if (e->kind == E_INTEGER && e->varies_by_driver && !e->integer && !t->varies_at) t->varies_at = &e->first->at;
}

static void add_traits(traits *t, const traits *inner) {
    t->observes_groups |= inner->observes_groups;
    t->has_barrier |= inner->has_barrier;
    t->has_atomics |= inner->has_atomics;
    t->has_collectives |= inner->has_collectives;
    t->repeats |= inner->repeats;
    t->asks_size |= inner->asks_size;
    t->prints |= inner->prints;
    t->uses_images |= inner->uses_images;
    t->may_write_const |= inner->may_write_const;
    t->computes_doubles |= inner->computes_doubles;
    t->dimensions = MAX(t->dimensions, inner->dimensions);
    t->dimensions_seen = MAX(t->dimensions_seen, inner->dimensions_seen);
    t->call_depth = MAX(t->call_depth, inner->call_depth + 1);
    t->private_bytes = MAX(t->private_bytes, inner->private_bytes);
    if (!t->varies_at) t->varies_at = inner->varies_at;
    if (!t->warning) t->warning = inner->warning;
}

enum { UNSEEN, ENTERED, DONE };

void gather_traits(arena *a, const ir_program *program, ir_function *f, unsigned depth) {
    if (f->visit != UNSEEN) return;
    f->visit = ENTERED;
    f->traits.warning = f->source->warning;
    for (size_t i = 0; i < f->calls.count; i++) {
        const ir_op *call = f->calls.items[i];
        if (call->callee->visit == ENTERED && program->recursive)
            *program->recursive = call->callee->source->name->text;
        if (call->callee->visit == ENTERED)
            error_at(a, call->at, "'%s' calls itself, and OpenCL C has no recursion", call->callee->source->name->text);
        if (depth < MOST_CALL_DEPTH) gather_traits(a, program, call->callee, depth + 1);
        if (call->callee->visit != DONE || call->callee->traits.call_depth >= MOST_CALL_DEPTH)
            error_at(a, call->at, "calls nest deeper than the limit of %d", MOST_CALL_DEPTH);
        add_traits(&f->traits, &call->callee->traits);
    }
    for (size_t i = 0; i < f->memory.count; i++)
        if (f->memory.items[i]->quals.space == SPACE_PRIVATE)
            f->traits.private_bytes = MAX(f->traits.private_bytes, f->memory.items[i]->type->size);
    f->visit = DONE;
}
