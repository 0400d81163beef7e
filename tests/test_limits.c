/* docs/limits.md: what is just within each limit works, and what is past it is refused, on a small stack. */
#include <pthread.h>

#include "lang/checked_text.h"
#include "private.h"
#include "program/program.h"
#include "support/support.h"

enum { SMALL_STACK = 128 << 10 }; /* musl's default */

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): sources are joined from pieces */
#define KERNEL "kernel void k(global int *a) { int i = get_global_id(0), x = a[i]; "
#define END " a[i] = x; }"

/* Text in which every second part is repeated, with @ as the copy's number, $ as the next, and ` as their count. */
typedef struct pattern {
    const char *parts[5];
    int within, past; /* copies; 0 to leave that out */
    const char *message;
} pattern;

static char *expand(const pattern *p, int copies) {
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    for (size_t part = 0; part < COUNT(p->parts) && p->parts[part]; part++)
        for (int copy = 0; copy < (part % 2 ? copies : 1); copy++)
            for (const char *c = p->parts[part]; *c; c++)
                if (strchr("@$`", *c))
                    fprintf(out, "%d", *c == '`' ? copies : copy + (*c == '$'));
                else
                    putc_unlocked(*c, out);
    fclose(out);
    return text;
}

static void on_small_stack(void *(*work)(void *), void *user) {
    pthread_attr_t attributes;
    pthread_t thread;
    assert_false(pthread_attr_init(&attributes) || pthread_attr_setstacksize(&attributes, SMALL_STACK) ||
                 pthread_create(&thread, &attributes, work, user) || pthread_join(thread, NULL));
    pthread_attr_destroy(&attributes);
}

typedef struct trial {
    yoke_context *context;
    char *source;
    yoke_status status;
    char said[1024]; /* the error, or else the explanation */
} trial;

static bool writes_checked_text(arena *a, const yoke_program *p) {
    jmp_buf escape;
    a->escape = &escape;
    return setjmp(escape) ? false : write_checked_text(a, p->main->unit).text != NULL;
}

static void *run_every_pass(void *user) {
    trial *t = user;
    arena scratch = {0};
    yoke_program *p = yoke_compile(t->context, t->source, NULL);
    char *explanation = p ? explain_program(p, false) : NULL, *c = explanation ? emit_program(p, "c", "k") : NULL;
    char *cuda = c ? emit_program(p, "cuda", "k") : NULL;
    t->status = cuda && writes_checked_text(&scratch, p) ? YOKE_OK : yoke_error_status();
    snprintf(t->said, sizeof t->said, "%s", t->status ? yoke_error() : explanation);
    arena_release(&scratch);
    mem_free(cuda);
    mem_free(c);
    mem_free(explanation);
    yoke_program_release(p);
    return NULL;
}

static trial try_copies(yoke_context *c, const pattern *p, int copies) {
    trial t = {c, .source = expand(p, copies)};
    on_small_stack(run_every_pass, &t);
    free(t.source);
    t.source = NULL;
    return t;
}

static void check_patterns(yoke_context *c, const pattern *all, size_t count) {
    for (const pattern *p = all; p < all + count; p++) {
        trial t = p->within ? try_copies(c, p, p->within) : (trial){0};
        if (t.status) fail_msg("%d of '%s': %s", p->within, p->parts[1], t.said);
        if (!p->past) continue;
        t = try_copies(c, p, p->past);
        if (t.status != YOKE_ERROR_COMPILE || !strstr(t.said, p->message))
            fail_msg("%d of '%s': expected \"%s\" in: %s", p->past, p->parts[1], p->message, t.said);
    }
    yoke_close(c);
}

