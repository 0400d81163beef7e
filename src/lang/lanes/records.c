/* Where a kernel does the same to each field of a record, as to a pixel's channels, it does not matter which lane gets
 * which field of which item. Such records stay as they lie in memory, and need no shuffles: field j's register holds
 * the j-th vector of their elements. That is sound if all that reads such a value does so for each field alike.
 * A *factor*, which is one value for all of an item's fields, is shuffled to suit them. */
#include "lang/lanes/lanes.h"

enum { MOST_FIELDS = 16 };

/* One value for each field. */
typedef struct tuple {
    const node *fields[MOST_FIELDS];
    int count;
    uint8_t factors; /* a bit for each operand that is one */
} tuple;

typedef struct place_in_tuple {
    const tuple *tuple;
    int field;
} place_in_tuple;

typedef struct matcher {
    lanes_kernel *kernel;
    place_in_tuple *places; /* by id */
    LIST(tuple *) tuples;
} matcher;

static bool is_placed(const matcher *m, const node *n) { return n && !is_constant(n) && m->places[n->id].tuple; }

static bool is_one_value(const tuple *t) {
    for (int j = 1; j < t->count; j++)
        if (t->fields[j] != t->fields[0]) return false;
    return true;
}

static bool add_tuple(matcher *m, tuple t) {
    const node *first = t.fields[0];
    if (!first) return is_one_value(&t); /* an operand that the operation lacks */
    if (is_one_value(&t)) return is_uniform(m->kernel, first);
    if (is_placed(m, first)) {
        const tuple *old = m->places[first->id].tuple;
        return old->count == t.count && !memcmp(old->fields, t.fields, sizeof t.fields);
    }
    tuple *kept = arena_copy(m->kernel->arena, &t, sizeof t);
    ARENA_PUSH(m->kernel->arena, m->tuples, kept);
    for (int j = 0; j < t.count; j++) {
        const node *n = t.fields[j];
        if (!n || is_constant(n) || is_placed(m, n) || n->code != first->code || n->type != first->type ||
            n->bits != first->bits || (n->type && (!facts_of(m->kernel, n).varies || facts_of(m->kernel, n).pattern)))
            return false;
        m->places[n->id] = (place_in_tuple){kept, j};
    }
    return true;
}

static bool takes_factors(const lanes_kernel *l, const node *n) {
    return l->width >= 8 && n->type == F_F32 &&
           (n->code == N_ADD || n->code == N_SUB || n->code == N_MUL || n->code == N_DIV || n->code == N_CALL);
}

static bool add_operands(matcher *m, tuple *t, int index) {
    tuple operands = {.count = t->count};
    for (int j = 0; j < t->count; j++) operands.fields[j] = t->fields[j]->args[index];
    const node *x = operands.fields[0];
    bool is_factor = is_one_value(&operands) && x && x->type == F_F32 && !is_uniform(m->kernel, x) &&
                     takes_factors(m->kernel, t->fields[0]);
    t->factors |= (uint8_t)(is_factor << index);
    return is_factor || add_tuple(m, operands);
}

static bool covers_records(const lanes_kernel *l, const tuple *t) {
    const node *first = t->fields[0];
    const run *r = l->facts[first->id].run;
    int64_t start, offset, width = first->access.width;
    without_offset(first->args[0], &start);
    for (int j = 0; j < t->count; j++) {
        const node *n = t->fields[j];
        without_offset(n->args[0], &offset);
        if (l->facts[n->id].run != r || n->access.width != width || offset != start + j * width) return false;
    }
    return r && (is_in_quad(&(run_member){first, .fields = (uint8_t)t->count}) ||
                 (r->pattern && !r->is_unlikely && has_stride(l, r->pattern, t->count * width)));
}

/* A block that diverges blends its phis by the items' masks. */
static bool add_leaves(matcher *m, tuple *t) {
    const node *construct = t->fields[0]->target;
    if (m->kernel->facts[construct->id].diverges) return false;
    for (size_t i = 0; i < construct->leaves.count; i++) {
        tuple given = {.count = t->count};
        for (int j = 0; j < t->count; j++)
            given.fields[j] = construct->leaves.items[i]->values.items[t->fields[j]->last_id];
        if (!add_tuple(m, given)) return false;
    }
    return add_operands(m, t, 0);
}

static bool follow(matcher *m, tuple *t) {
    const node *first = t->fields[0];
    if (first->code == N_LOAD) return covers_records(m->kernel, t);
    if (first->code == N_STORE) return covers_records(m->kernel, t) && add_operands(m, t, 1);
    if (first->code == N_PHI) return add_leaves(m, t);
    return first->code >= N_ADD && is_pure(first) && add_operands(m, t, 0) && add_operands(m, t, 1) &&
           add_operands(m, t, 2);
}

static void match_stores(matcher *m, const run *r) {
    tuple stores = {.count = (int)r->members.count};
    for (int j = 0; j < stores.count; j++) stores.fields[j] = r->members.items[j].access;
    size_t before = m->tuples.count;
    bool matches = add_tuple(m, stores);
    for (size_t i = before; matches && i < m->tuples.count; i++) matches = follow(m, m->tuples.items[i]);
    while (!matches && m->tuples.count > before) {
        const tuple *t = m->tuples.items[--m->tuples.count];
        for (int j = 0; j < t->count; j++)
            if (is_placed(m, t->fields[j]) && m->places[t->fields[j]->id].tuple == t)
                m->places[t->fields[j]->id].tuple = NULL;
    }
}

static bool keeps_to_tuples(const matcher *m, const node *n) {
    const run *r = m->kernel->facts[n->id].run;
    if (r && is_placed(m, n) != is_placed(m, r->happens_at)) return false;
    for (size_t i = 0; i < operand_count(n); i++) {
        const node *user = i >= 3 ? n->target->values.items[i - 3] : is_access(n) && !i ? NULL : n;
        bool takes_tuple = is_placed(m, user) && !(i < 3 && m->places[n->id].tuple->factors >> i & 1);
        if (is_placed(m, operand_of(n, i)) && !takes_tuple) return false;
    }
    return true;
}

void find_whole_records(lanes_kernel *l) {
    matcher m = {l, .places = ARENA_NEW(l->arena, place_in_tuple, l->flat.nodes.count)};
    for (size_t i = 0; i < l->flat.nodes.count; i++) {
        const run *r = l->facts[i].run;
        if (r && r->stores && r->happens_at->id == i && r->members.count > 1 && r->members.count <= MOST_FIELDS)
            match_stores(&m, r);
    }
    for (size_t i = 0; i < l->flat.nodes.count; i++)
        if (!keeps_to_tuples(&m, l->flat.nodes.items[i])) return;
    for (size_t i = 0; i < l->flat.nodes.count; i++) {
        run *r = l->facts[i].run;
        const tuple *t = m.places[i].tuple;
        if (t)
            l->facts[i].factors = t->factors, l->facts[i].field = (uint8_t)m.places[i].field,
            l->facts[i].fields = (uint8_t)t->count;
        for (size_t k = 0; r && r->happens_at->id == i && m.places[i].tuple && k < r->members.count; k++) {
            run_member *own = &r->members.items[k];
            own->field = (uint8_t)m.places[own->access->id].field;
            own->fields = (uint8_t)m.places[own->access->id].tuple->count;
        }
    }
}
