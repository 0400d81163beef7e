/* Goto without jumps. A goto notes which label it seeks and restarts its function. While a label is sought, everything
 * is skipped but the constructs that hold it. Labels count from 1 in the source's order, so a construct holds a run. */
#include "lang/flat/flattening.h"

void find_labels(flattener *f, const ir_op *first) {
    for (const ir_op *op = first; op; op = op->next) {
        if (op->code == IR_LABEL) {
            uint32_t number = (uint32_t)f->frame->labels.count + 1;
            *map_place(f->b.arena, &f->frame->labels, (uintptr_t)op->label) =
                arena_copy(f->b.arena, &number, sizeof number);
        }
        find_labels(f, op->body);
        find_labels(f, op->otherwise);
    }
}

static uint32_t number_of(const frame *in, const word *label) {
    return *(const uint32_t *)map_find(&in->labels, (uintptr_t)label);
}

typedef struct label_run {
    uint32_t first, count;
} label_run;

static void add_labels(const frame *in, const ir_op *first, label_run *run) {
    for (const ir_op *op = first; op; op = op->next) {
        if (op->code == IR_LABEL && !run->count++) run->first = number_of(in, op->label);
        add_labels(in, op->body, run);
        add_labels(in, op->otherwise, run);
    }
}

static label_run labels_within(const frame *in, const ir_op *op) {
    label_run run = {0};
    add_labels(in, op->body, &run);
    add_labels(in, op->otherwise, &run);
    return run;
}

/* A stretch is a run of operations that no label parts. */
typedef struct stretches {
    const frame *frame;
    uint32_t current, *latest; /* that mentions each value; from 1 */
    bool *crosses;
} stretches;

static void note_mention(stretches *s, const ir_value *v) {
    s->crosses[v->index] |= s->latest[v->index] && s->latest[v->index] != s->current;
    s->latest[v->index] = s->current;
}

/* `may_part` is false within an operation that holds no label. */
static void follow_stretches(stretches *s, const ir_op *first, bool may_part) {
    for (const ir_op *op = first; op; op = op->next) {
        bool parts = may_part && (op->code == IR_LABEL || labels_within(s->frame, op).count);
        s->current += parts;
        for (uint32_t i = 0; i < op->arg_count; i++) note_mention(s, op->args[i]);
        if (op->result) note_mention(s, op->result);
        s->current += parts;
        follow_stretches(s, op->body, parts);
        s->current += parts;
        follow_stretches(s, op->otherwise, parts);
        s->current += parts;
    }
}

/* Only these must survive a restart. Each costs something at every goto. */
const bool *find_values_across_labels(flattener *f) {
    const ir_function *function = f->frame->function;
    stretches s = {f->frame, 1, ARENA_NEW(f->b.arena, uint32_t, function->values.count),
                   ARENA_NEW(f->b.arena, bool, function->values.count)};
    for (size_t i = 0; i < function->params.count; i++) note_mention(&s, function->params.items[i]);
    s.current++;
    follow_stretches(&s, function->body, true);
    return s.crosses;
}

static node *seeks_in(builder *b, node *sought, label_run run) {
    return with_number(b, N_ULT, with_number(b, N_SUB, sought, run.first), run.count);
}

static node *test_while_seeking(flattener *f, const ir_op *branch, node *sought) {
    builder *b = &f->b;
    label_run run = {0};
    add_labels(f->frame, branch->body, &run);
    node *own = with_number(b, N_NE, *lanes_in(f, branch->args[0]), 0);
    return choose(b, with_number(b, N_EQ, sought, 0), own, seeks_in(b, sought, run));
}

/* One construct that holds labels, or a stretch that holds none. Returns what follows. */
static const ir_op *flatten_skippable(flattener *f, const ir_op *op) {
    builder *b = &f->b;
    label_run run = labels_within(f->frame, op);
    node *sought = get(b, f->frame->sought), *skip = enter(b, N_BLOCK, NULL);
    enter(b, N_IF, binary(b, N_AND, with_number(b, N_NE, sought, 0), invert(b, seeks_in(b, sought, run))));
    leave_to(b, skip);
    close_construct(b);
    do {
        if (!b->is_unreachable)
            flatten_op(f, op, run.count && op->code == IR_IF ? test_while_seeking(f, op, sought) : NULL);
        op = op->next;
    } while (op && !run.count && op->code != IR_LABEL && !labels_within(f->frame, op).count);
    end_block(b);
    return op;
}

void flatten_list(flattener *f, const ir_op *first) {
    builder *b = &f->b;
    label_run run = {0};
    if (f->frame->labels.count) add_labels(f->frame, first, &run);
    for (const ir_op *op = first; op && !b->is_unreachable;) {
        if (op->code == IR_LABEL) {
            node *sought = get(b, f->frame->sought);
            node *is_found = with_number(b, N_EQ, sought, number_of(f->frame, op->label));
            set(b, f->frame->sought, choose(b, is_found, number(b, F_U32, 0), sought));
        } else if (run.count) {
            op = flatten_skippable(f, op);
            continue;
        } else {
            flatten_op(f, op, NULL);
        }
        op = op->next;
    }
}

void flatten_goto(flattener *f, const ir_op *op) {
    set(&f->b, f->frame->sought, number(&f->b, F_U32, number_of(f->frame, op->label)));
    node *leave = leave_to(&f->b, f->frame->restart);
    if (!f->kernel->jump) f->kernel->jump = leave;
}

void flatten_with_jumps(flattener *f, const ir_op *first) {
    builder *b = &f->b;
    f->frame->sought = new_slot(b, number(b, F_U32, 0));
    enter(b, N_LOOP, NULL);
    f->frame->restart = enter(b, N_BLOCK, NULL);
    flatten_list(f, first);
    if (!b->is_unreachable) leave_to(b, f->frame->body);
    close_construct(b);
    end_block(b);
}
