/* The monitor guards the table and the trails. Under it nothing is analysed, allocated or freed. Two threads may miss
 * on one launch and both add an entry, which costs only room. */
#include "lang/footprint/cache.h"

#include "base/os.h"
#include "lang/footprint/loose.h"
#include "lang/footprint/trail.h"
#include "lang/footprint/trend.h"
#include "lang/race/race.h"

/* Searches for races that find none end, so that a loop whose scalars or sizes change does not keep paying for them. */
enum { SEARCHES_OF_KERNEL = 16, SEARCHES_OF_FAMILY = SAMPLES };

enum { MOST_STUDIES = 16 }; /* matrices that take turns, such as the levels of a multigrid */

typedef struct cache_contents {
    scalar_list scalars; /* never changes */
    analysis_table table;
    trail_set trails;
    trend trend;
    size_t clean_count;
    uint64_t clean[SEARCHES_OF_KERNEL]; /* the family of each search that found no race */
    study studies[MOST_STUDIES];        /* the latest first */
    double study_seconds;
} cache_contents;

static byte_range inside(byte_range part, int64_t size) {
    part = (byte_range){MAX(part.start, 0), MIN(part.end, size)};
    return part.start < part.end ? part : (byte_range){0, 0};
}

static region_hull hull_of(region_footprint f, uint64_t units) {
    byte_range touched = inside(f.reach, f.size);
    f.reads.count = 0;
    f.workspace = NULL;
    bool commits_gaps = f.class == CLASS_MERGED || f.class == CLASS_REDUCED;
    return (region_hull){touched, commits_gaps ? touched : inside(reach_of(&f, 0, units), f.size)};
}

/* Takes over the footprints, which may be NULL. */
static kernel_analysis *analysis_of(footprints *f, bool is_loose, double seconds) {
    static _Atomic uint64_t ids;
    kernel_analysis *a = f ? mem_zeroed(1, sizeof *a + f->region_count * sizeof *a->hulls) : NULL;
    if (!a) return footprints_release(f), NULL;
    *a = (kernel_analysis){1, ++ids, f, is_loose, .seconds = seconds};
    for (size_t i = 0; i < f->region_count; i++) a->hulls[i] = hull_of(f->regions[i], f->units);
    return a;
}

kernel_analysis *analysis_from(footprints *f) { return analysis_of(f, false, 0); }

/* Takes over the reference, and gives an analysis that runs whole if there is a race. NULL if there is no memory. */
static kernel_analysis *with_race(kernel_analysis *a, const analysis_request *r) {
    footprints *f = a->footprints;
    race found;
    if (find_race(&(race_request){r->unit, r->kernel, r->shape, r->args, f}, &f->arena, &found))
        return analysis_release(a), NULL;
    if (!found.warning) return a;
    f = narrow_footprints(f, 0, f->units);
    if (f && !f->why_whole) f->why_whole = found.why_whole;
    for (size_t i = 0; f && i < f->region_count; i++)
        if (f->regions[i].writes.count) f->regions[i].class = CLASS_WHOLE;
    kernel_analysis *whole = analysis_of(f, a->is_loose, a->seconds);
    if (!whole) return analysis_release(a), NULL;
    whole->plain = a;
    whole->race = found.warning;
    return whole;
}

static kernel_analysis *check_for_race(analysis_cache *cache, kernel_analysis *a, const analysis_request *r,
                                       uint64_t family) {
    cache_contents *c = cache->contents;
    size_t searches = 0;
    lock(&cache->monitor);
    for (size_t i = 0; i < c->clean_count; i++) searches += c->clean[i] == family;
    bool is_due = searches < SEARCHES_OF_FAMILY && c->clean_count < SEARCHES_OF_KERNEL;
    unlock(&cache->monitor);
    if (!is_due || !(a = with_race(a, r)) || a->race) return a;
    lock(&cache->monitor);
    if (c->clean_count < SEARCHES_OF_KERNEL) c->clean[c->clean_count++] = family;
    unlock(&cache->monitor);
    return a;
}

