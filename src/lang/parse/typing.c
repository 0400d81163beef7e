/* Conversions, and the types of operators. */
#include "lang/parse/parser.h"

void deepen(parser *p, expr *whole, unsigned depth_of_part) {
    whole->depth = MAX(whole->depth, depth_of_part + 1);
    p->deepest = MAX(p->deepest, whole->depth);
    check_depth(p, whole->first, "this expression is", whole->depth, MOST_EXPRESSION_DEPTH);
}

expr *new_expr(parser *p, expr_kind kind, const type *t, expr *left, expr *right) {
    const expr *last = right ? right : left;
    expr e = {.kind = kind,
              .type = t,
              .left = left,
              .right = right,
              .first = left->first,
              .last = last->last,
              .varies_by_driver = left->varies_by_driver || last->varies_by_driver,
              .wide_sources = left->wide_sources | last->wide_sources};
    deepen(p, &e, MAX(left->depth, last->depth));
    return arena_copy(p->arena, &e, sizeof e);
}

expr *integer_expr(parser *p, const type *t, int64_t value, const token *at) {
    return arena_copy(p->arena, &(expr){.kind = E_INTEGER, .type = t, .integer = value, .first = at, .last = at},
                      sizeof(expr));
}

void inherit(parser *p, expr *whole, const expr *part) {
    deepen(p, whole, part->depth);
    whole->varies_by_driver |= part->varies_by_driver;
    whole->wide_sources |= part->wide_sources;
}

expr *value_of(parser *p, expr *e) {
    if (e->type->kind != T_ARRAY) return e;
    qualifiers each = e->quals;
    while (each.alignment && e->type->element->size % each.alignment) each.alignment /= 2;
    return new_expr(p, E_ADDRESS, pointer_type(p->arena, e->type->element, each), e, NULL);
}

static expr *converted(parser *p, expr *e, const type *to) {
    if (e->type == to) return e;
    if (is_vector(to)) e = converted(p, e, to->element);
    expr *result = new_expr(p, E_CONVERT, to, e, NULL);
    return to->kind == T_BOOL || is_real(to) ? see_all_bits(p, result, e) : result;
}

static bool is_null(const expr *e) {
    constant value;
    if (is_pointer(e->type)) return e->kind == E_INTEGER && e->type->element->kind == T_VOID;
    return is_integer(e->type) && !e->varies_by_driver && evaluate_constant(e, 0, &value) && !value.integer;
}

static expr *convert_to(parser *p, expr *e, const type *to, bool is_cast) {
    e = value_of(p, e);
    const type *from = e->type;
    if (from == to) return e;
    if ((is_pointer(to) || to->kind == T_EVENT) && is_null(e)) {
        if (is_cast) note_null(p, to, e->first);
        return integer_expr(p, to, 0, e->first);
    }
    note_conversion(p, e, to, is_cast);
    if (from->kind == T_BOOL && is_vector(to)) /* true is -1 in a lane */
        e = make_unary(p, &(token){.word = intern_text(p->words, "-")}, e);
    if ((is_number(from) && is_number(lane_type(to))) ||
        (is_integer(from) && (to->kind == T_SAMPLER || is_pointer(to))) ||
        (is_pointer(from) && (is_pointer(to) || is_integer(to))))
        return converted(p, e, to);
    if (is_vector(from) && is_number(to) && from->size != to->size) note_mistake(p, e->first);
    bool has_function = is_vector(from) && lanes_of(from) == lanes_of(to);
    REJECT(p, e->first, "%s cannot be converted to %s%s%s", TEXT_OF(p, from), TEXT_OF(p, to),
           has_function ? ". Use convert_" : "", has_function ? to->name : "");
}

expr *convert_implicitly(parser *p, expr *e, const type *to) { return convert_to(p, e, to, false); }

expr *convert_explicitly(parser *p, expr *e, const type *to) {
    e = value_of(p, e);
    if (to->kind == T_VOID) return converted(p, e, to);
    e = convert_to(p, e, to, true);
    return e->is_lvalue || e->is_long_long ? new_expr(p, E_CONVERT, to, e, NULL) : e;
}

static const type *promoted(const type *t) { return is_integer(t) && t->kind < T_INT ? scalar_type(T_INT) : t; }

