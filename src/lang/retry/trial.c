/* Runs a loop on symbols, and gives up at anything that it cannot follow. */
#include "lang/retry/trial.h"

enum { MOST_OPS = 1500, MOST_TRACED = 8 };

/* A run finds the target, or lets one of the first attempts succeed, or none. */
enum { PROBING = 0, NEVER = ATTEMPTS + 2 };

typedef enum flow { GOES_ON, LEAVES, ENDS, FAILS } flow;

typedef struct run {
    trial *trial;
    int succeeding, attempts, round, ops;
    size_t step, after_first_guess;
    holdings now;
    const term *differing[2];  /* what the latest attempt expected, and what it found */
    const ir_op *last_attempt; /* of those that are tried */
    holdings at_last_attempt;
    outcome outcome;
} run;

static flow run_list(run *r, const ir_op *op);

static holdings copy_of(run *r) {
    holdings copy = {0};
    for (size_t i = 0; i < r->now.count; i++) ARENA_PUSH(r->trial->arena, copy, r->now.items[i]);
    return copy;
}

static const term *input(run *r, ir_value *v) { return make_term(r->trial, (term){TERM_INPUT, .value = v}); }

/* A pointer or an index from before the trial is traced back, for the loop may spell it anew. */
static const term *traced(run *r, ir_value *v, int depth) {
    const trial *t = r->trial;
    const ir_op *op = owns_value(t->function, v) && v->index < t->value_count ? t->definitions[v->index] : NULL;
    if (!op || !depth || v->is_mutable || !(is_pointer(v->type) || is_integer(v->type))) return input(r, v);
    bool is_index = op->code == IR_BUILTIN && op->builtin->kind >= B_GLOBAL_ID && op->builtin->kind <= B_LOCAL_SIZE;
    if (!is_index && op->code != IR_INTEGER && op->code != IR_COPY && op->code != IR_CONVERT &&
        op->code != IR_OPERATE && op->code != IR_ADDRESS && op->code != IR_OFFSET)
        return input(r, v);
    const term *args[MOST_TERM_ARGS];
    for (uint32_t i = 0; i < op->arg_count; i++) {
        if (op->args[i]->is_mutable) return input(r, v);
        args[i] = traced(r, op->args[i], depth - 1);
    }
    return operation_term(r->trial, op, args);
}

static const term *read_value(run *r, ir_value *v) {
    const holding *known = find_holding(r->now, input(r, v));
    return known ? known->content : traced(r, v, MOST_TRACED);
}

static flow hold_in(run *r, const term *place, const type *t, const term *content) {
    holding made = {place, t, content, r->step}, *known = (holding *)find_holding(r->now, place);
    if (known)
        *known = made;
    else
        ARENA_PUSH(r->trial->arena, r->now, made);
    return GOES_ON;
}

static flow give(run *r, const ir_op *op, const term *content) {
    return op->result ? hold_in(r, input(r, op->result), op->result->type, content) : GOES_ON;
}

/* Whether it covers only a part of what has been stored, or covers more. If `size` is 0, the offset is not known. */
static bool overlaps_in_part(run *r, const variable *v, int64_t offset, int64_t size) {
    for (size_t i = 0; i < r->now.count; i++) {
        const holding *h = &r->now.items[i];
        int64_t start;
        if (variable_at(h->place, &start) != v) continue;
        if (size &&
            (start == offset ? h->type->size == size : start >= offset + size || offset >= start + h->type->size))
            continue;
        if (h->step < r->trial->steps) r->trial->restart = h->step + 1;
        return true;
    }
    return false;
}

static bool is_followed(run *r, const term *address, const type *t) {
    int64_t offset;
    const variable *v = variable_at(address, &offset);
    return v && v->quals.space == SPACE_PRIVATE && offset >= 0 && offset <= v->type->size - t->size &&
           !overlaps_in_part(r, v, offset, t->size);
}

