/* Lowers functions and statements. */
#include "lang/lower/jumps.h"

#include "lang/source_limits.h"

ir_value *new_value(lowering *l, const type *t, bool is_mutable) {
    ir_value *v = ARENA_NEW(l->arena, ir_value, 1);
    *v = (ir_value){t, (uint32_t)l->function->values.count, is_mutable, false};
    ARENA_PUSH(l->arena, l->function->values, v);
    return v;
}

ir_op *emit(lowering *l, ir_code code, const type *result, ir_value *first, ir_value *second) {
    ir_op *op = ARENA_NEW(l->arena, ir_op, 1);
    op->code = code;
    op->at = l->at;
    if (result && result->kind != T_VOID) op->result = new_value(l, result, false);
    op->arg_count = second ? 2 : first != NULL;
    if (first) op->args = arena_copy(l->arena, (ir_value *[]){first, second}, 2 * sizeof(ir_value *));
    *l->tail = op;
    l->tail = &op->next;
    return op;
}

void emit_copy(lowering *l, ir_value *to, ir_value *from) { emit(l, IR_COPY, NULL, from, NULL)->result = to; }

ir_value *emit_integer(lowering *l, const type *t, int64_t value) {
    ir_op *op = emit(l, IR_INTEGER, t, NULL, NULL);
    op->integer = value;
    return op->result;
}

ir_value *emit_operation(lowering *l, operation op, const type *result, ir_value *left, ir_value *right) {
    ir_op *made = emit(l, IR_OPERATE, result, left, right);
    made->op = op;
    return made->result;
}

operand hold(lowering *l, ir_value *value) { return (operand){value, l->tail, l->assignments}; }

ir_value *as_it_was(lowering *l, operand held) {
    if (!held.value || !held.value->is_mutable || held.assignments == l->assignments) return held.value;
    ir_op **end = l->tail, *rest = *held.tail;
    l->tail = held.tail;
    ir_op *copy = emit(l, IR_COPY, held.value->type, held.value, NULL);
    copy->next = rest;
    l->tail = end;
    return copy->result;
}

static void lower_if(lowering *l, const stmt *s) {
    ir_op *branch = emit(l, IR_IF, NULL, lower_expression(l, s->value), NULL);
    l->tail = &branch->body;
    lower_statement(l, s->body);
    l->tail = &branch->otherwise;
    if (s->otherwise) lower_statement(l, s->otherwise);
    l->tail = &branch->next;
}

static void leave_unless(lowering *l, const expr *test, const ir_op *loop) {
    if (!test) return;
    ir_op *branch = emit(l, IR_IF, NULL, lower_expression(l, test), NULL);
    l->tail = &branch->otherwise;
    emit_leave(l, loop);
    l->tail = &branch->next;
}

static void lower_loop(lowering *l, const stmt *s) {
    const ir_op *outer_break = l->break_target, *outer_continue = l->continue_target;
    ir_op *loop = emit(l, IR_LOOP, NULL, NULL, NULL);
    l->function->traits.repeats = true;
    loop->first_value = (uint32_t)l->function->values.count;
    l->tail = &loop->body;
    if (s->kind == S_LOOP) leave_unless(l, s->value, loop);
    ir_op *round = emit(l, IR_BLOCK, NULL, NULL, NULL);
    l->break_target = loop;
    l->continue_target = round;
    l->tail = &round->body;
    lower_statement(l, s->body);
    l->tail = &round->next;
    l->break_target = outer_break;
    l->continue_target = outer_continue;
    if (s->step) lower_expression(l, s->step);
    if (s->kind == S_DO) leave_unless(l, s->value, loop);
    l->tail = &loop->next;
}

static void lower_return(lowering *l, const stmt *s) {
    ir_value *value = s->value ? lower_expression(l, s->value) : NULL;
    if (l->result_address) store_value(l, l->result_address, l->result_address->type->element, value);
    emit(l, IR_RETURN, NULL, l->result_address ? NULL : value, NULL);
}

void lower_statement(lowering *l, const stmt *s) {
    l->at = s->token->at;
    switch (s->kind) {
    case S_BLOCK:
        for (const stmt *item = s->body; item; item = item->next) lower_statement(l, item);
        break;
    case S_EXPR: lower_expression(l, s->value); break;
    case S_DECLARE: lower_variable(l, s->variable); break;
    case S_IF: lower_if(l, s); break;
    case S_LOOP:
    case S_DO: lower_loop(l, s); break;
    case S_SWITCH: lower_switch(l, s); break;
    case S_BREAK: emit_leave(l, l->break_target); break;
    case S_CONTINUE: emit_leave(l, l->continue_target); break;
    case S_RETURN: lower_return(l, s); break;
    case S_GOTO:
        l->function->traits.repeats = true;
        emit(l, IR_GOTO, NULL, NULL, NULL)->label = s->label;
        break;
    case S_CASE:
    case S_LABEL:
        emit(l, IR_LABEL, NULL, NULL, NULL)->label = s->label;
        lower_statement(l, s->body);
        break;
    }
}

static void mark_uses(const ir_op *op) {
    for (; op; op = op->next) {
        for (uint32_t i = 0; i < op->arg_count; i++) op->args[i]->is_used = true;
        mark_uses(op->body);
        mark_uses(op->otherwise);
    }
}

ir_function *reach(arena *a, ir_program *program, function *f) {
    if (f->lowered) return f->lowered;
    f->lowered =
        arena_copy(a, &(ir_function){.source = f, .index = (uint32_t)program->functions.count}, sizeof(ir_function));
    ARENA_PUSH(a, program->functions, f->lowered);
    return f->lowered;
}

static void lower_function(arena *a, ir_program *program, ir_function *f) {
    const type *signature = f->source->type;
    lowering l = {.arena = a, .program = program, .function = f, .tail = &f->body, .at = f->source->token->at};
    f->traits.observes_groups = f->source->required_local[0];
    for (size_t i = 0; i < signature->params.count; i++) lower_param(&l, signature->params.items[i]);
    if (is_aggregate(signature->element)) {
        l.result_address = new_value(&l, pointer_type(a, signature->element, (qualifiers){0}), false);
        ARENA_PUSH(a, f->params, l.result_address);
    }
    lower_statement(&l, f->source->body);
}

static void lower_reached(arena *a, ir_program *program, size_t first) {
    for (size_t i = first; i < program->functions.count; i++) lower_function(a, program, program->functions.items[i]);
    for (size_t i = first; i < program->functions.count; i++) gather_traits(a, program, program->functions.items[i], 0);
    for (size_t i = first; i < program->functions.count; i++) {
        structure_jumps(a, program->functions.items[i]);
        mark_uses(program->functions.items[i]->body);
    }
}

const ir_function *lower_into(arena *a, ir_program *program, function *f) {
    size_t first = program->functions.count;
    reach(a, program, f);
    lower_reached(a, program, first);
    return f->lowered;
}

ir_program lower(arena *a, const tree *source, const char **recursive) {
    ir_program program = {.recursive = recursive};
    for (size_t i = 0; i < source->functions.count; i++) {
        function *f = source->functions.items[i];
        if (f->body && f->is_kernel) reach(a, &program, f);
    }
    lower_reached(a, &program, 0);
    return program;
}
