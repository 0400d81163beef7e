/* Lowers switch statements. */
#include "lang/lower/jumps.h"

static ir_value *matches(lowering *l, const stmt *s, ir_value *value) {
    const type *truth = scalar_type(T_INT);
    ir_value *hit = emit_operation(l, s->step ? OP_GE : OP_EQ, truth, value, lower_expression(l, s->value));
    if (!s->step) return hit;
    return emit_operation(l, OP_AND, truth, hit, emit_operation(l, OP_LE, truth, value, lower_expression(l, s->step)));
}

/* Folds `value == label` for each of a statement's case labels into `so_far`. */
static ir_value *match_labels(lowering *l, const stmt *s, ir_value *value, ir_value *so_far, ir_value *none_match) {
    const type *truth = scalar_type(T_INT);
    for (; s->kind == S_CASE; s = s->body) {
        ir_value *hit = s->value ? matches(l, s, value) : none_match;
        if (hit) so_far = emit_operation(l, OP_OR, truth, so_far, hit);
    }
    return so_far;
}

static void declare_without_value(lowering *l, variable *v) {
    size_t initials = v->initials.count;
    v->initials.count = 0;
    v->is_assigned = true;
    lower_variable(l, v);
    v->initials.count = initials;
}

static const stmt *first_item(const stmt *s) { return s->body->kind == S_BLOCK ? s->body->body : s->body; }

/* A row of ifs on a flag that stays set, which is how control falls through. */
static void lower_flat(lowering *l, const stmt *s, ir_value *value) {
    const type *truth = scalar_type(T_INT);
    const stmt *first = first_item(s);
    ir_value *zero = emit_integer(l, truth, 0), *any = zero, *running = new_value(l, truth, true);
    for (const stmt *item = first; item; item = item->next) {
        any = match_labels(l, item, value, any, NULL);
        if (item->kind == S_DECLARE) declare_without_value(l, item->variable); /* later cases can see it */
    }
    ir_value *none_match = emit_operation(l, OP_EQ, truth, any, zero);
    emit_copy(l, running, zero);

    ir_op **between = l->tail;
    bool reachable = false;
    for (const stmt *item = first; item; item = item->next) {
        const stmt *plain = item;
        if (item->kind == S_CASE) {
            l->tail = between;
            emit_copy(l, running, match_labels(l, item, value, running, none_match));
            ir_op *branch = emit(l, IR_IF, NULL, running, NULL);
            between = &branch->next;
            l->tail = &branch->body;
            reachable = true;
            while (plain->kind == S_CASE) plain = plain->body;
        }
        if (reachable) lower_statement(l, plain);
    }
}

static bool holds_label(const stmt *s) {
    for (; s; s = s->next)
        if (s->kind == S_LABEL || holds_label(s->body) || holds_label(s->otherwise)) return true;
    return false;
}

/* True if each case labels a statement of the switch's own block, and only declarations come before the first. A goto
 * from outside would not set the flag. */
static bool is_flat(const stmt *s) {
    if (holds_label(s->body)) return false;
    size_t cases = 0;
    for (const stmt *item = first_item(s); item; item = item->next) {
        for (const stmt *label = item; label->kind == S_CASE; label = label->body) cases++;
        if (!cases && item->kind != S_DECLARE) return false;
    }
    for (const stmt *label = s->next_case; label; label = label->next_case) cases--;
    return !cases;
}

/* Any other switch needs jumps. */
static void lower_jumps(lowering *l, const stmt *s, ir_value *value) {
    const stmt *otherwise = NULL;
    for (const stmt *label = s->next_case; label; label = label->next_case) {
        if (!label->value) {
            otherwise = label;
            continue;
        }
        ir_op *branch = emit(l, IR_IF, NULL, matches(l, label, value), NULL);
        l->tail = &branch->body;
        emit(l, IR_GOTO, NULL, NULL, NULL)->label = label->label;
        l->tail = &branch->next;
    }
    if (otherwise)
        emit(l, IR_GOTO, NULL, NULL, NULL)->label = otherwise->label;
    else
        emit_leave(l, l->break_target);
    lower_statement(l, s->body);
}

void lower_switch(lowering *l, const stmt *s) {
    ir_value *value = emit(l, IR_COPY, s->value->type, lower_expression(l, s->value), NULL)->result;
    const ir_op *outer_break = l->break_target;
    ir_op *block = emit(l, IR_BLOCK, NULL, NULL, NULL);
    l->break_target = block;
    l->tail = &block->body;
    if (is_flat(s))
        lower_flat(l, s, value);
    else
        lower_jumps(l, s, value);
    l->break_target = outer_break;
    l->tail = &block->next;
}
