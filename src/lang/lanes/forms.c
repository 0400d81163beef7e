/* How a run is moved: from the pattern of its address, as whole vectors if that is cheaper than lane by lane. */
#include "lang/lanes/lanes.h"

/* A value that is many guesses deep is more likely a hash. Sums cost no depth, but their terms can multiply. */
enum { MOST_DEPTH = 10, MOST_VISITS = 400 };
enum { MOST_WINDOWS = 64, MOST_REACH = 1 << 24, MOST_TABLE_BYTES = 512 };

/* Each part is tested by itself. */
static pattern in_parts(const lanes_kernel *l, pattern p) {
    pattern parts = {0};
    for (int k = 0; k < lane_count(l); k++) parts.leader[k] = (uint8_t)(k - k % l->width);
    part_lanes(l, &p, &parts, false);
    return p;
}

static bool is_described(const lanes_kernel *l, const node *n) {
    return !facts_of(l, n).varies || facts_of(l, n).pattern;
}

static bool is_linear(const node *n) {
    return n->code == N_ADD || n->code == N_SUB || ((n->code == N_MUL || n->code == N_SHL) && is_constant(n->args[1]));
}

static bool is_level(const lanes_kernel *l, const pattern *p) {
    for (int k = 0; k < lane_count(l); k++)
        if (p->offset[k]) return false;
    return true;
}

/* A clamp, a remainder or a mask mostly leaves its operand's pattern alone. A factor that is not known may well be 1.
 * An id that is divided by a row's length mostly gives one row for all lanes. */
static const node *likely_source(const lanes_kernel *l, const node *n) {
    if (n->code == N_PHI) return n->args[0];
    const node *x = n->args[n->code == N_SELECT], *y = n->args[1 + (n->code == N_SELECT)];
    if (n->code >= N_DIV && n->code <= N_UREM)
        return is_whole_number(n->type) && is_uniform(l, y) && !(is_constant(y) && y->bits < (uint64_t)l->width) ? x
                                                                                                                 : NULL;
    bool keeps = n->code == N_SELECT || (n->code >= N_ADD && n->code <= N_XOR) || n->code == N_SUB ||
                 n->code == N_CONVERT || n->code == N_UCONVERT || (n->code == N_CALL && !n->primitive->is_maths);
    return !keeps ? NULL : is_uniform(l, x) ? y : x;
}

typedef struct guesser {
    lanes_kernel *kernel;
    run *run;
    bool has_rows; /* it has guessed about a quotient */
    int visits;
} guesser;

static void add_guess(guesser *g, const node *n, pattern *p) {
    const pattern *kept = keep_pattern(g->kernel, in_parts(g->kernel, *p), n->type);
    ARENA_PUSH(g->kernel->arena, g->run->guesses, (guess){n, kept});
    *p = *kept;
}

/* Adds to `sum`. With `is_tested`, it notes the values whose patterns are only guessed. */
static bool add_value(guesser *g, pattern *sum, const node *n, uint64_t scale, int depth, bool is_tested) {
    lanes_kernel *l = g->kernel;
    pattern own = {0};
    if (!n || !depth || ++g->visits > MOST_VISITS) return false;
    if (is_described(l, n)) {
        own = pattern_in(l, facts_of(l, n));
    } else if (is_linear(n) && is_whole_number(n->type)) {
        if (n->code == N_MUL || n->code == N_SHL)
            return add_value(g, sum, n->args[0],
                             n->code == N_MUL ? scale * n->args[1]->bits : scale << n->args[1]->bits, depth, is_tested);
        return add_value(g, sum, n->args[0], scale, depth, is_tested) &&
               add_value(g, sum, n->args[1], n->code == N_ADD ? scale : -scale, depth, is_tested);
    } else {
        if (!add_value(g, &own, likely_source(l, n), 1, depth - 1, false)) return false;
        g->run->is_unlikely |= n->code == N_MUL && !is_level(l, &own);
        if (n->code == N_DIV || n->code == N_UDIV) memset(own.offset, 0, sizeof own.offset), g->has_rows = true;
        if (is_tested) add_guess(g, n, &own);
    }
    add_pattern(l, sum, &own, scale);
    return true;
}

/* Where a gang covers the end of one row and the start of the next, their sum may keep its pattern all the same. */
static bool guess_term(lanes_kernel *l, run *r, const node *n, pattern *own) {
    guesser g = {l, .run = r};
    size_t before = r->guesses.count;
    if (!add_value(&g, own, n, 1, MOST_DEPTH, true)) return false;
    if (g.has_rows) r->guesses.count = before, add_guess(&g, n, own);
    return true;
}

