/* A scalar that changes does not repeat the analysis, and each launch still gets the finding that its own would give.
 */
#include <pthread.h>

#include "lang/footprint/cache.h"
#include "support/support.h"

enum { ARRAYS = 3, FEW = 10, TABLE = 1024 };

/* Each kernel here is k(a, b, d, k, j, n): three arrays of ints, and three scalars. */
typedef struct subject {
    unit *unit;
    launch_shape shape;
    argument_view args[ARRAYS + 3];
    int k, j, n;
    analysis_cache cache;
} subject;

static void compile(subject *s, const char *text) {
    s->unit = unit_preprocess(&(source){"k.cl", text, strlen(text), .device_macros = ""});
    if (!s->unit || unit_analyse(s->unit, true)) fail_msg("%s in %s", yoke_error(), text);
}

static void resize(subject *s, uint64_t width, uint64_t height, int64_t elements) {
    s->shape = (launch_shape){height > 1 ? 2 : 1, {width, height, 1}, .local = {1, 1, 1}};
    for (int i = 0; i < ARRAYS; i++) s->args[i] = (argument_view){i, .bytes = 4 * elements};
    const int *values[] = {&s->k, &s->j, &s->n};
    for (int i = 0; i < 3; i++) s->args[ARRAYS + i] = (argument_view){-1, .bytes = 4, .value = values[i]};
}

