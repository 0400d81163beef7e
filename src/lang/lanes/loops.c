/* Several rounds of a counted loop as one. Where items have the lanes and each walks along its own row, the rounds are
 * unrolled, so that their accesses form runs. Where one item has them all, each lane takes a round, or else a short
 * body is unrolled. The loop itself follows, for the rounds that are left. */
#include "lang/flat/copy.h"
#include "lang/lanes/lanes.h"

enum { MOST_UNROLLED_NODES = 500, RAGGED_ROUNDS = 4, MOST_DEPTH = 12, NO_STEP = INT32_MIN };

/* A few scalar instructions would spend much of their time in the loop around them. */
enum { MOST_NODES_TO_COPY = 24, COPIES = 4 };

typedef struct counted {
    const node *loop, *exit, *counter, *bound;
    bool is_signed;
} counted;

static const node *next_value(const node *phi) {
    size_t index = 0;
    while (phi->target->values.items[index] != phi) index++;
    return phi->target->leaves.items[0]->values.items[index];
}

/* What a value gains in each round. */
static int64_t step_of(const node *loop, const node *n, int depth) {
    int64_t step = NO_STEP;
    if (is_invariant(loop, n)) return 0;
    if (!depth || !is_whole_number(n->type)) return NO_STEP;
    if (n->code == N_PHI && (n->target != loop || without_offset(next_value(n), &step) != n)) return NO_STEP;
    int64_t x = n->code == N_PHI || !is_pure(n) ? NO_STEP : step_of(loop, n->args[0], depth - 1);
    int64_t y = x != NO_STEP && (n->code == N_ADD || n->code == N_SUB) ? step_of(loop, n->args[1], depth - 1) : NO_STEP;
    if (y != NO_STEP) step = n->code == N_ADD ? x + y : x - y;
    if (x != NO_STEP && n->code == N_MUL && is_constant(n->args[1]) && n->args[1]->bits < 1024)
        step = x * (int64_t)n->args[1]->bits;
    if (n->code == N_CONVERT || n->code == N_UCONVERT) step = x;
    return step > -(1 << 20) && step < 1 << 20 ? step : NO_STEP;
}

/* It has one exit, at its top, which it takes once a rising counter reaches a bound. */
static bool is_counted(const flat_kernel *k, const node *loop, counted *c) {
    const node *exit = loop->body;
    while (exit && exit->code < N_STORE) exit = exit->next;
    if (!exit || !is_exit(loop, exit) || !is_innermost(k, loop) || loop->leaves.count != 1 ||
        loop->leaves.items[0]->scope != loop || exit->args[0]->code != N_NOT)
        return false;
    for (uint32_t i = loop->id + 1; i <= loop->last_id; i++) {
        const node *n = k->nodes.items[i];
        if (orders_memory(n) || (n->code == N_LEAVE && n->target->id < loop->id && !encloses(exit, n))) return false;
    }
    const node *test = exit->args[0]->args[0];
    if (test->code < N_LT || test->code > N_ULE) return false;
    *c = (counted){loop, exit, test->args[0], test->args[1], test->code <= N_LE};
    return c->counter->code == N_PHI && step_of(loop, c->counter, 1) > 0 && is_invariant(loop, c->bound);
}

static unsigned rounds_to_unroll(const lanes_kernel *l, const node *loop) {
    int64_t least = INT32_MAX;
    for (uint32_t i = loop->id + 1; i <= loop->last_id; i++) {
        const run *r = l->facts[i].run;
        const node *n = l->flat.nodes.items[i];
        if (r && (r->form == RUN_SPREAD || r->is_unlikely) && step_of(loop, n->args[0], MOST_DEPTH) == n->access.width)
            least = MIN(least, n->access.width);
    }
    unsigned rounds = least == INT32_MAX ? 1 : least == 1 ? 16 : 8;
    /* Where the lanes' counts differ, one of them nearly always has all but one of that many rounds left over. */
    if (l->facts[loop->scope->id].diverges) rounds = MIN(rounds, RAGGED_ROUNDS);
    while (rounds > 1 && rounds * (loop->last_id - loop->id) > MOST_UNROLLED_NODES) rounds /= 2;
    return rounds;
}

static const char *name_of_fold(const node *n) {
    static const char *const names[] = {[N_ADD] = "add", [N_AND] = "and", [N_OR] = "or", [N_XOR] = "xor"};
    const char *name = n->code == N_CALL                      ? n->primitive->name
                       : n->code >= N_ADD && n->code <= N_XOR ? names[n->code]
                                                              : NULL;
    return name && is_whole_number(n->type) && find_identity(name, n->type, &(uint64_t){0}) ? name : NULL;
}