static void the_preprocessor_has_limits(void **unused) {
    (void)unused;
    static const char tokens[] = "limit of 8388608 tokens", nesting[] = "deeper than the limit of 1024";
    static const pattern all[] = {
        {{"#define M0\n", "#define M$ M@ M@\n", KERNEL "M`" END}, 10, 60, tokens},
        {{"#define J(v) v##v\n#define T(v) J(v)\n" KERNEL "int ", "T(", "v", ")", ";" END}, 10, 60, tokens},
        {{"#define M0 \"", "a long string ", "\"\n", "#define M$ M@ M@\n", "M20"}, 0, 1000, tokens},
        {{KERNEL, ";;;;;;;;", END}, 0, 1 << 20, tokens},
        {{"#define F(v) v\n" KERNEL "x = ", "F(", "1", ")", ";" END}, 1000, 1030, nesting},
        {{"#if ", "(", "1", ")", "\n" KERNEL END "\n#endif"}, 1000, 100000, nesting},
        {{"#if ", "1 ? 1 : ", "1\n" KERNEL END "\n#endif"}, 1000, 100000, nesting},
        {{"#define F(", "p@, ", "last)\n" KERNEL END}, 1023, 1024, "limit of 1024 parameters"},
        {{"#line 1 \"", "n", "\"\n" KERNEL END}, 4096, 4097, "limit of 4096 bytes"}};
    check_patterns(open_without_devices(), all, COUNT(all));
}

/* On a real device, because a driver that got such source could overflow its own stack. */
static void depth_has_limits(void **unused) {
    (void)unused;
    static const char nesting[] = "deeper than the limit of 1024", chain[] = "deeper than the limit of 2048",
                      type[] = "deeper than the limit of 256";
    static const pattern all[] = {
        {{KERNEL "x = ", "(", "x", ")", ";" END}, 500, 100000, nesting},
        {{KERNEL "x = ", "~", "x;" END}, 1000, 100000, nesting},
        {{KERNEL "x = ", "abs(", "x", ")", ";" END}, 500, 100000, nesting},
        {{KERNEL "x = ", "x == @ ? @ : ", "x;" END}, 1000, 100000, nesting},
        {{KERNEL, "x = ", "1;" END}, 1000, 100000, nesting},
        {{KERNEL, "{", "x++;", "}", END}, 1000, 100000, nesting},
        {{KERNEL, "if (x == @) x++; else ", "x--;" END}, 1000, 100000, nesting},
        {{KERNEL, "while (x < @) ", "x++;" END}, 1000, 100000, nesting},
        {{KERNEL "int ", "(", "v", ")", ";" END}, 1000, 10000, nesting},
        {{KERNEL "int v = ", "{", "1", "}", ";" END}, 1000, 100000, nesting},
        {{KERNEL "a[i", " + 1", "] = 1;" END}, 2000, 100000, chain},
        {{KERNEL, "({ ", "1", "; 1; }) + 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1", ";" END}, 150, 300, chain},
        {{KERNEL "int ", "*", "p;" END}, 256, 257, type},
        {{"typedef int t0;", "typedef t@ t$[1];", KERNEL "t` v = {1};" END}, 256, 257, type},
        {{"typedef int t0;", "typedef struct { t@ m; } t$;", KERNEL "t` v = {1}, w = v;" END}, 256, 257, type}};
    check_patterns(open_or_fail("cpu"), all, COUNT(all));
}

static void programs_have_limits(void **unused) {
    (void)unused;
    static const char flat[] = "limit of 524288 operations";
#define CALLS(body) "int f0(int x) { return x + 1; }", "int f$(int x) { " body " }", KERNEL "x = f`(x);" END
#define EIGHT(text) text text text text text text text text
    static const pattern all[] = {
        {{CALLS("return f@(x);")}, 63, 64, "calls nest deeper than the limit of 64"},
        {{CALLS("return f@(f@(x));")}, 10, 60, flat},
        {{CALLS(EIGHT(EIGHT("if (x > @) ")) "x = f@(x); return x;")}, 31, 32, "deeper than the limit of 4096"},
        {{KERNEL, "int v@ = x; if (x & $) goto l@; ", "", "l@: x += v@; ", END}, 100, 3000, flat},
        {{"void f(", "int p@, ", "int last);" KERNEL END}, 1023, 1024, "limit of 1024 parameters"},
        {{"constant int t[] = {[0 ... `] = 1};", "", KERNEL END}, 1 << 18, (1 << 18) + 1, "limit of 262144 tokens"},
        {{"constant int t[][1] = {", "[` - @] = {1},", "};" KERNEL END}, 1000, 12000, "Put them in order"},
        {{"", "constant char t@[1 << 20] = {1};", KERNEL, "x += t@[i];", END}, 16, 17, "limit of 16777216 bytes"},
        {{"typedef struct { char c[`]; } s;", "", "kernel void k(s v) {}"}, 3000, 65537, "limit of 65536 bytes"},
        {{KERNEL "char v[` << 10]; v[x] = 1;", "", END}, 255, 257, "limit of 262144 bytes"},
        {{KERNEL "char v[` << 20]; v[x] = 1;", "", END}, 0, 65, "limit of 67108864 bytes"}};
    check_patterns(open_without_devices(), all, COUNT(all));
}