/* A parameter cannot point into the function's own variables. */
static bool is_unchanged(run *r, const term *address) {
    const ir_function *f = r->trial->function;
    while (address->kind == TERM_OFFSET || (address->kind == TERM_OPERATION && address->op->code == IR_OFFSET))
        address = address->args[0];
    const variable *v = variable_at(address, &(int64_t){0});
    if (v) return owns_variable(f, v) && !overlaps_in_part(r, v, 0, 0);
    for (size_t i = 0; i < f->params.count; i++)
        if (address->value == f->params.items[i]) return true;
    return false;
}

static const term *guess(run *r, const ir_op *op) {
    return make_term(r->trial, (term){TERM_GUESS, .op = op, .integer = r->round});
}

static flow read_target(run *r, const ir_op *op, const term *address) {
    trial *t = r->trial;
    if (!r->round && !r->after_first_guess) r->after_first_guess = r->step + 1;
    if (r->succeeding == PROBING) return give(r, op, guess(r, op));
    if (address != t->target || op->result->type->size != t->attempt->result->type->size) return FAILS;
    /* In a helper, one operation may run twice in a round. */
    for (size_t i = 0; i < r->now.count; i++)
        if (r->now.items[i].content == guess(r, op)) return FAILS;
    if (!r->round && r->succeeding == 1 && op == t->before[r->step])
        ARENA_PUSH(t->arena, t->guesses, t->before[r->step]);
    return give(r, op, guess(r, op));
}

/* No other item may write what this one reads plainly, so such a load gives one value, however often it runs. */
static flow load(run *r, const ir_op *op, const term *address) {
    trial *t = r->trial;
    if (op->args[0]->type->pointee.space != SPACE_PRIVATE) {
        if (op->is_volatile || address == t->target) return read_target(r, op, address);
    } else if (is_followed(r, address, op->accessed) && find_holding(r->now, address)) {
        const holding *known = find_holding(r->now, address);
        bool is_alike = known->type == op->accessed ||
                        (op->accessed->size >= 4 && !is_vector(op->accessed) && !is_vector(known->type) &&
                         is_pointer(known->type) == is_pointer(op->accessed));
        return is_alike ? give(r, op, known->content) : FAILS;
    } else if (!is_unchanged(r, address)) {
        return FAILS;
    }
    const term *loaded = operation_term(t, op, &address);
    bool is_new = true;
    for (size_t i = 0; i < t->loads.count; i++) is_new &= t->loads.items[i] != loaded;
    if (address->has_guess || (is_new && r->attempts)) return FAILS;
    if (is_new) ARENA_PUSH(t->arena, t->loads, loaded);
    return give(r, op, loaded);
}

static flow store(run *r, const ir_op *op, const term **args) {
    const type *t = op->accessed;
    if (op->code == IR_STORE)
        return op->lanes.count || !is_followed(r, args[0], t) ? FAILS : hold_in(r, args[0], t, args[1]);
    if ((t->size != 4 && t->size != 8) || !is_followed(r, args[0], t)) return FAILS;
    if (op->code == IR_CLEAR)
        return hold_in(r, args[0], integer_type(t->size, false), make_term(r->trial, (term){.kind = TERM_BITS}));
    const holding *from = is_followed(r, args[1], t) ? find_holding(r->now, args[1]) : NULL;
    return from ? hold_in(r, args[0], from->type, from->content) : FAILS;
}

static const char *action_of(const ir_op *op) {
    if (!is_real(op->result->type) || op->result->type->kind == T_HALF) return NULL;
    if (op->code == IR_OPERATE) return op->op == OP_ADD ? "add" : op->op == OP_SUB ? "sub" : NULL;
    const char *name = op->code == IR_BUILTIN ? op->builtin->name : "";
    return same_text(name, "fmin") ? "min" : same_text(name, "fmax") ? "max" : NULL;
}

