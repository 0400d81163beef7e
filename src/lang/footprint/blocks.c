#include "lang/footprint/blocks.h"

#include "lang/footprint/derivation.h"
#include "lang/source_limits.h"

/* Bounding an access in one block takes about as long as reading this many bytes of indices. */
enum { BYTES_FOR_A_BLOCK = 4096, FEWEST_BLOCKS = 16, USUAL_BLOCKS = 128, MOST_BLOCKS = 1024 };

/* What the solver may spend on a region. Past that, its answers are too wide to be of use. */
enum { LEAST_STEPS = 40000, STEPS_FOR_AN_ACCESS = 500, BYTES_FOR_A_STEP = 32 };

enum {
    SAMPLES = 4,     /* blocks that show whether a table would help */
    FEWEST_RUNS = 8, /* that are worth sharing out */
    MOST_LOOSE_ACCESSES = 64,
    MOST_DERIVED = 12,
    MOST_VISITS = 512,
    LOOSE_PART = 32 /* a band is loose if one unit may touch this part of its hull */
};

typedef struct derived {
    atom *atom;
    interval everywhere;
    interval wanted;        /* what the access's guards allow */
    region_footprint loads; /* of a load, unless its bands are loose */
} derived;

typedef struct loose_access {
    const access *access;
    byte_range hull;
    bool wants_table;
    size_t count, visits;
    derived derived[MOST_DERIVED]; /* oldest first */
} loose_access;

typedef struct tabulation {
    survey *survey;
    algebra *algebra;
    uint32_t dimension;
    atom *unit_id;
    int64_t units, block, blocks;
    LIST(loose_access) accesses;
} tabulation;

static const byte_range nothing = {0, 0};
static bool is_empty(byte_range r) { return r.start >= r.end; }
static byte_range joined(byte_range a, byte_range b) {
    return is_empty(a) ? b : is_empty(b) ? a : (byte_range){MIN(a.start, b.start), MAX(a.end, b.end)};
}

static void find_derived(loose_access *l, const form *f);

static void find_derived_in_guards(loose_access *l, const path *p) {
    for (const guard *g = guards_of(p); g; g = g->next) find_derived(l, g->form);
}

/* One that is missed keeps its range. */
static void find_derived(loose_access *l, const form *f) {
    for (uint32_t i = 0; f && i < f->count && l->visits++ < MOST_VISITS; i++) {
        const atom *a = f->terms[i].atom;
        find_derived(l, a->yes);
        find_derived(l, a->no);
        if (!a->derivation || l->count == MOST_DERIVED) continue;
        size_t at = 0;
        while (at < l->count && l->derived[at].atom->age < a->age) at++;
        if (at < l->count && l->derived[at].atom == a) continue;
        memmove(l->derived + at + 1, l->derived + at, (l->count++ - at) * sizeof *l->derived);
        l->derived[at] = (derived){(atom *)a, .everywhere = a->range};
        find_derived(l, a->derivation->left);
        find_derived(l, a->derivation->right);
    }
}

static bool bends(const form *f, const atom *unit_id, bool is_bent, int *visits) {
    for (uint32_t i = 0; f && i < f->count && (*visits)++ < MOST_VISITS; i++) {
        const atom *a = f->terms[i].atom;
        const derivation *d = a->derivation;
        if ((a == unit_id && is_bent) || bends(a->yes, unit_id, true, visits) || bends(a->no, unit_id, true, visits) ||
            (d && (bends(d->left, unit_id, true, visits) || bends(d->right, unit_id, true, visits))))
            return true;
    }
    return false;
}

bool may_need_table(const survey *s, int64_t region, uint32_t dimension) {
    for (const access *a = s->accesses.items; a < s->accesses.items + s->accesses.count; a++)
        if (s->args[a->param].region == region && bends(a->offset, s->unit_id[dimension], false, &(int){0}))
            return true;
    return false;
}

/* Even an access that strays keeps the array's nearest end, so that it lands where it would in a plain launch. */
static byte_range inside(const argument_view *arg, interval at, int64_t size) {
    int64_t start = arg->offset, end = start + arg->bytes;
    if (at.low > at.high) return nothing;
    return (byte_range){(int64_t)CLAMP(at.low, start, MAX(end - size, start)),
                        (int64_t)CLAMP(at.high + size, MIN(start + size, end), end)};
}

static bool has_loose_band(const band_list *bands, int64_t size) {
    for (const band *b = bands->items; b < bands->items + bands->count; b++)
        if (b->near.end - b->near.start - size > (b->hull.end - b->hull.start) / LOOSE_PART) return true;
    return false;
}

