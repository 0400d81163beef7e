/* Picks the dimension to split and the size of a unit, by what each would move. */
#include "lang/footprint/footprint.h"

#include <math.h>

#include "lang/deep.h"
#include "lang/footprint/blocks.h"
#include "lang/footprint/classes.h"
#include "lang/footprint/declared.h"
#include "lang/footprint/in_range.h"
#include "lang/footprint/relevance.h"
#include "lang/footprint/stray.h"
#include "lang/source_limits.h"

typedef struct candidate {
    uint32_t dimension;
    uint64_t unit_items, units;
    region_footprint *regions;
    const char *why_whole;
    double cost;
    uint64_t better_run; /* of units, that would give a region with a table disjoint writes; or 0 */
} candidate;

typedef struct analysis {
    footprints *result;
    arena scratch;
    survey model; /* the inputs */
    const region_footprint *blank;
    candidate best;
    uint64_t better_run[3]; /* of the latest candidate in each dimension */
    struct column *columns;
    jmp_buf escape;
} analysis;

enum { MOST_GRANULES = 4, SMALL_UNIT_ITEMS = 1 << 16 };

/* What a second survey may take, from the steps of the first. It has more to unroll. */
enum { SECOND_SURVEY_FACTOR = 4, SECOND_SURVEY_STEPS = 200000 };

/* An arena's first block is eight times this, which counts when a thousand results are kept. */
enum { USUAL_RESULT_BYTES = 2048 };

bool value_matters(const unit *u, const unit_kernel *kernel, size_t param) {
    return u->relevance->functions[kernel->function->index].matters[kernel->function->params.items[param]->index];
}

static bool is_padded(const region_footprint *r) { return r->reach.start < 0 || r->reach.end > r->size; }

static bool is_declared(const survey *s, int64_t region) {
    for (uint32_t i = 0; i < s->kernel->info.param_count; i++)
        if (s->args[i].region == region && s->args[i].declared) return true;
    return false;
}

static bool may_shrink(const survey *s, int64_t region, const region_footprint *r) {
    return r->class != CLASS_WINDOW && !r->is_constant && !is_declared(s, region);
}

/* Indices are of no use if every other region is a window already, or cannot become one. */
static void find_indices(const survey *s, region_footprint *regions, size_t count) {
    size_t loose = 0;
    for (size_t i = 0; i < count; i++) loose += may_shrink(s, (int64_t)i, &regions[i]);
    for (const access *a = s->accesses.items; loose && a < s->accesses.items + s->accesses.count; a++) {
        region_footprint *r = &regions[s->args[a->param].region];
        r->holds_indices |= a->loads_index && r->reads.count && !r->writes.count && !is_padded(r);
    }
}

/* The first survey serves where a second would know no more, or loses track. */
static survey *survey_again(analysis *an, survey *first, const region_footprint *regions) {
    byte_range *readable = ARENA_NEW(&an->scratch, byte_range, an->result->region_count);
    bool knows_more = first->has_real_index;
    for (uint32_t i = 0; i < first->kernel->info.param_count; i++) {
        int64_t region = first->args[i].region;
        if (region < 0) continue;
        if (regions[region].holds_indices && first->args[i].contents) readable[region] = regions[region].reach;
        knows_more |= readable[region].end || (first->has_longer_loop && regions[region].class == CLASS_MERGED);
    }
    if (!knows_more) return first;
    survey *s = arena_copy(&an->scratch, &an->model, sizeof an->model);
    memcpy(s->granule, first->granule, sizeof s->granule);
    s->is_informed = true;
    s->readable = readable;
    s->most_steps = SECOND_SURVEY_FACTOR * an->result->steps + SECOND_SURVEY_STEPS;
    survey_kernel(s);
    s->algebra.effort = MOST_ANALYSIS_STEPS;
    return s->lost_track ? first : s;
}

static bool stays_inside(survey *s, int64_t region) {
    for (const access *a = s->accesses.items; a < s->accesses.items + s->accesses.count; a++) {
        const argument_view *arg = &s->args[a->param];
        interval at = arg->region == region ? bounds(&s->algebra, guards_of(a->path), a->offset) : (interval){1, 0};
        if (at.low <= at.high && (at.low < arg->offset || at.high + a->size > arg->offset + arg->bytes)) return false;
    }
    return true;
}

