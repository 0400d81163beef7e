/* The built-ins that are not functions of numbers: indices, rearrangements, and those that touch memory. */
#include "lang/flat/flattening.h"

node **call_library(flattener *f, const char *name, const type *t, const type *result, node ***args) {
    const ir_function *found = library_find(f->library, name, t, result);
    if (!found) error_at(f->b.arena, f->b.at, "'%s' on %s needs an OpenCL driver", name, type_text(f->b.arena, t));
    return inline_function(f, found, args, true);
}

static node *index_in(builder *b, builtin_kind kind, node *dimension) {
    if (!dimension) return share_node(b, (node){.code = N_INDEX, .type = F_U32, .index = kind});
    node *result = number(b, F_U64, kind == B_GLOBAL_SIZE || kind == B_NUM_GROUPS || kind == B_LOCAL_SIZE);
    for (uint64_t d = 0; d < 3; d++) {
        node *own = share_node(b, (node){.code = N_INDEX, .type = F_U64, .index = kind, .bits = d});
        result = choose(b, with_number(b, N_EQ, dimension, d), own, result);
    }
    return result;
}

static node *reduce_signs(flattener *f, const ir_op *op, node **x) {
    node *result = with_number(&f->b, N_LT, x[0], 0);
    for (int i = 1; i < lanes_of(op->args[0]->type); i++)
        result = binary(&f->b, op->builtin->kind == B_ANY ? N_OR : N_AND, result, with_number(&f->b, N_LT, x[i], 0));
    return truth_lane(f, result, op->result->type);
}

static node *shuffle_lane(flattener *f, const ir_op *op, node ***args, node *index) {
    uint64_t each = (uint64_t)lanes_of(op->args[0]->type), count = (each += each == 3) * (op->arg_count - 1);
    node *result = args[0][0];
    index = with_number(&f->b, N_AND, cast(&f->b, N_CONVERT, F_U32, index), count - 1);
    for (uint64_t i = 1; i < count; i++)
        result = choose(&f->b, with_number(&f->b, N_EQ, index, i), args[i / each][i % each], result);
    return result;
}

static node *reinterpret(flattener *f, node **x, const type *from, const type *to, int64_t lane) {
    builder *b = &f->b;
    flat_type source = from->size == 8 ? F_U64 : F_U32, target = to->size == 8 ? F_U64 : F_U32;
    node *bits = number(b, target, 0);
    for (int64_t at = 0; at < to->size; at += from->size) {
        int64_t start = lane * to->size + at;
        node *piece = x[start / from->size];
        piece = from->kind == T_HALF ? bits_of_half(f, piece) : cast(b, N_BITCAST, source, piece);
        piece = with_number(b, N_USHR, piece, 8 * (uint64_t)(start % from->size));
        if (from->size < to->size) piece = normalise(f, piece, integer_type(from->size, false));
        bits = binary(b, N_OR, bits, with_number(b, N_SHL, cast(b, N_UCONVERT, target, piece), 8 * (uint64_t)at));
    }
    if (to->kind == T_HALF) return half_from_bits(f, bits);
    return normalise(f, cast(b, N_BITCAST, flat_type_of(f, to), bits), to);
}

static node *convert_with_mode(flattener *f, const builtin *mode, node *x, const type *from, const type *to) {
    from = computed_type(from);
    /* An integer that a float cannot hold is beyond every half. */
    if (to->kind == T_HALF)
        return rounded_to_half(f, is_real(from) ? x : convert_lane(f, x, from, computed_type(to)), mode->rounding);
    const char *name = arena_format(f->b.arena, "convert%s%s%.1s", mode->saturates ? "_sat" : "",
                                    mode->rounding ? "_rt" : "", &mode->rounding);
    const ir_function *found = mode->saturates || mode->rounding ? library_find(f->library, name, from, to) : NULL;
    return found ? *inline_function(f, found, (node * *[]){&x}, true) : convert_lane(f, x, from, to);
}

static void access_vector(flattener *f, const ir_op *op, node ***args, node **out) {
    const builtin *how = op->builtin;
    uint32_t last = op->arg_count - 1;
    const type *given = op->args[last]->type, *stored = how->half ? scalar_type(T_USHORT) : given->element;
    uint64_t step = (uint64_t)(how->lanes + (how->aligned && how->lanes == 3)) * (uint64_t)stored->size;
    pointer p = {binary(&f->b, N_ADD, *args[last], with_number(&f->b, N_MUL, *args[last - 1], step)),
                 given->pointee.space, stored->size, given->pointee.is_volatile};
    for (int i = 0; i < how->lanes; i++) {
        node *x = out ? load_lane(f, p, i * stored->size, stored) : args[0][i];
        if (how->half) x = out ? half_from_bits(f, x) : bits_of_rounded(f, x, how->rounding);
        if (out)
            out[i] = x;
        else
            store_lane(f, p, i * stored->size, stored, x);
    }
}

