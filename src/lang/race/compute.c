/* Operations and built-ins that only compute a value. Reals are followed only to tell what two items store apart. */
#include "lang/race/item.h"

static const type *type_of_arg(const ir_op *op, uint32_t arg) { return lane_type(op->args[arg]->type); }

static datum lane_of_arg(item *it, const ir_op *op, uint32_t arg, int lane) {
    return lane < lanes_of(op->args[arg]->type) ? lanes_at(it, op->args[arg])[lane] : unknown(0);
}

static datum operand(item *it, const ir_op *op, uint32_t arg, int lane) {
    return use(it, lane_of_arg(it, op, arg, is_vector(op->args[arg]->type) ? lane : 0));
}

static datum known_from(int64_t value, datum a, datum b) {
    return (datum){(uint64_t)value, .knowledge = KNOWN, .is_supposed = a.is_supposed || b.is_supposed,
                   .is_by_id = a.is_by_id || b.is_by_id};
}

static datum unknown_from(uint64_t how, datum a, datum b) { return unknown(mixed(mixed(how, a.bits), b.bits)); }

/* Such as the lesser of two, which may be either. */
static datum one_of(uint64_t how, datum a, datum b) {
    datum either = joined(a, b);
    if (!is_known(either)) either.bits = mixed(how, either.bits);
    return either;
}

static double real_in(datum d) {
    double real;
    memcpy(&real, &d.bits, sizeof real);
    return real;
}

/* What a float holds exactly is the same on every device. */
static datum exact_real(const type *t, double real, datum a, datum b) {
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return t->kind != T_HALF && (float)real == real ? known_from(bits, a, b) : unknown((uint64_t)bits);
}

static bool is_zero(const type *t, datum d) { return is_sure(d) && (is_real(t) ? real_in(d) == 0 : !d.bits); }
static bool is_one(const type *t, datum d) { return is_sure(d) && (is_real(t) ? real_in(d) == 1 : d.bits == 1); }

static datum operate_on_reals(operation op, const type *t, datum a, datum b) {
    double x = real_in(a), y = real_in(b);
    if (!is_known(a) || !is_known(b) || (op > OP_MUL && op != OP_NEGATE)) return unknown_from(op, a, b);
    return exact_real(t, op == OP_ADD ? x + y : op == OP_SUB ? x - y : op == OP_MUL ? x * y : -x, a, b);
}

static datum operate_on_integers(operation op, const type *t, datum a, datum b) {
    int64_t value;
    if (!is_known(a) || !is_known(b) || !fold_integers(op, t, (int64_t)a.bits, (int64_t)b.bits, &value))
        return op == OP_AND || op == OP_OR ? one_of(op, a, b) : unknown_from(op, a, b);
    datum result = known_from(value, a, b);
    /* `i < n` guards the end of the range, which a launch is taken to fill. */
    if (op >= OP_LT && op <= OP_GE && a.is_supposed != b.is_supposed && (a.is_supposed ? b : a).is_by_id)
        result.is_supposed = false;
    return result;
}

static datum operate(operation op, const type *t, datum a, datum b) {
    if (op == OP_MUL && (is_zero(t, a) || is_zero(t, b))) return is_zero(t, a) ? a : b;
    if (!is_known(a) &&
        ((op == OP_ADD || op == OP_SUB || op == OP_XOR) ? is_zero(t, b)
                                                        : (op == OP_MUL || op == OP_DIV) && is_one(t, b)))
        return a;
    if (!is_known(b) && (op == OP_ADD ? is_zero(t, a) : op == OP_MUL && is_one(t, a))) return b;
    return (is_real(t) ? operate_on_reals : operate_on_integers)(op, t, a, b);
}

static bool is_null(datum p) { return is_known(p) && !p.object; }

static datum compare_pointers(operation op, datum a, datum b) {
    if (op <= OP_NE && (is_null(a) ? b.object : is_null(b) ? a.object : NULL)) return known(op == OP_NE);
    if (a.object != b.object) return unknown_from(op, a, b);
    return operate_on_integers(op, scalar_type(T_LONG), a, b);
}

