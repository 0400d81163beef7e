/* Most kernels test their ids against the edges of the data, and most items are far from those. This guesses how such
 * tests and clamps come out away from the edges, and finds the box of ids in which that is sure. Gangs inside it run a
 * copy of the kernel that has none of them. A wrong guess only makes the box small. */
#include "lang/flat/copy.h"
#include "lang/lanes/lanes.h"

enum { MOST_BOUNDS = 64, MOST_STEPS = 200, MOST_SCALE = 1 << 20 };

/* A constant below this is taken for a margin at the low edge, and any other value for the size of the data. */
enum { MOST_MARGIN = 256 };

typedef struct guesser {
    copier copier;
    const lanes_kernel *kernel;
    bool *is_fixed;       /* by id: it is the same throughout a launch */
    const node **becomes; /* by id: inside the box */
    bound bounds[MOST_BOUNDS];
    int count, steps;
} guesser;

static const node truths[] = {{N_CONSTANT, F_BOOL, .bits = 0}, {N_CONSTANT, F_BOOL, .bits = 1}};

static bool is_fixed(const guesser *g, const node *n) { return !n || is_constant(n) || g->is_fixed[n->id]; }

static const node *inside(const guesser *g, const node *n) {
    while (!is_constant(n) && g->becomes[n->id]) n = g->becomes[n->id];
    return n;
}

/* ---- Bounds. A value equals a sum of its id and fixed terms, but for wrapping. ---- */

static bool require(guesser *g, bound b) {
    if (!b.per_id && !b.sum.count) return b.constant >= 0;
    if (g->count == MOST_BOUNDS) return false;
    for (const bound *old = g->bounds; old < g->bounds + g->count; old++) {
        bool is_alike = old->per_id == b.per_id && old->dimension == b.dimension && old->sum.count == b.sum.count;
        for (int i = 0; is_alike && i < b.sum.count; i++)
            is_alike =
                old->sum.terms[i].value == b.sum.terms[i].value && old->sum.terms[i].scale == b.sum.terms[i].scale;
        if (is_alike && old->constant <= b.constant) return true;
    }
    g->bounds[g->count++] = b;
    return true;
}

static bool add_least(guesser *g, bound *b, const node *n, int64_t scale, const node *user);

/* Then it has not wrapped, and a counter's step will not make it. */
static bool require_exact(guesser *g, const node *n, bool is_signed, const node *user) {
    bound low = {.constant = is_signed ? INT32_MAX : 0}, high = {.constant = INT32_MAX - MOST_SCALE};
    return add_least(g, &low, n, 1, user) && add_least(g, &high, n, -1, user) && require(g, low) && require(g, high);
}

/* A wide term must be small, so that the sums cannot wrap. */
static bool add_fixed(guesser *g, bound *b, const node *n, int64_t scale) {
    if (is_constant(n)) {
        if (signed_value(n) != (int32_t)n->bits) return false;
        return b->constant += scale * signed_value(n), true;
    }
    if (b->sum.count == COUNT_OF(b->sum.terms)) return false;
    b->sum.terms[b->sum.count++] = (term){n, scale, n->type == F_U32 ? N_CONVERT : 0};
    return n->type == F_U32 || (require(g, (bound){{{{n, 1, 0}}, 1}, .constant = INT32_MAX}) &&
                                require(g, (bound){{{{n, -1, 0}}, 1}, .constant = INT32_MAX}));
}

/* Once past its loop's first test, a rising counter lies between its start and what it is tested against. */
static bool add_counter(guesser *g, bound *b, const node *phi, int64_t scale, const node *user) {
    const node *loop = phi->target, *exit = loop->body;
    while (exit && !is_construct(exit)) exit = exit->next;
    if (loop->code != N_LOOP || !exit || !is_exit(loop, exit) || exit->args[0]->code != N_NOT ||
        user->id <= exit->last_id || loop->leaves.count != 1)
        return false;
    const node *test = exit->args[0]->args[0];
    int64_t step;
    if (test->code < N_LT || test->code > N_ULE || test->args[0] != phi ||
        without_offset(loop->leaves.items[0]->values.items[phi->last_id], &step) != phi || step <= 0 ||
        step > MOST_SCALE)
        return false;
    if (scale < 0 && (test->code == N_LT || test->code == N_ULT)) b->constant -= scale;
    return require_exact(g, phi->args[0], test->code <= N_LE, loop) &&
           require_exact(g, test->args[1], test->code <= N_LE, test) &&
           (scale > 0 ? add_least(g, b, phi->args[0], scale, loop) : add_least(g, b, test->args[1], scale, test));
}

/* Adds the least that `scale` times the value can be, when `user` runs. */
static bool add_least(guesser *g, bound *b, const node *n, int64_t scale, const node *user) {
    n = inside(g, n);
    if (++g->steps > MOST_STEPS || !is_whole_number(n->type) || scale < -MOST_SCALE || scale > MOST_SCALE) return false;
    if (is_fixed(g, n)) return add_fixed(g, b, n, scale);
    const node *x = n->args[0], *y = n->args[1];
    switch (n->code) {
    case N_INDEX:
        if (n->index != B_GLOBAL_ID || (b->per_id && b->dimension != n->bits)) return false;
        return b->dimension = (uint8_t)n->bits, b->per_id += scale, true;
    case N_PHI: return add_counter(g, b, n, scale, user);
    case N_ADD:
    case N_SUB: return add_least(g, b, x, scale, user) && add_least(g, b, y, n->code == N_ADD ? scale : -scale, user);
    case N_MUL: return is_constant(y) && y->bits < MOST_SCALE && add_least(g, b, x, scale * (int64_t)y->bits, user);
    case N_SHL: return is_constant(y) && y->bits < 20 && add_least(g, b, x, scale * (1LL << y->bits), user);
    case N_CONVERT:
    case N_UCONVERT:
        return (!is_extension(n) || require_exact(g, x, n->code == N_CONVERT, user)) && add_least(g, b, x, scale, user);
    default: return false;
    }
}

