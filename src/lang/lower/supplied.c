/* Lowers the built-ins that OpenCL C 1.2 lacks, where it can in terms of those that it has. */
#include "lang/lower/lowering.h"

static ir_value *emit_builtin(lowering *l, builtin b, const type *result, ir_value **args, uint32_t count) {
    ir_op *op = emit(l, IR_BUILTIN, result, NULL, NULL);
    op->builtin = arena_copy(l->arena, &b, sizeof b);
    op->args = count ? arena_copy(l->arena, args, count * sizeof(ir_value *)) : NULL;
    op->arg_count = count;
    return op->result;
}

static builtin named(const char *name) {
    builtin b;
    builtin_named(name, &b);
    return b;
}

ir_value *emit_bits_as(lowering *l, ir_value *value, const type *t) {
    if (value->type == t) return value;
    if (is_pointer(t)) return emit(l, IR_CONVERT, t, value, NULL)->result;
    return emit_builtin(l, named(arena_format(l->arena, "as_%s", t->name)), t, &value, 1);
}

ir_value *emit_atomic(lowering *l, const char *action, const type *t, ir_value **args, uint32_t count) {
    ir_value *typed[3] = {emit_bits_as(l, args[0], pointer_type(l->arena, t, args[0]->type->pointee))};
    for (uint32_t i = 1; i < count; i++) typed[i] = emit_bits_as(l, args[i], t);
    return emit_builtin(l, named(arena_format(l->arena, "atomic_%s", action)), t, typed, count);
}

static ir_value *emit_index(lowering *l, const char *name, int dimension) {
    ir_value *asked = emit_integer(l, scalar_type(T_UINT), dimension);
    return emit_builtin(l, named(name), scalar_type(T_ULONG), &asked, 1);
}

static ir_value *lower_linear_id(lowering *l, bool is_global) {
    const type *t = scalar_type(T_ULONG);
    ir_value *sum = NULL;
    for (int d = 2; d >= 0; d--) {
        ir_value *id = emit_index(l, is_global ? "get_global_id" : "get_local_id", d);
        if (is_global) id = emit_operation(l, OP_SUB, t, id, emit_index(l, "get_global_offset", d));
        if (sum)
            sum = emit_operation(l, OP_MUL, t, sum, emit_index(l, is_global ? "get_global_size" : "get_local_size", d));
        sum = sum ? emit_operation(l, OP_ADD, t, sum, id) : id;
    }
    return sum;
}

static ir_value *as_bool(lowering *l, ir_value *value) {
    return emit(l, IR_CONVERT, scalar_type(T_BOOL), value, NULL)->result;
}

/* Reals are compared by their bits. */
static ir_value *lower_compare_exchange(lowering *l, ir_value **args) {
    const type *t = args[2]->type, *bits = integer_type(t->size, is_signed(t));
    ir_value *expected = emit_bits_as(l, load_from(l, args[1], t), bits);
    ir_value *old = emit_atomic(l, "cmpxchg", bits, (ir_value *[]){args[0], expected, args[2]}, 3);
    ir_value *matches = emit_operation(l, OP_EQ, scalar_type(T_INT), old, expected);
    ir_op *branch = emit(l, IR_IF, NULL, matches, NULL);
    l->tail = &branch->otherwise;
    store_value(l, args[1], t, emit_bits_as(l, old, t));
    l->tail = &branch->next;
    return as_bool(l, matches);
}

static ir_value *lower_atomic(lowering *l, const char *action, ir_value **args) {
    const type *t = args[0]->type->element;
    if (same_text(action, "init")) return store_value(l, args[0], t, args[1]), NULL;
    if (same_text(action, "compare")) return lower_compare_exchange(l, args);
    if (!same_text(action, "set") && !same_text(action, "clear"))
        return emit_atomic(l, action, t, args, same_text(action, "load") ? 1 : 2);
    bool sets = same_text(action, "set");
    ir_value *old = emit_atomic(l, "xchg", t, (ir_value *[]){args[0], emit_integer(l, t, sets)}, 2);
    return sets ? as_bool(l, old) : NULL;
}

void emit_fence(lowering *l, ordering order) {
    builtin fence = named("mem_fence");
    ir_value *flags = emit_integer(l, scalar_type(T_UINT), 3);
    fence.ordering = order;
    emit_builtin(l, fence, NULL, &flags, 1);
}

ir_value *lower_supplied(lowering *l, const expr *call, ir_value **args) {
    const builtin *b = call->builtin;
    l->at = call->first->at;
    if (b->kind == B_GLOBAL_LINEAR_ID || b->kind == B_LOCAL_LINEAR_ID)
        return lower_linear_id(l, b->kind == B_GLOBAL_LINEAR_ID);
    if (b->kind == B_FENCE) return emit_fence(l, b->ordering), NULL;
    /* Atomics are themselves in one order, so the fences around them need not be. */
    ordering around = {.is_in_group = b->ordering.is_in_group};
    if (b->ordering.releases) emit_fence(l, around);
    ir_value *result = b->kind == B_ATOMIC ? lower_atomic(l, b->operation, args)
                                           : emit_builtin(l, *b, call->type, args,
                                                          b->kind == B_BARRIER ? 1 : (uint32_t)call->args.count);
    if (b->ordering.acquires) emit_fence(l, around);
    return call->type->kind == T_VOID ? NULL : result;
}