/* Each would take 2^30 steps or more, if its parts were visited once for each use. */
static void shared_parts_cost_once(void **unused) {
    (void)unused;
    static const pattern all[] = {
        {{KERNEL "const float c0 = 1;", "const float c$ = c@ + c@;", "constant float t[] = {c`};" END}, .within = 31},
        {{KERNEL "const int2 c0 = 1;", "const int2 c$ = c@ ^ c@;", "constant int2 t[] = {c`};" END}, .within = 31},
        {{"typedef int t0;", "typedef union { t@ a, b; } t$;", "kernel void k(global t` *a, t` v) { a[1] = v; }"},
         .within = 100},
        {{"typedef struct {} t0;", "typedef struct { t@ a, b; } t$;",
          "struct s { t` none[1L << 40]; int i; }; kernel void k(global struct s *a, struct s v) { a[1] = v; }"},
         .within = 100}};
    check_patterns(open_without_devices(), all, COUNT(all));
}

static void files_have_limits(void **unused) {
    (void)unused;
    yoke_context *c = open_without_devices();
    const char *path = write_scratch("deep.h", "#if __INCLUDE_LEVEL__ < DEPTH\n#include \"deep.h\"\n#endif\n");
    assert_non_null(yoke_compile_file(c, path, YOKE_COMPILE_OPTIONS(.opencl_options = "-DDEPTH=200")));
    assert_null(yoke_compile_file(c, path, YOKE_COMPILE_OPTIONS(.opencl_options = "-DDEPTH=201")));
    assert_contains(yoke_error(), "includes nest deeper than the limit of 200");

    char *twice = expand(
        &(pattern){
            .parts = {"#if __INCLUDE_LEVEL__ < 99\n#include \"twice.h\"\n#include \"twice.h\"\n#endif\n//", " "}},
        10000);
    path = write_scratch("twice.h", twice);
    free(twice);
    assert_null(yoke_compile_file(c, path, NULL));
    assert_contains(yoke_error(), "limit of 8388608 tokens");

    size_t most = 64 << 20;
    char *spaces = memset(calloc(most + 2, 1), ' ', most + 1);
    assert_non_null(yoke_compile_bytes(c, spaces, most, NULL));
    assert_null(yoke_compile_bytes(c, spaces, most + 1, NULL));
    assert_contains(yoke_error(), "limit of 67108864 bytes");
    const char *includer = write_scratch("includer.cl", "#include \"large.h\"\n");
    assert_null(yoke_compile_file(c, write_scratch("large.h", spaces), NULL));
    assert_contains(yoke_error(), "limit of 67108864 bytes");
    assert_null(yoke_compile_file(c, includer, NULL));
    assert_contains(yoke_error(), "limit of 67108864 bytes");
    free(spaces);
    yoke_close(c);
}

enum { ITEMS = 1000 };

typedef struct launch_trial {
    yoke_program *program;
    int *numbers;
    yoke_status status;
    char why_whole[256];
} launch_trial;

static void *launch_in_chunks(void *user) {
    launch_trial *t = user;
    t->status = yoke_run(t->program, YOKE_LAUNCH(.kernel = "k", .global = {ITEMS}, .chunks = 4,
                                                 YOKE_ARGS(yoke_host(t->numbers, ITEMS))));
    const char *why = t->status ? yoke_error() : yoke_last_report()->why_whole;
    snprintf(t->why_whole, sizeof t->why_whole, "%s", why ? why : "");
    return NULL;
}

