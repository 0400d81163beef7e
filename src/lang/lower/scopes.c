/* New blocks and loops may part a value's declaration from its uses. Such a value is declared anew, at the head of the
 * list where the source had it: in C it lives that long, even when a jump passes its declaration. */
#include "lang/lower/jumps.h"

typedef struct scopes {
    lowering *lowering;
    const bool **is_open; /* of the list that first mentions each value */
    bool *strays;
} scopes;

static void note_mention(scopes *s, const ir_value *v, const bool *is_open) {
    if (!s->is_open[v->index]) s->is_open[v->index] = is_open;
    s->strays[v->index] |= !*s->is_open[v->index];
}

static void find_strays(scopes *s, const ir_op *op) {
    if (!op) return;
    bool *is_open = arena_copy(s->lowering->arena, &(bool){true}, sizeof(bool));
    for (; op; op = op->next) {
        for (uint32_t i = 0; i < op->arg_count; i++) note_mention(s, op->args[i], is_open);
        if (op->result) note_mention(s, op->result, is_open);
        find_strays(s, op->body);
        find_strays(s, op->otherwise);
    }
    *is_open = false;
}

static void declare_at(lowering *l, ir_op **head, ir_value *v) {
    ir_op *rest = *head;
    l->tail = head;
    emit(l, IR_UNDEFINED, NULL, NULL, NULL)->result = v;
    *l->tail = rest;
    v->is_mutable = true;
}

static void list_value(ir_function *f, ir_value *v) {
    if (v->index != UINT32_MAX) return;
    v->index = (uint32_t)f->values.count;
    f->values.items[f->values.count++] = v;
}

/* In the order of their declarations, which is what `first_value` relies on. */
static void list_values(ir_function *f, ir_op *op) {
    for (; op; op = op->next) {
        for (uint32_t i = 0; i < op->arg_count; i++) list_value(f, op->args[i]);
        if (op->result) list_value(f, op->result);
        if (op->code == IR_LOOP) op->first_value = (uint32_t)f->values.count;
        list_values(f, op->body);
        list_values(f, op->otherwise);
    }
}

void mend_scopes(lowering *l, ir_op ***homes) {
    static const bool always = true;
    ir_function *f = l->function;
    scopes s = {l, ARENA_NEW(l->arena, const bool *, f->values.count), ARENA_NEW(l->arena, bool, f->values.count)};
    for (size_t i = 0; i < f->params.count; i++) note_mention(&s, f->params.items[i], &always);
    find_strays(&s, f->body);
    for (size_t i = 0; i < f->values.count; i++) {
        if (s.strays[i]) declare_at(l, homes[i], f->values.items[i]);
        f->values.items[i]->index = UINT32_MAX;
    }
    f->values.count = 0;
    for (size_t i = 0; i < f->params.count; i++) list_value(f, f->params.items[i]);
    list_values(f, f->body);
}
