/* Launches that certainly race are warned of and run whole. Those that only look so are left alone. */
#include "../support/support.h"

enum { N = 1024, GROUP = 128 };
static yoke_context *context;
static int x[2 * N], y[2 * N];

static yoke_program *with_body(const char *body) {
    char source[2048];
    snprintf(source, sizeof source,
             "#define MEET barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"
             "#define GROUPS local int s[128]; int t = get_local_id(0), g = get_group_id(0);\n"
             "kernel void k(global const int *x, global int *y, int n) { int i = get_global_id(0);\n%s }",
             body);
    return compile_or_fail(context, source, YOKE_COMPILE_OPTIONS(.name = "k.cl"));
}

static const yoke_report *launch(yoke_program *p, uint64_t items, int n) {
    bool has_groups = yoke_kernel_at(p, 0)->observes_groups;
    memset(y, 0, sizeof y);
    assert_ok(yoke_run(p, YOKE_LAUNCH(.kernel = "k", .global = {items}, .local = {has_groups ? GROUP : 0}, .chunks = 4,
                                      YOKE_ARGS(yoke_host(x, COUNT(x)), yoke_host(y, COUNT(y)), n))));
    return yoke_last_report();
}

#define LAST_32(step)                                                                                                  \
    "s[t] = x[i]; MEET; for (int h = get_local_size(0) / 2; h > 32; h /= 2) { if (t < h) s[t] += s[t + h]; MEET; }\n"  \
    "if (t < 32) { " step(32) step(16) step(8) step(4) step(2) step(1) "} if (!t) y[g] = s[0];"
#define ADD(h) "s[t] += s[t + " #h "];"
#define ADD_VOLATILE(h) "v[t] += v[t + " #h "];"
#define GREATEST(h) "s[t] = max(s[t], s[t + " #h "]);"

static void a_race_is_named_and_not_split(void **unused) {
    (void)unused;
    static const struct {
        const char *body, *warning;
    } all[] = {{"y[0] += x[i];",
                "k.cl:4: kernel 'k' has a race: work-items 0 and 1 both update y[0], so one may undo the other. "
                "Use an atomic"},
               {"GROUPS if (!i) { for (int j = 0; j < n; j++) y[1] += x[j]; y[0] = x[5]; } MEET;\n"
                "if (!t) s[0] = y[0]; MEET; y[i + 2] = s[0];",
                "k.cl:5: kernel 'k' has a race: work-item 128 reads y[0], which work-item 0 of another group writes on "
                "line 4. "
                "No barrier orders groups"},
               {"GROUPS " LAST_32(ADD),
                "k.cl:5: kernel 'k' has a race: work-item 0 reads s[1], which work-item 1 writes, with no "
                "barrier between. Put a barrier"},
               {"GROUPS local volatile int *v = s;" LAST_32(ADD_VOLATILE), "and volatile does not make them"},
               {"GROUPS " LAST_32(GREATEST), "work-item 0 reads s[1]"},
               {"GROUPS s[t] = x[i]; y[i] = s[127 - t];", "work-item 127 reads s[0], which work-item 0 writes"},
               {"GROUPS s[0] = 0; MEET; s[0] += x[i]; MEET; y[i] = s[0];", "both update s[0]"},
               {"GROUPS if (!t) y[0] += x[i];", "work-items 0 and 128 both update y[0]"},
               {"y[3] = i;", "work-items 0 and 1 store different values in y[3]"},
               {"*(global float *)y = i * 0.5f;", "store different values in y[0]"},
               {"if (i > 9) y[i] = y[i + 1];", "work-item 512 reads y[513], which work-item 513 writes"},
               {"y[0] = max(y[0], x[i]);", "both update y[0]"},
               {"int sum = 0; for (int j = 0; j < x[i] + n; j++) sum += x[j]; y[i / 2] += sum;", "both update y[0]"},
               {"struct { global int *to; } box = {y + 7}; if (i < n) ++*box.to;", "both update y[7]"},
               {"vstore2(vload2(0, y) + x[i], 0, y);", "both update y[0]"}};
    for (size_t i = 0; i < COUNT(all); i++) {
        const yoke_report *r = launch(with_body(all[i].body), N, N);
        assert_contains(r->warning, all[i].warning);
        assert_contains(r->why_whole, "work-items race on");
        assert_int_equal(devices_that_worked(), 1);
    }
}

