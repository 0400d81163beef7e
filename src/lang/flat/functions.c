/* The built-in functions of numbers: each is a target's primitive, or is inlined from the library. */
#include "lang/flat/flattening.h"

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
static node *call_on_lane(flattener *f, const ir_op *op, const char *name, node ***args, int i) {
    const type *result = lane_type(op->result->type), *last = op->args[op->arg_count - 1]->type;
    const type *second = is_pointer(last) ? lane_type(last->element) : NULL,
               *held = second ? computed_type(second) : NULL;
    node **given[3], *spare = second ? address_of_storage(f, temporary_storage(f, held)) : NULL;
    for (uint32_t k = 0; k < op->arg_count; k++) given[k] = is_pointer(op->args[k]->type) ? &spare : &args[k][i];
    bool is_truth = op->builtin->signature[0] == 'R';
    node *x = *call_library(f, name, computed_type(lane_type(op->args[0]->type)),
                            is_truth ? scalar_type(T_INT) : result, given);
    if (second) {
        node *other = load_lane(f, (pointer){spare, SPACE_PRIVATE, held->size, false}, 0, held);
        store_lane(f, (pointer){*args[op->arg_count - 1], last->pointee.space, second->size, false}, i * second->size,
                   second, normalise(f, other, second));
    }
    return is_truth ? truth_lane(f, with_number(&f->b, N_NE, x, 0), op->result->type) : x;
}

/* As a real, or as an integer that is made one. */
static bool is_two(const node *n) {
    if (n->code == N_CONVERT && is_whole_number(n->args[0]->type))
        return is_constant(n->args[0]) && n->args[0]->bits == 2;
    return is_constant(n) && n->bits == 1ULL << (8 * bytes_of(n->type) - 2);
}

/* The library's function, unless that is the caller; or NULL. */
static const ir_function *inlined_maths(flattener *f, const char *name, const type *lane) {
    if (!f->options.inlines_maths || !find_primitive(name)->is_maths) return NULL;
    const ir_function *found = library_find(f->library, name, computed_type(lane), NULL);
    return found == f->frame->function ? NULL : found;
}

static node *call_primitive(flattener *f, const char *name, const type *lane, node *x, node *y, node *z) {
    if (y && same_text(name, "pow") && is_two(y)) return binary(&f->b, N_MUL, x, x);
    const ir_function *own = inlined_maths(f, name, lane);
    return own ? *inline_function(f, own, (node * *[]){&x, &y}, true) : call(&f->b, name, x, y, z);
}

static node **call_on_lanes(flattener *f, const ir_op *op, node ***args) {
    const type *t = op->args[0]->type;
    builtin b = *op->builtin;
    if (has_halves(t)) b.name = library_name_for_half(f->b.arena, b.name);
    const char *name = primitive_for(f, &b, lane_type(t));
    node **out = new_lanes(f, op->result->type);
    for (int i = 0; i < lanes_of(t); i++)
        out[i] = name ? call_primitive(f, name, lane_type(t), args[0][i], op->arg_count > 1 ? args[1][i] : NULL,
                                       op->arg_count > 2 ? args[2][i] : NULL)
                      : call_on_lane(f, op, b.name, args, i);
    return out;
}

node **flatten_function(flattener *f, const ir_op *op, node ***args) {
    const type *t = op->result->type;
    node **out = takes_whole_vectors(op->builtin)
                     ? call_library(f, op->builtin->name, computed_type(op->args[0]->type), t, args)
                     : call_on_lanes(f, op, args);
    /* Rounding would change a NaN that bitselect has made. */
    for (int i = 0; has_halves(t) && !same_text(op->builtin->name, "bitselect") && i < lanes_of(t); i++)
        out[i] = rounded_to_half(f, out[i], 0);
    return out;
}
