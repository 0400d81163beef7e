/* A scalar that changes does not repeat the analysis, and each launch still gets the finding that its own would give.
 */
#include <pthread.h>

#include "support/subject.h"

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
                                       cmocka_unit_test(threads_share_a_cache)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
