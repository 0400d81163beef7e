/* long long. OpenCL reserves it, and clang gives it 128 bits where other compilers give 64. The tree holds the low 64,
 * which most operations keep right. Where one sees the high bits too, bounds must show that its operands have the same
 * value at both widths. Else the result is the driver's to say. */
#include "lang/parse/parser.h"

__extension__ typedef __int128 wide;

typedef struct bounds {
    wide low, high;
} bounds;

static const bounds small = {0, (wide)1 << 58}, unbounded = {-((wide)1 << 100), (wide)1 << 100};
enum { DEEPEST_LOOK = 8 };

static bounds of_type(const type *t) {
    wide count = t->kind == T_BOOL ? 2 : (wide)1 << 8 * t->size;
    return is_signed(t) ? (bounds){-count / 2, count / 2 - 1} : (bounds){0, count - 1};
}

static bool within(bounds inner, bounds outer) { return inner.low >= outer.low && inner.high <= outer.high; }
static bool is_shift(operation op) { return op == OP_SHL || op == OP_SHR; }

static bounds of_product(bounds a, bounds b) {
    wide x = MAX(a.high, -a.low), y = MAX(b.high, -b.low), most;
    if (__builtin_mul_overflow(x, y, &most)) return unbounded;
    return (bounds){a.low >= 0 && b.low >= 0 ? 0 : -most, most};
}

/* With as many bits as it takes. */
static bounds of_operation(operation op, const type *t, bounds a, bounds b) {
    bool has_sign = a.low < 0 || b.low < 0;
    wide ones = 0;
    if (is_shift(op) && !within(b, (bounds){0, 8 * t->size - 1})) return unbounded;
    switch (op) {
    case OP_ADD: return (bounds){a.low + b.low, a.high + b.high};
    case OP_SUB: return (bounds){a.low - b.high, a.high - b.low};
    case OP_NEGATE: return (bounds){-a.high, -a.low};
    case OP_COMPLEMENT: return (bounds){-a.high - 1, -a.low - 1};
    case OP_MUL: return of_product(a, b);
    case OP_SHL: return of_product(a, (bounds){1, (wide)1 << b.high});
    case OP_SHR: return (bounds){MIN(a.low, 0), MAX(a.high, 0) >> b.low};
    case OP_DIV:
        if (a.low == INT64_MIN && b.low < 0 && b.high >= -1) return unbounded;
        return has_sign ? of_type(t) : (bounds){0, a.high / MAX(b.low, 1)};
    case OP_REM: return has_sign || !b.low ? of_type(t) : (bounds){0, MIN(a.high, b.high - 1)};
    case OP_AND:
        return a.low >= 0 && (b.low < 0 || a.high < b.high) ? (bounds){0, a.high}
               : b.low >= 0                                 ? (bounds){0, b.high}
                                                            : of_type(t);
    case OP_OR:
    case OP_XOR:
        while (ones < MAX(a.high, b.high)) ones = 2 * ones + 1;
        return has_sign ? of_type(t) : (bounds){0, ones};
    case OP_NONE: return a;
    default: return (bounds){0, 1};
    }
}

/* Of the value that the tree gives it. */
static bounds of_expr(const parser *p, const expr *e, int depth) {
    bounds all = of_type(e->type), found = all;
    constant c;
    if (!e->varies_by_driver && evaluate_constant(e, 0, &c)) {
        wide value = e->type->kind == T_ULONG ? (wide)(uint64_t)c.integer : c.integer;
        return (bounds){value, value};
    }
    bool is_variable = e->kind == E_VARIABLE || e->kind == E_CURRENT || e->kind == E_ASSIGN;
    bool is_operation = e->kind == E_BINARY || e->kind == E_UNARY || e->kind == E_CONVERT;
    if (is_variable && e->is_long_long && e->wide_sources & p->wide.small) found = small;
    if (e->kind == E_BUILTIN && e->builtin->kind >= B_GLOBAL_ID && e->builtin->kind <= B_LOCAL_SIZE)
        found = (bounds){0, small.high / 2};
    if (is_operation && depth < DEEPEST_LOOK && is_integer(e->left->type)) {
        bounds a = of_expr(p, e->left, depth + 1);
        found = of_operation(e->op, e->type, a, e->right ? of_expr(p, e->right, depth + 1) : a);
    }
    return within(found, all) ? found : all;
}

static bool keeps_value(const parser *p, const expr *e, const type *in) {
    return !e->may_exceed && within(of_expr(p, e, 0), of_type(in));
}

/* Of another type's value, only the bounds may rest on a long long. */
static uint64_t sources_of(const parser *p, const expr *e) {
    return !e ? 0 : e->wide_sources & (e->is_long_long ? UINT64_MAX : p->wide.small);
}

/* Where it fails, the value is the same as far as any code that is made from the tree goes. */
static expr *rely_on(parser *p, expr *result, bool holds, uint64_t sources) {
    p->wide.relied_on |= sources;
    if (sources && !p->wide.first_reliance) p->wide.first_reliance = result->first;
    if (holds) return result;
    if (!p->wide.needs_width) p->wide.needs_width = result->first;
    expr *zero = integer_expr(p, scalar_type(T_INT), 0, result->first);
    zero->varies_by_driver = true;
    operation op = is_real(result->type) ? OP_SUB : OP_XOR;
    return convert_implicitly(p, make_binary(p, result->first, op, result, zero), result->type);
}

