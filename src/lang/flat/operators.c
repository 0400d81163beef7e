/* Operators, conversions and swizzles, lane by lane. */
#include "lang/flat/flattening.h"

flat_type flat_type_of(flattener *f, const type *t) {
    t = computed_type(lane_type(t));
    if (t->kind == T_IMAGE || t->kind == T_SAMPLER)
        error_at(f->b.arena, f->b.at, "images and samplers need an OpenCL driver");
    return t->kind == T_FLOAT ? F_F32 : t->kind == T_DOUBLE ? F_F64 : t->size == 8 ? F_U64 : F_U32;
}

node **new_lanes(flattener *f, const type *t) {
    /* One more, because .hi and .odd of three lanes name a fourth. */
    node **lanes = ARENA_NEW(f->b.arena, node *, lanes_of(t) + 1), *zero = number(&f->b, flat_type_of(f, t), 0);
    for (int i = 0; i <= lanes_of(t); i++) lanes[i] = zero;
    return lanes;
}

node *normalise(flattener *f, node *x, const type *lane) {
    if (lane->kind == T_HALF) return rounded_to_half(f, x, 0);
    if (!is_integer(lane) || lane->size >= 4) return x;
    uint64_t spare = 32 - 8 * (uint64_t)lane->size;
    if (!is_signed(lane)) return with_number(&f->b, N_AND, x, UINT32_MAX >> spare);
    return with_number(&f->b, N_SHR, with_number(&f->b, N_SHL, x, spare), spare);
}

node *truth_lane(flattener *f, node *test, const type *result) {
    flat_type t = flat_type_of(f, result);
    return choose(&f->b, test, number(&f->b, t, is_vector(result) ? UINT64_MAX : 1), number(&f->b, t, 0));
}

node *is_picked(flattener *f, node *x, const type *t) {
    if (!is_vector(t)) return with_number(&f->b, N_NE, x, 0);
    if (t->element->size >= 4) return with_number(&f->b, N_LT, x, 0);
    return with_number(&f->b, N_NE, with_number(&f->b, N_AND, x, 1U << (8 * t->element->size - 1)), 0);
}

node *convert_lane(flattener *f, node *x, const type *from, const type *to) {
    if (to->kind == T_BOOL) return truth_lane(f, with_number(&f->b, N_NE, x, 0), to);
    if (to->kind == T_HALF && from->kind == T_DOUBLE) return rounded_to_half(f, x, 0);
    const type *whole = is_real(from) ? to : from;
    /* A narrow unsigned value fits an int, and processors convert those faster. */
    bool by_sign = is_real(whole) || is_signed(whole) || whole->size < 4;
    node *converted = cast(&f->b, by_sign ? N_CONVERT : N_UCONVERT, flat_type_of(f, to), x);
    bool fits = is_integer(from) && (from->kind == to->kind || (from->size < to->size && is_signed(to)));
    return fits ? converted : normalise(f, converted, to);
}

static node *compare(builder *b, operation op, bool by_sign, node *x, node *y) {
    if (op == OP_EQ || op == OP_NE) return binary(b, op == OP_EQ ? N_EQ : N_NE, x, y);
    node_code code = op == OP_LT || op == OP_GT ? (by_sign ? N_LT : N_ULT) : by_sign ? N_LE : N_ULE;
    return op == OP_LT || op == OP_LE ? binary(b, code, x, y) : binary(b, code, y, x);
}

static node *operate(flattener *f, const ir_op *op, node *x, node *y) {
    static const node_code codes[][2] = {
        [OP_ADD] = {N_ADD, N_ADD},  [OP_SUB] = {N_SUB, N_SUB}, [OP_MUL] = {N_MUL, N_MUL},  [OP_DIV] = {N_UDIV, N_DIV},
        [OP_REM] = {N_UREM, N_REM}, [OP_SHL] = {N_SHL, N_SHL}, [OP_SHR] = {N_USHR, N_SHR}, [OP_AND] = {N_AND, N_AND},
        [OP_OR] = {N_OR, N_OR},     [OP_XOR] = {N_XOR, N_XOR}};
    builder *b = &f->b;
    const type *lane = lane_type(op->args[0]->type);
    bool by_sign = is_signed(lane) || is_real(lane);
    if (is_comparison(op->op)) return truth_lane(f, compare(b, op->op, by_sign, x, y), op->result->type);
    if (op->op == OP_NEGATE && is_real(lane)) return cast(b, N_NEGATE, x->type, x);
    if (op->op == OP_NEGATE) return normalise(f, binary(b, N_SUB, number(b, x->type, 0), x), lane);
    if (op->op == OP_COMPLEMENT) return normalise(f, with_number(b, N_XOR, x, UINT64_MAX), lane);
    if (op->op == OP_SHL || op->op == OP_SHR) y = with_number(b, N_AND, y, 8 * (uint64_t)lane->size - 1);
    if (op->op == OP_DIV && lane->kind == T_FLOAT && f->options.math == YOKE_MATH_FAST && !f->frame->is_library)
        return call(b, "native_divide", x, y, NULL);
    return normalise(f, binary(b, codes[op->op][by_sign], x, y), lane);
}

