/* Control: branches, loops and calls. */
#include "lang/race/item.h"

enum {
    MOST_STEPS = 2500, /* of one item: some 50 microseconds */
    /* A loop's later rounds are run once, in doubt, so that what follows it is reached. This many halve any group. */
    MOST_ROUNDS = 12,
    STEPS_FOR_ROUNDS = MOST_STEPS / 2,
    MOST_DEPTH = 200,
    KERNEL_DEPTH = 1,
    STAYS = 0 /* where a list's run gives the depth of the construct that it leaves */
};

/* A block, loop or function. */
typedef struct construct {
    struct construct *outer;
    const ir_op *op; /* NULL for a function */
    int depth;
    bool may_be_left;
} construct;

static _Noreturn void stop(item *it) { longjmp(it->stop, 1); }

void take_step(item *it) {
    if (++it->steps > MOST_STEPS) stop(it);
}

void note_listening(item *it) {
    if (!it->open_loops) return;
    it->may_wait = true;
    stop(it);
}

datum *lanes_at(item *it, const ir_value *v) {
    datum ***values = &it->values[it->function->index];
    if (!*values) *values = ARENA_NEW(it->arena, datum *, it->function->values.count);
    if (!(*values)[v->index]) (*values)[v->index] = ARENA_NEW(it->arena, datum, lanes_of(v->type));
    return (*values)[v->index];
}

datum joined(datum a, datum b) {
    if (a.knowledge == UNSET || b.knowledge == UNSET) return a.knowledge == UNSET ? b : a;
    datum both = a;
    if (a.bits != b.bits || a.object != b.object || a.knowledge != b.knowledge) both = unknown(mixed(a.bits, b.bits));
    both.object = a.object == b.object ? a.object : NULL;
    both.read = a.read ? a.read : b.read;
    both.is_copy = a.is_copy && b.is_copy && a.read == b.read;
    both.is_vague = a.is_vague || b.is_vague || (a.read && b.read && a.read != b.read);
    both.is_supposed = a.is_supposed || b.is_supposed;
    return both;
}

datum use(item *it, datum d) {
    if (d.is_copy && is_certain(it)) it->touches.items[d.read - 1].is_used = true;
    d.is_copy = false;
    if (d.knowledge == UNSET) d.knowledge = UNKNOWN;
    return d;
}

static void assign(const item *it, datum *to, const datum *from, const type *t, bool may_keep) {
    for (int lane = 0; lane < lanes_of(t); lane++)
        to[lane] = may_keep && !is_certain(it) ? joined(to[lane], from[lane]) : from[lane];
}

static void doubt_until(item *it, int depth) {
    it->doubt = MIN(it->doubt, depth);
    if (it->doubt <= KERNEL_DEPTH) stop(it); /* nothing more is certain */
}

static void enter(item *it, construct *c, const ir_op *op) {
    if (it->depth == MOST_DEPTH) stop(it);
    *c = (construct){it->construct, op, ++it->depth, false};
    it->construct = c;
}

/* An item that may have come to this end earlier only may leave for one further out. */
static int end(item *it, const construct *c, int left) {
    it->construct = c->outer;
    it->depth--;
    bool passes = left != STAYS && left < c->depth;
    if (passes && c->may_be_left) doubt_until(it, left);
    if (it->doubt >= c->depth) it->doubt = NO_DOUBT;
    return passes && !c->may_be_left ? left : STAYS;
}

static int leave(item *it, const ir_op *target) {
    construct *c = it->construct;
    while (c->op != target) c = c->outer;
    c->may_be_left |= !is_certain(it);
    return c->depth;
}

static int run_list(item *it, const ir_op *op);

static bool is_loop_test(const ir_op *op) {
    return !op->body && op->otherwise && op->otherwise->code == IR_LEAVE && op->otherwise->target->code == IR_LOOP;
}

static int run_if(item *it, const ir_op *op) {
    datum test = use(it, *lanes_at(it, op->args[0]));
    construct c;
    enter(it, &c, op);
    if (is_sure(test) || (is_known(test) && is_loop_test(op)))
        return end(it, &c, run_list(it, test.bits ? op->body : op->otherwise));
    doubt_until(it, c.depth);
    for (int arm = 0; arm < 2; arm++) {
        int left = run_list(it, arm ? op->otherwise : op->body);
        if (left != STAYS) doubt_until(it, left);
    }
    return end(it, &c, STAYS);
}

static void forget_assigned(item *it, const ir_op *loop, const ir_op *op) {
    for (; op; op = op->next) {
        const ir_value *v = op->result;
        for (int lane = 0; v && v->is_mutable && v->index < loop->first_value && lane < lanes_of(v->type); lane++) {
            datum *d = &lanes_at(it, v)[lane];
            *d = joined(*d, unknown(mixed(it->number, (uintptr_t)d)));
            d->is_vague = true;
        }
        if (op->body || op->otherwise) take_step(it);
        forget_assigned(it, loop, op->body);
        forget_assigned(it, loop, op->otherwise);
    }
}

