/* What lowering's files share. */
#pragma once

#include "lang/ir.h"

typedef struct lowering {
    arena *arena;
    ir_program *program;
    ir_function *function;
    ir_op **tail; /* where the next operation goes */
    place at;
    ir_value *result_address;
    const ir_op *break_target, *continue_target;
    struct assignment *assignment;
    size_t assignments; /* to values, so far */
} lowering;

/* Reading a variable copies nothing, but a later operand may assign to it, as in (int2)(i, i++). */
typedef struct operand {
    ir_value *value;
    ir_op **tail;
    size_t assignments;
} operand;

/* traits.c */
void note_traits(traits *t, const expr *e); /* of one node whose value is used */
void gather_traits(arena *a, const ir_program *program, ir_function *f, unsigned depth); /* once all are lowered */

/* statement.c */
ir_function *reach(arena *a, ir_program *program, function *f); /* queues it to be lowered */
ir_value *new_value(lowering *l, const type *t, bool is_mutable);
ir_op *emit(lowering *l, ir_code code, const type *result, ir_value *first, ir_value *second);
void emit_copy(lowering *l, ir_value *to, ir_value *from);
ir_value *emit_integer(lowering *l, const type *t, int64_t value);
ir_value *emit_operation(lowering *l, operation op, const type *result, ir_value *left, ir_value *right);
operand hold(lowering *l, ir_value *value);
ir_value *as_it_was(lowering *l, operand held);
void lower_statement(lowering *l, const stmt *s);

/* switch.c */
void lower_switch(lowering *l, const stmt *s);

/* expression.c */
ir_value *lower_expression(lowering *l, const expr *e); /* NULL for void; the address for a struct */
void lower_variable(lowering *l, variable *v);
void lower_param(lowering *l, variable *v);
void store_value(lowering *l, ir_value *address, const type *t, ir_value *value);
ir_value *load_from(lowering *l, ir_value *address, const type *t);

/* supplied.c */
ir_value *lower_supplied(lowering *l, const expr *call, ir_value **args);
ir_value *emit_bits_as(lowering *l, ir_value *value, const type *t); /* of one size; a pointer stays one */
ir_value *emit_atomic(lowering *l, const char *action, const type *t, ir_value **args, uint32_t count);
void emit_fence(lowering *l, ordering order);