/* Takes what the second survey and tables make of a region, if that is a window and much cheaper. */
static void shrink(survey *s, int64_t region, candidate *c, bool is_ordered, double *cost) {
    region_footprint *old = &c->regions[region];
    region_footprint r = {
        .size = old->size, .alignment = old->alignment, .anchor = old->anchor, .holds_indices = old->holds_indices};
    if (!s->is_informed && !may_need_table(s, region, c->dimension)) return;
    if ((is_padded(old) && !stays_inside(s, region)) || !add_accesses_by_block(s, region, c->dimension, &r)) return;
    if (r.writes.count && !old->writes.count) return;
    find_stored(s, region, &r);
    double less = classify(s, region, &r, c->units, is_ordered, &c->better_run);
    if ((r.class != CLASS_WINDOW && r.class != CLASS_SHARED) || less > 0.75 * *cost) return;
    *old = r;
    *cost = less;
}

/* Few units cannot be shared out evenly. While they are small, that costs less than moving whole arrays does. */
static double charge_for_few_units(const survey *s, const candidate *c) {
    const launch_shape *shape = s->shape;
    double units = (double)c->units, groups = (double)shape->global[c->dimension] / (double)shape->local[c->dimension];
    double items = (double)shape->global[0] * (double)shape->global[1] * (double)shape->global[2];
    double charge = fmax(64 / (items / units <= SMALL_UNIT_ITEMS ? groups : units), 1);
    return charge * (units < groups ? 1 + 4 / units : 1) * (c->units == 1 ? 1e6 : 1);
}

/* A region that is a window along another dimension is not worth more work along this one. */
static bool is_settled(const analysis *an, uint32_t dimension, size_t region) {
    const candidate *best = &an->best;
    return best->regions && best->dimension != dimension && best->units >= 16 &&
           best->regions[region].class == CLASS_WINDOW;
}

/* A survey, with what does not depend on the dimension. */
typedef struct surveyed {
    survey *first, *second; /* the second is made when it is needed */
    const byte_range *hulls;
    const region_footprint *regions;
} surveyed;

static void consider(analysis *an, surveyed *from, uint32_t dimension) {
    arena *a = &an->scratch;
    survey *s = from->first;
    size_t count = an->result->region_count;
    candidate c = {dimension, s->granule[dimension] * s->shape->local[dimension],
                   (uint64_t)s->unit_id[dimension]->range.high + 1,
                   arena_copy(a, from->regions, count * sizeof *from->regions), .why_whole = s->why_whole};
    bool *is_ordered = ARENA_NEW(a, bool, count);
    double *costs = ARENA_NEW(a, double, count);
    for (size_t i = 0; i < s->accesses.count; i++) {
        const access *x = &s->accesses.items[i];
        int64_t region = s->args[x->param].region;
        if (!add_access(s, x, dimension, from->hulls[i], &c.regions[region])) continue;
        is_ordered[region] |= x->kind == ACCESS_ATOMIC || x->is_volatile;
    }
    for (size_t i = 0; i < count; i++) {
        costs[i] = classify(s, (int64_t)i, &c.regions[i], c.units, is_ordered[i], &c.better_run);
        apply_declaration(s, (int64_t)i, dimension, &c.regions[i]);
    }
    if (!c.why_whole) find_indices(s, c.regions, count);
    for (size_t i = 0; i < count; i++) {
        if (!s->why_whole && c.units > 1 && !is_settled(an, dimension, i) && may_shrink(s, (int64_t)i, &c.regions[i])) {
            if (!from->second) from->second = survey_again(an, s, c.regions);
            shrink(from->second, (int64_t)i, &c, is_ordered[i], &costs[i]);
        }
        c.cost += costs[i];
        if (c.regions[i].class == CLASS_WHOLE && !c.why_whole) c.why_whole = c.regions[i].why;
    }
    c.cost = (c.cost + 1) * charge_for_few_units(s, &c) * (c.why_whole ? 1e9 : 1);
    an->better_run[dimension] = c.better_run;
    if (!an->best.regions || c.cost < 0.98 * an->best.cost) an->best = c;
}

/* A cast can undo const, so it counts only in a kernel that is seen to have no such way. */
static bool may_write(const survey *s, const yoke_param_info *param) {
    if (param->kind == YOKE_PARAM_CONSTANT) return false;
    return !param->is_const || !s->kernel->function || s->kernel->function->traits.may_write_const;
}

