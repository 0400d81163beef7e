/* Footprints from the contents of index arrays, such as a sparse matrix's columns. Finding them is a study: it reads
 * those arrays on the host, once the commands before the launch are complete.
 *
 * A study is remembered under the versions of the kept arrays that it read. A version changes when a command that
 * writes the array is issued, which is after the launches before it have been planned and before those after it are.
 * The caller's own arrays may change unseen, so only the cost of studying those is remembered. */
#include "base/os.h"
#include "plan/plan.h"

static int64_t bytes_of(byte_range r) { return r.end - r.start; }
static bool holds_indices(const launch *l, size_t r) { return l->analysis->footprints->regions[r].holds_indices; }

/* All ranks of a cluster must find the same footprints, and only one has the arrays. */
static bool can_study(const plan *p) {
    const launch *l = p->launch;
    bool any = false;
    for (size_t r = 0; r < l->region_count; r++) any |= holds_indices(l, r);
    return any && plan_splits(p) && !l->has_device_arrays && !l->program->number;
}

void recall_study(plan *p) {
    const launch *l = p->launch;
    plan_study *own = &p->study;
    analysis_request request = request_for(l, true);
    if (own->is_named || !can_study(p) || !name_study(&l->memory->analyses, &request, &own->name)) return;
    own->is_named = own->lasts = true;
    for (size_t r = 0; r < l->region_count; r++) {
        const store *s = l->regions[r].store;
        if (!holds_indices(l, r)) continue;
        own->lasts &= s != NULL;
        uint64_t version[] = {s ? s->number : 0, s ? s->writes : 0, s ? (uint64_t)base_in_store(&l->regions[r]) : 0};
        own->name = digest_add(own->name, version, sizeof version);
    }
    study known = find_study(&l->memory->analyses, own->name);
    own->is_done = known.is_done;
    own->forgone_seconds = known.forgone_seconds;
    own->is_used = known.found && adopt_analysis(p, known.found);
}

static double seconds_to_study(const plan *p) {
    const launch *l = p->launch;
    double seconds = SURVEYS_IN_STUDY * l->analysis->seconds;
    for (size_t r = 0; r < l->region_count; r++) {
        if (!holds_indices(l, r)) continue;
        byte_range hull = l->analysis->hulls[r].touched;
        bool must_fetch = l->regions[r].store && !is_on_host(&l->regions[r], hull);
        seconds += (double)bytes_of(hull) * (1 / STUDY_RATE + (must_fetch ? 1 / LINK_RATE : 0));
    }
    return seconds;
}

/* What goes whole to each device, and might become a window. Kept indices go only once. */
static int64_t loose_bytes(const plan *p) {
    int64_t bytes = 0;
    for (size_t r = 0; r < p->launch->region_count; r++) {
        const region_footprint *f = &p->footprints->regions[r];
        int64_t trips = f->class == CLASS_MERGED ? 3 : f->class == CLASS_SHARED && !f->is_constant;
        if (!p->launch->regions[r].store || !holds_indices(p->launch, r)) bytes += trips * bytes_of(f->reach);
    }
    return bytes;
}

/* At best, for this launch. The links work side by side. A launch that might be shared has only a trial's budget. */
static double seconds_to_gain(const plan *p) {
    int64_t bytes = loose_bytes(p);
    double seconds = 0;
    if (bytes < SMALLEST_STUDIED_BYTES) return 0;
    if (p->workers == 1) return p->study.lasts ? TRIAL_BUDGET * p->seconds : 0;
    for (uint32_t i = 0; i < p->launch->device_count; i++)
        if (p->devices[i].role == ROLE_WORKS && !works_in_place(device_at(p, i)))
            seconds = MAX(seconds, (double)bytes * (1 - 1.0 / p->workers) / link_rate_of(device_at(p, i)));
    return seconds;
}

/* A study that lasts is due once going without it has cost as much, which is never more than twice as dear as knowing
 * the future. Indices seldom change, so a kernel's first studies are made in advance. */
void weigh_study(plan *p) {
    plan_study *own = &p->study;
    analysis_cache *cache = &p->launch->memory->analyses;
    if (p->workers > 1) recall_study(p);
    double gain = own->is_named && !own->is_done ? seconds_to_gain(p) : 0;
    if (!gain) return;
    double advance = own->lasts && p->workers > 1 ? MAX(STUDY_ADVANCE - seconds_of_studies(cache), 0) : 0;
    own->is_due = own->forgone_seconds + gain + advance > seconds_to_study(p);
    double forgone = own->lasts ? own->forgone_seconds + gain : MIN(own->forgone_seconds + gain, 0);
    if (!own->is_due) keep_study(cache, (study){own->name, .forgone_seconds = forgone}, 0);
}

static bool fetch_indices(const launch *l, traffic *moved) {
    for (size_t r = 0; r < l->region_count; r++) {
        const region *own = &l->regions[r];
        byte_range hull = l->analysis->hulls[r].touched;
        span all = {hull.start, bytes_of(hull), 0, 1};
        if (own->store && holds_indices(l, r) &&
            store_fetch((store_part){own->store, base_in_store(own), &all, 1}, THE_HOST, moved, &(bool){false}))
            return false;
    }
    return true;
}

static kernel_analysis *analyse_contents(const launch *l) {
    size_t count = l->kernel->info.param_count;
    argument_view *views = NEW(argument_view, count);
    if (!views) return NULL;
    for (size_t i = 0; i < count; i++) {
        int64_t r = (views[i] = l->views[i]).region;
        if (r >= 0 && holds_indices(l, (size_t)r)) views[i].contents = l->regions[r].host + views[i].offset;
    }
    analysis_request request = request_for(l, true);
    request.args = views;
    kernel_analysis *a = analysis_of_contents(&l->memory->analyses, &request);
    mem_free(views);
    return a;
}

/* Failing costs only time: the launch then goes by the footprints that it had. */
void study_indices(plan *p, traffic *moved) {
    const launch *l = p->launch;
    plan_study *own = &p->study;
    double start = os_now();
    int64_t before = loose_bytes(p);
    own->is_due = false;
    kernel_analysis *a = fetch_indices(l, moved) ? analyse_contents(l) : NULL;
    own->is_used = a && adopt_analysis(p, a);
    double seconds = os_now() - start;
    p->analysis_seconds += seconds;
    study made = {own->name, own->is_used && own->lasts ? p->tight : NULL, own->lasts, 0};
    if (loose_bytes(p) >= before) made.forgone_seconds = -seconds / TRIAL_BUDGET;
    keep_study(&l->memory->analyses, made, seconds);
}