/* Stands for any number of rounds. Private memory only loses knowledge, so it settles. */
static int run_later_rounds(item *it, construct *c) {
    doubt_until(it, c->depth);
    forget_assigned(it, c->op, c->op->body);
    it->open_loops++;
    int left = STAYS;
    for (uint32_t before = ~it->changes; left == STAYS && before != it->changes;) {
        before = it->changes;
        left = run_list(it, c->op->body);
    }
    it->open_loops--;
    if (left != STAYS || c->may_be_left) return left;
    if (it->doubt == c->depth) stop(it); /* it never ends */
    return it->doubt;
}

static int run_loop(item *it, const ir_op *op) {
    construct c;
    enter(it, &c, op);
    int left = STAYS;
    for (int round = 0; left == STAYS && is_certain(it) && round < MOST_ROUNDS; round++) {
        if (round && it->steps > STEPS_FOR_ROUNDS) break;
        left = run_list(it, op->body);
    }
    return end(it, &c, left == STAYS || it->doubt <= c.depth ? run_later_rounds(it, &c) : left);
}

static int run_block(item *it, const ir_op *op, const ir_op *body) {
    construct c;
    enter(it, &c, op);
    return end(it, &c, run_list(it, body));
}

static void run_call(item *it, const ir_op *op, datum *result) {
    const ir_function *caller = it->function;
    datum *outer_result = it->result;
    for (uint32_t i = 0; i < op->arg_count; i++) {
        const datum *given = lanes_at(it, op->args[i]);
        it->function = op->callee;
        assign(it, lanes_at(it, op->callee->params.items[i]), given, op->args[i]->type, false);
        it->function = caller;
    }
    if (result) memset(result, 0, (size_t)lanes_of(op->result->type) * sizeof *result);
    it->function = op->callee;
    it->result = result;
    run_block(it, NULL, op->callee->body);
    it->function = caller;
    it->result = outer_result;
}

/* Two items have the same epoch only if they have passed the same barriers. One in doubt counts, as it may order. */
static void pass_barrier(item *it, const ir_op *op) {
    it->epoch = mixed(it->epoch, (uintptr_t)op + is_certain(it));
    it->stretch++;
    it->has_arrived |= it->epoch == it->awaited_epoch;
}

static void run_simple_op(item *it, const ir_op *op) {
    datum *result = op->result ? lanes_at(it, op->result) : NULL;
    if (op->code == IR_CALL) return run_call(it, op, result);
    if (op->code >= IR_LOAD && op->code <= IR_CLEAR) return run_access(it, op, result);
    if (op->code == IR_BUILTIN && op->builtin->kind >= B_BARRIER && op->builtin->kind <= B_WAIT) pass_barrier(it, op);
    if ((op->code == IR_BUILTIN && run_builtin_access(it, op, result)) || !result) return;
    if (op->code == IR_COPY)
        return assign(it, result, lanes_at(it, op->args[0]), op->result->type, op->result->is_mutable);
    for (int lane = 0; lane < lanes_of(op->result->type); lane++) result[lane] = compute(it, op, lane);
}

static int run_op(item *it, const ir_op *op) {
    switch (op->code) {
    case IR_IF: return run_if(it, op);
    case IR_BLOCK: return run_block(it, op, op->body);
    case IR_LOOP: return run_loop(it, op);
    case IR_LEAVE: return leave(it, op->target);
    case IR_RETURN:
        if (op->arg_count && it->result) assign(it, it->result, lanes_at(it, op->args[0]), op->args[0]->type, true);
        return leave(it, NULL);
    default: run_simple_op(it, op); return STAYS;
    }
}

static int run_list(item *it, const ir_op *op) {
    int left = STAYS;
    take_step(it);
    for (; op && left == STAYS; op = op->next) {
        take_step(it);
        left = run_op(it, op);
    }
    return left;
}

item *new_item(arena *a, const race_request *request) {
    item *it = ARENA_NEW(a, item, 1);
    it->arena = a;
    it->request = request;
    it->values = ARENA_NEW(a, datum **, request->unit->ir.functions.count);
    return it;
}

void run_item(item *it, uint32_t number, const uint64_t id[3]) {
    it->number = number;
    memcpy(it->id, id, sizeof it->id);
    it->epoch = it->stored_count = 0;
    it->stretch++;
    it->steps = it->depth = it->open_loops = 0;
    it->doubt = NO_DOUBT;
    it->function = it->request->kernel->function;
    it->result = NULL;
    it->construct = NULL;
    if (setjmp(it->stop)) return;
    pass_parameters(it);
    run_block(it, NULL, it->function->body);
}