/* With the accesses unknown, each array is read, and written if it can be. */
static void assume_the_worst(analysis *an, const char *why) {
    const survey *s = &an->model;
    uint32_t d = (uint32_t)s->shape->dimensions - 1;
    candidate c = {d, s->shape->local[d], s->shape->global[d] / s->shape->local[d],
                   arena_copy(&an->scratch, an->blank, an->result->region_count * sizeof *an->blank), .why_whole = why};
    for (size_t i = 0; i < s->kernel->info.param_count; i++) {
        const argument_view *arg = &s->args[i];
        const yoke_param_info *param = s->kernel->info.params[i];
        if (arg->region < 0) continue;
        region_footprint *r = &c.regions[arg->region];
        byte_range all = {arg->offset, arg->offset + arg->bytes};
        band b = still_band(all, (byte_range){0, (int64_t)c.units}, (place){0});
        add_band(&an->scratch, &r->reads, b, false);
        if (!arg->read_only && may_write(s, param)) add_band(&an->scratch, &r->writes, b, false);
        if (arg->read_only && !param->is_const && param->kind == YOKE_PARAM_GLOBAL)
            an->result->warning = arena_format(&an->scratch,
                                               "'%s' was passed through a const pointer, but Yoke cannot see whether "
                                               "kernel '%s' writes it. Any such write may be lost.",
                                               param->name, s->kernel->info.name);
        r->may_be_read_only |= param->is_const || arg->read_only;
        r->class = r->writes.count ? CLASS_WHOLE : CLASS_SHARED;
        r->reach = (byte_range){0, r->size};
        r->alignment = WIDEST_ALIGNMENT;
    }
    an->best = c;
}

/* What does not depend on the dimension. Returns each access's hull. */
static const byte_range *check_accesses(analysis *an, survey *s, region_footprint *regions) {
    byte_range *hulls = ARENA_NEW(&an->scratch, byte_range, s->accesses.count);
    for (size_t i = 0; i < s->accesses.count; i++) {
        const access *x = &s->accesses.items[i];
        const argument_view *arg = &s->args[x->param];
        hulls[i] = s->proof ? proved_hull(s, x) : checked_hull(s, x, &an->result->warning);
        an->result->moves_with_scalars |= s->proof && origin_of(x->offset).maybe & BY_SCALAR;
        if (x->kind != ACCESS_READ && arg->read_only && hulls[i].start < hulls[i].end) {
            fail(YOKE_ERROR_ARGUMENT, "%s, but its array was passed through a const pointer",
                 explain_access(s, x, "is written"));
            arena_escape(&an->scratch);
        }
        if (x->alignment <= regions[arg->region].alignment) continue;
        regions[arg->region].alignment = x->alignment;
        regions[arg->region].anchor = arg->offset;
    }
    for (size_t i = 0; i < an->result->region_count; i++) find_stored(s, (int64_t)i, &regions[i]);
    return hulls;
}

/* Returns the survey, for the granule that it suggests. */
static const survey *try_granule(analysis *an, const uint64_t granule[3], int only_dimension) {
    survey *s = arena_copy(&an->scratch, &an->model, sizeof an->model);
    memcpy(s->granule, granule, sizeof s->granule);
    survey_kernel(s);
    an->result->steps = MAX(an->result->steps, MOST_ANALYSIS_STEPS - s->algebra.effort);
    if (s->lost_track) {
        /* A launch in the range that keeps track might be refused. */
        if (!an->best.regions && s->proof) arena_escape(&an->scratch);
        if (!an->best.regions) assume_the_worst(an, s->why_whole);
        return NULL;
    }
    s->algebra.effort = MOST_ANALYSIS_STEPS;
    region_footprint *common = arena_copy(&an->scratch, an->blank, an->result->region_count * sizeof *common);
    surveyed from = {s, NULL, check_accesses(an, s, common), common};
    for (int d = (int)s->shape->dimensions - 1; d >= 0; d--)
        if (only_dimension < 0 || d == only_dimension) consider(an, &from, (uint32_t)d);
    return s;
}

static void try_larger_units(analysis *an, const survey *plain, int d) {
    uint64_t granule[] = {1, 1, 1}, run = an->better_run[d], tries = 0;
    /* In i / width / height, the second division shows the unit only once the first comes out even. */
    for (const survey *s = plain; s && s->better_granule[d] > 1 && tries++ < MOST_GRANULES;) {
        granule[d] *= s->better_granule[d];
        s = try_granule(an, granule, d);
    }
    /* Divisions may cancel each other, and then smaller units do as well. */
    granule[d] = plain->least_granule[d];
    if (granule[d] < plain->better_granule[d] && an->best.units < 64) try_granule(an, granule, d);
    granule[d] = run;
    if (run > 1) try_granule(an, granule, d);
}