expr *promote(parser *p, expr *e) {
    e = value_of(p, e);
    return converted(p, e, promoted(e->type));
}

/* The kinds are in the order of C's usual conversions. */
const type *common_number(const type *a, const type *b) { return promoted(a->kind > b->kind ? a : b); }

static expr *compare_with_zero(parser *p, operation op, expr *e) {
    e = promote(p, e);
    if (!is_number(lane_type(e->type)) && !is_pointer(e->type))
        REJECT(p, e->first, "%s is neither true nor false", TEXT_OF(p, e->type));
    expr *zero = convert_implicitly(p, integer_expr(p, scalar_type(T_INT), 0, e->last), e->type);
    expr *test = new_expr(p, E_BINARY, truth_type(e->type), e, zero);
    test->op = op;
    return mark_long_long(p, test, e, zero);
}

static expr *truth_of(parser *p, expr *e) {
    return e->kind == E_BINARY && e->op >= OP_EQ ? e : compare_with_zero(p, OP_NE, e);
}

expr *make_test(parser *p, expr *e) {
    if (is_vector(e->type)) REJECT(p, e->first, "a condition cannot be a vector. Use any() or all().");
    return truth_of(p, e);
}

expr *make_unary(parser *p, const token *op, expr *e) {
    int code = op->word->code;
    if (code == '!') return compare_with_zero(p, OP_EQ, e);
    e = promote(p, e);
    if (code == '~' ? !is_integer(lane_type(e->type)) : !is_number(lane_type(e->type)))
        REJECT(p, op, "'%s' cannot take %s", op->word->text, TEXT_OF(p, e->type));
    e = new_expr(p, code == '+' ? E_CONVERT : E_UNARY, e->type, e, NULL);
    e->op = code == '+' ? OP_NONE : code == '-' ? OP_NEGATE : OP_COMPLEMENT;
    return mark_long_long(p, e, e->left, NULL);
}

/* The type that two numbers or vectors meet in, or NULL. */
static const type *common_type(const type *a, const type *b) {
    if (!is_number(lane_type(a)) || !is_number(lane_type(b))) return NULL;
    if (!is_vector(a) && !is_vector(b)) return common_number(a, b);
    if (is_vector(a) && is_vector(b)) return a == b ? a : NULL;
    const type *vector = is_vector(a) ? a : b, *scalar = is_vector(a) ? b : a;
    return is_real(scalar) && !is_real(vector->element) ? NULL : vector;
}

/* Of two pointers, the one that may point wherever the other does. */
static const type *wider_pointer(const type *a, const type *b) {
    return b->pointee.unknown && !a->pointee.unknown ? b : a;
}

static expr *make_pointer_operation(parser *p, operation op, expr *left, expr *right) {
    if (is_comparison(op)) {
        const type *t = !is_pointer(right->type)                   ? left->type
                        : !is_pointer(left->type) || is_null(left) ? right->type
                        : is_null(right)                           ? left->type
                                                                   : wider_pointer(left->type, right->type);
        expr *e =
            new_expr(p, E_BINARY, scalar_type(T_INT), convert_implicitly(p, left, t), convert_implicitly(p, right, t));
        e->op = op;
        return e;
    }
    if (op == OP_ADD && !is_pointer(left->type)) return make_pointer_operation(p, op, right, left);
    if ((op != OP_ADD && op != OP_SUB) || !is_pointer(left->type) || left->type->element->size < 0) return NULL;
    int64_t size = left->type->element->size;
    expr *e = NULL;
    if (is_integer(right->type)) {
        e = new_expr(p, E_OFFSET, left->type, left, converted(p, right, scalar_type(T_LONG)));
        e->integer = op == OP_ADD ? size : -size;
    } else if (op == OP_SUB && is_pointer(right->type) && same_type(left->type->element, right->type->element) &&
               size) {
        const type *t = wider_pointer(left->type, right->type);
        note_conversion(p, left, t, false);
        note_conversion(p, right, t, false);
        e = new_expr(p, E_DISTANCE, scalar_type(T_LONG), left, right);
        e->integer = size;
    }
    return e;
}

