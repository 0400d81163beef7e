/* Gives structure to each list that has labels. Jumps whose spans overlap form a tangle. Those to a tangle's end become
 * leaves of a block around it, those to its start make a loop of it, and what remains is taken apart in the same way.
 * A tangle that has neither, such as a loop with two entries, gets a variable that says which part runs next. */
#include "lang/lower/jumps.h"

#include <stdlib.h>

/* Of new blocks and loops within each other. The passes recurse, and a dispatch does not nest. */
enum { MOST_LEVELS = 128 };

/* From within item `from` of a list, to just before item `to`. */
typedef struct jump {
    ir_op *op;
    size_t from, to;
} jump;

typedef struct list {
    LIST(ir_op *) items;   /* without the labels */
    LIST(size_t) barriers; /* before each item, and in all */
    LIST(jump) jumps;
    size_t current;
} list;

typedef struct label {
    list *list;
    size_t position;
} label;

/* Items [start, end), and the jumps among them, by where their spans start. Some may be leaves already. */
typedef struct tangle {
    const list *list;
    size_t start, end;
    const jump *first, *last;
} tangle;

typedef struct structurer {
    lowering lowering;
    map labels;
    ir_op ***homes;
} structurer;

static bool is_jump(const ir_op *op) { return op->code == IR_LEAVE && op->target->code == IR_LABEL; }
static bool goes_back(const jump *j) { return j->to <= j->from; }
static size_t span_start(const jump *j) { return MIN(j->from, j->to); }
static size_t span_end(const jump *j) { return MAX(j->from + 1, j->to); }

static bool has_barrier(const list *in, size_t start, size_t end) {
    return in->barriers.items[end] > in->barriers.items[start];
}

static void append_items(lowering *l, const list *from, size_t start, size_t end) {
    for (size_t i = start; i < end; i++) {
        *l->tail = from->items.items[i];
        l->tail = &from->items.items[i]->next;
    }
    *l->tail = NULL;
}

static ir_op *enter(lowering *l, ir_code code, ir_value *test) {
    ir_op *op = emit(l, code, NULL, test, NULL);
    l->tail = &op->body;
    return op;
}

static ir_op *enter_if(lowering *l, ir_value *next, operation op, int64_t part) {
    return enter(l, IR_IF, emit_operation(l, op, next->type, next, emit_integer(l, next->type, part)));
}

static void leave_if(lowering *l, ir_value *next, operation op, int64_t part, const ir_op *target) {
    ir_op *branch = enter_if(l, next, op, part);
    emit_leave(l, target);
    l->tail = &branch->next;
}

/* A part is a run of items that no jump enters. It is named by its position, unless it lies outside the inner loop. */
typedef struct dispatch {
    tangle tangle;
    ir_value *next;
    bool repeats;
    bool *starts_part;   /* by position in the tangle */
    const ir_op **block; /* of the part that holds each item */
} dispatch;

enum { FINISHED = -1 };

static bool waits_at(const dispatch *d, size_t at) { return d->repeats && has_barrier(d->tangle.list, at, at + 1); }

static void go_to_part(lowering *l, const dispatch *d, size_t at) {
    int64_t name = at == d->tangle.end ? FINISHED : waits_at(d, at) ? FINISHED - 1 - (int64_t)at : (int64_t)at;
    emit_copy(l, d->next, emit_integer(l, d->next->type, name));
}

static void emit_parts(lowering *l, const dispatch *d, bool barriers) {
    const tangle *t = &d->tangle;
    for (size_t start = t->start, end; start < t->end; start = end) {
        for (end = start + 1; !d->starts_part[end - t->start];) end++;
        if (waits_at(d, start) != barriers) continue;
        ir_op *branch = enter_if(l, d->next, OP_EQ, barriers ? FINISHED - 1 - (int64_t)start : (int64_t)start);
        ir_op *block = enter(l, IR_BLOCK, NULL);
        append_items(l, t->list, start, end);
        go_to_part(l, d, end);
        l->tail = &branch->next;
        for (size_t i = start; i < end; i++) d->block[i - t->start] = block;
    }
}

/* Items that run in lanes may take different ways to a barrier. So each goes on until it stands before one, and only
 * when all have left the inner loop do they pass it. */
static void emit_rounds(lowering *l, const dispatch *d) {
    ir_op *outer = has_barrier(d->tangle.list, d->tangle.start, d->tangle.end) ? enter(l, IR_LOOP, NULL) : NULL;
    ir_op *inner = enter(l, IR_LOOP, NULL);
    emit_parts(l, d, false);
    leave_if(l, d->next, OP_LE, FINISHED, inner);
    l->tail = &inner->next;
    if (!outer) return;
    leave_if(l, d->next, OP_EQ, FINISHED, outer);
    emit_parts(l, d, true);
    l->tail = &outer->next;
}