static void make_blank_regions(analysis *an) {
    const survey *s = &an->model;
    region_footprint *regions = ARENA_NEW(&an->scratch, region_footprint, an->result->region_count);
    for (size_t i = 0; i < s->kernel->info.param_count; i++) {
        const argument_view *arg = &s->args[i];
        if (arg->region < 0) continue;
        region_footprint *r = &regions[arg->region];
        r->size = MAX(r->size, arg->offset + arg->bytes);
        r->alignment = 1;
        r->is_constant |= s->kernel->info.params[i]->kind == YOKE_PARAM_CONSTANT;
    }
    an->blank = regions;
}

static void choose(void *user) {
    analysis *an = user;
    const survey *model = &an->model;
    make_blank_regions(an);
    if (!model->unit->followed) return assume_the_worst(an, "only the driver can read this source");
    uint64_t declared_granule[] = {1, 1, 1};
    int declared_dimension = cut_for_declarations(model, declared_granule);
    const survey *plain = try_granule(an, declared_granule, declared_dimension);
    for (int d = 0; plain && declared_dimension < 0 && d < (int)model->shape->dimensions; d++)
        try_larger_units(an, plain, d);
    const place *varies = model->kernel->function->traits.varies_at;
    if (varies)
        an->best.why_whole = arena_format(&an->scratch, "%s:%u: the kernel has a value that differs between drivers",
                                          varies->file, varies->line);
}

static const char *keep_text(footprints *f, const char *text) {
    return text ? arena_format(&f->arena, "%s", text) : NULL;
}

#define KEEP_LIST(f, list) ((list).items = arena_copy(&(f)->arena, (list).items, (list).count * sizeof *(list).items))

static void keep_bands(footprints *f, band_list *bands) {
    KEEP_LIST(f, *bands);
    for (band *b = bands->items; b < bands->items + bands->count; b++)
        if (b->table)
            b->table = arena_copy(&f->arena, b->table, divide_up(f->units, (uint64_t)b->block) * sizeof *b->table);
}

/* The result outlives the scratch arena, which may be large. */
static void keep_result(analysis *an) {
    footprints *f = an->result;
    f->dimension = an->best.dimension;
    f->unit_items = an->best.unit_items;
    f->units = an->best.units;
    f->why_whole = keep_text(f, an->best.why_whole);
    f->warning = keep_text(f, f->warning);
    f->regions = arena_copy(&f->arena, an->best.regions, f->region_count * sizeof *f->regions);
    for (region_footprint *r = f->regions; r < f->regions + f->region_count; r++) {
        keep_bands(f, &r->reads);
        keep_bands(f, &r->writes);
        KEEP_LIST(f, r->stored);
        r->why = keep_text(f, r->why);
        if (f->why_whole && r->writes.count) r->class = CLASS_WHOLE; /* items may talk through any of them */
    }
}

static bool analyse(analysis *an) {
    an->scratch.escape = an->result->arena.escape = &an->escape;
    if (setjmp(an->escape)) return false;
    run_deep(&an->scratch, choose, an);
    keep_result(an);
    return true;
}

static footprints *new_footprints(void) {
    struct {
        footprints head;
        _Alignas(16) char room[USUAL_RESULT_BYTES];
    } *f = mem_zeroed(1, sizeof *f);
    if (!f) return NULL;
    f->head.arena = (arena){.next = f->room, .end = f->room + sizeof f->room, .bytes = sizeof f->room};
    return &f->head;
}

footprints *find_footprints(const unit *u, const unit_kernel *kernel, const launch_shape *shape,
                            const argument_view *args, size_t region_count) {
    return find_ranged_footprints(u, kernel, shape, args, region_count, NULL);
}

footprints *find_ranged_footprints(const unit *u, const unit_kernel *kernel, const launch_shape *shape,
                                   const argument_view *args, size_t region_count, const range_proof *proof) {
    analysis an = {.result = new_footprints(),
                   .model = {.unit = u, .kernel = kernel, .shape = shape, .args = args, .proof = proof}};
    if (!an.result) return NULL;
    an.model.algebra.arena = &an.scratch;
    an.model.columns = &an.columns;
    an.model.most_steps = proof ? proof->most_steps : 0;
    an.result->region_count = region_count;
    bool found = analyse(&an);
    an.result->arena.escape = NULL;
    arena_release(&an.scratch);
    if (found) return an.result;
    footprints_release(an.result);
    return NULL;
}

void footprints_release(footprints *f) {
    if (f) arena_release(&f->arena);
    mem_free(f);
}
