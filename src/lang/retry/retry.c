/* Writes the one atomic that a retry loop comes to, and what the loop leaves in its variables. */
#include "lang/lower/lowering.h"
#include "lang/retry/trial.h"

/* The first guess may be read this far before the loop. Trials are limited, so that no source takes long. */
enum { MOST_STEPS_BEFORE = 100, MOST_TRIALS = 2000 };

typedef struct search {
    arena *arena;
    ir_function *function;
    LIST(ir_op *) guesses;
    uint32_t *uses; /* of each value that the function had at first */
    const ir_op **definitions;
    size_t value_count, trials;
} search;

typedef struct rewriter {
    lowering l;
    trial *trial;
    map values; /* by term */
    bool has_failed;
} rewriter;

static void count_uses(search *s, const ir_op *first, const ir_op *end, int by) {
    for (const ir_op *op = first; op != end; op = op->next) {
        for (uint32_t i = 0; i < op->arg_count; i++)
            if (op->args[i]->index < s->value_count) s->uses[op->args[i]->index] += (uint32_t)by;
        if (op->result && op->result->index < s->value_count) s->definitions[op->result->index] = op;
        count_uses(s, op->body, NULL, by);
        count_uses(s, op->otherwise, NULL, by);
    }
}

/* At the loop's start, however an attempt before it has gone; or NULL. */
static const term *held_at_start(const trial *t, const term *place) {
    const holding *one = find_holding(t->outcomes[0].at_loop, place),
                  *other = find_holding(t->outcomes[1].at_loop, place);
    if (!one || !other) return one == other ? place : NULL;
    return one->content == other->content ? one->content : NULL;
}

static ir_value *holder_of(const trial *t, const term *x) {
    if (x->kind == TERM_INPUT && held_at_start(t, x) == x) return owns_value(t->function, x->value) ? x->value : NULL;
    ir_value *found = NULL;
    holdings all = t->outcomes[0].at_loop;
    for (size_t i = 0; i < all.count; i++) {
        const holding *h = &all.items[i];
        ir_value *v = h->place->value;
        if (h->content == x && v && owns_value(t->function, v) && held_at_start(t, h->place) == x &&
            (!found || found->is_mutable))
            found = v;
    }
    return found;
}

static ir_value *value_as(rewriter *w, const term *x, const type *t);

static ir_value *repeat(rewriter *w, const term *x) {
    ir_value **args = ARENA_NEW(w->l.arena, ir_value *, MOST_TERM_ARGS);
    for (uint32_t i = 0; i < x->op->arg_count; i++) args[i] = value_as(w, x->args[i], x->op->args[i]->type);
    w->has_failed |=
        x->op->code == IR_ADDRESS && !x->op->variable->is_static && !owns_variable(w->l.function, x->op->variable);
    ir_op *op = emit(&w->l, x->op->code, x->op->result->type, NULL, NULL);
    ir_value *result = op->result;
    *op = *x->op;
    op->next = NULL;
    op->args = args;
    return op->result = result;
}

/* Each use takes a copy, so no sum absorbs a product that it did not before. */
static ir_value *value_as(rewriter *w, const term *x, const type *t) {
    lowering *l = &w->l;
    if (x->kind == TERM_BITS) {
        const type *bits = is_integer(t) ? t : integer_type(t->size, false);
        return emit_bits_as(l, emit_integer(l, bits, wrap_integer(bits, x->integer)), t);
    }
    if (x->kind == TERM_OFFSET) {
        ir_op *op = emit(l, IR_OFFSET, t, value_as(w, x->args[0], t), NULL);
        op->integer = x->integer;
        return op->result;
    }
    ir_value *v = map_find(&w->values, (uintptr_t)x);
    if (!v && !variable_at(x, &(int64_t){0})) v = holder_of(w->trial, x);
    if (!v && x->kind == TERM_OPERATION) v = repeat(w, x);
    w->has_failed |= !v || x->varies;
    if (!v) return new_value(l, t, false);
    *map_place(l->arena, &w->values, (uintptr_t)x) = v;
    return emit(l, IR_COPY, t, emit_bits_as(l, v, t), NULL)->result;
}

static const term *old_term(trial *t) { return make_term(t, (term){.kind = TERM_OLD}); }

/* What is left in a place, or is returned if there is none, whichever attempt succeeds. NULL if no one term says. */
static const term *left_in(trial *t, const term *place) {
    const term *general = NULL;
    for (int i = ATTEMPTS - 1; i >= 0; i--) {
        const outcome *o = &t->outcomes[i];
        const holding *h = place ? find_holding(o->at_end, place) : NULL;
        const term *own = !place ? o->returned : h ? h->content : place->value ? place : NULL;
        if (!own) return NULL;
        if (!general) general = replaced(t, own, o->expected, old_term(t));
        if (general->varies || replaced(t, general, old_term(t), o->expected) != own) return NULL;
    }
    return general;
}

/* While the uses within the trial's code are not counted. */
static bool is_seen_later(const search *s, const trial *t, const term *place) {
    const ir_value *v = place->value;
    if (!v) return owns_variable(t->function, variable_at(place, &(int64_t){0}));
    if (!owns_value(t->function, v)) return false;
    return v->index >= s->value_count || s->uses[v->index] || (v->is_mutable && v->index < t->loop->first_value);
}