/* Shrinks the box until low + gap <= high, and `n` is then `result`. */
static void assume(guesser *g, const node *n, const node *low, int gap, const node *high, bool is_signed,
                   const node *result) {
    int before = g->count;
    bound b = {.constant = -gap};
    g->steps = 0;
    if (add_least(g, &b, high, 1, n) && add_least(g, &b, low, -1, n) && b.per_id && require(g, b) &&
        require_exact(g, low, is_signed, n) && require_exact(g, high, is_signed, n))
        g->becomes[n->id] = result;
    else
        g->count = before;
}

/* ---- Guesses ---- */

static bool is_margin(const node *n) { return is_constant(n) && signed_value(n) < MOST_MARGIN; }

static void expect(guesser *g, const node *test, bool truth, int depth) {
    if (!depth || is_fixed(g, test) || g->becomes[test->id]) return;
    const node *x = test->args[0], *y = test->args[1];
    if (test->code == N_NOT) expect(g, x, !truth, depth - 1);
    if (test->code == (truth ? N_AND : N_OR)) expect(g, x, truth, depth - 1), expect(g, y, truth, depth - 1);
    if (test->code < N_EQ || test->code > N_ULE) return;
    if (test->code <= N_NE) {
        const node *edge = is_fixed(g, x) ? x : y, *own = edge == x ? y : x;
        return assume(g, test, is_margin(edge) ? edge : own, 1, is_margin(edge) ? own : edge, true,
                      &truths[test->code == N_NE]);
    }
    bool is_strict = test->code == N_LT || test->code == N_ULT;
    truth = is_margin(x) || (truth && !is_margin(y));
    assume(g, test, truth ? x : y, truth == is_strict, truth ? y : x, test->code <= N_LE, &truths[truth]);
}

/* The longer way is the usual one. */
static void guess_branch(guesser *g, const node *n) {
    const node *last = g->kernel->flat.nodes.items[n->last_id];
    uint32_t other_end = last->code == N_LEAVE ? last->target->last_id : n->last_id;
    expect(g, n->args[0], other_end < n->last_id || n->last_id - n->id > other_end - n->last_id, 8);
}

/* An index is usually left as it is. */
static void guess_choice(guesser *g, const node *n) {
    const node *test = n->args[0];
    for (int side = 1; side < 3; side++)
        if (!is_fixed(g, n->args[side]) &&
            (is_fixed(g, n->args[3 - side]) || n->args[side] == test->args[0] || n->args[side] == test->args[1]))
            return expect(g, test, side == 1, 8);
}

static void guess_clamp(guesser *g, const node *n) {
    bool is_min = is_call_of(n, "smin") || is_call_of(n, "umin"),
         is_max = is_call_of(n, "smax") || is_call_of(n, "umax");
    const node *edge = n->args[!is_fixed(g, n->args[0])], *own = n->args[is_fixed(g, n->args[0])];
    if ((is_min || is_max) && is_fixed(g, edge) && !(is_min && is_margin(edge)))
        assume(g, n, is_min ? own : edge, 0, is_min ? edge : own, *n->primitive->name == 's', own);
}

static bool is_seen_fixed(const guesser *g, const node *n) {
    if (n->code == N_INDEX) return n->index != B_GLOBAL_ID && n->index != B_LOCAL_ID && n->index != B_GROUP_ID;
    return reads_argument(&g->kernel->flat, n) || (n->code >= N_ADD && is_pure(n) && is_fixed(g, n->args[0]) &&
                                                   is_fixed(g, n->args[1]) && is_fixed(g, n->args[2]));
}

static bool replace(copier *c, const node *n) {
    const node *other = ((guesser *)c)->becomes[n->id];
    if (other) c->copies[n->id] = copy_of_value(c, other);
    return other;
}

bool find_inside(lanes_kernel *l, flat_kernel *inner) {
    const node_list nodes = l->flat.nodes;
    guesser *g = ARENA_NEW(l->arena, guesser, 1);
    g->copier.takes = replace, g->kernel = l;
    g->is_fixed = ARENA_NEW(l->arena, bool, nodes.count);
    g->becomes = ARENA_NEW(l->arena, const node *, nodes.count);
    for (size_t i = 0; i < nodes.count; i++) {
        const node *n = nodes.items[i];
        if ((g->is_fixed[i] = is_seen_fixed(g, n))) continue;
        if (n->code == N_IF) guess_branch(g, n);
        if (n->code == N_SELECT) guess_choice(g, n);
        if (n->code == N_CALL) guess_clamp(g, n);
    }
    if (!g->count) return false;
    l->bounds = g->bounds, l->bound_count = g->count;
    *inner = copy_kernel(l->arena, &l->flat, &g->copier);
    return true;
}
