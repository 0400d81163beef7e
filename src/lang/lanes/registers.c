/* A loop that goes back to one address in each round, as `c[i] += ...` does, keeps its value in a register. It is
 * loaded if the loop runs at all, and stored on the way out if it was written, so nothing is touched that the kernel
 * would leave alone. */
#include "lang/flat/copy.h"
#include "lang/lanes/lanes.h"

enum { MOST_CELLS = 16, MOST_ACCESSES = 256 };

typedef struct cell {
    const node *first; /* of its accesses */
    bool is_stored, is_stored_each_round;
    node *address;
    slot *value, *is_dirty;
} cell;

typedef struct promoter {
    copier copier;
    uint32_t premises;
    const node *loop, *exit; /* the second is its first construct, if that is a test that can be made ahead */
    uint32_t certain_end;    /* the first round does all before this id, unless it takes that exit */
    node *runs;
    cell cells[MOST_CELLS];
    int count;
} promoter;

static bool is_same_place(const node *a, const node *b) {
    return a->args[0] == b->args[0] && a->access.width == b->access.width &&
           moved_value(a)->type == moved_value(b)->type;
}

static cell *cell_of(promoter *p, const node *n) {
    for (int i = 0; is_access(n) && i < p->count; i++)
        if (is_same_place(p->cells[i].first, n)) return &p->cells[i];
    return NULL;
}

static bool follows_exit(const promoter *p, const node *n) { return p->exit && n->id > p->exit->id; }
static bool is_certain(const promoter *p, const node *n) { return n->scope == p->loop && n->id < p->certain_end; }

static void consider(promoter *p, const node *first, const node *const *accesses, int count) {
    cell own = {.first = first};
    if (first->access.space == SPACE_PRIVATE || !is_certain(p, first) || cell_of(p, first) ||
        !is_invariant(p->loop, first->args[0]))
        return;
    for (int i = 0; i < count; i++) {
        if (!is_same_place(first, accesses[i])) continue;
        if (p->exit && accesses[i]->id <= p->exit->last_id && accesses[i]->id > p->exit->id) return;
        own.is_stored |= accesses[i]->code == N_STORE;
        own.is_stored_each_round |=
            accesses[i]->code == N_STORE && is_certain(p, accesses[i]) && follows_exit(p, first);
    }
    for (int i = 0; i < count; i++)
        if (!is_same_place(first, accesses[i]) && (own.is_stored || accesses[i]->code == N_STORE) &&
            may_alias(first, accesses[i], p->premises))
            return;
    p->cells[p->count++] = own;
}

static const node *next_construct(const node *n) {
    while (n && !is_construct(n)) n = n->next;
    return n;
}

static bool find_cells(promoter *p, const flat_kernel *k, const node *loop) {
    const node *accesses[MOST_ACCESSES];
    int count = p->count = 0;
    if (loop->code != N_LOOP || !is_innermost(k, loop)) return false;
    for (uint32_t i = loop->id + 1; i <= loop->last_id; i++) {
        if (orders_memory(k->nodes.items[i]) || count == MOST_ACCESSES) return false;
        if (is_access(k->nodes.items[i])) accesses[count++] = k->nodes.items[i];
    }
    const node *end = next_construct(loop->body);
    p->exit = end && is_exit(loop, end) && is_known_at_start(loop, end->args[0]) ? end : NULL;
    if (p->exit) end = next_construct(end->next);
    p->certain_end = end ? end->id : loop->last_id;
    p->loop = loop;
    for (int i = 0; i < count && p->count < MOST_CELLS; i++) consider(p, accesses[i], accesses, count);
    if (!p->count) p->loop = NULL;
    return p->count;
}

static void begin_if(builder *b, node *test) {
    enter(b, N_BLOCK, NULL);
    enter(b, N_IF, test);
}

static void end_if(builder *b) {
    leave_to(b, b->scope->scope);
    close_construct(b);
    end_block(b);
}

static void load_cells(promoter *p, bool after_exit) {
    builder *b = &p->copier.b;
    for (const cell *own = p->cells; own < p->cells + p->count; own++)
        if (follows_exit(p, own->first) == after_exit)
            set(b, own->value,
                append(b, (node){N_LOAD, own->value->type, .args = {own->address}, .access = own->first->access}));
}

static void start_cells(promoter *p) {
    builder *b = &p->copier.b;
    p->runs = p->exit ? invert(b, hoist(&p->copier, p->loop, p->exit->args[0])) : number(b, F_BOOL, true);
    for (cell *own = p->cells; own < p->cells + p->count; own++) {
        own->address = hoist(&p->copier, p->loop, own->first->args[0]);
        own->value = new_slot(b, number(b, moved_value(own->first)->type, 0));
        own->is_dirty = new_slot(b, number(b, F_BOOL, false));
    }
    load_cells(p, false);
    begin_if(b, p->runs);
    load_cells(p, true);
    end_if(b);
}

static void access_cell(promoter *p, const node *n, const cell *own) {
    builder *b = &p->copier.b;
    if (n->code == N_LOAD) return (void)(p->copier.copies[n->id] = get(b, own->value));
    node *value = copy_of_value(&p->copier, n->args[1]);
    set(b, own->value, n->access.width < 4 ? with_number(b, N_AND, value, (1U << 8 * n->access.width) - 1) : value);
    set(b, own->is_dirty, number(b, F_BOOL, true));
}

static void store_cell(builder *b, const cell *own) {
    append(b, (node){N_STORE, F_VOID, .args = {own->address, get(b, own->value)}, .access = own->first->access});
}

/* Those that need no flag go under one test, so that a record's fields stay together. */
static void store_cells(promoter *p) {
    builder *b = &p->copier.b;
    begin_if(b, p->runs);
    for (const cell *own = p->cells; own < p->cells + p->count; own++)
        if (own->is_stored_each_round) store_cell(b, own);
    end_if(b);
    for (const cell *own = p->cells; own < p->cells + p->count; own++) {
        if (!own->is_stored || own->is_stored_each_round) continue;
        begin_if(b, get(b, own->is_dirty));
        store_cell(b, own);
        end_if(b);
    }
}

static bool promote(copier *c, const node *n) {
    promoter *p = (promoter *)c;
    const cell *own = p->loop ? cell_of(p, n) : NULL;
    if (own) return access_cell(p, n, own), true;
    if (p->loop && n->code == N_LEAVE && n->target->id < p->loop->id) store_cells(p);
    if (p->loop || !find_cells(p, c->from, n)) return false;
    start_cells(p);
    copy_node(c, n);
    p->loop = NULL;
    return true;
}

flat_kernel keep_in_registers(arena *a, const flat_kernel *k, uint32_t premises) {
    promoter p = {.copier.takes = promote, .premises = premises};
    for (size_t i = 0; i < k->nodes.count; i++)
        if (find_cells(&p, k, k->nodes.items[i])) return p.loop = NULL, copy_kernel(a, k, &p.copier);
    return *k;
}
