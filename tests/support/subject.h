/* A kernel with its cache of analyses, for the tests that ask it about one launch after another. */
#pragma once

#include "lang/footprint/cache.h"
#include "support.h"

enum { ARRAYS = 3, FEW = 10, TABLE = 1024 };

/* Each kernel here is k(a, b, d, k, j, n): three arrays of ints, and three scalars. */
typedef struct subject {
    unit *unit;
    launch_shape shape;
    argument_view args[ARRAYS + 3];
    int k, j, n;
    analysis_cache cache;
} subject;

static inline void compile(subject *s, const char *text) {
    s->unit = unit_preprocess(&(source){"k.cl", text, strlen(text), .device_macros = ""});
    if (!s->unit || unit_analyse(s->unit, true)) fail_msg("%s in %s", yoke_error(), text);
}

static inline void resize(subject *s, uint64_t width, uint64_t height, int64_t elements) {
    s->shape = (launch_shape){height > 1 ? 2 : 1, {width, height, 1}, .local = {1, 1, 1}};
    for (int i = 0; i < ARRAYS; i++) s->args[i] = (argument_view){i, .bytes = 4 * elements};
    const int *values[] = {&s->k, &s->j, &s->n};
    for (int i = 0; i < 3; i++) s->args[ARRAYS + i] = (argument_view){-1, .bytes = 4, .value = values[i]};
}

static inline void open_typed(subject *s, const char *type, const char *body, uint64_t width, uint64_t height,
                              int64_t elements) {
    char text[4096];
    snprintf(text, sizeof text,
             "typedef %s T;\nkernel void k(global int *a, global int *b, global const int *d, T k, T j, T n) {\n"
             "T i = get_global_id(0), y = get_global_id(1);\n%s }",
             type, body);
    *s = (subject){.n = (int)width};
    compile(s, text);
    resize(s, width, height, elements);
}

static inline void open_subject(subject *s, const char *body, uint64_t width, uint64_t height, int64_t elements) {
    open_typed(s, "int", body, width, height, elements);
}

/* Returns how many analyses it took. */
static inline uint64_t close_subject(subject *s) {
    uint64_t count = s->cache.analyses_run;
    analysis_cache_release(&s->cache);
    unit_release(s->unit);
    return count;
}

static inline kernel_analysis *find(subject *s, bool wants_tight) {
    double seconds = 0;
    return analysis_find(&s->cache,
                         &(analysis_request){s->unit, s->unit->kernels.items, &s->shape, s->args, ARRAYS, wants_tight},
                         &seconds);
}

/* Returns whether the answer was loose. */
static inline bool launch(subject *s, bool wants_tight) {
    kernel_analysis *a = find(s, wants_tight);
    bool is_loose = a && a->is_loose;
    if (!a) fail_msg("%s", yoke_error());
    analysis_release(a);
    assert_false(is_loose && wants_tight);
    return is_loose;
}

static inline bool is_padded(const footprints *f) {
    for (const region_footprint *r = f->regions; r < f->regions + f->region_count; r++)
        if (r->reach.start < 0 || r->reach.end > r->size) return true;
    return false;
}

typedef struct finding {
    char text[512];
    bool is_padded;
} finding;

static inline finding finding_of(const footprints *f) {
    finding v = {.is_padded = f && is_padded(f)};
    snprintf(v.text, sizeof v.text, "%d %s", f ? YOKE_OK : yoke_error_status(),
             !f           ? yoke_error()
             : f->warning ? f->warning
                          : "");
    return v;
}

static inline finding own_finding(const subject *s) {
    footprints *f = find_footprints(s->unit, s->unit->kernels.items, &s->shape, s->args, ARRAYS);
    finding v = finding_of(f);
    footprints_release(f);
    return v;
}

/* Returns whether the launch is accepted, with no warning and no padding. */
static inline bool is_clean(subject *s) {
    kernel_analysis *a = find(s, false);
    finding cached = finding_of(a ? a->footprints : NULL), own = own_finding(s);
    analysis_release(a);
    assert_string_equal(cached.text, own.text);
    assert_int_equal(cached.is_padded, own.is_padded);
    return same_text(own.text, "0 ") && !own.is_padded;
}

static inline void expect_few(subject *s, const char *what) {
    uint64_t count = close_subject(s);
    print_message("%3" PRIu64 " analyses: %.90s\n", count, what);
    assert_in_range(count, 1, FEW);
}