static datum compute_operation(item *it, const ir_op *op, int lane) {
    datum a = operand(it, op, 0, lane), b = operand(it, op, op->arg_count - 1, lane);
    const type *t = type_of_arg(op, 0);
    datum result = is_pointer(t) ? compare_pointers(op->op, a, b) : operate(op->op, t, a, b);
    if (is_known(result) && is_comparison(op->op) && is_vector(op->result->type)) result.bits = -result.bits;
    return result;
}

static datum convert(const type *from, const type *to, datum d) {
    if (is_pointer(from) && is_pointer(to)) return d;
    if (!is_known(d) && is_number(from) && is_number(to) && is_real(from) == is_real(to)) return d;
    if (is_known(d) && is_integer(from) && is_integer(to)) return known_from(wrap_integer(to, (int64_t)d.bits), d, d);
    if (is_known(d) && is_integer(from) && is_real(to))
        return exact_real(to, is_signed(from) ? (double)(int64_t)d.bits : (double)d.bits, d, d);
    return is_known(d) && is_real(from) && is_real(to) ? exact_real(to, real_in(d), d, d)
                                                       : unknown_from(to->kind, d, d);
}

static datum compute_offset(item *it, const ir_op *op) {
    const type *t = scalar_type(T_LONG);
    datum pointer = operand(it, op, 0, 0), bytes = known((uint64_t)op->integer);
    if (op->arg_count == 2) bytes = operate(OP_MUL, t, operand(it, op, 1, 0), bytes);
    datum moved = pointer.object ? operate_on_integers(OP_ADD, t, pointer, bytes) : unknown_from(0, pointer, bytes);
    moved.object = pointer.object;
    return moved;
}

static datum compute_distance(item *it, const ir_op *op) {
    const type *t = scalar_type(T_LONG);
    datum a = operand(it, op, 0, 0), b = operand(it, op, 1, 0);
    if (a.object != b.object) return unknown_from(0, a, b);
    return operate_on_integers(OP_DIV, t, operate_on_integers(OP_SUB, t, a, b), known((uint64_t)op->integer));
}

static datum compute_lanes(item *it, const ir_op *op, int lane) {
    if (op->code == IR_SWIZZLE) return lane_of_arg(it, op, 0, op->lanes.index[lane]);
    if (op->code == IR_INSERT) {
        const uint8_t *found = memchr(op->lanes.index, lane, op->lanes.count);
        return lane_of_arg(it, op, found != NULL, found ? (int)(found - op->lanes.index) : lane);
    }
    uint32_t arg = 0;
    for (; op->arg_count > 1 && lane >= lanes_of(op->args[arg]->type); arg++) lane -= lanes_of(op->args[arg]->type);
    return lane_of_arg(it, op, arg, is_vector(op->args[arg]->type) ? lane : 0);
}

/* Only the one that is picked counts as used. */
static datum pick(item *it, const ir_op *op, uint32_t by, uint32_t yes, uint32_t no, int lane) {
    datum test = operand(it, op, by, lane), a = lane_of_arg(it, op, yes, lane), b = lane_of_arg(it, op, no, lane);
    if (!is_sure(test)) return one_of(test.bits, a, b);
    return (is_vector(op->result->type) ? test.bits >> (8 * type_of_arg(op, by)->size - 1) & 1 : test.bits) ? a : b;
}

static datum extreme(operation keeps_first, const type *t, datum a, datum b) {
    datum test = operate(keeps_first, t, a, b);
    return is_known(test) ? known_from((int64_t)(test.bits ? a : b).bits, a, b) : one_of(keeps_first, a, b);
}

