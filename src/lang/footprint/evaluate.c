/* Operations and built-ins that only compute a value. */
#include "lang/footprint/real.h"

static value arg_lane(machine *m, const ir_op *op, uint32_t arg, int lane) {
    if (lane >= lanes_of(op->args[arg]->type)) return unknown_value(m, lane_type(op->args[arg]->type));
    return value_in(m, op->args[arg])[lane];
}

static const form *arg_form(machine *m, const ir_op *op, uint32_t arg, int lane) {
    return arg_lane(m, op, arg, lane).form;
}
static const type *arg_type(const ir_op *op, uint32_t arg) { return lane_type(op->args[arg]->type); }
static const form *number(machine *m, wide n) { return constant_form(m->algebra, n); }

static bool is_null(value p) { return !p.targets->anything && p.targets->count == 1 && !p.targets->items[0]; }

static bool may_be_null(value p) {
    for (uint32_t i = 0; i < p.targets->count; i++)
        if (!p.targets->items[i]) return true;
    return p.targets->anything;
}

/* Offsets compare only within one array. Rebasing moves arrays relative to each other. */
static bool in_one_array(machine *m, const ir_op *op, value a, value b) {
    if (!a.targets->anything && a.targets->count == 1 && join_targets(m, a.targets, b.targets) == a.targets)
        return true;
    if (op->args[0]->type->pointee.space != SPACE_PRIVATE)
        keep_whole(m, op->at, "compares pointers that may lie in different arrays");
    return false;
}

static const condition *compare_pointers(machine *m, const ir_op *op) {
    value a = arg_lane(m, op, 0, 0), b = arg_lane(m, op, 1, 0);
    if (is_null(a) != is_null(b)) {
        if (may_be_null(is_null(a) ? b : a) || op->op > OP_NE) return unknown_condition(m->algebra);
        return truth(op->op == OP_NE);
    }
    return in_one_array(m, op, a, b) ? compare(m, op->op, scalar_type(T_LONG), a.form, b.form)
                                     : unknown_condition(m->algebra);
}

static const form *evaluate_operation(machine *m, const ir_op *op, int lane) {
    const type *t = arg_type(op, 0);
    if (!is_comparison(op->op))
        return operate(m, op->op, t, arg_form(m, op, 0, lane), arg_form(m, op, op->arg_count - 1, lane));
    const condition *holds = is_real(t) && m->survey->is_informed
                                 ? compare_reals(m, op->op, arg_form(m, op, 0, lane), arg_form(m, op, 1, lane))
                             : !is_tracked(t) ? unknown_condition(m->algebra)
                             : is_pointer(t)
                                 ? compare_pointers(m, op)
                                 : compare(m, op->op, t, arg_form(m, op, 0, lane), arg_form(m, op, 1, lane));
    return from_condition(m, holds, is_vector(op->result->type) ? -1 : 1);
}

static const condition *top_bit(machine *m, const ir_op *op, uint32_t arg, int lane) {
    return compare(m, OP_LT, integer_type(arg_type(op, arg)->size, true), arg_form(m, op, arg, lane), number(m, 0));
}

static const form *exact_arg(machine *m, const ir_op *op, uint32_t arg, int lane) {
    return exact(m, arg_form(m, op, arg, lane), arg_type(op, arg));
}

static const form *index_builtin(machine *m, builtin_kind kind, wide d) {
    const launch_shape *shape = m->survey->shape;
    if (d < 0 || d > 2) return NULL; /* drivers disagree there */
    switch (kind) {
    case B_GLOBAL_ID: return m->survey->global_id[d];
    case B_GROUP_ID: return m->group_id[d];
    case B_LOCAL_ID: return m->local_id[d];
    case B_GLOBAL_SIZE: return number(m, shape->global[d]);
    case B_GLOBAL_OFFSET: return number(m, shape->offset[d]);
    case B_NUM_GROUPS: return number(m, shape->global[d] / shape->local[d]);
    default: return number(m, shape->local[d]);
    }
}