expr *see_all_bits(parser *p, expr *result, const expr *operand) {
    return operand->is_long_long ? rely_on(p, result, !operand->may_exceed, operand->wide_sources) : result;
}

static bool is_mask(const parser *p, const expr *e) { return !e->may_exceed && of_expr(p, e, 0).low >= 0; }

expr *mark_long_long(parser *p, expr *result, const expr *left, const expr *right) {
    const type *t = result->left->type;
    operation op = result->op;
    const expr *second = is_shift(op) ? NULL : right;
    if (!is_integer(t) || !(left->is_long_long || (second && second->is_long_long))) return result;
    bool are_kept = keeps_value(p, left, t) && (!second || keeps_value(p, second, t));
    bounds a = of_expr(p, left, 0), b = right ? of_expr(p, right, 0) : a;
    bool is_exact = are_kept && within(of_operation(op, t, a, b), of_type(t));
    uint64_t sources = sources_of(p, left) | sources_of(p, right);
    const expr *mask = op != OP_AND || !right                                            ? NULL
                       : is_mask(p, right) && !(is_mask(p, left) && right->wide_sources) ? right
                       : is_mask(p, left)                                                ? left
                                                                                         : NULL;
    if (mask) is_exact = true, sources = sources_of(p, mask);
    if (is_shift(op)) result = rely_on(p, result, within(b, (bounds){0, 63}), sources_of(p, right));
    if (op == OP_SHR || op == OP_DIV || op == OP_REM || is_comparison(op))
        result = rely_on(p, result, are_kept, sources);
    result->is_long_long = !is_comparison(op);
    result->may_exceed = result->is_long_long && !is_exact;
    result->wide_sources = sources | (result->wide_sources & p->wide.small); /* its bounds look at both operands */
    return result;
}

expr *mark_choice(const parser *p, expr *choice, const expr *yes, const expr *no) {
    choice->is_long_long = is_integer(choice->type) && (yes->is_long_long || no->is_long_long);
    choice->may_exceed =
        choice->is_long_long && !(keeps_value(p, yes, choice->type) && keeps_value(p, no, choice->type));
    return choice;
}

/* Of a real that 64 bits cannot hold, even the low bits differ. */
static void convert_real(parser *p, const expr *e) {
    constant c;
    if (is_real(e->type) && !(evaluate_constant(e, 0, &c) && c.real >= 0 && c.real < 9e18) && !p->wide.needs_width)
        p->wide.needs_width = e->first;
}

expr *cast_to_long_long(parser *p, expr *e, const type *to) {
    convert_real(p, e);
    expr *cast = new_expr(p, E_CONVERT, to, convert_implicitly(p, e, to), NULL);
    cast->is_long_long = true;
    cast->may_exceed = is_integer(e->type) && !keeps_value(p, e, to);
    cast->wide_sources = sources_of(p, e);
    return cast;
}

static const expr *before_conversion(const expr *e) {
    return e->kind == E_CONVERT && !e->is_long_long && is_integer(e->left->type) ? e->left : e;
}

void store_long_long(parser *p, uint64_t bit, const expr *converted) {
    const expr *e = before_conversion(converted);
    if (converted->kind == E_CONVERT) convert_real(p, converted->left);
    if (e->may_exceed || !within(of_expr(p, e, 0), p->wide.small & bit ? small : of_type(converted->type)))
        p->wide.exceeding |= bit;
    for (uint64_t rest = sources_of(p, e); rest; rest &= rest - 1) p->wide.flows[__builtin_ctzll(rest)] |= bit;
}

void declare_long_long(parser *p, variable *v) {
    uint64_t used = p->wide.used | SHARED_WIDE_BIT, own = ~used & (used + 1);
    p->wide.used = used | own;
    v->wide_bit = own ? own : SHARED_WIDE_BIT;
    if (!v->initials.count) return;
    const expr *value = v->initials.items[0].value;
    if (within(of_expr(p, before_conversion(value), 0), small)) p->wide.small |= own;
    store_long_long(p, v->wide_bit, value);
}

/* Short steps take months to use up a small one's room, and a signed one may not overflow. */
bool is_counting(const parser *p, operation op, const expr *target, const expr *step) {
    bool has_room =
        p->wide.small & target->wide_sources ? op == OP_ADD : is_signed(target->type) && (op == OP_ADD || op == OP_SUB);
    return has_room && is_integer(step->type) && !step->wide_sources && !step->may_exceed &&
           within(of_expr(p, step, 0), (bounds){0, 64});
}

void reject_long_long(parser *p, const token *at, bool is_one) {
    if (is_one) REJECT(p, at, "the size of long long differs between drivers. For 64 bits, write long.");
}

/* Drivers get `long` for the type, which is right only if nothing in the source can tell. */
void check_long_longs(parser *p) {
    long_longs *w = &p->wide;
    for (uint64_t before = 0; before != w->exceeding;)
        for (uint64_t rest = before = w->exceeding; rest; rest &= rest - 1)
            w->exceeding |= w->flows[__builtin_ctzll(rest)];
    const token *at = w->needs_width ? w->needs_width : w->exceeding & w->relied_on ? w->first_reliance : NULL;
    if (at && p->tree.second_longs.count)
        REJECT(p, at,
               "this may depend on the width of long long, which differs between drivers. For 64 bits, write long and "
               "UL.");
}