/* The one operation by which the rounds fold values into a phi that nothing else reads; or NULL. */
static const char *fold_of(const lanes_kernel *l, const counted *c, const node *phi) {
    const node *loop = c->loop, *last = loop->leaves.items[0];
    bool *holds = ARENA_NEW(l->arena, bool, loop->last_id - loop->id + 1);
#define HOLDS(n) ((n) && !is_constant(n) && encloses(loop, n) && holds[(n)->id - loop->id])
    const char *fold = NULL;
    holds[phi->id - loop->id] = true;
    for (uint32_t i = phi->id + 1; i <= loop->last_id; i++) {
        const node *n = l->flat.nodes.items[i];
        if (encloses(c->exit, n)) continue;
        for (size_t k = 0; n->code == N_LEAVE && k < n->values.count; k++)
            if (HOLDS(n->values.items[k]) != (n == last && loop->values.items[k] == phi)) return NULL;
        bool x = HOLDS(n->args[0]), y = HOLDS(n->args[1]), z = HOLDS(n->args[2]);
        if (!(holds[i - loop->id] = x || y || z) || (n->code == N_SELECT && !x && y && z)) continue;
        if (x == y || !name_of_fold(n) || (fold && !same_text(fold, name_of_fold(n)))) return NULL;
        fold = name_of_fold(n);
    }
    return fold;
}

/* Each round stores to a place of its own, which no other round touches. */
static bool keeps_rounds_apart(const lanes_kernel *l, const node *loop, const node *store) {
    int64_t step = step_of(loop, store->args[0], MOST_DEPTH), first, second;
    if (step == NO_STEP || step < store->access.width) return false;
    const node *base = without_offset(store->args[0], &first);
    for (uint32_t i = loop->id + 1; i <= loop->last_id; i++) {
        const node *n = l->flat.nodes.items[i];
        if (!is_access(n)) continue;
        if (without_offset(n->args[0], &second) != base
                ? may_alias(store, n, l->launch.premises)
                : MAX(first + store->access.width, second + n->access.width) - MIN(first, second) > step)
            return false;
    }
    return true;
}

static bool can_share_lanes(const lanes_kernel *l, const counted *c) {
    const node *loop = c->loop;
    for (uint32_t i = loop->id + 1; i <= loop->last_id; i++) {
        const node *n = l->flat.nodes.items[i];
        if (is_access(n) && n->access.space == SPACE_PRIVATE) return false;
        if (encloses(c->exit, n)) continue;
        if (n->code == N_STORE && !keeps_rounds_apart(l, loop, n)) return false;
        if (n->code == N_PHI && n->target == loop && step_of(loop, n, 1) == NO_STEP && !fold_of(l, c, n)) return false;
    }
    return loop->last_id - loop->id < MOST_UNROLLED_NODES;
}

bool gives_rounds_lanes(const lanes_kernel *l, const node *loop) {
    counted c;
    return !l->why_scalar && !l->has_items_in_lanes && is_counted(&l->flat, loop, &c) && can_share_lanes(l, &c);
}

unsigned rounds_at_once(const lanes_kernel *l, const node *loop) {
    if (l->why_scalar || !is_counted(&l->flat, loop, &(counted){0})) return 1;
    return l->has_items_in_lanes         ? rounds_to_unroll(l, loop)
           : gives_rounds_lanes(l, loop) ? (unsigned)l->width
                                         : copies_of_body(l, loop);
}

unsigned copies_of_body(const lanes_kernel *l, const node *construct) {
    bool is_plain = !l->has_items_in_lanes && construct->last_id - construct->id <= MOST_NODES_TO_COPY;
    for (uint32_t i = construct->id + 1; is_plain && i <= construct->last_id; i++) {
        const node *n = l->flat.nodes.items[i];
        is_plain = n->code != N_LOOP && n->code != N_BARRIER && !l->facts[i].varies;
    }
    return is_plain ? COPIES : 1;
}

typedef struct joiner {
    copier copier;
    const lanes_kernel *kernel;
    const counted *loop; /* while its joined rounds are copied */
    node *first_count;
    uint64_t round;
    bool unrolls;
} joiner;

static void leave_unless_rounds_remain(joiner *j, node *block, unsigned rounds) {
    builder *b = &j->copier.b;
    const counted *c = j->loop;
    node *count = j->first_count = copy_of_value(&j->copier, c->counter), *bound = hoist(&j->copier, c->loop, c->bound);
    node *span = number(b, count->type, (rounds - 1) * (uint64_t)step_of(c->loop, c->counter, 1));
    node *remain = binary(b, N_AND, binary(b, c->is_signed ? N_LT : N_ULT, count, bound),
                          binary(b, N_ULT, span, binary(b, N_SUB, bound, count)));
    enter(b, N_IF, invert(b, remain));
    leave_to(b, block);
    close_construct(b);
}