static void what_only_looks_like_one_is_left_alone(void **unused) {
    (void)unused;
    static const char *const all[] = {
        "y[0] = 7; y[1] = x[0] * n; y[2 + i / 2] = x[i / 2];",
        "y[0] = x[i];", /* the data may all be the same */
        "y[0] |= 4; if (!y[1]) y[1] = 1;",
        "y[0] = n; y[i + 1] = y[0];",
        "if (x[i] == 5000) y[0] += i;",
        "if (x[i] < 5000) return; y[0] += i;",
        "int at = 0; for (int j = 0; j <= x[i]; j++) at = i; y[at] += 1;",
        "int at[1] = {0}; for (int j = 0; j < n; j++) if (j == 99) at[0] = i; y[at[0]] += 1;",
        "y[i] = min(y[i], y[i % 32] + y[i / 32 * 32]);", /* a step of Floyd-Warshall */
        "y[i] -= (i ? x[i] : 0) * y[0];",
        "global int2 *v = (global int2 *)y; v[i].y = v[(i + 1) % n].x;",
        ("typedef struct { int a, b; } pair; global pair *p = (global pair *)y;"
         "pair next = p[(i + 1) % n], own = p[i]; own.b = next.a; p[i] = own;"),
        "atomic_add(y, x[i]);",
        "GROUPS y[i] = x[i]; MEET; y[n + i] = y[i ^ 1];",
        "GROUPS y[t] = t; MEET; y[n + i] = y[(t + 1) % 128];", /* each group fills in the same table */
        "GROUPS s[t] = x[i]; if (x[g] < 5000) MEET; y[i] = s[t ^ 1];",
        "GROUPS for (int j = 0; j < 40; j++) { s[t] = x[j]; MEET; y[i] += s[t ^ 1]; MEET; }",
        "GROUPS s[t] = x[i]; MEET; for (int h = 64; h; h /= 2) { if (t < h) s[t] += s[t + h]; MEET; } y[g] = s[0];"};
    for (size_t i = 0; i < COUNT(all); i++) {
        const yoke_report *r = launch(with_body(all[i]), N, N);
        if (r->warning || r->why_whole) fail_msg("%s: %s", all[i], r->warning ? r->warning : r->why_whole);
    }
}

static void a_lock_orders_groups(void **unused) {
    (void)unused;
    const yoke_report *r = launch(with_body("GROUPS if (!t) while (atomic_cmpxchg(y, 0, 1)); MEET;"
                                            "y[1 + t] += 1; MEET; if (!t) atomic_xchg(y, 0);"),
                                  N, N);
    assert_null(r->warning);
    assert_int_equal(y[5], N / GROUP);
}

static void the_verdict_is_each_launchs_own(void **unused) {
    (void)unused;
    yoke_program *p = with_body("y[0] += x[i];");
    assert_null(launch(p, 1, 0)->warning);
    assert_non_null(launch(p, 2, 0)->warning);
    assert_null(launch(p, 1, 0)->warning);

    p = with_body("if (i < n) y[0] += x[i];");
    for (int n = 9; n >= 0; n--) assert_int_equal(launch(p, N, n)->warning != NULL, n > 1);

    p = with_body("y[i] = ((global const int *)x)[i + 1];");
    assert_null(launch(p, N, 0)->warning);
    assert_ok(
        yoke_run(p, YOKE_LAUNCH(.kernel = "k", .global = {N}, YOKE_ARGS(yoke_host(y, N + 1), yoke_host(y, N), 0))));
    assert_contains(yoke_last_report()->warning, "work-item 0 reads x[1], which work-item 1 writes");
}

static void a_scalar_that_changes_brings_no_new_search(void **unused) {
    (void)unused;
    yoke_program *p = with_body("int v = x[i]; for (int j = 0; j < n; j++) v ^= j; y[0] += v;");
    for (int n = 1; n < 50; n++) {
        const yoke_report *r = launch(p, N, n);
        assert_contains(r->warning, "both update y[0]");
        if (n > 5) assert_true(r->analysis_seconds == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_race_is_named_and_not_split), cmocka_unit_test(what_only_looks_like_one_is_left_alone),
        cmocka_unit_test(a_lock_orders_groups), cmocka_unit_test(the_verdict_is_each_launchs_own),
        cmocka_unit_test(a_scalar_that_changes_brings_no_new_search)};
    for (size_t i = 0; i < COUNT(x); i++) x[i] = 1;
    context = yoke_open("sim,sim");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    yoke_close(context);
    return failed;
}
