#include "lang/footprint/cache.h"

#include "base/os.h"

/* All that the footprints depend on. Addresses are no part of it: only how arrays overlap. */
static digest key_of(const analysis_request *r, bool *may_keep) {
    digest key = digest_add((digest){0}, r->shape, sizeof *r->shape);
    for (uint32_t i = 0; i < r->kernel->info.param_count; i++) {
        const argument_view *arg = &r->args[i];
        const yoke_declaration *d = arg->declared;
        if (d && d->range) *may_keep = false; /* its answers may differ next time */
        if (d) key = digest_add(key, (uint64_t[]){d->output_only, d->per_item, d->halo, d->reduction}, 32);
        if (!arg->value)
            key = digest_add(key, (int64_t[]){arg->region, arg->offset, arg->bytes, arg->read_only}, 32);
        else if (r->unit->followed && value_matters(r->unit, r->kernel, i))
            key = digest_add(key, arg->value, (size_t)arg->bytes);
    }
    return key;
}

static byte_range inside(byte_range part, int64_t size) {
    part = (byte_range){MAX(part.start, 0), MIN(part.end, size)};
    return part.start < part.end ? part : (byte_range){0, 0};
}

static region_hull hull_of(region_footprint f, uint64_t units) {
    byte_range touched = inside(f.reach, f.size);
    f.reads.count = 0;
    bool commits_gaps = f.class == CLASS_MERGED || f.class == CLASS_REDUCED;
    return (region_hull){touched, commits_gaps ? touched : inside(reach_of(&f, 0, units), f.size)};
}

static kernel_analysis *analyse(const analysis_request *r) {
    static _Atomic uint64_t ids;
    double start = os_now();
    footprints *f = find_footprints(r->unit, r->kernel, r->shape, r->args, r->region_count);
    kernel_analysis *a = f ? mem_zeroed(1, sizeof *a + r->region_count * sizeof *a->hulls) : NULL;
    if (!a) return footprints_release(f), NULL;
    *a = (kernel_analysis){1, ++ids, f, .seconds = os_now() - start};
    for (size_t i = 0; i < r->region_count; i++) a->hulls[i] = hull_of(f->regions[i], f->units);
    return a;
}

/* Returns what was at that place. */
static kernel_analysis *put_first(analysis_cache *cache, struct cached_analysis entry, size_t at) {
    kernel_analysis *displaced = cache->entries[at].analysis;
    memmove(&cache->entries[1], &cache->entries[0], at * sizeof entry);
    cache->entries[0] = entry;
    entry.analysis->references++;
    return displaced;
}

kernel_analysis *analysis_find(analysis_cache *cache, const analysis_request *request, double *seconds) {
    bool may_keep = true;
    digest key = key_of(request, &may_keep);
    kernel_analysis *a = NULL;
    lock(&cache->monitor);
    for (size_t i = 0; may_keep && i < ANALYSES_KEPT && cache->entries[i].analysis && !a; i++)
        if (digest_equal(cache->entries[i].key, key)) a = put_first(cache, cache->entries[i], i);
    unlock(&cache->monitor);
    if (a || !(a = analyse(request))) return a;
    *seconds += a->seconds;
    if (!may_keep) return a;
    lock(&cache->monitor);
    kernel_analysis *oldest = put_first(cache, (struct cached_analysis){key, a}, ANALYSES_KEPT - 1);
    unlock(&cache->monitor);
    analysis_release(oldest);
    return a;
}

void analysis_release(kernel_analysis *a) {
    if (!a || --a->references) return;
    footprints_release(a->footprints);
    mem_free(a);
}

void analysis_cache_release(analysis_cache *cache) {
    for (size_t i = 0; i < ANALYSES_KEPT; i++) analysis_release(cache->entries[i].analysis);
}