/* That test has shown that the counter does not wrap, so its extension can go on counting. */
static bool extends_counter(joiner *j, const node *n) {
    builder *b = &j->copier.b;
    const counted *c = j->loop;
    if (!is_extension(n) || n->args[0] != c->counter || (n->code == N_CONVERT) != c->is_signed) return false;
    node *gained = j->unrolls ? number(b, F_U64, j->round)
                              : share_node(b, (node){N_INDEX, F_U64, .index = B_LOCAL_ID, .bits = LANE_NUMBER});
    j->copier.copies[n->id] = binary(b, N_ADD, cast(b, n->code, F_U64, j->first_count),
                                     with_number(b, N_MUL, gained, (uint64_t)step_of(c->loop, c->counter, 1)));
    return true;
}

static void copy_round(joiner *j) {
    for (const node *n = j->loop->loop->body; n->next; n = n->next)
        if (n != j->loop->exit && !extends_counter(j, n)) copy_node(&j->copier, n);
}

#define EACH_PHI(phi, loop)                                                                                            \
    for (node *const *each_ = (loop)->values.items, *(phi); each_ < (loop)->values.items + (loop)->values.count;       \
         each_++)                                                                                                      \
        if (((phi) = *each_))

static void unroll_rounds(joiner *j, unsigned rounds) {
    copier *c = &j->copier;
    const node *loop = j->loop->loop;
    for (j->round = 0; j->round < rounds; j->round++) {
        read_phis(c, loop);
        copy_round(j);
        EACH_PHI(phi, loop) set(&c->b, c->slots[phi->id], copy_of_value(c, next_value(phi)));
    }
}

static void share_lanes(joiner *j, slot **folds) {
    copier *c = &j->copier;
    builder *b = &c->b;
    const node *loop = j->loop->loop;
    node *lane = share_node(b, (node){N_INDEX, F_U64, .index = B_LOCAL_ID, .bits = LANE_NUMBER});
    EACH_PHI(phi, loop) {
        node **own = &c->copies[phi->id];
        uint64_t step = (uint64_t)step_of(loop, phi, 1);
        if (folds[phi->id - loop->id]) {
            *own = get(b, folds[phi->id - loop->id]);
            continue;
        }
        set(b, c->slots[phi->id], with_number(b, N_ADD, *own, step * (uint64_t)j->kernel->width));
        *own = binary(b, N_ADD, *own, with_number(b, N_MUL, cast(b, N_CONVERT, phi->type, lane), step));
    }
    copy_round(j);
    EACH_PHI(phi, loop)
    if (folds[phi->id - loop->id]) set(b, folds[phi->id - loop->id], copy_of_value(c, next_value(phi)));
}

static void finish_fold(joiner *j, const node *phi, slot *lanes) {
    builder *b = &j->copier.b;
    const char *name = fold_of(j->kernel, j->loop, phi);
    node *all = append(b, (node){N_FOLD, phi->type, .args = {get(b, lanes)}, .name = name});
    node *before = get(b, j->copier.slots[phi->id]);
    node_code code = same_text(name, "add")   ? N_ADD
                     : same_text(name, "and") ? N_AND
                     : same_text(name, "or")  ? N_OR
                                              : N_XOR;
    set(b, j->copier.slots[phi->id],
        find_primitive(name) ? call(b, name, before, all, NULL) : binary(b, code, before, all));
}

static bool join(copier *c, const node *loop) {
    joiner *j = (joiner *)c;
    builder *b = &c->b;
    counted own;
    unsigned rounds = loop->code == N_LOOP ? rounds_at_once(j->kernel, loop) : 1;
    if (rounds == 1 || !is_counted(c->from, loop, &own)) return false;
    slot **folds = ARENA_NEW(b->arena, slot *, loop->last_id - loop->id);
    j->loop = &own;
    j->unrolls = !gives_rounds_lanes(j->kernel, loop);
    start_phis(c, loop);
    EACH_PHI(phi, loop) {
        uint64_t identity;
        if (!j->unrolls && step_of(loop, phi, 1) == NO_STEP &&
            find_identity(fold_of(j->kernel, &own, phi), phi->type, &identity))
            folds[phi->id - loop->id] = new_slot(b, number(b, phi->type, identity));
    }
    node *block = enter(b, N_BLOCK, NULL);
    enter(b, N_LOOP, NULL);
    read_phis(c, loop);
    leave_unless_rounds_remain(j, block, rounds);
    j->unrolls ? unroll_rounds(j, rounds) : share_lanes(j, folds);
    end_block(b);
    end_block(b);
    EACH_PHI(phi, loop) if (folds[phi->id - loop->id]) finish_fold(j, phi, folds[phi->id - loop->id]);
    j->loop = NULL;
    repeat_loop(c, loop);
    return true;
}

flat_kernel join_rounds(const lanes_kernel *l) {
    joiner j = {.copier.takes = join, l};
    for (size_t i = 0; i < l->flat.nodes.count; i++)
        if (l->flat.nodes.items[i]->code == N_LOOP && rounds_at_once(l, l->flat.nodes.items[i]) > 1)
            return copy_kernel(l->arena, &l->flat, &j.copier);
    return l->flat;
}
