/* The built-in functions of numbers: each is a target's primitive, or is inlined from the library. */
#include "lang/flat/flattening.h"

static bool takes_whole_vectors(const char *name) {
    static const char *const names[] = {"dot", "cross", "length", "distance", "normalize"};
    if (starts_with(name, "fast_")) return true;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (same_text(name, names[i])) return true;
    return false;
}

static const char *primitive_for(flattener *f, const builtin *b, const type *lane) {
    if (is_real(lane)) {
        const char *relaxed = arena_format(f->b.arena, "native_%s", b->name);
        bool relaxes = f->options.math == YOKE_MATH_FAST && lane->kind == T_FLOAT && !f->frame->is_library;
        return relaxes && find_primitive(relaxed) ? relaxed : find_primitive(b->name) ? b->name : NULL;
    }
    if (b->kind == B_MIN) return is_signed(lane) ? "smin" : "umin";
    if (b->kind == B_MAX) return is_signed(lane) ? "smax" : "umax";
    if (lane->size < 4 || (same_text(b->name, "mul_hi") && lane->kind != T_ULONG)) return NULL;
    return find_primitive(b->name) ? b->name : NULL;
}

/* The library writes a second result to private memory, and it goes from there to wherever the caller points. */
static node *call_on_lane(flattener *f, const ir_op *op, node ***args, int i) {
    const type *result = lane_type(op->result->type), *last = op->args[op->arg_count - 1]->type;
    const type *second = is_pointer(last) ? lane_type(last->element) : NULL;
    node **given[3], *spare = second ? address_of_storage(f, temporary_storage(f, second)) : NULL;
    for (uint32_t k = 0; k < op->arg_count; k++) given[k] = is_pointer(op->args[k]->type) ? &spare : &args[k][i];
    bool is_truth = op->builtin->signature[0] == 'R';
    node *x = *call_library(f, op->builtin->name, lane_type(op->args[0]->type), is_truth ? scalar_type(T_INT) : result,
                            given);
    if (second)
        store_lane(f, (pointer){*args[op->arg_count - 1], last->pointee.space, second->size, false}, i * second->size,
                   second, load_lane(f, (pointer){spare, SPACE_PRIVATE, second->size, false}, 0, second));
    return is_truth ? truth_lane(f, with_number(&f->b, N_NE, x, 0), op->result->type) : x;
}

node **flatten_function(flattener *f, const ir_op *op, node ***args) {
    const type *t = op->args[0]->type;
    if (takes_whole_vectors(op->builtin->name)) return call_library(f, op->builtin->name, t, op->result->type, args);
    const char *name = primitive_for(f, op->builtin, lane_type(t));
    node **out = new_lanes(f, op->result->type);
    for (int i = 0; i < lanes_of(t); i++)
        out[i] = name ? call(&f->b, name, args[0][i], op->arg_count > 1 ? args[1][i] : NULL,
                             op->arg_count > 2 ? args[2][i] : NULL)
                      : call_on_lane(f, op, args, i);
    return out;
}
