/* Gathers the accesses of straight code into runs, and cuts each run into the pieces that one lane moves. */
#include "lang/lanes/lanes.h"

enum { MOST_SPAN = 128, MOST_OPEN = 32, MOST_PASSED = 64 };

/* About what a branch costs if one in a few is mispredicted. */
enum { MOST_UNTESTED_NODES = 8 };

/* A run that later accesses may still join. A load must not pass the stores that have come since its first. */
typedef struct open_run {
    run *run;
    const node *passed[MOST_PASSED];
    int passed_count;
} open_run;

typedef struct finder {
    lanes_kernel *kernel;
    open_run open[MOST_OPEN];
    int count;
} finder;

static int64_t end_of(const run_member *m) { return m->offset + m->access->access.width; }

/* A store brings with it those of its run, which have been put off until then. */
static bool may_meet(const lanes_kernel *l, const node *store, const node *n) {
    const run *r = l->facts[store->id].run;
    for (size_t i = 0; r && i < r->members.count; i++)
        if (may_alias(r->members.items[i].access, n, l->launch.premises)) return true;
    return !r && may_alias(store, n, l->launch.premises);
}

static bool can_join(const finder *f, const open_run *o, const node *n) {
    const run *r = o->run;
    int64_t offset;
    if (r->base != without_offset(n->args[0], &offset) || r->stores != (n->code == N_STORE)) return false;
    for (const run_member *m = r->members.items; m < r->members.items + r->members.count; m++) {
        bool overlaps = offset < end_of(m) && m->offset < offset + n->access.width;
        if (m->access->access.space != n->access.space || (r->stores && overlaps) ||
            MAX(end_of(m), offset + n->access.width) - MIN(m->offset, offset) > MOST_SPAN)
            return false;
    }
    for (int i = 0; i < o->passed_count; i++)
        if (may_meet(f->kernel, o->passed[i], n)) return false;
    return true;
}

static void add_member(lanes_kernel *l, run *r, const node *n) {
    run_member own = {.access = n};
    r->base = without_offset(n->args[0], &own.offset);
    if (r->stores || !r->happens_at) r->happens_at = n;
    ARENA_PUSH(l->arena, r->members, own);
    for (run_member *m = &r->members.items[r->members.count - 1]; m > r->members.items && m[-1].offset > own.offset;
         m--)
        m[0] = m[-1], m[-1] = own;
    l->facts[n->id].run = r;
}

/* Whether the run stays open once this access has come. Its stores cannot be put off past one that may meet them. */
static bool lets_pass(const finder *f, open_run *o, const node *n) {
    const run *r = o->run;
    if (f->kernel->facts[n->id].run == r) return true;
    if (r->stores) return !may_meet(f->kernel, r->happens_at, n);
    if (n->code == N_LOAD) return true;
    if (o->passed_count == MOST_PASSED) return false;
    o->passed[o->passed_count++] = n;
    return true;
}

static void note_access(finder *f, const node *n) {
    lanes_kernel *l = f->kernel;
    open_run *own = f->open;
    if (n->access.space != SPACE_PRIVATE && !is_uniform(l, n->args[0])) {
        while (own < f->open + f->count && (n->access.is_volatile || !can_join(f, own, n))) own++;
        if (own == f->open + MOST_OPEN) memmove(f->open, f->open + 1, (size_t)--f->count * sizeof *own), own--;
        if (own == f->open + f->count) {
            f->count++;
            own->passed_count = 0;
            own->run = arena_copy(l->arena, &(run){.stores = n->code == N_STORE}, sizeof(run));
        }
        add_member(l, own->run, n);
    }
    int kept = 0;
    for (int i = 0; i < f->count; i++)
        if (lets_pass(f, &f->open[i], n) && kept++ != i) f->open[kept - 1] = f->open[i];
    f->count = kept;
}

/* How many members, from `first`, lie in so many bytes, each within a word; or 0 if they cannot be one piece. A load
 * may read gaps, but not past the last member. */
static size_t members_in_piece(const run *r, size_t first, int bytes) {
    int64_t start = r->members.items[first].offset, end = start;
    size_t i = first;
    for (; i < r->members.count && end_of(&r->members.items[i]) <= start + bytes; i++) {
        const run_member *m = &r->members.items[i];
        if ((m->offset - start) % 4 + MIN(m->access->access.width, 4) > 4 || (r->stores && m->offset != end)) break;
        end = MAX(end, end_of(m));
    }
    bool stays_within =
        r->stores ? end == start + bytes : start + bytes <= end_of(&r->members.items[r->members.count - 1]);
    return (stays_within || end == start + bytes) && 2 * (end - start) > bytes ? i - first : 0;
}

static void cut_into_pieces(lanes_kernel *l, run *r) {
    for (size_t first = 0, count; first < r->members.count; first += count) {
        const run_member *m = &r->members.items[first];
        int bytes = m->fields ? m->access->access.width : 16;
        while (!(count = m->fields ? 1 : members_in_piece(r, first, bytes))) bytes /= 2;
        for (size_t i = first; i < first + count; i++) r->members.items[i].piece = r->pieces.count;
        ARENA_PUSH(l->arena, r->pieces, (piece){m->offset, bytes});
    }
}

static bool is_cheap_for_no_lanes(const lanes_kernel *l, const node *n) {
    const run *r = l->facts[n->id].run;
    if (n->code == N_LEAVE) return l->facts[n->target->id].diverges;
    if (is_pure(n)) return n->code != N_CALL && (n->code < N_DIV || n->code > N_UREM);
    return r && r->stores && r->form == RUN_DENSE && !r->is_blended && !r->guesses.count && !r->unwrapped.count &&
           n->access.width >= 4;
}

/* Only AVX-512 has masked stores that are cheap on every processor. */
static bool needs_no_test(const lanes_kernel *l, const node *n) {
    bool is_cheap = n->code == N_IF && l->width == 16 && facts_of(l, n->args[0]).varies &&
                    n->last_id - n->id <= MOST_UNTESTED_NODES;
    for (const node *own = n->body; is_cheap && own; own = own->next) is_cheap = is_cheap_for_no_lanes(l, own);
    return is_cheap;
}

void find_runs(lanes_kernel *l) {
    finder *f = ARENA_NEW(l->arena, finder, 1);
    f->kernel = l;
    for (size_t i = 0; i < l->flat.nodes.count; i++) {
        const node *n = l->flat.nodes.items[i];
        bool ends_runs = n->code >= N_BLOCK || orders_memory(n);
        if (ends_runs) f->count = 0;
        if (n->code == N_LOAD || n->code == N_STORE) note_access(f, n);
        if (ends_runs) f->count = 0;
    }
    for (size_t i = 0; i < l->flat.nodes.count; i++) {
        run *r = l->facts[i].run;
        if (!r || r->happens_at->id != i) continue;
        r->address = split_address(l, r->base);
        find_pattern(l, r);
    }
    find_whole_records(l);
    for (size_t i = 0; i < l->flat.nodes.count; i++) {
        run *r = l->facts[i].run;
        if (!r || r->happens_at->id != i) continue;
        cut_into_pieces(l, r);
        choose_form(l, r);
    }
    choose_prefetches(l);
    for (size_t i = 0; i < l->flat.nodes.count; i++) l->facts[i].is_untested = needs_no_test(l, l->flat.nodes.items[i]);
}