/* Whether it offers its guess combined with the operand that every other attempt has. */
static bool is_fair_offer(trial *t, const term *expected, const term *offer) {
    const char *action = offer->kind == TERM_OPERATION ? action_of(offer->op) : NULL;
    if (!action || offer->op->result->type->size != t->attempt->result->type->size) return false;
    const term *operand = offer->args[0] == expected                                ? offer->args[1]
                          : offer->args[1] == expected && !same_text(action, "sub") ? offer->args[0]
                                                                                    : NULL;
    if (!t->action) t->action = action, t->operand = operand, t->real = offer->op->result->type;
    return operand && !operand->varies && operand == t->operand && same_text(action, t->action);
}

static flow attempt(run *r, const ir_op *op, const term **args) {
    trial *t = r->trial;
    if (r->succeeding == PROBING) {
        t->attempt = op;
        t->target = args[0];
        if (args[0]->has_guess) t->restart = r->after_first_guess;
        if (!r->round) t->first_attempt = t->before[r->step];
        return args[0]->has_guess || !is_integer(op->result->type) || (!r->round && op != t->first_attempt) ? FAILS
                                                                                                            : ENDS;
    }
    if (args[0] != t->target || op->result->type->size != t->attempt->result->type->size || r->outcome.expected ||
        (!r->round && op != t->first_attempt) || !is_fair_offer(t, args[1], args[2]))
        return FAILS;
    if (++r->attempts >= ATTEMPTS && (args[1]->kind != TERM_GUESS || !args[1]->integer)) return FAILS;
    if (r->attempts == r->succeeding) return give(r, op, r->outcome.expected = args[1]);
    if (r->attempts > ATTEMPTS) return op == r->last_attempt ? ENDS : FAILS;
    if (r->attempts == ATTEMPTS) r->at_last_attempt = copy_of(r), r->last_attempt = op;
    r->differing[0] = args[1];
    return give(r, op, r->differing[1] = guess(r, op));
}

static bool only_reads(const ir_op *op, const term **args) {
    if (is_atomic(op, "load") || (is_atomic(op, "cmpxchg") && args[1] == args[2])) return true;
    return (is_atomic(op, "add") || is_atomic(op, "sub") || is_atomic(op, "or") || is_atomic(op, "xor")) &&
           is_integer(op->result->type) && args[1]->kind == TERM_BITS && !args[1]->integer;
}

static flow run_builtin(run *r, const ir_op *op, const term **args) {
    trial *t = r->trial;
    builtin_kind kind = op->builtin->kind;
    if (only_reads(op, args)) return read_target(r, op, args[0]);
    if (is_atomic(op, "cmpxchg")) return attempt(r, op, args);
    if (kind == B_FENCE) {
        if (!r->round && !r->attempts) return GOES_ON;
        if (!t->fence) t->fence = op;
        return memcmp(&t->fence->builtin->ordering, &op->builtin->ordering, sizeof(ordering)) ? FAILS : GOES_ON;
    }
    if (!op->result || kind == B_IMAGE || (kind >= B_BARRIER && kind <= B_WAIT)) return FAILS;
    for (uint32_t i = 0; i < op->arg_count; i++)
        if (is_pointer(op->args[i]->type)) return FAILS;
    return give(r, op, operation_term(t, op, args));
}

static flow run_call(run *r, const ir_op *op) {
    for (uint32_t i = 0; i < op->arg_count; i++) {
        ir_value *param = op->callee->params.items[i];
        if (!r->round && is_pointer(param->type) && param->type->pointee.space == SPACE_PRIVATE) return FAILS;
        hold_in(r, input(r, param), param->type, read_value(r, op->args[i]));
    }
    flow how = run_list(r, op->callee->body);
    if (how >= ENDS) return how;
    if (op->result && (how != LEAVES || !r->outcome.returned)) return FAILS;
    return give(r, op, r->outcome.returned);
}