/* Outside 24 bits, each device does as it likes. */
static const form *multiply_24(machine *m, const ir_op *op, int lane) {
    const type *t = arg_type(op, 0);
    interval allowed = is_signed(t) ? (interval){-(1 << 23), (1 << 23) - 1} : (interval){0, (1 << 24) - 1};
    for (uint32_t i = 0; i < 2; i++) {
        interval range = bounds_here(m, exact_arg(m, op, i, lane));
        if (range.low < allowed.low || range.high > allowed.high) return NULL;
    }
    const form *product = operate(m, OP_MUL, t, arg_form(m, op, 0, lane), arg_form(m, op, 1, lane));
    return op->arg_count == 2 ? product : operate(m, OP_ADD, t, product, arg_form(m, op, 2, lane));
}

static const form *evaluate_clamp(machine *m, const ir_op *op, int lane) {
    const form *low = exact_arg(m, op, 1, lane), *high = exact_arg(m, op, 2, lane);
    if (bounds_here(m, linear(m->algebra, 1, high, -1, low, 0)).low < 0) return NULL; /* then the result is undefined */
    return least(m, greatest(m, exact_arg(m, op, 0, lane), low), high);
}

static const form *evaluate_conversion(machine *m, const ir_op *op, int lane) {
    const type *from = arg_type(op, 0), *to = lane_type(op->result->type);
    if (op->builtin->kind == B_AS) return from->size == to->size ? arg_form(m, op, 0, lane) : NULL;
    if (!op->builtin->saturates) return convert_integer(m, arg_form(m, op, 0, lane), from, to);
    return saturated(m, exact_arg(m, op, 0, lane), to);
}

static const form *evaluate_any_or_all(machine *m, const ir_op *op) {
    bool all = op->builtin->kind == B_ALL;
    const condition *result = truth(all);
    for (int lane = 0; lane < lanes_of(op->args[0]->type); lane++)
        result = (all ? both : either)(m->algebra, result, top_bit(m, op, 0, lane));
    return from_condition(m, result, 1);
}

/* NULL if nothing is known. */
static const form *evaluate_builtin(machine *m, const ir_op *op, int lane) {
    builtin_kind kind = op->builtin->kind;
    if (kind == B_WORK_DIM) return number(m, m->survey->shape->dimensions);
    if (!is_integer(arg_type(op, 0))) return NULL;
    if (kind >= B_GLOBAL_ID && kind <= B_LOCAL_SIZE) {
        const form *d = exact_arg(m, op, 0, 0);
        return d->count ? NULL : index_builtin(m, kind, d->constant);
    }
    switch (kind) {
    case B_MIN: return least(m, exact_arg(m, op, 0, lane), exact_arg(m, op, 1, lane));
    case B_MAX: return greatest(m, exact_arg(m, op, 0, lane), exact_arg(m, op, 1, lane));
    case B_CLAMP: return evaluate_clamp(m, op, lane);
    case B_ABS: {
        const form *x = exact_arg(m, op, 0, lane);
        return greatest(m, x, linear(m->algebra, -1, x, 0, NULL, 0));
    }
    case B_MUL24:
    case B_MAD24: return multiply_24(m, op, lane);
    case B_SELECT: {
        const condition *second = is_vector(op->result->type)
                                      ? top_bit(m, op, 2, lane)
                                      : compare(m, OP_NE, arg_type(op, 2), arg_form(m, op, 2, 0), number(m, 0));
        return choice(m->algebra, second, arg_form(m, op, 1, lane), arg_form(m, op, 0, lane));
    }
    case B_ANY:
    case B_ALL: return evaluate_any_or_all(m, op);
    case B_CONVERT:
    case B_AS: return evaluate_conversion(m, op, lane);
    default: return NULL;
    }
}

static value evaluate_convert(machine *m, const ir_op *op, int lane) {
    const type *from = arg_type(op, 0), *to = lane_type(op->result->type);
    if (is_pointer(from) && is_pointer(to)) return arg_lane(m, op, 0, 0);
    if (is_integer(from) && is_integer(to))
        return (value){convert_integer(m, arg_form(m, op, 0, lane), from, to), NULL};
    return (value){0};
}

static value evaluate_offset(machine *m, const ir_op *op) {
    value pointer = arg_lane(m, op, 0, 0);
    const type *t = scalar_type(T_LONG);
    const form *bytes = number(m, op->integer);
    pointer.form = operate(m, OP_ADD, t, pointer.form,
                           op->arg_count == 2 ? operate(m, OP_MUL, t, arg_form(m, op, 1, 0), bytes) : bytes);
    return pointer;
}

