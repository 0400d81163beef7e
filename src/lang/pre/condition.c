/* The expressions of #if and #elif. */
#include "lang/pre/preprocessor.h"

#include "lang/literal.h"
#include "lang/operator.h"

typedef struct reader {
    preprocessor *pp;
    slice rest;
    place at;
    unsigned depth;
} reader;

typedef struct value {
    int64_t bits;
    bool is_unsigned;
} value;

static int next_code(const reader *r) { return r->rest.first != r->rest.end ? r->rest.first->word->code : 0; }

static bool accept(reader *r, int code) {
    if (next_code(r) != code) return false;
    r->rest.first++;
    return true;
}

static _Noreturn void reject(reader *r) {
    if (r->rest.first == r->rest.end) error_at(r->pp->arena, r->at, "this condition ends too soon");
    error_at(r->pp->arena, r->at, "unexpected '%s' in this condition", r->rest.first->word->text);
}

static value read_choice(reader *r, bool live);

/* __has_include(...), and the compiler features that code asks about: Yoke promises none of those. */
static value read_query(reader *r, const token *name) {
    slice inside = {r->rest.first, r->rest.first};
    while (next_code(r) != ')' && r->rest.first != r->rest.end) inside.end = ++r->rest.first;
    if (!accept(r, ')')) reject(r);
    bool is_next = is_word(name, "__has_include_next");
    return (value){(is_next || is_word(name, "__has_include")) && find_include(r->pp, inside, r->at, is_next).path,
                   false};
}

static value read_operand(reader *r, bool live) {
    if (r->rest.first == r->rest.end) reject(r);
    if (++r->depth > MOST_NESTING)
        error_at(r->pp->arena, r->at, "this nests deeper than the limit of %d", MOST_NESTING);
    const token *t = r->rest.first++;
    int code = t->word->code;
    value v = {0};
    if (t->kind == TOKEN_NAME) {
        v.bits = same_text(t->word->text, "true");
        if (starts_with(t->word->text, "__has_") && accept(r, '(')) v = read_query(r, t);
    } else if (t->kind == TOKEN_NUMBER || t->kind == TOKEN_CHARACTER) {
        number n = read_number(r->pp->arena, t);
        if (is_real(n.type)) error_at(r->pp->arena, r->at, "a condition takes only whole numbers");
        v = (value){n.integer, t->kind == TOKEN_NUMBER && (n.integer < 0 || strpbrk(t->word->text, "uU"))};
    } else if (code == '(') {
        do v = read_choice(r, live);
        while (accept(r, ','));
        if (!accept(r, ')')) reject(r);
    } else if (code == '+' || code == '-' || code == '~' || code == '!') {
        v = read_operand(r, live);
        if (code == '!')
            v = (value){!v.bits, false};
        else if (code != '+')
            fold_integers(code == '-' ? OP_NEGATE : OP_COMPLEMENT, scalar_type(T_LONG), v.bits, 0, &v.bits);
    } else {
        r->rest.first--;
        reject(r);
    }
    r->depth--;
    return v;
}

/* `live` is false on the side of && || ?: that is not evaluated. */
static value read_binary(reader *r, int weakest, bool live) {
    value left = read_operand(r, live);
    for (;;) {
        int precedence;
        operation op = binary_operator(next_code(r), &precedence);
        if (precedence < weakest) return left;
        r->rest.first++;
        bool decided = (op == OP_LOGICAL_AND && !left.bits) || (op == OP_LOGICAL_OR && left.bits);
        value right = read_binary(r, precedence + 1, live && !decided);
        left.is_unsigned |= right.is_unsigned && op != OP_SHL && op != OP_SHR;
        if (!fold_integers(op, integer_type(8, !left.is_unsigned), left.bits, right.bits, &left.bits) && live)
            error_at(r->pp->arena, r->at, "this condition divides by zero");
        left.is_unsigned &= op < OP_EQ;
    }
}

static value read_choice(reader *r, bool live) {
    value test = read_binary(r, 1, live);
    if (!accept(r, '?')) return test;
    r->depth++;
    value yes = read_choice(r, live && test.bits);
    if (!accept(r, ':')) reject(r);
    value no = read_choice(r, live && !test.bits);
    r->depth--;
    return (value){test.bits ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
}

bool evaluate_condition(preprocessor *pp, slice line, place at) {
    pp->in_condition = true;
    reader r = {pp, expand_slice(pp, line), at, 0};
    pp->in_condition = false;
    value v = read_choice(&r, true);
    if (r.rest.first != r.rest.end) reject(&r);
    return v.bits;
}