static node *atomic(flattener *f, const ir_op *op, node ***args) {
    builder *b = &f->b;
    const type *t = op->result->type;
    flat_type whole = t->size == 8 ? F_U64 : F_U32;
    node n = {N_ATOMIC, whole, .args = {*args[0]}, .name = atomic_operation(op->builtin),
              .access = {op->args[0]->type->pointee.space, (uint8_t)t->size, (uint8_t)t->size, .is_volatile = true}};
    for (uint32_t i = 1; i < op->arg_count; i++) n.args[i] = cast(b, N_BITCAST, whole, *args[i]);
    if (n.access.space == SPACE_PRIVATE) error_at(b->arena, b->at, "an atomic needs global or local memory");
    bool subtracts = same_text(n.name, "sub") || same_text(n.name, "dec");
    if (same_text(n.name, "inc") || same_text(n.name, "dec")) n.args[1] = number(b, whole, 1);
    if (subtracts || same_text(n.name, "inc")) n.name = "add";
    if (subtracts)
        n.args[1] = is_real(t) ? with_number(b, N_XOR, n.args[1], 1ULL << (8 * t->size - 1))
                               : binary(b, N_SUB, number(b, whole, 0), n.args[1]);
    if (n.name[0] == 'm' || (is_real(t) && same_text(n.name, "add")))
        n.name = arena_format(b->arena, "%c%s", is_real(t) ? 'f' : is_signed(t) ? 's' : 'u', n.name);
    return cast(b, N_BITCAST, flat_type_of(f, t), append(b, n));
}

/* The items share the copy, and the wait is a barrier. */
static void copy_for_group(flattener *f, const ir_op *op, node ***args) {
    const type *to = op->args[0]->type;
    node *one = number(&f->b, F_U64, 1);
    call_library(f, to->pointee.space == SPACE_LOCAL ? "copy_to_local" : "copy_to_global", to->element, NULL,
                 (node * *[]){args[0], args[1], args[2], op->arg_count == 5 ? args[3] : &one});
}

static node *collective(flattener *f, const ir_op *op, node ***args) {
    const type *t = op->result->type;
    if (!f->scratch) {
        variable v = {.type = array_type(f->b.arena, scalar_type(T_ULONG), SCRATCH_WORDS), .quals.space = SPACE_LOCAL};
        f->scratch = declare_storage(f, arena_copy(f->b.arena, &v, sizeof v));
    }
    node *scratch = address_of_storage(f, f->scratch), *zero = number(&f->b, F_U64, 0);
    node **given[] = {&scratch, args[0], &zero, &zero, &zero};
    for (uint32_t i = 1; i < op->arg_count; i++) given[i + 1] = args[i];
    return *call_library(f, op->builtin->name, t, t, given);
}

static const char *fence_for(ordering order) {
    return order.is_in_group ? "group_fence" : order.is_sequential ? "full_fence" : "fence";
}

static node *rearranged_lane(flattener *f, const ir_op *op, node ***args, int i) {
    const type *from = lane_type(op->args[0]->type), *to = lane_type(op->result->type);
    switch (op->builtin->kind) {
    case B_SELECT: return choose(&f->b, is_picked(f, args[2][i], op->args[2]->type), args[1][i], args[0][i]);
    case B_SHUFFLE: return shuffle_lane(f, op, args, args[op->arg_count - 1][i]);
    case B_CONVERT: return convert_with_mode(f, op->builtin, args[0][i], from, to);
    case B_AS: return reinterpret(f, args[0], from, to, i);
    case B_ATOMIC: return atomic(f, op, args);
    case B_COLLECTIVE: return collective(f, op, args);
    default: return reduce_signs(f, op, args[0]);
    }
}

node **flatten_builtin(flattener *f, const ir_op *op, node ***args) {
    builtin_kind kind = op->builtin->kind;
    if (kind == B_PURE || (kind >= B_MIN && kind <= B_MAD24)) return flatten_function(f, op, args);
    if (kind == B_PRINTF) return flatten_printf(f, op, args);
    node **out = op->result ? new_lanes(f, op->result->type) : NULL;
    if (kind == B_BARRIER || kind == B_WAIT || kind == B_FENCE)
        append(&f->b, (node){.code = kind == B_FENCE ? N_FENCE : N_BARRIER, .name = fence_for(op->builtin->ordering)});
    else if (kind == B_ASYNC_COPY)
        copy_for_group(f, op, args);
    else if (kind == B_VLOAD || kind == B_VSTORE)
        access_vector(f, op, args, out);
    else if (out && kind <= B_LOCAL_SIZE)
        *out = index_in(&f->b, kind, op->arg_count ? *args[0] : NULL);
    else
        for (int i = 0; out && i < lanes_of(op->result->type); i++) out[i] = rearranged_lane(f, op, args, i);
    return out;
}
