/* From a region's bands to its class. */
#include "lang/footprint/classes.h"

#include "lang/footprint/blocks.h"

enum { SAMPLE_CHUNKS = 16 };

const char *class_name(region_class class) {
    return (const char *[]){"window", "shared", "merged", "reduced", "whole"}[class];
}

static const char *param_name(const survey *s, size_t param) { return s->kernel->info.params[param]->name; }

const char *explain_access(survey *s, const access *a, const char *what) {
    return arena_format(s->algebra.arena, "%s:%u: '%s' %s", a->at.file, a->at.line, param_name(s, a->param), what);
}

static bool reduces_alike(const access *a, const access *b) {
    if (!a->reduction || a->reduction != b->reduction || a->size != b->size) return false;
    if (is_real(a->type) != is_real(b->type)) return false;
    return a->type == b->type || (a->reduction != REDUCE_MIN && a->reduction != REDUCE_MAX);
}

/* Units may write the same bytes. Plain stores can be merged; atomics only if they commute and nothing else looks. */
static void classify_overlapping(survey *s, int64_t region, region_footprint *r, const band *conflict) {
    const access *first = NULL, *ordered = NULL, *odd = NULL;
    for (size_t i = 0; i < s->accesses.count; i++) {
        const access *a = &s->accesses.items[i];
        if (s->args[a->param].region != region) continue;
        if (!first) first = a;
        /* Nobody can be listening to a volatile store if nothing reads the region. */
        if (!ordered && (a->kind == ACCESS_ATOMIC || (a->is_volatile && r->reads.count))) ordered = a;
        if (!odd && (!reduces_alike(a, first) || (s->args[a->param].offset - r->anchor) % a->size)) odd = a;
    }
    if (!first) return;
    if (!ordered) {
        r->class = CLASS_MERGED;
        r->stored.count = 0; /* by some device, but not by each */
        r->why = explain_access(s, &(access){.param = first->param, .at = conflict->at},
                                "may be written at the same place from any part of the range");
    } else if (!odd) {
        r->class = CLASS_REDUCED;
        r->reduction = first->reduction;
        r->reduced_type = first->type;
        r->why = explain_access(s, first, "is only updated by one commutative atomic");
    } else {
        r->class = CLASS_WHOLE;
        r->why = ordered->kind != ACCESS_ATOMIC
                     ? explain_access(s, ordered, "is volatile, so work-items may talk through it")
                 : odd->kind == ACCESS_ATOMIC && !odd->reduction
                     ? explain_access(s, odd, "is updated by an atomic whose result or order matters")
                     : explain_access(s, odd, "is updated by atomics, and also used in another way");
    }
}

/* What SAMPLE_CHUNKS equal chunks would move, with a charge for each separate run of bytes. */
static double cost_of_windows(const region_footprint *r, uint64_t units) {
    uint64_t chunks = MIN(units, SAMPLE_CHUNKS);
    double cost = 0;
    span_list spans;
    for (uint64_t i = 0; i < 2 * chunks; i++) {
        uint64_t first = (uint64_t)((wide)units * (i / 2) / chunks),
                 end = (uint64_t)((wide)units * (i / 2 + 1) / chunks);
        (i % 2 ? spans_to_download : spans_to_upload)(r, first, end, &spans);
        for (size_t j = 0; j < spans.count; j++)
            cost += (double)spans.items[j].rows *
                    (double)(spans.items[j].length + (spans.items[j].rows > 1 ? BYTES_FOR_A_ROW : 0));
    }
    return cost;
}

double classify(survey *s, int64_t region, region_footprint *r, uint64_t units, bool is_ordered, uint64_t *run) {
    r->reach = reach_of(r, 0, units);
    double windows = cost_of_windows(r, units), whole = (double)(r->reach.end - r->reach.start);
    if (!r->writes.count) {
        r->class = r->is_constant || windows > 2 * whole ? CLASS_SHARED : CLASS_WINDOW;
        return r->class == CLASS_SHARED ? 2 * whole : windows;
    }
    const band *conflict = find_conflict(&r->writes, &r->writes), *foreign_read = find_conflict(&r->writes, &r->reads);
    r->reads_others = foreign_read;
    if (!conflict && is_ordered) conflict = foreign_read;
    if (conflict && table_in(&r->writes)) {
        uint64_t apart = units_that_write_apart(r, units, is_ordered);
        *run = MAX(*run, apart);
        if (apart == 1) conflict = NULL;
    }
    if (!conflict && !r->is_constant) return windows;
    classify_overlapping(s, region, r, conflict ? conflict : r->writes.items);
    return 8 * whole;
}