static const form *evaluate_distance(machine *m, const ir_op *op) {
    const type *t = scalar_type(T_LONG);
    if (!is_tracked(op->args[0]->type) || !in_one_array(m, op, arg_lane(m, op, 0, 0), arg_lane(m, op, 1, 0)))
        return NULL;
    return operate(m, OP_DIV, t, operate(m, OP_SUB, t, arg_form(m, op, 0, 0), arg_form(m, op, 1, 0)),
                   number(m, op->integer));
}

static value evaluate_lanes(machine *m, const ir_op *op, int lane) {
    if (op->code == IR_SWIZZLE) return arg_lane(m, op, 0, op->lanes.index[lane]);
    if (op->code == IR_INSERT) {
        const uint8_t *found = memchr(op->lanes.index, lane, op->lanes.count);
        return found ? arg_lane(m, op, 1, (int)(found - op->lanes.index)) : arg_lane(m, op, 0, lane);
    }
    if (op->arg_count == 1 && !is_vector(op->args[0]->type)) return arg_lane(m, op, 0, 0);
    uint32_t arg = 0;
    while (lane >= lanes_of(op->args[arg]->type)) lane -= lanes_of(op->args[arg++]->type);
    return arg_lane(m, op, arg, lane);
}

/* Whether nothing is known of the result, whatever is known of the arguments. */
static bool gives_datum(const ir_op *op) {
    if (!is_integer(lane_type(op->result->type)) || !op->arg_count) return false;
    if (op->code == IR_BUILTIN) return op->builtin->kind == B_VLOAD || !is_integer(arg_type(op, 0));
    return op->code == IR_CONVERT && is_real(arg_type(op, 0));
}

/* Other operations only pass a real's name on. */
static bool computes_with_reals(const ir_op *op) {
    bool gives_real = is_real(lane_type(op->result->type));
    if (op->code == IR_REAL || op->code == IR_OPERATE) return gives_real;
    if (op->code != IR_CONVERT && op->code != IR_BUILTIN) return false;
    return gives_real || (op->arg_count && is_real(arg_type(op, 0)));
}

static value evaluate_integer(machine *m, const ir_op *op, int lane) {
    value v = {0};
    switch (op->code) {
    case IR_INTEGER:
        if (!op->varies_by_driver)
            v = (value){number(m, op->integer), is_pointer(op->result->type) ? single_target(m, NULL) : NULL};
        break;
    case IR_ADDRESS: v = (value){number(m, 0), single_target(m, op->variable)}; break;
    case IR_CONVERT: v = evaluate_convert(m, op, lane); break;
    case IR_OFFSET: v = evaluate_offset(m, op); break;
    case IR_SWIZZLE:
    case IR_INSERT:
    case IR_COMPOSE: v = evaluate_lanes(m, op, lane); break;
    case IR_OPERATE: v.form = evaluate_operation(m, op, lane); break;
    case IR_DISTANCE: v.form = evaluate_distance(m, op); break;
    case IR_SELECT:
        v.form = choice(m->algebra, top_bit(m, op, 0, lane), arg_form(m, op, 1, lane), arg_form(m, op, 2, lane));
        break;
    case IR_BUILTIN: v.form = evaluate_builtin(m, op, lane); break;
    default: break;
    }
    return v;
}

static value evaluate_lane(machine *m, const ir_op *op, int lane) {
    value v = computes_with_reals(op) ? (value){evaluate_real(m, op, lane), NULL} : evaluate_integer(m, op, lane);
    const type *t = lane_type(op->result->type);
    if (v.form) return v;
    return gives_datum(op) ? (value){datum_form(m->algebra, range_of_type(t)), NULL} : unknown_value(m, t);
}

static uint64_t operands_of(machine *m, const ir_op *op) {
    uint64_t all = 0;
    for (uint32_t i = 0; i < op->arg_count; i++)
        for (int lane = 0; matters(m, op->args[i]) && lane < lanes_of(op->args[i]->type); lane++) {
            const form *f = arg_form(m, op, i, lane);
            if (f) all |= origin_of(f).maybe;
        }
    return all;
}

value evaluate(machine *m, const ir_op *op, int lane) {
    if (m->algebra->has_ranges) m->algebra->operands = operands_of(m, op);
    value v = evaluate_lane(m, op, lane);
    m->algebra->operands = BY_ANYTHING;
    return v;
}