static kernel_analysis *analyse(analysis_cache *cache, const analysis_request *r, const launch_key *key,
                                double *seconds) {
    double start = os_now();
    footprints *f = find_footprints(r->unit, r->kernel, r->shape, r->args, r->region_count);
    kernel_analysis *a = analysis_of(f, false, os_now() - start);
    if (a) a = check_for_race(cache, a, r, key->family_hash);
    *seconds += os_now() - start;
    cache->analyses_run++;
    return a;
}

/* With no memory for an entry, the next launch analyses again. */
static void keep(analysis_cache *cache, const launch_key *key, const box *range, kernel_analysis *a) {
    entry *e = entry_new(key, range, a);
    if (!e) return;
    lock(&cache->monitor);
    entry *gone = table_add(&cache->contents->table, e);
    unlock(&cache->monitor);
    entries_release(gone);
}

static void release_samples(kernel_analysis *samples[SAMPLES]) {
    for (size_t i = 0; i < SAMPLES; i++) analysis_release(samples[i]);
}

/* The samples may be the worst of the range: a stride that halves reaches everywhere at first, and later stays near. */
static bool found_is_loose(range_search *search, kernel_analysis *samples[SAMPLES]) {
    for (size_t i = 0; i < SAMPLES; i++)
        if (is_looser(search->found, (samples[i]->race ? samples[i]->plain : samples[i])->footprints)) return true;
    footprints *far = search->found->moves_with_scalars ? analyse_far_end(search) : NULL;
    bool is_loose = far && is_looser(search->found, far);
    footprints_release(far);
    return is_loose;
}

/* After launches with a race, a range serves only if that is there whatever the scalars that change are. Takes over the
 * reference. */
static kernel_analysis *with_race_throughout(kernel_analysis *a, const range_search *search) {
    analysis_request r = *search->request;
    argument_view *args = NEW(argument_view, r.kernel->info.param_count + 1);
    bool is_one_shape = args;
    if (args) r.args = memcpy(args, r.args, r.kernel->info.param_count * sizeof *args);
    for (size_t i = 0; is_one_shape && i < search->scalars->count; i++) {
        const scalar *s = &search->scalars->items[i];
        is_one_shape = s->param != GROUP_COUNT && !s->slope;
        if (is_one_shape && search->range.sides[i].low < search->range.sides[i].high) args[s->param].value = NULL;
    }
    if (is_one_shape) a = with_race(a, &r);
    mem_free(args);
    return a && a->race ? a : (analysis_release(a), NULL);
}

/* NULL if it is not the time for a search, or if that proves nothing. */
static kernel_analysis *find_range(analysis_cache *cache, const analysis_request *r, const scalar_list *scalars,
                                   const launch_key *key, double *seconds) {
    cache_contents *c = cache->contents;
    range_search search = {.request = r, .scalars = scalars};
    kernel_analysis *samples[SAMPLES];
    lock(&cache->monitor);
    bool is_time = begin_search(&c->trails, &c->table, key, &search, samples);
    unlock(&cache->monitor);
    if (!is_time) return NULL;

    double start = os_now();
    widen_range(&search);
    bool is_loose = search.found && found_is_loose(&search, samples);
    kernel_analysis *a = analysis_of(search.found, is_loose, MIN(samples[0]->seconds, samples[SAMPLES - 1]->seconds));
    if (a && (samples[0]->race || samples[SAMPLES - 1]->race)) a = with_race_throughout(a, &search);
    release_samples(samples);
    *seconds += os_now() - start;
    cache->analyses_run += search.tries;

    if (a) keep(cache, key, &search.range, a);
    lock(&cache->monitor);
    end_search(&c->trails, key, search.tries, a);
    unlock(&cache->monitor);
    return a;
}