/* As in clang, a sum absorbs a product only within one expression: a variable takes a copy, which has no factors. */
static node *contract(flattener *f, const ir_op *op, node ***args, int lane) {
    for (int side = 0; side < 2 && (op->op == OP_ADD || op->op == OP_SUB); side++) {
        node **const *factors = f->frame->values[op->args[side]->index].factors;
        if (!factors[0]) continue;
        node *x = factors[0][lane], *addend = args[!side][lane], **negated = side ? &x : &addend;
        if (op->op == OP_SUB) *negated = cast(&f->b, N_NEGATE, x->type, *negated);
        return call(&f->b, "mad", x, factors[1][lane], addend);
    }
    return NULL;
}

static void operate_on_lanes(flattener *f, const ir_op *op, node ***args, node **out) {
    for (int i = 0; i < lanes_of(op->result->type); i++) {
        out[i] = contract(f, op, args, i);
        if (!out[i]) out[i] = operate(f, op, args[0][i], args[op->arg_count - 1][i]);
    }
    const frame *in = f->frame;
    if (op->op == OP_MUL && is_real(lane_type(op->result->type)) && !has_halves(op->result->type) && f->contracts &&
        !in->is_library)
        memcpy(in->values[op->result->index].factors, args, sizeof in->values->factors);
}

static node *real_number(builder *b, flat_type t, double value) {
    union {
        double wide;
        float single;
        uint64_t bits;
    } real = {value};
    if (t == F_F32) real.single = (float)value;
    return number(b, t, real.bits);
}

static void compose(const ir_op *op, node ***args, node **out) {
    int count = 0;
    for (uint32_t i = 0; i < op->arg_count; i++)
        for (int k = 0; k < lanes_of(op->args[i]->type); k++) out[count++] = args[i][k];
    while (count < lanes_of(op->result->type)) out[count++] = out[0];
}

node **flatten_arithmetic(flattener *f, const ir_op *op, node ***args) {
    builder *b = &f->b;
    const type *t = op->result->type;
    node **out = new_lanes(f, t);
    uint64_t integer = (uint64_t)op->integer;
    switch (op->code) {
    case IR_INTEGER:
        if (op->varies_by_driver && !integer) /* see parse/wide.c */
            error_at(b->arena, b->at, "drivers differ on the width of long long; for 64 bits, write L or UL");
        *out = number(b, (*out)->type, integer);
        break;
    case IR_REAL: *out = real_number(b, (*out)->type, op->real); break;
    case IR_COPY: return args[0];
    case IR_OPERATE: operate_on_lanes(f, op, args, out); break;
    case IR_COMPOSE: compose(op, args, out); break;
    case IR_CONVERT:
        for (int i = 0; i < lanes_of(t); i++)
            out[i] = convert_lane(f, args[0][i], lane_type(op->args[0]->type), lane_type(t));
        break;
    case IR_SELECT:
        for (int i = 0; i < lanes_of(t); i++)
            out[i] = choose(b, is_picked(f, args[0][i], op->args[0]->type), args[1][i], args[2][i]);
        break;
    case IR_SWIZZLE:
        for (int i = 0; i < op->lanes.count; i++) out[i] = args[0][op->lanes.index[i]];
        break;
    case IR_INSERT:
        for (int i = 0; i < lanes_of(t); i++) out[i] = args[0][i];
        for (int i = 0; i < op->lanes.count; i++) out[op->lanes.index[i]] = args[1][i];
        break;
    case IR_OFFSET:
        *out = op->arg_count == 1 ? number(b, F_U64, integer) : with_number(b, N_MUL, *args[1], integer);
        *out = binary(b, N_ADD, *args[0], *out);
        break;
    case IR_DISTANCE: *out = with_number(b, N_DIV, binary(b, N_SUB, *args[0], *args[1]), integer); break;
    default: break; /* undefined, and zero will do */
    }
    return out;
}