/* Each loop is short enough for the analysis to run it round by round, and the inner function is long. */
static void past_the_analysis_budget_a_launch_runs_whole(void **unused) {
    (void)unused;
    static const pattern costly = {{KERNEL "int n = i; for (int u = 0; u < 8; u++) for (int v = 0; v < 8; v++) { ",
                                    "if (x > u + v + @) n ^= 1; ", "} if (n >= 0) x += 5;" END},
                                   .within = 0};
    yoke_context *c = open_or_fail("sim,sim");
    char *source = expand(&costly, 300);
    launch_trial t = {compile_or_fail(c, source, NULL), .numbers = patterned_ints(ITEMS)};
    on_small_stack(launch_in_chunks, &t);
    assert_contains(t.why_whole, "the kernel is too large to analyse");
    assert_int_equal(t.status, YOKE_OK);
    for (int i = 0; i < ITEMS; i++) assert_int_equal(t.numbers[i], i * 7 % 101 + 5);
    free(t.numbers);
    free(source);
    yoke_close(c);
}

static void sizes_that_overflow_are_refused(void **unused) {
    (void)unused;
    static const char *const sources[][2] = {
        {"typedef long t[1L << 61];", "this array is too large"},
        {"typedef char t[1L << 32][1L << 32];", "this array is too large"},
        {"typedef char t[1UL << 63];", "cannot be negative"},
        {"struct s { char a[1L << 40], b[1L << 40]; };", "this struct is too large"},
        {"constant char t[][1L << 40] = {[1 << 30] = {1}};", "this array is too large"},
        {"constant ulong n = 18446744073709551616;", "does not fit in 64 bits"}};
    yoke_context *c = open_without_devices();
    for (size_t i = 0; i < COUNT(sources); i++) {
        assert_null(yoke_compile(c, sources[i][0], NULL));
        assert_contains(yoke_error(), sources[i][1]);
    }
    yoke_close(c);

    int one = 0;
    yoke_program *p = compile_or_fail(c = open_or_fail("cpu"), KERNEL END, NULL);
    const uint64_t half = 1ULL << 32;
    assert_refused(yoke_run(p, YOKE_LAUNCH(.kernel = "k", .global = {half, half}, YOKE_ARGS(yoke_host(&one, 1)))),
                   YOKE_ERROR_ARGUMENT, "more than 2^56 items");
    assert_refused(
        yoke_run(p, YOKE_LAUNCH(.kernel = "k", .global = {2}, .offset = {UINT64_MAX}, YOKE_ARGS(yoke_host(&one, 1)))),
        YOKE_ERROR_ARGUMENT, "more than 2^56 items");
    assert_refused(YOKE_RUN(p, "k", 1, yoke_host(&one, (1ULL << 62) + 1)), YOKE_ERROR_ARGUMENT,
                   "more than any memory holds");
    yoke_close(c);
}

/* Members and labels are found by name in a map, which could hold only one of the two. */
static void names_are_given_once(void **unused) {
    (void)unused;
    yoke_context *c = open_without_devices();
    assert_null(yoke_compile(c, "struct s { int m; union { float m; }; };", NULL));
    assert_contains(yoke_error(), "two members are called 'm'");
    assert_null(yoke_compile(c, "void f(void) { l:; l:; }", NULL));
    assert_contains(yoke_error(), "two labels 'l'");
    assert_null(yoke_compile(c, "void f(void) { l:; } void g(void) { goto l; }", NULL));
    assert_contains(yoke_error(), "no label 'l'");
    yoke_close(c);
}

static void selectors_have_limits(void **unused) {
    (void)unused;
    static const pattern all[] = {{{"sim", ",sim"}, .past = 256, "limit of 256 devices"},
                                  {{"cpu", "u"}, .past = 253, "longer than 255 bytes"},
                                  {{"sim:mem=1", "0"}, .past = 19, "needs a number"}};
    for (size_t i = 0; i < COUNT(all); i++) {
        char *selector = expand(&all[i], all[i].past);
        assert_null(yoke_open(selector));
        assert_contains(yoke_error(), all[i].message);
        free(selector);
    }
}
/* NOLINTEND(bugprone-suspicious-missing-comma) */

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_preprocessor_has_limits),
                                       cmocka_unit_test(depth_has_limits),
                                       cmocka_unit_test(programs_have_limits),
                                       cmocka_unit_test(shared_parts_cost_once),
                                       cmocka_unit_test(files_have_limits),
                                       cmocka_unit_test(past_the_analysis_budget_a_launch_runs_whole),
                                       cmocka_unit_test(sizes_that_overflow_are_refused),
                                       cmocka_unit_test(names_are_given_once),
                                       cmocka_unit_test(selectors_have_limits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
