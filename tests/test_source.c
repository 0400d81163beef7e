/* Source as people write it: casts that undo const, build options, printf's formats, long long, and typos. */
#include "support/support.h"

#include <math.h>
#include <sys/mman.h>

enum { N = 1024 };
static yoke_context *context;
static const char *const ways[] = {"cpu", "sim", "opencl"};

static yoke_status run_on(yoke_program *p, const char *devices, yoke_arg x, yoke_arg y) {
    return yoke_run(p, YOKE_LAUNCH(.kernel = "k", .global = {N}, .devices = devices, YOKE_ARGS(x, y)));
}

static yoke_program *with_body(const char *before, const char *body, const char *options) {
    char source[2048];
    snprintf(source, sizeof source,
             "%s\nkernel void k(global const int *x, global int *y) { size_t i = get_global_id(0); %s }", before, body);
    return yoke_compile(context, source, YOKE_COMPILE_OPTIONS(.opencl_options = options));
}

#define LOST "if (y[i] > 5000) goto out; out: "

static void writes_to_const_arrive_where_the_analysis_gives_up(void **unused) {
    (void)unused;
    static const char *const bodies[] = {"((global int *)x)[i] = __builtin_popcount(127);",
                                         LOST "((global int *)x)[i] = 7;",
                                         LOST "; union { global const int *c; global int *w; } u; u.c = x; u.w[i] = 7;",
                                         LOST "; global int *w; *(global const int **)&w = x; w[i] = 7;",
                                         LOST "*(global int *)(ulong)(x + i) = 7;",
                                         LOST "atomic_add(x + i, 7);",
                                         LOST "put((global int *)&((global const box *)x)[i].v);"};
    for (size_t b = 0; b < COUNT(bodies); b++) {
        yoke_program *p =
            with_body("typedef struct { int v; } box; void put(global int *to) { *to = 7; }", bodies[b], "");
        int x[N] = {0}, y[N] = {0};
        assert_ok(run_on(p, "sim", yoke_host(x, N), yoke_host(y, N)));
        for (int i = 0; i < N; i++) assert_int_equal(x[i], 7);
    }
}

static void another_kernels_cast_costs_nothing(void **unused) {
    (void)unused;
    int x[N] = {0}, y[N] = {0};
    yoke_program *p =
        with_body("kernel void other(global const int *x) { *(global int *)x = 1; }", LOST "y[i] = x[i];", "");
    assert_ok(run_on(p, "sim", yoke_host(x, N), yoke_host(y, N)));
    assert_int_equal(bytes_down(), sizeof y);
}

static void a_kernel_for_drivers_keeps_no_other_whole(void **unused) {
    (void)unused;
    yoke_program *p = with_body("int late(int v); int twice(int v) { return 2 * v; }"
                                "kernel void odd(global int *y) { *y = twice(late(7)); }"
                                "int late(int v) { _Pragma(\"unroll\") for (;;) return __builtin_popcount(v); }",
                                "y[i] = twice(i);", "");
    int x[N] = {0}, y[N] = {0};
    assert_ok(yoke_run(
        p, YOKE_LAUNCH(.kernel = "k", .global = {N}, .chunks = 3, YOKE_ARGS(yoke_host(x, N), yoke_host(y, N)))));
    assert_true(devices_that_worked() == 3 && y[N - 1] == 2 * (N - 1));
    assert_ok(YOKE_RUN(p, "odd", 1, yoke_host(y, 1)));
    assert_int_equal(*y, 6);
    assert_contains(yoke_last_report()->why_whole, "__builtin_popcount");
    assert_int_equal(yoke_kernel_count(p), 2);
}

static void what_only_counts_as_written_may_be_read_only(void **unused) {
    (void)unused;
    int *x = mmap(NULL, N * sizeof *x, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), y[N];
    yoke_program *p = with_body("", "y[i] = __builtin_popcount(x[i] + 3);", "");
    yoke_array *adopted = yoke_array_adopt(context, x, N, YOKE_I32, sizeof *x);
    for (int is_kept = 0; is_kept < 2; is_kept++) {
        memset(y, 0, sizeof y);
        assert_ok(run_on(p, "sim", is_kept ? yoke_kept(adopted) : yoke_host(x, N), yoke_host(y, N)));
        assert_int_equal(y[N - 1], 2);
    }
    assert_ok(yoke_array_release(adopted));
    assert_ok(run_on(p, "sim", yoke_host(x, N), yoke_host((const int *)y, N)));
    assert_contains(yoke_last_report()->warning, "'y' was passed through a const pointer");
    munmap(x, N * sizeof *x);
}