/* Gives the access's bands to `alone`, and returns whether they will do. */
static bool fit_bands(const tabulation *t, const access *a, byte_range *hull, region_footprint *alone) {
    const argument_view *arg = &t->survey->args[a->param];
    interval at = bounds(t->algebra, guards_of(a->path), a->offset);
    *hull = inside(arg, at, a->size);
    *alone = (region_footprint){.size = arg->offset + arg->bytes};
    add_access(t->survey, a, t->dimension, *hull, alone);
    if (is_empty(*hull)) return true;
    if (at.low < hull->start || at.high + a->size > hull->end || has_loose_band(&alone->reads, a->size)) return false;
    return !has_loose_band(&alone->writes, a->size) && !find_conflict(&alone->writes, &alone->writes);
}

static void prepare(tabulation *t, loose_access *l) {
    find_derived(l, l->access->offset);
    find_derived_in_guards(l, l->access->path);
    for (derived *d = l->derived; d < l->derived + l->count; d++) {
        const derivation *how = d->atom->derivation;
        if (!how->column) continue;
        d->wanted = bounds(t->algebra, guards_of(l->access->path), atom_form(t->algebra, d->atom));
        access load = {ACCESS_READ, how->param, how->left, how->column->type->size, .path = how->path};
        if (!fit_bands(t, &load, &(byte_range){0}, &d->loads)) d->loads.reads.count = 0;
    }
}

static interval bounds_in_block(tabulation *t, const path *p, const form *f) {
    const guard *guards = guards_of(p);
    return restate(t->algebra, &guards) ? bounds(t->algebra, guards, f) : (interval){1, 0};
}

static interval loaded_range(tabulation *t, const derived *d) {
    const derivation *how = d->atom->derivation;
    interval seen = {UNBOUNDED, -UNBOUNDED};
    if (!d->loads.reads.count) {
        interval at = bounds_in_block(t, how->path, how->left);
        scan_column(how->column, inside(&t->survey->args[how->param], at, how->column->type->size), d->wanted, &seen);
        return seen;
    }
    span_list spans;
    spans_to_upload(&d->loads, (uint64_t)t->unit_id->range.low, (uint64_t)t->unit_id->range.high + 1, &spans);
    for (const span *s = spans.items; s < spans.items + spans.count; s++)
        for (int64_t row = 0, at = s->start; row < s->rows; row++, at += s->pitch)
            scan_column(how->column, (byte_range){at, at + s->length}, d->wanted, &seen);
    return seen;
}

/* An unknown that is not computed on the way to the access may be given any value. So if the block has none that the
 * guards allow, one that they do not allow shows that the access does not happen. */
static void narrow(tabulation *t, const derived *d) {
    const derivation *how = d->atom->derivation;
    interval seen = how->column ? loaded_range(t, d) : derived_range(t->algebra, guards_of(how->path), how);
    seen = (interval){MAX(seen.low, d->everywhere.low), MIN(seen.high, d->everywhere.high)};
    if (seen.low > seen.high)
        seen.low = seen.high = d->wanted.low > d->everywhere.low ? d->everywhere.low : d->everywhere.high;
    d->atom->range = seen;
}

static byte_range reach_in_block(tabulation *t, const loose_access *l, int64_t block) {
    const access *a = l->access;
    t->unit_id->range = (interval){(wide)block * t->block, MIN((block + 1) * t->block, t->units) - 1};
    for (size_t i = 0; i < l->count; i++) narrow(t, &l->derived[i]);
    interval at = bounds_in_block(t, a->path, a->offset);
    for (size_t i = 0; i < l->count; i++) l->derived[i].atom->range = l->derived[i].everywhere;
    t->unit_id->range = (interval){0, t->units - 1};
    return inside(&t->survey->args[a->param], at, a->size);
}

static int64_t bytes_of_indices(const survey *s) {
    int64_t bytes = 0;
    for (const column *c = *s->columns; c; c = c->next) bytes += c->count * c->type->size;
    return bytes;
}

/* A block has a power of two of units, as the blocks of most data have. */
static void limit_blocks(tabulation *t, int64_t most) {
    while ((t->blocks = (t->units + t->block - 1) / t->block) > most) t->block *= 2;
}

static bool table_would_help(tabulation *t, const loose_access *l) {
    int64_t bytes = 0;
    for (int64_t i = 0; i < SAMPLES; i++) {
        byte_range own = reach_in_block(t, l, t->blocks * (2 * i + 1) / SAMPLES / 2);
        bytes += own.end - own.start;
    }
    return bytes / SAMPLES <= (l->hull.end - l->hull.start) / 2;
}