static void emit_dispatch(lowering *l, tangle t) {
    size_t count = t.end - t.start;
    dispatch d = {t, new_value(l, scalar_type(T_INT), true), .starts_part = ARENA_NEW(l->arena, bool, count + 1),
                  .block = ARENA_NEW(l->arena, const ir_op *, count)};
    d.starts_part[count] = true;
    for (const jump *j = t.first; j < t.last; j++) {
        if (!is_jump(j->op)) continue;
        d.starts_part[j->to - t.start] = true;
        d.repeats |= goes_back(j);
    }
    for (size_t i = 0; i < count; i++)
        if (waits_at(&d, t.start + i)) d.starts_part[i] = d.starts_part[i + 1] = true;
    go_to_part(l, &d, t.start);
    if (d.repeats)
        emit_rounds(l, &d);
    else
        emit_parts(l, &d, false);
    for (const jump *j = t.first; j < t.last; j++) {
        if (!is_jump(j->op)) continue;
        lowering within = *l;
        j->op->code = IR_BLOCK;
        within.tail = &j->op->body;
        go_to_part(&within, &d, j->to);
        emit_leave(&within, d.block[j->from - t.start]);
    }
}

static bool has_jump_to(tangle t, size_t position) {
    for (const jump *j = t.first; j < t.last; j++)
        if (is_jump(j->op) && j->to == position) return true;
    return false;
}

static void turn_to_leaves(tangle t, size_t position, const ir_op *target) {
    for (const jump *j = t.first; j < t.last; j++)
        if (is_jump(j->op) && j->to == position) j->op->target = target;
}

/* As a loop, whether its items come to each barrier in the same round: they do if there is one way back to it. */
static bool keeps_in_step(tangle t) {
    if (!has_barrier(t.list, t.start, t.end)) return true;
    size_t ways_back = 0;
    for (const jump *j = t.first; j < t.last; j++) {
        if (!is_jump(j->op) || !goes_back(j)) continue;
        if (j->to == t.start && span_end(j) < t.end) return false;
        ways_back += has_barrier(t.list, j->to, j->from);
    }
    return ways_back == 1;
}

static void emit_range(lowering *l, tangle range, size_t levels);

static void emit_tangle(lowering *l, tangle t, size_t levels) {
    l->at = t.list->items.items[t.start]->at;
    if (levels && has_jump_to(t, t.end)) {
        ir_op *block = enter(l, IR_BLOCK, NULL);
        turn_to_leaves(t, t.end, block);
        emit_range(l, t, levels - 1);
        l->tail = &block->next;
    } else if (levels && has_jump_to(t, t.start) && keeps_in_step(t)) {
        ir_op *loop = enter(l, IR_LOOP, NULL);
        turn_to_leaves(t, t.start, enter(l, IR_BLOCK, NULL));
        emit_range(l, t, levels - 1);
        emit_leave(l, loop);
        l->tail = &loop->next;
    } else {
        emit_dispatch(l, t);
    }
}

static void emit_range(lowering *l, tangle range, size_t levels) {
    size_t done = range.start;
    for (const jump *j = range.first; j < range.last;) {
        if (!is_jump(j->op)) {
            j++;
            continue;
        }
        tangle t = {range.list, span_start(j), span_end(j), j, j};
        for (; t.last < range.last && span_start(t.last) < t.end; t.last++)
            if (is_jump(t.last->op)) t.end = MAX(t.end, span_end(t.last));
        append_items(l, range.list, done, t.start);
        emit_tangle(l, t, levels);
        done = t.end;
        j = t.last;
    }
    append_items(l, range.list, done, range.end);
}

static int by_start(const void *a, const void *b) {
    return (span_start(a) > span_start(b)) - (span_start(a) < span_start(b));
}

/* Returns how many labels there are. */
static size_t read_list(structurer *s, ir_op *first, list *all) {
    arena *a = s->lowering.arena;
    size_t labels = 0, barriers = 0;
    ARENA_PUSH(a, all->barriers, 0);
    for (ir_op *op = first; op; op = op->next) {
        if (op->code == IR_LABEL) {
            *map_place(a, &s->labels, (uintptr_t)op) = arena_copy(a, &(label){all, all->items.count}, sizeof(label));
            labels++;
            continue;
        }
        barriers += is_barrier(op);
        ARENA_PUSH(a, all->items, op);
        ARENA_PUSH(a, all->barriers, barriers);
    }
    return labels;
}

static void structure_list(structurer *s, ir_op **head, size_t levels) {
    if (!*head) return;
    lowering *l = &s->lowering;
    list *all = ARENA_NEW(l->arena, list, 1);
    size_t labels = read_list(s, *head, all), own_levels = MIN(levels, 2 * labels);
    for (; all->current < all->items.count; all->current++) {
        ir_op *op = all->items.items[all->current];
        if (op->result && !s->homes[op->result->index]) s->homes[op->result->index] = head;
        if (is_jump(op)) {
            const label *to = map_find(&s->labels, (uintptr_t)op->target);
            ARENA_PUSH(l->arena, to->list->jumps, (jump){op, to->list->current, to->position});
        }
        structure_list(s, &op->body, levels - own_levels);
        structure_list(s, &op->otherwise, levels - own_levels);
    }
    l->tail = head;
    if (!all->jumps.count) return append_items(l, all, 0, all->items.count);
    qsort(all->jumps.items, all->jumps.count, sizeof(jump), by_start);
    emit_range(l, (tangle){all, 0, all->items.count, all->jumps.items, all->jumps.items + all->jumps.count},
               own_levels);
}

void structure_jumps(arena *a, ir_function *f) {
    structurer s = {.lowering = {.arena = a, .function = f}};
    if (!dissolve_entered(&s.lowering)) return;
    s.homes = ARENA_NEW(a, ir_op **, f->values.count);
    structure_list(&s, &f->body, MOST_LEVELS);
    mend_scopes(&s.lowering, s.homes);
}