static datum ask_index(const item *it, builtin_kind kind, datum dimension) {
    const launch_shape *shape = it->request->shape;
    uint64_t d = dimension.bits;
    if (!is_sure(dimension) || d > 2) return unknown(mixed(kind, it->number));
    datum id = {.knowledge = KNOWN, .is_by_id = true};
    switch (kind) {
    case B_GLOBAL_ID: return id.bits = shape->offset[d] + it->id[d], id;
    case B_GROUP_ID: return id.bits = it->id[d] / shape->local[d], id;
    case B_LOCAL_ID: return id.bits = it->id[d] % shape->local[d], id;
    case B_GLOBAL_SIZE: return known(shape->global[d]);
    case B_GLOBAL_OFFSET: return known(shape->offset[d]);
    case B_NUM_GROUPS: return known(shape->global[d] / shape->local[d]);
    default: return known(shape->local[d]);
    }
}

/* Outside 24 bits, each device does as it likes. */
static datum multiply_24(const type *t, datum a, datum b) {
    bool fits = a.bits + (1 << 23) < 1 << 24 && b.bits + (1 << 23) < 1 << 24;
    return fits ? operate(OP_MUL, t, a, b) : unknown_from(B_MUL24, a, b);
}

static datum unknown_result(item *it, const ir_op *op, int lane) {
    uint64_t hash = mixed((uintptr_t)op->builtin->name, (uint64_t)lane);
    for (uint32_t i = 0; i < op->arg_count; i++) hash = mixed(hash, operand(it, op, i, lane).bits);
    return unknown(hash);
}

static datum compute_builtin(item *it, const ir_op *op, int lane) {
    const builtin *b = op->builtin;
    if (b->kind == B_WORK_DIM) return known(it->request->shape->dimensions);
    if (b->kind == B_SELECT) return pick(it, op, 2, 1, 0, lane);
    if (!op->arg_count) return unknown(mixed((uintptr_t)b->name, it->number));
    const type *t = type_of_arg(op, 0), *result = lane_type(op->result->type);
    datum x = operand(it, op, 0, lane), y = operand(it, op, MIN(op->arg_count - 1, 1), lane);
    datum z = operand(it, op, op->arg_count - 1, lane);
    if (b->kind >= B_GLOBAL_ID && b->kind <= B_LOCAL_SIZE) return ask_index(it, b->kind, x);
    if (b->kind == B_MIN || same_text(b->name, "fmin")) return extreme(OP_LE, t, x, y);
    if (b->kind == B_MAX || same_text(b->name, "fmax")) return extreme(OP_GE, t, x, y);
    if (b->kind == B_CLAMP) return extreme(OP_LE, t, extreme(OP_GE, t, x, y), z);
    if (b->kind == B_MUL24) return multiply_24(t, x, y);
    if (b->kind == B_MAD24) return operate(OP_ADD, t, multiply_24(t, x, y), z);
    if (b->kind == B_ABS && is_known(x))
        return is_signed(t) && (int64_t)x.bits < 0 ? known_from((int64_t)-x.bits, x, x) : x;
    if (b->kind == B_CONVERT && !b->saturates) return convert(t, result, x);
    if (b->kind == B_AS && t->size == result->size && (!is_known(x) || (is_integer(t) && is_integer(result))))
        return is_known(x) ? convert(t, result, x) : x;
    return unknown_result(it, op, lane);
}

datum compute(item *it, const ir_op *op, int lane) {
    const type *t = op->result->type;
    switch (op->code) {
    case IR_UNDEFINED: return (datum){0};
    case IR_INTEGER: return op->varies_by_driver ? unknown(0) : known((uint64_t)op->integer);
    case IR_REAL: return exact_real(t, op->real, known(0), known(0));
    case IR_CONVERT: return convert(type_of_arg(op, 0), lane_type(t), operand(it, op, 0, lane));
    case IR_OPERATE: return compute_operation(it, op, lane);
    case IR_SELECT: return pick(it, op, 0, 1, 2, lane);
    case IR_COMPOSE:
    case IR_SWIZZLE:
    case IR_INSERT: return compute_lanes(it, op, lane);
    case IR_ADDRESS: return (datum){.object = object_of(it, op->variable), .knowledge = KNOWN};
    case IR_OFFSET: return compute_offset(it, op);
    case IR_DISTANCE: return compute_distance(it, op);
    case IR_BUILTIN: return compute_builtin(it, op, lane);
    default: return unknown((uintptr_t)op);
    }
}
