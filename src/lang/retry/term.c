/* Terms. Only what a retry loop needs is simplified: casts that keep the bits, constants, and offsets. */
#include "lang/retry/trial.h"

static bool are_alike(const type *a, const type *b) { return a == b || (is_pointer(a) && is_pointer(b)); }

static bool do_the_same(const ir_op *a, const ir_op *b) {
    if (a->code != b->code || a->op != b->op || a->arg_count != b->arg_count ||
        !are_alike(a->result->type, b->result->type))
        return false;
    for (uint32_t i = 0; i < a->arg_count; i++)
        if (!are_alike(a->args[i]->type, b->args[i]->type)) return false;
    switch (a->code) {
    case IR_BUILTIN: return same_text(a->builtin->name, b->builtin->name);
    case IR_ADDRESS: return a->variable == b->variable;
    case IR_SWIZZLE:
    case IR_INSERT: return !memcmp(&a->lanes, &b->lanes, sizeof a->lanes);
    case IR_UNDEFINED: return a == b;
    default: return a->integer == b->integer && a->varies_by_driver == b->varies_by_driver;
    }
}

const term *make_term(trial *t, term wanted) {
    for (size_t i = 0; i < t->terms.count; i++) {
        const term *known = t->terms.items[i];
        if (known->kind == wanted.kind && known->value == wanted.value && known->integer == wanted.integer &&
            !memcmp(known->args, wanted.args, sizeof wanted.args) &&
            (known->op == wanted.op || (known->kind == TERM_OPERATION && do_the_same(known->op, wanted.op))))
            return known;
    }
    wanted.has_guess = wanted.kind == TERM_GUESS;
    wanted.varies = wanted.has_guess && (wanted.integer || wanted.op == t->first_attempt);
    for (int i = 0; i < MOST_TERM_ARGS && wanted.args[i]; i++) {
        wanted.has_guess |= wanted.args[i]->has_guess;
        wanted.varies |= wanted.args[i]->varies;
    }
    ARENA_PUSH(t->arena, t->terms, arena_copy(t->arena, &wanted, sizeof wanted));
    return t->terms.items[t->terms.count - 1];
}

static const term *bits_term(trial *t, const type *of, int64_t value) {
    int64_t bits = of->kind == T_BOOL ? value != 0 : wrap_integer(integer_type(of->size, false), value);
    return make_term(t, (term){TERM_BITS, .integer = bits});
}

static const term *real_term(trial *t, const ir_op *op) {
    union {
        double wide;
        float single;
        int64_t bits;
    } real = {op->real};
    if (op->result->type->kind == T_FLOAT) real.single = (float)op->real;
    return bits_term(t, op->result->type, real.bits);
}

static const term *offset_term(trial *t, const term *base, uint64_t bytes) {
    if (base->kind == TERM_OFFSET) return offset_term(t, base->args[0], bytes + (uint64_t)base->integer);
    return bytes ? make_term(t, (term){TERM_OFFSET, .integer = (int64_t)bytes, .args = {base}}) : base;
}

static bool keeps_bits(const ir_op *op) {
    const type *from = op->args[0]->type, *to = op->result->type;
    if (op->code == IR_COPY) return true;
    if (op->code == IR_CONVERT && is_pointer(from) && is_pointer(to)) return true;
    if (!is_number(from) || !is_number(to) || from->size != to->size || from->size < 4) return false;
    return op->code == IR_CONVERT ? is_integer(from) && is_integer(to)
                                  : op->code == IR_BUILTIN && op->builtin->kind == B_AS;
}

static const term *folded(trial *t, const ir_op *op, const term **args) {
    const type *from = op->args[0]->type, *to = op->result->type;
    const term *last = args[op->arg_count - 1];
    if (op->code == IR_OFFSET && (op->arg_count == 1 || last->kind == TERM_BITS))
        return offset_term(t, args[0], (uint64_t)op->integer * (op->arg_count == 1 ? 1 : (uint64_t)last->integer));
    if (!is_integer(from) || !is_integer(to)) return NULL;
    if (op->code == IR_OPERATE && (op->op == OP_EQ || op->op == OP_NE) && args[0] == last)
        return bits_term(t, to, op->op == OP_EQ);
    if (args[0]->kind != TERM_BITS || last->kind != TERM_BITS) return NULL;
    int64_t result = wrap_integer(from, args[0]->integer);
    bool is_known =
        op->code == IR_CONVERT ||
        (op->code == IR_OPERATE && fold_integers(op->op, from, result, wrap_integer(from, last->integer), &result));
    return is_known ? bits_term(t, to, result) : NULL;
}

const term *operation_term(trial *t, const ir_op *op, const term **args) {
    const type *result = op->result->type;
    if (op->code == IR_INTEGER && is_integer(result) && !op->varies_by_driver) return bits_term(t, result, op->integer);
    if (op->code == IR_REAL && result->kind != T_HALF) return real_term(t, op);
    const term *simpler = !op->arg_count ? NULL : keeps_bits(op) ? args[0] : folded(t, op, args);
    term made = {TERM_OPERATION, .op = op};
    memcpy(made.args, args, op->arg_count * sizeof(term *));
    return simpler ? simpler : make_term(t, made);
}

static const term *replace_within(trial *t, map *done, const term *whole, const term *part, const term *by) {
    if (whole == part) return by;
    if (map_find(done, (uintptr_t)whole)) return map_find(done, (uintptr_t)whole);
    term made = *whole;
    made.integer += !part && whole->kind == TERM_GUESS && whole->integer;
    for (int i = 0; i < MOST_TERM_ARGS && made.args[i]; i++)
        made.args[i] = replace_within(t, done, made.args[i], part, by);
    const term *result = make_term(t, made);
    *map_place(t->arena, done, (uintptr_t)whole) = (void *)result;
    return result;
}

const term *replaced(trial *t, const term *whole, const term *part, const term *by) {
    return replace_within(t, &(map){0}, whole, part, by);
}

const variable *variable_at(const term *address, int64_t *offset) {
    *offset = address->kind == TERM_OFFSET ? address->integer : 0;
    if (address->kind == TERM_OFFSET) address = address->args[0];
    return address->kind == TERM_OPERATION && address->op->code == IR_ADDRESS ? address->op->variable : NULL;
}

const holding *find_holding(holdings all, const term *place) {
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].place == place) return &all.items[i];
    return NULL;
}

bool owns_variable(const ir_function *f, const variable *v) {
    for (size_t i = 0; i < f->memory.count; i++)
        if (f->memory.items[i] == v) return true;
    return false;
}
