/* A branch, block or loop that a goto enters gives way to labels and jumps, in the list around it. */
#include "lang/lower/jumps.h"

/* Operations are numbered from 1, in the source's order. */
typedef struct extent {
    size_t first, last;
} extent;

static const extent NOWHERE = {SIZE_MAX, 0};

typedef struct label {
    const ir_op *op;
    extent jumps;
} label;

typedef struct dissolver {
    lowering *lowering;
    map labels;
    size_t position;
    bool jumps_back, for_barriers;
} dissolver;

typedef struct contents {
    ir_op **end;
    extent jumps; /* to its labels */
    bool is_entered, has_barrier;
} contents;

bool is_barrier(const ir_op *op) {
    if (op->code == IR_CALL) return op->callee->traits.has_barrier;
    return op->code == IR_BUILTIN && op->builtin->kind >= B_BARRIER && op->builtin->kind <= B_WAIT;
}

static extent hull(extent a, extent b) { return (extent){MIN(a.first, b.first), MAX(a.last, b.last)}; }

static label *label_named(dissolver *d, const word *name) {
    void **known = map_place(d->lowering->arena, &d->labels, (uintptr_t)name);
    if (!*known) *known = arena_copy(d->lowering->arena, &(label){NULL, NOWHERE}, sizeof(label));
    return *known;
}

static void find_labels(dissolver *d, const ir_op *op) {
    for (; op; op = op->next) {
        d->position++;
        if (op->code == IR_LABEL) label_named(d, op->label)->op = op;
        if (op->code == IR_GOTO) {
            label *to = label_named(d, op->label);
            to->jumps = hull(to->jumps, (extent){d->position, d->position});
            d->jumps_back |= to->op != NULL;
        }
        find_labels(d, op->body);
        find_labels(d, op->otherwise);
    }
}

static void append_list(lowering *l, ir_op *first, ir_op **end) {
    if (!first) return;
    *l->tail = first;
    l->tail = end;
}

/* The construct itself becomes the label at its end, so whatever left it now jumps there. Returns the link after it. */
static ir_op **dissolve(dissolver *d, ir_op **link, contents body, contents otherwise) {
    lowering *l = d->lowering;
    ir_op *op = *link, *middle = arena_copy(l->arena, &(ir_op){.code = IR_LABEL}, sizeof(ir_op));
    l->tail = link;
    l->at = op->at;
    if (op->code == IR_IF) {
        ir_op *branch = emit(l, IR_IF, NULL, op->args[0], NULL);
        l->tail = &branch->otherwise;
        emit_leave(l, op->otherwise ? middle : op);
        l->tail = &branch->next;
    }
    if (op->code == IR_LOOP) append_list(l, middle, &middle->next);
    append_list(l, op->body, body.end);
    if (op->code == IR_LOOP) emit_leave(l, middle);
    if (op->otherwise) {
        emit_leave(l, op);
        append_list(l, middle, &middle->next);
        append_list(l, op->otherwise, otherwise.end);
    }
    d->jumps_back |= op->code == IR_LOOP;
    *op = (ir_op){.code = IR_LABEL, .next = op->next};
    *l->tail = op;
    return &op->next;
}

static contents dissolve_in(dissolver *d, ir_op **link) {
    contents all = {.jumps = NOWHERE};
    size_t before = d->position;
    while (*link) {
        ir_op *op = *link;
        d->position++;
        if (op->code == IR_LABEL && !d->for_barriers) all.jumps = hull(all.jumps, label_named(d, op->label)->jumps);
        if (op->code == IR_GOTO) {
            op->code = IR_LEAVE;
            op->target = label_named(d, op->label)->op;
        }
        contents body = dissolve_in(d, &op->body), otherwise = dissolve_in(d, &op->otherwise);
        bool holds_barrier = body.has_barrier || otherwise.has_barrier;
        all.jumps = hull(all.jumps, hull(body.jumps, otherwise.jumps));
        all.has_barrier |= holds_barrier || is_barrier(op);
        bool goes = d->for_barriers ? holds_barrier : body.is_entered || otherwise.is_entered;
        link = goes ? dissolve(d, link, body, otherwise) : &op->next;
    }
    all.end = link;
    all.is_entered = all.jumps.first <= before || all.jumps.last > d->position;
    return all;
}

bool dissolve_entered(lowering *l) {
    dissolver d = {.lowering = l};
    find_labels(&d, l->function->body);
    if (!d.labels.count) return false;
    d.position = 0;
    dissolve_in(&d, &l->function->body);
    /* A dispatch loop must find its barriers in its own list. */
    d.for_barriers = d.jumps_back && l->function->traits.has_barrier;
    if (d.for_barriers) dissolve_in(&d, &l->function->body);
    return true;
}
