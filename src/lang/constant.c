/* Constant expressions. */
#include "lang/tree.h"

static bool is_true(const type *t, constant c) { return is_real(lane_type(t)) ? c.real != 0 : c.integer != 0; }

/* The last place of `large` is that of a half of this size, so the sum rounds there. */
static double nearest_half(double x) {
    double size = __builtin_fabs(x), large = 0x1p28;
    while (large <= size * 0x1p41 && large < 0x1p60) large *= 2;
    size = size + large - large;
    return __builtin_copysign(size > 65504 ? __builtin_inf() : size, x);
}

double rounded_real(const type *t, double x) {
    return t->kind == T_DOUBLE ? x : t->kind == T_FLOAT ? (float)x : nearest_half(x);
}

uint16_t half_bits(double x) {
    double size = __builtin_fabs(x), unit = 0x1p-24;
    int bits = __builtin_signbit(x) ? 0x8000 : 0;
    if (!(size <= 65504)) return (uint16_t)(bits | (size > 0 ? 0x7c00 : 0x7e00));
    while (size >= 2048 * unit) unit *= 2, bits += 1024;
    return (uint16_t)(bits + (int)(size / unit));
}

static bool convert(const type *from, const type *to, constant *c) {
    if (!is_number(from) || !is_number(to)) return false;
    if (to->kind == T_BOOL) {
        c->integer = is_true(from, *c);
    } else if (is_real(from) && is_real(to)) {
        c->real = rounded_real(to, c->real);
    } else if (to->kind == T_FLOAT) {
        c->real = is_signed(from) ? (float)c->integer : (float)(uint64_t)c->integer;
    } else if (is_real(to)) {
        c->real = rounded_real(to, is_signed(from) ? (double)c->integer : (double)(uint64_t)c->integer);
    } else if (is_real(from)) {
        if (!(c->real > (is_signed(to) ? -9e18 : -1) && c->real < 9e18)) return false;
        c->integer = (int64_t)c->real;
        return c->integer == wrap_integer(to, c->integer);
    } else {
        c->integer = wrap_integer(to, c->integer);
    }
    return true;
}

static bool fold_reals(operation op, const type *t, double a, double b, constant *c) {
    switch (op) {
    case OP_ADD: c->real = rounded_real(t, a + b); break;
    case OP_SUB: c->real = rounded_real(t, a - b); break;
    case OP_MUL: c->real = rounded_real(t, a * b); break;
    case OP_DIV: c->real = rounded_real(t, a / b); break;
    case OP_NEGATE: c->real = -a; break;
    case OP_EQ: c->integer = a == b; break;
    case OP_NE: c->integer = a != b; break;
    case OP_LT: c->integer = a < b; break;
    case OP_LE: c->integer = a <= b; break;
    case OP_GT: c->integer = a > b; break;
    case OP_GE: c->integer = a >= b; break;
    default: return false;
    }
    return true;
}

static bool evaluate_operation(const expr *e, int lane, constant *c) {
    const type *t = lane_type(e->left->type);
    constant a, b = {0};
    if (!is_number(t) || !evaluate_constant(e->left, lane, &a)) return false;
    if (!is_vector(e->type) && ((e->op == OP_LOGICAL_AND && !a.integer) || (e->op == OP_LOGICAL_OR && a.integer))) {
        c->integer = a.integer != 0;
        return true;
    }
    if (e->right && !evaluate_constant(e->right, lane, &b)) return false;
    if (is_real(t) ? !fold_reals(e->op, t, a.real, b.real, c)
                   : !fold_integers(e->op, t, a.integer, b.integer, &c->integer))
        return false;
    if (is_vector(e->type) && e->op >= OP_EQ && e->op <= OP_LOGICAL_OR) c->integer = -c->integer;
    return true;
}

/* The value that a variable always has, or NULL. */
static const expr *fixed_value(const expr *e) {
    const variable *v = e->variable;
    bool is_fixed = (v->quals.is_const || v->quals.space == SPACE_CONSTANT) && !v->quals.is_volatile &&
                    !is_aggregate(v->type) && v->initials.count == 1 &&
                    v->initials.items[0].value->depth < e->depth; /* so `const int a = a` ends */
    return is_fixed ? v->initials.items[0].value : NULL;
}

const char *constant_text(arena *a, const expr *e) {
    if (e->kind == E_CONVERT) return constant_text(a, e->left);
    if (e->kind == E_VARIABLE) return fixed_value(e) ? constant_text(a, fixed_value(e)) : NULL;
    const variable *v = e->kind == E_ADDRESS && e->left->kind == E_VARIABLE ? e->left->variable : NULL;
    const char *text = v ? (const char *)v->bytes : NULL;
    return text ? arena_text(a, text, strnlen(text, (size_t)v->type->size)) : NULL;
}

bool evaluate_constant(const expr *e, int lane, constant *c) {
    *c = (constant){0};
    switch (e->kind) {
    case E_INTEGER: c->integer = e->integer; return true;
    case E_REAL: c->real = e->real; return true;
    case E_VARIABLE:
        if (!fixed_value(e)) return false;
        if (!e->variable->folded) return evaluate_constant(fixed_value(e), lane, c);
        lane = is_vector(e->type) ? lane : 0;
        *c = e->variable->folded[lane].value;
        return e->variable->folded[lane].is_known;
    case E_CONVERT:
        return evaluate_constant(e->left, is_vector(e->left->type) ? lane : 0, c) &&
               convert(lane_type(e->left->type), lane_type(e->type), c);
    case E_UNARY:
    case E_BINARY: return evaluate_operation(e, lane, c);
    case E_CHOICE:
        return !is_vector(e->left->type) && evaluate_constant(e->left, 0, c) &&
               evaluate_constant(c->integer ? e->right : e->other, lane, c);
    case E_SWIZZLE: return evaluate_constant(e->left, e->lanes.index[lane], c);
    case E_VECTOR:
        for (size_t i = 0; i < e->args.count; lane -= lanes_of(e->args.items[i++]->type))
            if (lane < lanes_of(e->args.items[i]->type)) return evaluate_constant(e->args.items[i], lane, c);
        return false;
    default: return false;
    }
}

const uint8_t *evaluate_initials(arena *a, const variable *v) {
    if (!v->initials.count) return NULL;
    uint8_t *bytes = arena_alloc(a, (size_t)v->type->size);
    for (size_t i = 0; i < v->initials.count; i++) {
        const initial *part = &v->initials.items[i];
        const type *t = lane_type(part->value->type);
        for (int lane = 0; lane < lanes_of(part->value->type); lane++) {
            constant c;
            if (!is_number(t) || part->value->varies_by_driver || !evaluate_constant(part->value, lane, &c))
                return NULL;
            float single = (float)c.real;
            if (t->kind == T_HALF) c.integer = half_bits(c.real);
            const void *from = t->kind == T_FLOAT ? &single : t->kind == T_DOUBLE ? (void *)&c.real : &c.integer;
            memcpy(bytes + part->offset + lane * t->size, from, (size_t)t->size);
        }
    }
    return bytes;
}
