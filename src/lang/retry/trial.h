/* What the files that replace a retry loop share. */
#pragma once

#include "lang/retry/retry.h"

enum { ATTEMPTS = 3, MOST_TERM_ARGS = 4 };

typedef enum term_kind {
    TERM_BITS,      /* the constant `integer` */
    TERM_INPUT,     /* what `value` held at the start */
    TERM_GUESS,     /* what `op` found at the target in round `integer`, which is 0 before the loop */
    TERM_OLD,       /* what the attempt that succeeds finds there */
    TERM_OFFSET,    /* args[0] + `integer` bytes */
    TERM_OPERATION, /* `op` on args; perhaps a load of what nobody may change meanwhile */
} term_kind;

/* Bits, whatever their type. Equal terms are one object. */
typedef struct term {
    term_kind kind;
    const ir_op *op;
    ir_value *value;
    int64_t integer;
    const struct term *args[MOST_TERM_ARGS];
    bool has_guess;
    bool varies; /* from one attempt to the next */
} term;

/* What a value or a part of a private variable holds. */
typedef struct holding {
    const term *place; /* the value as an input, or the address */
    const type *type;
    const term *content;
    size_t step; /* of the code before the loop, that last set it */
} holding;

typedef LIST(holding) holdings;

/* One run on symbols. */
typedef struct outcome {
    holdings at_loop, at_end;
    const term *expected; /* by the attempt that succeeds */
    const ir_op *exit;
    const term *returned;
} outcome;

typedef struct trial {
    arena *arena;
    ir_function *function;
    ir_op **before, *loop;
    size_t steps;              /* in `before` */
    const ir_op **definitions; /* by value, of the first `value_count` */
    size_t value_count;
    size_t restart; /* after a failure, how many of those to leave out next time; or 0 */
    LIST(const term *) terms, loads;
    LIST(ir_op *) guesses; /* among `before` */
    ir_op *first_attempt;  /* if it is among `before` */
    const ir_op *attempt, *fence;
    const term *target, *operand;
    const type *real;
    const char *action;
    outcome outcomes[ATTEMPTS]; /* by the attempt that succeeds */
} trial;

/* term.c */
const term *make_term(trial *t, term wanted);
const term *operation_term(trial *t, const ir_op *op, const term **args);
const term *replaced(trial *t, const term *whole, const term *part, const term *by); /* no part: a round later */
const variable *variable_at(const term *address, int64_t *offset);                   /* or NULL */
const holding *find_holding(holdings all, const term *place);                        /* or NULL */

static inline bool owns_value(const ir_function *f, const ir_value *v) {
    return v->index < f->values.count && f->values.items[v->index] == v;
}
bool owns_variable(const ir_function *f, const variable *v);

static inline bool is_atomic(const ir_op *op, const char *action) {
    return op->code == IR_BUILTIN && op->builtin->kind == B_ATOMIC && same_text(atomic_operation(op->builtin), action);
}

static inline void make_undefined(ir_op *op) {
    *op = (ir_op){IR_UNDEFINED, .next = op->next, .result = op->result, .at = op->at};
}

/* trial.c. Fills the trial, from `terms` on. */
bool is_retry_loop(trial *t);

/* unused.c. An atomic's result counts as used only if an effect depends on it. Guesses that have none are dropped. */
void drop_unused(arena *a, const ir_program *program, ir_op **guesses, size_t count);