static bool is_near(const lanes_kernel *l, const pattern *p) {
    for (int k = 0; k < lane_count(l); k++)
        if (p->offset[k] < -MOST_REACH || p->offset[k] > MOST_REACH) return false;
    return true;
}

static bool add_terms(lanes_kernel *l, run *r) {
    const node *index = lone_index(r->base);
    bool is_exact = index && index->code == N_CONVERT && l->launch.premises & HAS_SMALL_ARRAYS;
    pattern sum = {0};
    for (const term *t = r->address.terms; t < r->address.terms + r->address.count; t++) {
        pattern own = {0};
        if (!guess_term(l, r, t->value, &own)) return false;
        const pattern *kept = keep_pattern(l, own, t->value->type);
        if (!is_near(l, kept)) return false;
        if (t->extension && !is_exact && !facts_of(l, t->value).limit)
            ARENA_PUSH(l->arena, r->unwrapped, (extended){*t, kept});
        add_pattern(l, &sum, kept, (uint64_t)t->scale);
    }
    r->pattern = keep_pattern(l, sum, F_U64);
    return is_near(l, r->pattern);
}

void find_pattern(lanes_kernel *l, run *r) {
    if (!add_terms(l, r)) r->pattern = NULL;
}

static bool is_dense(const lanes_kernel *l, const run *r) {
    for (const run_member *m = r->members.items; m < r->members.items + r->members.count; m++)
        if (!has_stride(l, r->pattern, (int64_t)MAX(m->fields, 1) * m->access->access.width)) return false;
    return true;
}

static int64_t end_of_run(const run *r) {
    int64_t end = INT64_MIN;
    for (size_t i = 0; i < r->members.count; i++)
        end = MAX(end, r->members.items[i].offset + r->members.items[i].access->access.width);
    return end;
}

static bool is_triples(const lanes_kernel *l, const run *r) {
    return r->stores && r->members.count == 3 && end_of_run(r) - r->members.items->offset == 3 &&
           has_stride(l, r->pattern, 3);
}

/* Stores go by whole words, and loads by members. */
static bool list_fields(lanes_kernel *l, run *r) {
    for (size_t i = 0; r->stores && i < r->pieces.count; i++) {
        if (r->pieces.items[i].bytes < 4) return false;
        for (int at = 0; at < r->pieces.items[i].bytes; at += 4)
            ARENA_PUSH(l->arena, r->fields, (field){r->pieces.items[i].offset + at, .bytes = 4});
    }
    for (const run_member *m = r->members.items; !r->stores && m < r->members.items + r->members.count; m++)
        for (int at = 0; at < m->access->access.width; at += 4)
            ARENA_PUSH(l->arena, r->fields, (field){m->offset + at, .bytes = MIN(m->access->access.width, 4)});
    return true;
}

/* What the lanes of one part that follow a leader touch, from first to last. */
static void find_reach(const lanes_kernel *l, const run *r, int lane, int64_t *start, int64_t *end) {
    *start = INT64_MAX, *end = INT64_MIN;
    for (int k = lane - lane % l->width; k / l->width == lane / l->width; k++) {
        if (r->pattern->leader[k] != r->pattern->leader[lane]) continue;
        *start = MIN(*start, r->pattern->offset[k] + r->members.items->offset);
        *end = MAX(*end, r->pattern->offset[k] + end_of_run(r));
    }
}

/* Windows tile the reach. A load's last one moves back to lie within it, if it can, and so needs no mask. */
static bool route_lane(lanes_kernel *l, run *r, field *f, int lane) {
    int64_t size = 4LL * l->width, start, end, at = r->pattern->offset[lane] + f->offset;
    find_reach(l, r, lane, &start, &end);
    int64_t words_end = start + (int64_t)round_up((uint64_t)(end - start), 4);
    window w = {r->pattern->leader[lane], (uint8_t)(lane / l->width), .start = at - (at - start) % size};
    if ((at - start) % 4 + f->bytes > 4) return false;
    if (!r->stores && words_end - start >= size) w.start = MIN(w.start, words_end - size);
    size_t i = 0;
    while (i < r->windows.count && (r->windows.items[i].leader != w.leader || r->windows.items[i].part != w.part ||
                                    r->windows.items[i].start != w.start))
        i++;
    if (i == MOST_WINDOWS) return false;
    if (i == r->windows.count) ARENA_PUSH(l->arena, r->windows, w);
    f->routes[lane] = (route){(uint8_t)i, (uint8_t)((at - w.start) / 4), (uint8_t)((at - w.start) % 4 * 8)};
    window *own = &r->windows.items[i];
    own->words |= (uint16_t)(r->stores ? 1U << f->routes[lane].word : (1U << MIN(words_end - w.start, size) / 4) - 1);
    own->may_overread |= words_end > end && w.start + size >= words_end;
    return true;
}