static void assign_variables(const search *s, rewriter *w) {
    trial *t = w->trial;
    holdings changed = {0};
    for (int i = 0; i < ATTEMPTS; i++)
        for (size_t k = 0; k < t->outcomes[i].at_end.count; k++) {
            holding h = t->outcomes[i].at_end.items[k];
            if (find_holding(changed, h.place) || !is_seen_later(s, t, h.place)) continue;
            h.content = left_in(t, h.place);
            if (h.content && h.content == held_at_start(t, h.place)) continue;
            w->has_failed |= !h.content || (h.place->value && !h.place->value->is_mutable);
            ARENA_PUSH(s->arena, changed, h);
        }
    if (w->has_failed) return;
    ir_value **values = ARENA_NEW(s->arena, ir_value *, changed.count + 1);
    for (size_t i = 0; i < changed.count; i++) values[i] = value_as(w, changed.items[i].content, changed.items[i].type);
    const ir_op *exit = t->outcomes[0].exit;
    const term *returned = exit->arg_count ? left_in(t, NULL) : NULL;
    w->has_failed |= exit->arg_count && !returned;
    if (returned) values[changed.count] = value_as(w, returned, exit->args[0]->type);
    for (size_t i = 0; i < changed.count; i++) {
        const holding *h = &changed.items[i];
        if (h->place->value)
            emit_copy(&w->l, h->place->value, values[i]);
        else
            store_value(&w->l, value_as(w, h->place, pointer_type(s->arena, h->type, (qualifiers){0})), h->type,
                        values[i]);
    }
    if (exit->code == IR_RETURN) emit(&w->l, IR_RETURN, NULL, values[changed.count], NULL);
    if (exit->code == IR_LEAVE && exit->target != t->loop)
        emit(&w->l, IR_LEAVE, NULL, NULL, NULL)->target = exit->target;
}

static void write_atomic(rewriter *w) {
    trial *t = w->trial;
    for (size_t i = 0; i < t->loads.count; i++) value_as(w, t->loads.items[i], t->loads.items[i]->op->result->type);
    ir_value *args[] = {value_as(w, t->target, t->attempt->args[0]->type), value_as(w, t->operand, t->real)};
    if (t->fence) emit_fence(&w->l, t->fence->builtin->ordering);
    ir_value *old = emit_atomic(&w->l, t->action, t->real, args, 2);
    if (t->fence) emit_fence(&w->l, t->fence->builtin->ordering);
    *map_place(t->arena, &w->values, (uintptr_t)old_term(t)) = old;
}

static bool rewrite(search *s, trial *t, ir_op **link) {
    ir_op *first = NULL;
    const ir_op *start = t->steps ? t->before[0] : t->loop;
    rewriter w = {{.arena = s->arena, .function = s->function, .tail = &first, .at = t->attempt->at}, .trial = t};
    write_atomic(&w);
    count_uses(s, start, t->loop->next, -1);
    assign_variables(s, &w);
    count_uses(s, start, t->loop->next, 1);
    if (w.has_failed) return false;
    count_uses(s, first, NULL, 1);
    *w.l.tail = t->loop->next;
    *link = first;
    if (t->first_attempt) make_undefined(t->first_attempt);
    for (size_t i = 0; i < t->guesses.count; i++) ARENA_PUSH(s->arena, s->guesses, t->guesses.items[i]);
    return true;
}

static bool may_attempt(const ir_op *op) {
    for (; op; op = op->next)
        if (is_atomic(op, "cmpxchg") || (op->code == IR_CALL && op->callee->traits.has_atomics) ||
            (op->code != IR_LOOP && (may_attempt(op->body) || may_attempt(op->otherwise))))
            return true;
    return false;
}

static bool replace_loop(search *s, ir_op *start, ir_op **link) {
    LIST(ir_op *) before = {0};
    for (; start != *link; start = start->next) ARENA_PUSH(s->arena, before, start);
    for (size_t skipped = before.count - MIN(before.count, MOST_STEPS_BEFORE); s->trials++ < MOST_TRIALS;) {
        trial t = {s->arena,
                   s->function,
                   before.count ? before.items + skipped : NULL,
                   *link,
                   .steps = before.count - skipped,
                   s->definitions,
                   s->value_count};
        if (is_retry_loop(&t)) return rewrite(s, &t, link);
        if (!t.restart) break;
        skipped += t.restart;
    }
    return false;
}

static void search_list(search *s, ir_op **link) {
    for (ir_op **straight = link; *link; link = &(*link)->next) {
        ir_op *op = *link;
        bool is_replaced = op->code == IR_LOOP && may_attempt(op->body) && replace_loop(s, *straight, link);
        if (!is_replaced) search_list(s, &op->body), search_list(s, &op->otherwise);
        while ((*link)->next != op->next) link = &(*link)->next;
        if (op->body || op->otherwise || op->code == IR_LEAVE || op->code == IR_RETURN) straight = &(*link)->next;
    }
}

void replace_retry_loops(arena *a, ir_program *program) {
    search s = {.arena = a};
    for (size_t i = 0; i < program->functions.count; i++) {
        s.function = program->functions.items[i];
        if (!s.function->traits.has_atomics) continue;
        s.value_count = s.function->values.count;
        s.uses = ARENA_NEW(a, uint32_t, s.value_count);
        s.definitions = ARENA_NEW(a, const ir_op *, s.value_count);
        count_uses(&s, s.function->body, NULL, 1);
        search_list(&s, &s.function->body);
    }
    if (s.uses) drop_unused(a, program, s.guesses.items, s.guesses.count);
}