static void open_typed(subject *s, const char *type, const char *body, uint64_t width, uint64_t height,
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

static void open_subject(subject *s, const char *body, uint64_t width, uint64_t height, int64_t elements) {
    open_typed(s, "int", body, width, height, elements);
}

/* Returns how many analyses it took. */
static uint64_t close_subject(subject *s) {
    uint64_t count = s->cache.analyses_run;
    analysis_cache_release(&s->cache);
    unit_release(s->unit);
    return count;
}

static kernel_analysis *find(subject *s, bool wants_tight) {
    double seconds = 0;
    return analysis_find(&s->cache,
                         &(analysis_request){s->unit, s->unit->kernels.items, &s->shape, s->args, ARRAYS, wants_tight},
                         &seconds);
}

/* Returns whether the answer was loose. */
static bool launch(subject *s, bool wants_tight) {
    kernel_analysis *a = find(s, wants_tight);
    bool is_loose = a && a->is_loose;
    if (!a) fail_msg("%s", yoke_error());
    analysis_release(a);
    assert_false(is_loose && wants_tight);
    return is_loose;
}

static bool is_padded(const footprints *f) {
    for (const region_footprint *r = f->regions; r < f->regions + f->region_count; r++)
        if (r->reach.start < 0 || r->reach.end > r->size) return true;
    return false;
}

typedef struct finding {
    char text[512];
    bool is_padded;
} finding;

static finding finding_of(const footprints *f) {
    finding v = {.is_padded = f && is_padded(f)};
    snprintf(v.text, sizeof v.text, "%d %s", f ? YOKE_OK : yoke_error_status(),
             !f           ? yoke_error()
             : f->warning ? f->warning
                          : "");
    return v;
}

static finding own_finding(const subject *s) {
    footprints *f = find_footprints(s->unit, s->unit->kernels.items, &s->shape, s->args, ARRAYS);
    finding v = finding_of(f);
    footprints_release(f);
    return v;
}

/* Returns whether the launch is accepted, with no warning and no padding. */
static bool is_clean(subject *s) {
    kernel_analysis *a = find(s, false);
    finding cached = finding_of(a ? a->footprints : NULL), own = own_finding(s);
    analysis_release(a);
    assert_string_equal(cached.text, own.text);
    assert_int_equal(cached.is_padded, own.is_padded);
    return same_text(own.text, "0 ") && !own.is_padded;
}

static void expect_few(subject *s, const char *what) {
    uint64_t count = close_subject(s);
    print_message("%3" PRIu64 " analyses: %.90s\n", count, what);
    assert_in_range(count, 1, FEW);
}

static void an_index_gets_a_range(void **unused) {
    (void)unused;
    static const struct {
        const char *body;
        int height, step, count;
    } all[] = {
        {"if (y > k && i > k) a[y*n+i] -= a[y*n+k] * a[k*n+i] / a[k*n+k];", 2048, 1, 2048},
        {"y += k + 1, i += k + 1; if (y < n && i < n) a[y*n+i] -= a[y*n+k] * a[k*n+i] / a[k*n+k];", 2048, 1, 2048},
        {"if (i >= n-1-k || y >= n-k) return; a[n*(i+1+k) + y+k] -= b[n*(i+1+k) + k] * a[n*k + y+k];", 2048, 1, 2047},
        {"if (i > k) for (T c = k + 1; c < n; c++) a[i*n+c] -= a[i*n+k] * a[k*n+c];", 1, 1, 2048},
        {"a[y*n+i] = min(a[y*n+i], a[y*n+k] + a[k*n+i]);", 2048, 1, 2048},
        {"a[(k + y) * 2048 + i] = b[(k + y) * 2048 + i];", 16, 16, 128},
        {"a[k * n + i] = b[d[i] + k];", 1, 1, 2048},
        {"for (T t = 0; t < k; t++) a[i] += b[t * n + i];", 1, 1, 2048},
        {"a[(k + 1) % 2 * n + i] = a[k % 2 * n + i];", 1, 1, 5000}};
    for (size_t i = 0; i < 4 * COUNT(all); i++) {
        subject s;
        bool falls = i & 2;
        open_typed(&s, i & 1 ? "uint" : "int", all[i / 4].body, 2048, (uint64_t)all[i / 4].height, 2048L * 2048);
        for (int step = 0; step < all[i / 4].count; step++) {
            s.k = (falls ? all[i / 4].count - 1 - step : step) * all[i / 4].step;
            launch(&s, false);
        }
        expect_few(&s, all[i / 4].body);
    }
}

static void a_launch_that_shrinks_keeps_its_range(void **unused) {
    (void)unused;
    for (int group = 1; group <= 16; group *= 16) {
        subject s;
        open_subject(&s, "y += k + 1, i += k + 1; if (y < n && i < n) a[y*n+i] -= a[y*n+k] * a[k*n+i];", 2048, 2048,
                     2048L * 2048);
        for (s.k = 0; s.k < 2047; s.k++) {
            s.shape.global[0] = s.shape.global[1] = round_up((uint64_t)(2047 - s.k), (uint64_t)group);
            launch(&s, false);
        }
        expect_few(&s, "an elimination that shrinks");
    }
}

static void a_wavefront_gets_a_range(void **unused) {
    (void)unused;
    static const char *const bodies[] = {"a[(j + i) * n + k - j - i] = b[k - j - i];",
                                         "i += j; if (i < n && k - i >= 0) a[i * n + k - i] = b[k - i];"};
    for (int is_guarded = 0; is_guarded < 2; is_guarded++) {
        subject s;
        open_subject(&s, bodies[is_guarded], 2048, 1, 2048L * 2048);
        s.args[1].bytes = 4L * s.n;
        for (s.k = 0; s.k < 2 * s.n - 1; s.k++) {
            s.j = MAX(s.k - s.n + 1, 0);
            s.shape.global[0] = round_up((uint64_t)(MIN(s.k + 1, s.n) - s.j), is_guarded ? 64 : 1);
            launch(&s, false);
        }
        s.j = s.k = s.n; /* one row too many */
        assert_true(is_guarded || !find(&s, false));
        assert_in_range(close_subject(&s), 1, 200);
    }
}

/* Here the smaller launch reaches further, and the larger one stores what the smaller leaves alone. */
static void a_smaller_launch_is_not_taken_for_a_larger(void **unused) {
    (void)unused;
    subject s;
    open_subject(&s, "a[i + k + 2 * (1024 - get_global_size(0))] = 1;", 1024, 1, 1100);
    for (s.k = 0; s.k < 8; s.k++) launch(&s, false);
    s.shape.global[0] = 512;
    assert_null(find(&s, false));
    close_subject(&s);

    open_subject(&s, "if (k < 100) b[i] = 1; a[y * 64 + i] = k;", 64, 64, 4096);
    for (s.k = 0; s.k < 8; s.k++) launch(&s, false);
    s.shape.global[0] = s.shape.global[1] = 32;
    kernel_analysis *a = find(&s, false);
    span_list up, down;
    assert_true(a->is_loose && a->footprints->units == 32);
    spans_to_upload(a->footprints->regions, 0, 32, &up);
    spans_to_download(a->footprints->regions, 0, 32, &down);
    assert_int_equal(bytes_in(&up), bytes_in(&down));
    analysis_release(a);
    close_subject(&s);
}

static void sort(subject *s, bool wants_tight) {
    for (s->k = 2; s->k <= 1 << 24; s->k *= 2)
        for (s->j = s->k / 2; s->j; s->j /= 2) launch(s, wants_tight);
}

#define EXCHANGE "int p = a[i], q = a[l]; if ((p > q) == ((i & k) == 0)) a[i] = q, a[l] = p;"

static void a_sort_gets_a_range(void **unused) {
    (void)unused;
    static const char *const all[] = {"T l = i ^ j; if (l <= i) return;" EXCHANGE,
                                      "i = 2 * i - (i & (j - 1)); T l = i + j;" EXCHANGE};
    for (size_t i = 0; i < 2 * COUNT(all); i++) {
        subject s;
        open_typed(&s, i & 1 ? "uint" : "int", all[i / 2], 1 << 24 >> i / 2, 1, 1 << 24);
        sort(&s, false);
        expect_few(&s, all[i / 2]);
    }
}

static void a_seed_or_a_count_is_tight(void **unused) {
    (void)unused;
    static const char *const all[] = {"int x = b[i]; for (int t = 0; t < k; t++) x = x * x + 1; a[i] = x;",
                                      "uint h = (i ^ k) * 2654435761u; h ^= h >> 15; a[i] = h & 1 ? b[i] : -b[i];",
                                      "uint h = (i + k) * 2654435761u; atomic_inc(&a[(h >> 7) % n]);",
                                      "if (d[i] == k) for (int e = b[i]; e < b[i] + 5; e++) a[d[e]] = k + 1;"};
    for (size_t i = 0; i < 2 * COUNT(all); i++) {
        subject s;
        open_subject(&s, all[i / 2], 4096, 1, 4096);
        for (unsigned step = 1; step < 1000; step++) {
            s.k = (int)(i & 1 ? step * 2654435761U >> 1 : step);
            launch(&s, true);
        }
        expect_few(&s, all[i / 2]);
    }
}

/* Returns how many analyses a thousand values of the real k take. */
static uint64_t analyses_for_reals(const char *body, bool wants_tight) {
    subject s;
    open_typed(&s, "float", body, 4096, 1, 4096);
    for (int step = 0; step < 1000; step++) {
        memcpy(&s.k, &(float){0.25f + 0.0007f * (float)step}, sizeof s.k);
        launch(&s, wants_tight);
    }
    return close_subject(&s);
}

static void a_real_counts_only_if_it_makes_an_address(void **unused) {
    (void)unused;
    assert_int_equal(analyses_for_reals("a[(int)i] = b[(int)i] * k + i * k;", true), 1);
    assert_int_equal(analyses_for_reals("atomic_inc(a + clamp((int)(d[(int)i] * k), 0, 9));", true), 1);
    assert_int_equal(analyses_for_reals("T z = i * k; while (z < 9000) z = z * z + k + 1, a[(int)i]++;", true), 1);
    assert_in_range(analyses_for_reals("a[get_global_id(0)] = b[(int)(i * k)];", false), 2, FEW);
}

static void footprints_follow_a_real_that_changes(void **unused) {
    (void)unused;
    subject s;
    open_typed(&s, "float", "a[get_global_id(0)] = b[(int)(i * k)];", 4096, 1, 4096);
    for (int step = 0; step < 32; step++) {
        int sixteenths = 1 + step % 16;
        memcpy(&s.k, &(float){(float)sixteenths / 16}, sizeof s.k);
        kernel_analysis *a = find(&s, true);
        assert_non_null(a);
        assert_in_range(a->footprints->regions[1].reach.end / 4, 4095 * sixteenths / 16 + 1, 256 * sixteenths + 1);
        analysis_release(a);
    }
    close_subject(&s);
}

static void members_and_lanes_get_ranges(void **unused) {
    (void)unused;
    struct {
        float time;
        short flag;
        long row;
        int table[4];
    } members = {0};
    int lanes[4] = {0, 64};
    subject s = {0};
    compile(&s, SOURCE(
                    typedef struct {
                        float time;
                        short flag;
                        long row;
                        int table[4];
                    } S;
                    kernel void k(global int *a, global int *b, global int *d, S s, int4 v, int n) {
                        int i = get_global_id(0);
                        a[s.row * v.y + i] = b[v.x + s.table[1] + i];
                    }));
    resize(&s, 64, 1, 6400);
    s.args[ARRAYS] = (argument_view){-1, .bytes = sizeof members, .value = &members};
    s.args[ARRAYS + 1] = (argument_view){-1, .bytes = sizeof lanes, .value = lanes};
    for (; members.row < 100; members.row++, members.time++, lanes[0]++) assert_true(is_clean(&s));
    assert_in_range(s.cache.analyses_run, 1, FEW);
    assert_false(is_clean(&s));
    members.row = 5, members.table[1] = 6400;
    assert_false(is_clean(&s));
    close_subject(&s);
}

static void a_value_with_many_integers_still_counts(void **unused) {
    (void)unused;
    int table[64] = {0};
    subject s = {0};
    compile(&s, SOURCE(
                    typedef struct { int p[32], q[32]; } S;
                    kernel void k(global int *a, global int *b, global int *d, S s, int j, int n) {
                        a[s.q[9] + j + get_global_id(0)] = 1;
                    }));
    resize(&s, 64, 1, 200);
    s.args[ARRAYS] = (argument_view){-1, .bytes = sizeof table, .value = table};
    for (; s.j < 100; s.j++) assert_true(is_clean(&s));
    s.j = 50, table[41] = 100;
    assert_false(is_clean(&s));
    close_subject(&s);
}

/* Each is fine for k from 10 to 30, which gets a range if it can, and not at `bad`. */
static void a_range_hides_no_stray(void **unused) {
    (void)unused;
    static const struct {
        const char *body;
        int bad;
    } all[] = {{"a[i + k] = 1;", 37},
               {"a[i + k] = 1;", -1},
               {"a[i] = b[i + k];", 37},
               {"if (d[i]) a[i + k] = 1;", 37},
               {"a[k == 35 ? 100 : i] = 1;", 35},
               {"a[i * (k / 31 + 1)] = 1;", 31},
               {"a[i + (k & 32) * 2] = 1;", 32},
               {"for (int t = 0; t < k; t++) a[i + t] = 1;", 38},
               {"a[d[i] * k + i + 50] = 1;", 0},
               {"a[(d[i] & k) + i + 50] = 1;", 0},
               {"a[d[i] % k + i + 50] = 1;", 1},
               {"a[(k ? d[i] : 0) + i + 50] = 1;", 0},
               {"int x = d[i]; a[x - x * k + i + 50] = 1;", 1},
               {"int x = d[i]; a[x - (k < 5 ? x : 0) + i + 50] = 1;", 4},
               {"int x = d[i], z = x; for (int t = 1; t < k; t *= 2) x -= z; a[x + i + 50] = 1;", 2},
               {"uint x = d[i]; if (x < k) a[x / 4 + i + 50] = 1;", 3},
               {"int p[2] = {0, d[i]}; a[p[k > 0] + i + 50] = 1;", 0},
               {"if (k > 5) return; a[i + 50] = 1;", 5},
               {"if (k > 30) ((global int *)d)[i] = 1;", 31}};
    for (size_t i = 0; i < COUNT(all); i++) {
        subject s;
        open_subject(&s, all[i].body, 64, 1, 100);
        s.args[2].read_only = true;
        for (s.k = 10; s.k <= 30; s.k++) assert_true(is_clean(&s));
        for (s.k = 30; s.k >= 10; s.k--) assert_true(is_clean(&s));
        s.k = all[i].bad;
        if (is_clean(&s)) fail_msg("%s is clean", all[i].body);
        for (s.k = -3; s.k < 70; s.k++) is_clean(&s);
        close_subject(&s);
    }
}

static void an_overrun_is_refused_in_the_same_words(void **unused) {
    (void)unused;
    subject s;
    open_subject(&s, "a[i + k] = 1;", 64, 1, 1000);
    for (s.k = 0; s.k <= 936; s.k++) launch(&s, false);
    assert_in_range(s.cache.analyses_run, 1, FEW);
    assert_null(find(&s, false));
    assert_int_equal(yoke_error_status(), YOKE_ERROR_BOUNDS);
    assert_contains(yoke_error(), "k.cl:4: kernel 'k' writes a[1000], but 'a' holds 1000 elements (work-item 63).");
    s.k = 936;
    s.args[0].bytes -= 4;
    assert_null(find(&s, false));
    close_subject(&s);
}

static void a_merge_of_runs_gets_a_range(void **unused) {
    (void)unused;
    subject s;
    open_subject(&s,
                 SOURCE(
                     int left = d[i / 4] + i % 4 * k, right = left + k / 2, l = 0, r = 0, done = 0; while (true) {
                         a[left + done++] = 1;
                         bool more_left = l + 1 < k / 2, more_right = r + 1 < k / 2 && right + r < d[i / 4 + 1];
                         if (more_left && (!more_right || b[left + l + 1] < b[right + r + 1]))
                             l++;
                         else if (more_right)
                             r++;
                         else
                             break;
                     }),
                 4096, 1, 65552);
    for (s.k = 8; s.k <= 1 << 16; s.k *= 2) launch(&s, false);
    expect_few(&s, "a merge");
}

static void a_second_pass_analyses_nothing(void **unused) {
    (void)unused;
    subject s;
    open_subject(&s, "i = i / j * 2 * j + i % j; int l = i + j;" EXCHANGE, 1 << 23, 1, 1 << 24);
    sort(&s, true);
    uint64_t first = s.cache.analyses_run;
    assert_in_range(first, 1, 330); /* for 300 launches */
    sort(&s, true);
    sort(&s, false);
    assert_int_equal(close_subject(&s), first);

    open_subject(&s, "a[i + k] += a[i + k + get_global_size(0)];", 1, 1, 4096);
    for (int pass = 0; pass < 2; pass++)
        for (s.k = 0; s.k < TABLE; s.k++) {
            s.shape.global[0] = (uint64_t)(TABLE - s.k);
            launch(&s, false);
        }
    assert_int_equal(close_subject(&s), TABLE);
}

static void a_loose_answer_has_a_tight_one(void **unused) {
    (void)unused;
    subject s;
    open_subject(&s, "a[i + k] = 1;", 64, 1, 10000);
    for (s.k = 0; s.k < 100; s.k++) assert_int_equal(launch(&s, false), s.k >= 2);
    kernel_analysis *tight = find(&s, true), *again = find(&s, true);
    assert_ptr_equal(tight, again);
    assert_int_equal(tight->hulls[0].written.start, 400);
    assert_int_equal(tight->hulls[0].written.end, 656);
    analysis_release(again);
    for (s.k = 0; s.k < 3 * TABLE; s.k++) launch(&s, true); /* the table turns over */
    uint64_t before = s.cache.analyses_run;
    for (s.k = 0; s.k < 2 * TABLE; s.k++) launch(&s, true);
    assert_in_range(close_subject(&s) - before, TABLE, 2 * TABLE);
    assert_int_equal(tight->footprints->regions[0].class, CLASS_WINDOW); /* it outlives the cache */
    analysis_release(tight);
}

static void a_stride_that_halves_becomes_a_window(void **unused) {
    (void)unused;
    subject s;
    open_subject(&s, "a[i ^ j] = 1;", 1 << 20, 1, 1 << 20);
    for (s.j = 1 << 19; s.j > 4; s.j /= 2) launch(&s, false);
    kernel_analysis *a = find(&s, true);
    assert_int_equal(a->footprints->regions[0].class, CLASS_WINDOW);
    analysis_release(a);
    expect_few(&s, "a stride that halves");
}

static void own_element(void *user, uint64_t first, uint64_t end, uint64_t range[2]) {
    (void)user;
    range[0] = first;
    range[1] = end;
}

static void a_callback_is_asked_each_time(void **unused) {
    (void)unused;
    subject s;
    open_subject(&s, "a[d[i]] = 1;", 64, 1, 64);
    s.args[0].declared = &(yoke_declaration){.range = own_element};
    for (int i = 0; i < 5; i++) launch(&s, false);
    assert_int_equal(close_subject(&s), 5);
}

static void *launch_many(void *user) {
    subject *shared = user, own = {.unit = shared->unit};
    resize(&own, 64, 1, 1000);
    for (own.k = 0; own.k < 1000; own.k++) {
        double seconds = 0;
        analysis_request r = {own.unit, own.unit->kernels.items, &own.shape, own.args, ARRAYS, own.k % 3 == 0};
        kernel_analysis *a = analysis_find(&shared->cache, &r, &seconds);
        bool is_right = own.k > 936 ? !a : a && a->hulls[0].written.end >= 4L * (own.k + 64);
        analysis_release(a);
        if (!is_right) return user;
    }
    return NULL;
}

static void threads_share_a_cache(void **unused) {
    (void)unused;
    subject s;
    pthread_t threads[4];
    void *failed[COUNT(threads)];
    open_subject(&s, "a[i + k] = 1;", 64, 1, 1000);
    for (size_t i = 0; i < COUNT(threads); i++) assert_false(pthread_create(&threads[i], NULL, launch_many, &s));
    for (size_t i = 0; i < COUNT(threads); i++) pthread_join(threads[i], &failed[i]);
    for (size_t i = 0; i < COUNT(threads); i++) assert_null(failed[i]);
    close_subject(&s);
}

/* Random kernels, which are also run here:
 *     x = START; for (t = 0; t < ROUNDS; t++) { if (LESS < MORE) a[WRITTEN] = b[READ]; x = NEXT; } */
enum { ITEMS = 16, ELEMENTS = 128, MOST_ROUNDS = 200, DEPTH = 3, NODES = 2 << DEPTH };
enum { START, ROUNDS, LESS, MORE, WRITTEN, READ, NEXT, EXPRESSIONS };
enum {
    I,
    K,
    J,
    N,
    DATUM,
    X,
    T,
    VARIABLES,
    NUMBER = VARIABLES,
    ADD,
    SUB,
    MUL,
    DIV,
    REM,
    AND,
    OR,
    XOR,
    SHR,
    LEAST,
    PICK
};

/* Node p's operands are nodes 2p and 2p + 1. */
typedef struct expression {
    int kinds[NODES], numbers[NODES];
} expression;

typedef struct random_kernel {
    bool is_signed, is_undefined;
    expression parts[EXPRESSIONS];
    int64_t variables[VARIABLES];
    bool reads[ITEMS][ELEMENTS], writes[ITEMS][ELEMENTS], strays;
    bool had_wider_range;
} random_kernel;

static unsigned short seed[3];
static int below(int limit) { return (int)(nrand48(seed) % limit); }

static void make_node(expression *e, size_t p, int depth, int variables) {
    static const int numbers[] = {0, 1, 1, 2, 3, 4, 7, 8, 16, 31, 60}, usual[] = {ADD, ADD, ADD, SUB, MUL};
    e->numbers[p] = numbers[below(COUNT(numbers))];
    if (!depth || !below(4)) {
        e->kinds[p] = !below(4) ? NUMBER : below(2) ? below(K + 1) : below(variables);
        return;
    }
    e->kinds[p] = below(2) ? usual[below(COUNT(usual))] : ADD + below(PICK - ADD + 1);
    make_node(e, 2 * p, depth - 1, variables);
    make_node(e, 2 * p + 1, depth - 1, variables);
}

static void print_node(FILE *out, const expression *e, size_t p) {
    static const char *const names[] = {"i", "k", "j", "n", "v", "x", "t",  "",  "+", "-",
                                        "*", "/", "%", "&", "|", "^", ">>", ",", ":"};
    int kind = e->kinds[p];
    if (kind == NUMBER) fprintf(out, "(T)%d", e->numbers[p]);
    if (kind < NUMBER) fputs(names[kind], out);
    if (kind <= NUMBER) return;
    fprintf(out, kind == PICK ? "(k > %d ? " : kind == LEAST ? "min(" : "(", e->numbers[p]);
    print_node(out, e, 2 * p);
    fprintf(out, " %s ", names[kind]);
    print_node(out, e, 2 * p + 1);
    fputs(")", out);
}

static char *make_kernel(random_kernel *r) {
    static const char *const before[] = {
        "T v = d[i], x = ", "; for (T t = 0; t < ", "; t++) { if (", " < ", ") a[", "] = b[", "]; x = "};
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    r->is_signed = below(2);
    for (int i = 0; i < EXPRESSIONS; i++) {
        expression *e = &r->parts[i];
        make_node(e, 1, below(i == ROUNDS ? 2 : DEPTH + 1), i <= ROUNDS ? X : VARIABLES);
        if (i == ROUNDS && below(2)) e->kinds[1] = NUMBER, e->numbers[1] = 1;
        fputs(before[i], out);
        print_node(out, e, 1);
    }
    fputs("; }", out);
    fclose(out);
    return text;
}

static int64_t compute(random_kernel *r, const expression *e, size_t p) {
    static const operation ops[] = {OP_ADD, OP_SUB, OP_MUL, OP_DIV, OP_REM, OP_AND, OP_OR, OP_XOR, OP_SHR};
    int kind = e->kinds[p];
    if (kind <= NUMBER) return kind == NUMBER ? e->numbers[p] : r->variables[kind];
    if (kind == PICK) return compute(r, e, 2 * p + (r->variables[K] <= e->numbers[p]));
    int64_t a = compute(r, e, 2 * p), b = compute(r, e, 2 * p + 1), result = 0;
    if (kind == LEAST) return MIN(a, b);
    r->is_undefined |= !fold_integers(ops[kind - ADD], integer_type(4, r->is_signed), a, b, &result);
    if (r->is_signed && kind <= MUL) r->is_undefined |= result != (kind == ADD ? a + b : kind == SUB ? a - b : a * b);
    return result;
}

static void touch(random_kernel *r, bool *elements, int part) {
    int64_t at = compute(r, &r->parts[part], 1);
    if (at >= 0 && at < ELEMENTS)
        elements[at] = true;
    else
        r->strays = true;
}

static void run_kernel(random_kernel *r, const subject *s) {
    const type *t = integer_type(4, r->is_signed);
    int64_t *v = r->variables;
    memset(r->reads, 0, sizeof r->reads);
    memset(r->writes, 0, sizeof r->writes);
    r->is_undefined = r->strays = false;
    v[K] = wrap_integer(t, s->k), v[J] = wrap_integer(t, s->j), v[N] = s->n;
    for (v[I] = 0; v[I] < (int64_t)s->shape.global[0]; v[I]++) {
        v[DATUM] = below(20);
        v[X] = compute(r, &r->parts[START], 1);
        int64_t rounds = compute(r, &r->parts[ROUNDS], 1);
        r->is_undefined |= rounds > MOST_ROUNDS;
        for (v[T] = 0; v[T] < rounds && !r->is_undefined; v[T]++) {
            if (compute(r, &r->parts[LESS], 1) < compute(r, &r->parts[MORE], 1)) {
                touch(r, r->writes[v[I]], WRITTEN);
                touch(r, r->reads[v[I]], READ);
            }
            v[X] = compute(r, &r->parts[NEXT], 1);
        }
    }
}

static bool holds(byte_range r, int64_t element) { return r.start <= 4 * element && 4 * element + 4 <= r.end; }

static bool spans_hold(const span_list *spans, int64_t element) {
    for (const span *s = spans->items; s < spans->items + spans->count; s++)
        for (int64_t row = 0, start = s->start; row < s->rows; row++, start += s->pitch)
            if (holds((byte_range){start, start + s->length}, element)) return true;
    return false;
}

static bool covers_element(const random_kernel *r, const kernel_analysis *a, int64_t e) {
    const footprints *f = a->footprints;
    const region_footprint *written = &f->regions[0];
    uint64_t writer = UINT64_MAX;
    span_list spans;
    for (uint64_t i = 0; i < ITEMS; i++) {
        uint64_t u = i / f->unit_items;
        if (r->reads[i][e]) spans_to_upload(&f->regions[1], u, u + 1, &spans);
        if (r->reads[i][e] && !(spans_hold(&spans, e) && holds(a->hulls[1].touched, e))) return false;
        if (!r->writes[i][e]) continue;
        spans_to_download(written, u, u + 1, &spans);
        if (!spans_hold(&spans, e) || !holds(a->hulls[0].written, e)) return false;
        if (written->class == CLASS_WINDOW && writer != UINT64_MAX && writer != u) return false;
        writer = u;
    }
    for (size_t i = 0; i < written->stored.count; i++)
        if (holds(written->stored.items[i], e) && writer == UINT64_MAX) return false;
    return true;
}

/* A range may prove that an access stays inside, where the launch's own analysis pads to be safe. */
static bool answers_rightly(random_kernel *r, subject *s) {
    kernel_analysis *a = find(s, false);
    finding cached = finding_of(a ? a->footprints : NULL), own = own_finding(s);
    bool is_right = same_text(cached.text, own.text);
    run_kernel(r, s);
    r->had_wider_range = a && a->larger;
    if (a && !r->is_undefined) {
        is_right &= cached.is_padded == own.is_padded || (own.is_padded && !r->strays);
        for (int e = 0; e < ELEMENTS; e++) is_right &= covers_element(r, a, e);
    }
    analysis_release(a);
    return is_right;
}

static int random_value(void) {
    static const int far[] = {INT32_MIN, -100, 127, 128, 255, 1 << 16, 1 << 30, INT32_MAX};
    return !below(8) ? far[below(COUNT(far))] : below(below(2) ? 12 : 140) - 3;
}

static char *open_random(random_kernel *r, subject *s) {
    char *body = make_kernel(r);
    open_typed(s, r->is_signed ? "int" : "uint", body, ITEMS, 1, ELEMENTS);
    return body;
}

static void random_kernels_get_their_own_findings(void **unused) {
    (void)unused;
    enum { KERNELS = 600, LAUNCHES = 24 };
    int served = 0;
    for (int i = 0; i < KERNELS; i++) {
        random_kernel r;
        subject s;
        char *body = open_random(&r, &s);
        int k_step = below(2) ? 1 : -1, j_step = below(3) ? 0 : 1;
        s.k = 3 + below(20), s.j = below(8);
        for (int launch = 0; launch < LAUNCHES; launch++) {
            s.k = launch < 3 ? s.k + k_step : random_value();
            if (j_step) s.j = launch < 3 ? s.j + j_step : random_value();
            if (!answers_rightly(&r, &s)) fail_msg("k = %d, j = %d, signed %d: %s", s.k, s.j, r.is_signed, body);
            uint64_t before = s.cache.analyses_run;
            kernel_analysis *a = find(&s, false);
            served += a && a->is_loose && s.cache.analyses_run == before;
            analysis_release(a);
        }
        close_subject(&s);
        free(body);
    }
    print_message("%d of %d launches had a loose range\n", served, KERNELS * LAUNCHES);
    assert_true(served > KERNELS); /* or this would test little */
}

/* The scalars and the size move along a line, and then jump about on it, and at last off it. */
static void random_kernels_in_step_get_their_own_findings(void **unused) {
    (void)unused;
    enum { KERNELS = 600, LAUNCHES = 24 };
    int served = 0;
    for (int i = 0; i < KERNELS; i++) {
        random_kernel r;
        subject s;
        char *body = open_random(&r, &s);
        int k = 8 + below(8), j = 8 + below(8), k_step = below(5) - 2, j_step = below(3) - 1, size_step = below(3) - 1;
        for (int launch = 0; launch < LAUNCHES; launch++) {
            int t = launch < 7 ? launch : below(2) ? below(ITEMS) : random_value() % 1000;
            s.k = k + k_step * t, s.j = j + j_step * t + (launch > 20);
            s.shape.global[0] = (uint64_t)CLAMP(size_step > 0 ? 1 + t : ITEMS + size_step * t, 1, ITEMS);
            if (!answers_rightly(&r, &s))
                fail_msg("launch %d, k = %d, j = %d, signed %d: %s", launch, s.k, s.j, r.is_signed, body);
            served += r.had_wider_range;
        }
        close_subject(&s);
        free(body);
    }
    print_message("%d of %d launches had a wider family's range\n", served, KERNELS * LAUNCHES);
    assert_true(served > KERNELS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_index_gets_a_range),
                                       cmocka_unit_test(a_launch_that_shrinks_keeps_its_range),
                                       cmocka_unit_test(a_smaller_launch_is_not_taken_for_a_larger),
                                       cmocka_unit_test(a_wavefront_gets_a_range),
                                       cmocka_unit_test(a_sort_gets_a_range),
                                       cmocka_unit_test(a_seed_or_a_count_is_tight),
                                       cmocka_unit_test(a_real_counts_only_if_it_makes_an_address),
                                       cmocka_unit_test(footprints_follow_a_real_that_changes),
                                       cmocka_unit_test(members_and_lanes_get_ranges),
                                       cmocka_unit_test(a_value_with_many_integers_still_counts),
                                       cmocka_unit_test(a_range_hides_no_stray),
                                       cmocka_unit_test(an_overrun_is_refused_in_the_same_words),
                                       cmocka_unit_test(a_merge_of_runs_gets_a_range),
                                       cmocka_unit_test(a_second_pass_analyses_nothing),
                                       cmocka_unit_test(a_loose_answer_has_a_tight_one),
                                       cmocka_unit_test(a_stride_that_halves_becomes_a_window),
                                       cmocka_unit_test(a_callback_is_asked_each_time),
                                       cmocka_unit_test(threads_share_a_cache),
                                       cmocka_unit_test(random_kernels_in_step_get_their_own_findings),
                                       cmocka_unit_test(random_kernels_get_their_own_findings)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