static bool find_windows(lanes_kernel *l, run *r, float *cycles) {
    if (l->width < 8 || !list_fields(l, r)) return false;
    for (field *f = r->fields.items; f < r->fields.items + r->fields.count; f++) {
        uint64_t used = 0;
        for (int lane = 0; lane < lane_count(l); lane++) {
            if (!route_lane(l, r, f, lane)) return false;
            used |= 1ULL << f->routes[lane].window;
        }
        *cycles += 0.8F * (float)__builtin_popcountll(used) + (f->bytes < 4 ? 1.0F : 0);
    }
    for (int lane = 1; lane < lane_count(l); lane++) *cycles += r->pattern->leader[lane] == lane ? 1.5F : 0;
    /* Masked stores are slow on AMD's processors, most of all with gaps. Under four words they gain nothing. */
    for (const window *w = r->windows.items; w < r->windows.items + r->windows.count; w++)
        *cycles += !r->stores ? 1.0F : w->words & (w->words + 1) ? 10.0F : w->words < 15 ? 3.0F : 1.0F;
    return true;
}

/* Loads at one address and a small index. Registers can hold all that they might read. */
static bool find_table(const lanes_kernel *l, run *r) {
    const term *index = NULL;
    for (const term *t = r->address.terms; t < r->address.terms + r->address.count; t++) {
        if (!is_uniform(l, t->value) && index) return false;
        if (!is_uniform(l, t->value)) index = t;
    }
    int width = r->members.items->access->access.width;
    if (r->stores || r->members.count > 1 || l->width < 16 || width > 4) return false;
    if (!index || !index->extension || index->scale != width) return false;
    r->table_index = index->value;
    r->table_bytes =
        (int64_t)round_up((uint64_t)facts_of(l, index->value).limit * (uint64_t)width, 8ULL * (uint64_t)l->width);
    return r->table_bytes && r->table_bytes <= MOST_TABLE_BYTES;
}

static float cycles_if_spread(const lanes_kernel *l, const run *r) {
    float cycles = 3.0F * (float)l->parts, moves = (float)lane_count(l) * (r->stores ? 2.0F : 1.2F);
    for (size_t i = 0; i < r->pieces.count; i++)
        cycles +=
            is_in_quad(&r->members.items[i]) ? moves / 4 : moves + (float)(l->parts * r->pieces.items[i].bytes) * 0.75F;
    return cycles;
}

static bool has_one_leader(const lanes_kernel *l, const pattern *p) {
    for (int k = 0; k < lane_count(l); k++)
        if (p->leader[k]) return false;
    return true;
}

void choose_form(lanes_kernel *l, run *r) {
    float spread = cycles_if_spread(l, r), fast = 0;
    r->has_known_offsets = r->pattern && !r->guesses.count && !r->unwrapped.count && has_one_leader(l, r->pattern);
    if (r->pattern) {
        r->form = is_dense(l, r)                               ? RUN_DENSE
                  : r->members.items->fields                   ? RUN_SPREAD
                  : !r->stores && has_stride(l, r->pattern, 0) ? RUN_SAME
                  : is_triples(l, r) && l->width > 4           ? RUN_TRIPLES
                                                               : RUN_WINDOWS;
        fast = r->form == RUN_WINDOWS
                   ? 0
                   : (float)((size_t)l->parts * r->members.count) * (r->form == RUN_TRIPLES ? 2.0F : 1.0F);
        if (r->form == RUN_WINDOWS && !(find_windows(l, r, &fast) && fast < spread)) r->form = RUN_SPREAD;
    }
    /* Masked stores are slow, and a load that follows one waits for it. Some lane runs, so the others are near. */
    r->is_blended = r->form == RUN_DENSE && r->happens_at->access.space == SPACE_LOCAL && l->parts == 1 &&
                    !r->members.items->fields;
    if (r->form == RUN_SPREAD) r->guesses.count = r->unwrapped.count = r->is_unlikely = false;
    if (r->form == RUN_SPREAD && find_table(l, r))
        r->form = RUN_TABLE, fast = (float)l->parts * (2 + (float)r->table_bytes / 64);
    r->cycles = r->form == RUN_SPREAD ? spread
                : r->is_unlikely      ? (fast + 3 * spread) / 4
                                      : fast + (float)r->guesses.count;
}