/* Returns y[5], which every kind of device must agree on. */
static int value_everywhere(const char *before, const char *body, const char *options) {
    yoke_program *p = with_body(before, body, options);
    int x[N] = {0}, y[COUNT(ways)][N] = {0};
    for (size_t w = 0; w < COUNT(ways); w++) {
        assert_ok(run_on(p, ways[w], yoke_host(x, N), yoke_host(y[w], N)));
        assert_memory_equal(y[w], y[0], sizeof *y);
        assert_null(yoke_last_report()->why_whole);
    }
    return y[0][5];
}

static void options_hold_alike_on_all_devices(void **unused) {
    (void)unused;
    const char *sizes =
        "y[i] = sizeof(0.1) * 1000 + sizeof(M_PI) * 100 + sizeof(0x1p3) * 10 + (0.1f == 1e-1) + 0xe - 14;";
    assert_int_equal(value_everywhere("", sizes, ""), 8880);
    assert_int_equal(value_everywhere("", sizes, "-cl-single-precision-constant"), 4441);
    assert_int_equal(value_everywhere("", "y[i] = as_int(as_float(x[i] + 12) * 0.5f);", "-cl-denorms-are-zero"), 6);
    assert_int_equal(value_everywhere("", "float v = as_float(x[i] - 1); y[i] = v != v;", "-cl-finite-math-only"), 1);
    assert_int_equal(value_everywhere("", "y[i] = 1;", "-cl-intel-greater-than-4GB-buffer-required -cl-nv-verbose -O3"),
                     1);
    assert_null(yoke_last_report()->warning);
    assert_int_equal(
        value_everywhere("static int f(void) { return __OPENCL_C_VERSION__; }", "y[i] = f();", "-cl-std=CL1.1"), 110);
    assert_int_equal(value_everywhere("", "y[i] = __OPENCL_C_VERSION__;", "-cl-mad-enabel -cl-std=CL9.9"), 120);
    assert_contains(yoke_last_report()->warning, "'-cl-mad-enabel' is not an option");
    assert_contains(yoke_last_report()->warning, "'-cl-std=CL9.9' is not a standard");
    assert_contains(yoke_program_warnings(with_body("", "", "-cl-mad-enabel")), "enabel");
    assert_null(yoke_program_warnings(with_body("", "", "-cl-mad-enabel -w")));
}

static void gather(void *all, const char *text, uint64_t bytes) { strncat(all, text, bytes); }

static void formats_print_alike_on_all_devices(void **unused) {
    (void)unused;
    static const char *const cases[][3] = {
        {"\"%*d|%-*.*f|%.*s\", 4, 7, 6, 1, 2.25f, 2, \"abc\"", "   7|2.2   |ab", NULL},
        {"\"%lld %llx %zu %jd %Lf\", -5LL, 1ULL << 40, sizeof(long), -1L, 0.5", "-5 10000000000 8 -1 0.500000", NULL},
        {"\"%v2hhd %5%%c %.f\", (char2)(1, -2), 'x', 2.5f", "1,-2 %x 2", NULL},
        {"\"%f %d\", 3, 2.5f", "3.000000 2", "'%f' needs a real"},
        {"\"%d and %d\", 1", "1 and ", "'%d' has no argument"},
        {"\"%d\", (int2)(1, 2)", "1,2", "lanes"},
        {"\"%n\", 1", "0x1", "no conversion"}};
    for (size_t c = 0; c < COUNT(cases); c++) {
        char source[256];
        snprintf(source, sizeof source, "kernel void k() { printf(%s); } kernel void quiet() {}", cases[c][0]);
        yoke_program *p = compile_or_fail(context, source, NULL);
        for (size_t w = 0; w < COUNT(ways); w++) {
            char printed[256] = "";
            assert_ok(yoke_run(
                p, YOKE_LAUNCH(.kernel = "k", .global = {1}, .devices = ways[w], .print = gather, .user = printed)));
            assert_string_equal(printed, cases[c][1]);
            if (cases[c][2]) assert_contains(yoke_last_report()->warning, cases[c][2]);
            if (!cases[c][2]) assert_null(yoke_last_report()->warning);
            assert_ok(yoke_run(p, YOKE_LAUNCH(.kernel = "quiet", .global = {1}, .devices = ways[w])));
            assert_null(yoke_last_report()->warning);
        }
    }
}

static void only_a_kernel_that_prints_needs_room_for_it(void **unused) {
    (void)unused;
    yoke_context *small = open_or_fail("sim:mem=1M");
    yoke_program *p = compile_or_fail(
        small,
        "kernel void k(global int *x) { x[get_global_id(0)] = 3; } kernel void loud(global int *x) { printf(\"x\"); }",
        NULL);
    int x[N] = {0};
    assert_ok(YOKE_RUN(p, "k", N, yoke_host(x, N)));
    assert_int_equal(x[N - 1], 3);
    assert_refused(YOKE_RUN(p, "loud", 1, yoke_host(x, N)), YOKE_ERROR_MEMORY, "printf needs 16777224 bytes");
    yoke_close(small);
}