static void add_sample(analysis_cache *cache, const launch_key *key, kernel_analysis *a) {
    kernel_analysis *dropped[SAMPLES] = {0};
    lock(&cache->monitor);
    note_miss(&cache->contents->trails, key, a, dropped);
    unlock(&cache->monitor);
    release_samples(dropped);
}

/* Takes over the reference. What the larger launch is sure to store, this one may not. */
static kernel_analysis *cut_down(kernel_analysis *larger, const launch_shape *shape) {
    uint64_t units = divide_up(shape->global[larger->footprints->dimension], larger->footprints->unit_items);
    footprints *f = narrow_footprints(larger->footprints, 0, units);
    if (f) f->units = units;
    for (size_t i = 0; f && i < f->region_count; i++) f->regions[i].stored.count = 0;
    kernel_analysis *a = analysis_of(f, true, larger->seconds);
    if (a)
        a->larger = larger;
    else
        analysis_release(larger);
    return a;
}

/* Lists at most two: that of a larger launch, and that with ties. */
static size_t list_families(analysis_cache *cache, const analysis_request *r, const launch_key *key,
                            wider_family *out) {
    cache_contents *c = cache->contents;
    for (uint32_t i = 0; i < r->kernel->info.param_count; i++)
        if (r->args[i].declared) return 0;
    lock(&cache->monitor);
    follow_trend(&c->trend, r, &c->scalars, key);
    size_t count = widen_family(&c->trend, false, r, &c->scalars, out);
    count += widen_family(&c->trend, true, r, &c->scalars, out + count);
    unlock(&cache->monitor);
    return count;
}

static kernel_analysis *recall_wider(analysis_cache *cache, const wider_family *f, const analysis_request *r,
                                     const launch_key *key) {
    box range;
    lock(&cache->monitor);
    entry *e = table_find_range(&cache->contents->table, &f->key, false);
    kernel_analysis *a = e ? e->analysis : NULL;
    if (e) a->references++;
    if (e) entry_range(e, &f->scalars, &range);
    unlock(&cache->monitor);
    if (a) a = cut_down(a, r->shape);
    if (a && f->key.word_count == key->word_count) keep(cache, key, &range, a); /* with ties it is no box */
    return a;
}

static kernel_analysis *find_any_range(analysis_cache *cache, const analysis_request *r, const launch_key *key,
                                       const wider_family *families, size_t count, double *seconds) {
    kernel_analysis *a = NULL;
    for (size_t i = 0; i < count && !a; i++) a = recall_wider(cache, &families[i], r, key);
    if (!a) a = find_range(cache, r, &cache->contents->scalars, key, seconds);
    for (const wider_family *f = families; f < families + count && !a; f++) {
        analysis_release(find_range(cache, &f->request, &f->scalars, &f->key, seconds));
        a = recall_wider(cache, f, r, key);
    }
    return a;
}

/* Only the launch's own analysis can refuse it. */
static kernel_analysis *miss(analysis_cache *cache, const analysis_request *r, const launch_key *key, bool has_range,
                             double *seconds) {
    wider_family families[2];
    bool wants_range = key->value_count && !has_range;
    size_t count = wants_range && !r->wants_tight ? list_families(cache, r, key, families) : 0;
    kernel_analysis *a = wants_range ? find_any_range(cache, r, key, families, count, seconds) : NULL;
    if (a && !(a->is_loose && r->wants_tight)) return a;
    wants_range &= !a;
    analysis_release(a);
    if (!(a = analyse(cache, r, key, seconds))) return NULL;
    keep(cache, key, NULL, a);
    if (wants_range) add_sample(cache, key, a);
    for (size_t i = 0; i < count; i++) add_sample(cache, &families[i].key, a);
    return a;
}

