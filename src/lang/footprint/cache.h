/* The footprints that a kernel's launches have needed, kept so that the next launch need not analyse again. */
#pragma once

#include "base/thread.h"
#include "lang/footprint/footprint.h"

/* The bytes of a region, from its start, outside which a launch reads and writes nothing. Both lie inside it. */
typedef struct region_hull {
    byte_range touched, written;
} region_hull;

/* Footprints that hold for one launch, or for a range of its scalars. It never changes. */
typedef struct kernel_analysis {
    atomic_uint references;
    uint64_t id; /* no two in a process have the same; never 0 */
    footprints *footprints;
    bool is_loose;                  /* it holds for a range of scalars, and one launch's own footprints may be better */
    double seconds;                 /* that analysing one such launch takes */
    struct kernel_analysis *larger; /* that it is cut from, and points into; or NULL */
    const char *race;               /* the warning of one, for which it runs whole; or NULL */
    struct kernel_analysis *plain;  /* then, what it would be without that, which it points into */
    region_hull hulls[];
} kernel_analysis;

typedef struct analysis_request {
    const unit *unit;
    const unit_kernel *kernel;
    const launch_shape *shape;
    const argument_view *args;
    size_t region_count;
    bool wants_tight; /* a loose one will not do */
} analysis_request;

/* One kernel's, of one unit. All zeros is empty. Any thread may use it. */
typedef struct analysis_cache {
    monitor monitor;
    struct cache_contents *_Atomic contents;
    _Atomic uint64_t analyses_run; /* with those that were refused, or proved no range */
} analysis_cache;

/* Gives a reference, and adds the time that it spent analysing to *seconds. Fails as find_footprints() does. */
kernel_analysis *analysis_find(analysis_cache *cache, const analysis_request *request, double *seconds);
kernel_analysis *analysis_from(footprints *f); /* takes them over, even if it fails */
void analysis_release(kernel_analysis *a);     /* NULL is fine */
void analysis_cache_release(analysis_cache *cache);

/* ---- After analysis_find(), for arrays that hold indices ---- */

/* What is remembered of a launch together with the contents of its arrays. */
typedef struct study {
    digest name;
    kernel_analysis *found; /* or NULL */
    bool is_done;
    double forgone_seconds; /* that launches would have gained by it so far */
} study;

/* The launch's part of a name, to which the caller adds what stands for the contents. False if it has none. */
bool name_study(analysis_cache *cache, const analysis_request *request, digest *name);
study find_study(analysis_cache *cache, digest name); /* gives a reference. All zeros if it is not known */
void keep_study(analysis_cache *cache, study s, double seconds_spent); /* takes a reference of its own */
double seconds_of_studies(analysis_cache *cache);

/* For arguments with `contents`. It is not kept. Fails as find_footprints() does. */
kernel_analysis *analysis_of_contents(analysis_cache *cache, const analysis_request *request);