#define U64 "typedef unsigned long long u64;"

static void long_long_needs_no_driver_where_its_width_cannot_matter(void **unused) {
    (void)unused;
    assert_int_equal(value_everywhere(U64, "y[i] = (1ULL << 40) >> 38;", ""), 4);
    assert_int_equal(
        value_everywhere(U64 "kernel void wide(global ulong *y) { u64 h = *y; *y = h * h >> 33; }", "y[i] = i;", ""),
        5);
    assert_int_equal(value_everywhere("", "y[i] = (i & 0xFFFFFFFFFFFFULL) / 2ULL + (1ULL << (i & 63) > 31);", ""), 3);
    assert_int_equal(value_everywhere(U64, "y[i] = ((u64)(uint)-i * 3u) >> 32;", ""), 2);
    assert_int_equal(
        value_everywhere(U64, "u64 h = i; h = h * 0x9E3779B97F4A7C15ULL + 1; y[i] = (h & 0xFF00) >> 8;", ""), 0x6C);
    assert_int_equal(value_everywhere("", "for (long long j = 0; j < i; j++) y[i] += j / 2;", ""), 4);
    assert_int_equal(
        value_everywhere("long long half_of(long long v) { return v / 2; }", "y[i] = half_of(x[i] - 9) < 0;", ""), 1);
}

static void a_width_that_matters_is_one_drivers(void **unused) {
    (void)unused;
    static const char *const bodies[][2] = {
        {"", "y[i] = (i + 0xFFFFFFFFFFFFFFFFULL) >> 63;"},
        {"", "y[i] = (1ULL << i) != 0;"},
        {"", "y[i] = (float)(i - 9ULL) > 1e30f;"},
        {"constant int big[] = {(1ULL << 63) * 2 >> 64};", "y[i] = *big;"},
        {U64, "u64 a = i, b = 0; for (int j = 0; j < 2; j++) y[i] = b >> 63, b = a, a -= 9;"},
        {U64 "u64 less(u64 v) { return v - 9; }", "y[i] = less(i) >> 63;"},
        {U64, "y[i] = (u64)(i * 1e19f) / 4;"},
        {"", "long long a = (long)i << 63, b = x[i] - 1; y[i] = a / b > 0;"},
        {U64, "y[i] = sizeof(u64);"}};
    for (size_t b = 0; b < COUNT(bodies); b++) {
        int x[N] = {0}, y[N] = {0};
        assert_ok(yoke_run(
            with_body(bodies[b][0], bodies[b][1], ""),
            YOKE_LAUNCH(.kernel = "k", .global = {N}, .chunks = 6, YOKE_ARGS(yoke_host(x, N), yoke_host(y, N)))));
        assert_contains(yoke_last_report()->why_whole, "differs between drivers");
        assert_int_equal(devices_that_worked(), 1);
    }
}

static void errors_show_the_line_and_what_cannot_be_seen(void **unused) {
    (void)unused;
    assert_null(yoke_compile(context, "kernel void k(global float *y) {\n\t/* é */ *y = sqrtf(2);\n}", NULL));
    assert_string_equal(yoke_error(),
                        "<source>:2:16: error: there is no function 'sqrtf'. Use 'sqrt', which takes every "
                        "real type.\n    \t/* é */ *y = sqrtf(2);\n    \t             ^");
    static const char *const cases[][2] = {
        {"y[i\u200B] = 1;", "'i<U+200B>' is not declared (U+200B is a zero-width space)"},
        {"y[i] = \u22121;", "U+2212 is a typographic operator"},
        {"y[i] = 1;\x1A", "U+001A is a control character"},
        {"\xA0y[i] = 1;", "A0 is a byte that is not UTF-8"}};
    for (size_t c = 0; c < COUNT(cases); c++) {
        assert_null(with_body("", cases[c][0], ""));
        assert_contains(yoke_error(), cases[c][1]);
    }
    assert_int_equal(value_everywhere("\n\uFEFF#define A 2", "int\u00A0v\u3000= \u200BA; y[i] = v;", ""), 2);
}