static cache_contents *make_contents(analysis_cache *cache, const analysis_request *r) {
    cache_contents *own = NEW(cache_contents, 1), *other = NULL;
    if (!own) return NULL;
    list_scalars(r->unit, r->kernel, &own->scalars);
    if (atomic_compare_exchange_strong(&cache->contents, &other, own)) return own;
    mem_free(own);
    return other;
}

kernel_analysis *analysis_find(analysis_cache *cache, const analysis_request *request, double *seconds) {
    cache_contents *c = cache->contents;
    if (!c && !(c = make_contents(cache, request))) return NULL;
    launch_key key;
    if (!make_key(&key, request, &c->scalars)) return analyse(cache, request, &key, seconds);
    lock(&cache->monitor);
    entry *e = table_find_range(&c->table, &key, request->wants_tight);
    if (!e) e = table_find_exact(&c->table, &key);
    kernel_analysis *a = e ? e->analysis : NULL;
    if (a) a->references++;
    bool has_range = !a && request->wants_tight && table_find_range(&c->table, &key, false);
    unlock(&cache->monitor);
    return a ? a : miss(cache, request, &key, has_range, seconds);
}

void analysis_release(kernel_analysis *a) {
    if (!a || --a->references) return;
    footprints_release(a->footprints);
    analysis_release(a->larger);
    analysis_release(a->plain);
    mem_free(a);
}

void analysis_cache_release(analysis_cache *cache) {
    cache_contents *c = atomic_exchange(&cache->contents, NULL);
    if (!c) return;
    table_release(&c->table);
    for (size_t i = 0; i < MOST_TRAILS; i++) release_samples(c->trails.items[i].samples);
    for (size_t i = 0; i < MOST_STUDIES; i++) analysis_release(c->studies[i].found);
    mem_free(c);
}

bool name_study(analysis_cache *cache, const analysis_request *request, digest *name) {
    launch_key key;
    if (!make_key(&key, request, &cache->contents->scalars)) return false;
    *name = digest_add((digest){0}, key.words, key.word_count * sizeof *key.words);
    *name = digest_add(*name, key.values, key.value_count * sizeof *key.values);
    return true;
}

/* Its own place, or else the last. */
static size_t place_of_study(const cache_contents *c, digest name) {
    size_t at = 0;
    while (at + 1 < MOST_STUDIES && !digest_equal(c->studies[at].name, name)) at++;
    return at;
}

/* Returns the one that was there. */
static study put_first(cache_contents *c, size_t at, study s) {
    study old = c->studies[at];
    memmove(c->studies + 1, c->studies, at * sizeof s);
    c->studies[0] = s;
    return old;
}

study find_study(analysis_cache *cache, digest name) {
    cache_contents *c = cache->contents;
    study s = {0};
    lock(&cache->monitor);
    size_t at = place_of_study(c, name);
    if (digest_equal(c->studies[at].name, name)) s = put_first(c, at, c->studies[at]);
    if (s.found) s.found->references++;
    unlock(&cache->monitor);
    return s;
}

/* Launches in flight together may all weigh one study, and none of them may undo it. */
void keep_study(analysis_cache *cache, study s, double seconds_spent) {
    cache_contents *c = cache->contents;
    if (s.found) s.found->references++;
    lock(&cache->monitor);
    size_t at = place_of_study(c, s.name);
    if (!c->studies[at].is_done || !digest_equal(c->studies[at].name, s.name)) s = put_first(c, at, s);
    c->study_seconds += seconds_spent;
    unlock(&cache->monitor);
    analysis_release(s.found);
}

double seconds_of_studies(analysis_cache *cache) {
    lock(&cache->monitor);
    double seconds = cache->contents->study_seconds;
    unlock(&cache->monitor);
    return seconds;
}

kernel_analysis *analysis_of_contents(analysis_cache *cache, const analysis_request *r) {
    cache->analyses_run++;
    return analysis_of(find_footprints(r->unit, r->kernel, r->shape, r->args, r->region_count), false, 0);
}