/* As many as the data is worth, and as there are steps for. */
static void choose_blocks(tabulation *t) {
    int64_t worth = bytes_of_indices(t->survey) / BYTES_FOR_A_BLOCK / (int64_t)t->accesses.count, steps = 1;
    limit_blocks(t, CLAMP(worth, USUAL_BLOCKS, MOST_BLOCKS));
    for (loose_access *l = t->accesses.items; l < t->accesses.items + t->accesses.count; l++) {
        prepare(t, l);
        int64_t before = t->algebra->effort;
        l->wants_table = table_would_help(t, l);
        if (l->wants_table) steps += (before - t->algebra->effort) / SAMPLES;
    }
    limit_blocks(t, MAX(t->algebra->effort * 3 / 4 / steps, FEWEST_BLOCKS));
}

static void add_to_table(const tabulation *t, band *b, int64_t block, byte_range own) {
    if (!b->table) b->table = ARENA_NEW(t->algebra->arena, byte_range, t->blocks);
    ((byte_range *)b->table)[block] = joined(b->table[block], own);
    b->plane = b->hull = joined(b->hull, own);
}

static void add_table(arena *a, band_list *bands, band table) {
    if (!is_empty(table.hull)) ARENA_PUSH(a, *bands, table);
}

bool add_accesses_by_block(survey *s, int64_t region, uint32_t dimension, region_footprint *r) {
    algebra *g = &s->algebra;
    tabulation t = {
        s, g, dimension, (atom *)s->unit_id[dimension], (int64_t)s->unit_id[dimension]->range.high + 1, .block = 1};
    g->effort =
        MIN(LEAST_STEPS + STEPS_FOR_AN_ACCESS * (int64_t)s->accesses.count + bytes_of_indices(s) / BYTES_FOR_A_STEP,
            MOST_ANALYSIS_STEPS);
    for (const access *a = s->accesses.items; a < s->accesses.items + s->accesses.count; a++) {
        loose_access l = {.access = a};
        if (s->args[a->param].region != region) continue;
        if (fit_bands(&t, a, &l.hull, &(region_footprint){0}))
            add_access(s, a, dimension, l.hull, r);
        else
            ARENA_PUSH(g->arena, t.accesses, l);
        if (t.accesses.count > MOST_LOOSE_ACCESSES) return false;
    }
    if (t.accesses.count) choose_blocks(&t);
    band reads = {.planes = 1, .units = {0, t.units}, .block = t.block}, writes = reads;
    for (loose_access *l = t.accesses.items; l < t.accesses.items + t.accesses.count; l++) {
        if (!l->wants_table) {
            band anywhere = still_band(l->hull, reads.units, l->access->at);
            if (l->access->kind != ACCESS_WRITE) add_band(g->arena, &r->reads, anywhere, false);
            if (l->access->kind != ACCESS_READ) add_band(g->arena, &r->writes, anywhere, true);
            continue;
        }
        for (int64_t block = 0; block < t.blocks; block++) {
            if (g->effort < 0 || g->arena->bytes > MOST_ANALYSIS_BYTES) return false;
            byte_range own = reach_in_block(&t, l, block);
            if (l->access->kind != ACCESS_WRITE) add_to_table(&t, &reads, block, own);
            if (l->access->kind != ACCESS_READ) add_to_table(&t, &writes, block, own);
        }
        (l->access->kind == ACCESS_READ ? &reads : &writes)->at = l->access->at;
    }
    add_table(g->arena, &r->reads, reads);
    add_table(g->arena, &r->writes, writes);
    return r->reads.count <= MOST_BANDS && r->writes.count <= MOST_BANDS;
}

/* A chunk gives back all from its first write to its last, so the runs must rise or fall. */
static bool write_apart(const region_footprint *r, uint64_t units, uint64_t run, bool reads_too) {
    region_footprint written = *r;
    if (!reads_too) written.reads.count = 0;
    byte_range last = nothing;
    bool rises = true, falls = true;
    for (uint64_t first = 0; first < units && (rises || falls); first += run) {
        byte_range own = reach_of(&written, first, MIN(first + run, units));
        if (is_empty(own)) continue;
        rises &= is_empty(last) || last.end <= own.start;
        falls &= is_empty(last) || own.end <= last.start;
        last = own;
    }
    return rises || falls;
}

uint64_t units_that_write_apart(const region_footprint *r, uint64_t units, bool reads_too) {
    uint64_t block = (uint64_t)table_in(&r->writes)->block;
    for (uint64_t run = block; run == 1 || units / run >= FEWEST_RUNS; run *= 2)
        if (write_apart(r, units, run, reads_too)) return run;
    return 0;
}
