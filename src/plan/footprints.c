/* Which footprints a launch goes by. Loose ones cost nothing to find, and serve while the arrays stay where they are.
 */
#include "base/os.h"
#include "plan/plan.h"

/* The launch has been ordered by its loose hulls, so it may touch nothing beyond them. A line-up that has been chosen
 * must still suit. */
bool adopt_analysis(plan *p, kernel_analysis *a) {
    const launch *l = p->launch;
    bool suits = !(p->workers && !is_alone(p) && a->footprints->why_whole);
    for (size_t r = 0; r < l->region_count; r++)
        suits &= encloses(l->analysis->hulls[r].touched, a->hulls[r].touched) &&
                 encloses(l->analysis->hulls[r].written, a->hulls[r].written);
    if (!suits) return analysis_release(a), false;
    analysis_release(p->tight);
    p->tight = a;
    p->footprints = a->footprints;
    p->units = all_units(p);
    return true;
}

/* Failing costs only time. */
void tighten_plan(plan *p) {
    if (!analysis_of(p)->is_loose) return;
    analysis_request request = request_for(p->launch, true);
    kernel_analysis *a = analysis_find(&p->launch->memory->analyses, &request, &p->analysis_seconds);
    if (a) adopt_analysis(p, a);
}

void prepare_to_move(plan *p) {
    const launch *l = p->launch;
    if (!analysis_of(p)->is_loose) return;
    int64_t bytes = 0;
    for (size_t r = 0; r < l->region_count; r++)
        bytes += l->analysis->hulls[r].touched.end - l->analysis->hulls[r].touched.start;
    for (uint32_t i = 0; i < l->device_count; i++) {
        const device *d = device_at(p, i);
        bool may_work = p->workers ? p->devices[i].role == ROLE_WORKS : preference(p, i) > 0 && d->is_awake;
        if (may_work && !works_in_place(d) &&
            ((double)bytes / link_rate_of(d) > l->analysis->seconds || bytes > device_capacity(d) / 4))
            return tighten_plan(p);
    }
}

/* Only a window's chunk has ranges of its own. */
void spans_of_chunk(const plan *p, size_t r, chunk c, bool needed, span_list *out) {
    const region_footprint *f = &p->footprints->regions[r];
    int64_t start = MAX(f->reach.start, 0);
    if (commits_gaps(f)) return one_span(out, start, MIN(f->reach.end, f->size) - start);
    if (f->class == CLASS_WHOLE) c = all_units(p);
    (needed ? spans_to_upload : spans_to_download)(f, c.first, c.end, out);
}

uint64_t items_in(const plan *p, chunk c) {
    uint64_t along = p->launch->shape.global[p->footprints->dimension], unit = p->footprints->unit_items;
    if (!c.first && c.end == p->footprints->units) return p->launch->items;
    return (MIN(c.end * unit, along) - c.first * unit) * (p->launch->items / along);
}

yoke_status fail_gone_param(const launch *l, size_t r) {
    char name[128];
    os_format(name, sizeof name, "'%.120s'", l->kernel->info.params[l->regions[r].param]->name);
    return fail_gone(l->regions[r].store, name);
}

yoke_status check_kept(plan *p) {
    const launch *l = p->launch;
    span_list spans;
    for (size_t r = 0; r < l->region_count; r++) {
        store *s = l->regions[r].store;
        if (!s || !store_may_lack(s)) continue;
        tighten_plan(p);
        spans_of_chunk(p, r, all_units(p), true, &spans);
        if (!store_has((store_part){s, base_in_store(&l->regions[r]), spans.items, spans.count}))
            return fail_gone_param(l, r);
    }
    return YOKE_OK;
}