static expr *make_number_operation(parser *p, operation op, expr *left, expr *right) {
    const type *t = common_type(left->type, right->type);
    bool integers = is_integer(lane_type(left->type)) && is_integer(lane_type(right->type));
    if (op >= OP_REM && op <= OP_XOR && !integers) return NULL;
    if (op == OP_SHL || op == OP_SHR) { /* only the count's low bits matter, so it can take the left side's type */
        t = promoted(left->type);
        if (is_vector(right->type) && lanes_of(right->type) != lanes_of(t)) return NULL;
        if (is_vector(right->type) && right->type != t) right = new_expr(p, E_CONVERT, t, right, NULL);
    }
    if (!t) return NULL;
    expr *e =
        new_expr(p, E_BINARY, is_comparison(op) ? truth_type(t) : t, converted(p, left, t), converted(p, right, t));
    e->op = op;
    return mark_long_long(p, e, left, right);
}

static expr *make_logical(parser *p, operation op, expr *left, expr *right) {
    if (is_vector(left->type) || is_vector(right->type)) {
        const type *t = common_type(left->type, right->type);
        if (!t) return NULL;
        left = converted(p, left, t);
        right = converted(p, right, t);
    }
    expr *e = new_expr(p, E_BINARY, truth_type(left->type), truth_of(p, left), truth_of(p, right));
    e->op = op;
    return e;
}

expr *make_binary(parser *p, const token *at, operation op, expr *left, expr *right) {
    left = value_of(p, left);
    right = value_of(p, right);
    expr *e = op >= OP_LOGICAL_AND                                ? make_logical(p, op, left, right)
              : is_pointer(left->type) || is_pointer(right->type) ? make_pointer_operation(p, op, left, right)
                                                                  : make_number_operation(p, op, left, right);
    if (!e && is_number(left->type) && is_number(right->type)) note_mistake(p, at);
    if (!e)
        REJECT(p, at, "'%s' cannot take %s and %s", at->word->text, TEXT_OF(p, left->type), TEXT_OF(p, right->type));
    return e;
}

/* Pointers to different types meet as pointers to void. */
static const type *common_pointer(parser *p, const type *a, const type *b) {
    qualifiers quals = wider_pointer(a, b)->pointee;
    quals.is_const = a->pointee.is_const || b->pointee.is_const;
    quals.is_volatile = a->pointee.is_volatile || b->pointee.is_volatile;
    if (quals.space != b->pointee.space && (a->pointee.space == SPACE_CONSTANT || b->pointee.space == SPACE_CONSTANT))
        return NULL;
    bool differs = !may_point_to(quals, a->pointee) || !may_point_to(quals, b->pointee);
    if (differs) quals.space = SPACE_PRIVATE, quals.says_private = false;
    type *t =
        (type *)pointer_type(p->arena, same_type(a->element, b->element) ? a->element : scalar_type(T_VOID), quals);
    if (differs) number_unknown(p, t);
    return t;
}

static const type *choice_type(parser *p, const expr *test, const expr *yes, const expr *no) {
    const type *a = yes->type, *b = no->type, *t = common_type(a, b);
    if (is_vector(test->type)) {
        if (t && !is_vector(t)) t = vector_type(a->kind > b->kind ? a : b, test->type->count);
        return t && t->count == test->type->count && is_integer(test->type->element) ? t : NULL;
    }
    if (t) return t;
    if (a->kind == T_VOID || b->kind == T_VOID) return scalar_type(T_VOID);
    if (is_pointer(a) && is_null(no)) return a;
    if (is_pointer(b) && is_null(yes)) return b;
    if (is_pointer(a) && is_pointer(b)) return common_pointer(p, a, b);
    return same_type(a, b) ? a : NULL;
}

expr *make_choice(parser *p, expr *test, expr *yes, expr *no) {
    yes = value_of(p, yes);
    no = value_of(p, no);
    const type *t = choice_type(p, test, yes, no);
    if (!t) REJECT(p, yes->first, "?: cannot choose between %s and %s", TEXT_OF(p, yes->type), TEXT_OF(p, no->type));
    expr *(*convert)(parser *, expr *, const type *) = is_pointer(t) ? convert_implicitly : converted;
    expr *e = new_expr(p, E_CHOICE, t, is_vector(test->type) ? test : make_test(p, test), convert(p, yes, t));
    e->other = convert(p, no, t);
    inherit(p, e, e->other);
    return mark_choice(p, e, yes, no);
}