static void what_compilers_add_is_no_mistake(void **unused) {
    (void)unused;
    static const char *const bodies[] = {"typedef unsigned __int128 u128; y[i] = ((u128)-1UL * 3) >> 64;",
                                         "y[i] = (min)(2, 5);", "struct { int a; } s = {a: 2}; y[i] = s.a;"};
    for (size_t b = 0; b < COUNT(bodies); b++) {
        int x[N] = {0}, y[N] = {0};
        assert_ok(run_on(with_body("", bodies[b], ""), "cpu", yoke_host(x, N), yoke_host(y, N)));
        assert_int_equal(y[5], 2);
    }
}

static void what_would_crash_a_driver_is_refused(void **unused) {
    (void)unused;
#define RECURSIVE "int f(int n) { return n ? f(n - 1) * 3 + 1 : 0; }"
    assert_null(with_body(RECURSIVE, "y[i] = f(x[i]);", ""));
    assert_contains(yoke_error(), "calls itself");
    const char *others = RECURSIVE "kernel void r(int n) { f(n); } kernel void s(int n) { s(n); }";
    assert_int_equal(value_everywhere(others, "y[i] = i;", ""), 5);
    assert_refused(YOKE_RUN(with_body(others, "", ""), "r", 1, 3), YOKE_ERROR_ARGUMENT, "'f' calls itself");
    yoke_program *p =
        with_body("", "int a[17 << 20]; for (int j = 0; j < 17 << 20; j++) a[j] = j + x[i]; y[i] = a[x[i]];", "");
    int x[N] = {0}, y[N] = {0};
    for (size_t w = 0; w < COUNT(ways); w++)
        assert_refused(run_on(p, ways[w], yoke_host(x, N), yoke_host(y, N)), YOKE_ERROR_COMPILE, "private");
}

/* A kernel that prints runs without lanes, and so takes the C library's function, as AArch64 always does. */
static void a_cube_root_is_within_two_ulp(void **unused) {
    (void)unused;
    enum { MANY = 100000 };
    static double x[MANY], y[MANY];
    for (int i = 0; i < MANY; i++) x[i] = 1 + 7.0 * i / MANY;
    yoke_program *p =
        compile_or_fail(context,
                        "kernel void k(global const double *x, global double *y) {"
                        "    size_t i = get_global_id(0); y[i] = cbrt(x[i]); if (x[i] < 0) printf(\"?\"); }",
                        NULL);
    assert_ok(yoke_run(p, YOKE_LAUNCH(.kernel = "k", .global = {MANY}, .devices = "cpu",
                                      YOKE_ARGS(yoke_host(x, MANY), yoke_host(y, MANY)))));
    for (int i = 0; i < MANY; i++) assert_true(fabsl(y[i] - cbrtl(x[i])) <= 2 * 0x1p-52L);
}

static void a_type_and_a_size_must_agree(void **unused) {
    (void)unused;
    assert_null(yoke_array_create(context, N, YOKE_F64, sizeof(float)));
    assert_contains(yoke_error(), "cannot hold numbers of that type");
    assert_null(yoke_array_adopt(context, (int[3]){0}, 2, YOKE_I32, 6));
    yoke_array *pairs = yoke_array_create(context, N, YOKE_I32, sizeof(int64_t));
    int y[N];
    assert_ok(run_on(with_body("", "y[i] = x[i];", ""), "cpu", yoke_kept(pairs), yoke_host(y, N)));
    assert_contains(yoke_last_report()->warning,
                    "'x' points to int, but its array was described with elements of 8 bytes");
    assert_ok(YOKE_RUN(compile_or_fail(context, "kernel void k(global int2 *x) { *x = 1; }", NULL), "k", 1, pairs));
    assert_null(yoke_last_report()->warning);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_to_const_arrive_where_the_analysis_gives_up),
        cmocka_unit_test(another_kernels_cast_costs_nothing),
        cmocka_unit_test(a_kernel_for_drivers_keeps_no_other_whole),
        cmocka_unit_test(what_only_counts_as_written_may_be_read_only),
        cmocka_unit_test(options_hold_alike_on_all_devices),
        cmocka_unit_test(formats_print_alike_on_all_devices),
        cmocka_unit_test(only_a_kernel_that_prints_needs_room_for_it),
        cmocka_unit_test(long_long_needs_no_driver_where_its_width_cannot_matter),
        cmocka_unit_test(a_width_that_matters_is_one_drivers),
        cmocka_unit_test(errors_show_the_line_and_what_cannot_be_seen),
        cmocka_unit_test(what_compilers_add_is_no_mistake),
        cmocka_unit_test(what_would_crash_a_driver_is_refused),
        cmocka_unit_test(a_cube_root_is_within_two_ulp),
        cmocka_unit_test(a_type_and_a_size_must_agree),
    };
    context = yoke_open("cpu,sim,opencl");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    yoke_close(context);
    return failed;
}