static flow compute(run *r, const ir_op *op, const term **args) {
    bool compares = op->code == IR_OPERATE && (op->op == OP_EQ || op->op == OP_NE) && is_integer(op->args[0]->type);
    if (compares && ((args[0] == r->differing[0] && args[1] == r->differing[1]) ||
                     (args[0] == r->differing[1] && args[1] == r->differing[0])))
        return give(r, op, make_term(r->trial, (term){TERM_BITS, .integer = op->op == OP_NE}));
    return give(r, op, operation_term(r->trial, op, args));
}

static flow run_op(run *r, const ir_op *op) {
    static const term none = {.kind = TERM_INPUT};
    const term *args[MOST_TERM_ARGS] = {&none, &none, &none, &none};
    if (++r->ops > MOST_OPS) return FAILS;
    if (op->code == IR_CALL) return run_call(r, op);
    if (op->arg_count > MOST_TERM_ARGS) return FAILS;
    for (uint32_t i = 0; i < op->arg_count; i++) args[i] = read_value(r, op->args[i]);
    switch (op->code) {
    case IR_LOAD: return load(r, op, args[0]);
    case IR_STORE:
    case IR_MOVE:
    case IR_CLEAR: return store(r, op, args);
    case IR_BUILTIN: return run_builtin(r, op, args);
    case IR_IF: return args[0]->kind == TERM_BITS ? run_list(r, args[0]->integer ? op->body : op->otherwise) : FAILS;
    case IR_BLOCK: {
        flow how = run_list(r, op->body);
        return how == LEAVES && r->outcome.exit->code == IR_LEAVE && r->outcome.exit->target == op ? GOES_ON : how;
    }
    case IR_LEAVE:
    case IR_RETURN:
        r->outcome.exit = op;
        r->outcome.returned = op->arg_count ? args[0] : NULL;
        return LEAVES;
    default: return op->result ? compute(r, op, args) : FAILS;
    }
}

static flow run_list(run *r, const ir_op *op) {
    flow how = GOES_ON;
    for (; op && how == GOES_ON; op = op->next) how = run_op(r, op);
    return how;
}

static flow run_all(run *r) {
    trial *t = r->trial;
    flow how = GOES_ON;
    for (; r->step < t->steps; r->step++) {
        how = run_op(r, t->before[r->step]);
        if (how == FAILS && !t->restart) t->restart = r->step + 1;
        if (how != GOES_ON) return how;
    }
    r->outcome.at_loop = copy_of(r);
    for (r->round = 1; how == GOES_ON; r->round++) {
        int earlier = r->attempts;
        how = run_list(r, t->loop->body);
        if (r->attempts > earlier + 1 || (how == GOES_ON && r->attempts == earlier)) return FAILS;
    }
    r->outcome.at_end = r->now;
    return how;
}

static bool repeats_itself(trial *t) {
    run r = {t, .succeeding = NEVER};
    if (run_all(&r) != ENDS || r.at_last_attempt.count != r.now.count) return false;
    for (size_t i = 0; i < r.now.count; i++)
        if (replaced(t, r.at_last_attempt.items[i].content, NULL, NULL) != r.now.items[i].content) return false;
    return true;
}

static bool lead_to_one_place(const ir_op *a, const ir_op *b) {
    return a == b || (a->code == IR_LEAVE && b->code == IR_LEAVE && a->target == b->target);
}

bool is_retry_loop(trial *t) {
    if (run_all(&(run){t, .succeeding = PROBING}) != ENDS) return false;
    t->loads.count = 0;
    for (int i = 0; i < ATTEMPTS; i++) {
        run r = {t, .succeeding = i + 1};
        if (run_all(&r) != LEAVES || !r.outcome.expected) return false;
        t->outcomes[i] = r.outcome;
        if (!lead_to_one_place(r.outcome.exit, t->outcomes[0].exit)) return false;
    }
    return repeats_itself(t);
}
